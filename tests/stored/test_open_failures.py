"""A failure stays on the Overview until it is settled, however old it is."""

from jobnet.client.implementations import open_failures
from jobnet.web.console import listing
from tests.stored.test_many_reruns import BILL, fail, succeed


def overview(rig):
    with rig.database.read() as connection:
        return listing.Listing(rig.client.context, connection).group("error")


def shown(rig):
    return {line.id for line in overview(rig).lines}


def later(rig, days=2):
    rig.jump_by(days * 86400)
    rig.take_over()


def test_it_stays_until_it_is_made_good_waived_or_done(rig):
    rig.apply(BILL % "")
    made_good, waived, done = fail(rig, 1, 2, 3)
    later(rig, 400)
    assert shown(rig) == {made_good, waived, done}
    succeed(rig, 1)
    rig.client.waive(waived)
    rig.client.done(done)
    rig.one_pass()
    assert shown(rig) == set()


def test_a_settled_run_that_fails_again_is_open_again(rig):
    rig.apply("net: {jobs: {a: {run: 1s error}}}")
    run = rig.client.submit("net").id
    rig.play("08:01")
    rig.client.done(run)
    rig.play("2027-08-04 08:00")
    rig.client.prune_audit("1h")
    assert shown(rig) == set()
    rig.client.rerun(run)
    rig.play("2027-08-06 09:00")
    assert shown(rig) == {run}


def test_a_failure_that_a_skip_has_waived_is_open_once_that_is_cleared(rig):
    rig.apply("net: {triggers: {t: {events: {any: {signal: go}}}}, jobs: {a: {run: 1s error}}}")
    run = rig.client.submit("net").id
    rig.play("2027-08-04 08:00")
    rig.client.override("net", "2027-08-02", skip=True)
    rig.play("2027-08-04 08:01")
    assert shown(rig) == set()
    rig.client.override("net", "2027-08-02", clear=True)
    rig.play("2027-08-04 08:02")
    assert shown(rig) == {run}


def test_newer_settled_failures_hide_no_open_one(rig, monkeypatch):
    monkeypatch.setattr(open_failures, "SEARCHES_IN_VAIN", 1)
    monkeypatch.setattr(listing, "RUNS_LOOKED_AT", 5)
    monkeypatch.setattr(listing, "LINES_IN_A_GROUP", 3)
    rig.apply(BILL % "")
    succeed(rig, 1)
    old = fail(rig, 1, 2)
    later(rig)
    fail(rig, *range(10, 18))
    rig.apply(BILL % "description: mended")
    succeed(rig, *range(10, 18))
    rig.client.waive(*fail(rig, 2))
    lines = overview(rig).lines
    assert [line.id in old for line in lines] == [not line.settled for line in lines] == [True, True, False]


def test_many_are_judged_at_once_as_they_are_one_by_one(rig, monkeypatch):
    rig.apply(BILL % "business_dates: once, lock: '{customer}'")
    first, _ = fail(rig, 1, 2, business_date="2027-08-01")
    succeed(rig, 1)
    succeed(rig, 2, business_date="2027-08-01")
    monkeypatch.setattr(open_failures, "_search_in_turn", lambda *_: None)
    later(rig)
    assert shown(rig) == {first}
    succeed(rig, 1, business_date="2027-08-01")
    assert shown(rig) == set()


def test_open_failures_take_turns_to_find_a_success_of_long_ago(rig, monkeypatch):
    monkeypatch.setattr(open_failures, "SEARCHES_IN_VAIN", 1)
    monkeypatch.setattr(open_failures, "REST", 0)
    rig.apply(BILL % "")
    _, other = fail(rig, 1, 2)
    (second,) = fail(rig, 1)
    later(rig)
    assert overview(rig).count == 3
    rig.client.mark(second, "a", "finished")
    rig.one_pass()
    overview(rig)
    assert shown(rig) == {other}
