"""Whether a command fits its run. Clients ask this too, so that a refusal needs no scheduler."""

from collections.abc import Iterable

from jobnet.definitions.compiled import Job, Plan, with_items
from jobnet.engine.graph.approvals import asks_again
from jobnet.engine.graph.graph import Graph, ReadItems
from jobnet.engine.messages import Action, Cancel, Done, Mark, OverrideJob, Release, Rerun, Suspend, Waive
from jobnet.engine.records import ENDED_JOB, IN_FLIGHT, JOB_SUCCEEDED, SUCCEEDED, JobRun, Phase, Redo, Run, RunState
from jobnet.errors import Refused


def graph_for(run: Run, plan: Plan, action: Action, read: ReadItems) -> Graph:
    """With the job that the command names, which may be of an item."""
    graph = Graph.of(run, plan)
    if isinstance(action, Release | Mark | OverrideJob):
        graph.reach(action.job, read, run.id)
    elif isinstance(action, Rerun) and (chosen := action.start or action.only):
        graph.reach(chosen, read, run.id)
    return graph


def check(run: Run, plan: Plan, action: Action, read: ReadItems) -> None:
    """Refuse a command that does not fit the run."""
    if isinstance(action, Cancel | Suspend | OverrideJob) and run.ended_at is not None:
        raise Refused(f"Run {run.id} has already ended {run.state}.")
    if isinstance(action, Suspend) and not action.suspended and not (run.suspended or run.in_doubt):
        raise Refused(f"Run {run.id} is not suspended.")
    if isinstance(action, Waive | Done):
        if run.state in SUCCEEDED:
            raise Refused(f"Run {run.id} has succeeded, so nothing waits for it.")
        is_waiting = run.is_unplaced
        if run.ended_at is None and not ((is_waiting or run.in_doubt) and isinstance(action, Done)):
            state = "waiting" if is_waiting else "starting" if run.sent_ahead else run.state
            raise Refused(f"Run {run.id} is still {state}. Cancel it first, or let it end.")
    if isinstance(action, Rerun) and action.only and not action.again:
        graph = graph_for(run, plan, action, read)
        job = graph.jobs[action.only]
        if graph.plan.jobs[job.name].submits and job.phase in JOB_SUCCEEDED and job.ended_by_attempt:
            raise Refused(
                f"Job {job.name} has succeeded, and makes no second child by accident.",
                advice="To do its work once more, say --again.",
            )
    if not isinstance(action, Release | Mark | OverrideJob):
        return
    name, graph = action.job, graph_for(run, plan, action, read)
    job = graph.jobs[name]
    if isinstance(action, Release):
        is_for_all = action.action in ("activate", "error") and asks_again(job, graph.plan.jobs[name])
        if job.phase != Phase.HELD and not is_for_all:
            inside = " If a job inside it is, name that." * (job.phase == Phase.NESTED)
            raise Refused(f"Job {name} is {job.state}, not held.{inside}")
    elif isinstance(action, OverrideJob):
        if job.item:
            raise Refused(f"Job {name} belongs to an item; override {job.item.fan_out} as a whole.")
        if action.action and job.phase in (*IN_FLIGHT, Phase.NESTED, *ENDED_JOB):
            raise Refused(f"Job {name} is {job.state}; only one that has yet to start can be held or bypassed.")
    elif job.phase in (*IN_FLIGHT, Phase.IDLE) or run.state == RunState.WAITING:
        raise Refused(f"Job {name} is {job.state}; mark settles a job that has ended or is waiting for something.")
    elif graph.plan.jobs[name].children:
        raise Refused(f"Job {name} takes its state from the jobs that it includes; mark one of those.")
    elif job.child and job.phase == Phase.NESTED:
        raise Refused(f"Job {name} takes its state from run {job.child}; cancel that, or mark one of its jobs.")
    elif job.expansion and not job.expansion.too_large:
        raise Refused(f"Job {name} takes its state from its items; mark one of those, such as {name}/0.")
    elif action.state == Phase.PASSED and _has_done_its_work(job):
        raise Refused(f"Job {name} has done its work, so it cannot be marked passed, which says that it was left out.")


def _has_done_its_work(job: JobRun) -> bool:
    """Also if it has been marked otherwise since."""
    return bool(job.attempts) and job.attempts[-1].state in JOB_SUCCEEDED and (job.tried or job.phase in JOB_SUCCEEDED)


def require_version(child: Run, newest: int, redo: Redo) -> None:
    if newest != child.version and not redo.version:
        choose = "Rerun with --latest or --same-version."
        raise Refused(f"{child.jobnet} has changed since its child, run {child.id}, was made. {choose}")


def check_children_stay(run: Run, old: Plan, new: Plan) -> None:
    """Refuse a version in which a job that has made children seems to have another name, or to submit another jobnet.

    It would not find those children, and would do their work again.
    """

    def submitting(jobs: Iterable[Job]) -> set[tuple[str, str]]:
        return {(job.pattern, job.submits) for job in with_items(jobs) if job.submits}

    worked = (old.jobs[name] for name, job in (run.jobs or {}).items() if name in old.jobs and job.has_worked)
    after = submitting(new.jobs.values())
    if (gone := submitting(worked) - after) and (added := after - submitting(old.jobs.values())):
        raise Refused(
            f"Job {min(gone)[0]} has submitted {min(gone)[1]}. In the new version job {min(added)[0]} submits "
            f"{min(added)[1]}, and would make children of its own.",
            advice="Use --same-version, or --again to have them made.",
        )
