"""The live cluster and `simulate` give the same outcome for one workload."""

from datetime import UTC, datetime, timedelta

from jobnet import simulate
from tests.harness.waiting import until

STEP = 2
"""Seconds. Every two events whose order matters are at least this far apart."""


def test_live_and_simulated_agree(cluster):
    cluster.scheduler()
    cluster.worker("a", "--jobnets", "8")
    zero = (datetime.now(UTC) + timedelta(seconds=4)).replace(microsecond=0)

    def at(steps):
        return zero + timedelta(seconds=steps * STEP)

    # The first run outlasts two more firings.
    overrun = {"run": f"if [ ! -e ran-$JOBNET_JOBNET ]; then touch ran-$JOBNET_JOBNET; exec sleep {4 * STEP}; fi"}
    policies = {name: name for name in ("wait", "skip", "hold_one", "allow", "replace")} | {"patient": "wait"}
    jobnets = {
        name: {"overlap": policy, "triggers": {"t": {"at": [at(0), at(1), at(2)]}}, "jobs": {"main": overrun}}
        for name, policy in policies.items()
    }
    jobnets["wait"]["triggers"]["t"]["start_within"] = f"{STEP}s"
    jobnets["gated"] = {
        "serial": True,
        "triggers": {"t": {"at": at(0)}},
        "jobs": {"check": {"run": "false"}, "pay": {"run": "true", "when": {"error": "wait"}}},
    }
    jobnets["paired"] = {
        "triggers": {"t": {"events": {"all": [{"signal": "rates"}, {"jobnet": "gated"}]}}},
        "jobs": {"go": {"run": "true"}},
    }
    jobnets["signalled"] = {
        "triggers": {"t": {"events": {"any": [{"signal": "rates"}]}}},
        "jobs": {"go": {"run": "true"}},
    }
    what_if = {
        "nodes": {"a": {"jobnets": 8}},
        "jobs": {
            "*/main": {"takes": [f"{4 * STEP}s", "10ms"]},
            "gated/check": {"takes": "10ms", "ends": "error"},
            "*/*": {"takes": "10ms"},
        },
        "script": [{"at": at(3), "signal": "rates"}, {"at": at(5), "release": "gated/pay"}],
    }
    expected = simulate({"jobnets": jobnets}, at(-1), at(10), what_if)

    cluster.apply(jobnets)
    until(lambda: datetime.now(UTC) >= at(3))
    cluster.client.signal("rates")
    until(lambda: datetime.now(UTC) >= at(5))
    cluster.client.release(cluster.client.runs("gated")[0].id, "pay")
    until(lambda: all(run.ended_at for run in cluster.client.runs()))
    actual = cluster.client.runs()

    def outcome(runs):
        in_order = sorted(runs, key=lambda run: (run.jobnet, run.scheduled_at))
        return [
            (run.jobnet, run.state, run.reason, [(job.state, job.attempts) for job in run.jobs.values()])
            for run in in_order
        ]

    def order(runs):
        """Of starts and ends within each jobnet."""
        started = [run for run in sorted(runs, key=lambda run: run.scheduled_at) if run.started_at]
        events = [
            (run.jobnet, moment, number, what)
            for number, run in enumerate(started)
            for what, moment in enumerate((run.started_at, run.ended_at))
        ]
        numbers = {
            number: sum(other.jobnet == run.jobnet for other in started[:number]) for number, run in enumerate(started)
        }
        return [(jobnet, numbers[number], what) for jobnet, _, number, what in sorted(events)]

    assert outcome(actual) == outcome(expected)
    assert order(actual) == order(expected)
    assert {run.state for run in actual} == {"finished", "missed", "skipped", "cancelled", "error"}
