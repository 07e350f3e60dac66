"""Overrides and maintenance windows, for clients and as the engine's facts."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import msgspec
from sqlalchemy import Connection, Result, Select, exists, select

from jobnet.engine.records import DateOverrides, DueOverrides, Effect, Identity, JobnetKey, Override, Run, Window
from jobnet.store import bulk, edits, filing, rows, tables
from jobnet.store.edits import Edit, What
from jobnet.timing.instants import Instant

log = logging.getLogger(__name__)

ENDED_RUNS_READ = 2000
DATES_CACHED = 32
_NONE = DateOverrides()
_overrides, _windows, _runs = tables.overrides.c, tables.windows.c, tables.runs.c
_COLUMNS = ("id", "tenant", "jobnet", "business_date", "due_at", "trigger")
_RECORD = [each.name for each in fields(Override) if each.name not in _COLUMNS]
_OVERRIDES = select(tables.overrides).order_by(_overrides.business_date, _overrides.id)
_WINDOWS = select(*(_windows[each.name] for each in fields(Window))).order_by(_windows.begins, _windows.id)


def row_of(override: Override) -> rows.Values:
    record = rows.record_json({name: getattr(override, name) for name in _RECORD})
    return {name: getattr(override, name) for name in _COLUMNS} | {"record": record}


def _overrides_of(found: Iterable[Any]) -> list[Override]:
    """One whose record is broken is left out, so that it stops no other jobnet."""
    overrides = []
    for row in found:
        try:
            each = Override(**{name: getattr(row, name) for name in _COLUMNS}, **msgspec.json.decode(row.record))
            each.effect, each.firings = Effect(each.effect), tuple(map(Identity._make, each.firings))
        except (ValueError, TypeError) as error:
            log.error("An override of %s for %s is broken, and is ignored: %s", row.jobnet, row.business_date, error)
        else:
            overrides.append(each)
    return overrides


def between(
    connection: Connection,
    tenant: str,
    jobnets: Collection[str] | None,
    first: str | None = None,
    last: str | None = None,
) -> list[Override]:
    """By date, and then oldest first. Without `last`, earlier ones that the engine has yet to act on come too."""
    query = _OVERRIDES.where(_overrides.tenant == tenant)
    if jobnets is not None:
        query = query.where(_overrides.jobnet.in_(jobnets))
    if last is not None:
        query = query.where(_overrides.business_date >= (first or ""), _overrides.business_date <= last)
    elif first is not None:
        query = query.where((_overrides.business_date >= first) | _overrides.due_at.is_not(None))
    return _overrides_of(connection.execute(query))


def of_triggers(connection: Connection, jobnet: JobnetKey, day: str, triggers: Collection[str]) -> list[Override]:
    """A date's overrides, oldest first, without those that name another trigger."""
    query = _OVERRIDES.filter_by(tenant=jobnet[0], jobnet=jobnet[1], business_date=day)
    return _overrides_of(
        connection.execute(query.where(_overrides.trigger.is_(None) | _overrides.trigger.in_(triggers)))
    )


def pending(connection: Connection, tenant: str) -> list[Override]:
    query = _OVERRIDES.where(_overrides.due_at.is_not(None), _overrides.tenant == tenant)
    return _overrides_of(connection.execute(query))


def put(connection: Connection, overrides: Collection[Override], removed: Collection[Override] = ()) -> None:
    """The caller holds the leader."""
    edits.add(connection, (Edit(What.OVERRIDE, each.tenant, each.id) for each in (*overrides, *removed)))
    gone = [{"id": each.id} for each in removed]
    bulk.write(connection, (tables.overrides, "put", list(map(row_of, overrides))), (tables.overrides, "delete", gone))


def runs_on(connection: Connection, tenant: str, jobnet: str, day: str, trigger: str | None = None) -> list[Run]:
    """The live ones and the latest others, oldest first and without their jobs.

    With `trigger`, those of other run-time schedules are left out.
    """
    query = rows.RUNS.where(filing.runs_of(tenant, jobnet), _runs.business_date == day)
    if trigger:
        query = query.where(_runs.schedule.is_(None) | (_runs.trigger == trigger))
    ended = query.where(_runs.ended_at.is_not(None)).order_by(_runs.scheduled_at.desc()).limit(ENDED_RUNS_READ)
    found = rows.runs(connection, ended) + rows.runs(connection, query.where(_runs.ended_at.is_(None)))
    return sorted(found, key=lambda run: (run.scheduled_at, run.id))


def windows(
    connection: Connection, tenant: str | None, jobnets: Collection[str] | None = None, after: Instant | None = None
) -> list[Window]:
    """Those of these jobnets and of their whole tenant that last beyond `after`, as they begin."""
    query = _WINDOWS if tenant is None else _WINDOWS.where(_windows.tenant == tenant)
    if jobnets is not None:
        query = query.where(_windows.jobnet.is_(None) | _windows.jobnet.in_(jobnets))
    if after is not None:
        query = query.where(_windows.ends.is_(None) | (_windows.ends > after))
    return [Window(*row) for row in connection.execute(query)]


def put_windows(connection: Connection, changed: Collection[Window], removed: Collection[Window] = ()) -> None:
    """The caller holds the leader."""
    edits.add(connection, {Edit(What.WINDOWS, each.tenant) for each in (*changed, *removed)})
    values = [{each.name: getattr(window, each.name) for each in fields(Window)} for window in changed]
    gone = [{"id": each.id} for each in removed]
    bulk.write(connection, (tables.windows, "put", values), (tables.windows, "delete", gone))


def end_windows(connection: Connection, ending: Collection[Window], now: Instant) -> None:
    """Those that have begun are kept, to explain the past. The caller holds the leader."""
    begun = [replace(each, ends=now) for each in ending if each.begins < now]
    put_windows(connection, begun, [each for each in ending if each.begins >= now])


def naming(connection: Connection, jobnet: JobnetKey, trigger: str, first: str) -> list[Override]:
    """As `between` with no last date, but without the overrides that name another trigger."""
    query = _OVERRIDES.filter_by(tenant=jobnet[0], jobnet=jobnet[1])
    query = query.where(_overrides.trigger.is_(None) | (_overrides.trigger == trigger))
    query = query.where((_overrides.business_date >= first) | _overrides.due_at.is_not(None))
    return _overrides_of(connection.execute(query))


def windows_of(connection: Connection, jobnet: JobnetKey, trigger: str, now: Instant) -> list[Window]:
    """Returns the windows of just that trigger which have yet to end."""
    query = _WINDOWS.where(_windows.tenant == jobnet[0], _windows.jobnet == jobnet[1], _windows.trigger == trigger)
    return [Window(*row) for row in connection.execute(query.where(_windows.ends.is_(None) | (_windows.ends > now)))]


def forget_windows(connection: Connection, tenant: str, before: Instant) -> None:
    """Not those that a trigger or a signal has yet to get past, as after an outage."""
    triggers, commands = tables.triggers.c, tables.commands.c
    firing = exists().where(triggers.tenant == tenant, triggers.due_at.is_not(None), triggers.next_at < _windows.ends)
    signal = exists().where(commands.tenant == tenant, commands.done_at.is_(None), commands.at < _windows.ends)
    connection.execute(
        tables.windows.delete().where(_windows.tenant == tenant, _windows.ends < before, ~firing, ~signal)
    )


class SqlOverrides:
    """Each is read when it is first asked for, and again only when a client has changed it. Few dates have any."""

    def __init__(self, execute: Callable[[Select[*tuple[Any, ...]]], Result[*tuple[Any, ...]]]) -> None:
        self._execute = execute
        self._known: dict[str, Override] = {}
        self._by_date: dict[str, dict[JobnetKey, DateOverrides]] = {}
        self._windows: dict[str, dict[str | None, list[Window]]] = {}
        self._due = DueOverrides()
        self._read(select(tables.overrides).where(_overrides.due_at.is_not(None)))
        self._read_windows(_WINDOWS)

    def _read(self, query: Select[*tuple[Any, ...]]) -> None:
        found = self._execute(query).all()
        for each in _overrides_of(row for row in found if row.id not in self._known):
            self._known[each.id] = each
            self._due.add(each)
        for each in filter(None, (self._known.get(row.id) for row in found)):
            if (on_date := self._by_date.get(each.business_date)) is not None:
                on_date.setdefault(each.jobnet_key, DateOverrides()).add(each)

    def _read_windows(self, query: Select[*tuple[Any, ...]]) -> None:
        for row in self._execute(query):
            self._windows.setdefault(row.tenant, {}).setdefault(row.jobnet, []).append(Window(*row))

    def reload(self, edited: Collection[Edit]) -> None:
        """Call between two steps."""
        ids = [each.subject for each in edited if each.what == What.OVERRIDE]
        for old in filter(None, (self._known.pop(key, None) for key in ids)):
            old.due_at = None
            self._by_date.get(old.business_date, {}).get(old.jobnet_key, _NONE).discard(old)
        for some in bulk.chunks(ids):
            self._read(select(tables.overrides).where(_overrides.id.in_(some)))
        for tenant in {each.tenant for each in edited if each.what == What.WINDOWS}:
            self._windows.pop(tenant, None)
            self._read_windows(_WINDOWS.where(_windows.tenant == tenant))

    def tidy(self) -> None:
        """Call between two steps."""
        if len(self._by_date) > DATES_CACHED:
            self._by_date = {}
            self._known = {key: each for key, each in self._known.items() if each.due_at is not None}

    def on(self, jobnet: JobnetKey, day: str) -> DateOverrides:
        if day not in self._by_date:
            self._by_date[day] = {}
            self._read(select(tables.overrides).where(_overrides.business_date == day))
        return self._by_date[day].get(jobnet, _NONE)

    def due(self) -> DueOverrides:
        return self._due

    def windows(self, jobnet: JobnetKey) -> Sequence[Window]:
        own = self._windows.get(jobnet[0])
        return (*own.get(None, ()), *own.get(jobnet[1], ())) if own else ()
