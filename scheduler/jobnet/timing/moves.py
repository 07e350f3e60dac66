"""The occurrences that a change of calendar moves.

An occurrence is what a trigger means before a calendar places it: the last open day of March at 22:00, or the 25th
before `if_closed` and `shift`. Several may share one firing.
"""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

from jobnet.timing.periods import DUSK
from jobnet.timing.rules import Occurrence, Placing
from jobnet.timing.schedule import Schedule

REACH = timedelta(days=600)
"""Around today. The longest `shift` spans less."""


class Moved(NamedTuple):
    """A firing under the new calendar, whose occurrences are not those that its time had."""

    to: Occurrence | None
    """None for occurrences that are left with no firing."""
    was: dict[str, Occurrence | None]
    """By a name for each of them that no calendar changes, its former firing, if it had one."""


@lru_cache(maxsize=256)
def moved(old: Schedule, new: Schedule, today: date) -> list[Moved]:
    """In order of time. There are none unless the two differ in their calendars alone."""
    if old.meaning != new.meaning or old.calendar is new.calendar:
        return []
    old, new, period = old.without({}).below({}), new.without({}).below({}), (today - REACH, today + REACH)
    pairs = zip(old.placings(*period), new.placings(*period), strict=False)
    found = (each for part, (before, after) in enumerate(pairs) for each in _moved(old, new, part, before, after))
    return sorted(found, key=lambda each: each.to.at if each.to else DUSK)


def _moved(old: Schedule, new: Schedule, part: int, before: Placing, after: Placing) -> Iterator[Moved]:
    def former(meant: object, index: int) -> Occurrence | None:
        return old.firing_at(times_at(before.places[meant])[index]) if meant in before.places else None

    times_at = cache(before.times_at)
    changed = {place for _, place in before.places.items() ^ after.places.items()}
    sources: dict[Any, list[Any]] = defaultdict(list)
    for meant, place in after.places.items():
        if place in changed:
            sources[place].append(meant)
    for place, sharing in sources.items():
        for index, at in enumerate(after.times_at(place)):
            yield Moved(new.firing_at(at), {f"{part} {meant} {index}": former(meant, index) for meant in sharing})
    for meant, place in before.places.items():
        # One that was on the day it means, and is skipped, can come back only there.
        if meant not in after.places and meant != place:
            yield Moved(
                None, {f"{part} {meant} {index}": former(meant, index) for index in range(len(times_at(place)))}
            )
