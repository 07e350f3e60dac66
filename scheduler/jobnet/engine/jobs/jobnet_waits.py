"""When a job's wait for another jobnet is over."""

from contextlib import suppress
from datetime import date
from operator import attrgetter
from typing import NamedTuple

from jobnet.definitions.compiled import Condition, Definition, Trigger
from jobnet.engine.memory.state import State
from jobnet.engine.records import DateOutcome, Effect, JobnetKey, Origin, Phase, Reason, Run
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import MINUTE, Instant, format_duration


class Verdict(NamedTuple):
    phase: Phase
    detail: str | None = None


def describe(run: Run, condition: Condition) -> str:
    if condition.within is not None:
        within = format_duration(condition.within)
        return f"Waits for a run of {condition.subject} to succeed, since none did within {within}."
    return f"Waits for a run of {condition.subject} for {run.business_date} to succeed."


def verdict(state: State, run: Run, condition: Condition) -> Verdict | None:
    """None while the job must go on waiting."""
    other, day = (run.tenant, condition.subject), run.business_date
    within = condition.within
    if _has_succeeded(state, run, other) if within is None else _is_recent(state, other, run.scheduled_at - within):
        return Verdict(Phase.FINISHED)
    if condition.if_due and not _fires_on(state, other, day, 0) and not _has_run(state, other, day):
        return Verdict(Phase.FINISHED, f"{other[1]} is not due on {day}.")
    if _is_given_up(state, other, day):
        return Verdict(Phase.ERROR, f"An operator skipped or waived {day} of {other[1]}.")
    return None


def _is_recent(state: State, other: JobnetKey, since: Instant) -> bool:
    just_now = any(each.counts_from >= since for each in state.successes.get(other, ()))
    return just_now or state.recall(state.facts.dates.has_success_since, other, since)


def _has_succeeded(state: State, run: Run, other: JobnetKey) -> bool:
    facts, day, just_now = state.facts.dates, run.business_date, state.successes.get(other, ())
    times = [each.stands_at for each in just_now if each.business_date == day]
    if (stored := state.recall(facts.success_on, other, day)) is not None:
        times.append(stored)
    definition = _definition(state, other)
    if definition and definition.business_dates != "any":
        # Its later firings of the date are skipped as `done`, and its runs may have been pruned.
        records = state.recall(facts.records, (*other, ""), day)
        return bool(times) or any(each.outcome == DateOutcome.SUCCEEDED for each in records)
    if not times:
        return False
    if max(times) >= _latest_firing(state, run, other, definition):
        return True
    return any(each.business_date > day for each in just_now) or state.recall(facts.has_later_success, other, day)


def _latest_firing(state: State, run: Run, other: JobnetKey, definition: Definition | None) -> Instant:
    """Of the waiter's date, up to the waiter's time. The definition tells of one that is paused or not yet made."""
    day, until = run.business_date, run.scheduled_at
    times = [state.recall(state.facts.dates.latest_firing, other, day, until) or 0]
    times += (
        each.scheduled_at
        for each in _changed(state, other, day)
        if each.origin == Origin.FIRING and each.scheduled_at <= until and each.reason != Reason.DONE
    )
    if definition:
        applied_at = state.recall(_head, state, other)[0]
        fixed = (each for each in definition.triggers.values() if each.on_the_clock and each.kind != "every")
        times += (_last_time(each, date.fromisoformat(day), applied_at, until) for each in fixed)
        for key, trigger in definition.triggers.items():
            cursor = state.recall(state.facts.cursor_of, other, key) if trigger.kind == "every" else None
            at = cursor.next_at if cursor else None
            if at is not None and at <= until and trigger.schedule.day.date_at(at).isoformat() == day:
                times.append(at)
    return max(times)


def _last_time(trigger: Trigger, day: date, since: Instant, until: Instant) -> Instant:
    """It looks ever further back, so that a trigger which fires each second costs no more than a daily one."""
    begins, ends = trigger.schedule.span_of(day)
    begins, ends, reach = max(begins, since), min(ends, until + 1), MINUTE
    with suppress(CalendarExhausted):
        while begins < ends:
            window = trigger.schedule.between(max(begins, ends - reach), ends)
            if times := [each.at for each in window if each.business_date == day]:
                return times[-1]
            ends, reach = ends - reach, reach * 4
    return 0


def _fires_on(state: State, other: JobnetKey, day: str, since: Instant) -> bool:
    """By its definition. One whose calendar cannot tell may."""
    definition = _definition(state, other)
    for trigger in definition.triggers.values() if definition else ():
        if not trigger.on_the_clock:
            continue
        origin = state.facts.dates.origins(other).get(trigger.timing, 0) if trigger.kind == "every" else 0
        begins, ends = trigger.schedule.span_of(date.fromisoformat(day))
        try:
            if any(
                each.business_date.isoformat() == day
                for each in trigger.schedule.between(max(begins, since), ends, origin)
            ):
                return True
        except CalendarExhausted:
            return True
    return False


def _has_run(state: State, other: JobnetKey, day: str) -> bool:
    return state.recall(state.facts.dates.has_run, other, day) or bool(_changed(state, other, day))


def _is_given_up(state: State, other: JobnetKey, day: str) -> bool:
    """A date of which one firing was skipped is not, if a later one has gone ahead or is to come, or a run is live."""
    changed = [
        record
        for key, records in state.changes.dates.items()
        if key[:2] == other
        for record in records.values()
        if record.business_date == day and record.outcome == DateOutcome.WAIVED
    ]
    if not changed and not state.recall(state.facts.dates.is_waived, other, day):
        return False
    if any(each.business_date == day for each in state.run_queues.runs_of(other)):
        return False
    by_command = any(not each.run_id for each in (*changed, *state.facts.dates.records((*other, ""), day)))
    skips = (each for each in state.facts.overrides.on(other, day) if each.effect == Effect.SKIP)
    if by_command or any(each.trigger is None and each.at is None for each in skips):
        return True
    runs = (*_changed(state, other, day), *state.recall(state.facts.deadlines.runs, other, day))
    last = max((each for each in runs if each.origin == Origin.FIRING), key=attrgetter("stands_at"), default=None)
    return (last is None or last.reason == Reason.OPERATOR) and not _fires_on(state, other, day, state.now + 1)


def _changed(state: State, other: JobnetKey, day: str) -> list[Run]:
    return [each for each in state.changes.runs.values() if each.business_date == day and each.jobnet_key == other]


def _head(state: State, jobnet: JobnetKey) -> tuple[Instant, int | None]:
    return next(state.facts.dates.versions(jobnet), (0, None))


def _definition(state: State, jobnet: JobnetKey) -> Definition | None:
    version = state.recall(_head, state, jobnet)[1]
    return None if version is None else state.facts.definition(version)
