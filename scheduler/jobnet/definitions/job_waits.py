"""Checks the waits for one job of a jobnet, and those for the first of several events. The bodies must be whole."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from jobnet.definitions import flow
from jobnet.definitions.children import submitted_by
from jobnet.definitions.compiled import Definition, Job
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.export import refresh_includes
from jobnet.definitions.includes import Body, events_of, variants, written_jobs
from jobnet.definitions.problems import KeyPath
from jobnet.errors import BadInput
from jobnet.timing.hints import hint

Point = tuple[str, str, str]
"""A jobnet, one of its jobs, and `start`, `end`, or `event` and a plan. With no job, it is the end of the run."""
JOBS_SHOWN = 10


def job_names(definition: Definition) -> set[str]:
    """Returns the jobs that may be awaited, which are those of any plan, without the items of a `for_each` job."""
    return {name for plan in (definition.own, *definition.plans) for name in plan.jobs}


def awaited_jobs(body: Body) -> Iterator[tuple[str, str]]:
    """Yields each jobnet and job that a job of the body awaits."""
    return ((each["jobnet"], each["job"]) for job in written_jobs(body) for each in events_of(job) if "job" in each)


class JobWaits:
    def __init__(self, lookup: Callable[[str], Body | None]) -> None:
        self._lookup = lookup
        self._definition = cache(self._compile)
        self._jobs = cache(lambda name: job_names(found) if (found := self._definition(name)) else None)

    def _compile(self, name: str) -> Definition | None:
        """A stored jobnet may include one that the input changes."""
        try:
            return compile_body(refresh_includes(body, self._lookup)) if (body := self._lookup(name)) else None
        except BadInput:
            return None  # The apply refuses what breaks a stored jobnet's includes.

    def missing(self, body: Body) -> Iterator[tuple[KeyPath, str]]:
        """Yields each wait for a job that the other jobnet is known not to have, with the cause."""
        for path, keys in variants(body):
            for name, job in keys.get("jobs", {}).items():
                for wait in (each for each in events_of(job) if "job" in each):
                    if (jobs := self._jobs(wait["jobnet"])) is not None and wait["job"] not in jobs:
                        cause = f"{wait['jobnet']} has no job {wait['job']} to wait for{hint(wait['job'], jobs)}"
                        yield (*path, "jobs", name, "wait_for"), cause

    def circles(self, names: Iterable[str]) -> Iterator[tuple[list[str], str]]:
        """Yields the jobnets of each circle of jobs that no event from outside it could end, and what is wrong."""
        needs = self._needs(self._in_circles(names))
        stuck = _stuck(needs)
        for cycle in flow.cycles({key: [each for each in some if each in stuck] for key, some in stuck.items()}):
            jobs = list(dict.fromkeys(f"{jobnet}/{job}" for jobnet, job, _ in cycle if job))
            told = " -> ".join([*jobs[:JOBS_SHOWN], *["..."] * (len(jobs) > JOBS_SHOWN), jobs[0]])
            yield [each[0] for each in cycle], f"these jobs wait for each other, so none could end: {told}"

    def _in_circles(self, names: Iterable[str]) -> list[str]:
        """Returns the jobnets that lie on a circle of jobnets or lead to one, since only those are worth compiling."""
        links: dict[str, set[str]] = {}
        pending = list(names)
        while pending:
            if (name := pending.pop()) not in links:
                body = self._lookup(name) or {}
                awaited = {each["jobnet"] for job in written_jobs(body) for each in events_of(job) if "jobnet" in each}
                links[name] = awaited | submitted_by(body) | body.get("included", {}).keys()
                pending += links[name]
        return sorted(links.keys() - flow.in_order(links))

    def _needs(self, names: list[str]) -> dict[Point, list[Point]]:
        """Returns what comes before each point. An `event` needs any one of those, and the other points need all."""
        needs: dict[Point, list[Point]] = defaultdict(list)
        for name in names:
            for plan in (found.own, *found.plans) if (found := self._definition(name)) else ():
                for job in plan.every_job():
                    start, end = (name, job.name, "start"), (name, job.name, "end")
                    needs[start] += ((name, each, "end") for each in job.waits_for)
                    needs[start] += [(name, job.parent, "start")] if job.parent else []
                    needs[name, job.parent or "", "end"].append(end)
                    needs[end] += [start, *([(job.submits, "", "end")] if job.submits else [])]
                    if events := _events(job):
                        # Each plan may give the job other events.
                        needs[end].append(event := (name, job.name, f"event {plan.name or ''}"))
                        needs[event] = events
        return needs


def _events(job: Job) -> list[Point]:
    """There are none if anything but a run of the same date can end the wait."""
    is_bound = all(each.kind == "jobnet" and each.within is None for each in job.awaits)
    return [(each.subject, each.job or "", "end") for each in job.awaits] if is_bound else []


def _stuck(needs: dict[Point, list[Point]]) -> dict[Point, list[Point]]:
    """Returns the part that is left once every point that can be reached has been."""
    unmet, needed_by = {}, defaultdict(list)
    for point, earlier in needs.items():
        unmet[point] = 1 if point[2].startswith("event") else len(set(earlier))
        for each in set(earlier):
            needed_by[each].append(point)
    reached = [point for point in (*needs, *(needed_by.keys() - needs.keys())) if not unmet.get(point)]
    for point in reached:
        for later in needed_by[point]:
            unmet[later] -= 1
            reached += [later] * (unmet[later] == 0)
    return {point: list(dict.fromkeys(earlier)) for point, earlier in needs.items() if unmet[point] > 0}
