"""Waiting runs: their order within a jobnet, its lock, and the reason why they wait."""

import heapq
from bisect import bisect_left, insort

from jobnet.engine import placement
from jobnet.engine.records import Run
from jobnet.engine.state import Hosts, RunQueue, State, Terms
from jobnet.timing.instants import SECOND, Instant, format_time

EXCLUSION = ":exclude"
"""A timer's subject. No job can have this name."""
NOT_LOOKED_AT = "scheduler_down", "No scheduler has looked at it yet."


def _start_order(run: Run) -> tuple[Instant, str, str]:
    return run.scheduled_at, (run.trigger or "") if run.trigger_id is not None else "", run.id


def join(state: State, run: Run) -> None:
    run.state, run.reason, run.detail = "waiting", None, None
    state.runs[run.id] = run
    state.arrived.append(run)
    queue = state.queue(run.jobnet_key)
    if run.is_firing:
        queue.firings[run.id] = run
        trigger = run.trigger_in(state.facts.definition(run.version))
        jitter_ends = run.not_before if run.not_before and run.not_before > state.now else None
        if trigger and (until := jitter_ends or trigger.schedule.excluded_until(state.now)) is not None:
            run.reason = run.waited_for = "excluded"
            run.detail = f"Trigger {run.trigger} starts nothing until {format_time(until, trigger.schedule.zone)}."
            queue.excluded += 1
            state.set_timer(until, run, EXCLUSION)
            return
        if trigger and (begins := trigger.schedule.next_exclusion(state.now)) is not None:
            state.set_timer(begins, run, EXCLUSION)
    insort(queue.waiting, run, key=_start_order)


def restore(state: State, run: Run) -> None:
    """Take up a run that another engine left waiting."""
    was = run.reason
    join(state, run)
    if run.reason != was:
        state.save(run)
    queue = state.run_queues[run.jobnet_key]
    queue.blocker = NOT_LOOKED_AT if queue.waiting else None
    nominate(state, queue)


def leave(state: State, run: Run) -> RunQueue:
    queue = state.queue(run.jobnet_key)
    queue.firings.pop(run.id, None)
    if run.reason == "excluded":
        queue.excluded -= 1
    else:
        del queue.waiting[bisect_left(queue.waiting, _start_order(run), key=_start_order)]
    if queue.ready and queue.ready[1] == run.id:
        queue.ready = None
    queue.terms = None
    return queue


def terms_of(state: State, queue: RunQueue) -> Terms:
    run = queue.waiting[0]
    if queue.terms is None or queue.terms.run != run.id:
        plan = state.plan(run)
        queue.terms = Terms(run.id, plan.overlap != "allow", plan.max_runs, plan.priority, plan.agent)
    return queue.terms


def _hosts_for(state: State, queue: RunQueue) -> Hosts:
    run, agent = queue.waiting[0], terms_of(state, queue).agent
    former = state.nodes.get(run.node or "")
    if former and former.state in ("up", "silent"):
        return Hosts(run.tenant, agent, run.node, True)
    return Hosts(run.tenant, agent, None, False)


def _overlap_in_the_way(state: State, queue: RunQueue) -> str | None:
    terms, jobnet = terms_of(state, queue), queue.key[1]
    if queue.active and terms.locked:
        return f"Run {queue.holder or next(iter(queue.active))} holds the lock of {jobnet}."
    if queue.active and terms.max_runs is not None and len(queue.active) >= terms.max_runs:
        return f"{jobnet} is at its max_runs of {terms.max_runs}, with run {next(iter(queue.active))} the oldest."
    return None


def nominate(state: State, queue: RunQueue) -> None:
    """Offer the line's first run for a slot, unless the lock is in its way."""
    if not queue.waiting or _overlap_in_the_way(state, queue):
        queue.ready = None
        return
    run = queue.waiting[0]
    ready = _hosts_for(state, queue), run.id
    if queue.ready != ready:
        queue.ready = ready
        entry = -terms_of(state, queue).priority, run.scheduled_at, run.jobnet, run.id
        heapq.heappush(state.ready.setdefault(ready[0], []), entry)


def blocker(state: State, queue: RunQueue, full: dict[Hosts, str | None]) -> tuple[str, str] | None:
    """What keeps the line's first run, and so all behind it. `full` holds answers that other lines can share."""
    if not queue.waiting:
        return None
    if detail := _overlap_in_the_way(state, queue):
        return "overlap", detail
    hosts = _hosts_for(state, queue)
    if hosts not in full:
        full[hosts] = None if placement.find_host(state, hosts) else placement.why_no_slot(state, hosts)
    return ("no_slot", detail) if (detail := full[hosts]) else queue.blocker


def waited_for(state: State, queue: RunQueue, run: Run) -> str | None:
    if run.waited_for or queue.blocker:
        return queue.blocker[0] if queue.blocker else run.waited_for
    on_time = state.now - run.scheduled_at <= SECOND or (run.trigger and run.trigger_id is None)
    trigger = run.trigger_in(state.facts.definition(run.version))
    return None if on_time or (trigger and trigger.jitter) else "scheduler_down"


def record(state: State) -> bool:
    """Store each touched line's reason if it changed, and forget lines with no runs. Returns whether one may start."""
    full: dict[Hosts, str | None] = {}
    newly_ready = False
    for queue in state.touched.values():
        was = queue.ready
        nominate(state, queue)
        newly_ready |= queue.ready is not None and queue.ready != was
        found = blocker(state, queue, full)
        if found != queue.blocker:
            queue.blocker = state.changes.blockers[queue.key] = found
        if not (queue.waiting or queue.excluded or queue.active):
            del state.run_queues[queue.key]
        state.stale.pop(queue.key, None)
    state.touched.clear()
    return newly_ready
