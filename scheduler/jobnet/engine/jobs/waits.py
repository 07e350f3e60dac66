"""`wait_for` jobs: what each awaits, and whether it has come already."""

from collections.abc import Iterator
from hashlib import blake2b
from itertools import islice

from jobnet.definitions import locks
from jobnet.definitions.compiled import Condition, Job
from jobnet.definitions.params import Params
from jobnet.engine.dates.ledger import entry_of
from jobnet.engine.dates.waits import Verdict, verdict
from jobnet.engine.graph.done_jobs import is_done
from jobnet.engine.graph.matches import Match, Values, values_for
from jobnet.engine.jobs import outputs, signals
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event, FilesSeen
from jobnet.engine.records import DateOutcome, Entry, JobRun, Phase, Run
from jobnet.timing.hints import listed
from jobnet.timing.instants import format_duration

OLD_FILES_REMEMBERED = 1000
"""Any more are told from new ones by their time alone."""
EVENTS_DESCRIBED = 5


def describe(run: Run, spec: Job, values: Values) -> str:
    told = [_describe(run, each, values_for(spec, each, values)) for each in spec.awaits[:EVENTS_DESCRIBED]]
    told += [f"{more} more"] if (more := len(spec.awaits) - len(told)) else []
    return f"Waits for {', or for '.join(told)}."


def _describe(run: Run, condition: Condition, values: Values) -> str:
    if values:
        return f"{condition} with {locks.value_of(condition.match, dict(zip(condition.match, values, strict=True)))}"
    if condition.within is not None:
        return f"a run of {condition.subject} to succeed, since none did within {format_duration(condition.within)}"
    if condition.kind == "jobnet":
        return f"{condition if condition.job else f'a run of {condition.subject}'} for {run.business_date} to succeed"
    return f"{condition.on(run.business_date)}{'' if condition.existing else ' to appear or change'}"


def begin(state: State, active: Active, job: JobRun, spec: Job) -> tuple[Phase, str | None, Params] | None:
    """Returns how the wait ends, and the job's outputs, by what has come so far.

    Of several events that have come, the first as written ends it. Workers report the files that are already there.
    """
    run, match, job.met_by = active.run, Match.of(spec), None
    job.match = match.values_in(outputs.values_of(active, spec)) if match.names else ()
    if match.names and not (job.match or state.may_lack_outputs(run, spec)):
        missing = [name for name in match.names if name not in outputs.values_of(active, spec)]
        return Phase.ERROR, f"Its signal must match {listed(missing)}, but it has no such parameter.", {}
    for event, condition in enumerate(spec.awaits):
        if condition.kind == "signal":
            params = _early_signal(state, run, spec, condition, values_for(spec, condition, job.match))
            if params is not None:
                return Phase.FINISHED, note_met(run, job, spec, event), params
        elif condition.kind == "jobnet" and (found := of_jobnet(state, run, spec, condition)):
            is_met = found.phase == Phase.FINISHED
            return found.phase, note_met(run, job, spec, event, found.detail) if is_met else found.detail, {}
        elif not condition.existing:
            job.files_since = job.files_since or state.now
    return None


def note_met(run: Run, job: JobRun, spec: Job, event: int, detail: str | None = None) -> str | None:
    """Notes which event has ended the wait, and returns the job's detail."""
    job.old_files = ""
    if len(spec.awaits) == 1:
        return detail
    job.met_by = event
    return detail or f"The {spec.awaits[event].on(run.business_date)} came first."


def _early_signal(state: State, run: Run, spec: Job, condition: Condition, values: Values) -> Params | None:
    if early := signals.take_early(state, run, spec, condition, values):
        return early.params
    if values or not (
        dated := state.ask_once(state.facts.dated_signal, run.tenant, condition.subject, run.business_date)
    ):
        return None
    state.involve(run, dated.involved)
    return dated.params


def of_jobnet(state: State, run: Run, spec: Job, condition: Condition) -> Verdict | None:
    """Returns what one of its jobnets makes of the wait, which fails only once none of its events can come."""

    def of(each: Condition) -> Verdict | None:
        live = _live_with_job_done(state, run, each.subject, each.job) if each.job else ()
        return verdict(state.ledger, state.timetable, run, each, live) if each.kind == "jobnet" else None

    if (found := of(condition)) is None or found.phase == Phase.FINISHED:
        return found
    others = (of(each) for each in spec.awaits if each is not condition)
    return found if all(each and each.phase == Phase.ERROR for each in others) else None


def _live_with_job_done(state: State, waiter: Run, jobnet: str, job: str) -> Iterator[Entry]:
    """Yields an entry for each such run of the waiter's date. The ledger has a run's jobs only once it has ended."""
    record = state.ledger.on(key := (waiter.tenant, jobnet), waiter.business_date)
    live = {each.source for each in record.having(DateOutcome.LIVE)}
    if not record.complete and (runs := state.run_queues.by_jobnet.get(key)):
        every = (run for queue in runs.queues.values() for run in (*queue.active, *queue.waiting) if run.started_at)
        live.update(run.id for run in every if run.business_date == waiter.business_date)
    for run in filter(None, map(state.find_run, sorted(live))):
        if run.jobs and is_done(state.plan(run), run.jobs, job):
            yield entry_of(run, "any", state.now)


def tell_of_end(state: State, run: Run, job: JobRun, spec: Job) -> None:
    """Has those who await a job of the run look again, if this one's end may have made that done."""
    awaited = state.waiters.of_jobs.get(run.jobnet_key)
    if awaited and (job.name in awaited or spec.recovers or spec.children):
        at = max(job.at, job.attempts[-1].ended_at or 0) if job.ended_by_attempt else state.now
        state.announce(Event(run.tenant, f"jobnet:{run.jobnet}", at, {}, run.business_date, run, fires=False))


def first_file(state: State, run: Run, job: JobRun, condition: Condition, seen: FilesSeen) -> str | None:
    """Returns the oldest of the listed files that counts for the job."""
    if condition.existing:
        return seen.files[0][0]

    def digest(path: str, signature: str) -> str:
        return blake2b(f"{signature} {path}".encode(), digest_size=6).hexdigest()

    known = job.old_files.split()
    old = [each for each in seen.files if each[2] < job.files_since]
    remembered = set(known)
    new = (path for path, signature, _ in seen.files[len(old) :] if digest(path, signature) not in remembered)
    if path := next(new, None):
        return path
    digests = (digest(*each[:2]) for each in islice(reversed(old), OLD_FILES_REMEMBERED - len(known)))
    if more := [each for each in digests if each not in remembered]:
        job.old_files = " ".join((*known, *more))
        state.save_job(run, job)
    return None


def found_a_file(active: Active, job: JobRun) -> bool:
    """On the run's own node, where it must then go on."""
    spec = active.plan.jobs.get(job.name) if job.phase == Phase.FINISHED and job.outputs else None
    return bool(spec and any(each.kind == "file" and not each.agent for each in job.events_in(spec)))


def listen(state: State, active: Active, job: JobRun) -> None:
    for event, condition in enumerate(active.plan.jobs[job.name].awaits):
        if job.match and condition.match:
            state.matching.add(active, job, event, condition)
        else:
            state.waiters.add((active, job.name, event), condition.on(active.run.business_date))
    if job.at:
        state.set_timer(job.at, active.run, job.name)


def unlisten(state: State, active: Active, job: JobRun) -> None:
    for event, condition in enumerate(active.plan.jobs[job.name].awaits):
        if job.match and condition.match:
            state.matching.remove(active, job, event, condition)
        else:
            state.waiters.remove((active, job.name, event), condition.on(active.run.business_date))
