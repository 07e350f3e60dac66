"""The order of a jobnet's jobs."""

from collections.abc import Collection, Mapping
from heapq import heappop, heappush
from typing import Any, TypeVar

Node = TypeVar("Node")


def predecessors(jobs: Mapping[str, Mapping[str, Any]], serial: bool) -> dict[str, tuple[str, ...]]:
    """What each job follows: the jobs that it names, and with `serial` the one written before it.

    A job that recovers another stands outside that chain, which would otherwise be passed whenever all goes well.
    """
    result, previous = {}, None
    for name, job in jobs.items():
        first = job.get("recovers") or (previous if serial else None)
        after = tuple(job.get("after") or ())
        result[name] = (first, *after) if first is not None and first not in after else after
        previous = previous if job.get("recovers") else name
    return result


def recoverers(jobs: Mapping[str, Mapping[str, Any]]) -> dict[str, list[str]]:
    result: dict[str, list[str]] = {}
    for name, job in jobs.items():
        if job.get("recovers"):
            result.setdefault(job["recovers"], []).append(name)
    return result


def with_recoveries(
    jobs: Mapping[str, Mapping[str, Any]], after: dict[str, tuple[str, ...]]
) -> dict[str, tuple[str, ...]]:
    """What each job waits for: those that it follows, and whichever jobs recover them, directly or not."""
    recovered_by = recoverers(jobs)
    if not recovered_by:
        return after
    result = {}
    for name, earlier in after.items():
        found = dict.fromkeys(earlier)
        todo = [each for each in earlier if each != jobs[name].get("recovers")]
        while todo:
            more = [each for each in recovered_by.get(todo.pop(), ()) if each not in found]
            found.update(dict.fromkeys(more))
            todo += more
        result[name] = tuple(found)
    return result


def followers(after: Mapping[Node, Collection[Node]]) -> dict[Node, list[Node]]:
    result: dict[Node, list[Node]] = {name: [] for name in after}
    for name, earlier in after.items():
        for each in earlier:
            result[each].append(name)
    return result


def in_order(after: Mapping[Node, Collection[Node]]) -> list[Node]:
    """Each job after those that it follows, otherwise as written. Jobs in or behind a cycle are left out."""
    names = list(after)
    if not any(after.values()):
        return names
    rank = {name: index for index, name in enumerate(names)}
    unmet = {name: len(earlier) for name, earlier in after.items()}
    later = followers(after)
    ready = [rank[name] for name in names if not unmet[name]]
    order = []
    while ready:
        order.append(names[heappop(ready)])
        for name in later[order[-1]]:
            unmet[name] -= 1
            if not unmet[name]:
                heappush(ready, rank[name])
    return order


def cycles(after: Mapping[Node, Collection[Node]]) -> list[list[Node]]:
    """Cycles that share no job, each as its jobs with every one following the next."""
    ordered = set(in_order(after))
    visited, found = set(ordered), []
    for name in after:
        trail = []
        while name not in visited:
            visited.add(name)
            trail.append(name)
            name = next(each for each in after[name] if each not in ordered)
        if name in trail:
            found.append(trail[trail.index(name) :])
    return found
