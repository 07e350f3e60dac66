"""The cluster's figures as Prometheus text. All come from SQL, so every web server gives the same answer."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, product
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from jobnet import store
from jobnet.engine.records import LIVE
from jobnet.service import jobnet_metrics
from jobnet.service.stats import LAG_BOUNDS
from jobnet.store.database import Database
from jobnet.timing.instants import SECOND, Instant

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4
ANY_NODE = "*"
"""The `group` of work that names no agent. No name can be this, and Prometheus drops an empty label."""

_MISS_REASONS = ("overlap", "no_slot", "excluded", "scheduler_down")


def render(database: Database, jobnets: str = "*") -> bytes:
    """`jobnets` holds the patterns, parted by commas, of those that get metrics of their own."""
    return generate_latest(_Cluster(database, [pattern.strip() for pattern in jobnets.split(",")]))


class _Cluster(Collector):
    def __init__(self, database: Database, patterns: Sequence[str]) -> None:
        self._database, self._patterns = database, patterns

    def collect(self) -> Iterable[Metric]:
        with self._database.snapshot() as connection:
            stands_still = store.standstill.found(self._database, connection) is not None
            _, seen_at, now, _ = store.cluster.leadership(self._database, connection)
            stats = store.cluster.stats(connection)
            tenants = [tenant.name for tenant in store.tenants.by_name(connection)]
            groups: set[str] = set()
            silence = float("inf") if seen_at is None else max(0, now - seen_at) / SECOND
            return [
                GaugeMetricFamily("jobnet_leader_silence_seconds", "Time since a leader last made progress.", silence),
                GaugeMetricFamily("jobnet_standing_still", "1 while all waits for `jobnet recover`.", stands_still),
                *_nodes(connection, now, groups),
                *_demand(stats.get("demand", {}), groups),
                *_endings(stats.get("ended", ()), tenants),
                _start_lag(stats),
                *_backlogs(connection, tenants),
                *jobnet_metrics.collect(connection, self._patterns),
            ]


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in sorted(values.items()):
        family.add_metric([key], value)
    return family


def _nodes(connection: store.Connection, now: Instant, groups: set[str]) -> Iterator[Metric]:
    """Adds the nodes' groups to `groups`."""
    states = Counter(dict.fromkeys(("up", "draining", "down"), 0))
    slots, caps, hosted, running, queued = (dict[str, float]() for _ in range(5))
    for row in store.nodes.by_name(connection):
        spec = row.spec
        groups |= spec.groups
        states[row.shown_state] += 1
        if row.state != "down":
            slots[row.name], caps[row.name] = spec.jobnets, spec.cap_at(now)
            hosted[row.name], running[row.name], queued[row.name] = row.hosted, row.running, row.queued
    yield _gauge("jobnet_nodes", "Nodes, by state.", "state", states)
    yield _gauge("jobnet_node_jobnet_cap", "Runs that the node may host.", "node", slots)
    yield _gauge("jobnet_node_job_cap", "Jobs that the node may execute at this time of day.", "node", caps)
    yield _gauge("jobnet_node_runs_hosted", "Runs that the node hosts.", "node", hosted)
    yield _gauge("jobnet_node_jobs_running", "Jobs that the node executes.", "node", running)
    yield _gauge("jobnet_node_jobs_queued", "Jobs that wait for the node.", "node", queued)


def _demand(stored: dict[str, list[int]], groups: set[str]) -> Iterator[Metric]:
    demand = dict.fromkeys((ANY_NODE, *groups), (0, 0))
    demand |= {agent or ANY_NODE: (used, lacking) for agent, (used, lacking) in stored.items()}
    wanted = {group: used + lacking for group, (used, lacking) in demand.items()}
    short = {group: lacking for group, (_, lacking) in demand.items()}
    yield _gauge("jobnet_slots_wanted", "Slots in use, plus those that more nodes would fill at once.", "group", wanted)
    yield _gauge("jobnet_slots_lacking", "Slots that more nodes would fill at once.", "group", short)


def _endings(stored: Iterable[list[Any]], tenants: Iterable[str]) -> Iterator[Metric]:
    # Every series starts at zero, or `increase` would not see its first event.
    ended = Counter(dict.fromkeys(product(tenants, jobnet_metrics.ENDINGS), 0))
    missed = Counter(dict.fromkeys(product(tenants, _MISS_REASONS), 0))
    for tenant, state, reason, count in stored:
        ended[tenant, state] += count
        if state == "missed":
            missed[tenant, reason] += count
    for name, meaning, label, counts in (
        ("jobnet_runs_ended", "Runs that ended, by state.", "state", ended),
        ("jobnet_firings_missed", "Firings that could not start in time, by reason.", "reason", missed),
    ):
        family = CounterMetricFamily(name, meaning, labels=["tenant", label])
        for labels, count in sorted(counts.items()):
            family.add_metric(labels, count)
        yield family


def _start_lag(stats: dict[str, Any]) -> Metric:
    counts = stats.get("lags", [0] * (len(LAG_BOUNDS) + 1))
    bounds = [*(str(float(bound)) for bound in LAG_BOUNDS), "+Inf"]
    return HistogramMetricFamily(
        "jobnet_start_lag_seconds",
        "From a run's scheduled time to its first start.",
        buckets=list(zip(bounds, accumulate(counts), strict=True)),
        sum_value=stats.get("lag_sum", 0),
    )


def _backlogs(connection: store.Connection, tenants: Iterable[str]) -> Iterator[Metric]:
    live = Counter(dict.fromkeys(product(tenants, map(str, LIVE)), 0))
    live.update(store.runs.live_counts(connection))
    family = GaugeMetricFamily("jobnet_runs", "Runs that have not ended, by state.", labels=["tenant", "state"])
    for labels, count in sorted(live.items()):
        family.add_metric(labels, count)
    yield family
    broken = store.cursors.count_broken(connection)
    yield GaugeMetricFamily("jobnet_triggers_broken", "Triggers that are set aside with an error.", broken)
    unsent = store.cluster.unsent_alerts(connection)
    yield GaugeMetricFamily("jobnet_alerts_unsent", "Alerts that are not yet delivered.", unsent)
