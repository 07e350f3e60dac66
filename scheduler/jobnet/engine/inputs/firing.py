"""Due triggers become runs: one for every firing, however late it is looked at."""

import heapq
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

from jobnet.definitions.compiled import Trigger
from jobnet.engine.memory.state import State
from jobnet.engine.records import Cursor, Origin, Override, Reason, Run, RunState, Success, move_of, skip_of
from jobnet.engine.runs import dates, expiry, lifecycle, overlap, overriding, start_deadlines, windows
from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.projection import Firing, Projection, run_key
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant, format_time
from jobnet.timing.periods import DAWN
from jobnet.timing.rules import Occurrence

TRIGGERS_IN_A_STEP = 250
MISSES_KEPT_APART = 1000
MISSES_COUNTED_AT_ONCE = 5000

Turn = tuple[Instant, str, str, int]
"""When a cursor is due, and its jobnet, key and id. With no jobnet, it is that of the tenant's first override."""
Made = set[tuple[str, str, str]]
"""The tenant, jobnet and key of each run that this step has made."""


def fire_due(state: State) -> set[str]:
    """Fire each tenant's triggers in order of time, the tenants in turns. Returns those that may have more due.

    Overrides act in their turn among the cursors, which forget a pause once they are past it.
    """
    budget, overrides = state.budget, state.facts.overrides.due()
    stored = state.facts.due_triggers(state.now, most := min(TRIGGERS_IN_A_STEP, budget.size))
    firsts = overrides.firsts()
    if not (stored or firsts or state.changes.triggers):
        return set()
    # Beyond the last that was read of a tenant, an unread one might come first.
    horizons = {each.tenant: each.due_at or state.now for each in stored} if len(stored) >= most else {}
    known = {cursor.id: cursor for cursor in stored} | state.changes.triggers
    state.facts.prefetch(cursor.version for cursor in stored)
    due: dict[str, list[Turn]] = {}
    made: Made = set()

    def is_due(each: Cursor | Override) -> bool:
        # Of a tenant that was not read at all, any cursor may come before an override.
        unread = horizons and isinstance(each, Override) and (each.due_at or 0) > (stored[most - 1].due_at or 0)
        return each.due_at is not None and each.due_at <= horizons.get(each.tenant, DAWN if unread else state.now)

    def line_up(each: Cursor | Override | None) -> None:
        if each and is_due(each):
            heapq.heappush(due.setdefault(each.tenant, []), _turn(each))

    for cursor in known.values():
        line_up(cursor)
    for override in firsts:
        line_up(override)
    limit = budget.limit(fire_due)
    while due and budget.rows() < limit:
        tenant = next(iter(due))
        turns = due.pop(tenant)
        _, jobnet, _, cursor_id = heapq.heappop(turns)
        if turns:
            due[tenant] = turns
        if not jobnet:
            _act_on(state, overrides.first(tenant))
            line_up(overrides.first(tenant))
        elif is_due(cursor := known[cursor_id]):
            state.subject = state.changes.triggers[cursor.id] = cursor
            if _look_at(state, cursor, made):
                line_up(cursor)
            else:
                due.pop(tenant, None)
                horizons.setdefault(tenant, state.now)
        limit -= 1
    return {*horizons, *due}


def _act_on(state: State, override: Override | None) -> None:
    assert override and override.due_at is not None
    at, override.due_at, state.changes.overrides[override.id] = override.due_at, None, override
    state.subject = None
    if override.firings:
        _make_moved(state, override, at)
    else:
        overriding.waive(state, override)


def _make_moved(state: State, move: Override, due_at: Instant) -> None:
    """A pause takes it by its new time alone."""
    firing = move.firings[-1]
    if (cursor := state.facts.cursor_of(move.jobnet_key, firing.key)) is None or cursor.error:
        return
    cursor = state.subject = state.changes.triggers.get(cursor.id, cursor)
    if cursors.gap_over(cursor.gaps, due_at, due_at) or windows.drops(state, cursor, firing.trigger, due_at, due_at):
        return
    move.made, key = True, run_key(firing.key, firing.at)
    # What is known of the cursor's own firings says nothing about this one, which it may have passed.
    if not state.facts.is_made(replace(cursor, id=0), key):
        trigger = cursor.trigger_in(state.facts.definition(cursor.version))
        run = new_run(state, cursor, trigger, firing.at, move.business_date, key)
        if trigger.kind == "every":
            run.trigger_id = None  # Its cursor counts it as it passes, and does not wait for it.
        if not move.cleared:
            run.scheduled_at, run.moved_from = due_at, firing.at
        run.not_before = due_at
        enter_moved(state, run)


def enter_moved(state: State, run: Run) -> None:
    """A firing whose new time has come, or whose move was cleared after its own. Its deadline counts from then."""
    trigger, due_at = run.trigger_in(state.facts.definition(run.version)), run.not_before or run.scheduled_at
    assert trigger is not None
    following = None
    with suppress(CalendarExhausted):
        following = trigger.schedule.next_after(max(due_at, run.nominal_at)) if trigger.on_the_clock else None
    run.reason = run.detail = None
    if run.waited_for != Reason.IN_DOUBT:
        run.waited_for = Reason.OPERATOR if due_at > run.scheduled_at else None
    start_deadlines.give(state, run, trigger, due_at, following.at if following else None)
    if not overlap.enter(state, run, trigger):
        expiry.miss(state, run)


def _turn(each: Cursor | Override) -> Turn:
    return (
        (each.due_at or 0, each.jobnet, each.key, each.id)
        if isinstance(each, Cursor)
        else (each.due_at or 0, "", "", 0)
    )


def _look_at(state: State, cursor: Cursor, made: Made) -> bool:
    """Returns False once the step has done its share of counting."""
    run = None
    with cursors.set_aside_on_error(cursor):
        if cursor.error:
            raise BadInput(cursor.error)
        trigger = cursor.trigger_in(state.facts.definition(cursor.version))
        if firing := _due_firing(state, cursor, trigger):
            run = _take(state, cursor, trigger, firing, made)
    if run is None:
        return True
    if overlap.enter(state, run, trigger):
        cursor.misses, cursor.tally = 0, None
    elif cursor.misses < MISSES_KEPT_APART:
        cursor.misses += 1
        expiry.miss(state, run)
    else:
        return _tally(state, cursor, trigger, run)
    return True


def _due_firing(state: State, cursor: Cursor, trigger: Trigger) -> Firing | None:
    """The firing that the cursor points at. If the projection has none there, the cursor moves to its first."""
    assert cursor.next_at is not None
    projection = Projection(trigger, cursor, state.now)
    if trigger.kind == "since_success":
        lock = state.facts.definition(cursor.version).lock_of_trigger(trigger)
        key = cursor.tenant, cursor.jobnet, lock or ""
        if state.run_queues.has_runs(key):
            # The end of a run with a lock value wakes no trigger, as there may be one for each of many values.
            cursors.disarm(cursor)
            if lock or state.run_queues.by_jobnet[key[:2]].queues.keys() != {key}:
                cursors.arm(cursor, trigger, state.now)
            return None
        just_now = (run for run in state.successes.get(key[:2], ()) if lock in (None, run.lock))
        successes = map(Success.of, filter(None, [state.facts.last_success(key), *just_now]))
        projection.success = max(successes, key=attrgetter("scheduled_at"), default=None)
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
    overrides = state.facts.overrides.on((cursor.tenant, cursor.jobnet), firing.business_date.isoformat())
    moved = move_of(overrides.of(trigger.name), trigger.name, firing.at) is not None
    has_run = moved or (cursor.tenant, cursor.jobnet, key) in made or state.facts.is_made(cursor, key)
    cursor.last_at = firing.at
    cursors.forget_gaps(cursor, firing.at)
    if has_run or windows.drops(state, cursor, trigger.name, firing.at, firing.due_at):
        cursor.count += has_run and trigger.kind == "every"
        if trigger.count is not None:  # Its last firings move, so an `if_due` job may have nothing left to wait for.
            dates.recheck_due(state, (cursor.tenant, cursor.jobnet))
        cursors.arm(cursor, trigger, firing.at)
        return None
    made.add((cursor.tenant, cursor.jobnet, key))
    run = new_run(state, cursor, trigger, firing.at, firing.business_date.isoformat(), key)
    cursors.arm(cursor, trigger, firing.at)
    start_deadlines.give(state, run, trigger, firing.due_at, cursor.due_at)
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
        schedule=cursor.schedule,
        involved=cursor.involved,
    )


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
        following = trigger.schedule.next_after(cursor.next_at - 1, cursor.since) if cursor.next_at else None
        while (
            counted < MISSES_COUNTED_AT_ONCE
            and cursor.next_at
            and cursor.due_at
            and not cursors.gap_over(cursor.gaps, cursor.next_at, cursor.due_at)
            and not (following and _is_changed(state, first, trigger, following, cursor.due_at))
        ):
            following = trigger.schedule.next_after(cursor.next_at, cursor.since)
            following_due = following and following.at + cursor.due_at - cursor.next_at
            deadline = start_deadlines.of_firing(plan, trigger, cursor.due_at, following_due or None, state.now)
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


def _is_changed(state: State, like: Run, trigger: Trigger, firing: Occurrence, due_at: Instant) -> bool:
    """Whether an override or a window has a say about a firing of that run's trigger."""
    facts, jobnet = state.facts.overrides, like.jobnet_key
    overrides = facts.on(jobnet, firing.business_date.isoformat()).of(trigger.name)
    return bool(skip_of(overrides, trigger.name, firing.at) or move_of(overrides, trigger.name, firing.at)) or any(
        each.trigger in (None, trigger.name) and each.holds(firing.at, due_at) for each in facts.windows(jobnet)
    )
