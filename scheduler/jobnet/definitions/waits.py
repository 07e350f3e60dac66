"""Finds what jobnets wait for, and those that wait for each other."""

from collections.abc import Callable, Iterable

from jobnet.definitions import flow
from jobnet.definitions.includes import Body, events_of, included_by, variants


def waiting_cycles(names: Iterable[str], lookup: Callable[[str], Body | None]) -> list[list[str]]:
    """Among these jobnets and those that they lead to. To include or submit one is to await all that it awaits."""
    needs: dict[str, list[str]] = {}
    awaited: dict[str, list[str]] = {}
    pending = list(names)
    while pending:
        if (name := pending.pop()) not in needs:
            body = lookup(name) or {}
            awaited[name] = awaited_by(body)
            needs[name] = awaited[name] + [each for _, keys in variants(body) for each in included_by(keys)]
            pending += needs[name]
    # A cycle of includes alone has its own message.
    return [
        cycle
        for cycle in flow.cycles(dict(sorted(needs.items())))
        if any(later in awaited[name] for name, later in zip(cycle, [*cycle[1:], cycle[0]], strict=True))
    ]


def followed_jobnets(body: Body) -> set[str]:
    """Those whose successes its triggers or jobs await, also jobs that it includes."""
    found = set()
    for owner in (body, *body.get("included", {}).values()):
        for _, keys in variants(owner):
            conditions = [each for job in keys.get("jobs", {}).values() for each in events_of(job)]
            for trigger in keys.get("triggers", {}).values() if owner is body else ():
                conditions += (each for some in trigger.get("events", {}).values() for each in some)
            found |= {each["jobnet"] for each in conditions if "jobnet" in each}
    return found


def awaited_by(body: Body, or_a_job: bool = False) -> list[str]:
    """Returns those whose whole run of the same business date it needs, or with `or_a_job` any part of that run."""
    jobs = [job for _, keys in variants(body) for job in (keys.get("jobs") or {}).values() if job]
    waits = (events[0] for events in map(events_of, jobs) if len(events) == 1 and "within" not in events[0])
    awaited = (wait.get("jobnet") for wait in waits if or_a_job or "job" not in wait)
    return [*filter(None, awaited), *(job["submit"] for job in jobs if job.get("submit"))]
