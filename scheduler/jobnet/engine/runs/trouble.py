"""What in a run needs a person: a held job, or a failed one. It is kept on the run, where an index finds it."""

from jobnet.engine.graph import outcomes
from jobnet.engine.graph.graph import Graph
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.records import FAILED, Phase, Run

NAMES_IN_AN_ALERT = 10


def note(state: State, active: Active) -> None:
    run = active.run
    if run.has_held != bool(active.phases[Phase.HELD]):
        run.has_held = not run.has_held
        state.save(run)
    if active.newly_held:
        held = [name for name in active.newly_held if (job := active.jobs.get(name)) and job.phase == Phase.HELD]
        active.newly_held.clear()
        if held:
            more = f" and {len(held) - NAMES_IN_AN_ALERT:,} more" if len(held) > NAMES_IN_AN_ALERT else ""
            state.alert(run, "held", f"An operator must release {', '.join(held[:NAMES_IN_AN_ALERT])}{more}.")
    # While the run goes on, a later failure need not have all jobs looked at.
    if active.blame_is_stale and not (active.open and _still_to_blame(active, run.failed_job)):
        active.blame_is_stale = False
        blame(state, run, active)


def _still_to_blame(graph: Graph, name: str | None) -> bool:
    job = graph.jobs.get(name) if name in graph.plan.jobs else None
    return job is not None and job.phase in FAILED and not outcomes.is_recovered(graph, job.name)


def blame(state: State, run: Run, graph: Graph) -> None:
    job = outcomes.first_failure(graph)
    if run.failed_job != (name := job.name if job else None):
        run.failed_job = name
        state.save(run)
