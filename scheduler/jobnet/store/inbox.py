"""What clients have left for the leader. There is no cursor, since PostgreSQL commits ids out of order."""

import json
from typing import Any

from sqlalchemy import Connection, bindparam, select, text

from jobnet.engine.messages import Command
from jobnet.engine.records import Run
from jobnet.store import direct, rows, tables

_commands = tables.commands.c
_SUBMISSIONS = rows.RUNS.where(text("state = 'new'")).order_by(tables.runs.c.id).limit(bindparam("limit"))
_COMMANDS = (
    select(*(_commands[name] for name in ("id", "tenant", "action", "subject", "at", "who", "options")))
    .where(_commands.done_at.is_(None))
    .order_by(_commands.id)
    .limit(bindparam("limit"))
)


def submissions(connection: Connection, limit: int) -> list[Run]:
    runs = [rows.run_of(row) for row in direct.fetch(connection, _SUBMISSIONS, limit=limit)]
    for run in runs:  # SQLite's driver gives 0 or 1.
        run.hosted, run.rerun, run.suspended, run.cancelling = map(
            bool, (run.hosted, run.rerun, run.suspended, run.cancelling)
        )
    return runs


def commands(connection: Connection, limit: int) -> tuple[list[Command], list[Command]]:
    """Those that can be read, and those that cannot."""
    whole, broken = [], []
    for *head, options in direct.fetch(connection, _COMMANDS, limit=limit):
        command = Command(*head)
        try:
            command.options = dict(json.loads(options))
            whole.append(command)
        except (ValueError, TypeError):
            broken.append(command)
    return whole, broken


def node_settings(connection: Connection) -> dict[str, tuple[dict[str, Any], bool]]:
    """For each node: the flags laid over its own, and whether it is drained."""
    return {
        name: (json.loads(flags), drained) for name, flags, drained in connection.execute(select(tables.node_settings))
    }
