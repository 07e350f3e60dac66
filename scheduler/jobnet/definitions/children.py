"""Holds the `submit` jobs of a jobnet to the jobnets that they submit."""

from collections.abc import Callable, Iterator

from jobnet.definitions import locks
from jobnet.definitions.includes import Body, unfolded_jobs, variants
from jobnet.definitions.problems import KeyPath


def submitted_by(body: Body) -> set[str]:
    """The jobnets of its children, also of those that its included jobs make."""
    owners = (keys for each in (body, *body.get("included", {}).values()) for _, keys in variants(each))
    return {job["submit"] for keys in owners for job in (keys.get("jobs") or {}).values() if job and job.get("submit")}


def faults(body: Body, lookup: Callable[[str], Body | None]) -> Iterator[tuple[KeyPath, str, str | None]]:
    """Yields the path to each job that cannot work, the cause, and the name of the jobnet if that is missing."""
    for path, keys in variants(body) if submitted_by(body) else ():
        for name, job, is_repeated in unfolded_jobs(keys, body.get("included", {})):
            if not (child := job.get("submit")):
                continue
            if (other := lookup(child)) is None:
                yield (*path, "jobs", name), f"there is no jobnet {child} to submit", child
            elif (mode := other.get("business_dates")) in ("once", "in_order"):
                locked = locks.names_in(other["lock"]) if other.get("lock") else ()
                item = job.get("item") or "item"
                # Within an item's flow, an earlier job may work out the value that tells the children apart.
                if (item not in locked) if "for_each" in job else (is_repeated and not locked):
                    cause = f"{child} is `{mode}`, so all items of {name} would share one run for each date"
                    yield (
                        (*path, "jobs", name),
                        f'{cause}; name their parameter in its lock, as in lock: "{{{item}}}"',
                        None,
                    )
