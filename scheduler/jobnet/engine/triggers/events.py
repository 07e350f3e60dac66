"""Signals, files and other jobnets' successes, as they reach triggers and `wait_for` jobs."""

from collections.abc import Iterator
from math import inf
from typing import Any

from jobnet.definitions.compiled import Trigger
from jobnet.engine import admission, flow, lifecycle, overlap, waits
from jobnet.engine.messages import Event, FilesSeen
from jobnet.engine.records import Cursor, Run
from jobnet.engine.state import Active, Node, State
from jobnet.engine.triggers import cursors, firing
from jobnet.timing.instants import local_date

GONE_FILES_REMEMBERED = 1000
"""So that a share which is unmounted for a moment does not make its files appear again."""

Pending = list[Any]
"""A stored event: its arrival, business date and parameters."""


def deliver_all(state: State, up_to: float = inf) -> bool:
    """Returns whether anything heard one."""
    heard = False
    while state.events and state.events[0].at <= up_to:
        event = state.events.popleft()
        for (_, name), active in list(state.waits.get((event.tenant, event.topic), {}).items()):
            if event.business_date in (None, active.run.business_date):
                _meet(state, active, name, event)
                heard = True
        for cursor in state.listeners(event.tenant, event.topic):
            _offer(state, cursor, event)
            heard = True
        lifecycle.settle(state)
    return heard


def _meet(state: State, active: Active, name: str, event: Event) -> None:
    job = active.jobs[name]
    if job.phase == "listening" and not (job.at and event.at > job.at):
        waits.unlisten(state, active, job)
        job.outputs = event.params
        flow.attempt_ended(state, active, job, "finished", max(event.at, job.attempts[-1].sent_at), None)


def _offer(state: State, cursor: Cursor, event: Event) -> None:
    state.changes.triggers[cursor.id] = cursor
    run = None
    with cursors.set_aside_on_error(cursor):
        trigger = state.facts.definition(cursor.version).triggers[cursor.key]
        run = _complete(state, cursor, trigger, event)
    if run and run.deadline is not None and run.deadline < state.now:
        lifecycle.drop(state, run, "missed", "scheduler_down", admission.nobody_looked(state, run, run.deadline))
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


def _awaited_files(state: State, node: Node) -> Iterator[tuple[str, str, str, str, Active | None]]:
    """Each file that this node should look for: the glob, tenant, topic, who waits, and the run if a job does."""
    for tenant, topic, trigger_id in state.facts.file_topics():
        _, agent, glob = topic.split(":", 2)
        if node.spec.serves(tenant, agent or None):
            yield glob, tenant, topic, str(trigger_id), None
    for (tenant, topic), jobs in state.waits.items():
        if topic.startswith("file:"):
            _, agent, glob = topic.split(":", 2)
            for (_, name), active in jobs.items():
                host = state.nodes.get(active.run.node or "")
                on_host = not agent and host and not host.lost
                if node is host if on_host else node.spec.serves(tenant, agent or active.plan.agent):
                    yield glob, tenant, topic, name, active


def watches(state: State, node: Node) -> dict[str, str]:
    """The globs for a node to watch, each with a mark that changes when someone new waits for it."""
    marks: dict[str, int] = {}
    for glob, _, _, who, active in _awaited_files(state, node):
        marks[glob] = hash((marks.get(glob, 0), active.jobs[who].attempts[-1].id if active else who))
    return {glob: str(mark) for glob, mark in marks.items()}


def on_files(state: State, seen: FilesSeen) -> None:
    node = state.nodes.get(seen.node)
    if node is None or not seen.files:
        return
    files = sorted(seen.files, key=lambda file: (file[2], file[0]))
    for glob, tenant, topic, who, active in list(_awaited_files(state, node)):
        if glob == seen.glob and active:
            _meet(state, active, who, Event(tenant, topic, state.now, {"file": files[0][0]}))
        elif glob == seen.glob:
            for cursor in state.listeners(tenant, topic):
                _offer_new_files(state, cursor, topic, files)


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
                _offer(state, cursor, Event(cursor.tenant, topic, state.now, {"file": path}))
