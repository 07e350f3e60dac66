"""The occurrences that a change of calendar moves.

An occurrence is what a trigger means before a calendar places it: the last open day of March at 22:00, or the 25th
before `if_closed` and `shift`. Several may share one firing.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant
from jobnet.timing.rules import Occurrence, Placing
from jobnet.timing.schedule import Schedule

REACH = timedelta(days=600)
"""Around today. The longest `shift` spans less."""


class Moved(NamedTuple):
    """A firing under the new calendar, whose occurrences are not those that its time had."""

    to: Occurrence
    was: tuple[Occurrence | None, ...]
    """For each of them its former firing, if it had one."""


@lru_cache(maxsize=256)
def moved(old: Schedule, new: Schedule, today: date) -> list[Moved]:
    """In order of time. There are none unless the two differ in their calendars alone."""
    if old.meaning != new.meaning or old.calendar is new.calendar:
        return []
    old, new, period = old.without({}), new.without({}), (today - REACH, today + REACH)
    pairs = zip(old.placings(*period), new.placings(*period), strict=False)
    return sorted(
        (each for before, after in pairs for each in _moved(old, new, before, after)), key=lambda each: each.to
    )


def _moved(old: Schedule, new: Schedule, before: Placing, after: Placing) -> Iterator[Moved]:
    changed = {place for _, place in before.places.items() ^ after.places.items()}
    sources: dict[Any, list[Any]] = defaultdict(list)
    for meant, place in after.places.items():
        if place in changed:
            sources[place].append(before.places.get(meant))
    for place, formers in sources.items():
        times = [None if each is None else before.times_at(each) for each in formers]
        for index, at in enumerate(after.times_at(place)):
            if to := _firing(new, at):
                yield Moved(to, tuple(_firing(old, each[index]) if each else None for each in times))


def _firing(schedule: Schedule, at: Instant) -> Occurrence | None:
    """A period or an exclusion may leave that time out."""
    with suppress(CalendarExhausted):
        return next(schedule.between(at, at + 1), None)
    return None
