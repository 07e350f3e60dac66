"""The engine's one entry point.

A step takes the time and a batch of inputs, and returns what to store and what to do. Within it jobs end, commands
act, triggers fire, runs and jobs start, and deadlines pass, in that order.
"""

import heapq
from collections.abc import Iterable, Mapping
from itertools import islice

from jobnet.definitions.compiled import Job, Plan
from jobnet.engine import admission, commands, demand, flow, lifecycle, outputs, overlap, placement, reports, run_queues
from jobnet.engine.facts import Facts
from jobnet.engine.ids import Ids
from jobnet.engine.messages import Changes, Dispatch, Inputs, NodeChanged, Report
from jobnet.engine.records import JobnetKey, Run
from jobnet.engine.state import Node, State
from jobnet.engine.triggers import events, firing
from jobnet.timing.instants import SECOND, Instant

HOLD_OFF = 2 * SECOND
STALE_LINES_IN_A_STEP = 2000


class Engine:
    def __init__(self, facts: Facts, ids: Ids, now: Instant, nodes: Iterable[NodeChanged], runs: Iterable[Run]) -> None:
        """Take up the stored live runs, first the active ones, as they started."""
        state = self._state = State(facts, ids)
        state.now = now
        self._again = True
        self._behind_since: Instant | None = None
        self._change_nodes(list(nodes))
        for run in lifecycle.readable(state, runs):
            if run.state == "waiting":
                run_queues.restore(state, run)
            else:
                lifecycle.restore(state, run)
            admission.watch_arrivals(state)
        state.stale, state.touched = state.touched, {}

    def step(self, now: Instant, inputs: Inputs) -> Changes:
        state = self._state
        state.now = now
        self._change_nodes(inputs.nodes)
        if state.caps_change is not None and state.caps_change <= now:
            placement.refresh_caps(state)
        self.take_reports(now, inputs.reports)

        state.facts.prefetch(run.version for run in inputs.submissions)
        for run in lifecycle.readable(state, inputs.submissions):
            run_queues.join(state, run)
            state.save(run)
        admission.pass_deadlines(state, before=now - admission.WAKING_TAKES)
        for command in inputs.commands:
            events.deliver_all(state, up_to=command.at)
            commands.obey(state, command)
        events.deliver_all(state)
        self._pass_timers()
        events.deliver_all(state)
        self._again = firing.fire_due(state) or inputs.more_commands
        lifecycle.settle(state)

        self._again |= admission.pass_deadlines(state, before=now)
        state.touched.update(islice(state.stale.items(), STALE_LINES_IN_A_STEP))
        if self._may_start_runs():
            admission.admit(state)
            overlap.hold_only_one(state)
        else:
            admission.go_on(state)
        self._again |= events.deliver_all(state)
        admission.watch_arrivals(state)
        self._again = self._again or admission.pass_deadlines(state, before=now + 1)
        self._again |= run_queues.record(state) or bool(state.stale)

        changes, state.changes = state.changes, Changes()
        state.successes.clear()
        state.signals.clear()
        return changes

    def take_reports(self, now: Instant, news: Iterable[Report]) -> None:
        """The first part of a step, which starts nothing. Its changes come with the next step's."""
        self._state.now = now
        for report in news:
            reports.take(self._state, report)
        lifecycle.settle(self._state)

    def _may_start_runs(self) -> bool:
        """Not until all that is due has been read, since it may come first or cancel; but never hold off for long."""
        now = self._state.now
        if not self._again or self._behind_since is None:
            self._behind_since = now if self._again else None
        return self._behind_since is None or now - self._behind_since > HOLD_OFF

    def _change_nodes(self, changes: list[NodeChanged]) -> None:
        state = self._state
        if not changes:
            return
        for change in changes:
            placement.change_node(state, change)
        placement.refresh_caps(state)
        state.stale.update((key, queue) for key, queue in state.run_queues.items() if queue.ready)
        state.unsettled.update((key, each) for key, each in state.active.items() if each.host and each.host.lost)

    def _pass_timers(self) -> None:
        state = self._state
        while state.timers and state.timers[0][0] <= state.now:
            at, run_id, subject = heapq.heappop(state.timers)
            run = state.runs.get(run_id)
            if run and subject == run_queues.EXCLUSION and run.state == "waiting" and run.is_firing:
                run_queues.leave(state, run)
                run_queues.join(state, run)
                state.save(run)
            elif (active := state.active.get(run_id)) and subject in active.jobs:
                flow.on_timer(state, active, active.jobs[subject], at)
        lifecycle.settle(state)

    def next_wake(self) -> Instant | None:
        """When to step again if no input comes. Ask once the last step's changes are stored."""
        state = self._state
        if self._again:
            return state.now
        times = [state.facts.next_due(), state.caps_change if state.lanes else None]
        times += (heap[0][0] for heap in (state.timers, state.deadlines) if heap)
        return min((at for at in times if at is not None), default=None)

    @property
    def attempts(self) -> Mapping[str, Dispatch]:
        """Those that were sent to a node and are not over."""
        return self._state.attempts

    @property
    def nodes(self) -> Mapping[str, Node]:
        return self._state.nodes

    def forget_node(self, name: str) -> bool:
        """Drop a node that left for good, unless a run still counts on it."""
        node = self._state.nodes[name]
        if node.hosted or any(sent.attempt.node == name for sent in self.attempts.values()):
            return False
        del self._state.nodes[name]
        return True

    def has_waiting(self, jobnet: JobnetKey) -> bool:
        queue = self._state.run_queues.get(jobnet)
        return bool(queue and queue.waiting)

    def locks(self) -> dict[JobnetKey, str]:
        return {key: queue.holder for key, queue in self._state.run_queues.items() if queue.holder}

    def watches(self, node: str) -> dict[str, str]:
        return events.watches(self._state, self._state.nodes[node])

    def work_of(self, sent: Dispatch) -> tuple[Plan, Job, dict[str, str]]:
        """The definitions of the attempt's run and job, and its parameters."""
        active = self._state.active[sent.run.id]
        spec = active.plan.jobs[sent.job.name]
        return active.plan, spec, outputs.params_of(active, spec)

    def demand(self) -> dict[str, tuple[int, int]]:
        return demand.by_agent(self._state)
