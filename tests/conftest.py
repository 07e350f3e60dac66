import gc
import os
from contextlib import contextmanager

import pytest

from jobnet.store import leader_store
from tests.harness.cluster import Cluster
from tests.harness.servers import NotInstalled, PostgresServer, RedisServer


def pytest_collection_finish():
    """Otherwise a tenth of the time goes into looking for garbage among the collected tests."""
    gc.freeze()
    gc.set_threshold(20_000)


@contextmanager
def needs_installing():
    """A missing program skips the test, except in CI."""
    try:
        yield
    except NotInstalled as missing:
        if os.environ.get("CI") == "true":
            pytest.fail(str(missing))
        pytest.skip(str(missing))


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch, tmp_path_factory):
    for name in [name for name in os.environ if name.startswith("JOBNET_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("JOBNET_HOME", str(tmp_path_factory.getbasetemp() / "unused-home"))


@pytest.fixture(scope="session")
def redis_server():
    """Shared, with a namespace for each cluster. A test that harms Redis starts its own."""
    with needs_installing(), RedisServer() as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with needs_installing(), PostgresServer() as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'jobnet.db'}"
    return request.getfixturevalue("postgres").new_database()


@pytest.fixture
def virtual_time(monkeypatch):
    """For a leader that keeps its own time, where a stall of the machine must not pass for a frozen leader."""
    monkeypatch.setitem(leader_store._SETTINGS, "idle_in_transaction_session_timeout", "0")


@pytest.fixture
def cluster(tmp_path, postgres, redis_server):
    """On PostgreSQL and Redis, with no process started yet."""
    with Cluster(tmp_path, postgres.new_database(), redis_server.url) as made:
        yield made
