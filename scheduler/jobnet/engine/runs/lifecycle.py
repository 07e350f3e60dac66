"""How a run starts, holds and gives back its slot, and ends."""

from jobnet.definitions.compiled import Trigger
from jobnet.engine.graph import left_out, outcomes
from jobnet.engine.graph.graph import Graph
from jobnet.engine.jobs import dispatch, fan_out, flow, phases, resources, slots, waits
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.capacity import Node
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import (
    ENDED_JOB,
    IN_FLIGHT,
    JOB_SUCCEEDED,
    SUCCEEDED,
    Jobs,
    NodeState,
    Phase,
    Reason,
    Run,
    RunState,
)
from jobnet.engine.runs import dates, lateness, notices, start_deadlines, trouble, waiting
from jobnet.engine.timetable import cursors
from jobnet.errors import BadInput
from jobnet.timing.instants import Instant


def is_readable(state: State, run: Run) -> bool:
    """Make the run the step's subject. If its definition cannot be read it ends here, and does not stop the rest."""
    state.subject = run
    try:
        state.facts.definition(run.version)
    except BadInput as error:
        run.move(RunState.ERROR)
        run.reason, run.detail = None, f"It is set aside: {error}."
        run.ended_at, run.hosted = state.now, False
        state.ledger.set_aside(run, state.now)
        state.save(run)
        return False
    return True


def start(state: State, run: Run, node: Node | None) -> None:
    """Without a node, it starts with its lock alone."""
    queue, first_time = state.run_queues.take(run, state.now), run.started_at is None
    if first_time:
        run.waited_for = waiting.waited_for(state, queue, run)
    note_start(state, run, state.now)
    if take_lock(state, run, node, first_time).definition.business_dates != "any":
        dates.note(state, run, state.now)


def note_start(state: State, run: Run, at: Instant) -> None:
    if run.started_at is None:
        run.started_at = at
        state.changes.started.append(run)
    run.move(RunState.RUNNING)
    run.reason, run.detail = None, run.detail if run.cancelling else None
    start_deadlines.lift(run)
    state.save(run)


def take_lock(state: State, run: Run, node: Node | None, first_time: bool) -> Active:
    """Give a run that has left its queue its lock and its slot, and let its first jobs go."""
    active = _activate(state, run)
    if state.queue_of(run).holder == run.id:
        state.changes.locks[run.queue_key] = run.id
    if first_time:
        _spend_one_off_jobs(state, active)
    if node:
        slots.host(state, active, node)
    tell_repeat_trigger(state, run, started=True)
    flow.advance(state, active, active.plan.jobs)
    return active


def _activate(state: State, run: Run) -> Active:
    active = derive(state, run, next(state.ticks))
    state.run_queues.activate(active)
    return active


def derive(state: State, run: Run, tick: int) -> Active:
    """Work out from its records what is kept in memory for a run that is under way."""
    definition = state.facts.definition(run.version)
    plan = run.plan_in(definition)
    known = run.jobs = run.jobs or Jobs()
    active = state.active[run.id] = Active(plan, known, run, definition, tick, state.now)
    active.pinned = any(job.expansion or any(each.node for each in job.attempts) for job in known.values())
    active.pinned |= run.node is not None and any(waits.found_a_file(active, job) for job in known.values())
    flow.take_up(state, active)
    return active


def _spend_one_off_jobs(state: State, active: Active) -> None:
    run = active.run
    names = [spec.name for spec in active.plan.every_job() if not spec.reschedule]
    if names:
        unused = {spec.name for spec in left_out.among(active.plan.every_job(), run.business_date)}
        names = [name for name in names if name not in unused]
    spent = state.facts.spent(run.jobnet_key, names) if names else ()
    for name in names:
        mark = run.tenant, run.jobnet, name
        if name in spent or mark in state.changes.spent:
            active.jobs[name].spent = True
            state.changes.jobs[run.id, name] = active.jobs[name]
        else:
            state.changes.spent.add(mark)


def last_moved_at(run: Run) -> Instant:
    ends = (job.attempts[-1].ended_at or 0 for job in (run.jobs or Jobs()).values() if job.attempts)
    return max([run.started_at or 0, *ends])


def restore(state: State, run: Run) -> None:
    """Take up a run that another engine left active."""
    state.runs[run.id] = run
    state.arrived.append(run)
    state.children.note_live(run)
    active = _activate(state, run)
    active.last_at = last_moved_at(run)
    node = state.capacity.nodes.get(run.node or "")
    run.hosted = run.hosted and node is not None
    if run.hosted and node:
        slots.host(state, active, node)
    for job in active.jobs.values():
        if job.phase in IN_FLIGHT:
            sent = slots.take_job_slot(state, active, job)
            state.gates.hold(job, resources.keys_of(state, active, sent.spec, rates=not sent.attempt.loaded))
        elif job.phase in (Phase.QUEUED, Phase.NESTED) and not job.expansion and active.plan.jobs[job.name].submits:
            if job.phase == Phase.NESTED:
                state.children.follow(active, job)
            state.children.tend(active, job)
        elif job.phase == Phase.QUEUED:
            dispatch.line_up(state, active, job)
        elif job.phase == Phase.TIMED:
            state.set_timer(job.at, run, job.name)
        elif job.phase == Phase.LISTENING:
            waits.listen(state, active, job)
        elif job.phase == Phase.HELD and run.state == RunState.RUNNING and not run.has_held:
            active.newly_held.append(job.name)
    if run.cancelling:
        flow.stop(state, active)
    state.unsettled[run.id] = active


def settle(state: State) -> None:
    """Bring each run whose jobs changed into line with them."""
    outer = state.subject
    fan_out.work_off(state)
    while state.unsettled:
        for active in list(state.unsettled.values()):
            state.subject = outer or active.run
            del state.unsettled[active.run.id]
            trouble.note(state, active)
            if active.open or (active.run.in_doubt and not _only_unknown_jobs_are_left(active)):
                _settle_slot(state, active)
            else:
                _finish(state, active)
    state.subject = outer


def _only_unknown_jobs_are_left(active: Active) -> bool:
    """Only then may a run in doubt end without a person's word, which each such job needs anyway.

    Any other end starts work that may have been done: a success by the triggers that follow, a failure by a second try.
    """
    left = {job.phase for job in active.jobs.values()} - {*JOB_SUCCEEDED, Phase.PASSED}
    return left == {Phase.UNKNOWN} and outcomes.of_run(active) not in JOB_SUCCEEDED


def settle_unfinished(state: State) -> None:
    """As `settle`, but a run whose jobs have all ended is left for that."""
    for active in [each for each in state.unsettled.values() if each.open]:
        state.subject = active.run
        del state.unsettled[active.run.id]
        trouble.note(state, active)
        _settle_slot(state, active)
    state.subject = None


def _settle_slot(state: State, active: Active) -> None:
    run, phases = active.run, active.phases
    in_flight = phases[Phase.SENT] + phases[Phase.RUNNING]
    wants_to_start = bool(active.queued) and not run.suspended
    host = active.host
    # An unfit node is soon back, and must then still count the runs whose jobs it has.
    is_lost = host and host.lost and not (in_flight and host.state == NodeState.UNFIT)
    stranded = wants_to_start and is_lost and any(not active.plan.jobs[name].agent for name in active.queued)
    if host and (stranded or not (in_flight or wants_to_start or active.has_backlog)):
        slots.unhost(state, active)
        dispatch.requeue(state, active)
    state.run_queues.set_returning(active, wants_to_start and active.host is None)

    if active.host is None and state.active.wake:
        state.active.may_rest.add(run.id)
    moving = (
        in_flight
        or active.has_backlog
        or (
            not run.suspended
            and (phases[Phase.QUEUED] or phases[Phase.TIMED] or phases[Phase.LISTENING] or active.following)
        )
    )
    current = RunState.RUNNING if moving else RunState.HELD
    if run.state != current and not run.sent_ahead:
        run.move(current)
        state.save(run)


def go_on(state: State, active: Active, node: Node) -> None:
    state.run_queues.set_returning(active, False)
    slots.host(state, active, node)
    dispatch.requeue(state, active)


def deactivate(state: State, active: Active) -> None:
    """Give back its slot and its lock."""
    run = active.run
    del state.active[run.id]
    state.run_queues.set_returning(active, False)
    slots.unhost(state, active)
    if state.run_queues.deactivate(active):
        state.changes.locks[run.queue_key] = None


def _finish(state: State, active: Active) -> None:
    run = active.run
    deactivate(state, active)
    ended = RunState.CANCELLED if run.cancelling else RunState(outcomes.of_run(active))
    run.ended_at = active.last_at
    if run.reason:
        run.reason, run.detail = None, "The database went back while it was active."
    lateness.check(state, run)
    close(state, run, ended, active.last_at)


def drop(state: State, run: Run, ended: RunState, reason: Reason | None, detail: str) -> None:
    """End a run that never started, whether or not it got as far as waiting."""
    if run.id in state.runs:
        state.run_queues.remove(run)
    # A delayed submission that never fell due, and a run whose date another had taken, say nothing about that date.
    counts = run.rerun or (reason != Reason.DONE and (run.reason != Reason.NOT_DUE or run.is_firing))
    run.reason, run.detail = reason, detail
    if run.jobs:
        graph = Graph(state.plan(run), run.jobs)
        for job in [each for each in run.jobs.values() if each.phase not in ENDED_JOB]:
            phases.move(state, run, graph, job, Phase.CANCELLED, detail)
    tell_repeat_trigger(state, run, started=False)
    close(state, run, ended, state.now, counts=counts)


def close(state: State, run: Run, ended: RunState, at: Instant, marked: bool = False, counts: bool = True) -> None:
    state.runs.pop(run.id, None)
    state.children.note_end(run)
    succeeded_before = run.state in SUCCEEDED
    run.move(ended)
    run.ended_at, run.suspended = at, False
    start_deadlines.lift(run)
    state.save(run)
    if marked:
        at = state.now
    notices.run_ended(state, run, marked)
    if not (succeeded_before and ended in SUCCEEDED):
        dates.note(state, run, at, counts)
    if (jobnet := state.run_queues.by_jobnet.get(run.jobnet_key)) and jobnet.parked:
        waiting.wake_parked(state, jobnet)
    if ended in SUCCEEDED and not succeeded_before:
        state.successes.setdefault(run.jobnet_key, []).append(run)
        topic = f"jobnet:{run.jobnet}"
        state.announce(Event(run.tenant, topic, at, {}, run.business_date, run, not run.announced, run.people))
    if ended in SUCCEEDED or succeeded_before:
        run.announced = True
    if run.lock and not (marked or run.rerun):
        return
    for cursor in state.listeners(run.tenant, f"ended:{run.jobnet}"):
        if cursor.error:
            continue
        # A `since_success` trigger sleeps while it cannot fire, and any end may change that.
        state.changes.triggers[cursor.id] = cursor
        with cursors.set_aside_on_error(cursor):
            cursors.arm(cursor, cursor.trigger_in(state.facts.definition(cursor.version)), max(at, cursor.since) - 1)


def tell_repeat_trigger(state: State, run: Run, started: bool, counts_from: Instant | None = None) -> bool:
    """An `every` trigger counts the run if it started, and goes on from the next grid point. False for any other.

    With `counts_from`, one that has a `count` goes on from then, so that no time which may have used it is passed over.
    """
    if run.trigger_id is None or not run.is_firing:
        return False
    trigger: Trigger | None = run.trigger_in(state.facts.definition(run.version))
    if trigger is None or trigger.kind != "every":
        return False
    cursor = state.changes.triggers.get(run.trigger_id) or state.facts.trigger(run.trigger_id)
    if cursor:
        state.changes.triggers[cursor.id] = cursor
        cursor.awaits_run = False
        cursor.count += started
        with cursors.set_aside_on_error(cursor):
            if not cursor.pauses:
                cursors.arm(cursor, trigger, counts_from if counts_from and trigger.count else state.now)
    return True


def suspend(state: State, run: Run, suspended: bool) -> None:
    run.suspended = suspended
    state.save(run)
    if not suspended and (owner := state.children.owner(run)):
        state.children.tend(*owner)  # Its parent may keep it suspended.
    if active := state.active.get(run.id):
        dispatch.requeue(state, active)
        state.unsettled[run.id] = active
        for job in active.jobs.values():
            if job.phase in (Phase.QUEUED, Phase.NESTED) and not job.expansion and active.plan.jobs[job.name].submits:
                state.children.tend(active, job)


def cancel(state: State, run: Run, detail: str) -> None:
    """The run ends, and its lock is freed, only once its workers report that its processes are gone.

    Its `always` jobs still run, unless it is cancelled a second time or is in doubt.
    """
    for child in state.children.strays(run):
        if not child.cancelling or run.cancelling:
            cancel(state, child, f"Its parent, run {run.id}, was cancelled.")
    active = state.active.get(run.id)
    if active is None:
        drop(state, run, RunState.CANCELLED, None, detail)
        return
    run.cancelled_twice, run.cancelling = run.cancelling or run.in_doubt, True
    if run.suspended:
        suspend(state, run, False)
    run.reason, run.detail = None, detail
    active.last_at = state.now
    state.save(run)
    flow.stop(state, active)
