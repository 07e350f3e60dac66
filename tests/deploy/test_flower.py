"""Real Flower, through its own API and pages."""

import re
from pathlib import Path

import pytest

from jobnet_worker.celery_node.own_app import make_app
from tests.deploy.watching import start_flower
from tests.harness.cluster import Cluster, gate, witnessed
from tests.harness.servers import free_port
from tests.harness.waiting import until


def tasks_by_name(flower):
    return {task["name"]: task for task in flower.get("/api/tasks").json().values()}


def task_in_state(flower, name, state):
    until(lambda: tasks_by_name(flower).get(name, {}).get("state") == state, what=f"{name} is {state}", every=0.1)
    return tasks_by_name(flower)[name]


def sees_events(flower):
    until(lambda: flower.get("/workers?json=1").json()["data"], what="Flower hears the worker", every=0.1)


def test_it_shows_jobs_by_name_and_nothing_of_their_text(cluster):
    jobs = {
        "good": {
            "run": 'echo "hush-line $PARAM_WORD"; echo out=hush-output > $JOBNET_OUTPUT',
            "env": {"A": "hush-env"},
        },
        "bad": {"run": "echo hush-error >&2; exit 3"},
        "raises": {"call": "hush_module:function"},
        "long": {"run": f"{gate()} # hush-running"},
    }
    cluster.apply({"books": {"params": {"word": "hush-default"}, "jobs": jobs}}, tenant="acme")
    cluster.scheduler()
    cluster.worker("a")
    process, flower = start_flower(cluster)
    sees_events(flower)
    run = cluster.client.acting("acme").submit("books", {"word": "hush-parameter"})

    assert run.id in task_in_state(flower, "acme/books/good", "SUCCESS")["args"]
    assert "exit code 3" in task_in_state(flower, "acme/books/bad", "FAILURE")["exception"]
    task_in_state(flower, "acme/books/raises", "FAILURE")
    running = task_in_state(flower, "acme/books/long", "STARTED")["uuid"]
    until(lambda: running in flower.get("/worker/jobnet@a").text, what="the worker's page lists the running job")
    pages = ["/", "/tasks", "/broker", "/metrics", "/worker/jobnet@a", "/api/workers?refresh=1", "/api/tasks"]
    pages += [f"{at}/{task['uuid']}" for task in tasks_by_name(flower).values() for at in ("/task", "/api/task/info")]
    for page in pages:
        assert "hush" not in flower.get(page).raise_for_status().text, page
        assert flower.get(page, auth=None).status_code == 401, page

    assert flower.post(f"/api/task/revoke/{running}", data={"terminate": "true"}).status_code == 403
    cluster.open()
    cluster.reaches(run, "finished", "long")
    listening = re.findall(rf"(\w+):{flower.base_url.port:04X} 0+:0000 0A", Path("/proc/net/tcp").read_text())
    assert listening == ["0100007F"]  # 127.0.0.1
    process.terminate()
    assert process.wait(60) == 0 and "Traceback" not in process.log.read_text()

    with make_app(cluster.client.backend.settings.redis()) as celery:
        ask = {"reply": True, "destination": ["jobnet@a"], "timeout": 60}
        assert celery.control.disable_events(**ask) == [{"jobnet@a": {"ok": "task events already disabled"}}]


def test_when_allowed_it_cancels_a_job_and_can_do_nothing_else(cluster):
    jobs = {"main": {"run": f"echo $$ > pid; {witnessed(gate())}", "retries": 2, "retry_delay": "0s"}}
    cluster.apply({"long": {"jobs": jobs}, "short": {"jobs": {"main": {"run": "true"}}}})
    cluster.scheduler()
    cluster.worker("a", "--jobnets", "1")
    _, flower = start_flower(cluster, "--read-only=false", "--url_prefix=flower")
    flower.base_url = flower.base_url.join("/flower/")
    sees_events(flower)

    for signal in ("SIGTERM", "SIGKILL"):
        run = cluster.client.submit("long")
        until(lambda run=run: run.id in {event["run"] for event in cluster.witness()})
        [task] = until(lambda: list(flower.get("/api/tasks?state=STARTED").json()), every=0.1)
        assert "Basic" in flower.post(f"/api/task/revoke/{task}", auth=None).headers["WWW-Authenticate"]
        flower.post(f"/api/task/revoke/{task}", data={"terminate": "true", "signal": signal}).raise_for_status()
        job = cluster.reaches(run, "cancelled").jobs["main"]
        assert (job.state, job.attempts) == ("cancelled", 1)
        assert not Path("/proc", (cluster.folder / "pid").read_text().strip()).exists()
        until(lambda: not flower.get("/api/tasks?state=STARTED").json(), every=0.1)

    for control in (
        *(f"task/{how}/jobnet.job" for how in ("apply", "async-apply", "send-task", "timeout", "rate-limit")),
        *(f"worker/{how}/jobnet@a" for how in ("shutdown", "pool/shrink", "pool/autoscale", "queue/cancel-consumer")),
    ):
        answer = flower.post(f"/api/{control}")
        assert answer.status_code == 403 and "may only terminate" in answer.text, control
    assert cluster.run("short").state == "finished"


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--basic-auht=ops:hush"], "basic-auth"),
        (["--address=192.0.2.1"], "beyond loopback"),
        (["--read-only=false"], "needs a login"),
        (["--max-tasks", "many"], "settings are wrong"),
    ],
)
def test_unsafe_or_mistyped_flags_are_refused(tmp_path, flags, said):
    with Cluster(tmp_path) as cluster:
        refusal = cluster.cli("flower", "--port", str(free_port()), *flags, code=2).stderr
    assert said in refusal and "hush" not in refusal
