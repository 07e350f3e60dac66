"""What `why` and a report say about one trigger. The projection gives the reasons, and this the words."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from zoneinfo import ZoneInfo

from jobnet.client.implementations.trigger_history import OF_TENANT, FormerTrigger
from jobnet.engine.records import Gap, Override, Run, Success, Window
from jobnet.engine.timetable import omissions
from jobnet.engine.timetable.cursors import gap_over, topic_of
from jobnet.engine.timetable.projection import Firing
from jobnet.store.commands import StoredCommand
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant, format_time
from jobnet.timing.periods import ONE_DAY
from jobnet.timing.reasons import clause_of
from jobnet.timing.rules import Occurrence


@dataclass(frozen=True)
class Question:
    """A minute or a business date, and what is stored about it."""

    begins: Instant
    ends: Instant
    day: date | None
    made: Collection[tuple[str | None, Instant]]
    """The trigger and time of each run."""
    fired: Collection[str | None]
    """The triggers that have a run of that minute or date."""
    tallies: list[Run]
    success: Callable[[str | None], Success | None]
    """Gives a lock value's last success before that minute or date began."""
    pruned_until: Instant | None
    paired: Collection[tuple[int, str]]
    """Each cursor's id with a topic for which it holds an unpaired event."""


@dataclass(frozen=True)
class Overdue:
    """The firing is due, and no scheduler has looked yet."""


def by_whom(row: StoredCommand | Override, zone: ZoneInfo) -> str:
    at = row.given_at if isinstance(row, Override) else row.at
    return f"by {row.who} at {format_time(at, zone)}{f' ({row.comment})' if row.comment else ''}"


class Wording:
    """Words what becomes of a trigger's firings, as clauses that each follow its name."""

    def __init__(self, former: FormerTrigger, zone: ZoneInfo) -> None:
        self._former, self._zone = former, zone
        self._projection, self._trigger, self._cursor = (each := former.projection), each.trigger, each.cursor
        self.told: set[Gap] = set()
        """The pauses that it has named."""

    def fate_of(
        self, firing: Firing, success_then: Success | None, pruned_until: Instant | None
    ) -> omissions.Omission | Overdue | None:
        """For a firing that has neither a run nor an omission. None means that it is still to come."""
        projection = self._projection
        if projection.is_handled(firing.at):
            return projection.why_no_run(firing, success_then, pruned_until)
        return Overdue() if firing.due_at <= projection.now else None

    def clause(self, firing: Firing, reason: omissions.Omission | Overdue | None) -> str:
        at = self.time(firing.at)
        match reason:
            case None if window := self.catching_up(firing):
                return f"is due at {at}, and its run will wait: {window.describe(self._zone)[:-1]}"
            case omissions.Overridden(override):
                return self._overridden(at, override)
            case None:
                return f"is due at {at}; `jobnet forecast` tells whether its run will start on time"
            case Overdue():
                return f"was due at {at}, and no scheduler has looked yet; its run is made when one does"
            case omissions.NotApplied(since):
                return f"was not applied until {self.time(since)}, and fires nothing for the past, such as {at}"
            case omissions.Paused(gap) if gap not in self._former.pauses and gap.start >= self._former.until:
                return f"was removed at {self.time(self._former.until)}, while its firing of {at} waited out its jitter"
            case omissions.Paused(gap):
                return f"makes no firing at {at}: {self.pause(gap)}"
            case omissions.SetAside(error):
                return f"is set aside: {error}"
            case omissions.CountUsed(count) if self._cursor.count >= count:
                return f"has made its count of {count}, which is used up"
            case omissions.CountUsed(count):
                return f"will have made its count of {count}, which is used up before {at}"
            case omissions.PassedOver():
                awaited = "start" if self._trigger.kind == "every" else "end"
                return f"passed over {at}, since an earlier run had yet to {awaited}"
            case omissions.RecentSuccess(counted_from, due):
                return f"is not due until {self.time(due)}, counting from the success of {self.time(counted_from)}"
            case omissions.AfterAnotherRun(first):
                return f"fires next at {self.time(first)}, and later times count from that run's success"
            case omissions.Pruned():
                return f"was due at {at}, and its run has since been pruned"

    def catching_up(self, firing: Firing) -> Window | None:
        mine = (each for each in self._projection.windows if each.trigger in (None, self._trigger.name))
        return next((each for each in mine if each.catch_up and each.holds(firing.at, firing.due_at)), None)

    def _overridden(self, at: str, override: Override) -> str:
        by = by_whom(override, self._zone)
        if override.to is None:
            return f"has its firing of {at} skipped {by}"
        moved = f"has its firing of {at} moved to {self.time(override.to)} {by}"
        if not override.made and override.due_at is None:
            when = "and that was cleared when" if override.cleared else "when"
            return f"{moved}, {when} it was paused, so that it made no run"
        return f"{moved}; that has been cleared, and the firing is made only once" if override.cleared else moved

    def pause(self, gap: Gap) -> str:
        self.told.add(gap)
        until = f", until {self.time(gap.end)}" if gap.end else ""
        if row := self._former.pauses.get(gap):
            whole = "its tenant" if row.action in OF_TENANT else "it"
            return f"{whole} was paused {by_whom(row, self._zone)}{until}"
        return f"it was paused at {self.time(gap.start)}{until}"

    def time(self, instant: Instant) -> str:
        return format_time(instant, self._zone)


class Answers:
    def __init__(self, former: FormerTrigger, question: Question) -> None:
        self._former, self._question = former, question
        self._projection, self._trigger, self._cursor = (each := former.projection), each.trigger, each.cursor
        self._schedule = self._trigger.schedule
        self._wording = Wording(former, self._schedule.zone)

    def clauses(self) -> list[str]:
        """What there is to say about the trigger, as clauses that each follow its name."""
        question, found = self._question, []
        in_force = self._cursor.since < question.ends and self._former.until > question.begins
        try:
            times = list(self._times())
            found += self._about_firings(times)
            if in_force and not times and self._trigger.name not in question.fired:
                found += self._about_no_firing()
            elif in_force:
                found += self._about_dropped()
        except CalendarExhausted as error:
            found.append(f"makes no firing: {error}")
        for gap in reversed(self._former.pauses) if in_force else ():
            overlaps = (
                gap.start < min(question.ends, self._former.until) and (gap.end or question.ends) > question.begins
            )
            if overlaps and gap not in self._wording.told:
                found.insert(0, f"makes no firing during a pause: {self._wording.pause(gap)}")
        return found

    def _times(self) -> Iterator[Occurrence]:
        question, since = self._question, self._cursor.since
        if question.day:
            times = self._schedule.on(question.day, since)
        else:
            times = self._schedule.between(question.begins, question.ends, since)
        return (each for each in times if each.at < self._former.until)

    def _about_firings(self, times: Iterable[Occurrence]) -> list[str]:
        """One clause for each reason, about the first firing that has it."""
        first: dict[object, tuple[Firing, omissions.Omission | Overdue | None]] = {}
        for firing, omission in self._projection.judge(times):
            came_later = isinstance(omission, omissions.NotApplied) and omission.since >= self._question.ends
            is_moved = isinstance(omission, omissions.Overridden) and bool(omission.override.firings)
            if came_later or (self._has_run(firing) and not (is_moved and not self._question.day)):
                continue
            reason = omission or self._fate_of(firing)
            first.setdefault(
                reason if isinstance(reason, omissions.Paused | omissions.Overridden) else type(reason),
                (firing, reason),
            )
        reasons = list(first.values())
        if self._trigger.kind == "since_success":
            # Most of its times are only looks.
            telling = [each for each in reasons if isinstance(each[1], omissions.Paused | Overdue | None)]
            reasons = telling or ([] if self._trigger.name in self._question.fired else reasons[:1])
        return [self._wording.clause(firing, reason) for firing, reason in reasons]

    def _about_dropped(self) -> list[str]:
        """Tells of a firing that a limit drops from a day or time on which another one lands."""
        question, zone = self._question, self._schedule.zone
        if question.day:
            dropped = self._schedule.dropped_on(question.day)
        else:
            day = self._schedule.day.date_at(question.begins)
            near = (*self._schedule.dropped_on(day - ONE_DAY), *self._schedule.dropped_on(day))
            dropped = [each for each in near if question.begins <= each[0] < question.ends]
        return [f"loses a firing: {clause_of(reason, zone)}" for _, reason in dropped[:1]]

    def _has_run(self, firing: Firing) -> bool:
        name = self._trigger.name
        return (name, firing.at) in self._question.made or any(
            run.trigger == name and run.scheduled_at <= firing.at < (run.ended_at or 0) and self._is_counted(firing)
            for run in self._question.tallies
        )

    def _is_counted(self, firing: Firing) -> bool:
        paused = any(gap.start <= firing.at < (gap.end or firing.at + 1) for gap in self._former.pauses)
        return self._projection.is_handled(firing.at) and not paused

    def _fate_of(self, firing: Firing) -> omissions.Omission | Overdue | None:
        question, is_handled = self._question, self._projection.is_handled(firing.at)
        success = question.success(self._projection.lock) if is_handled else None
        return self._wording.fate_of(firing, success, question.pruned_until)

    def _about_no_firing(self) -> list[str]:
        question, cursor, trigger = self._question, self._cursor, self._trigger
        if cursor.error and (cursor.last_at or 0) < question.begins:
            return [f"is set aside: {cursor.error}"]
        if reason := self._schedule.why_not(question.day or question.begins, cursor.since):
            return [f"is not due: {clause_of(reason, self._schedule.zone)}"]
        if gap_over(self._former.pauses, question.begins, question.begins):
            return []
        if trigger.kind == "events":
            if trigger.count is not None and cursor.count >= trigger.count:
                return [f"has made its count of {trigger.count}"]
            lacking = [each for each in trigger.conditions if (cursor.id, topic_of(each)) not in question.paired]
            joint = " and " if trigger.needs_all else " or "
            return ["waits for " + joint.join(f"{each.kind} {each.subject}" for each in lacking or trigger.conditions)]
        following = self._schedule.next_after(question.begins, cursor.since)
        if following is None:
            return ["is not due then; it never fires again"]
        if following.at >= self._former.until:
            return [f"is not due then, and was changed at {self._wording.time(self._former.until)}"]
        ((firing, omission),) = self._projection.judge([following])
        if trigger.kind == "since_success" and not self._has_run(firing):
            return [self._wording.clause(firing, omission or self._fate_of(firing))]
        if isinstance(omission, omissions.Overridden):
            return [f"is not due then; at its next time it {self._wording.clause(firing, omission)}"]
        if isinstance(omission, omissions.CountUsed):
            return [self._wording.clause(firing, omission)]
        return [f"is not due then; its next time is {self._wording.time(firing.at)}"]
