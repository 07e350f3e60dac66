"""Finds the jobnets that a jobnet includes, and holds them to the limits."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from jobnet import limits
from jobnet.definitions.problems import KeyPath
from jobnet.errors import BadInput

Body = dict[str, Any]
_NOT_LENT = ("was", "tags")
"""A change to these keys of a jobnet edits none of the jobnets that include it."""


class MissingInclude(BadInput):
    def __init__(self, name: str) -> None:
        super().__init__(f"there is no jobnet {name} to include")
        self.name = name


class _Unfolded(NamedTuple):
    body: Body
    jobs: int
    levels: int


def variants(body: Mapping[str, Any]) -> Iterator[tuple[KeyPath, Mapping[str, Any]]]:
    """The jobnet's own keys and each plan's, with the path to them."""
    yield (), body
    for name, plan in (body.get("plans") or {}).items():
        yield ("plans", name), plan or {}


class Includes:
    """Remembers each jobnet that it has looked at, so that shared includes are counted without being unfolded."""

    def __init__(self, lookup: Callable[[str], Body | None]) -> None:
        self._lookup = lookup
        self._known: dict[str, _Unfolded] = {}

    def count(self, name: str, trail: tuple[str, ...] = ()) -> int:
        """The jobs that including `name` adds. `trail` holds the jobnets that lead there."""
        return self._unfold(name, trail).jobs

    def _unfold(self, name: str, trail: tuple[str, ...]) -> _Unfolded:
        if name in trail:
            raise BadInput(f"the includes form a cycle: {' -> '.join((*trail[trail.index(name) :], name))}")
        known = self._known.get(name)
        if len(trail) + (known.levels if known else 1) > limits.NESTING:
            raise BadInput(f"includes are nested deeper than the limit of {limits.NESTING} levels")
        if known:
            return known
        body = self._lookup(name)
        if body is None:
            raise MissingInclude(name)
        if body.get("plans") and not body.get("jobs"):
            raise BadInput(f"the jobnet {name} has jobs only in its plans, so it cannot be included")
        inner = [self._unfold(each, (*trail, name)) for each in included_by(body)]
        jobs = len(body.get("jobs") or ()) + sum(each.jobs for each in inner)
        levels = 1 + max((each.levels for each in inner), default=0)
        self._known[name] = _Unfolded(without_snapshot(body), jobs, levels)
        return self._known[name]

    def snapshot(self, body: Body) -> dict[str, Body]:
        """Every jobnet that the body includes, directly or not. `count` must have accepted them."""
        found: dict[str, Body] = {}
        pending = [name for _, keys in variants(body) for name in included_by(keys)]
        while pending:
            if (name := pending.pop()) not in found:
                found[name] = {key: value for key, value in self._known[name].body.items() if key not in _NOT_LENT}
                pending += included_by(found[name])
        return dict(sorted(found.items()))


def included_by(keys: Mapping[str, Any]) -> list[str]:
    return [job["include"] for job in (keys.get("jobs") or {}).values() if job and job.get("include")]


def events_of(job: Mapping[str, Any] | None) -> list[dict[str, Any]]:
    """Returns the events that a job awaits. It has none unless it is a `wait_for` job."""
    wait = job and job.get("wait_for")
    return wait.get("any", [wait]) if wait else []


def written_jobs(body: Body) -> Iterator[Mapping[str, Any]]:
    """Yields the keys of each job of the jobnet, of its plans, and of the jobnets that it includes."""
    for keys in (*(keys for _, keys in variants(body)), *body.get("included", {}).values()):
        yield from keys.get("jobs", {}).values()


def unfolded_jobs(
    keys: Mapping[str, Any], included: Mapping[str, Body]
) -> Iterator[tuple[str, Mapping[str, Any], bool]]:
    """Yields the keys of each job, with the name of the jobnet's own job that it is or lies within.

    The last says whether a job that includes it has `for_each`.
    """
    for name, own in (keys.get("jobs") or {}).items():
        pending, seen = [(own or {}, False)], set()
        for job, is_repeated in pending:
            yield name, job, is_repeated
            inner, is_repeated = job.get("include", ""), is_repeated or "for_each" in job
            if inner in included and (inner, is_repeated) not in seen:
                seen.add((inner, is_repeated))
                pending += ((each, is_repeated) for each in included[inner].get("jobs", {}).values())


def without_snapshot(body: Body) -> Body:
    return {key: value for key, value in body.items() if key != "included"}


def check_job_count(count: int) -> None:
    if count > limits.JOBS_IN_JOBNET:
        raise BadInput(f"the jobnet has {count:,} jobs, over the limit of {limits.JOBS_IN_JOBNET:,}")
