"""What the leader stores for people and metrics to read: nodes, their use over the day, demand and counters."""

from bisect import bisect_left
from collections import Counter
from typing import Any

from jobnet.engine.core import Engine
from jobnet.engine.messages import Changes
from jobnet.service.membership import Membership
from jobnet.store import outcomes, rows, tables
from jobnet.store.bulk import Write
from jobnet.timing.instants import MINUTE, SECOND, Instant

LAG_BOUNDS = (0.01, 0.05, 0.25, 1, 5, 15, 60, 300, 1800)
"""Seconds from a run's scheduled time to its start."""
USAGE_STEP = 5 * MINUTE


class Stats:
    def __init__(self, stored: dict[str, Any]) -> None:
        """Counters go on from the former leader's."""
        self._ended: Counter[tuple[str, str, str]] = Counter({(t, s, r): n for t, s, r, n in stored.get("ended", ())})
        self._lags: list[int] = stored.get("lags", [0] * (len(LAG_BOUNDS) + 1))
        self._lag_sum: float = stored.get("lag_sum", 0.0)
        self._demand: dict[str, tuple[int, int]] = dict.fromkeys(stored.get("demand", ()), (0, 0))
        self._tallied: dict[str, int] = {}
        self._outcomes = outcomes.Tally()
        self._peaks: dict[str, int] = {}
        self._step = 0
        self._written: dict[tuple[str, str], Any] = {}

    def count(self, changes: Changes, engine: Engine, store_all: bool) -> list[Write]:
        """Returns the outcomes to store with these changes."""
        for run in changes.runs.values():
            if run.ended_at is not None:
                count = run.stands_for - self._tallied.get(run.id, 0)
                self._ended[run.tenant, run.state, run.reason or ""] += count
                self._outcomes.add(run, run.ended_at, count)
                if run.stands_for > 1:
                    self._tallied[run.id] = run.stands_for
        for run in changes.started:
            if run.started_at is not None and not run.rerun and (run.trigger is None or run.trigger_id is not None):
                lag = max(0, run.started_at - run.scheduled_at) / SECOND
                self._lags[bisect_left(LAG_BOUNDS, lag)] += 1
                self._lag_sum += lag
        for name in {sent.attempt.node or "" for sent in changes.dispatches}:
            self._peaks[name] = max(self._peaks.get(name, 0), engine.in_use(name)[1])
        return [self._outcomes.write(store_all)]

    def writes(self, engine: Engine, membership: Membership, now: Instant) -> list[Write]:
        """Only what differs from the last call."""
        if (step := now - now % USAGE_STEP) != self._step:
            self._step, self._peaks = step, {}
        nodes, usage = [], []
        for name, node in engine.nodes.items():
            member = membership.members[name]
            row: dict[str, Any] = {
                "name": name,
                "state": node.state,
                "incarnation": node.incarnation,
                "flags": member.flags,
            }
            hosted, running = engine.in_use(name)
            row |= {"hosted": hosted, "running": running}
            row |= {"since": member.since, "queued": node.queued, "problem": member.problem}
            if self._is_news("node", name, row):
                nodes.append(row | {"flags": rows.to_json(member.flags.given())})
            peak = self._peaks[name] = max(self._peaks.get(name, 0), running)
            use = {"at": step, "node": name, "jobs": peak, "cap": node.cap}
            if node.state != "down" and self._is_news("usage", name, use):
                usage.append(use)
        # An agent that was once wanted stays, at zero: to an autoscaler a series that vanishes is a fault.
        self._demand = dict.fromkeys(self._demand, (0, 0)) | engine.demand()
        stats = {
            "demand": self._demand,
            "ended": [[*labels, count] for labels, count in self._ended.items()],
            "lags": self._lags,
            "lag_sum": self._lag_sum,
        }
        cluster = {"id": 1, "stats": rows.to_json(stats)}
        return [
            (tables.nodes, "put", nodes),
            (tables.usage, "tally", usage),
            (tables.cluster, "update", [cluster] if self._is_news("cluster", "", cluster) else []),
        ]

    def forget(self, node: str) -> None:
        for kind in ("node", "usage"):
            self._written.pop((kind, node), None)

    def _is_news(self, kind: str, name: str, row: object) -> bool:
        news = self._written.get((kind, name)) != row
        self._written[kind, name] = row
        return news
