"""Wall clocks as arithmetic.

Everything here is in whole seconds. A *wall* time counts them from 1970-01-01 00:00 on the local clock, and a *day*
counts days from that date. No zone changes its offset twice in five days, so one change describes any neighbourhood.
"""

from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

DAY_SECONDS = 86_400
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_ORDINAL = EPOCH.toordinal()


def day_of(when: date) -> int:
    return when.toordinal() - _EPOCH_ORDINAL


def date_of(day: int) -> date:
    return date.fromordinal(day + _EPOCH_ORDINAL)


def _offset(zone: ZoneInfo, second: int) -> int:
    offset = (EPOCH + timedelta(seconds=second)).astimezone(zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0


@lru_cache(maxsize=16_384)
def change_near(zone: ZoneInfo, day: int) -> tuple[int, int, int]:
    """When the offset changes within two days of `day`, the offset before, and the one after (equal if it does not)."""
    low, high = (day - 2) * DAY_SECONDS, (day + 3) * DAY_SECONDS
    before, after = _offset(zone, low), _offset(zone, high)
    if before == after:
        return low, before, after
    while high - low > 1:
        middle = (low + high) // 2
        if _offset(zone, middle) == before:
            low = middle
        else:
            high = middle
    return high, before, after


def wall_at(second: int, zone: ZoneInfo) -> int:
    change, before, after = change_near(zone, second // DAY_SECONDS)
    return second + (before if second < change else after)


def latest_wall(second: int, zone: ZoneInfo) -> int:
    """The furthest that the clock has come by then, which is ahead of what it shows while an hour repeats."""
    change, before, after = change_near(zone, second // DAY_SECONDS)
    return second + before if second < change else max(second + after, change + before - 1)


def first_reaching(wall: int, zone: ZoneInfo) -> int:
    """When the clock first shows `wall`, or jumps over it."""
    change, before, after = change_near(zone, wall // DAY_SECONDS)
    return wall - before if wall - before < change else max(wall - after, change)
