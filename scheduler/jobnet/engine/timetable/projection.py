"""A trigger's firings, from its definition and its cursor. Nothing else works them out.

The scheduler makes the first firing of `ahead` once it is due. `next`, `list`, the month view, `why` and backfill read
the same projection, so they cannot disagree with it. Like `forecast`, it expects that runs to come start on time and
succeed.
"""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import takewhile
from math import inf
from typing import NamedTuple

from jobnet.definitions.compiled import Trigger
from jobnet.engine.records import Cursor, Gap, Override, Success, Window, move_of, pausing, skip_of
from jobnet.engine.timetable import omissions
from jobnet.engine.timetable.cursors import gap_over, jitter_of
from jobnet.engine.timetable.omissions import Omission
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN, DUSK
from jobnet.timing.rules import Occurrence


class Firing(NamedTuple):
    at: Instant
    """Its nominal time, which with the trigger's key is its identity."""
    business_date: date
    due_at: Instant
    """When its run is made: `at` plus jitter."""
    moved_from: Instant | None = None
    """If an operator has moved it, this is its nominal time, and `at` is the new one."""


def run_key(trigger_key: str, at: Instant) -> str:
    """Unique among a jobnet's runs, so a firing has one run whoever makes it."""
    return f"firing:{trigger_key}:{at}"


def origin_for(trigger: Trigger, since: Instant, begins: Instant) -> Instant:
    """The grid of an `every` starts at the apply. This carries it back to cover `begins`."""
    if trigger.kind != "every" or since <= begins:
        return since
    return since + (begins - since) // trigger.schedule.interval * trigger.schedule.interval


@dataclass(slots=True)
class Projection:
    trigger: Trigger
    cursor: Cursor
    now: Instant
    success: Success | None = None
    """The jobnet's last. Only `since_success` needs it."""
    live: Success | None = None
    """The jobnet's latest run that has yet to end, likewise."""
    past_gaps: Sequence[Gap] = ()
    """Pauses that the cursor has passed and forgotten, for questions about the past."""
    overrides: Mapping[str, Sequence[Override]] = field(default_factory=dict)
    """The jobnet's, by date. The scheduler gives neither these nor `windows`: it stops at each time, and asks then."""
    windows: Sequence[Window] = ()
    lock: str | None = None
    """For `since_success`: the value whose runs alone count."""

    @property
    def gaps(self) -> Sequence[Gap]:
        return (*self.cursor.gaps, *pausing(self.windows, self.trigger.name)) if self.windows else self.cursor.gaps

    @property
    def is_paused(self) -> bool:
        mine = (each for each in self.windows if each.trigger in (None, self.trigger.name))
        return bool(self.cursor.pauses) or any(each.holds(self.now, self.now) for each in mine)

    def ahead(self, begins: Instant = DAWN) -> Iterator[Firing]:
        """The firings from `begins` on that the scheduler has yet to make. It may raise `CalendarExhausted`."""
        if not self.overrides:
            return self._unchanged(begins)
        own = (each for each in self._unchanged(begins) if not self._override_of(each))
        return heapq.merge(own, sorted(each for each in self.moved() if each.at >= begins), key=lambda each: each.at)

    def _override_of(self, firing: Firing) -> Override | None:
        overrides, name = self.overrides.get(firing.business_date.isoformat(), ()), self.trigger.name
        return skip_of(overrides, name, firing.at) or move_of(overrides, name, firing.at)

    def moved(self) -> Iterator[Firing]:
        """Yields the firings that operators have moved and that are yet to be made, each at its new time."""
        for day, overrides in self.overrides.items() if not (self.cursor.retired or self.cursor.error) else ():
            for each in overrides:
                if not each.firings or each.due_at is None or (firing := each.firings[-1]).key != self.cursor.key:
                    continue
                if not (gap_over(self.gaps, each.due_at, each.due_at) or skip_of(overrides, firing.trigger, firing.at)):
                    yield Firing(each.due_at, date.fromisoformat(day), each.due_at, firing.at)

    def _unchanged(self, begins: Instant) -> Iterator[Firing]:
        if self.cursor.error:
            return
        if self.trigger.kind == "since_success":
            if (firing := self._next_look()) and firing.at >= begins:
                yield firing
        elif self.trigger.kind == "every":
            yield from self._repeats(begins)
        elif self.cursor.next_at is not None:
            after = max(self.cursor.next_at, begins) - 1
            while firing := self._next(after):
                yield firing
                after = firing.at

    def coming(self, begins: Instant = DAWN) -> Iterator[Firing]:
        """As `ahead`, without those that are overdue."""
        return self.ahead(max(begins, self.now - jitter_of(self.cursor, self.trigger)))

    def coming_on(self, day: date) -> Iterator[Firing]:
        begins, ends = self.trigger.schedule.span_of(day)
        own = self._unchanged(max(begins, self.now - jitter_of(self.cursor, self.trigger)))
        within = takewhile(lambda each: each.at < ends, own if ends > self.now else ())
        firings = heapq.merge(
            (each for each in within if not self._override_of(each)),
            sorted(each for each in self.moved() if each.at >= self.now),
            key=lambda each: each.at,
        )
        try:
            yield from (each for each in firings if each.business_date == day)
        except CalendarExhausted as error:
            if error.day <= day:
                raise

    def is_handled(self, at: Instant) -> bool:
        """Whether the scheduler is past that time: it has made a run for it, or never will."""
        cursor = self.cursor
        if cursor.next_at is not None:
            return at < min(cursor.next_at, self.now + 1)
        return at <= (cursor.last_at or DAWN) if cursor.awaits_run else at <= self.now

    def judge(self, times: Iterable[Occurrence]) -> Iterator[tuple[Firing, Omission | None]]:
        """Some of the schedule's times, in order, each with the reason why it makes no run if it does not.

        For a time that is handled, None only says that the cursor knows of no reason. If that time has no run,
        `why_no_run` tells the rest.
        """
        jitter = jitter_of(self.cursor, self.trigger)
        made: Iterator[Firing] | None = None
        following = DAWN
        for at, business_date in times:
            if made is None:
                made = self._unchanged(at)
            try:
                while following < at:
                    following = next((each.at for each in made), DUSK)
            except CalendarExhausted:
                following = DUSK
            firing = Firing(at, business_date, at + jitter)
            if self.overrides and (override := self._override_of(firing)):
                yield firing, omissions.Overridden(override)
            else:
                yield firing, None if at == following else self._omission(firing, following)

    def why_no_run(self, firing: Firing, success_then: Success | None, pruned_until: Instant | None) -> Omission:
        """For a time that is handled, has no omission and has no run."""
        if self.trigger.kind == "since_success" and (recent := self._recent(firing.at, success_then)):
            return recent
        passes_over = self.trigger.kind in ("every", "since_success")
        return omissions.PassedOver() if passes_over and firing.at >= (pruned_until or DAWN) else omissions.Pruned()

    def _omission(self, firing: Firing, following: Instant) -> Omission | None:
        cursor, trigger = self.cursor, self.trigger
        is_later = firing.at > (cursor.last_at or DAWN)
        if firing.at < cursor.since:
            return omissions.NotApplied(cursor.since)
        if trigger.count is not None and cursor.count >= trigger.count and is_later:
            return omissions.CountUsed(trigger.count)
        if gap := gap_over((*self.past_gaps, *self.gaps), firing.at, firing.due_at):
            return omissions.Paused(gap)
        if cursor.error and is_later:
            return omissions.SetAside(cursor.error)
        if self.is_handled(firing.at):
            return None
        if trigger.kind == "since_success":
            if (first := self._next_look()) and first.at < firing.at:
                return omissions.AfterAnotherRun(first.at)
            return self._recent(firing.at, self.live, self.success) or omissions.PassedOver()
        if trigger.count is not None and following == DUSK and firing.at > self.now:
            return omissions.CountUsed(trigger.count)
        return omissions.PassedOver()

    def _next(self, after: Instant) -> Firing | None:
        """The first of its times that no pause takes. One does so at any moment until the run is made."""
        cursor = self.cursor
        jitter = jitter_of(cursor, self.trigger)
        while found := self.trigger.schedule.next_after(after, cursor.since):
            gap = gap_over(self.gaps, found.at, found.at + jitter)
            if gap is None:
                return Firing(found.at, found.business_date, found.at + jitter)
            if gap.end is None:
                break
            after = gap.end - 1
        return None

    def _next_look(self) -> Firing | None:
        begins = self.now if self.cursor.next_at is None or self.live else self.cursor.next_at
        recent = self._recent(begins, self.live, self.success)
        return self._next((recent.due if recent else begins) - 1)

    def _recent(self, at: Instant, *successes: Success | None) -> omissions.RecentSuccess | None:
        counted_from = max((self._counted_from(each) for each in successes if each), default=None)
        if counted_from is None or (due := self.trigger.schedule.due_after(counted_from)) <= at:
            return None
        return omissions.RecentSuccess(counted_from, due)

    def _counted_from(self, success: Success) -> Instant:
        """A run that starts a little late must not push all later ones back by a look."""
        in_time = self.trigger.schedule.look_after(success.scheduled_at) + jitter_of(self.cursor, self.trigger)
        return (
            success.scheduled_at if success.started_at is None or success.started_at < in_time else success.started_at
        )

    def _repeats(self, begins: Instant) -> Iterator[Firing]:
        """Each is the first grid point after the run before it has started."""
        cursor, schedule = self.cursor, self.trigger.schedule
        if cursor.awaits_run:
            after = max(self.now, cursor.last_at or DAWN)
        elif cursor.next_at is not None:
            after = cursor.next_at - 1
        else:
            return
        left = inf if self.trigger.count is None else self.trigger.count - cursor.count - cursor.awaits_run
        jitter = jitter_of(cursor, self.trigger)
        step = (jitter // schedule.interval + 1) * schedule.interval
        while left > 0 and (firing := self._next(after)):
            passed = 1
            if firing.at >= begins:
                yield firing
            elif firing.due_at >= self.now:
                # Those before `begins` only have to be counted, a whole stretch at a time.
                stop = begins
                if left < inf or step > schedule.interval:
                    gaps = [gap.start - jitter for gap in self.gaps if gap.start > firing.due_at]
                    stop = min(begins, schedule.unbroken_until(firing.at), *gaps)
                passed = (stop - 1 - firing.at) // step + 1
            left -= passed
            after = max(firing.due_at + (passed - 1) * step, self.now)
