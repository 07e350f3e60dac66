"""Where months begin. A month's *index* is its year times 12, plus its number counted from 0."""

from calendar import monthrange
from datetime import date, timedelta
from typing import NamedTuple


class Months(NamedTuple):
    """Business months. As it stands, they are those of the wall calendar."""

    starts: int = 1
    """The day of the month, or which of its `weekday`s. A month that is too short for the day takes its last."""
    weekday: int | None = None
    """0 is Monday."""
    named_for_end: bool = False

    @property
    def are_plain(self) -> bool:
        return self.starts == 1 and self.weekday is None

    def first_day(self, index: int) -> date:
        year, month = divmod(index - (self.named_for_end and not self.are_plain), 12)
        first_weekday, length = monthrange(year, month + 1)
        if self.weekday is None:
            return date(year, month + 1, min(self.starts, length))
        return date(year, month + 1, (self.weekday - first_weekday) % 7 + 7 * self.starts - 6)

    def days(self, index: int) -> list[date]:
        first = self.first_day(index)
        return [first + timedelta(days) for days in range((self.first_day(index + 1) - first).days)]

    def index_of(self, day: date) -> int:
        plain = day.year * 12 + day.month - 1
        return next(index for index in (plain + 1, plain, plain - 1) if self.first_day(index) <= day)


PLAIN_MONTHS = Months()
