"""The lists of the API and the console, from a real `jobnet web` over loopback."""

import statistics
import time

import httpx

from benchmarks.systems.with_jobnet import Jobnet
from benchmarks.workloads import Figures
from tests.harness.servers import free_port

REQUESTS = 5
API = (
    "runs",
    "runs?jobnet=no-op",
    "runs?state=error",
    "runs?state=waiting",
    "runs?jobnet=no-op&state=error",
    "runs?jobnet=no-op&state=missed",
    "runs?late=true",
    "runs?before={old_run}",
    "jobnets",
    "next",
    "status",
)


def median_ms(http: httpx.Client, path: str) -> float:
    times = []
    for _ in range(REQUESTS):
        began = time.perf_counter()
        http.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def slowest(system: Jobnet) -> Figures:
    """Also each page's own time, under its path."""
    port, token = free_port(), system.client.token_create("viewer").token
    system.cluster.said(system.cluster.start("web", "--port", str(port)), "Serving")
    with system.client.backend.database.read() as connection:
        old_run = connection.exec_driver_sql("SELECT id FROM jobnet_runs ORDER BY id LIMIT 1 OFFSET 100").scalar()
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False) as http:
        api = {
            f"api {path}": median_ms(http, f"/api/v1/tenants/default/{path.format(old_run=old_run)}") for path in API
        }
    return api | {"api_ms": max(api.values())}
