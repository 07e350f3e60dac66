"""A small file system that fills up, in a mount namespace of the test's own."""

import json
import shutil
import sqlite3
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.conftest import needs_installing
from tests.faults.scenes import single, starts
from tests.harness.cluster import JOBNET, Cluster, gate, witnessed
from tests.harness.servers import NotInstalled, program
from tests.harness.waiting import until


class SmallDisk:
    def __init__(self, path, holder, workdir):
        self.path = path
        self.from_outside = Path(f"/proc/{holder.pid}/root{path}")
        enter = (program("nsenter"), f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials")
        self._enter = enter
        self.command = (*enter, "env", "-C", str(workdir), JOBNET)

    def fill(self):
        with suppress(OSError), open(self.from_outside / "filler", "ab", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        assert shutil.disk_usage(self.from_outside).free == 0

    def mount(self, *arguments):
        subprocess.run([*self._enter, "mount", *map(str, arguments)], check=True)

    def free(self):
        (self.from_outside / "filler").unlink()


@pytest.fixture
def disk(tmp_path):
    path = tmp_path / "disk"
    path.mkdir()
    script = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && read _'
    with needs_installing():
        command = [program("unshare"), "--map-root-user", "--mount", "sh", "-c", script, path]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
            if not holder.stdout.readline():
                raise NotInstalled("this user may not make a mount namespace")
            yield SmallDisk(path, holder, tmp_path)


def test_a_worker_on_a_full_disk_keeps_results_true_and_says_why_it_starts_nothing(cluster, disk):
    cluster.apply({"work": single(run=witnessed(f"{gate()}; seq 20000"))})
    scheduler = cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=1", command=disk.command, env={"JOBNET_HOME": str(disk.path)})
    running = cluster.reaches(cluster.client.submit("work"), "running", job="main")
    disk.fill()
    cluster.open()
    cluster.reaches(running, "finished")
    assert cluster.client.logs(running.id)[0].text.endswith("\n20000\n")
    cluster.said(worker, "No space left on device")

    until(lambda: not list(disk.from_outside.glob("nodes/*/a/attempts/*")), what="the note is dropped")
    disk.fill()
    waiting = cluster.client.submit("work")
    until(lambda: cluster.node_states() == {"a": "down"})
    [node] = cluster.client.nodes()
    assert "cannot write to its state folder" in node.problem and "No space left on device" in node.problem
    assert cluster.client.status().notes == [f"Node a takes no work. {node.problem}"]
    health = cluster.start("health", "--node=a", command=disk.command, env={"JOBNET_HOME": str(disk.path)})
    assert health.wait(60) == 1 and node.problem in health.log.read_text()

    disk.free()
    assert cluster.client.wait(waiting.id, 60).state == "finished" and starts(cluster) == [running.id, waiting.id]
    assert cluster.node_states() == {"a": "up"} and cluster.client.nodes()[0].problem is None
    assert "Traceback" not in worker.log.read_text() + scheduler.log.read_text()


@pytest.mark.parametrize("folder", ["JOBNET_HOME", "TMPDIR"])
def test_a_node_whose_disk_fills_gives_its_work_to_the_other(cluster, disk, folder):
    cluster.apply({"work": single("allow", run=witnessed("cat"), stdin="some input")})
    cluster.scheduler()
    cluster.worker("a", "--jobs=4", "--priority=16", command=disk.command, env={folder: str(disk.path)})
    cluster.worker("b", "--jobs=2")
    disk.fill()
    runs = [cluster.client.wait(run.id, 60) for run in cluster.client.submit_many("work", [{}] * 30)]
    assert {(run.state, run.jobs["main"].node, run.jobs["main"].attempts) for run in runs} == {("finished", "b", 1)}
    assert sorted(starts(cluster)) == sorted(run.id for run in runs)
    assert "No space left on device" in cluster.client.nodes()[0].problem


def test_a_result_that_a_full_disk_has_no_room_for_outlasts_a_redis_flush(cluster, disk, redis_server):
    cluster.apply({"work": single(run=f"{gate()}; seq 20000")})
    scheduler = cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=1", command=disk.command, env={"JOBNET_HOME": str(disk.path)})
    run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
    scheduler.terminate()
    scheduler.wait()
    disk.fill()
    cluster.open()
    cluster.said(worker, "No space left on device")
    until(lambda: any("finished" in note.read_text() for note in disk.from_outside.glob("nodes/*/a/attempts/*")))
    worker.kill()
    with redis_server.client() as client:
        client.delete(*client.keys(f"{cluster.settings['namespace']}:*"))
    cluster.start("scheduler")
    cluster.start("worker", "--node=a", command=disk.command, env={"JOBNET_HOME": str(disk.path)})
    assert cluster.client.wait(run.id, 60).state == "finished"


def test_a_job_waits_out_a_full_temporary_folder(cluster, disk):
    cluster.apply({"work": single(run=witnessed("cat"), stdin="some input")})
    cluster.scheduler()
    cluster.worker("a", "--jobnets=1", command=disk.command, env={"TMPDIR": str(disk.path)})
    before = cluster.run("work")
    disk.fill()
    after = cluster.client.submit("work")
    until(lambda: "No space left on device" in (cluster.client.nodes()[0].problem or ""))
    disk.free()
    assert cluster.client.wait(after.id, 60).jobs["main"].attempts == 1
    assert cluster.client.logs(after.id)[0].text == "some input"
    assert starts(cluster) == [before.id, after.id]
    assert list(disk.from_outside.glob("jobnet-*")) == []


def test_a_job_whose_temporary_folder_turns_read_only_keeps_its_outcome(cluster, disk):
    cluster.apply({"work": single(run=witnessed(gate()), retries=1, retry_delay="0s")})
    cluster.scheduler()
    cluster.worker("a", "--jobnets=1", command=disk.command, env={"TMPDIR": str(disk.path)})
    run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
    disk.mount("-o", "remount,bind,ro", disk.path)
    cluster.open()
    assert cluster.reaches(run, "finished").jobs["main"].attempts == 1 and starts(cluster) == [run.id]


def test_a_node_whose_state_folder_turns_read_only_goes_on_beating_for_its_running_job(
    tmp_path, postgres, redis_server, disk
):
    with Cluster(tmp_path, postgres.new_database(), redis_server.url, node_lease="4s") as cluster:
        cluster.apply({"work": single(run=witnessed(gate()))})
        cluster.scheduler()
        home = {"command": disk.command, "env": {"JOBNET_HOME": str(disk.path)}}
        worker = cluster.worker("a", "--jobnets=2", **home)
        run = cluster.reaches(cluster.client.submit("work"), "running", job="main")
        # Files that are open for writing would keep the disk itself from being mounted again.
        disk.mount("--bind", "-o", "ro", disk.path / "nodes", disk.path / "nodes")
        until(lambda: "Read-only file system" in (cluster.client.nodes()[0].problem or ""))
        since = time.monotonic()
        until(lambda: time.monotonic() > since + 4 or cluster.client.show(run.id).ended_at, what="the lease has passed")
        health = cluster.start("health", "--node=a", **home)
        assert health.wait(60) == 1 and "cannot write to its state folder" in health.log.read_text()
        cluster.open()
        assert cluster.client.wait(run.id, 60).state == "finished"
        assert "The heartbeat fails" not in worker.log.read_text()


def test_sqlite_on_a_full_disk_refuses_clearly_and_loses_nothing(tmp_path, redis_server, disk):
    with Cluster(tmp_path, f"sqlite:///{disk.path}/jobnet.db", redis_server.url) as cluster:

        def cli(*arguments, code=0):
            process = cluster.start(*arguments, command=disk.command)
            assert process.wait(60) == code, process.log.read_text()
            return process.log.read_text()

        (tmp_path / "jobs.json").write_text(json.dumps({"jobnets": {"work": single(run=witnessed(gate()))}}))
        scheduler = cluster.scheduler(command=disk.command)
        cluster.start("worker", "--node=a", "--jobnets=1")
        cli("apply", "jobs.json")
        first = json.loads(cli("submit", "work", "--json"))["id"]
        until(lambda: starts(cluster))
        disk.fill()
        cluster.said(scheduler, "database or disk is full")
        cluster.open()
        refusal = cli("submit", "work", code=1)
        assert "database or disk is full" in refusal and len(refusal.splitlines()) == 1
        until(lambda: cluster.witness("end"))

        disk.free()
        second = json.loads(cli("submit", "work", "--wait", "--json"))["id"]
        runs = json.loads(cli("runs", "--json"))
        assert [(run["id"], run["state"]) for run in runs] == [(second, "finished"), (first, "finished")]
        assert starts(cluster) == [first, second]
        assert "Traceback" not in scheduler.log.read_text()
        scheduler.terminate()
        scheduler.wait()
    copy = shutil.copytree(disk.from_outside, tmp_path / "copy")
    assert sqlite3.connect(copy / "jobnet.db").execute("PRAGMA integrity_check").fetchall() == [("ok",)]
