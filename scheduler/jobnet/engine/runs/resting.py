"""A run that only waits, for a time, a person, a gate or a signal with `match`, gives up its jobs' memory meanwhile.

It keeps its lock, its timers and its places at gates. Its jobs are stored, so it is taken up again just as after a
takeover. Only the live leader does this, since a simulation's store holds the very records.
"""

from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import Phase
from jobnet.engine.runs import lifecycle


def rest_if_idle(state: State, active: Active) -> bool:
    """Call between two steps, when all that has happened to its jobs is stored."""
    run, phases = active.run, active.phases
    is_busy = active.host or active.following or active.has_backlog or active.newly_held or run.cancelling
    if is_busy or active.queued or phases[Phase.SENT] or phases[Phase.RUNNING] or not active.open:
        return False
    if any(
        (job.expansion and job.phase == Phase.NESTED)
        or (
            job.phase == Phase.LISTENING
            and not (job.match and all(each.match for each in active.plan.jobs[job.name].awaits))
        )
        or (job.phase == Phase.QUEUED and (run.id, job.name) not in state.gates.waiting)
        for job in active.jobs.values()
    ):
        return False
    state.active.rest(active)
    run.jobs = None
    return True


def rest_all(state: State) -> None:
    for run_id in state.active.may_rest:
        if (active := state.active.awake(run_id)) and run_id not in state.unsettled:
            rest_if_idle(state, active)
    state.active.may_rest.clear()


def wake(state: State, run_id: str, tick: int) -> Active:
    run = state.runs[run_id]
    run.jobs = state.facts.jobs(run_id)
    active = lifecycle.derive(state, run, tick)
    active.last_at = lifecycle.last_moved_at(run)
    return active
