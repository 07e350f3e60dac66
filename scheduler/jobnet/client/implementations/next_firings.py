"""The next firings by the clock, each with what operators have said about it."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import cache
from itertools import islice
from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.date_marks import mark
from jobnet.client.implementations.projections import project
from jobnet.client.operations.jobnets import Upcoming
from jobnet.engine.records import DateKey, DateOverrides, Effect, Override, move_of
from jobnet.engine.timetable.projection import Firing, Projection
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant, to_datetime
from jobnet.timing.periods import DUSK
from jobnet.views import moment


class _Found(NamedTuple):
    at: Instant
    view: Upcoming
    projection: Projection

    @classmethod
    def of(cls, projection: Projection, firing: Firing, skipped: bool = False) -> "_Found":
        name, zone = projection.trigger.name, projection.trigger.schedule.zone
        view = Upcoming(projection.cursor.jobnet, name, to_datetime(firing.at, zone), firing.business_date)
        view.moved_from, view.skipped = moment(firing.moved_from, zone), skipped
        return cls(firing.at, view, projection)

    @property
    def date_key(self) -> DateKey:
        cursor = self.projection.cursor
        return cursor.tenant, cursor.jobnet, self.projection.lock or "", self.view.business_date.isoformat()


def next_firings(
    context: Context, connection: store.Connection, jobnet: str | None, count: int, skipped: bool
) -> list[Upcoming]:
    projections = _soonest(context, connection, jobnet, count)
    found = [*islice(heapq.merge(*map(_coming, projections), key=lambda each: each.at), count)]
    by_jobnet = {each.cursor.jobnet: each.overrides for each in projections}

    @cache
    def overrides_on(name: str, day: str) -> DateOverrides:
        return DateOverrides(by_jobnet[name].get(day, ()))

    if skipped:
        firsts: dict[str, _Found] = {}
        for projection in projections:
            for day in projection.overrides:
                own = overrides_on(projection.cursor.jobnet, day).of(projection.trigger.name)
                for skip, each in _skipped(projection, date.fromisoformat(day), own):
                    firsts[skip.id] = min(firsts.get(skip.id, each), each, key=lambda each: each.at)
        last = found[-1].at if len(found) == count else DUSK
        # Two skips may take the same firing.
        among = {(each.at, each.projection.cursor.id): each for each in firsts.values() if each.at <= last}
        found = sorted([*found, *(among[key] for key in sorted(among)[:count])], key=lambda each: each.at)
    ledger = store.dates.ledger(connection)
    ledger.read(each.date_key for each in found)
    for each in found:
        key, day = each.date_key[:3], each.date_key[3]
        definition = context.catalog.get(connection, each.projection.cursor.version)
        record, overrides = ledger.on(key, day, reads_runs=False), overrides_on(key[1], day).of(each.view.trigger)
        mark(each.view, overrides, record, definition.business_dates != "any")
    return [each.view for each in found]


def _soonest(context: Context, connection: store.Connection, jobnet: str | None, count: int) -> list[Projection]:
    """Returns the projections of the triggers that may have one of the next firings."""
    now = context.head(connection, jobnet).now if jobnet else context.database.now(connection)
    if jobnet:
        known = store.cursors.live(connection, context.tenant, [jobnet])
        known += store.schedules.soonest(connection, context.tenant, jobnet, count + 100)
    else:
        known = store.cursors.soonest(connection, context.tenant, count + 1000)
    # A moved firing may come long before or after its cursor's next time.
    moves = [each for each in store.overrides.pending(connection, context.tenant) if jobnet in (None, each.jobnet)]
    for name, key in {(each.jobnet, each.firings[-1].key) for each in moves if each.firings}:
        known += filter(None, [store.cursors.named(connection, context.tenant, name, key)])
    return project(context, connection, list({each.id: each for each in known}.values()), now)


def _coming(projection: Projection) -> Iterator[_Found]:
    """Yields a trigger's coming firings. It looks one ahead, to tell which is the last that the calendar knows."""
    last = None
    try:
        for firing in projection.coming():
            if last:
                yield last
            last = _Found.of(projection, firing)
    except CalendarExhausted as error:
        if last:
            last.view.calendar_runs_out = error.day
    if last:
        yield last


def _skipped(projection: Projection, day: date, overrides: list[Override]) -> Iterator[tuple[Override, _Found]]:
    """Yields each skip among a date's overrides with the trigger's first coming firing that it takes away."""
    name = projection.trigger.name
    for skip in (each for each in overrides if each.effect == Effect.SKIP):
        as_defined = replace(projection, overrides={})
        with suppress(CalendarExhausted):
            firings = as_defined.coming_on(day) if skip.at is None else as_defined.coming(skip.at)
            first = next((each for each in firings if not move_of(overrides, name, each.at)), None)
            if first and skip.selects(name, first.at):
                yield skip, _Found.of(projection, first, skipped=True)
