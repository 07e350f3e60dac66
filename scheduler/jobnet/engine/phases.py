"""The one place where an active run's job changes phase, so that the counts which depend on it stay right."""

from jobnet.engine.active import Active
from jobnet.engine.records import JobRun
from jobnet.engine.state import State
from jobnet.engine.states import ENDED_JOB, Phase


def set_phase(state: State, active: Active, job: JobRun, phase: Phase, detail: str | None = None) -> None:
    active.phases[job.phase] -= 1
    active.phases[phase] += 1
    active.open += (job.phase in ENDED_JOB) - (phase in ENDED_JOB)
    job.move(phase, detail)
    state.changes.jobs[active.run.id, job.name] = job
    state.unsettled[active.run.id] = active
