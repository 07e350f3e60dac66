"""`wait_for` jobs: what each awaits, and whether it has come already."""

import re
from datetime import date

from jobnet.definitions.compiled import Condition
from jobnet.engine.records import JobRun, Run
from jobnet.engine.state import Active, State
from jobnet.engine.triggers.cursors import topic_of

_DATE_FIELD = re.compile(r"\{business_date(?::([^}]*))?\}")


def _for_run(run: Run, condition: Condition) -> Condition:
    if condition.kind != "file":
        return condition
    day = date.fromisoformat(run.business_date)
    return Condition(
        "file", _DATE_FIELD.sub(lambda found: format(day, found[1] or ""), condition.subject), condition.agent
    )


def describe(run: Run, condition: Condition) -> str:
    if condition.kind == "jobnet":
        return f"Waits for a run of {condition.subject} for {run.business_date} to succeed."
    return f"Waits for {condition.kind} {_for_run(run, condition).subject}."


def already_met(state: State, run: Run, condition: Condition) -> dict[str, str] | None:
    """The job's outputs, if a dated event that it awaits came earlier. Workers report the files already there."""
    if condition.kind == "signal":
        for event in reversed(state.signals):
            if (event.tenant, event.topic, event.business_date) == (run.tenant, topic_of(condition), run.business_date):
                return event.params
        return state.facts.dated_signal(run.tenant, condition.subject, run.business_date)
    if condition.kind == "jobnet":
        other = run.tenant, condition.subject
        just_now = any(each.jobnet_key == other and each.business_date == run.business_date for each in state.successes)
        if just_now or state.facts.succeeded(other, run.business_date):
            return {}
    return None


def _topic(active: Active, job: JobRun) -> tuple[str, str]:
    condition = active.plan.jobs[job.name].awaits
    assert condition
    return active.run.tenant, topic_of(_for_run(active.run, condition))


def listen(state: State, active: Active, job: JobRun) -> None:
    state.waits.setdefault(_topic(active, job), {})[active.run.id, job.name] = active
    if job.at:
        state.set_timer(job.at, active.run, job.name)


def unlisten(state: State, active: Active, job: JobRun) -> None:
    topic = _topic(active, job)
    del state.waits[topic][active.run.id, job.name]
    if not state.waits[topic]:
        del state.waits[topic]
