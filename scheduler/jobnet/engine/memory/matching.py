"""The `wait_for` jobs that await a signal with `match`, by the values that it must have."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import NamedTuple

from jobnet.definitions.compiled import Condition
from jobnet.definitions.params import Params, text_of
from jobnet.engine.memory.active import Active
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant

Names = tuple[str, ...]
Values = tuple[str, ...]


class Wait(NamedTuple):
    """The oldest is the least."""

    since: Instant
    run: str
    rank: int
    job: str


def wait_of(active: Active, job: JobRun) -> Wait:
    return Wait(job.attempts[-1].sent_at, active.run.id, active.plan.jobs[job.name].rank, job.name)


def values_in(params: Params, names: Names) -> Values:
    """There are none if one is missing."""
    return tuple(text_of(params[name]) for name in names) if all(name in params for name in names) else ()


class Matching:
    def __init__(self) -> None:
        self._waits: dict[tuple[str, str], dict[str, dict[Names, dict[Values, list[Wait]]]]] = {}
        """By tenant and signal, and then by jobnet."""

    def add(self, active: Active, job: JobRun, condition: Condition) -> None:
        by_names = self._waits.setdefault((active.run.tenant, condition.subject), {}).setdefault(active.run.jobnet, {})
        insort(by_names.setdefault(condition.match, {}).setdefault(job.match, []), wait_of(active, job))

    def remove(self, active: Active, job: JobRun, condition: Condition) -> None:
        run, signal, names, values = active.run, condition.subject, condition.match, job.match
        by_jobnet = self._waits[run.tenant, signal]
        by_names = by_jobnet[run.jobnet]
        waits = by_names[names][values]
        del waits[bisect_left(waits, wait_of(active, job))]
        if not waits:
            del by_names[names][values]
        if not by_names[names]:
            del by_names[names]
        if not by_names:
            del by_jobnet[run.jobnet]
        if not by_jobnet:
            del self._waits[run.tenant, signal]

    def find(self, tenant: str, signal: str, params: Params) -> Iterator[tuple[str, list[list[Wait]]]]:
        """Yields each jobnet that has waits with the signal's values, and those for each `match`, oldest first."""
        for jobnet, by_names in list(self._waits.get((tenant, signal), {}).items()):
            lists = (by_values.get(values_in(params, names)) for names, by_values in by_names.items())
            if found := list(filter(None, lists)):
                yield jobnet, found
