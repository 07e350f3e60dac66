"""The engine's one entry point.

A step takes the time and a batch of inputs, and returns what to store and what to do. Within it jobs end, commands
act, triggers fire, runs and jobs start, and deadlines pass, in that order. Each of these has a budget, and a step that
leaves work over asks for the next at once.
"""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from jobnet.definitions.compiled import Plan, Watch
from jobnet.definitions.params import Params
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.facts import Facts, FactsUnavailable
from jobnet.engine.inputs import commands, events, files, firing, intake, reports
from jobnet.engine.jobs import dispatch, flow, outputs, resources
from jobnet.engine.memory.backlog import Timer
from jobnet.engine.memory.capacity import Node
from jobnet.engine.memory.state import State, Suppose
from jobnet.engine.messages import (
    STEP_SIZE,
    Changes,
    Command,
    Dispatch,
    Ended,
    FilesSeen,
    Inputs,
    NodeChanged,
    Poisoned,
    Report,
    Withdrawn,
)
from jobnet.engine.records import Ids, JobRun, Phase, QueueKey, Run, RunState
from jobnet.engine.runs import (
    admission,
    children,
    deadlines,
    demand,
    doubt,
    expiry,
    lifecycle,
    overlap,
    resting,
    send_ahead,
    start_deadlines,
    waiting,
)
from jobnet.timing.instants import SECOND, Duration, Instant

HOLD_OFF = 2 * SECOND
"""How long a tenant's new runs wait for the rest of its inputs, which may come before them or cancel them."""
HOLD_OFF_OTHERS = SECOND // 10
"""How long the other tenants' do, so that all who are due at one instant get their share."""


class Engine:
    def __init__(
        self,
        facts: Facts,
        ids: Ids,
        now: Instant,
        nodes: Iterable[NodeChanged],
        runs: Iterable[Run],
        is_live: bool = False,
        suppose: Suppose | None = None,
    ) -> None:
        """Take up the stored live runs, first the active ones, as they started.

        Only an engine that `is_live` sends orders ahead, which hides the time that commits take, and lets runs rest.
        """
        state = self._state = State(facts, ids, now, suppose)
        state.ahead.enabled = is_live
        state.active.wake = partial(resting.wake, state) if is_live else None
        state.children.tend_now = partial(children.tend, state)
        self._has_more = True
        self._behind_since: dict[str | None, Instant] = {}
        """For each tenant with inputs left over, and under None for any."""
        self._commands: set[int] = set()
        self._resources: dict[str, object] = {}
        """Those of each tenant that has been edited, as of its last edit."""
        self._watches = files.FileWatches(state)
        self._change_nodes(list(nodes))
        with self._blaming():
            for run in filter(partial(lifecycle.is_readable, state), runs):
                if run.sent_ahead:
                    send_ahead.restore(state, run)
                elif run.state == RunState.WAITING:
                    waiting.restore(state, run)
                else:
                    lifecycle.restore(state, run)
                    if is_live and resting.rest_if_idle(state, state.active[run.id]):
                        del state.unsettled[run.id]
                expiry.watch_arrivals(state)
        state.subject = None
        for sent in state.attempts.values() if is_live else ():
            send_ahead.take_up_item(state, sent)
        events.restore(state)
        events.recheck_due(state)
        state.run_queues.mark_stale(state.run_queues.touched.values())
        state.run_queues.touched.clear()

    @contextmanager
    def _blaming(self) -> Iterator[None]:
        try:
            yield
        except (FactsUnavailable, Poisoned):
            raise
        except Exception as error:
            if self._state.subject is None:
                raise
            raise Poisoned(self._state.subject) from error

    def step(self, now: Instant, inputs: Inputs, size: int = STEP_SIZE) -> Changes:
        state = self._state
        state.now, state.budget.size = now, size
        with self._blaming():
            self._take_inputs(inputs)
            behind = self._fire() | inputs.unread
            self._start(behind, inputs)
        deadlines.judge_due(state)
        events.store_the_rest(state)
        resting.rest_all(state)
        changes = state.end_step()
        self._commands.difference_update(changes.commands)
        return changes

    def can_relay(self, news: Iterable[Report]) -> bool:
        """Whether these are only successes of jobs that others follow, and no other job awaits a slot or a step."""
        if self._has_more or self._state.job_queues.lengths:
            return False
        for report in news:
            sent = isinstance(report, Ended) and report.state == Phase.FINISHED and self.attempts.get(report.attempt)
            if not sent or not sent.spec.followers or sent.job.item:
                return False
        return True

    def relay(self, now: Instant, news: Iterable[Report], size: int = STEP_SIZE) -> Changes:
        """In place of a step, if it `can_relay`: take the results, and send the jobs that follow them.

        No run starts or ends and no trigger moves, so a driver need not first look for what clients have changed.
        """
        state = self._state
        state.now, state.budget.size, state.freed = now, size, False
        with self._blaming():
            for report in news:
                assert isinstance(report, Ended)
                reports.receive(state, report)
            reports.take_some(state)
            dispatch.dispatch(state)
            lifecycle.settle_unfinished(state)
        if state.unstored:
            events.store_the_rest(state)
        left = (
            state.events.by_tenant,
            state.unsettled,
            state.freed,
            state.reports.by_tenant,
            state.job_queues.lengths,
            state.run_queues.returning,
            state.children.has_work,
            state.gates.stirred,
        )
        self._has_more = any(left)
        return state.end_step()

    def recover(self, now: Instant, cancel: str | None = None, unread: Iterable[Run] = ()) -> Changes:
        """In place of a step, for a database that has gone back: each job on a node is unknown, and each run in doubt.

        With `cancel`, which is their detail, all of them then end, and so do the `unread`.
        """
        state, detail = self._state, "The database went back while it was on its node."
        state.now, state.budget.size = now, sys.maxsize
        for run_id in (*state.active, *state.active.resting):
            lifecycle.suspend(state, state.runs[run_id], True)
        for attempt in state.attempts:
            reports.receive(state, Ended(attempt, Phase.UNKNOWN, now, detail=detail))
        reports.take_some(state)
        for run in list(state.runs.values()):
            doubt.raise_about(state, run)
        for run in (*state.runs.values(), *unread) if cancel else ():
            lifecycle.cancel(state, run, cancel or "")
        lifecycle.settle(state)
        while state.children.has_work:
            children.tend_some(state)
            lifecycle.settle(state)
        waiting.record(state)
        events.store_the_rest(state)
        return state.end_step()

    def _take_inputs(self, inputs: Inputs) -> None:
        state = self._state
        self._change_nodes(inputs.nodes)
        if state.capacity.caps_change is not None and state.capacity.caps_change <= state.now:
            state.capacity.refresh_caps(state.now)
        self.take_reports(state.now, inputs.reports)
        if inputs.submissions:
            state.changes.left_in_inbox = intake.take(state, inputs.submissions, inputs.is_inbox)
        if inputs.edited:
            events.recheck_due(state, inputs.edited)
            waiting.review(state, inputs.edited)
            for tenant in {tenant for tenant, _ in inputs.edited}:
                if self._resources.get(tenant) != (present := state.facts.tenant(tenant).resources):
                    self._resources[tenant] = present
                    resources.follow_edit(state, tenant)
        expiry.pass_due(state, before=state.now - start_deadlines.WAKING_TAKES)
        for event in inputs.events:
            state.announce(event)
        for command in inputs.commands:
            if command.id not in self._commands:
                self._commands.add(command.id)
                state.commands.of(command.tenant).append(command)
        state.commands.work_off(self._obey)
        state.subject = None

    def take_reports(self, now: Instant, news: Iterable[Report]) -> None:
        """The first part of a step, which starts nothing. Its changes come with the next step's."""
        state = self._state
        state.now = now
        for report in news:
            if isinstance(report, FilesSeen):
                state.subject = report
                self._watches.take(report)
            else:
                reports.receive(state, report)
        reports.take_some(state)
        files.deliver(state)
        lifecycle.settle(state)

    def _obey(self, command: Command) -> bool:
        events.deliver(self._state, command.at, command.tenant)
        return commands.obey(self._state, command)

    def _fire(self) -> set[str]:
        """Returns the tenants whose inputs are not all taken."""
        state = self._state
        events.deliver(state)
        state.timers.collect(state.now + 1)
        if state.timers.due.by_tenant:
            state.timers.due.work_off(self._on_timer, self._no_event_comes_first)
            state.subject = None
            lifecycle.settle(state)
            events.deliver(state)
        behind = firing.fire_due(state)
        state.subject = None
        if state.superseded.by_tenant:
            state.superseded.work_off(partial(overlap.end_superseded, state))
        lifecycle.settle(state)
        backlogs = state.reports, state.arrivals, state.commands, state.events, state.timers.due, state.superseded
        return behind.union(*(each.by_tenant for each in backlogs))

    def _no_event_comes_first(self, timer: Timer) -> bool:
        """A job does not time out while its event is on its way."""
        pending = self._state.events.by_tenant.get(timer[-1])
        return not pending or pending[0].at > timer[0]

    def _on_timer(self, timer: Timer) -> None:
        state = self._state
        at, run_id, subject, _ = timer
        run = state.subject = state.runs.get(run_id)
        if run and subject == waiting.EXCLUSION and run.is_queued and run.is_firing:
            waiting.rejoin(state, run)
        elif (active := state.active.get(run_id)) and subject in active.jobs:
            flow.on_timer(state, active, active.jobs[subject], at)

    def _start(self, behind: set[str], inputs: Inputs) -> None:
        state = self._state
        queues = state.run_queues
        expiry.pass_due(state, before=state.now)
        queues.stale.work_off(partial(waiting.look_again, state))
        state.subject = None
        holds_off = self._holds_off(behind)
        has_more = admission.admit(state, holds_off) or bool(behind)
        send_ahead.step(state, holds_off, inputs)
        overlap.recheck(state, holds_off)
        has_more |= bool(state.events.by_tenant or state.given_up)
        events.deliver(state)
        expiry.watch_arrivals(state)
        if not has_more:
            expiry.pass_due(state, before=state.now + 1)
        self._has_more = (
            waiting.record(state)
            or has_more
            or bool(state.given_up)
            or any(each.by_tenant for each in (state.events, queues.stale, queues.switching, state.expiries.due))
        )

    def _holds_off(self, behind: set[str]) -> Callable[[str], bool] | None:
        now, was = self._state.now, self._behind_since
        since = self._behind_since = {each: was.get(each, now) for each in (None, *behind)} if behind else {}
        if not behind:
            return None
        if now - since[None] <= HOLD_OFF_OTHERS:
            return lambda tenant: tenant not in since or now - since[tenant] <= HOLD_OFF
        return lambda tenant: tenant in since and now - since[tenant] <= HOLD_OFF

    def _change_nodes(self, changes: list[NodeChanged]) -> None:
        state = self._state
        if not changes:
            return
        for change in changes:
            state.capacity.change_node(change)
        state.capacity.refresh_caps(state.now)
        self._watches.forget()
        state.run_queues.mark_stale(queue for queue in state.run_queues.by_key.values() if queue.ready)
        state.unsettled.update((key, each) for key, each in state.active.items() if each.host and each.host.lost)

    def next_wake(self) -> Instant | None:
        """When to step again if no input comes. Ask once the last step's changes are stored."""
        state = self._state
        if self._has_more or state.fan_outs.by_tenant or state.children.has_work or state.gates.stirred:
            return state.now
        times = [state.facts.next_due(), state.timers.next_at, state.expiries.next_at, state.gates.next_at]
        times.append(send_ahead.next_wake(state))
        times.append(state.facts.deadlines.next_look())
        times += (each.due_at for each in state.facts.overrides.due().firsts())
        times.append(state.capacity.caps_change if state.job_queues.lengths else None)
        return min((at for at in times if at is not None), default=None)

    @property
    def attempts(self) -> Mapping[str, Dispatch]:
        """Those that were sent to a node and are not over."""
        return self._state.attempts

    @property
    def ledger(self) -> Ledger:
        """For reading only."""
        return self._state.ledger

    @property
    def nodes(self) -> Mapping[str, Node]:
        return self._state.capacity.nodes

    @property
    def slack(self) -> Duration:
        return 0 if self._has_more else send_ahead.slack(self._state)

    @property
    def recalled(self) -> Collection[str]:
        """The attempts that were sent ahead, are wanted back, and are not known to have started."""
        return self._state.ahead.recalled

    def is_withdrawn(self, attempt: str) -> bool:
        """By a report that a later step will take. Offered again meanwhile, its job would run twice."""
        return (attempt, Withdrawn) in self._state.reported

    def in_use(self, name: str) -> tuple[int, int]:
        """A node's hosted runs and running jobs, without those that were sent ahead and wait there for a slot."""
        node, ahead = self.nodes[name], self._state.ahead
        runs, items, beyond = (
            len(ahead.orders.get(node, ())),
            len(ahead.items.get(node, ())),
            max(0, node.running - node.cap),
        )
        return node.hosted - min(runs, beyond), node.running - min(runs + items, beyond)

    def run_of_attempt(self, attempt: str) -> Run | None:
        """Also after a step that failed halfway."""
        for active in self._state.active.values():
            if any(job.attempts and job.attempts[-1].id == attempt for job in active.jobs.values()):
                return active.run
        return None

    def forget_node(self, name: str) -> bool:
        """Drop a node that left for good, unless a run still counts on it."""
        if self.nodes[name].hosted or any(sent.attempt.node == name for sent in self.attempts.values()):
            return False
        del self._state.capacity.nodes[name]
        return True

    def has_waiting(self, key: QueueKey) -> bool:
        queue = self._state.run_queues.by_key.get(key)
        return bool(queue and queue.waiting)

    def locks(self) -> dict[QueueKey, str]:
        return {key: queue.holder for key, queue in self._state.run_queues.by_key.items() if queue.holder}

    def watches(self, node: str) -> dict[Watch, str]:
        return self._watches.of(self.nodes[node])

    def work_of(self, sent: Dispatch) -> tuple[Plan, Params, bool]:
        """The plan of the attempt's run, the job's parameters, and whether any job gets its result."""
        active = self._state.active[sent.run.id]
        return active.plan, outputs.params_of(active, sent.spec), outputs.is_followed(active, sent.spec)

    def holds_lock(self, run: Run) -> bool:
        """Of an active run."""
        return self._state.active[run.id].plan.locks

    def lacks_resources(self, run: Run, job: JobRun, uses: tuple[str, ...]) -> bool:
        is_at_a_gate = (run.id, job.name) in self._state.gates.waiting
        return is_at_a_gate or not self._state.capacity.has_resources(run.tenant, uses)

    def demand(self) -> dict[str, tuple[int, int]]:
        return demand.by_agent(self._state)
