"""The order of a jobnet's jobs."""

from collections.abc import Collection, Mapping
from heapq import heappop, heappush
from typing import Any


def predecessors(jobs: Mapping[str, Mapping[str, Any]], serial: bool) -> dict[str, tuple[str, ...]]:
    """What each job follows: the jobs that it names, and with `serial` the one written before it."""
    result, previous = {}, None
    for name, job in jobs.items():
        after = tuple(job.get("after") or ())
        result[name] = (previous, *after) if serial and previous is not None and previous not in after else after
        previous = name
    return result


def followers(after: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    result: dict[str, list[str]] = {name: [] for name in after}
    for name, earlier in after.items():
        for each in earlier:
            result[each].append(name)
    return result


def in_order(after: Mapping[str, Collection[str]]) -> list[str]:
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


def cycles(after: Mapping[str, Collection[str]]) -> list[list[str]]:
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
