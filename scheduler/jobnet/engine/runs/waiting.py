"""A waiting run: how it joins its queue, what is in its way, and the reason that is stored for it."""

from collections.abc import Iterable
from dataclasses import astuple
from functools import partial
from math import inf

from jobnet.definitions.compiled import Job, Plan
from jobnet.engine.memory.capacity import Hosts
from jobnet.engine.memory.run_queues import JobnetRuns, RunQueue, Terms
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Edited
from jobnet.engine.records import NOT_LOOKED_AT, Blocker, JobnetKey, NodeState, Origin, Reason, Run, RunState
from jobnet.engine.runs import dates, start_deadlines, windows
from jobnet.timing.instants import SECOND, Duration, format_time

EXCLUSION = ":exclude"
"""The subject of a timer. No job can have this name."""


def join(state: State, run: Run) -> None:
    _join(state, run)
    dates.note(state, run, state.now)


def rejoin(state: State, run: Run) -> None:
    """An exclusion or a maintenance window may have begun or ended for a firing that is in its queue."""
    state.run_queues.remove(run)
    join(state, run)
    state.save(run)


def _join(state: State, run: Run) -> None:
    definition = state.facts.definition(run.version)
    run.move(RunState.WAITING)
    if not run.in_doubt:
        run.reason = run.detail = None
    state.runs[run.id] = run
    state.arrived.append(run)
    state.children.note_live(run)
    if run.is_firing and not run.reason and (trigger := run.trigger_in(definition)):
        jitter_ends = run.not_before if run.not_before and run.not_before > state.now else None
        if window := windows.holding(state, run, trigger):
            run.reason = run.waited_for = Reason.PAUSED
            run.detail = window.describe(trigger.schedule.zone)
            if not (jobnet := state.queue_of(run).jobnet).paused:
                _note_windows(state, run.jobnet_key, jobnet)
            if window.ends is not None:
                state.set_timer(window.ends, run, EXCLUSION)
        elif (until := jitter_ends or trigger.schedule.excluded_until(state.now)) is not None:
            run.reason = run.waited_for = Reason.EXCLUDED
            run.detail = f"Trigger {run.trigger} starts nothing until {format_time(until, trigger.schedule.zone)}."
            state.set_timer(until, run, EXCLUSION)
        elif (begins := trigger.schedule.next_exclusion(state.now)) is not None:
            state.set_timer(begins, run, EXCLUSION)
    state.run_queues.add(run, definition.business_dates == "in_order", run.plan_in(definition).priority)


def review(state: State, edited: Edited) -> None:
    """A client may have changed which dates are due, or ended a window early."""
    for key, jobnet in state.run_queues.of_edited(edited).items():
        state.run_queues.reconsider_awaited_dates(jobnet)
        if jobnet.paused and _note_windows(state, key, jobnet):
            for run in jobnet.paused.values():
                state.set_timer(state.now, run, EXCLUSION)


def look_again(state: State, queue: RunQueue) -> None:
    """Take a stale queue's turn."""
    queue.is_stale = False
    if state.run_queues.by_key.get(queue.key) is queue:
        state.subject = queue.waiting[0] if queue.waiting else None
        nominate(state, state.run_queues.touch(queue.key))


def nominate_touched(state: State) -> None:
    """Finding the date that a queue awaits takes queries. Past the budget, such a queue is left for a later step."""
    queues, limit = state.run_queues, state.budget.limit(nominate_touched)
    for queue in list(queues.touched.values()):
        if queue.by_date and queue.terms is None and queue.waiting and state.budget.rows() >= limit:
            queue.ready = queue.parked = None
            queues.mark_stale([queues.touched.pop(queue.key)])
        else:
            state.subject = queue.waiting[0] if queue.waiting else None
            nominate(state, queue)
        if queue.jobnet.parked and not (queue.ready or queue.parked):
            wake_parked(state, queue.jobnet)
    state.budget.stop(nominate_touched, limit)


def _note_windows(state: State, key: JobnetKey, jobnet: JobnetRuns) -> bool:
    """Returns whether they have changed."""
    before, jobnet.windows = jobnet.windows, list(map(astuple, state.facts.overrides.windows(key)))
    return jobnet.windows != before


def restore(state: State, run: Run) -> None:
    """Take up a run that another engine left waiting."""
    was = run.reason
    _join(state, run)
    if run.reason != was:
        state.save(run)
    queue = state.queue_of(run)
    queue.blocker = NOT_LOOKED_AT if queue.waiting else None
    if run.start_deadline_left is not None:
        start_deadlines.stand_still(state, queue, True)
    if not queue.by_date and queue.waiting and queue.waiting[0] is run:
        nominate(state, queue)


def terms_of(state: State, queue: RunQueue) -> Terms:
    run = queue.waiting[0]
    if queue.terms is None or queue.terms.run != run.id:
        definition = state.facts.definition(run.version)
        plan = run.plan_in(definition)
        first = (job for job in plan.jobs.values() if not job.after and not job.parent)
        slotless = run.jobs is None and _all_wait(run, plan, first, max(0, state.now - run.scheduled_at))
        previous = dates.awaited_date(state, run) if queue.by_date else None
        queue.terms = Terms(
            run.id,
            plan.locks,
            plan.max_runs,
            run.priority_in(plan),
            plan.agent,
            definition.lock,
            slotless,
            previous,
            owner[0].fan_out_of(owner[1]) if (owner := state.children.owner(run)) else None,
        )
    return queue.terms


def _all_wait(run: Run, plan: Plan, jobs: Iterable[Job], late_by: Duration) -> bool:
    for job in jobs:
        inner = (plan.jobs[name] for name in job.children if not plan.jobs[name].after)
        held = job.hold or (run.overrides or {}).get(job.name) == "hold"
        waits = held or job.awaits or job.submits or job.delay or job.offset > late_by
        if not (waits or (job.children and _all_wait(run, plan, inner, late_by))):
            return False
    return True


def _hosts_for(state: State, run: Run, terms: Terms) -> Hosts:
    former = state.capacity.nodes.get(run.node) if run.node else None
    if former and former.state in (NodeState.UP, NodeState.SILENT):
        return Hosts(run.tenant, terms.agent, run.node, True)
    return Hosts(run.tenant, terms.agent, None, False, terms.slotless)


def room(jobnet: JobnetRuns, run: Run, terms: Terms) -> float:
    """How many more runs like this one the jobnet may have active."""
    left = inf if terms.max_runs is None else terms.max_runs - len(jobnet.active)
    if run.backfill and run.max_parallel and run.gives_way:
        left = min(left, run.max_parallel - jobnet.backfills.get(run.backfill, 0))
    return left


def _other_runs_in_the_way(queue: RunQueue, terms: Terms) -> str | None:
    jobnet, name, run = queue.jobnet, queue.key[1], queue.waiting[0]
    if terms.locked and not jobnet.lock_names.keys() <= {terms.lock_names}:
        return f"A run of {name} from before its lock was changed is still active."
    if room(jobnet, run, terms) > 0:
        return None
    if terms.max_runs is None or len(jobnet.active) < terms.max_runs:
        return f"Its backfill has {run.max_parallel} active, which is the most that it allows at once."
    # The reason of each lock value is stored apart, and is not rewritten while it waits.
    oldest = "" if run.lock else f", with run {next(iter(jobnet.active))} the oldest"
    return f"{name} is at its max_runs of {terms.max_runs}{oldest}."


def nominate(state: State, queue: RunQueue) -> Blocker | None:
    """Offer the queue's first run for a slot, or return what else is in its way."""
    if not queue.waiting:
        queue.ready = queue.parked = None
        return None
    terms = terms_of(state, queue)
    found = terms.previous
    if found is None and queue.active and terms.locked:
        lock = f"{queue.key[1]} ({queue.key[2]})" if queue.key[2] else queue.key[1]
        found = Blocker(Reason.OVERLAP, f"Run {queue.holder or next(iter(queue.active)).id} holds the lock of {lock}.")
    elif found is None and queue.jobnet.active and (detail := _other_runs_in_the_way(queue, terms)):
        queue.ready = None
        state.run_queues.park(queue, terms)
        return Blocker(Reason.OVERLAP, detail)
    queue.parked = None
    if found:
        queue.ready = None
    else:
        state.run_queues.offer(queue, _hosts_for(state, queue.waiting[0], terms), terms)
    return found


def may_start(state: State, queue: RunQueue, run: Run) -> bool:
    """Whether it is first in its queue, with nothing in its way and a slot free."""
    nominate(state, queue)
    if queue.ready is None or queue.ready[1] != run.id:
        return False
    return queue.ready[0].slotless or state.capacity.find_host(queue.ready[0]) is not None


def wake_parked(state: State, jobnet: JobnetRuns) -> RunQueue | None:
    """Call when one of its runs has started, ended or lost its turn. Returns the next queue that may start one."""
    while queue := state.run_queues.unpark(jobnet):
        nominate(state, queue)
        if queue.ready or queue.parked:
            return queue if queue.ready else None
    return None


def next_in_line(state: State, queue: RunQueue, hosts: Hosts) -> list[Hosts]:
    """Call when the queue has had a turn at these hosts. Returns them, and any others that a run now waits for."""
    nominate(state, queue)
    found = [hosts]
    for each in queue, wake_parked(state, queue.jobnet) if queue.jobnet.parked else None:
        if each and each.ready and each.ready[0] not in found:
            found.append(each.ready[0])
    return found


def blocker(state: State, queue: RunQueue, full: dict[Hosts, Blocker | None]) -> Blocker | None:
    """What keeps the queue's first run, and so all behind it. `full` holds answers that other queues can share."""
    if (found := nominate(state, queue)) or queue.ready is None:
        return found
    if (hosts := queue.ready[0]) not in full:
        full[hosts] = None if hosts.slotless else _want_of_a_slot(state, hosts)
    return full[hosts] or queue.blocker


def _want_of_a_slot(state: State, hosts: Hosts) -> Blocker | None:
    """A slot may be free while many runs arrive, and no queue is looked at again when another takes it."""
    capacity, line = state.capacity, state.run_queues.ready.get(hosts)
    if not capacity.find_host(hosts):
        return Blocker(Reason.NO_SLOT, capacity.why_no_slot(hosts))
    if line and line.is_longer_than(capacity.free_slots(hosts)):
        return Blocker(Reason.NO_SLOT, "More runs are in line than there are free slots.")
    return None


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
        if found and found.reason == Reason.PREVIOUS:
            queue.jobnet.awaiting_dates[queue.key] = queue
        elif queue.jobnet.awaiting_dates:
            queue.jobnet.awaiting_dates.pop(queue.key, None)
        if queue.firings or queues.standing_still:
            start_deadlines.stand_still(state, queue, _is_behind_a_backfill(state, queue))
        if not queue.in_use:
            queues.discard(queue)
    queues.touched.clear()
    queues.switching.work_off(partial(start_deadlines.switch_one, state))
    state.subject = None
    return newly_ready


def _is_behind_a_backfill(state: State, queue: RunQueue) -> bool:
    if not queue.firings or queue.blocker is None:
        return False
    if queue.blocker.reason == Reason.OVERLAP:
        active = queue.jobnet.active.values() if queue.parked else queue.active
        return any(run.gives_way for run in active)
    return queue.ready is not None and state.capacity.backfill_holds_a_slot(queue.ready[0])
