"""Deleting old history."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.timing.instants import parse_duration


def prune(context: Context, older_than: str, *, audit: bool, dry_run: bool, comment: str | None) -> int:
    tenant = context.tenant
    with context.database.read() as connection:
        now = context.database.now(connection)
        expiries = store.pruning.older_than(connection, tenant, now - parse_duration(older_than))
        if dry_run:
            return store.pruning.count_old_runs(connection, expiries)
        pruned = 0
        # Each round frees the children of the last.
        while count := store.pruning.delete_runs(
            context.database, tenant, store.pruning.old_runs(connection, expiries)
        ):
            pruned += count
        context.record(connection, "prune", tenant, comment, now, older_than=older_than, runs=pruned)
    if audit:
        prune_audit(context, older_than, dry_run=False, comment=comment)
    return pruned


def prune_audit(context: Context, older_than: str, *, dry_run: bool, comment: str | None) -> int:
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
