"""What an operator's tools see of a cluster."""

import subprocess
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from jobnet.service import metrics
from tests.chaos.processes import children
from tests.harness.cluster import JOBNET, node_of
from tests.harness.servers import free_port

ROOT = Path(__file__).parents[2]
LOGIN = ("ops", "flower-login")


def samples_in(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def value_in(text, name, **labels):
    """None if there is no such series."""
    return next((each.value for each in samples_in(text) if (each.name, each.labels) == (name, labels)), None)


def metric(cluster, name, **labels):
    return value_in(metrics.render(cluster.client.backend.database).decode(), name, **labels)


def is_healthy(cluster, *arguments, env=None):
    done = subprocess.run([JOBNET, "health", *arguments], env=cluster.env | (env or {}), capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return done.returncode == 0


def slots_of(worker):
    return children(node_of(worker))


def start_flower(cluster, *flags):
    """The process, and a client that is logged in."""
    port = free_port()
    process = cluster.start("flower", "--port", str(port), "--basic-auth", ":".join(LOGIN), *flags)
    cluster.said(process, "Flower is at")
    return process, httpx.Client(base_url=f"http://127.0.0.1:{port}", auth=LOGIN, timeout=60, trust_env=False)
