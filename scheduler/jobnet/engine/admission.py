"""Who gets a free jobnet slot."""

from collections.abc import Callable

from jobnet.engine import dispatch, lifecycle, waiting
from jobnet.engine.capacity import Hosts
from jobnet.engine.run_queues import Candidate
from jobnet.engine.state import State
from jobnet.engine.turns import Turns


def admit(state: State, holds_off: Callable[[str], bool] | None) -> bool:
    """Start what can start: queued jobs, then runs. Returns whether the budget cut that short.

    A tenant that `holds_off` starts no new run.
    """
    budget = state.budget
    state.freed = True
    while state.freed:
        state.freed = False
        dispatch.dispatch(state, state.job_queues.lengths)
        lifecycle.settle(state)
        for queue in state.run_queues.touched.values():
            state.subject = queue.waiting[0] if queue.waiting else None
            waiting.nominate(state, queue)
        _start_runs(state, holds_off)
        state.subject = None
    return max(budget.spent[admit], budget.spent[dispatch.dispatch]) >= budget.size


def _start_runs(state: State, holds_off: Callable[[str], bool] | None) -> None:
    queues, capacity, budget = state.run_queues, state.capacity, state.budget
    if not (queues.returning or (capacity.roomy and queues.ready)):
        return

    def first(hosts: Hosts) -> Candidate | None:
        new_may_start = capacity.roomy and not (holds_off and holds_off(hosts.tenant))
        return queues.first(hosts) if new_may_start else queues.first_returning(hosts)

    turns: Turns[Hosts] = Turns(capacity.run_share, first)
    turns.add(queues.returning | (queues.ready if capacity.roomy else {}))
    limit = budget.limit(admit)
    while budget.rows() < limit and (hosts := turns.pop()):
        if (candidate := first(hosts)) is None or (node := capacity.find_host(hosts)) is None:
            continue
        run = state.subject = state.runs[candidate.run]
        if not candidate.is_new:
            lifecycle.go_on(state, state.active[run.id], node)
        elif run.deadline is not None and run.deadline < state.now:
            continue  # More deadlines have passed than one step takes, and this one's turn is yet to come.
        else:
            lifecycle.start(state, run, node)
        dispatch.dispatch(state)
        lifecycle.settle(state)
        queue = state.queue_of(run)
        waiting.nominate(state, queue)
        turns.add((hosts, queue.ready[0]) if queue.ready and queue.ready[0] != hosts else (hosts,))
        limit -= 1
    budget.stop(admit, limit)
