"""Overrides, `waive`, a maintenance window and a schedule, on real processes and across a failover."""

import os
import signal
from datetime import UTC, datetime, timedelta

from tests.harness.cluster import Cluster, witnessed
from tests.harness.waiting import until


def test_an_operators_changes_survive_a_failover(tmp_path, postgres, redis_server):
    today = datetime.now(UTC).date()
    days = [str(today + timedelta(offset)) for offset in (2, 3, 4)]
    jobs = {name: {"run": witnessed()} for name in "abc"}
    nightly = {"business_dates": "in_order", "serial": True, "jobs": jobs}
    nightly["triggers"] = {"night": {"cron": "0 22 * * *", "begins": days[0]}}
    books = {"business_dates": "in_order", "params": {"code": "0"}, "jobs": {"a": {"run": "exit $PARAM_CODE"}}}
    with Cluster(tmp_path, postgres.new_database(), redis_server.url) as cluster:
        client, first = cluster.client, cluster.scheduler()
        second = cluster.start("scheduler")
        cluster.worker("a")
        cluster.apply({"post": nightly, "books": books, "tick": {"jobs": {"a": {"run": "true"}}}})

        def soon(seconds):
            return (datetime.now(UTC) + timedelta(seconds=seconds)).replace(microsecond=0).isoformat()

        cluster.cli("pause", "tick", "--until", soon(3600), "--catch-up", "--comment", "Upgrade")
        cluster.cli("schedule", "set", "tick", "thrice", "--every", "1s", "--count", "3")
        until(lambda: [run.reason for run in client.runs("tick")] == ["paused"], what="its firing waits")
        assert f"by {client.who} at" in (listed := cluster.cli("list").stdout) and "(Upgrade)" in listed

        cluster.reaches(client.submit("books", {"code": 1}, business_date=days[0]), "error")
        blocked = client.submit("books", business_date=days[1])
        until(lambda: client.show(blocked.id).reason == "previous", what="the next date waits")
        cluster.cli("override", "post", "--date", days[0], "--bypass", "b", "--hold", "c", "--comment", "No report")
        cluster.cli("override", "post", "--date", days[1], "--skip", "--comment", "Strike")

        os.killpg(second.pid, signal.SIGSTOP)
        os.killpg(first.pid, signal.SIGKILL)
        [moved] = client.override("post", days[0], move=soon(2), comment="Early close")
        os.killpg(second.pid, signal.SIGCONT)
        cluster.said(second, "Leading")

        [run] = until(lambda: client.runs("post"), what="the moved firing is made")
        assert (run.scheduled_at, run.moved_from.isoformat()) == (moved.move, f"{days[0]}T22:00:00+00:00")
        cluster.reaches(run, "held", "c")
        cluster.cli("override", "--run", run.id, "--bypass", "c")
        assert client.wait(run.id, 60).state == "finished"
        assert [event["job"] for event in cluster.witness("start")] == ["a"]
        cluster.cli("override", "post", "--date", days[0], "--clear")
        assert [(each["business_date"], each["skip"]) for each in cluster.json("overrides")] == [(days[1], True)]
        assert cluster.json("next", "post")[0]["business_date"] == days[2]

        cluster.cli("waive", "books", "--date", days[0], "--comment", "Done by hand")
        assert client.wait(blocked.id, 60).state == "finished"

        assert [run.reason for run in client.runs("tick")] == ["paused"]
        cluster.cli("resume", "tick", "--comment", "Done early")
        until(lambda: [run.state for run in client.runs("tick")] == ["finished"] * 3, what="it catches up")
        assert client.runs("tick")[-1].waited_for == "paused"

        told = [(each.action, each.comment) for each in reversed(client.audit()) if each.comment and each.done]
        assert told == [
            ("pause", "Upgrade"),
            *(("override", comment) for comment in ("No report", "Strike", "Early close")),
            ("waive", "Done by hand"),
            ("resume", "Done early"),
        ]
        assert {each.who for each in client.audit()} == {client.who}
