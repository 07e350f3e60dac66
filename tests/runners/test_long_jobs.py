"""Progress, `idle_timeout`, and what an `http` job is told of when to come back."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

CODE = """
import os, time
from jobnet_worker import progress

def lasts():
    end = time.monotonic() + 2.5
    while time.monotonic() < end:
        progress(1)
        time.sleep(0.01)

def hangs():
    for done in range(100_001):
        progress(done, 200_000)
    time.sleep(600)
"""
SECOND = 10**6


@pytest.mark.parametrize("work", [{"call": "jobs:lasts"}, {"run": "for n in $(seq 25); do echo $n; sleep 0.1; done"}])
def test_output_or_progress_keeps_a_job_alive(node, work):
    (node.folder / "jobs.py").write_text(CODE)
    node.run(call="functions:nothing")
    assert node.run(order={"idle_timeout": 2 * SECOND}, **work).state == "finished"


def test_a_job_that_falls_silent_is_stopped_and_its_last_progress_was_shown(node):
    (node.folder / "jobs.py").write_text(CODE)
    node.run(call="functions:nothing")
    result = node.run(order={"idle_timeout": SECOND}, call="jobs:hangs")
    assert result.state == "error" and "idle_timeout of 1s" in result.detail
    assert node.shown[-1][-1] == (100_000, 200_000)
    node.shown.clear()
    (node.folder / "later.py").write_text("import time\ndef main(): print('x'); time.sleep(0.7)")
    node.run(call="later:main")
    assert {each[-1] for each in node.shown} == {None}


@pytest.mark.parametrize(
    ("headers", "delay"),
    [
        ({"Retry-After": "120"}, "120s"),
        ({"Retry-After": "Fri, 01 Jan 2021 00:02:00 GMT", "Date": "Fri, 01 Jan 2021 00:00:30 GMT"}, "90.000000s"),
        ({"Retry-After": "Fri, 01 Jan 2021 00:02:00 GMT"}, "0.000000s"),
        ({"Retry-After": "soon"}, None),
        ({}, None),
    ],
)
def test_retry_after(node, headers, delay):
    class Busy(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response_only(429)
            for each in headers.items():
                self.send_header(*each)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        result = node.run(http={"url": f"http://127.0.0.1:{server.server_port}/"})
    assert (result.state, result.retry_after) == ("error", delay)
