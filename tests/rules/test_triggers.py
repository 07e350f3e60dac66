"""When triggers fire, and how long their firings wait."""

from datetime import timedelta

import pytest

from jobnet import simulate
from tests.rules.cases import play

NO_NODE = "nodes: {}"


@pytest.mark.parametrize(
    ("trigger", "missed_at"),
    [
        ("{cron: 0 9 * * *}", "08-03 09:00"),
        ("{quartz: '0 0 9 ? * 2-6'}", "08-03 09:00"),
        ("{nth_business_day: [1, 3], time: '09:00'}", "08-04 09:00"),
        ("{cron: '0,10 0 9 * * *'}", "09:01"),
        ("{datetime: {hours: 9}}", "09:01"),
        ("{business_day: '09:00'}", "09:01"),
        ("{at: '09:00'}", None),
        ("{every: 1h}", None),
        ("{since_success: 1 day}", None),
        ("{events: {any: [{signal: go}]}}", None),
        ("{at: '09:00', start_within: 10m}", "09:10"),
        ("{at: '09:00', start_within: 0s}", "09:00"),
        ("{at: ['09:00', '11:00'], start_within: next}", "11:00"),
        ("{at: '09:00', start_within: next}", None),
        ("{cron: 0 9 * * *, start_within: forever}", None),
    ],
)
def test_how_long_a_firing_waits(trigger, missed_at):
    case = play(f"a: {{trigger: {trigger}}}\n{NO_NODE}\nscript: [{{at: '09:00', signal: go}}]", "09:00", "08-06 00:00")
    first = case.runs()[0]
    assert (case.time(first.scheduled_at), case.time(first.ended_at)) == ("09:00", missed_at)
    assert (first.state, first.reason) == ("missed" if missed_at else "waiting", "no_slot")


@pytest.mark.parametrize(("takes", "told"), [("10m", "finished 09:10-09:11"), ("600001ms", "missed overlap")])
def test_a_firing_may_start_at_its_deadline_and_never_later(takes, told):
    case = play(f"""
        a: {{trigger: {{at: "09:00", start_within: 10m}}, takes: [{takes}, 1m]}}
        script: [{{at: "09:00", submit: a}}]""")
    assert case.told()[1] == f"09:00 {told}"


def test_a_slot_that_frees_at_the_next_firing_still_goes_to_the_older_one():
    case = play("a: {trigger: {cron: '*/10 9 * * *'}, takes: [20m, 1m]}", until="09:25")
    assert case.starts() == ["09:00", "09:20", "09:21"]


def test_the_period_of_a_simulation_includes_its_start_and_not_its_end():
    assert play("a: {trigger: {cron: 0 * * * *}}", "09:00", "11:00").due() == ["09:00", "10:00"]


@pytest.mark.parametrize(
    ("keys", "due"),
    [
        ("begins: 2027-08-03 09:00, ends: 2027-08-05 09:00", ["08-03 09:00", "08-04 09:00"]),
        ("ends: 2027-08-03", ["09:00", "08-03 09:00"]),
        ("enabled: false", []),
        ("timezone: UTC, ends: 2027-08-02", ["11:00"]),
        ("exclude: ['09:00-10:00']", []),
        ("exclude: ['22:00-09:00'], ends: 2027-08-02", ["09:00"]),
    ],
)
def test_keys_that_every_trigger_takes(keys, due):
    assert play(f"a: {{trigger: {{cron: 0 9 * * *, {keys}}}}}", until="08-09 00:00").due() == due


@pytest.mark.parametrize(
    "kind", ["every: 1h", "since_success: 1 day", "events: {any: [{signal: go}]}", "business_day: '09:00'"]
)
def test_a_disabled_trigger_of_any_kind_never_fires(kind):
    script = "script: [{at: '09:00', signal: go}, {at: '10:00', submit: a}]"
    assert play(f"a: {{trigger: {{{kind}, enabled: false}}}}\n{script}").due() == ["10:00"]


def test_exclude_keeps_a_waiting_run_but_not_a_started_or_a_later_one():
    case = play("""
        a: {trigger: {at: ["09:00", "09:30"], exclude: ["10:00-12:00"]}, takes: [90m, 1m]}
        script: [{at: "11:00", submit: a}]""")
    assert case.told() == ["09:00 finished 09:00-10:30", "09:30 finished 12:00-12:01", "11:00 finished 11:00-11:01"]


def test_exclude_begins_before_a_lock_that_frees_at_that_instant_is_taken():
    text = "a: {trigger: {at: ['09:00', '09:30'], exclude: ['10:00-12:00'], start_within: %s}, takes: 1h}"
    assert play(text % "2h", until="11:00").told()[1] == "09:30 waiting excluded"
    assert play(text % "2h").told()[1] == "09:30 missed excluded"
    assert play(text % "150m").told()[1] == "09:30 finished 12:00-13:00"


def test_exclude_does_not_keep_a_rerun():
    case = play("""
        a: {trigger: {at: "09:00", exclude: ["10:00-12:00"]}, ends: [error, finished]}
        script: [{at: "11:00", rerun: a}]""")
    assert case.told() == ["09:00 finished 09:00-11:01"]


def test_coalesce_skips_only_the_triggers_own_waiting_firings():
    case = play("""
        a:
          triggers: {t: {at: ["09:00", "09:10", "09:30"], coalesce: true}, u: "09:20"}
          takes: [1h, 1m]
        script: [{at: "09:05", submit: a}]""")
    assert case.starts() == ["09:00", "10:00", None, "10:01", "10:02"]
    assert case.told()[2] == "09:10 skipped coalesced"


def test_jitter_is_stable_for_a_trigger_and_differs_between_triggers():
    text = "\n".join(f"{name}: {{trigger: {{cron: 0 9 * * *, jitter: 30m}}}}" for name in "abcd")
    case = play(text, until="08-06 00:00")
    delays = [{run.started_at - run.scheduled_at for run in case.runs(name)} for name in "abcd"]
    assert [len(each) for each in delays] == [1] * 4
    assert len(set.union(*delays)) == 4 and max(set.union(*delays)) <= timedelta(minutes=30)
    assert {(run.scheduled_at.hour, run.scheduled_at.minute) for run in case.runs()} == {(9, 0)}


@pytest.mark.parametrize("kind", ["at: '09:00'", "events: {any: [{signal: go}]}"])
def test_start_within_counts_from_the_end_of_jitter(kind):
    text = f"a: {{trigger: {{{kind}, jitter: 1h, start_within: 5m}}}}\nscript: [{{at: '09:00', signal: go}}]\n"
    started, missed = play(text).run(), play(text + NO_NODE).run()
    assert started.started_at > started.scheduled_at
    assert (missed.reason, missed.ended_at) == ("no_slot", started.started_at + timedelta(minutes=5))


@pytest.mark.parametrize(
    ("day", "trigger", "times"),
    [
        ("2027-03-28", "cron: 30 2 * * *", ["03:00+02:00"]),
        ("2027-03-28", "cron: '0,30 2,3 * * *'", ["03:00+02:00", "03:30+02:00"]),
        ("2027-03-28", "datetime: {hours: 2}", ["03:00+02:00"]),
        ("2027-03-28", "every: 2h", ["00:00+01:00", "03:00+02:00"]),
        ("2027-10-31", "cron: 30 2 * * *", ["02:30+02:00"]),
        ("2027-10-31", "quartz: '0 30 2 * * ?'", ["02:30+02:00"]),
        ("2027-10-31", "cron: '*/30 2 * * *'", ["02:00+02:00", "02:30+02:00", "02:00+01:00", "02:30+01:00"]),
    ],
)
def test_clock_changes(day, trigger, times):
    runs = play(f"a: {{trigger: {{{trigger}}}}}", until="04:00", day=day).runs()
    assert [run.started_at.isoformat(timespec="minutes")[11:] for run in runs] == times


@pytest.mark.parametrize(
    ("trigger", "due"),
    [
        ("cron: '0 9 7,9 * *'", ["08-09 09:00"]),
        ("cron: 0 9 7 * *, if_closed: previous", ["08-05 09:00"]),
        ("cron: '0 9 6,7,8 * *', if_closed: next", ["08-09 09:00"]),
        ("cron: 0 9 7 * *, if_closed: run", ["08-07 09:00"]),
        ("cron: 0 9 7 * *, if_closed: next, shift: -2", ["08-04 09:00"]),
        ("nth_business_day: 5, time: '09:00'", ["08-09 09:00"]),
    ],
)
def test_closed_days(trigger, due):
    case = play(f"a: {{trigger: {{{trigger}, calendar: {{closed: [2027-08-06]}}}}}}", until="08-20 00:00")
    assert case.due() == due


def test_fridays_25_o_clock_is_on_saturday_with_fridays_business_date():
    case = play("a: {trigger: {business_day: '25:00'}}", "08-06 12:00", "08-10 12:00")
    assert case.due() == ["08-07 01:00", "08-10 01:00"]
    assert [str(run.business_date) for run in case.runs()] == ["2027-08-06", "2027-08-09"]


def test_a_calendar_that_runs_out_says_so_and_its_last_firing_still_runs():
    case = play("a: {trigger: {business_day: '09:00', calendar: {years: [2027, 2027]}}}", "12-31 00:00", "12-31 23:00")
    assert case.told() == ["12-31 09:00 finished 12-31 09:00-12-31 09:01"]
    assert "2027" in case.notes[0]


def test_every_lies_on_a_grid_from_begins_or_else_from_apply():
    assert play("a: {trigger: {every: 25m, begins: 2027-08-02 08:00}}", "09:00", "10:00").due() == ["09:15", "09:40"]
    assert play("a: {trigger: {every: 25m}}", "09:00", "09:50").due() == ["09:00", "09:25"]


def test_every_goes_on_from_the_grid_point_after_a_late_start():
    case = play("a: {trigger: {every: 10m, count: 3}, takes: [30m, 1m]}", "09:00")
    assert case.told() == ["09:00 finished 09:00-09:30", "09:10 finished 09:30-09:31", "09:40 finished 09:40-09:41"]


@pytest.mark.parametrize(
    ("overlap", "within", "lost"),
    [("skip", "forever", ["skipped", "skipped"]), ("wait", "1m", ["missed", "missed"])],
)
def test_every_counts_only_runs_that_started(overlap, within, lost):
    trigger = f"{{every: 10m, count: 2, start_within: {within}}}"
    case = play(f"a: {{overlap: {overlap}, trigger: {trigger}, takes: [25m, 1m]}}", "09:00")
    assert [run.state for run in case.runs()] == ["finished", *lost, "finished"]


def test_every_counts_neither_a_cancelled_wait_nor_a_rerun():
    case = play(
        """
        a: {trigger: {every: 10m, count: 2}}
        nodes: {n: {}}
        script: [{at: "09:15", cancel: a}, {at: "09:16", join: n}, {at: "09:25", rerun: a, all: true}]""",
        "09:00",
    )
    assert case.told() == ["09:00 cancelled", "09:20 finished 09:20-09:26", "09:30 finished 09:30-09:31"]


def test_late_starts_and_a_submission_never_make_every_drift():
    case = play(
        """
        a: {trigger: {every: 60s, begins: 2027-08-02 02:02}, takes: 1s}
        busy: {priority: 1, trigger: {cron: "* * * * *"}, takes: 600ms}
        nodes: {n: {jobnets: 1}}
        script: [{at: "02:30:20", submit: a}]""",
        "02:00",
        "03:03",
    )
    fired = [run for run in case.runs("a") if run.trigger]
    assert {run.started_at - run.scheduled_at for run in fired} == {timedelta(milliseconds=600)}
    assert fired[60].scheduled_at.isoformat() == "2027-08-02T03:02:00+02:00"


def test_since_success_fires_on_the_first_hour_and_after_a_failure_on_the_next():
    case = play("a: {trigger: {since_success: 6 hours, exclude: []}, ends: [error, warning, finished]}", "08:30")
    assert case.due() == ["09:00", "10:00", "16:00", "22:00"]


def test_since_success_counts_from_scheduled_times_and_waits_for_a_quiet_jobnet():
    case = play(
        """
        a: {trigger: {since_success: 2 hours, exclude: ["15:00-17:00"]}, takes: [1m, 1m, 130m, 1m]}
        script: [{at: "09:30", submit: a}]""",
        "09:00",
        "18:00",
    )
    assert case.due() == ["09:00", "09:30", "12:00", "17:00"]


def test_since_success_in_minutes_is_looked_at_each_minute():
    case = play("a: {trigger: {since_success: 7 minutes, exclude: []}}", "09:00:30", "09:20")
    assert case.due() == ["09:01", "09:08", "09:15"]


@pytest.mark.parametrize(
    ("day", "period", "until", "due"),
    [
        ("2027-03-27", "1 day", "03-29 00:00", ["09:00", "03-28 10:00"]),
        ("2027-03-27", "1 week", "04-04 00:00", ["09:00", "04-03 09:00"]),
        ("2027-01-31", "1 month", "03-29 00:00", ["09:00", "02-28 09:00", "03-28 09:00"]),
        ("2027-01-31", "1 quarter", "05-01 00:00", ["09:00", "04-30 09:00"]),
        ("2027-08-02", "1 day, time: '07:30'", "08-04 12:00", ["09:00", "08-03 07:30", "08-04 07:30"]),
        ("2027-08-02", "2 days, time: '10:15'", "08-05 00:00", ["10:15", "08-04 10:15"]),
    ],
)
def test_since_success_units(day, period, until, due):
    assert play(f"a: {{trigger: {{since_success: {period}}}}}", "09:00", until, day).due() == due


@pytest.mark.parametrize("repair", ["rerun: a", "mark: a/main"])
def test_since_success_counts_a_repaired_run(repair):
    text = "a: {trigger: {since_success: 6 hours, exclude: []}, ends: [error, finished]}"
    assert play(f"{text}\nscript: [{{at: '09:30', {repair}}}]", "09:00", "16:00").due() == ["09:00", "15:00"]


def test_a_daily_trigger_resumed_after_its_time_fires_tomorrow():
    text = "a: {trigger: {cron: 0 17 * * *}}\nscript: [{at: '16:55', pause: a}, {at: '17:10', resume: a}]"
    assert play(text, until="08-04 00:00").due() == ["08-03 17:00"]


def test_pause_and_resume_act_before_the_firing_of_their_instant():
    text = "a: {trigger: {cron: 0 9-12 * * *}}\nscript: [{at: '10:00', pause: a}, {at: '12:00', resume: a}]"
    assert play(text).due() == ["09:00", "12:00"]


@pytest.mark.parametrize("kind", ["every: 1h", "since_success: 1 hour, exclude: []", "cron: 0 * * * *"])
def test_a_paused_jobnet_fires_nothing_and_still_takes_submissions(kind):
    script = "script: [{at: '09:30', pause: a}, {at: '10:15', submit: a}, {at: '12:30', resume: a}]"
    assert play(f"a: {{trigger: {{{kind}}}}}\n{script}", "09:00", "13:30").starts() == ["09:00", "10:15", "13:00"]


def test_a_paused_jobnets_waiting_run_goes_on():
    case = play("a: {trigger: ['09:00', '09:10'], takes: 1h}\nscript: [{at: '09:20', pause: a}]")
    assert case.starts() == ["09:00", "10:00"]


def test_a_plan_replaces_keys_in_its_period_and_shares_the_lock():
    case = play(
        """
        a:
          trigger: {cron: 0 23 * * *}
          params: {mode: usual}
          takes: [3h, 1m]
          plans:
            audit:
              {begins: 2027-08-03, ends: 2027-08-03, params: {mode: audit}, triggers: {early: {cron: 0 1 * * *}}}""",
        until="08-05 12:00",
    )
    assert case.starts() == ["23:00", "08-03 02:00", "08-04 23:00"]
    assert [run.params["mode"] for run in case.runs()] == ["usual", "audit", "usual"]


def test_a_submission_takes_the_jobs_of_the_plan_in_force():
    case = play("""
        a: {plans: {p: {begins: 2027-08-02 10:00, ends: 2027-08-02 11:00, jobs: {other: {run: work}}}}}
        script: [{at: "10:00", submit: a}, {at: "11:00", submit: a}]""")
    assert [list(run.jobs) for run in case.runs()] == [["other"], ["main"]]


def test_the_strongest_parameter_wins():
    case = play("""
        a:
          params: {x: jobnet, y: jobnet, z: jobnet}
          trigger: {events: {any: [{signal: go}]}, params: {x: trigger, y: trigger}}
        script: [{at: "09:00", signal: go, params: {x: event}}, {at: "10:00", submit: a, params: {z: "08"}}]""")
    assert [run.params for run in case.runs()] == [
        {"x": "event", "y": "trigger", "z": "jobnet"},
        {"x": "jobnet", "y": "jobnet", "z": "08"},
    ]


@pytest.mark.parametrize(("takes", "late"), [("10m", None), ("11m", "start"), ("16m", "end")])
def test_late_counts_from_the_scheduled_time(takes, late):
    case = play(f"a: {{late: {{start: 10m, end: 20m}}, triggers: {{t: '09:00', u: '09:00'}}, takes: [{takes}, 5m]}}")
    assert [run.late for run in case.runs()] == [None, late]


def test_defaults_reach_jobnets_triggers_and_jobs_unless_they_are_overridden():
    jobnet = {"triggers": {"t": {"cron": "0,1 9 * * *"}}, "jobs": {"main": {"run": "work"}}}
    definitions = {
        "defaults": {"jobnet": {"overlap": "skip"}, "trigger": {"timezone": "Asia/Tokyo"}, "job": {"timeout": "5m"}},
        "jobnets": {"a": jobnet, "b": jobnet | {"overlap": "allow"}},
    }
    runs = simulate(definitions, "2027-08-02 00:00", "2027-08-02 00:30", {"jobs": {"*/*": {"takes": "10m"}}})
    assert [run.state for run in runs] == ["error", "error", "skipped", "error"]
