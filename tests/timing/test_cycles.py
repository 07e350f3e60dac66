"""Cycles, late times, business months and limits on moves."""

from datetime import date, timedelta
from random import Random

import pytest

from jobnet.definitions.reader import read
from jobnet.definitions.schedules import schedule_of
from jobnet.errors import BadInput
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.reasons import clause_of
from tests.timing.triggers import at, days, fires, schedule

WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS = [date(2026, 9, 1) + timedelta(n) for n in range(800)]
FRIDAYS = {"cron": "0 9 * * fri", "cycle": "2 weeks from 2027-01-08"}
THIRD = {"nth_business_day": 3, "time": "09:00"}


@pytest.mark.parametrize(
    ("keys", "expected", "words"),
    [
        (FRIDAYS, "01-08 01-22 02-05", "at 09:00 on Friday, in every 2nd week from 2027-01-08"),
        ({"cron": "0 9 * * *", "cycle": "10 Days from 2027/1/8"}, "01-08 01-18 01-28", "at 09:00 on every 10th day"),
        ({"cron": "0 9 L * *", "cycle": "5 months from 2027-01-01"}, "01-31 06-30 11-30", "in every 5th month"),
        (THIRD | {"cycle": "5 months from 2027-01-01"}, "01-05 06-03 11-03", "3rd open day of each month, in every"),
        (THIRD | {"months": ["mar", 9]}, "03-03 09-03", "3rd open day of March and September"),
        (THIRD | {"counting": "closed"}, "01-09 02-13", "3rd closed day of each month ("),
        ({"business_day": "09:00", "cycle": "3 open days from 2027-01-08"}, "01-08 01-13 01-18", "every 3rd open day"),
        ({"cron": "0 9 * * *", "cycle": "3 closed days from 2027-01-08", "calendar": {}}, "01-09 01-17", "closed day"),
        (THIRD | {"months": 8, "calendar": {"month_starts": 16}}, "08-18", "of August, which starts on the 16th ("),
        (
            THIRD | {"months": 8, "calendar": {"month_starts": "Monday#2", "month_named_for": "end"}},
            "07-14",
            "starts on the 2nd Monday of the month before",
        ),
        (
            THIRD | {"counting": "all", "if_closed": "run", "calendar": {"month_starts": 31}},
            "01-02 02-02 03-02",
            "3rd day",
        ),
        ({"at": "2027-08-06", "time": "25:00", "calendar": {}}, "08-07", "at 25:00 on 2027-08-06, except on closed"),
    ],
)
def test_the_days_and_their_words(keys, expected, words):
    expected = [f"2027-{day}" for day in expected.split()]
    assert days("2027-01-01", len(expected), **keys) == expected
    assert words in schedule(**keys).describe()


def test_a_late_time_goes_through_a_clock_change_once():
    keys = {"cron": "0 0 * * sat", "time": ["25:30", "26:30"]}
    assert fires("2027-03-13", 2, **keys) == ["2027-03-14 01:30-05:00", "2027-03-14 03:00-04:00"]
    assert fires("2027-11-06", 2, **keys) == ["2027-11-07 01:30-04:00", "2027-11-07 02:30-05:00"]


@pytest.mark.parametrize(
    ("keys", "when", "clause"),
    [
        (FRIDAYS, "2027-01-15 09:00", "2027-01-15 is not in its cycle of 2 weeks from 2027-01-08"),
        (
            {"cron": "0 0 2 * *", "time": "25:00", "calendar": {}, "if_closed": "next", "if_closed_within": "1d"},
            "2027-01-03 01:00",
            "the firing of 2027-01-02 is dropped, since a move to 2027-01-04 is beyond if_closed_within: 1d",
        ),
        (
            {"at": "2027-01-08 09:00", "calendar": {}, "shift": 1, "shift_within": "2d"},
            "2027-01-08 09:00",
            "the firing of 2027-01-08 is dropped, since a move to 2027-01-11 is beyond shift_within: 2d",
        ),
    ],
)
def test_why_nothing_is_due(keys, when, clause):
    trigger = schedule(**keys)
    assert clause_of(trigger.why_not(at(when)), trigger.zone) == clause
    dropped = [time for day in DAYS[122:135] for time, _ in trigger.dropped_on(day)]
    assert dropped == [at(when)] * ("dropped" in clause)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (FRIDAYS | {"cycle": "2 weeks"}, "write it like 2 weeks from"),
        (FRIDAYS | {"cycle": "0 days from 2027-01-08"}, "from 1 to 999"),
        (FRIDAYS | {"cycle": "14 days from 2027-01-07"}, "would never fire"),
        (FRIDAYS | {"cycle": "2 open days from 2027-01-07"}, "needs a calendar"),
        (FRIDAYS | {"time": "25:00"}, "write 0 for its minute and hour"),
        (FRIDAYS | {"calendar": {}, "if_closed_within": "2d"}, "needs if_closed: previous or next"),
        (FRIDAYS | {"calendar": {}, "shift_within": "2d"}, "needs a shift"),
        (FRIDAYS | {"calendar": {}, "shift": 1, "shift_within": "36h"}, "whole days"),
        ({"datetime": {"hours": 1}, "time": "25:00"}, "no hours or minutes"),
        ({"at": "2027-01-08 09:00", "time": "25:00"}, "dates alone"),
        (THIRD | {"counting": "closed", "if_closed": "skip"}, "would never fire"),
        (THIRD | {"cycle": "2 closed days from 2027-01-07"}, "both open and closed"),
        (THIRD | {"calendar": {"month_starts": "mon#5"}}, "mon#1 to mon#4"),
        ({"every": "1d", "cycle": "2 days from 2027-01-07"}, "does not go with every"),
    ],
)
def test_mistakes(keys, message):
    with pytest.raises(BadInput, match=message):
        schedule(**keys)


def test_defaults_do_not_change_the_days_or_times_that_a_kind_gives_by_itself():
    defaults = {"trigger": {"time": "06:00", "calendar": {}, "if_closed": "next", "shift": 1}}
    triggers = {"cron": {"cron": "0 9 * * *"}, "nth": {"nth_business_day": 1}}
    document = {"defaults": defaults, "jobnets": {"net": {"triggers": triggers, "jobs": {"main": {"run": "true"}}}}}
    found = read([document]).jobnets["default", "net"]["triggers"]
    assert found["cron"].keys() == {"cron", "calendar", "if_closed", "shift"}
    assert found["nth"].keys() == {"nth_business_day", "time", "calendar"}


def test_open_days_are_not_counted_through_years_that_the_calendar_does_not_know():
    with pytest.raises(CalendarExhausted, match="count it from one of its later days"):
        days("2027-02-01", 1, business_day="09:00", cycle="3 open days from 2026-12-01", calendar={"years": 2027})


def test_a_business_month_that_ends_in_an_unknown_year_has_its_first_days():
    assert days("2027-12-01", 1, **THIRD, calendar={"years": 2027, "month_starts": 16}) == ["2027-12-20"]


def draw(random):
    """Returns a trigger's keys and, for each of `DAYS`, whether it is open and whether the trigger means it."""
    closed, starts, is_for_end = (
        set(random.sample(DAYS, 90)),
        random.choice([1, 16, 31, "wed#2"]),
        random.random() < 0.5,
    )
    calendar = {"closed": sorted(map(str, closed)), "month_starts": starts}
    calendar |= {"month_named_for": "end"} if is_for_end else {}
    is_open = {day: day.weekday() < 5 and day not in closed for day in DAYS}
    keys, month = {"calendar": calendar, "time": [random.choice(["09:00", "24:00", "47:59"])]}, {}
    if random.random() < 0.5:
        field = random.choice(["*", "*", "15", "L"])
        keys["cron"], month = f"0 0 {field} * *", {day: day.year * 12 + day.month - 1 for day in DAYS}
        meant = [day for day in DAYS if field in ("*", str(day.day), "L" * ((day + timedelta(1)).day == 1))]
    else:
        index = 0
        for day in DAYS:
            is_last = starts == 31 and (day + timedelta(1)).day == 1
            if is_last or day.day == starts or (starts == "wed#2" and day.weekday() == 2 and 8 <= day.day <= 14):
                index = day.year * 12 + day.month - 1 + (is_for_end and starts != 1)
            month[day] = index
        counting, months = random.choice(["open", "closed", "all", "fri"]), sorted(random.sample(range(1, 13), 9))
        keys |= {"nth_business_day": random.sample([1, 3, 5, 22, -1, -2], 2), "counting": counting, "months": months}
        among = {}
        for day in DAYS:
            if counting in ("all", WEEKDAYS[day.weekday()], "open" if is_open[day] else "closed"):
                among.setdefault(month[day], []).append(day)
        chosen = (days for index, days in among.items() if index % 12 + 1 in months)
        meant = [days[n - (n > 0)] for days in chosen for n in keys["nth_business_day"] if abs(n) <= len(days)]
    units = ["day", "week", "month", "year", *["open day", "closed day"] * ("cron" in keys), None]
    if unit := random.choice(units):
        length, first = random.choice([1, 2, 3, 5]), random.choice(DAYS[40:200])
        keys["cycle"] = f"{length} {unit}s from {first}"
        counted = [day for day in DAYS if day >= first and is_open[day] == (unit == "open day")]
        passed = {
            "day": lambda day: (day - first).days,
            "week": lambda day: (day - first).days // 7,
            "month": lambda day: month[day] - month[first],
            "year": lambda day: month[day] // 12 - month[first] // 12,
        }.get(unit, {day: n for n, day in enumerate(counted)}.get)
        meant = [day for day in meant if day >= first and passed(day) is not None and passed(day) % length == 0]
    keys["if_closed"] = random.choice(["previous", "next", "run", *["skip"] * ("closed" not in (unit or "")[:6])])
    keys |= {"if_closed": "run"} if keys.get("counting") == "closed" and keys["if_closed"] == "skip" else {}
    keys["shift"] = random.choice([0, 0, -2, 1, 3])
    keys |= {key: random.choice(["1d", "2d", "4d"]) for key in random.sample(["if_closed_within", "shift_within"], 1)}
    return keys | {"ends": "2028-08-31"}, is_open, meant


def landing(keys, is_open, day):
    def walk(day, count, limit):
        near = (day + timedelta(n if count > 0 else -n) for n in range(1, int(keys.get(limit, "20d")[:-1]) + 1))
        return next(iter([each for each in near if is_open[each]][abs(count) - 1 :]), None)

    if not is_open[day] and keys["if_closed"] != "run":
        way = {"next": 1, "previous": -1}.get(keys["if_closed"])
        day = way and walk(day, way, "if_closed_within")
    return walk(day, keys["shift"], "shift_within") if day and keys["shift"] else day


def test_firings_are_those_of_a_walk_over_the_days():
    first, last, compared = DAYS[70], DAYS[-70], 0
    for seed in range(80):
        random = Random(seed)
        keys, is_open, meant = draw(random)
        landings = {landing(keys, is_open, day) for day in meant if DAYS[45] < day < DAYS[-45]}
        expected = sorted(day for day in landings if day and first <= day <= last)
        trigger, told = schedule_of(keys, "Europe/Paris", random.choice([None, "06:00"]))[0], (seed, keys)
        found = [day for _, day in trigger.between(at(f"{DAYS[60]}"), at(f"{DAYS[-60]}")) if first <= day <= last]
        assert found == expected, told
        for day in random.sample(DAYS[70:-70], 8):
            assert [each.business_date for each in trigger.on(day)] == [day] * (day in expected), told
        compared += bool(expected)
    assert compared > 60
