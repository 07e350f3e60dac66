"""The `wait_for` jobs that await a signal with `match`, by the values that it must have."""

from bisect import bisect_left, insort
from collections.abc import Iterator

from jobnet.definitions.params import Params, text_of
from jobnet.engine.memory.active import Active
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant

Names = tuple[str, ...]
Values = tuple[str, ...]
Wait = tuple[Instant, str, int, str, Active]
"""When it began, the run's id, and the job's rank and name, which is the order of age. Then the run."""


def _wait(active: Active, job: JobRun) -> Wait:
    return job.attempts[-1].sent_at, active.run.id, active.plan.jobs[job.name].rank, job.name, active


def values_in(params: Params, names: Names) -> Values | None:
    """None if one is missing."""
    return tuple(text_of(params[name]) for name in names) if all(name in params for name in names) else None


class Matching:
    def __init__(self) -> None:
        self._waits: dict[tuple[str, str], dict[str, dict[Names, dict[Values, list[Wait]]]]] = {}
        """By tenant and signal, and then by jobnet."""
        self.values: dict[JobRun, Values] = {}

    def add(self, active: Active, job: JobRun, signal: str, names: Names, values: Values) -> None:
        by_names = self._waits.setdefault((active.run.tenant, signal), {}).setdefault(active.run.jobnet, {})
        insort(by_names.setdefault(names, {}).setdefault(values, []), _wait(active, job))
        self.values[job] = values

    def remove(self, active: Active, job: JobRun, signal: str, names: Names) -> None:
        run, values = active.run, self.values.pop(job)
        by_jobnet = self._waits[run.tenant, signal]
        by_names = by_jobnet[run.jobnet]
        waits = by_names[names][values]
        del waits[bisect_left(waits, _wait(active, job)[:-1])]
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
            lists = (by_values.get(values_in(params, names) or ()) for names, by_values in by_names.items())
            if found := list(filter(None, lists)):
                yield jobnet, found
