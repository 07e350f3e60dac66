"""The leader's side of the database: its epoch, its inbox, and the one transaction of each pass."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, Connection, Table, bindparam, case, exc, select

from jobnet.engine.messages import Changes, Command
from jobnet.engine.records import NodeSettings, QueueKey, Run
from jobnet.store import (
    bulk,
    deadlines,
    direct,
    early_wakes,
    edits,
    inbox,
    overrides,
    rows,
    schema,
    set_aside,
    standstill,
    tables,
    trigger_events,
)
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.facts import SqlFacts
from jobnet.timing.instants import Instant

_cluster = tables.cluster.c
_SIGNAL_USE = "signal", "tenant", "jobnet"
_FIRST_COMMAND = select(inbox.FIRST_COMMAND)
_SETTINGS = {
    # A frozen leader must not keep the epoch's row from its successor.
    "idle_in_transaction_session_timeout": "4s",
    "lock_timeout": "8s",
    "statement_timeout": "30s",
    # Every statement here goes by an index, also when the statistics still describe an empty table.
    **dict.fromkeys(("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "enable_bitmapscan", "jit"), "off"),
}


class Turn(NamedTuple):
    edited: set[edits.Edit]
    """What clients have changed since the last."""
    submissions: list[Run]


class Superseded(Exception):
    """Another scheduler has raised the epoch, or the database lacks this one's last pass."""

    def __init__(self) -> None:
        super().__init__("another scheduler has taken over, or the database has gone back")


class Renamed(Exception):
    """A jobnet or a trigger has a new name, so all that is cached must be read again."""


class Unwritable(Exception):
    """The database has refused a pass's rows, and not for an outage."""

    def __init__(self, writes: list[bulk.Write], changes: Changes) -> None:
        super().__init__("a row cannot be stored")
        self.writes, self.changes = writes, changes


def _is_the_rows_fault(error: BaseException) -> bool:
    if not isinstance(error, exc.DBAPIError):
        return isinstance(error, ValueError | TypeError | OverflowError)
    # Class 54 is PostgreSQL's own limits, such as the size of an index row.
    return isinstance(error, exc.IntegrityError | exc.DataError) or str(getattr(error.orig, "sqlstate", "")).startswith(
        "54"
    )


@contextmanager
def _blaming_rows(writes: list[bulk.Write], changes: Changes) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, exc.IntegrityError) and tables.cluster.name in str(error.orig):
            raise Superseded from None
        if _is_the_rows_fault(error):
            raise Unwritable(writes, changes) from error
        raise


class LeaderStore:
    def __init__(
        self,
        database: Database,
        connection: Connection,
        catalog: Catalog,
        leader: str | None,
        checked: Instant | None = None,
    ) -> None:
        """Raise the epoch, which ends the former leader's power to write.

        `checked` is a stamp at which the database was found fit to lead. Only a recovery goes without.
        """
        self._database, self._connection = database, connection
        database.dedicate(connection, _SETTINGS)
        direct.count_all(connection)
        database.begin(connection)
        try:
            claim = tables.cluster.update().values(epoch=_cluster.epoch + 1, leader=leader)
            if checked is not None:
                claim = claim.where(_cluster.stamp >= checked, _cluster.standstill.is_(None))
            row = connection.execute(
                claim.returning(_cluster.epoch, _cluster.revision, _cluster.stats, _cluster.failures, _cluster.stamp)
            ).first()
            if row is None:
                raise Superseded
            # A migration holds that row too, so none can come between this look and the commit.
            schema.require_current(database, connection)
            edits.take(connection)
            self.now = database.now(connection)
            self.epoch: int = row.epoch
            self.stamp = self._stored_stamp = self._stamp_after(row.stamp, self.now)
            """That of the pass which is under way, or of the last."""
            standstill.note_takeover(connection, row.stamp, self.stamp)
            self.past = standstill.past(connection)
            connection.commit()
        except BaseException:
            database.roll_back(connection)
            raise
        self.stats: dict[str, Any] = json.loads(row.stats)
        self._revision: int = row.revision
        self.has_commands = True
        self.has_failed = bool(row.failures)
        self.facts = SqlFacts(connection, catalog)
        self.inbox = inbox.Inbox(connection)
        self.set_aside = list(set_aside.entries(connection))
        self._skipped = {each.id for each in self.set_aside if each.kind == set_aside.Kind.ROW}
        is_ours = (_cluster.epoch == self.epoch) & (_cluster.stamp == bindparam("last"))
        stamp = bindparam("next", type_=BigInteger)
        self._check_epoch = (
            tables.cluster.update()
            .where(is_ours)
            .values(stamp=stamp, seen_at=database.now_column() if database.postgresql else bindparam("now"))
            .returning(_cluster.revision, _cluster.seen_at)
        )
        # The column takes no null, so another's epoch fails the transaction with no need to wait for the answer.
        self._insist_on_epoch = (
            tables.cluster.update()
            .values(stamp=case((is_ours, stamp)))
            .returning(_cluster.revision, inbox.FIRST_COMMAND)
        )

    def confirm(self) -> None:
        """Raises Superseded unless what was read since the takeover is of the database that was taken over."""
        if self._connection.execute(select(_cluster.epoch, _cluster.stamp)).one() != (self.epoch, self._stored_stamp):
            raise Superseded

    def advance(self, about_now: Instant) -> None:
        """Call before each `turn` or `relay`."""
        self.stamp = self._stamp_after(self._stored_stamp, about_now)

    def _stamp_after(self, last: Instant, now: Instant) -> Instant:
        least = max(last + 1, now)
        return least + (self.epoch - least) % standstill.TERMS_APART

    @contextmanager
    def turn(self, submissions: int = 0, awaited: str | None = None) -> Iterator[Turn]:
        """One transaction, which `write` commits. Sets `now`, and reads up to that many submissions.

        `awaited` is a run whose commit may be under way.
        """
        connection, database = self._connection, self._database
        stamps = {"last": self._stored_stamp, "next": self.stamp}
        reading = [self.inbox.oldest_submissions(submissions)] if submissions else []
        # This comes last, so that no run is taken without a cancel that was committed together with it.
        reading.append(direct.bound(connection, _FIRST_COMMAND))
        try:
            if database.postgresql:
                check = direct.bound(connection, self._check_epoch, **stamps)
                wait = [direct.bound(connection, early_wakes.AWAIT_LOCK, run=awaited)] if awaited else []
                found, *read = database.begin(connection, check, *wait, *reading)
                del read[: len(wait)]
            else:  # The clock is read once the lock is had.
                read = database.begin(connection, *reading)
                found = direct.fetch(connection, self._check_epoch, now=database.clock(), **stamps)
            if not found:
                raise Superseded
            edited = edits.take(connection) if found[0][0] != self._revision else set()
            self._revision, self.now = found[0]
            self.has_commands = read[-1][0][0] is not None
            if any(each.what == edits.What.NAMES for each in edited):
                raise Renamed
            if edited:
                self.facts.reload(edited)
            yield Turn(edited, self.inbox.submissions(submissions, read[0]) if submissions else [])
            self._stored_stamp = self.stamp
        except BaseException:
            database.roll_back(connection)
            raise

    def commands(self, limit: int) -> list[Command]:
        whole, broken = self.inbox.commands(limit)
        done = [{"id": number, "done_at": self.now, "error": error} for number, error in broken.items()]
        bulk.write(self._connection, (tables.commands, "update", done))
        return whole

    def put_aside(self, culprit: set_aside.Culprit, error: BaseException) -> None:
        with self.turn():
            set_aside.add(self._connection, culprit, error, self.now)
            bulk.write(self._connection, commit=True)

    def find_unwritable(self, failure: Unwritable) -> tuple[set_aside.Culprit, Exception] | None:
        """Try the rows one by one, in a transaction that is undone."""
        self._database.begin(self._connection)
        try:
            for table, mode, batch in failure.writes:
                for row in batch:
                    try:
                        bulk.write(self._connection, (table, mode, [row]))
                    except Exception as error:
                        if not _is_the_rows_fault(error):
                            raise
                        return _owner(table, rows.values_of(row), failure.changes), error
        finally:
            self._database.roll_back(self._connection)
        return None

    def forget_failures(self) -> None:
        self._connection.execute(tables.cluster.update().values(failures=None, failure=None))
        self.has_failed = False

    def nodes(self) -> list[Any]:
        return list(self._connection.execute(select(tables.nodes).order_by(tables.nodes.c.name)))

    def node_settings(self) -> dict[str, NodeSettings]:
        return inbox.node_settings(self._connection)

    def blocked_queues(self) -> list[QueueKey]:
        return [(row.tenant, row.jobnet, row.lock) for row in self._connection.execute(select(tables.blockers))]

    def tidy(self, usage_before: Instant) -> None:
        self._connection.execute(tables.usage.delete().where(tables.usage.c.at < usage_before))
        self._connection.execute(tables.rate_uses.delete().where(tables.rate_uses.c.until <= self.now))
        set_aside.forget_old(self._connection, self.now)

    def resign(self) -> None:
        self._connection.execute(tables.cluster.update().where(_cluster.epoch == self.epoch).values(leader=None))

    def write(self, changes: Changes, *others: bulk.Write, meanwhile: Callable[[], None] | None = None) -> None:
        """Store a step's changes, and commit. `meanwhile` may be called before that has succeeded."""
        writes = self._writes(changes, others)
        with _blaming_rows(writes, changes):
            bulk.write(self._connection, *writes, commit=True, meanwhile=meanwhile)
        if changes.triggers:
            self.facts.look_ahead()
        if changes.deadline_cursors:
            self.facts.deadlines.look_ahead()

    def relay(self, changes: Changes, *others: bulk.Write, meanwhile: Callable[[], None]) -> bool:
        """As `write`, but with no `turn` before it. Returns whether a client has left an edit or a command."""
        connection, writes = self._connection, self._writes(changes, others)
        check = direct.bound(connection, self._insist_on_epoch, last=self._stored_stamp, next=self.stamp)
        try:
            with _blaming_rows(writes, changes):
                if self._database.postgresql and not connection.info["pooled"]:
                    # Statements that share a round trip are one transaction.
                    [found], *_ = direct.run(connection, check, *bulk.for_postgresql(writes), meanwhile=meanwhile)
                else:
                    [[found]] = self._database.begin(connection, check)
                    bulk.write(connection, *writes, commit=True, meanwhile=meanwhile)
        except BaseException:
            self._database.roll_back(connection)
            raise
        self._stored_stamp = self.stamp
        return found != (self._revision, None)

    def _writes(self, changes: Changes, others: Iterable[bulk.Write]) -> list[bulk.Write]:
        cursors, filed = changes.triggers.values(), self.facts.dates.filing.of
        blockers = [
            ({"tenant": key[0], "jobnet": key[1], "lock": key[2]}, why) for key, why in changes.blockers.items()
        ]
        failing = [({"tenant": key[0], "jobnet": key[1], "lock": key[2]}, at) for key, at in changes.failing.items()]
        alerts = [
            {"tenant": each.run.tenant, "channel": channel, "jobnet": each.run.jobnet, "run_id": each.run.id}
            | {"what": each.what, "detail": each.detail, "at": self.now, "attempt": each.attempt, "lines": each.lines}
            for each in changes.alerts
            for channel in each.channels
        ]
        done = [{"id": number, "done_at": self.now, "error": error} for number, error in changes.commands.items()]
        signal_keys = [
            {"digest": digest, "at": at, "signal": each.id}
            for digest, kept in changes.signals.items()
            for at, each in kept
        ]
        writes: list[bulk.Write] = [
            (tables.runs, "put", [rows.run_row(run, filed(run.tenant, run.jobnet)) for run in changes.runs.values()]),
            (tables.jobs, "put", [rows.job_row(key[0], job) for key, job in changes.jobs.items() if not job.item]),
            (tables.items, "put", [rows.job_row(key[0], job) for key, job in changes.jobs.items() if job.item]),
            (tables.attempts, "put", [rows.attempt_row(*key, each) for key, each in changes.attempts.items()]),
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
                [{"tenant": mark[0], "jobnet": mark[1], "job": rows.short_key(mark[2])} for mark in changes.spent],
            ),
            (tables.dates, "put", list(map(self.facts.dates.row_of, changes.dates))),
            (tables.overrides, "put", list(map(overrides.row_of, changes.overrides.values()))),
            (tables.rate_uses, "add", [each._asdict() for each in changes.rate_uses]),
            (tables.signal_keys, "add", signal_keys),
            (tables.signal_uses, "add", [dict(zip(_SIGNAL_USE, each, strict=True)) for each in changes.signal_uses]),
            (tables.events, "put", [rows.event_row(event) for event in changes.events.values() if event]),
            (tables.events, "delete", [{"id": key} for key, event in changes.events.items() if event is None]),
            *trigger_events.writes(changes),
            *deadlines.writes(changes),
            (tables.commands, "update", done),
            (tables.alerts, "insert", alerts),
            (tables.failing, "put", [key | {"scheduled_at": at} for key, at in failing if at is not None]),
            (tables.failing, "delete", [key for key, at in failing if at is None]),
            *others,
        ]
        if self._skipped:
            writes = [
                (
                    table,
                    mode,
                    [row for row in batch if set_aside.row_id(table, rows.values_of(row)) not in self._skipped],
                )
                for table, mode, batch in writes
            ]
        return writes


def _owner(table: Table, row: rows.Values, changes: Changes) -> set_aside.Culprit:
    if table in (tables.runs, tables.jobs, tables.items, tables.attempts):
        run_id = row.get("run_id") or row["id"]
        run = changes.runs.get(run_id)
        return set_aside.culprit_of(run) if run else set_aside.Culprit(set_aside.Kind.RUN, run_id)
    kinds = {tables.triggers: set_aside.Kind.TRIGGER, tables.commands: set_aside.Kind.COMMAND}
    if table in kinds:
        return set_aside.Culprit(kinds[table], str(row["id"]), row.get("tenant"))
    return set_aside.Culprit(set_aside.Kind.ROW, set_aside.row_id(table, row), row.get("tenant"))
