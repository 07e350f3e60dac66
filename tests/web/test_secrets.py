"""A secret reaches its job, and nothing that is stored, sent or logged."""

import hashlib
import os
from contextlib import suppress

from sqlalchemy import select

from jobnet.store import tables
from tests.conftest import needs_installing
from tests.harness.cluster import Cluster, gate
from tests.harness.servers import RedisServer, program
from tests.harness.waiting import until
from tests.web.site import Site
from tests.web.webhook import Webhook

SECRET = "tangerine-Vault-7741"
ODD = "plum'\\\"Qu\u00e9bec-5518"
"""Changed by `repr` and by JSON, as in the message of an exception."""
JOBS = """
import os

def leak():
    print(os.environ["PASSWORD"])
    return {"copy": os.environ["PASSWORD"]}

def fail():
    raise RuntimeError(f"cannot log in with {os.environ['PASSWORD']}")

def quote():
    return {}[os.environ["ODD"]]
"""


def test_a_secret_is_in_no_table_redis_command_export_alert_page_or_log(tmp_path, postgres):
    vault = tmp_path / "vault"
    (vault / "default").mkdir(parents=True)
    (vault / "default" / "ledger").write_text(f"{SECRET}\n")
    (vault / "default" / "odd").write_text(ODD, encoding="utf-8")
    (vault / "default" / "lines").write_text(f"{SECRET}\nsecond line")
    folder = tmp_path / "cluster"
    folder.mkdir()
    (folder / "leaky.py").write_text(JOBS)
    env = {"PASSWORD": {"secret": "ledger"}, "ODD": {"secret": "odd"}}
    shell = 'printf %s "$PASSWORD" | sha256sum; echo "$PASSWORD" >&2; echo "copy=$PASSWORD" > "$JOBNET_OUTPUT"'
    with (
        needs_installing(),
        # The append-only file keeps every write, also of keys that are soon deleted.
        RedisServer("--appendonly", "yes", "--appendfsync", "no") as redis,
        Cluster(folder, postgres.new_database(), redis.url, secrets_dir=str(vault), log_level="debug") as cluster,
        Webhook() as hook,
        Webhook() as service,
    ):
        request = {"url": f"http://{service.address}/", "method": "POST", "body": "{}"}
        jobs = {
            "shell": {"run": f"{shell}; {gate()}", "env": env},
            "call": {"call": "leaky:leak", "env": env},
            "raise": {"call": "leaky:fail", "env": env},
            "quote": {"call": "leaky:quote", "env": env},
            "http": {"http": request | {"headers": {"Authorization": {"secret": "ledger"}}}},
            "header": {"http": request | {"headers": {"Authorization": {"secret": "lines"}}}},
            "next": {"run": "env", "after": ["shell", "call"]},
        }
        cluster.apply({"books": {"notify": {"to": ["ops"], "when": ["error"]}, "jobs": jobs}})
        cluster.apply({"books": {"jobs": {"shell": {"run": shell, "env": env}}}}, tenant="other")
        cluster.client.channel_set("ops", hook.url)
        cluster.scheduler()
        cluster.worker("a", "--trust-tenants")
        site, other = Site(cluster), cluster.client.acting("other")
        run = cluster.client.submit("books")
        live = until(lambda: [each.text for each in cluster.client.logs(run.id, "shell") if "***" in each.text])[0]
        assert hashlib.sha256(SECRET.encode()).hexdigest() in live
        cluster.open()
        run = cluster.client.wait(run.id, 120)
        assert {name for name, job in run.jobs.items() if job.state == "error"} == {"raise", "quote", "header"}
        assert run.jobs["shell"].outputs == run.jobs["call"].outputs == {"copy": "***"}
        assert "cannot log in with ***" in run.jobs["raise"].detail
        assert "could not be started" in other.wait(other.submit("books").id, 60).jobs["shell"].detail

        places = {
            "live output": live,
            "alert": str(until(lambda: hook.messages)),
            "export": cluster.cli("export").stdout,
        }
        with cluster.client.backend.database.read() as connection:
            places |= {
                table.name: str(connection.execute(select(table)).all()) for table in tables.metadata.sorted_tables
            }
        with site.browse(site.root_token) as browser:
            places |= {name: browser.get(f"/t/default/runs/{run.id}?job={name}").text for name in jobs}
        for path in (*folder.rglob("*"), *redis.folder.rglob("*")):
            with suppress(FileNotFoundError):
                places[str(path)] = path.read_text(errors="replace") if path.is_file() else ""
    assert any("cannot log in with ***" in text for name, text in places.items() if ".aof" in name)
    assert [name for name, text in places.items() if SECRET in text or "bec-5518" in text] == []


def test_the_client_secret_of_sign_on_reaches_no_job(cluster):
    cluster.apply({"show": {"jobs": {"a": {"run": "env"}}}})
    cluster.scheduler()
    cluster.worker("a", env={"JOBNET_OIDC_CLIENT_SECRET": SECRET, "JOBNET_OIDC_CLIENT_ID": "console"})
    [output] = cluster.client.logs(cluster.run("show").id)
    assert "JOBNET_OIDC_CLIENT_ID=console" in output.text and "CLIENT_SECRET" not in output.text


def test_up_gives_the_client_secret_only_to_its_web_server(tmp_path):
    """Redis does not hide its environment from jobs. A wrapper in its place notes what it is started with."""
    with needs_installing():
        wrapper = tmp_path / "redis-server"
        wrapper.write_text(f'#!/bin/sh\nenv > {tmp_path}/of-redis\nexec {program("redis-server")} "$@"\n')
    wrapper.chmod(0o755)
    sign_on = {"oidc_issuer": "http://127.0.0.1:1", "oidc_client_id": "console", "oidc_client_secret": SECRET}
    with Cluster(tmp_path, **sign_on) as cluster:
        up = cluster.said(
            cluster.start("up", "--port", "0", env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}), "Console:"
        )
        cluster.stop(up)
    variables, log = (tmp_path / "of-redis").read_text(), up.log.read_text()
    assert "JOBNET_OIDC_CLIENT_ID=console" in variables and "People sign on at" in log
    assert SECRET not in variables + log
