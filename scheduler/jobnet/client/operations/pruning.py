"""Deleting old history."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.arguments import Words
from jobnet.client.operation import operation
from jobnet.timing.instants import parse_duration

if TYPE_CHECKING:
    from jobnet.client.context import Context


@operation("POST", "prune", "admin")
def prune(
    context: Context, older_than: Words, *, audit: bool = False, dry_run: bool = False, comment: Words | None = None
) -> int:
    """Delete runs that ended longer ago than this, and return how many. `audit` also does `prune_audit`.

    The latest success of each jobnet that exists stays, since `since_success` counts from it.
    """
    tenant = context.tenant
    with context.database.read() as connection:
        now = context.database.now(connection)
        expiries = store.pruning.older_than(connection, tenant, now - parse_duration(older_than))
        old = store.pruning.old_runs(connection, expiries)
        if dry_run:
            return sum(1 for _ in old)
        pruned = store.pruning.delete_runs(context.database, tenant, old)
        context.record(connection, "prune", tenant, comment, now, older_than=older_than, runs=pruned)
    if audit:
        prune_audit(context, older_than, comment=comment)
    return pruned


@operation("POST", "audit/prune", "admin")
def prune_audit(context: Context, older_than: Words, *, dry_run: bool = False, comment: Words | None = None) -> int:
    """Delete the records of who did what that are older than this, signals included, and return how many."""
    with context.database.read() as connection:
        now = context.database.now(connection)
        ids = store.pruning.old_records(connection, context.tenant, now - parse_duration(older_than))
        if not dry_run:
            # First, so that no failure halfway leaves a gap that nobody answers for.
            context.record(
                connection, "prune audit", context.tenant, comment, now, older_than=older_than, records=len(ids)
            )
            store.pruning.delete_records(context.database, ids)
            store.overrides.forget_windows(connection, context.tenant, now - parse_duration(older_than))
    return len(ids)
