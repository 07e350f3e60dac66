"""Triggers that fire on signals, files and other jobnets' successes."""

from typing import Any

from jobnet.definitions.compiled import Trigger
from jobnet.engine import expiry, overlap
from jobnet.engine.messages import Event, FilesSeen
from jobnet.engine.records import Cursor, Run
from jobnet.engine.state import State
from jobnet.engine.triggers import cursors, firing
from jobnet.timing.instants import local_date

GONE_FILES_REMEMBERED = 1000
"""So that a share which is unmounted for a moment does not make its files appear again."""

Pending = list[Any]
"""A stored event: its arrival, business date and parameters."""


def offer(state: State, cursor: Cursor, event: Event) -> None:
    if cursor.error:
        return
    state.changes.triggers[cursor.id] = cursor
    run = None
    with cursors.set_aside_on_error(cursor):
        trigger = state.facts.definition(cursor.version).triggers[cursor.key]
        run = _complete(state, cursor, trigger, event)
    if run and run.deadline is not None and run.deadline < state.now:
        expiry.miss(state, run, run.deadline)
    elif run:
        overlap.enter(state, run, trigger)


def _complete(state: State, cursor: Cursor, trigger: Trigger, event: Event) -> Run | None:
    """The run that this event makes, alone or by completing a set."""
    used_up = trigger.count is not None and cursor.count >= trigger.count
    if used_up or event.at < cursor.since or cursors.gap_at(cursor, event.at) or not trigger.schedule.covers(event.at):
        return None
    chosen: list[Pending] = [[event.at, event.business_date, event.params]]
    if trigger.needs_all:
        pending: dict[str, list[Pending]] = cursor.memo.setdefault("pending", {})
        others = [
            pending.setdefault(topic, []) for topic in cursors.topics_of(cursor.jobnet, trigger) if topic != event.topic
        ]
        partners = _partners(others, event.business_date)
        if partners is None:
            pending.setdefault(event.topic, []).extend(chosen)
            return None
        for queue, partner in zip(others, partners, strict=True):
            queue.remove(partner)
        chosen = sorted(partners + chosen, key=lambda each: each[0])
    cursor.count += 1
    at = chosen[-1][0]
    dated = next((day for _, day, _ in chosen if day), None) or local_date(at, trigger.schedule.zone).isoformat()
    run = firing.new_run(state, cursor, trigger, at, dated, f"set-{cursor.count}")
    run.params = {key: value for _, _, params in chosen for key, value in params.items()} or None
    run.not_before = at + cursors.jitter_of(cursor, trigger) if trigger.jitter else None
    run.deadline = firing.deadline_of(state.plan(run), trigger, run.not_before or at, None, state.now)
    return run


def _partners(queues: list[list[Pending]], business_date: str | None) -> list[Pending] | None:
    """The oldest event of each queue such that all the dated ones share a date."""
    if not all(queues):
        return None
    oldest_first = sorted((each for queue in queues for each in queue), key=lambda each: each[0])
    dates = [business_date] if business_date else [*dict.fromkeys(day for _, day, _ in oldest_first if day), None]
    for date in dates:
        found = [next((each for each in queue if each[1] in (None, date)), None) for queue in queues]
        if all(found):
            return [each for each in found if each]
    return None


def offer_files(state: State, tenant: str, topic: str, seen: FilesSeen) -> bool:
    """Returns whether some are left for another turn."""
    for cursor in state.listeners(tenant, topic):
        _offer_new_files(state, cursor, topic, seen.files)
    return False


def _offer_new_files(state: State, cursor: Cursor, topic: str, files: list[tuple[str, str, int]]) -> None:
    known: list[str] = cursor.memo.get("files", {}).get(topic, [])
    present = {
        f"{signature} {path}": path
        for path, signature, appeared in files
        if appeared >= cursor.since and not cursors.gap_at(cursor, appeared)
    }
    new = present.keys() - known
    if new:
        gone = [mark for mark in known if mark not in present][-GONE_FILES_REMEMBERED:]
        cursor.memo.setdefault("files", {})[topic] = [*gone, *present]
        for mark, path in present.items():
            if mark in new:
                offer(state, cursor, Event(cursor.tenant, topic, state.now, {"file": path}))
