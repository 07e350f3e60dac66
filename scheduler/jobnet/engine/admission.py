"""Who gets a free slot, and when a firing has waited too long."""

import heapq
from collections.abc import Iterable

from jobnet.engine import dispatch, lateness, lifecycle, placement, run_queues
from jobnet.engine.records import Run
from jobnet.engine.state import Hosts, State, Timer
from jobnet.timing.instants import SECOND, Instant, format_time

Turn = tuple[tuple[float, int, str], tuple[int, Instant, str, str]]

DEADLINE = ":deadline"
DEADLINES_AT_ONCE = 2000
WAKING_TAKES = SECOND
"""A live scheduler wakes a little after a deadline. Any later than this, it was not looking."""


def admit(state: State) -> None:
    """Start all that can start: queued jobs, then runs that go on, then new runs."""
    state.freed = True
    while state.freed:
        state.freed = False
        go_on(state)
        for queue in state.touched.values():
            run_queues.nominate(state, queue)
        _admit_new(state)
    lifecycle.settle(state)


def go_on(state: State) -> None:
    dispatch.dispatch(state, state.lanes)
    lifecycle.settle(state)
    turns = [(_share(state, hosts.tenant), next(state.ticks), hosts) for hosts in state.returning]
    heapq.heapify(turns)
    while turns:
        share, tick, hosts = heapq.heappop(turns)
        if hosts in state.returning and (node := placement.find_host(state, hosts)):
            if share == _share(state, hosts.tenant):
                lifecycle.go_on(state, next(iter(state.returning[hosts].values())), node)
                dispatch.dispatch(state, ())
            heapq.heappush(turns, (_share(state, hosts.tenant), tick, hosts))


def _admit_new(state: State) -> None:
    """A start only ever moves its tenant back, so a turn that is out of date is simply taken again."""
    turns: list[tuple[Turn, int, Hosts]] = []

    def line_up(queues: Iterable[Hosts]) -> None:
        for hosts in queues:
            if _first(state, hosts):
                heapq.heappush(turns, (_turn(state, hosts), next(state.ticks), hosts))

    line_up(list(state.ready) if state.roomy else ())
    while state.roomy and turns:
        turn, _, hosts = heapq.heappop(turns)
        if not _first(state, hosts) or (node := placement.find_host(state, hosts)) is None:
            continue
        if turn != _turn(state, hosts):
            line_up([hosts])
            continue
        run = state.runs[state.ready[hosts][0][-1]]
        if run.deadline is not None and run.deadline < state.now:
            continue  # More deadlines have passed than one step takes, and this one's turn is yet to come.
        heapq.heappop(state.ready[hosts])
        lifecycle.start(state, run, node)
        dispatch.dispatch(state, ())
        lifecycle.settle(state)
        queue = state.queue(run.jobnet_key)
        run_queues.nominate(state, queue)
        line_up({hosts, queue.ready[0]} if queue.ready else [hosts])


def _first(state: State, hosts: Hosts) -> Run | None:
    entries = state.ready.get(hosts, [])
    while entries:
        run = state.runs.get(entries[0][-1])
        if run and state.run_queues[run.jobnet_key].ready == (hosts, run.id):
            return run
        heapq.heappop(entries)
    state.ready.pop(hosts, None)
    return None


def _share(state: State, tenant: str) -> tuple[float, int, str]:
    return state.hosted[tenant] / state.facts.tenant(tenant).weight, state.served.get(tenant, 0), tenant


def _turn(state: State, hosts: Hosts) -> Turn:
    return _share(state, hosts.tenant), state.ready[hosts][0]


def watch_arrivals(state: State) -> None:
    """Set the deadlines of new runs. Most have started by now, and need none."""
    for run in state.arrived:
        if run.id in state.runs:
            lateness.watch(state, run)
            if run.deadline is not None:
                heapq.heappush(state.deadlines, (run.deadline, run.id, DEADLINE))
    state.arrived.clear()


def pass_deadlines(state: State, before: Instant) -> bool:
    """Returns whether some are left for the next step."""
    due: list[Timer] = []
    while state.deadlines and state.deadlines[0][0] < before and len(due) < DEADLINES_AT_ONCE:
        due.append(heapq.heappop(state.deadlines))
    if due:
        state.facts.prefetch(state.runs[run_id].version for _, run_id, _ in due if run_id in state.runs)
    for at, run_id, subject in due:
        run = state.runs.get(run_id)
        if run and subject == lateness.LATE:
            lateness.check(state, run)
        elif run and run.state == "waiting" and run.deadline == at:
            _pass_deadline(state, run, at)
    return len(due) == DEADLINES_AT_ONCE


def _pass_deadline(state: State, run: Run, deadline: Instant) -> None:
    if state.plan(run).overlap == "skip" and state.run_queues[run.jobnet_key].active and not run.reason:
        # A rerun or submission overtook it, and `skip` waits for those with no limit.
        run.deadline = None
        state.save(run)
    else:
        miss(state, run, deadline)


def miss(state: State, run: Run, deadline: Instant) -> None:
    lifecycle.drop(state, run, "missed", *_why_missed(state, run, deadline))


def _why_missed(state: State, run: Run, deadline: Instant) -> tuple[str, str]:
    if deadline >= state.now - WAKING_TAKES:
        if run.reason and run.detail:
            return run.reason, run.detail
        if found := run_queues.blocker(state, state.run_queues[run.jobnet_key], {}):
            return found
    return "scheduler_down", nobody_looked(state, run, deadline)


def nobody_looked(state: State, run: Run, deadline: Instant) -> str:
    zone = state.plan(run).zone
    by, looked = format_time(deadline, zone), format_time(state.now, zone)
    return f"It had to start by {by}, and no scheduler looked until {looked}."
