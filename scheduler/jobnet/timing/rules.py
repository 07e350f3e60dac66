"""When each kind of trigger is due, before periods and exclusions narrow it down."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from datetime import date
from functools import lru_cache
from math import gcd
from typing import Any, NamedTuple

from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.clock_changes import DAY_SECONDS, change_near, date_of, day_of, first_reaching, latest_wall, wall_at
from jobnet.timing.daily import DailySteps, Times
from jobnet.timing.days import Days, Move, Offset
from jobnet.timing.hints import listed
from jobnet.timing.instants import (
    DAY,
    SECOND,
    Duration,
    Instant,
    format_duration,
    parse_time,
    to_datetime,
    written_wall,
)
from jobnet.timing.periods import ONE_DAY, BusinessDay
from jobnet.timing.phrases import counted, describe_times
from jobnet.timing.reasons import NotDue, TooFar

TIMES_MOVED_WITH_A_DAY = 1440
"""A trigger that fires more often than each minute has no occurrences to speak of."""


class Occurrence(NamedTuple):
    """One of a schedule's times. The engine decides whether it fires."""

    at: Instant
    business_date: date


class Placing(NamedTuple):
    """Where a calendar puts a rule's occurrences. Those that have the same place share their firings."""

    places: Mapping[object, Any]
    times_at: Callable[[Any], list[Instant]]


@lru_cache(maxsize=64)
def _placed(days: Days, first: date, last: date) -> Mapping[object, date]:
    """Many triggers have the same days at different times."""
    return days.placed(first, last)


class Rule:
    """The base of all kinds. As it stands it is never due."""

    __slots__ = ()

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        return None

    def describe(self) -> str:
        raise NotImplementedError

    def explain(self, day: date, instant: Instant | None) -> NotDue | None:
        """Why nothing is due on that business date, or at that instant of it."""
        return None

    def dropped(self, day: date) -> list[tuple[Instant, TooFar]]:
        """The times of that business date that a limit on their move drops."""
        return []

    def date_at(self, instant: Instant) -> date | None:
        """The business date of a firing at about that time, if it is not the date of the instant itself."""
        return None

    @property
    def outlasts_its_day(self) -> bool:
        """Whether some firing comes after the next business date has begun."""
        return False

    def patience(self, exclusion: DailySteps) -> int:
        """How many exclusions in a row may swallow a firing before it is certain that all later ones will."""
        return 100_000

    def placings(self, first: date, last: date) -> list[Placing]:
        """For about that period. A rule that no calendar moves has none."""
        return []


class OnEvents(Rule):
    __slots__ = ("_description",)

    def __init__(self, description: str) -> None:
        self._description = description

    def describe(self) -> str:
        return self._description


class Recurring(Rule):
    """Certain times on certain days: cron, Quartz, datetime and both business-day kinds."""

    __slots__ = ("_day", "_days", "_known", "_overnight", "_real_time", "_times", "_zone")

    def __init__(self, days: Days, times: Times, day: BusinessDay, *, real_time: bool = False) -> None:
        """Times count from the midnight of each of `days`. One before the day's start belongs to the date before."""
        self._days = days
        self._times = times
        self._day = day
        self._zone = day.zone
        self._real_time = real_time
        self._overnight = times.starts[-1] >= DAY_SECONDS
        self._known: tuple[int, int, date | None] = (1, 0, None)

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        if self._real_time:
            return self._next_in_real_time(after // SECOND + 1)
        found = self._first_wall(latest_wall(after // SECOND, self._zone) + 1)
        if found is None:
            return None
        wall, day = found
        if self._day.starts and wall - day_of(day) * DAY_SECONDS < self._day.starts:
            day -= ONE_DAY
        return Occurrence(first_reaching(wall, self._zone) * SECOND, day)

    def _next_in_real_time(self, start: int) -> Occurrence | None:
        while True:
            change, before, after = change_near(self._zone, start // DAY_SECONDS)
            offset = before if start < change else after
            found = self._first_wall(start + offset)
            if start < change and (found is None or found[0] - offset >= change):
                start = change
            elif found is None:
                return None
            elif found[0] - offset > start + DAY_SECONDS:
                # The offset may differ by then, so look again from close by.
                start = found[0] - offset - DAY_SECONDS
            else:
                at = (found[0] - offset) * SECOND
                return Occurrence(at, self._day.date_at(at) if self._day.starts else found[1])

    def _first_wall(self, wall: int) -> tuple[int, date] | None:
        """The first of its wall times from `wall` on, with the day that it belongs to."""
        day = wall // DAY_SECONDS
        if not self._overnight:
            return self._first_from_day(day, wall)
        try:
            found = self._first_from_day(day - 1, wall)
        except CalendarExhausted as error:
            if day_of(error.day) >= day:
                raise
            found = self._first_from_day(day, wall)
        if found and found[0] // DAY_SECONDS > day_of(found[1]):
            # One day's 26:00 comes after the next day's 01:00.
            following = day_of(found[1]) + 1
            time = self._times.first_from(wall - following * DAY_SECONDS)
            if time is not None and following * DAY_SECONDS + time < found[0]:
                rival = self._first_from_day(following, wall)
                return min(found, rival or found)
        return found

    def _first_from_day(self, day: int, wall: int) -> tuple[int, date] | None:
        while self._times.first_from(wall - day * DAY_SECONDS) is None:
            day += 1
        # The last answer holds for every day up to itself, and walks ask about the same day again and again.
        asked, answer, answer_date = self._known
        if not asked <= day <= answer:
            answer_date = self._days.first_from(date_of(day))
            answer = day_of(answer_date) if answer_date else day + 366
            self._known = (day, answer, answer_date)
        if answer_date is None:
            return None
        time = self._times.first_from(wall - answer * DAY_SECONDS)
        assert time is not None
        return answer * DAY_SECONDS + time, answer_date

    def describe(self) -> str:
        times, repeats = describe_times(self._times)
        return self._days.describe(times, repeats)

    def explain(self, day: date, instant: Instant | None) -> NotDue | None:
        return self._days.explain(day + ONE_DAY if self._times.starts[-1] < self._day.starts else day)

    def dropped(self, day: date) -> list[tuple[Instant, TooFar]]:
        if not isinstance(reason := self.explain(day, None), TooFar):
            return []
        return [(at, reason) for at in self._times_on(day + ONE_DAY * (self._times.starts[-1] < self._day.starts))]

    def _times_on(self, day: date) -> list[Instant]:
        starts, seconds = self._times.starts, self._times.seconds
        return [self._day.time_on(day, start + second) for start in starts for second in seconds]

    def date_at(self, instant: Instant) -> date | None:
        day, clock = divmod(wall_at(instant // SECOND, self._zone), DAY_SECONDS)
        overnight = self._times.first_from(DAY_SECONDS + clock - clock % 60)
        if self._times.starts[0] >= DAY_SECONDS or (overnight is not None and overnight < DAY_SECONDS + clock + 60):
            return date_of(day - 1)
        return None

    @property
    def outlasts_its_day(self) -> bool:
        return self._times.starts[-1] >= DAY_SECONDS + self._day.starts

    def patience(self, exclusion: DailySteps) -> int:
        times = self._times
        free = any(not exclusion.at_clock(start + second) for second in times.seconds for start in times.starts)
        return super().patience(exclusion) if free else 0

    def placings(self, first: date, last: date) -> list[Placing]:
        is_dense = len(self._times.starts) * len(self._times.seconds) > TIMES_MOVED_WITH_A_DAY
        return [] if is_dense else [Placing(_placed(self._days, first, last), self._times_on)]


class AcrossMidnight(Rule):
    """A cron line with a calendar, some of whose times come before the day starts.

    Its day fields go by the wall clock and its calendar by the business date, so those times have days of their own.
    """

    __slots__ = ("_description", "_parts")

    def __init__(
        self, pattern: Days, times: Times, moved: Callable[[Days], Days], day: BusinessDay, *, real_time: bool
    ) -> None:
        """`moved` lays the calendar over business dates."""
        early = tuple(start for start in times.starts if start < day.starts)
        parts = [
            (moved(pattern), times.starts[len(early) :]),
            (Offset(moved(Offset(pattern, -ONE_DAY)), ONE_DAY), early),
        ]
        self._parts = [
            Recurring(days, Times(starts, times.seconds), day, real_time=real_time) for days, starts in parts if starts
        ]
        self._description = Recurring(moved(pattern), times, day).describe

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        found, errors = [], []
        for part in self._parts:
            try:
                found.append(part.next_after(after, origin))
            except CalendarExhausted as error:
                errors.append(error)
        first = min(filter(None, found), default=None)
        for each in errors:
            if first is None or each.day <= first.business_date:
                raise each
        return first

    def describe(self) -> str:
        return self._description()

    def explain(self, day: date, instant: Instant | None) -> NotDue | None:
        return next(filter(None, (part.explain(day, instant) for part in self._parts)), None)

    def dropped(self, day: date) -> list[tuple[Instant, TooFar]]:
        return [each for part in self._parts for each in part.dropped(day)]

    def patience(self, exclusion: DailySteps) -> int:
        return max(part.patience(exclusion) for part in self._parts)

    def placings(self, first: date, last: date) -> list[Placing]:
        return [each for part in self._parts for each in part.placings(first, last)]


class Once(Rule):
    """`at`."""

    __slots__ = ("_day", "_landings", "_move", "_places", "_written", "_zone")

    def __init__(self, times: Iterable[str], day: BusinessDay, move: Move | None = None) -> None:
        walls = {(parse_time(text, day.zone), written_wall(text, day.zone)) for text in times}
        self._written = sorted({instant for instant, _ in walls})
        self._day = day
        self._zone = day.zone
        self._move = move
        landings = {each: landing for each in walls if (landing := self._land(*each))}
        self._landings = sorted(landings.values(), key=lambda landing: landing[0])
        self._places: dict[object, Instant] = {written: at for written, (at, error) in landings.items() if not error}

    def _land(self, instant: Instant, wall: int) -> tuple[Instant, CalendarExhausted | None] | None:
        day = date_of((wall - self._day.starts) // DAY_SECONDS)
        try:
            target = self._move.apply(day) if self._move else day
        except CalendarExhausted as error:
            # The times before this one can still fire.
            return instant, error
        if target is None:
            return None
        if target == day:
            return instant, None
        wall += (target - day).days * DAY_SECONDS
        return first_reaching(wall, self._zone) * SECOND + instant % SECOND, None

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        index = bisect_right(self._landings, after, key=lambda landing: landing[0])
        if index == len(self._landings):
            return None
        instant, error = self._landings[index]
        if error:
            raise error.with_traceback(None)
        return Occurrence(instant, self._day.date_at(instant))

    def describe(self) -> str:
        times = [
            f"{to_datetime(instant, self._zone):%Y-%m-%d %H:%M:%S}".removesuffix(":00") for instant in self._written[:3]
        ]
        if len(self._written) > 3:
            times.append(counted(len(self._written) - 3, "later time"))
        return f"{'once ' if len(times) == 1 else ''}at {listed(times)}{self._move.describe() if self._move else ''}"

    def explain(self, day: date, instant: Instant | None) -> NotDue | None:
        if self._move and any(self._day.date_at(written) == day for written in self._written):
            return self._move.explain(day)
        return None

    def dropped(self, day: date) -> list[tuple[Instant, TooFar]]:
        if not isinstance(reason := self.explain(day, None), TooFar):
            return []
        return [(at, reason) for at in self._written if self._day.date_at(at) == day]

    def placings(self, first: date, last: date) -> list[Placing]:
        return [Placing(self._places, lambda at: [at])]


class Repeat(Rule):
    """`every`."""

    __slots__ = ("_begins", "_count", "_day", "period")

    def __init__(self, period: Duration, day: BusinessDay, begins: Instant | None, count: int | None) -> None:
        self.period = period
        self._day = day
        self._begins = begins
        self._count = count

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        start = origin if self._begins is None else self._begins
        instant = start + max(0, (after - start) // self.period + 1) * self.period
        return Occurrence(instant, self._day.date_at(instant))

    def describe(self) -> str:
        return f"every {format_duration(self.period)}" + (f", {counted(self._count, 'time')}" if self._count else "")

    def patience(self, exclusion: DailySteps) -> int:
        # The grid visits this many times of day, and a clock change within the year may move them out of the ranges.
        visited = DAY // gcd(self.period, DAY)
        return min(visited + 400 * len(exclusion.edges), super().patience(exclusion))
