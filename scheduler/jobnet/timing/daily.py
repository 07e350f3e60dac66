"""Times of day, ranges of them, and values that follow the local clock."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from jobnet.errors import BadInput
from jobnet.timing.clock_changes import DAY_SECONDS, change_near, wall_at
from jobnet.timing.hints import quoted
from jobnet.timing.instants import SECOND, Instant

_CLOCK = re.compile(r"(\d\d?):([0-5]\d)(?::([0-5]\d))?", re.ASCII)


def parse_clock(text: str, *, hours: int = 24) -> int:
    """Seconds since midnight, under `hours` hours."""
    match = _CLOCK.fullmatch(text.strip())
    if not match or int(match[1]) >= hours:
        raise BadInput(f"{quoted(text)} is not a time of day from 00:00 to {hours - 1}:59")
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0)


def format_clock(second: int) -> str:
    return f"{second // 3600:02}:{second // 60 % 60:02}" + (f":{second % 60:02}" if second % 60 else "")


def parse_range(text: str) -> tuple[int, int]:
    """The start and end of `22:00-06:00`. They are equal for the whole day."""
    parts = re.split("[-\N{EN DASH}]", text)
    if len(parts) != 2:
        raise BadInput(f"{quoted(text)} is not a range of the day such as 22:00-06:00")
    start, end = (0 if part.strip() in ("24:00", "24:00:00") else parse_clock(part) for part in parts)
    return start, end


@dataclass(frozen=True, slots=True)
class Times:
    """Seconds since midnight: each of `starts` plus each of `seconds`, both sorted. They may pass 24:00."""

    starts: tuple[int, ...]
    seconds: tuple[int, ...] = (0,)

    def first_from(self, second: int) -> int | None:
        index = bisect_left(self.starts, second - self.seconds[-1])
        if index == len(self.starts):
            return None
        start = self.starts[index]
        return start + self.seconds[bisect_left(self.seconds, second - start)]


class DailySteps:
    """A number that depends on what the local clock shows."""

    __slots__ = ("edges", "values", "zone")

    def __init__(self, ranges: Iterable[tuple[int, int, int]], otherwise: int, zone: ZoneInfo) -> None:
        """Each range is a start, an end and a value. A later one wins."""
        latest_first = list(ranges)[::-1]
        self.zone = zone
        self.edges: list[int] = []
        self.values: list[int] = []
        for edge in sorted({0, *(second for start, end, _ in latest_first for second in (start, end))}):
            holding = (
                value
                for start, end, value in latest_first
                if start == end or (edge - start) % DAY_SECONDS < (end - start) % DAY_SECONDS
            )
            value = next(holding, otherwise)
            if not self.values or value != self.values[-1]:
                self.edges.append(edge)
                self.values.append(value)

    def at_clock(self, wall: int) -> int:
        return self.values[bisect_right(self.edges, wall % DAY_SECONDS) - 1]

    def at(self, instant: Instant) -> int:
        return self.at_clock(wall_at(instant // SECOND, self.zone))

    def next_change(self, instant: Instant) -> Instant | None:
        if len(self.values) == 1:
            return None
        second, value = instant // SECOND, self.at(instant)
        while True:
            clock = wall_at(second, self.zone) % DAY_SECONDS
            index = bisect_right(self.edges, clock)
            edge = second - clock + (self.edges[index] if index < len(self.edges) else DAY_SECONDS)
            change = change_near(self.zone, second // DAY_SECONDS)[0]
            second = change if second < change < edge else edge
            if self.at(second * SECOND) != value:
                return second * SECOND


def parse_exclusion(ranges: Iterable[str], zone: ZoneInfo) -> DailySteps:
    """1 inside the ranges and 0 outside."""
    steps = DailySteps(((*parse_range(text), 1) for text in ranges), 0, zone)
    if 0 not in steps.values:
        raise BadInput("exclude covers the whole day; to stop the trigger, write enabled: false")
    return steps
