import pytest

from tests.harness.cluster import Cluster
from tests.web.site import Site


@pytest.fixture(scope="package")
def site(tmp_path_factory, postgres, redis_server):
    """With a scheduler and the node `main`, which the tests share and must leave as it is."""
    with Cluster(tmp_path_factory.mktemp("site"), postgres.new_database(), redis_server.url) as cluster:
        cluster.scheduler()
        cluster.worker("main", "--jobnets", "20", "--jobs", "4")
        yield Site(cluster)


@pytest.fixture(scope="package", params=["sqlite", "postgresql"])
def idle_site(request, tmp_path_factory):
    """With no scheduler, so that nothing stored in it is ever run or sent."""
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgresql" else None
    with Cluster(tmp_path_factory.mktemp("idle"), url) as cluster:
        yield Site(cluster)
