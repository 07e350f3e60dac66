"""The deployment files: against their schemas, and their commands against the real program."""

import re
import secrets
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import kubernetes_validate
import psycopg
import pytest
import typer
import yaml

from jobnet import Client
from jobnet.cli import app
from tests.conftest import needs_installing
from tests.deploy.watching import ROOT
from tests.harness.cluster import JOBNET, Cluster, clean_environment, gate
from tests.harness.servers import PostgresServer, free_port, program
from tests.harness.waiting import until

BIN = Path(sys.executable).parent
COMPOSE = ROOT / "docker-compose.yml"


def parse_as_jobnet_would(command, *arguments):
    typer.main.get_command(app).commands[command].make_context(command, list(arguments))


def services_with(variables):
    """As Compose fills in `${NAME:-default}` and `${NAME:?message}`."""

    def value(found):
        return variables[found[1]] if found[2] == "?" else variables.get(found[1], found[3])

    return yaml.safe_load(re.sub(r"\$\{(\w+):([-?])([^}]*)\}", value, COMPOSE.read_text()))["services"]


def required_variables():
    return re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)


def test_the_compose_file_fits_its_schema_and_is_closed_by_default():
    check = [BIN / "check-jsonschema", "--builtin-schema", "vendor.compose-spec", COMPOSE]
    done = subprocess.run(check, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert set(re.findall(r"\$\{(\w*PASSWORD:.)", COMPOSE.read_text())) == {
        f"{name}:?" for name in required_variables()
    }
    services = services_with(dict.fromkeys(required_variables(), "x"))
    assert {port.partition(":")[0] for each in services.values() for port in each.get("ports", ())} == {"127.0.0.1"}
    assert "JOBNET_DATABASE_URL" not in services["worker"]["environment"]


def test_no_probe_has_an_argument_that_podman_would_split():
    for service in services_with(dict.fromkeys(required_variables(), "x")).values():
        probe = service["healthcheck"]["test"]
        assert " ".join(probe).split() == probe


def test_the_compose_services_make_a_cluster_when_run_as_local_processes(tmp_path):
    passwords = {name: secrets.token_hex(24) for name in required_variables()}
    ports = {usual: str(free_port()) for usual in ("5432", "6379", "8750", "5555")}

    def local(text):
        """Only addresses change: each service's name and port become loopback and a free port."""
        text = re.sub(r"0\.0\.0\.0|(?<=[@/])(postgres|redis|web)(?=:\d)", "127.0.0.1", text)
        return re.sub(rf"\b({'|'.join(ports)})\b", lambda found: ports[found[0]], text)

    services = services_with(passwords)
    with needs_installing():
        programs = {name: program(name) for name in ("redis-server", "redis-cli", "pg_isready")}
        postgres = PostgresServer(port=int(ports["5432"]))
    programs |= {"jobnet": JOBNET, "python": sys.executable}
    containers = {}

    def start(service, number=1):
        name, spec = f"{service}-{number}", services[service]
        env = {key: local(value) for key, value in spec["environment"].items()}
        env |= {"JOBNET_HOME": str(tmp_path / name), "JOBNET_NODE_NAME": name}
        arguments = [local(each) for each in spec.get("command", ())]
        process = None
        if service == "redis":
            arguments += ["--bind", "127.0.0.1", "--port", ports["6379"]]
            process = cluster.start("--daemonize", "no", *arguments[1:], env=env, command=[programs[arguments[0]]])
        elif service != "postgres":
            process = cluster.start(*arguments, env=env)
        containers[name] = spec, env, process
        return name

    def is_healthy(name):
        spec, env, process = containers[name]
        assert process is None or process.poll() is None, process.log.read_text()
        _, command, *arguments = map(local, spec["healthcheck"]["test"])
        return (
            subprocess.run([programs[command], *arguments], env=cluster.env | env, capture_output=True).returncode == 0
        )

    with postgres, Cluster(tmp_path) as cluster:
        cluster.env = clean_environment()
        # What the image does with its variables.
        wanted = services["postgres"]["environment"]
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute(f"ALTER USER {wanted['POSTGRES_USER']} PASSWORD '{wanted['POSTGRES_PASSWORD']}'")
            connection.execute(f"CREATE DATABASE {wanted['POSTGRES_DB']}")
            (postgres.folder / "data/pg_hba.conf").write_text("host all all 127.0.0.1/32 scram-sha-256\n")
            connection.execute("SELECT pg_reload_conf()")
        counts = {"scheduler": services["scheduler"]["deploy"]["replicas"], "worker": 2}
        for stage in (["postgres", "redis"], [name for name in services if "build" in services[name]]):
            for name in [start(service, number + 1) for service in stage for number in range(counts.get(service, 1))]:
                until(lambda name=name: is_healthy(name), seconds=120, what=f"{name} is healthy", every=0.5)
        assert len(containers) == 8

        create = ("token", "create", "--all-tenants", "--role", "admin")
        token = cluster.cli(*create, env=containers["web-1"][1]).stdout.strip()
        client = Client(url=f"http://127.0.0.1:{ports['8750']}", token=token)
        client.apply({"jobnets": {"work": {"overlap": "allow", "jobs": {"main": {"run": gate()}}}}})
        runs = client.submit_many("work", [{}] * 12)
        until(lambda: [node.running for node in client.nodes()] == [5, 5], every=0.2)
        schedulers = [containers[f"scheduler-{number}"][2] for number in (1, 2)]
        next(each for each in schedulers if client.status().leader.endswith(f":{each.pid}")).terminate()
        leaving = containers["worker-1"][2]
        leaving.terminate()
        cluster.said(leaving, "Draining")
        cluster.open()
        assert [client.wait(run.id, 60).state for run in runs] == ["finished"] * 12
        assert leaving.wait(60) == 0
        client.apply({"jobnets": {"asks": {"jobs": {"main": {"run": [JOBNET, "list"], "api": True}}}}})
        assert client.wait(client.submit("asks").id, 60).state == "finished"

        workers = f"http://127.0.0.1:{ports['5555']}/api/workers?refresh=1"
        assert httpx.get(workers).status_code == 401
        login = "admin", passwords["FLOWER_PASSWORD"]
        until(lambda: "jobnet@worker-2" in httpx.get(workers, auth=login, timeout=60).json())
        client.close()


def manifests_of(folder):
    for name in yaml.safe_load((folder / "kustomization.yaml").read_text())["resources"]:
        path = folder / name
        yield from manifests_of(path) if path.is_dir() else yaml.safe_load_all(path.read_text())


def test_the_manifests_fit_their_schemas_and_the_commands():
    found = {
        (each["kind"], each["metadata"]["name"]): each for each in manifests_of(ROOT / "deploy/kubernetes/autoscaling")
    }
    scaled = found.pop(("ScaledObject", "jobnet-worker"))["spec"]
    containers = {}
    for (kind, name), manifest in found.items():
        kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)
        if kind == "Deployment":
            [containers[name]] = manifest["spec"]["template"]["spec"]["containers"]
    assert len(containers) == 4
    for container in containers.values():
        parse_as_jobnet_would(*container["args"])
        if probe := container["livenessProbe"].get("exec"):
            parse_as_jobnet_would(*probe["command"][1:])
    slots = scaled["triggers"][0]["metadata"]["threshold"]
    assert f"--jobnets={slots}" in containers[scaled["scaleTargetRef"]["name"]]["args"]


@pytest.mark.parametrize("folder", ["base", "autoscaling"])
def test_no_autoscaler_of_machines_may_evict_a_worker(folder):
    [pod] = [
        each["spec"]["template"]
        for each in manifests_of(ROOT / "deploy/kubernetes" / folder)
        if (each["kind"], each["metadata"]["name"]) == ("Deployment", "jobnet-worker")
    ]
    # Both read the pod's annotations and not the Deployment's, and both want strings.
    annotations = pod["metadata"].get("annotations", {})
    assert annotations.get("cluster-autoscaler.kubernetes.io/safe-to-evict") == "false"
    assert annotations.get("karpenter.sh/do-not-disrupt") == "true"


@pytest.mark.parametrize("part", ["scheduler", "worker", "web", "flower"])
def test_systemd_finds_nothing_wrong_with_a_unit(tmp_path, part):
    with needs_installing():
        analyze = program("systemd-analyze")
    unit = Path(shutil.copy(ROOT / f"deploy/systemd/jobnet-{part}.service", tmp_path))
    unit.write_text(unit.read_text().replace("/opt/jobnet/bin/jobnet", JOBNET))
    done = subprocess.run([analyze, "verify", unit], capture_output=True, text=True)
    # An unknown key is only a warning, so the exit code is not enough.
    assert done.returncode == 0 and unit.name not in done.stdout + done.stderr, done.stdout + done.stderr
    line = re.search(r"^ExecStart=\S+ ([^$\n]*)", unit.read_text(), re.MULTILINE)[1]
    parse_as_jobnet_would(*shlex.split(line))
