"""A rate, as the service that is called sees it."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from jobnet.service.membership import SKEW
from jobnet.timing.instants import SECOND
from tests.harness.waiting import until

SLOW_TO_LOAD = """
import os, time
from http.client import HTTPConnection

open(f"loading-{os.getpid()}", "w").close()
while not os.path.exists("open"):
    time.sleep(0.02)

def call(port: int):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/")
    connection.getresponse()
"""


@pytest.fixture
def service():
    """It notes when each call arrives, and answers only while `answers` is set."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.arrivals.append(time.monotonic())
            server.answers.wait()
            self.send_response_only(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.arrivals, server.answers = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.answers.set()
        server.shutdown()


def test_a_use_lasts_a_period_from_when_the_jobs_code_began(cluster, service):
    client, folder = cluster.client, cluster.folder
    (folder / "slow.py").write_text(SLOW_TO_LOAD)
    jobs = {"main": {"call": "slow:call", "uses": "api"}}
    cluster.apply(
        {"net": {"overlap": "allow", "params": {"port": service.server_port}, "jobs": jobs}}, resources={"api": "5/s"}
    )
    cluster.start("scheduler")
    cluster.worker("a", "--jobs", "7", "--jobnets", "7")
    cluster.open()
    service.answers.set()
    assert cluster.run("net").state == "finished"

    for file in (folder / "open", *folder.glob("loading-*")):
        file.unlink()
    service.answers.clear()
    service.arrivals.clear()
    client.node_reload("a")
    runs = client.submit_many("net", [{}] * 7)
    until(lambda: len([*folder.glob("loading-*")]) >= 5, what="five processes are loading")
    loading_at = time.monotonic()
    until(lambda: time.monotonic() > loading_at + 1, what="they have been loading for longer than the period")
    opened_at = time.monotonic()
    cluster.open()

    until(lambda: len(service.arrivals) == 7, what="the last two call while the first five still run")
    # No job's code began before `opened_at`, so a slow machine can only widen this.
    assert sorted(service.arrivals)[5] - opened_at >= 1 - SKEW / SECOND
    service.answers.set()
    assert {client.wait(run.id, 60).state for run in runs} == {"finished"}
