from datetime import date, datetime
from typing import Any

import pytest

from jobnet.definitions.preview import next_fire_times
from jobnet.errors import BadInput
from jobnet.timing.reasons import clause_of
from tests.timing.triggers import at, days, fires, schedule


def test_begins_is_inclusive_and_a_bare_end_date_includes_its_day() -> None:
    assert days("2027-01-01", 9, cron="@daily", begins="2027-08-01", ends="2027-08-02") == ["2027-08-01", "2027-08-02"]
    assert days("2027-01-01", 9, cron="@daily", begins="2027-08-01", ends="2027-08-02 00:00") == ["2027-08-01"]
    assert days("2027-01-01", 9, cron="@daily", enabled=False) == []


def test_repeats_lie_on_a_grid_in_real_time() -> None:
    origin = at("2027-08-02 09:03")
    plain, begun = schedule(every="10m"), schedule(every="10m", begins="2027-08-01 00:00")
    assert [firing.at for after in (0, origin) if (firing := plain.next_after(after, origin))] == [
        origin,
        at("2027-08-02 09:13"),
    ]
    assert (firing := begun.next_after(origin, origin)) and firing.at == at("2027-08-02 09:10")
    assert fires("2027-03-13 12:00", 9, every="1d", count=2) == ["2027-03-14 13:00-04:00", "2027-03-15 13:00-04:00"]


def test_adjacent_exclusions_are_one() -> None:
    trigger = schedule(every="1h", exclude=["22:00-02:00", "2:00-6:00"])
    assert trigger.excluded_until(at("2027-08-02 22:00")) == at("2027-08-03 06:00")
    assert trigger.excluded_until(at("2027-08-03 06:00")) is None
    assert trigger.next_exclusion(at("2027-08-02 21:59")) == at("2027-08-02 22:00")
    assert trigger.next_exclusion(at("2027-08-02 22:00")) == at("2027-08-03 22:00")


@pytest.mark.parametrize(
    ("keys", "success", "due"),
    [
        ({"since_success": "1h30m", "exclude": []}, "2027-03-14 01:00", "2027-03-14 03:30"),
        ({"since_success": "1 day"}, "2027-03-13 09:00", "2027-03-14 10:00"),
        ({"since_success": "1 week"}, "2027-03-13 09:00", "2027-03-20 09:00"),
        ({"since_success": "1 month"}, "2027-01-31 09:00", "2027-02-28 09:00"),
        ({"since_success": "2 Quarters"}, "2027-08-31 09:00", "2028-02-29 09:00"),
        ({"since_success": "1 year"}, "2028-02-29 09:00", "2029-02-28 09:00"),
        ({"since_success": "1 day", "time": "6:30"}, "2027-08-02 23:00", "2027-08-03 06:30"),
    ],
)
def test_when_a_period_has_passed(keys: dict[str, Any], success: str, due: str) -> None:
    assert schedule(**keys).due_after(at(success)) == at(due)


@pytest.mark.parametrize(
    ("keys", "looks"),
    [
        ({"since_success": "6 hours", "exclude": "23:00-02:00"}, ["22:00", "02:00", "03:00"]),
        ({"since_success": "60 minutes", "exclude": []}, ["21:11", "21:12", "21:13"]),
        ({"since_success": "1 day", "time": "22:30"}, ["22:30", "23:00", "22:30"]),
    ],
)
def test_looks(keys: dict[str, Any], looks: list[str]) -> None:
    assert [time[11:16] for time in fires("2027-08-02 21:10", 3, timezone="Asia/Kolkata", **keys)] == looks


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"nth_business_day": -1, "time": "22:00"}, "at 22:00 on the last open day of each month"),
        ({"cron": "0 2 * * 1-5"}, "at 02:00 on Monday to Friday"),
        ({"cron": "*/5 * * * *"}, "every 5 minutes"),
        ({"cron": "* * * * * *"}, "every second"),
        ({"cron": "*/15 9-17 * * *", "calendar": {}}, "every 15 minutes of hours 9 to 17, except on closed days"),
        ({"cron": "0 0 13 * 5"}, "at 00:00 on the 13th and on Friday"),
        ({"cron": "0 9 * 3,9 1#2"}, "at 09:00 on the 2nd Monday of March and September"),
        ({"quartz": "0 0 9 15W * ? 2027"}, "at 09:00 on the weekday nearest the 15th of each month in 2027"),
        ({"datetime": {"hours": 0, "minutes": [0, 30]}}, "at 00:00 and 00:30 every day"),
        ({"at": "2027-08-02 9:00"}, "once at 2027-08-02 09:00"),
        ({"every": "90m", "count": 3, "exclude": "22:00-06:00"}, "every 1h30m, 3 times, outside 22:00-06:00"),
        ({"since_success": "2 weeks"}, "2 weeks after the last success"),
    ],
)
def test_descriptions(keys: dict[str, Any], words: str) -> None:
    assert schedule(**keys).describe() == f"{words} (America/New_York)"


@pytest.mark.parametrize(
    ("keys", "clause"),
    [
        ({"enabled": False}, "it is disabled"),
        ({"begins": "2028-01-01"}, "begins with the business date 2028-01-01"),
        ({"ends": "2027-01-02 00:00"}, "ends at 2027-01-02 00:00:00 EST"),
        ({"calendar": {"holidays": "US"}}, "closed day (Labor Day)"),
        ({"exclude": "08:00-10:00"}, "until 2027-09-06 10:00:00 EDT"),
    ],
)
def test_why_nothing_is_due(keys: dict[str, Any], clause: str) -> None:
    trigger = schedule(cron="0 9 * * *", **keys)
    for when in (at("2027-09-06 09:00"), date(2027, 9, 6)):
        assert clause in clause_of(trigger.why_not(when), trigger.zone)


def test_a_time_that_is_merely_not_its_own_needs_no_explanation() -> None:
    assert schedule(cron="0 9 * * *").why_not(at("2027-09-06 09:01")) is None


def test_events_have_no_times() -> None:
    assert fires("2027-01-01", 1, events={"any": [{"signal": "go"}]}) == []


def test_a_preview_refuses_a_naive_time() -> None:
    with pytest.raises(BadInput, match="aware"):
        next_fire_times({"cron": "@daily"}, datetime(2027, 1, 1))
