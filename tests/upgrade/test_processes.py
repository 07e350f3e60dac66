"""A real scheduler migrates what a release wrote, and goes on with no person's word."""

import pytest

from tests.faults.scenes import single, starts
from tests.faults.standstills import STANDS_STILL
from tests.harness.cluster import Cluster, witnessed
from tests.upgrade.recordings import SECOND_RELEASE


@pytest.fixture
def release():
    return SECOND_RELEASE


def test_an_upgrade_is_not_taken_for_a_restore(tmp_path, released, database_url, redis_server):
    with released.write() as connection:
        connection.exec_driver_sql("DELETE FROM jobnet_channels")  # Nothing here listens at their URLs.
    with Cluster(tmp_path, database_url, redis_server.url) as cluster:
        first = cluster.scheduler()
        cluster.apply({"work": single(run=witnessed())}, tenant="new")
        second = cluster.start("scheduler")
        cluster.worker("new", "--tenant=new")
        cluster.stop(first)
        cluster.said(second, "Leading")
        run = cluster.client.acting("new").submit("work")
        cluster.reaches(run, "finished")
        assert starts(cluster) == [run.id] and STANDS_STILL not in first.log.read_text() + second.log.read_text()
        assert not cluster.client.runs(reason="in_doubt") and cluster.client.status().healthy
