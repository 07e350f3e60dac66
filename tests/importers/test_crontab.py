from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner, Result

from jobnet.cli.imports import app
from jobnet.errors import BadInput
from tests.importers.reading import fires, trigger, work

SAMPLE = Path(__file__).with_name("system.crontab")


def run(text: str | bytes, *options: str) -> Result:
    arguments = ["crontab", "-", "--timezone", "Europe/Paris", *options]
    return CliRunner().invoke(app, arguments, input=text, catch_exceptions=False)


@pytest.fixture(scope="module")
def sample() -> Result:
    return run(SAMPLE.read_bytes(), "--system")


@pytest.mark.parametrize(
    ("name", "command", "times"),
    [
        ("rotate", 'test -x /usr/bin/rotate || echo "no rotate"', ["01-03 05:47", "01-10 05:47"]),
        ("tar", "tar czf /srv/dump-$(date +%F).tgz /srv/data", ["01-14 23:05", "01-31 23:05"]),
        ("cat", "cat", ["01-01 21:00", "01-04 21:00"]),
        ("sync", 'sync "$REGION" # daytime', ["01-01 00:10", "01-01 00:20"]),
        ("cleanup", "cleanup", ["01-01 15:00", "01-02 15:00"]),
    ],
)
def test_each_line_of_the_sample_keeps_its_meaning(sample: Result, name: str, command: str, times: list[str]) -> None:
    job = work(sample.stdout)[name]
    assert (job["run"], job["shell"]) == (command, "/bin/bash")
    assert job.get("stdin") == ("first line\nsecond line\n" if name == "cat" else None)
    assert job["env"]["PATH"] == "/usr/local/bin:/usr/bin:/bin"
    assert job["env"].get("REGION") == ("east 1" if name in ("sync", "cleanup") else None)
    assert fires(sample.stdout, name, 2) == times
    assert trigger(sample.stdout, name)["start_within"] == "60s"
    assert yaml.safe_load(sample.stdout)["jobnets"][name]["overlap"] == "allow"


def test_what_is_not_carried_is_named_by_line(sample: Result) -> None:
    assert len(work(sample.stdout)) == 5
    for note in (
        "4: MAILTO",
        "7: ran as user root",
        "9: ran as user backup",
        "18: left out: no trigger equals @reboot",
    ):
        assert f"standard input, line {note}" in sample.stderr
    assert "more privileges" in sample.stderr


def test_a_comment_stays_with_its_line(sample: Result) -> None:
    [block] = [block for block in sample.stdout.split("\n\n") if "  tar:" in block]
    assert block.startswith("  # An escaped percent sign is a plain one.\n")


def test_a_windows_copy_reads_the_same(sample: Result) -> None:
    copy = b"\xef\xbb\xbf" + SAMPLE.read_bytes().rstrip().replace(b"\n", b"\r\n")
    assert run(copy, "--system").stdout == sample.stdout


def test_jobs_start_in_the_home_folder() -> None:
    jobs = work(run("@daily ./one\nHOME=/srv\n@daily ./two\n").stdout)
    assert (jobs["one"]["cwd"], jobs["two"]["cwd"]) == ("~", "/srv")


def test_the_zone_is_the_machines(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("jobnet.definitions.importers.zones.get_localzone_name", lambda: "Asia/Tokyo")
    output = CliRunner().invoke(app, ["crontab", "-"], input="0 10 * * * report").stdout
    assert fires(output, "report", 1) == ["01-01 01:00"]


def test_names_are_readable_and_distinct() -> None:
    commands = [
        "cd /srv && nice -n 5 /opt/venv/bin/python3 manage.py clearsessions >> /var/log/x 2>&1",
        "LANG=C flock -n /tmp/b.lock /usr/local/bin/backup.sh",
        "~/bin/backup.sh --full",
        "./集計.sh",
        ":",
    ]
    output = run("".join(f"@daily {command}\n" for command in commands)).stdout
    assert list(work(output)) == ["manage-clearsessions", "backup", "backup-2", "集計", "job"]


@pytest.mark.parametrize("text", ["no", "08", "1e3", "22:00", "null", "{a: b}", "*x", "a: b # c", "é\u2028x: 1", "'"])
def test_text_stays_text(text: str) -> None:
    [job] = work(run(f"# {text}\nVALUE={text}\n@daily {text}\n").stdout).values()
    assert (job["run"], job["env"]) == (text, {"VALUE": text})


@pytest.mark.parametrize(
    "lines",
    [b"61 * * * * late", b"0 0 30 2 * never", b"0 0 * * *", b"stray", b"@daily caf\xe9", b"CRON_TZ=Mars\n@daily far"],
)
def test_a_line_that_cannot_be_carried_is_named_and_the_rest_go_on(lines: bytes) -> None:
    result = run(b"@daily good\n" + lines)
    assert list(work(result.stdout)) == ["good"]
    assert f"line {1 + len(lines.splitlines())}: left out" in result.stderr


def test_a_system_crontab_without_the_flag_is_pointed_out() -> None:
    assert "line 1: 'root' was read as a command" in run("@daily root backup").stderr


def test_a_crontab_with_no_job_is_an_error() -> None:
    with pytest.raises(BadInput, match="holds no schedule"):
        run("# nothing\n")
