"""Holding a job for the approvals that it needs, and keeping the records by which `graph/approvals` judges those."""

from collections.abc import Iterable

from jobnet.definitions.compiled import Job, Plan, with_items
from jobnet.engine.graph import votes
from jobnet.engine.graph.approvals import (
    Approvals,
    Standing,
    asks_again,
    by_groups,
    holders_of,
    is_declined,
    with_new_holds,
)
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.rerun import RerunPlan
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import JOB_SUCCEEDED, JobRun, Phase, Redo, Run

HELD_BY_OVERRIDE = "An override holds it."
BYPASSED_BY_OVERRIDE = "An override bypasses it."


def decide(
    state: State, active: Active, job: JobRun, spec: Job, action: str, detail: str | None
) -> tuple[str, str | None]:
    """Returns what becomes of a job, given what its predecessors have picked. With `wait` it is held."""
    run = active.run
    override = run.overrides.get(job.name) if run.overrides else None
    if action == "activate" and override == "bypass" and may_be_bypassed(state, active, job):
        return "bypass", BYPASSED_BY_OVERRIDE
    why = _ask_for_others(state, active, job, spec, action) if run.steered and not job.spent else None
    if why or (action == "activate" and (spec.hold or override)):
        if not (spec.hold or job.asks):
            return "wait", HELD_BY_OVERRIDE
        groups = votes.describe(filter(None, (spec.hold, *job.asks)))
        return "wait", f"It waits for approval{f' by {groups}' if groups else ''}. {why or ''}".strip()
    return action, detail


def note_unasked(state: State, active: Active, job: JobRun) -> None:
    """Has the jobs that follow this one ask for any approval by a group that `only_on` leaves out with it."""
    if not active.run.steered and state.approvals(active.run, active).unasked(job.name):
        active.run.steer()
        state.save(active.run)


def may_be_bypassed(state: State, active: Active, job: JobRun) -> bool:
    """Whether an override is enough. It is not for a job that needs a group, or one that is asked again."""
    is_asked_again = job.lapsed_in and active.plan.jobs[job.name].hold
    return not (is_asked_again or votes.needed(state.approvals(active.run, active), job.name, "bypass"))


def _ask_for_others(state: State, active: Active, job: JobRun, spec: Job, action: str) -> str | None:
    """Gives the job the approvals that it must get in place of other jobs, and returns why, if there are any."""
    approvals, why = state.approvals(active.run, active), None
    if action == "pass" and approvals.guard(job.name) and approvals.before(job.name).by_hand:
        asks, why = approvals.within(job.name), "What an operator has done would leave it out."
    elif action in ("activate", "wait") and (job.forced or not spec.always):
        standing = _standing(active, approvals, spec)
        if asks := standing.owed - {spec.hold}:
            why = f"Job {standing.bar.held} has none." if standing.bar else "A rerun has made the earlier one lapse."
            if standing.left_out and not standing.bar:
                why = f"It asks in place of {standing.left_out}, whose approval only_on has left out."
            for holder in holders_of(active.plan, job.name):
                why += f" To decide for all inside {holder.name}, release that." * asks_again(
                    active.jobs[holder.name], holder
                )
    else:
        return None
    job.asks = tuple(sorted(asks, key=repr))
    return why


def _standing(active: Active, approvals: Approvals, spec: Job) -> Standing:
    """As `Approvals.before`, but a long flow is walked once after each command, and not again for each of its jobs."""
    known, turn = active.owe_nothing or {}, active.run.steered
    is_known = spec.waits_for and all(known.get(each) == turn for each in spec.waits_for)
    standing = Standing() if is_known else approvals.before(spec.name)
    holds_others = spec.children or spec.fan_out or spec.submits
    if not (standing.owed or holds_others or approvals.own(spec.name) or active.jobs[spec.name].item):
        known[spec.name], active.owe_nothing = turn, known
    return standing


def note_by_hand(state: State, run: Run, graph: Graph, job: JobRun) -> None:
    run.steered = run.steered or 1
    state.save(run)
    for each in (job, *graph.holders(job)):
        each.by_hand = True
        state.save_job(run, each)


def held_for(state: State, active: Active, holder: JobRun) -> list[JobRun]:
    """Returns the jobs inside one that are held for the approval which has lapsed for that one."""
    own, inside = state.approvals(active.run, active).own(holder.name), f"{holder.name}/"
    held = (job for name, job in active.jobs.items() if job.phase == Phase.HELD and name.startswith(inside))
    return [job for job in held if not own.isdisjoint(job.asks)]


def note_rerun(state: State, run: Run, graph: Graph, rerun: RerunPlan, redo: Redo | None) -> None:
    """Call it while the jobs are still as they ended. With no `redo`, it is for one item of a job that was rerun."""
    if not (graph.plan.guards or run.overrides):
        return
    turn, specs, jobs = run.steered or 0, graph.plan.jobs, graph.jobs
    keep_children = {
        name
        for name in rerun.reset
        if not (redo and redo.anew) and any(each.submits for each in with_items([specs[name]]))
    }

    def is_repeated(job: JobRun) -> bool:
        # A plain rerun repeats an `always` job only to clear up again.
        has_worked = job.phase in JOB_SUCCEEDED if job.name in keep_children else job.has_worked
        return has_worked and (job.name in rerun.forced or not specs[job.name].always)

    if redo:
        lapse(state, run, graph, [name for name in rerun.reset if is_repeated(jobs[name])])
    for name in (*rerun.reset, *rerun.reopened):
        jobs[name].rerun_in = turn
    # To rerun what is inside a held job is to rerun that job. One that owes an approval can get it once for all.
    for job in map(jobs.__getitem__, sorted(rerun.reopened)):
        owed = state.approvals(run, graph).before(job.name).lapsed - {specs[job.name].hold} if redo else ()
        job.asks = tuple(sorted({*job.asks, *owed}, key=repr))
        if by_groups((specs[job.name].hold, *job.asks)):
            job.lapsed_in, job.votes = turn, ()
    for job in map(jobs.__getitem__, rerun.reset):
        if specs[job.name].hold and is_declined(job):
            job.lapsed_in = turn
        elif job.name not in keep_children:
            job.lapsed_in = 0
        job.asks, job.votes, job.approved_in, job.by_hand = (), (), 0, False


def note_new_version(state: State, run: Run, graph: Graph, former: Plan) -> None:
    """An approval lapses if the version that the run is to take asks for another."""
    for name, _, _ in with_new_holds(former, graph.plan):
        graph.jobs[name].lapsed_in = run.steered or 0
        state.save_job(run, graph.jobs[name])


def lapse(state: State, run: Run, graph: Graph, repeated: Iterable[str]) -> None:
    """The work of these jobs may be done again, so the approvals by groups that allowed it are used up."""
    approvals = state.approvals(run, graph)
    for name in approvals.guards_before(repeated):
        if approvals.guard(name):
            graph.jobs[name].lapsed_in = run.steered or 0
            state.save_job(run, graph.jobs[name])
