"""Signals and jobnets' successes, on their way to the `wait_for` jobs and triggers that await them.

An event that one step cannot deliver to all is stored with how far it has got. Its waiters need no record: they are
the jobs that still wait, and began to before it was taken.
"""

from collections import deque
from functools import partial
from math import inf

from jobnet.engine.inputs import event_triggers
from jobnet.engine.jobs import flow, waits
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Edited, Event
from jobnet.engine.records import Phase
from jobnet.engine.runs import dates, lifecycle

TRIGGERS_IN_A_TURN = 100


def deliver(state: State, up_to: float = inf, tenant: str | None = None) -> None:
    dates.tell_given_up(state)
    if state.events.by_tenant:
        outer, tenants = state.subject, None if tenant is None else [tenant]
        state.events.work_off(partial(_deliver_some, state), lambda event: event.at <= up_to, tenants)
        state.subject = outer


def restore(state: State) -> None:
    for event in state.facts.pending_events():
        state.events.of(event.tenant).append(event)


def recheck_due(state: State, edited: Edited | None = None) -> None:
    """Have each `if_due` job look again, since an edit may have taken away the firing that it waits for."""
    for tenant, topic in state.waiters.if_due:
        if edited is None or edited.covers((tenant, topic.partition(":")[2])):
            state.announce(Event(tenant, topic, state.now, fires=False))


def store_the_rest(state: State) -> None:
    dates.tell_given_up(state)
    for event in state.unstored:
        event.id = event.id or state.ids.run(state.now)
        state.changes.events[event.id] = event
    state.unstored.clear()


def _deliver_some(state: State, event: Event) -> bool:
    """Returns whether more await it."""
    state.subject = event if event.id else event.cause
    if event.waiters is None:
        _find_waiters(state, event)
    elif event.waiters:
        _meet(state, event, *event.waiters.popleft())
    elif not event.fires or not _offer_to_triggers(state, event):
        state.unstored.pop(event, None)
        if event.id:
            state.changes.events[event.id] = None
        return False
    return True


def _find_waiters(state: State, event: Event) -> None:
    taken_at, event.waiters = event.taken_at, deque()
    if taken_at is None:
        event.taken_at = state.now
        state.unstored[event] = None
    for active, name, position in list(state.waiters.of_tenant(event.tenant).get(event.topic, ())):
        attempt = active.jobs[name].attempts[-1]
        if attempt.sent_at < (taken_at or state.now):
            event.waiters.append((active.run.id, name, position, attempt.id))
        elif taken_at is None:
            # After a takeover it could not be told from one that began to wait just after the event.
            _meet(state, event, active.run.id, name, position, attempt.id)


def _meet(state: State, event: Event, run_id: str, name: str, position: int, attempt: str) -> None:
    active = state.active.get(run_id)
    job = active and active.jobs.get(name)
    if not active or not job or job.phase != Phase.LISTENING or job.attempts[-1].id != attempt:
        return
    outer, state.subject = state.subject, active.run
    run, spec, day = active.run, active.plan.jobs[name], event.business_date
    if (awaits := spec.awaits[position]).kind == "jobnet":
        may_count = awaits.if_due or (day and (awaits.within is not None or day >= run.business_date))
        if may_count and (found := waits.of_jobnet(state, run, spec, awaits)):
            flow.event_came(state, active, job, position, event.at, {}, *found)
    elif day in (None, run.business_date):
        state.involve(run, event.involved)
        flow.event_came(state, active, job, position, event.at, event.params)
    lifecycle.settle(state)
    state.subject = outer


def _offer_to_triggers(state: State, event: Event) -> bool:
    cursors = state.listeners(event.tenant, event.topic, event.offered_to, TRIGGERS_IN_A_TURN)
    for cursor in sorted((each for each in cursors if not each.error), key=lambda each: (each.jobnet, each.key)):
        state.subject = cursor
        event_triggers.offer(state, cursor, event)
    lifecycle.settle(state)
    if len(cursors) < TRIGGERS_IN_A_TURN:
        return False
    event.offered_to = cursors[-1].id
    state.unstored[event] = None
    return True
