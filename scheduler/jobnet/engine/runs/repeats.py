"""What becomes of a run whose business date is taken: it is skipped, and either mends the date or tells someone."""

from jobnet.definitions.compiled import Trigger
from jobnet.engine.dates import once
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.hold_checks import check_rerun
from jobnet.engine.graph.rerun import plan_rerun, repeats_no_work
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Rerun
from jobnet.engine.records import DateOutcome, DateRecord, Entry, Phase, Reason, Run, RunState
from jobnet.engine.runs import lifecycle, reruns, start_deadlines, waiting, windows
from jobnet.errors import Refused


def skip(state: State, run: Run, has_turn: bool = False) -> bool:
    """Skip the run if its date is taken. Ask as it is made and when it `has_turn`; it goes on only after False."""
    definition = state.facts.definition(run.version)
    if run.rerun or not once.is_guarded(run, definition):
        return False
    record = state.ledger.on(run.queue_key, run.business_date)
    if (taker := once.taker(record, run.id, has_turn)) is None:
        return False
    if run.is_firing and not has_turn and _has_an_overdue_wait(state, taker):
        return False
    trigger, why = run.trigger_in(definition) if run.is_firing else None, once.why_taken(run, taker)
    if trigger and (failed := _to_rerun(state, run, trigger, record, taker)):
        if windows.holding(state, run, trigger):
            # No job may start until the window ends. The firing waits for that, and is then asked again.
            if has_turn:
                waiting.rejoin(state, run)
            return has_turn
        but = ", but for children that need an operator" * any(job.submits for job in state.plan(failed).every_job())
        lifecycle.drop(state, run, RunState.SKIPPED, Reason.DONE, f"{why} This firing reruns what failed there{but}.")
        failed.overrides = (failed.overrides or {}) | (run.overrides or {}) or None
        reruns.start(state, failed, Rerun(unattended=True), f"trigger {trigger.name}", run.people)
    elif taker.outcome in once.UNFINISHED:
        drop(state, run, f"{why} That run needs an operator.", is_missed=trigger is not None)
    else:
        drop(state, run, why)
    return True


def _has_an_overdue_wait(state: State, taker: Entry) -> bool:
    """Timeouts come after a step's files and signals, so after an outage such a run may be about to free its date."""
    active = state.active.get(taker.source) if taker.outcome == DateOutcome.LIVE else None
    jobs = active.jobs.values() if active else ()
    return any(job.phase == Phase.LISTENING and job.at and job.at < state.now for job in jobs)


def drop(state: State, run: Run, why: str, is_missed: bool = False) -> None:
    """End a run as `done`. If a file or signal made it, that input goes unread, which is a miss too."""
    trigger = run.trigger_in(state.facts.definition(run.version)) if run.is_firing else None
    if trigger and any(each.kind != "jobnet" for each in trigger.conditions):
        file = (run.params or {}).get("file")
        why, is_missed = f"{why} {f'The file {file}' if file else 'Its input'} goes unread.", True
    lifecycle.drop(state, run, RunState.SKIPPED, Reason.DONE, why)
    if is_missed:
        state.alert(run, "missed", why)


def _to_rerun(state: State, firing: Run, trigger: Trigger, record: DateRecord, taker: Entry) -> Run | None:
    """Returns the run that took the date, if a plain rerun of it is all that the firing could be meant for."""
    is_late = start_deadlines.has_passed(firing, state.now)
    if is_late or not trigger.on_the_clock or taker.outcome != DateOutcome.PARTLY_DONE:
        return None
    if once.taker(record, taker.source) or record.having(DateOutcome.WAIVED) or len(record.having(taker.outcome)) > 1:
        return None
    run = state.find_run(taker.source)
    if run is None or run.state != RunState.ERROR or run.version != firing.version:
        return None
    if not repeats_no_work(graph := Graph.of(run, state.plan(run))):
        return None
    try:
        check_rerun(state.approvals(run, graph), plan_rerun(run, graph, None, None, False))
    except Refused:
        return None
    return run
