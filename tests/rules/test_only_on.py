"""`only_on`: jobs that run on some business dates, and are bypassed on the rest."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play


def days(rule, more="", until="08-09 07:00"):
    """The business dates, from Monday 2 August, on which the job runs."""
    case = play(f"w: {{{more} trigger: {{cron: '0 9 * * *'}}, jobs: {{a: {{only_on: {rule}}}}}}}", until=until)
    assert {run.state for run in case.runs()} == {"finished"}
    return [run.business_date.day for run in case.runs() if run.jobs["a"].state == "finished"]


@pytest.mark.parametrize("more", ["", "day_starts: '08:00',"])
@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("{datetime: {weekdays: fri}}", [6]),
        ("{nth_business_day: 2, calendar: {closed: 2027-08-03}}", [4]),
        ("{at: 2027-08-07, calendar: {weekend: [sat, sun]}, if_closed: previous}", [6]),
        ("{cron: '0 12 * * wed', calendar: {closed: 2027-08-05}, shift: 1}", [6]),
        ("{calendar: {closed: 2027-08-04}, begins: 2027-08-03, ends: 2027-08-05}", [3, 5]),
        ("{datetime: {weekdays: [mon, wed, thu]}, cycle: 2 days from 2027-08-02}", [2, 4]),
        ("{datetime: {weekdays: tue}, time: '47:00'}", [3]),
        ("{nth_business_day: 1, counting: closed, calendar: {month_starts: 3}}", [7]),
        ("{business_day: '25:00'}", [2, 3, 4, 5, 6]),
        ("[{quartz: '0 0 12 ? * SUN'}, {at: 2027-08-02}]", [2, 8]),
    ],
)
def test_it_runs_on_the_dates_for_which_a_trigger_would_fire(rule, expected, more):
    assert days(rule, more) == expected


def test_a_time_before_the_day_starts_is_of_the_day_before():
    assert days("{cron: '0 3 * * fri'}", "day_starts: '08:00',") == [5]


FRIDAY = "only_on: {datetime: {weekdays: fri}}"


def states(jobs, more=""):
    return {
        name: job.state
        for name, job in play(f"w: {{trigger: '09:00', jobs: {{{jobs}}}}}\n{more}").run("w").jobs.items()
    }


@pytest.mark.parametrize(
    "keys", ["", "hold: true", "for_each: [1, 2]", "submit: p", "include: p", "always: true", "wait_for: {signal: s}"]
)
def test_any_job_that_is_left_out_does_nothing_and_its_followers_go_on(keys):
    case = play(f"p: {{}}\nw: {{trigger: '09:00', jobs: {{a: {{{FRIDAY}, offset: 1h, {keys}}}, b: {{after: a}}}}}}")
    assert case.told() == ["09:00 finished 09:00-09:01"]
    assert case.jobs("w")["a"] == "passed"
    assert case.run("w").jobs["a"].detail.startswith("Its only_on leaves out Mon 2027-08-02: it runs on the dates of ")


def test_it_hides_no_failure():
    assert states(f"a: {{ends: error}}, b: {{after: a, {FRIDAY}}}, c: {{after: b}}") == dict.fromkeys("abc", "error")
    found = states(f"a: {{ends: error}}, b: {{recovers: a, {FRIDAY}}}, c: {{after: a}}")
    assert found == {"a": "error", "b": "passed", "c": "error"}


def test_a_failure_that_is_held_for_an_operator_stays_held_and_the_release_does_not_run_it():
    jobs = f"a: {{ends: error}}, b: {{after: a, when: {{error: wait}}, {FRIDAY}}}, c: {{after: b}}"
    assert states(jobs) == {"a": "error", "b": "held", "c": "pending"}
    assert states(jobs, "script: [{at: '10:00', release: w/b}]") == {"a": "error", "b": "passed", "c": "finished"}


@pytest.mark.parametrize(
    ("how", "state"), [("only: b", "finished"), ("from: b", "finished"), ("from: a", "passed"), ("all: true", "passed")]
)
def test_a_rerun_runs_it_only_by_its_name(how, state):
    script = f"script: [{{at: '10:00', rerun: w, {how}}}, {{at: '11:00', release: w/b}}]"
    assert states(f"a: {{}}, b: {{after: a, hold: true, {FRIDAY}}}", script)["b"] == state


def test_a_job_that_runs_once_is_not_used_up_by_a_date_that_leaves_it_out():
    jobs = "jobs: {a: {only_on: {calendar: {weekend: [mon, tue]}}, reschedule: false}}"
    case = play(f"w: {{trigger: {{cron: '0 9 * * *'}}, {jobs}}}", until="08-05 23:00")
    assert [run.jobs["a"].state for run in case.runs()] == ["passed", "passed", "finished", "passed"]


def test_a_calendar_that_has_run_out_is_an_error_unless_another_rule_fits():
    old = "{calendar: {years: 2026}}"
    job = play(f"w: {{trigger: '09:00', jobs: {{a: {{only_on: {old}}}}}}}").run().jobs["a"]
    assert job.state == "error" and "cannot tell whether it is due" in job.detail and "2026" in job.detail
    assert states(f"a: {{only_on: [{old}, {{at: 2027-08-02}}]}}") == {"a": "finished"}


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("{begins: 2027-08-02}", "only_on needs exactly one of cron"),
        ("{cron: '0 9 * * *', at: 2027-08-02}", "only_on needs exactly one of cron"),
        ("{since_success: 1d}", "unknown key"),
        ("{cron: '0 9 * * *', shift: 1}", "shift needs a calendar"),
        ("{calendar: bank}", "there is no calendar bank"),
        ("{datetime: {months: 2, days: 30}}", "impossible date"),
        ("{datetime: {weekdays: someday}}", "expected a weekday"),
        ("[]", "the list is empty"),
    ],
)
def test_mistakes(rule, cause):
    with pytest.raises(BadInput, match=cause):
        days(rule, "day_starts: '08:00',")
