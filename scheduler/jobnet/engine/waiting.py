"""A waiting run: how it joins its queue, what is in its way, and the reason that is stored for it."""

from jobnet.engine.capacity import Hosts
from jobnet.engine.records import Blocker, Run
from jobnet.engine.run_queues import NOT_LOOKED_AT, RunQueue, Terms
from jobnet.engine.state import State
from jobnet.engine.states import NodeState, Origin, Reason, RunState
from jobnet.timing.instants import SECOND, format_time

EXCLUSION = ":exclude"
"""A timer's subject. No job can have this name."""


def join(state: State, run: Run) -> None:
    run.move(RunState.WAITING)
    run.reason = run.detail = None
    state.runs[run.id] = run
    state.arrived.append(run)
    if run.is_firing and (trigger := run.trigger_in(state.facts.definition(run.version))):
        jitter_ends = run.not_before if run.not_before and run.not_before > state.now else None
        if (until := jitter_ends or trigger.schedule.excluded_until(state.now)) is not None:
            run.reason = run.waited_for = Reason.EXCLUDED
            run.detail = f"Trigger {run.trigger} starts nothing until {format_time(until, trigger.schedule.zone)}."
            state.set_timer(until, run, EXCLUSION)
        elif (begins := trigger.schedule.next_exclusion(state.now)) is not None:
            state.set_timer(begins, run, EXCLUSION)
    state.run_queues.add(run)


def restore(state: State, run: Run) -> None:
    """Take up a run that another engine left waiting."""
    was = run.reason
    join(state, run)
    if run.reason != was:
        state.save(run)
    queue = state.queue_of(run)
    queue.blocker = NOT_LOOKED_AT if queue.waiting else None
    nominate(state, queue)


def terms_of(state: State, queue: RunQueue) -> Terms:
    run = queue.waiting[0]
    if queue.terms is None or queue.terms.run != run.id:
        plan = state.plan(run)
        queue.terms = Terms(run.id, plan.overlap != "allow", plan.max_runs, plan.priority, plan.agent)
    return queue.terms


def _hosts_for(state: State, run: Run, terms: Terms) -> Hosts:
    former = state.capacity.nodes.get(run.node) if run.node else None
    if former and former.state in (NodeState.UP, NodeState.SILENT):
        return Hosts(run.tenant, terms.agent, run.node, True)
    return Hosts(run.tenant, terms.agent, None, False)


def _in_the_way(queue: RunQueue, terms: Terms) -> Blocker | None:
    """Anything but a slot."""
    jobnet = queue.key[1]
    if queue.active and terms.locked:
        return Blocker(Reason.OVERLAP, f"Run {queue.holder or next(iter(queue.active))} holds the lock of {jobnet}.")
    if queue.active and terms.max_runs is not None and len(queue.active) >= terms.max_runs:
        oldest = next(iter(queue.active))
        return Blocker(
            Reason.OVERLAP, f"{jobnet} is at its max_runs of {terms.max_runs}, with run {oldest} the oldest."
        )
    return None


def nominate(state: State, queue: RunQueue) -> Blocker | None:
    """Offer the queue's first run for a slot, or return what else is in its way."""
    if not queue.waiting:
        queue.ready = None
        return None
    terms = terms_of(state, queue)
    if found := _in_the_way(queue, terms):
        queue.ready = None
    else:
        state.run_queues.offer(queue, _hosts_for(state, queue.waiting[0], terms), terms.priority)
    return found


def blocker(state: State, queue: RunQueue, full: dict[Hosts, Blocker | None]) -> Blocker | None:
    """What keeps the queue's first run, and so all behind it. `full` holds answers that other queues can share."""
    if (found := nominate(state, queue)) or queue.ready is None:
        return found
    hosts, capacity = queue.ready[0], state.capacity
    if hosts not in full:
        full[hosts] = None if capacity.find_host(hosts) else Blocker(Reason.NO_SLOT, capacity.why_no_slot(hosts))
    return full[hosts] or queue.blocker


def waited_for(state: State, queue: RunQueue, run: Run) -> Reason | None:
    if run.waited_for or queue.blocker:
        return queue.blocker.reason if queue.blocker else run.waited_for
    if state.now - run.scheduled_at <= SECOND or run.origin == Origin.BACKFILL:
        return None
    trigger = run.trigger_in(state.facts.definition(run.version))
    return None if trigger and trigger.jitter else Reason.SCHEDULER_DOWN


def record(state: State) -> bool:
    """Store each touched queue's reason if it changed, and forget those with no runs. Returns whether one may start."""
    queues = state.run_queues
    full: dict[Hosts, Blocker | None] = {}
    newly_ready = False
    for queue in queues.touched.values():
        state.subject = queue.waiting[0] if queue.waiting else None
        was, found = queue.ready, blocker(state, queue, full)
        newly_ready |= queue.ready is not None and queue.ready != was
        if found != queue.blocker:
            queue.blocker = state.changes.blockers[queue.key] = found
        if not queue.in_use:
            del queues.by_key[queue.key]
        queues.stale.pop(queue.key, None)
    queues.touched.clear()
    state.subject = None
    return newly_ready
