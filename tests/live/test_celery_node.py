"""A real `celery worker --jobnets N`, with a broker of its own."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer.main
from celery import Celery
from kombu import pools

from jobnet import cli
from jobnet_worker.celery_node.flags import OPTIONS
from tests.chaos.processes import children, command, is_alive, send
from tests.faults.scenes import noted_pids, single, sleepers
from tests.harness.cluster import Cluster, gate
from tests.harness.servers import RedisServer
from tests.harness.waiting import until

CELERY = (sys.executable, "-m", "celery", "--app=fleet")
QUICKLY = ("--without-mingle", "--without-gossip", "--concurrency=1")


class Fleet:
    """Each test has a node, a queue and jobnets of its own name."""

    def __init__(self, cluster, broker, app, name):
        self.cluster, self.broker, self.app, self.name = cluster, broker, app, name
        self.client, self.hostname = cluster.client, f"celery@{name}"
        self.inspect = app.control.inspect([self.hostname], timeout=60)
        self.results = []

    def start(self, *flags, **options):
        own = f"--hostname={self.hostname}", f"--queues={self.name}", *QUICKLY
        return self.cluster.start("worker", *own, *flags, command=CELERY, **options)

    def node(self, *flags, **options):
        worker = self.cluster.said(self.start("--jobnets=2", *flags, **options), f"Node {self.name} is up")
        until(lambda: self.cluster.node_states().get(self.name) == "up")
        return worker

    def submit(self, **job):
        self.cluster.apply({self.name: single("allow", **job) | {"agent": self.name}})
        return self.client.submit(self.name)

    def running(self, **job):
        return self.cluster.reaches(self.submit(**job), "running", job="main")

    def delay(self, gate=None):
        result = self.app.send_task("fleet.hold", [gate], queue=self.name)
        self.results.append(result)
        until(lambda: not gate or (self.cluster.folder / f"{gate}.waiting").exists(), what="the task runs")
        return result


@pytest.fixture(scope="module")
def shared(tmp_path_factory, postgres, redis_server):
    with (
        RedisServer() as broker,
        Cluster(tmp_path_factory.mktemp("fleet"), postgres.new_database(), redis_server.url) as cluster,
    ):
        url = f"redis+socket://{broker.socket}"
        cluster.env |= {"PYTHONPATH": str(Path(__file__).with_name("apps")), "FLEET_BROKER": url}
        cluster.scheduler()
        yield cluster, broker, url


@pytest.fixture
def fleet(shared):
    cluster, broker, url = shared
    before = len(cluster.processes)
    with Celery(broker=url, backend=url, set_as_current=False) as app:
        yield (made := Fleet(cluster, broker, app, f"n{before}"))
    for result in made.results:
        result.backend = None  # Else it unsubscribes when it is collected, in a later test, with the broker gone.
    pools.reset()  # Its connections outlive the app, and a test may have restarted the broker.
    for process in cluster.processes[before:]:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def node_pid(pid):
    [found] = [each for each in children(pid) if b"jobnet_worker.main" in command(each)]
    return found


@pytest.mark.parametrize("pool", ["prefork", "threads", "solo"])
def test_it_runs_both_kinds_of_work_and_a_warm_shutdown_drains_both(fleet, pool):
    cluster, name = fleet.cluster, fleet.name
    worker = fleet.node(f"--pool={pool}")
    assert fleet.delay().get(60) == {"is_job": False, "has_url": True}
    task = fleet.delay(f"{name}-task")
    # The app's own pool is full, and with `solo` its event loop stands still.
    assert cluster.reaches(fleet.submit(task="fleet.hold"), "finished").jobs["main"].outputs == {
        "is_job": "true",
        "has_url": "false",
    }
    assert (cluster.folder / "ready").read_text().split()[-1] == str(worker.pid)
    run = fleet.running(run=gate(f"{name}-job"))

    worker.terminate()
    until(lambda: cluster.node_states()[name] != "up")
    worker.terminate()  # Celery ignores a second one.
    later = fleet.submit(run="true")
    cluster.open(f"{name}-task")
    assert task.get(60) and worker.poll() is None and fleet.client.show(run.id).state == "running"
    cluster.open(f"{name}-job")
    assert worker.wait(60) == 0 and "Traceback" not in worker.log.read_text()
    assert [fleet.client.show(each.id).state for each in (run, later)] == ["finished", "waiting"]
    until(lambda: cluster.node_states()[name] == "down")


@pytest.mark.parametrize("pool", ["prefork", "threads", "solo"])
def test_a_cold_shutdown_cancels_jobs_and_kill_leaves_no_process(fleet, pool):
    cluster, name = fleet.cluster, fleet.name
    worker = fleet.node(f"--pool={pool}")
    run = fleet.submit(run=sleepers(f"{name}-killed"))
    pids = [*noted_pids(cluster, f"{name}-killed", 3), node_pid(worker.pid)]
    worker.kill()
    until(lambda: not any(map(is_alive, pids)), what="no process of the node is left")

    worker = fleet.node(f"--pool={pool}")
    assert cluster.reaches(run, "error").jobs["main"].state == "unknown"
    run = fleet.submit(run=sleepers(f"{name}-cold"))
    pids = noted_pids(cluster, f"{name}-cold", 3)
    worker.send_signal(signal.SIGQUIT)
    worker.wait(60)
    assert cluster.reaches(run, "cancelled").jobs["main"].attempts == 1 and not any(map(is_alive, pids))


def test_the_lock_that_a_killed_attempt_left_does_not_stop_its_own_retry(fleet):
    worker = fleet.node()
    run = fleet.submit(task="fleet.alone", args=[fleet.name], idempotent=True, retries=1, retry_delay="0s")
    until((fleet.cluster.folder / f"{fleet.name}.waiting").exists)
    node = node_pid(worker.pid)
    os.killpg(worker.pid, signal.SIGKILL)
    until(lambda: not is_alive(node))
    fleet.node()
    fleet.cluster.open(fleet.name)
    assert [each.state for each in fleet.client.wait(run.id, 60).jobs["main"].history] == ["unknown", "finished"]


def test_a_task_that_a_node_sends_to_its_own_worker_is_revoked_with_its_job(fleet):
    fleet.node()
    run = fleet.submit(task="fleet.hold", args=[fleet.name], send={"queue": fleet.name})
    until((fleet.cluster.folder / f"{fleet.name}.waiting").exists)
    fleet.client.cancel(run.id)
    fleet.cluster.reaches(run, "cancelled")
    assert fleet.delay().get(60), "The pool's one process is free again."


def test_a_soft_shutdown_gives_jobs_its_time_too(fleet):
    worker = fleet.node(env={"FLEET_SOFT": "600"})
    run = fleet.running(run=gate(fleet.name))
    worker.send_signal(signal.SIGQUIT)
    fleet.cluster.said(worker, "Draining")
    fleet.cluster.open(fleet.name)
    worker.wait(60)
    assert fleet.client.show(run.id).state == "finished"


def test_it_is_one_worker_to_inspect_and_to_flowers_events(fleet):
    worker, events = fleet.node("--jobnet-autoscale=2,1", "--heartbeat-interval=1"), []
    task = fleet.delay(f"{fleet.name}-task")
    with fleet.app.connection() as connection:
        receiver = fleet.app.events.Receiver(connection, {"*": events.append})
        heard = receiver.itercapture(timeout=60)
        next(heard)
        fleet.app.control.enable_events(destination=[fleet.hostname], reply=True, timeout=60)
        run = fleet.running(run=gate("never"))

        own, job = fleet.inspect.active()[fleet.hostname]
        assert (own["id"], job["name"]) == (task.id, f"default/{fleet.name}/main")
        assert fleet.inspect.query_task(own["id"], job["id"])[fleet.hostname].keys() == {own["id"], job["id"]}
        assert fleet.inspect.registered()[fleet.hostname] == ["fleet.alone", "fleet.hold", "jobnet.job"]
        stats = fleet.inspect.stats()[fleet.hostname]
        assert stats["total"] == {"fleet.hold": 1, "jobnet.job": 1} and stats["pool"]["max-concurrency"] == 1
        assert (stats["jobnet"]["node"], stats["jobnet"]["autoscaler"]["max"]) == (fleet.name, 2)
        next(_ for _ in heard if events[-1].get("active") == 2)

        fleet.app.control.revoke(job["id"], terminate=True, destination=[fleet.hostname])
        fleet.cluster.reaches(run, "cancelled")
        next(_ for _ in heard if any(each["type"] == "task-failed" for each in events))
    told = [(each["type"], each["hostname"]) for each in events if each.get("uuid") == job["id"]]
    assert told == [(f"task-{what}", fleet.hostname) for what in ("received", "started", "failed")]
    fleet.cluster.open(f"{fleet.name}-task")
    assert task.get(60)
    fleet.app.control.shutdown(destination=[fleet.hostname])
    assert worker.wait(60) == 0


def test_jobs_go_on_while_the_broker_is_away_and_the_worker_still_drains(fleet):
    worker = fleet.node()
    run = fleet.running(run=gate(fleet.name))
    fleet.broker.process.kill()
    fleet.broker.process.wait()
    try:
        fleet.cluster.reaches(fleet.submit(run="true"), "finished")
        worker.terminate()
        fleet.cluster.said(worker, "Draining")
        fleet.cluster.open(fleet.name)
        worker.wait(60)
        assert fleet.client.show(run.id).state == "finished"
        fleet.node()
        fleet.cluster.reaches(fleet.submit(run="true"), "finished")
    finally:
        fleet.broker.start()
    assert fleet.delay().get(60)


def test_the_worker_stops_if_its_node_is_killed(fleet):
    worker = fleet.node()
    send(signal.SIGKILL, node_pid(worker.pid))
    assert worker.wait(60) == 1 and "its node has ended" in worker.log.read_text()


def test_celery_multi(fleet):
    cluster, names = fleet.cluster, [f"w{number}.{fleet.name}" for number in (1, 2)]

    def multi(verb):
        files = "--pidfile=%n.pid", "--logfile=%n%I.log", f"--hostname={fleet.name}"
        flags = "--app=fleet", *QUICKLY, "--jobnets=1", "--jobnets:w2=3", "--group=many"
        line = sys.executable, "-m", "celery", "multi", verb, "w1", "w2", *files, *flags
        subprocess.run(line, cwd=cluster.folder, env=cluster.env, check=True, timeout=120, capture_output=True)

    multi("start")
    try:
        until(lambda: all(cluster.node_states().get(name) == "up" for name in names))
        assert [node.jobnets for node in fleet.client.nodes() if node.name in names] == [1, 3]
        cluster.apply({"many": single(task="fleet.hold") | {"agent": "many"}})
        assert cluster.run("many").state == "finished"
        assert f"Node {names[0]} is up" in (cluster.folder / "w1.log").read_text()
    finally:
        multi("stopwait")
    until(lambda: {cluster.node_states()[name] for name in names} == {"down"})


def test_without_the_flag_it_is_an_ordinary_worker(fleet):
    worker = fleet.start()
    assert fleet.delay().get(60) and fleet.inspect.registered()[fleet.hostname] == ["fleet.alone", "fleet.hold"]
    assert fleet.name not in fleet.cluster.node_states()
    fleet.cluster.stop(worker)


@pytest.mark.parametrize(
    ("flags", "env", "code", "said"),
    [
        (["--group=gpu"], {}, 2, "--group is for a node, so it needs --jobnets"),
        (["--jobnets=1", "--jobs=lots"], {}, 2, "lots"),
        (["--jobnets=1"], {"JOBNET_REDIS_URL": "unix:///no/such/socket"}, 1, "Cannot use Redis"),
    ],
)
def test_a_node_that_cannot_start_ends_the_worker(fleet, flags, env, code, said):
    worker = fleet.start(*flags, env=env)
    assert worker.wait(60) == code and said in worker.log.read_text() and "Traceback" not in worker.log.read_text()


def test_too_old_a_celery_is_refused_at_the_start(fleet, tmp_path):
    (tmp_path / "celery.py").write_text("VERSION, __version__ = (4, 4, 7), '4.4.7'")
    (python := tmp_path / "python").write_text(f'#!/bin/sh\nPYTHONPATH={tmp_path} exec {sys.executable} "$@"')
    python.chmod(0o755)
    said = fleet.cluster.cli("worker", f"--node={fleet.name}", "--app=fleet", f"--python={python}", code=2).stderr
    assert "it has Celery 4.4.7, and jobnet needs" in said


def test_it_takes_each_flag_of_jobnet_worker():
    ours = {each.opts[0] for each in typer.main.get_command(cli.app).commands["worker"].params}
    celerys = {"--app", "--autoscale"}
    assert {each.opts[0] for each in OPTIONS} == {f"--jobnet-{each[2:]}" if each in celerys else each for each in ours}
