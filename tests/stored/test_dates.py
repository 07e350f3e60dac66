"""Business dates, backfills, keyed locks, rates and delays, across takeovers, edits and pruning."""

import pytest

from jobnet import Refused


def nightly(mode, job="1m", cron="0 22 * * *"):
    return f"a: {{business_dates: {mode}, triggers: {{t: {{cron: '{cron}'}}}}, jobs: {{main: {{run: {job}}}}}}}"


def told(rig, jobnet="a"):
    return [
        " ".join(filter(None, (f"{run.business_date:%d}", run.state, run.reason))) for run in rig.client.runs(jobnet)
    ][::-1]


def test_a_dates_success_outlives_its_run(rig):
    rig.apply(nightly("once"))
    rig.play("2027-08-05 09:00")
    assert rig.client.prune("1h") == 2
    with pytest.raises(Refused, match="2027-08-02 has succeeded"):
        rig.client.submit("a", business_date="2027-08-02")


def test_a_failure_that_later_dates_wait_for_is_pruned_only_once_it_is_waived(rig):
    rig.apply(nightly("in_order", "1m error"))
    rig.play("2027-08-03 09:00")
    assert rig.client.prune("1h") == 0
    rig.take_over()
    rig.play("2027-08-04 09:00")
    rig.take_over()
    rig.play("2027-08-04 10:00")
    assert told(rig) == ["02 error", "03 waiting previous"]
    rig.client.waive("a", date="2027-08-02")
    rig.play("2027-08-04 12:00")
    assert rig.client.prune("1h") == 1
    assert told(rig) == ["03 error"]


def test_once_respects_a_success_from_before_it_was_set(rig):
    rig.apply(nightly("any", cron="0 9,10 * * *"))
    rig.play("09:30")
    rig.apply(nightly("once", cron="0 9,10 * * *"))
    with pytest.raises(Refused):
        rig.client.submit("a")
    rig.play("11:00")
    assert told(rig) == ["02 finished", "02 skipped done"]


@pytest.mark.parametrize("before", ["any", "once"])
def test_dates_from_before_in_order_was_set_do_not_count(rig, before):
    rig.apply(nightly(before, "1m error"))
    rig.play("2027-08-03 09:00")
    rig.client.pause("a")
    rig.play("2027-08-04 09:00")
    rig.client.resume("a")
    rig.apply(nightly("in_order"))
    rig.play("2027-08-05 09:00")
    assert told(rig) == ["02 error", "04 finished"]


def test_a_day_that_an_edit_adds_to_the_schedule_was_not_due_before(rig):
    rig.apply(nightly("in_order", cron="0 22 * * 1,4"))
    rig.play("2027-08-05 09:00")
    rig.apply(nightly("in_order"))
    rig.play("2027-08-06 09:00")
    assert told(rig) == ["02 finished", "05 finished"]


def test_taking_in_order_away_lets_the_waiting_dates_go(rig):
    rig.apply(nightly("in_order", "1m error"))
    rig.play("2027-08-04 09:00")
    rig.apply(nightly("any"))
    rig.play("2027-08-04 10:00")
    assert told(rig) == ["02 error", "03 error"]


def test_runs_that_come_after_in_order_is_taken_away_go_by_time_again(rig):
    rig.apply(nightly("in_order", "1h"))
    rig.client.submit("a")
    rig.play("08:10")
    rig.apply(nightly("any", "1h"))
    first = rig.client.submit("a", business_date="2027-08-02")
    rig.play("08:20")
    second = rig.client.submit("a", business_date="2027-07-30")
    rig.play("12:00")
    assert [f"{rig.client.show(run.id).started_at:%H:%M}" for run in (first, second)] == ["09:00", "10:00"]


def test_a_repeated_key_is_no_second_submission_and_a_batch_may_not_repeat_a_date(rig):
    rig.apply(nightly("once"))
    with pytest.raises(Refused):
        rig.client.submit_many("a", [{}, {}])
    assert rig.client.submit("a", key="k").id == rig.client.submit("a", key="k").id
    with pytest.raises(Refused, match="is waiting or active"):
        rig.client.submit("a")


def test_a_delayed_run_takes_no_date_until_it_is_due(rig):
    rig.apply(nightly("once"))
    rig.client.submit("a", at="2027-08-02 23:00")
    rig.play("23:30")
    assert told(rig) == ["02 finished", "02 skipped done"]


def test_a_backfill_gives_way_and_keeps_to_its_cap(rig):
    rig.flags = {"jobnets": 3}
    rig.apply("""
        a: {overlap: allow, triggers: {t: {cron: '0 1 * * *'}}, jobs: {main: {run: 1h}}}
        b: {overlap: allow, jobs: {main: {run: 1h}}}""")
    rig.client.backfill("a", "2027-07-20", "2027-07-26", max_parallel=2)
    rig.play("08:30")
    assert [each.split()[1] for each in told(rig)] == ["running"] * 2 + ["waiting"] * 4
    rig.client.submit_many("b", [{}] * 3)
    rig.play("09:10")
    assert told(rig, "b") == ["02 running"] * 3 and not rig.client.runs("a", state="running")


@pytest.mark.parametrize("backfilled", ["a", "b"])
def test_a_firings_deadline_stands_still_while_a_backfill_has_its_lock_or_slot(rig, backfilled):
    rig.flags = {"jobnets": 1}
    rig.apply("""
        a: {triggers: {t: {business_day: '08:30'}}, jobs: {main: {run: 1h}}}
        b: {triggers: {t: {business_day: '07:00'}}, jobs: {main: {run: 1h}}}""")
    rig.client.backfill(backfilled, "2027-07-20", "2027-07-23")
    rig.play("08:45")
    rig.take_over()
    rig.play("09:30")
    live = rig.client.runs("a")[0]
    assert (live.state, f"{live.scheduled_at:%d %H:%M}", f"{live.started_at:%H:%M}") == ("running", "02 08:30", "09:00")


def test_the_deadline_runs_on_once_other_work_has_the_slot(rig):
    rig.flags = {"jobnets": 1}
    rig.apply("""
        a: {triggers: {t: {business_day: '08:30'}}, jobs: {main: {run: 1h}}}
        b: {triggers: {t: {business_day: '07:00'}}, jobs: {main: {run: 1h}}}
        c: {priority: 1, jobs: {main: {run: 1h}}}""")
    rig.client.backfill("b", "2027-07-20", "2027-07-21")
    rig.play("08:45")
    rig.client.submit("c")
    rig.play("09:30")
    live = rig.client.runs("a")[0]
    assert (live.state, live.reason, f"{live.ended_at:%H:%M}") == ("missed", "no_slot", "09:01")


def test_runs_from_before_and_after_a_change_of_lock_do_not_overlap(rig):
    rig.apply("a: {params: {c: x}, jobs: {main: {run: 1h}}}")
    rig.client.submit("a")
    rig.play("08:10")
    rig.apply("a: {lock: '{c}', params: {c: x}, jobs: {main: {run: 1h}}}")
    rig.client.submit_many("a", [{"c": "x"}, {"c": "y"}, {"c": "y"}])
    rig.play("09:10")
    rig.take_over()
    rig.play("09:20")
    runs = rig.client.runs("a")[::-1]
    assert [run.started_at and f"{run.started_at:%H:%M}" for run in runs] == ["08:00", "09:00", "09:00", None]
    assert "holds the lock of a (c=y)" in runs[-1].detail


def test_a_rate_and_a_delay_outlast_a_takeover(rig):
    rig.apply("a: {overlap: allow, jobs: {main: {run: 1s, uses: crm}}}", {"resources": {"crm": "2/h"}})
    runs = [*rig.client.submit_many("a", [{}] * 3), rig.client.submit("a", delay="90m")]
    rig.play("08:30")
    rig.take_over()
    for time in ("09:00", "09:30", "10:00"):
        rig.play(time)
    starts = [f"{rig.client.show(run.id).jobs['main'].started_at:%H:%M}" for run in runs]
    assert starts == ["08:00", "08:00", "09:00", "09:30"]


def test_the_leader_holds_no_delayed_run_and_a_forecast_shows_it(rig):
    rig.apply("a: {jobs: {main: {run: 1m}}}")
    rig.client.submit_many("a", [{}] * 2, delay="3h")
    rig.play("08:10")
    assert not rig.leader.engine.has_waiting(("default", "a", ""))
    assert told(rig) == ["02 waiting not_due"] * 2
    assert [f"{run.started_at:%H:%M}" for run in rig.client.forecast("a")] == ["11:00", "11:01"]
