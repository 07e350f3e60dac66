"""How long firing stops when the leader goes, with default settings and a trigger that fires each second.

The pause is the time from the signal until a job runs that only the new leader can have started: it is submitted once
the old one is gone. Lateness is from a firing's scheduled time to its job's own first line.
"""

import argparse
import os
import random
import signal
import statistics
import tempfile
import time
from collections import Counter

from tests.harness.cluster import Cluster, witnessed
from tests.harness.servers import PostgresServer, RedisServer
from tests.harness.waiting import until

STOPS = {"kill -9": signal.SIGKILL, "clean stop": signal.SIGTERM}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos.failover", description=__doc__)
    parser.add_argument("--rounds", type=int, default=10, help="of each kind of stop")
    rounds = parser.parse_args().rounds
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        tempfile.TemporaryDirectory(prefix="jobnet-failover-") as folder,
        RedisServer() as redis,
        PostgresServer(durable=True) as postgres,
        Cluster(folder, postgres.new_database(), redis.url) as cluster,
    ):
        leader = cluster.scheduler()
        cluster.worker("a")
        job = {"jobs": {"main": {"run": witnessed()}}}
        cluster.apply({"probe": job, "tick": job | {"triggers": {"second": {"cron": "* * * * * *"}}}})
        print(f"{rounds} rounds each, on {os.cpu_count()} cores with a load of {os.getloadavg()[0]:.1f}")
        for name, number in STOPS.items():
            began, pauses = time.time(), []
            for _ in range(rounds):
                standby = cluster.said(cluster.start("scheduler"), "Standing by")
                time.sleep(1 + random.random())  # At any point between two firings, and between two renewals.
                pauses.append(_pause(cluster, leader, number))
                leader = standby
            print(f"{name}: resumed after {statistics.median(pauses):.2f} s (median), {max(pauses):.2f} s (worst)")
            print(f"    {_firings(cluster, began, time.time())}")


def _starts(cluster):
    return {event["run"]: float(event["at"]) for event in cluster.witness("start")}


def _pause(cluster, leader, number):
    signalled_at = time.time()
    leader.send_signal(number)
    # A clean stop is over for the cluster at its last line, some time before the interpreter has exited.
    until(lambda: leader.poll() is not None or "has stopped" in leader.log.read_text(), every=0.005)
    probe = cluster.client.submit("probe")
    return until(lambda: _starts(cluster).get(probe.id)) - signalled_at


def _firings(cluster, began, ended):
    seconds = range(int(began) + 1, int(ended) + 1)

    def runs():
        return cluster.client.runs("tick", limit=1000)

    until(lambda: any(run.ended_at and run.scheduled_at.timestamp() > ended for run in runs()))
    due = {run.id: int(run.scheduled_at.timestamp()) for run in runs() if run.scheduled_at.timestamp() in seconds}
    events = [event for event in cluster.witness("start") if event["run"] in due]
    ran = Counter(due[event["run"]] for event in events)
    missed, doubled = sum(not ran[second] for second in seconds), sum(ran[second] > 1 for second in seconds)
    latest = max(float(event["at"]) - due[event["run"]] for event in events)
    return f"{len(seconds)} firings, {missed} missed, {doubled} doubled, the latest {latest:.2f} s late"


if __name__ == "__main__":
    main()
