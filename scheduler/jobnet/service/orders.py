"""Between the engine's words and the wire's."""

from functools import lru_cache
from zoneinfo import ZoneInfo

from jobnet.definitions.params import like
from jobnet.engine.core import Engine
from jobnet.engine.messages import Dispatch, Ended, FilesSeen, Loaded, Report, Started, Withdrawn
from jobnet.errors import BadInput
from jobnet.job_tokens import JobToken
from jobnet.timing.instants import Duration, Instant, parse_duration, to_datetime
from jobnet_worker.protocol import messages
from jobnet_worker.protocol.leader_side import Offer
from jobnet_worker.values import Large


def order_of(engine: Engine, sent: Dispatch) -> tuple[messages.Order, dict[str, Large]]:
    """Returns the order, and the large parameters that it only refers to."""
    run, attempt, spec = sent.run, sent.attempt, sent.spec
    plan, params, result_wanted = engine.work_of(sent)
    assert spec.work
    large: dict[str, Large] = {}
    for name, given in params.items():
        value = params[name] = (
            given if name in spec.expects else like(plan.params.get(name, spec.params.get(name)), given)
        )
        if isinstance(value, Large):
            large[name], params[name] = value, ""
    order = messages.Order(
        attempt.id,
        run.tenant,
        run.jobnet,
        spec.name,
        run.id,
        _iso(run.scheduled_at, plan.zone),
        run.business_date,
        spec.work.as_json,
        params,
        attempt.lease,
        spec.timeout,
        sent.job.retry_state,
        sent.job.earlier + len(sent.job.attempts),
        spec.grace,
        bool(spec.followers or spec.parent),
    )
    order.result_wanted, order.idle_timeout = result_wanted, spec.idle_timeout
    if spec.uses:
        order.reports_load = True
    if spec.expects:
        order.dates = [name for name, expected in spec.expects.items() if expected.kind == "date"]
    if spec.kind == "task":
        order.earlier = [each.id for each in sent.job.attempts[:-1]]
    if attempt.secret:
        order.token = str(JobToken(run.id, spec.name, attempt.secret))
    if large:
        order.large = {name: value.id for name, value in large.items()}
    if node := engine.nodes.get(attempt.node or ""):
        order.generation = node.spec.generation
    if run.traceparent:
        first = order.number == 1 and not (spec.after or spec.parent or run.rerun)
        order.traceparent, order.ready_at = run.traceparent, run.scheduled_at if first else sent.job.at
    return order, large


@lru_cache(maxsize=256)
def _iso(at: Instant, zone: ZoneInfo) -> str:
    """Runs come in batches and herds of one instant, and a run's jobs share it."""
    return to_datetime(at, zone).isoformat()


def offer_of(engine: Engine, sent: Dispatch, encoded: str) -> Offer:
    run, attempt = sent.run, sent.attempt
    lock = run.queue_key if engine.holds_lock(run) else None
    return Offer(attempt.id, run.id, encoded, attempt.node or "", attempt.incarnation, lock, sent.spec.queueless)


def input_of(report: messages.Report, skew: Duration) -> Report:
    """`skew` is how far its node's clock is ahead of the database's."""
    if isinstance(report, messages.Began):
        return Started(report.attempt, report.at - skew)
    if isinstance(report, messages.Loaded):
        return Loaded(report.attempt, report.at - skew)
    if isinstance(report, messages.Listing):
        return FilesSeen(report.node, report.glob, report.files, report.settle)
    if report.state == messages.WITHDRAWN:
        return Withdrawn(report.attempt, report.retry_in, report.spacing or 0)
    detail, retry_after = report.detail, None
    try:
        retry_after = None if report.retry_after is None else parse_duration(report.retry_after)
    except BadInput as error:
        detail = f"{detail} (The delay that it asked for is ignored: {error}.)"
    return Ended(
        report.attempt,
        report.state,
        report.at - skew,
        report.started_at and report.started_at - skew,
        report.exit_code,
        detail,
        report.outputs,
        report.retry_in,
        report.again,
        report.may_retry,
        retry_after,
        report.loaded_at and report.loaded_at - skew,
    )
