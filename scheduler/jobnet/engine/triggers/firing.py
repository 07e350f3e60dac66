"""Due triggers become runs: one for every firing, however late it is looked at."""

import heapq
from operator import attrgetter

from jobnet.definitions.compiled import Plan, Trigger
from jobnet.engine import expiry, lifecycle, overlap
from jobnet.engine.records import Cursor, Run, Success
from jobnet.engine.state import State
from jobnet.engine.states import Origin, Reason, RunState
from jobnet.engine.triggers import cursors
from jobnet.engine.triggers.projection import Firing, Projection, run_key
from jobnet.errors import BadInput
from jobnet.timing.instants import MINUTE, SECOND, Instant, format_time

TRIGGERS_IN_A_STEP = 250
MISSES_KEPT_APART = 1000
MISSES_COUNTED_AT_ONCE = 5000

START_WITHIN: dict[str, int | str] = {
    "cron": "next",
    "quartz": "next",
    "nth_business_day": "next",
    "datetime": MINUTE,
    "business_day": MINUTE,
}
Made = set[tuple[str, str, str]]
"""The tenant, jobnet and key of each run that this step has made."""


def fire_due(state: State) -> set[str]:
    """Fire each tenant's triggers in order of time, the tenants in turns. Returns those that may have more due."""
    limit = min(TRIGGERS_IN_A_STEP, state.budget.size)
    stored = state.facts.due_triggers(state.now, limit)
    if not stored and not state.changes.triggers:
        return set()
    # Beyond the last that was read of a tenant, an unread one might come first.
    horizons = {each.tenant: each.due_at or state.now for each in stored} if len(stored) >= limit else {}
    known = {cursor.id: cursor for cursor in stored} | state.changes.triggers
    state.facts.prefetch(cursor.version for cursor in stored)
    due: dict[str, list[tuple[Instant, str, str, str, int]]] = {}
    made: Made = set()

    def line_up(cursor: Cursor) -> None:
        if cursor.due_at is not None and cursor.due_at <= horizons.get(cursor.tenant, state.now):
            heapq.heappush(due.setdefault(cursor.tenant, []), _turn(cursor))

    for cursor in known.values():
        line_up(cursor)
    for _ in range(state.budget.size):
        if not due:
            break
        tenant = next(iter(due))
        turns = due.pop(tenant)
        cursor = state.subject = known[heapq.heappop(turns)[-1]]
        if turns:
            due[tenant] = turns
        if cursor.due_at is not None and cursor.due_at <= horizons.get(tenant, state.now):
            state.changes.triggers[cursor.id] = cursor
            if not _look_at(state, cursor, made):
                due.pop(tenant, None)
                horizons.setdefault(tenant, state.now)
                continue
            line_up(cursor)
    return {*horizons, *due}


def _turn(cursor: Cursor) -> tuple[Instant, str, str, str, int]:
    return cursor.due_at or 0, cursor.tenant, cursor.jobnet, cursor.key, cursor.id


def _look_at(state: State, cursor: Cursor, made: Made) -> bool:
    """Returns False once the step has done its share of counting."""
    run = None
    with cursors.set_aside_on_error(cursor):
        if cursor.error:
            raise BadInput(cursor.error)
        trigger = state.facts.definition(cursor.version).triggers[cursor.key]
        if firing := _due_firing(state, cursor, trigger):
            run = _take(state, cursor, trigger, firing, made)
    if run is None:
        return True
    if overlap.enter(state, run, trigger) or run.deadline is None:
        cursor.misses, cursor.tally = 0, None
    elif cursor.misses < MISSES_KEPT_APART:
        cursor.misses += 1
        expiry.miss(state, run, run.deadline)
    else:
        return _tally(state, cursor, trigger, run)
    return True


def _due_firing(state: State, cursor: Cursor, trigger: Trigger) -> Firing | None:
    """The firing that the cursor points at. If the projection has none there, the cursor moves to its first."""
    assert cursor.next_at is not None
    projection = Projection(trigger, cursor, state.now)
    if trigger.kind == "since_success":
        jobnet = cursor.tenant, cursor.jobnet
        if state.run_queues.has_runs(jobnet):
            cursors.disarm(cursor)
            return None
        successes = [state.facts.last_success(jobnet), *map(Success.of, state.successes.get(jobnet, ()))]
        projection.success = max(filter(None, successes), key=attrgetter("scheduled_at"), default=None)
    firing = next(projection.ahead(), None)
    if firing is None:
        cursors.disarm(cursor)
    elif (firing.at, firing.due_at) != (cursor.next_at, cursor.due_at):
        cursor.next_at, cursor.due_at = firing.at, firing.due_at
        return None
    return firing


def _take(state: State, cursor: Cursor, trigger: Trigger, firing: Firing, made: Made) -> Run | None:
    """Move the cursor on, and make the firing's run unless it has one."""
    key = run_key(cursor.key, firing.at)
    has_run = (cursor.tenant, cursor.jobnet, key) in made or state.facts.is_made(cursor, key)
    cursor.last_at = firing.at
    cursors.forget_gaps(cursor, firing.at)
    if has_run:
        cursor.count += trigger.kind == "every"
        cursors.arm(cursor, trigger, firing.at)
        return None
    made.add((cursor.tenant, cursor.jobnet, key))
    run = new_run(state, cursor, trigger, firing.at, firing.business_date.isoformat(), key)
    cursors.arm(cursor, trigger, firing.at)
    run.deadline = deadline_of(state.plan(run), trigger, firing.due_at, cursor.due_at, state.now)
    if trigger.kind == "every":
        cursor.awaits_run = True
        cursors.disarm(cursor)
    return run


def new_run(state: State, cursor: Cursor, trigger: Trigger, at: Instant, business_date: str, key: str) -> Run:
    return Run(
        state.ids.run(state.now),
        cursor.tenant,
        cursor.jobnet,
        cursor.version,
        at,
        business_date,
        origin=Origin.FIRING,
        trigger=trigger.name,
        trigger_id=cursor.id,
        key=key,
    )


def deadline_of(
    plan: Plan, trigger: Trigger, due_at: Instant, following: Instant | None, now: Instant
) -> Instant | None:
    within: int | str | None = trigger.start_within
    if not trigger.catch_up and now - due_at > MINUTE:
        return due_at + (min(within, MINUTE) if isinstance(within, int) else MINUTE)
    if within is None:
        within = "forever" if plan.overlap == "hold_one" else START_WITHIN.get(trigger.kind, "forever")
    if isinstance(within, int):
        # No live scheduler looks at the very instant, so `0s` would otherwise never start.
        just_woke = within < SECOND and now - due_at < expiry.WAKING_TAKES
        return max(due_at + within, now) if just_woke else due_at + within
    if within == "next" and following is not None:
        return max(following, due_at + MINUTE)
    return None


def _tally(state: State, cursor: Cursor, trigger: Trigger, first: Run) -> bool:
    """Let one run stand for this missed firing and those that follow it in the outage."""
    tally = state.find_run(cursor.tally) if cursor.tally else None
    if tally is None or tally.state != RunState.MISSED:
        tally = first
        cursor.tally = tally.id
        lifecycle.drop(state, tally, RunState.MISSED, Reason.SCHEDULER_DOWN, "No scheduler looked in time.")
    else:
        tally.stands_for += 1
    plan = state.plan(first)
    counted = 0
    with cursors.set_aside_on_error(cursor):
        while (
            counted < MISSES_COUNTED_AT_ONCE
            and cursor.next_at
            and cursor.due_at
            and not cursors.gap_over(cursor.gaps, cursor.next_at, cursor.due_at)
        ):
            following = trigger.schedule.next_after(cursor.next_at, cursor.since)
            following_due = following and following.at + cursor.due_at - cursor.next_at
            deadline = deadline_of(plan, trigger, cursor.due_at, following_due or None, state.now)
            if deadline is None or deadline >= state.now:
                break
            counted += 1
            cursor.last_at = cursor.next_at
            cursors.arm(cursor, trigger, cursor.next_at)
    tally.stands_for += counted
    until = format_time(cursor.last_at or tally.scheduled_at, plan.zone)
    tally.detail = (
        f"This run stands for {tally.stands_for} firings, up to {until}, that no scheduler looked at in time."
    )
    state.save(tally)
    return counted < MISSES_COUNTED_AT_ONCE
