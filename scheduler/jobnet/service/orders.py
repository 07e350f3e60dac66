"""Between the engine's words and the wire's."""

from jobnet import limits
from jobnet.definitions.names import variable_of
from jobnet.definitions.params import Params, like, texts_of
from jobnet.engine.core import Engine
from jobnet.engine.messages import Dispatch, Ended, FilesSeen, Report, Started, Withdrawn
from jobnet.timing.instants import to_datetime
from jobnet_worker.protocol import messages
from jobnet_worker.protocol.leader_side import Offer


def offer_of(engine: Engine, sent: Dispatch) -> Offer:
    run, attempt = sent.run, sent.attempt
    plan, spec, params = engine.work_of(sent)
    assert spec.work
    params = {name: like(plan.params.get(name, spec.params.get(name)), value) for name, value in params.items()}
    order = messages.Order(
        attempt.id,
        run.tenant,
        run.jobnet,
        spec.name,
        run.id,
        to_datetime(run.scheduled_at, plan.zone).isoformat(),
        run.business_date,
        spec.work.as_json,
        params,
        spec.timeout,
        attempt.lease,
        sent.job.retry_state,
        _variables(params),
        sent.job.earlier + len(sent.job.attempts),
        spec.grace,
        bool(spec.followers or spec.parent),
    )
    if node := engine.nodes.get(attempt.node or ""):
        order.generation = node.spec.generation
    if run.traceparent:
        first = order.number == 1 and not (spec.after or spec.parent or run.rerun)
        order.traceparent, order.ready_at = run.traceparent, run.scheduled_at if first else sent.job.at
    lock = None if plan.overlap == "allow" else run.queue_key
    return Offer(
        order,
        attempt.node or "",
        attempt.incarnation,
        lock,
        spec.queueless,
        sent.lapses_after // 1000,
    )


def _variables(params: Params) -> dict[str, str]:
    texts = texts_of(params).items()
    return {variable_of(name): text for name, text in texts if len(text.encode()) <= limits.PARAMS_BYTES}


def input_of(report: messages.Report) -> Report:
    if isinstance(report, messages.Began):
        return Started(report.attempt, report.at)
    if isinstance(report, messages.Listing):
        return FilesSeen(report.node, report.glob, report.files, report.settle)
    if report.state == messages.WITHDRAWN:
        return Withdrawn(report.attempt)
    return Ended(
        report.attempt,
        report.state,
        report.at,
        report.started_at,
        report.exit_code,
        report.detail,
        report.outputs,
        report.retry_in,
        report.again,
    )
