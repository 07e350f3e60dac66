"""`done`: a success that an operator vouches for. It makes no run, and executes nothing."""

from itertools import chain

from jobnet.engine.memory.state import State
from jobnet.engine.messages import Command, Done, Event
from jobnet.engine.records import DateOutcome, Entry, QueueKey, Run, RunState
from jobnet.engine.runs import dates, deadlines, repeats
from jobnet.timing.periods import DUSK


def record(state: State, command: Command, asked: Done, key: QueueKey, day: str, run: Run | None = None) -> None:
    """Record it for the firing of that run, or without one for all the date's firings."""
    jobnet, source = key[:2], f"done {run.id if run else key[2]}".strip()
    before = next((each for each in state.ledger.on(key, day).entries if each.source == source), None)
    at = min(command.at if asked.at is None else asked.at, before.at if before else DUSK)
    times = (run.scheduled_at, run.nominal_at) if run else (DUSK, DUSK)
    has_fired = bool(before and before.started)  # A command that is given twice fires the followers once.
    entry = Entry(source, key[2], DateOutcome.SUCCEEDED, at, *times, at, started=has_fired or asked.cascade)
    dates.decide(state, key, day, source, entry)

    definition = state.timetable.definition(jobnet)
    waiting = _waiting(state, key, day) if definition and definition.business_dates != "any" else []
    for each in dict.fromkeys([run, *waiting]):
        if each and (each.state == RunState.NEW or each.is_queued):
            repeats.drop(state, each, f"{command.who} has recorded that {day} was done elsewhere.")
    if definition and definition.has_deadline:
        deadlines.follow(state, jobnet, definition, day, None)
    state.announce(Event(key[0], f"jobnet:{key[1]}", command.at, {}, day, command, asked.cascade and not has_fired))


def _waiting(state: State, key: QueueKey, day: str) -> list[Run]:
    """Returns the date's runs of that lock value that are in a queue, and some that may be delayed."""
    jobnet = state.run_queues.by_jobnet.get(key[:2])
    by_key = jobnet.queues if jobnet else {}
    queues = filter(None, map(by_key.get, (key, (key[0], key[1], "")) if key[2] else by_key))
    queued = (run for queue in queues for run in chain(queue.waiting, queue.firings.values()))
    stored = (run for run in map(state.current, state.ledger.runs(key[:2], day)) if run.state == RunState.NEW)
    return [
        run for run in chain(queued, stored) if run.business_date == day and (not key[2] or run.lock in (None, key[2]))
    ]
