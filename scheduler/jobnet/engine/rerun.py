"""Which jobs a rerun starts again. The client calls this too, to refuse early and for `--dry-run`."""

from dataclasses import dataclass

from jobnet.definitions.compiled import Plan
from jobnet.definitions.names import hint
from jobnet.engine import flow
from jobnet.engine.records import JobRun, Run
from jobnet.engine.states import ENDED_JOB, FAILED, IN_FLIGHT, Phase, RunState
from jobnet.errors import NotFound, Refused


@dataclass(slots=True)
class RerunPlan:
    jobs: dict[str, JobRun]
    reset: list[str]
    forced: set[str]
    reopened: set[str]
    """`include` jobs that hold a job which is reset."""


def require_job(run: Run, plan: Plan, name: str) -> None:
    if name not in plan.jobs:
        raise NotFound(f"Run {run.id} has no job {name}{hint(name, plan.jobs)}.")


def plan_rerun(run: Run, plan: Plan, start: str | None, only: str | None, everything: bool) -> RerunPlan:
    if run.state in (RunState.NEW, RunState.WAITING) or (run.cancelling and run.ended_at is None):
        raise Refused(f"Run {run.id} is {'being cancelled' if run.cancelling else 'waiting'}, so it cannot be rerun.")
    jobs = {name: (run.jobs or {}).get(name) or JobRun(name) for name in plan.jobs}
    if chosen := start or only:
        require_job(run, plan, chosen)
        if run.ended_at is None and jobs[chosen].phase not in ENDED_JOB:
            raise Refused(f"Job {chosen} is {jobs[chosen].state}; only a job that has ended can be rerun.")
        if run.started_at is None:
            raise Refused(f"Run {run.id} never started, so it can only be rerun whole.")
        roots = [chosen]
    elif everything:
        roots = [name for name, spec in plan.jobs.items() if not spec.after and not spec.parent]
    else:
        roots = [name for name in plan.jobs if _failed_itself(plan, jobs, name)]
    reset, reopened = _reach(plan, roots, follow=not only)
    if run.ended_at is not None:
        new = [name for name, job in jobs.items() if job.phase == Phase.IDLE]
        reset.update(new)
        reopened |= _reach(plan, new, follow=False)[1] - reset
    if not reset:
        raise Refused(f"No job of run {run.id} failed. Say what to rerun with --from, --only or --all.")
    for name in plan.jobs:
        if name in reset and jobs[name].phase in IN_FLIGHT:
            raise Refused(f"Job {name} is still running. Wait for it, or cancel the run.")
        if name in reset and jobs[name].phase == Phase.UNKNOWN and not plan.jobs[name].idempotent:
            raise Refused(
                f"Job {name} is unknown: its node was lost, and it may have done its work. Find out, then settle it "
                f"with `jobnet mark {run.id} {name} finished` or `error`."
            )
    # A job that had got past its gate goes straight on; one that had not meets the gate again.
    past_gate = {name for name in roots if chosen or (jobs[name].attempts and not jobs[name].inherited)}
    again = reset | reopened
    forced = {name for name in past_gate if again.isdisjoint(plan.jobs[name].after)}
    return RerunPlan(jobs, [name for name in plan.jobs if name in reset], forced, reopened)


def _failed_itself(plan: Plan, jobs: dict[str, JobRun], name: str) -> bool:
    job, spec = jobs[name], plan.jobs[name]
    if job.phase not in (*FAILED, Phase.CANCELLED):
        return False
    if job.inherited and job.phase != Phase.CANCELLED:
        # Its cause may since have been marked as finished, or rerun alone.
        settled = bool(spec.after) and all(jobs[each].phase in ENDED_JOB for each in spec.after)
        return settled and spec.restart and flow.action_for(spec, jobs)[0] != "error"
    return not (spec.children and job.attempts and not job.inherited)


def _reach(plan: Plan, roots: list[str], follow: bool) -> tuple[set[str], set[str]]:
    reset: set[str] = set()
    holding: set[str] = set()
    todo = list(roots)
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
        while spec.parent and spec.parent not in holding:
            holding.add(spec.parent)
            spec = plan.jobs[spec.parent]
            onward += spec.followers if follow else ()
        todo += (each for each in onward if plan.jobs[each].restart)
    return reset, holding - reset
