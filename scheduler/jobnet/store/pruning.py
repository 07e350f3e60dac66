"""Deleting old history, in short transactions that take no lock of the leader's.

The leader goes back to an ended run only for a stored command. So a run with a pending command is spared, and
`commands.add_for_runs` stores none for a run that is being deleted.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Boolean, ColumnElement, Connection, bindparam, exists, func, select, tuple_

from jobnet.engine.dates.in_order import awaits_rerun
from jobnet.engine.records import LIVE, Ids
from jobnet.store import bulk, dates, filing, tables, tenants
from jobnet.store.database import Database
from jobnet.timing.instants import Instant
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
    parent: str | None
    """While that is stored, its rerun would come back to this run, which must therefore stay."""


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
    .add_columns(_STORED_PARENT.label("parent"))
    .where(
        *_is_old(
            bindparam("tenant"),
            filing.filed(bindparam("tenant"), bindparam("jobnet")),
            bindparam("before"),
            bindparam("deleted", type_=Boolean),
        )
    )
    .where(
        tuple_(_runs.scheduled_at, _runs.id)
        > tuple_(bindparam("at", type_=_runs.scheduled_at.type), bindparam("after"))
    )
    .order_by(_runs.scheduled_at, _runs.id)
    .limit(ROWS_AT_ONCE)
)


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

    A child is among them only once its parent is gone.
    """
    for expiry in expiries:
        yield from islice((run for run in _old_runs_of(connection, expiry) if not run.parent), most_of_each)


def count_old_runs(connection: Connection, expiries: Iterable[Expiry]) -> int:
    """Returns how many would go, with the children that would follow."""
    by_parent: dict[str | None, list[str]] = defaultdict(list)
    for expiry in expiries:
        for run in _old_runs_of(connection, expiry):
            by_parent[run.parent].append(run.id)
    going = by_parent[None]
    for run_id in going:
        going += by_parent.get(run_id, ())
    return len(going)


def _old_runs_of(connection: Connection, expiry: Expiry) -> Iterator[OldRun]:
    at, after = DAWN, ""
    while found := connection.execute(_OLD_RUNS, expiry._asdict() | {"at": at, "after": after}).all():
        ledger, jobnet = dates.ledger(connection), expiry[:2]
        failed = {} if expiry.deleted else {row.id: row for row in found if row.state not in _SUCCEEDED}
        ledger.read((*jobnet, row.lock or "", row.business_date) for row in failed.values())
        for row in found:
            if row.id not in failed or not awaits_rerun(
                ledger.on((*jobnet, row.lock or ""), row.business_date, reads_runs=False), row.id
            ):
                yield OldRun(row.id, expiry.jobnet, row.scheduled_at, row.jobs, expiry.before, row.parent)
        at, after = found[-1].scheduled_at, found[-1].id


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
    """Those of a run that is live, or that ended later, stay with it. So do signals that such a run may yet take."""
    kept = exists().where(_runs.id == _commands.subject, _runs.ended_at.is_(None) | (_runs.ended_at >= before))
    query = select(_commands.id).where(_commands.tenant == tenant, _commands.done_at < before, ~kept)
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
