"""Which runs a backfill makes, and why it leaves out the rest."""

import pytest

from jobnet import BadInput
from tests.stored.test_projection import net, why


def backfill(rig, start="2027-08-02", until="2027-08-10", **options):
    done = rig.client.backfill("net", start, until, **options)
    left_out = {each.at.strftime("%d %H:%M"): each.reason for each in done.left_out}
    return [run.scheduled_at.strftime("%d %H:%M") for run in done.runs], left_out


def test_an_outage_is_left_to_the_scheduler(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.jump("2027-08-03 10:00")
    assert backfill(rig, "2027-08-01") == (["01 09:00"], {"02 09:00": "not_handled", "03 09:00": "not_handled"})
    rig.play("2027-08-03 11:00")
    assert rig.times("net") == ["01 09:00", "02 09:00", "03 09:00"]
    assert backfill(rig) == (["02 09:00"], {"03 09:00": "has_run"})
    assert backfill(rig) == ([], {"02 09:00": "has_run", "03 09:00": "has_run"})


@pytest.mark.parametrize("trigger", ["{cron: '0 9 * * *', jitter: 20h}", "{every: 1d, begins: 2027-08-02 09:00}"])
@pytest.mark.parametrize("again", [False, True])
def test_a_firing_has_one_run_whoever_makes_it(rig, trigger, again):
    rig.apply(net(trigger))
    rig.jump("09:00:01")
    assert backfill(rig, again=again) == ((["02 09:00"], {}) if again else ([], {"02 09:00": "not_handled"}))
    assert len(rig.client.forecast(until="2027-08-03 08:00")) == 1
    rig.play("2027-08-04 08:00")
    assert rig.times("net") == rig.times("net", state="finished") == ["02 09:00", "03 09:00"]


def test_a_clock_that_steps_back_does_not_repeat_a_backfilled_firing(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.client.pause("net")
    rig.play("09:05")
    assert backfill(rig)[0] == ["02 09:00"]
    rig.jump("08:55")
    rig.client.resume("net")
    rig.play("10:00")
    assert rig.times("net") == ["02 09:00"] and "set aside" not in why(rig, None)


def test_a_renamed_retimed_or_submitted_run_stands_in_for_the_nearest_firing(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.play("2027-08-03 12:00")
    rig.client.pause("net")
    rig.jump("2027-08-06 08:00")
    submitted = rig.client.submit("net", business_date="2027-08-04")
    rig.apply("net: {triggers: {other: {cron: '30 9,20 * * *'}}, jobs: {main: {run: 1m}}}")
    stood_in = dict.fromkeys(["02 09:30", "03 09:30", "04 20:30"], "stand_in")
    assert backfill(rig, dry_run=True) == (["02 20:30", "03 20:30", "04 09:30", "05 09:30", "05 20:30"], stood_in)
    assert rig.client.backfill("net", "2027-08-04", "2027-08-05", dry_run=True).left_out[0].run == submitted.id
    # The run of 09:00 is taken by 09:30, also when the period leaves that out.
    assert backfill(rig, "2027-08-02 12:00", "2027-08-03") == (["02 20:30"], {})
    assert backfill(rig, until="2027-08-03", again=True) == (["02 09:30", "02 20:30"], {})
    assert rig.times("net")[:4] == ["02 09:00", "02 09:30", "02 20:30", "02 20:30"]


def test_a_firing_that_an_edit_in_an_outage_left_to_make_stands_in(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.jump("12:00")
    rig.apply(net("{cron: '0 10 * * *'}"))
    assert backfill(rig) == ([], {"02 10:00": "not_handled"})


def test_pruning_changes_nothing_for_a_backfill(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.play("2027-08-04 10:00")
    assert rig.client.prune("1d") == 2
    assert backfill(rig, "2027-08-01") == (["01 09:00"], dict.fromkeys(("02 09:00", "03 09:00", "04 09:00"), "has_run"))
    assert "pruned" in why(rig, "2027-08-02")
    assert len(backfill(rig, again=True)[0]) == 3


def test_a_pruned_date_with_more_runs_than_its_record_holds_is_left_out(rig):
    rig.apply(net("{cron: '*/20 * * * *'}"))
    rig.play("2027-08-04 10:00")
    rig.client.prune("1h")
    made, left_out = backfill(rig, "2027-08-03", "2027-08-04")
    assert (made, len(left_out), left_out["03 12:00"]) == ([], 72, "pruned")


def test_the_runs_of_one_backfill_share_its_cap(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    backfill(rig, "2027-07-01", "2027-07-04")
    backfill(rig, "2027-07-04", "2027-07-06", max_parallel=5)
    caps = rig.sql("SELECT max_parallel, count(*) FROM jobnet_runs GROUP BY backfill, max_parallel ORDER BY 1")
    assert caps == [(2, 3), (5, 2)]


def test_why_shows_a_backfilled_run_under_its_own_date_only(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.client.acting("default", who="ops").backfill("net", "2027-07-01", "2027-07-02")
    rig.play("08:30")
    assert "and backfilled by ops" in why(rig, "2027-07-01")
    assert rig.client.why("net", "2027-07-02").runs == []


def test_bare_dates_follow_day_starts_and_an_every_grid_is_carried_back(rig):
    rig.apply(net("{every: 9h, exclude: '09:00-22:00'}"), {"day_starts": "06:00"})
    assert backfill(rig, "2027-08-01", "2027-08-02")[0] == ["01 23:00"]
    assert backfill(rig, "2027-07-31", "2027-08-01")[0] == ["01 05:00"]


def test_a_period_with_too_many_firings_is_refused(rig, monkeypatch):
    monkeypatch.setattr("jobnet.limits.RUNS_AT_ONCE", 100)
    rig.apply(net("{cron: '* * * * *'}"))
    with pytest.raises(BadInput, match="more than 100 firings"):
        backfill(rig, "2027-01-01")
