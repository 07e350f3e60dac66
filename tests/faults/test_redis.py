"""Doubled messages, a Redis that forgets or fails over, and one that two clusters try to share."""

from contextlib import ExitStack

import pytest
import redis

from jobnet_worker.protocol.address import Address
from jobnet_worker.protocol.election import Deposed
from jobnet_worker.protocol.leader_side import Effects, LeaderSide
from tests.chaos.faults import frozen
from tests.chaos.processes import children
from tests.conftest import needs_installing
from tests.faults.scenes import single, starts
from tests.harness.cluster import Cluster, gate, node_of, witnessed
from tests.harness.servers import RedisServer, free_port
from tests.harness.waiting import until


def test_a_message_that_is_delivered_twice_runs_once(cluster, redis_server):
    cluster.apply({"work": single(run=witnessed("sleep 0.2"))})
    cluster.scheduler()
    worker = cluster.worker("a", "--jobnets=2")
    push = f"RPUSH {cluster.settings['namespace']}:queue:a "
    with (
        redis.Redis.from_url(redis_server.url, socket_timeout=60).monitor() as commands,
        frozen(*children(node_of(worker))),
    ):
        # Nobody claims the order, so the leader sends it again. Each pool process then holds a copy.
        run = cluster.client.submit("work")
        for _ in range(2):
            until(lambda: commands.next_command()["command"].startswith(push), every=0, what="the order is sent")
    assert cluster.reaches(run, "finished").jobs["main"].attempts == 1
    after = cluster.run("work")
    assert starts(cluster) == [run.id, after.id]


def test_queued_jobs_run_once_after_redis_restarts_empty(tmp_path, postgres):
    with RedisServer() as server, Cluster(tmp_path, postgres.new_database(), server.url) as cluster:
        cluster.apply({"work": single(run=witnessed())})
        cluster.scheduler()
        worker = cluster.worker("a", "--jobnets=1")
        with frozen(*children(node_of(worker))):
            runs = cluster.client.submit_many("work", [{}, {}])
            until(lambda: server.client().hlen(f"{cluster.settings['namespace']}:orders"), what="an order is out")
            server.stop()
            server.start()
        assert [cluster.client.wait(run.id, 60).state for run in runs] == ["finished"] * 2
        assert starts(cluster) == [run.id for run in runs]


def test_running_jobs_outlast_a_redis_restart_on_a_pool_that_grows_and_shrinks(tmp_path, postgres):
    with RedisServer() as server, Cluster(tmp_path, postgres.new_database(), server.url, shrink_after="1s") as cluster:
        cluster.apply({"long": single("allow", run=witnessed(gate())), "short": single(run="true")})
        cluster.scheduler()
        worker = cluster.worker("a", "--jobnets=3", "--autoscale=3,1")
        runs = cluster.client.submit_many("long", [{}, {}])
        until(lambda: len(starts(cluster)) == 2)
        server.stop()
        server.start()
        assert cluster.run("short").state == "finished"
        until(lambda: len(children(node_of(worker))) <= 2, what="the pool has shrunk")
        assert cluster.run("short").state == "finished"
        cluster.open()
        assert [cluster.client.wait(run.id, 60).state for run in runs] == ["finished"] * 2


def test_a_second_database_on_one_namespace_is_refused(cluster, postgres):
    cluster.scheduler()
    other = {"JOBNET_DATABASE_URL": postgres.new_database()}
    assert "belongs to another database" in cluster.cli("scheduler", env=other, code=1).stderr
    cluster.scheduler(env=other | {"JOBNET_NAMESPACE": f"{cluster.settings['namespace']}-other"})


def test_a_sentinel_failover_loses_nothing(tmp_path, postgres):
    ports = [free_port() for _ in range(3)]
    with needs_installing(), ExitStack() as stack:
        master = stack.enter_context(RedisServer("--repl-diskless-sync-delay", "0", port=ports[0]))
        replica = stack.enter_context(RedisServer("--replicaof", "127.0.0.1", str(ports[0]), port=ports[1]))
        until(lambda: replica.client().info()["master_link_status"] == "up", what="the replica follows")
        settings = tmp_path / "sentinel.conf"
        settings.write_text(
            f"sentinel monitor main 127.0.0.1 {ports[0]} 1\n"
            "sentinel down-after-milliseconds main 2000\nsentinel failover-timeout main 5000\n"
        )
        sentinel = RedisServer("--sentinel", port=ports[2])
        sentinel.command.insert(1, str(settings))
        stack.enter_context(sentinel)
        until(lambda: sentinel.client().sentinel_slaves("main"), what="the sentinel knows the replica")
        cluster = Cluster(tmp_path, postgres.new_database(), f"sentinel://127.0.0.1:{ports[2]}/main")
        stack.enter_context(cluster)
        cluster.apply({"work": single(run=witnessed(gate()))})
        cluster.scheduler()
        cluster.worker("a", "--jobnets=2")
        runs = cluster.client.submit_many("work", [{}, {}])
        cluster.reaches(runs[0], "running", job="main")

        master.stop()
        runs.append(cluster.client.submit("work"))
        cluster.open()
        assert [cluster.client.wait(run.id, 90).state for run in runs] == ["finished"] * 3
        assert starts(cluster) == [run.id for run in runs]
        assert replica.client().info()["role"] == "master"


def test_a_snapshot_that_is_reloaded_in_the_same_process_starts_nothing_twice(tmp_path, postgres):
    with (
        RedisServer("--enable-debug-command", "local") as server,
        Cluster(tmp_path, postgres.new_database(), server.url) as cluster,
        server.client() as client,
    ):
        cluster.apply({"work": single("allow", run=witnessed())})
        scheduler, prefix = cluster.scheduler(), cluster.settings["namespace"]
        worker = cluster.worker("a", "--jobnets=2")
        with frozen(*children(node_of(worker))):
            runs = cluster.client.submit_many("work", [{}, {}])
            until(lambda: client.llen(f"{prefix}:queue:a") == 2, what="the orders are sent again")
            client.save()
        assert [cluster.client.wait(run.id, 60).state for run in runs] == ["finished"] * 2
        until(lambda: not list(tmp_path.rglob("attempts/*")), what="the entries are dropped")
        with frozen(scheduler.pid, node_of(worker)):
            client.execute_command("DEBUG", "RELOAD", "NOSAVE")
            assert client.hlen(f"{prefix}:orders") == 2
            until(lambda: not client.llen(f"{prefix}:queue:a"), what="the slots have tried the old orders")
        cluster.said(scheduler, "No longer leading")
        runs.append(cluster.run("work"))
        assert sorted(starts(cluster)) == sorted(run.id for run in runs)


def test_a_life_passes_to_a_standby_that_has_watched_it_and_ends_with_a_reload():
    with RedisServer("--enable-debug-command", "local") as server, server.client() as client:
        first, standby, newcomer = (LeaderSide(Address(server.url, "x").connect(), "x") for _ in range(3))
        assert first.election.acquire(60)
        for _ in range(3):
            first.reset([], 0)
            assert not standby.election.acquire(60)
        first.election.resign()
        assert standby.election.acquire(60) and standby.election.life == first.election.life

        # The snapshot has the leader's last write, so that only the WATCH can tell that a claim is lost.
        standby.reset([], 0)
        client.save()
        client.sadd("x:taken", "claimed")
        client.execute_command("DEBUG", "RELOAD", "NOSAVE")
        with pytest.raises(Deposed):
            standby.write(Effects(withdrawals=["claimed"]))
        standby.election.resign()
        assert standby.election.acquire(60) and standby.election.life != first.election.life

        standby.election.resign()
        assert newcomer.election.acquire(60) and newcomer.election.life != standby.election.life


def test_no_script_calls_info(cluster, redis_server):
    """Redis Enterprise would refuse it."""
    cluster.apply({"work": single(run="true")})
    with redis.Redis.from_url(redis_server.url, socket_timeout=60).monitor() as commands:
        cluster.scheduler()
        cluster.worker("a")
        cluster.run("work")
        in_scripts = set()
        while "SREM" not in in_scripts or "SADD" not in in_scripts:
            if (seen := commands.next_command())["client_type"] == "lua":
                in_scripts.add(seen["command"].split()[0])
    assert "INFO" not in in_scripts
