import re

from jobnet.service import metrics
from tests.deploy.watching import ROOT, metric, samples_in
from tests.harness.cluster import Cluster, gate
from tests.harness.waiting import until


def test_a_new_cluster_has_every_series_that_the_rules_and_the_docs_use(tmp_path, database_url):
    with Cluster(tmp_path, database_url) as cluster:
        cluster.apply({"work": {"jobs": {"main": {"run": "true"}}}})
        text = metrics.render(cluster.client.backend.database).decode()
        assert metric(cluster, "jobnet_slots_wanted", group="*") == 0
        assert metric(cluster, "jobnet_firings_missed_total", tenant="default", reason="no_slot") == 0
        assert metric(cluster, "jobnet_leader_silence_seconds") == float("inf")
    used = set(re.findall(r"\bjobnet_\w+", (ROOT / "deploy/prometheus/alerts.yml").read_text()))
    assert used and used <= {sample.name for sample in samples_in(text)}
    documented = set(re.findall(r"[`(](jobnet_\w+)", (ROOT / "docs/monitoring.md").read_text()))
    assert documented == set(re.findall(r"^# TYPE (\w+)", text, re.MULTILINE))


def test_slots_wanted_are_those_that_more_nodes_would_fill(cluster):
    job = {"main": {"run": gate()}}
    cluster.apply(
        {
            "free": {"overlap": "allow", "jobs": job},
            "locked": {"jobs": job},
            "few": {"overlap": "allow", "max_runs": 2, "jobs": job},
            "train": {"overlap": "allow", "agent": "gpu", "jobs": job},
        }
    )
    cluster.apply({"free": {"overlap": "allow", "jobs": job}}, tenant="small")
    cluster.client.acting("small").tenant_set(max_runs=1)
    runs = cluster.client.acting("small").submit_many("free", [{}] * 5)
    for jobnet, count in {"free": 3, "locked": 10, "few": 6, "train": 2}.items():
        runs += cluster.client.submit_many(jobnet, [{}] * count)
    cluster.scheduler()

    def demand(group):
        return tuple(metric(cluster, f"jobnet_slots_{what}", group=group) for what in ("wanted", "lacking"))

    until(lambda: (demand("*"), demand("gpu")) == ((7, 7), (2, 2)))
    cluster.worker("a", "--jobnets", "4", "--group", "idle")
    until(lambda: demand("*") == (7, 3))
    assert (demand("gpu"), demand("idle")) == ((2, 2), (0, 0))
    assert metric(cluster, "jobnet_node_runs_hosted", node="a") == 4
    assert metric(cluster, "jobnet_nodes", state="up") == 1
    assert sum(metric(cluster, "jobnet_runs", tenant=each, state="waiting") for each in ("default", "small")) == 22

    for run in runs[-2:]:
        cluster.client.cancel(run.id)
    cluster.open()
    until(lambda: (demand("*"), demand("gpu")) == ((0, 0), (0, 0)))
    assert metric(cluster, "jobnet_runs_ended_total", tenant="default", state="finished") == 19
    assert metric(cluster, "jobnet_runs_ended_total", tenant="default", state="cancelled") == 2
    assert metric(cluster, "jobnet_start_lag_seconds_count") == 24


def test_missed_firings_are_counted_by_reason_across_leaders(cluster):
    leader = cluster.scheduler()
    cluster.apply(
        {"tick": {"triggers": {"t": {"every": "1s", "start_within": "1s"}}, "jobs": {"main": {"run": "true"}}}}
    )

    def missed():
        return metric(cluster, "jobnet_firings_missed_total", tenant="default", reason="no_slot")

    def stored():
        return sum(run.reason == "no_slot" for run in cluster.client.runs(state="missed"))

    until(missed)
    leader.terminate()
    leader.wait(60)
    before = missed()
    assert before == stored()
    cluster.scheduler()
    until(lambda: before < missed() == stored())
