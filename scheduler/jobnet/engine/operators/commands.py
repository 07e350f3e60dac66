"""Operators' commands. Each refuses before it changes anything."""

from dataclasses import replace
from functools import partial

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine.business_dates import dates
from jobnet.engine.business_dates.date_facts import EVERY_LOCK
from jobnet.engine.jobs import dispatch, flow, items, outcomes, phases
from jobnet.engine.jobs.graph import Graph, ReadItems
from jobnet.engine.jobs.rerun import plan_rerun
from jobnet.engine.messages import (
    Action,
    Cancel,
    Command,
    Event,
    Mark,
    OverrideJob,
    Release,
    Rerun,
    Revise,
    Signal,
    Suspend,
    Waive,
)
from jobnet.engine.operators import overriding
from jobnet.engine.records import JobOverride, JobRun, Jobs, Run
from jobnet.engine.runs import lifecycle, trouble, waiting
from jobnet.engine.state import State
from jobnet.engine.states import ENDED_JOB, IN_FLIGHT, JOB_SUCCEEDED, SUCCEEDED, Phase, RunState
from jobnet.errors import BadInput, NotFound, Refused


def obey(state: State, command: Command) -> None:
    state.subject = command
    try:
        _carry_out(state, command)
        lifecycle.settle(state)
    except BadInput as refusal:
        state.changes.commands[command.id] = refusal.sentence
    else:
        state.changes.commands[command.id] = None


def graph_for(run: Run, plan: Plan, action: Action, read: ReadItems) -> Graph:
    """With the job that the command names, which may be of an item."""
    graph = Graph.of(run, plan)
    if isinstance(action, Release | Mark | OverrideJob):
        graph.reach(action.job, read, run.id)
    elif isinstance(action, Rerun) and (chosen := action.start or action.only):
        graph.reach(chosen, read, run.id)
    return graph


def check(run: Run, plan: Plan, action: Action, read: ReadItems) -> None:
    """Refuse a command that does not fit the run. The client calls this too, so that a refusal needs no scheduler."""
    if isinstance(action, Cancel | Suspend | OverrideJob) and run.ended_at is not None:
        raise Refused(f"Run {run.id} has already ended {run.state}.")
    if isinstance(action, Suspend) and not action.suspended and not run.suspended:
        raise Refused(f"Run {run.id} is not suspended.")
    if isinstance(action, Waive):
        dates.check_waive(run)
    if not isinstance(action, Release | Mark | OverrideJob):
        return
    name, graph = action.job, graph_for(run, plan, action, read)
    job = graph.jobs[name]
    if isinstance(action, Release):
        if job.phase != Phase.HELD:
            raise Refused(f"Job {name} is {job.state}, not held.")
    elif isinstance(action, OverrideJob):
        if job.item:
            raise Refused(f"Job {name} belongs to an item; override {job.item.fan_out} as a whole.")
        if action.action and job.phase in (*IN_FLIGHT, Phase.NESTED, *ENDED_JOB):
            raise Refused(f"Job {name} is {job.state}; only one that has yet to start can be held or bypassed.")
    elif job.phase in (*IN_FLIGHT, Phase.IDLE) or run.state == RunState.WAITING:
        raise Refused(f"Job {name} is {job.state}; mark settles a job that has ended or is waiting for something.")
    elif graph.plan.jobs[name].children:
        raise Refused(f"Job {name} takes its state from the jobs that it includes; mark one of those.")
    elif job.expansion and not job.expansion.too_large:
        raise Refused(f"Job {name} takes its state from its items; mark one of those, such as {name}/0.")
    elif action.state == Phase.PASSED and _has_done_its_work(job):
        raise Refused(f"Job {name} has done its work, so it cannot be marked passed, which says that it was left out.")


def _has_done_its_work(job: JobRun) -> bool:
    """Also if it has been marked otherwise since."""
    return bool(job.attempts) and job.attempts[-1].state in JOB_SUCCEEDED and (job.tried or job.phase in JOB_SUCCEEDED)


def _carry_out(state: State, command: Command) -> None:
    action, who = command.action, command.who
    if isinstance(action, Signal):
        topic = f"signal:{command.subject}"
        state.announce(Event(command.tenant, topic, command.at, action.params, action.business_date, command))
        return
    if isinstance(action, Revise):
        for changed in overriding.revise(state, (command.tenant, command.subject), action):
            override_job(state, *changed)
        return
    if isinstance(action, Waive) and action.business_date:
        lock = EVERY_LOCK if action.lock is None else action.lock
        dates.waive(state, (command.tenant, command.subject), lock, action.business_date)
        return
    run = state.find_run(command.subject)
    if run is None or run.tenant != command.tenant:
        raise NotFound(f"There is no run {command.subject}.")
    check(run, state.plan(run), action, partial(state.read_items, run))
    match action:
        case Cancel():
            lifecycle.cancel(state, run, f"Cancelled by {who}.")
        case Suspend(suspended):
            _suspend(state, run, suspended)
        case Release(name, choice):
            active, verb = state.active[run.id], {"error": "Declined", "bypass": "Bypassed"}.get(choice, "Passed")
            flow.release(state, active, active.jobs[name], choice, f"{verb} by {who}.")
        case OverrideJob(name, override):
            override_job(state, run, name, override)
        case Mark():
            _mark(state, run, action, f"Marked {action.state} by {who}.")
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


def override_job(state: State, run: Run, name: str, override: JobOverride | None) -> None:
    """It acts when the job is activated, or at once if the job has been and is still waiting for something."""
    others = {job: each for job, each in (run.overrides or {}).items() if job != name}
    run.overrides = {**others, name: override} if override else others or None
    state.save(run)
    if run.state == RunState.WAITING:
        state.run_queues.reconsider(run.queue_key)
    active = state.active.get(run.id)
    job = active.jobs.get(name) if active and override else None
    if active and job and job.phase in (Phase.HELD, Phase.TIMED, Phase.LISTENING, Phase.QUEUED):
        if override == "bypass":
            flow.interrupt(state, active, job, Phase.PASSED, flow.BYPASSED_BY_OVERRIDE)
            flow.release(state, active, job, override, flow.BYPASSED_BY_OVERRIDE)
        elif job.phase != Phase.HELD:
            flow.interrupt(state, active, job, Phase.CANCELLED, flow.HELD_BY_OVERRIDE)
            job.tried = False
            phases.set_phase(state, active, job, Phase.HELD, flow.HELD_BY_OVERRIDE)


def _mark(state: State, run: Run, asked: Mark, detail: str) -> None:
    graph = graph_for(run, state.plan(run), asked, partial(state.read_items, run))
    job, active = graph.jobs[asked.job], state.active.get(run.id)
    job.inherited = job.bypassed = False
    if active and job.phase not in ENDED_JOB:
        flow.interrupt(state, active, job, asked.state, detail)
        flow.end(state, active, job, asked.state, state.now, detail)
        return
    phases.move(state, run, graph, job, asked.state, detail)
    spec = graph.plan.jobs[job.name]
    while spec.parent and graph.jobs[spec.parent].phase in ENDED_JOB:
        spec = graph.plan.jobs[spec.parent]
        phases.move(state, run, graph, graph.jobs[spec.name], outcomes.of_holder(graph, spec))
    state.save(run)
    trouble.blame(state, run, graph)
    if not active and not run.cancelling:
        ended = RunState(outcomes.of_run(graph))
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
        raise Refused(
            f"Run {run.id} is still active, so it keeps its version. Cancel it first, or keep the same version."
        )
    plan = run.plan_in(state.facts.definition(version))
    graph = graph_for(run, plan, asked, partial(state.read_items, run))
    rerun = plan_rerun(run, graph, asked.start, asked.only, asked.everything)
    definition = state.facts.definition(version)
    if not active:
        if why := dates.taken(state, as_rerun(run, version, definition, asked.again)):
            raise Refused(why, advice=dates.SAY_AGAIN)
        dates.forget(state, run)
    run.announced = not asked.cascade and (run.announced or run.state in SUCCEEDED)
    if chosen := asked.start or asked.only:
        graph.jobs[chosen].spent = False
        if run.overrides and run.overrides.get(chosen) == "bypass":
            override_job(state, run, chosen, None)
    state.save(run)
    if active:
        for job in graph.jobs.values():
            if job.item and job.name not in active.plan.jobs:
                items.add(active, active.plan.jobs[job.item.fan_out], job.item.number, graph.jobs)
        flow.start_again(state, run, active, rerun, f"Rerun by {who}.")
        return
    flow.start_again(state, run, graph, rerun, f"Rerun by {who}.")
    run.jobs = Jobs({**(run.jobs or {}), **graph.jobs})
    run.version, run.rerun, run.ended_at, run.failed_job = version, True, None, None
    run.cancelling = run.cancelled_twice = False
    if run in state.successes.get(run.jobnet_key, ()):
        state.successes[run.jobnet_key].remove(run)
    run.lock = run.lock_in(definition)
    waiting.join(state, run)
