"""What workers report of attempts. A report of one that is already over changes nothing."""

from functools import partial

from jobnet.engine.jobs import dispatch, flow, slots
from jobnet.engine.jobs.phases import set_phase
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.messages import AttemptReport, Dispatch, Ended, Loaded, Started, Withdrawn
from jobnet.engine.records import Phase
from jobnet.engine.runs import send_ahead
from jobnet.timing.instants import SECOND, Instant


def receive(state: State, report: AttemptReport) -> None:
    """It is not stored until it is taken, since a worker reports again what it has not been told to drop."""
    if (sent := state.attempts.get(report.attempt)) and (report.attempt, type(report)) not in state.reported:
        state.reported.add((report.attempt, type(report)))
        state.reports.of(sent.run.tenant).append(report)


def take_some(state: State) -> None:
    state.reports.work_off(partial(_take, state))
    state.subject = None


def _take(state: State, report: AttemptReport) -> None:
    state.reported.discard((report.attempt, type(report)))
    sent = state.attempts.get(report.attempt)
    if sent is None:
        return
    state.subject = report
    active, job, attempt = state.active[sent.run.id], sent.job, sent.attempt
    earliest, latest = attempt.sent_at, state.now  # A worker's clock may be off.
    if isinstance(report, Started):
        if job.phase == Phase.SENT:
            attempt.started_at = max(earliest, min(report.at, latest))
            if sent.ahead:
                send_ahead.claimed(state, sent, attempt.started_at)
            set_phase(state, active, job, Phase.RUNNING)
    elif isinstance(report, Loaded):
        slots.note_loaded(state, sent, _clamped(report.at, earliest, latest))
    elif isinstance(report, Ended):
        if attempt.started_at is None and (report.started_at is not None or report.state != Phase.CANCELLED):
            attempt.started_at = max(earliest, min(report.started_at or earliest, latest))
        if sent.ahead:
            send_ahead.claimed(state, sent, attempt.started_at)
        send_ahead.note_end(state, active, sent, report)
        at = _clamped(report.at, earliest, latest)
        if attempt.started_at is not None:
            # Of an attempt that was lost, nobody knows when it began.
            began = _clamped(report.loaded_at, earliest, latest) if report.loaded_at else at
            slots.note_loaded(state, sent, began if report.started_at else latest)
        slots.free_job_slot(state, active, job)
        attempt.exit_code = report.exit_code
        job.outputs, job.retry_state = report.outputs, report.retry_state
        flow.attempt_ended(state, active, job, Phase(report.state), at, report.detail, report)
    else:
        _take_back(state, active, sent, report)


def _clamped(at: Instant, sent_at: Instant, now: Instant) -> Instant:
    """A time from long before its order says only that the clock was wrong. Counted from now, no delay is cut short."""
    return now if at < sent_at - SECOND else max(sent_at, min(at, now))


def _take_back(state: State, active: Active, sent: Dispatch, report: Withdrawn) -> None:
    job = sent.job
    if sent.ahead and report.wait is not None:
        send_ahead.claimed(state, sent, state.now)
    elif sent.ahead and send_ahead.given_back(state, active, sent):
        return
    slots.free_job_slot(state, active, job)
    job.attempts = job.attempts[:-1]
    if sent.stopped:
        flow.end(state, active, job, Phase.CANCELLED, state.now, active.run.detail)
    elif report.wait is None:
        dispatch.enqueue(state, active, job, job.at)
    else:
        flow.put_off(state, active, job, sent.attempt.node, report.wait, report.spacing)
