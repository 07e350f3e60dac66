"""One trace from `submit` to each job, with the real OpenTelemetry SDK."""

import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from jobnet import Client
from tests.harness.cluster import Cluster
from tests.harness.servers import free_port
from tests.harness.waiting import until

APPS = str(Path(__file__).with_name("apps"))
SUBMIT = """
import sys, traced, jobnet
with traced.trace.get_tracer("shop").start_as_current_span("checkout"):
    print(jobnet.Client(**dict(zip(("url", "token"), sys.argv[1:]))).submit("order").id)
"""
PARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, postgres, redis_server):
    folder = tmp_path_factory.mktemp("tracing")
    with Cluster(folder, postgres.new_database(), redis_server.url) as made:
        made.env |= {"PYTHONPATH": APPS, "SPANS": str(folder / "spans.jsonl")}
        made.scheduler()
        yield made


def submit_traced(cluster, *api):
    command = [sys.executable, "-c", SUBMIT, *api]
    return subprocess.run(command, env=cluster.env, check=True, capture_output=True, text=True).stdout.strip()


def spans_of(cluster, run_id, last):
    """Those of the run's trace by name, once `last` is among them."""

    def found():
        spans = [json.loads(line) for line in Path(cluster.env["SPANS"]).read_text().split("\n")[:-1]]
        traces = {each["context"]["trace_id"] for each in spans if each["attributes"].get("jobnet.run") == run_id}
        named = {each["name"]: each for each in spans if each["context"]["trace_id"] in traces}
        return set(last) <= named.keys() and named

    return until(found)


def parents(spans):
    names = {each["context"]["span_id"]: name for name, each in spans.items()}
    return {name: names.get(each["parent_id"]) for name, each in spans.items()}


def traceparent(span):
    return f"00-{span['context']['trace_id'][2:]}-{span['context']['span_id'][2:]}-"


def define(cluster, agent):
    jobs = {"shell": {"run": "echo $TRACEPARENT"}, "call": {"call": "traced:work", "after": "shell"}}
    cluster.apply({"order": {"agent": agent, "jobs": jobs | {"last": {"call": "traced:fail", "after": "call"}}}})


def test_a_worker_with_the_sdk_makes_spans_for_every_kind_of_job(cluster):
    define(cluster, "with")
    run_id = submit_traced(cluster)
    worker_began = datetime.now().astimezone()
    with_sdk = (sys.executable, "-c", "import traced; from jobnet.cli import main; main()")
    cluster.worker("with", command=with_sdk)
    assert cluster.client.wait(run_id, 60).state == "error"

    spans = spans_of(cluster, run_id, ["job order/last", "query"])
    own = {f"{kind} order/{job}": "submit order" for kind in ("wait", "job") for job in ("shell", "call", "last")}
    assert parents(spans) == {"checkout": None, "submit order": "checkout", **own, "query": "job order/call"}
    assert cluster.client.logs(run_id, "shell")[0].text.startswith(traceparent(spans["job order/shell"]))
    first, second = (
        [datetime.fromisoformat(spans[f"wait order/{job}"][end]) for end in ("start_time", "end_time")]
        for job in ("shell", "call")
    )
    assert first[0] < worker_began < first[1] <= second[0]
    assert [spans[f"job order/{job}"]["status"]["status_code"] for job in ("call", "last")] == ["UNSET", "ERROR"]


def test_over_http_and_a_worker_without_the_sdk_the_trace_still_reaches_the_jobs(cluster, monkeypatch):
    define(cluster, "without")
    cluster.worker("without", env={"TRACEPARENT": PARENT})
    port = free_port()
    cluster.start("web", "--port", str(port))
    api = f"http://127.0.0.1:{port}", cluster.client.token_create("operator").token
    remote = Client(url=api[0], token=api[1])
    until(lambda: subprocess.run(["curl", "-sfo", "/dev/null", "--noproxy", "*", f"{api[0]}/healthz"]).returncode == 0)
    run_id = submit_traced(cluster, *api)
    cluster.client.wait(run_id, 60)

    spans = spans_of(cluster, run_id, ["job order/last"])
    own = {f"{kind} order/{job}": "checkout" for kind in ("wait", "job") for job in ("call", "last")}
    assert parents(spans) == {"checkout": None, **own, "query": "job order/call"}
    assert cluster.client.logs(run_id, "shell")[0].text.startswith(traceparent(spans["checkout"]))

    # A job that submits hands on its own, and one that is no traceparent is dropped.
    for given, seen in ((PARENT, PARENT), ("00-$(true)", "")):
        monkeypatch.setenv("TRACEPARENT", given)
        run = remote.wait(remote.submit("order").id, 60)
        assert remote.logs(run.id, "shell")[0].text.strip() == seen
