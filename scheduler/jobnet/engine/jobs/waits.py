"""`wait_for` jobs: what each awaits, and whether it has come already."""

from jobnet.definitions.compiled import Condition
from jobnet.definitions.params import Params
from jobnet.engine.dates.waits import verdict
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import JobRun, Phase, Run
from jobnet.timing.instants import format_duration


def describe(run: Run, condition: Condition) -> str:
    if condition.within is not None:
        within = format_duration(condition.within)
        return f"Waits for a run of {condition.subject} to succeed, since none did within {within}."
    if condition.kind == "jobnet":
        return f"Waits for a run of {condition.subject} for {run.business_date} to succeed."
    return f"Waits for {condition.kind} {condition.on(run.business_date).subject}."


def outcome_now(state: State, run: Run, condition: Condition) -> tuple[Phase, str | None, Params] | None:
    """How the wait ends, and the job's outputs, by what has come so far. Workers report the files already there."""
    if condition.kind == "signal":
        params = state.ask_once(state.facts.dated_signal, run.tenant, condition.subject, run.business_date)
        return None if params is None else (Phase.FINISHED, None, params)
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
    state.waiters.add((active, job.name), _awaited(active, job))
    if job.at:
        state.set_timer(job.at, active.run, job.name)


def unlisten(state: State, active: Active, job: JobRun) -> None:
    state.waiters.remove((active, job.name), _awaited(active, job))
