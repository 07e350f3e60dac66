"""`wait_for` jobs: what each awaits, and whether it has come already."""

from jobnet.definitions import locks
from jobnet.definitions.compiled import Condition, Job
from jobnet.definitions.params import Params
from jobnet.engine.dates.waits import verdict
from jobnet.engine.graph.matches import Match, Values
from jobnet.engine.jobs import outputs, signals
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import JobRun, Phase, Run
from jobnet.timing.hints import listed
from jobnet.timing.instants import format_duration


def describe(run: Run, condition: Condition, values: Values) -> str:
    if values:
        wanted = locks.value_of(condition.match, dict(zip(condition.match, values, strict=True)))
        return f"Waits for signal {condition.subject} with {wanted}."
    if condition.within is not None:
        within = format_duration(condition.within)
        return f"Waits for a run of {condition.subject} to succeed, since none did within {within}."
    if condition.kind == "jobnet":
        return f"Waits for a run of {condition.subject} for {run.business_date} to succeed."
    return f"Waits for {condition.kind} {condition.on(run.business_date).subject}."


def matched(active: Active, spec: Job) -> Values:
    """The values that a signal must have for the job. There are none if it lacks one of those parameters."""
    assert spec.awaits
    return Match.of(spec).values_in(outputs.values_of(active, spec)) if spec.awaits.match else ()


def outcome_now(state: State, active: Active, spec: Job, values: Values) -> tuple[Phase, str | None, Params] | None:
    """How the wait ends, and the job's outputs, by what has come so far. Workers report the files already there."""
    run, condition = active.run, spec.awaits
    assert condition
    if condition.kind == "signal":
        if condition.match and not (values or state.may_lack_outputs(run, spec)):
            missing = [name for name in condition.match if name not in outputs.values_of(active, spec)]
            return Phase.ERROR, f"Its signal must match {listed(missing)}, but it has no such parameter.", {}
        if early := signals.take_early(state, run, spec, values):
            return Phase.FINISHED, None, early.params
        if values:
            return None
        if dated := state.ask_once(state.facts.dated_signal, run.tenant, condition.subject, run.business_date):
            state.involve(run, dated.involved)
            return Phase.FINISHED, None, dated.params
    if condition.kind == "jobnet" and (found := verdict(state.ledger, state.timetable, run, condition)):
        return *found, {}
    return None


def found_a_file(active: Active, job: JobRun) -> bool:
    """On the run's own node, where it must then go on."""
    spec = active.plan.jobs.get(job.name) if job.phase == Phase.FINISHED and job.outputs else None
    return bool(spec and spec.awaits and spec.awaits.kind == "file" and not spec.awaits.agent)


def _awaited(active: Active, job: JobRun) -> Condition:
    condition = active.plan.jobs[job.name].awaits
    assert condition
    return condition.on(active.run.business_date)


def listen(state: State, active: Active, job: JobRun) -> None:
    condition = _awaited(active, job)
    if job.match:
        state.matching.add(active, job, condition)
    else:
        state.waiters.add((active, job.name), condition)
    if job.at:
        state.set_timer(job.at, active.run, job.name)


def unlisten(state: State, active: Active, job: JobRun) -> None:
    condition = _awaited(active, job)
    if job.match:
        state.matching.remove(active, job, condition)
    else:
        state.waiters.remove((active, job.name), condition)
