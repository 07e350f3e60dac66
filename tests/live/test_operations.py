"""Each operator command, through the command line, on real processes."""

import getpass
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from tests.harness.cluster import Cluster, gate, witnessed
from tests.harness.waiting import until


@pytest.fixture(scope="module")
def live(tmp_path_factory, postgres, redis_server):
    with Cluster(tmp_path_factory.mktemp("operations"), postgres.new_database(), redis_server.url) as cluster:
        cluster.scheduler()
        cluster.worker("a")
        yield cluster


def attempts(run):
    return {name: job["attempts"] for name, job in run["jobs"].items()}


def test_rerun_in_each_form(live):
    jobs = {
        "get": {"run": "true"},
        "load": {"run": "test -e mended"},
        "index": {"run": "true"},
        "mail": {"run": "true", "restart": False},
    }
    live.apply({"redo": {"serial": True, "jobs": jobs}})
    first = live.json("submit", "redo", "--wait", code=1)
    run = first["id"]
    assert live.json("rerun", run, "--dry-run") == ["load", "index"]
    live.open("mended")
    again = live.json("rerun", run, "--wait", "--comment", "the disk was full", code=1)
    assert attempts(again) == {"get": 1, "load": 2, "index": 1, "mail": 0}
    assert (again["started_at"], again["jobs"]["mail"]["state"]) == (first["started_at"], "error")
    assert attempts(live.json("rerun", run, "--only", "mail", "--wait")) == {"get": 1, "load": 2, "index": 1, "mail": 1}
    assert "No job of run" in live.cli("rerun", run, code=2).stderr
    assert attempts(live.json("rerun", run, "--from", "index", "--wait")) == {
        "get": 1,
        "load": 2,
        "index": 2,
        "mail": 1,
    }

    live.apply({"redo": {"serial": True, "jobs": jobs | {"new": {"run": "true"}}}})
    assert "--latest or --same-version" in live.cli("rerun", run, "--all", code=2).stderr
    assert attempts(live.json("rerun", run, "--all", "--same-version", "--wait")) == {
        "get": 2,
        "load": 3,
        "index": 3,
        "mail": 1,
    }
    assert attempts(live.json("rerun", run, "--latest", "--wait")) == {
        "get": 2,
        "load": 3,
        "index": 3,
        "mail": 1,
        "new": 1,
    }
    shown = live.cli("show", run).stdout
    assert "   └─ index" in shown and "the disk was full" in shown
    assert {(each.who, each.action) for each in live.client.show(run).commands} == {(getpass.getuser(), "rerun")}


def test_release_and_mark(live):
    gated = {"run": "true", "hold": True}
    live.apply({"gates": {"jobs": {"yes": gated, "no": gated, "skip": gated, "then": {"run": "true", "after": "no"}}}})
    run = live.reaches(live.client.submit("gates"), "held")
    assert "not held" in live.cli("release", run.id, "then", code=2).stderr
    live.cli("release", run.id, "yes")
    live.cli("release", run.id, "no", "--action", "error")
    live.cli("release", run.id, "skip", "--action", "PASS")
    ended = live.reaches(run, "error")
    assert [job.state for job in ended.jobs.values()] == ["finished", "error", "passed", "error"]
    assert "was declined" in live.cli("mark", run.id, "no", "finished", code=2).stderr
    live.cli("rerun", run.id)
    live.reaches(run, "held")
    assert live.json("mark", run.id, "no", "finished")["jobs"]["no"]["state"] == "finished"
    live.reaches(run, "finished")
    assert attempts(live.json("show", run.id)) == {"yes": 1, "no": 0, "skip": 0, "then": 1}


def test_suspend_continue_and_cancel(live):
    jobs = {"one": {"run": gate("one")}, "two": {"run": witnessed(gate("never"))}, "three": {"run": "true"}}
    live.apply({"steps": {"serial": True, "jobs": jobs}})
    run = live.reaches(live.client.submit("steps"), "running", "one")
    live.cli("suspend", run.id)
    live.open("one")
    assert live.reaches(run, "held").jobs["one"].state == "finished"
    assert "It is suspended" in live.cli("why", "steps").stdout
    assert not live.witness()
    live.cli("continue", run.id)
    live.reaches(run, "running", "two")
    live.cli("cancel", run.id)
    assert [job.state for job in live.reaches(run, "cancelled").jobs.values()] == ["finished", "cancelled", "cancelled"]
    assert "already ended" in live.cli("cancel", run.id, code=2).stderr


@pytest.mark.parametrize("whole", [["ticks", "--tenant", "birch"], ["birch"]], ids=["jobnet", "tenant"])
def test_pause_and_resume(live, whole):
    prefix = ["tenant"] if len(whole) == 1 else []
    live.apply(
        {"ticks": {"overlap": "allow", "triggers": {"t": {"cron": "* * * * * *"}}, "jobs": {"main": {"run": "true"}}}},
        tenant="birch",
    )
    client = live.client.acting("birch")
    until(lambda: client.runs("ticks", state="finished"))
    live.cli(*prefix, "pause", *whole, "--comment", "stocktaking")
    paused_at = client.audit()[0].at
    assert client.wait(client.submit("ticks").id, 60).state == "finished"
    until(lambda: datetime.now(UTC) > paused_at + timedelta(seconds=3))
    live.cli(*prefix, "resume", *whole)
    resumed_at = client.audit()[0].at
    until(lambda: client.runs("ticks", since=resumed_at))
    assert [run.trigger for run in client.runs("ticks", since=paused_at, until=resumed_at)] == [None]
    second = (paused_at + timedelta(seconds=2)).replace(microsecond=1)
    why = live.cli("why", "ticks", "--tenant", "birch", "--at", second.isoformat()).stdout
    assert f"paused by {getpass.getuser()}" in why and "stocktaking" in why
    client.delete("ticks")


def test_backfill_export_delete_and_prune(live):
    trigger = {"business_day": "25:00", "calendar": {"closed": ["2020-01-08"]}}
    live.apply(
        {"daily": {"triggers": {"t": trigger}, "jobs": {"main": {"run": "echo $JOBNET_BUSINESS_DATE >> days"}}}},
        tenant="cedar",
        timezone="Asia/Tokyo",
    )
    cedar, client = ["--tenant", "cedar"], live.client.acting("cedar")
    period = ["daily", "--from", "2020-01-07", "--until", "2020-01-13", *cedar]
    assert "Would submit 4 runs" in live.cli("backfill", *period, "--dry-run").stdout and not client.runs()
    runs = live.json("backfill", *period)
    client.wait(runs[-1]["id"], 60)
    assert (live.folder / "days").read_text().split() == ["2020-01-06", "2020-01-07", "2020-01-09", "2020-01-10"]
    assert "Submitted 0 runs.\nFirings left out: 4 (it has a run)" in live.cli("backfill", *period).stdout

    exported = live.cli("export", *cedar).stdout
    assert yaml.safe_load(exported)["tenant"] == "cedar"
    assert [each["change"] for each in live.json("apply", "-", input=exported)] == ["unchanged"]
    live.cli("delete", "daily", *cedar)
    assert live.json("list", *cedar) == [] and len(live.json("runs", "daily", *cedar)) == 4
    assert live.json("prune", "--older-than", "1d", *cedar) == {"runs": 0}
    assert live.json("prune", "--older-than", "0s", *cedar) == {"runs": 4}
    assert not client.runs(), "a deleted jobnet keeps no last success"


def test_a_tenants_quota_acts_at_once(live):
    live.apply({"many": {"overlap": "allow", "jobs": {"main": {"run": gate("quota")}}}}, tenant="dogwood")
    live.cli("tenant", "set", "dogwood", "--max-runs", "1")
    first, second = live.client.acting("dogwood").submit_many("many", [{}, {}])
    live.reaches(first, "running", "main")
    assert "max_runs of 1" in live.json("show", second.id)["detail"]
    assert "has no run" in live.cli("show", second.id, "--tenant", "default", code=2).stderr
    live.cli("tenant", "set", "dogwood", "--no-max-runs")
    live.reaches(second, "running", "main")
    live.open("quota")


def test_the_tables_for_people(live):
    live.apply(
        {"月次": {"triggers": {"t": {"cron": "0 9 1 * *"}}, "params": {"p": ""}, "jobs": {"main": {"run": "true"}}}},
        tenant="elm",
    )
    env = {"JOBNET_TENANT": "elm"}
    assert "p=[bold]\\x1b[31m" in live.cli("submit", "月次", "-p", "p=[bold]\x1b[31m", "--wait", env=env).stdout
    for command, text in {
        "list": "09:00",
        "next": "09:00:00 UTC",
        "runs": "finished",
        "nodes": "of 5",
        "status": "1 up",
        "audit": "applied (version 1)",
    }.items():
        assert text in live.cli(command, env=env).stdout
