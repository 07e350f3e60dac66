"""When a job's own code began, which a rate counts from. Slots and jobs share the monotonic clock."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from jobnet_worker.journal import clock, clock_at
from jobnet_worker.runners.job import JobRunner
from jobnet_worker.runners.watch import REACH

CODE = """
import os, sys, time
from celery import Celery, signals

def note(name):
    with open(name, "w") as file:
        file.write(str(time.clock_gettime_ns(time.CLOCK_MONOTONIC)))

class Slow:
    @classmethod
    def __get_pydantic_core_schema__(cls, *_):
        note("loading")
        return {"type": "any"}

app = Celery(broker="memory://")
for signal in (signals.task_prerun, signals.before_task_publish):
    signal.connect(lambda **_: note("loading"), weak=False)

@app.task(name="task")
def task():
    note("running")

def function(value: Slow):
    note("running")

async def awaited():
    note("running")

def dies():
    note("running")
    os._exit(1)

def lasts():
    while not os.path.exists("reported"):
        time.sleep(0.01)

sys.addaudithook(lambda event, about: event == "import" and about[0].endswith("event_loop") and note("loading"))
note("loading")
"""
ASKED = {"reports_load": True, "timeout": 60 * 10**6}


@pytest.fixture
def node(node):
    (node.folder / "jobs.py").write_text(CODE)
    return node


def noted(node, name):
    return clock_at(int((node.folder / name).read_text()))


def test_a_python_job_is_loaded_once_all_but_its_own_code_has_run(node):
    node.runner = JobRunner(replace(node.config, app="jobs:app"), node.runner._slot)
    for work in ({"call": "jobs:function"}, {"call": "jobs:awaited"}, {"task": "task"}, {"call": "jobs:dies"}):
        result = node.run({"value": "1"}, ASKED, **work)
        assert noted(node, "loading") < result.loaded_at < noted(node, "running") + REACH, work
    result = node.run(order=ASKED, task="task", send=True)
    assert result.state == "finished" and noted(node, "loading") < result.loaded_at
    node.runner.close()


def test_a_request_is_loaded_as_it_is_sent(node):
    class Service(BaseHTTPRequestHandler):
        def do_GET(self):
            arrivals.append(clock())
            self.send_response(204)
            self.end_headers()

    arrivals = []
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        result = node.run(order=ASKED, http={"url": f"http://127.0.0.1:{server.server_port}"})
    assert result.started_at < result.loaded_at < arrivals[0] + REACH
    assert result.loaded_at > arrivals[0] or result.loaded_at > result.started_at + REACH


@pytest.mark.parametrize("work", [{"call": "jobs:lasts"}, {"run": "until [ -e reported ]; do sleep 0.01; done"}])
def test_it_is_reported_once_while_the_job_runs(node, work):
    node.runner._slot.report_load = lambda _, at, __: (node.loads.append(at), (node.folder / "reported").touch())
    result = node.run(order=ASKED, **work)
    assert result.state == "finished" and node.loads == [result.loaded_at]
    assert result.started_at + REACH <= result.loaded_at <= result.at


def test_there_is_none_unless_it_is_asked_for_and_the_code_began(node):
    assert node.run(order=ASKED, call="functions:nothing").loaded_at
    assert node.run(order=ASKED, call="functions:missing").loaded_at is None
    assert [node.run(**work).loaded_at for work in ({"call": "functions:nothing"}, {"run": "true"})] == [None, None]
