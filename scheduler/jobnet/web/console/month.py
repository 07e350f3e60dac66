"""A jobnet's month: its closed days, the runs that it had and the firings to come."""

from __future__ import annotations

from calendar import Calendar as Grid
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client import Client
from jobnet.client.operations.jobnets import upcoming
from jobnet.definitions.compiled import Definition
from jobnet.engine.records import Cursor
from jobnet.errors import BadInput
from jobnet.timing.instants import MINUTE, Instant, local_date, parse_time, to_instant

RUNS_COUNTED = 50_000
TRIGGERS_DRAWN = 50
FIRINGS_IN_A_DAY = 3
_QUARTER = 15 * MINUTE
"""Every zone's midnight falls on one."""


@dataclass
class Day:
    date: date
    closed: list[str] = field(default_factory=list)
    runs: Counter[str] = field(default_factory=Counter)
    firings: list[datetime] = field(default_factory=list)


class Month:
    def __init__(self, first: date, zone: ZoneInfo, now: Instant) -> None:
        self.first, self.today, self._zone, self._now = first, local_date(now, zone), zone, now
        self.previous, self.next = first - timedelta(1), (first + timedelta(31)).replace(day=1)
        weeks = Grid().monthdatescalendar(first.year, first.month)
        self._days = {day: Day(day) for week in weeks for day in week if day.month == first.month}
        self.weeks = [[self._days.get(day) for day in week] for week in weeks]
        self.notes: set[str] = set()

    def fill(self, client: Client, connection: store.Connection, jobnet: str) -> None:
        self._count_runs(connection, client.tenant, jobnet)
        found = store.cursors.live(connection, client.tenant, [jobnet], TRIGGERS_DRAWN + 1)
        if len(found) > TRIGGERS_DRAWN:
            self.notes.add(f"Only the first {TRIGGERS_DRAWN} triggers are drawn.")
        for cursor in found[:TRIGGERS_DRAWN]:
            try:
                self._draw(cursor, client.backend.catalog.get(connection, cursor.version))
            except BadInput as error:
                self.notes.add(f"Trigger {cursor.key}: {error}")
        for day in self._days.values():
            day.firings.sort(key=datetime.timestamp)

    def _start_of(self, day: date) -> Instant:
        return parse_time(day.isoformat(), self._zone)

    def _count_runs(self, connection: store.Connection, tenant: str, jobnet: str) -> None:
        period, counted = (self._start_of(self.first), self._start_of(self.next)), 0
        counts = store.listing.counts_by_step(connection, tenant, jobnet, *period, _QUARTER, RUNS_COUNTED)
        for quarter, state, count, firings in counts:
            counted += count
            if day := self._days.get(local_date(quarter, self._zone)):
                day.runs["waiting" if state == "new" else state] += firings
        if counted == RUNS_COUNTED:
            self.notes.add(f"Only the month's last {RUNS_COUNTED:,} runs are counted.")

    def _draw(self, cursor: Cursor, definition: Definition) -> None:
        trigger = definition.triggers.get(cursor.key)
        if trigger is None:
            return

        def firings(begins: Instant, ends: Instant, most: int) -> list[datetime]:
            times = (each.at.astimezone(self._zone) for each in upcoming(cursor, definition, max(begins, self._now)))
            return list(takewhile(lambda at: to_instant(at) < ends, islice(times, most)))

        # One that runs out must be counted from now. Any other can be asked day by day.
        finite = trigger.count is not None or trigger.kind == "since_success"
        remaining = firings(self._now, self._start_of(self.next), 2000) if finite else []
        for day in self._days.values():
            if day.date >= self.today and not cursor.pauses:
                bounds = self._start_of(day.date), self._start_of(day.date + timedelta(1))
                due = [at for at in remaining if at.date() == day.date]
                day.firings += due if finite else firings(*bounds, FIRINGS_IN_A_DAY + 1)
            calendar = trigger.schedule.calendar
            if calendar and (cause := calendar.closed_because(day.date)) and cause not in day.closed:
                day.closed.append(cause)
