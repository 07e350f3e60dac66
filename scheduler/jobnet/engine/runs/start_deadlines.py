"""The time after which a waiting firing is missed. No other module of the engine sets it.

A run has `start_deadline`, or `start_deadline_left` while that stands still for a backfill, or neither.
"""

from collections import deque
from collections.abc import Iterable

from jobnet.definitions.compiled import Plan, Trigger
from jobnet.engine.memory.run_queues import RunQueue
from jobnet.engine.memory.state import State
from jobnet.engine.records import Run
from jobnet.timing.instants import MINUTE, SECOND, Instant

TIMER = ":deadline"
"""The subject of its timer. No job can have this name."""
WAKING_TAKES = SECOND
"""A live scheduler wakes a little after a deadline. Any later than this, it was not looking."""
START_WITHIN: dict[str, int | str] = {
    "cron": "next",
    "quartz": "next",
    "nth_business_day": "next",
    "datetime": MINUTE,
    "business_day": MINUTE,
}


def of_firing(plan: Plan, trigger: Trigger, due_at: Instant, following: Instant | None, now: Instant) -> Instant | None:
    """`following` is when the trigger is next due."""
    within: int | str | None = trigger.start_within
    if not trigger.catch_up and now - due_at > MINUTE:
        return due_at + (min(within, MINUTE) if isinstance(within, int) else MINUTE)
    if within is None:
        within = "forever" if plan.overlap == "hold_one" else START_WITHIN.get(trigger.kind, "forever")
    if isinstance(within, int):
        # No live scheduler looks at the very instant, so `0s` would otherwise never start.
        just_woke = within < SECOND and now - due_at < WAKING_TAKES
        return max(due_at + within, now) if just_woke else due_at + within
    if within == "next" and following is not None:
        return max(following, due_at + MINUTE)
    return None


def give(state: State, run: Run, trigger: Trigger, due_at: Instant, following: Instant | None) -> None:
    run.start_deadline = of_firing(state.plan(run), trigger, due_at, following, state.now)


def lift(run: Run) -> None:
    run.start_deadline = run.start_deadline_left = None


def has_passed(run: Run, before: Instant) -> bool:
    return run.start_deadline is not None and run.start_deadline < before


def watch(state: State, run: Run) -> None:
    if run.start_deadline is not None:
        state.expiries.set(run.start_deadline, run.tenant, run.id, TIMER)
        if queue := state.run_queues.standing_still.get(run.queue_key):
            _line_up(state, queue, [run])


def stand_still(state: State, queue: RunQueue, stop: bool) -> None:
    """Stop the deadlines of the queue's firings, or let them run on. They switch in turns, oldest first."""
    standing_still = state.run_queues.standing_still
    if stop == (queue.key in standing_still):
        return
    if stop:
        standing_still[queue.key] = queue
    else:
        del standing_still[queue.key]
    if queue.to_switch:
        queue.to_switch.clear()
    _line_up(state, queue, queue.firings.values())


def _line_up(state: State, queue: RunQueue, runs: Iterable[Run]) -> None:
    if queue.to_switch is None:
        queue.to_switch = deque()
        state.run_queues.switching.of(queue.key[0]).append(queue)
    queue.to_switch.extend((run, state.now) for run in runs)


def switch_one(state: State, queue: RunQueue) -> bool:
    """Returns whether the queue has more."""
    if not queue.to_switch:
        queue.to_switch = None
        return False
    run, since = queue.to_switch.popleft()
    if run.id in queue.firings:
        state.subject = run
        if queue.key in state.run_queues.standing_still:
            _stop(state, run, since)
        elif run.start_deadline_left is not None:
            run.start_deadline, run.start_deadline_left = state.now + run.start_deadline_left, None
            watch(state, run)
            state.save(run)
    return True


def _stop(state: State, run: Run, since: Instant) -> None:
    if run.start_deadline is not None:
        run.start_deadline_left, run.start_deadline = max(0, run.start_deadline - since), None
        state.save(run)


def stops_in_time(state: State, run: Run) -> bool:
    """For a deadline that comes before its turn to stop. Returns whether it has been stopped after all."""
    queue = state.run_queues.standing_still.get(run.queue_key)
    if queue and queue.to_switch and not has_passed(run, since := queue.to_switch[0][1]):
        _stop(state, run, since)
    return run.start_deadline is None
