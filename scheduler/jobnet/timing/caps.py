"""A node's job cap by time of day."""

import re
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from jobnet.errors import BadInput
from jobnet.timing.clock_changes import DAY_SECONDS
from jobnet.timing.daily import DailySteps, format_clock, parse_range
from jobnet.timing.hints import quoted
from jobnet.timing.instants import Instant

_STEP = 30 * 60
_GAP = -1
_NUMBER = re.compile(r"[0-9]{1,9}")


@dataclass(frozen=True, slots=True)
class JobCap:
    steps: DailySteps
    peak: int

    @classmethod
    def parse(cls, spec: str, zone: ZoneInfo) -> "JobCap":
        """Read a number, or ranges such as `08:00-18:00=2,18:00-08:00=10`."""
        if _NUMBER.fullmatch(spec.strip()):
            return cls(DailySteps((), int(spec), zone), int(spec))
        steps = DailySteps(map(_parse_part, spec.strip(", ").split(",")), _GAP, zone)
        if _GAP in steps.values:
            raise BadInput(f"the job cap leaves a gap: add {_last_gap(steps)}=0 if no jobs may run then")
        return cls(steps, max(steps.values))

    def at(self, instant: Instant) -> int:
        return self.peak if len(self.steps.values) == 1 else self.steps.at(instant)

    def next_change(self, instant: Instant) -> Instant | None:
        return self.steps.next_change(instant)


def _parse_part(part: str) -> tuple[int, int, int]:
    times, equals, cap = part.partition("=")
    if not equals or not _NUMBER.fullmatch(cap.strip()):
        raise BadInput(f"{quoted(part)} is not a job cap: write a number, or ranges like 08:00-18:00=2,18:00-08:00=10")
    start, end = parse_range(times)
    if start % _STEP or end % _STEP:
        raise BadInput(f"the job cap {quoted(part)} is not in 30-minute steps")
    return start, end, int(cap)


def _last_gap(steps: DailySteps) -> str:
    index = max(index for index, value in enumerate(steps.values) if value == _GAP)
    end = [*steps.edges, DAY_SECONDS][index + 1]
    if end == DAY_SECONDS:
        end = steps.edges[1] if steps.values[0] == _GAP else 0
    return f"{format_clock(steps.edges[index])}-{format_clock(end)}"
