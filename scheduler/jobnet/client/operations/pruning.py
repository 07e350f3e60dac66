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
def prune(context: Context, older_than: Words, *, dry_run: bool = False, comment: Words | None = None) -> int:
    """Delete runs that ended longer ago than this, and return how many.

    Each jobnet's latest success stays, since `since_success` counts from it.
    """
    with context.database.read() as connection:
        now = context.database.now(connection)
        before = now - parse_duration(older_than)
        ids = store.pruning.old_runs(connection, context.tenant, before)
    if dry_run:
        return len(ids)
    pruned = store.pruning.delete_runs(context.database, context.tenant, ids, before)
    with context.database.write() as connection:
        store.pruning.delete_signals(connection, context.tenant, before)
        context.record(connection, "prune", context.tenant, comment, now, older_than=older_than, runs=pruned)
    return pruned
