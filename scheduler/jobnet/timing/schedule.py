"""When a trigger fires: its kind's rule, inside its periods and outside its exclusions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from datetime import date

from jobnet.timing.calendars import Calendar, CalendarExhausted
from jobnet.timing.daily import DailySteps, format_clock
from jobnet.timing.hints import listed
from jobnet.timing.instants import DAY, Duration, Instant, format_time
from jobnet.timing.periods import ALWAYS, DAWN, DUSK, BusinessDay, Period
from jobnet.timing.reasons import (
    CalendarRanOut,
    Disabled,
    Ended,
    Excluded,
    FiredBefore,
    NotBegun,
    NotDue,
    Replaced,
    Shared,
    TooFar,
)
from jobnet.timing.rules import Occurrence, OnEvents, Placing, Repeat, Rule
from jobnet.timing.since_success import SinceSuccess

Fired = Mapping[str, Instant]
"""Firings that a change of calendar has moved after they were made, each with the time at which it was.

The key is the new time, or the new business date if that has no other firing, so that it outlasts a retiming.
An occurrence that was made, and has since lost its firing or shares it with one that was not, is under its own name.
Under `UNMADE` and its time is a firing that was moved into the past during a pause. It is due, with no run.
"""
UNMADE = "unmade "
_NONE: Fired = {}
_SHARED_IN_A_ROW = 100_000
_SHARED_FOR = 10 * 366 * DAY
"""A `distinct` trigger that has had no time of its own so often, or for so long, is taken to have none left."""


class Schedule:
    """Holds no state of any one trigger, so triggers with the same timing share one."""

    __slots__ = (
        *("_exclusion", "_overrun", "_patience", "_plan", "_replaced_by", "_rule", "_stretches", "_within"),
        *("_above", "calendar", "day", "enabled", "fired", "is_distinct", "meaning", "period", "zone"),
    )

    def __init__(
        self,
        rule: Rule,
        day: BusinessDay,
        *,
        enabled: bool = True,
        period: Period = ALWAYS,
        exclusion: DailySteps | None = None,
        calendar: Calendar | None = None,
        plan: Period | None = None,
        replaced_by: Sequence[Period] = (),
        is_distinct: bool = False,
    ) -> None:
        """It is active only during `plan`, if it belongs to one, and never during the plans of `replaced_by`."""
        self.day = day
        self.zone = day.zone
        self.enabled = enabled
        self.period = period
        self.calendar = calendar
        self.meaning: object = None
        """Equal for schedules that differ only in their calendars."""
        self.fired: Fired = _NONE
        self.is_distinct = is_distinct
        self._above: Mapping[str, Schedule] = {}
        self._rule = rule
        self._exclusion = exclusion
        self._patience = rule.patience(exclusion) if exclusion else 0
        self._plan = plan
        self._within = [each for each in (period, plan) if each and each != ALWAYS]
        self._replaced_by = replaced_by
        # How long after a date's end one of its firings may come. A clock change can push one onto the boundary.
        self._overrun = 2 * DAY if rule.outlasts_its_day else 1
        self._stretches = self._find_stretches(self._overrun) if enabled else ()

    def _find_stretches(self, overrun: Duration) -> tuple[tuple[Instant, Instant], ...]:
        """The stretches of time in which it may fire. Near the ends of dates, `covers` has the last word."""
        start = max((each.start_for(self.day) for each in self._within), default=DAWN)
        end = min((each.end_for(self.day, overrun) for each in self._within), default=DUSK)
        stretches = []
        for begins, ends in sorted(
            (each.start_for(self.day, overrun), each.end_for(self.day)) for each in self._replaced_by
        ):
            if begins < ends:
                stretches.append((start, min(end, begins)))
                start = max(start, ends)
        stretches.append((start, end))
        return tuple(each for each in stretches if each[0] < each[1])

    def without(self, fired: Fired) -> "Schedule":
        """Returns one that leaves out just these."""
        other = copy(self)
        other.fired = fired
        return other

    def below(self, above: Mapping[str, "Schedule"]) -> "Schedule":
        """Returns one that leaves out the times of just these, which are by their triggers' names."""
        other = copy(self)
        other._above = above
        return other

    def is_below(self, trigger: str) -> bool:
        return trigger in self._above

    def shared_with(self, at: Instant) -> str | None:
        """Returns the first trigger above it that has that time."""
        return next((name for name, other in self._above.items() if other.firing_at(at)), None)

    def firing_at(self, at: Instant) -> Occurrence | None:
        """A period or an exclusion may leave out a time of its rule."""
        with suppress(CalendarExhausted):
            return next(self.between(at, at + 1), None)
        return None

    def fired_at(self, at: Instant, business_date: date) -> Instant | None:
        """When that firing was made, if that was before a change of the calendar moved it."""
        return self.fired.get(str(at)) or self.fired.get(business_date.isoformat())

    def unmade(self) -> Iterator[Instant]:
        return (int(key.removeprefix(UNMADE)) for key in self.fired if key.startswith(UNMADE))

    def placings(self, first: date, last: date) -> list[Placing]:
        return self._rule.placings(first, last)

    def next_after(self, after: Instant, origin: Instant = 0, before: Instant = DUSK) -> Occurrence | None:
        """The first time later than `after`. `origin` starts the grid of an `every` that has no `begins`.

        A caller that has no use for an answer from `before` on may get None in its place.
        """
        found = self._next_not_fired(after, origin)
        if not (self._above and found):
            return found
        before = min(before, found.at + _SHARED_FOR)
        for _ in range(_SHARED_IN_A_ROW):
            if found is None or found.at >= before:
                break
            if not self.shared_with(found.at):
                return found
            found = self._next_not_fired(found.at, origin)
        return None

    def _next_not_fired(self, after: Instant, origin: Instant) -> Occurrence | None:
        found = self._next_in_a_stretch(after, origin)
        while self.fired and found and self.fired_at(*found):
            found = self._next_in_a_stretch(found.at, origin)
        return found

    def _next_in_a_stretch(self, after: Instant, origin: Instant) -> Occurrence | None:
        for start, end in self._stretches:
            if after + 1 >= end:
                continue
            try:
                found = self._next_before(max(after, start - 1), end, origin)
                while found and (self._within or self._replaced_by) and not self.covers(*found):
                    found = self._next_before(found.at, end, origin)
            except CalendarExhausted as error:
                if self._needs(error.day, end):
                    raise
                continue
            if found:
                return found
        return None

    def _next_before(self, after: Instant, end: Instant, origin: Instant) -> Occurrence | None:
        for _ in range(self._patience + 1):
            found = self._rule.next_after(after, origin)
            if found is None or found.at >= end:
                return None
            if self._exclusion is None or (until := self.excluded_until(found.at)) is None:
                return found
            after = until - 1
        return None

    def _needs(self, day: date, end: Instant) -> bool:
        """Whether a stretch that lasts until `end` depends on a date that the calendar does not know."""
        start = self.day.start_of(day)
        if start >= end:
            return False
        left_out = any(each.last and day > each.last for each in self._within) or any(
            each.first and each.holds(start, day) and end <= each.start_for(self.day, self._overrun)
            for each in self._replaced_by
        )
        return not left_out

    def between(self, begins: Instant, ends: Instant, origin: Instant = 0) -> Iterator[Occurrence]:
        """From `begins` to before `ends`. A calendar that runs out only later is no error here."""
        after = begins - 1
        try:
            while (found := self.next_after(after, origin, ends)) and found.at < ends:
                yield found
                after = found.at
        except CalendarExhausted as error:
            if self.day.start_of(error.day) < ends:
                raise

    def span_of(self, day: date) -> tuple[Instant, Instant]:
        """A stretch that holds all its times of that business date."""
        return self.day.start_of(day), self.day.end_of(day) + self._overrun

    def on(self, day: date, origin: Instant = 0) -> Iterator[Occurrence]:
        """Its times of one business date."""
        try:
            yield from (found for found in self.between(*self.span_of(day), origin) if found.business_date == day)
        except CalendarExhausted as error:
            if error.day <= day:
                raise

    def dropped_on(self, day: date) -> list[tuple[Instant, TooFar]]:
        """The times that it means on that business date, and that a limit on their move drops."""
        with suppress(CalendarExhausted):
            dropped = self._rule.dropped(day) if self.calendar else []
            return [(at, why) for at, why in dropped if self.covers(at, day) and not self.excluded_until(at)]
        return []

    @property
    def interval(self) -> Duration:
        """Of an `every` trigger."""
        assert isinstance(self._rule, Repeat)
        return self._rule.period

    def unbroken_until(self, at: Instant) -> Instant:
        """From one of an `every` trigger's times, how long no period's end or exclusion comes in its way."""
        return min(self.next_exclusion(at) or DUSK, *(end for _, end in self._find_stretches(0) if end > at))

    def due_after(self, last_success: Instant) -> Instant:
        """When the period of a `since_success` trigger has passed."""
        assert isinstance(self._rule, SinceSuccess)
        return self._rule.due_after(last_success)

    def look_after(self, instant: Instant) -> Instant:
        """When a `since_success` trigger is next looked at, whatever its periods."""
        found = self._next_before(instant, DUSK, 0)
        return found.at if found else DUSK

    def covers(self, at: Instant, business_date: date) -> bool:
        return self._outside(at, business_date) is None

    def _outside(self, at: Instant, business_date: date) -> NotDue | None:
        if not self.enabled:
            return Disabled()
        for period in self._within:
            if not period.holds(at, business_date):
                return Ended(period) if period.has_begun(at, business_date) else NotBegun(period)
        return next((Replaced(plan) for plan in self._replaced_by if plan.holds(at, business_date)), None)

    def excluded_until(self, instant: Instant) -> Instant | None:
        if self._exclusion is None or not self._exclusion.at(instant):
            return None
        return self._exclusion.next_change(instant)

    def next_exclusion(self, instant: Instant) -> Instant | None:
        """The first start of an exclusion later than `instant`."""
        if self._exclusion is None:
            return None
        return self._exclusion.next_change(self.excluded_until(instant) or instant)

    def describe(self) -> str:
        text, period = self._rule.describe(), self.period
        if self._exclusion:
            text += f", outside {listed(_ranges(self._exclusion))}"
        if self._above:
            text += f", unless {listed(self._above, 'or')} fires then"
        if period.begins is not None:
            text += f", from {period.first or self._short(period.begins)}"
        if period.ends is not None:
            until = f"through {period.last}" if period.last else f"until {self._short(period.ends)}"
            text += f"{',' if period.begins is None else ''} {until}"
        if self._plan:
            text += f", in plan {self._plan.plan}"
        if not isinstance(self._rule, OnEvents) or self._exclusion or period != ALWAYS:
            text += f" ({self.zone.key})"
        return text if self.enabled else f"{text}, disabled"

    def why_not(self, when: Instant | date, origin: Instant = 0) -> NotDue | None:
        """Why nothing is due at an instant, or on a business date. None if it is merely not one of its times."""
        if isinstance(when, date):
            day, instant, at = when, None, self._first_time_of(when, origin)
        else:
            day, instant, at = self._rule.date_at(when) or self.day.date_at(when), when, when
        if at is not None and (fired_at := self.fired_at(at, day)):
            return FiredBefore(fired_at)
        try:
            reason = self._outside(self.day.start_of(day) if at is None else at, day) or self._rule.explain(
                day, instant
            )
        except CalendarExhausted as error:
            return CalendarRanOut(error.day, str(error))
        until = None if reason or at is None else self.excluded_until(at)
        other = None if reason or at is None else self.shared_with(at)
        if other and at and any(self.below({}).between(at, at + 1, origin)):
            return Shared(other)
        return reason if until is None else Excluded(until)

    def _first_time_of(self, day: date, origin: Instant) -> Instant | None:
        """By its rule alone."""
        after = self.day.start_of(day) - 1
        try:
            while (found := self._rule.next_after(after, origin)) and found.business_date < day:
                after = found.at
        except CalendarExhausted:
            return None
        return found.at if found and found.business_date == day else None

    def _short(self, instant: Instant) -> str:
        return format_time(instant, self.zone).rpartition(" ")[0].removesuffix(":00")


def _ranges(exclusion: DailySteps) -> list[str]:
    steps = list(zip(exclusion.edges, exclusion.values, strict=True))
    if steps[0][1] == steps[-1][1]:
        del steps[0]  # midnight is no edge of a range that crosses it
    return [
        f"{format_clock(edge)}-{format_clock(steps[(index + 1) % len(steps)][0])}"
        for index, (edge, excluded) in enumerate(steps)
        if excluded
    ]
