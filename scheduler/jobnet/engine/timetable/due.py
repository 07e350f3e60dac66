"""Which firings a business date has. `in_order`, `if_due`, waits, deadlines and overrides all ask here.

A firing is due if the version that was in force at its time has it, whether or not a pause kept it from being made.
So is one that a change of calendar has moved into the past.
A pause uses up no `count`, so a trigger that has one is due only where it has yet to fire. Its runs tell of the rest.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from jobnet.definitions.compiled import Definition, Trigger
from jobnet.definitions.compiler import compile_schedule
from jobnet.engine.facts import Facts
from jobnet.engine.records import Cursor, DateOverrides, JobnetKey, Version, skip_of
from jobnet.engine.timetable.projection import Firing, Projection
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.clock_changes import day_of
from jobnet.timing.instants import DAY, Instant
from jobnet.timing.periods import DAWN, DUSK
from jobnet.timing.rules import Occurrence
from jobnet.timing.schedule import Schedule

SCHEDULES_ASKED = 500


class Stretch(NamedTuple):
    """A trigger on the clock, for as long as one version of its jobnet was in force."""

    key: str
    trigger: Trigger
    origin: Instant
    """Where the grid of an `every` starts."""
    begins: Instant = DAWN
    ends: Instant = DUSK
    lock: str = ""
    projection: Projection | None = None
    """The present version's `every` triggers have one, since their times depend on their runs."""

    def times(self, begins: Instant, ends: Instant) -> Iterator[Occurrence | Firing]:
        begins, ends, projection = max(begins, self.begins), min(ends, self.ends), self.projection
        if projection and (count := self.trigger.count) is not None:
            if projection.cursor.count >= count or not projection.cursor.pauses:
                return takewhile(lambda each: each.at < ends, projection.ahead(begins))
            begins = max(begins, projection.cursor.gaps[-1].start)
        return self.trigger.schedule.between(begins, ends, self.origin) if begins < ends else iter(())


def due_on(
    stretches: Iterable[Stretch], day: date, begins: Instant = DAWN, ends: Instant = DUSK
) -> Iterator[tuple[Instant, Stretch]]:
    """Yields the date's firings in that period. It raises `CalendarExhausted` if a calendar does not know the date."""
    for stretch in stretches:
        first, last = stretch.trigger.schedule.span_of(day)
        try:
            times = stretch.times(max(first, begins), min(last, ends))
            yield from ((each.at, stretch) for each in times if each.business_date == day)
        except CalendarExhausted as error:
            if error.day <= day:
                raise


def firings_on(definition: Definition, day: date, origins: Mapping[str, Instant] = {}) -> list[tuple[Instant, str]]:
    """The time and trigger key of each firing that the date would have if the definition had always been in force.

    An `every` trigger counts from its entry in `origins`, or else from the start of the day.
    """
    timed = ((key, trigger) for key, trigger in definition.triggers.items() if trigger.on_the_clock)
    stretches = (Stretch(key, each, origins.get(key, each.schedule.day.start_of(day))) for key, each in timed)
    return sorted((at, stretch.key) for at, stretch in due_on(stretches, day))


def may_be_due(
    stretches: Iterable[Stretch], day: date, begins: Instant = DAWN, but: DateOverrides | None = None
) -> bool:
    """Whether the date has a firing from `begins` on, `but` for those that these overrides skip.

    A date that a calendar does not know counts, so that its running out silences nothing.
    """

    def is_skipped(stretch: Stretch, at: Instant) -> bool:
        return bool(but and skip_of(but.of(stretch.trigger.name), stretch.trigger.name, at))

    with suppress(CalendarExhausted):
        rest = (each for each in stretches if not is_skipped(each, DUSK))  # Skips of any time.
        return any(not is_skipped(stretch, at) for at, stretch in due_on(rest, day, begins))
    return True


def due_dates(stretches: Iterable[Stretch], after: date | None, before: date) -> Iterator[date]:
    """Yields the dates between these two that have a firing, in order. One may come several times."""

    def of(stretch: Stretch) -> Iterator[date]:
        boundary = stretch.trigger.schedule.day
        begins = boundary.end_of(after) if after else DAWN
        with suppress(CalendarExhausted):
            while (found := next(stretch.times(begins, DUSK), None)) and found.business_date < before:
                if after is None or found.business_date > after:
                    yield found.business_date
                begins = max(found.at + 1, boundary.end_of(found.business_date))

    return heapq.merge(*map(of, stretches))


def unmade_of(schedule: Schedule) -> Iterator[Occurrence]:
    """Yields the firings that a calendar has moved into the past during a pause. They are due, with no run."""
    return filter(None, map(schedule.firing_at, schedule.unmade()))


def _with_unmade(stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    """Adds one for each firing that a calendar has moved to before its stretch began. Later stretches name it too."""
    added = set[tuple[str, Instant]]()
    for stretch in stretches:
        yield stretch
        for at, _ in unmade_of(stretch.trigger.schedule):
            if (stretch.key, at) not in added:
                added.add((stretch.key, at))
                yield stretch._replace(begins=at, ends=at + 1)


def earliest(day: date) -> Instant:
    """A time before that date begins in any zone."""
    return (day_of(day) - 1) * DAY


class InForce(NamedTuple):
    definition: Definition
    begins: Instant
    ends: Instant
    id: int


@dataclass
class Timetable:
    """The stretches of jobnets' triggers, as one step sees them."""

    facts: Facts
    now: Instant
    changed: Mapping[int, Cursor] = field(default_factory=dict)
    """The cursors that the step has moved."""
    _versions: dict[JobnetKey, tuple[list[Version], Iterator[Version]]] = field(default_factory=dict)
    _schedules: dict[tuple[JobnetKey, str], list[Cursor]] = field(default_factory=dict)
    _not_due: set[tuple[JobnetKey, date]] = field(default_factory=set)

    def versions(self, jobnet: JobnetKey, since: date | None = None) -> Iterator[InForce]:
        """Yields those that may have a firing of that date or a later one, newest first, without the broken ones."""
        if jobnet not in self._versions:
            self._versions[jobnet] = [], self.facts.versions(jobnet)
        (read, unread), ends, number = self._versions[jobnet], DUSK, 0
        while since is None or ends > earliest(since):
            if number == len(read):
                if (version := next(unread, None)) is None:
                    return
                read.append(version)
            version, number = read[number], number + 1
            with suppress(BadInput):
                definition = self.facts.definition(version.id)
                yield InForce(definition, version.applied_at, version.deleted_at or ends, version.id)
            ends = version.applied_at

    def definition(self, jobnet: JobnetKey) -> Definition | None:
        """The jobnet's last, also if it is deleted."""
        return next((each.definition for each in self.versions(jobnet)), None)

    def schedules(self, jobnet: JobnetKey, lock: str = "") -> Iterator[tuple[Cursor, Trigger]]:
        if (jobnet, lock) not in self._schedules:
            self._schedules[jobnet, lock] = self.facts.schedules(jobnet, lock, SCHEDULES_ASKED)
        for cursor in self._schedules[jobnet, lock]:
            with suppress(ValueError, LookupError):  # A broken one is set aside when it is due.
                yield self.changed.get(cursor.id, cursor), cursor.trigger_in(self.facts.definition(cursor.version))

    def declared(self, jobnet: JobnetKey, versions: Iterable[InForce], lock: str = "") -> Iterator[Stretch]:
        """Yields the stretches of these versions whose firings count for the lock value, or with none for any."""
        return _with_unmade(self._declared(jobnet, versions, lock))

    def _declared(self, jobnet: JobnetKey, versions: Iterable[InForce], lock: str) -> Iterator[Stretch]:
        for definition, begins, ends, _ in versions:
            for key, trigger in definition.triggers.items():
                own = definition.lock_of_trigger(trigger) or ""
                if not trigger.on_the_clock or (lock and own and own != lock):
                    continue
                stretch = Stretch(key, trigger, begins, begins, ends, own)
                if trigger.kind != "every":
                    yield stretch
                elif ends == DUSK and (cursor := self.facts.cursor_of(jobnet, key)):
                    projection = Projection(trigger, self.changed.get(cursor.id, cursor), self.now)
                    yield stretch._replace(origin=cursor.since, projection=projection)
                elif trigger.count is None:
                    yield stretch._replace(origin=self._origin(jobnet, stretch))

    def _origin(self, jobnet: JobnetKey, stretch: Stretch) -> Instant:
        """When its trigger got that timing."""
        origin = stretch.begins
        for earlier in (each for each in self.versions(jobnet) if each.begins < stretch.begins):
            trigger = earlier.definition.triggers.get(stretch.key)
            if earlier.ends < origin or trigger is None or trigger.timing != stretch.trigger.timing:
                break
            origin = earlier.begins
        return origin

    def scheduled(self, jobnet: JobnetKey, lock: str, since: Instant) -> Iterator[Stretch]:
        """Yields the stretches of its run-time schedules from `since` on."""
        return _with_unmade(self._scheduled(jobnet, lock, since))

    def _scheduled(self, jobnet: JobnetKey, lock: str, since: Instant) -> Iterator[Stretch]:
        for cursor, trigger in self.schedules(jobnet, lock):
            if trigger.on_the_clock:
                projection = Projection(trigger, cursor, self.now) if trigger.kind == "every" else None
                begins = max(since, cursor.since)
                yield Stretch(cursor.key, trigger, cursor.since, begins, DUSK, cursor.lock or "", projection)
        for each in self.facts.former_schedules(jobnet, lock, since, SCHEDULES_ASKED):
            definition = self.definition(jobnet)
            with suppress(ValueError, LookupError):
                trigger = compile_schedule(each.key, each.schedule, definition.own.day.starts if definition else 0)
                if trigger.on_the_clock and trigger.count is None:
                    yield Stretch(each.key, trigger, each.since, max(since, each.since), each.until, each.lock or "")

    def around(self, jobnet: JobnetKey, day: date, lock: str = "") -> Iterator[Stretch]:
        """Yields all the stretches that may have a firing of that date."""
        yield from self.declared(jobnet, self.versions(jobnet, day), lock)
        yield from self.scheduled(jobnet, lock, earliest(day))

    def has_firing(self, jobnet: JobnetKey, day: date) -> bool:
        """Only a no is remembered, since only that has every stretch looked at."""
        if (jobnet, day) not in self._not_due and not may_be_due(self.around(jobnet, day), day):
            self._not_due.add((jobnet, day))
        return (jobnet, day) not in self._not_due
