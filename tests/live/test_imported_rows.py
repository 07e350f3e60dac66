"""A django-celery-beat table with a row for each customer, from the import to the calls of its task."""

import subprocess
import sys

from tests.harness.waiting import until
from tests.importers.test_django_celery_beat import APP, SETTINGS

TASKS = """
import os, time
from celery import shared_task

@shared_task(bind=True)
def bill(self, customer, note=""):
    with open("calls", "a") as calls:
        print(ascii((list(self.request.args), self.request.kwargs)), file=calls)
    while repr(customer) == "1" and not os.path.exists("open"):
        time.sleep(0.05)
"""
ROWS = """
import django, json, shop.celery
from datetime import UTC, datetime
from django.core.management import call_command

django.setup()
call_command("migrate")
from django_celery_beat.models import *

long_ago = datetime(2001, 1, 1, tzinfo=UTC)
daily = IntervalSchedule.objects.create(every=1, period="days")
yearly = CrontabSchedule.objects.create(minute=0, hour=9, day_of_month=9, month_of_year=9, timezone="Asia/Tokyo")
times = [{"interval": daily}, {"crontab": yearly}] * 9
times[2] = {"clocked": ClockedSchedule.objects.create(clocked_time=long_ago), "one_off": True}

def row(name, customer, note, **columns):
    arguments = {"args": json.dumps([customer]), "kwargs": json.dumps({"note": note}), "last_run_at": long_ago}
    PeriodicTask.objects.create(name=name, task="shop.tasks.bill", description=name, **arguments, **columns)

for number, (customer, note) in enumerate(CALLS):
    row(f"{TEXT}{'!' * number}", customer, note, **times[number])
row("off", 8, "", interval=daily, enabled=False)
row("expired", 9, "", crontab=yearly, expires=long_ago)
"""
TEXT = '\'""" $(touch ran) `touch ran` {x} \\ \n\u2028# é'
CALLS = [(1, TEXT), ("007", "true"), (2.0, ""), (None, "null"), (True, "1"), ([1, "1", {"a": 1.5}], "1e3")]


def python(cluster, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=cluster.folder, env=cluster.env, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode()


def test_each_row_calls_the_task_as_beat_did(cluster):
    folder, client = cluster.folder, cluster.client
    (folder / "shop").mkdir()
    settings, app = SETTINGS.partition("CELERY_BEAT_SCHEDULE")[0], APP.partition("@app")[0]
    for name, code in {"__init__": "", "settings": settings, "celery": app, "tasks": TASKS}.items():
        (folder / "shop" / f"{name}.py").write_text(code)
    cluster.start("scheduler")
    python(cluster, "-c", f"TEXT, CALLS = {(TEXT, CALLS)!a}\n{ROWS}")
    cluster.start("worker", "--app", "shop", "--jobs", "2")
    done = cluster.cli("import", "celery-beat", "shop", "--database-url", "sqlite:///db.sqlite3", "--schedules", "s.py")
    (folder / "jobs.yaml").write_text(done.stdout)
    assert [each.jobnet for each in client.apply(folder / "jobs.yaml")] == ["shop.tasks.bill"]
    assert python(cluster, "s.py") == "Set 11 of 11 schedules.\n"  # An overdue crontab has a second, for one run.

    def states():
        return sorted(run.state for run in client.runs("shop.tasks.bill"))

    until(lambda: states() == [*["finished"] * 5, "running"], what="the others end while the first customer's runs")
    cluster.open()
    until(lambda: states() == ["finished"] * 6, what="all have ended")
    expected = [ascii(([customer], {"note": note})) for customer, note in CALLS]
    assert sorted((folder / "calls").read_text().splitlines()) == sorted(expected)
    assert not (folder / "ran").exists()

    before = client.schedules("shop.tasks.bill")
    assert {each.name: each.next_at for each in before}.items() >= {("off", None), ("expired", None)}
    python(cluster, "s.py")
    assert client.schedules("shop.tasks.bill") == before and len(states()) == 6
