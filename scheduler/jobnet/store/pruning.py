"""Deleting old history, in short transactions that take no lock of the leader's.

The leader goes back to an ended run only for a stored command. So a run with a pending command is spared, and
`commands.add_for_runs` stores none for a run that is being deleted.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from sqlalchemy import Boolean, ColumnElement, Connection, Row, Select, bindparam, exists, func, select, tuple_

from jobnet.engine.dates.in_order import awaits_rerun
from jobnet.engine.records import LIVE, Ids
from jobnet.store import bulk, dates, filing, tables, tenants
from jobnet.store.database import Database
from jobnet.timing.instants import DAY, UTC, Instant, local_date
from jobnet.timing.periods import DAWN

ROWS_AT_ONCE = 900
_runs, _jobnets, _commands = tables.runs.c, tables.jobnets.c, tables.commands.c
_PARTS = tables.items, tables.jobs, tables.attempts, tables.outputs
_SUCCEEDED = ("finished", "warning")


class Expiry(NamedTuple):
    tenant: str
    jobnet: str
    before: Instant
    deleted: bool


class OldRun(NamedTuple):
    id: str
    jobnet: str
    scheduled_at: Instant
    jobs: int
    before: Instant
    stays_with: frozenset[str]
    """The stored runs that need it: its parent, whose rerun comes back to it, and failed children that it made good."""


_relative = tables.runs.alias("relative").c
_STORED_PARENT = select(_relative.id).where(_relative.id == _runs.parent).correlate(tables.runs).scalar_subquery()


def _is_old(tenant: Any, filed_as: Any, before: Any, deleted: Any) -> list[ColumnElement[bool]]:
    """A jobnet that exists keeps its latest success, and with a `since_success` trigger that of each lock value."""
    later, topics = tables.runs.alias("later").c, tables.subscriptions.c
    superseded = exists().where(
        later.tenant == _runs.tenant,
        later.jobnet == _runs.jobnet,
        later.scheduled_at >= _runs.scheduled_at,
        (later.scheduled_at > _runs.scheduled_at) | (later.id > _runs.id),
        later.state.in_(_SUCCEEDED),
    )
    counted = exists().where(topics.tenant == _runs.tenant, topics.topic == "ended:" + filing.JOBNET)
    spare = (superseded & (_runs.lock.is_(None) | ~counted)) | superseded.where(later.lock == _runs.lock)
    ended = _runs.tenant == tenant, _runs.jobnet == filed_as, _runs.scheduled_at < before, _runs.ended_at < before
    has_live_child = exists().where(_relative.parent == _runs.id, _relative.ended_at.is_(None)).correlate(tables.runs)
    return [*ended, _runs.state.not_in(_SUCCEEDED) | deleted | spare, ~has_live_child]


_OWN, _ITEMS = (
    select(func.count()).where(each.c.run_id == _runs.id).scalar_subquery() for each in (tables.jobs, tables.items)
)
_OLD_RUNS = (
    select(_runs.id, _runs.scheduled_at, _runs.state, _runs.lock, _runs.business_date, (_OWN + _ITEMS).label("jobs"))
    .add_columns(_runs.settled, _STORED_PARENT.label("parent"))
    .where(
        *_is_old(
            bindparam("tenant"),
            filing.filed(bindparam("tenant"), bindparam("jobnet")),
            bindparam("before"),
            bindparam("deleted", type_=Boolean),
        )
    )
)
_HAS_FAILED = _runs.ended_at.is_not(None) & _runs.state.not_in(_SUCCEEDED) & _runs.settled.is_(None)
_SUCCESSES_AND_FAILED_CHILDREN = select(_runs.id, _runs.scheduled_at, _runs.state, _runs.lock, _runs.parent).where(
    filing.runs_of(bindparam("tenant"), bindparam("jobnet")),
    _runs.scheduled_at < bindparam("before"),
    _runs.state.in_(_SUCCEEDED) | (_HAS_FAILED & _runs.parent.is_not(None)),
)
_FAILED_CHILDREN = select(
    _runs.id, _runs.scheduled_at, filing.JOBNET.label("jobnet"), _runs.lock, _runs.business_date
).where(_runs.parent == bindparam("parent"), _HAS_FAILED)


def _pages(connection: Connection, query: Select[Any], values: dict[str, Any]) -> Iterator[Sequence[Row[Any]]]:
    """Yields the runs that the query finds, oldest first."""
    last = tuple_(bindparam("at", type_=_runs.scheduled_at.type), bindparam("after"))
    query = query.where(tuple_(_runs.scheduled_at, _runs.id) > last).order_by(_runs.scheduled_at, _runs.id)
    query, at, after = query.limit(ROWS_AT_ONCE), DAWN, ""
    while found := connection.execute(query, values | {"at": at, "after": after}).all():
        yield found
        if len(found) < ROWS_AT_ONCE:
            return
        at, after = found[-1].scheduled_at, found[-1].id


class _MadeGood:
    """Which failed children each success is the first to follow. It reads a jobnet's runs once, in pages."""

    def __init__(self, connection: Connection, expiry: Expiry) -> None:
        self._runs = chain.from_iterable(_pages(connection, _SUCCESSES_AND_FAILED_CHILDREN, expiry._asdict()))
        self._reached: tuple[Instant, str] = DAWN, ""
        self._made_good: list[str] = []
        self._failed: dict[str | None, dict[str, list[Row[Any]]]] = {}
        """By lock value and parent, those that no success has followed yet."""

    def by(self, success: Row[Any]) -> list[str]:
        """Ask for the oldest first."""
        while self._reached < (success.scheduled_at, success.id) and (run := next(self._runs, None)):
            self._reached, self._made_good = (run.scheduled_at, run.id), []
            if run.state not in _SUCCEEDED:
                self._failed.setdefault(run.lock, {}).setdefault(run.parent, []).append(run)
                continue
            by_parent = self._failed.get(run.lock, {})
            for parent in by_parent.keys() - {run.parent}:
                failed = by_parent.pop(parent)
                self._made_good += (each.id for each in failed if each.scheduled_at < run.scheduled_at)
                if left := [each for each in failed if each.scheduled_at == run.scheduled_at]:
                    by_parent[parent] = left
        return self._made_good if self._reached[1] == success.id else []


def _expiries(connection: Connection, before: Any, *which: ColumnElement[bool]) -> list[Expiry]:
    # A scalar subquery is one look into an index for each jobnet, where EXISTS may become a scan of all runs.
    old = select(_runs.id).where(*_is_old(_jobnets.tenant, filing.FILED_AS, before, _jobnets.deleted))
    first = old.order_by(_runs.scheduled_at).limit(1).correlate(tables.jobnets).scalar_subquery()
    query = select(_jobnets.tenant, _jobnets.name, before, _jobnets.deleted).where(*which, first.is_not(None))
    return [Expiry(*row) for row in connection.execute(query.order_by(_jobnets.tenant, _jobnets.name))]


def older_than(connection: Connection, tenant: str, before: Instant) -> list[Expiry]:
    """The tenant's jobnets that have runs to prune."""
    return _expiries(connection, bindparam("before", before, type_=_jobnets.keep.type), _jobnets.tenant == tenant)


def past_their_keep(connection: Connection, now: Instant) -> list[Expiry]:
    return _expiries(connection, now - _jobnets.keep, _jobnets.keep.is_not(None))


def old_runs(connection: Connection, expiries: Iterable[Expiry], most_of_each: int | None = None) -> Iterator[OldRun]:
    """Yields the runs to prune, which leaves out those whose rerun is the way on from their date.

    A run is among them only once those that it stays with are gone.
    """
    for expiry in expiries:
        yield from islice((run for run in _old_runs_of(connection, expiry) if not run.stays_with), most_of_each)


def count_old_runs(connection: Connection, expiries: Iterable[Expiry]) -> int:
    """Returns how many would go, with those that would follow them."""
    going: list[str] = []
    kept_by: dict[str, list[str]] = defaultdict(list)
    keepers: dict[str, int] = {}
    for expiry in expiries:
        for run in _old_runs_of(connection, expiry):
            for other in run.stays_with:
                kept_by[other].append(run.id)
            if run.stays_with:
                keepers[run.id] = len(run.stays_with)
            else:
                going.append(run.id)
    for run_id in going:
        for kept in kept_by.get(run_id, ()):
            keepers[kept] -= 1
            if not keepers[kept]:
                going.append(kept)
    return len(going)


def _old_runs_of(connection: Connection, expiry: Expiry) -> Iterator[OldRun]:
    made_good = _MadeGood(connection, expiry)
    for found in _pages(connection, _OLD_RUNS, expiry._asdict()):
        failed = [] if expiry.deleted else [row for row in found if row.state not in _SUCCEEDED]
        spared = _awaiting_rerun(connection, expiry.tenant, [(expiry.jobnet, row) for row in failed])
        unsettled = [row.id for row in failed if not row.settled and row.id not in spared]
        spared.update(_parents_to_rerun(connection, expiry.tenant, unsettled))
        for row in found:
            if row.id not in spared:
                needed_by = filter(None, [row.parent, *(made_good.by(row) if row.state in _SUCCEEDED else ())])
                yield OldRun(row.id, expiry.jobnet, row.scheduled_at, row.jobs, expiry.before, frozenset(needed_by))


def _awaiting_rerun(connection: Connection, tenant: str, runs: list[tuple[str, Row[Any]]]) -> set[str]:
    """Of these failed runs, each with its jobnet."""
    ledger, keys = dates.ledger(connection), {row.id: (tenant, jobnet, row.lock or "") for jobnet, row in runs}
    ledger.read((*keys[row.id], row.business_date) for _, row in runs)
    return {
        row.id for _, row in runs if awaits_rerun(ledger.on(keys[row.id], row.business_date, reads_runs=False), row.id)
    }


def _parents_to_rerun(connection: Connection, tenant: str, failed: list[str]) -> Iterator[str]:
    """Yields those of these runs that have a child, at any depth, which awaits a rerun."""
    has_one = exists().where(_relative.parent == _runs.id).correlate(tables.runs)
    parents = (
        connection.execute(select(_runs.id).where(_runs.id.in_(failed), has_one)).scalars().all() if failed else ()
    )
    for parent in parents:
        for children in _pages(connection, _FAILED_CHILDREN, {"parent": parent}):
            names = {row.jobnet for row in children}
            present = select(_jobnets.name).where(
                _jobnets.tenant == tenant, _jobnets.name.in_(names), ~_jobnets.deleted
            )
            names = set(connection.execute(present).scalars())
            runs = [(row.jobnet, row) for row in children if row.jobnet in names]
            if _awaiting_rerun(connection, tenant, runs) or any(
                _parents_to_rerun(connection, tenant, [row.id for _, row in runs])
            ):
                yield parent
                break


def delete_runs(database: Database, tenant: str, runs: Iterable[OldRun]) -> int:
    deleted = 0
    for batch in _batches(runs):
        began = time.monotonic()
        with database.write() as connection:
            deleted += _delete(connection, tenant, batch)
        _give_way(database, began)
    _delete_parts(database)
    return deleted


def _delete_parts(database: Database) -> None:
    """Of runs that had too many to go with them, also those that an earlier prune did not get to."""
    with database.read() as connection:
        pruned = connection.execute(select(tables.pruned.c.run_id)).scalars().all()
    for run_id in pruned:
        for table in _PARTS:
            some = select(*table.primary_key).where(table.c.run_id == run_id).limit(ROWS_AT_ONCE)
            count = ROWS_AT_ONCE
            while count == ROWS_AT_ONCE:
                began = time.monotonic()
                with database.write() as connection:
                    count = connection.execute(table.delete().where(tuple_(*table.primary_key).in_(some))).rowcount
                _give_way(database, began)
        with database.write() as connection:
            if not any(
                connection.execute(select(1).where(each.c.run_id == run_id).limit(1)).first() for each in _PARTS
            ):
                connection.execute(tables.pruned.delete().filter_by(run_id=run_id))


def _batches(runs: Iterable[OldRun]) -> Iterator[list[OldRun]]:
    batch, size = [], 0
    for run in runs:
        batch.append(run)
        if (size := size + 1 + run.jobs) >= ROWS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _give_way(database: Database, began: float) -> None:
    """SQLite has one writer and no queue: one that waits only tries again now and then."""
    if not database.postgresql:
        time.sleep(min(2 * (time.monotonic() - began), 0.2))


def _delete(connection: Connection, tenant: str, batch: list[OldRun]) -> int:
    # It keeps out an `apply`, which writes the same jobnets' rows, and a backfill, which reads how far they are pruned.
    tenants.lock(connection, tenant)
    picked = {run.id: run for run in batch}
    locking = select(_runs.id, _runs.ended_at).where(_runs.id.in_(picked)).with_for_update(skip_locked=True)
    # One that has been rerun since it was picked is no longer old.
    old = {run_id for run_id, ended in connection.execute(locking) if ended and ended < picked[run_id].before}
    pending = select(_commands.subject).where(_commands.tenant == tenant, _commands.done_at.is_(None))
    gone = old - set(connection.execute(pending.where(_commands.subject.in_(old))).scalars())
    connection.execute(tables.runs.delete().where(_runs.id.in_(gone)))
    wide = {run_id for run_id in gone if picked[run_id].jobs > ROWS_AT_ONCE}
    bulk.write(connection, (tables.pruned, "add", [{"run_id": run_id} for run_id in wide]))
    for table in _PARTS:
        connection.execute(table.delete().where(table.c.run_id.in_(gone - wide)))
    reached = {run.jobnet: run.scheduled_at + 1 for run in batch if run.id in gone}
    if reached:
        behind = _jobnets.pruned_until.is_(None) | (_jobnets.pruned_until < bindparam("until"))
        mark = tables.jobnets.update().where(_jobnets.tenant == tenant, _jobnets.name == bindparam("jobnet"), behind)
        values = [{"jobnet": jobnet, "until": until} for jobnet, until in reached.items()]
        connection.execute(mark.values(pruned_until=bindparam("until")), values)
    return len(gone)


def old_records(connection: Connection, tenant: str, before: Instant) -> list[int]:
    """Those of a run that is live, or that ended later, stay with it. So do signals that a run may yet take.

    A failed run keeps those that tell whether it is settled, or it would be open again.
    """
    settles = (_runs.state == "error") & _commands.action.in_(("waive", "done", "release", "mark", "rerun"))
    kept = exists().where(
        _runs.id == _commands.subject, _runs.ended_at.is_(None) | (_runs.ended_at >= before) | settles
    )
    query = select(_commands.id).where(_commands.tenant == tenant, _commands.done_at < before, ~kept)
    # A signal may come long before its date, which in some zones and business days ends up to two days late.
    first_kept = local_date(max(0, before - 2 * DAY), UTC).isoformat()
    query = query.where((_commands.action != "signal") | (func.coalesce(_commands.business_date, "") < first_kept))
    may_wait = _runs.tenant == tenant, _runs.state.in_(("new", *LIVE, "error"))
    first, earliest = connection.execute(
        select(func.min(_runs.id), func.min(_runs.scheduled_at)).where(*may_wait)
    ).one()
    if first:
        keys = tables.signal_keys.c
        query = query.where(~exists().where(keys.signal == _commands.id, keys.at >= min(Ids.made_at(first), earliest)))
    return list(connection.execute(query).scalars())


def delete_records(database: Database, ids: list[int]) -> None:
    for chunk in bulk.chunks(ids, ROWS_AT_ONCE):
        began = time.monotonic()
        with database.write() as connection:
            connection.execute(tables.commands.delete().where(_commands.id.in_(chunk)))
            for table in (tables.signal_keys, tables.signal_uses):
                connection.execute(table.delete().where(table.c.signal.in_(chunk)))
        _give_way(database, began)
