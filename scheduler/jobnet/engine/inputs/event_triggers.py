"""Triggers that fire on signals, files and other jobnets' successes."""

from datetime import date

from jobnet.definitions.compiled import Trigger
from jobnet.engine.inputs import firing
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import Cursor, HeldEvent, Run
from jobnet.engine.runs import expiry, overlap, start_deadlines, windows
from jobnet.engine.timetable import cursors
from jobnet.timing.instants import Instant


def offer(state: State, cursor: Cursor, event: Event, came_at: Instant | None = None) -> None:
    """`came_at` is when a file was written, which gives its date however late it is seen."""
    if cursor.error:
        return
    state.changes.triggers[cursor.id] = cursor
    run = None
    with cursors.set_aside_on_error(cursor):
        trigger = cursor.trigger_in(state.facts.definition(cursor.version))
        run = _complete(state, cursor, trigger, event, came_at or event.at)
    if run and not overlap.enter(state, run, trigger, came_at):
        expiry.miss(state, run)


def _complete(state: State, cursor: Cursor, trigger: Trigger, event: Event, came_at: Instant) -> Run | None:
    """The run that this event makes, alone or by completing a set."""
    used_up = trigger.count is not None and cursor.count >= trigger.count
    if used_up or event.at < cursor.since or cursors.gap_over(cursor.gaps, event.at, event.at):
        return None
    if windows.drops(state, cursor, trigger.name, event.at, event.at):
        return None
    schedule = trigger.schedule
    day = date.fromisoformat(event.business_date) if event.business_date else schedule.day.date_at(came_at)
    if not schedule.covers(event.at, day):
        return None
    newest = HeldEvent(0, event.topic, came_at, event.business_date, event.params, event.involved)
    chosen = _complete_set(state, cursor, trigger, newest) if trigger.needs_all else [newest]
    if chosen is None:
        return None
    cursor.count += 1
    at, last_day = max(event.at, chosen[-1].at), schedule.day.date_at(chosen[-1].at)
    dated = next((each.business_date for each in chosen if each.business_date), last_day.isoformat())
    run = firing.new_run(state, cursor, trigger, at, dated, f"trigger:{cursor.id}:set-{cursor.count}")
    run.params = {key: value for each in chosen for key, value in each.params.items()} or None
    for each in chosen:
        run.involve(each.involved)
    run.not_before = at + cursors.jitter_of(cursor, trigger) if trigger.jitter else None
    start_deadlines.give(state, run, trigger, run.not_before or at, None)
    return run


def _complete_set(state: State, cursor: Cursor, trigger: Trigger, event: HeldEvent) -> list[HeldEvent] | None:
    """Returns the set that the event completes, oldest first. If it completes none, it is held."""
    unpaired = state.facts.unpaired(cursor.id)
    newest = event._replace(number=unpaired.next_number)
    others = [topic for topic in cursors.topics_of(cursor.jobnet, trigger) if topic != event.topic]
    partners = unpaired.take_partners(others, event.business_date)
    if partners is None:
        unpaired.add(newest)
        state.changes.unpaired[cursor.id, newest.number] = newest
        return None
    state.changes.unpaired.update({(cursor.id, each.number): None for each in partners})
    return sorted([*partners, newest], key=lambda each: each.at)
