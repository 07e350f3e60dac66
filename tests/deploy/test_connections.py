"""Passwords and TLS, from the URL to a job that ran, and no password in anything that a person sees."""

import os
import shutil
import subprocess
from contextlib import ExitStack
from urllib.parse import quote

import psycopg
import pytest

from jobnet_worker.protocol.address import Address
from tests.conftest import needs_installing
from tests.deploy.watching import start_flower
from tests.harness.cluster import Cluster
from tests.harness.servers import PostgresServer, RedisServer, free_port, program
from tests.harness.waiting import until

PASSWORD = "hush/p@ss;w:rd#%41"
ENCODED = quote(PASSWORD, safe="")


def make_certificate(folder):
    """Self-signed, for 127.0.0.1."""
    with needs_installing():
        command = [program("openssl"), "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "cert.pem"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "cert.pem", folder / "key.pem"


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"))


def tls_options(certificate, port):
    cert, key = map(str, certificate)
    files = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert]
    return ["--tls-port", str(port), "--tls-auth-clients", "no", "--tls-replication", "yes", *files]


@pytest.fixture(scope="module")
def redis_urls(certificate, tmp_path_factory):
    port, sentinel_port = free_port(), free_port()
    config = tmp_path_factory.mktemp("sentinel") / "sentinel.conf"
    config.write_text(f'sentinel monitor main 127.0.0.1 {port} 1\nsentinel auth-pass main "{PASSWORD}"\n')
    user = ["--user", "app", "on", f">{PASSWORD}", "~*", "&*", "+@all"]
    with needs_installing(), ExitStack() as stack:
        server = stack.enter_context(RedisServer("--requirepass", PASSWORD, *user, *tls_options(certificate, port)))
        sentinel = RedisServer("--sentinel", "--requirepass", "hush-sentinel", *tls_options(certificate, sentinel_port))
        sentinel.command.insert(1, str(config))
        stack.enter_context(sentinel)
        trust = f"ssl_ca_certs={certificate[0]}"
        yield {
            "tls": f"rediss://app:{ENCODED}@127.0.0.1:{port}/2?{trust}",
            "socket": f"unix://{server.socket}?db=3&password={ENCODED}",
            "sentinel": f"sentinel://:{ENCODED}@127.0.0.1:{sentinel_port}/main/1"
            f"?sentinel_password=hush-sentinel&ssl=true&{trust}",
        }


@pytest.fixture(scope="module")
def tls_database_url(certificate):
    with needs_installing():
        server = PostgresServer(port=free_port())
    for source, name in zip(certificate, ("server.crt", "server.key"), strict=True):
        copy = shutil.copy(source, server.folder / "data" / name)
        os.chown(copy, server.user.get("user", -1), -1)
    server.command += ["-c", "ssl=on"]
    (server.folder / "data/pg_hba.conf").write_text(
        "hostssl all app 127.0.0.1/32 scram-sha-256\nhost all jobnet 127.0.0.1/32 trust\n"
    )
    with server:
        with psycopg.connect(server.url(), autocommit=True) as connection:
            connection.execute(f"CREATE USER app PASSWORD '{PASSWORD}'")
            connection.execute("CREATE DATABASE jobs OWNER app")
        yield f"postgresql://app:{ENCODED}@127.0.0.1:{server.port}/jobs?sslmode=verify-full&sslrootcert={certificate[0]}"


@pytest.mark.parametrize("kind", ["tls", "socket", "sentinel"])
def test_a_job_runs_and_no_page_or_log_shows_a_password(tmp_path, redis_urls, tls_database_url, kind):
    database_url = tls_database_url if kind == "tls" else None
    with Cluster(tmp_path, database_url, redis_urls[kind], log_level="debug") as cluster:
        cluster.apply({"work": {"jobs": {"main": {"run": "env"}}}})
        cluster.scheduler()
        cluster.worker("a")
        _, flower = start_flower(cluster, "--debug")
        run = cluster.run("work")
        assert run.state == "finished"

        def inspected():
            return {"conf", "stats"} <= flower.get("/api/workers?refresh=1").json().get("jobnet@a", {}).keys()

        until(inspected)
        until(lambda: "node.a" in flower.get("/broker").text, what="Flower reads the node's queue")
        pages = ("/", "/broker", "/worker/jobnet@a", "/api/workers", "/api/queues/length")
        seen = {page: flower.get(page).raise_for_status().text for page in pages}
        seen |= {process.log.name: process.log.read_text() for process in cluster.processes}
        seen["output"] = cluster.cli("logs", run.id).stdout
        assert [where for where, text in seen.items() if "hush" in text] == []


def test_a_wrong_password_or_an_unknown_certificate_is_refused_in_a_sentence(
    tmp_path, redis_urls, tls_database_url, certificate
):
    stranger, _ = make_certificate(tmp_path)
    with Cluster(tmp_path) as cluster:
        for command, name, url in (
            ("worker", "REDIS", redis_urls["tls"]),
            ("scheduler", "DATABASE", tls_database_url),
        ):
            for wrong, said in (
                (url.replace(ENCODED, "hush-wrong"), "password"),
                (url.replace(str(certificate[0]), str(stranger)), "certificate"),
            ):
                refusal = cluster.cli(command, env={f"JOBNET_{name}_URL": wrong}, code=1).stderr
                assert said in refusal and "hush" not in refusal


@pytest.mark.parametrize(
    "url",
    [
        "amqp://:hush@127.0.0.1",
        "redis://:hush/x@127.0.0.1",
        "redis://:12/hush@127.0.0.1",
        "redis://:12#hush@127.0.0.1",
        "redis://:12?hush@127.0.0.1",
        "redis://:hush@127.0.0.1/first",
        "redis://:hush@127.0.0.1?ssl_ca_certs=ca.pem",
        "rediss://:hush@127.0.0.1?ssl_cert_reqs=maybe",
        "sentinel://:hush@127.0.0.1",
        "sentinel://:12/hush@127.0.0.1",
        "sentinel://:hush@127.0.0.1/main?ssl_ca_certs=ca.pem",
    ],
)
def test_a_malformed_redis_url_is_refused_without_quoting_it(url):
    with pytest.raises(ValueError, match="must look like") as refusal:
        Address(url, "jobnet")
    assert "hush" not in str(refusal.value)
