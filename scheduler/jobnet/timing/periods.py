"""Business dates, and the periods of triggers and plans."""

from datetime import date, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.timing.clock_changes import DAY_SECONDS, date_of, day_of, first_reaching, latest_wall
from jobnet.timing.instants import DAY, LAST_YEAR, SECOND, Instant, bare_date, parse_time

ONE_DAY = timedelta(days=1)
DAWN = day_of(date(1000, 1, 1)) * DAY
DUSK = day_of(date(LAST_YEAR + 1, 1, 3)) * DAY
"""Earlier and later than any firing."""


class BusinessDay(NamedTuple):
    """Where one business date ends and the next begins."""

    zone: ZoneInfo
    starts: int = 0
    """`day_starts`, in seconds since midnight."""

    def date_at(self, instant: Instant) -> date:
        """It never goes back, even if the boundary lies in an hour that repeats."""
        return date_of((latest_wall(instant // SECOND, self.zone) - self.starts) // DAY_SECONDS)

    def time_on(self, day: date, second: int) -> Instant:
        """A time of that business date, which may pass 24:00."""
        return first_reaching(day_of(day) * DAY_SECONDS + second, self.zone) * SECOND

    def start_of(self, day: date) -> Instant:
        return self.time_on(day, self.starts)

    def end_of(self, day: date) -> Instant:
        return self.start_of(day + ONE_DAY)


class Period(NamedTuple):
    """An end that was written as a bare date is a business date, and has its instant only as an approximation."""

    begins: Instant | None = None
    ends: Instant | None = None
    first: date | None = None
    last: date | None = None
    plan: str | None = None

    @classmethod
    def parse(cls, begins: str | None, ends: str | None, day: BusinessDay, plan: str | None = None) -> "Period":
        first, last = bare_date(begins) if begins else None, bare_date(ends) if ends else None
        return cls(
            day.start_of(first) if first else parse_time(begins, day.zone) if begins else None,
            day.end_of(last) if last else parse_time(ends, day.zone) if ends else None,
            first,
            last,
            plan,
        )

    def has_begun(self, at: Instant, business_date: date) -> bool:
        return business_date >= self.first if self.first else self.begins is None or at >= self.begins

    def has_ended(self, at: Instant, business_date: date) -> bool:
        return business_date > self.last if self.last else self.ends is not None and at >= self.ends

    def holds(self, at: Instant, business_date: date) -> bool:
        return self.has_begun(at, business_date) and not self.has_ended(at, business_date)

    def start_for(self, day: BusinessDay, delay: int = 0) -> Instant:
        """For a trigger whose dates follow `day`. `delay` is added if it is a date."""
        return day.start_of(self.first) + delay if self.first else DAWN if self.begins is None else self.begins

    def end_for(self, day: BusinessDay, delay: int = 0) -> Instant:
        return day.end_of(self.last) + delay if self.last else DUSK if self.ends is None else self.ends


ALWAYS = Period()
