"""Metrics for each jobnet, for a bounded number of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric

from jobnet import store
from jobnet.store import outcomes
from jobnet.timing.instants import SECOND

JOBNETS_SHOWN = 1000
ENDINGS = ("finished", "warning", "error", "cancelled", "skipped", "missed")


def collect(connection: store.Connection, patterns: Sequence[str]) -> Iterator[Metric]:
    found, left_out = outcomes.of_jobnets(connection, patterns, JOBNETS_SHOWN)
    labels = ["tenant", "jobnet"]
    success = GaugeMetricFamily(
        "jobnet_last_success_timestamp_seconds", "When a run of the jobnet last succeeded, or 0.", labels=labels
    )
    duration = GaugeMetricFamily("jobnet_last_duration_seconds", "How long its last success took.", labels=labels)
    ended = CounterMetricFamily("jobnet_outcomes", "Its runs that ended, by state.", labels=[*labels, "state"])
    for jobnet, states in sorted(found.items()):
        successes = (states[state] for state in ("finished", "warning") if state in states)
        last = max(successes, key=lambda each: each.ended_at, default=None)
        success.add_metric(jobnet, last.ended_at / SECOND if last else 0)
        if last and last.duration is not None:
            duration.add_metric(jobnet, last.duration / SECOND)
        for state in ENDINGS:
            ended.add_metric([*jobnet, state], states[state].count if state in states else 0)
    yield from (success, duration, ended)
    yield GaugeMetricFamily("jobnet_jobnets_left_out", "Jobnets that have no metrics, as there are too many.", left_out)
