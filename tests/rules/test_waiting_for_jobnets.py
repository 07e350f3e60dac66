"""`wait_for: {jobnet: ...}`, and runs that wait without a slot."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play


def waiter(trigger, more=""):
    return f"w: {{trigger: {trigger}, jobs: {{input: {{wait_for: {{jobnet: x{more}}}}}}}}}\n"


def test_an_hourly_waiter_goes_on_with_this_hours_success_only():
    case = play(waiter("'01:05'") + "x: {trigger: {cron: '0 0-3 * * *'}, ends: [finished, error, finished]}")
    assert case.told("w") == ["01:05 finished 01:05-02:01"]


def test_a_firing_of_the_same_instant_counts_whichever_is_made_first():
    case = play(waiter("'01:00'") + "x: {trigger: {cron: '0 0-3 * * *'}, takes: 10m}")
    assert case.told("w") == ["01:00 finished 01:00-01:10"]


@pytest.mark.parametrize(("ends", "told"), [("finished", "finished 09:30-11:00"), ("error", "running 09:30-")])
def test_a_missed_firing_leaves_the_wait_to_the_one_that_runs_at_the_same_instant(ends, told):
    triggers = "{t: {cron: '0 9 * * *', start_within: 1h}, u: {cron: '0 9 * * *', start_within: 1h}}"
    case = play(waiter("'09:30'") + f"x: {{triggers: {triggers}, takes: 2h, ends: {ends}}}")
    assert [run.state for run in case.runs("x")] == [ends, "missed"]
    assert case.told("w") == [f"09:30 {told}"]


def test_a_pause_does_not_make_an_older_success_good_enough():
    script = "script: [{at: '00:30', pause: x}, {at: '02:30', resume: x}]"
    case = play(waiter("'01:05'") + f"x: {{trigger: {{cron: '0 * * * *'}}}}\n{script}")
    assert case.told("w") == ["01:05 finished 01:05-03:01"]


def test_a_later_dates_success_counts_only_after_an_earlier_one_of_its_own_date():
    hourly = "x: {trigger: {cron: '0 0,22,23 * * *'}, ends: [finished, error, finished]}"
    assert play(waiter("'23:05'") + hourly, "21:00", "08-03 09:00").told("w") == ["23:05 finished 23:05-08-03 00:01"]
    daily = "x: {trigger: {cron: '0 22 * * *'}, ends: [error, finished]}"
    assert play(waiter("'23:05'") + daily, until="08-04 09:00").told("w") == ["23:05 running 23:05-"]


def test_firings_that_were_skipped_as_done_are_ignored():
    case = play(waiter("'03:05'") + "x: {business_dates: once, trigger: {cron: '0 * * * *'}}")
    assert case.told("w") == ["03:05 finished 03:05-03:05"]


@pytest.mark.parametrize("waived_at", ["09:30", "11:00"])
def test_the_wait_fails_once_the_date_is_waived(waived_at):
    case = play(waiter("'10:00'") + f"x: {{trigger: '09:00', ends: error}}\nscript: [{{at: '{waived_at}', waive: x}}]")
    assert case.told("w") == [f"10:00 error 10:00-{max(waived_at, '10:00')}"]
    assert "waived 2027-08-02" in case.run("w").jobs["input"].detail


@pytest.mark.parametrize(
    ("x", "script", "told"),
    [
        ("'08-03 09:00'", "", "finished 10:00-10:00"),
        ("'12:00'", "", "finished 10:00-12:01"),
        ("'12:00'", "{at: '09:00', pause: x}", "running 10:00-"),
        ("'08-03 09:00'", "{at: '09:59:30', submit: x}", "finished 10:00-10:00:30"),
    ],
)
def test_if_due(x, script, told):
    case = play(waiter("'10:00'", ", if_due: true") + f"x: {{trigger: {x}}}\nscript: [{script}]")
    assert case.told("w") == [f"10:00 {told}"]


def test_if_due_is_refused_where_the_clock_cannot_tell():
    with pytest.raises(BadInput, match="on the clock"):
        play(waiter("'10:00'", ", if_due: true") + "x: {trigger: {events: {any: [{signal: go}]}}}")


@pytest.mark.parametrize(
    ("x", "script", "ended"),
    [
        ("{trigger: '18:00', takes: 2h}", "", "08-03 02:00"),
        ("{trigger: ['18:00', '08-03 05:00']}", "", "08-03 05:01"),
        ("{trigger: '18:00', ends: [error, finished]}", "{at: '23:00', rerun: x}", None),
    ],
)
def test_within_takes_any_date_by_when_it_ended_but_a_rerun_by_its_scheduled_time(x, script, ended):
    case = play(waiter("'08-03 02:00'", ", within: 6h") + f"x: {x}\nscript: [{script}]", until="08-03 09:00")
    assert case.time(case.run("w").ended_at) == ended


def test_within_does_not_take_an_older_success_of_the_same_date():
    assert play(waiter("'23:00'", ", within: 6h") + "x: {trigger: '01:00'}").told("w") == ["23:00 running 23:00-"]


@pytest.mark.parametrize("first", ["{hold: true}", "{offset: 1h}", "{wait_for: {signal: go}}", "{include: inner}"])
def test_a_run_whose_first_jobs_wait_starts_with_no_slot(first):
    case = play(f"""
        a: {{trigger: {{datetime: {{hours: 9}}}}, jobs: {{first: {first}}}}}
        inner: {{jobs: {{gate: {{hold: true}}}}}}
        nodes: {{n: {{jobnets: 0}}}}""")
    assert (case.starts("a"), case.run("a").node) == (["09:00"], None)


def test_a_run_with_one_first_job_that_does_not_wait_needs_a_slot():
    case = play("a: {trigger: {datetime: {hours: 9}}, jobs: {x: {hold: true}, y: {}}}\nnodes: {n: {jobnets: 0}}")
    assert case.told() == ["09:00 missed no_slot"]


def test_a_run_that_awaits_a_file_goes_on_where_it_was_found():
    case = play("""
        a: {trigger: '09:00', jobs: {input: {wait_for: {file: /in/a.csv}}, load: {after: input}}}
        busy: {trigger: '09:30', agent: far, takes: 1h}
        nodes: {near: {}, far: {jobnets: 1, priority: 1}}
        script: [{at: '10:00', file: /in/a.csv, agent: far}]""")
    assert (case.run("a").node, case.jobs("a")["load"]) == ("far", "finished 10:30-10:31")


SKIP_FIRST = "script: [{at: '08:30', override: first, date: 2027-08-02, skip: true}]"


@pytest.mark.parametrize(
    "between",
    [
        "x: {trigger: {events: {any: [{jobnet: first}]}}}",
        "x: {trigger: {events: {all: [{jobnet: first}, {signal: s}]}}}",
        "x: {trigger: '08:45', jobs: {in: {wait_for: {jobnet: first}}, main: {after: in}}}",
        "y: {trigger: '08:45', jobs: {in: {wait_for: {jobnet: first}}}}\nx: {trigger: {events: {any: [{jobnet: y}]}}}",
    ],
)
@pytest.mark.parametrize(("due", "ended"), [("08:00", "09:00"), ("10:00", "10:00")])
def test_a_skip_ends_the_waits_further_downstream(between, due, ended):
    case = play(waiter(f"'{due}'") + f"first: {{trigger: '09:00'}}\n{between}\n{SKIP_FIRST}")
    assert case.told("w") == [f"{due} error {due}-{ended}"]
    assert [job.detail for job in case.run("w").jobs.values() if job.attempts] == [
        "An operator skipped or waived 2027-08-02 of first, which x follows."
    ]


@pytest.mark.parametrize(
    "triggers",
    ["{t: {events: {any: [{jobnet: first}, {signal: s}]}}}", "{t: {events: {any: [{jobnet: first}]}}, late: '23:59'}"],
)
def test_a_wait_goes_on_while_its_jobnet_may_fire_without_the_one_that_is_skipped(triggers):
    case = play(waiter("'10:00'") + f"first: {{trigger: '09:00'}}\nx: {{triggers: {triggers}}}\n{SKIP_FIRST}")
    assert case.told("w") == ["10:00 running 10:00-"]
