"""Imports from a real Django project, in a process of its own since Django's settings are global."""

import socket
import subprocess
import sys
from pathlib import Path

import pytest

from jobnet import simulate
from jobnet.definitions.importers.beat_entries import stored_entries
from jobnet.definitions.loading import Text
from jobnet.errors import JobnetError
from tests.importers.reading import fires, trigger, work

SETTINGS = """
SECRET_KEY = "test"
INSTALLED_APPS = ["django_celery_beat", "shop"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
TIME_ZONE = CELERY_TIMEZONE = "Europe/Paris"
CELERY_BEAT_SCHEDULE = {"in both": {"task": "shop.tasks.bill", "schedule": 45}}
"""
APP = """
import os
from celery import Celery

print("loading the shop")
os.environ["DJANGO_SETTINGS_MODULE"] = "shop.settings"
app = Celery("shop")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

@app.on_after_finalize.connect
def add(sender, **_):
    sender.add_periodic_task(20, sender.signature("shop.tasks.bill", args=[7]), name="by signal")
"""
TASKS = """
from celery import shared_task

@shared_task
def bill(*args, **kwargs): ...
"""
ROWS = """
import django, shop.celery
from datetime import UTC, datetime
from django.core.management import call_command

django.setup()
call_command("migrate")
from django_celery_beat.models import *

def task(name, **columns):
    PeriodicTask.objects.create(name=name, task="shop.tasks.bill", **columns)

def day(number, year=2099):
    return datetime(year, 1, number, tzinfo=UTC)

hourly = IntervalSchedule.objects.create(every=1, period="hours")
mondays = CrontabSchedule.objects.create(minute=0, hour=9, day_of_month="1-7", day_of_week=1, timezone="Asia/Tokyo")
task("first monday", crontab=mondays, args='[1, "2"]', kwargs='{"dry": true}', queue="slow", expire_seconds=300)
task("window", interval=hourly, start_time=day(2), expires=day(2).replace(hour=2))
task("ran before", interval=hourly, last_run_at=day(2).replace(minute=20))
task("once", interval=hourly, start_time=day(3), one_off=True)
task("one monday", crontab=mondays, start_time=day(1), one_off=True)
task("clocked", clocked=ClockedSchedule.objects.create(clocked_time=day(4)), one_off=True)
task("in both", interval=hourly, enabled=False)
task("past", clocked=ClockedSchedule.objects.create(clocked_time=day(4, 2001)), one_off=True)
task("overdue", interval=hourly, last_run_at=day(2, 2001))
task("past and off", clocked=ClockedSchedule.objects.create(clocked_time=day(4, 2001)), one_off=True, enabled=False)
task("done", interval=hourly, one_off=True, total_run_count=1)
task("dawn", solar=SolarSchedule.objects.create(event="sunrise", latitude=1, longitude=2))
task("broken", interval=hourly, args="['single']")
"""
Finished = subprocess.CompletedProcess[str]


def python(folder: Path, code: str, *arguments: str) -> Finished:
    finished = subprocess.run([sys.executable, "-c", code, *arguments], cwd=folder, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr
    return finished


def import_shop(project: Path, *options: str) -> Finished:
    return python(project, "from jobnet.cli.imports import app; app()", "celery-beat", "shop", *options)


@pytest.fixture(scope="module")
def project(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("project")
    (folder / "shop").mkdir()
    for name, code in {"__init__": "", "settings": SETTINGS, "celery": APP, "tasks": TASKS}.items():
        (folder / "shop" / f"{name}.py").write_text(code)
    python(folder, ROWS)
    return folder


@pytest.fixture(scope="module")
def imported(project: Path) -> Finished:
    return import_shop(project, "--database-url", "sqlite:///db.sqlite3")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("first-monday", ["01-04 00:00", "02-01 00:00", "03-01 00:00"]),
        ("window", ["01-02 00:00", "01-02 01:00"]),
        ("ran-before", ["01-02 01:20", "01-02 02:20", "01-02 03:20"]),
        ("once", ["01-03 00:00"]),
        ("one-monday", ["01-05 00:00"]),
        ("clocked", ["01-04 00:00"]),
    ],
)
def test_a_row_keeps_its_times(imported: Finished, name: str, times: list[str]) -> None:
    assert fires(imported.stdout, name, 3) == times


def test_overdue_rows_run_at_once(imported: Finished) -> None:
    runs = simulate(Text(imported.stdout), "2040-01-01 00:10", "2040-01-01 01:15", {"nodes": {"a": {"jobnets": 50}}})
    times = {name: [f"{run.started_at:%H:%M}" for run in runs if run.jobnet == name] for name in ("past", "overdue")}
    assert times == {"past": ["00:10"], "overdue": ["00:10", "01:10"]}
    assert "entry 'past': it is overdue" in imported.stderr


def test_a_row_keeps_its_arguments_and_expiry(imported: Finished) -> None:
    job = work(imported.stdout)["first-monday"]
    assert (job["task"], job["args"], job["kwargs"]) == ("shop.tasks.bill", [1, "2"], {"dry": True})
    assert trigger(imported.stdout, "first-monday")["start_within"] == "5m"


def test_the_settings_retime_a_row_of_the_same_name_but_do_not_enable_it(imported: Finished) -> None:
    assert trigger(imported.stdout, "in-both") == {"timezone": "Europe/Paris", "every": "45s", "enabled": False}


def test_rows_that_cannot_be_carried_are_named(imported: Finished) -> None:
    for name in ("past and off", "done", "dawn", "broken"):
        assert f"entry '{name}': left out" in imported.stderr
        assert name not in work(imported.stdout)
    assert "has no task" not in imported.stderr


def test_without_a_url_the_tables_are_pointed_out(project: Path) -> None:
    finished = import_shop(project)
    assert sorted(work(finished.stdout)) == ["by-signal", "in-both"]
    assert "give --database-url" in finished.stderr


@pytest.mark.parametrize(
    "url",
    [
        "postgres://me:hunter2@127.0.0.1:{port}/shop",
        "postgresql://me@127.0.0.1:{port}/shop?password=hunter2",
        "postgresql://me:hunter2",
        "unknown://me:hunter2@127.0.0.1:{port}/shop",
        "hunter2",
    ],
)
def test_no_error_shows_the_password(url: str) -> None:
    with socket.socket() as not_listening, pytest.raises(JobnetError) as error:
        not_listening.bind(("127.0.0.1", 0))
        stored_entries(url.format(port=not_listening.getsockname()[1]))
    assert "hunter2" not in str(error.value)


def test_a_wrong_sqlite_file_is_refused_and_not_created(tmp_path: Path) -> None:
    path = tmp_path / "db.sqlite3"
    with pytest.raises(JobnetError, match="names no SQLite file"):
        stored_entries(f"sqlite:///{path}")
    assert not path.exists()
    path.touch()
    with pytest.raises(JobnetError, match="no table django_celery_beat_periodictask"):
        stored_entries(f"sqlite:///{path}")
