"""The flow within one run: which job goes next, given how its predecessors ended."""

from collections import deque
from collections.abc import Iterable

from jobnet.definitions.compiled import Job, with_items
from jobnet.definitions.expects import misfit
from jobnet.definitions.params import Params
from jobnet.engine.graph import left_out, outcomes
from jobnet.engine.graph.approvals import descendants
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.rerun import RerunPlan
from jobnet.engine.jobs import dispatch, holds, items, outputs, phases, resources, retries, waits
from jobnet.engine.jobs.phases import close_attempt, open_attempt, set_phase
from jobnet.engine.memory.active import Active, Joined
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Ended
from jobnet.engine.records import ENDED_JOB, IN_FLIGHT, JOB_SUCCEEDED, JobRun, Phase, Redo, Run
from jobnet.errors import BadInput
from jobnet.timing.instants import Duration, Instant, format_duration, format_time


def take_up(state: State, active: Active) -> None:
    """Derive what a run keeps in memory from its jobs' records."""
    phases.count(active, active.plan.jobs.values())
    if active.jobs:
        active.blame_is_stale = True
        outputs.rebuild(active, [active.plan.jobs[name] for name in active.plan.order])
        items.take_up(state, active)


def advance(state: State, active: Active, names: Iterable[str]) -> None:
    """Move each of these jobs that can move, and those that this lets move."""
    state.unsettled[active.run.id] = active
    todo = deque(names)
    while todo:
        spec = active.plan.jobs.get(todo.popleft())
        if spec is None:
            continue  # Its item has ended.
        job = active.jobs.get(spec.name)
        if job is None or job.phase == Phase.IDLE:
            if _is_due(active, spec):
                todo += _decide(state, active, active.jobs[spec.name], spec)
        elif job.phase == Phase.NESTED and job.expansion:
            state.give_turn(active, job.name)
        elif job.phase == Phase.NESTED and spec.submits:
            state.children.tend(active, job)
        elif job.phase == Phase.NESTED and active.ended_within.get(job.name, 0) == len(spec.children):
            ended = outcomes.of_holder(active, spec)
            close_attempt(job, ended, active.last_at)
            todo += _end(state, active, job, ended, active.run.detail if ended == Phase.CANCELLED else None)


def _is_due(active: Active, spec: Job) -> bool:
    if spec.parent and active.jobs[spec.parent].phase != Phase.NESTED:
        return False
    if len(spec.waits_for) == 1:
        before = active.jobs.get(spec.waits_for[0])
        return before is not None and before.phase in ENDED_JOB
    return active.ended_before.get(spec.name, 0) == len(spec.waits_for)


def _decide(state: State, active: Active, job: JobRun, spec: Job) -> list[str]:
    run = active.run
    if run.stops(spec):
        action, detail = "cancel", run.detail
    elif job.spent:
        action, detail = "pass", "It has reschedule: false, and was part of an earlier run."
    elif job.forced:
        action, detail = "activate", None
    else:
        action, detail = outcomes.action_for(active, spec)
    job.left_out = False
    if spec.only_on and action in ("activate", "wait") and not job.forced:
        runs = left_out.runs_on(spec.only_on, run.business_date)
        if isinstance(runs, str):
            active.last_at, job.inherited = state.now, False
            return _end(state, active, job, Phase.ERROR, f"Its only_on cannot tell whether it is due: {runs}.")
        job.left_out = not runs
    if job.left_out or ((spec.submits or spec.fan_out) and (spec.followers or spec.parent) and not job.item):
        holds.note_unasked(state, active, job)
    if not job.left_out and (spec.hold or run.overrides or run.steered):
        action, detail = holds.decide(state, active, job, spec, action, detail)
    has_waited, job.forced = job.forced and bool(job.attempts), False
    if action == "wait":
        set_phase(state, active, job, Phase.HELD, detail)
        return []
    job.inherited = action not in ("activate", "bypass")
    return _act(state, active, job, action, detail, has_waited)


def release(state: State, active: Active, job: JobRun, action: str, detail: str) -> None:
    active.last_at = state.now
    for holder in active.holders(job) if action == "error" else ():
        assert holder.expansion
        holder.expansion.declined = True
    advance(state, active, _act(state, active, job, action, detail))


def release_within(state: State, active: Active, holder: JobRun, action: str, detail: str) -> None:
    """Approves or declines all that a rerun starts inside a job. What needs a further approval is held again."""
    if action == "error" and holder.expansion:
        holder.expansion.next, holder.expansion.declined = holder.expansion.width, True
    for job in holds.held_for(state, active, holder):
        if action == "error":
            job.votes = ()
            release(state, active, job, action, detail)
        else:
            job.forced = True
            set_phase(state, active, job, Phase.IDLE)
            advance(state, active, [job.name])
    advance(state, active, [holder.name])


def _act(
    state: State, active: Active, job: JobRun, action: str, detail: str | None, has_waited: bool = False
) -> list[str]:
    """A job `has_waited` out its delay if it is rerun without those that it follows."""
    spec = active.plan.jobs[job.name]
    if action == "activate" and job.left_out:
        # A job that has not run recovers nothing.
        action, detail = "pass" if spec.recovers else "bypass", left_out.why(spec, active.run.business_date)
    if action != "activate":
        job.bypassed = action == "bypass"
        return _end(state, active, job, outcomes.STATE_AFTER[action], detail)
    earliest = active.run.scheduled_at + spec.offset
    if spec.delay and not has_waited and state.now + spec.delay > (earliest if spec.offset else 0):
        _wait_until(state, active, job, state.now + spec.delay, "Its delay ends")
        return []
    if spec.offset and earliest > state.now:
        _wait_until(state, active, job, earliest, "Its offset ends")
        return []
    return _start(state, active, job)


def _wait_until(state: State, active: Active, job: JobRun, at: Instant, what: str) -> None:
    job.at = at
    set_phase(state, active, job, Phase.TIMED, f"{what} at {format_time(at, active.plan.zone)}.")
    state.set_timer(at, active.run, job.name)


def _start(state: State, active: Active, job: JobRun) -> list[str]:
    spec = active.plan.jobs[job.name]
    if active.run.stops(spec):
        return _end(state, active, job, Phase.CANCELLED, active.run.detail)
    if spec.fan_out:
        return _expand(state, active, job, spec)
    if spec.kind == "include":
        open_attempt(state, job)
        set_phase(state, active, job, Phase.NESTED)
        return [*spec.children, job.name]
    if (spec.expects or spec.uses) and (
        wrong := _misfit(state, active, spec) or resources.why_unusable(state, active, spec)
    ):
        active.last_at = state.now
        return _end(state, active, job, Phase.ERROR, wrong)
    if spec.submits:
        job.at = state.now
        set_phase(state, active, job, Phase.QUEUED, f"Waits to submit {spec.submits}.")
        state.children.tend(active, job)
        return []
    if not spec.awaits:
        dispatch.enqueue(state, active, job, state.now)
        return []
    open_attempt(state, job)
    if found := waits.begin(state, active, job, spec):
        ended, detail, job.outputs = found
        active.last_at = state.now
        close_attempt(job, ended, state.now, detail)
        return _end(state, active, job, ended, detail)
    job.at = state.now + spec.timeout if spec.timeout else 0
    set_phase(state, active, job, Phase.LISTENING, waits.describe(active.run, spec, job.match))
    waits.listen(state, active, job)
    return []


def _misfit(state: State, active: Active, spec: Job) -> str | None:
    """What a signal, an earlier job or an edit has made of the parameters could not be refused beforehand.

    A driver that executes no job knows no outputs, and so cannot tell that one is missing. It makes up items too.
    """
    if not spec.expects or (state.suppose and active.run.parent):
        return None
    wrong = misfit(spec.expects, outputs.all_params(active, spec), spec.expects if state.suppose else ())
    return wrong and f"Its jobnet expects {wrong}."


def put_off(state: State, active: Active, job: JobRun, node: str | None, wait: Duration, spacing: Duration) -> None:
    """Its task's `rate_limit` on that node does not let it start yet, so it waits with no slot."""
    work = active.plan.jobs[job.name].work
    turn = state.task_turns.join((node, work and work.target), job, state.now + wait, spacing)
    _wait_until(state, active, job, turn, "Its task's rate_limit gives it a turn")


def _expand(state: State, active: Active, job: JobRun, spec: Job) -> list[str]:
    open_attempt(state, job)
    job.at = 0
    try:
        items.expand(state, active, job, spec)
    except BadInput as error:
        detail, active.last_at = f"It cannot expand for_each: {error}.", state.now
        close_attempt(job, Phase.ERROR, state.now, detail)
        return _end(state, active, job, Phase.ERROR, detail)
    active.last_at = max(active.last_at, state.now)
    set_phase(state, active, job, Phase.NESTED)
    return [job.name]


def on_timer(state: State, active: Active, job: JobRun, at: Instant) -> None:
    if job.at != at:
        return
    if job.phase == Phase.TIMED:
        advance(state, active, _start(state, active, job))
    elif job.phase == Phase.LISTENING:
        waits.unlisten(state, active, job)
        timeout = active.plan.jobs[job.name].timeout or 0
        attempt_ended(state, active, job, Phase.ERROR, at, f"The event did not come within {format_duration(timeout)}.")


def event_came(
    state: State,
    active: Active,
    job: JobRun,
    event: int,
    at: Instant,
    params: Params,
    ended: Phase = Phase.FINISHED,
    detail: str | None = None,
) -> None:
    """To a job that listens, of whose events it has that position. One that came after its timeout does not count."""
    if not job.at or at <= job.at:
        waits.unlisten(state, active, job)
        job.outputs = params
        if ended == Phase.FINISHED:
            detail = waits.note_met(active.run, job, active.plan.jobs[job.name], event, detail)
        attempt_ended(state, active, job, ended, max(at, job.attempts[-1].sent_at), detail)


def attempt_ended(
    state: State,
    active: Active,
    job: JobRun,
    ended: Phase,
    at: Instant,
    detail: str | None,
    report: Ended | None = None,
) -> None:
    """Try again, or end the job."""
    spec = active.plan.jobs[job.name]
    close_attempt(job, ended, at, detail)
    phases.archive_attempts(state, active.run, job)
    delay = retries.take_one(spec, job, ended, report)
    if delay is None or active.run.stops(spec):
        end(state, active, job, ended, at, detail)
    else:
        _wait_until(state, active, job, at + delay, "It is tried again")


def end(state: State, active: Active, job: JobRun, ended: Phase, at: Instant, detail: str | None) -> None:
    active.last_at = max(active.last_at, at)
    advance(state, active, _end(state, active, job, ended, detail, at))


def _end(
    state: State, active: Active, job: JobRun, ended: Phase, detail: str | None, at: Instant | None = None
) -> list[str]:
    """End the job, and return the jobs that this may move."""
    spec = active.plan.jobs[job.name]
    for name in descendants(active.plan, spec):
        if active.jobs[name].phase == Phase.IDLE:
            active.jobs[name].inherited = True
            set_phase(state, active, active.jobs[name], ended, f"Job {job.name} ended {ended}.")
    job.at = at or active.last_at
    set_phase(state, active, job, ended, detail)
    if job.is_item:
        items.remove(state, active, job)
        return []
    if state.waiters.of_jobs:
        waits.tell_of_end(state, active.run, job, spec)
    if spec.followers or spec.parent:
        outputs.hand_on(active, spec)
    return [*spec.followers, spec.parent] if spec.parent else list(spec.followers)


def interrupt(state: State, active: Active, job: JobRun, ended: Phase, detail: str) -> None:
    """Take a job that no worker has out of whatever it waits for."""
    job.votes = ()
    state.job_queues.remove(active, job)
    resources.leave(state, active, job)
    if job.phase == Phase.LISTENING:
        waits.unlisten(state, active, job)
    elif job.phase == Phase.NESTED and job.child:
        state.children.unfollow(active, job)
    if job.phase in (Phase.LISTENING, Phase.NESTED):
        close_attempt(job, ended, state.now, detail)


def stop(state: State, active: Active) -> None:
    """Carry a cancel to the run's jobs: to its own at once, and to those of its items in turns.

    An `always` job must not start while a job before it is still being stopped. Where there is one, a job whose turn
    has not come is therefore cancelled only when it does.
    """
    dispatch.requeue(state, active)
    order, at_once = active.plan.order, _stops_all(active)
    for name in order:
        stop_job(state, active, name, at_once)
    active.to_stop = list(active.plan.jobs)[len(order) :]
    if active.to_stop:
        state.give_turn(active)
    advance(state, active, order)


def _stops_all(active: Active) -> bool:
    return all(map(active.run.stops, with_items(active.plan.jobs[name] for name in active.plan.order)))


def stop_job(state: State, active: Active, name: str, even_idle: bool = False) -> None:
    run, spec = active.run, active.plan.jobs.get(name)
    if spec is None or not run.stops(spec):
        return
    job = active.jobs[name]
    if job.phase in IN_FLIGHT:
        state.changes.stops.append(job.attempts[-1])
    elif job.phase == Phase.NESTED:
        advance(state, active, [name])
    elif job.phase not in ENDED_JOB and (even_idle or job.phase != Phase.IDLE):
        interrupt(state, active, job, Phase.CANCELLED, run.detail or "")
        end(state, active, job, Phase.CANCELLED, state.now, run.detail)


def restart_jobs(state: State, run: Run, graph: Graph, rerun: RerunPlan, detail: str, redo: Redo | None) -> None:
    """The graph is the run's `Active`, unless it has ended and must first wait for a slot.

    With no `redo`, a job goes by that of the `for_each` job which holds it.
    """
    active = graph if isinstance(graph, Active) else None
    holds.note_rerun(state, run, graph, rerun, redo)

    def move(job: JobRun, phase: Phase) -> None:
        job.inherited = job.tried = job.bypassed = job.left_out = False
        job.outputs, job.worked = {}, job.has_worked
        if job.child and ((spec := graph.plan.jobs[job.name]).fan_out or not spec.submits):
            job.child = None  # It is from a former version of the run.
        if active:
            active.handed.pop(job.name, None)
            set_phase(state, active, job, phase)
        else:
            phases.move(state, run, graph, job, phase)

    for name in rerun.reset:
        job = graph.jobs[name]
        if active:
            interrupt(state, active, job, Phase.CANCELLED, detail)
        if job.expansion:
            phases.count_within(state, run, graph, job, 0, -job.expansion.unknown)
        if job.files_since and (name not in rerun.forced or job.phase in JOB_SUCCEEDED):
            job.files_since, job.old_files = 0, ""  # A wait that had failed by itself still takes a file that was late.
        job.retry_state, job.expansion, job.failures, job.forced = None, None, 0, name in rerun.forced
        move(job, Phase.IDLE)
    resumed, reopened = set(rerun.resumed), sorted(rerun.reopened)
    for name in (*rerun.reset, *resumed):
        if any(each.submits for each in with_items([graph.plan.jobs[name]])):
            graph.jobs[name].redo = redo
    for name in reopened:
        job = graph.jobs[name]
        if (expansion := job.expansion) and name in resumed:
            expansion.next, expansion.revisits, expansion.declined = 0, True, False
            expansion.failure = expansion.failed_at = expansion.failed_attempt = None
        elif expansion and job.phase != Phase.NESTED:
            expansion.next = expansion.width
        if active and name in active.progress:
            active.progress[name].joined = Joined()
        if job.phase != Phase.NESTED:
            open_attempt(state, job)
        move(job, Phase.NESTED)
    if active:
        advance(state, active, [*rerun.reset, *reopened])
