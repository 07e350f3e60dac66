from datetime import UTC, datetime, timedelta
from typing import Any

import pytest
import yaml
from celery import Celery
from celery.beat import BeatLazyFunc, PersistentScheduler
from celery.schedules import crontab, schedule
from kombu import Queue
from typer.testing import CliRunner

from jobnet import next_fire_times, simulate
from jobnet.cli.imports import app as commands
from jobnet.definitions.importers.celery_beat import import_celery_beat
from jobnet.definitions.importers.draft import Draft
from jobnet.definitions.loading import Text
from tests.importers.reading import START, fires, trigger, work


def make_app(timezone: str = "Europe/Paris", **entry: Any) -> Celery:
    app = Celery(set_as_current=False)
    app.conf.update(timezone=timezone, beat_schedule={"daily report": {"task": "celery.accumulate", **entry}})
    return app


def imported(**entry: Any) -> Draft:
    return import_celery_beat(make_app(**entry), now=START)


def celerys_year(timing: Any, app: Celery) -> list[datetime]:
    times = [START]
    timing.app, timing.nowfun = app, lambda: times[-1].astimezone(app.timezone)
    while times[-1].year == START.year:
        times.append(times[-1] + timing.remaining_estimate(times[-1]))
    return times[1:]


@pytest.mark.parametrize("zone", ["UTC", "Europe/Paris", "America/New_York", "Asia/Kolkata"])
@pytest.mark.parametrize(
    "fields",
    [
        "30 7 * * mon-fri",
        "0 9 1-7 * mon",
        "0,30 8-10 13 * fri",
        "15 4 */2 */3 sat,sun",
        "0 12 */10 * *",
        "0 12 1-31 * tue",
        "0 12 31 * 0-6",
        "*/20 22-0 * nov-feb fri-mon",
        "5 * 10-20 * wed",
        "0 */6 * * *",
        "30 1 * * *",
    ],
)
def test_a_year_of_fire_times_equals_celerys(fields: str, zone: str) -> None:
    timing = crontab.from_string(fields)
    app = make_app(zone, schedule=timing)
    output = import_celery_beat(app, now=START).text()
    expected = celerys_year(timing, app)
    ours = next_fire_times(trigger(output, "daily-report"), after=START, count=len(expected))
    assert [time.astimezone(UTC) for time in ours] == expected


@pytest.mark.parametrize(
    ("fields", "only_ours", "only_celerys"),
    [("30 2 * * *", ["03-28 01:00"], ["03-28 01:30"]), ("30 * * * *", ["10-31 01:30"], [])],
)
def test_only_the_hour_of_a_clock_change_differs(fields: str, only_ours: list[str], only_celerys: list[str]) -> None:
    timing = crontab.from_string(fields)
    app = make_app(schedule=timing)
    celerys = {f"{time:%m-%d %H:%M}" for time in celerys_year(timing, app)[:-1]}
    count = len(celerys) - len(only_celerys) + len(only_ours)
    ours = set(fires(import_celery_beat(app, now=START).text(), "daily-report", count))
    assert (sorted(ours - celerys), sorted(celerys - ours)) == (only_ours, only_celerys)


def test_arguments_keep_their_types() -> None:
    args = [1, "1", 1.5, 1e-9, True, "true", None, "null", "08", "1e3", "2027-01-01", "", {"a": [2]}]
    job = work(imported(schedule=30, args=tuple(args), kwargs={"on": "no"}).text())["daily-report"]
    assert (job["task"], repr(job["args"]), job["kwargs"]) == ("celery.accumulate", repr(args), {"on": "no"})


@pytest.mark.parametrize(
    ("interval", "every"), [(30.0, "30s"), (timedelta(minutes=10), "10m"), (schedule(90), "1m30s")]
)
def test_an_interval_repeats(interval: object, every: str) -> None:
    assert trigger(imported(schedule=interval).text(), "daily-report")["every"] == every


def test_a_long_interval_first_fires_after_one_interval() -> None:
    assert fires(imported(schedule=timedelta(days=7)).text(), "daily-report", 2) == ["01-08 00:00", "01-15 00:00"]


def test_a_relative_interval_starts_on_a_round_time() -> None:
    draft = imported(schedule=timedelta(days=1), relative=True)
    assert fires(draft.text(), "daily-report", 1) == ["01-01 23:00"]
    assert "relative" in draft.notes[0]


def test_expiry_is_carried_and_routing_is_named() -> None:
    draft = imported(schedule=crontab(0, 4), options={"expires": 600, "queue": "celery", "priority": 0})
    assert trigger(draft.text(), "daily-report")["start_within"] == "10m"
    assert draft.notes[0].startswith("entry 'daily report': queue celery is not carried")
    assert draft.notes[1].endswith("not carried: priority")


@pytest.mark.parametrize(
    ("entry", "settings", "always", "send"),
    [
        ({}, {}, False, None),
        ({"task": "billing.close"}, {}, False, True),
        ({"options": {"queue": "gpu"}}, {}, False, {"queue": "gpu"}),
        ({"options": {"queue": "gpu"}}, {"task_queues": [Queue("celery"), Queue("gpu")]}, False, None),
        ({}, {"task_routes": {"celery.accumulate": {"queue": "gpu"}}}, False, True),
        ({}, {}, True, True),
        ({"task": "billing.close"}, {"task_ignore_result": True}, True, {"wait": False}),
    ],
)
def test_what_the_app_does_not_serve_is_sent(entry, settings, always, send) -> None:
    app = make_app(schedule=60, **entry)
    app.conf.update(settings)
    draft = import_celery_beat(app, now=START, send=always)
    assert yaml.safe_load(draft.text())["jobnets"]["daily-report"]["jobs"]["main"].get("send") == send
    assert any("keep the workers" in note for note in draft.notes) == bool(send and not always)


@pytest.mark.parametrize(
    ("timing", "ago", "times"),
    [
        (timedelta(days=1), 30, ["01 02:00", "02 02:00"]),
        (timedelta(days=1), 20, ["01 04:00", "02 04:00"]),
        (crontab(0, 12), 30, ["01 02:00", "01 12:00", "02 12:00"]),
        (crontab(0, 12), 11, ["01 12:00", "02 12:00"]),
    ],
)
def test_what_beat_would_run_at_once_runs_when_it_is_applied(tmp_path, timing, ago, times) -> None:
    app = make_app("UTC", schedule=timing)
    app.conf.beat_schedule_filename = str(tmp_path / "beat")
    beat = PersistentScheduler(app, schedule_filename=app.conf.beat_schedule_filename)
    entry = beat.schedule["daily report"]
    entry.last_run_at = START - timedelta(hours=ago)
    beat.close()
    entry.schedule.nowfun = lambda: START
    assert entry.is_due().is_due == (times[0] == "01 02:00")

    runs = simulate(Text(import_celery_beat(app, now=START).text()), "2027-01-01 02:00", "2027-01-03")
    assert [f"{run.started_at:%d %H:%M}" for run in runs] == times


class OnFullMoon(crontab):
    def is_due(self, last_run_at: datetime) -> Any:
        return False, 60


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"schedule": 60, "args": [BeatLazyFunc(datetime.now)]}, "not plain JSON"),
        ({"schedule": OnFullMoon()}, "no trigger equals a OnFullMoon"),
        ({"schedule": 0}, "not longer than zero"),
        ({}, "needs a `task`, and a `schedule`"),
    ],
)
def test_an_entry_that_cannot_be_carried_is_named(entry: dict[str, Any], cause: str) -> None:
    draft = imported(**entry)
    assert not draft.names
    assert draft.notes[0].startswith("entry 'daily report': left out")
    assert cause in draft.notes[0]


def test_the_flag_sends_every_entry(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr("jobnet.definitions.importers.beat_entries.load_app", lambda name: make_app(schedule=60))
    assert work(CliRunner().invoke(commands, ["celery-beat", "proj", "--send"]).stdout)["daily-report"]["send"]
