"""PostgreSQL crashes and fails over. Only a failover that has lost work needs a person."""

from contextlib import ExitStack

import pytest

from tests.conftest import needs_installing
from tests.deploy.watching import value_in
from tests.faults.scenes import starts
from tests.faults.standstills import (
    JOBNETS,
    STANDS_STILL,
    TICK,
    goes_on,
    in_doubt,
    load,
    on_either,
    submit_unheard,
    terms,
    twice,
)
from tests.harness.cluster import Cluster, most_at_once
from tests.harness.pgbouncer import PgBouncer
from tests.harness.servers import PostgresServer, RedisServer
from tests.harness.waiting import until
from tests.web.site import Site
from tests.web.webhook import Webhook


@pytest.fixture
def enter():
    with ExitStack() as stack:
        stack.enter_context(needs_installing())
        yield stack.enter_context


def test_a_replica_that_was_held_back_stands_still_and_resumes_once_the_lost_job_has_ended(
    tmp_path, redis_server, enter
):
    primary, hook = enter(PostgresServer()), enter(Webhook())
    url = primary.new_database(superuser=False)
    replica = enter(primary.copy(streaming=True))
    cluster = enter(Cluster(tmp_path, on_either(url, primary, replica), redis_server.url))
    cluster.apply(JOBNETS | {"tick": TICK})
    schedulers = cluster.start("scheduler"), cluster.start("scheduler")
    cluster.worker("a", "--jobnets=4")
    site = Site(cluster)
    cluster.run("broken")
    first, long, third = cluster.client.submit_many("locked", [{"gate": "first"}, {}, {}])
    with load(cluster):
        cluster.reaches(first, "running", job="main")
        replica.catch_up(primary)
        replica.hold_back()
        cluster.open("first")
        until(lambda: long.id in starts(cluster), what="the long job has started")
        goes_on(cluster)
        primary.stop()
        replica.promote()
    for each in schedulers:
        cluster.said(each, STANDS_STILL)

    led, fresh = terms(*schedulers), submit_unheard(cluster, hook)
    with site.http(site.root_token) as http, site.browse(site.root_token) as browser:
        assert value_in(http.get("/metrics").text, "jobnet_standing_still") == 1
        assert all(STANDS_STILL in browser.get(page).text for page in ("/", "/t/default/runs"))
        said = cluster.cli("recover").stdout
        assert "has gone back" in said and "Lost: " in said and all(run.id in said for run in (first, long, third))
        assert "Still running: 1 on a." in cluster.cli("recover", "--resume").stdout
        for each in schedulers:
            cluster.said(each, "Waiting for jobs from before the recovery to end, on a.")
        assert terms(*schedulers) == led and fresh.id not in starts(cluster) and not hook.calls

        cluster.open()
        cluster.reaches(fresh, "finished")
        until(lambda: hook.messages, what="the alert is sent")
        assert value_in(http.get("/metrics").text, "jobnet_standing_still") == 0
        assert STANDS_STILL not in browser.get("/t/default/runs").text
    events = [(each["what"], each["run"]) for each in cluster.witness()]
    assert events.index(("end", long.id)) < events.index(("start", fresh.id))
    assert cluster.client.show(first.id).jobs["main"].state == "unknown"
    assert {long.id, third.id} <= in_doubt(cluster) and cluster.client.runs("tick", reason="in_doubt")
    cluster.cli("done", long.id)
    cluster.cli("continue", third.id)
    cluster.reaches(third, "finished")
    goes_on(cluster)
    cluster.cli("status")
    assert twice(cluster) == [] and most_at_once(cluster.witness(), jobnet="locked") == 1


@pytest.mark.parametrize("pooled", [False, True])
def test_a_crash_a_switchover_and_then_a_flush_of_redis_need_no_person(tmp_path, enter, pooled):
    primary, redis = enter(PostgresServer()), enter(RedisServer())
    pooler = pooled and enter(PgBouncer(primary, size=10))
    url = pooler.new_database() if pooler else primary.new_database(superuser=False)
    replica = enter(primary.copy(streaming=True))
    cluster = enter(Cluster(tmp_path, on_either(url, primary, replica), redis.url))
    cluster.apply(JOBNETS | {"tick": TICK})
    # A standby would look for itself, and so spare the leader behind a pooler from noticing the switchover.
    scheduler = cluster.start("scheduler")
    cluster.worker("a", "--jobnets=4")
    long = cluster.client.submit("locked")

    def needs_no_person():
        before = cluster.witness("start")[-1:]
        until(lambda: STANDS_STILL in scheduler.log.read_text() or cluster.witness("start")[-1:] != before)
        assert STANDS_STILL not in scheduler.log.read_text()
        goes_on(cluster)

    with load(cluster) as runs:
        goes_on(cluster)
        primary.stop()
        primary.start()
        needs_no_person()
        replica.catch_up(primary)
        with pooler.switching_to(replica) if pooler else ExitStack():
            primary.shut_down()
            replica.promote()
        if not pooler:
            needs_no_person()
        redis.client().flushall()
        needs_no_person()
    cluster.open()
    assert {cluster.client.wait(run.id, 60).state for run in (long, *runs)} == {"finished"}
    assert {run.id for run in runs} <= set(starts(cluster)) and twice(cluster) == [] and not in_doubt(cluster)
    assert "nothing to recover" in cluster.cli("recover").stdout
