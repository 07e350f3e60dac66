"""Whether, and how soon, a job whose attempt has failed is tried again."""

from jobnet.definitions.compiled import Job
from jobnet.engine.messages import Ended
from jobnet.engine.records import JobRun, Phase
from jobnet.timing.instants import DAY, Duration

LONGEST_DELAY = 3650 * DAY


def take_one(spec: Job, job: JobRun, ended: Phase, report: Ended | None) -> Duration | None:
    """Returns the delay before the next attempt, if there is to be one, and counts that against `retries`."""
    if report and report.retry_in is not None:
        return max(0, min(report.retry_in, LONGEST_DELAY))
    if job.failures >= spec.retries or not _is_worth_it(spec, ended, report):
        return None
    delay = _backed_off(spec, job.failures) if report is None or report.retry_after is None else report.retry_after
    job.failures += 1
    return int(min(delay, LONGEST_DELAY if spec.max_retry_delay is None else spec.max_retry_delay))


def _is_worth_it(spec: Job, ended: Phase, report: Ended | None) -> bool:
    if ended != Phase.ERROR:
        return ended == Phase.UNKNOWN and spec.idempotent
    return report is None or (report.may_retry and (spec.retry_on is None or report.exit_code in spec.retry_on))


def _backed_off(spec: Job, failures: int) -> float:
    try:
        return spec.retry_delay * spec.backoff**failures
    except OverflowError:
        return LONGEST_DELAY
