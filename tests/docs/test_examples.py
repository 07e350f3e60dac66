"""The examples that need no scheduler run, and no page has Python that is left out."""

import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from jobnet import simulate, testing
from tests.docs.test_manual import PAGES, ROOT, fences
from tests.harness.cluster import Cluster

DOCS = ROOT / "docs"
RUN_HERE = {"celery.md", "customers.md", "flows.md", "python-jobs.md", "python.md"}
RUN_ELSEWHERE = {"README.md", "report.md", "simulate.md", "start-python.md"}


def run(code, **names):
    exec(code, names)
    return names


def definition(page, holding="jobnets:"):
    return yaml.load(next(text for text in fences(DOCS / page, "yaml") if holding in text), yaml.BaseLoader)


def examples(page, holding):
    return [code for code in fences(DOCS / page, "python") if holding in code]


def test_no_page_has_python_that_no_test_runs():
    assert {page.name for page in PAGES if fences(page, "python")} == RUN_HERE | RUN_ELSEWHERE


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(fences(page, "yaml"))
        if "\njobnets:" in f"\n{text}"
    ],
)
def test_each_jobnet_of_a_definition_can_be_played(tmp_path, text):
    (tmp_path / "jobs.yaml").write_text(text)
    jobnets = yaml.load(text, yaml.BaseLoader)["jobnets"]
    required = {name: keys.get("expects", {}).keys() - keys.get("params", {}).keys() for name, keys in jobnets.items()}
    script = [
        {"at": "2027-08-02 12:00", "submit": name, "params": dict.fromkeys(required[name], 1)} for name in jobnets
    ]
    runs = simulate(tmp_path / "jobs.yaml", "2027-08-02", "2027-08-04", {"script": script})
    assert {each.jobnet for each in runs if each.started_at} == jobnets.keys()


def test_the_calendar_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = DOCS / "calendar-files.md"
    Path("syukujitsu.csv").write_text("2027/1/1,元日\n", encoding="cp932")
    Path("bank-holidays.json").write_text('{"scotland": {"division": "scotland", "events": [{"date": "2027-01-04"}]}}')
    Path("closures.ics").write_text(
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nDTSTART;VALUE=DATE:20270105\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    Path("shutdowns.csv").write_text("06/01/2027\n")
    Path("regions.csv").write_text(next(text for text in fences(page, "text") if "Region" in text))
    calendars = definition(page.name, "calendars:")["calendars"]
    calendars |= {region: {"file": "regions.csv", "where": {"Region": region}} for region in ("west", "east")}

    def closed(name, *days):
        trigger = {"at": [f"2027-{day} 09:00" for day in days], "calendar": name}
        jobnets = {"a": {"triggers": {"t": trigger}, "jobs": {"main": {"run": "true"}}}}
        runs = simulate({"calendars": calendars, "jobnets": jobnets}, "2027-01-01", "2027-04-01")
        return set(days) - {f"{each.business_date:%m-%d}" for each in runs}

    days = ("01-01", "01-04", "01-05", "01-06", "03-08", "03-09")
    assert {name: closed(name, *days) for name in calendars} == {
        "japan": {"01-01"},
        "scotland": {"01-04"},
        "office": {"01-05"},
        "plant": {"01-06"},
        "west": {"01-01"},
        "east": {"01-01", "03-08"},
    }


def test_the_what_if_of_a_fan_out():
    what_if = definition("flows.md", "items:") | {"script": [{"at": "2027-08-02", "submit": "etl"}]}
    (played,) = simulate(definition("flows.md", "etl:"), "2027-08-02", "2027-08-03", what_if)
    assert [played.jobs[f"load/{number}"].state for number in (2, 3, 499)] == ["finished", "error", "finished"]


def test_the_functions():
    assert run(fences(DOCS / "flows.md", "python")[0])["send"]("east", 3) == {"receipt": "east-3"}
    python_jobs = run(fences(DOCS / "python-jobs.md", "python")[0])
    assert python_jobs["export"]([1], 1) is None
    with pytest.raises(python_jobs["JobError"], match="used up"):
        python_jobs["export"]([1], 0)
    assert run(*fences(DOCS / "celery.md", "python"))["app"].user_options["worker"]


def test_keyed_work():
    with testing.isolated(definition("customers.md")) as client:
        run(*fences(DOCS / "customers.md", "python"), client=client)
        debounced = client.show_by_key("bill-one", debounce="42")
        assert (debounced.params, debounced.reason) == ({"customer": "42"}, "not_due")


def test_schedules():
    with testing.isolated(definition("python.md")) as client:
        *setting, removing = examples("python.md", "client.schedule(")[0].splitlines()
        run("\n".join(setting), client=client)
        assert len(client.schedules("report")) == 1
        run(removing, client=client)
        assert not client.schedules("report")


SHOP = """
import django.db.models
from django.conf import settings
from sqlalchemy import create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

from jobnet import Client
from jobnet.settings import load_settings

client = Client()
client.apply({"jobnets": {"invoice": {"params": {"order": ""}, "jobs": {"main": {"run": "true"}}}}})
database = load_settings().home / "jobnet.db"
settings.configure(DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": database}})
django.setup()

class Order(django.db.models.Model):
    class Meta:
        app_label, db_table = "shop", "orders"

class Base(DeclarativeBase): ...

class Row(Base):
    __tablename__ = "orders"
    id: Mapped[int] = mapped_column(primary_key=True)

engine, order = create_engine(f"sqlite:///{database}"), Row()
Base.metadata.create_all(engine)
"""


def test_transactions(tmp_path):
    """In a process of its own, since Django's settings cannot be taken back."""
    code = "\n".join([SHOP, *examples("python.md", "order.id")])
    with Cluster(tmp_path) as cluster:
        subprocess.run([sys.executable, "-c", code], env=cluster.env, check=True)
        assert sorted(each.params["order"] for each in cluster.client.runs()) == ["1", "2"]
