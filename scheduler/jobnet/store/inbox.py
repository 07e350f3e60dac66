"""What clients have left for the leader. There is no cursor, since PostgreSQL commits ids out of order."""

import json
from typing import Any

from sqlalchemy import Connection, and_, bindparam, select, text

from jobnet.engine.messages import Command, action_of
from jobnet.engine.records import NodeFlags, NodeSettings, Run
from jobnet.store import direct, rows, tables
from jobnet.store.fair_reads import FairQuery, FairReader
from jobnet.timing.instants import Instant

_runs, _commands = tables.runs.c, tables.commands.c
_SUBMISSIONS = FairQuery(rows.RUNS, _runs.tenant, text(tables.UNREAD), _runs.id)
_DELAYED = FairQuery(
    rows.RUNS,
    _runs.tenant,
    and_(text(tables.DELAYED), _runs.not_before <= bindparam("now")),
    _runs.not_before,
    _runs.id,
)
_NEXT_DELAYED = select(_runs.not_before).where(text(tables.DELAYED)).order_by(_runs.not_before).limit(1)
_COMMANDS = FairQuery(
    select(*_commands["id", "tenant", "subject", "at", "who", "action", "options", "involved", "member_of"]),
    _commands.tenant,
    _commands.done_at.is_(None),
    _commands.id,
)
FIRST_COMMAND = (
    select(_commands.id).where(_commands.done_at.is_(None)).order_by(_commands.id).limit(1).scalar_subquery()
)


class Inbox:
    def __init__(self, connection: Connection) -> None:
        self._submissions, self._commands = FairReader(connection, _SUBMISSIONS), FairReader(connection, _COMMANDS)
        self._connection, self._delayed = connection, FairReader(connection, _DELAYED)
        self.oldest_submissions = self._submissions.oldest

    def delayed(self, limit: int, due_by: Instant) -> list[Run]:
        return [rows.run_of(row, strict=True) for row in self._delayed.read(limit, now=due_by)]

    def next_delayed(self) -> Instant | None:
        return next((at for (at,) in direct.fetch(self._connection, _NEXT_DELAYED)), None)

    def submissions(self, limit: int, oldest: list[tuple[Any, ...]] | None = None) -> list[Run]:
        """`oldest` are the rows of `oldest_submissions`, if that has been run."""
        found = self._submissions.read(limit) if oldest is None else self._submissions.go_on(oldest, limit)
        return [rows.run_of(row, strict=True) for row in found]

    def commands(self, limit: int) -> tuple[list[Command], dict[int, str]]:
        """Those that can be read, and what is wrong with each of the others."""
        whole, broken = [], {}
        for number, tenant, subject, at, who, action, options, *signature in self._commands.read(limit):
            try:
                asked = action_of(action, json.loads(options))
                whole.append(Command(number, tenant, subject, at, who, asked, rows.voice_of(who, *signature)))
            except (ValueError, TypeError, LookupError, AttributeError) as error:
                broken[number] = f"Its stored record is broken: {error}."
        return whole, broken


def node_settings(connection: Connection) -> dict[str, NodeSettings]:
    return {
        name: NodeSettings(NodeFlags.of(json.loads(flags)), drained)
        for name, flags, drained in connection.execute(select(tables.node_settings))
    }
