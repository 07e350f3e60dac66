"""The flow within a run, with outputs, through the client and SQL, and across takeovers."""

import json
from contextlib import suppress
from functools import partial
from random import Random

import pytest

from jobnet import NotFound, Refused, limits, store
from jobnet.store import rows
from tests.harness.stored_runs import miscounted, whole_runs

ETL = """
etl:
  jobs:
    list: {run: 1m}
    load: {run: 1m, after: list, for_each: customers, item: customer, max_parallel: 2}
    total: {run: 1m, after: load}
"""


@pytest.fixture
def orders(rig):
    """Each that was executed. `list` gives `rig.customers`, and an item gives its customer back."""
    executed, rig.customers = [], ["a", "b", "c", "d", "e"]

    def outputs_of(order):
        executed.append(order)
        if order.job == "list":
            return {"customers": rig.customers, "day": "1"}
        return {"done": order.params["customer"]} if "customer" in order.params else {}

    rig.outputs_of = outputs_of
    return executed


def fail(rig, job):
    (attempt,) = (key for key, sent in rig.leader.engine.attempts.items() if sent.job.name == job)
    next(result for result in rig._ends if result.attempt == attempt).state = "error"


def test_items_get_their_element_and_the_join_their_outputs_whoever_leads(rig, orders):
    rig.apply(ETL)
    run = rig.client.submit("etl")
    for minute in range(7):
        rig.play(f"08:0{minute}")
        rig.take_over()
    assert [order.job for order in orders] == ["list", *(f"load/{number}" for number in range(5)), "total"]
    assert orders[3].params == {"day": "1", "customer": "c"}
    assert orders[-1].params["load"] == [{"done": each} for each in "abcde"]
    assert rig.client.show(run.id).state == "finished"


def test_a_failed_item_is_shown_first_and_rerun_with_the_element_that_it_had(rig, orders):
    rig.apply(ETL)
    run = rig.client.submit("etl")
    rig.play("08:02")
    fail(rig, "load/3")
    rig.play("08:03")
    with rig.database.read() as connection:
        failing = store.listing.Filter("default", states=["failing"])
        assert [each.id for each in store.listing.briefs(connection, failing, 9)] == [run.id]
    rig.play("08:10")
    shown = rig.client.show(run.id, items=2)
    assert list(shown.jobs) == ["list", "load", "load/3", "load/0", "total"] and shown.jobs["load/3"].item == "d"
    assert [each.job for each in rig.client.logs(run.id, "load", items=2)] == ["load/3", "load/0"]
    assert [each.job for each in rig.client.logs(run.id, "load/4")] == ["load/4"]
    with pytest.raises(NotFound):
        rig.client.logs(run.id, "load/5")
    (listed,) = rig.client.runs()
    assert list(listed.jobs) == ["list", "load", "total"] and listed.jobs["load"].items == {"error": 1, "finished": 4}

    rig.customers = ["x", "y"]
    rig.client.rerun(run.id, only="list")
    rig.play("08:20")
    assert rig.client.rerun_plan(run.id) == ["load", "total"]
    rig.client.rerun(run.id)
    rig.take_over()
    rig.play("08:30")
    assert [(order.job, order.params.get("customer")) for order in orders[-3:]] == [
        ("list", None),
        ("load/3", "d"),
        ("total", None),
    ]
    assert len(orders[-1].params["load"]) == 5

    rig.client.rerun(run.id, from_job="load")
    rig.play("08:40")
    assert orders[-1].params["load"] == [{"done": "x"}, {"done": "y"}]
    assert list(rig.client.show(run.id).jobs) == ["list", "load", "load/0", "load/1", "total"]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("a,b", "must be a JSON list"),
        ({"a": 1}, "must be a JSON list"),
        ("[NaN]", "cannot be written as JSON"),
        ([0] * (limits.ITEMS + 1), "over the limit of 100,000"),
    ],
    ids=["text", "mapping", "not-json", "long"],
)
def test_a_value_that_will_not_do_ends_the_job_with_the_cause(rig, orders, value, cause):
    rig.apply(ETL)
    rig.customers, run = value, rig.client.submit("etl")
    rig.play("08:05")
    shown = rig.client.show(run.id)
    assert shown.state == shown.jobs["total"].state == "error" and cause in shown.jobs["load"].detail


def test_outputs_over_the_limit_end_the_job_and_not_its_items(rig, orders, monkeypatch):
    monkeypatch.setattr(limits, "LIST_BYTES", 50)
    rig.apply(ETL)
    run = rig.client.submit("etl")
    rig.play("08:10")
    job = rig.client.show(run.id).jobs["load"]
    assert (job.state, job.items) == ("error", {"finished": 5}) and "over the limit" in job.detail


def test_a_request_names_its_element(rig):
    rig.apply("a: {jobs: {x: {http: 'http://localhost/{item}?{other}', json: {id: '{item}'}, for_each: [a/b c]}}}")
    rig.client.submit("a")
    rig.take_over()
    rig.leader.run_pass([], {"nodes", "submissions"})
    (sent,) = rig.leader.engine.attempts.values()
    assert sent.spec.work.as_json["http"] == {
        "url": "http://localhost/a%2Fb%20c?{other}",
        "method": "POST",
        "json": {"id": "a/b c"},
    }


def test_a_clean_up_waits_until_the_cancelled_job_is_gone_and_survives_a_takeover(rig, orders):
    rig.apply("a: {serial: true, jobs: {x: {run: 10m}, y: {run: 1m}, tidy: {run: 5m, always: true}}}")
    run = rig.client.submit("a")
    rig.play("08:01")
    rig.client.cancel(run.id)
    rig.play("08:05")
    rig.take_over()
    rig.play("08:09")
    assert [order.job for order in orders] == ["x"]
    rig.play("08:11")
    rig.take_over()
    assert [sent.stopped for sent in rig.leader.engine.attempts.values()] == [False]
    rig.play("08:20")
    assert ([order.job for order in orders], rig.client.show(run.id).state) == (["x", "tidy"], "cancelled")


def test_a_rerun_after_a_rename_runs_the_followers(rig, orders):
    rig.apply("a: {serial: true, jobs: {w: {run: 1m}, old: {run: 1m error}, y: {run: 1m}, z: {run: 1m}}}")
    run = rig.client.submit("a")
    rig.play("08:05")
    rig.apply("a: {serial: true, jobs: {w: {run: 1m}, new: {run: 1m}, y: {run: 1m}, z: {run: 1m}}}")
    rig.client.rerun(run.id, latest=True)
    rig.play("08:15")
    assert ([order.job for order in orders], rig.client.show(run.id).state) == (
        ["w", "old", "new", "y", "z"],
        "finished",
    )


def test_the_first_failure_that_stands_is_blamed(rig):
    rig.apply(
        "a: {notify: {to: ops}, jobs: {a-long-name: {run: 9m error}, b: {run: 5m error},"
        " c: {run: 1m error}, back: {run: 1m, recovers: c}}}"
    )
    run = rig.client.submit("a")
    rig.play("08:20")
    assert rig.sql("SELECT detail FROM jobnet_alerts") == [("Job b ended error.",)]
    with rig.database.read() as connection:
        stored = store.runs.get(connection, "default", run.id)
        assert store.listing.culprits(connection, [stored], 5)[run.id][0].name == "b"


def test_a_held_job_is_told_and_listed_while_another_runs(rig):
    rig.apply("a: {notify: {to: ops, when: held}, jobs: {pay: {run: 1m, hold: true}, other: {run: 1h}}}")
    run = rig.client.submit("a")
    rig.play("08:01")
    assert [(each.id, each.state) for each in rig.client.runs(state="held")] == [(run.id, "running")]
    rig.take_over()
    rig.play("09:30")
    assert rig.sql("SELECT detail FROM jobnet_alerts") == [("An operator must release pay.",)]
    assert [each.state for each in rig.client.runs(state="held")] == ["held"]
    rig.client.release(run.id, "pay")
    rig.play("09:30")
    assert not rig.client.runs(state="held")


def override(rig, run, job, action):
    command = {"tenant": "default", "action": "override_job", "subject": run.id, "at": rig.now, "who": "a test"}
    with rig.database.write() as connection:
        store.commands.add(connection, command | {"options": json.dumps({"job": job, "action": action})})


def test_a_run_carries_holds_and_bypasses_for_jobs_that_have_yet_to_start(rig, orders):
    rig.apply("a: {serial: true, jobs: {w: {run: 5m}, x: {run: 1m}, wait: {wait_for: {signal: s}}, y: {run: 1m}}}")
    run = rig.client.submit("a")
    override(rig, run, "x", "bypass")
    rig.play("08:01")
    override(rig, run, "y", "hold")
    override(rig, run, "w", "bypass")
    rig.play("08:02")
    rig.take_over()
    rig.play("08:10")
    override(rig, run, "wait", "bypass")
    rig.play("08:11")
    shown = rig.client.show(run.id)
    assert [job.state for job in shown.jobs.values()] == ["finished", "passed", "passed", "held"]
    assert [bool(each.error) for each in shown.commands] == [False, False, True, False]
    with pytest.raises(Refused, match="done its work"):
        rig.client.mark(run.id, "w", "passed")
    rig.client.rerun(run.id, only="x")
    rig.play("08:20")
    assert [order.job for order in orders] == ["w", "x"]


def test_a_jobs_record_does_not_grow_with_its_retries_and_all_its_attempts_are_shown(rig, orders):
    rig.apply("a: {jobs: {x: {run: 1m error, retries: 29, retry_delay: 0s}}}")
    run = rig.client.submit("a")
    rig.play("08:12")
    rig.take_over()
    rig.play("08:40")
    [(record,)] = rig.sql("SELECT record FROM jobnet_jobs")
    assert len(json.loads(record)["attempts"]) < 9
    assert [each.started_at.minute for each in rig.client.show(run.id).jobs["x"].history] == list(range(30))
    assert (rig.client.runs()[0].jobs["x"].attempts, rig.client.logs(run.id)[-1].attempt, orders[-1].number) == (
        30,
        30,
        30,
    )


def test_a_forecast_goes_on_with_live_items_and_learns_from_past_ones(rig, orders):
    rig.apply(ETL.replace("load: {run: 1m", "load: {run: 10m"))
    rig.client.submit("etl")
    rig.play("09:00")
    rig.client.submit("etl")
    rig.play("09:15")
    rig.client.submit("etl")
    outlook = rig.client.outlook(until="2027-08-02 12:00")
    assert [run.ended_at.strftime("%H:%M") for run in outlook.runs] == ["09:32", "10:04"]
    assert [run.jobs["load"].items for run in outlook.runs] == [{"finished": 5}] * 2
    assert any("taken to have 5 items" in note for note in outlook.guesses)


NESTED = """
inner:
  jobs:
    get: {run: 1m, retries: 1, retry_delay: 1m}
    put: {run: 1m, after: get, for_each: [x, y, z], max_parallel: 2}
    back: {run: 1m, recovers: put}
    ask: {run: 1m, after: put, when: {error: wait}}
    tidy: {run: 1m, after: ask, always: true}
a:
  jobs:
    first: {run: 1m}
    each: {include: inner, after: first, for_each: [a, b, c], max_parallel: 2}
    last: {run: 1m, after: each}
"""


@pytest.mark.parametrize("seed", range(2))
def test_nested_items_stay_counted_through_any_commands_and_takeovers(rig, seed):
    random, client = Random(seed), rig.client
    rig.apply(NESTED)
    run = client.submit("a").id
    for minute in range(40):
        rig.play(f"08:{minute:02}")
        for result in rig._ends:
            result.state = random.choice(["finished"] * 6 + ["error", "error", "unknown"])
        name = random.choice(list(client.show(run).jobs))
        with suppress(Refused):
            random.choice(
                [
                    partial(client.cancel, run),
                    *[partial(client.rerun, run), rig.take_over] * 3,
                    partial(client.rerun, run, from_job=name),
                    partial(client.rerun, run, only=name),
                    partial(client.mark, run, name, random.choice(["finished", "error"])),
                    partial(client.release, run, name, random.choice(["activate", "error", "bypass"])),
                    lambda: None,
                ]
            )()
    for hour in range(10, 20):
        rig.play(f"{hour}:00")
        shown = client.show(run)
        if shown.state == "finished":
            break
        for name, job in shown.jobs.items():
            if job.state == "held":
                client.release(run, name)
            elif job.state == "unknown":
                client.mark(run, name, "error")
        rig.play(f"{hour}:30")
        with suppress(Refused):
            client.rerun(run, all=client.show(run).state == "warning")
    with rig.database.read() as connection:
        (stored,) = whole_runs(connection, rows.RUNS)
    assert (shown.state, miscounted(stored), rig.sql("SELECT * FROM jobnet_set_aside")) == ("finished", [], [])
    assert not any(job.expansion.queued or job.expansion.unknown for job in stored.jobs.values() if job.expansion)
