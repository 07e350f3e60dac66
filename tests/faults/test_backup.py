"""A database that is restored stands still, and after `jobnet recover` runs nothing twice."""

import subprocess

import pytest

from tests.chaos.faults import frozen
from tests.chaos.processes import children
from tests.conftest import needs_installing
from tests.faults.scenes import starts
from tests.faults.standstills import JOBNETS, STANDS_STILL, TICK, goes_on, in_doubt, submit_unheard, terms, twice
from tests.harness.backups import back_up, restore
from tests.harness.cluster import Cluster, node_of
from tests.harness.servers import RedisServer
from tests.harness.waiting import until
from tests.web.webhook import Webhook


@pytest.fixture
def hook():
    with needs_installing(), Webhook() as made:
        yield made


def test_a_restore_with_everything_up(tmp_path, postgres, redis_server, hook):
    database_url = postgres.new_database()
    with Cluster(tmp_path, database_url, redis_server.url) as cluster:
        cluster.apply(JOBNETS | {"tick": TICK})
        scheduler = cluster.start("scheduler")
        cluster.worker("a", "--jobnets=3")
        cluster.run("broken")
        active, waiting = cluster.client.submit_many("locked", [{}, {}])
        cluster.reaches(active, "running", job="main")
        backup = back_up(database_url, tmp_path / "backup")
        cluster.open()
        cluster.reaches(waiting, "finished")
        goes_on(cluster)

        restore(database_url, backup, "--clean")
        cluster.said(scheduler, STANDS_STILL)
        led, fresh = terms(scheduler), submit_unheard(cluster, hook)
        assert {active.id, waiting.id} <= {run["id"] for run in cluster.json("recover")["runs"]}
        assert terms(scheduler) == led and fresh.id not in starts(cluster) and not hook.calls
        cluster.cli("recover", "--resume")
        cluster.reaches(fresh, "finished")
        until(lambda: hook.messages, what="the alert is sent")
        assert cluster.client.show(active.id).jobs["main"].state == "unknown" and waiting.id in in_doubt(cluster)
        cluster.cli("cancel", "--reason=in_doubt")
        until(lambda: not in_doubt(cluster))
        goes_on(cluster)
        assert twice(cluster) == []


def test_a_restore_with_a_new_redis_and_new_workers_and_then_a_planned_move(tmp_path, postgres, redis_server, hook):
    def elsewhere(name, backup, redis):
        url = restore(postgres.new_database(superuser=False), backup, "--no-owner")
        return Cluster(tmp_path, url, redis.url, home=str(tmp_path / name))

    with Cluster(tmp_path, postgres.new_database(), redis_server.url) as lost:
        lost.apply(JOBNETS)
        lost.start("scheduler")
        worker = lost.worker("a", "--jobnets=1")
        lost.run("broken")
        lost.open()
        with frozen(*children(node_of(worker))):
            sent, waiting = lost.client.submit_many("locked", [{}, {}])
            until(lambda: redis_server.client().hlen(f"{lost.settings['namespace']}:orders"), what="an order is out")
            backup = back_up(lost.settings["database_url"], tmp_path / "backup")
        lost.reaches(waiting, "finished")

    with RedisServer() as redis, elsewhere("restored", backup, redis) as cluster:
        scheduler, worker = cluster.start("scheduler"), cluster.start("worker", "--node=a", "--jobnets=1")
        cluster.said(scheduler, STANDS_STILL)
        cluster.said(worker, "is up")
        fresh = submit_unheard(cluster, hook)
        assert "Nothing tells how much has happened since" in cluster.cli("recover").stdout
        assert not terms(scheduler) and starts(cluster) == [sent.id, waiting.id] and not hook.calls
        cluster.cli("recover", "--resume")
        cluster.reaches(fresh, "finished")
        assert cluster.client.show(sent.id).jobs["main"].state == "unknown" and in_doubt(cluster) == {waiting.id}
        cluster.cli("done", waiting.id)
        until(lambda: not in_doubt(cluster))

        cluster.stop(worker, scheduler)
        moved = cluster.client.submit("locked")
        backup = back_up(cluster.settings["database_url"], tmp_path / "backup")

    with RedisServer() as redis, elsewhere("moved", backup, redis) as cluster:
        scheduler, worker = cluster.start("scheduler"), cluster.start("worker", "--node=a", "--jobnets=1")
        cluster.said(scheduler, STANDS_STILL)
        cluster.said(worker, "is up")
        assert not terms(scheduler) and moved.id not in starts(cluster)
        cluster.cli("recover", "--resume", "--nothing-ran")
        cluster.reaches(moved, "finished")
        assert starts(cluster) == [run.id for run in (sent, waiting, fresh, moved)]


def up(cluster):
    return cluster.said(cluster.start("up", "--port", "0"), "Console: ")


def test_under_up_a_restore_and_a_copied_home_stand_still(tmp_path, hook):
    home = tmp_path / "home"
    url = f"sqlite:///{home / 'jobnet.db'}"
    with Cluster(tmp_path) as cluster:
        cluster.apply(JOBNETS)
        broken = cluster.client.submit("broken")
        process = up(cluster)
        cluster.reaches(broken, "error")
        cluster.stop(process)
        # No node is up in this backup, and Redis forgets all, so only the state folder can tell.
        ran = cluster.client.submit("work")
        backup = back_up(url, tmp_path / "backup")
        process = up(cluster)
        cluster.reaches(ran, "finished")
        cluster.stop(process)
        # To open the file in this process would drop the locks that its client holds on it.
        subprocess.run(["cp", "-a", home, tmp_path / "copy"], check=True)

        restore(url, backup)
        cluster.client.channel_set("ops", hook.url)
        assert "has gone back" in cluster.cli("recover").stdout
        process = cluster.said(up(cluster), STANDS_STILL)
        fresh = submit_unheard(cluster, hook)
        assert not terms(process) and starts(cluster) == [ran.id] and not hook.calls
        cluster.cli("recover", "--resume")
        cluster.reaches(fresh, "finished")
        until(lambda: hook.messages, what="the alert is sent")
        assert in_doubt(cluster) == {ran.id}
        cluster.stop(process)

    with Cluster(tmp_path, home=str(tmp_path / "copy")) as copy:
        process = copy.said(up(copy), STANDS_STILL)
        unwanted = submit_unheard(copy, hook)
        assert not terms(process)
        copy.cli("recover", "--as-copy")
        copy.cli("tenant", "resume", "default")
        own = copy.run("work")
        assert copy.client.show(unwanted.id).state == "cancelled"
        assert starts(copy) == [ran.id, fresh.id, own.id] and hook.calls == 1
        copy.stop(process)
