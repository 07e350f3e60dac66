"""Each kind of job on a real worker. One cluster serves the whole file."""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.harness.cluster import Cluster, gate
from tests.harness.waiting import until

APPS = Path(__file__).with_name("apps")


@pytest.fixture(scope="module")
def live(tmp_path_factory, postgres, redis_server):
    with Cluster(tmp_path_factory.mktemp("jobs"), postgres.new_database(), redis_server.url) as cluster:
        cluster.scheduler()
        # The user's own broker setting must not redirect the worker.
        env = {
            "PYTHONPATH": str(APPS),
            "CELERY_BROKER_URL": "memory://",
            "SHOP_DATABASE": str(cluster.folder / "shop.db"),
        }
        cluster.worker("a", "--app", "shop", env=env)
        yield cluster


def run_one(live, job, params=None):
    live.apply({"one": {"jobs": {"main": job}, "params": params or {}}})
    run = live.run("one")
    return run.jobs["main"], "".join(each.text for each in live.client.logs(run.id))


@pytest.mark.parametrize("text", ["$(touch x); 'q'", '"; touch x; `touch x` $HOME \\ *', "two\nlines 東京", ""])
def test_a_parameter_reaches_a_shell_job_as_that_text(live, text):
    live.apply({"echo": {"params": {"my-text": "default"}, "jobs": {"main": {"run": 'printf %s "$PARAM_MY_TEXT"'}}}})
    run = live.json("submit", "echo", "-p", f"my-text={text}", "--wait")
    assert live.cli("logs", run["id"], "main").stdout == text
    assert run["params"] == {"my-text": text}
    assert not (live.folder / "x").exists()


def test_a_job_gets_its_facts_and_not_the_workers_urls(live):
    live.apply(
        {"facts": {"timezone": "Asia/Tokyo", "jobs": {"main": {"run": ["env"], "env": {"OWN": "1"}}}}}, tenant="acme"
    )
    client = live.client.acting("acme")
    run = client.wait(client.submit("facts", business_date="2027-01-29").id, 60)
    env = dict(line.partition("=")[::2] for line in client.logs(run.id)[0].text.splitlines())
    facts = [env[f"JOBNET_{name}"] for name in ("TENANT", "RUN", "NODE", "SCHEDULED_AT", "BUSINESS_DATE")]
    assert facts == ["acme", run.id, "a", run.scheduled_at.isoformat(), "2027-01-29"]
    assert (env["OWN"], env["CELERY_BROKER_URL"]) == ("1", "memory://")
    assert "JOBNET_DATABASE_URL" not in env and "JOBNET_REDIS_URL" not in env


def test_parameters_go_by_strength_and_outputs_reach_every_later_job(live):
    live.apply(
        """
        flow:
          params: {a: jobnet, b: jobnet, c: jobnet, d: jobnet}
          triggers: {t: {events: {any: [{signal: go}]}, params: {a: trigger, b: trigger, c: trigger}}}
          jobs:
            first: {run: 'printf "a=first\\nx=first\\n" >> $JOBNET_OUTPUT'}
            over: {run: 'echo x=over=ridden >> $JOBNET_OUTPUT', after: first}
            beside: {run: 'true', after: first}
            unrelated: {run: 'echo b=unrelated >> $JOBNET_OUTPUT'}
            last:
              run: echo $PARAM_A $PARAM_B $PARAM_C $PARAM_D $PARAM_E $PARAM_X
              after: [over, beside]
              params: {d: job, e: job}
        """
    )
    live.cli("signal", "go", "-p", "a=event", "-p", "b=event")
    [run] = until(lambda: live.client.runs("flow", state="finished"))
    assert live.client.logs(run.id, "last")[0].text == "first event trigger jobnet job over=ridden\n"
    assert "declares no parameter z" in live.cli("submit", "flow", "-p", "z=1", code=2).stderr


@pytest.mark.parametrize(
    ("job", "state", "code", "text"),
    [
        ({"run": "echo out; echo err >&2; exit 3"}, "error", 3, "out\nerr\n"),
        ({"run": "exit 3", "warn_codes": [3]}, "warning", 3, ""),
        ({"run": ["echo", "$HOME; no shell"]}, "finished", 0, "$HOME; no shell\n"),
        ({"run": "cat", "stdin": "given"}, "finished", 0, "given"),
        ({"run": "cat"}, "finished", 0, ""),
        ({"run": "echo ${BASH_VERSION:+bash}", "shell": "/bin/bash"}, "finished", 0, "bash\n"),
        ({"run": "basename $PWD", "cwd": "home"}, "finished", 0, "home\n"),
        ({"run": "kill -INT $$; sleep 5"}, "error", 130, ""),
        ({"run": ["no-such-program"]}, "error", None, ""),
        ({"run": "true", "cwd": "no-such-folder"}, "error", None, ""),
        ({"run": "echo nonsense > $JOBNET_OUTPUT"}, "error", 0, ""),
        ({"run": "(printf x=; head -c 70000 /dev/zero | tr '\\0' y) > $JOBNET_OUTPUT"}, "error", 0, ""),
    ],
)
def test_a_shell_job(live, job, state, code, text):
    ended, output = run_one(live, job)
    assert (ended.state, ended.exit_code, output) == (state, code, text)
    assert state == "finished" or ended.detail


def test_retries_keep_every_attempt_and_a_timeout_is_an_error(live):
    line = "echo try >> tries; echo $(wc -l < tries); case $(wc -l < tries) in 1) exit 1;; 2) exec sleep 60;; esac"
    job, output = run_one(live, {"run": line, "retries": 3, "retry_delay": "0.2s", "timeout": "3s"})
    assert [each.state for each in job.history] == ["error", "error", "finished"]
    assert "timeout" in job.history[1].detail
    assert (job.state, job.attempts, output) == ("finished", 3, "1\n2\n3\n")
    assert (job.history[1].started_at - job.history[0].ended_at).total_seconds() >= 0.2


def test_a_call_gets_typed_parameters_and_returns_outputs(live):
    params = {"count": "3", "day": "2027-01-29", "dry-run": "no", "names": '["a"]', "code": "08", "unused": "x"}
    job, output = run_one(live, {"call": "functions:typed"}, params)
    assert output == "3 datetime.date(2027, 1, 29) False ['a'] '08'\n"
    assert job.outputs == {"twice": "6", "ok": "true"}
    job, _ = run_one(live, {"call": "functions:typed"}, params | {"count": "many"})
    assert job.state == "error" and "Parameter count is 'many'" in job.detail


@pytest.mark.parametrize(
    ("name", "state", "text"),
    [
        ("fails", "error", "ZeroDivisionError"),
        ("warns", "warning", "3 rows skipped"),
        ("awaits", "finished", "awaited"),
        ("exits", "finished", ""),
        ("in_parallel", "finished", "[1, 2]"),
        ("missing", "error", "has no attribute 'missing'"),
    ],
)
def test_a_call(live, name, state, text):
    job, output = run_one(live, {"call": f"functions:{name}"})
    assert job.state == state and text in output
    assert "jobnet_worker" not in output


def test_a_call_imports_from_the_working_folder_and_leaves_no_variables_behind(live):
    (live.folder / "deployed_later.py").write_text("import os\ndef main(): print(os.environ.get('ONCE'))")
    assert run_one(live, {"call": "deployed_later:main", "env": {"ONCE": "set"}})[1] == "set\n"
    assert {run_one(live, {"call": "deployed_later:main"})[1] for _ in range(6)} == {"None\n"}


def test_a_celery_task_runs_unchanged_and_parameters_override_its_arguments(live):
    job = {"task": "shop.tasks.add", "args": [1], "kwargs": {"y": 2}}
    assert run_one(live, job)[0].outputs == {"sum": "3"}
    assert run_one(live, job, {"x": "10", "y": "20", "other": "z"})[0].outputs == {"sum": "30"}
    ended, output = run_one(live, {"task": "shop.tasks.ad"})
    assert ended.state == "error" and "did you mean shop.tasks.add" in output


def test_a_bound_task_retries_itself_until_its_own_limit(live):
    job, output = run_one(live, {"task": "shop.tasks.flaky", "kwargs": {"failures": 2}})
    assert [each.state for each in job.history] == ["error", "error", "finished"]
    assert job.outputs == {"retries": "2", "note": "again"}
    job, output = run_one(live, {"task": "shop.tasks.flaky", "kwargs": {"failures": 9}})
    assert (job.state, job.attempts) == ("error", 4) and "ConnectionError: not yet" in output
    job, output = run_one(live, {"task": "shop.tasks.automatic"})
    assert (job.state, job.attempts) == ("error", 2) and "on_failure saw KeyError" in output


def test_a_task_uses_djangos_models_and_keeps_its_time_limit(live):
    assert run_one(live, {"task": "shop.tasks.add_group", "args": ["staff"]})[0].outputs == {"groups": "1"}
    job, output = run_one(live, {"task": "shop.tasks.slow"})
    assert job.state == "error" and "SoftTimeLimitExceeded" in output


def test_loading_the_app_does_not_count_towards_a_timeout(live):
    (live.folder / "site").mkdir()
    (live.folder / "site" / "slow_settings.py").write_text("import time; time.sleep(2); from shop.settings import *")
    env = {"DJANGO_SETTINGS_MODULE": "slow_settings", "PYTHONPATH": f"site:{APPS}"}
    assert run_one(live, {"task": "shop.tasks.add", "args": [1, 2], "env": env, "timeout": "2s"})[0].state == "finished"


def test_a_worker_whose_app_cannot_be_loaded_says_so(live):
    assert "No module named 'nowhere'" in live.cli("worker", "--node", "b", "--app", "nowhere", code=2).stderr


def test_an_http_job(live):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append((self.headers["X-Key"], json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            self.send_response(int(self.path[1:]))
            self.end_headers()
            self.wfile.write(b"answer")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        request = {"headers": {"X-Key": "k"}, "json": {"n": 1}}
        url = f"http://127.0.0.1:{server.server_port}"
        job, output = run_one(live, {"http": {"url": f"{url}/201", **request}})
        assert (job.state, output) == ("finished", "HTTP 201 Created\nanswer")
        job, _ = run_one(live, {"http": {"url": f"{url}/503", **request}})
        assert (job.state, job.detail) == ("error", "The server answered 503 Service Unavailable.")
        server.shutdown()
    assert seen == [("k", {"n": 1})] * 2


def test_logs_follow_a_running_job_and_print_each_line_once(live):
    live.apply(
        {
            "talk": {
                "serial": True,
                "jobs": {"one": {"run": f"echo early; {gate('talk')}; echo late"}, "two": {"run": "echo next"}},
            }
        }
    )
    following = live.start("logs", live.client.submit("talk").id, "-f")
    live.said(following, "early")
    live.open("talk")
    assert following.wait(60) == 0
    assert following.log.read_text() == "==> one <==\nearly\nlate\n==> two <==\nnext\n"


def test_a_file_starts_a_run_once_and_meets_a_job_that_waits(live):
    (live.folder / "in").mkdir()
    (live.folder / "in" / "old.csv").write_text("from before the trigger")
    (live.folder / "rates-20270129.txt").write_text("already there")
    live.apply(
        """
        intake:
          triggers: {t: {events: {any: [{file: "in/*.csv", agent: a, settle: 1s}]}}}
          jobs: {main: {run: 'cat "$PARAM_FILE"'}}
        rates:
          serial: true
          jobs:
            wait: {wait_for: {file: "rates-{business_date:%Y%m%d}.txt", settle: 2s}}
            use: {run: 'cat "$PARAM_FILE"'}
        """
    )
    waiting = live.client.submit("rates", business_date="2027-01-29")
    for number, name in enumerate(["new $(touch x).csv", "second.csv"], 1):
        (live.folder / "in" / name).write_text(name)
        runs = until(
            lambda number=number: len(found := live.client.runs("intake", state="finished")) >= number and found
        )
        assert runs[0].params == {"file": os.path.join(live.folder, "in", name)}
        assert live.client.logs(runs[0].id)[0].text == name
    assert len(live.client.runs("intake")) == 2
    assert live.client.logs(live.reaches(waiting, "finished").id)[0].text == "already there"
