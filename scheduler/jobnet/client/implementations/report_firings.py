"""The firings that a jobnet's business date has, and what a report says of one that has no run.

The engine's projection gives each reason, and `trigger_answers` the words, so a report agrees with `why`.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.implementations.trigger_answers import Overdue, Wording
from jobnet.client.implementations.trigger_history import FormerTrigger, TriggerHistory
from jobnet.engine.records import DateOverrides, Override, Reason, Run, move_of
from jobnet.engine.timetable import omissions
from jobnet.engine.timetable.due import earliest, unmade_of
from jobnet.engine.timetable.projection import Firing
from jobnet.store import reports
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import DAY, Instant, format_time
from jobnet.timing.periods import DAWN, DUSK
from jobnet.timing.reasons import clause_of
from jobnet.timing.rules import Occurrence

_REASONS: dict[type, str] = {
    omissions.Paused: Reason.PAUSED.value,
    omissions.Overridden: Reason.OPERATOR.value,
    omissions.SetAside: "set_aside",
    omissions.PassedOver: "passed_over",
}
_NEVER_DUE = omissions.NotApplied | omissions.CountUsed
_PLACE = itemgetter(0, 1)
_DAYS_OF_A_DATE = 5
"""From `earliest`, a date's firings come within so many days, in any zone and as late as 47:59."""


class Unmade(NamedTuple):
    """What stands in a report in place of a firing's run."""

    state: str
    reason: str | None = None
    detail: str | None = None
    moved_to: Instant | None = None
    run: str | None = None
    """The run that stands for this firing among others."""


class Due(NamedTuple):
    at: Instant
    """The firing's nominal time."""
    trigger: str
    former: FormerTrigger
    cause: Override | Unmade | None = None
    """The move that has taken the firing from its trigger, or its fate if that is known without judging it."""


class Firings:
    """The firings of one jobnet, from the business date `first` on."""

    def __init__(
        self,
        connection: store.Connection,
        history: TriggerHistory,
        first: date,
        zone: ZoneInfo,
        runs_pruned: Instant,
        audit_pruned: Instant,
    ) -> None:
        self._connection, self._history, self._zone = connection, history, zone
        self._runs_pruned, self._audit_pruned = runs_pruned, audit_pruned
        # A later change of calendar may have moved a firing back into the period, so all later versions count.
        self._triggers = history.triggers_between(earliest(first), DUSK, versions=len(history.versions))
        self.by_name: dict[str, list[FormerTrigger]] = {}
        for each in self._triggers:
            self.by_name.setdefault(each.projection.trigger.name, []).append(each)

    def on(self, day: date, overrides: Sequence[Override]) -> Iterator[Due]:
        """Yields the date's firings by time and trigger, each once. `overrides` are the jobnet's of that date."""
        begins, by_trigger = earliest(day), DateOverrides(overrides)
        streams: list[Iterator[Due]] = []
        apart = list(self._moved(overrides))
        for former in self._triggers:
            projection = former.projection
            projection.overrides = {str(day): own} if (own := by_trigger.of(projection.trigger.name)) else {}
            apart += [*self._unmade(former, day), *self._dropped(former, day)]
            if former.until > begins and projection.cursor.since < begins + _DAYS_OF_A_DATE * DAY:
                streams.append(self._of_trigger(former, day))
        merged = heapq.merge(sorted(apart, key=_PLACE), *streams, key=_PLACE)
        return (next(same) for _, same in groupby(merged, _PLACE))

    def _of_trigger(self, former: FormerTrigger, day: date) -> Iterator[Due]:
        projection, trigger = former.projection, former.projection.trigger
        begins, ends = trigger.schedule.span_of(day)
        last = max(begins, projection.cursor.since)
        try:
            if trigger.on_the_clock:
                times: Iterator[Occurrence | Firing] = trigger.schedule.on(day, projection.cursor.since)
            else:  # Most times of a `since_success` trigger are only looks. The next firing is the one that is known.
                times = (each for each in projection.ahead(begins) if each.business_date == day and not each.moved_from)
            for each in times:
                if each.at >= former.until:
                    return
                if each.at >= projection.cursor.since or each.at == projection.cursor.next_at:
                    yield Due(last := each.at, trigger.name, former)
        except CalendarExhausted as error:
            if error.day <= day and last < min(ends, former.until):
                fate = Unmade("no_run", "calendar_ended", f"Trigger {trigger.name} makes no firing: {error}.")
                yield Due(last + 1, trigger.name, former, fate)

    def _moved(self, overrides: Sequence[Override]) -> Iterator[Due]:
        """A moved firing stays due though its trigger is retimed, and may lie before that trigger was applied."""
        for move in overrides:
            if move.firings:
                firing = move.firings[-1]
                named = self.by_name.get(firing.trigger, ())
                same = [each for each in named if each.projection.cursor.key == firing.key]
                due_at = move.due_at or move.to or firing.at
                if former := next((each for each in same if each.until > due_at), same[-1] if same else None):
                    yield Due(firing.at, firing.trigger, former, move)

    def _unmade(self, former: FormerTrigger, day: date) -> Iterator[Due]:
        trigger = former.projection.trigger
        for at, business_date in unmade_of(trigger.schedule) if trigger.schedule.fired else ():
            if business_date == day:
                detail = f"A change of calendar moved a firing of trigger {trigger.name} into the past, during a pause."
                yield Due(at, trigger.name, former, Unmade("no_run", Reason.PAUSED.value, detail))

    def _dropped(self, former: FormerTrigger, day: date) -> Iterator[Due]:
        trigger = former.projection.trigger
        for at, reason in trigger.schedule.dropped_on(day):
            if former.projection.cursor.since <= at < former.until:
                detail = f"Trigger {trigger.name} is not due: {clause_of(reason, self._zone)}."
                yield Due(at, trigger.name, former, Unmade("no_run", "too_far", detail))

    def without_run(self, due: Due, day: date) -> Unmade | None:
        """Says why a firing has no run of that date. None means that it was not due after all."""
        if isinstance(due.cause, Unmade):
            return due.cause
        projection, wording = due.former.projection, Wording(due.former, self._zone)
        ((firing, omission),) = projection.judge([Occurrence(due.at, day)])

        def told(reason: omissions.Omission | Overdue | None) -> str:
            return f"Trigger {due.trigger} {wording.clause(firing, reason)}."

        if isinstance(omission, omissions.Overridden) and not omission.override.firings:
            ((_, otherwise),) = replace(projection, overrides={}).judge([Occurrence(due.at, day)])
            if not due.cause and isinstance(otherwise, _NEVER_DUE):
                return None
        elif move := due.cause:
            return self._moved_without_run(due, move, told(omissions.Overridden(move)))
        elif move_of(projection.overrides.get(day.isoformat(), ()), due.trigger, due.at):
            return None  # It is what a moved firing was before a retiming.
        forgotten = max(self._runs_pruned, self._audit_pruned)
        match reason := omission or wording.fate_of(firing, None, forgotten):
            case omissions.NotApplied() | omissions.CountUsed():
                return None
            case None:
                return Unmade("to_come", None, told(None) if wording.catching_up(firing) else None)
            case Overdue():
                return Unmade("overdue", Reason.SCHEDULER_DOWN.value, told(reason))
            case omissions.Pruned() | omissions.PassedOver() if self._has_run_of_another_date(due):
                return None
            case omissions.Pruned():
                return self._unexplained(due)
            case omissions.PassedOver() if tally := self._tally_of(due, strictly=True):
                return tally
        return Unmade("no_run", _REASONS.get(type(reason), Reason.NOT_DUE.value), told(reason))

    def _moved_without_run(self, due: Due, move: Override, detail: str) -> Unmade | None:
        projection = due.former.projection
        if move.made:
            return None if self._was_made_before_a_retiming(move) else self._unexplained(due)
        if firing := next((each for each in projection.moved() if each.moved_from == due.at), None):
            if firing.at > projection.now:
                return Unmade("to_come", None, detail, firing.at)
            return Unmade("overdue", Reason.SCHEDULER_DOWN.value, detail, firing.at)
        if move.due_at is not None:
            detail += " It makes no run then, since its trigger is paused or gone."
        return Unmade("no_run", Reason.PAUSED.value, detail, move.to)

    def _was_made_before_a_retiming(self, move: Override) -> bool:
        """Its run, or what the ledger keeps of that, then has its row under the firing's former time."""
        history, (*former, _) = self._history, move.firings
        if not former or move.to is None:
            return False
        return move.to < self._runs_pruned or any(
            reports.has_run_at(self._connection, history.tenant, history.jobnet, each.trigger, move.to)
            for each in former
        )

    def _has_run_of_another_date(self, due: Due) -> bool:
        """A run-time schedule follows its jobnet's present `day_starts`, but its runs keep the dates that they had."""
        history = self._history
        if due.former.projection.cursor.schedule is None or due.at >= history.versions[-1].begins:
            return False
        return reports.has_run_at(self._connection, history.tenant, history.jobnet, due.trigger, due.at)

    def _unexplained(self, due: Due) -> Unmade:
        """For a firing that the scheduler is past, and for which no pause or override accounts."""
        if tally := self._tally_of(due, strictly=due.at < self._runs_pruned or self._audit_pruned > DAWN):
            return tally
        was_due = f"Trigger {due.trigger} was due at {format_time(due.at, self._zone)}"
        if due.at < self._runs_pruned:
            return Unmade("pruned", None, f"{was_due}, and whatever became of that is pruned.")
        if self._audit_pruned > DAWN:
            return Unmade("no_run", "unknown", f"{was_due}. The pruned part of the audit may have told of a pause.")
        return Unmade("no_run", "unknown", f"{was_due}, and no record says why it has no run.")

    def _tally_of(self, due: Due, strictly: bool) -> Unmade | None:
        """Finds the run that stands for a missed firing, which a later outage may have added after that run's end.

        Where something else may account for the firing, ask `strictly`, for a run that ended after it.
        """
        for run in self._tallies:
            if run.trigger == due.trigger and run.nominal_at < due.at < ((run.ended_at or 0) if strictly else DUSK):
                detail = f"No scheduler looked in time. Run {run.id} stands for {run.stands_for:,} such firings."
                return Unmade("missed", Reason.SCHEDULER_DOWN.value, detail, run=run.id)
        return None

    @cached_property
    def _tallies(self) -> list[Run]:
        return reports.tallies(self._connection, self._history.tenant, self._history.jobnet)
