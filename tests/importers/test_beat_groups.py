"""Entries that differ only in their arguments and times. `test_django_celery_beat` runs such an import."""

import runpy
import sys
from datetime import date
from types import SimpleNamespace

import pytest
import yaml
from celery import Celery
from celery.schedules import crontab
from typer.testing import CliRunner

from jobnet import Client
from jobnet.cli.imports import app as commands
from jobnet.definitions.importers.celery_beat import import_celery_beat
from jobnet.definitions.importers.schedule_script import write_script
from tests.importers.reading import START


def report(customer, style="pdf", *rest, **more): ...


def annotated(customer: int, day: date | None = None): ...


def app_with(*entries, task="report"):
    app = Celery(set_as_current=False)
    app.task(name="report", shared=False)(report)
    app.task(name="annotated", shared=False)(annotated)
    app.conf.beat_schedule = {
        f"row {number}": {"task": task, "schedule": crontab(number, 7), **entry} for number, entry in enumerate(entries)
    }
    return app


def imported(*entries, task="report", grouped=True):
    draft = import_celery_beat(app_with(*entries, task=task), now=START, grouped=grouped)
    return draft, yaml.safe_load(draft.text())["jobnets"]


def customers(*values, **keys):
    return [{"args": [value], **keys} for value in values]


def test_grouping_is_offered_and_not_imposed():
    draft, jobnets = imported(*customers(1, 2, 3), grouped=False)
    assert list(jobnets) == ["row-0", "row-1", "row-2"] and not draft.schedules
    [note] = draft.notes
    assert note.startswith("3 entries of report differ only") and "--schedules" in note
    assert imported(*customers(1, 2), grouped=False)[0].notes == []


def test_only_the_arguments_that_differ_become_parameters():
    draft, jobnets = imported(*({"args": [n, "csv"], "kwargs": {"to": f"{n}", "dry": True}} for n in range(3)))
    job = {"task": "report", "args": [None, "csv"], "kwargs": {"to": None, "dry": True}}
    expects = {"customer": "int", "to": "text"}
    assert jobnets == {"report": {"overlap": "allow", "expects": expects, "jobs": {"main": job}}}
    assert draft.schedules["report"]["row-2"] == {"cron": "2 7 * * *", "params": {"customer": 2, "to": "2"}}


@pytest.mark.parametrize(
    ("values", "expects", "params"),
    [
        ((1, 2.0, 2.5), {"customer": "number"}, None),
        (("a", "b", None), {"customer": "text"}, {"customer": None}),
        ((1, 1.0, True), None, {"customer": None}),
    ],
)
def test_a_parameter_is_expected_only_as_what_all_its_values_are(values, expects, params):
    draft, jobnets = imported(*customers(*values))
    assert (jobnets["report"].get("expects"), jobnets["report"].get("params")) == (expects, params)
    assert repr(tuple(each["params"]["customer"] for each in draft.schedules["report"].values())) == repr(values)


@pytest.mark.parametrize("other", [{"kwargs": {"dry": True}}, {"options": {"queue": "celery"}}, {"task": "annotated"}])
def test_entries_that_differ_in_more_are_another_group(other):
    draft, _ = imported(*customers(1, 2, 3), *customers(4, 5, 6, **other))
    assert [list(each) for each in draft.schedules.values()] == [
        ["row-0", "row-1", "row-2"],
        ["row-3", "row-4", "row-5"],
    ]


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (["4", None], "'4' would reach the task as 4"),
        ([4, "2027-01-01"], "would reach the task as datetime.date(2027, 1, 1)"),
        (["four", None], "do not fit the task's annotations"),
        (["4" * 70_000, None], "over the limit"),
    ],
)
def test_an_entry_whose_arguments_would_not_arrive_as_they_were_keeps_its_jobnet(odd, cause):
    draft, jobnets = imported(*({"args": args} for args in ([1, None], [2, None], [3, None], odd)), task="annotated")
    assert list(jobnets) == ["row-3", "annotated"] and jobnets["row-3"]["jobs"]["main"]["args"] == odd
    [note] = draft.notes
    assert note.startswith("entry 'row 3': it is not grouped") and cause in note


def test_an_argument_with_no_name_must_be_equal_within_a_group():
    draft, jobnets = imported(*({"args": [number, "pdf", rest]} for number, rest in enumerate("aaab")))
    assert list(jobnets) == ["row-3", "report"] and jobnets["report"]["jobs"]["main"]["args"] == [None, "pdf", "a"]
    [note] = draft.notes
    assert "'row 3'" in note and "argument 3 has no name" in note


def test_a_task_that_the_app_lacks_is_grouped_by_its_kwargs_and_noted_once():
    draft, jobnets = imported(*({"kwargs": {"customer": number}} for number in range(3)), task="other")
    assert jobnets["other"]["jobs"]["main"] == {"task": "other", "kwargs": {"customer": None}, "send": True}
    [note] = draft.notes
    assert note.startswith("entry 'row 0' and 2 more of other: the app has no task")
    assert not imported(*customers(1, 2, 3), task="other")[0].schedules


def test_the_script_wants_its_jobnet_and_goes_on_past_a_refusal(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("JOBNET_HOME", str(tmp_path / "home"))
    write_script(script := tmp_path / "set.py", {"net": {"bad": {"cron": "never"}, "good": {"every": "1h"}}})
    main = runpy.run_path(str(script))["main"]
    with pytest.raises(SystemExit, match="Apply the imported definition file first"):
        main()
    with Client() as client:
        client.apply({"jobnets": {"net": {"jobs": {"main": {"run": "true"}}}}})
        assert main() == 1 and [each.name for each in client.schedules("net")] == ["good"]
    said = capsys.readouterr()
    assert "Schedule bad of net is not set" in said.err and "Set 1 of 2 schedules." in said.out


def test_only_an_imports_own_script_is_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setitem(sys.modules, "grouped", SimpleNamespace(app=app_with(*customers(1, 2, 3))))

    def run(file):
        return CliRunner().invoke(commands, ["celery-beat", "grouped:app", "--schedules", file])

    assert [run("set it.py").exit_code for _ in range(2)] == [0, 0]
    assert f"python '{tmp_path}/set it.py'" in run("set it.py").stderr
    (tmp_path / "mine.py").write_text("mine")
    for file, error in {"mine.py": "no import wrote it", "no/such.py": "cannot write", "-": "a file's name"}.items():
        refused = run(file)
        assert error in str(refused.exception) and not refused.stdout
    assert (tmp_path / "mine.py").read_text() == "mine"
