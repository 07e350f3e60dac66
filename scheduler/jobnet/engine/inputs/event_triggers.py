"""Triggers that fire on signals, files and other jobnets' successes."""

from collections.abc import Sequence
from datetime import date

from jobnet.definitions.compiled import Trigger
from jobnet.engine.inputs import firing
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import Cursor, HeldEvent, Run
from jobnet.engine.runs import expiry, overlap, windows
from jobnet.engine.timetable import cursors


def offer(state: State, cursor: Cursor, event: Event) -> None:
    if cursor.error:
        return
    state.changes.triggers[cursor.id] = cursor
    run = None
    with cursors.set_aside_on_error(cursor):
        trigger = cursor.trigger_in(state.facts.definition(cursor.version))
        run = _complete(state, cursor, trigger, event)
    if run and not overlap.enter(state, run, trigger):
        expiry.miss(state, run, run.deadline or state.now)


def _complete(state: State, cursor: Cursor, trigger: Trigger, event: Event) -> Run | None:
    """The run that this event makes, alone or by completing a set."""
    used_up = trigger.count is not None and cursor.count >= trigger.count
    if used_up or event.at < cursor.since or cursors.gap_over(cursor.gaps, event.at, event.at):
        return None
    if windows.drops(state, cursor, trigger.name, event.at, event.at):
        return None
    schedule = trigger.schedule
    day = date.fromisoformat(event.business_date) if event.business_date else schedule.day.date_at(event.at)
    if not schedule.covers(event.at, day):
        return None
    chosen: Sequence[Event | HeldEvent] | None = (
        _complete_set(state, cursor, trigger, event) if trigger.needs_all else [event]
    )
    if chosen is None:
        return None
    cursor.count += 1
    at = chosen[-1].at
    dated = next((each.business_date for each in chosen if each.business_date), schedule.day.date_at(at).isoformat())
    run = firing.new_run(state, cursor, trigger, at, dated, f"trigger:{cursor.id}:set-{cursor.count}")
    run.params = {key: value for each in chosen for key, value in each.params.items()} or None
    run.not_before = at + cursors.jitter_of(cursor, trigger) if trigger.jitter else None
    run.deadline = firing.deadline_of(state.plan(run), trigger, run.not_before or at, None, state.now)
    return run


def _complete_set(state: State, cursor: Cursor, trigger: Trigger, event: Event) -> list[HeldEvent] | None:
    """Or else the event is held."""
    unpaired = state.facts.unpaired(cursor.id)
    newest = HeldEvent(unpaired.next_number, event.topic, event.at, event.business_date, event.params)
    others = [topic for topic in cursors.topics_of(cursor.jobnet, trigger) if topic != event.topic]
    partners = unpaired.take_partners(others, event.business_date)
    if partners is None:
        unpaired.add(newest)
        state.changes.unpaired[cursor.id, newest.number] = newest
        return None
    state.changes.unpaired.update({(cursor.id, each.number): None for each in partners})
    return sorted([*partners, newest], key=lambda each: each.at)
