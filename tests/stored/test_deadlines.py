"""Stored deadlines, the forecast's guesses, `impact` and the watch. The rig begins on Monday 2 August 2027 at 08:00."""

from threading import Event
from types import SimpleNamespace

import pytest

from jobnet.cli import forecasts
from jobnet.simulation import watch as watching
from jobnet.simulation.watch import Watch

NIGHT = """
load:
  triggers: {nightly: {cron: "0 22 * * *"}}
  jobs: {fetch: {run: 30m}, post: {run: %s, after: fetch}}
opening:
  deadline: {at: "31:00", calendar: {weekend: []}}
  notify: {to: ops}
  triggers: {loaded: {events: {any: [{jobnet: load}]}}}
  jobs: {open: {run: 30m}}
"""
SIGNALLED = """
a:
  deadline: "31:00"
  notify: {to: ops}
  triggers: {nightly: {cron: "0 20 * * *"}}
  jobs: {feed: {wait_for: {signal: feed}}, post: {run: 1h, after: feed}, pay: {run: 1h, after: post, hold: true}}
"""


def states(rig, **options):
    return [
        (each.business_date.day, each.state, each.expected_at and each.expected_at.strftime("%d %H:%M"))
        for each in rig.client.deadlines(**options)
    ]


def alerts(rig):
    return [tuple(row) for row in rig.sql("SELECT tenant, jobnet, what FROM jobnet_alerts ORDER BY id")]


def look(rig, watch=None):
    watch = watch or Watch(rig.database)
    watch.look()
    watch.wait()
    return [what for *_, what in alerts(rig)]


def fail_the_second_night(rig):
    """`post` fails at 22:40 on the 3rd."""
    rig.apply(NIGHT % "2h")
    rig.play("2027-08-03 12:00")
    rig.apply(NIGHT % "10m error")
    rig.play("2027-08-03 22:35")
    assert look(rig) == []
    rig.play("2027-08-03 23:00")
    rig.apply(NIGHT % "2h")
    return rig.client.runs("load")[0]


def test_a_failed_upstream_is_at_risk_once_and_a_rerun_in_time_meets_it(rig):
    run = fail_the_second_night(rig)
    assert states(rig) == [(2, "met", "03 01:00"), (3, "at_risk", None)]
    assert rig.client.deadlines()[1].path == ["load/fetch", "load/post", "wait for jobnet load"]
    assert look(rig) == look(rig) == ["at_risk"]
    rig.client.rerun(run.id, latest=True)
    assert states(rig)[1] == (3, "on_track", "04 01:30")
    rig.play("2027-08-04 07:30")
    assert states(rig)[0] == (3, "met", "04 01:30")
    assert look(rig) == ["at_risk"]


def test_impact_gives_the_last_minute_for_a_rerun(rig):
    run = fail_the_second_night(rig)
    impact = rig.client.impact(run.id)
    assert [(each.jobnet, each.business_date.day, each.state) for each in impact.runs] == [("opening", 3, "to_come")]
    assert [each.state for each in (*impact.deadlines, *impact.after_rerun)] == ["at_risk", "on_track"]
    assert impact.latest_rerun_at.strftime("%d %H:%M") == "04 04:30"
    rig.play("2027-08-04 04:31")
    too_late = rig.client.impact(run.id)
    assert (too_late.latest_rerun_at, too_late.detail) == (None, "Even a rerun now misses 1 deadline.")


def test_impact_does_not_give_up_a_deadline_for_an_approval_that_has_no_history(rig):
    rig.apply((NIGHT % "10m error").replace("open: {run: 30m}", "open: {run: 30m, hold: true}"))
    rig.play("23:00")
    assert rig.client.impact(rig.client.runs("load")[0].id).detail == (
        "Rerun it soon. For 1 deadline, no time can be told: opening/open would be held. It waits for approval."
    )


def test_a_deadline_names_the_pause_that_keeps_it_from_a_run(rig):
    rig.apply(NIGHT % "2h")
    rig.client.pause("load")
    assert rig.client.deadlines()[0].detail == "load has no run for 2027-08-02, and is paused."


def test_impact_heeds_the_timeout_of_a_waiter(rig):
    jobnets = """
    up: {triggers: {t: {cron: "0 22 * * *"}}, jobs: {x: {run: 10m error}}}
    down:
      deadline: "31:00"
      triggers: {t: {cron: "0 22 * * *"}}
      jobs: {up: {wait_for: {jobnet: up}, timeout: 3h}, x: {run: 1h, after: up}}
    """
    rig.apply(jobnets)
    rig.play("23:00")
    impact = rig.client.impact(rig.client.runs("up")[0].id)
    assert [(each.run_id, each.state) for each in impact.runs] == [(rig.client.runs("down")[0].id, "running")]
    assert impact.latest_rerun_at.strftime("%H:%M") == "00:59"  # With no success on record, it is taken to last 1m.
    assert any("up/x has no success" in each for each in impact.guesses)


def test_a_miss_is_stored_and_alerted_once_whoever_leads_and_outlives_pruning(rig):
    run = fail_the_second_night(rig)
    rig.play("2027-08-04 06:59")
    rig.take_over()
    rig.play("2027-08-04 07:00")
    rig.take_over()
    rig.play("2027-08-04 07:01")
    assert alerts(rig) == [("default", "opening", "late")]
    rig.client.rerun(run.id, latest=True)
    assert states(rig)[0] == (3, "missed", "04 09:31")
    rig.play("2027-08-06 12:00")
    rig.client.prune(older_than="1h")
    assert states(rig, since="2027-08-01", until="2027-08-05") == [(2, "met", "03 01:00"), (3, "missed", "04 09:31")]
    assert alerts(rig) == [("default", "opening", "late")]


def test_a_success_counts_although_its_run_is_pruned_before_the_deadline(rig):
    rig.apply('a: {deadline: "47:00", triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: 1m}}}')
    rig.play("2027-08-03 12:00")
    rig.client.prune(older_than="1h")
    rig.play("2027-08-03 23:30")
    assert states(rig)[0] == (2, "met", "02 09:01")


def test_edits_add_move_and_remove_a_deadline(rig):
    jobnet = 'a: {%s triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: 2h}}, notify: {to: ops}}'
    rig.apply(jobnet % "")
    rig.play("12:00")
    rig.apply(jobnet % 'deadline: "13:00",')
    assert states(rig) == [(2, "met", "02 11:00")]
    rig.play("2027-08-03 09:30")
    rig.apply(jobnet % 'deadline: "10:00",')
    rig.play("2027-08-03 10:30")
    rig.apply(jobnet % 'deadline: "10:45",')
    rig.play("2027-08-03 12:00")
    assert states(rig, until="0s") == [(2, "met", "02 11:00"), (3, "missed", "03 11:00")]
    rig.apply(jobnet % "")
    rig.play("2027-08-05 12:00")
    assert alerts(rig) == [("default", "a", "late")]
    assert rig.sql("SELECT * FROM jobnet_deadline_cursors") == []


def test_with_no_scheduler_a_deadline_that_has_passed_is_missed_all_the_same(rig):
    rig.apply(NIGHT % "2h")
    rig.jump("2027-08-03 08:00")
    assert states(rig)[0] == (2, "missed", None)


def usual_night(rig, day, signal_at):
    rig.play(f"2027-08-{day:02} {signal_at}")
    rig.client.signal("feed")
    rig.play(f"2027-08-{day + 1:02} 02:00")
    rig.client.release(rig.client.runs("a")[0].id, "pay")


def test_signals_and_approvals_are_expected_when_they_usually_came(rig):
    rig.apply(SIGNALLED)
    rig.play("12:00")
    (first,) = rig.client.deadlines()
    assert (first.state, first.path) == ("at_risk", ["wait for signal feed", "a/feed"])
    assert "has not come before" in first.guesses[0]
    assert look(rig) == []  # The one alert is not spent on that.
    for day, at in ((2, "21:00"), (3, "22:00"), (4, "23:00")):
        usual_night(rig, day, at)
    rig.play("2027-08-05 12:00")
    coming = rig.client.deadlines()[-1]
    assert (coming.state, coming.expected_at.strftime("%d %H:%M")) == ("on_track", "06 03:00")
    assert [each.rpartition(" at ")[2][11:16] for each in coming.guesses] == ["22:00", "02:00"]
    assert [run.state for run in rig.client.forecast()] == ["finished"]
    rig.play("2027-08-05 22:30")
    assert "is overdue, and is expected at 2027-08-05 23:00" in rig.client.deadlines()[-1].guesses[0]
    rig.play("2027-08-06 03:00")
    assert look(rig) == ["at_risk"]


def test_a_signal_that_starts_a_jobnet_is_expected_once_a_day(rig):
    rig.apply("""
    a: {deadline: {at: "23:00", calendar: {}}, triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {x: {run: 1h}}}
    b: {triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {x: {run: 1h}}}
    """)
    for day in (2, 3, 4, 5):
        rig.play(f"2027-08-{day:02} 18:00")
        rig.client.signal("go")
    rig.play("2027-08-05 20:00")
    runs = rig.client.forecast("a", until="2027-08-10")
    assert [run.scheduled_at.strftime("%a %H:%M") for run in runs] == ["Fri 18:00", "Mon 18:00"]
    assert states(rig, since="0s", until="2027-08-07") == [(5, "met", "05 19:00"), (6, "on_track", "06 19:00")]


def test_a_job_that_overruns_lasts_as_its_longer_attempts_did(rig):
    jobnet = 'a: {deadline: "14:00", triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: %s}}}'
    for day, takes in enumerate(("1h", "1h", "1h", "2h", "9h"), 2):
        rig.apply(jobnet % takes)
        rig.play(f"2027-08-{day:02} 09:30")
    found = []
    for at in ("09:30", "10:30", "12:30"):
        rig.play(f"2027-08-06 {at}")
        (deadline,) = rig.client.deadlines(since="0s", until="8h")
        found.append((deadline.state, deadline.expected_at.strftime("%H:%M"), len(deadline.guesses)))
    assert found == [("on_track", "10:00", 0), ("on_track", "11:00", 1), ("at_risk", "15:00", 1)]


def test_the_alert_is_not_spent_on_a_node_that_is_away_for_a_moment(rig):
    rig.apply(NIGHT % "2h")
    rig.play("12:00")
    watch = Watch(rig.database)
    rig.client.node_drain("a")
    for minute in (1, 2, 3, 4, 5):
        rig.play(f"12:0{minute}")
        assert look(rig, watch) == []
    rig.play("12:06")
    assert look(rig, watch) == ["at_risk"]


@pytest.mark.parametrize("limit", ["SHARED_RECORDS", "SHARED_SECONDS"])
def test_a_large_tenant_is_watched_apart_and_holds_up_no_other(rig, monkeypatch, limit):
    failing = """
    a:
      deadline: "31:00"
      notify: {to: ops, when: at_risk}
      triggers: {t: {cron: "0 9 * * *"}}
      jobs: {x: {run: 1m error}}
    """
    busy = "".join(
        f'\n    n{each}: {{triggers: {{t: {{cron: "0 * * * *"}}}}, jobs: {{x: {{run: 1s}}}}}}' for each in range(9)
    )
    rig.apply(failing)
    rig.apply(failing + busy, {"tenant": "large"})
    rig.play("09:30")
    if limit == "SHARED_RECORDS":
        monkeypatch.setattr(watching, limit, 5)
    else:
        ticks = iter(range(0, 10**6, 3))
        monkeypatch.setattr(watching, "time", SimpleNamespace(thread_time=lambda: next(ticks)))
    go_on, apart = Event(), Watch._look_apart
    monkeypatch.setattr(Watch, "_look_apart", lambda *given: go_on.wait(30) and apart(*given))
    watch = Watch(rig.database)
    watch.look()
    before = alerts(rig)
    go_on.set()
    watch.wait()
    assert before == [("default", "a", "at_risk")]
    assert alerts(rig) == [*before, ("large", "a", "at_risk")]


def test_a_tenant_learns_nothing_of_another_but_the_load(rig):
    rig.flags = {"jobnets": 1}
    rig.apply(
        "secret: {deadline: '09:00', triggers: {t: {cron: '30 8 * * *'}}, jobs: {hidden: {run: 9h}}}", {"tenant": "x"}
    )
    rig.apply("a: {deadline: '12:00', triggers: {t: {cron: '0 9 * * *'}}, jobs: {x: {run: 1m}}}")
    rig.play("11:00")
    (deadline,) = rig.client.deadlines(until="2h")
    assert (deadline.state, deadline.path[0][:15]) == ("at_risk", "wait for a slot")
    answers = repr((deadline, rig.client.outlook(), rig.client.impact(rig.client.runs("a")[0].id)))
    assert "secret" not in answers
    assert "hidden" not in answers


def test_size_of_the_stored_jobnets_goes_by_their_history(rig):
    rig.apply(
        "\n".join(
            f'n{n}: {{deadline: "11:30", triggers: {{t: {{cron: "0 9 * * *"}}}}, jobs: {{x: {{run: 1h}}}}}}'
            for n in range(5)
        )
    )
    rig.play("12:00")
    answer = rig.client.size(start="2027-08-03", until="2027-08-04", jobnets=1)
    assert (answer.nodes, len(answer.with_one_fewer)) == (3, 1)


def test_why_says_that_the_awaited_jobnet_has_failed(rig):
    rig.apply("""
    up: {triggers: {t: {cron: "0 22 * * *"}}, jobs: {x: {run: 10m error}}}
    waiter: {triggers: {t: {cron: "0 22 * * *"}}, jobs: {up: {wait_for: {jobnet: up}}}}
    follower: {triggers: {t: {events: {any: [{jobnet: waiter}]}}}, jobs: {x: {run: 1m}}}
    """)
    rig.play("22:05")
    assert "failed" not in " ".join(rig.client.why("waiter").sentences)
    rig.play("2027-08-03 01:00")
    failed = f"has failed for 2027-08-02: run {rig.client.runs('up')[0].id} ended error in job x, and needs a rerun."
    assert rig.client.why("waiter").sentences.count(f"up, which it waits for, {failed}") == 1
    assert rig.client.why("follower").sentences[-1].endswith(failed)


def test_the_forecast_says_that_nothing_is_late_only_when_it_guessed_nothing(rig, monkeypatch, capsys):
    monkeypatch.setattr(forecasts, "connect", lambda tenant: rig.client)
    rig.apply(NIGHT % "2h")
    rig.play("12:00")
    forecasts.forecast()
    said = capsys.readouterr().out
    assert "load/post has no success on record" in said
    assert "Nothing is late" not in said
    rig.play("2027-08-03 12:00")
    forecasts.forecast()
    assert "Nothing is late or missed." in capsys.readouterr().out


def test_a_skipped_date_needs_no_success(rig):
    rig.apply('a: {deadline: "12:00", notify: {to: ops}, triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: 1m}}}')
    rig.client.override("a", "2027-08-02", skip=True)
    rig.play("08:30")
    assert (states(rig, until="6h"), look(rig)) == ([], [])
    rig.play("13:00")
    assert (states(rig, until="0s"), alerts(rig)) == ([], [])


def test_a_deadline_follows_its_stored_calendar_and_is_exported(rig):
    jobnet = 'a: {deadline: {at: "12:00", calendar: bank}, jobs: {x: {run: 1m}}}'
    rig.apply(jobnet, {"calendars": {"bank": {}}})
    assert rig.client.export()["jobnets"]["a"]["deadline"] == {"at": "12:00", "calendar": "bank"}
    rig.client.apply({"calendars": {"bank": {"closed": ["2027-08-03"]}}})
    rig.play("2027-08-04 13:00")
    assert states(rig, since="3d", until="0s") == [(2, "missed", None), (4, "missed", None)]


def test_a_deadline_that_is_moved_after_its_success_is_listed_at_its_new_time(rig):
    jobnet = 'a: {deadline: "%s", triggers: {t: {cron: "0 9 * * *"}}, jobs: {x: {run: 1m}}}'
    rig.apply(jobnet % "12:00")
    rig.play("10:00")
    rig.apply(jobnet % "15:00")
    assert [(each.state, each.due_at.hour) for each in rig.client.deadlines(until="12h")] == [("met", 15)]
