"""`done`: a success that an operator vouches for. It makes no run, and executes nothing."""

from itertools import chain

from jobnet.engine.dates import once
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Command, Done, Event
from jobnet.engine.records import DateOutcome, Entry, QueueKey, Run, RunState
from jobnet.engine.records.people import joined
from jobnet.engine.runs import dates, deadlines, lifecycle, repeats
from jobnet.errors import NotFound
from jobnet.timing.periods import DUSK


def record(state: State, command: Command, asked: Done, key: QueueKey, day: str, run: Run | None = None) -> None:
    """Record it for the firing of that run, or without one for all the date's firings."""
    jobnet, source = key[:2], f"done {run.id if run else key[2]}".strip()
    if (definition := state.timetable.definition(jobnet)) is None:
        raise NotFound(f"There is no jobnet {key[1]}.")
    others = _live_runs(state, key, day) if definition.business_dates != "any" else []
    live = [run, *(each for each in others if each.id != run.id)] if run else others
    once.refuse_done(definition, live, key[2])
    so_far, times = state.ledger.on(key, day), (run.scheduled_at, run.nominal_at) if run else (DUSK, DUSK)
    before = next((each for each in so_far.entries if each.source == source), None)
    at = min(command.at if asked.at is None else asked.at, before.at if before else DUSK)
    fires = asked.cascade and not once.has_fired(so_far, definition, times[1])
    entry = Entry(
        source, key[2], DateOutcome.SUCCEEDED, at, *times, at, started=fires or bool(before and before.started)
    )
    dates.decide(state, key, day, source, entry)
    if run and run.parent:
        run.settled = "done"
        state.save(run)
    for each in live:
        if each.is_unplaced:
            repeats.drop(state, each, f"{command.who} has recorded that {day} was done elsewhere.")
        elif each.in_doubt:
            lifecycle.cancel(state, each, f"{command.who} has recorded that its work was done.")
    if definition.has_deadline:
        deadlines.follow(state, jobnet, definition, day, None)
    people = joined(command.voice.involved, run.people if run else None)
    state.announce(Event(key[0], f"jobnet:{key[1]}", command.at, {}, day, command, fires, people))


def _live_runs(state: State, key: QueueKey, day: str) -> list[Run]:
    """Returns the date's runs of that lock value that are waiting or active, and some that may be delayed."""
    jobnet = state.run_queues.by_jobnet.get(key[:2])
    by_key = jobnet.queues if jobnet else {}
    queues = filter(None, map(by_key.get, (key, (key[0], key[1], "")) if key[2] else by_key))
    queued = (
        run
        for queue in queues
        for run in chain(queue.active, queue.waiting, queue.firings.values(), queue.in_doubt.values())
    )
    stored = (run for run in map(state.current, state.ledger.runs(key[:2], day)) if run.state == RunState.NEW)
    found = dict.fromkeys(chain(queued, stored))
    return [run for run in found if run.business_date == day and (not key[2] or run.lock in (None, key[2]))]
