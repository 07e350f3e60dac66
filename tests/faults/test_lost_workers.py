"""Workers and pool processes that are killed, frozen or cut off."""

import os
import signal

import pytest

from tests.chaos.processes import children, is_alive, send
from tests.chaos.proxy import Proxy
from tests.faults.scenes import IMPORTABLE, calling, noted_pids, single, sleepers, starts
from tests.harness.cluster import Cluster, gate, node_of, witnessed
from tests.harness.servers import RedisServer
from tests.harness.waiting import until


def start_both_kinds(cluster):
    cluster.apply({"shell": single(run=sleepers("shell")), "call": calling("block", {"pids": "call"})})
    runs = [cluster.client.submit(name) for name in ("shell", "call")]
    return runs, noted_pids(cluster, "shell", 3) + noted_pids(cluster, "call", 2)


def test_killed_processes_leave_nothing_and_a_restart_settles_their_jobs_at_once(cluster):
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=2", env=IMPORTABLE)
    runs, pids = start_both_kinds(cluster)
    send(signal.SIGKILL, *children(node_of(worker)))
    for run in runs:
        job = cluster.reaches(run, "error").jobs["main"]
        assert (job.state, job.detail) == ("error", "The pool process that ran it was killed.")
    assert not any(map(is_alive, pids))

    for name in ("shell", "call"):
        (cluster.folder / name).unlink()
    runs, pids = start_both_kinds(cluster)
    pids += [node_of(worker), *children(node_of(worker))]
    worker.kill()
    until(lambda: not any(map(is_alive, pids)), what="no process is left")
    cluster.worker("a")
    # The lease is five minutes, far beyond this wait.
    assert [cluster.reaches(run, "error").jobs["main"].state for run in runs] == ["unknown"] * 2


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_a_lost_workers_job_is_dead_and_unknown_before_a_later_firing_runs(tmp_path, postgres, redis_server, harm):
    line = "if [ -e first ]; then cut -d' ' -f3 /proc/$(cat first)/stat || true; else echo $$ > first; sleep 600; fi"
    with Cluster(tmp_path, postgres.new_database(), redis_server.url, node_lease="6s") as cluster:
        cluster.scheduler()
        workers = dict(zip("ab", cluster.workers("ab", "--jobnets=1"), strict=True))
        cluster.apply({"sync": single(run=line) | {"triggers": {"twice": {"every": "1s", "count": 2}}}})
        noted_pids(cluster, "first", 1)
        [first] = cluster.client.runs(state="running")
        send(harm, main := node_of(workers[first.node]), *children(main))

        assert cluster.reaches(first, "error").jobs["main"].state == "unknown"
        [later] = until(lambda: cluster.client.runs(state="finished"), what="the next firing has run")
        assert later.node != first.node
        seen = cluster.client.logs(later.id)[0].text
        assert seen == "Z\n" or "No such" in seen


def test_a_restarted_worker_hands_over_results_that_nobody_heard(tmp_path, postgres):
    with RedisServer() as server, Cluster(tmp_path, postgres.new_database(), server.url) as cluster:
        cluster.apply({"work": single(run=witnessed(f"{gate()}; echo all done; echo rows=7 > $JOBNET_OUTPUT"))})
        cluster.scheduler()
        worker = cluster.worker("a", "--jobnets=1")
        run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
        server.stop()
        cluster.open()
        until(lambda: any("rows" in note.read_text() for note in tmp_path.glob("home/nodes/*/a/attempts/*")))
        os.killpg(worker.pid, signal.SIGKILL)
        server.start()
        cluster.worker("a", "--jobnets=1")
        assert cluster.reaches(run, "finished").jobs["main"].outputs == {"rows": "7"}
        assert cluster.client.logs(run.id)[0].text == "all done\n"
        assert starts(cluster) == [run.id]


def test_a_second_live_worker_of_one_name_is_refused(cluster):
    cluster.apply({"work": single(run=witnessed(gate()))})
    cluster.scheduler()
    cluster.worker("a", "--jobnets=1")
    run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
    homes = ({}, {"JOBNET_HOME": str(cluster.folder / "another-machine")})
    for twin in [cluster.start("worker", "--node", "a", env=home) for home in homes]:
        assert twin.wait(60) == 1
        assert "Another live worker is named a." in twin.log.read_text()
    cluster.open()
    cluster.reaches(run, "finished")
    assert cluster.run("work").state == "finished"


def test_a_worker_replaces_connections_that_silently_hang(cluster, redis_server):
    cluster.apply({"work": single(run=witnessed())})
    cluster.scheduler()
    with Proxy(redis_server.socket) as proxy:
        cluster.worker("a", "--jobnets=1", env={"JOBNET_REDIS_URL": proxy.url})
        before = cluster.run("work")
        proxy.hang()
        proxy.mend()
        after = cluster.run("work")
    assert after.state == "finished" and starts(cluster) == [before.id, after.id]


def test_a_killed_slots_lock_is_kept_until_its_guard_has_killed_the_job(cluster):
    line = "if [ -e first ]; then cut -d' ' -f3 /proc/$(cat first)/stat || true; else echo $$ > first; sleep 600; fi"
    cluster.apply({"sync": single(run=line)})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=1", "--jobs=1")
    first, second = cluster.client.submit_many("sync", [{}, {}])
    [job], [slot] = noted_pids(cluster, "first", 1), children(node_of(worker))
    cluster.reaches(first, "running", job="main")
    # A second writer on the guard's pipe keeps it from noticing, as a machine under load does.
    with open(f"/proc/{os.getpgid(job)}/fd/0", "wb"):
        send(signal.SIGKILL, slot)
        cluster.said(worker, f"Pool process {slot} ended")
        for _ in range(8):
            touched = (health := next(cluster.folder.glob("home/nodes/*/a/healthy"))).stat().st_mtime_ns
            until(lambda health=health, touched=touched: health.stat().st_mtime_ns > touched, what="a heartbeat")
        assert is_alive(job) and cluster.client.show(first.id).state == "running"
    cluster.reaches(first, "error")
    seen = cluster.client.logs(cluster.reaches(second, "finished").id)[0].text
    assert seen == "Z\n" or "No such" in seen
