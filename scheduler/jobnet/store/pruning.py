"""Deleting old history."""

from sqlalchemy import Connection, exists, select

from jobnet.store import bulk, tables
from jobnet.store.database import Database
from jobnet.timing.instants import Instant

RUNS_PRUNED_AT_ONCE = 900
_runs, _commands = tables.runs.c, tables.commands.c


def old_runs(connection: Connection, tenant: str, before: Instant) -> list[str]:
    later = tables.runs.alias("later").c
    superseded = exists().where(
        later.tenant == _runs.tenant,
        later.jobnet == _runs.jobnet,
        later.scheduled_at >= _runs.scheduled_at,
        (later.scheduled_at > _runs.scheduled_at) | (later.id > _runs.id),
        later.state.in_(("finished", "warning")),
    )
    old = select(_runs.id).where(_runs.tenant == tenant, _runs.scheduled_at < before, _runs.ended_at < before)
    return list(connection.execute(old.where(_runs.state.not_in(("finished", "warning")) | superseded)).scalars())


def delete_runs(database: Database, tenant: str, ids: list[str], before: Instant) -> int:
    pruned = 0
    for chunk in bulk.chunks(ids, RUNS_PRUNED_AT_ONCE):
        with database.write() as connection:
            # With the leader held, one that has been rerun since it was picked no longer counts as ended.
            database.hold_leader(connection)
            delete = tables.runs.delete().where(_runs.id.in_(chunk), _runs.ended_at < before)
            gone = list(connection.execute(delete.returning(_runs.id)).scalars())
            for table in (tables.jobs, tables.outputs):
                connection.execute(table.delete().where(table.c.run_id.in_(gone)))
            connection.execute(tables.commands.delete().where(_commands.tenant == tenant, _commands.subject.in_(gone)))
            pruned += len(gone)
    return pruned


def delete_signals(connection: Connection, tenant: str, before: Instant) -> None:
    signals = _commands.tenant == tenant, _commands.action == "signal"
    connection.execute(tables.commands.delete().where(*signals, _commands.done_at < before))
