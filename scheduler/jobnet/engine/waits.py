"""`wait_for` jobs: what each awaits, and whether it has come already."""

import re
from dataclasses import replace
from datetime import date

from jobnet.definitions.compiled import Condition
from jobnet.definitions.params import Params
from jobnet.engine.active import Active
from jobnet.engine.records import JobRun, Run
from jobnet.engine.state import State

_DATE_FIELD = re.compile(r"\{business_date(?::([^}]*))?\}")


def _for_run(run: Run, condition: Condition) -> Condition:
    if condition.kind != "file":
        return condition
    day = date.fromisoformat(run.business_date)
    return replace(condition, subject=_DATE_FIELD.sub(lambda found: format(day, found[1] or ""), condition.subject))


def describe(run: Run, condition: Condition) -> str:
    if condition.kind == "jobnet":
        return f"Waits for a run of {condition.subject} for {run.business_date} to succeed."
    return f"Waits for {condition.kind} {_for_run(run, condition).subject}."


def already_met(state: State, run: Run, condition: Condition) -> Params | None:
    """The job's outputs, if a dated event that it awaits came earlier. Workers report the files already there."""
    if condition.kind == "signal":
        return state.facts.dated_signal(run.tenant, condition.subject, run.business_date)
    if condition.kind == "jobnet":
        other = run.tenant, condition.subject
        just_now = any(each.business_date == run.business_date for each in state.successes.get(other, ()))
        if just_now or state.facts.succeeded(other, run.business_date):
            return {}
    return None


def _awaited(active: Active, job: JobRun) -> Condition:
    condition = active.plan.jobs[job.name].awaits
    assert condition
    return _for_run(active.run, condition)


def listen(state: State, active: Active, job: JobRun) -> None:
    state.waiters.add((active, job.name), _awaited(active, job))
    if job.at:
        state.set_timer(job.at, active.run, job.name)


def unlisten(state: State, active: Active, job: JobRun) -> None:
    state.waiters.remove((active, job.name), _awaited(active, job))
