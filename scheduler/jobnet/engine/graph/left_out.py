"""The jobs that `only_on` leaves out of a business date."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache

from jobnet.definitions.compiled import Job
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.schedule import Schedule


@lru_cache(maxsize=4096)
def runs_on(only_on: tuple[Schedule, ...], day: str) -> bool | str:
    """Returns whether a job with these rules runs on that date, or why that cannot be told."""
    answer: bool | str = not only_on
    for schedule in only_on:
        try:
            if any(schedule.on(date.fromisoformat(day))):
                return True
        except CalendarExhausted as error:
            answer = str(error)
    return answer


def why(spec: Job, day: str) -> str:
    rules = "; or ".join(schedule.describe() for schedule in spec.only_on[:3]) + "; ..." * (len(spec.only_on) > 3)
    return f"Its only_on leaves out {date.fromisoformat(day):%a %Y-%m-%d}: it runs on the dates of {rules}."


def among(jobs: Iterable[Job], day: str) -> Iterator[Job]:
    """Yields those that are left out, or lie in one that is. Each must come after the job that holds it."""
    found = set[str | None]()
    for job in jobs:
        if job.parent in found or (job.only_on and runs_on(job.only_on, day) is False):
            found.add(job.name)
            yield job
