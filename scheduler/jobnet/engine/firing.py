"""Due triggers become runs: one for every firing, however late it is looked at."""

import heapq
from datetime import date

from jobnet.definitions.compiled import Plan, Trigger
from jobnet.engine import admission, arming, lifecycle, overlap
from jobnet.engine.records import Run, TriggerState
from jobnet.engine.state import State
from jobnet.errors import BadInput
from jobnet.timing.instants import MINUTE, SECOND, Instant, format_time

TRIGGERS_IN_A_STEP = 250
FIRINGS_IN_A_STEP = 2000
MISSES_KEPT_APART = 1000
MISSES_COUNTED_AT_ONCE = 20_000

START_WITHIN: dict[str, int | str] = {
    "cron": "next",
    "quartz": "next",
    "nth_business_day": "next",
    "datetime": MINUTE,
    "business_day": MINUTE,
}


def fire_due(state: State) -> bool:
    """Fire in order of time, up to a bound. Returns whether more may be due."""
    stored = state.facts.due_triggers(state.now, TRIGGERS_IN_A_STEP)
    cut_short = len(stored) == TRIGGERS_IN_A_STEP
    horizon = (stored[-1].due_at or state.now) if cut_short else state.now
    places = {place.id: place for place in stored} | state.changes.triggers
    due = [_turn(place) for place in places.values() if place.due_at is not None and place.due_at <= horizon]
    heapq.heapify(due)
    state.facts.prefetch(place.version for place in stored)
    for _ in range(FIRINGS_IN_A_STEP):
        if not due:
            return cut_short
        place = places[heapq.heappop(due)[-1]]
        if place.due_at is None or place.due_at > horizon:
            continue
        state.changes.triggers[place.id] = place
        if not _look_at(state, place):
            return True
        if place.due_at is not None and place.due_at <= horizon:
            heapq.heappush(due, _turn(place))
    return True


def _turn(place: TriggerState) -> tuple[Instant, str, str, str, int]:
    return place.due_at or 0, place.tenant, place.jobnet, place.key, place.id


def _look_at(state: State, place: TriggerState) -> bool:
    """Returns False once the step has done its share of counting."""
    run = None
    with arming.set_aside_on_error(place):
        if place.error:
            raise BadInput(place.error)
        trigger = state.facts.definition(place.version).triggers[place.key]
        if _is_to_fire(state, place, trigger):
            run = _take_firing(state, place, trigger)
    if run is None:
        return True
    if run.deadline is None or run.deadline >= state.now:
        place.memo.pop("missed", None)
        place.memo.pop("tally", None)
        overlap.enter(state, run, trigger)
    elif place.memo.get("missed", 0) < MISSES_KEPT_APART:
        place.memo["missed"] = place.memo.get("missed", 0) + 1
        lifecycle.drop(state, run, "missed", "scheduler_down", admission.nobody_looked(state, run, run.deadline))
    else:
        return _tally(state, place, trigger, run)
    return True


def _is_to_fire(state: State, place: TriggerState, trigger: Trigger) -> bool:
    """If not, the trigger is moved on."""
    assert place.due_at is not None and place.next_at is not None
    if gap := arming.gap_at(place, place.due_at):
        if gap[1] is None:
            arming.disarm(place)
        else:
            arming.arm(place, trigger, gap[1] - 1)
        return False
    arming.forget_gaps(place, place.due_at)
    if trigger.kind != "since_success":
        return True
    jobnet = place.tenant, place.jobnet
    line = state.lines.get(jobnet)
    if line and (line.waiting or line.excluded or line.active):
        arming.disarm(place)
        return False
    successes = [run.scheduled_at for run in state.successes if run.jobnet_key == jobnet]
    if (stored := state.facts.last_success(jobnet)) is not None:
        successes.append(stored)
    if successes and (earliest := trigger.schedule.due_after(max(successes))) > place.next_at:
        arming.arm(place, trigger, earliest - 1)
        return False
    return True


def _take_firing(state: State, place: TriggerState, trigger: Trigger) -> Run:
    """Make the run for the trigger's place, and move that on."""
    at, due_at, business_date = place.next_at, place.due_at, place.business_date
    assert at is not None and due_at is not None and business_date is not None
    run = new_run(state, place, trigger, at, date.fromisoformat(business_date).isoformat(), str(at))
    plan = state.plan(run)
    place.last_at = at
    arming.arm(place, trigger, at)
    run.deadline = deadline_of(plan, trigger, due_at, place.due_at, state.now)
    if trigger.kind == "every":
        place.memo["awaits_run"] = True
        arming.disarm(place)
    return run


def new_run(state: State, place: TriggerState, trigger: Trigger, at: Instant, business_date: str, firing: str) -> Run:
    return Run(
        state.ids.run(state.now),
        place.tenant,
        place.jobnet,
        place.version,
        at,
        business_date,
        trigger=trigger.name,
        trigger_id=place.id,
        key=f"trigger:{place.id}:{firing}",
    )


def deadline_of(
    plan: Plan, trigger: Trigger, due_at: Instant, following: Instant | None, now: Instant
) -> Instant | None:
    within: int | str | None = trigger.start_within
    if within is None:
        within = "forever" if plan.overlap == "hold_one" else START_WITHIN.get(trigger.kind, "forever")
    if isinstance(within, int):
        # No live scheduler looks at the very instant, so `0s` would otherwise never start.
        just_woke = within < SECOND and now - due_at < admission.WAKING_TAKES
        return max(due_at + within, now) if just_woke else due_at + within
    if within == "next" and following is not None:
        return max(following, due_at + MINUTE)
    return None


def _tally(state: State, place: TriggerState, trigger: Trigger, first: Run) -> bool:
    """Let one run stand for this missed firing and those that follow it in the outage."""
    tally = state.find_run(place.memo["tally"]) if "tally" in place.memo else None
    if tally is None or tally.state != "missed":
        tally = first
        place.memo["tally"] = tally.id
        lifecycle.drop(state, tally, "missed", "scheduler_down", "No scheduler looked in time.")
    else:
        tally.stands_for += 1
    plan = state.plan(first)
    counted = 0
    with arming.set_aside_on_error(place):
        while (
            counted < MISSES_COUNTED_AT_ONCE
            and place.next_at
            and place.due_at
            and not arming.gap_at(place, place.due_at)
        ):
            following = trigger.schedule.next_after(place.next_at, place.since)
            following_due = following and following.at + place.due_at - place.next_at
            deadline = deadline_of(plan, trigger, place.due_at, following_due or None, state.now)
            if deadline is None or deadline >= state.now:
                break
            counted += 1
            place.last_at = place.next_at
            arming.arm(place, trigger, place.next_at)
    tally.stands_for += counted
    until = format_time(place.last_at or tally.scheduled_at, plan.zone)
    tally.detail = (
        f"This run stands for {tally.stands_for} firings, up to {until}, that no scheduler looked at in time."
    )
    state.save(tally)
    return counted < MISSES_COUNTED_AT_ONCE
