"""The steps of docs/promises.md, on both databases."""

import signal
import sqlite3
import subprocess
from contextlib import closing

from tests.chaos.faults import frozen
from tests.chaos.processes import children
from tests.conftest import needs_installing
from tests.faults.scenes import single, starts
from tests.harness.cluster import Cluster, witnessed
from tests.harness.servers import program
from tests.harness.waiting import until


def copy_sqlite(source, target):
    """What the shell's `.backup` and `.restore` do."""
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def back_up(url, file):
    if url.startswith("sqlite"):
        copy_sqlite(url.removeprefix("sqlite:///"), file)
    else:
        subprocess.run([program("pg_dump"), "--format=custom", f"--file={file}", url], check=True)


def restore(url, file):
    if url.startswith("sqlite"):
        copy_sqlite(file, url.removeprefix("sqlite:///"))
    else:
        subprocess.run([program("pg_restore"), "--clean", "--single-transaction", f"--dbname={url}", file], check=True)


def test_a_restore_does_not_repeat_the_job_that_was_on_its_way_in_the_backup(tmp_path, database_url, redis_server):
    with needs_installing(), Cluster(tmp_path, database_url, redis_server.url) as cluster:
        namespace, redis = cluster.settings["namespace"], redis_server.client()
        cluster.apply({"work": single(run=witnessed())})
        scheduler, worker = cluster.scheduler(), cluster.worker("a", "--jobnets=1")
        done = cluster.run("work")
        with frozen(*children(worker.pid)):
            sent, waiting = cluster.client.submit_many("work", [{}, {}])
            until(lambda: redis.hlen(f"{namespace}:orders"), what="an order is out")
            back_up(database_url, tmp_path / "backup")
        forgotten = cluster.run("work")

        for process in (worker, scheduler):
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0
        restore(database_url, tmp_path / "backup")
        redis.delete(*redis.scan_iter(f"{namespace}:*"))
        cluster.scheduler()
        cluster.client.cancel(waiting.id)
        cluster.reaches(waiting, "cancelled")
        cluster.start("worker", "--node=a", "--jobnets=1")

        after = cluster.run("work")
        assert {run.id: (run.state, run.jobs["main"].state) for run in cluster.client.runs() if run.started_at} == {
            done.id: ("finished", "finished"),
            sent.id: ("error", "unknown"),
            after.id: ("finished", "finished"),
        }
        assert starts(cluster) == [run.id for run in (done, sent, waiting, forgotten, after)]
