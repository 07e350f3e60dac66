"""A jobnet's month, by business date: its closed days, the runs that it had and the firings to come."""

from __future__ import annotations

from calendar import Calendar as Grid
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client import Client
from jobnet.client.implementations.date_marks import done_elsewhere_in, waivers_in
from jobnet.client.implementations.projections import project
from jobnet.client.operations.overrides import OneChange, Override
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import BadInput
from jobnet.timing.instants import Instant, local_date, parse_time, to_datetime
from jobnet.timing.reasons import clause_of

RUNS_COUNTED = 50_000
TRIGGERS_DRAWN = 50
FIRINGS_IN_A_DAY = 3


@dataclass
class Day:
    date: date
    closed: list[str] = field(default_factory=list)
    runs: Counter[str] = field(default_factory=Counter)
    firings: list[datetime] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    """For each trigger whose firing would move too far, the reason."""
    changes: list[tuple[Override, OneChange]] = field(default_factory=list)
    """Oldest first, each with the override that says which firings it is for."""
    waived: list[str] = field(default_factory=list)
    """The lock values that are waived. An empty one stands for all."""
    done: list[str] = field(default_factory=list)
    """The lock values that are done elsewhere, likewise."""

    def clock(self, at: datetime) -> str:
        """A time after midnight reads as 25:00, as in a definition."""
        days = (at.date() - self.date).days
        return f"{at.hour + 24 * days:02}:{at.minute:02}" if days in (0, 1) else f"{at:%Y-%m-%d %H:%M}"


class Month:
    def __init__(self, first: date, zone: ZoneInfo, now: Instant) -> None:
        self.first, self.today, self._zone, self._now = first, local_date(now, zone), zone, now
        self.previous, self.next = first - timedelta(1), (first + timedelta(31)).replace(day=1)
        weeks = Grid().monthdatescalendar(first.year, first.month)
        self.days = {day: Day(day) for week in weeks for day in week if day.month == first.month}
        self.weeks = [[self.days.get(day) for day in week] for week in weeks]
        self.notes: set[str] = set()

    def fill(self, client: Client, connection: store.Connection, jobnet: str, trigger: str | None = None) -> None:
        """With `trigger`, it has the firings and changes of only that trigger or run-time schedule."""
        context = client.context
        self.today = context.head(connection, jobnet).definition.business_date(self._now)
        self._count_runs(connection, client.tenant, jobnet)
        self._read_decisions(connection, client.tenant, jobnet)
        if trigger:
            found = store.cursors.live(connection, client.tenant, [jobnet])
            found += filter(None, [store.cursors.named(connection, client.tenant, jobnet, trigger)])
            found = list({each.id: each for each in found if each.key.rpartition("/")[2] == trigger}.values())
        else:
            found = store.cursors.live(connection, client.tenant, [jobnet], TRIGGERS_DRAWN + 1)
        if len(found) > TRIGGERS_DRAWN:
            self.notes.add(f"Only the first {TRIGGERS_DRAWN} triggers are drawn.")
        for projection in project(context, connection, found[:TRIGGERS_DRAWN], self._now):
            try:
                self._draw(projection)
            except BadInput as error:
                self.notes.add(f"Trigger {projection.cursor.key}: {error.sentence}")
        for day in self.days.values():
            day.firings.sort(key=datetime.timestamp)
        for override in client.overrides(jobnet, since=self.first, until=self.next - timedelta(1)):
            if not trigger or override.trigger in (None, trigger):
                self.days[override.business_date].changes += [(override, each) for each in override.changes]
        for day in self.days.values():
            day.changes.sort(key=lambda each: each[1].id or "")

    def _read_decisions(self, connection: store.Connection, tenant: str, jobnet: str) -> None:
        ledger = store.dates.ledger(connection)
        ledger.read((tenant, jobnet, "", day.isoformat()) for day in self.days)
        for day in self.days.values():
            record = ledger.on((tenant, jobnet), day.date.isoformat())
            day.waived = [each.lock for each in waivers_in(record)]
            day.done = [each.lock for each in done_elsewhere_in(record)]

    def _count_runs(self, connection: store.Connection, tenant: str, jobnet: str) -> None:
        dates, begins = (self.first, self.next - timedelta(1)), parse_time(self.first.isoformat(), self._zone)
        counts = store.firings.counts_by_date(connection, tenant, jobnet, *dates, begins, RUNS_COUNTED)
        for day, state, _, firings in counts:
            self.days[day].runs["waiting" if state == "new" else state] += firings
        if sum(count for _, _, count, _ in counts) == RUNS_COUNTED:
            self.notes.add(f"Only the month's last {RUNS_COUNTED:,} runs are counted.")

    def _draw(self, projection: Projection) -> None:
        schedule = projection.trigger.schedule
        for day in self.days.values():
            firings = islice(projection.coming_on(day.date), FIRINGS_IN_A_DAY + 1)
            day.firings += [to_datetime(each.at, self._zone) for each in firings]
            for _, reason in schedule.dropped_on(day.date)[:1]:
                day.dropped.append(f"Trigger {projection.trigger.name}: {clause_of(reason, self._zone)}.")
            if schedule.calendar and (cause := schedule.calendar.closed_because(day.date)) and cause not in day.closed:
                day.closed.append(cause)
