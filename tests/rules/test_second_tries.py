"""A date whose run did part of its work is not run again by accident."""

import pytest

from tests.rules.cases import play

TWICE = "business_dates: once, trigger: {cron: '0 9,10 * * *'}"
FLAKY = "post: {}, report: {after: post, ends: [error, finished]}"


@pytest.mark.parametrize("mode", ["once", "in_order"])
def test_the_next_firing_reruns_only_what_failed(mode):
    case = play(f"a: {{{TWICE.replace('once', mode)}, jobs: {{{FLAKY}}}}}")
    assert case.told() == ["09:00 finished 09:00-10:01", "10:00 skipped done"]
    assert case.jobs(run=0) == {"post": "finished 09:00-09:01", "report": "finished 10:00-10:01 x2"}


def test_a_date_is_free_again_if_only_its_waits_succeeded():
    jobs = "in: {wait_for: {jobnet: x}}, post: {after: in, ends: [error, finished]}"
    case = play(f"x: {{trigger: '08:00'}}\na: {{{TWICE}, jobs: {{{jobs}}}}}")
    assert case.told("a") == ["09:00 error 09:00-09:01", "10:00 finished 10:00-10:01"]


@pytest.mark.parametrize(
    ("jobs", "script"),
    [
        (FLAKY, "{at: '09:30', waive: a}"),
        (f"{FLAKY}, clean: {{after: report, always: true}}", ""),
        (f"{FLAKY}, undo: {{after: report, when: {{error: activate}}, ends: error}}", ""),
        ("post: {}, pay: {after: post, hold: true}", "{at: '09:30', release: a/pay, action: error}"),
        ("post: {}, report: {after: post, ends: unknown, idempotent: true}", ""),
        ("post: {}, report: {after: post, takes: 2h}", "{at: '09:30', cancel: a}"),
    ],
    ids=["waived", "cleaned up", "undone", "declined", "unknown", "cancelled"],
)
def test_a_run_that_needs_a_person_is_not_rerun(jobs, script):
    first, second = play(f"a: {{{TWICE}, jobs: {{{jobs}}}}}\nscript: [{script}]").runs()
    assert (first.rerun, second.reason) == (False, "done")
    assert first.id in second.detail and "needs an operator" in second.detail


def test_a_signal_reruns_nothing():
    trigger, script = "{events: {any: {signal: s}}}", "[{at: '09:00', signal: s}, {at: '10:00', signal: s}]"
    case = play(f"a: {{business_dates: once, trigger: {trigger}, jobs: {{{FLAKY}}}}}\nscript: {script}")
    assert case.told() == ["09:00 error 09:00-09:02", "10:00 skipped done"]


def test_a_submission_is_refused_unless_it_says_again():
    script = "[{at: '09:30', submit: a}, {at: '09:40', submit: a, again: true}]"
    case = play(f"a: {{business_dates: once, trigger: '09:00', jobs: {{{FLAKY}}}}}\nscript: {script}")
    assert case.due() == ["09:00", "09:40"]
    assert f"`jobnet rerun {case.runs()[0].id}`" in case.notes[0]


def test_work_stays_done_when_its_rerun_fails():
    script = "[{at: '09:20', rerun: a, all: true}, {at: '09:30', submit: a}]"
    case = play(f"a: {{business_dates: once, trigger: '09:00', ends: [finished, error]}}\nscript: {script}")
    assert case.told() == ["09:00 error 09:00-09:21"]


def test_one_item_that_succeeded_takes_the_date_and_is_not_repeated():
    case = play(
        f"jobs: {{a/load/1: {{ends: [error, finished]}}}}\na: {{{TWICE}, jobs: {{load: {{for_each: [x, y]}}}}}}"
    )
    jobs = case.jobs(run=0)
    assert (jobs["load/0"], jobs["load/1"]) == ("finished 09:00-09:01", "finished 10:00-10:01 x2")


def test_the_rerun_waits_for_the_end_of_a_maintenance_window():
    script = "[{at: '09:30', pause: a, until: '2027-08-02 12:00', catch_up: true}]"
    case = play(f"a: {{{TWICE}, jobs: {{{FLAKY}}}}}\nscript: {script}")
    assert case.jobs(run=0) == {"post": "finished 09:00-09:01", "report": "finished 12:00-12:01 x2"}


def test_the_rerun_heeds_a_hold_that_was_given_since():
    script = "[{at: '09:30', override: a, date: 2027-08-02, hold: report}]"
    assert play(f"a: {{{TWICE}, jobs: {{{FLAKY}}}}}\nscript: {script}").runs()[0].state == "held"


def test_a_firing_that_would_have_been_missed_reruns_nothing():
    script = "[{at: '09:30', scheduler: down}, {at: '15:00', scheduler: up}]"
    case = play(f"a: {{{TWICE[:-1]}, start_within: 1h}}, jobs: {{{FLAKY}}}}}\nscript: {script}")
    assert case.told() == ["09:00 error 09:00-09:02", "10:00 skipped done"]


def test_a_waiting_run_is_skipped_if_its_date_has_succeeded_by_its_turn():
    script = "[{at: '10:30', mark: a/main, state: finished}]"
    busy = "nodes: {n: {jobnets: 1}}\nbusy: {trigger: '09:30', takes: 2h}"
    case = play(f"{busy}\na: {{{TWICE}, ends: error}}\nscript: {script}")
    assert case.told("a") == ["09:00 finished 09:00-09:01", "10:00 skipped done"]


def test_a_firing_whose_turn_comes_in_another_window_waits_for_that_too():
    windows = [
        f"{{at: '{at}', pause: a, until: '2027-08-02 {until}', catch_up: true}}"
        for at, until in (("09:30", "11:00"), ("11:30", "13:00"))
    ]
    busy = "nodes: {n: {jobnets: 1}}\nbusy: {trigger: '10:30', takes: 90m}"
    case = play(f"{busy}\na: {{{TWICE}, jobs: {{{FLAKY}}}}}\nscript: [{', '.join(windows)}]")
    assert case.told("a") == ["09:00 finished 09:00-13:01", "10:00 skipped done"]


def test_a_job_that_was_marked_finished_after_the_failure_is_not_run():
    script = "[{at: '09:30', mark: a/pay, state: finished}]"
    assert not play(f"a: {{{TWICE}, jobs: {{{FLAKY}, pay: {{after: report}}}}}}\nscript: {script}").runs()[0].rerun
