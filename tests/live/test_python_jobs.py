"""What a job finds in its process, and what it cannot leave there. One slot runs them all, one after the other."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import certifi
import pytest

from jobnet import Client
from tests.harness.cluster import JOBNET, Cluster
from tests.harness.waiting import until

APPS = str(Path(__file__).with_name("apps"))


@pytest.fixture(scope="module")
def live(tmp_path_factory, postgres, redis_server):
    folder = tmp_path_factory.mktemp("python-jobs")
    (folder / "secrets" / "acme").mkdir(parents=True)
    (folder / "secrets" / "acme" / "key").write_text("acmes-own-secret\n")
    subject = ("-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
    key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem")
    subprocess.run(["openssl", "req", "-x509", *key, *subject, "-out", "own.pem"], cwd=folder, check=True)
    (folder / "authorities").mkdir()
    shutil.copy(folder / "own.pem", folder / "authorities")
    subprocess.run(["openssl", "rehash", "authorities"], cwd=folder, check=True)
    with Cluster(folder, postgres.new_database(), redis_server.url, secrets_dir=str(folder / "secrets")) as cluster:
        cluster.scheduler()
        # The system's store is OpenSSL's file and its folder. httpx on its own would read only this file.
        env = {"PYTHONPATH": APPS, "SSL_CERT_FILE": certifi.where(), "SSL_CERT_DIR": str(folder / "authorities")}
        cluster.node = cluster.worker("a", "--jobs=1", "--trust-tenants", "--forward-output", env=env)
        yield cluster


def run_one(live, job, params=None, tenant="default", **jobnet):
    client = live.client.acting(tenant)
    live.apply({"one": {"jobs": {"main": job}, "params": params or {}, "agent": "a", **jobnet}}, tenant=tenant)
    run = client.wait(client.submit("one").id, 120)
    return run.jobs["main"], "".join(each.text for each in client.logs(run.id))


def look(live, tenant="default", **keys):
    job, output = run_one(live, {"call": "untidy:looks", **keys}, tenant=tenant)
    assert job.state == "finished", output
    return {**job.outputs, "output": output}


def do(live, code):
    job, output = run_one(live, {"call": "untidy:does"}, {"code": code})
    assert job.state == "finished", output
    return job.outputs["pid"]


@pytest.mark.parametrize(
    "code",
    [
        "os.environ.update(NEW='1', SET_BY_IMPORT='changed'); del os.environ['PYTHONPATH']; os.putenv('RAW', '1')",
        "os.environ['TZ'] = 'Asia/Tokyo'; time.tzset(); os.chdir('/'); os.umask(0o777)",
        "[signal.signal(each, print) for each in (signal.SIGUSR2, signal.SIGALRM, signal.SIGTERM)]; signal.alarm(50)",
        "signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])",
        "sys.stdout = sys.stderr = open(os.devnull, 'w'); sys.stdin = open(__file__)",
        "logging.basicConfig(force=True, level='ERROR', filename=os.devnull); logging.disable()",
        "logging.root.handlers[0].setFormatter(None); logging.root.handlers.clear()",
        "log = logging.getLogger('library'); log.propagate = False; log.addFilter(lambda _: False); log.setLevel(50)",
    ],
)
def test_what_a_job_changes_is_put_back_in_the_same_process(live, code):
    before = look(live)
    assert before["output"] == "log: heard\nout\nerr\n" and "SET_BY_IMPORT=kept" in before["variables"]
    assert do(live, code) == before["pid"]
    assert look(live) == before


@pytest.mark.parametrize(
    "code",
    [
        "sys.stdout.close()",
        "os.dup2(os.open(os.devnull, os.O_WRONLY), 2)",
        "threading.Timer(60, print).start()",
        "subprocess.Popen(['sleep', '60'])",
        "import colorsys; os.environ['SET_UP_ONCE'] = '1'",
    ],
)
def test_what_cannot_be_put_back_ends_the_process(live, code):
    before = look(live)
    assert do(live, code) == before["pid"]
    after = look(live)
    assert not Path("/proc", before.pop("pid")).exists()
    for each in (before, after):
        each["handlers"] = json.loads(each["handlers"])[:2]  # The third shows an address.
    assert before == {key: after[key] for key in before}


def test_what_an_import_did_in_the_middle_of_a_job_is_kept(live):
    (live.folder / "late.py").write_text("import os; os.environ['LATE'] = 'kept'")
    assert do(live, "import late") == (seen := look(live))["pid"]
    assert "LATE=kept" in seen["variables"]


def test_each_tenant_and_env_has_a_process_of_its_own_and_keeps_it(live):
    def turn():
        staging = look(live, env={"STAGE": "staging", "TZ": "Asia/Tokyo"})
        production = look(live, env={"STAGE": "production", "TZ": "UTC"})
        assert [(each["stage"], each["zone"]) for each in (staging, production)] == [
            ("staging", "JST"),
            ("production", "UTC"),
        ]
        return [each["pid"] for each in (staging, production, *(look(live, f"tenant-{n}") for n in range(8)))]

    first = turn()
    assert len(set(first)) == 10 and turn() == first


def test_a_secret_that_a_job_leaves_about_reaches_nobody(live):
    leaky = {"call": "untidy:leaves_a_thread", "env": {"KEY": {"secret": "key"}}}
    job, output = run_one(live, leaky, tenant="acme")
    assert (job.state, job.outputs["deep"]) == ("finished", '[{"key": "***"}]')
    assert not Path("/proc", job.outputs["pid"]).exists()
    assert "acmes-own" not in output + str(look(live)) + str(look(live, "acme")) + live.node.log.read_text()
    assert "log: heard" in live.node.log.read_text()


@pytest.mark.parametrize("function", ["cleans_up", "cleans_up_async"])
def test_a_timeout_lets_finally_run(live, function):
    look(live)
    job, output = run_one(live, {"call": f"untidy:{function}", "timeout": "1s"})
    assert (job.state, job.detail) == ("error", "It ran past its timeout of 1s.")
    assert "cleaned up" in output and "swallowed" not in output and "jobnet_worker" not in output


def test_a_cancelled_job_has_its_grace_and_no_more(live):
    for grace, seconds, cleaned in (("60s", 0.3, True), ("0.1s", 3, False)):
        live.apply(
            {"long": {"jobs": {"main": {"call": "untidy:cleans_up", "grace": grace}}, "params": {"seconds": seconds}}}
        )
        run = live.client.submit("long")
        until(lambda run=run: any("started" in each.text for each in live.client.logs(run.id)))
        live.client.cancel(run.id)
        live.reaches(run, "cancelled")
        assert ("cleaned up" in live.client.logs(run.id)[0].text) == cleaned


def test_values_reach_a_function_as_they_were_written_submitted_or_returned(live):
    (live.folder / "typed.yaml").write_text(
        """
        jobnets:
          written:
            timezone: Asia/Tokyo
            params:
              {flag: false, nothing: null, items: [1, "2"], mapping: {a: ~}, word: "null", number: 1.10,
               force: "false", count: 3, limit: }
            jobs: {main: {call: "untidy:shows"}}
          returned:
            params: {word: "null", number: 1.10, count: 3}
            serial: true
            jobs: {first: {call: "untidy:gives"}, main: {call: "untidy:shows"}}
        """
    )
    live.client.apply(live.folder / "typed.yaml")

    def shown(jobnet, params=None):
        run = live.client.wait(live.client.submit(jobnet, params, business_date="2027-01-29").id, 120)
        values, facts = live.client.logs(run.id, "main")[0].text.splitlines()
        assert facts == f"datetime.date(2027, 1, 29) {run.scheduled_at.isoformat()}"
        return values, run

    expected = "[False, None, [1, '2'], {'a': None}, 'null', '1.10', False, 3, 7]"
    assert shown("written")[0] == shown("returned")[0] == expected
    values, run = shown("written", {"flag": True, "nothing": "123", "items": ("x",), "word": None, "force": True})
    assert values == "[True, '123', ['x'], {'a': None}, None, '1.10', True, 3, 7]"
    assert [run.params[name] for name in ("flag", "nothing", "items", "word")] == ["true", "123", '["x"]', "null"]
    assert shown("written", {"flag": "no", "items": '[1, "2"]'})[0] == expected


def test_a_list_of_16_mib_reaches_a_function_and_a_shell_jobs_file(live):
    wide = "$(env | grep '^PARAM_WID[E]=' || echo absent)"  # A line that named it would not start.
    shell = f'echo "{wide} $PARAM_FLAG $PARAM_ITEMS"; cp "$JOBNET_PARAMS" params.json'
    jobs = {
        "first": {"call": "untidy:gives"},
        "function": {"call": "untidy:counts", "after": "first"},
        "shell": {"run": shell, "after": "first"},
    }
    live.apply({"wide": {"params": {"width": 2**14 - 1}, "jobs": jobs}})
    run = live.run("wide")
    assert run.jobs["function"].outputs == {"width": "16383"}
    assert live.client.logs(run.id, "shell")[0].text == 'absent false [1, "2"]\n'
    found = json.loads((live.folder / "params.json").read_text())
    assert (len(found["wide"]), found["flag"], found["nothing"], found["width"]) == (16383, False, None, "16383")
    assert "over the limit" in live.run("wide", {"width": 2**14 + 100}).jobs["first"].detail


def test_a_shell_job_hands_on_a_long_list_too(live):
    line = """echo "wide=[$(seq -s, -f '"%g"' 50000)]" > $JOBNET_OUTPUT"""
    live.apply({"wide": {"serial": True, "jobs": {"first": {"run": line}, "next": {"call": "untidy:counts"}}}})
    assert live.run("wide").jobs["next"].outputs == {"width": "50000"}


def test_attempts_are_numbered(live):
    job = {"run": "echo $JOBNET_ATTEMPT_NUMBER; false", "retries": 2, "retry_delay": "0s"}
    assert run_one(live, job)[1] == "1\n2\n3\n"


def test_env_file_and_expansion(live):
    file = live.folder / "site.env"
    file.write_bytes("\ufeff# site\r\nexport STAGE='a b' # why\r\n\r\nPRICE=$5\r\nOVER=file\r\n".encode())
    keys = {"env_file": "site.env", "env": {"OVER": "$STAGE/${PARAM_X}/$UNSET/$$"}}
    shell = {"run": 'echo "$STAGE|$PRICE|$OVER"', **keys}
    assert run_one(live, shell)[1] == "a b|$5|$STAGE/${PARAM_X}/$UNSET/$$\n"
    assert run_one(live, {**shell, "expand_env": True}, {"x": "$PRICE"})[1] == "a b|$5|a b/$PRICE//$\n"
    path = {"run": "echo $PATH", "env": {"PATH": "/opt/bin:$PATH"}}
    assert run_one(live, {**path, "expand_env": True})[1] == f"/opt/bin:{os.environ['PATH']}\n"
    with pytest.raises(ValueError, match="expand_env"):
        run_one(live, path)
    assert look(live, **keys)["stage"] == "a b"
    file.write_text("STAGE=changed\n")
    assert look(live, **keys)["stage"] == "changed"
    file.write_text("STAGE=changed\n\nhunter2 is no line\n")
    detail = run_one(live, shell)[0].detail
    assert "line 3 of its env_file" in detail and "hunter2" not in detail
    file.unlink()
    assert "No such file" in run_one(live, shell)[0].detail


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can run jobs as another user")
def test_an_env_file_is_read_with_the_jobs_own_rights(live):
    (live.folder / "roots.env").write_text("KEY=roots")
    (live.folder / "roots.env").chmod(0o600)
    live.worker("weak", "--jobs=1", "--tenant=weak", "--run-as=nobody")
    job, _ = run_one(live, {"run": "echo $KEY", "env_file": "roots.env"}, tenant="weak", agent="weak")
    assert job.state == "error" and "roots.env cannot be read: Permission denied" in job.detail


def test_a_client_in_a_job_does_not_make_a_database_of_its_own(live):
    do(live, "import jobnet; jobnet.Client(), jobnet.AsyncClient()")  # As the top of a module of views does.
    job, _ = run_one(live, {"call": "untidy:does"}, {"code": "import jobnet; jobnet.Client().submit('one')"})
    assert job.state == "error" and "Denied" in job.detail and "api: true" in job.detail
    job, output = run_one(live, {"run": [JOBNET, "list"]})
    assert job.state == "error" and "api: true" in output and "Traceback" not in output
    own = {"JOBNET_DATABASE_URL": live.settings["database_url"]}
    assert "one" in run_one(live, {"run": [JOBNET, "list"], "env": own})[1]
    assert not list(live.folder.rglob("jobnet.db"))


def test_djangos_settings_suffice_for_a_function_and_its_connection_ends_with_it(live):
    (live.folder / "plain_settings.py").write_text(
        "INSTALLED_APPS = ['django.contrib.contenttypes']\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'plain.sqlite3'}}\n"
    )
    code = (
        "from django.contrib.contenttypes.models import ContentType; from django.db import connection; "
        "connection.cursor().execute('CREATE TEMPORARY TABLE left_over (a)')"
    )
    job = {"call": "untidy:does", "env": {"DJANGO_SETTINGS_MODULE": "plain_settings"}}
    (first, output), (second, more) = (run_one(live, job, {"code": code}) for _ in range(2))
    assert (first.state, second.state) == ("finished", "finished"), output + more
    assert first.outputs["pid"] == second.outputs["pid"]


def test_a_client_with_a_home_keeps_to_it(live, monkeypatch, tmp_path):
    run_one(live, {"run": "true"})
    monkeypatch.setenv("JOBNET_DATABASE_URL", live.settings["database_url"])
    with Client(home=tmp_path) as at_home, Client() as from_the_environment:
        assert at_home.list() == [] != from_the_environment.list()


def test_an_http_job_trusts_what_the_system_does(live):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(204)
            self.end_headers()

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(live.folder / "own.pem", live.folder / "key.pem")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert run_one(live, {"http": f"https://127.0.0.1:{server.server_port}"})[0].state == "finished"
        assert "certificate" in run_one(live, {"http": f"https://localhost:{server.server_port}"})[0].detail
        server.shutdown()


def test_another_interpreter_with_nothing_installed_and_limits_on_its_processes(live):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", live.folder / "bare"], check=True)
    python = str(live.folder / "bare" / "bin" / "python")
    limits = ("--max-jobs-per-process=3", "--max-memory-per-process=100MB")
    live.worker("b", "--jobs=1", "--trust-tenants", "--python", python, *limits, env={"PYTHONPATH": APPS})

    def on_b(function, **params):
        return run_one(live, {"call": function}, params, agent="b")

    pids = [on_b("untidy:does", code="pass")[0].outputs["pid"] for _ in range(4)]
    assert pids[0] == pids[2] != pids[3]
    assert on_b("untidy:does", code="sys.kept = b'x' * 2**27")[0].outputs["pid"] == pids[3]
    job, output = on_b("untidy:does", code="print(sys.executable)")
    assert job.outputs["pid"] != pids[3] and output == python + "\n"
    assert "No module named 'pydantic'" in on_b("untidy:does", code="import pydantic")[0].detail
    params = {"count": "3", "day": "2027-01-29", "dry_run": "no", "names": '["a"]', "code": "08"}
    assert on_b("functions:typed", **params)[1] == "3 datetime.date(2027, 1, 29) False ['a'] '08'\n"
    assert on_b("functions:warns")[0].state == "warning"
    refused = live.cli("worker", "--node=c", "--trust-tenants", "--python", python, "--app=shop", code=2)
    assert "No module named 'celery'" in refused.stderr
