"""What ended jobs mean for those that follow them, for the job that holds them, and for their run."""

from collections.abc import Iterable

from jobnet.definitions.compiled import Job
from jobnet.engine.graph.graph import Graph
from jobnet.engine.records import FAILED, JOB_SUCCEEDED, JobRun, Phase
from jobnet.timing.instants import Instant

STRONGEST_FIRST = ("cancel", "error", "wait", "activate", "pass")
STATE_AFTER = {"cancel": Phase.CANCELLED, "error": Phase.ERROR, "pass": Phase.PASSED, "bypass": Phase.PASSED}


def counts_as(graph: Graph, name: str) -> Phase:
    job = graph.jobs[name]
    if job.bypassed:
        return Phase.FINISHED
    if job.phase == Phase.ERROR:
        recoverers = graph.plan.jobs[name].recovered_by
        if any(counts_as(graph, each) in JOB_SUCCEEDED for each in recoverers):
            return Phase.WARNING
    return job.phase


def is_recovered(graph: Graph, name: str) -> bool:
    """Itself, or with a job that holds it."""
    spec = graph.plan.jobs.get(name)
    while spec and not (graph.jobs[spec.name].phase == Phase.ERROR and counts_as(graph, spec.name) == Phase.WARNING):
        spec = graph.plan.jobs.get(spec.parent or "")
    return spec is not None


def _worst(states: Iterable[Phase]) -> Phase:
    seen = set(states)
    if Phase.CANCELLED in seen:
        return Phase.CANCELLED
    if seen.intersection(FAILED):
        return Phase.ERROR
    return Phase.WARNING if Phase.WARNING in seen else Phase.FINISHED


def of_run(graph: Graph) -> Phase:
    return _worst(counts_as(graph, name) for name in graph.plan.order if not graph.plan.jobs[name].parent)


def of_holder(graph: Graph, spec: Job) -> Phase:
    """The state of an `include` or `for_each` job whose jobs have all ended."""
    expansion = graph.expansion(spec.name)
    if expansion is None:
        return _worst(counts_as(graph, child) for child in spec.children)
    if expansion.unopened:
        return Phase.CANCELLED
    return _worst([*map(Phase, expansion.counts), *[Phase.ERROR] * expansion.too_large])


def action_for(graph: Graph, spec: Job) -> tuple[str, str | None]:
    """The strongest action that the job's ended predecessors pick, and a sentence on which one picked it."""
    if not spec.after or spec.always:
        return "activate", None
    if spec.recovers:
        if not _is_recoverable(graph, spec.recovers):
            return "pass", f"Job {spec.recovers} has no failed attempt to recover."
        if _pick(graph, spec, spec.recovers) == "pass":
            return "pass", _how_it_ended(graph.jobs[spec.recovers], spec)
    picks = {_pick(graph, spec, name): name for name in reversed(spec.after)}
    action = next(action for action in STRONGEST_FIRST if action in picks)
    return action, _how_it_ended(graph.jobs[picks[action]], spec)


def _pick(graph: Graph, spec: Job, name: str) -> str:
    by_code = spec.when.get(str(graph.jobs[name].exit_code))
    return by_code or (spec.recovers_when if name == spec.recovers else spec.when.get(counts_as(graph, name), "cancel"))


def _how_it_ended(job: JobRun, follower: Job) -> str:
    code = f" with exit code {job.exit_code}" if str(job.exit_code) in follower.when else ""
    return f"Job {job.name} {'was bypassed' if job.bypassed else f'ended {job.phase}'}{code}."


def _is_recoverable(graph: Graph, name: str) -> bool:
    """Whether it tried and failed. A job that holds others did so only if none of those is unknown or was declined."""
    job, spec = graph.jobs[name], graph.plan.jobs[name]
    if job.phase != Phase.ERROR or not job.ended_by_attempt:
        return False
    if expansion := graph.expansion(name):
        return not (expansion.unknown or expansion.declined)
    causes = [each for each in spec.children if counts_as(graph, each) in FAILED and not graph.jobs[each].inherited]
    return not spec.children or (bool(causes) and all(_is_recoverable(graph, each) for each in causes))


def first_failure(graph: Graph) -> JobRun | None:
    """The job to blame. A failed item is blamed on its `for_each` job, even while that goes on."""
    failed = [
        job
        for name in graph.plan.order
        if (job := graph.jobs.get(name))
        and (job.phase in FAILED or (job.phase == Phase.NESTED and job.expansion and job.expansion.failed))
        and not is_recovered(graph, name)
    ]

    def blame(job: JobRun) -> tuple[bool, bool, Instant]:
        only_holds = bool(job.tried and graph.plan.jobs[job.name].children)
        return only_holds, job.inherited, job.failed_at

    return min(failed, key=blame, default=None)
