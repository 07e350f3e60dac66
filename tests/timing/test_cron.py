import random
from datetime import UTC, datetime, timedelta
from itertools import islice

import pytest
from cronsim import CronSim

from jobnet.definitions.preview import next_fire_times
from jobnet.errors import BadInput
from tests.timing.triggers import days, fires


@pytest.mark.parametrize(
    ("cron", "zone", "after", "expected"),
    [
        ("0 12 * * 1", "Europe/Amsterdam", "2013-10-21T12:00+02:00", ["2013-10-28 12:00+01:00"]),
        (
            "* * * * *",
            "Europe/Paris",
            "2020-10-25T02:58+02:00",
            ["2020-10-25 02:59+02:00", "2020-10-25 02:00+01:00", "2020-10-25 02:01+01:00"],
        ),
        ("30 1 * * *", "America/New_York", "2022-11-06T01:10-05:00", ["2022-11-07 01:30-05:00"]),
        (
            "0 2 * * *",
            "America/New_York",
            "2013-03-09T20:00-05:00",
            ["2013-03-10 03:00-04:00", "2013-03-11 02:00-04:00"],
        ),
        ("0 9 29 2 *", "UTC", "2096-02-29T09:00", ["2104-02-29 09:00+00:00"]),
        ("0 30 2 * * *", "America/New_York", "2027-03-14T00:00", ["2027-03-14 03:00-04:00"]),
        ("* 1 7 11 *", "America/New_York", "2027-11-07T01:59-04:00", ["2027-11-07 01:00-05:00"]),
        ("* 2 14 3 *", "America/New_York", "2026-12-01T00:00", ["2028-03-14 02:00-04:00"]),
    ],
)
def test_clock_changes_and_leap_years(cron: str, zone: str, after: str, expected: list[str]) -> None:
    assert fires(after, len(expected), cron=cron, timezone=zone) == expected


def test_day_fields_are_ored_unless_one_starts_with_a_star() -> None:
    assert sum(day < "2027" for day in days("2025-12-31 23:59", 99, cron="0 0 13 * 5", timezone="UTC")) == 61
    assert days("2027-08-01", 2, cron="0 9 */2 * fri") == ["2027-08-13", "2027-08-27"]
    assert days("2027-01-01", 1, cron="0 9 30 2 mon") == ["2027-02-01"]


@pytest.mark.parametrize(
    ("kind", "expression", "expected"),
    [
        ("cron", "@Monthly", ["05-01", "06-01"]),
        ("cron", "0 9 * * SAT-SUN", ["05-01", "05-02", "05-08"]),
        ("cron", "0  9 * *\t7", ["05-02", "05-09"]),
        ("cron", "0 9 L june *", ["06-30"]),
        ("cron", "0 9 lw jul *", ["07-30"]),
        ("cron", "0 9 * * friL", ["05-28", "06-25"]),
        ("cron", "0 9 * * 2#5", ["06-29", "08-31"]),
        ("quartz", "0 0 9 ? * 1", ["05-02"]),
        ("quartz", "0 0 9 ? * L", ["05-01", "05-08"]),
        ("quartz", "0 0 9 ? * SAT-MON", ["05-01", "05-02", "05-03", "05-08"]),
        ("quartz", "0 0 9 L-2 * ?", ["05-29", "06-28"]),
        ("quartz", "0 0 9 1W * ?", ["05-03", "06-01"]),
        ("quartz", "0 0 9 31W * ?", ["05-31", "07-30", "08-31", "10-29"]),
        ("quartz", "0 0 9 15W aug ?", ["08-16"]),
        ("quartz", "0 0 9 1 DEC-JAN ?", ["12-01", "01-01"]),
    ],
)
def test_days(kind: str, expression: str, expected: list[str]) -> None:
    assert [day[5:] for day in days("2027-04-30 12:00", len(expected), **{kind: expression})] == expected


def test_years_run_out() -> None:
    assert days("2027-01-01", 5, quartz="0 0 9 4 7 ? 2026-2031/2") == ["2028-07-04", "2030-07-04"]


@pytest.mark.parametrize(
    ("kind", "expression", "cause"),
    [
        ("cron", "0 12 31 4 *", "impossible date"),
        ("cron", "0 9 * *", "5 fields"),
        ("cron", "0 0 9 ? * 2", "under quartz"),
        ("cron", "0 9 15W * *", "under quartz"),
        ("cron", "0 9/0 * * *", "step"),
        ("cron", "0 17-9 * * *", "backwards"),
        ("cron", "0 24 * * *", "outside 0 to 23"),
        ("cron", "0 ９ * * *", "no hour"),
        ("cron", "0 +9 * * *", "no hour"),
        ("cron", "0 9, * * *", "missing"),
        ("cron", "0 9 * * 2#0", "from 1 to 5"),
        ("cron", "0 9 * * mno", "did you mean mon"),
        ("cron", "@dayly", "did you mean @daily"),
        ("cron", "@reboot", "no reboot"),
        ("quartz", "0 0 9 1 * 2", "exactly one"),
        ("quartz", "0 0 9 ? * ?", "exactly one"),
        ("quartz", "0 0 9 ? * 0", "outside 1 to 7"),
        ("quartz", "0 0 9 ? * 2,6L", "list"),
        ("quartz", "0 0 0/30 * * ?", "over 23"),
        ("quartz", "0 0 9 29 2 ? 2027", "impossible date"),
    ],
)
def test_refusals(kind: str, expression: str, cause: str) -> None:
    with pytest.raises(BadInput, match=cause):
        fires("2027-01-01", 1, **{kind: expression})


def test_agrees_with_cronsim() -> None:
    chance = random.Random(1)

    def field(low: int, high: int, *special: str) -> str:
        first, last = sorted(chance.sample(range(low, high + 1), 2))
        step = chance.randint(2, 5)
        forms = ["*", "*", f"*/{step}", f"{first}", f"{first},{last}", f"{first}-{last}", f"{first}-{last}/{step}"]
        return chance.choice([*forms, *special])

    for _ in range(400):
        fields = [field(0, 59), field(0, 23), field(1, 28, "L", "LW"), field(1, 12), field(0, 7, "5L", "1#2")]
        expression = " ".join([field(0, 59)] * chance.randint(0, 1) + fields)
        after = datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.randrange(10**8))
        expected = list(islice(CronSim(expression, after), 4))
        assert next_fire_times({"cron": expression}, after, 4)[: len(expected)] == expected, expression
