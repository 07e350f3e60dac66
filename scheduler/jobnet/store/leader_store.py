"""The leader's side of the database: its epoch, its inbox, and the one transaction of each pass."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, bindparam, select

from jobnet.engine.messages import Changes, Command
from jobnet.engine.records import Run
from jobnet.store import bulk, direct, inbox, rows, schema, tables
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.facts import SqlFacts
from jobnet.timing.instants import Instant

_cluster = tables.cluster.c
_SETTINGS = {
    # A frozen leader must not keep the epoch's row from its successor.
    "idle_in_transaction_session_timeout": "4s",
    "lock_timeout": "8s",
    "statement_timeout": "30s",
    # Every statement here goes by an index, also when the statistics still describe an empty table.
    **dict.fromkeys(("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_bitmapscan", "jit"), "off"),
}


class Superseded(Exception):
    """Another scheduler has raised the epoch."""


class LeaderStore:
    def __init__(self, database: Database, connection: Connection, catalog: Catalog, leader: str) -> None:
        """Raise the epoch, which ends the former leader's power to write."""
        self._database, self._connection = database, connection
        database.dedicate(connection, _SETTINGS)
        database.begin(connection)
        claim = tables.cluster.update().values(epoch=_cluster.epoch + 1, leader=leader)
        row = connection.execute(claim.returning(_cluster.epoch, _cluster.revision, _cluster.stats)).one()
        # A migration holds that row too, so none can come between this look and the commit.
        schema.require_current(database, connection)
        connection.commit()
        self.epoch: int = row.epoch
        self.now = database.now(connection)
        self.stats: dict[str, Any] = json.loads(row.stats)
        self._revision: int = row.revision
        self.facts = SqlFacts(connection, catalog)
        self._check_epoch = (
            tables.cluster.update()
            .where(_cluster.epoch == self.epoch)
            .values(seen_at=database.now_column() if database.postgresql else bindparam("now"))
            .returning(_cluster.revision, _cluster.seen_at)
        )

    @contextmanager
    def turn(self) -> Iterator[bool]:
        """One transaction. Sets `now`, and yields whether a client has changed anything that the leader caches."""
        self._database.begin(self._connection)
        try:
            clock = {} if self._database.postgresql else {"now": self._database.clock()}
            found = direct.fetch(self._connection, self._check_epoch, **clock)
            if not found:
                raise Superseded("another scheduler has taken over")
            revised = found[0][0] != self._revision
            self._revision, self.now = found[0]
            if revised:
                self.facts.reload()
            yield revised
        except BaseException:
            self._connection.rollback()
            raise
        self._connection.commit()

    def submissions(self, limit: int) -> list[Run]:
        return inbox.submissions(self._connection, limit)

    def commands(self, limit: int) -> list[Command]:
        whole, broken = inbox.commands(self._connection, limit)
        for command in broken:
            self.set_aside(command, "Its stored record is broken.")
        return whole

    def set_aside(self, command: Command, error: str) -> None:
        bulk.write(
            self._connection, (tables.commands, "update", [{"id": command.id, "done_at": self.now, "error": error}])
        )

    def nodes(self) -> list[Any]:
        return list(self._connection.execute(select(tables.nodes).order_by(tables.nodes.c.name)))

    def node_settings(self) -> dict[str, tuple[dict[str, Any], bool]]:
        return inbox.node_settings(self._connection)

    def blocked_jobnets(self) -> list[tuple[str, str]]:
        return list(self._connection.execute(select(tables.blockers.c.tenant, tables.blockers.c.jobnet)))

    def forget_usage(self, before: Instant) -> None:
        self._connection.execute(tables.usage.delete().where(tables.usage.c.at < before))

    def resign(self) -> None:
        self._connection.execute(tables.cluster.update().where(_cluster.epoch == self.epoch).values(leader=None))

    def write(self, changes: Changes, *others: bulk.Write) -> None:
        cursors = changes.triggers.values()
        blockers = [({"tenant": key[0], "jobnet": key[1]}, why) for key, why in changes.blockers.items()]
        alerts = [
            {"tenant": each.run.tenant, "channel": channel, "jobnet": each.run.jobnet, "run_id": each.run.id}
            | {"what": each.what, "detail": each.detail, "at": self.now}
            for each in changes.alerts
            for channel in each.channels
        ]
        done = [{"id": number, "done_at": self.now, "error": error} for number, error in changes.commands.items()]
        bulk.write(
            self._connection,
            (tables.runs, "put", [rows.run_row(run) for run in changes.runs.values()]),
            (tables.jobs, "put", [rows.job_row(run_id, job) for (run_id, _), job in changes.jobs.items()]),
            # A `put` has no plan to go stale. An update's, from a small table, would scan all that a large apply adds.
            (
                tables.triggers,
                "put",
                [rows.trigger_row(each) for each in cursors if each.due_at or not each.retired],
            ),
            (tables.triggers, "delete", [{"id": each.id} for each in cursors if each.retired and not each.due_at]),
            (tables.blockers, "put", [key | {"reason": why[0], "detail": why[1]} for key, why in blockers if why]),
            (tables.blockers, "delete", [key for key, why in blockers if not why]),
            (
                tables.spent,
                "add",
                [dict(zip(("tenant", "jobnet", "job"), mark, strict=True)) for mark in changes.spent],
            ),
            (tables.commands, "update", done),
            (tables.alerts, "insert", alerts),
            *others,
        )
        if cursors:
            self.facts.look_ahead()
