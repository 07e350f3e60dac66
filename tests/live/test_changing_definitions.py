"""An operator's changes through the commands, on real processes and across a failover."""

import os
import signal
from datetime import UTC, datetime, timedelta

import yaml

from tests.harness.cluster import Cluster, gate, witnessed
from tests.harness.waiting import until


def test_a_closure_a_rollback_and_a_mass_cancel_survive_a_failover(tmp_path, postgres, redis_server):
    def write(name, **document):
        (tmp_path / name).write_text(yaml.safe_dump(document))
        return name

    def tick(cron, **keys):
        triggers = {"t": {"cron": cron, "calendar": "bank"}}
        return {"tick": {"triggers": triggers, "jobs": {"a": {"run": witnessed()}}, **keys}}

    def bank(*closed):
        return {"bank": {"weekend": [], "closed": list(closed)}}

    days = [str(datetime.now(UTC).date() + timedelta(offset)) for offset in (0, 1)]
    with Cluster(tmp_path, postgres.new_database(), redis_server.url) as cluster:
        client, first = cluster.client, cluster.scheduler()
        second = cluster.start("scheduler")
        cluster.worker("a")
        cluster.cli("apply", write("bank.yaml", calendars=bank()))
        cluster.cli("apply", write("tick.yaml", jobnets=tick("* * * * * *", keep="1s")))
        until(lambda: cluster.witness("end"), what="it fires")

        slow = {"slow": {"jobs": {"a": {"run": gate()}}}}
        mixed = write("mixed.yaml", calendars=bank(*days), jobnets=slow)
        assert "outside this input: tick" in cluster.cli("apply", mixed, code=2).stderr
        closure = cluster.cli("apply", mixed, "--shared", "--comment", "Flood", env={"LOGNAME": "somebody-else"})
        assert "tick: This drops the firing of" in closure.stderr
        closed_at = datetime.now(UTC)  # Until its commit, which follows `applied_at`, the former version fires.
        write("tick.yaml", jobnets=tick("0 0 0 1 1 *"))
        assert (
            '~ triggers.t.cron: "* * * * * *" -> "0 0 0 1 1 *"' in cluster.cli("apply", "tick.yaml", "--dry-run").stdout
        )
        cluster.cli("apply", "tick.yaml")
        assert '- keep: "1s"' in cluster.cli("diff", "tick").stdout
        assert "* * * * * *" in cluster.cli("export", "tick", "--version", "1").stdout
        cluster.cli("rollback", "tick", "--to", "1", "--comment", "Wrong hour")
        running, *waiting = client.submit_many("slow", [{}] * 30)
        cluster.reaches(running, "running", "a")

        os.killpg(first.pid, signal.SIGKILL)
        cluster.said(second, "Leading")
        cancelled = cluster.json("cancel", "--jobnet", "slow", "--state", "waiting", "--comment", "Wrong month")
        assert {(each["id"], each["done"]) for each in cancelled} == {(run.id, True) for run in waiting}
        cluster.open()
        assert client.wait(running.id, 60).state == "finished"
        assert client.runs("tick", since=closed_at) == []

        cluster.cli("apply", "bank.yaml")
        until(lambda: client.runs("tick", since=closed_at), what="it fires again")
        until(lambda: not client.runs("tick", until=closed_at), what="`keep` has pruned the runs from before")
        versions = cluster.json("history", "tick")
        assert [each["comment"] for each in versions] == [None, "Wrong hour", None, "Flood", None]
        assert {each["who"] for each in versions} == {client.who}
        assert [each["comment"] for each in cluster.json("audit", "slow", "--limit", "29")] == ["Wrong month"] * 29
