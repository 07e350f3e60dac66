"""What a database knows of its own past, and whether it stands still.

Each pass raises the cluster's *stamp*. Redis and the workers keep that of the last pass which changed anything, so a
database that lacks a stamp which they have seen has gone back.
"""

import json
import os
from bisect import bisect_right
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, TypeVar

from sqlalchemy import Connection, func, select

from jobnet.engine.records import LIVE, Cursor, Ids, Recovery, Run
from jobnet.store import bulk, rows, tables
from jobnet.store.database import Database
from jobnet.timing.instants import Instant

TAKEOVERS_KEPT = 1000
TERMS_APART = 64
"""A term's stamps all leave the remainder that its epoch does, which tells them from those of a lost successor."""
_cluster, _takeovers, _commands = tables.cluster.c, tables.takeovers.c, tables.commands.c
_CONTROL = "pg_control_system()", "pg_control_checkpoint()", "pg_control_recovery()"
_PLACE = (
    "SELECT oid::bigint, 'jobnet_cluster'::regclass::oid::bigint, "
    + " AND ".join(f"has_function_privilege('{each}', 'EXECUTE')" for each in _CONTROL)
    + " FROM pg_database WHERE datname = current_database()"
)
# A promotion shows in the second at once, and in the first only with the next checkpoint.
_SERVER = f"SELECT system_identifier, greatest(timeline_id, min_recovery_end_timeline) FROM {', '.join(_CONTROL)}"
_SERVER_START = "SELECT (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint"


class Fingerprint(NamedTuple):
    place: str
    """The OIDs of the database and of a table, or a file's inode. A dump or a copy gets others."""
    server: int | None = None
    timeline: int | None = None
    """A replica has the same until it is promoted. These two are None where the server does not tell."""

    def is_a_copy_of(self, other: "Fingerprint") -> bool:
        return self.place != other.place or len({self.server, other.server} - {None}) > 1

    def has_forked_from(self, other: "Fingerprint") -> bool:
        return len({self.timeline, other.timeline} - {None}) > 1


class Standstill(NamedTuple):
    cause: Literal["gone_back", "copy", "recovered"]
    """`recovered` is a promoted replica or a recovery to a point in time, with no witness of what it has lost."""
    since: Instant
    """The time of the last pass that it has from before."""
    found_at: Instant
    lost_until: Instant | None = None
    """The time of the last pass that it is known to lack."""

    @property
    def finding(self) -> str:
        return {
            "gone_back": "The database has gone back: it lacks work that Redis or a worker has seen.",
            "copy": "The database is a copy of another, or has been restored from one.",
            "recovered": "The database has been recovered or has failed over, and Redis cannot tell what it has lost.",
        }[self.cause]

    @property
    def problem(self) -> str:
        return f"{self.finding} jobnet stands still: it starts nothing and sends no alert. Run `jobnet recover`."


class Past(NamedTuple):
    database_id: str
    stamp: Instant
    recovered_to: Instant
    takeovers: list[tuple[Instant, Instant]]
    """The first stamp of each term with the last before it, in order."""
    fingerprint: Fingerprint | None
    standstill: Standstill | None
    recovery: Recovery | None

    def lost_since(self, stamp: Instant) -> Instant | None:
        """Returns None if the database has that stamp, and otherwise the last that it has from before."""
        if stamp <= self.recovered_to:
            return None
        if stamp > self.stamp:
            return self.stamp
        index = bisect_right(self.takeovers, (stamp, stamp))
        if index < len(self.takeovers) and self.takeovers[index][1] < stamp:
            return self.takeovers[index][1]
        # A leader that was frozen through the loss finds its own epoch again, and its next stamp passes the lost ones.
        began = self.takeovers[index - 1][0] if index else stamp
        return began if (stamp - began) % TERMS_APART else None

    def own(self, seen: Iterable[tuple[str, Instant]]) -> set[Instant]:
        """Those of the stamps, each with a database's id, that are this one's."""
        return {stamp for database_id, stamp in seen if database_id == self.database_id}

    def judge(self, own: Fingerprint, stamps: set[Instant], now: Instant, passed: Instant = 0) -> Standstill | None:
        """`stamps` are those of passes that changed anything, and `passed` is that of the last of all."""
        lost = {stamp: since for stamp in stamps if (since := self.lost_since(stamp)) is not None}
        until = max(passed, *lost) if lost else None
        if self.fingerprint and own.is_a_copy_of(self.fingerprint):
            return Standstill("copy", self.stamp, now, until)
        return Standstill("gone_back", min(lost.values()), now, until) if lost else None


R = TypeVar("R", Fingerprint, Standstill, Recovery)


def _record(kind: type[R], text: str | None) -> R | None:
    return kind(**json.loads(text)) if text else None


def _text(record: Fingerprint | Standstill | Recovery | None) -> str | None:
    return record and rows.to_json(record._asdict())


def past(connection: Connection) -> Past:
    row = connection.execute(select(tables.cluster)).one()
    takeovers = connection.execute(select(_takeovers.until, _takeovers.since).order_by(_takeovers.until))
    return Past(
        row.database_id,
        row.stamp,
        row.recovered_to,
        [(until, since) for until, since in takeovers],
        _record(Fingerprint, row.fingerprint),
        _record(Standstill, row.standstill),
        _record(Recovery, row.recovery),
    )


def recovery(connection: Connection) -> Recovery | None:
    return _record(Recovery, connection.execute(select(_cluster.recovery)).scalar())


def awaited(connection: Connection) -> str | None:
    """Returns a sentence while no scheduler has led since a recovery."""
    if (last := recovery(connection)) and last.awaits_jobs:
        return (
            "The database is recovered. A scheduler leads once no job from before can be running, "
            "and its log names the nodes that it waits for."
        )
    return None


def fingerprint(database: Database, connection: Connection) -> Fingerprint:
    if not database.postgresql:
        return Fingerprint(str(os.stat(connection.exec_driver_sql("PRAGMA database_list").all()[0].file).st_ino))
    *place, may_ask = connection.exec_driver_sql(_PLACE).one()
    return Fingerprint(" ".join(map(str, place)), *(connection.exec_driver_sql(_SERVER).one() if may_ask else ()))


def server_start(connection: Connection) -> Instant:
    """Of PostgreSQL."""
    return int(connection.exec_driver_sql(_SERVER_START).scalar_one())


def found(database: Database, connection: Connection, seen: Iterable[tuple[str, Instant]] = ()) -> Standstill | None:
    """What a scheduler has found, or else what the database shows with no more witnesses than these."""
    known = past(connection)
    return known.standstill or known.judge(fingerprint(database, connection), known.own(seen), database.now(connection))


def _set(connection: Connection, *conditions: Any, **values: Any) -> None:
    connection.execute(tables.cluster.update().where(*conditions).values(**values))


def stand_still(connection: Connection, standstill: Standstill) -> None:
    """It also ends the term of any leader. The first finding stays."""
    _set(connection, _cluster.standstill.is_(None), standstill=_text(standstill), epoch=_cluster.epoch + 1, leader=None)


def adopt(connection: Connection, own: Fingerprint) -> None:
    _set(connection, _cluster.standstill.is_(None), fingerprint=_text(own))


def note_takeover(connection: Connection, since: Instant, until: Instant) -> None:
    """In the transaction that raises the epoch."""
    bulk.write(connection, (tables.takeovers, "add", [{"until": until, "since": since}]))
    oldest = select(_takeovers.until).order_by(_takeovers.until.desc()).offset(TAKEOVERS_KEPT).limit(1)
    connection.execute(tables.takeovers.delete().where(_takeovers.until <= oldest.scalar_subquery()))
    last = recovery(connection)
    _set(connection, stamp=until, recovery=_text(last and last._replace(awaits_jobs=False)))


def runs_in_doubt(connection: Connection, found_at: Instant, now: Instant, limit: int) -> tuple[int, list[Run]]:
    """Returns how many runs were live or have fallen due since, and the oldest of them."""
    runs = tables.runs.c
    unread = (runs.state == "new") & (runs.scheduled_at <= now) & (runs.id < Ids.first_after(found_at))
    chosen = runs.state.in_(("new", *LIVE)), (runs.state != "new") | unread
    count = connection.execute(select(func.count()).where(*chosen)).scalar_one()
    return count, rows.runs(connection, rows.RUNS.where(*chosen).order_by(runs.scheduled_at, runs.id).limit(limit))


def triggers_in_doubt(connection: Connection, now: Instant, limit: int) -> tuple[int, list[Cursor]]:
    """Returns how many triggers have fallen due, and the first of them."""
    due_at = tables.triggers.c.due_at
    count = connection.execute(select(func.count()).where(due_at <= now)).scalar_one()
    return count, rows.cursors(connection, rows.TRIGGERS.where(due_at <= now).order_by(due_at).limit(limit))


def refuse_pending(connection: Connection, actions: list[str], given_by: Instant, now: Instant, why: str) -> None:
    pending = _commands.done_at.is_(None), _commands.action.in_(actions), _commands.at <= given_by
    connection.execute(tables.commands.update().where(*pending).values(done_at=now, error=why))


def forget_the_original(connection: Connection) -> None:
    """Remove all by which a copy could reach the original's people, or they it, and the original's nodes."""
    ways_in = tables.sessions, tables.tokens, tables.grants
    for table in (tables.alerts, tables.channels, *ways_in, tables.events, tables.nodes):
        connection.execute(table.delete())


def go_on(
    connection: Connection, own: Fingerprint, stamp: Instant, answered: Instant, how: Recovery | None, database_id: str
) -> None:
    """`answered` is the last stamp whose loss a person has dealt with."""
    values = {"standstill": None, "fingerprint": _text(own), "recovery": _text(how), "database_id": database_id}
    _set(connection, stamp=stamp, recovered_to=answered, leader=None, epoch=_cluster.epoch + 1, **values)
