"""Running each business date once, and in order.

Each run of a `once` or `in_order` jobnet keeps a record of what it has made of its date, which outlives the run.
"""

import heapq
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, timedelta

from jobnet.definitions.compiled import Definition, Trigger
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import (
    EVERY_LOCK,
    LIVE,
    SUCCEEDED,
    Blocker,
    Cursor,
    DateFacts,
    DateOutcome,
    DateRecord,
    JobnetKey,
    Origin,
    Phase,
    QueueKey,
    Reason,
    Run,
    RunState,
)
from jobnet.errors import Refused
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant

SETTLED = (DateOutcome.SUCCEEDED, DateOutcome.WAIVED)
_TAKEN = {
    DateOutcome.SUCCEEDED: "has succeeded",
    DateOutcome.LIVE: "is waiting or active",
    DateOutcome.UNKNOWN: "has an unknown job that nobody has settled",
}
SAY_AGAIN = "To run that date again, say --again."


def outcome_of(run: Run) -> DateOutcome:
    if run.ended_at is None:
        return DateOutcome.LIVE
    if run.state in SUCCEEDED:
        return DateOutcome.SUCCEEDED
    if run.reason == Reason.OPERATOR:
        return DateOutcome.WAIVED
    unknown = any(
        job.phase == Phase.UNKNOWN or (job.expansion and job.expansion.unknown) for job in (run.jobs or {}).values()
    )
    return DateOutcome.UNKNOWN if unknown else DateOutcome.FAILED


def note(state: State, run: Run) -> None:
    """Call when a run joins its queue, ends, or is marked."""
    definition = state.facts.definition(run.version)
    mode = definition.business_dates
    if mode != "any" and _never_fell_due(state, run):
        return
    if (mode != "any" or run.reason == Reason.OPERATOR) and run.reason not in (Reason.DONE, Reason.NOT_DUE):
        ordered = mode == "in_order" and not _is_withdrawn(run, definition)
        _record(state, DateRecord(*run.queue_key, run.business_date, run.id, outcome_of(run), ordered))


def _is_withdrawn(run: Run, definition: Definition) -> bool:
    """A submission that was cancelled unstarted makes no date count, where the clock tells which ones do."""
    unstarted = run.origin == Origin.SUBMISSION and run.state == RunState.CANCELLED and run.started_at is None
    return unstarted and any(_tells_dates(each, definition, run) for each in definition.triggers.values())


def _tells_dates(trigger: Trigger, definition: Definition, run: Run) -> bool:
    return trigger.on_the_clock and trigger.count is None and definition.lock_of_trigger(trigger) == run.lock


def _never_fell_due(state: State, run: Run) -> bool:
    """A delayed submission that was cancelled or debounced first has no record, since it joined no queue."""
    if run.is_firing or run.not_before is None or run.ended_at is None:
        return False
    return all(each.run_id != run.id for each in _records(state, run.queue_key, run.business_date))


def forget(state: State, run: Run) -> None:
    """Before a rerun, whose definition may keep no record, or have another lock."""
    for record in _records(state, run.queue_key, run.business_date):
        if record.run_id == run.id:
            _record(state, record._replace(outcome=DateOutcome.FAILED, ordered=False))


def waive(state: State, jobnet: JobnetKey, lock: str, day: str, skip: str = "") -> None:
    """`skip` is the id of the override that does so, if one does."""
    _record(state, DateRecord(*jobnet, lock, day, skip, DateOutcome.WAIVED, False))


def unwaive(state: State, jobnet: JobnetKey, lock: str, day: str, skip: str) -> None:
    for record in _records(state, (*jobnet, lock), day):
        if record.run_id == skip:
            _record(state, record._replace(outcome=DateOutcome.FAILED))


def _record(state: State, record: DateRecord) -> None:
    key = record.tenant, record.jobnet, record.lock
    state.changes.dates.setdefault(key, {})[record.business_date, record.run_id] = record
    state.run_queues.reconsider(key if record.lock != EVERY_LOCK else (record.tenant, record.jobnet))
    if record.outcome == DateOutcome.WAIVED:
        topic = f"jobnet:{record.jobnet}"
        state.announce(Event(record.tenant, topic, state.now, {}, record.business_date, fires=False))


def _records(state: State, key: QueueKey, day: str) -> Iterable[DateRecord]:
    found = {(each.lock, each.run_id): each for each in state.facts.dates.records(key, day)}
    for each_key in (key, (key[0], key[1], EVERY_LOCK)):
        changed = state.changes.dates.get(each_key, {}).values()
        found |= {(each.lock, each.run_id): each for each in changed if each.business_date == day}
    return found.values()


def _taken(run: Run, records: Iterable[DateRecord], runs: Iterable[Run]) -> str | None:
    """`runs` also tell of the time before the jobnet kept records."""
    outcomes = {each.run_id: each.outcome for each in records} | {each.id: outcome_of(each) for each in runs}
    for outcome, words in _TAKEN.items():
        for other, found in outcomes.items():
            if found == outcome and other != run.id:
                lock = f" ({run.lock})" if run.lock else ""
                return (
                    f"{run.jobnet}{lock} runs each business date once, and run {other} for {run.business_date} {words}."
                )
    return None


def is_guarded(run: Run, definition: Definition) -> bool:
    """Whether another run of its date stops it."""
    return definition.business_dates != "any" and not run.again


def taken(state: State, run: Run) -> str | None:
    """Why the run may not run its date, if it may not."""
    if not is_guarded(run, state.facts.definition(run.version)):
        return None
    key, day = run.queue_key, run.business_date
    current = map(state.current, state.facts.dates.takers(key, day))
    return _taken(run, _records(state, key, day), [each for each in current if each.state in (*LIVE, *SUCCEEDED)])


def refuse_repeats(facts: DateFacts, definition: Definition, runs: Iterable[Run]) -> None:
    """For submissions and reruns, before they are stored. The leader skips any that a race lets through."""
    earlier: dict[tuple[QueueKey, str], Run] = {}
    for run in runs:
        if is_guarded(run, definition) and run.reason != Reason.NOT_DUE:
            key, day = run.queue_key, run.business_date
            others = [each for each in facts.takers(key, day) if each.reason != Reason.NOT_DUE]
            if why := _taken(run, facts.records(key, day), [*others, earlier.setdefault((key, day), run)]):
                raise Refused(why, advice=SAY_AGAIN)


def previous(state: State, run: Run) -> Blocker | None:
    """The first earlier date that a run of an `in_order` jobnet must wait for."""
    if state.facts.definition(run.version).business_dates != "in_order":
        return None
    facts, key, before = state.facts.dates, run.queue_key, run.business_date
    # The dates before a success were settled when it started, and any that has been reopened has a record.
    after = facts.last_succeeded(key, before)
    spans = list(_ordered_spans(state, run.jobnet_key, after))
    if not spans:
        return None
    changed = (each for each in state.changes.dates.get(key, {}).values() if each.ordered)
    with_runs = {
        *facts.unsettled(key, before),
        *(each.business_date for each in changed if each.business_date < before),
    }
    schedule = state.facts.cursor_of(run.jobnet_key, run.trigger) if run.schedule and run.trigger else None
    due = [
        _due_dates(run, trigger, origin, max(begins, _end_of(trigger, after)), until)
        for since, until, definition in spans
        for trigger, origin, begins in _triggers(state, run, definition, since, schedule)
        if _tells_dates(trigger, definition, run)
    ]
    for day in heapq.merge(sorted(with_runs), *due):
        records = list(_records(state, key, day))
        outcomes = {each.outcome for each in records}
        if not _is_settled(records) and (day in with_runs or after is None or day > after):
            return Blocker(Reason.PREVIOUS, _awaited(run, day, outcomes))
    return None


def _is_settled(records: list[DateRecord]) -> bool:
    """A firing that was skipped does not make up for another of its date that has failed, or has yet to end."""
    of_runs = {each.outcome for each in records if each.ordered}
    others = {each.outcome for each in records if not each.ordered}
    return DateOutcome.SUCCEEDED in of_runs or of_runs == {DateOutcome.WAIVED} or not others.isdisjoint(SETTLED)


def _awaited(run: Run, day: str, outcomes: set[DateOutcome]) -> str:
    waits = f"{run.jobnet} runs its business dates in order, and {day}"
    if DateOutcome.LIVE in outcomes:
        return f"{waits} has yet to succeed."
    mend = "has had no success. Rerun it" if outcomes else "has had no run. Backfill it once it is past"
    return f"{waits} {mend}, or waive it to go on without it."


def _end_of(trigger: Trigger, day: str | None) -> Instant:
    return trigger.schedule.day.end_of(date.fromisoformat(day)) if day else 0


def _ordered_spans(state: State, jobnet: JobnetKey, after: str | None) -> Iterator[tuple[Instant, Instant, Definition]]:
    """Each version with the time that it was in force, back to when `in_order` was set, or to the date `after`."""
    until = 2**62
    for since, version in state.facts.dates.versions(jobnet):
        definition = state.facts.definition(version)
        if definition.business_dates != "in_order":
            return
        yield since, until, definition
        if after and definition.business_date(since).isoformat() < after:
            return
        until = since


def _triggers(
    state: State, run: Run, definition: Definition, since: Instant, schedule: Cursor | None
) -> Iterator[tuple[Trigger, Instant, Instant]]:
    """Those of a version, and the run's own schedule. Each with its grid's origin, and when it began to count."""
    for trigger in definition.triggers.values():
        origins = state.facts.dates.origins(run.jobnet_key) if trigger.kind == "every" else {}
        yield trigger, origins.get(trigger.timing, since), since
    if schedule and schedule.schedule and not schedule.error:
        yield schedule.trigger_in(definition), schedule.since, max(since, schedule.since)


def _due_dates(run: Run, trigger: Trigger, origin: Instant, since: Instant, until: Instant) -> Iterator[str]:
    """By the definition alone, so also during a pause."""
    schedule = trigger.schedule
    with suppress(CalendarExhausted):
        while (found := schedule.next_after(since - 1, origin)) and found.at < until:
            if (day := found.business_date.isoformat()) >= run.business_date:
                return
            yield day
            since = max(found.at + 1, schedule.day.start_of(found.business_date + timedelta(1)))
