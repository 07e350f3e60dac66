"""The marks, bypasses and reruns that are refused because they would get round a hold. Clients ask this too."""

from collections.abc import Collection

from jobnet.definitions.compiled import Definition, Plan, with_items
from jobnet.engine.graph.approvals import (
    Approvals,
    Definitions,
    by_groups,
    descendants,
    holders_of,
    holds_in,
    is_declined,
    is_past_its_hold,
    with_new_holds,
)
from jobnet.engine.graph.rerun import RerunPlan, all_after
from jobnet.engine.graph.votes import describe, no_bypass
from jobnet.engine.messages import Action, Mark, Release
from jobnet.engine.records import Phase, Run
from jobnet.errors import Refused


def check_decision(approvals: Approvals, action: Action) -> None:
    """Refuses a release of what has been rerun since it was looked at, and a mark that would get round a hold."""
    if isinstance(action, Release) and action.revision is not None:
        job = approvals.graph.jobs[action.job]
        if max(job.rerun_in, job.lapsed_in, approvals.before(job.name).since) > action.revision:
            raise Refused(f"Job {job.name}, or one before it, has been rerun since you looked. Look at the run again.")
    elif isinstance(action, Mark) and action.state != Phase.ERROR:
        _check_mark(approvals, action)


def _check_mark(approvals: Approvals, action: Mark) -> None:
    """To mark a job that is held is to decide on it. Any other mark must not make it seem to have been approved."""
    job = approvals.graph.jobs[action.job]
    if job.phase == Phase.HELD:
        return
    advice = "If the work was done elsewhere, use `jobnet done`."
    if approvals.own(job.name) and not is_past_its_hold(job):
        raise Refused(f"Job {job.name} {_how(approvals, job.name)}. Rerun it to ask again.", advice=advice)
    if bar := approvals.before(job.name).bar:
        raise Refused(_follows(approvals, job.name, bar.held), advice=advice)


def check_bypass(definition: Definition, jobs: Collection[str], definitions: Definitions) -> None:
    """Refuses to bypass for a whole date a job that needs a group's approval, or holds one that does."""
    for plan in (definition.own, *definition.plans):
        for spec in (plan.jobs[name] for name in jobs if name in plan.jobs):
            inside = (plan.jobs[each] for each in descendants(plan, spec))
            around = by_groups(each.hold for each in holders_of(plan, spec.name))
            if holds := holds_in([spec, *inside], definitions) | around:
                raise no_bypass(spec.name, holds)


def check_rerun(approvals: Approvals, rerun: RerunPlan) -> None:
    """The graph is that of the version by which it is to be rerun."""
    _check_version(approvals)
    graph, restarted = approvals.graph, {*rerun.reset, *rerun.resumed}
    for name in sorted(rerun.forced):
        if (bar := approvals.before(name).bar) and bar.held not in restarted:
            raise Refused(_follows(approvals, name, bar.held))
    for name in sorted(all_after(graph.plan, restarted) - restarted) if approvals.run.ended_at is None else ():
        is_under_way = graph.jobs[name].phase in (Phase.QUEUED, Phase.NESTED) and not graph.plan.jobs[name].children
        if is_under_way and approvals.within(name):
            raise Refused(f"Job {name} is under way on what came before it, and needs an approval. Let it end first.")
    for name in sorted(rerun.reopened):
        if approvals.own(name) and not is_past_its_hold(graph.jobs[name]):
            raise Refused(f"Job {name} {_how(approvals, name)}, so no job inside it can start. Rerun it to ask again.")


def check_child_rerun(child: Run, parents: Plan) -> None:
    """Refuses to rerun by itself a child that a group's approval has started, since its parent would ask again."""
    for spec in map(parents.jobs.__getitem__, parents.guards) if child.ended_at is not None else ():
        inside = with_items([spec, *(parents.jobs[each] for each in descendants(parents, spec))])
        if spec.hold and spec.hold.by and any(each.submits == child.jobnet for each in inside):
            raise Refused(f"Job {spec.name} of its parent needs {describe([spec.hold])}. Rerun run {child.parent}.")


def _check_version(approvals: Approvals) -> None:
    """Refuses to rerun by a former version that lacks an approval which the jobnet has been given since."""
    if (current := approvals.definitions(approvals.run.jobnet)) is None:
        return
    for _, job, hold in with_new_holds(approvals.graph.plan, approvals.run.plan_in(current)):
        raise Refused(
            f"Job {job.pattern} now needs {describe([hold])}, which that version does not ask for.",
            advice="Rerun with --latest, once the run has ended.",
        )


def _how(approvals: Approvals, name: str) -> str:
    job = approvals.graph.jobs[name]
    if not approvals.own(name) or (is_past_its_hold(job) and job.phase != Phase.PASSED):
        return "needs an approval and has not succeeded"
    return "was declined" if is_declined(job) else "has not been approved"


def _follows(approvals: Approvals, name: str, held: str) -> str:
    way_on = "Decide on that first" if approvals.graph.jobs[held].phase == Phase.HELD else f"Rerun {held} to ask again"
    return f"Job {name} follows {held}, which {_how(approvals, held)}. {way_on}."
