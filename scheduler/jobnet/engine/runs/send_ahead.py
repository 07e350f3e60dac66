"""Orders for a full node, so that a slot which ends a short job need not wait for the leader's next commit.

A run that is sent ahead holds its lock and counts against every limit, as if it had started. Only its node's caps are
passed, and the node keeps those itself: it has one process for each slot. That is enough only while each run that it
hosts is one job, so no other node gets any.

To users the run is still waiting. It starts when its order is claimed. An order that is not claimed soon, or that
stands in the way of other work, is recalled, and its run goes back to its place in the queue.

The items of a `for_each` job go ahead on the same terms. Their run has its lock and its host already, so only the
node's job cap is passed. To users such an item is still queued.
"""

from collections.abc import Callable
from itertools import chain

from jobnet.definitions.compiled import Job, Trigger
from jobnet.definitions.expects import misfit
from jobnet.engine.jobs import dispatch, slots
from jobnet.engine.memory.active import Active, Needs, is_single
from jobnet.engine.memory.capacity import Hosts, Node
from jobnet.engine.memory.run_queues import Candidate
from jobnet.engine.memory.state import State
from jobnet.engine.memory.turns import Turns
from jobnet.engine.messages import Dispatch, Ended, Inputs
from jobnet.engine.records import JobRun, NodeState, Phase, Reason, Run, RunState
from jobnet.engine.runs import lifecycle, overriding, waiting
from jobnet.timing.instants import SECOND, Duration, Instant

HORIZON = SECOND // 20
"""A node gets as many orders ahead as it has just ended jobs in this time, and only of jobs that took less."""
PATIENCE = SECOND // 4
"""After this, an order that is not known to have started is recalled."""
MARGIN = 5 * SECOND
"""Nothing is sent ahead this close to a time when it may not start. It covers a leader that stalls for its lease."""
KINDS_OF_WORK_REMEMBERED = 10_000


def _has_only(kind: type, *allowed: str) -> Callable[[object], bool]:
    """Returns a test that a record has nothing set but these fields. So a new key keeps its runs from going ahead."""
    others = [name for name in kind.__annotations__ if name not in allowed]
    return lambda record: not any(map(record.__getattribute__, others))


_is_plain_run = _has_only(
    Run,
    *("id", "tenant", "jobnet", "version", "scheduled_at", "business_date", "params", "key", "origin", "state"),
    *("trigger", "trigger_id", "schedule", "moved_from", "not_before", "start_deadline", "start_deadline_left"),
    *("late", "stands_for", "waited_for", "who", "traceparent", "lock", "again", "plan_by_time"),
    *("parent", "priority", "involved"),
)
_is_plain_job = _has_only(
    Job,
    *("name", "kind", "pattern", "rank", "when", "recovers_when", "params", "work", "timeout", "grace"),
    *("retries", "retry_delay", "backoff", "idempotent", "restart", "reschedule"),
    *("max_retry_delay", "retry_on", "idle_timeout", "expects"),
)
_is_plain_trigger = _has_only(
    Trigger,
    *("name", "kind", "timing", "schedule", "params", "start_within", "catch_up", "jitter", "count"),
    *("conditions", "needs_all", "was"),
)
_TRIGGER_KINDS = ("cron", "quartz", "nth_business_day", "datetime", "business_day", "at", "since_success", "events")


def note_end(state: State, active: Active, sent: Dispatch, report: Ended) -> None:
    ahead, node = state.ahead, state.capacity.nodes.get(sent.attempt.node or "") if sent.job.item else active.host
    if not ahead.enabled or node is None or report.started_at is None or (node.compound and not sent.job.item):
        return
    work = _work(active.run, active.plan.jobs[sent.job.name])
    if report.at - report.started_at >= HORIZON:
        ahead.short.discard(work)
        return
    if len(ahead.short) >= KINDS_OF_WORK_REMEMBERED:
        ahead.short.clear()
    ahead.short.add(work)
    # By the node's own clock, so that a slow pass does not pass for a slow node.
    node.ends.append(report.at)
    while not report.at - HORIZON <= node.ends[0] <= report.at + HORIZON:
        node.ends.popleft()
    ahead.flowing[node] = None


def _is_short(state: State, run: Run, spec: Job) -> bool:
    return _work(run, spec) in state.ahead.short


def _work(run: Run, spec: Job) -> int:
    """Jobnets that run the same thing are judged together."""
    return hash((run.tenant, spec.work and spec.work.target))


def step(state: State, holds_off: Callable[[str], bool] | None, inputs: Inputs) -> None:
    """Call after admission has filled every slot that it could."""
    ahead = state.ahead
    if not ahead.enabled:
        return
    _recall(state, ahead.items, _must_recall_items, inputs)
    if ahead.flowing and state.job_queues.lengths:
        limit = state.budget.limit(_top_up_items)
        for node in ahead.flowing:
            _top_up_items(state, node, limit)
        state.subject = None
        lifecycle.settle(state)
        state.budget.stop(_top_up_items, limit)
    _recall(state, ahead.orders, _must_recall, inputs)
    if ahead.flowing and state.run_queues.ready:
        _top_up(state, [node for node in ahead.flowing if _has_room(state, node)], holds_off)
    ahead.flowing.clear()


def _recall(
    state: State,
    by_node: dict[Node, dict[str, Dispatch]],
    must: Callable[[State, Node, dict[str, Dispatch]], bool],
    inputs: Inputs,
) -> None:
    """All of a node's orders at once: after an edit that bears on one, when the oldest is overdue, or if it `must`."""
    recalled = state.ahead.recalled
    for node, orders in by_node.items():
        if orders.keys() <= recalled:
            continue
        if _is_edited(node, orders, inputs) or state.now >= _recall_at(orders) or must(state, node, orders):
            state.changes.recalls += [attempt for attempt in orders if attempt not in recalled]
            recalled.update(orders)


def _is_edited(node: Node, orders: dict[str, Dispatch], inputs: Inputs) -> bool:
    if any(change.spec.name == node.spec.name for change in inputs.nodes):
        return True
    return bool(inputs.edited) and any(inputs.edited.covers(sent.run.jobnet_key) for sent in orders.values())


def next_wake(state: State) -> Instant | None:
    """When the oldest order of a run or an item is to be recalled."""
    ahead = state.ahead
    every = chain(ahead.orders.values(), ahead.items.values()) if ahead.enabled else ()
    return min((_recall_at(orders) for orders in every if not orders.keys() <= ahead.recalled), default=None)


def slack(state: State) -> Duration:
    """How long the next step can be put off, so that one commit serves many results, with no slot left idle.

    Zero unless most of the cluster's jobs are on nodes that are well supplied, since all other work waits too.
    """
    ahead = state.ahead
    supplied = sum(node.running for node in ahead.orders if node.running >= 3 * node.cap)
    return HORIZON // 5 if 2 * supplied > len(state.attempts) and not ahead.recalled else 0


def _recall_at(orders: dict[str, Dispatch]) -> Instant:
    return next(iter(orders.values())).attempt.sent_at + PATIENCE


def _must_recall(state: State, node: Node, orders: dict[str, Dispatch]) -> bool:
    if not _keeps_its_own_caps(state, node) or _is_awaited(state, node):
        return True
    if any(attempt.id in orders for attempt in state.changes.stops):
        return True
    lowest = state.ahead.lowest_priority[node]
    return any(
        hosts.tenant in lowest
        and not hosts.gives_way
        and (first := state.run_queues.first(hosts))
        and -first.rank > lowest[hosts.tenant]
        and _may_host(node, hosts)
        for hosts in list(state.run_queues.ready)
    )


def _must_recall_items(state: State, node: Node, orders: dict[str, Dispatch]) -> bool:
    return not _keeps_its_job_cap(state, node) or any(sent.run.suspended or sent.stopped for sent in orders.values())


def _keeps_its_own_caps(state: State, node: Node) -> bool:
    return node.cap == node.spec.jobnets and not node.compound and _keeps_its_job_cap(state, node)


def _keeps_its_job_cap(state: State, node: Node) -> bool:
    change = node.spec.jobs.next_change(state.now) if state.capacity.caps_change else None
    steady = change is None or change > state.now + MARGIN
    return steady and node.state == NodeState.UP and node.cap == node.spec.peak


def _is_awaited(state: State, node: Node) -> bool:
    """By a queued job, or by a run that gave back its slot. Both go before new runs."""
    if node.queued or any(_may_host(node, hosts) and not hosts.gives_way for hosts in state.run_queues.returning):
        return True
    return any(
        needs.host is None and node.spec.serves(needs.tenant, needs.agent) and dispatch.has_resources(state, needs)
        for needs in state.job_queues.lengths
    )


def _may_host(node: Node, hosts: Hosts) -> bool:
    if hosts.slotless or (hosts.pinned and hosts.node != node.spec.name):
        return False
    return node.spec.serves(hosts.tenant, hosts.agent)


def _has_room(state: State, node: Node) -> bool:
    orders = state.ahead.orders.get(node)
    if orders and next(iter(orders)) in state.ahead.recalled:
        return False
    full = node.cap <= min(node.hosted, node.running)
    return full and _room(node) > 0 and _keeps_its_own_caps(state, node) and not _is_awaited(state, node)


def _room(node: Node) -> int:
    return node.cap + len(node.ends) - node.running


def _top_up(state: State, nodes: list[Node], holds_off: Callable[[str], bool] | None) -> None:
    """In the order of admission. A run that cannot go ahead keeps its turn: nothing is sent past it."""
    queues, capacity, budget = state.run_queues, state.capacity, state.budget

    def first(hosts: Hosts) -> Candidate | None:
        return None if capacity.at_quota(hosts.tenant) else queues.first(hosts)

    turns: Turns[Hosts] = Turns(capacity.run_share, first)
    turns.add(list(queues.ready) if nodes else ())
    limit = budget.limit(step)
    while nodes and budget.rows() < limit and (hosts := turns.pop()):
        able = [node for node in nodes if _may_host(node, hosts)]
        if not able or (candidate := first(hosts)) is None or (holds_off and holds_off(hosts.tenant)):
            continue
        run = state.subject = state.runs[candidate.run]
        queue = state.queue_of(run)
        if not candidate.is_new or not _may_go_ahead(state, run):
            nodes = [node for node in nodes if node not in able]
            continue
        if len(queue.jobnet.queues) == 1 or not waiting.nominate(state, queue):
            node = max(able, key=_room)
            _send(state, run, node)
            if _room(node) <= 0:
                nodes.remove(node)
        turns.add(waiting.next_in_line(state, queue, hosts))
        limit -= 1
    state.subject = None
    lifecycle.settle(state)
    budget.stop(step, limit)


def _may_go_ahead(state: State, run: Run) -> bool:
    """Only a run may whose start is easily undone, and that no rule would replace or skip for not having started."""
    definition = state.facts.definition(run.version)
    plan = run.plan_in(definition)
    if not (is_single(plan) and plan.overlap in ("allow", "wait") and definition.business_dates == "any"):
        return False
    if state.children.held_up_at(run):
        return False
    [spec] = plan.jobs.values()
    if not (_is_plain_run(run) and _is_plain_job(spec) and spec.reschedule and _is_short(state, run, spec)):
        return False
    if spec.expects and misfit(spec.expects, spec.params | run.params_in(definition)):
        return False
    trigger = run.trigger_in(definition) if run.is_firing else None
    if trigger and not (trigger.kind in _TRIGGER_KINDS and _is_plain_trigger(trigger)):
        return False
    limits = run.start_deadline, trigger.schedule.next_exclusion(state.now) if trigger else None
    return all(at is None or at > state.now + MARGIN for at in limits)


def _send(state: State, run: Run, node: Node) -> None:
    run.waited_for = waiting.waited_for(state, state.run_queues.take(run, state.now), run) or Reason.NO_SLOT
    run.reason, run.detail = Reason.NO_SLOT, f"It is next in line on {node.spec.name}."
    active = lifecycle.take_lock(state, run, node, first_time=True)
    [job] = active.jobs.values()
    needs = active.queued[job.name]
    assert needs
    dispatch.send(state, active, job, node, needs)
    _take_up(state, active)


def _take_up(state: State, active: Active) -> None:
    """A run whose order has gone out, from this engine or an earlier one."""
    [job], node, ahead = active.jobs.values(), active.host, state.ahead
    assert node
    ahead.orders.setdefault(node, {})[job.attempts[-1].id] = state.attempts[job.attempts[-1].id]
    lowest, tenant = ahead.lowest_priority.setdefault(node, {}), active.run.tenant
    lowest[tenant] = min(lowest.get(tenant, active.priority), active.priority)


def restore(state: State, run: Run) -> None:
    lifecycle.restore(state, run)
    _take_up(state, state.active[run.id])
    waiting.nominate(state, state.queue_of(run))


def _top_up_items(state: State, node: Node, limit: int) -> None:
    """Send items only while one queue alone wants the node, or a slot that frees would not go to whose turn it is."""
    orders = state.ahead.items.get(node)
    if node.running < node.cap or (orders and next(iter(orders)) in state.ahead.recalled):
        return
    rivals = [needs for needs in state.job_queues.lengths if _wants(state, needs, node)]
    if len(rivals) != 1 or rivals[0].uses or not _keeps_its_job_cap(state, node):
        return
    while _room(node) > 0 and state.budget.rows() < limit and (first := state.job_queues.first(rivals[0])):
        name, active = first.name, first.active
        job, state.subject = active.jobs[name], active.run
        if not job.item or active.run.gives_way or not _is_short(state, active.run, active.plan.jobs[name]):
            return
        if state.children.held_up_at(active.run):
            return
        dispatch.send(state, active, job, node, rivals[0])
        job.attempts[-1].ahead = True
        take_up_item(state, state.attempts[job.attempts[-1].id])


def _wants(state: State, needs: Needs, node: Node) -> bool:
    fits = needs.host == node.spec.name if needs.host else node.spec.serves(needs.tenant, needs.agent)
    return fits and not needs.queueless and dispatch.has_resources(state, needs)


def take_up_item(state: State, sent: Dispatch) -> None:
    """Follow an item's order that has gone out, from this engine or an earlier one."""
    if (
        sent.attempt.ahead
        and sent.job.phase == Phase.SENT
        and (node := state.capacity.nodes.get(sent.attempt.node or ""))
    ):
        state.ahead.items.setdefault(node, {})[sent.attempt.id] = sent


def _forget(state: State, sent: Dispatch) -> None:
    ahead, node = state.ahead, state.capacity.nodes.get(sent.attempt.node or "")
    by_node = ahead.items if sent.attempt.ahead else ahead.orders
    if node and by_node.get(node, {}).pop(sent.attempt.id, None):
        ahead.recalled.discard(sent.attempt.id)
        if not by_node[node]:
            del by_node[node]
            if by_node is ahead.orders:
                del ahead.lowest_priority[node]


def claimed(state: State, sent: Dispatch, at: Instant | None) -> None:
    """An order that went ahead has started at that time. With None, it was cancelled first."""
    _forget(state, sent)
    if sent.run.sent_ahead and at is not None:
        lifecycle.note_start(state, sent.run, at)
    elif sent.run.sent_ahead:
        sent.run.move(RunState.RUNNING)  # Only until its job has been ended, in this step.
        sent.run.reason = None


def given_back(state: State, active: Active, sent: Dispatch) -> bool:
    """An order that went ahead will never start. Returns whether its run is back in its queue."""
    run, job = active.run, sent.job
    if not run.sent_ahead or run.cancelling or run.suspended:
        claimed(state, sent, None if run.cancelling else state.now)
        return False
    _forget(state, sent)
    slots.free_job_slot(state, active, job)
    state.changes.jobs[run.id, job.name] = JobRun(job.name, Phase.IDLE)
    lifecycle.deactivate(state, active)
    state.unsettled.pop(run.id, None)
    run.node = run.jobs = None
    waiting.join(state, run)
    overriding.apply(state, run)  # One may have come while its order was out.
    state.save(run)
    return True
