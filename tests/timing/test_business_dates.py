"""`day_starts`, and periods that go by business date."""

from datetime import date, timedelta

import pytest

from jobnet.engine.timetable.due import firings_on
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import HOUR, parse_zone, to_datetime
from jobnet.timing.periods import BusinessDay
from tests.definitions.inputs import compiled
from tests.timing.triggers import ZONE, at

WEEKDAYS = {"weekend": ["sat", "sun"]}


def definition(trigger, day_starts="08:00", **keys):
    jobnet = {"triggers": {"t": trigger}, "jobs": {"main": {"run": "work"}}, **keys}
    return compiled({"timezone": ZONE, "day_starts": day_starts, "jobnets": {"net": jobnet}})


def week(jobnet, monday=date(2027, 8, 2)):
    """Each firing as `its date's weekday: its own weekday and time`."""
    return [
        f"{day:%a}: {to_datetime(instant, parse_zone(ZONE)):%a %H:%M}"
        for day in (monday + timedelta(offset) for offset in range(7))
        for instant, _ in firings_on(jobnet, day)
    ]


@pytest.mark.parametrize(
    ("trigger", "firings"),
    [
        ({"cron": "30 1 * * mon,tue"}, ["Mon: Tue 01:30", "Sun: Mon 01:30"]),
        ({"cron": "0 7,8 * * sat", "calendar": WEEKDAYS}, ["Fri: Sat 07:00"]),
        ({"cron": "0 7,8 * * mon", "calendar": WEEKDAYS, "if_closed": "next"}, ["Mon: Mon 08:00", "Mon: Tue 07:00"]),
        ({"quartz": "0 0 2 ? * MON", "calendar": WEEKDAYS, "if_closed": "previous"}, ["Fri: Sat 02:00"]),
        ({"datetime": {"days": 4, "hours": 3}, "calendar": WEEKDAYS, "shift": 1}, ["Wed: Thu 03:00"]),
        ({"at": ["2027-08-07 01:00", "2027-08-09 01:00"], "calendar": WEEKDAYS}, ["Fri: Sat 01:00"]),
        ({"every": "20h", "begins": "2027-08-03", "ends": "2027-08-03"}, ["Tue: Tue 08:00", "Tue: Wed 04:00"]),
        ({"business_day": ["26:00", "33:00"], "begins": "2027-08-06"}, ["Fri: Sat 02:00", "Fri: Sat 09:00"]),
        ({"business_day": "33:00", "ends": "2027-08-02"}, ["Mon: Tue 09:00"]),
        ({"business_day": "33:00", "ends": "2027-08-03 08:00"}, []),
    ],
)
def test_early_times_belong_to_the_date_before(trigger, firings):
    assert week(definition(trigger)) == firings


def test_a_business_time_before_the_day_starts_is_refused_with_its_form():
    for trigger in ({"business_day": ["09:00", "2:00"]}, {"nth_business_day": 1, "time": "02:00"}):
        with pytest.raises(ValueError, match="write 02:00 as 26:00"):
            definition(trigger)


def test_a_jobnets_own_boundary_wins():
    jobnet = {"day_starts": "00:00", "jobs": {"main": {"run": "work"}}}
    own = compiled({"timezone": ZONE, "day_starts": "08:00", "jobnets": {"net": jobnet}})
    assert own.business_date(at("2027-08-03 07:59")) == date(2027, 8, 3)
    assert definition({"cron": "@daily"}).business_date(at("2027-08-03 07:59")) == date(2027, 8, 2)


@pytest.mark.parametrize("usual", ["23:00", "25:00", "47:00"])
@pytest.mark.parametrize("changed", ["09:00", "25:00", "47:30"])
def test_a_one_day_plan_leaves_each_date_one_firing(usual, changed):
    plan = {"begins": "2027-08-04", "ends": "2027-08-04", "triggers": {"t": {"business_day": changed}}}
    jobnet = definition({"business_day": usual}, "00:00", plans={"odd": plan})
    for day in (date(2027, 8, number) for number in range(2, 7)):
        ((instant, key),) = firings_on(jobnet, day)
        assert (key, jobnet.plan_at(instant, day.isoformat()).name) == (
            ("odd/t", "odd") if day.day == 4 else ("t", None)
        )


def test_a_night_between_a_date_and_an_instant_goes_to_one_plan():
    night = {"triggers": {"t": {"business_day": "25:00"}}}
    plans = {"a": {"ends": "2027-08-03", **night}, "b": {"begins": "2027-08-04 00:00", **night}}
    assert len(week(definition({"business_day": "25:00"}, "00:00", plans=plans))) == 5


@pytest.mark.parametrize(("boundary", "day"), [("02:30", date(2027, 3, 13)), ("01:30", date(2027, 11, 6))])
@pytest.mark.parametrize("cron", ["*/15 * * * *", "15 1,2 * * *"])
def test_no_firing_is_lost_where_the_clock_changes_at_the_boundary(boundary, day, cron):
    def times(**period):
        schedule = definition({"cron": cron, **period}, boundary).triggers["t"].schedule
        return list(schedule.between(at(str(day)), at(str(day)) + 48 * HOUR))

    assert times(ends=str(day)) + times(begins=str(day + timedelta(1))) == times()


def test_a_business_date_never_goes_back():
    day, begins = BusinessDay(parse_zone(ZONE), 5400), at("2027-11-07 00:00")
    dates = [day.date_at(begins + quarter * HOUR // 4) for quarter in range(16)]
    assert dates == sorted(dates) and dates[0] != dates[-1]


def test_the_last_known_date_keeps_its_firings_after_midnight():
    jobnet = definition({"cron": "0 2,22 * * *", "calendar": {"closed": ["2027-01-01"], "years": 2027}})
    assert len(firings_on(jobnet, date(2027, 12, 31))) == 2
    with pytest.raises(CalendarExhausted):
        firings_on(jobnet, date(2028, 1, 1))


def test_a_date_and_its_midnight_are_one_timing_unless_a_firing_tells_them_apart():
    def timings(time):
        ends = ("2027-08-05", "2027-08-06 00:00")
        return {definition({"business_day": time, "ends": each}, "00:00").triggers["t"].timing for each in ends}

    assert (len(timings("23:00")), len(timings("25:00"))) == (1, 2)
