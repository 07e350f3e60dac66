"""Caps and locks on real processes, by what the jobs themselves saw."""

from datetime import UTC, datetime, timedelta

from tests.harness.cluster import gate, most_at_once, witnessed
from tests.harness.waiting import until


def test_three_default_workers_run_fifteen_and_a_fourth_makes_twenty(cluster):
    cluster.apply({"work": {"overlap": "allow", "jobs": {"main": {"run": witnessed(gate())}}}})
    cluster.scheduler()
    cluster.workers("abc")
    runs = cluster.client.submit_many("work", [{}] * 30)
    until(lambda: len(cluster.witness()) >= 15)
    waiting = cluster.client.runs(state="waiting")
    assert [run.reason for run in waiting] == ["no_slot"] * 15
    assert "a (5 of 5), b (5 of 5), c (5 of 5)" in waiting[0].detail
    assert len(cluster.witness()) == 15

    cluster.worker("d")
    until(lambda: len(cluster.witness()) >= 20)
    assert len(cluster.client.runs(state="waiting")) == 10
    cluster.open()
    assert {cluster.client.wait(run.id, 60).state for run in runs} == {"finished"}
    events = cluster.witness()
    assert most_at_once(events) == 20
    assert [most_at_once(events, node=node) for node in "abcd"] == [5] * 4
    assert sorted(event["run"] for event in cluster.witness("start")) == [run.id for run in runs]


def test_a_lock_holds_across_nodes_and_is_the_tenants_own(cluster, redis_server):
    for tenant in ("acme", "birch"):
        cluster.apply({"sync": {"jobs": {"main": {"run": witnessed(gate() + "; sleep 0.05")}}}}, tenant=tenant)
    cluster.scheduler()
    cluster.workers("ab")
    runs = {tenant: cluster.client.acting(tenant).submit_many("sync", [{}] * 6) for tenant in ("acme", "birch")}
    until(lambda: len(cluster.witness()) >= 2)
    assert {event["tenant"] for event in cluster.witness()} == {"acme", "birch"}
    holders = redis_server.client().hvals(f"{cluster.settings['namespace']}:holders")
    assert sorted(holders) == sorted(own[0].id for own in runs.values())
    second = cluster.client.acting("acme").show(runs["acme"][1].id)
    assert (second.state, second.reason) == ("waiting", "overlap") and runs["acme"][0].id in second.detail

    cluster.open()
    for own in runs.values():
        cluster.reaches(own[-1], "finished")
    events = cluster.witness()
    assert {event["node"] for event in events} == {"a", "b"}
    assert [most_at_once(events, tenant=tenant) for tenant in runs] == [1, 1]
    assert [event["run"] for event in cluster.witness("start") if event["tenant"] == "acme"] == [
        run.id for run in runs["acme"]
    ]


def test_with_every_slot_full_each_kind_of_work_keeps_its_own_rule(cluster):
    job = {"main": {"run": witnessed()}}
    cluster.apply({"filler": {"jobs": {"main": {"run": gate()}}}, "by-hand": {"jobs": job}})
    cluster.scheduler()
    cluster.worker("a", "--jobnets", "1")
    cluster.reaches(cluster.client.submit("filler"), "running", "main")

    # `datetime` fires on whole minutes; one that has just begun would make the test wait, so the clock picks it.
    minute = (datetime.now(UTC) + timedelta(seconds=62)).replace(second=0, microsecond=0)
    cluster.apply(
        {
            "dated": {"triggers": {"t": {"datetime": {"minutes": minute.minute}, "start_within": "2s"}}, "jobs": job},
            "poll": {"triggers": {"t": {"every": "1s", "count": 3}}, "jobs": job},
        }
    )
    submitted = cluster.client.submit("by-hand")
    [missed] = until(lambda: cluster.client.runs("dated", state="missed"), seconds=120, every=0.3)
    assert (missed.reason, missed.scheduled_at, missed.started_at) == ("no_slot", minute, None)
    assert cluster.client.show(submitted.id).reason == "no_slot"

    cluster.open()
    until(lambda: len(cluster.client.runs("poll", state="finished")) == 3)
    assert cluster.client.jobnet("poll").next_at is None
    assert sorted(event["jobnet"] for event in cluster.witness("start")) == ["by-hand", "poll", "poll", "poll"]


def test_a_submission_made_while_no_scheduler_is_up_runs_once(cluster):
    cluster.apply({"work": {"jobs": {"main": {"run": witnessed()}}}})
    first = cluster.json("submit", "work", "--key", "k")
    assert (first["state"], first["reason"]) == ("waiting", "scheduler_down")
    assert cluster.json("submit", "work", "--key", "k")["id"] == first["id"]
    unwanted = cluster.json("submit", "work")
    assert "No scheduler" in cluster.cli("cancel", unwanted["id"]).stderr
    cluster.cli("status", code=1)

    cluster.said(cluster.start("worker", "--node", "a"), "is up")
    cluster.scheduler()
    assert cluster.client.wait(first["id"], 60).state == "finished"
    assert cluster.client.show(unwanted["id"]).state == "cancelled"
    assert [event["run"] for event in cluster.witness("start")] == [first["id"]]
    cluster.cli("status")


def test_a_cap_changes_live_and_outlasts_a_restart(cluster):
    cluster.apply(
        {
            "wide": {
                "jobs": {name: {"run": witnessed(gate())} for name in "pqrs"}
                | {"ping": {"run": "true", "queueless": True}}
            }
        }
    )
    cluster.scheduler()
    worker = cluster.worker("a", "--jobs", "1")
    run = cluster.client.submit("wide")
    cluster.reaches(run, "finished", "ping")
    shown = cluster.reaches(run, "running", "p")
    assert [shown.jobs[name].state for name in "qrs"] == ["queued"] * 3

    cluster.cli("node", "set", "a", "--jobs", "3")
    until(lambda: len(cluster.witness()) >= 3)
    assert cluster.client.show(run.id).jobs["s"].state == "queued"
    cluster.open()
    cluster.reaches(run, "finished")
    assert most_at_once(cluster.witness()) == 3

    worker.terminate()
    assert worker.wait(60) == 0
    until(lambda: cluster.node_states() == {"a": "down"})
    cluster.worker("a", "--jobs", "1")
    assert cluster.json("nodes")[0]["job_cap"] == 3

    cluster.cli("node", "drain", "a")
    assert cluster.node_states() == {"a": "draining"}
    kept = cluster.client.submit("wide")
    until(lambda: cluster.client.show(kept.id).reason == "no_slot")
    cluster.cli("node", "resume", "a")
    cluster.reaches(kept, "finished")
