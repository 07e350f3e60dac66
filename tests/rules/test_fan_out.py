"""`for_each`, as a what-if plays it."""

from collections import Counter

import pytest

from tests.rules.test_flow import flow

THREE = "load: {for_each: [a, b, c]}, total: {after: load}"
SECOND_FAILS = "jobs: {a/load/1: {ends: [error, finished]}}"


def attempts(case):
    return {name: job.attempts for name, job in case.run("a").jobs.items() if "/" in name}


def test_an_empty_list_is_finished():
    assert flow("load: {for_each: []}, total: {after: load}").jobs() == {
        "load": "finished 09:00-09:00",
        "total": "finished 09:00-09:01",
    }


def test_a_failed_item_stops_no_other_and_fails_the_job():
    run = flow(THREE, more=SECOND_FAILS).run()
    assert (run.state, run.jobs["total"].state, run.jobs["load"].items) == (
        "error",
        "error",
        {"error": 1, "finished": 2},
    )
    assert run.jobs["load"].detail == "3 items: 1 error, 2 finished. Job load/1 ended error."


def test_each_item_has_its_own_retries():
    case = flow("load: {for_each: [a, b, c], retries: 1}", more=SECOND_FAILS)
    assert (list(attempts(case).values()), case.run().state) == ([1, 2, 1], "finished")


@pytest.mark.parametrize(
    ("options", "tries", "total"),
    [
        ("", [1, 2, 1], "finished"),
        (", from: load/1", [1, 2, 1], "finished"),
        (", only: load/1", [1, 2, 1], "error"),
        (", from: load", [2, 2, 2], "finished"),
        (", all: true", [2, 2, 2], "finished"),
    ],
)
def test_a_rerun_repeats_the_failed_items_unless_the_job_is_activated_again(options, tries, total):
    case = flow(THREE, f"{{at: '10:00', rerun: a{options}}}", more=SECOND_FAILS)
    assert (list(attempts(case).values()), case.run().jobs["total"].state) == (tries, total)
    assert case.run().jobs["load"].items == {"finished": 3}


def test_a_failed_item_is_rerun_while_the_others_go_on():
    more = "jobs: {a/load/0: {ends: [error, finished]}, a/load/*: {takes: 1h}}"
    case = flow(
        "load: {for_each: [a, b, c, d], max_parallel: 2}, total: {after: load}",
        "{at: '09:30', rerun: a}",
        "{at: '09:40', rerun: a, all: true}",
        more=more,
    )
    assert (list(attempts(case).values()), case.run().state) == ([2, 1, 1, 1], "finished")
    assert ["still running" in note for note in case.notes] == [True]


def test_an_unknown_item_is_settled_before_a_rerun():
    steps = (
        "{at: '10:00', rerun: a}",
        "{at: '10:01', mark: a/load}",
        "{at: '10:05', mark: a/load/1}",
        "{at: '10:10', rerun: a}",
    )
    case = flow(THREE, *steps, more="jobs: {a/load/1: {ends: unknown}}")
    assert "1 are unknown" in case.notes[0] and "mark one of those" in case.notes[1]
    assert (list(attempts(case).values()), case.jobs()["total"]) == ([1, 1, 1], "finished 10:10-10:11")


def test_a_cancel_reaches_items_that_never_began_and_a_rerun_goes_on_with_them():
    jobs = "load: {for_each: [a, b, c, d], max_parallel: 1, takes: 10m}, tidy: {after: load, always: true}"
    case = flow(jobs, "{at: '09:15', cancel: a}")
    assert case.run().jobs["load"].items == {"cancelled": 3, "finished": 1}
    assert (case.jobs()["load/3"], case.jobs()["tidy"]) == ("cancelled", "finished 09:15-09:16")
    case = flow(jobs, "{at: '09:15', cancel: a}", "{at: '10:00', rerun: a}")
    assert (list(attempts(case).values()), case.run().state) == ([1, 2, 1, 1], "finished")


def test_the_job_is_approved_once_for_all_its_items():
    case = flow("load: {for_each: [a, b], hold: true}", "{at: '10:00', release: a/load}")
    assert set(case.jobs().values()) == {"finished 10:00-10:01"}


def test_items_include_jobs_and_fan_out_in_turn():
    more = (
        "b: {jobs: {get: {}, put: {after: get, for_each: [x, y]}}}\njobs: {a/load/1/put/0: {ends: [error, finished]}}"
    )
    jobs = "load: {include: b, for_each: [a, b], max_parallel: 1}, total: {after: load}"
    case = flow(jobs, more=more)
    assert (case.jobs("a")["load/1/get"], case.run("a").jobs["load"].items) == (
        "finished 09:02-09:03",
        {"error": 1, "finished": 1},
    )
    for rerun in ("", ", from: load/1/put/0"):
        case = flow(jobs, f"{{at: '10:00', rerun: a{rerun}}}", more=more)
        assert [name for name, count in attempts(case).items() if count > 1] == ["load/1", "load/1/put", "load/1/put/0"]
        assert case.jobs("a")["total"] == "finished 10:01-10:02"


def test_each_item_waits_for_its_own_file():
    jobs = "get: {wait_for: {file: '/in/{shop}.csv'}, for_each: [oslo, 'b*'], item: shop}"
    case = flow(jobs, "{at: '10:00', file: /in/oslo.csv}", "{at: '10:30', file: /in/bergen.csv}")
    assert (case.jobs()["get/0"], case.run().jobs["get/1"].state) == ("finished 09:00-10:00", "pending")


@pytest.mark.parametrize(("agent", "nodes"), [(", agent: '*'", [2, 2]), ("", [4])])
def test_any_node_takes_items_only_if_the_job_says_so(agent, nodes):
    case = flow(f"load: {{for_each: [a, b, c, d]{agent}}}", more="nodes: {n1: {jobs: 2}, n2: {jobs: 2}}")
    assert list(Counter(job.node for job in case.run().jobs.values() if job.node).values()) == nodes


def test_a_what_if_gives_the_width_or_is_told_of_the_guess():
    jobs = "list: {}, load: {after: list, for_each: customers}"
    case = flow(jobs, more="nodes: {n: {jobs: 600}}\njobs: {a/load: {items: 1200}, a/load/*: {takes: 10m}}")
    assert (case.run().jobs["load"].items, case.told(), case.notes) == (
        {"finished": 1200},
        ["09:00 finished 09:00-09:21"],
        [],
    )
    (note,) = flow(jobs).notes
    assert "taken to have 1 item," in note


def test_a_value_that_is_no_list_ends_the_job_with_the_cause():
    job = flow("load: {for_each: shops, params: {shops: oslo}}").run().jobs["load"]
    assert job.state == "error" and "shops must be a JSON list" in job.detail
