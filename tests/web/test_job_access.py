"""A job with `api: true`, on a real worker that has the URL of a real web server."""

import re

import pytest

from jobnet.client.table import OPERATIONS
from tests.harness.cluster import JOBNET, gate
from tests.harness.waiting import until
from tests.web.test_access import ABSENT, call

CODE = """
import os, time
from dataclasses import dataclass
from jobnet import Client
from jobnet_worker import progress

client = Client()

@dataclass
class Order:
    id: int

def dispatch(item=0):
    print(os.environ.get("JOBNET_TOKEN"))
    return {"pid": os.getpid(), "run": client.submit("other", {"order": Order(item)}, comment="From a job").id}

def loads(gate):
    progress(250, 1000)
    while not os.path.exists(gate):
        time.sleep(0.05)
"""
OTHER = {"other": {"params": {"order": ""}, "overlap": "allow", "jobs": {"main": {"run": "true"}}}}
MAY_CHANGE = {"submit", "submit_many", "signal", "schedule_set", "unschedule", "cancel", "cancel_by_key", "cancel_many"}


@pytest.fixture(scope="module")
def served(site):
    (site.cluster.folder / "calling.py").write_text(CODE)
    worker = site.cluster.worker(
        "calling", "--jobs=1", "--priority=1", "--tenant=calling", env={"JOBNET_URL": site.url}
    )
    yield site.cluster.client.acting("calling")
    site.cluster.stop(worker)


def submit(client, jobs, agent="calling"):
    client.apply({"jobnets": OTHER | {"one": {"agent": agent, "serial": True, "jobs": jobs}}})
    return client.submit("one")


def test_each_attempt_has_a_masked_token_that_one_client_follows_and_the_audit_names_the_job(served):
    job = {"call": "calling:dispatch", "api": True}
    jobs = {"a": job, "b": job | {"for_each": [7]}, "shell": {"run": [JOBNET, "signal", "go"], "api": True}}
    run = served.wait(submit(served, jobs | {"denied": {"call": "calling:dispatch"}}).id, 120)
    assert [run.jobs[name].state for name in ("a", "b/0", "shell", "denied")] == ["finished"] * 3 + ["error"]
    assert run.jobs["a"].outputs["pid"] == run.jobs["b/0"].outputs["pid"] and "api: true" in run.jobs["denied"].detail
    assert served.logs(run.id, "a")[0].text == "***\n"
    made = served.show(run.jobs["b/0"].outputs["run"])
    assert (made.submitted_by, made.params) == (f"job one/b/0 of run {run.id}", {"order": '{"id": 7}'})
    assert {(each.action, each.who.split()[1]) for each in served.audit() if each.who.startswith("job ")} == {
        ("submit", "one/a"),
        ("submit", "one/b/0"),
        ("signal", "one/shell"),
    }


def test_the_token_does_only_what_it_may_and_ends_with_its_attempt(site, served):
    run = submit(served, {"main": {"run": f"echo $JOBNET_TOKEN > token; {gate('token-used')}", "api": True}})
    file = site.cluster.folder / "token"
    token = until(lambda: file.exists() and file.read_text().strip())
    with site.http(token) as http:
        allowed = {
            name for name, route in OPERATIONS.items() if call(http, route, "calling", ABSENT).status_code != 403
        }
        assert allowed == MAY_CHANGE | {name for name, route in OPERATIONS.items() if route.needs == "viewer"}
        assert {call(http, route, "default", ABSENT).status_code for route in OPERATIONS.values()} == {403}
        assert http.get("/metrics").status_code == 403 and not http.get("/login", params={"token": token}).cookies
        secret = token.rpartition("_")[2]
        assert secret not in repr(served.show(run.id)) + http.get(f"/api/v1/tenants/calling/runs/{run.id}").text
        for wrong in (token.replace(secret, "0" * 32), re.sub("_[0-9a-f]+_(?=[0-9a-f]+$)", "_ff_", token)):
            assert site.http(wrong).get("/api/v1/tenants/calling/runs").status_code == 401
        site.cluster.open("token-used")
        site.cluster.reaches(run, "finished")
        assert http.get("/api/v1/tenants/calling/runs").status_code == 401


def test_on_a_worker_with_no_url_it_fails_before_it_starts(served):
    job = served.wait(submit(served, {"main": {"run": "true", "api": True}}, "main").id, 120).jobs["main"]
    assert job.state == "error" and "the worker has no JOBNET_URL" in job.detail


def test_progress_is_in_show_the_command_and_the_console(site, served):
    run = submit(served, {"main": {"call": "calling:loads", "params": {"gate": "progress-seen"}}})
    told = until(lambda: site.remote("calling").show(run.id).jobs["main"].progress)
    assert (told.done, told.total) == (250, 1000)
    assert "250 of 1,000 (25%)" in site.cluster.cli("show", run.id).stdout
    assert '<progress value="250" max="1000">' in site.browse(site.root_token).get(f"/t/calling/runs/{run.id}").text
    site.cluster.open("progress-seen")
    assert site.cluster.reaches(run, "finished").jobs["main"].progress is None


def test_a_wait_that_runs_out_says_so(site, served):
    served.apply({"jobnets": OTHER})
    said = site.cluster.cli(
        "submit", "other", "--tenant=calling", "--delay=1h", "--wait", "--timeout=0.1s", code=1
    ).stderr
    assert "is still waiting after 0.1 s" in said and "Cannot use" not in said
