"""A rerun of a run that is active, or has ended."""

from functools import partial

from jobnet.engine.dates import once
from jobnet.engine.graph.checks import check_children_stay, graph_for
from jobnet.engine.graph.hold_checks import check_rerun
from jobnet.engine.graph.rerun import plan_rerun
from jobnet.engine.jobs import flow, holds, items
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Rerun
from jobnet.engine.records import SUCCEEDED, Involved, Jobs, Origin, Run, RunState
from jobnet.engine.runs import dates, overriding, waiting
from jobnet.engine.submissions import delay
from jobnet.errors import Refused


def start(state: State, run: Run, asked: Rerun, who: str, involved: Involved | None) -> None:
    active = state.active.get(run.id)
    version = asked.version or run.version
    if active and version != run.version:
        raise Refused(
            f"Run {run.id} is still active, so it keeps its version. Cancel it first, or keep the same version."
        )
    plan = run.plan_in(state.facts.definition(version))
    if version != run.version and not asked.again:
        check_children_stay(run, state.plan(run), plan)
    graph = graph_for(run, plan, asked, partial(state.read_items, run))
    rerun = plan_rerun(run, graph, asked.start, asked.only, asked.everything)
    check_rerun(state.approvals(run, graph), rerun)
    definition = state.facts.definition(version)
    if not active:
        once.refuse_repeats(state.ledger, definition, [once.as_rerun(run, version, definition, asked.again)])
        dates.decide(state, run.queue_key, run.business_date, run.id, None)  # Its new version may have another lock.
    was_done = once.has_fired(
        state.ledger.on(run.queue_key, run.business_date), definition, run.nominal_at, by_done=True
    )
    run.announced = not asked.cascade and (run.announced or run.state in SUCCEEDED or was_done)
    if chosen := asked.start or asked.only:
        graph.jobs[chosen].spent = False
        if run.overrides and run.overrides.get(chosen) == "bypass":
            overriding.override_job(state, run, chosen, None)
    run.steer()
    run.involve(involved)
    if version != run.version:
        holds.note_new_version(state, run, graph, state.plan(run))
    state.save(run)
    if active:
        for job in graph.jobs.values():
            if job.item and job.name not in active.plan.jobs:
                items.add(active, active.plan.jobs[job.item.fan_out], job.item.number, graph.jobs)
        flow.restart_jobs(state, run, active, rerun, f"Rerun by {who}.", asked.redo)
        return
    if not run.is_early(state.now):
        flow.restart_jobs(state, run, graph, rerun, f"Rerun by {who}.", asked.redo)
        run.jobs = Jobs({**(run.jobs or {}), **graph.jobs})
    run.version, run.rerun, run.ended_at, run.failed_job = version, True, None, None
    run.cancelling, run.cancelled_twice, run.reason, run.settled = False, False, None, None
    if run in state.successes.get(run.jobnet_key, ()):
        state.successes[run.jobnet_key].remove(run)
    run.lock = run.lock_in(definition)
    if run.is_early(state.now):
        _delay_again(state, run, asked.again)
    else:
        waiting.join(state, run)


def _delay_again(state: State, run: Run, again: bool) -> None:
    """A moved firing holds its date meanwhile. A submission is as it was made, and asks for its date when it is due."""
    run.move(RunState.NEW)
    if run.origin == Origin.SUBMISSION:
        run.rerun, run.again = False, run.again or again
    else:
        dates.note(state, run, state.now)
    delay(run, state.plan(run).zone)
