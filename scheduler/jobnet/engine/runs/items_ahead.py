"""Orders of short items for a full node, for the reason and on the terms that `send_ahead` gives for runs.

An item's run has its lock and its host already, so only the node's job cap is passed, which the node keeps itself. To
users the item is still queued. One that is recalled goes back to its place in the queue.
"""

from jobnet.engine.jobs import dispatch
from jobnet.engine.memory.active import Needs
from jobnet.engine.memory.capacity import Node
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Dispatch
from jobnet.engine.records import Phase
from jobnet.engine.runs import lifecycle, send_ahead


def step(state: State, revised: bool) -> None:
    """After admission has filled every slot that it could."""
    ahead = state.ahead
    send_ahead.recall(state, ahead.items, _must_recall, revised)
    if ahead.flowing and state.job_queues.lengths:
        limit = state.budget.limit(step)
        for node in ahead.flowing:
            _top_up(state, node, limit)
        state.subject = None
        lifecycle.settle(state)
        state.budget.stop(step, limit)


def _must_recall(state: State, node: Node, orders: dict[str, Dispatch]) -> bool:
    if not send_ahead.keeps_its_job_cap(state, node):
        return True
    return any(sent.run.suspended or sent.stopped for sent in orders.values())


def _top_up(state: State, node: Node, limit: int) -> None:
    """Only while one queue alone wants the node, since a slot that frees must otherwise go to whose turn it is."""
    orders = state.ahead.items.get(node)
    if node.running < node.cap or (orders and next(iter(orders)) in state.ahead.recalled):
        return
    rivals = [needs for needs in state.job_queues.lengths if _wants(state, needs, node)]
    if len(rivals) != 1 or rivals[0].uses or not send_ahead.keeps_its_job_cap(state, node):
        return
    while send_ahead.room(node) > 0 and state.budget.rows() < limit and (first := state.job_queues.first(rivals[0])):
        name, active = first[-2:]
        job, state.subject = active.jobs[name], active.run
        if not job.item or active.run.gives_way or not send_ahead.is_short(state, active.run, active.plan.jobs[name]):
            return
        dispatch.send(state, active, job, node, rivals[0])
        job.attempts[-1].ahead = True
        take_up(state, state.attempts[job.attempts[-1].id])


def _wants(state: State, needs: Needs, node: Node) -> bool:
    fits = needs.host == node.spec.name if needs.host else node.spec.serves(needs.tenant, needs.agent)
    return fits and not needs.queueless and dispatch.has_resources(state, needs)


def take_up(state: State, sent: Dispatch) -> None:
    """An order that has gone out, from this engine or an earlier one."""
    if (
        sent.attempt.ahead
        and sent.job.phase == Phase.SENT
        and (node := state.capacity.nodes.get(sent.attempt.node or ""))
    ):
        state.ahead.items.setdefault(node, {})[sent.attempt.id] = sent


def forget(state: State, sent: Dispatch) -> None:
    """It has started, or never will."""
    node = state.capacity.nodes.get(sent.attempt.node or "")
    if node and (orders := state.ahead.items.get(node)) and orders.pop(sent.attempt.id, None):
        state.ahead.recalled.discard(sent.attempt.id)
        if not orders:
            del state.ahead.items[node]
