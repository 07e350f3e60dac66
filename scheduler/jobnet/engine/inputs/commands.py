"""Operators' commands. Each refuses before it changes anything."""

from dataclasses import replace
from functools import partial

from jobnet.definitions.compiled import Definition
from jobnet.engine.graph import outcomes
from jobnet.engine.graph.checks import check, graph_for
from jobnet.engine.graph.rerun import plan_rerun
from jobnet.engine.jobs import dispatch, flow, items, phases
from jobnet.engine.memory.state import State
from jobnet.engine.messages import (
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
from jobnet.engine.records import (
    ENDED_JOB,
    EVERY_LOCK,
    SUCCEEDED,
    JobOverride,
    Jobs,
    Phase,
    Run,
    RunState,
)
from jobnet.engine.runs import dates, lifecycle, overriding, trouble, waiting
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
