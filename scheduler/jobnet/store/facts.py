"""The engine's facts, from SQL."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, CompoundSelect, Connection, Select, bindparam, select, text, union_all

from jobnet.engine.messages import Event, KeptSignal, Poisoned, RateUse
from jobnet.engine.records import (
    LIVE,
    Cursor,
    FormerSchedule,
    JobnetKey,
    JobRun,
    Jobs,
    KnownFiles,
    QueueKey,
    Run,
    Tenant,
    Unpaired,
    Version,
)
from jobnet.store import cursors, direct, filing, rows, runs, signals, standstill, tables
from jobnet.store.bulk import chunks
from jobnet.store.catalog import Catalog
from jobnet.store.dates import SqlDates
from jobnet.store.deadlines import SqlDeadlines
from jobnet.store.edits import Edit, What
from jobnet.store.fair_reads import FairQuery, FairReader
from jobnet.store.jobs import items, of_run, with_jobs, with_open_items
from jobnet.store.overrides import SqlOverrides
from jobnet.store.subscriptions import Subscriptions
from jobnet.store.trigger_events import Remembered
from jobnet.timing.instants import Instant

_triggers, _runs, _topics = tables.triggers.c, tables.runs.c, tables.subscriptions.c
_DUE = FairQuery(
    rows.TRIGGERS.add_columns(
        select(_runs.key).where(cursors.MADE_AHEAD).limit(1).correlate(tables.triggers).scalar_subquery()
    ),
    _triggers.tenant,
    _triggers.due_at <= bindparam("now"),
    *(_triggers.due_at, _triggers.tenant, _triggers.jobnet, _triggers.key),
)
_NEXT_DUE = select(_triggers.due_at).where(_triggers.due_at.is_not(None)).order_by(_triggers.due_at).limit(1)
"""Not `min`, whose plan for a table of one row reads the whole index."""
_TRIGGER = rows.TRIGGERS.where(_triggers.id == bindparam("id"))
_LISTENERS = (
    rows.TRIGGERS.join(tables.subscriptions, _topics.trigger_id == _triggers.id)
    .where(_topics.tenant == bindparam("tenant"), _topics.topic == bindparam("topic"))
    .where(_topics.trigger_id > bindparam("after"))
    .order_by(_topics.trigger_id)
    .limit(bindparam("limit"))
)
_versions = tables.versions.c
_VERSIONS = (
    select(_versions.number, _versions.id, _versions.applied_at, _versions.deleted_at)
    .filter_by(tenant=bindparam("tenant"), jobnet=bindparam("jobnet"))
    .where(_versions.number < bindparam("before"))
    .order_by(_versions.number.desc())
    .limit(8)
)


def _schedules(*of_lock: ColumnElement[bool]) -> CompoundSelect[*tuple[Any, ...]]:
    mine = rows.TRIGGERS.where(_triggers.tenant == bindparam("tenant"), _triggers.jobnet == bindparam("jobnet"))
    mine = mine.where(_triggers.schedule.is_not(None), _triggers.version.is_(None), *of_lock).limit(bindparam("limit"))
    halves = (
        mine.where(_triggers.due_at.is_not(None)).order_by(_triggers.due_at),
        mine.where(_triggers.due_at.is_(None)),
    )
    return union_all(*(select(each.subquery()) for each in halves))


_SCHEDULES = _schedules(), _schedules(_triggers.lock == bindparam("lock"))
_former = tables.former_schedules.c
_FORMER = select(tables.former_schedules).filter_by(tenant=bindparam("tenant"), jobnet=bindparam("jobnet"))
_FORMER = _FORMER.where(_former.until > bindparam("since")).order_by(_former.until).limit(bindparam("limit"))
_FORMER_OF_LOCK = _FORMER.where(_former.lock == bindparam("lock"))
_FAILING = select(tables.failing.c.scheduled_at).filter_by(
    tenant=bindparam("tenant"), jobnet=bindparam("jobnet"), lock=bindparam("lock")
)
_DEFAULT_TENANT = Tenant()
DEFINITIONS_AT_HAND = 16


class SqlFacts:
    """What is read on every pass is cached until an edit names it."""

    def __init__(self, connection: Connection, catalog: Catalog) -> None:
        self._connection, self._catalog, self._info = connection, catalog, connection.info
        catalog.refresh(connection)
        self.dates = SqlDates(connection)
        self.deadlines = SqlDeadlines(connection)
        self.overrides = SqlOverrides(direct.query(connection.execute))
        self._due = FairReader(connection, _DUE)
        self._remembered = Remembered(connection)
        self._subscriptions = Subscriptions(connection)
        self._none_made: set[int] = set()
        self.recovery = standstill.recovery(connection)
        # The engine asks a dozen times for each run, which the catalog's lock and order would make slow.
        self.definition: Any = lru_cache(DEFINITIONS_AT_HAND)(direct.query(partial(catalog.get, connection)))
        self._tenants = self._read_tenants(select(tables.tenants))
        self.deadlines.look_ahead()
        self.look_ahead()

    def _read_tenants(self, query: Select[*tuple[Any, ...]]) -> dict[str, Tenant]:
        found = self._connection.execute(query)
        return {row.name: Tenant(row.weight, row.max_runs, json.loads(row.resources)) for row in found}

    def reload(self, edited: Collection[Edit]) -> None:
        self.overrides.reload(edited)
        if tenants := {each.tenant for each in edited if each.what == What.JOBNET}:
            if any(not each.subject for each in edited):
                self.dates.filing.forget()
            for some in chunks(tenants):
                self._tenants |= self._read_tenants(select(tables.tenants).where(tables.tenants.c.name.in_(some)))
            for tenant in tenants:
                self._subscriptions.reload(tenant)
            self.deadlines.look_ahead()
            self.look_ahead()

    def tidy(self) -> None:
        """Call between two steps, to free what is cached and no longer needed."""
        self._remembered.drop_retired()
        self.overrides.tidy()

    @property
    def queries(self) -> int:
        count: int = self._info.get(direct.QUERIES, 0)
        return count

    def look_ahead(self) -> None:
        """Call after triggers were written."""
        self._next_due: Instant | None = next((at for (at,) in direct.fetch(self._connection, _NEXT_DUE)), None)

    def live_runs(self, without: Collection[str] = ()) -> Iterator[Run]:
        """Active ones first, as they started. They are read in pages, so that few rows are held at once."""
        mine = [_runs.tenant.not_in(without)] if without else []
        ids = select(_runs.id).where(_runs.state.in_(LIVE[1:]), *mine).order_by(_runs.started_at, _runs.id)
        active = (
            rows.RUNS.where(_runs.id.in_(some), _runs.state.in_(LIVE[1:])).order_by(_runs.started_at, _runs.id)
            for some in chunks(self._connection.execute(ids).scalars().all())
        )
        waiting = rows.RUNS.where(_runs.state == "waiting", *mine).order_by(_runs.tenant, _runs.scheduled_at, _runs.id)
        for query in chain(active, [waiting]):
            for chunk in chunks(rows.run_of(row, strict=True) for row in self._connection.execute(query)):
                self.prefetch(run.version for run in chunk)
                yield from with_open_items(self._connection, with_jobs(self._connection, chunk, strict=True))

    @direct.query
    def prefetch(self, versions: Iterable[int]) -> None:
        self._catalog.prefetch(self._connection, versions)

    def versions(self, jobnet: JobnetKey) -> Iterator[Version]:
        fetch, before = direct.query(direct.fetch), 2**31 - 1
        while found := fetch(self._connection, _VERSIONS, tenant=jobnet[0], jobnet=jobnet[1], before=before):
            yield from (Version(*row[1:]) for row in found)
            if (before := found[-1][0]) == 1:
                return

    def tenant_names(self) -> list[str]:
        return sorted(self._tenants)

    def tenant(self, name: str) -> Tenant:
        return self._tenants.get(name, _DEFAULT_TENANT)

    @direct.query
    def due_triggers(self, now: Instant, limit: int) -> list[Cursor]:
        self._none_made = set()
        if self._next_due is None or self._next_due > now:
            return []
        found = self._due.read(limit, now=now)
        self._none_made = {row[0] for row in found if row[-1] is None}
        return [rows.trigger_of(row[:-1]) for row in found]

    @direct.query
    def is_made(self, cursor: Cursor, run_key: str) -> bool:
        if cursor.id in self._none_made:
            return False
        query = select(_runs.id).where(filing.runs_of(cursor.tenant, cursor.jobnet))
        return self._connection.execute(query.where(_runs.key == run_key)).first() is not None

    @direct.query
    def unpaired(self, trigger_id: int) -> Unpaired:
        return self._remembered.unpaired(trigger_id)

    @direct.query
    def known_files(self, trigger_id: int, topic: str) -> KnownFiles:
        return self._remembered.known_files(trigger_id, topic)

    def next_due(self) -> Instant | None:
        return self._next_due

    @direct.query
    def trigger(self, trigger_id: int) -> Cursor | None:
        row = self._connection.execute(_TRIGGER, {"id": trigger_id}).first()
        return rows.trigger_of(row) if row else None

    @direct.query
    def cursor_of(self, jobnet: JobnetKey, key: str) -> Cursor | None:
        return cursors.named(self._connection, *jobnet, key)

    @direct.query
    def schedules(self, jobnet: JobnetKey, lock: str, limit: int) -> list[Cursor]:
        values = {"tenant": jobnet[0], "jobnet": jobnet[1], "lock": lock, "limit": limit}
        return [rows.trigger_of(row) for row in direct.fetch(self._connection, _SCHEDULES[bool(lock)], **values)]

    @direct.query
    def former_schedules(self, jobnet: JobnetKey, lock: str, since: Instant, limit: int) -> list[FormerSchedule]:
        query = _FORMER_OF_LOCK if lock else _FORMER
        found = direct.fetch(
            self._connection, query, tenant=jobnet[0], jobnet=jobnet[1], lock=lock, since=since, limit=limit
        )
        return list(map(FormerSchedule._make, found))

    def has_listeners(self, tenant: str, topic: str) -> bool:
        return self._subscriptions.has(tenant, topic)

    @direct.query
    def listeners(self, tenant: str, topic: str, after: int, limit: int | None) -> list[Cursor]:
        values = {"tenant": tenant, "topic": rows.short_key(topic), "after": after, "limit": limit or 2**31}
        return [rows.trigger_of(row) for row in self._connection.execute(_LISTENERS, values)]

    @direct.query
    def pending_events(self) -> list[Event]:
        events = []
        for event_id, record in self._connection.execute(select(tables.events).order_by(tables.events.c.id)):
            try:
                events.append(Event(**json.loads(record), id=event_id))
            except (ValueError, TypeError) as error:
                raise Poisoned(Event("", "", 0, id=event_id)) from error
        return sorted(events, key=lambda event: event.at)

    def file_topics(self) -> Collection[tuple[str, str, int]]:
        return self._subscriptions.files

    @direct.query
    def jobs(self, run_id: str) -> Jobs:
        return of_run(self._connection, run_id)

    @direct.query
    def items(self, run_id: str, names: Sequence[str]) -> dict[str, JobRun]:
        return items(self._connection, run_id, names)

    @direct.query
    def last_success(self, key: QueueKey, but: Collection[str] = ()) -> Run | None:
        return runs.latest_success(self._connection, *key, _runs.id.not_in(but))

    @direct.query
    def debounced(self, jobnet: JobnetKey, value: str) -> list[Run]:
        query = rows.RUNS.where(filing.runs_of(*jobnet), text(tables.DEBOUNCED))
        return rows.runs(self._connection, query.where(_runs.debounce == value))

    @direct.query
    def rate_uses(self, now: Instant) -> list[RateUse]:
        query = select(tables.rate_uses).where(tables.rate_uses.c.until > now)
        return [RateUse._make(row) for row in self._connection.execute(query)]

    @direct.query
    def dated_signal(self, tenant: str, name: str, business_date: str) -> KeptSignal | None:
        return signals.latest_dated(self._connection, tenant, name, business_date)

    def signals(self, jobnet: JobnetKey, digests: Sequence[str], since: Instant) -> Iterator[KeptSignal]:
        return signals.unused(self._connection, jobnet, digests, since)

    def signal_uses(self, signal: int) -> Collection[tuple[int, str, str]]:
        return signals.uses(self._connection, signal)

    @direct.query
    def child(self, jobnet: JobnetKey, key: str) -> Run | None:
        query = rows.RUNS.where(filing.runs_of(*jobnet), _runs.key > key, _runs.key < f"{key}~")
        found = rows.runs(self._connection, query.order_by(_runs.key.desc()).limit(1))
        return next(iter(with_jobs(self._connection, found)), None)

    @direct.query
    def has_run_beside(self, jobnet: JobnetKey, lock: str | None, parent: str, since: Instant) -> bool:
        query = select(_runs.id).where(filing.runs_of(*jobnet), _runs.scheduled_at >= since)
        query = query.where(_runs.parent.is_distinct_from(parent), *[_runs.lock == lock] * bool(lock))
        return self._connection.execute(query.limit(1)).first() is not None

    @direct.query
    def failing(self, key: QueueKey) -> Instant | None:
        found = direct.fetch(self._connection, _FAILING, tenant=key[0], jobnet=key[1], lock=key[2])
        return found[0][0] if found else None

    @direct.query
    def spent(self, jobnet: JobnetKey, jobs: Collection[str]) -> Collection[str]:
        marks = tables.spent.c
        query = select(marks.job).where(marks.tenant == jobnet[0], marks.jobnet == jobnet[1])
        stored = set(self._connection.execute(query).scalars())
        return {name for name in jobs if rows.short_key(name) in stored}
