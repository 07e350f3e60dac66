"""A deadline names its cause, and by when what it awaits must come. The rig begins on 2 August 2027 at 08:00."""

import pytest

from jobnet.cli import deadlines as commands
from jobnet.cli import forecasts
from jobnet.simulation import latest
from tests.stored.test_deadlines import NIGHT, SIGNALLED, fail_the_second_night, look, usual_night
from tests.stored.test_file_dates import list_files

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


def times(deadline):
    return [(each.kind, each.name, each.at and f"{each.at:%d %R}", each.too_late) for each in deadline.must_come_by]


def of(rig, day):
    return next(each for each in rig.client.deadlines(since="2d") if each.business_date.day == day)


def test_a_withheld_signal_is_named_with_its_latest_time_everywhere(rig, monkeypatch, capsys):
    rig.apply(SIGNALLED)
    usual_night(rig, 2, "21:00")
    rig.play("2027-08-04 02:00")
    found, run = of(rig, 3), rig.client.runs("a")[0]
    assert (found.state, found.forecast) == ("at_risk", True)
    assert found.detail == "a/feed is forecast to wait 11h (usually 1h) for the signal feed, which has not come."
    assert times(found) == [("signal", "feed", "04 05:00", False), ("approval", "a/pay", "04 06:00", False)]
    assert (found.must_come_by[0].run_id, all(step.forecast for step in found.steps)) == (run.id, True)
    assert rig.client.outlook().deadlines[0] == found
    assert rig.client.impact(run.id).must_come_by == found.must_come_by

    for module in (commands, forecasts):
        monkeypatch.setattr(module, "connect", lambda *_: rig.client)
    for command in (commands.deadlines, forecasts.forecast, lambda: commands.impact(run.id)):
        command()
        said = capsys.readouterr().out
        assert "The signal feed must come by 2027-08-04 05:00:00 CEST (forecast)." in said
        assert said.count(" late (forecast)") == said.count("h late") > 0

    rig.play("2027-08-04 05:30")
    assert times(of(rig, 3))[0] == ("signal", "feed", "04 05:00", True)


@pytest.mark.parametrize(("at", "state"), [("05:00", "met"), ("05:01", "missed")])
def test_the_latest_time_is_the_last_that_meets_it(rig, at, state):
    rig.apply(SIGNALLED)
    usual_night(rig, 2, "21:00")
    rig.play(f"2027-08-04 {at}")
    rig.client.signal("feed")
    rig.play(f"2027-08-04 {at.replace('05', '06')}")
    assert [each.kind for each in of(rig, 3).must_come_by] == ["approval"]
    rig.client.release(rig.client.runs("a")[0].id, "pay")
    rig.play("2027-08-04 08:00")
    found = of(rig, 3)
    assert (found.state, found.forecast, found.must_come_by) == (state, False, [])
    assert found.detail == (None if state == "met" else "a/feed waited 9h1m (usually 1h) for the signal feed.")


def test_what_has_no_history_gets_a_time_too_and_so_does_what_follows_it(rig, monkeypatch):
    rig.apply(SIGNALLED)
    rig.play("12:00")
    assert times(of(rig, 2)) == [("signal", "feed", "03 06:58", False), ("approval", "a/pay", "03 06:59", False)]
    monkeypatch.setattr(latest, "WORK_IN_TROUBLE", 0)
    assert times(of(rig, 2)) == [("signal", "feed", "03 06:58", False), ("approval", "a/pay", None, False)]


def test_a_trigger_gets_a_time_within_its_day_for_what_it_still_lacks(rig):
    rig.apply("""
    a:
      deadline: {at: "31:00", calendar: {}}
      triggers: {t: {events: {all: [{signal: one}, {signal: two}]}}}
      jobs: {x: {run: 1h}}
    """)
    rig.play("12:00")
    rig.client.signal("one")
    rig.play("13:00")
    assert times(of(rig, 2)) == [("signal", "two", "02 23:59", False)]


def test_a_signal_that_starts_a_jobnet_later_than_usual_is_the_cause(rig):
    rig.apply("""
    a: {deadline: {at: "20:00", calendar: {}}, triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {x: {run: 1h}}}
    """)
    rig.play("17:00")
    rig.client.signal("go")
    rig.play("2027-08-03 18:30")
    found = of(rig, 3)
    assert found.detail == (
        "The signal go that starts a has not come, and is forecast for 2027-08-03 20:00:00 CEST, 3h later than usual."
    )
    assert times(found) == [("signal", "go", "03 19:00", False)]


def test_a_stored_miss_names_the_job_that_overran_and_not_the_longest(rig):
    jobnet = 'a: {deadline: "15:00", triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: 5h}, y: {run: %s, after: x}}}'
    rig.apply(jobnet % "10m")
    rig.play("16:00")
    rig.apply(jobnet % "2h")
    rig.play("2027-08-03 17:00")
    assert of(rig, 3).detail == "a/y took 2h (usually 10m)."
    rig.play("2027-08-04 18:00")
    rig.client.prune(older_than="1h")
    assert of(rig, 3).detail.endswith("succeeded late, and has been pruned.")


def test_a_late_rerun_is_the_cause(rig):
    run = fail_the_second_night(rig)
    rig.play("2027-08-04 06:30")
    rig.client.rerun(run.id, latest=True)
    rig.play("2027-08-04 10:00")
    assert of(rig, 3).detail == "load/post lost 8h to a failure, until its rerun."


def test_impact_takes_a_run_that_waits_for_a_slot(rig):
    rig.flags = {"jobnets": 1}
    rig.apply(NIGHT % "2h" + "hog: {jobs: {x: {run: 9h}}}")
    rig.client.submit("hog")
    rig.play("2027-08-03 21:00")
    rig.client.submit("hog")
    rig.play("2027-08-03 23:00")
    assert rig.client.impact(rig.client.runs("load")[0].id).detail == (
        "No job of it has failed, and it is forecast to start at 2027-08-04 06:00:00 CEST. "
        "That leaves 1 deadline missed or at risk: The run of load is forecast to wait 8h for a slot."
    )


def test_a_withheld_file_that_came_before_is_named_in_the_deadline_and_its_alert(rig):
    rig.apply("""
    a:
      deadline: {at: "20:00", calendar: {}}
      notify: {to: ops}
      triggers: {t: {events: {any: {file: "/in/*"}}}}
      jobs: {x: {run: 1h}}
    """)
    list_files(rig, "17:00", x="17:00")
    rig.play("2027-08-03 18:30")
    found = of(rig, 3)
    assert found.detail.startswith("The file /in/* that starts a has not come, and is forecast for")
    assert times(found) == [("file", "/in/*", "03 18:59", False)]  # It must settle first.
    assert look(rig) == ["at_risk"]
    assert found.detail in rig.sql("SELECT detail FROM jobnet_alerts")[0][0]
