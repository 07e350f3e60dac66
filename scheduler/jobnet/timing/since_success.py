"""The trigger that fires once a period has passed since the last success."""

import re
from calendar import monthrange
from datetime import date
from typing import Literal, NamedTuple

from jobnet.errors import BadInput
from jobnet.timing.clock_changes import DAY_SECONDS, date_of, day_of, first_reaching, wall_at
from jobnet.timing.daily import DailySteps, Times, format_clock
from jobnet.timing.days import Pattern
from jobnet.timing.hints import quoted
from jobnet.timing.instants import DAY, HOUR, MINUTE, SECOND, Instant, duration_terms, parse_duration
from jobnet.timing.periods import BusinessDay
from jobnet.timing.phrases import counted
from jobnet.timing.reasons import NotDue, TooEarly
from jobnet.timing.rules import Occurrence, Recurring, Rule

Unit = Literal["minute", "hour", "day", "week", "month", "quarter", "year"]

_SIZES: dict[Unit, int] = {"minute": MINUTE, "hour": HOUR, "day": DAY, "week": 7 * DAY}
_MONTHS: dict[Unit, int] = {"month": 1, "quarter": 3, "year": 12}
_IN_MONTHS = re.compile(r"([0-9]{1,9})\s*(?:(mo|month)|(q|quarter)|(y|yr|year))s?")
_EACH_MINUTE = Times(tuple(range(0, DAY_SECONDS, 60)))


class Period(NamedTuple):
    number: int
    unit: Unit

    @classmethod
    def parse(cls, text: str) -> "Period":
        """`1h30m` counts in its smallest unit, as 90 minutes."""
        refusal = BadInput(
            f"{quoted(text)} is not a period: write a whole number of minutes, hours, days, weeks, months, quarters"
            " or years, up to 100 years"
        )
        if match := _IN_MONTHS.fullmatch(text.strip().lower()):
            unit: Unit = "month" if match[2] else "quarter" if match[3] else "year"
            if not 0 < int(match[1]) * _MONTHS[unit] <= 1200:
                raise refusal
            return cls(int(match[1]), unit)
        try:
            duration, smallest = parse_duration(text), min(size for _, size in duration_terms(text))
        except BadInput:
            raise refusal from None
        for unit, size in _SIZES.items():
            if size == smallest and duration and duration % size == 0:
                return cls(duration // size, unit)
        raise refusal

    @property
    def within_a_day(self) -> bool:
        return self.unit in ("minute", "hour")

    def __str__(self) -> str:
        return counted(self.number, self.unit)


class SinceSuccess(Rule):
    """Its firings are the looks; whether a look makes a run depends on `due_after` and the jobnet's runs."""

    __slots__ = ("_looks", "_period", "_time", "_zone")

    def __init__(self, period: Period, day: BusinessDay, time: int | None = None) -> None:
        self._period = period
        self._zone = day.zone
        self._time = time
        # With a time it never fires earlier in a day, so the hours before it are no looks.
        hours = tuple(hour for hour in range(0, DAY_SECONDS, 3600) if time is None or hour > time)
        self._looks = [] if time is None else [Recurring(Pattern(), Times((time,)), day)]
        if hours:
            times = _EACH_MINUTE if period.unit == "minute" else Times(hours)
            self._looks.append(Recurring(Pattern(), times, day, real_time=True))

    def next_after(self, after: Instant, origin: Instant) -> Occurrence | None:
        return min((firing for look in self._looks if (firing := look.next_after(after, origin))), default=None)

    def due_after(self, last_success: Instant) -> Instant:
        number, unit = self._period
        if self._period.within_a_day or (unit == "day" and self._time is None):
            return last_success + number * _SIZES[unit]
        day, clock = divmod(wall_at(last_success // SECOND, self._zone), DAY_SECONDS)
        if unit in _MONTHS:
            day = day_of(_add_months(date_of(day), number * _MONTHS[unit]))
        else:
            day += number * _SIZES[unit] // DAY
        if self._time is not None:
            return first_reaching(day * DAY_SECONDS + self._time, self._zone) * SECOND
        return first_reaching(day * DAY_SECONDS + clock, self._zone) * SECOND + last_success % SECOND

    def describe(self) -> str:
        time = "" if self._time is None else f", not before {format_clock(self._time)}"
        return f"{self._period} after the last success{time}"

    def explain(self, day: date, instant: Instant | None) -> NotDue | None:
        if instant is not None and self._time and wall_at(instant // SECOND, self._zone) % DAY_SECONDS < self._time:
            return TooEarly(self._time)
        return None

    def patience(self, exclusion: DailySteps) -> int:
        return max(look.patience(exclusion) for look in self._looks)


def _add_months(day: date, months: int) -> date:
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))
