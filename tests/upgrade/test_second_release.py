"""A database that the second release wrote opens whole, and a new leader decides as that release would have.

`second_release/write.py` tells what is in it. It was left at noon on Monday 2 August 2027, in Paris. From then on every
job finishes. These tests ask only the client and the node, so that they hold however a migration reshapes the tables.
"""

import asyncio
from contextlib import suppress

import httpx
import pytest
import yaml

from jobnet import BadInput
from jobnet.engine.records.people import Person, people_in
from jobnet.store import schema, tables
from jobnet.web.app import create_app
from jobnet_worker.protocol.messages import Listing, encode
from tests.upgrade.recordings import SECOND_RELEASE, answers, as_far_as


@pytest.fixture
def release():
    return SECOND_RELEASE


@pytest.fixture
def orders(upgraded):
    """Every order that the node has executed since the upgrade."""
    executed = []

    def outputs_of(order):
        executed.append(order)
        return {"loaded": order.params["item"]} if order.job.startswith("load/") else {}

    upgraded.outputs_of = outputs_of
    return executed


def ran(orders, jobnet):
    return [f"{order.business_date[5:]} {order.job}" for order in orders if order.jobnet == jobnet]


def whole(*days):
    return [f"{day} {job}" for day in days for job in ("post", "report")]


def run_of(rig, jobnet, day, **params):
    runs = rig.client.runs(jobnet)
    [run] = [run for run in runs if str(run.business_date) == f"2027-{day}" and params.items() <= run.params.items()]
    return run


def accepts(rig, jobnet, day, **params):
    with suppress(BadInput):
        return rig.client.submit(jobnet, params, business_date=f"2027-{day}").state == "waiting"
    return False


def test_the_client_answers_what_the_release_answered(upgraded):
    for question, old, new in answers(SECOND_RELEASE, upgraded):
        assert as_far_as(old, new) == old, question


def test_the_same_file_is_unchanged_and_a_new_leader_repeats_nothing(upgraded, orders):
    client = upgraded.client
    upcoming, runs = client.next(count=100), [(run.id, run.state, run.reason) for run in client.runs(limit=1000)]
    assert {each.change for each in client.apply(SECOND_RELEASE / "jobs.yaml", prune=True)} == {"unchanged"}
    upgraded.play("12:05")
    assert orders == []
    assert client.next(count=100) == upcoming
    assert [(run.id, run.state, run.reason) for run in client.runs(limit=1000)] == runs


@pytest.mark.parametrize("jobnet", ["once", "once-locked"])
def test_a_date_that_succeeded_or_is_unknown_stays_taken_and_a_failed_one_free(upgraded, orders, jobnet):
    # The runs of the 10th to the 13th were pruned.
    taken, failed = ["07-10", "07-13", "07-20", "07-23"], ["07-11", "07-21"]
    assert [day for day in taken + failed if accepts(upgraded, jobnet, day)] == failed
    upgraded.play("12:30")
    assert ran(orders, jobnet) == whole(*failed)
    assert [day for day in taken + failed if accepts(upgraded, jobnet, day)] == []


def test_another_lock_value_has_its_own_dates(upgraded, orders):
    days = ["07-10", "07-13", "07-20", "07-22"]
    assert [day for day in days if accepts(upgraded, "once-locked", day, customer="b")] == days
    upgraded.play("12:30")
    assert ran(orders, "once-locked") == whole(*days)


@pytest.mark.parametrize("jobnet", ["once", "once-locked"])
def test_a_rerun_or_a_mark_settles_a_date(upgraded, orders, jobnet):
    upgraded.client.rerun(run_of(upgraded, jobnet, "07-22").id)
    upgraded.client.mark(run_of(upgraded, jobnet, "07-23").id, "post", "error")
    upgraded.play("12:30")
    assert ran(orders, jobnet) == ["07-22 report"]
    assert [day for day in ("07-22", "07-23") if accepts(upgraded, jobnet, day)] == ["07-23"]


def test_a_later_firing_of_a_done_date_is_skipped(upgraded, orders):
    upgraded.play("2027-08-03 12:00")
    assert ran(orders, "once-twice-a-day") == ["08-03 post"]
    assert [run.reason for run in upgraded.client.runs("once-twice-a-day", state="skipped")] == ["done"]


@pytest.mark.parametrize(
    ("jobnet", "day"), [("once", "07-22"), ("once-locked", "07-22"), ("ordered-half-done", "07-31")]
)
def test_a_date_that_is_half_done_is_refused(upgraded, jobnet, day):
    assert not accepts(upgraded, jobnet, day)


def test_a_jobnet_with_a_lock_may_run_today_again(upgraded, orders):
    upgraded.client.submit("any-locked")
    upgraded.play("12:05")
    assert ran(orders, "any-locked") == ["08-02 post"]


def test_a_jobnet_with_a_lock_that_gets_once_does_not_run_today_again(upgraded, orders):
    document = yaml.safe_load((SECOND_RELEASE / "jobs.yaml").read_text())
    document["jobnets"]["any-locked"]["business_dates"] = "once"
    upgraded.client.apply(document)
    upgraded.play("12:01")
    for customer in "ab":
        accepts(upgraded, "any-locked", "08-02", customer=customer)
    upgraded.play("12:05")
    assert [order.params["customer"] for order in orders if order.jobnet == "any-locked"] == ["b"]


BLOCKED = ("ordered-failed", "ordered-half-done", "ordered-unknown", "ordered-pruned", "ordered-paused")


def test_blocked_dates_wait_and_go_on_in_order_after_a_repair(upgraded, orders):
    client = upgraded.client
    upgraded.play("23:00")
    for jobnet in BLOCKED:
        assert ran(orders, jobnet) == []
        assert [run_of(upgraded, jobnet, day).reason for day in ("08-01", "08-02")] == ["previous"] * 2
        assert not accepts(upgraded, jobnet, "07-30")
    assert not accepts(upgraded, "ordered-failed", "07-29")
    assert not accepts(upgraded, "ordered-unknown", "07-31")

    for jobnet in ("ordered-failed", "ordered-half-done"):
        client.rerun(run_of(upgraded, jobnet, "07-31").id)
    unknown = run_of(upgraded, "ordered-unknown", "07-31")
    client.mark(unknown.id, "post", "finished")
    upgraded.play("23:01")
    client.rerun(unknown.id)
    client.submit("ordered-pruned", business_date="2027-07-29")
    client.backfill("ordered-paused", "2027-07-29", "2027-08-01")
    upgraded.play("23:30")
    assert {jobnet: ran(orders, jobnet) for jobnet in BLOCKED} == {
        "ordered-failed": whole("07-31", "08-01", "08-02"),
        "ordered-half-done": ["07-31 report", *whole("08-01", "08-02")],
        "ordered-unknown": ["07-31 report", *whole("08-01", "08-02")],
        "ordered-pruned": whole("07-29", "07-30", "07-31", "08-01", "08-02"),
        "ordered-paused": whole("07-31", "08-01", "08-02"),
    }


def test_blocked_dates_go_on_after_a_waiver(upgraded, orders):
    for jobnet in BLOCKED:
        upgraded.client.waive(jobnet, date="2027-07-29" if jobnet == "ordered-pruned" else "2027-07-31")
    upgraded.play("23:00")
    expected = dict.fromkeys(BLOCKED, whole("08-01", "08-02"))
    expected["ordered-pruned"] = whole("07-30", "07-31", "08-01", "08-02")
    assert {jobnet: ran(orders, jobnet) for jobnet in BLOCKED} == expected


def test_stored_waivers_still_let_later_dates_go_on_and_end_waits(upgraded, orders):
    days = ["07-29", "07-30", "07-31"]
    for day in days:
        upgraded.client.submit("follower-of-waived", business_date=f"2027-{day}")
    upgraded.play("12:05")
    assert [run_of(upgraded, "follower-of-waived", day).state for day in days] == ["error", "finished", "error"]
    upgraded.play("23:00")
    assert ran(orders, "ordered-waived") == whole("08-02")


def test_each_lock_value_keeps_its_order_and_its_waivers(upgraded, orders):
    def done():
        return [(each.params["customer"], each.business_date[5:]) for each in orders if each.jobnet == "ordered-locked"]

    upgraded.play("23:00")
    assert done() == [("b", "08-02")]
    # For `a`, the 30th is waived by its value, and the 1st with every value.
    upgraded.client.cancel(run_of(upgraded, "ordered-locked", "08-01", customer="a").id)
    upgraded.client.rerun(run_of(upgraded, "ordered-locked", "07-31", customer="a").id)
    upgraded.play("23:30")
    assert done() == [("b", "08-02"), ("a", "07-31"), ("a", "08-02")]


def test_waiters_that_were_under_way_end_with_the_success(upgraded):
    def states():
        return [run_of(upgraded, name, "08-02").state for name in ("follower", "follower-within", "follower-if-due")]

    upgraded.play("13:00")
    assert states() == ["running"] * 3
    upgraded.client.rerun(run_of(upgraded, "source", "08-02").id)
    upgraded.play("13:05")
    assert states() == ["finished"] * 3


def test_new_waiters_find_the_stored_successes(upgraded):
    client = upgraded.client
    ids = [
        client.submit(jobnet, business_date=day).id
        for jobnet in ("follower", "follower-if-due")
        for day in ("2027-07-31", "2027-08-01")
    ]
    client.cancel(run_of(upgraded, "follower-within", "08-02").id)
    upgraded.play("12:01")
    within = client.submit("follower-within")
    upgraded.play("12:05")
    assert [client.show(each).state for each in ids] == ["finished"] * 4
    assert {name: job.state for name, job in client.show(within.id).jobs.items()} == {
        "recent": "pending",
        "older": "finished",
    }


def test_overrides_act(upgraded, orders):
    client, days = upgraded.client, ["07-31", "08-01", "08-02"]
    for day in days:
        client.submit("follower-of-overridden", business_date=f"2027-{day}")
    upgraded.play("20:05")
    assert [run_of(upgraded, "follower-of-overridden", day).state for day in days] == ["error", "finished", "error"]
    assert run_of(upgraded, "overridden", "08-02").reason == "operator"

    upgraded.play("2027-08-04 21:00")
    held = run_of(upgraded, "overridden", "08-04")
    assert held.jobs["report"].state == "held"
    client.release(held.id, "report")
    upgraded.play("2027-08-05 21:00")
    assert upgraded.times("overridden") == ["31 20:00", "02 01:00", "02 20:00", "04 01:00", "04 20:00", "05 20:00"]
    assert ran(orders, "overridden") == [*whole("08-03", "08-04"), "08-05 report"]


def test_windows_pauses_and_schedules_hold(upgraded):
    client = upgraded.client
    upgraded.play("2027-08-04 07:00")
    assert client.runs("paused") == []
    client.resume("paused")
    client.resume("scheduled", trigger="b")
    upgraded.play("2027-08-04 20:00")

    assert upgraded.times("paused") == ["04 15:00"]
    assert [f"{run.started_at:%d %H:%M}" for run in client.runs("maintained")] == ["04 19:00", "02 18:00"]
    fired = sorted((run.params["customer"], f"{run.scheduled_at:%d %H:%M}") for run in client.runs("scheduled"))
    assert fired == [
        *(("a", f"0{day} 08:00") for day in (2, 3, 4)),
        ("b", "04 08:00"),
        ("c", "01 12:00"),
        ("c", "02 08:00"),
    ]


def test_delayed_runs_start_when_due(upgraded, orders):
    client = upgraded.client
    client.submit("delayed", {"n": "last"}, at="2027-08-02 17:00", debounce="burst")
    upgraded.play("18:00")
    assert {run.params["n"]: run.reason or f"{run.started_at:%H:%M}" for run in client.runs("delayed")} == {
        "plain": "15:00",
        "debounced": "coalesced",
        "last": "17:00",
    }
    assert ran(orders, "once") == whole("07-25")


def test_a_known_file_does_not_fire_again(upgraded):
    upgraded.play("12:01")
    files = [("/in/old.csv", "10:1", upgraded.instant("2027-07-31 12:00")), ("/in/new.csv", "10:2", upgraded.now)]
    upgraded._node.report(encode(Listing("a", "/in/*.csv", files)))
    upgraded.play("12:05")
    assert [run.params["file"] for run in upgraded.client.runs("files")] == ["/in/new.csv", "/in/old.csv"]


def test_open_deadlines_are_judged_and_judged_ones_stay(upgraded):
    upgraded.client.rerun(run_of(upgraded, "opening", "08-02").id)
    upgraded.client.rerun(run_of(upgraded, "opening", "08-01").id)
    upgraded.play("2027-08-03 15:00")

    def judged(jobnet):
        return [each.state for each in upgraded.client.deadlines(jobnet, since="2027-07-29", until="2027-08-03 15:00")]

    assert judged("opening") == ["met", "missed", "met", "met"]
    assert judged("closing") == ["met", "met", "missed", "met"]


def test_the_fan_out_finishes_with_no_item_run_twice(upgraded, orders):
    upgraded.play("12:30")
    run = upgraded.client.show(run_of(upgraded, "fanned", "08-02").id)
    assert (run.state, run.jobs["load"].items) == ("finished", {"finished": 8})
    assert [run.jobs[f"load/{number}"].attempts for number in range(8)] == [1] * 8
    assert ran(orders, "fanned") == ["08-02 load/6", "08-02 load/7", "08-02 total"]
    [total] = [order for order in orders if order.job == "total"]
    assert total.params["load"] == [{"loaded": each} for each in "abcdefgh"]


def test_the_backfill_and_the_held_job_go_on(upgraded, orders):
    client = upgraded.client
    client.release(run_of(upgraded, "held", "08-02").id, "approve")
    upgraded.play("12:45")
    assert ran(orders, "held") == ["08-02 approve"]
    assert ran(orders, "backfilled") == ["07-27 post"]
    assert [run.state for run in client.runs("backfilled")] == ["finished"] * 3
    assert client.backfill("backfilled", "2027-07-25", "2027-07-28").runs == []


def test_the_session_and_its_token_still_sign_in(upgraded):
    def statuses():
        transport = httpx.ASGITransport(create_app(upgraded.client.acting("default")))
        web = httpx.AsyncClient(transport=transport, base_url="http://localhost")
        page = web.get("/t/default/audit", headers={"Cookie": "jobnet_session=session-32"})
        route = web.get("/api/v1/tenants/default/runs", headers={"Authorization": "Bearer jobnet_admin-32"})
        return asyncio.run(page).status_code, asyncio.run(route).status_code

    assert statuses() == (200, 200)
    [token] = upgraded.client.token_list()
    upgraded.client.token_revoke(token.id)
    assert statuses() == (303, 401)


def test_a_failure_that_awaits_its_recovered_alert_is_kept(released):
    with released.write() as connection:
        connection.exec_driver_sql("INSERT INTO jobnet_failing VALUES ('acme', 'post', 7)")
    schema.prepare(released, upgrade=True)
    with released.read() as connection:
        assert ("acme", "post", "", 7) in connection.execute(tables.failing.select()).all()


def test_those_who_set_a_schedule_are_involved_in_its_runs(upgraded):
    [(who,)] = upgraded.sql("SELECT DISTINCT who FROM jobnet_commands WHERE action = 'schedule set'")
    upgraded.play("2027-08-03 09:00")
    made = upgraded.sql(
        "SELECT DISTINCT involved FROM jobnet_runs WHERE trigger = 'a' AND business_date = '2027-08-03'"
    )
    assert [people_in(involved) for (involved,) in made] == [[Person(who)]]
