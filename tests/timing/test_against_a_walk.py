"""Each calendar kind of trigger against the rules as written, tried on every minute around a clock change."""

import random
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

import pytest

from jobnet.timing.instants import MINUTE, to_instant
from tests.timing.triggers import schedule

CHANGES = [
    ("America/Sao_Paulo", date(2017, 10, 15)),  # midnight is skipped
    ("America/Sao_Paulo", date(2018, 2, 18)),  # the day's last hour repeats
    ("America/Havana", date(2026, 11, 1)),  # midnight repeats
    ("America/Nuuk", date(2024, 3, 31)),  # the day's last hour is skipped
    ("America/St_Johns", date(2009, 11, 1)),  # 00:01 goes back into the day before
    ("Australia/Lord_Howe", date(2028, 10, 1)),  # 30 minutes forward
    ("Australia/Lord_Howe", date(2029, 4, 1)),  # 30 minutes back
    ("Pacific/Apia", date(2011, 12, 30)),  # a whole day is skipped
]
KINDS = ["cron", "quartz", "datetime", "at", "business_day", "nth_business_day"]
ONE_DAY = timedelta(days=1)


@cache
def minutes_around(zone: str, day: date) -> list[tuple[int, datetime]]:
    start = datetime(day.year, day.month, day.day, tzinfo=UTC) - 3 * ONE_DAY
    moments = (start + timedelta(minutes=minute) for minute in range(6 * 1440))
    return [(to_instant(moment), moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None)) for moment in moments]


def walk(minutes: list[tuple[int, datetime]], walls: set[datetime], real_time: bool) -> list[tuple[int, datetime]]:
    found, furthest = [], minutes[0][1]
    for instant, wall in minutes[1:]:
        due = wall in walls and real_time
        while furthest < wall and not real_time:
            furthest += timedelta(minutes=1)
            due = due or furthest in walls
        if due:
            found.append((instant, wall))
    return found


def moved(day: date, is_open: Callable[[date], bool], if_closed: str, shift: int) -> date | None:
    if if_closed == "skip" and not is_open(day):
        return None
    while if_closed != "run" and not is_open(day):
        day += ONE_DAY if if_closed == "next" else -ONE_DAY
    for _ in range(abs(shift)):
        day += ONE_DAY if shift > 0 else -ONE_DAY
        while not is_open(day):
            day += ONE_DAY if shift > 0 else -ONE_DAY
    return day


def invent(kind: str, around: date, chance: random.Random) -> tuple[dict[str, Any], set[datetime], bool]:
    """A trigger, the wall times that it names, and whether it follows real time."""
    near = [around + offset * ONE_DAY for offset in range(-40, 41)]
    closed = chance.sample(near[35:46], 3)
    weekend = chance.choice([[], ["sat", "sun"], ["wed"]])
    keys: dict[str, Any] = {"calendar": {"weekend": weekend, "closed": closed}}

    def is_open(day: date) -> bool:
        return day not in closed and f"{day:%a}".lower() not in weekend

    def walls(days: list[date | None], times: list[tuple[int, int]]) -> set[datetime]:
        midnights = [datetime(day.year, day.month, day.day) for day in days if day and abs(day - around).days < 7]
        return {midnight + timedelta(hours=hour, minutes=minute) for midnight in midnights for hour, minute in times}

    minutes = chance.sample([0, 1, 15, 30, 45, 59], 2)
    if "business" in kind:
        times = [(hour, minutes[0]) for hour in chance.sample([0, 1, 2, 23, 24, 25, 26, 47], 3)]
        written = [f"{hour}:{minute:02}" for hour, minute in times]
        days = [day for day in near if is_open(day)]
        if kind == "business_day":
            return keys | {kind: written}, walls([*days], times), False
        positions = chance.sample([1, 2, -1, -2, 10, 11, 12], 3)
        months = [[day for day in days if day.month == (around + side * 7 * ONE_DAY).month] for side in (-1, 1)]
        chosen = [month[nth - (nth > 0)] for month in months for nth in positions]
        return keys | {kind: positions, "time": written}, walls([*chosen], times), False

    hours = chance.sample([0, 1, 2, 3, 23], 3)
    real_time = kind != "at" and chance.random() < 0.4
    times = [(hour, minute) for hour in (range(24) if real_time else hours) for minute in minutes]
    weekdays = chance.sample(["mon", "tue", "wed", "thu", "fri", "sat", "sun"], 5)
    sources = [day for day in near if f"{day:%a}".lower() in weekdays]
    clock = f"{minutes[0]},{minutes[1]} {'*' if real_time else ','.join(map(str, hours))}"
    keys[kind] = {
        "cron": f"{clock} * * {','.join(weekdays)}",
        "quartz": f"0 {clock} ? * {','.join(weekdays)}",
        "datetime": {"weekdays": weekdays, "minutes": minutes} | ({} if real_time else {"hours": hours}),
        "at": [f"{day} {hour}:{minute:02}" for day in sources for hour, minute in times],
    }[kind]
    if chance.random() < 0.3:
        return {kind: keys[kind]}, walls([*sources], times), real_time
    keys |= {"if_closed": chance.choice(["skip", "previous", "next", "run"]), "shift": chance.choice([0, 0, -2, 1, 3])}
    return keys, walls([moved(day, is_open, keys["if_closed"], keys["shift"]) for day in sources], times), real_time


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("zone", "day"), CHANGES)
def test_firings_are_those_of_a_walk_over_the_minutes(kind: str, zone: str, day: date) -> None:
    minutes = minutes_around(zone, day)
    start, end = minutes[0][0], minutes[-1][0]
    for seed in range(8):
        chance = random.Random(f"{kind} {zone} {day} {seed}")
        keys, walls, real_time = invent(kind, day, chance)
        due = walk(minutes, walls, real_time)
        if seed % 2:
            keys["exclude"] = "23:30-00:10"
            due = [(instant, wall) for instant, wall in due if "00:10" <= f"{wall:%H:%M}" < "23:30"]
        expected = [instant for instant, _ in due]
        trigger = schedule(timezone=zone, **keys)
        anywhere = [start + chance.randrange(end - start) for _ in range(30)]
        for after in [
            start,
            *expected,
            *(instant - 1 for instant in expected),
            *anywhere,
            *range(start, end, 47 * MINUTE),
        ]:
            firing = trigger.next_after(after)
            found = firing.at if firing and firing.at <= end else None
            assert found == next((instant for instant in expected if instant > after), None), (keys, after)
