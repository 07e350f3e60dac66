"""Which jobs a rerun starts again. The client calls this too, to refuse early and for `--dry-run`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from jobnet.definitions.compiled import Job, Plan, with_items
from jobnet.engine.graph import outcomes
from jobnet.engine.graph.approvals import by_groups, descendants
from jobnet.engine.graph.graph import Graph
from jobnet.engine.records import ENDED_JOB, FAILED, IN_FLIGHT, Phase, Run, RunState
from jobnet.errors import Refused

_NOT_DONE = (*FAILED, Phase.CANCELLED)


@dataclass(slots=True)
class RerunPlan:
    reset: list[str]
    forced: set[str]
    resumed: list[str]
    """`for_each` jobs that keep their items, and start again those that failed."""
    reopened: set[str]
    """Those, and the jobs that hold one which is reset."""


def plan_rerun(run: Run, graph: Graph, start: str | None, only: str | None, everything: bool) -> RerunPlan:
    """The graph holds the job that is named."""
    if run.state in (RunState.NEW, RunState.WAITING) or (run.cancelling and run.ended_at is None):
        raise Refused(f"Run {run.id} is {'being cancelled' if run.cancelling else 'waiting'}, so it cannot be rerun.")
    plan, jobs = graph.plan, graph.jobs
    resumed: list[str] = []
    if chosen := start or only:
        if run.ended_at is None and jobs[chosen].phase not in ENDED_JOB:
            raise Refused(f"Job {chosen} is {jobs[chosen].state}; only a job that has ended can be rerun.")
        if run.started_at is None:
            raise Refused(f"Run {run.id} never started, so it can only be rerun whole.")
        if any(job.is_item and job.phase == Phase.IDLE for job in jobs.values()):
            raise Refused(f"Job {chosen} never started. A rerun with no options starts all such items.")
        roots = [chosen]
    elif everything:
        roots = [name for name, spec in plan.jobs.items() if not spec.after and not spec.parent]
    else:
        roots, resumed = _failed(graph)
    new = [name for name in plan.jobs if jobs[name].phase == Phase.IDLE] if run.ended_at is not None else []
    return _plan(run, graph, roots, resumed, new, chosen, follow=not only)


def repeats_no_work(graph: Graph) -> bool:
    """Whether a plain rerun of an ended run needs nobody's say: no job was declined, and none ran after a failure."""
    specs, jobs = graph.plan.jobs, graph.jobs
    roots, resumed = _failed(graph)
    for name in specs:
        job, expansion = jobs[name], graph.expansion(name)
        if (job.phase == Phase.ERROR and not (job.tried or job.inherited)) or (expansion and expansion.declined):
            return False
    # Items are not read, so one whose jobs could run after a failure is taken to have done so.
    within = (each for name in resumed for each in with_items([specs[name]]) if each.name != name and each.after)
    if any(each.always or each.recovers or _may_follow_a_failure(each) for each in within):
        return False
    failed = [*roots, *resumed]
    after = all_after(graph.plan, failed)
    return bool(failed) and not any(jobs[name].tried or jobs[name].has_worked for name in after)


def _may_follow_a_failure(spec: Job) -> bool:
    return any(action in ("activate", "wait") for key, action in spec.when.items() if key == "error" or key.isdecimal())


def plan_item(run: Run, graph: Graph) -> RerunPlan:
    """A plain rerun within one item, which is all that the graph's plan has."""
    new = [each for each in graph.plan.jobs if graph.jobs[each].phase == Phase.IDLE]
    return _plan(run, graph, *_failed(graph), new, None, follow=True)


def _plan(
    run: Run, graph: Graph, roots: list[str], resumed: list[str], new: list[str], chosen: str | None, follow: bool
) -> RerunPlan:
    plan, jobs = graph.plan, graph.jobs
    unrun = _unrun_after(graph, new) if follow else []
    kept_waiting = [name for name in unrun if jobs[name].phase in _NOT_DONE]
    reset, reopened = _reach(plan, roots + kept_waiting, resumed, follow)
    reset.update(new, unrun)
    if run.ended_at is None and plan.guards:
        reset.update(_approved_after(graph, reset | reopened))
    reopened = (reopened | _reach(plan, new + unrun, (), follow=False)[1]) - reset
    resumed = [name for name in resumed if name not in reset]
    if not reset and not resumed:
        raise Refused(f"No job of run {run.id} failed, so say which to rerun.", advice="Use --from, --only or --all.")
    for name in plan.jobs:
        if name in reset or name in resumed:
            _check(run, graph, name, afresh=name in reset)
    # A job that had got past its gate goes straight on; one that had not meets the gate again.
    past_gate = {name for name in roots if chosen or (jobs[name].attempts and not jobs[name].inherited)}
    restarted = reset | reopened
    forced = {name for name in past_gate if restarted.isdisjoint(plan.jobs[name].waits_for)}
    return RerunPlan([name for name in plan.jobs if name in reset], forced, resumed, reopened)


def _approved_after(graph: Graph, restarted: set[str]) -> list[str]:
    """Returns the jobs that are under way by, or wait for, a group's approval which such a rerun makes lapse."""
    specs, jobs = graph.plan.jobs, graph.jobs
    later = all_after(graph.plan, restarted) - restarted
    guards = {name for name in later if by_groups(each.hold for each in with_items([specs[name]])) or jobs[name].asks}
    inside = (each for name in guards for each in descendants(graph.plan, specs[name]))
    guarded = (all_after(graph.plan, guards) | {*guards, *inside}) - restarted
    begun = (name for name in guarded if jobs[name].phase not in (Phase.IDLE, *ENDED_JOB))
    return [name for name in begun if not (specs[name].children and jobs[name].phase == Phase.NESTED)]


def all_after(plan: Plan, names: Iterable[str]) -> set[str]:
    """Returns the jobs that follow these or those that hold them, with the jobs inside each."""
    found = set[str]()
    todo = [each for name in _reach(plan, [], list(names), follow=False)[1] for each in plan.jobs[name].followers]
    while todo:
        if (name := todo.pop()) not in found:
            found.add(name)
            todo += (*plan.jobs[name].followers, *plan.jobs[name].children)
    return found


def _check(run: Run, graph: Graph, name: str, afresh: bool) -> None:
    job, spec, expansion = graph.jobs[name], graph.plan.jobs[name], graph.expansion(name)
    marked = f"{name}/N" if expansion else name
    settle, how = "Find out, then mark it.", f"Use `jobnet mark {run.id} {marked} finished` or `error`."
    if job.phase in IN_FLIGHT or (afresh and (expansion or spec.submits) and job.phase == Phase.NESTED):
        raise Refused(f"Job {name} is still running. Wait for it, or cancel the run.")
    if job.phase == Phase.UNKNOWN and not spec.idempotent:
        raise Refused(f"Job {name} is unknown: its node was lost, and it may have done its work. {settle}", advice=how)
    if expansion is None:
        return
    executed = (each for each in with_items([spec]) if each.work)
    if expansion.unknown and not all(each.idempotent for each in executed):
        raise Refused(
            f"Of the items of job {name}, {expansion.unknown:,} are unknown. "
            f"Each may have done its work before its node was lost. {settle}",
            advice=f"`jobnet show {run.id}` lists them. {how}",
        )


def _failed(graph: Graph) -> tuple[list[str], list[str]]:
    """The jobs that themselves failed or were cancelled, and the `for_each` jobs that have such items."""
    roots, resumed = [], []
    for name in graph.plan.jobs:
        job, expansion = graph.jobs[name], graph.expansion(name)
        if expansion and (job.phase in _NOT_DONE or (job.phase == Phase.NESTED and expansion.failed)):
            resumed.append(name)
        elif _failed_itself(graph, name):
            roots.append(name)
    return (
        [name for name in roots if not outcomes.is_recovered(graph, name)],
        [name for name in resumed if not outcomes.is_recovered(graph, name)],
    )


def _failed_itself(graph: Graph, name: str) -> bool:
    job, spec = graph.jobs[name], graph.plan.jobs[name]
    if job.phase not in _NOT_DONE:
        return False
    if job.inherited and job.phase != Phase.CANCELLED:
        # Its cause may since have been marked as finished, or rerun alone.
        settled = bool(spec.after) and all(graph.jobs[each].phase in ENDED_JOB for each in spec.waits_for)
        return settled and spec.restart and outcomes.action_for(graph, spec)[0] != "error"
    return not (spec.children and job.attempts and not job.inherited)


def _unrun_after(graph: Graph, new: list[str]) -> list[str]:
    """A job that is new to the run may be a renamed one. Its followers are decided again unless they have run."""
    specs, found, todo = graph.plan.jobs, dict[str, None](), list(new)
    seen = set(new)
    while todo:
        spec = specs[todo.pop()]
        unrun = [
            name
            for name in (*spec.followers, *(spec.children if spec.name in found else ()))
            if specs[name].restart and (graph.jobs[name].inherited or specs[name].always)
        ]
        found.update(dict.fromkeys(unrun))
        onward = [name for name in (*unrun, spec.parent) if name and name in specs and name not in seen]
        seen.update(onward)
        todo += onward
    return list(found)


def _reach(plan: Plan, roots: list[str], resumed: Collection[str], follow: bool) -> tuple[set[str], set[str]]:
    reset: set[str] = set()
    holding: set[str] = set()
    todo = list(roots)

    def hold(name: str | None) -> None:
        while name in plan.jobs and name not in holding:
            holding.add(name)
            spec = plan.jobs[name]
            todo.extend(each for each in spec.followers if follow and plan.jobs[each].restart)
            name = spec.parent

    for each in resumed:
        hold(each)
    while todo:
        name = todo.pop()
        if name in reset:
            continue
        reset.add(name)
        spec = plan.jobs[name]
        onward = [child for child in spec.children if not plan.jobs[child].after]
        inside_a_root = any(name.startswith(f"{root}/") for root in roots[:1])
        if follow or inside_a_root:
            onward += spec.followers
        hold(spec.parent)
        todo += (each for each in onward if plan.jobs[each].restart)
    return reset, holding - reset
