"""`done`: a success that came about elsewhere."""

import pytest

from jobnet import BadInput, NotFound, Refused
from tests.stored.test_dates import nightly, told

FOLLOWER = "\nb: {triggers: {t: {events: {any: {jobnet: a}}}}, jobs: {main: {run: 1m}}}"


def test_it_takes_the_date_and_makes_no_run(rig):
    rig.apply(nightly("once") + FOLLOWER)
    rig.client.done("a", date="2027-08-02")
    rig.play("23:00")
    assert (told(rig), told(rig, "b")) == (["02 skipped done"], [])
    with pytest.raises(Refused, match="2027-08-02 was done elsewhere"):
        rig.client.submit("a")
    assert [each.reason for each in rig.client.backfill("a", "2027-08-02", "2027-08-03").left_out] == ["done"]
    assert "done elsewhere at 2027-08-02 08:00" in " ".join(rig.client.why("a", "2027-08-02").sentences)


def test_it_fires_followers_only_with_cascade_and_only_once(rig):
    rig.apply(nightly("any") + FOLLOWER)
    for _ in range(2):
        rig.client.done("a", date="2027-08-01", cascade=True)
        rig.play("09:00")
    assert told(rig, "b") == ["01 finished"]


def test_a_failed_run_is_made_good_and_later_dates_go_on(rig):
    rig.apply(nightly("in_order", "1m error"))
    rig.play("2027-08-03 23:00")
    failed = rig.client.runs("a", state="error")[0]
    rig.client.done(failed.id, comment="By hand")
    rig.play("2027-08-03 23:30")
    assert told(rig) == ["02 error", "03 error"]
    assert [each.action for each in rig.client.show(failed.id).commands] == ["done"]
    with pytest.raises(Refused, match="done elsewhere"):
        rig.client.rerun(failed.id)


@pytest.mark.parametrize(("mode", "other"), [("once", "skipped"), ("any", "waiting")])
def test_it_skips_the_run_that_it_names_and_under_once_all_that_wait(rig, mode, other):
    rig.apply(nightly(mode))
    named, second = (rig.client.submit("a", delay=f"{hours}h") for hours in (1, 2))
    rig.client.done(named.id)
    rig.play("08:30")
    assert [rig.client.show(run.id).state for run in (named, second)] == ["skipped", other]


def test_it_holds_for_one_lock_value_or_for_all(rig):
    rig.apply("a: {business_dates: once, lock: '{n}', params: {n: 0}, jobs: {main: {run: 1m}}}")
    rig.client.done("a", date="2027-08-02", params={"n": 1})
    rig.client.done("a", date="2027-08-01")
    rig.play("08:30")
    rig.client.submit("a", {"n": 2})
    for value, day in ((1, "2027-08-02"), (2, "2027-08-01")):
        with pytest.raises(Refused, match="done elsewhere"):
            rig.client.submit("a", {"n": value}, business_date=day)


def test_of_an_hourly_jobnet_it_stands_for_the_named_run_alone(rig):
    waiter = "\nw: {triggers: {t: {cron: '5 9,10 * * *'}}, overlap: allow, jobs: {in: {wait_for: {jobnet: a}}}}"
    rig.apply(nightly("any", "1m error", "0 9,10 * * *") + waiter)
    rig.play("10:30")
    rig.client.done(rig.client.runs("a")[-1].id)
    rig.play("10:40")
    assert told(rig, "w") == ["02 finished", "02 running"]


@pytest.mark.parametrize(
    ("at", "state"), [("2027-08-02 22:59", "met"), ("2027-08-02 23:01", "missed"), (None, "missed")]
)
def test_it_turns_a_miss_into_met_if_it_was_early_enough(rig, at, state):
    rig.apply(nightly("once", "1m error").replace("jobs:", "deadline: '23:00', jobs:"))
    rig.play("2027-08-03 08:00")
    rig.client.done("a", date="2027-08-02", at=at)
    rig.play("2027-08-03 08:01")
    deadline = rig.client.deadlines("a")[0]
    assert (deadline.state, f"{deadline.expected_at:%F %R}") == (state, at or "2027-08-03 08:00")


def test_what_does_not_fit_is_refused(rig):
    rig.apply(nightly("any", "1h"))
    run = rig.client.submit("a")
    rig.play("08:30")
    with pytest.raises(Refused, match="still running"):
        rig.client.done(run.id)
    with pytest.raises(BadInput, match="still to come"):
        rig.client.done("a", date="2027-08-02", at="2027-08-02 09:00")
    with pytest.raises(BadInput, match="no time of day"):
        rig.client.done("a", date="2027-08-02", at="2027-08-02")
    with pytest.raises(NotFound, match="give the date too"):
        rig.client.done("a")
    with pytest.raises(NotFound):
        rig.client.acting("other").done("a", date="2027-08-02")


def test_why_says_that_it_has_fired_no_follower(rig):
    rig.apply(nightly("once") + FOLLOWER)
    rig.client.done("a", date="2027-08-02")
    rig.play("23:00")
    assert "unless `done` says --cascade" in " ".join(rig.client.why("b", "2027-08-02").sentences)


@pytest.mark.parametrize("mode", ["any", "once"])
def test_one_date_fires_its_followers_once_however_it_is_said(rig, mode):
    rig.apply(nightly(mode, "1m error") + FOLLOWER)
    rig.play("23:00")
    failed = rig.client.runs("a")[0]
    rig.client.done(failed.id, cascade=True)
    rig.client.done("a", date="2027-08-02", cascade=True)
    rig.apply(nightly(mode))
    rig.client.rerun(failed.id, latest=True, again=True)
    rig.play("23:30")
    assert (told(rig), told(rig, "b")) == (["02 finished"], ["02 finished"])


def test_a_date_that_runs_once_cannot_be_done_while_its_run_is_active_or_far_ahead(rig):
    rig.apply(nightly("once", "1h"))
    rig.play("22:30")
    with pytest.raises(Refused, match="still running"):
        rig.client.done("a", date="2027-08-02")
    with pytest.raises(BadInput, match="31 days ahead"):
        rig.client.done("a", date="2028-08-02")
