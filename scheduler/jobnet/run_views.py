"""The engine's records of a run, turned into what users get."""

from datetime import date
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions import compiled
from jobnet.definitions.params import text_of, texts_of
from jobnet.engine import records
from jobnet.engine.graph.graph import Graph
from jobnet.engine.records import Phase, RunState
from jobnet.timing.instants import UTC, to_datetime
from jobnet.views import Attempt, Job, JobInFull, Run, RunInFull, Vote, moment
from jobnet_worker.results import without_results

SUSPENDED = "The run is suspended, so no job starts until it is continued."


def view_of(
    run: records.Run,
    definition: compiled.Definition | None,
    blocker: tuple[str, str] | None,
    full: bool = False,
    graph: Graph | None = None,
    with_jobs: bool = True,
) -> Run:
    """`blocker` is what keeps a waiting run that has no reason of its own. A broken definition is passed as None.

    Of the run's items, it has those that `graph` holds.
    """
    plan = run.plan_in(definition) if definition else None
    zone = plan.zone if plan else UTC
    waiting = run.state in (RunState.NEW, RunState.WAITING)
    reason, detail = blocker if waiting and blocker and not run.reason else (run.reason, run.detail)
    known, specs = (graph.jobs, graph.plan.jobs) if graph else (run.jobs or records.Jobs(), plan.jobs if plan else {})
    jobs: dict[str, Any] = {}
    if with_jobs:
        for name in graph.in_order(plan.jobs) if graph and plan else specs or known:
            jobs[name] = job_view(run, known.get(name) or records.JobRun(name), specs.get(name), zone, full)
    view = (RunInFull if full else Run)(
        run.id,
        run.tenant,
        run.jobnet,
        run.trigger,
        "waiting" if waiting else str(run.state),
        reason and str(reason),
        detail,
        to_datetime(run.scheduled_at, zone),
        date.fromisoformat(run.business_date),
        moment(run.started_at, zone),
        moment(run.ended_at, zone),
        run.node,
        texts_of(run.params_in(definition) if definition else run.params or {}),
        str(run.waited_for) if run.waited_for and run.started_at is not None else None,
        run.who,
        zone.key,
        plan.name if plan else None,
        run.late,
        run.suspended,
        run.stands_for,
        moment(run.moved_from, zone),
        jobs,
        origin=str(run.origin),
        rerun=run.rerun,
        failed_job=run.failed_job,
        parent=run.parent,
        priority=run.priority_in(plan) if plan else run.priority or 0,
    )
    if isinstance(view, RunInFull):
        view.revision = run.steered or 0
    return view


def job_view(run: records.Run, job: records.JobRun, spec: compiled.Job | None, zone: ZoneInfo, full: bool) -> Job:
    view = _job_in_full(job, spec, zone) if full else _job(job, zone)
    if run.suspended and job.phase == Phase.QUEUED:
        view.detail = SUSPENDED
    return view


def started_attempts(job: records.JobRun) -> list[records.Attempt]:
    return [attempt for attempt in job.attempts if attempt.started_at is not None]


def is_superseded(job: records.JobRun) -> bool:
    return bool(job.attempts) and job.attempts[-1].ended_at is not None and not job.tried


def _job(job: records.JobRun, zone: ZoneInfo) -> Job:
    started = started_attempts(job)
    if not started:
        return Job(job.state, None, None, None, None, job.earlier, job.summary, job.items, child=job.child)
    last = started[-1]
    times = moment(last.started_at, zone), moment(last.ended_at, zone)
    attempts = job.earlier + len(started)
    return Job(job.state, last.node, *times, last.exit_code, attempts, job.summary, job.items, child=job.child)


def _job_in_full(job: records.JobRun, spec: compiled.Job | None, zone: ZoneInfo) -> JobInFull:
    history = [
        Attempt(
            str(each.state or "running"),
            each.node,
            moment(each.started_at, zone),
            moment(each.ended_at, zone),
            each.exit_code,
            each.detail,
        )
        for each in started_attempts(job)
    ]
    return JobInFull(
        **vars(_job(job, zone)),
        kind=spec.kind if spec else "run",
        after=list(spec.after) if spec else [],
        parent=spec.parent if spec else None,
        outputs=texts_of(without_results(job.outputs)),
        history=history,
        item=text_of(job.item.element) if job.item and job.is_item and job.item.element is not None else None,
        inherited=job.inherited,
        superseded=is_superseded(job),
        votes=[Vote(each.name, each.choice) for each in job.votes],
    )
