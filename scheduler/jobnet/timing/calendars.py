"""Which days are open."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from jobnet.errors import BadInput
from jobnet.timing.hints import hint, listed, quoted
from jobnet.timing.instants import FIRST_YEAR, LAST_YEAR
from jobnet.timing.months import PLAIN_MONTHS, Months

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


class CalendarExhausted(BadInput):
    """A calendar was asked about a year whose holidays it does not know."""

    day: date = date.min


class UnknownCategory(BadInput):
    """The place is known, and has no such category of holidays."""


class HolidayYear(NamedTuple):
    holidays: dict[date, str]
    make_up_days: frozenset[date]
    """Weekend days that are worked in return for a day off."""


class Holidays:
    """The holidays of one country, region or market, from the `holidays` package."""

    def __init__(self, place: str, categories: tuple[str, ...]) -> None:
        import holidays
        from holidays.registry import COUNTRIES, FINANCIAL

        entities = {name.upper(): names for names in (*FINANCIAL.values(), *COUNTRIES.values()) for name in names}
        code, _, region = (part.strip() for part in place.upper().partition("-"))
        if (names := entities.get(code.replace(" ", ""))) is None:
            advice = hint(code, entities) or "; write a code such as JP, US-NY or XNYS"
            raise BadInput(f"no holidays are known for {quoted(place)}{advice}")
        self._entity = getattr(holidays, names[1])
        known = self._entity()
        regions = {name.upper(): name for name in (*known.subdivisions_aliases, *known.subdivisions)}
        if region and region not in regions:
            advice = hint(f"{code}-{region}", (f"{code}-{name}" for name in regions.values()))
            raise BadInput(f"{code} has no region {quoted(region)}{advice}")
        for category in categories:
            if category not in known.supported_categories:
                offered = listed(known.supported_categories)
                advice = hint(category, known.supported_categories)
                raise UnknownCategory(f"{code} has no holiday category {quoted(category)}, only {offered}{advice}")
        self.place = place
        self.years: tuple[int, int] = (known.start_year, known.end_year)
        self._options: dict[str, Any] = {
            "subdiv": regions.get(region),
            # The other categories hold only their extra days: Japan's "bank" alone would open on public holidays.
            "categories": {known.default_category, *categories},
            # Left to itself the package follows the machine's locale.
            "language": "en_US" if "en_US" in known.supported_languages else known.default_language,
        }
        self._by_year: dict[int, HolidayYear | None] = {}
        self._region = self._entity(expand=False, **self._options)

    def is_weekend(self, day: date) -> bool:
        """By date, since countries have moved their weekends."""
        return bool(self._region.is_weekend(day))

    def in_year(self, year: int) -> HolidayYear | None:
        """None if the package warns that its tables for that year are incomplete, as it does for lunar holidays."""
        if year not in self._by_year:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                found = self._entity(years=year, expand=False, **self._options)
            days = HolidayYear(dict(found), frozenset(filter(found.is_weekend, found.weekend_workdays)))
            self._by_year[year] = None if any("available only" in str(each.message) for each in caught) else days
        return self._by_year[year]


@lru_cache(maxsize=256)
def holidays_of(place: str, categories: tuple[str, ...] = ()) -> Holidays:
    return Holidays(place, categories)


class Calendar:
    def __init__(
        self,
        *,
        holidays: Holidays | None = None,
        weekend: Iterable[int] | None = None,
        closed: Mapping[date, str] | None = None,
        opened: Iterable[date] = (),
        years: tuple[int, int] | None = None,
        months: Months = PLAIN_MONTHS,
    ) -> None:
        """`closed` gives each date's name, or an empty one. `years` are the first and last that it is complete for.

        Without a `weekend` it is that of the holidays' place, make-up working days included, else Saturday and Sunday.
        """
        self._holidays = holidays
        self._local_weekend = weekend is None
        self._weekend = frozenset((5, 6) if weekend is None else weekend)
        self._closed = closed or {}
        self._opened = frozenset(opened)
        self._opened_in_order = sorted(self._opened)
        self._years = years
        self.months = months
        self.first_known = date(max(years[0] if years else 1, holidays.years[0] if holidays else 1), 1, 1)
        self.last_listed = max((*self._closed, *self._opened), default=date.min)

    def is_open(self, day: date) -> bool:
        return self.closed_because(day) is None

    def closed_because(self, day: date) -> str | None:
        """The holiday's name, `listed as closed` or the weekday's name; None for an open day."""
        if day in self._opened:
            return None
        if day in self._closed:
            return self._closed[day] or "listed as closed"
        if self._years and not self._years[0] <= day.year <= self._years[1]:
            first, last = self._years
            known = f"the year {first}" if first == last else f"the years {first} to {last}"
            advice = "give the trigger a later begins" if day.year < first else "apply again with a newer file"
            raise _exhausted(day, f"its file covers only {known}; {advice}")
        if self._holidays:
            first, last = self._holidays.years
            year = self._holidays.in_year(day.year) if first <= day.year <= last else None
            if year is None:
                raise _exhausted(day, f"the holidays of {self._holidays.place} are not known for {day.year}")
            if self._local_weekend and day in year.make_up_days:
                return None
            if day in year.holidays:
                return year.holidays[day]
            if self._local_weekend:
                return WEEKDAYS[day.weekday()] if self._holidays.is_weekend(day) else None
        return WEEKDAYS[day.weekday()] if day.weekday() in self._weekend else None

    def step(self, day: date, count: int, floor: date = date(FIRST_YEAR, 1, 1)) -> date | None:
        """The open day that is `count` open days away. None if there is none, or it lies before `floor`."""
        if len(self._weekend) == 7 and count:
            days = self._opened_in_order
            index = bisect_right(days, day) + count - 1 if count > 0 else bisect_left(days, day) + count
            return days[index] if 0 <= index < len(days) and days[index] >= floor else None
        one = timedelta(days=1 if count > 0 else -1)
        remaining = abs(count)
        while remaining:
            day += one
            if (count < 0 and day < floor) or day.year > LAST_YEAR:
                return None
            remaining -= self.is_open(day)
        return day if day >= floor else None


def _exhausted(day: date, cause: str) -> CalendarExhausted:
    error = CalendarExhausted(f"the calendar has run out of known years and cannot say whether {day} is open: {cause}")
    error.day = day
    return error
