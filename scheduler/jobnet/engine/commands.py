"""Operators' commands. Each refuses before it changes anything."""

from dataclasses import replace

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine import dates, dispatch, flow, lifecycle, waiting
from jobnet.engine.date_facts import EVERY_LOCK
from jobnet.engine.messages import Action, Cancel, Command, Event, Mark, Release, Rerun, Signal, Suspend, Waive
from jobnet.engine.records import JobRun, Run
from jobnet.engine.rerun import plan_rerun, require_job
from jobnet.engine.state import State
from jobnet.engine.states import ENDED_JOB, IN_FLIGHT, SUCCEEDED, Phase, RunState
from jobnet.errors import BadInput, NotFound, Refused


def obey(state: State, command: Command) -> None:
    state.subject = command
    try:
        _carry_out(state, command)
        lifecycle.settle(state)
    except BadInput as refusal:
        state.changes.commands[command.id] = str(refusal)
    else:
        state.changes.commands[command.id] = None


def check(run: Run, plan: Plan, action: Action) -> None:
    """Refuse a command that does not fit the run. The client calls this too, so that a refusal needs no scheduler."""
    if isinstance(action, Cancel | Suspend) and run.ended_at is not None:
        raise Refused(f"Run {run.id} has already ended {run.state}.")
    if isinstance(action, Suspend) and not action.suspended and not run.suspended:
        raise Refused(f"Run {run.id} is not suspended.")
    if isinstance(action, Waive):
        dates.check_waive(run)
    if not isinstance(action, Release | Mark):
        return
    name = action.job
    require_job(run, plan, name)
    job = (run.jobs or {}).get(name) or JobRun(name)
    if isinstance(action, Release):
        if job.phase != Phase.HELD:
            raise Refused(f"Job {name} is {job.state}, not held.")
    elif job.phase in (*IN_FLIGHT, Phase.IDLE) or run.state == RunState.WAITING:
        raise Refused(f"Job {name} is {job.state}; mark settles a job that has ended or is waiting for something.")
    elif plan.jobs[name].children:
        raise Refused(f"Job {name} takes its state from the jobs that it includes; mark one of those.")


def _carry_out(state: State, command: Command) -> None:
    action, who = command.action, command.who
    if isinstance(action, Signal):
        topic = f"signal:{command.subject}"
        state.announce(Event(command.tenant, topic, command.at, action.params, action.business_date, command))
        return
    if isinstance(action, Waive) and action.business_date:
        lock = EVERY_LOCK if action.lock is None else action.lock
        dates.waive(state, (command.tenant, command.subject), lock, action.business_date)
        return
    run = state.find_run(command.subject)
    if run is None or run.tenant != command.tenant:
        raise NotFound(f"There is no run {command.subject}.")
    check(run, state.plan(run), action)
    match action:
        case Cancel():
            lifecycle.cancel(state, run, f"Cancelled by {who}.")
        case Suspend(suspended):
            _suspend(state, run, suspended)
        case Release(name, choice):
            active, verb = state.active[run.id], "Declined" if choice == "error" else "Passed"
            flow.release(state, active, active.jobs[name], choice, f"{verb} by {who}.")
        case Mark(name, marked):
            _mark(state, run, name, marked, f"Marked {marked} by {who}.")
            dates.note(state, run)
        case Waive():
            dates.waive(state, run.jobnet_key, run.lock or "", run.business_date)
        case Rerun():
            _rerun(state, run, action, who)


def _suspend(state: State, run: Run, suspended: bool) -> None:
    run.suspended = suspended
    state.save(run)
    if active := state.active.get(run.id):
        dispatch.requeue(state, active)
        state.unsettled[run.id] = active


def _mark(state: State, run: Run, name: str, marked: Phase, detail: str) -> None:
    assert run.jobs
    job, active, plan = run.jobs[name], state.active.get(run.id), state.plan(run)
    job.inherited = False
    if active and job.phase not in ENDED_JOB:
        flow.interrupt(state, active, job, marked, detail)
        flow.end(state, active, job, marked, state.now, detail)
        return
    job.move(marked, detail)
    state.changes.jobs[run.id, name] = job
    while (parent := plan.jobs[name].parent) and run.jobs[parent].phase in ENDED_JOB:
        name = parent
        run.jobs[name].move(flow.outcome(run.jobs[child].phase for child in plan.jobs[name].children))
        state.changes.jobs[run.id, name] = run.jobs[name]
    if active:
        flow.recount(active)
    elif not run.cancelling:
        ended = RunState(flow.outcome(run.jobs[each].phase for each in plan.jobs if each in run.jobs))
        if run.state in (*SUCCEEDED, RunState.ERROR) and ended != run.state:
            lifecycle.close(state, run, ended, run.ended_at or state.now, marked=True)


def as_rerun(run: Run, version: int, definition: Definition, again: bool) -> Run:
    """For asking whether its date is taken. A run that had succeeded is the one that took it."""
    return replace(
        run, version=version, lock=run.lock_in(definition), again=again or run.state in SUCCEEDED, reason=None
    )


def _rerun(state: State, run: Run, asked: Rerun, who: str) -> None:
    active = state.active.get(run.id)
    version = asked.version or run.version
    if active and version != run.version:
        raise Refused(f"Run {run.id} is still active, so it keeps its version. Cancel it first, or use --same-version.")
    plan = run.plan_in(state.facts.definition(version))
    rerun = plan_rerun(run, plan, asked.start, asked.only, asked.everything)
    definition = state.facts.definition(version)
    if not active:
        if why := dates.taken(state, as_rerun(run, version, definition, asked.again)):
            raise Refused(f"{why} To run that date again, say --again.")
        dates.forget(state, run)
    run.announced = not asked.cascade and (run.announced or run.state in SUCCEEDED)
    for name in rerun.reset:
        job = rerun.jobs[name]
        if active:
            flow.interrupt(state, active, job, Phase.CANCELLED, f"Rerun by {who}.")
        job.move(Phase.IDLE)
        job.outputs, job.again = {}, None
        job.failures, job.inherited, job.forced = 0, False, name in rerun.forced
        job.spent = job.spent and name not in (asked.start, asked.only)
        state.changes.jobs[run.id, name] = job
    for name in sorted(rerun.reopened):
        job = rerun.jobs[name]
        if job.phase != Phase.NESTED:
            job.move(Phase.NESTED)
            job.inherited = False
            flow.open_attempt(state, job)
            state.changes.jobs[run.id, name] = job
    state.save(run)
    if active:
        flow.recount(active)
        flow.advance(state, active)
        return
    run.version, run.jobs, run.rerun, run.cancelling, run.ended_at = version, rerun.jobs, True, False, None
    if run in state.successes.get(run.jobnet_key, ()):
        state.successes[run.jobnet_key].remove(run)
    run.lock = run.lock_in(definition)
    waiting.join(state, run)
