"""A signal, on its way to the one wait in each jobnet that it matches, or to the run that it names."""

import heapq

from jobnet.engine.graph.matches import Match, values_for
from jobnet.engine.graph.signal_checks import check_signal
from jobnet.engine.jobs import flow, signals
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.matching import wait_of
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Command, Event, KeptSignal, Signal
from jobnet.engine.records import JobRun, Phase
from jobnet.engine.runs import lifecycle
from jobnet.errors import NotFound

JOBNETS_IN_A_TURN = 100


def deliver(state: State, command: Command, asked: Signal) -> bool:
    """Returns whether it needs another turn. What it has done is stored, so a takeover repeats none of it."""
    if asked.run:
        _to_its_run(state, command, asked)
        return False
    kept, left = signals.keep(state, command, asked), JOBNETS_IN_A_TURN
    for jobnet, lists in state.matching.find(command.tenant, command.subject, asked.params):
        use = command.id, command.tenant, jobnet
        if use in state.changes.signal_uses or use in state.ask_once(state.facts.signal_uses, command.id):
            continue
        if not (left := left - 1):
            return True
        for wait in heapq.merge(*lists):
            if signals.is_for(kept, state.runs[wait.run]):
                active = state.active[wait.run]
                if _is_in_time(kept, job := active.jobs[wait.job]):
                    _end(state, kept, active, job, wait.event)
                    break
    topic = f"signal:{command.subject}"
    about = command.tenant, topic, command.at, asked.params, asked.business_date
    state.announce(Event(*about, command, involved=kept.involved))
    return False


def _is_in_time(signal: KeptSignal, job: JobRun) -> bool:
    return not job.at or signal.at <= job.at


def _to_its_run(state: State, command: Command, asked: Signal) -> None:
    run = state.find_run(asked.run or "")
    if run is None or run.tenant != command.tenant:
        raise NotFound(f"There is no run {asked.run}.")
    check_signal(run, state.facts.definition(run.version), command.subject, asked.params)
    kept, run.signalled = signals.keep(state, command, asked), True
    run.involve(kept.involved)
    state.save(run)
    if (active := state.active.get(run.id)) is None:
        return
    listening = (job for job in active.jobs.values() if job.phase == Phase.LISTENING and _is_in_time(kept, job))
    waits = [
        wait_of(active, job, event)
        for job, spec in ((job, active.plan.jobs[job.name]) for job in listening)
        for event, condition in enumerate(spec.awaits)
        if (condition.kind, condition.subject) == ("signal", command.subject)
        and (match := Match.of(spec, condition)).agrees(
            asked.params, match.named(values_for(spec, condition, job.match))
        )
    ]
    if first := min(waits, default=None):
        _end(state, kept, active, active.jobs[first.job], first.event)


def _end(state: State, signal: KeptSignal, active: Active, job: JobRun, event: int) -> None:
    outer, state.subject = state.subject, active.run
    signals.use(state, signal, active.run)
    flow.event_came(state, active, job, event, signal.at, signal.params)
    lifecycle.settle(state)
    state.subject = outer
