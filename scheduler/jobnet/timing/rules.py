"""When each kind of trigger is due, before periods and exclusions narrow it down."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import date
from math import gcd
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.clock_changes import DAY_SECONDS, change_near, date_of, day_of, first_reaching, latest_wall, wall_at
from jobnet.timing.daily import DailySteps, Times
from jobnet.timing.days import Days, Move
from jobnet.timing.hints import listed
from jobnet.timing.instants import (
    DAY,
    SECOND,
    Duration,
    Instant,
    format_duration,
    local_date,
    parse_time,
    to_datetime,
    written_wall,
)
from jobnet.timing.phrases import counted, describe_times


class Firing(NamedTuple):
    at: Instant
    business_date: date


class Rule:
    """The base of all kinds. As it stands it is never due."""

    __slots__ = ()

    def next_after(self, after: Instant, origin: Instant) -> Firing | None:
        return None

    def describe(self) -> str:
        raise NotImplementedError

    def explain(self, instant: Instant) -> str | None:
        return None

    def patience(self, exclusion: DailySteps) -> int:
        """How many exclusions in a row may swallow a firing before it is certain that all later ones will."""
        return 100_000


class OnEvents(Rule):
    __slots__ = ("_description",)

    def __init__(self, description: str) -> None:
        self._description = description

    def describe(self) -> str:
        return self._description


class Recurring(Rule):
    """Certain times on certain days: cron, Quartz, datetime and both business-day kinds."""

    __slots__ = ("_days", "_known", "_overnight", "_real_time", "_times", "_zone")

    def __init__(self, days: Days, times: Times, zone: ZoneInfo, *, real_time: bool = False) -> None:
        self._days = days
        self._times = times
        self._zone = zone
        self._real_time = real_time
        self._overnight = times.starts[-1] >= DAY_SECONDS
        self._known = (1, 0, date.min)

    def next_after(self, after: Instant, origin: Instant) -> Firing | None:
        if self._real_time:
            return self._next_in_real_time(after // SECOND + 1)
        found = self._first_wall(latest_wall(after // SECOND, self._zone) + 1)
        return found and Firing(first_reaching(found[0], self._zone) * SECOND, found[1])

    def _next_in_real_time(self, start: int) -> Firing | None:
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
                return Firing((found[0] - offset) * SECOND, found[1])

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
            found = self._days.first_from(date_of(day))
            if found is None:
                return None
            answer, answer_date = day_of(found), found
            self._known = (day, answer, answer_date)
        time = self._times.first_from(wall - answer * DAY_SECONDS)
        assert time is not None
        return answer * DAY_SECONDS + time, answer_date

    def describe(self) -> str:
        times, days = describe_times(self._times), self._days.describe()
        if "every" in times and days.partition(",")[0] == "every day":
            return times + days.removeprefix("every day")
        return f"{times} {days}"

    def explain(self, instant: Instant) -> str | None:
        day, clock = divmod(wall_at(instant // SECOND, self._zone), DAY_SECONDS)
        overnight = self._times.first_from(DAY_SECONDS + clock - clock % 60)
        if self._times.starts[0] >= DAY_SECONDS or (overnight is not None and overnight < DAY_SECONDS + clock + 60):
            day -= 1
        return self._days.explain(date_of(day))

    def patience(self, exclusion: DailySteps) -> int:
        times = self._times
        free = any(not exclusion.at_clock(start + second) for second in times.seconds for start in times.starts)
        return super().patience(exclusion) if free else 0


class Once(Rule):
    """`at`."""

    __slots__ = ("_landings", "_move", "_written", "_zone")

    def __init__(self, times: Iterable[str], zone: ZoneInfo, move: Move | None = None) -> None:
        walls = {(parse_time(text, zone), written_wall(text, zone)) for text in times}
        self._written = sorted({instant for instant, _ in walls})
        self._zone = zone
        self._move = move
        self._landings = sorted(
            (landing for each in walls if (landing := self._land(*each))), key=lambda landing: landing[0]
        )

    def _land(self, instant: Instant, wall: int) -> tuple[Instant, CalendarExhausted | None] | None:
        day = date_of(wall // DAY_SECONDS)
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

    def next_after(self, after: Instant, origin: Instant) -> Firing | None:
        index = bisect_right(self._landings, after, key=lambda landing: landing[0])
        if index == len(self._landings):
            return None
        instant, error = self._landings[index]
        if error:
            raise error.with_traceback(None)
        return Firing(instant, local_date(instant, self._zone))

    def describe(self) -> str:
        times = [
            f"{to_datetime(instant, self._zone):%Y-%m-%d %H:%M:%S}".removesuffix(":00") for instant in self._written[:3]
        ]
        if len(self._written) > 3:
            times.append(counted(len(self._written) - 3, "later time"))
        return f"{'once ' if len(times) == 1 else ''}at {listed(times)}{self._move.describe() if self._move else ''}"

    def explain(self, instant: Instant) -> str | None:
        day = local_date(instant, self._zone)
        if self._move and any(local_date(written, self._zone) == day for written in self._written):
            return self._move.explain(day)
        return None


class Repeat(Rule):
    """`every`."""

    __slots__ = ("_begins", "_count", "_period", "_zone")

    def __init__(self, period: Duration, zone: ZoneInfo, begins: Instant | None, count: int | None) -> None:
        self._period = period
        self._zone = zone
        self._begins = begins
        self._count = count

    def next_after(self, after: Instant, origin: Instant) -> Firing | None:
        start = origin if self._begins is None else self._begins
        instant = start + max(0, (after - start) // self._period + 1) * self._period
        return Firing(instant, local_date(instant, self._zone))

    def describe(self) -> str:
        return f"every {format_duration(self._period)}" + (f", {counted(self._count, 'time')}" if self._count else "")

    def patience(self, exclusion: DailySteps) -> int:
        # The grid visits this many times of day, and a clock change within the year may move them out of the ranges.
        visited = DAY // gcd(self._period, DAY)
        return min(visited + 400 * len(exclusion.edges), super().patience(exclusion))
