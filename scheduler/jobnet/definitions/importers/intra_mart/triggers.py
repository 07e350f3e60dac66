"""Turns the times of an intra-mart trigger into the keys of a jobnet trigger."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.definitions.importers.intra_mart.elements import Element
from jobnet.definitions.importers.intra_mart.records import Record
from jobnet.definitions.preview import next_fire_times
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted
from jobnet.timing.instants import FIRST_YEAR, LAST_YEAR, SECOND, format_duration, parse_zone

_FIELDS = {
    "years": ("years", FIRST_YEAR, LAST_YEAR),
    "months": ("months", 0, 11),
    "days-of-month": ("days", 1, 31),
    "days-of-week": ("weekdays", 1, 7),
    "hours": ("hours", 0, 23),
    "minutes": ("minutes", 0, 59),
}
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MOST_LISTED_TIMES = 24


def trigger_keys(record: Record, zone: ZoneInfo, calendar_named: Callable[[str], str]) -> dict[str, Any] | None:
    """Returns the keys that say when it fires, or None if that cannot be told. What is lost is added to the record."""
    for name in ("enable", "start-date"):
        if not record.value(name):
            record.lose(record.first, f"{name}: it is missing")
    if record.value("start-point"):
        record.lose(record.fields["start-point"], "a trigger cannot start a run in its middle")
    enabled = {} if record.flag("enable") else {"enabled": False}
    begins, ends = _instant(record, "start-date", zone), _instant(record, "end-date", zone)
    if (schedule := record.fields.get("schedule")) is None:
        record.lose(record.first, "it is left out, since it has no repeat, datetime or business-day")
        return None
    try:
        keys = (
            _repeat(schedule, begins, ends) if schedule.name == "repeat" else _clock(schedule) | _period(begins, ends)
        )
        # The timing code refuses such things as 31 April, which is to cost this trigger and not its whole jobnet.
        next_fire_times({"timezone": zone.key, **keys}, datetime.min.replace(tzinfo=UTC, year=FIRST_YEAR), 0)
    except BadInput as error:
        cause = re.sub(r"^trigger\S*: ", "", str(error))
        record.lose(schedule, f"the trigger is left out: {cause}")
        return None
    if schedule.name == "business-day":
        calendar = schedule.value("calendar-id")
        keys["calendar"] = name = calendar_named(calendar)
        record.lose(schedule, f"the calendar {quoted(calendar)} is not in the file; give its days under {name}")
    return keys | enabled


def _instant(record: Record, name: str, zone: ZoneInfo) -> datetime | None:
    if text := record.value(name):
        with suppress(ValueError):
            found = datetime.fromisoformat(text)
            if "T" in text and FIRST_YEAR <= found.year <= LAST_YEAR:
                return found if found.tzinfo else found.replace(tzinfo=zone)
        record.lose(record.fields[name], f"expected a time such as 2027-08-02T09:00:00.000+09:00, found {quoted(text)}")
    return None


def _period(begins: datetime | None, ends: datetime | None) -> dict[str, Any]:
    return {key: time.isoformat() for key, time in (("begins", begins), ("ends", ends)) if time}


def _numbers(schedule: Element, name: str, low: int, high: int) -> list[int]:
    texts = [child.text.strip() for child in schedule.all(name)]
    for text in texts:
        if not re.fullmatch(r"\+?[0-9]{1,10}", text) or not low <= int(text) <= high:
            raise BadInput(f"{name}: expected a whole number from {low} to {high}, found {quoted(text)}")
    return sorted(set(map(int, texts)))


def _repeat(schedule: Element, begins: datetime | None, ends: datetime | None) -> dict[str, Any]:
    if begins is None:
        raise BadInput("it has no start-date to count from")
    count = next(iter(_numbers(schedule, "count", 1, 10**9)), None)
    if count == 1:
        return {"at": begins.isoformat()} | _period(None, ends)
    if not (intervals := _numbers(schedule, "interval", 1, 10**9)):
        raise BadInput("it needs an interval, or a count of 1")
    keys: dict[str, Any] = {"every": format_duration(intervals[0] * SECOND)}
    if count:
        keys["count"] = count
        # jobnet counts its own runs, so without an end it would make again those that intra-mart has made.
        with suppress(OverflowError):
            spent = (begins.astimezone(UTC) + timedelta(seconds=count * intervals[0])).astimezone(begins.tzinfo)
            ends = min(ends or spent, spent) if spent.year <= LAST_YEAR else ends
    return keys | _period(begins, ends)


def _clock(schedule: Element) -> dict[str, Any]:
    """Returns the keys for a datetime or a business-day. In intra-mart, absent minutes mean every minute."""
    fields: dict[str, list[Any]] = {}
    for name, (key, low, high) in _FIELDS.items():
        if numbers := _numbers(schedule, name, low, high):
            fields[key] = numbers
    if "months" in fields:
        fields["months"] = [month + 1 for month in fields["months"]]
    if "weekdays" in fields:
        fields["weekdays"] = [_WEEKDAYS[day - 1] for day in fields["weekdays"]]
    fields.setdefault("minutes", list(range(60)))
    keys: dict[str, Any] = {"datetime": fields}
    hours, minutes = fields.get("hours", ()), fields["minutes"]
    if schedule.name == "business-day" and 0 < len(hours) * len(minutes) <= _MOST_LISTED_TIMES:
        keys = {"business_day": [f"{hour:02}:{minute:02}" for hour in hours for minute in minutes]}
    if zone := schedule.value("time-zone"):
        keys["timezone"] = parse_zone(zone).key
    return keys
