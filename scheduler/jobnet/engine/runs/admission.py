"""Who gets a free jobnet slot."""

from collections.abc import Callable

from jobnet.engine.jobs import dispatch
from jobnet.engine.memory.capacity import Hosts
from jobnet.engine.memory.run_queues import Candidate
from jobnet.engine.memory.state import State
from jobnet.engine.memory.turns import Turns
from jobnet.engine.runs import children, lifecycle, repeats, start_deadlines, waiting


def admit(state: State, holds_off: Callable[[str], bool] | None) -> bool:
    """Start what can start: queued jobs, then runs. Returns whether the budget cut that short.

    A tenant that `holds_off` starts no new run.
    """
    budget, state.freed = state.budget, True
    while state.freed:
        state.freed = False
        children.tend_some(state)
        dispatch.open_gates(state)
        lifecycle.settle(state)
        dispatch.dispatch(state, state.job_queues.lengths)
        lifecycle.settle(state)
        waiting.nominate_touched(state)
        if state.run_queues.ready or state.run_queues.returning:
            # Runs that need no slot have their own budget, since no share of slots would hold their tenant back.
            _start_runs(state, holds_off, slotless=True)
            _start_runs(state, holds_off, slotless=False)
        state.subject = None
    more = bool(state.gates.stirred or state.children.has_work)
    return more or any(budget.spent[loop] >= budget.size for loop in ((admit, True), (admit, False), dispatch.dispatch))


def _start_runs(state: State, holds_off: Callable[[str], bool] | None, slotless: bool) -> None:
    queues, capacity, budget = state.run_queues, state.capacity, state.budget
    wanted = [] if slotless else list(queues.returning)
    if slotless or capacity.roomy:
        wanted += (hosts for hosts in queues.ready if hosts.slotless == slotless)
    if not wanted:
        return

    def first(hosts: Hosts) -> Candidate | None:
        new_may_start = (capacity.roomy or slotless) and not (holds_off and holds_off(hosts.tenant))
        return queues.first(hosts) if new_may_start or hosts.returning is not None else None

    turns: Turns[Hosts] = Turns(queues.slotless_share if slotless else capacity.run_share, first)
    turns.add(wanted)
    limit = budget.limit((admit, slotless))
    while budget.rows() < limit and (hosts := turns.pop()):
        node = None if hosts.slotless else capacity.find_host(hosts)
        if (candidate := first(hosts)) is None or not (node or hosts.slotless):
            continue
        run = state.subject = state.runs[candidate.run]
        queue = state.queue_of(run)
        if run.parent and state.children.pass_down(run):
            pass
        elif node and not candidate.is_new:
            lifecycle.go_on(state, state.active[run.id], node)
        elif start_deadlines.has_passed(run, state.now):
            continue  # More deadlines have passed than one step takes, and this one's turn is yet to come.
        elif len(queue.jobnet.queues) > 1 and waiting.nominate(state, queue):
            pass  # Since it was offered, a run of another lock value has reached the jobnet's `max_runs`.
        elif not repeats.skip(state, run, has_turn=True):
            lifecycle.start(state, run, node)
        dispatch.dispatch(state)
        lifecycle.settle(state)
        if slotless:
            queues.last_slotless[run.tenant] = next(state.ticks)
        turns.add(each for each in waiting.next_in_line(state, queue, hosts) if each.slotless == slotless)
        limit -= 1
    budget.stop((admit, slotless), limit)
