from datetime import timedelta
from itertools import pairwise

from tests.chaos.faults import frozen
from tests.faults.scenes import single, starts
from tests.harness.cluster import witnessed
from tests.harness.waiting import until


def test_a_leader_frozen_past_its_lease_stands_by_and_each_firing_has_one_run(cluster):
    def lets_two_more_finish():
        wanted = len(cluster.witness("end")) + 2
        until(lambda: len(cluster.witness("end")) >= wanted, what="two more firings have run")

    old = cluster.scheduler()
    new = cluster.start("scheduler")
    cluster.worker("a", "--jobnets=2")
    cluster.said(new, "Standing by")
    cluster.apply({"tick": single(run=witnessed()) | {"triggers": {"second": {"cron": "* * * * * *"}}}})
    lets_two_more_finish()
    with frozen(old.pid):
        cluster.said(new, "Leading")
        lets_two_more_finish()
    cluster.said(old, "Standing by")
    lets_two_more_finish()
    assert cluster.client.status().leader.endswith(f":{new.pid}")

    cluster.client.pause("tick")
    until(lambda: {run.state for run in cluster.client.runs(limit=1000)} == {"finished"}, what="all have finished")
    runs = cluster.client.runs(limit=1000)[::-1]
    assert {later.scheduled_at - run.scheduled_at for run, later in pairwise(runs)} == {timedelta(seconds=1)}
    assert starts(cluster)[: len(runs)] == [run.id for run in runs]


def test_a_standby_does_not_wait_out_the_lease_of_a_leader_that_is_killed(cluster, redis_server):
    cluster.apply({"work": single(run="true")})
    old, new = cluster.scheduler(), cluster.start("scheduler")
    cluster.worker("a")
    cluster.said(new, "Standing by")
    with frozen(new.pid), redis_server.client() as client:
        old.kill()
        old.wait()
        assert client.persist(f"{cluster.settings['namespace']}:lease")
    assert cluster.run("work").state == "finished"
