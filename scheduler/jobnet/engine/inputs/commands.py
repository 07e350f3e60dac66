"""Operators' commands. Each refuses before it changes anything."""

from functools import partial

from jobnet.engine.graph import outcomes, votes
from jobnet.engine.graph.checks import check, graph_for
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.hold_checks import check_child_rerun, check_decision
from jobnet.engine.inputs import signals
from jobnet.engine.jobs import flow, holds, phases
from jobnet.engine.memory.state import State
from jobnet.engine.messages import (
    Cancel,
    Command,
    Done,
    Mark,
    OverrideJob,
    Release,
    Rerun,
    Revise,
    Signal,
    Suspend,
    Waive,
)
from jobnet.engine.records import ENDED_JOB, SUCCEEDED, Phase, Run, RunState
from jobnet.engine.runs import children, dates, done, doubt, lifecycle, overriding, reruns, trouble
from jobnet.errors import BadInput, Denied, NotFound
from jobnet.timing.hints import listed


def obey(state: State, command: Command) -> bool:
    """Returns whether it needs another turn."""
    state.subject = command
    try:
        if isinstance(command.action, Signal):
            if signals.deliver(state, command, command.action):
                return True
        else:
            _carry_out(state, command)
        lifecycle.settle(state)
    except (BadInput, Denied) as refusal:
        state.changes.commands[command.id] = refusal.sentence
    else:
        if isinstance(command.action, Revise) and command.action.runs:
            return True
        state.changes.commands[command.id] = None
    return False


def _carry_out(state: State, command: Command) -> None:
    action, who = command.action, command.who
    if isinstance(action, Revise):
        for changed in overriding.revise(state, (command.tenant, command.subject), action, command.voice.involved):
            overriding.override_job(state, *changed)
        return
    if isinstance(action, Waive | Done) and (day := action.business_date):
        key = command.tenant, command.subject, action.lock or ""
        if next(state.facts.versions(key[:2]), None) is None:
            raise NotFound(f"There is no jobnet {command.subject}.")
        if isinstance(action, Done):
            done.record(state, command, action, key, day)
        else:
            dates.waive(state, key, day, command.at)
        return
    run = state.find_run(command.subject)
    if run is None or run.tenant != command.tenant:
        raise NotFound(f"There is no run {command.subject}.")
    check(run, state.plan(run), action, partial(state.read_items, run))
    if isinstance(action, Release | Mark | OverrideJob):
        _steer(state, run, action, command)
        return
    match action:
        case Cancel():
            lifecycle.cancel(state, run, f"Cancelled by {who}.")
        case Suspend(suspended):
            if not suspended:
                children.refuse_to_continue_alone(state, run)
                if run.in_doubt:
                    doubt.lift(state, run)
            lifecycle.suspend(state, run, suspended)
        case Waive():
            dates.waive(state, run.queue_key, run.business_date, command.at)
            if run.parent and not run.settled:
                run.settled = "waived"
                state.save(run)
        case Done():
            done.record(state, command, action, run.queue_key, run.business_date, run)
        case Rerun():
            if parent := run.parent and state.find_run(run.parent):
                check_child_rerun(run, state.plan(parent))
            reruns.start(state, run, action, who, command.voice.involved)


def _steer(state: State, run: Run, action: Release | Mark | OverrideJob, command: Command) -> None:
    """Carry out a command to one job, or count it as a vote if more members of a group must agree."""
    graph = graph_for(run, state.plan(run), action, partial(state.read_items, run))
    job, approvals, choice = graph.jobs[action.job], state.approvals(run, graph), votes.choice_of(action)
    check_decision(approvals, action)
    tally = votes.cast(approvals, action, command.voice)
    turn, who = run.steer(), listed((tally and tally.agreed) or [command.who])
    state.save(run)
    if tally:
        job.votes = tally.votes if tally.missing else ()
        state.save_job(run, job)
        if tally.missing:
            return
    elif choice not in ("approve", "decline"):
        run.involve(command.voice.involved)
    if not tally and choice not in (None, "approve") and (job.phase == Phase.HELD or isinstance(action, Mark)):
        holds.note_by_hand(state, run, graph, job)
    if is_decided := choice not in (None, *votes.STOPPING) and (tally or job.phase == Phase.HELD):
        job.approved_in = turn
    if isinstance(action, Mark):
        if action.state == Phase.ERROR and job.has_worked:
            holds.lapse(state, run, graph, [job.name])
        _mark(state, run, graph, action, f"Marked {action.state} by {who}.")
        dates.note_mark(state, run)
    elif isinstance(action, Release) or (is_decided and not holds.may_be_bypassed(state, state.active[run.id], job)):
        verb = {"decline": "Declined", "bypass": "Bypassed"}.get(choice or "", "Passed")
        release = flow.release if job.phase == Phase.HELD else flow.release_within
        release(state, state.active[run.id], job, action.action or "bypass", f"{verb} by {who}.")
    else:
        overriding.override_job(state, run, job.name, action.action)


def _mark(state: State, run: Run, graph: Graph, asked: Mark, detail: str) -> None:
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
    if active:
        return
    ended = RunState(outcomes.of_run(graph))
    if not run.cancelling and run.state in (*SUCCEEDED, RunState.ERROR) and ended != run.state:
        lifecycle.close(state, run, ended, run.ended_at or state.now, marked=True)
    elif run.state not in SUCCEEDED:
        dates.note(state, run, state.now)
