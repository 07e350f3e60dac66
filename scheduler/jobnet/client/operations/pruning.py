"""Deleting old history."""

from jobnet.client.arguments import Words
from jobnet.client.operation import operation


@operation("POST", "prune", "admin")
def prune(older_than: Words, *, audit: bool = False, dry_run: bool = False, comment: Words | None = None) -> int:
    """Delete runs that ended longer ago than this, and return how many. `audit` also does `prune_audit`.

    The latest success of each jobnet that exists stays, since `since_success` counts from it.
    """


@operation("POST", "audit/prune", "admin")
def prune_audit(older_than: Words, *, dry_run: bool = False, comment: Words | None = None) -> int:
    """Delete the records of who did what that are older than this, signals included, and return how many."""
