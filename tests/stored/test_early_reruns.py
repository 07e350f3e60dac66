"""A rerun starts no run before its time."""

import pytest

from jobnet import Refused
from jobnet.web.console.reruns import question_before_rerun

PAY = "{pay: {business_dates: %s, triggers: {t: {cron: '0 12 * * *'}}, jobs: {a: {run: %s}}}}"


def cancelled(rig, **options):
    run = rig.client.submit("pay", delay="3h", **options)
    rig.client.cancel(run.id)
    rig.play("08:01")
    assert rig.client.show(run.id).state == "cancelled"
    return run.id


@pytest.mark.parametrize("many", [False, True])
def test_a_cancelled_delayed_run_waits_for_its_time_again(rig, many):
    rig.apply(PAY % ("any", "1m"))
    run = cancelled(rig)
    rig.client.rerun_many(state="cancelled") if many else rig.client.rerun(run)
    rig.play("09:00")
    rig.take_over()
    rig.play("10:59")
    shown = rig.client.show(run)
    assert (shown.state, shown.reason, shown.ended_at) == ("waiting", "not_due", None)
    assert "2027-08-02 11:00:00 CEST" in shown.detail
    rig.play("11:05")
    shown = rig.client.show(run)
    assert (shown.state, f"{shown.started_at:%H:%M}") == ("finished", "11:00")


def test_once_its_time_has_passed_it_starts_at_once(rig):
    rig.apply(PAY % ("any", "1m"))
    run = cancelled(rig)
    rig.play("11:30")
    rig.client.rerun(run)
    rig.play("11:35")
    assert f"{rig.client.show(run).started_at:%H:%M}" == "11:30"


@pytest.mark.parametrize(("again", "state"), [(False, "skipped"), (True, "finished")])
def test_it_asks_for_its_date_when_it_is_due(rig, again, state):
    rig.apply(PAY % ("once", "1m"))
    run = cancelled(rig)
    rig.client.rerun(run, again=again)
    rig.play("08:02")
    rig.client.submit("pay")
    rig.play("11:05")
    assert rig.client.show(run).state == state


def test_it_takes_the_version_that_is_current_then(rig):
    rig.apply(PAY % ("any", "1m"))
    run = cancelled(rig)
    rig.apply(PAY % ("any", "2m"))
    with pytest.raises(Refused, match="not yet due"):
        rig.client.rerun(run, same_version=True)
    rig.client.rerun(run)
    rig.play("08:02")
    rig.apply(PAY % ("any", "3m"))
    rig.play("11:05")
    assert f"{rig.client.show(run).ended_at:%H:%M}" == "11:03"


def test_a_moved_firing_keeps_its_new_time_and_its_date(rig):
    rig.apply(PAY % ("once", "1m"))
    rig.client.pause("pay", until="2027-08-02 13:00", catch_up=True)
    rig.play("12:10")
    rig.client.override("pay", "2027-08-02", move="18:00")
    rig.play("12:11")
    [run] = rig.client.runs()
    rig.client.cancel(run.id)
    rig.play("12:12")
    rig.client.rerun(run.id)
    rig.play("14:00")
    with pytest.raises(Refused, match="once"):
        rig.client.submit("pay")
    rig.play("18:05")
    assert [(each.state, f"{each.started_at:%H:%M}") for each in rig.client.runs()] == [("finished", "18:00")]


def test_the_console_first_tells_its_time_and_the_deadline_that_it_breaks(rig):
    rig.apply("{pay: {deadline: '13:30', triggers: {t: {cron: '0 12 * * *'}}, jobs: {a: {run: 1h}}}}")
    rig.client.submit("pay", business_date="2027-08-01")
    rig.play("09:01")
    run = rig.client.submit("pay", at="2027-08-02 11:45", business_date="2027-07-30")
    rig.client.cancel(run.id)
    rig.play("09:02")
    told = question_before_rerun(rig.client, {"run_id": run.id}).sentence
    assert told.startswith("It waits until 2027-08-02 11:45:00 CEST, in 2h43m. It breaks 1 deadline: pay is due by")
    assert rig.client.show(run.id).state == "cancelled"
