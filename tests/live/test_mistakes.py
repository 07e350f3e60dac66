"""A mistake gets a sentence and an exit code, and loses nothing."""

import socket
from datetime import timedelta

import pytest

from tests.harness.cluster import Cluster

BROKEN = """\
jobnets:
  good: {jobs: {main: {run: "true"}}}
  bad:
    overlap: skipp
    jobs:
      main: {run: "true", retires: 2}
"""


def test_a_broken_file_gives_file_line_and_cause_and_stores_nothing(tmp_path):
    (tmp_path / "jobs.yaml").write_text(BROKEN)
    with Cluster(tmp_path) as cluster:
        for command in ("check", "apply", "up"):
            first, second = cluster.cli(command, "jobs.yaml", code=2).stderr.splitlines()
            assert first.startswith("jobs.yaml:4: ") and "did you mean skip?" in first
            assert second.startswith("jobs.yaml:6: ") and "did you mean retries?" in second
        assert cluster.json("list") == [] and cluster.client.tenants() == []


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.mark.parametrize(
    ("setting", "url", "commands", "code"),
    [
        ("DATABASE", "postgresql://me:hunter2@127.0.0.1:{}/jobs", ["scheduler", "runs", "status", "web"], 1),
        ("DATABASE", "postgresql://me:x@hunter2@127.0.0.1:{}/jobs", ["runs"], 2),
        ("DATABASE", "me:hunter2 at nowhere", ["runs"], 2),
        ("REDIS", "redis://:hunter2@127.0.0.1:{}/0", ["scheduler", "worker", "status"], 1),
        ("REDIS", "sentinel://:hunter2@127.0.0.1:{}/main?sentinel_password=hunter2", ["scheduler"], 1),
        ("REDIS", "redis://:hunter2/x@127.0.0.1:{}/0", ["worker"], 2),
    ],
)
def test_an_unreachable_server_gives_one_sentence_without_the_password(
    tmp_path, closed_port, setting, url, commands, code
):
    with Cluster(tmp_path) as cluster:
        for command in commands:
            done = cluster.cli(command, env={f"JOBNET_{setting}_URL": url.format(closed_port)}, code=code)
            assert "hunter2" not in done.stdout + done.stderr
            assert done.stderr.count("\n") == 1 and ". " not in done.stderr.replace("..., ", "")
            assert setting.lower() in done.stderr.lower()


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("submit reprot", "did you mean report?"),
        ("submit report -p region", "NAME=VALUE"),
        ("submit report --business-date 2027-02-30", "2027-02-30"),
        ("show nothing", "no run nothing"),
        ("runs --limit 0", "limit"),
        ("apply missing.yaml", "missing.yaml"),
        ("worker --jobs 08:00-18:00=2", "18:00-08:00=0"),
        ("node set nobody --jobs 2", "no node nobody"),
    ],
)
def test_bad_input_exits_2(tmp_path, words, text):
    with Cluster(tmp_path) as cluster:
        cluster.apply({"report": {"jobs": {"main": {"run": "true"}}}})
        assert text in cluster.cli(*words.split(), code=2).stderr
        assert cluster.client.runs() == []


def test_shell_completion_offers_commands(tmp_path):
    with Cluster(tmp_path) as cluster:
        env = {"_JOBNET_COMPLETE": "complete_bash", "COMP_WORDS": "jobnet su", "COMP_CWORD": "1"}
        assert cluster.cli(env=env).stdout.split() == ["submit", "suspend"]


def test_a_calendar_that_has_run_out_is_named_by_apply_and_next(tmp_path):
    (tmp_path / "closed.csv").write_text("2020-01-01\n")
    trigger = "{business_day: '09:00', calendar: {file: closed.csv}}"
    (tmp_path / "jobs.yaml").write_text(f"jobnets: {{a: {{triggers: {{t: {trigger}}}, jobs: {{j: {{run: 'true'}}}}}}}}")
    with Cluster(tmp_path) as cluster:
        assert "a: Trigger t will not fire" in cluster.cli("apply", "jobs.yaml").stderr
        assert "2020" in cluster.cli("next", "a").stderr


def test_a_terminal_or_a_folder_that_cannot_take_it_gives_no_traceback(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.apply({"月次": {"jobs": {"main": {"run": "true"}}}})
        assert "\\u6708" in cluster.cli("list", env={"PYTHONIOENCODING": "ascii"}).stdout
        (tmp_path / "home" / "up.lock").mkdir()
        assert "up.lock: Is a directory" in cluster.cli("up", code=1).stderr


def test_a_wait_names_its_run_and_ends_on_time(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.apply({"report": {"jobs": {"main": {"run": "true"}}}})
        waiting = cluster.said(cluster.start("submit", "report", "--wait"), "Ctrl-C ends only the wait")
        assert f"jobnet cancel {cluster.client.runs()[0].id}" in waiting.log.read_text()
        assert "is still waiting after 0.1 s" in cluster.cli("submit", "report", "--timeout", "0.1s", code=1).stderr
        assert cluster.client.prune(timedelta(days=9)) == 0
