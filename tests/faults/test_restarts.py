"""Stopping workers and schedulers on purpose."""

import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.chaos import witness
from tests.chaos.processes import children, is_alive, send
from tests.faults.scenes import IMPORTABLE, noted_pids, single, sleepers, starts
from tests.harness.cluster import gate, node_of, witnessed
from tests.harness.waiting import until


def term_main(worker):
    worker.terminate()


def term_group_and_pool(worker):
    os.killpg(worker.pid, signal.SIGTERM)
    send(signal.SIGTERM, *children(node_of(worker)))


@pytest.mark.parametrize("term", [term_main, term_group_and_pool])
def test_a_draining_worker_starts_nothing_finishes_its_jobs_and_can_cancel_them(cluster, term):
    cluster.apply({"work": single("allow", run=witnessed(gate())), "endless": single(run=sleepers("pids"))})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=3")
    running, endless = cluster.client.submit("work"), cluster.client.submit("endless")
    pids = noted_pids(cluster, "pids", 3)
    cluster.reaches(running, "running", job="main")

    term(worker)
    cluster.said(worker, "Draining")
    later = cluster.client.submit("work")
    until(lambda: cluster.node_states() == {"a": "draining"})
    cluster.client.cancel(endless.id)
    cluster.reaches(endless, "cancelled")
    assert not any(map(is_alive, pids)) and worker.poll() is None

    cluster.open()
    assert worker.wait(60) == 0
    cluster.reaches(running, "finished")
    assert starts(cluster) == [running.id]
    until(lambda: cluster.node_states() == {"a": "down"})
    assert cluster.client.show(later.id).jobs["main"].attempts == 0


def test_a_second_signal_cancels_what_still_runs(cluster):
    cluster.apply({"endless": single(run=sleepers("pids"))})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=1")
    run = cluster.client.submit("endless")
    pids = noted_pids(cluster, "pids", 3)
    worker.terminate()
    cluster.said(worker, "Draining").terminate()
    assert worker.wait(60) == 0
    assert cluster.client.wait(run.id, 60).jobs["main"].state == "cancelled"
    assert not any(map(is_alive, pids))


def test_jobs_go_on_while_celery_hangs_and_the_worker_still_drains(cluster):
    sabotage = """if True:
        import pathlib, time
        from jobnet.cli import main
        from celery import signals
        signals.heartbeat_sent.connect(lambda **_: pathlib.Path("stuck").touch() or time.sleep(600), weak=False)
        main()
    """
    cluster.apply({"work": single(run="true")})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=1", command=(sys.executable, "-c", sabotage))
    until((cluster.folder / "stuck").exists)
    assert cluster.run("work").state == "finished"
    worker.terminate()
    assert worker.wait(60) == 0


def test_a_rolling_restart_under_load_fails_no_run(cluster):
    jobs = {"one": {"run": witness.shell(1)}, "two": {"call": "tests.chaos.witness:call"}}
    cluster.apply({"free": {"overlap": "allow", "serial": True, "jobs": jobs}, "locked": single(run=witness.shell())})
    schedulers = [cluster.scheduler(), cluster.start("scheduler")]
    workers = cluster.workers("ab", "--jobnets=3", env=IMPORTABLE)
    cluster.said(schedulers[1], "Standing by")
    over = threading.Event()

    def keep_submitting():
        runs = []
        while not over.wait(0.1):
            runs += [cluster.client.submit(jobnet) for jobnet in ("free", "locked")]
        return runs

    with ThreadPoolExecutor() as threads:
        load = threads.submit(keep_submitting)
        try:
            for name, worker, scheduler in zip("ab", workers, schedulers, strict=True):
                until(lambda name=name: name in {run.node for run in cluster.client.runs(state="running")})
                for process in (worker, scheduler):
                    process.terminate()
                    assert process.wait(60) == 0
                successor = cluster.start("scheduler")
                cluster.worker(name, "--jobnets=3", env=IMPORTABLE)
                cluster.said(successor, "Standing by")
        finally:
            over.set()
    runs = load.result()
    assert {cluster.client.wait(run.id, 120).state for run in runs} == {"finished"}
    seen = sorted((each.run, each.job) for each in witness.read(cluster.folder / "witness.log"))
    assert seen == sorted((run.id, job) for run in runs for job in run.jobs)
