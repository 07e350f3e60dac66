"""Databases as people have them: behind PgBouncer, with a standby, in an old encoding or an old version."""

import sqlite3
from contextlib import closing
from urllib.parse import quote

import psycopg
import pytest

from jobnet import BadInput, Client, JobnetError, Unreachable
from jobnet.store.database import Database
from tests.conftest import needs_installing
from tests.harness.cluster import Cluster
from tests.harness.pgbouncer import PgBouncer
from tests.harness.servers import PostgresServer, free_port

JOBNET = {"work": {"overlap": "allow", "jobs": {"first": {"run": "echo ✓"}, "then": {"run": "true", "after": "first"}}}}
SESSION = """
    SELECT name FROM pg_settings WHERE source = 'session' AND name NOT IN ('application_name', 'client_encoding')
    UNION ALL SELECT statement FROM pg_prepared_statements
    UNION ALL SELECT locktype FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()
"""


@pytest.fixture
def pooled_url(postgres):
    with needs_installing(), PgBouncer(postgres, size=3) as pooler:
        yield pooler.new_database()


def test_a_cluster_works_behind_pgbouncer_and_leaves_nothing_in_its_sessions(tmp_path, pooled_url, redis_server):
    with Cluster(tmp_path, pooled_url, redis_server.url) as cluster:
        leader = cluster.scheduler()
        cluster.apply(JOBNET)
        cluster.worker("a")
        runs = [cluster.client.submit("work") for _ in range(10)]
        assert {cluster.client.wait(run.id, 60).state for run in runs} == {"finished"}
        assert cluster.client.logs(runs[0].id)[0].text == "✓\n"
        assert leader.log.read_text().count("Leading") == 1 and "ERROR" not in leader.log.read_text()
        leader.terminate()
        leader.wait(60)
    # Three open transactions hold all the pool's server processes.
    others = [psycopg.connect(pooled_url) for _ in range(3)]
    assert [other.execute(SESSION).fetchall() for other in others] == [[]] * 3
    for other in others:
        other.close()


@pytest.mark.parametrize("pooled", [False, True])
def test_the_leaders_settings_hold_in_each_of_its_transactions(postgres, request, pooled):
    url = request.getfixturevalue("pooled_url") if pooled else postgres.new_database()
    with closing(Database(url)) as database, database.read() as connection:
        database.dedicate(connection, {"lock_timeout": "8s"})
        for _ in range(5):
            database.begin(connection)
            assert connection.exec_driver_sql("SHOW lock_timeout").scalar() == "8s"
            connection.commit()
        prepared = connection.exec_driver_sql("SELECT count(*) FROM pg_prepared_statements").scalar()
        assert bool(prepared) != pooled


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_a_database_that_is_not_utf8_is_refused_at_the_start(tmp_path, postgres, redis_server, encoding):
    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {encoding} ENCODING '{encoding}' TEMPLATE template0")
    url = postgres.url(encoding.lower())
    with Cluster(tmp_path, url, redis_server.url) as cluster:
        assert f"has the encoding {encoding}" in cluster.cli("scheduler", code=1).stderr
        with pytest.raises(JobnetError, match="--encoding UTF8"):
            cluster.apply(JOBNET)
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT 1 FROM pg_tables WHERE tablename LIKE 'jobnet%'").fetchall() == []


def test_sqlite_without_returning_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(JobnetError, match=r"has SQLite 3\.34, and jobnet needs 3\.35"):
        Client(home=tmp_path).list()
    assert not (tmp_path / "jobnet.db").exists()


def test_a_list_of_hosts_leads_to_the_one_that_can_write(postgres):
    name = postgres.new_database().split("/")[3].partition("?")[0]
    folder = quote(str(postgres.folder), safe="")
    with PostgresServer("-c", "default_transaction_read_only=on", port=free_port()) as standby:
        with psycopg.connect(standby.url(), autocommit=True, options="-c default_transaction_read_only=off") as setup:
            setup.execute(f"CREATE DATABASE {name}")
        for url in (
            f"postgresql://jobnet@{folder}/{name}",
            f"postgresql://jobnet@{folder}%2Fabsent,127.0.0.1:{standby.port},{folder}/{name}",
            f"postgres://jobnet@/{name}?host=127.0.0.1,{folder}&port={standby.port},5432&options=-cjit=off",
        ):
            with Client(database_url=url) as client:
                client.tenant_set(weight=2)
                assert [each.weight for each in client.tenants()] == [2]


def test_hosts_that_do_not_answer_are_named_without_the_password(tmp_path):
    folder = quote(str(tmp_path), safe="")
    with pytest.raises(Unreachable) as failure:
        Client(database_url=f"postgresql://app:hush@{folder}:1,{folder}/jobs").list()
    assert str(failure.value).startswith(f"Cannot use the database at {tmp_path}:1,{tmp_path}:5432/jobs: ")
    assert "hush" not in str(failure.value)


@pytest.mark.parametrize(
    "url",
    [
        "mysql://app:hush@127.0.0.1/jobs",
        "postgresql://app:p@hush@127.0.0.1/jobs",
        "postgresql://app:hush/jobs",
        "postgresql://app:hush@%zz/jobs",
        "postgresql://app:hush@[::1/jobs",
        "sqlite://hush/jobs.db",
        "hush",
    ],
)
def test_a_malformed_url_is_refused_without_quoting_it(url):
    with pytest.raises(BadInput, match="must look like") as refusal:
        Database(url)
    assert "hush" not in str(refusal.value)


def test_a_scheduler_stops_once_a_later_release_has_migrated(cluster):
    leader = cluster.scheduler()
    with cluster.client.backend.database.write() as connection:
        connection.exec_driver_sql("UPDATE jobnet_cluster SET epoch = epoch + 1, leader = NULL")
        connection.exec_driver_sql("UPDATE jobnet_schema SET version_num = '9999'")
    assert leader.wait(60) == 1
    assert "is newer than this jobnet" in leader.log.read_text()
    with cluster.client.backend.database.read() as connection:
        assert connection.exec_driver_sql("SELECT leader FROM jobnet_cluster").scalar() is None
