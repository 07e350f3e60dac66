"""The lists of the API and the console, from a real `jobnet web` over loopback."""

import statistics
import time

import httpx

from benchmarks.scale import sample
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
CONSOLE = (
    "",
    "timeline",
    "timeline?by=node",
    "jobnets",
    "jobnets/no-op",
    "runs",
    "runs?state=error",
    "runs?jobnet=no-op",
    "runs?before={old_run}",
    "runs?after={old_run}",
    "runs?q=NET-7",
    "runs?q=NET&state=error",
    "runs?state=held",
    "runs?state=delayed",
    "runs?date={old_date}",
    "runs?since={old_date}&until={old_date}",
    "runs?param=region%3Dwest",
    "runs?q=net-7&param=region%3Dwest",
    "runs/{old_run}",
    "many/rerun?q=net-7",
    "many/cancel?q=net",
    "map",
    "map?date={old_date}",
    "tonight",
    "jobnets/no-op/versions",
    "nodes",
)


def median_ms(http: httpx.Client, path: str, requests: int) -> float:
    times = []
    for _ in range(requests):
        began = time.perf_counter()
        http.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
    return statistics.median(times)


def slowest(system: Jobnet, size: float) -> Figures:
    """Also each page's own time, under its path."""
    port, token = free_port(), system.client.token_create("viewer").token
    system.cluster.said(system.cluster.start("web", "--port", str(port)), "Serving")
    with system.client.backend.database.read() as connection:
        query = "SELECT id, business_date FROM jobnet_runs ORDER BY id LIMIT 1 OFFSET 100"
        old_run, old_date = connection.exec_driver_sql(query).one()
    headers = {"Authorization": f"Bearer {token}"}
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=60, trust_env=False) as http:
        http.get("/login", params={"token": token})
        figures = {}
        for kind, base, paths in (("api", "/api/v1/tenants/default/", API), ("console", "/t/default/", CONSOLE)):
            times = {
                base + path: median_ms(
                    http, base + path.format(old_run=old_run, old_date=old_date), sample(REQUESTS, size)
                )
                for path in paths
            }
            figures |= times | {f"{kind}_ms": max(times.values())}
    return figures
