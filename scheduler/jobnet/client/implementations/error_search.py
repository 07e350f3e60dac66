"""What failed jobs said last, and finding runs and items by it."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from jobnet import store
from jobnet.engine.records import JobRun, Phase, Run

LINE_LENGTH = 300
JOBS_AT_ONCE = 500
RUNS_AT_ONCE = 200
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


def without_colour(output: str) -> str:
    return _COLOUR.sub("", output)


def _attempt_of(job: JobRun) -> str | None:
    """Returns the id of the attempt whose output tells why the job, or the first of its items, has failed."""
    has_failed = job.phase in (Phase.ERROR, Phase.UNKNOWN) and job.ended_by_attempt
    return job.failed_attempt if has_failed or job.expansion else None


def _tails(connection: store.Connection, jobs: Collection[tuple[str, JobRun]]) -> Iterator[str]:
    """Yields the end of the output of each of these jobs, which come with their runs' ids, if it has failed."""
    attempts = [(_attempt_of(job), run_id) for run_id, job in jobs]
    found = store.errors.tails(connection, {attempt: run_id for attempt, run_id in attempts if attempt})
    return (without_colour(found.get(attempt or "", "")) for attempt, _ in attempts)


def last_lines(connection: store.Connection, jobs: Collection[tuple[str, JobRun]]) -> list[str | None]:
    """Returns for each job the last line that it printed before it failed, unless its detail has that already."""
    lines = (("", *tail.strip().splitlines())[-1].strip()[:LINE_LENGTH] for tail in _tails(connection, jobs))
    return [None if _is_told(line, job.summary or "") else line for line, (_, job) in zip(lines, jobs, strict=True)]


def _is_told(line: str, detail: str) -> bool:
    """A traceback's last line has the exception's module, which a detail leaves out."""
    return re.sub(r"^(\w+\.)+(?=\w+: )", "", line) in detail


def failed_with(connection: store.Connection, run_ids: Collection[str], text: str) -> Iterator[tuple[str, JobRun]]:
    """Yields each failed job or item of these runs that has the text in its detail or the end of its output."""
    failed, wanted = store.errors.failed_jobs(connection, run_ids), text.casefold()
    while some := list(islice(failed, JOBS_AT_ONCE)):
        for (run_id, job), tail in zip(some, _tails(connection, some), strict=True):
            if not job.expansion and wanted in f"{job.detail or ''}\n{tail}".casefold():
                yield run_id, job


def having_error(connection: store.Connection, runs: Iterable[Run], text: str) -> Iterator[Run]:
    """Yields those of the runs that have such a job, in their order."""
    rest = iter(runs)
    while some := list(islice(rest, RUNS_AT_ONCE)):
        found = {run_id for run_id, _ in failed_with(connection, [run.id for run in some], text)}
        yield from (run for run in some if run.id in found)
