"""The days on which a trigger fires, before any time of day or zone comes in."""

from bisect import bisect_left
from calendar import monthrange
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import islice
from typing import Literal, NamedTuple, Protocol

from jobnet.timing.calendars import WEEKDAYS, Calendar, CalendarExhausted
from jobnet.timing.hints import listed
from jobnet.timing.instants import LAST_YEAR
from jobnet.timing.phrases import MONTHS, counted, ordinal, spans
from jobnet.timing.reasons import Closed, NotDue, Shifted, TooFar

IfClosed = Literal["skip", "previous", "next", "run"]

ALL_MONTHS = tuple(range(1, 13))
_month_shape = lru_cache(maxsize=1024)(monthrange)
_ONE_DAY = timedelta(days=1)
# Any pairing of date and weekday comes round within 40 years, so a longer search finds nothing new.
_PATIENCE_YEARS = 41
ENDS = LAST_YEAR


class Days(Hashable, Protocol):
    def first_from(self, day: date) -> date | None: ...

    def describe(self, times: str, repeats: bool) -> str:
        """The words for its times, followed by its own. After times that repeat, `every day` goes without saying."""

    def explain(self, day: date) -> NotDue | None:
        """Why the calendar keeps it from firing on a day that would otherwise be one of its own."""

    def placed(self, first: date, last: date) -> dict[object, date]:
        """By each occurrence that it means in about that period, the day on which the calendar places it."""


class MonthDay(NamedTuple):
    number: int
    """From 1; 0 is the last day, -1 the one before."""
    nearest_weekday: bool = False


class Weekday(NamedTuple):
    number: int
    """0 is Monday."""
    nth: int = 0
    """0 for each one in the month, -1 for the last."""


@dataclass(frozen=True, slots=True)
class Pattern:
    """The day fields of a cron line. An empty field allows every value."""

    days: tuple[MonthDay, ...] = ()
    weekdays: tuple[Weekday, ...] = ()
    months: tuple[int, ...] = ALL_MONTHS
    years: tuple[int, ...] = ()
    either: bool = False
    """Whether one of `days` and `weekdays` is enough."""

    def first_from(self, day: date) -> date | None:
        if not (self.days or self.weekdays or self.years) and day.month in self.months:
            return day if day.year <= LAST_YEAR else None
        years = self.years[bisect_left(self.years, day.year) :] if self.years else range(day.year, LAST_YEAR + 1)
        for year in years:
            for month in self.months:
                if year == day.year and month < day.month:
                    continue
                matches = _matches(self.days, self.weekdays, self.either, *_month_shape(year, month))
                index = bisect_left(matches, day.day) if (year, month) == (day.year, day.month) else 0
                if index < len(matches):
                    return date(year, month, matches[index])
        return None

    def is_possible(self) -> bool:
        # These 28 years hold every shape of month.
        years = self.years or range(2001, 2029)
        return any(
            _matches(self.days, self.weekdays, self.either, *_month_shape(year, month))
            for year in years
            for month in self.months
        )

    def describe(self, times: str, repeats: bool) -> str:
        if repeats and not (self.days or self.weekdays or self.years) and self.months == ALL_MONTHS:
            return times
        plain = [day.number for day in self.days if day.number > 0 and not day.nearest_weekday]
        days = [f"the {part}" for part in spans(plain, ordinal)]
        days += [_describe_day(day) for day in self.days if day.number <= 0 or day.nearest_weekday]
        weekdays = spans([day.number for day in self.weekdays if not day.nth], WEEKDAYS.__getitem__)
        weekdays += [f"the {ordinal(day.nth)} {WEEKDAYS[day.number]}" for day in self.weekdays if day.nth]
        months = _describe_months(self.months)
        if days and weekdays:
            joint = f"and on {listed(weekdays)}" if self.either else f"if it is {listed(weekdays, 'or')}"
            text = f"on {listed(days)} {joint}" + (f" in {months}" if months else "")
        elif days or any(day.nth for day in self.weekdays):
            text = f"on {listed(days or weekdays)} of {months or 'each month'}"
        else:
            text = (f"on {listed(weekdays)}" if weekdays else "every day") + (f" in {months}" if months else "")
        return f"{times} {text}" + (f" in {listed(spans(self.years, str))}" if self.years else "")

    def explain(self, day: date) -> NotDue | None:
        return None

    def placed(self, first: date, last: date) -> dict[object, date]:
        found: dict[object, date] = {}
        while (day := self.first_from(first)) and day <= last:
            found[day], first = day, day + _ONE_DAY
        return found


@lru_cache(maxsize=16_384)
def _matches(
    days: tuple[MonthDay, ...], weekdays: tuple[Weekday, ...], either: bool, first_weekday: int, length: int
) -> tuple[int, ...]:
    whole = range(1, length + 1)
    by_day = set() if days else set(whole)
    for number, nearest_weekday in days:
        day = number if number > 0 else length + number
        if day not in whole:
            continue
        weekday = (first_weekday + day - 1) % 7
        if nearest_weekday and weekday == 5:
            day += -1 if day > 1 else 2
        elif nearest_weekday and weekday == 6:
            day += 1 if day < length else -2
        by_day.add(day)
    by_weekday = set() if weekdays else set(whole)
    for number, nth in weekdays:
        each = whole[(number - first_weekday) % 7 :: 7]
        by_weekday.update(each if nth == 0 else each[-1:] if nth < 0 else each[nth - 1 : nth])
    return tuple(sorted(by_day | by_weekday if either else by_day & by_weekday))


def _describe_months(months: tuple[int, ...]) -> str:
    return listed(spans(months, lambda month: MONTHS[month - 1])) if months != ALL_MONTHS else ""


def _describe_day(day: MonthDay) -> str:
    if day.number == 0:
        return "the last weekday" if day.nearest_weekday else "the last day"
    name = f"the {ordinal(day.number if day.number > 0 else day.number - 1)}" + (" day" if day.number < 0 else "")
    return f"the weekday nearest {name}" if day.nearest_weekday else name


@dataclass(frozen=True, slots=True)
class Offset:
    """Other days, moved by a number of calendar days."""

    days: Days
    by: timedelta

    def first_from(self, day: date) -> date | None:
        found = self.days.first_from(day - self.by)
        return found and found + self.by

    def describe(self, times: str, repeats: bool) -> str:
        return self.days.describe(times, repeats)

    def explain(self, day: date) -> NotDue | None:
        return self.days.explain(day - self.by)

    def placed(self, first: date, last: date) -> dict[object, date]:
        return {meant: day + self.by for meant, day in self.days.placed(first, last).items()}


def _closed(calendar: Calendar, day: date, moved_to: date | None = None) -> Closed | None:
    name = calendar.closed_because(day)
    return None if name is None else Closed(day, name, moved_to)


@dataclass(frozen=True, slots=True)
class OpenDays:
    calendar: Calendar

    def first_from(self, day: date) -> date | None:
        return self.calendar.step(day - _ONE_DAY, 1)

    def describe(self, times: str, repeats: bool) -> str:
        return f"{times} on each open day"

    def explain(self, day: date) -> NotDue | None:
        return _closed(self.calendar, day)

    def placed(self, first: date, last: date) -> dict[object, date]:
        return {}  # Each open day means itself, so none moves.


@dataclass(frozen=True, slots=True)
class NthDays:
    """Days that are counted in a calendar's business months."""

    calendar: Calendar
    positions: tuple[int, ...]
    """From 1, or back from -1."""
    counting: Literal["open", "closed", "all"] | int = "open"
    """A number is a weekday."""
    months: tuple[int, ...] = ALL_MONTHS

    def first_from(self, day: date) -> date | None:
        last_year = min(max(day, self.calendar.last_listed).year + _PATIENCE_YEARS, LAST_YEAR)
        for index in range(self.calendar.months.index_of(day), (last_year + 1) * 12):
            if found := [each for each in self.in_month(index).values() if each >= day]:
                return min(found)
        return None

    def describe(self, times: str, repeats: bool) -> str:
        counting, months = self.counting, self.calendar.months
        noun = WEEKDAYS[counting] if isinstance(counting, int) else f"{counting} day".removeprefix("all ")
        which = _describe_months(self.months) or "each month"
        text = f"{times} on the {listed(map(ordinal, self.positions))} {noun} of {which}"
        if months.are_plain:
            return text
        start = ordinal(months.starts) + ("" if months.weekday is None else f" {WEEKDAYS[months.weekday]}")
        return f"{text}, which starts on the {start}" + " of the month before" * months.named_for_end

    def explain(self, day: date) -> NotDue | None:
        return _closed(self.calendar, day) if self.counting == "open" else None

    def placed(self, first: date, last: date) -> dict[object, date]:
        found: dict[object, date] = {}
        for index in range(self.calendar.months.index_of(first), self.calendar.months.index_of(last) + 1):
            with suppress(CalendarExhausted):
                found |= {(index, nth): day for nth, day in self.in_month(index).items()}
        return found

    def in_month(self, index: int) -> Mapping[int, date]:
        """Returns those of one business month, by position."""
        return _nth_days(self, index)

    def counts(self, day: date) -> bool:
        if isinstance(self.counting, int):
            return day.weekday() == self.counting
        return self.counting == "all" or self.calendar.is_open(day) == (self.counting == "open")


@lru_cache(maxsize=4096)
def _nth_days(days: NthDays, index: int) -> Mapping[int, date]:
    if index % 12 + 1 not in days.months:
        return {}
    # A business month may end in a year that the calendar does not know, so it counts no further than it must.
    needed = max(days.positions) if min(days.positions) > 0 else None
    among = list(islice(filter(days.counts, days.calendar.months.days(index)), needed))
    return {nth: among[nth - (nth > 0)] for nth in days.positions if abs(nth) <= len(among)}


@dataclass(frozen=True, slots=True)
class Dates:
    days: tuple[date, ...]
    """In order."""

    def first_from(self, day: date) -> date | None:
        index = bisect_left(self.days, day)
        return self.days[index] if index < len(self.days) else None

    def describe(self, times: str, repeats: bool) -> str:
        later = [counted(len(self.days) - 3, "later day")] * (len(self.days) > 3)
        return f"{times} on {listed([*map(str, self.days[:3]), *later])}"

    def explain(self, day: date) -> NotDue | None:
        return None

    def placed(self, first: date, last: date) -> dict[object, date]:
        return {day: day for day in self.days}


@dataclass(frozen=True, slots=True)
class Move:
    """`if_closed`, then `shift`. It keeps days in their order, which lets a search stop at the first hit."""

    calendar: Calendar
    if_closed: IfClosed = "skip"
    shift: int = 0
    if_closed_within: int | None = None
    shift_within: int | None = None
    """The most calendar days by which each of the two may move a day."""

    def apply(self, day: date, floor: date = date.min) -> date | None:
        """Where the day lands; None if it is skipped, is dropped or lands before `floor`."""
        target = self._without_limits(day, floor)
        return None if target is None or self.too_far(day) else target

    def too_far(self, day: date) -> TooFar | None:
        """Says which limit drops that day's firing, if one does."""
        if self.if_closed_within is None and self.shift_within is None:
            return None
        if (off_closed := Move(self.calendar, self.if_closed).apply(day)) is None:
            return None
        if self.if_closed_within is not None and abs(off_closed - day).days > self.if_closed_within:
            return TooFar(day, off_closed, "if_closed_within", self.if_closed_within)
        if self.shift_within is None or (target := self._without_limits(day, date.min)) is None:
            return None
        is_too_far = abs(target - off_closed).days > self.shift_within
        return TooFar(day, target, "shift_within", self.shift_within) if is_too_far else None

    def _without_limits(self, day: date, floor: date) -> date | None:
        count = self.shift
        if self.if_closed != "run" and not self.calendar.is_open(day):
            if self.if_closed == "skip":
                return None
            # The move and the shift as one walk from the closed day: against the shift, they share their first step.
            direction = 1 if self.if_closed == "next" else -1
            count = self.shift if self.shift * direction < 0 else self.shift + direction
        return self.calendar.step(day, count, floor)

    def describe(self) -> str:
        def within(days: int | None) -> str:
            return "" if days is None else f" within {counted(days, 'day')}"

        text = {"skip": ", except on closed days", "run": ""}.get(
            self.if_closed, f", or the {self.if_closed} open day{within(self.if_closed_within)} if that is closed"
        )
        if self.shift:
            text += f", moved {counted(abs(self.shift), 'open day')} {'earlier' if self.shift < 0 else 'later'}"
            text += "" if self.shift_within is None else f" if that is{within(self.shift_within)}"
        return text

    def explain(self, day: date) -> NotDue | None:
        target = self.apply(day)
        if target == day:
            return None
        return self.too_far(day) or _closed(self.calendar, day, target) or (Shifted(day, target) if target else None)


@dataclass(frozen=True, slots=True)
class MovedDays:
    pattern: Days
    move: Move
    years: int = 1
    """How many years one round of the pattern takes. It is `ENDS` for one that ends by itself."""

    def first_from(self, day: date) -> date | None:
        for source in self._sources(self._earliest_source(day)):
            if target := self.move.apply(source, floor=day):
                return target
        return None

    def _earliest_source(self, day: date) -> date:
        calendar = self.move.calendar
        reach = max(self.move.shift, 0) + (self.move.if_closed == "next")
        if not reach or day <= calendar.first_known:
            return day
        try:
            found = calendar.step(day, -reach, calendar.first_known)
        except CalendarExhausted as error:
            return error.day + _ONE_DAY
        return found or max(calendar.first_known, day - timedelta(days=366 * _PATIENCE_YEARS))

    def _sources(self, day: date) -> Iterator[date]:
        source = self.pattern.first_from(day)
        if source is None:
            return
        last_year = max(source, self.move.calendar.last_listed).year + _PATIENCE_YEARS * self.years + 1
        while source and source.year <= last_year:
            yield source
            source = self.pattern.first_from(source + _ONE_DAY)

    def describe(self, times: str, repeats: bool) -> str:
        return self.pattern.describe(times, repeats) + self.move.describe()

    def explain(self, day: date) -> NotDue | None:
        if self.pattern.first_from(day) != day:
            return self.pattern.explain(day)
        if self.move.shift and self.first_from(day) == day:
            return self.move.too_far(day)
        return self.move.explain(day)

    def placed(self, first: date, last: date) -> dict[object, date]:
        found: dict[object, date] = {}
        for meant, day in self.pattern.placed(first, last).items():
            with suppress(CalendarExhausted):
                if target := self.move.apply(day):
                    found[meant] = target
        return found
