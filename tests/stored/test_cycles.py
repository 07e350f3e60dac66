"""Cycles, limits on moves and distinct triggers, as the stored operations see them."""

from datetime import date

import pytest

from jobnet.errors import BadInput
from jobnet.web.console.month import Month

JOBS = {"main": {"run": "10m"}}
MONTH_END = {"nth_business_day": -1, "time": "22:00", "calendar": "bank"}


def declare(rig, closed=(), calendar=None, **triggers):
    bank = {"closed": [f"2027-{day}" for day in closed], **(calendar or {})}
    jobnets = {"net": {"triggers": triggers, "jobs": JOBS}}
    return rig.client.apply({"timezone": "UTC", "calendars": {"bank": bank}, "jobnets": jobnets})


def made(rig):
    return [f"{run.business_date:%m-%d} {run.trigger}" for run in reversed(rig.client.runs("net"))]


def test_why_the_report_and_the_month_tell_of_a_dropped_firing(rig):
    declare(rig, t={"cron": "0 9 7 * *", "calendar": "bank", "if_closed": "next", "if_closed_within": "1d"})
    rig.play("2027-08-10 08:00")
    said = "the firing of 2027-08-07 is dropped, since a move to 2027-08-09 is beyond if_closed_within: 1d"
    assert made(rig) == []
    assert said in " ".join(rig.client.why("net", "2027-08-07").sentences)
    (row,) = rig.client.report("net", start="2027-08-02", until="2027-08-10").rows
    assert (row.business_date, row.state, row.reason) == (date(2027, 8, 7), "no_run", "too_far")
    assert said in row.detail
    month = Month(date(2027, 8, 1), row.scheduled_at.tzinfo, rig.now)
    with rig.database.read() as connection:
        month.fill(rig.client, connection, "net")
    assert {day.date.day: day.dropped for day in month.days.values() if day.dropped} == {7: [f"Trigger t: {said}."]}


def test_a_schedule_and_an_export_keep_the_keys(rig):
    keys = {"cron": "0 0 * * fri", "time": "25:00", "cycle": "2 weeks from 2027-08-13"}
    declare(
        rig, calendar={"month_starts": "mon#2"}, t=MONTH_END | {"counting": "closed", "months": 9, "distinct": True}
    )
    rig.client.schedule("net", "s", **keys)
    coming = [f"{each.business_date:%m-%d} {each.trigger}" for each in rig.client.next("net", count=6)]
    assert coming == ["08-13 s", "08-27 s", "09-10 s", "09-24 s", "10-08 s", "10-10 t"]
    rig.client.apply(rig.client.export())
    assert len(rig.client.history("net")) == 1
    with pytest.raises(BadInput, match="no triggers above it"):
        rig.client.schedule("net", "s", **keys, distinct=True)


def test_a_round_of_open_days_moves_with_the_calendar(rig):
    trigger = {"business_day": "22:00", "calendar": "bank", "cycle": "3 open days from 2027-08-02"}
    declare(rig, t=trigger)
    rig.play("2027-08-06 08:00")
    declare(rig, ["08-03"], t=trigger)  # The round that ran on the 5th is now the 6th's.
    rig.play("2027-08-11 08:00")
    declare(rig, t=trigger)  # The round of the 11th is now the 10th's, which is past.
    rig.play("2027-08-14 08:00")
    assert made(rig) == ["08-02 t", "08-05 t", "08-10 t", "08-13 t"]


def test_a_month_end_moves_with_the_start_of_the_business_month(rig):
    declare(rig, calendar={"month_starts": 5}, t=MONTH_END)
    rig.play("2027-08-05 08:00")
    declare(rig, calendar={"month_starts": 11}, t=MONTH_END)
    rig.play("2027-09-11 08:00")
    assert made(rig) == ["08-04 t", "09-10 t"]


def test_distinct_triggers_make_one_run_and_follow_an_edit_of_those_above(rig):
    daily = {"cron": "0 22 * * *", "distinct": True}
    declare(rig, z={"cron": "0 22 * * mon,tue,thu"}, a=daily)
    assert [each.trigger for each in rig.client.next("net")[:4]] == ["z", "z", "a", "z"]
    assert "one of trigger z's" in " ".join(rig.client.why("net", "2027-08-03", trigger="a").sentences)
    rig.play("2027-08-03 08:00")
    declare(rig, z={"cron": "0 22 * * wed"}, a=daily)
    rig.play("2027-08-05 08:00")
    assert made(rig) == ["08-02 z", "08-03 a", "08-04 z"]
    assert len(rig.client.report("net", start="2027-08-02", until="2027-08-04").rows) == 3
    assert len(rig.client.backfill("net", "2027-07-26", "2027-07-31", dry_run=True).runs) == 5


def test_the_order_of_triggers_is_an_edit(rig):
    plain = {"cron": "0 22 * * *"}
    declare(rig, a=plain | {"distinct": True}, b=plain | {"ends": "2027-08-03"})
    declare(rig, b=plain | {"ends": "2027-08-03"}, a=plain | {"distinct": True})
    rig.play("2027-08-05 08:00")
    assert made(rig) == ["08-02 b", "08-03 b", "08-04 a"]


@pytest.mark.parametrize(
    ("before", "after", "second", "expected"),
    [
        # Both have had their one run when they move, together or apart.
        (["08-31"], [], {"cron": "0 22 31 8 *", "if_closed": "previous"}, ["08-30 first"]),
        (["08-31"], [], {"cron": "0 22 1 9 *", "shift": -1}, ["08-30 first"]),
        # One that has run moves onto one that has not.
        (["08-31"], [], {"cron": "0 22 31 8 *", "if_closed": "run"}, ["08-30 first", "08-31 second"]),
        # One that has not run moves onto one that has.
        ([], ["08-31"], {"cron": "0 22 30 8 *"}, ["08-30 second"]),
        ([], ["08-31"], {"cron": "0 21 30 8 *"}, ["08-30 second", "08-30 first"]),
        # Both move into the past.
        ([], ["08-31"], {"cron": "0 22 31 8 *", "if_closed": "previous"}, ["08-30 first"]),
    ],
)
def test_a_change_of_calendar_neither_drops_nor_doubles_a_shared_firing(rig, before, after, second, expected):
    triggers = {"first": MONTH_END, "second": second | {"calendar": "bank", "distinct": True}}
    declare(rig, before, **triggers)
    rig.play("2027-08-31 08:00")
    declare(rig, after, **triggers)
    rig.play("2027-09-02 08:00")
    assert made(rig) == expected


def test_a_run_of_a_distinct_trigger_below_still_counts_when_the_holiday_is_taken_back(rig):
    triggers = {"first": MONTH_END, "second": {"cron": "0 22 30 8 *", "distinct": True}}
    declare(rig, **triggers)
    rig.play("2027-08-31 08:00")
    declare(rig, ["08-31"], **triggers)
    declare(rig, **triggers)
    rig.play("2027-09-02 08:00")
    assert made(rig) == ["08-30 second"]


def test_why_tells_of_a_dropped_firing_whose_place_another_takes(rig):
    trigger = "{cron: '0 9 * * *', calendar: {}, shift: -1, shift_within: 2d}"
    rig.apply(f"{{pay: {{triggers: {{t: {trigger}}}, jobs: {{a: {{run: 1m}}}}}}}}")
    for asked in ("2027-08-09", "2027-08-09 09:00"):
        told = " ".join(rig.client.why("pay", asked).sentences)
        assert "is due at 2027-08-09 09:00" in told and "the firing of 2027-08-09 is dropped" in told
