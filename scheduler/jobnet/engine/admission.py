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
    budget, more = state.budget, dispatch.open_gates(state)
    lifecycle.settle(state)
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
    return more or max(budget.spent[admit], budget.spent[dispatch.dispatch]) >= budget.size


def _start_runs(state: State, holds_off: Callable[[str], bool] | None) -> None:
    queues, capacity, budget = state.run_queues, state.capacity, state.budget
    if not (queues.returning or queues.ready):
        return

    def first(hosts: Hosts) -> Candidate | None:
        new_may_start = (capacity.roomy or hosts.slotless) and not (holds_off and holds_off(hosts.tenant))
        return queues.first(hosts) if new_may_start else queues.first_returning(hosts)

    turns: Turns[Hosts] = Turns(capacity.run_share, first)
    turns.add(queues.returning)
    turns.add([hosts for hosts in queues.ready if (capacity.roomy or hosts.slotless) and hosts not in queues.returning])
    limit = budget.limit(admit)
    while budget.rows() < limit and (hosts := turns.pop()):
        node = None if hosts.slotless else capacity.find_host(hosts)
        if (candidate := first(hosts)) is None or not (node or hosts.slotless):
            continue
        run = state.subject = state.runs[candidate.run]
        queue = state.queue_of(run)
        if node and not candidate.is_new:
            lifecycle.go_on(state, state.active[run.id], node)
        elif run.deadline is not None and run.deadline < state.now:
            continue  # More deadlines have passed than one step takes, and this one's turn is yet to come.
        elif len(queue.jobnet.queues) == 1 or not waiting.nominate(state, queue):
            # Since it was offered, a run of another lock value may have reached the jobnet's `max_runs`.
            lifecycle.start(state, run, node)
        dispatch.dispatch(state)
        lifecycle.settle(state)
        state.freed |= hosts.slotless and bool(queues.returning)  # Its first wait may be over at once.
        waiting.nominate(state, queue)
        more = [queue, waiting.wake_parked(state, queue.jobnet)] if queue.jobnet.parked else [queue]
        turns.add(dict.fromkeys([hosts, *(each.ready[0] for each in more if each and each.ready)]))
        limit -= 1
    budget.stop(admit, limit)
