"""A trigger's `cycle`, which keeps only its days in every nth day, week, month, year, open day or closed day."""

import re
from bisect import bisect_left
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from jobnet.errors import BadInput
from jobnet.timing.calendars import Calendar, CalendarExhausted
from jobnet.timing.days import Days, Pattern
from jobnet.timing.hints import listed, quoted
from jobnet.timing.instants import LAST_YEAR, parse_date
from jobnet.timing.months import PLAIN_MONTHS, Months
from jobnet.timing.periods import ONE_DAY
from jobnet.timing.phrases import counted, ordinal
from jobnet.timing.reasons import NotDue, OffCycle

_DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366, "open day": 2, "closed day": 4}
"""Exact for days and weeks, and rough for the rest."""
_CYCLE = re.compile(rf"([0-9]{{1,9}}) ({'|'.join(_DAYS_IN)})s? from (.+)")
_LONGEST = 999
_LEAPS = 3000
"""Days and a cycle that have missed each other so often in a row are taken never to meet."""


@dataclass(frozen=True, slots=True)
class Cycle:
    length: int
    unit: str
    first: date

    @classmethod
    def parse(cls, text: str) -> "Cycle":
        if not (match := _CYCLE.fullmatch(" ".join(text.lower().split()))):
            units = listed([f"{unit}s" for unit in _DAYS_IN], "or")
            raise BadInput(f"{quoted(text)} is not a cycle: write it like 2 weeks from 2027-01-08, in {units}")
        if not 1 <= int(match[1]) <= _LONGEST:
            raise BadInput(f"a cycle is from 1 to {_LONGEST} {match[2]}s long")
        return cls(int(match[1]), match[2], parse_date(match[3]))

    def __str__(self) -> str:
        return f"{counted(self.length, self.unit)} from {self.first}"

    @property
    def needs_calendar(self) -> bool:
        return self.unit in ("open day", "closed day")

    @property
    def years(self) -> int:
        """About how long one round takes, and at least 1."""
        return max(1, self.length * _DAYS_IN[self.unit] // 366)

    def describe(self) -> str:
        which = f"every {ordinal(self.length)}" if self.length > 1 else "each"
        return f"{'on' if self.unit.endswith('day') else 'in'} {which} {self.unit} from {self.first}"


@dataclass(frozen=True, slots=True)
class InCycle:
    """Those of some days that lie in a cycle."""

    days: Days
    cycle: Cycle
    calendar: Calendar | None = None
    """Only for a cycle of open or closed days."""
    months: Months = PLAIN_MONTHS

    def first_from(self, day: date) -> date | None:
        for _ in range(_LEAPS):
            start = self._next_in_cycle(day)
            found = start and self.days.first_from(start)
            if found is None or found == start:
                return found
            day = found
        return None

    def _next_in_cycle(self, day: date) -> date | None:
        length, unit, first = self.cycle.length, self.cycle.unit, self.cycle.first
        day = max(day, first)
        if self.calendar:
            return self._next_counted(day)[1]
        if unit in ("day", "week"):
            size = _DAYS_IN[unit]
            passed = (day - first).days // size
            day = max(day, first + timedelta((passed + -passed % length) * size))
            return day if day.year <= LAST_YEAR else None
        size = 12 if unit == "year" else 1
        now = self.months.index_of(day) // size
        index = (now + (self.months.index_of(first) // size - now) % length) * size
        return max(day, self.months.first_day(index)) if index // 12 <= LAST_YEAR else None

    def _next_counted(self, day: date) -> tuple[int, date | None]:
        """Returns the cycle's first day from `day` on, and how many rounds have gone before it."""
        assert self.calendar
        length, first, passed = self.cycle.length, self.cycle.first, 0
        for year in range(first.year, LAST_YEAR + 1):
            days = _rest_of_year(self.calendar, max(first, date(year, 1, 1)), self.cycle.unit == "open day")
            index = bisect_left(days, day)
            index += -(passed + index) % length
            if index < len(days):
                return (passed + index) // length, days[index]
            if not days and year > max(day, self.calendar.last_listed).year:
                break
            passed += len(days)
        return 0, None

    def describe(self, times: str, repeats: bool) -> str:
        if self.days == Pattern():
            return f"{times} {self.cycle.describe()}"
        return f"{self.days.describe(times, repeats)}, {self.cycle.describe()}"

    def explain(self, day: date) -> NotDue | None:
        if self.days.first_from(day) == day and self._next_in_cycle(day) != day:
            return OffCycle(day, str(self.cycle))
        return self.days.explain(day)

    def placed(self, first: date, last: date) -> dict[object, date]:
        if not self.calendar:
            placed = self.days.placed(first, last)
            return {meant: day for meant, day in placed.items() if self._next_in_cycle(day) == day}
        found: dict[object, date] = {}
        # A cycle of open or closed days means its nth round, wherever that falls. With no gaps, each day means itself.
        with suppress(CalendarExhausted):
            while (day := self.first_from(first)) and day <= last:
                found[self._next_counted(day)[0] if self.cycle.length > 1 else day], first = day, day + ONE_DAY
        return found


@lru_cache(maxsize=4096)
def _rest_of_year(calendar: Calendar, first: date, is_open: bool) -> tuple[date, ...]:
    """Returns the open or the closed days from `first` to the end of its year."""
    if first < calendar.first_known:
        error = CalendarExhausted(
            f"the cycle counts days from {first}, and its calendar knows none before {calendar.first_known};"
            " count it from one of its later days"
        )
        error.day = first
        raise error
    days = (first + timedelta(days) for days in range((date(first.year, 12, 31) - first).days + 1))
    return tuple(day for day in days if calendar.is_open(day) == is_open)
