"""When the `at_risk` alert goes out. Each look is a new watch's, as after a takeover, unless one is given."""

import pytest

from jobnet.simulation.alarm import Alarm
from jobnet.simulation.watch import Watch
from tests.stored.test_deadlines import NIGHT, alerts, fail_the_second_night, look

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
MORNING = """
%(name)s:
  deadline: "%(due)s"
  notify: {to: ops, when: at_risk}
  triggers: {t: {cron: "%(minute)s 9 * * *"}}
  jobs: {x: {run: %(takes)s}}
"""


def morning(rig, due, minute=0, takes="1h", name="a", more=""):
    """Returns how many alerts there have been, once the watch has seen this edit."""
    rig.apply(MORNING % {"name": name, "due": due, "minute": minute, "takes": takes} + more)
    return len(look(rig))


def after_a_usual_morning(rig):
    """It is 08:00 on the 3rd, and `a` is known to take an hour."""
    assert morning(rig, "12:00") == 0
    rig.play("2027-08-03 08:00")


@on_sqlite
def test_a_second_failure_after_a_rerun_is_alerted_again(rig):
    run = fail_the_second_night(rig)
    assert look(rig) == ["at_risk"]
    rig.apply(NIGHT % "10m error")
    rig.client.rerun(run.id, latest=True)
    rig.play("2027-08-03 23:05")
    assert look(rig) == ["at_risk"]
    rig.take_over()
    rig.play("2027-08-03 23:15")
    assert look(rig) == look(rig) == ["at_risk", "at_risk"]


@on_sqlite
def test_a_forecast_that_hovers_about_the_line_is_alerted_once(rig):
    after_a_usual_morning(rig)
    for minute, state in [(33, "at_risk"), (27, "on_track")] * 3:
        assert morning(rig, "10:30", minute) == 1
        assert rig.client.deadlines(since="0s")[0].state == state
    assert morning(rig, "10:30", 55) == 2
    assert morning(rig, "10:30", 33) == morning(rig, "10:30", 55) == 2


@on_sqlite
def test_an_edit_of_the_deadline_brings_a_second_alert_only_by_way_of_being_on_track(rig):
    after_a_usual_morning(rig)
    assert [morning(rig, due) for due in ("09:30", "09:50", "09:20", "11:00", "09:58")] == [1, 1, 1, 1, 2]


def test_a_rename_keeps_what_was_alerted_and_that_it_was_on_track_since(rig):
    after_a_usual_morning(rig)
    assert morning(rig, "09:30") == 1
    assert morning(rig, "09:30", name="b", more="  was: a") == 1
    assert morning(rig, "10:02", name="b") == 1
    assert morning(rig, "09:58", name="c", more="  was: b") == 1
    assert morning(rig, "09:30", name="c") == 2


def test_a_rename_during_a_look_does_not_double_the_alert(rig, monkeypatch):
    after_a_usual_morning(rig)
    tell, renamed = Alarm.tell, MORNING % {"name": "b", "due": "09:30", "minute": 0, "takes": "1h"} + "  was: a"
    with monkeypatch.context() as patch:
        patch.setattr(Alarm, "tell", lambda *given: rig.apply(renamed) and tell(*given))
        morning(rig, "09:30")
    look(rig)
    assert alerts(rig) == [("default", "b", "at_risk")]


@on_sqlite
def test_a_success_that_is_taken_back_is_alerted_again(rig):
    after_a_usual_morning(rig)
    morning(rig, "10:30", takes="1h error")
    rig.play("2027-08-03 10:25")
    assert look(rig) == ["at_risk"]
    run = rig.client.runs("a")[0]
    rig.client.mark(run.id, "x", "finished")
    rig.play("2027-08-03 10:26")
    assert look(rig) == ["at_risk"]
    rig.client.mark(run.id, "x", "error")
    rig.play("2027-08-03 10:27")
    assert look(rig) == ["at_risk", "at_risk"]


@on_sqlite
def test_a_node_that_is_away_again_gets_the_same_patience(rig):
    after_a_usual_morning(rig)
    watch = Watch(rig.database)

    def alerts_at(*minutes):
        return [rig.play(f"2027-08-03 08:{minute:02}") or len(look(rig, watch)) for minute in minutes]

    rig.client.node_drain("a")
    assert alerts_at(1, 6) == [0, 1]
    rig.client.node_resume("a")
    assert alerts_at(7) == [1]
    rig.client.node_drain("a")
    assert alerts_at(8, 12, 13) == [1, 1, 2]


@on_sqlite
def test_one_bad_night_on_record_raises_no_alert_for_a_job_that_is_a_little_late(rig):
    for day, takes in enumerate(("1h", "7h", "1h", "7h"), 2):
        morning(rig, "23:00", takes=takes)
        rig.play(f"2027-08-{day:02} 10:10")
    assert morning(rig, "13:00") == 0
    assert rig.client.deadlines(since="0s")[0].expected_at.strftime("%H:%M") == "10:50"
    rig.play("2027-08-05 10:40")
    assert look(rig) == ["at_risk"]


@on_sqlite
def test_a_job_that_overruns_is_taken_to_end_by_its_timeout(rig):
    after_a_usual_morning(rig)
    morning(rig, "20:00", takes="5h, timeout: 3h")
    rig.play("2027-08-03 11:30")
    assert look(rig) == []
    assert rig.client.deadlines(since="0s")[0].expected_at.strftime("%H:%M") == "12:00"
    assert morning(rig, "11:50") == 1
