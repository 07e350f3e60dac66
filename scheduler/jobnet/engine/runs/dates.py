"""Keeping the ledger: runs and waivers are noted in it, and whatever waits for their dates looks again."""

from jobnet.engine.dates import in_order
from jobnet.engine.dates.ledger import entry_of
from jobnet.engine.dates.waits import given_up
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import SUCCEEDED, WAIVE, Blocker, DateOutcome, Entry, JobnetKey, Override, QueueKey, Run
from jobnet.engine.runs import deadlines
from jobnet.timing.instants import Instant


def note(state: State, run: Run, at: Instant, counts: bool = True) -> None:
    """Call when a run joins its queue, ends, or is marked. One that no longer `counts` leaves no trace in its date."""
    definition, awaited = state.facts.definition(run.version), None
    if run.failed_job and (failed := run.plan_in(definition).jobs.get(run.failed_job)) and failed.awaits:
        awaited = failed.awaits.subject if failed.awaits.kind == "jobnet" else None
    state.ledger.note(run, entry_of(run, in_order.mode_of(run, definition), at, awaited) if counts else None)
    state.run_queues.reconsider_dates(run.queue_key)
    if run.ended_at is not None:
        if definition.has_deadline:
            deadlines.follow(state, run.jobnet_key, definition, run.business_date, run.id)
        if run.state not in SUCCEEDED:
            _note_if_given_up(state, run.jobnet_key, run.business_date)
            trigger = run.trigger_in(definition)
            if not counts or (trigger and trigger.count is not None):
                recheck_due(state, run.jobnet_key)


def decide(state: State, key: QueueKey, day: str, source: str, entry: Entry | None) -> None:
    """Note an operator's decision about a date. None takes it back."""
    state.ledger.put(key, day, source, entry)
    state.run_queues.reconsider_dates(key)


def waive(state: State, key: QueueKey, day: str, at: Instant, skip: Override | None = None) -> None:
    """`skip` is the override that waives the date, if it is not a command that does."""
    source = skip.id if skip else f"{WAIVE} {key[2]}".strip()
    if all(each.source != source for each in state.ledger.on(key, day).entries):
        decide(state, key, day, source, Entry(source, key[2], DateOutcome.WAIVED, at, at, at, at))
    _note_if_given_up(state, key[:2], day)


def recheck_due(state: State, jobnet: JobnetKey) -> None:
    """Have the `if_due` jobs that await the jobnet look again, since one of their dates may no longer be due."""
    if (topic := (jobnet[0], f"jobnet:{jobnet[1]}")) in state.waiters.if_due:
        state.announce(Event(*topic, state.now, fires=False))


def _note_if_given_up(state: State, jobnet: JobnetKey, day: str) -> None:
    if state.waiters.of_tenant(jobnet[0]) and given_up(state.ledger, state.timetable, jobnet, day):
        state.given_up[jobnet[0], day] = None


def tell_given_up(state: State) -> None:
    """Tell those who await a jobnet that is given up for their date, as any downstream of one may be."""
    for tenant, day in state.given_up:
        for topic in state.waiters.of_tenant(tenant):
            kind, _, name = topic.partition(":")
            if kind == "jobnet" and given_up(state.ledger, state.timetable, (tenant, name), day):
                state.announce(Event(tenant, topic, state.now, {}, day, fires=False))
    state.given_up.clear()


def awaited_date(state: State, run: Run) -> Blocker | None:
    if state.facts.definition(run.version).business_dates != "in_order":
        return None
    return in_order.awaited_date(state.ledger, state.timetable, run)
