"""When a trigger fires: its kind's rule, inside its periods and outside its exclusions."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.timing.calendars import Calendar, CalendarExhausted
from jobnet.timing.clock_changes import day_of
from jobnet.timing.daily import DailySteps, format_clock
from jobnet.timing.hints import listed
from jobnet.timing.instants import DAY, LAST_YEAR, Instant, format_time, local_date
from jobnet.timing.rules import Firing, OnEvents, Rule
from jobnet.timing.since_success import SinceSuccess

__all__ = ["Calendar", "CalendarExhausted", "Firing", "PlanPeriod", "Schedule"]

_DAWN = day_of(date(1000, 1, 1)) * DAY
_DUSK = day_of(date(LAST_YEAR + 1, 1, 2)) * DAY


class PlanPeriod(NamedTuple):
    name: str
    begins: Instant | None
    ends: Instant | None


class Schedule:
    """Holds no state of any one trigger, so triggers with the same timing share one."""

    __slots__ = (
        *("_exclusion", "_patience", "_periods", "_plan", "_replaced_by", "_rule"),
        *("begins", "calendar", "enabled", "ends", "zone"),
    )

    def __init__(
        self,
        rule: Rule,
        zone: ZoneInfo,
        *,
        enabled: bool = True,
        begins: Instant | None = None,
        ends: Instant | None = None,
        exclusion: DailySteps | None = None,
        calendar: Calendar | None = None,
        plan: PlanPeriod | None = None,
        replaced_by: Sequence[PlanPeriod] = (),
    ) -> None:
        """It is active only during `plan`, if it belongs to one, and never during the plans of `replaced_by`."""
        self.zone = zone
        self.enabled = enabled
        self.begins = begins
        self.ends = ends
        self.calendar = calendar
        self._rule = rule
        self._exclusion = exclusion
        self._patience = rule.patience(exclusion) if exclusion else 0
        self._plan = plan
        self._replaced_by = replaced_by
        self._periods = self._active_periods() if enabled else ()

    def _active_periods(self) -> tuple[tuple[Instant, Instant], ...]:
        start, end = _bounds(self.begins, self.ends)
        if not self._plan and not self._replaced_by and start < end:
            return ((start, end),)
        if self._plan:
            plan_start, plan_end = _bounds(self._plan.begins, self._plan.ends)
            start, end = max(start, plan_start), min(end, plan_end)
        periods = []
        for gap_start, gap_end in sorted(_bounds(plan.begins, plan.ends) for plan in self._replaced_by):
            periods.append((start, min(end, gap_start)))
            start = max(start, gap_end)
        periods.append((start, end))
        return tuple(period for period in periods if period[0] < period[1])

    def next_after(self, after: Instant, origin: Instant = 0) -> Firing | None:
        """The first firing later than `after`. `origin` starts the grid of an `every` that has no `begins`."""
        for start, end in self._periods:
            if after + 1 >= end:
                continue
            try:
                firing = self._next_before(max(after, start - 1), end, origin)
            except CalendarExhausted as error:
                if error.day <= local_date(end - 1, self.zone):
                    raise
                continue
            if firing:
                return firing
        return None

    def _next_before(self, after: Instant, end: Instant, origin: Instant) -> Firing | None:
        for _ in range(self._patience + 1):
            firing = self._rule.next_after(after, origin)
            if firing is None or firing.at >= end:
                return None
            if self._exclusion is None or (until := self.excluded_until(firing.at)) is None:
                return firing
            after = until - 1
        return None

    def due_after(self, last_success: Instant) -> Instant:
        """When the period of a `since_success` trigger has passed."""
        if not isinstance(self._rule, SinceSuccess):
            raise TypeError("only a since_success trigger counts from a success")
        return self._rule.due_after(last_success)

    def covers(self, instant: Instant) -> bool:
        return any(start <= instant < end for start, end in self._periods)

    def excluded_until(self, instant: Instant) -> Instant | None:
        if self._exclusion is None or not self._exclusion.at(instant):
            return None
        return self._exclusion.next_change(instant)

    def next_exclusion(self, instant: Instant) -> Instant | None:
        """The first start of an exclusion later than `instant`."""
        if self._exclusion is None:
            return None
        return self._exclusion.next_change(self.excluded_until(instant) or instant)

    def describe(self) -> str:
        text = self._rule.describe()
        if self._exclusion:
            text += f", outside {listed(_ranges(self._exclusion))}"
        if self.begins is not None:
            text += f", from {self._short(self.begins)}"
        if self.ends is not None:
            text += f"{',' if self.begins is None else ''} until {self._short(self.ends)}"
        if self._plan:
            text += f", in plan {self._plan.name}"
        if not isinstance(self._rule, OnEvents) or self._exclusion or (self.begins, self.ends) != (None, None):
            text += f" ({self.zone.key})"
        return text if self.enabled else f"{text}, disabled"

    def explain(self, instant: Instant) -> str | None:
        """Why nothing is due then, as a clause. None if it is merely not one of the trigger's times."""
        if not self.enabled:
            return "it is disabled"
        bounded = [("it", self.begins, self.ends)]
        if self._plan:
            bounded.append((f"its plan {self._plan.name}", self._plan.begins, self._plan.ends))
        for subject, begins, ends in bounded:
            if begins is not None and instant < begins:
                return f"that is outside its period: {subject} begins at {format_time(begins, self.zone)}"
            if ends is not None and instant >= ends:
                return f"that is outside its period: {subject} ends at {format_time(ends, self.zone)}"
        for plan in self._replaced_by:
            start, end = _bounds(plan.begins, plan.ends)
            if start <= instant < end:
                return f"the plan {plan.name} replaces it then"
        try:
            if clause := self._rule.explain(instant):
                return clause
        except CalendarExhausted as error:
            return str(error)
        if (until := self.excluded_until(instant)) is not None:
            return f"it is inside an exclusion (exclude) until {format_time(until, self.zone)}"
        return None

    def _short(self, instant: Instant) -> str:
        return format_time(instant, self.zone).rpartition(" ")[0].removesuffix(":00")


def _bounds(begins: Instant | None, ends: Instant | None) -> tuple[Instant, Instant]:
    return _DAWN if begins is None else begins, _DUSK if ends is None else ends


def _ranges(exclusion: DailySteps) -> list[str]:
    steps = list(zip(exclusion.edges, exclusion.values, strict=True))
    if steps[0][1] == steps[-1][1]:
        del steps[0]  # midnight is no edge of a range that crosses it
    return [
        f"{format_clock(edge)}-{format_clock(steps[(index + 1) % len(steps)][0])}"
        for index, (edge, excluded) in enumerate(steps)
        if excluded
    ]
