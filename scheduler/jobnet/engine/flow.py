"""The flow within one run: which job goes next, given how its predecessors ended."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping

from jobnet.definitions.compiled import Job, Plan
from jobnet.definitions.params import Params
from jobnet.engine import dispatch, outputs, waits
from jobnet.engine.active import Active
from jobnet.engine.phases import set_phase
from jobnet.engine.records import Attempt, JobRun
from jobnet.engine.state import State
from jobnet.engine.states import ENDED_JOB, FAILED, Phase
from jobnet.timing.instants import DAY, Duration, Instant, format_duration, format_time

STRONGEST_FIRST = ("cancel", "error", "wait", "activate", "pass")
STATE_AFTER = {"cancel": Phase.CANCELLED, "error": Phase.ERROR, "pass": Phase.PASSED}
LONGEST_RETRY_DELAY = 3650 * DAY


def outcome(states: Iterable[Phase]) -> Phase:
    """The state of a run, or of an `include` job, whose jobs have all ended."""
    seen = set(states)
    if Phase.CANCELLED in seen:
        return Phase.CANCELLED
    if seen.intersection(FAILED):
        return Phase.ERROR
    return Phase.WARNING if Phase.WARNING in seen else Phase.FINISHED


def action_for(spec: Job, jobs: Mapping[str, JobRun]) -> tuple[str, str | None]:
    """The strongest action that the job's ended predecessors pick, and a sentence on which one picked it."""
    if not spec.after:
        return "activate", None
    picks = {spec.when.get(jobs[name].phase, "cancel"): name for name in reversed(spec.after)}
    action = next(action for action in STRONGEST_FIRST if action in picks)
    return action, f"Job {picks[action]} ended {jobs[picks[action]].phase}."


def descendants(plan: Plan, spec: Job) -> Iterator[str]:
    for name in spec.children:
        yield name
        yield from descendants(plan, plan.jobs[name])


def recount(active: Active) -> None:
    """Derive the run's counts from its jobs' phases."""
    plan, jobs = active.plan, active.jobs
    active.phases = Counter(job.phase for job in jobs.values())
    active.open = sum(job.phase not in ENDED_JOB for job in jobs.values())
    active.unfinished.clear()
    active.handed.clear()
    by_parent: dict[str | None, list[Job]] = {None: []}
    for name in plan.order:
        spec = plan.jobs[name]
        by_parent.setdefault(spec.parent, []).append(spec)
        active.awaited[name] = sum(jobs[each].phase not in ENDED_JOB for each in spec.after)
        if spec.parent and jobs[name].phase not in ENDED_JOB:
            active.unfinished[spec.parent] += 1
    outputs.recall(active, by_parent, None)


def advance(state: State, active: Active) -> None:
    """Move every job that can move: at a run's start, and after a rerun."""
    state.unsettled[active.run.id] = active
    _follow(state, active, deque(active.jobs))


def _follow(state: State, active: Active, names: deque[str]) -> None:
    while names:
        name = names.popleft()
        job, spec = active.jobs[name], active.plan.jobs[name]
        if job.phase == Phase.NESTED:
            if not active.unfinished[name]:
                ended = outcome(active.jobs[child].phase for child in spec.children)
                close_attempt(job, ended, active.last_at)
                names += _end(state, active, job, ended, None)
            continue
        let_in = spec.parent is None or active.jobs[spec.parent].phase == Phase.NESTED
        if job.phase == Phase.IDLE and let_in and not active.awaited[name]:
            names += _decide(state, active, job, spec)


def _decide(state: State, active: Active, job: JobRun, spec: Job) -> list[str]:
    if job.spent:
        action, detail = "pass", "It has reschedule: false, and was part of an earlier run."
    elif job.forced:
        action, detail = "activate", None
    else:
        action, cause = action_for(spec, active.jobs)
        detail = cause
    job.forced = False
    if action == "wait" or (action == "activate" and spec.hold):
        set_phase(state, active, job, Phase.HELD, detail if action == "wait" else "It waits for approval.")
        return []
    job.inherited = action != "activate"
    return _act(state, active, job, action, detail)


def release(state: State, active: Active, job: JobRun, action: str, detail: str) -> None:
    active.last_at = state.now
    _follow(state, active, deque(_act(state, active, job, action, detail)))


def _act(state: State, active: Active, job: JobRun, action: str, detail: str | None) -> list[str]:
    spec = active.plan.jobs[job.name]
    if action != "activate":
        return _end(state, active, job, STATE_AFTER[action], detail)
    earliest = active.run.scheduled_at + spec.offset
    if spec.offset and earliest > state.now:
        _wait_until(state, active, job, earliest, "Its offset ends")
        return []
    return _start(state, active, job)


def _wait_until(state: State, active: Active, job: JobRun, at: Instant, what: str) -> None:
    job.at = at
    set_phase(state, active, job, Phase.TIMED, f"{what} at {format_time(at, active.plan.zone)}.")
    state.set_timer(at, active.run, job.name)


def _start(state: State, active: Active, job: JobRun) -> list[str]:
    spec = active.plan.jobs[job.name]
    if spec.kind == "include":
        open_attempt(state, job)
        set_phase(state, active, job, Phase.NESTED)
        return [*spec.children, job.name]
    if spec.awaits is None:
        dispatch.enqueue(state, active, job, state.now)
        return []
    open_attempt(state, job)
    if found := waits.outcome_now(state, active.run, spec.awaits):
        ended, detail, job.outputs = found
        active.last_at = state.now
        close_attempt(job, ended, state.now, detail)
        return _end(state, active, job, ended, detail)
    job.at = state.now + spec.timeout if spec.timeout else 0
    set_phase(state, active, job, Phase.LISTENING, waits.describe(active.run, spec.awaits))
    waits.listen(state, active, job)
    return []


def open_attempt(state: State, job: JobRun) -> None:
    job.attempts.append(Attempt(state.ids.attempt(), None, state.now, started_at=state.now))


def close_attempt(job: JobRun, ended: Phase, at: Instant, detail: str | None = None) -> None:
    attempt = job.attempts[-1]
    attempt.state, attempt.ended_at, attempt.detail = ended, max(at, attempt.started_at or at), detail


def on_timer(state: State, active: Active, job: JobRun, at: Instant) -> None:
    if job.at != at:
        return
    if job.phase == Phase.TIMED:
        _follow(state, active, deque(_start(state, active, job)))
    elif job.phase == Phase.LISTENING:
        waits.unlisten(state, active, job)
        timeout = active.plan.jobs[job.name].timeout or 0
        attempt_ended(state, active, job, Phase.ERROR, at, f"The event did not come within {format_duration(timeout)}.")


def event_came(
    state: State,
    active: Active,
    job: JobRun,
    at: Instant,
    params: Params,
    ended: Phase = Phase.FINISHED,
    detail: str | None = None,
) -> None:
    """To a job that listens. One that came after its timeout does not count."""
    if not job.at or at <= job.at:
        waits.unlisten(state, active, job)
        job.outputs = params
        attempt_ended(state, active, job, ended, max(at, job.attempts[-1].sent_at), detail)


def attempt_ended(
    state: State,
    active: Active,
    job: JobRun,
    ended: Phase,
    at: Instant,
    detail: str | None,
    retry_in: Duration | None = None,
) -> None:
    """Try again, or end the job."""
    spec = active.plan.jobs[job.name]
    close_attempt(job, ended, at, detail)
    retriable = ended == Phase.ERROR or (ended == Phase.UNKNOWN and spec.idempotent)
    if retry_in is None and retriable and job.failures < spec.retries:
        retry_in = _retry_delay(spec, job.failures)
        job.failures += 1
    if retry_in is None or active.run.cancelling:
        end(state, active, job, ended, at, detail)
    else:
        _wait_until(state, active, job, at + max(0, min(retry_in, LONGEST_RETRY_DELAY)), "It is tried again")


def _retry_delay(spec: Job, failures: int) -> Duration:
    try:
        return int(min(spec.retry_delay * spec.backoff**failures, LONGEST_RETRY_DELAY))
    except OverflowError:
        return LONGEST_RETRY_DELAY


def end(state: State, active: Active, job: JobRun, ended: Phase, at: Instant, detail: str | None) -> None:
    active.last_at = max(active.last_at, at)
    _follow(state, active, deque(_end(state, active, job, ended, detail)))


def _end(state: State, active: Active, job: JobRun, ended: Phase, detail: str | None) -> list[str]:
    """End the job, and return the jobs that this may move."""
    spec = active.plan.jobs[job.name]
    for name in descendants(active.plan, spec):
        if active.jobs[name].phase == Phase.IDLE:
            active.jobs[name].inherited = True
            set_phase(state, active, active.jobs[name], ended, f"Job {job.name} ended {ended}.")
    set_phase(state, active, job, ended, detail)
    outputs.hand_on(active, spec)
    for name in spec.followers:
        active.awaited[name] -= 1
    if spec.parent is None:
        return list(spec.followers)
    active.unfinished[spec.parent] -= 1
    return [*spec.followers, spec.parent]


def interrupt(state: State, active: Active, job: JobRun, ended: Phase, detail: str) -> None:
    """Take a job that no worker has out of whatever it waits for."""
    state.job_queues.remove(active, job)
    if job.phase == Phase.LISTENING:
        waits.unlisten(state, active, job)
    if job.phase in (Phase.LISTENING, Phase.NESTED):
        close_attempt(job, ended, state.now, detail)
