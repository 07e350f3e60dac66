"""Which of a run's jobs are *done*, so that they meet another run's wait for them."""

from jobnet.definitions.compiled import Plan
from jobnet.engine.graph.approvals import descendants, holders_of
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.outcomes import counts_as
from jobnet.engine.records import JOB_SUCCEEDED, SUCCEEDED, Jobs, Phase, Run


def is_done(plan: Plan, jobs: Jobs, name: str) -> bool:
    """Whether its followers take it as a success, or it lies in an include that was bypassed."""
    if (job := jobs.get(name)) is None or name not in plan.jobs:
        return False
    if job.phase == Phase.PASSED:
        return job.bypassed or any(jobs[each.name].bypassed for each in holders_of(plan, name))
    return counts_as(Graph(plan, jobs), name) in JOB_SUCCEEDED


def for_the_ledger(run: Run, plan: Plan) -> str:
    """Returns the `jobs` of an ended run's entry. Most runs have none, since they succeed in all jobs or in none."""
    if not (jobs := run.jobs):
        return ""
    if run.state not in SUCCEEDED:
        return ",".join(name for name in plan.order if is_done(plan, jobs, name))
    doubtful = [name for name, job in jobs.items() if job.phase not in JOB_SUCCEEDED and not job.item]
    return ",".join(sorted(name for name in doubtful if name in plan.jobs and not is_done(plan, jobs, name)))


def leading_to(plan: Plan, name: str) -> set[str]:
    """Returns the job, those that must end before it can, and the includes around these."""
    found, started, todo = set[str](), set[str](), [name]
    while todo:
        if (name := todo.pop()) not in found:
            found.add(name)
            todo += descendants(plan, plan.jobs[name])
            for spec in (plan.jobs[name], *holders_of(plan, name)):
                todo += spec.waits_for if spec.name not in started else ()
                started.add(spec.name)
    return started
