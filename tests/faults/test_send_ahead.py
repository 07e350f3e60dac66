"""With orders sent ahead to real workers, the jobs' own log shows that no rule is bent."""

from tests.chaos import checks, witness
from tests.chaos.round import stored_runs, was_sent_ahead
from tests.faults.scenes import IMPORTABLE, single
from tests.harness.cluster import gate
from tests.harness.waiting import until


def short(overlap="allow", uses=(), **keys):
    job = {"call": "tests.chaos.witness:call", "uses": list(uses)}
    return {"overlap": overlap, "params": {"tenths": "0"}, "jobs": {"main": job}, **keys}


def seen(cluster):
    return witness.read(cluster.folder / "witness.log")


def most(sightings, **match):
    own = [each for each in sightings if all(getattr(each, key) == value for key, value in match.items())]
    return checks.most_at_once([(each.first, each.last) for each in own])[0]


def ended(cluster):
    until(lambda: not any(cluster.client.status().runs.values()), what="all runs have ended", every=0.2)
    return stored_runs(cluster)


def test_caps_locks_resources_and_priorities_hold(cluster):
    keyed = short("wait", lock="{key}")
    keyed["params"]["key"] = "0"
    jobnets = {"bulk": short(), "keyed": keyed, "pair": short(max_runs=2), "ledger": short(uses=["ledger"])}
    cluster.apply(jobnets | {"urgent": short(priority=9)}, resources={"ledger": 1})
    cluster.scheduler()
    cluster.worker("a", "--jobs=3", env=IMPORTABLE)
    client = cluster.client
    for _ in range(10):
        client.submit_many("bulk", [{}] * 50)
        client.submit_many("keyed", [{"key": "only"}] * 5)
        client.submit_many("pair", [{}] * 10)
        client.submit_many("ledger", [{}] * 2)
    first = ended(cluster)
    assert {run.jobnet for run in first if was_sent_ahead(run)} == {"bulk", "keyed", "pair"}

    client.submit_many("bulk", [{}] * 1500)
    until(lambda: len(seen(cluster)) > len(first) + 200)
    client.submit_many("urgent", [{}] * 30)
    runs, sightings = ended(cluster), seen(cluster)
    assert sorted(each.run for each in sightings) == sorted(run.id for run in runs)
    assert {(run.state, len(run.jobs["main"].attempts)) for run in runs} == {("finished", 1)}
    assert most(sightings) <= 3 and most(sightings, jobnet="pair") <= 2
    assert most(sightings, jobnet="keyed") == most(sightings, jobnet="ledger") == 1
    # Once the leader knows of them, only a job that another slot has already claimed starts among them.
    urgent = [run.jobs["main"].attempts[0] for run in runs if run.jobnet == "urgent"]
    began, last = min(each.started_at for each in urgent), max(each.sent_at for each in urgent)
    assert sum(began < run.started_at < last for run in runs if run.jobnet == "bulk") <= 2


def test_long_jobs_strand_nothing_and_what_was_ahead_can_be_cancelled(cluster):
    cluster.apply({"work": short()})
    cluster.scheduler()
    cluster.worker("a", "--jobs=2", env=IMPORTABLE)
    client = cluster.client
    runs = client.submit_many("work", [{}] * 300 + [{"tenths": "600"}] * 2 + [{}] * 40)
    until(lambda: len(seen(cluster)) == 302)
    until(lambda: client.status().runs == {"waiting": 40, "running": 2, "held": 0})
    client.cancel(runs[302].id)

    cluster.worker("b", "--jobs=2", env=IMPORTABLE)
    assert {client.wait(run.id, 60).node for run in runs[303:]} == {"b"}
    assert client.show(runs[302].id).state == "cancelled" and len(seen(cluster)) == 341
    assert [client.show(run.id).state for run in runs[300:302]] == ["running"] * 2
    assert any(map(was_sent_ahead, stored_runs(cluster)))


def test_a_cap_that_is_lowered_under_running_jobs_holds(cluster):
    cluster.apply({"work": short(), "long": short(), "brief": single("allow", run=gate())})
    cluster.scheduler()
    cluster.worker("a", "--jobs=3", env=IMPORTABLE)
    client = cluster.client
    client.submit("long", {"tenths": "600"})
    until(lambda: seen(cluster))
    for run in client.submit_many("brief", [{}, {}]):
        cluster.reaches(run, "running", job="main")
    client.node_set("a", jobs=2)
    runs = client.submit_many("work", [{}] * 300)
    until(lambda: client.show(runs[0].id).reason == "no_slot")
    cluster.open()
    client.wait(runs[-1].id, 60)
    assert most(seen(cluster), jobnet="work") == 1
    assert any(map(was_sent_ahead, stored_runs(cluster)))
