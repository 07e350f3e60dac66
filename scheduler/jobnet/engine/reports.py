"""What workers report of attempts. A report of one that is already over changes nothing."""

from jobnet.engine import dispatch, flow
from jobnet.engine.messages import Ended, FilesSeen, Report, Started
from jobnet.engine.phases import free_slots, set_phase
from jobnet.engine.state import State
from jobnet.engine.triggers import events
from jobnet.timing.instants import Instant


def take(state: State, report: Report) -> None:
    if isinstance(report, FilesSeen):
        events.on_files(state, report)
        return
    sent = state.attempts.get(report.attempt)
    if sent is None:
        return
    active, job, attempt = state.active[sent.run.id], sent.job, sent.attempt

    def on_our_clock(at: Instant) -> Instant:
        return max(attempt.sent_at, min(at, state.now))

    if isinstance(report, Started):
        if job.phase == "sent":
            attempt.started_at = on_our_clock(report.at)
            set_phase(state, active, job, "running")
        return
    free_slots(state, active, job)
    if isinstance(report, Ended):
        if attempt.started_at is None and (report.started_at is not None or report.state != "cancelled"):
            attempt.started_at = on_our_clock(report.started_at or attempt.sent_at)
        attempt.exit_code = report.exit_code
        job.outputs, job.again = report.outputs, report.again
        flow.attempt_ended(state, active, job, report.state, on_our_clock(report.at), report.detail, report.retry_in)
        return
    job.attempts.pop()
    if active.run.cancelling:
        flow.end(state, active, job, "cancelled", state.now, active.run.detail)
    else:
        dispatch.enqueue(state, active, job, job.at)
