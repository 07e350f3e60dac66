"""Keeping the ledger: runs and waivers are noted in it, and whatever waits for their dates looks again."""

from jobnet.engine.dates import in_order
from jobnet.engine.dates.ledger import entry_of
from jobnet.engine.dates.waits import given_up
from jobnet.engine.graph import done_jobs
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Event
from jobnet.engine.records import SUCCEEDED, WAIVE, Blocker, DateOutcome, Entry, JobnetKey, Override, QueueKey, Run
from jobnet.engine.runs import deadlines
from jobnet.timing.instants import Instant


def note(state: State, run: Run, at: Instant, counts: bool = True) -> None:
    """Call when a run joins its queue, ends, or is marked. One that no longer `counts` leaves no trace in its date."""
    definition = state.facts.definition(run.version)
    awaited = _failed_for_want_of(state, run, run.failed_job) if run.failed_job else None
    entry = entry_of(run, in_order.mode_of(run, definition), at, awaited)
    if run.ended_at is not None and (jobs := done_jobs.for_the_ledger(run, run.plan_in(definition))):
        entry = entry._replace(jobs=jobs)
    state.ledger.note(run, entry if counts else None)
    state.run_queues.reconsider_dates(run.queue_key)
    if run.ended_at is not None:
        if definition.has_deadline:
            deadlines.follow(state, run.jobnet_key, definition, run.business_date, run.id)
        if run.state not in SUCCEEDED:
            _note_if_given_up(state, run.jobnet_key, run.business_date)
            trigger = run.trigger_in(definition)
            if not counts or (trigger and trigger.count is not None):
                recheck_due(state, run.jobnet_key)


def _failed_for_want_of(state: State, run: Run, job: str) -> str | None:
    """Returns the jobnet that the job awaited. One of several is to blame only if all of them are given up."""
    events = failed.awaits if (failed := state.plan(run).jobs.get(job)) else ()
    if not events or any(each.kind != "jobnet" for each in events):
        return None
    others = (
        given_up(state.ledger, state.timetable, (run.tenant, each.subject), run.business_date) for each in events[1:]
    )
    return events[0].subject if all(others) else None


def note_mark(state: State, run: Run) -> None:
    """Call when a job has been marked, which may meet a wait for it though its run's outcome stays as it was."""
    if run.state in SUCCEEDED:
        entries = state.ledger.on(run.queue_key, run.business_date).entries
        for entry in (each for each in entries if each.source == run.id):
            state.ledger.note(run, entry._replace(jobs=done_jobs.for_the_ledger(run, state.plan(run))))
    if run.jobnet_key in state.waiters.of_jobs:
        state.announce(Event(run.tenant, f"jobnet:{run.jobnet}", state.now, {}, run.business_date, run, fires=False))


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
