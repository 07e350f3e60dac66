"""Starting, probing and confining a cluster's processes."""

import json
import os
import pwd
import re
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from jobnet.errors import JobnetError
from jobnet.service import liveness
from jobnet.settings import Settings
from jobnet.store import schema
from jobnet.store.database import Database
from tests.deploy.watching import ROOT, is_healthy
from tests.harness.cluster import Cluster, gate
from tests.harness.waiting import until


def test_schedulers_that_start_together_migrate_once_and_one_leads(tmp_path, database_url, redis_server):
    with Cluster(tmp_path, database_url, redis_server.url) as cluster:
        started = [cluster.start("scheduler") for _ in range(3)]
        until(lambda: all(process.log.read_text() for process in started))
        said = sorted(process.log.read_text().split()[2] for process in started)
        assert said == ["Leading,", "Standing", "Standing"], [process.log.read_text() for process in started]
        with cluster.client.backend.database.read() as connection:
            for table in ("jobnet_cluster", schema.VERSION_TABLE):
                assert connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() == 1


def test_a_newer_schema_is_refused_also_when_it_arrives_while_waiting_for_the_lock(tmp_path, postgres, redis_server):
    url = postgres.new_database()
    newer, ours = Database(url), Database(url)
    with ThreadPoolExecutor() as threads:
        with newer.write() as connection:
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({schema._MIGRATION_LOCK})")
            preparing = threads.submit(schema.prepare, ours, upgrade=True)
            waits = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
            until(lambda: connection.exec_driver_sql(waits).scalar())
            connection.exec_driver_sql(f"CREATE TABLE {schema.VERSION_TABLE} AS SELECT '9999' AS version_num")
        with pytest.raises(JobnetError, match="newer than this jobnet"):
            preparing.result(60)
    newer.close()
    ours.close()
    with Cluster(tmp_path, url, redis_server.url) as cluster:
        for command in ("scheduler", "list"):
            assert "newer than this jobnet" in cluster.cli(command, code=1).stderr


def test_probes_tell_a_frozen_process_from_a_standby_or_a_draining_worker(cluster):
    assert not is_healthy(cluster, "--node", "a") and not is_healthy(cluster, "scheduler")
    cluster.apply({"long": {"jobs": {"main": {"run": gate()}}}})
    leader = cluster.scheduler()
    elsewhere = {"JOBNET_HOME": str(cluster.folder / "standby")}
    standby = cluster.said(cluster.start("scheduler", env=elsewhere), "Standing by")
    worker = cluster.worker("a")
    run = cluster.reaches(cluster.client.submit("long"), "running", "main")
    until(lambda: is_healthy(cluster, "scheduler") and is_healthy(cluster, "scheduler", env=elsewhere))
    until(lambda: is_healthy(cluster, "worker", env={"JOBNET_NODE_NAME": "a"}))

    worker.terminate()
    cluster.said(worker, "Draining")
    (cluster.folder / "home/nodes" / cluster.settings["namespace"] / "a/healthy").unlink()
    until(lambda: is_healthy(cluster, "--node", "a"))
    cluster.open()
    assert worker.wait(60) == 0 and cluster.client.wait(run.id, 60).state == "finished"
    assert not is_healthy(cluster, "--node", "a")

    for process in (standby, leader):
        process.send_signal(signal.SIGSTOP)
    until(lambda: not cluster.client.status().healthy)
    assert "No scheduler is leading" in cluster.cli("status", code=1).stderr
    long_ago = time.time() - liveness.SCHEDULER_SECONDS
    os.utime(liveness.of_scheduler(Settings(**cluster.settings)), (long_ago, long_ago))
    assert not is_healthy(cluster, "scheduler")
    leader.send_signal(signal.SIGCONT)
    until(lambda: is_healthy(cluster, "scheduler") and cluster.client.status().healthy)


def test_a_worker_that_lives_but_hangs_is_unhealthy(cluster):
    # It hangs the worker's loop for as long as a file exists.
    script = """if True:
        import os, time
        from jobnet.cli import main
        from jobnet_worker.pool import Pool
        turn = Pool.maintain
        def maybe_hang(*arguments):
            while os.path.exists("hang"):
                time.sleep(0.1)
            turn(*arguments)
        Pool.maintain = maybe_hang
        main()
    """
    cluster.scheduler()
    cluster.worker("a", command=(sys.executable, "-c", script))
    until(lambda: is_healthy(cluster, "--node", "a"))
    cluster.open("hang")
    until(lambda: not is_healthy(cluster, "--node", "a"), every=1)
    (cluster.folder / "hang").unlink()
    until(lambda: is_healthy(cluster, "--node", "a"))


def test_a_worker_and_its_probe_load_neither_sqlalchemy_nor_the_web_stack(cluster):
    cluster.apply({"work": {"jobs": {"main": {"run": "true"}}}})
    cluster.scheduler()
    traced = {"PYTHONPROFILEIMPORTTIME": "1", "JOBNET_DATABASE_URL": ""}
    worker = cluster.worker("a", env=traced)
    assert cluster.run("work").state == "finished"
    worker.terminate()
    assert worker.wait(60) == 0

    def packages(trace):
        return set(re.findall(r"^import time:.*\| +(\w+)", trace, re.MULTILINE))

    heavy = {"sqlalchemy", "alembic", "psycopg", "fastapi", "starlette", "uvicorn", "jinja2", "tornado", "flower"}
    loaded = packages(worker.log.read_text())
    assert "celery" in loaded and not loaded & heavy
    loaded = packages(cluster.cli("health", env=traced, code=1).stderr)
    assert "jobnet" in loaded and not loaded & {*heavy, "celery"}


def test_json_logs_are_one_object_a_line(cluster):
    cluster.apply({"bad": {"jobs": {"main": {"run": "exit 1"}}}})
    as_json = {"env": {"JOBNET_LOG_FORMAT": "json"}}
    processes = [cluster.scheduler(**as_json), cluster.worker("a", **as_json)]
    run = cluster.run("bad")
    for process in reversed(processes):
        process.terminate()
        assert process.wait(60) == 0
    lines = [json.loads(line) for process in processes for line in process.log.read_text().splitlines()]
    assert all(line.keys() == {"time", "level", "logger", "message"} for line in lines)
    assert [line["level"] for line in lines if run.id in line["message"]] == ["warning"]


def test_a_node_that_is_tied_to_a_tenant_runs_no_others_work(cluster):
    for tenant in ("acme", "birch"):
        jobnets = {
            "any": {"jobs": {"main": {"run": "true"}}},
            "aimed": {"jobs": {"main": {"run": "true", "agent": "a"}}},
        }
        cluster.apply(jobnets, tenant=tenant)
    acme, birch = (cluster.client.acting(tenant) for tenant in ("acme", "birch"))
    cluster.scheduler()
    cluster.worker("a", "--tenant", "acme")
    anywhere, aimed = birch.submit("any"), birch.submit("aimed")
    assert acme.wait(acme.submit("any").id, 60).node == "a"
    assert birch.show(anywhere.id).reason == "no_slot"

    cluster.worker("b")
    assert birch.wait(anywhere.id, 60).node == "b"
    cluster.reaches(aimed, "queued", "main")
    assert acme.wait(acme.submit("aimed").id, 60).state == "finished"
    assert birch.show(aimed.id).jobs["main"].state == "queued"


@pytest.mark.skipif(os.geteuid() != 0, reason="--run-as needs root")
def test_jobs_that_run_as_another_user_get_their_secret_and_nothing_of_the_workers(postgres, redis_server):
    with tempfile.TemporaryDirectory() as folder, Cluster(folder, postgres.new_database(), redis_server.url) as cluster:
        os.chmod(folder, 0o755)
        secrets = Path(folder, "secrets")
        secrets.mkdir(mode=0o700)
        (secrets / "default").mkdir()
        (secrets / "default/key").write_text("sesame")
        checks = {
            "user": f'[ "$(id -u) $(id -G)" = "{pwd.getpwnam("nobody").pw_uid} $(id -G nobody)" ]',
            "secret": '[ "$KEY" = sesame ] && echo a=b > "$JOBNET_OUTPUT"',
            "urls": '[ -z "$JOBNET_REDIS_URL$JOBNET_DATABASE_URL" ]',
            "folders": f'[ -d {secrets} -a ! -r {secrets} -a -d "$JOBNET_HOME" -a ! -r "$JOBNET_HOME" ]',
            "parent": "[ -d /proc/$PPID -a ! -r /proc/$PPID/environ ]",
        }
        jobs = {name: {"run": line, "env": {"KEY": {"secret": "key"}}} for name, line in checks.items()}
        cluster.apply({"work": {"jobs": jobs}})
        cluster.scheduler()
        cluster.worker("a", "--run-as", "nobody", env={"JOBNET_SECRETS_DIR": str(secrets)})
        assert {name: job.state for name, job in cluster.run("work").jobs.items()} == dict.fromkeys(checks, "finished")


def test_the_table_of_settings_is_complete():
    documented = set(re.findall(r"^\| `JOBNET_(\w+)`", (ROOT / "docs/deploy.md").read_text(), re.MULTILINE))
    assert documented == {*map(str.upper, Settings.model_fields), "NODE_NAME"}
