import subprocess
from collections import Counter
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner, Result

from jobnet import simulate
from jobnet.cli.imports import app
from jobnet.definitions.loading import Text
from jobnet.errors import BadInput
from tests.importers.reading import fires, trigger, work

SAMPLE = Path(__file__).with_name("system.crontab")


def run(text: str | bytes, *options: str) -> Result:
    arguments = ["crontab", "-", "--timezone", "Europe/Paris", *options]
    return CliRunner().invoke(app, arguments, input=text, catch_exceptions=False)


@pytest.fixture(scope="module")
def sample() -> Result:
    return run(SAMPLE.read_bytes(), "--system", "--cron", "cronie")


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
    assert run(copy, "--system", "--cron", "cronie").stdout == sample.stdout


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
    result = run(b"@daily good\n" + lines, "--cron", "cronie")
    assert list(work(result.stdout)) == ["good"]
    assert f"line {1 + len(lines.splitlines())}: left out" in result.stderr


def test_a_system_crontab_without_the_flag_is_pointed_out() -> None:
    assert "line 1: 'root' was read as a command" in run("@daily root backup").stderr


def test_a_crontab_with_no_job_is_an_error() -> None:
    with pytest.raises(BadInput, match="holds no schedule"):
        run("# nothing\n")


@pytest.mark.parametrize(
    ("shell", "line"),
    [
        *(("/bin/sh", line) for line in ("W &", "W >/dev/null 2>&1 & # why", "W & true", "W &> /dev/null")),
        *(("/bin/sh", line) for line in ("(W >/dev/null 2>&1 &)", "sh -c 'W >/dev/null 2>&1 &'", "true && W&")),
        ("/bin/bash", "nohup W &> /dev/null & disown"),
    ],
)
def test_work_in_the_background_is_done_before_the_job_ends(tmp_path: Path, shell: str, line: str) -> None:
    (tmp_path / "slow").write_text("sleep 0.1; touch done")
    result = run(f"SHELL={shell}\n@daily {line.replace('W', 'sh slow')}")
    [job] = work(result.stdout).values()
    subprocess.run([shell, "-c", job["run"]], cwd=tmp_path, check=True)
    assert (tmp_path / "done").exists()
    assert "in the background" in result.stderr


@pytest.mark.parametrize(
    "command", ["a && b >/dev/null 2>&1", "curl 'x?a=1&b=2'", r"echo \& $((3 & 1))", "a # b &", "a &> log", "a |& b"]
)
def test_any_other_ampersand_is_left_alone(command: str) -> None:
    [job] = work(run(f"SHELL=/bin/bash\n@daily {command}").stdout).values()
    assert job["run"] == command


ZONED = "CRON_TZ=Asia/Tokyo\nRANDOM_DELAY=5\n0 9 * * * report\n"


@pytest.mark.parametrize(
    ("head", "options", "honoured"),
    [
        ("", ["--cron", "cronie"], True),
        ("", ["--cron", "debian"], False),
        ("# For details see man 4 crontabs\n", [], True),
        ("# Edit this file to introduce tasks to be run by cron.\n", [], False),
        ("# Edit this file to introduce tasks to be run by cron.\n", ["--cron", "cronie"], True),
    ],
)
def test_cronies_variables_count_only_under_cronie(head: str, options: list[str], honoured: bool) -> None:
    result = run(head + ZONED, *options)
    assert fires(result.stdout, "report", 1) == ["01-02 00:00" if honoured else "01-01 08:00"]
    assert ("jitter" in trigger(result.stdout, "report")) == honoured
    assert ("cron ignores CRON_TZ" in result.stderr) != honoured


def test_the_cron_is_asked_for_only_where_it_matters() -> None:
    with pytest.raises(BadInput, match=r"line 1: .* --cron cronie or --cron debian"):
        run(ZONED)
    assert work(run("CRON_TZ=Europe/Paris\nRANDOM_DELAY=0\n@daily report").stdout)


def test_path_keeps_the_folders_that_cron_searched() -> None:
    result = run("PATH=$HOME/bin:/usr/bin:$PATH\n@daily report")
    assert work(result.stdout)["report"]["env"] == {"PATH": "/usr/bin"}
    assert "does not expand" in result.stderr


def test_work_that_cron_would_have_run_waits_for_a_slot() -> None:
    lines = [f"0 0 * * * long{number}" for number in range(7)] + ["*/10 * * * * often"]
    what_if = {"jobs": {"long*/main": {"takes": "2h"}}}
    runs = simulate(Text(run("\n".join(lines)).stdout), "2027-01-04 00:00", "2027-01-04 04:05", what_if)
    assert Counter(each.state for each in runs) == {"finished": 7 + 25}


def test_times_that_pass_in_an_outage_are_not_made_up_for() -> None:
    script = [{"at": "2027-01-04 00:05", "scheduler": "down"}, {"at": "2027-01-04 00:40:30", "scheduler": "up"}]
    runs = simulate(Text(run("*/10 * * * * often").stdout), "2027-01-04 00:00", "2027-01-04 00:55", {"script": script})
    assert [each.state for each in runs] == ["finished", "missed", "missed", "missed", "finished", "finished"]
