"""Awaited files: which node looks for which, and whom a node's listing reaches.

A listing that is still on its way when the leader changes is lost, and the node sends it again.
"""

from collections import deque
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from jobnet.definitions.compiled import Condition, Watch
from jobnet.engine.inputs import file_triggers
from jobnet.engine.jobs import dispatch, flow, waits
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.capacity import Node
from jobnet.engine.memory.state import Arrival, State
from jobnet.engine.messages import FilesSeen
from jobnet.engine.runs import lifecycle
from jobnet.engine.timetable.cursors import file_condition_of


class FileWatches:
    def __init__(self, state: State) -> None:
        self._state = state
        self._topics: Collection[tuple[str, str, int]] = ()
        self._by_watch: dict[Watch, list[tuple[str, str | None, str, int]]] = {}
        self._revision = -1
        self._by_node: dict[str, dict[Watch, str]] = {}

    def forget(self) -> None:
        """Call when a node has changed."""
        self._by_node.clear()

    def _triggers(self) -> dict[Watch, list[tuple[str, str | None, str, int]]]:
        """By watch: the tenant, agent, topic and mark of each that triggers await."""
        if (topics := self._state.facts.file_topics()) is not self._topics:
            self._topics, self._by_watch = topics, {}
            self.forget()
            for tenant, topic, mark in topics:
                awaited = file_condition_of(topic)
                self._by_watch.setdefault(awaited.watch, []).append((tenant, awaited.agent, topic, mark))
        return self._by_watch

    def _looks_for(self, node: Node, active: Active, condition: Condition) -> bool:
        host = self._state.capacity.nodes.get(active.run.node or "")
        if not condition.agent and host and not host.lost:
            return node is host
        return node.spec.serves(active.run.tenant, condition.agent or active.plan.agent)

    def of(self, node: Node) -> dict[Watch, str]:
        """The globs for a node to watch, each with a mark that changes when someone new waits for it."""
        triggers, waiters = self._triggers(), self._state.waiters
        if self._revision != waiters.revision:
            self._revision = waiters.revision
            self.forget()
        if node.spec.name not in self._by_node:
            marks: dict[Watch, int] = {}
            for watch, topics in triggers.items():
                for tenant, agent, _, mark in topics:
                    if node.spec.serves(tenant, agent):
                        marks[watch] = hash((marks.get(watch, 0), mark))
            for watch, jobs in waiters.by_watch.items():
                for (active, name, _), condition in jobs.items():
                    if self._looks_for(node, active, condition):
                        marks[watch] = hash((marks.get(watch, 0), active.jobs[name].attempts[-1].id))
            self._by_node[node.spec.name] = {watch: str(mark) for watch, mark in marks.items()}
        return self._by_node[node.spec.name]

    def take(self, seen: FilesSeen) -> None:
        state = self._state
        node = state.capacity.nodes.get(seen.node)
        if node is None or not seen.files:
            return
        seen = replace(seen, files=sorted(seen.files, key=lambda file: (file[2], file[0])))
        arrivals: dict[str, Arrival] = {}

        def arrival_for(tenant: str) -> Arrival:
            if tenant not in arrivals:
                arrivals[tenant] = Arrival(tenant, seen, deque(), deque())
                state.arrivals.of(tenant).append(arrivals[tenant])
            return arrivals[tenant]

        for waiter, condition in state.waiters.by_watch.get(seen.watch, {}).items():
            if self._looks_for(node, waiter[0], condition):
                arrival_for(waiter[0].run.tenant).waiters.append(waiter)
        for tenant, agent, topic, _ in self._triggers().get(seen.watch, ()):
            if node.spec.serves(tenant, agent):
                arrival_for(tenant).topics.append(file_triggers.offer(state, tenant, topic, seen))


def deliver(state: State) -> None:
    if state.arrivals.by_tenant:
        state.arrivals.work_off(partial(_deliver_some, state))
        state.subject = None


def _deliver_some(state: State, arrival: Arrival) -> bool:
    seen = state.subject = arrival.seen
    if arrival.waiters:
        active, name, event = waiter = arrival.waiters.popleft()
        condition = state.waiters.by_watch.get(seen.watch, {}).get(waiter)
        if condition and (path := waits.first_file(state, active.run, active.jobs[name], condition, seen)):
            if not (active.pinned or condition.agent):
                _stay_with_the_file(state, active, seen.node)
            flow.event_came(state, active, active.jobs[name], event, state.now, {"file": path})
    elif not next(arrival.topics[0], False):
        arrival.topics.popleft()
    lifecycle.settle(state)
    return bool(arrival.waiters or arrival.topics)


def _stay_with_the_file(state: State, active: Active, node: str) -> None:
    if active.host is None or active.host.spec.name == node:
        state.run_queues.set_returning(active, False)
        active.pinned, active.run.node = True, node
        state.save(active.run)
        dispatch.requeue(state, active)
