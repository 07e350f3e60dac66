"""Exit codes, fallbacks, jobs that always run, and bypassing."""

import pytest

from tests.rules.cases import play
from tests.rules.test_flow import flow

FALLBACK = "back: {recovers: x}, y: {after: x}"


def states(case, run=-1):
    return {name: job.state for name, job in case.runs("a")[run].jobs.items()}


@pytest.mark.parametrize(
    ("code", "follower", "run"),
    [
        (0, "passed", "finished"),
        (10, "finished", "warning"),
        (13, "held", "held"),
        (19, "finished", "error"),
        (20, "passed", "error"),
    ],
)
def test_an_exit_code_picks_the_action_before_the_state(code, follower, run):
    when = "{'13': wait, 10-19: activate, error: pass, finished: pass}"
    case = flow(f"x: {{ends: {code}, warn_codes: 10-12}}, y: {{after: x, when: {when}}}")
    assert (states(case)["y"], case.run().state, case.run().jobs["x"].exit_code) == (follower, run, code)


def test_the_code_of_an_attempt_before_a_decline_picks_nothing():
    steps = "{at: '09:05', release: a/x}", "{at: '10:00', rerun: a}", "{at: '10:05', release: a/x, action: error}"
    case = flow("x: {hold: true, ends: 12}, y: {after: x, when: {'12': activate}}, back: {recovers: x}", *steps[:1])
    assert states(case) == {"x": "error", "y": "finished", "back": "finished"}
    case = flow(
        "x: {hold: true, ends: 12}, y: {after: x, when: {'12': activate}}, back: {recovers: x, ends: 1}", *steps
    )
    assert states(case) == {"x": "error", "y": "error", "back": "passed"}


@pytest.mark.parametrize(
    ("jobs", "back", "follower", "run"),
    [
        (f"x: {{}}, {FALLBACK}", "passed", "finished 09:01-09:02", "finished"),
        (f"x: {{ends: error}}, {FALLBACK}", "finished", "finished 09:02-09:03", "warning"),
        (
            f"x: {{ends: [error, finished], retries: 1, retry_delay: 1m}}, {FALLBACK}",
            "passed",
            "finished 09:03-09:04",
            "finished",
        ),
        (f"x: {{ends: unknown}}, {FALLBACK}", "passed", "error", "error"),
        (f"w: {{ends: error}}, x: {{after: w}}, {FALLBACK}", "passed", "error", "error"),
        ("x: {ends: error}, back: {recovers: x, ends: error}, y: {after: x}", "error", "error", "error"),
        (
            "x: {ends: error}, back: {recovers: x, ends: error}, last: {recovers: back}, y: {after: x}",
            "error",
            "finished 09:03-09:04",
            "warning",
        ),
        (
            "x: {ends: 3}, back: {recovers: x, when: {'75': activate, error: pass}}, y: {after: x}",
            "passed",
            "error",
            "error",
        ),
        (
            "x: {ends: error}, back: {recovers: x}, y: {after: x, when: {warning: pass}}",
            "finished",
            "passed",
            "warning",
        ),
        (f"x: {{for_each: [1, 2], ends: error}}, {FALLBACK}", "finished", "finished 09:02-09:03", "warning"),
        (f"x: {{for_each: [1, 2], ends: unknown}}, {FALLBACK}", "passed", "error", "error"),
    ],
)
def test_a_fallback_stands_in_only_for_a_failed_attempt(jobs, back, follower, run):
    case = flow(jobs)
    assert (states(case)["back"], case.jobs()["y"], case.run().state) == (back, follower, run)


@pytest.mark.parametrize(("ends", "back", "run"), [("error", "finished", "warning"), ("unknown", "passed", "error")])
def test_an_include_is_recovered_as_its_jobs_would_be(ends, back, run):
    case = flow(f"x: {{include: b}}, {FALLBACK}", more=f"b: {{}}\njobs: {{a/x/main: {{ends: {ends}}}}}")
    assert (states(case)["back"], case.run("a").state) == (back, run)


def test_a_fallback_is_no_link_of_a_serial_chain():
    case = play("a: {trigger: '09:00', serial: true, jobs: {x: {}, back: {recovers: x}, y: {}}}")
    assert states(case) == {"x": "finished", "back": "passed", "y": "finished"}


def test_a_rerun_leaves_a_recovered_job_alone():
    case = flow(
        "x: {ends: error}, back: {recovers: x}, y: {after: x, ends: [error, finished]}", "{at: '10:00', rerun: a}"
    )
    assert case.jobs() == {"x": "error 09:00-09:01", "back": "finished 09:01-09:02", "y": "finished 10:00-10:01 x2"}
    assert case.run().state == "warning"


def test_marking_the_fallback_finished_recovers_the_run():
    case = flow("x: {ends: error}, back: {recovers: x, ends: unknown}", "{at: '10:00', mark: a/back}")
    assert case.run().state == "warning"


@pytest.mark.parametrize("ends", ["finished", "error", "unknown"])
def test_an_always_job_runs_after_anything_and_hides_nothing(ends):
    case = flow(f"x: {{ends: {ends}}}, y: {{after: x}}, tidy: {{after: y, always: true}}")
    assert (states(case)["tidy"], case.run().state) == ("finished", "finished" if ends == "finished" else "error")


CLEAN_UP = "x: {takes: 1h}, y: {after: x}, tidy: {after: y, always: true, takes: 10m}, last: {after: tidy}"


def test_a_cancelled_run_cleans_up_and_starts_nothing_else():
    case = flow(CLEAN_UP, "{at: '09:10', suspend: a}", "{at: '09:30', cancel: a}")
    assert case.jobs() == {
        "x": "cancelled 09:00-09:30",
        "y": "cancelled",
        "tidy": "finished 09:30-09:40",
        "last": "cancelled",
    }
    assert case.told() == ["09:00 cancelled 09:00-09:40"]


def test_a_second_cancel_stops_the_clean_up_and_a_rerun_has_it_again():
    steps = "{at: '09:30', cancel: a}", "{at: '09:35', cancel: a}"
    assert flow(CLEAN_UP, *steps).jobs()["tidy"] == "cancelled 09:30-09:35"
    again = flow(CLEAN_UP, *steps, "{at: '10:00', rerun: a}", "{at: '10:30', cancel: a}")
    assert again.jobs()["tidy"] == "finished 10:30-10:40 x2"


def test_a_clean_up_has_its_retries_after_a_cancel():
    jobs = "x: {takes: 1h}, tidy: {after: x, always: true, retries: 1, retry_delay: 1m, ends: [error, finished]}"
    assert flow(jobs, "{at: '09:30', cancel: a}").jobs()["tidy"] == "finished 09:32-09:33 x2"


def test_newer_firings_replace_a_run_but_not_its_clean_up():
    case = play(f"a: {{trigger: {{at: ['09:00', '09:30', '09:35']}}, overlap: replace, jobs: {{{CLEAN_UP}}}}}")
    assert case.jobs(run=0)["tidy"] == "finished 09:30-09:40"
    assert case.starts() == ["09:00", None, "09:40"]


def test_a_cancel_cleans_up_only_the_includes_that_have_started():
    inner = "b: {jobs: {work: {}, tidy: {after: work, always: true}}}"
    case = flow(
        "x: {include: b}, y: {include: b, after: x}, z: {include: b, after: y, always: true}",
        "{at: '09:00:30', cancel: a}",
        more=inner,
    )
    assert [name for name, state in states(case).items() if state == "finished"] == ["x/tidy", "z", "z/work", "z/tidy"]


def test_a_bypassed_job_is_passed_and_its_followers_go_on():
    case = flow("x: {hold: true}, y: {after: x}", "{at: '10:00', release: a/x, action: bypass}")
    assert (case.jobs(), case.run().state) == ({"x": "passed", "y": "finished 10:00-10:01"}, "finished")


def test_work_that_is_done_cannot_be_marked_passed():
    steps = "{at: '10:00', mark: a/x, state: error}", "{at: '10:01', mark: a/x, state: passed}"
    for some in (steps, steps[1:]):
        (note,) = flow("x: {}", *some).notes
        assert "has done its work" in note
    assert states(flow("x: {ends: unknown}", steps[1])) == {"x": "passed"}
