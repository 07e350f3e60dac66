"""Which dates are due, and what outlasts an edit or pruning, for `once`, `in_order`, waits and deadlines."""

import pytest

from jobnet import Refused
from tests.stored.test_dates import nightly, told

WAITER = "\nw: {triggers: {t: {cron: '0 23 * * *'}}, overlap: allow, jobs: {in: {wait_for: {jobnet: a, if_due: true}}}}"
LOCKED = "lock: '{n}', params: {n: 0}, "


def net(trigger=None, more="", job="1m"):
    return f"a: {{{more}{f'triggers: {{t: {trigger}}}, ' if trigger else ''}jobs: {{main: {{run: {job}}}}}}}"


def test_a_firing_from_before_the_apply_is_not_due(rig):
    rig.apply(net("{cron: '0 6 * * *'}") + WAITER)
    rig.play("23:30")
    assert told(rig, "w") == ["02 finished"]


def test_a_trigger_is_due_until_its_count_is_used_up(rig):
    rig.apply(net("{every: 1d, begins: 2027-08-02 23:30, count: 2}") + WAITER)
    rig.play("2027-08-05 00:00")
    assert [f"{run.ended_at:%R}" for run in rig.client.runs("w")] == ["23:00", "23:31", "23:31"]


@pytest.mark.parametrize("outage", [False, True])
def test_a_waiter_goes_on_when_an_edit_takes_away_its_firing(rig, outage):
    rig.apply(net("{cron: '30 23 * * *'}") + WAITER)
    rig.play("23:10")
    rig.apply(net("{cron: '30 23 1 * *'}"))
    if outage:
        rig.take_over()
    rig.play("23:11")
    assert told(rig, "w") == ["02 finished"]


def test_a_waiter_goes_on_when_the_delayed_run_that_made_its_date_due_is_cancelled(rig):
    rig.apply(net("{cron: '0 6 1 * *'}") + WAITER)
    delayed = rig.client.submit("a", at="2027-08-02 23:50")
    rig.play("23:10")
    assert told(rig, "w") == ["02 running"]
    rig.client.cancel(delayed.id)
    rig.play("23:11")
    assert told(rig, "w") == ["02 finished"]


def test_no_date_is_due_while_a_jobnet_is_deleted(rig):
    rig.apply(nightly("in_order"))
    rig.play("23:00")
    rig.client.delete("a")
    rig.play("2027-08-06 08:00")
    rig.apply(nightly("in_order"))
    rig.play("2027-08-06 23:00")
    assert told(rig) == ["02 finished", "06 finished"]


@pytest.mark.parametrize("pause", [{}, {"trigger": "s"}], ids=str)
def test_a_date_on_which_only_a_schedule_is_due_counts(rig, pause):
    rig.apply(net("{cron: '0 6 1 1 *'}", "business_dates: in_order, deadline: '23:30', ") + WAITER)
    rig.client.schedule("a", "s", cron="0 22 * * mon")
    rig.client.pause("a", **pause)
    rig.play("2027-08-03 23:10")
    rig.client.submit("a")
    rig.play("2027-08-03 23:20")
    assert (told(rig), told(rig, "w")) == (["03 waiting previous"], ["02 running", "03 finished"])
    assert rig.client.deadlines("a", since="2d")[0].state == "missed"


def test_a_schedule_makes_dates_due_for_its_own_lock_value_also_after_an_edit(rig):
    rig.apply(net(more="business_dates: in_order, params: {n: 0}, "))
    rig.client.schedule("a", "s", cron="0 22 * * *", params={"n": 1})
    rig.client.pause("a", trigger="s")
    rig.apply(net(more=f"business_dates: in_order, {LOCKED}"))
    rig.play("2027-08-03 09:00")
    runs = [rig.client.submit("a", {"n": value}) for value in (1, 2)]
    rig.play("2027-08-03 10:00")
    assert [rig.client.show(run.id).state for run in runs] == ["waiting", "finished"]


@pytest.mark.parametrize(("before", "after"), [(LOCKED, LOCKED), ("", LOCKED), (LOCKED, "")])
@pytest.mark.parametrize("pruned", [False, True])
def test_a_success_still_counts_when_once_is_set_and_the_lock_changes(rig, before, after, pruned):
    rig.apply(net("{cron: '0 9,10 * * *'}", before))
    rig.play("09:30")
    rig.client.submit("a", business_date="2027-08-01")
    rig.play("09:45")
    assert rig.client.prune("1m" if pruned else "1d") == pruned
    rig.apply(net("{cron: '0 9,10 * * *'}", f"business_dates: once, {after}"))
    rig.play("10:30")
    assert told(rig)[-1] == "02 skipped done"


def test_a_new_lock_value_waits_for_a_failure_from_before_the_lock(rig):
    rig.apply(net("{cron: '0 9 * * *'}", "business_dates: in_order, ", "1m error"))
    rig.play("10:00")
    rig.apply(net("{cron: '0 9 * * *'}", f"business_dates: in_order, {LOCKED}"))
    rig.play("2027-08-03 10:00")
    assert told(rig) == ["02 error", "03 waiting previous"]
    rig.client.rerun(rig.client.runs("a")[-1].id, latest=True)
    rig.play("2027-08-03 11:00")
    assert told(rig) == ["02 finished", "03 finished"]


def test_within_finds_a_long_run_behind_many_short_ones(rig):
    fresh = "\nw: {triggers: {t: {cron: '30 13 * * *'}}, jobs: {in: {wait_for: {jobnet: a, within: 1h}}}}"
    rig.apply(net(more="overlap: allow, ", job="5h") + fresh)
    rig.client.submit("a")
    rig.play("08:01")
    rig.apply(net(more="overlap: allow, "))
    rig.client.submit_many("a", [{}] * 60)
    rig.play("13:31")
    assert told(rig, "w") == ["02 finished"]


def test_a_waiter_finds_a_success_that_is_pruned(rig):
    rig.apply(nightly("any") + "\nw: {jobs: {in: {wait_for: {jobnet: a}}}}")
    rig.play("2027-08-05 09:00")
    assert rig.client.prune("1h") == 2
    rig.client.submit("w", business_date="2027-08-02")
    rig.play("2027-08-05 09:01")
    assert told(rig, "w") == ["02 finished"]


def test_a_run_that_is_partly_done_is_not_pruned_and_a_firing_that_cannot_mend_it_alerts(rig):
    def ledger(report):
        jobs = f"jobs: {{post: {{run: 1m}}, report: {{run: {report}, after: post}}}}"
        triggers = "triggers: {t: {cron: '0 9,10 * * *'}}"
        return f"a: {{business_dates: once, notify: {{to: ops, when: missed}}, {triggers}, {jobs}}}"

    rig.apply(ledger("1m error"))
    rig.play("09:30")
    assert rig.client.prune("1m") == 0
    rig.apply(ledger("1m"))
    rig.play("10:30")
    first = rig.client.runs("a")[-1]
    assert told(rig) == ["02 error", "02 skipped done"]
    assert [what for what, detail in rig.sql("SELECT what, detail FROM jobnet_alerts") if first.id in detail] == [
        "missed"
    ]
    with pytest.raises(Refused, match=first.id):
        rig.client.submit("a")
    assert [each.run for each in rig.client.backfill("a", "2027-08-02", "2027-08-03").left_out] == [first.id] * 2


def test_pruning_spares_the_success_that_each_lock_value_counts_from(rig):
    rig.apply(net("{since_success: 1w, params: {n: 1}}", LOCKED))
    rig.play("09:00")
    rig.client.submit("a", {"n": 2})
    rig.play("2027-08-04 09:00")
    rig.client.prune("1h")
    rig.client.submit("a", {"n": 2})
    rig.take_over()
    rig.play("2027-08-09 07:00")
    assert rig.times(
        "a",
    ) == ["02 08:00", "02 09:00", "04 09:00"]


@pytest.mark.parametrize(("mode", "rows"), [("any", 2), ("once", 6)])
def test_lock_values_have_records_of_their_own_only_where_dates_run_once(rig, mode, rows):
    rig.apply(net(more=f"business_dates: {mode}, {LOCKED}"))
    rig.client.submit_many("a", [{"n": value} for value in range(3)])
    rig.play("2027-08-09 09:00")
    rig.client.submit("a")
    rig.play("2027-08-09 10:00")
    assert rig.client.prune("1d") == 3
    assert rig.sql("SELECT count(*) FROM jobnet_dates") == [(rows,)]


HALF = "a: {business_dates: once, jobs: {post: {run: 1h}, report: {run: 1m error, after: post}}}"


def test_of_two_runs_that_are_partly_done_either_may_be_finished_but_not_beside_the_other(rig):
    rig.apply(HALF)
    first = rig.client.submit("a")
    rig.play("10:00")
    second = rig.client.submit("a", again=True)
    rig.play("10:30")
    with pytest.raises(Refused, match=f"{second.id} for 2027-08-02 is waiting or active"):
        rig.client.rerun(first.id)
    rig.play("12:00")
    rig.client.rerun(second.id)
    rig.play("13:00")
    assert rig.client.show(second.id).jobs["report"].attempts == 2


def test_each_of_many_lock_values_keeps_its_date_when_once_is_set(rig):
    rig.apply(net(more=LOCKED))
    rig.client.submit_many("a", [{"n": value} for value in range(40)])
    rig.play("12:00")
    rig.apply(net(more=f"business_dates: once, {LOCKED}"))
    with pytest.raises(Refused, match="has succeeded"):
        rig.client.submit("a", {"n": 20})
    rig.client.submit("a", {"n": 40})
    rig.play("13:00")
    assert (len(rig.client.runs("a", state="finished")), rig.client.prune("1m")) == (41, 40)
    with pytest.raises(Refused, match="or another that is pruned"):
        rig.client.submit("a", {"n": 20})


def test_a_broken_record_takes_its_own_date_and_stops_no_other(rig):
    rig.apply(nightly("once", cron="0 9,10 * * *"))
    rig.play("09:30")
    rig.sql("UPDATE jobnet_dates SET entries = '[[1'")
    rig.take_over()
    rig.play("2027-08-03 09:30")
    assert told(rig) == ["02 finished", "02 skipped done", "03 finished"]


@pytest.mark.parametrize("pause", [{}, {"trigger": "s"}], ids=str)
@pytest.mark.parametrize("deleted", [False, True])
def test_a_schedules_date_stays_due_when_it_is_retimed_or_deleted(rig, pause, deleted):
    rig.apply(net(more="business_dates: in_order, "))
    rig.client.schedule("a", "s", cron="0 22 * * *")
    rig.client.pause("a", **pause)
    rig.play("2027-08-03 09:00")
    rig.client.unschedule("a", "s") if deleted else rig.client.schedule("a", "s", cron="0 7 1 1 *")
    rig.client.submit("a")
    rig.play("2027-08-03 10:00")
    assert told(rig) == ["03 waiting previous"]


def test_without_its_lock_a_jobnet_waits_for_each_values_failure(rig):
    rig.apply(net(more=f"business_dates: in_order, {LOCKED}", job="1m error"))
    failed = rig.client.submit("a", {"n": 2})
    rig.client.done("a", date="2027-08-02", params={"n": 1})
    rig.play("2027-08-03 09:00")
    rig.apply(net(more="business_dates: in_order, "))
    rig.client.submit("a")
    rig.play("2027-08-03 10:00")
    assert told(rig) == ["02 error", "03 waiting previous"]
    rig.client.waive(failed.id)
    rig.play("2027-08-03 11:00")
    assert told(rig) == ["02 error", "03 finished"]
