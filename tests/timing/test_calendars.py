from datetime import date
from typing import Any

import pytest

from jobnet.timing.calendars import WEEKDAYS
from jobnet.timing.reasons import clause_of
from jobnet.timing.schedule import CalendarExhausted
from tests.timing.triggers import at, days, fires, schedule

BANK = {"holidays": "JP", "categories": ["bank"]}
ONE_YEAR = {"dates": {"2027-01-01": "New Year", "2027-12-24": ""}, "years": 2027}


def test_a_category_adds_to_the_public_holidays() -> None:
    calendar = schedule(business_day="9:00", calendar=BANK).calendar
    assert calendar
    assert calendar.closed_because(date(2026, 11, 23)) == "Labor Thanksgiving Day"
    assert not calendar.is_open(date(2026, 12, 31))
    assert calendar.closed_because(date(2026, 11, 22)) == "Sunday"
    assert calendar.closed_because(date(2026, 11, 24)) is None


@pytest.mark.parametrize(
    ("calendar", "after", "expected"),
    [
        ({"holidays": "xnys"}, "2027-03-25 12:00", "2027-03-29"),
        ({"holidays": "US"}, "2027-02-11 12:00", "2027-02-12"),
        ({"holidays": "us-ny"}, "2027-02-11 12:00", "2027-02-16"),
        ({"weekend": ["Friday", "SAT"]}, "2027-08-05 12:00", "2027-08-08"),
        ({"closed": "2027-08-06", "open": "2027-08-07"}, "2027-08-05 12:00", "2027-08-07"),
        ({"closed": "2027-08-06", "open": "2027-08-06"}, "2027-08-05 12:00", "2027-08-06"),
    ],
)
def test_the_next_open_day(calendar: dict[str, Any], after: str, expected: str) -> None:
    assert days(after, 1, business_day="09:00", calendar=calendar) == [expected]


def test_a_time_past_midnight_belongs_to_the_day_before() -> None:
    friday_night = schedule(business_day="25:00")
    assert friday_night.next_after(at("2027-08-07 00:30")) == (at("2027-08-07 01:00"), date(2027, 8, 6))
    assert friday_night.next_after(at("2027-08-07 01:00")) == (at("2027-08-10 01:00"), date(2027, 8, 9))
    assert (
        clause_of(friday_night.why_not(at("2027-08-09 01:00")), friday_night.zone)
        == "2027-08-08 is a closed day (Sunday)"
    )


def test_month_ends_and_starts() -> None:
    found = days("2026-12-15", 3, nth_business_day=[1, -1], time="22:00", calendar=BANK)
    assert found == ["2026-12-30", "2027-01-04", "2027-01-29"]


def test_dates_that_land_together_are_one_firing() -> None:
    found = days("2027-08-06 12:00", 2, cron="0 9 * * *", calendar={}, if_closed="next")
    assert found == ["2027-08-09", "2027-08-10"]


def test_a_moved_firing_has_the_date_that_it_lands_on() -> None:
    payroll = schedule(cron="0 9 23 * *", calendar=BANK, if_closed="previous", shift=-2)
    assert payroll.next_after(at("2026-11-01")) == (at("2026-11-18 09:00"), date(2026, 11, 18))
    assert clause_of(payroll.why_not(at("2026-11-23 09:00")), payroll.zone) == (
        "2026-11-23 is a closed day (Labor Thanksgiving Day), so the firing moves to 2026-11-18"
    )
    assert clause_of(payroll.why_not(at("2026-11-22 09:00")), payroll.zone) is None


@pytest.mark.parametrize(
    "keys",
    [
        {"business_day": "09:00"},
        {"business_day": "25:00"},
        {"nth_business_day": 1, "time": "25:00"},
        {"cron": "0 9 * * *", "if_closed": "next"},
        {"cron": "0 9 * * *", "if_closed": "previous", "shift": -1},
        {"at": ["2027-01-05 09:00", "2028-01-05 09:00"]},
    ],
)
def test_a_calendar_works_from_its_first_day_and_says_when_it_runs_out(keys: dict[str, Any]) -> None:
    trigger = schedule(calendar=ONE_YEAR, begins="2027-01-01", **keys)
    first = trigger.next_after(at("2026-06-01"))
    assert first
    assert first.at < at("2027-01-06")
    with pytest.raises(CalendarExhausted, match=r"run out of known years.*only the year 2027"):
        trigger.next_after(at("2028-01-01 12:00"))
    assert schedule(calendar=ONE_YEAR, ends="2027-12-31", **keys).next_after(at("2028-01-01 01:00")) is None


@pytest.mark.parametrize(("place", "year"), [("JP", 2100), ("IN", 2090)])
def test_built_in_holidays_run_out_too(place: str, year: int) -> None:
    with pytest.raises(CalendarExhausted, match=f"{place} are not known for {year}"):
        fires(f"{year}-06-01", 1, business_day="09:00", calendar={"holidays": place})


@pytest.mark.parametrize(
    "keys",
    [
        {"cron": "0 9 * * sat", "calendar": {}},
        {"nth_business_day": 30, "time": "09:00"},
        {"business_day": "9:00", "calendar": {"weekend": WEEKDAYS, "open": "2020-01-01"}},
        {"cron": "* * 2 * * *", "exclude": "01:00-04:00"},
        {"every": "1d", "exclude": "22:00-02:00"},
    ],
)
def test_a_trigger_that_can_never_fire_has_no_times(keys: dict[str, Any]) -> None:
    assert fires("2027-01-01", 1, **keys) == []
