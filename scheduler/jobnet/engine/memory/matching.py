"""The `wait_for` jobs that await a signal with `match`, by the values that it must have."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from typing import NamedTuple

from jobnet.definitions.compiled import Condition
from jobnet.definitions.params import Params
from jobnet.engine.graph.matches import Match, Values, values_for
from jobnet.engine.memory.active import Active
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant


class Wait(NamedTuple):
    """The oldest is the least."""

    since: Instant
    run: str
    rank: int
    job: str
    event: int
    """Its position among the job's events."""


def wait_of(active: Active, job: JobRun, event: int) -> Wait:
    return Wait(job.attempts[-1].sent_at, active.run.id, active.plan.jobs[job.name].rank, job.name, event)


class Matching:
    def __init__(self) -> None:
        self._waits: dict[tuple[str, str], dict[str, dict[Match, dict[Values, list[Wait]]]]] = {}
        """By tenant and signal, and then by jobnet."""

    def add(self, active: Active, job: JobRun, event: int, condition: Condition) -> None:
        spec = active.plan.jobs[job.name]
        by_match = self._waits.setdefault((active.run.tenant, condition.subject), {}).setdefault(active.run.jobnet, {})
        by_values = by_match.setdefault(Match.of(spec, condition), {})
        insort(by_values.setdefault(values_for(spec, condition, job.match), []), wait_of(active, job, event))

    def remove(self, active: Active, job: JobRun, event: int, condition: Condition) -> None:
        run, signal, spec = active.run, condition.subject, active.plan.jobs[job.name]
        match, values = Match.of(spec, condition), values_for(spec, condition, job.match)
        by_jobnet = self._waits[run.tenant, signal]
        by_match = by_jobnet[run.jobnet]
        waits = by_match[match][values]
        del waits[bisect_left(waits, wait_of(active, job, event))]
        if not waits:
            del by_match[match][values]
        if not by_match[match]:
            del by_match[match]
        if not by_match:
            del by_jobnet[run.jobnet]
        if not by_jobnet:
            del self._waits[run.tenant, signal]

    def find(self, tenant: str, signal: str, params: Params) -> Iterator[tuple[str, list[list[Wait]]]]:
        """Yields each jobnet that has waits with the signal's values, and those for each `match`, oldest first."""
        for jobnet, by_match in list(self._waits.get((tenant, signal), {}).items()):
            lists = (by_values.get(match.values_in(params)) for match, by_values in by_match.items())
            if found := list(filter(None, lists)):
                yield jobnet, found
