"""Pools and fleets that follow the load."""

import re
import sys
from collections import Counter
from math import ceil

import httpx
import yaml

from tests.deploy.watching import ROOT, metric, slots_of, value_in
from tests.harness.cluster import Cluster, gate, most_at_once, witnessed
from tests.harness.servers import free_port
from tests.harness.waiting import until


def test_a_pool_that_is_resized_all_the_time_loses_no_job(cluster):
    cluster.apply(
        {"work": {"overlap": "allow", "jobs": {"main": {"run": witnessed('sleep "$PARAM_S"')}}, "params": {"s": "0"}}}
    )
    cluster.scheduler()
    # The real worker, but looking at its pool's size 25 times as often.
    script = """if True:
        import jobnet.cli
        from jobnet_worker import main, slot
        main.BEAT_SECONDS = slot.WAIT_SECONDS = 0.02
        jobnet.cli.main()
    """
    hurried = {"command": (sys.executable, "-c", script), "env": {"JOBNET_SHRINK_AFTER": "0"}}
    worker = cluster.worker("a", "--autoscale", "8,1", "--jobs", "6", **hurried)
    runs, processes = [], set()

    def nearly_done():
        processes.update(slots_of(worker))
        assert worker.poll() is None, worker.log.read_text()
        return len(cluster.witness("end")) >= len(runs) - 1

    # A burst grows the pool. It shrinks amid the burst's tail and the single jobs that follow.
    for burst in (20, 1, 3, 1, 12, 1, 6, 1, 3, 2) * 10:
        runs.extend(cluster.client.submit_many("work", [{"s": f"0.0{number % 5}"} for number in range(burst)]))
        until(nearly_done, every=0.01)
        if burst == 2:
            until(lambda: len(slots_of(worker)) == 1, what="the pool is at its smallest", every=0.01)

    until(lambda: not cluster.client.runs(state="running") and not cluster.client.runs(state="waiting"))
    ended = cluster.client.runs(limit=len(runs))
    assert Counter((run.state, run.jobs["main"].attempts) for run in ended) == {("finished", 1): 500}
    for what in ("start", "end"):
        assert sorted(event["run"] for event in cluster.witness(what)) == sorted(run.id for run in runs)
    assert most_at_once(cluster.witness()) <= 6
    assert len(processes) > 30, "The pool was hardly resized."
    assert "error" not in worker.log.read_text()


def test_a_pool_grows_to_the_lower_of_its_bound_and_the_cap_and_shrinks_around_a_running_job(cluster):
    cluster.apply(
        {
            "work": {"overlap": "allow", "jobs": {"main": {"run": witnessed(gate())}}},
            "long": {"jobs": {"main": {"run": witnessed(gate("later"))}}},
        }
    )
    cluster.scheduler()
    worker = cluster.worker(
        "a", "--autoscale", "4,2", "--jobs", "3", "--jobnets", "9", env={"JOBNET_SHRINK_AFTER": "1s"}
    )
    assert len(slots_of(worker)) == 2
    long = cluster.client.submit("long")
    runs = cluster.client.submit_many("work", [{}] * 7)
    until(lambda: len(cluster.witness()) >= 3)
    assert len(slots_of(worker)) == 3
    cluster.client.node_set("a", jobs=9)
    until(lambda: len(cluster.witness()) >= 4)
    assert len(slots_of(worker)) == 4

    cluster.open()
    assert {cluster.client.wait(run.id, 60).state for run in runs} == {"finished"}
    until(lambda: len(slots_of(worker)) == 2)
    cluster.open("later")
    assert cluster.client.wait(long.id, 60).state == "finished"
    assert most_at_once(cluster.witness()) == 4


def test_an_autoscaler_that_follows_the_shipped_query_goes_from_no_node_to_three_and_back(
    tmp_path, postgres, redis_server
):
    scaled = yaml.safe_load((ROOT / "deploy/kubernetes/autoscaling/scaled-object.yaml").read_text())
    trigger = scaled["spec"]["triggers"][0]["metadata"]
    name, group = re.fullmatch(r'max\((\w+)\{group="(.*)"\}\)', trigger["query"]).groups()
    flags = yaml.safe_load((ROOT / "deploy/kubernetes/base/worker.yaml").read_text())
    flags = flags["spec"]["template"]["spec"]["containers"][0]["args"]

    with Cluster(tmp_path, postgres.new_database(), redis_server.url, node_forget="1s") as cluster:
        jobs = {"first": {"run": witnessed(gate("$PARAM_GATE"))}, "second": {"run": witnessed(), "after": "first"}}
        cluster.apply({"work": {"overlap": "allow", "params": {"gate": "open"}, "jobs": jobs}})
        port = free_port()
        cluster.start("web", "--port", str(port))
        cluster.scheduler()
        token = cluster.client.token_create("viewer", all_tenants=True).token
        fleet, retired = [], []

        def scale():
            try:
                answer = httpx.get(f"http://127.0.0.1:{port}/metrics", headers={"Authorization": f"Bearer {token}"})
            except httpx.TransportError:
                return None
            wanted = ceil(value_in(answer.raise_for_status().text, name, group=group) / int(trigger["threshold"]))
            while len(fleet) < wanted:
                fleet.append(cluster.start(*flags, env={"JOBNET_NODE_NAME": f"pod-{len(cluster.processes)}"}))
            while len(fleet) > wanted:
                retired.append(fleet.pop(0))
                retired[-1].terminate()
            return len(fleet)

        until(lambda: scale() == 0, every=0.2)
        runs = cluster.client.submit_many("work", [{"gate": "later"}] * 3 + [{}] * 10)
        until(lambda: scale() == 3 and len(cluster.witness()) == 13, every=0.2)

        # The oldest nodes go first, whatever they are running.
        cluster.open()
        until(lambda: scale() == 1, every=0.2)
        for process in retired:
            cluster.said(process, "Draining")
        cluster.open("later")
        until(lambda: scale() == 0, every=0.2)

        assert [process.wait(60) for process in retired] == [0, 0, 0]
        assert [cluster.client.show(run.id).state for run in runs] == ["finished"] * 13
        started = Counter((event["run"], event["job"]) for event in cluster.witness("start"))
        assert started == {(run.id, job): 1 for run in runs for job in jobs}
        until(lambda: cluster.client.nodes() == [], what="the nodes drop out")
        assert metric(cluster, name, group=group) == 0


def test_a_queueless_job_gets_a_process_beyond_the_cap(cluster):
    jobs = {"main": {"run": gate()}, "beside": {"run": "touch open", "queueless": True}}
    cluster.apply({"both": {"jobs": jobs}})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobs=1", env={"JOBNET_SHRINK_AFTER": "0"})
    assert cluster.run("both").state == "finished"
    until(lambda: len(slots_of(worker)) == 1, what="its process has left")
