"""The numbers and the start times of a jobnet's schedule rules."""

import re

from jobnet.definitions.importers.jp1.reading import rule_values
from jobnet.definitions.importers.jp1.units import Unit

_DAY = 24 * 60


def rule_numbers(jobnet: Unit) -> set[int]:
    days = rule_values(jobnet, "sd")
    return set() if "ud" in days.values() else set(days or [1])


def minute_of(time: str, day_starts: str | None) -> int | None:
    """Returns how many minutes into the business day a time is, or None if it is no time."""
    if not (found := re.fullmatch(r"(\+?)([0-4]?[0-9]):([0-5]?[0-9])", time)):
        return None
    minute = int(found[2]) * 60 + int(found[3])
    if found[1] or not day_starts:
        return minute
    minute -= minute_of(day_starts, None) or 0
    return minute + _DAY * (minute < 0)


def start_minutes(jobnet: Unit, day_starts: str | None) -> dict[int, int]:
    """Returns by rule how many minutes into the business day it starts."""
    times = rule_values(jobnet, "st")
    return {rule: minute_of(times.get(rule, "+0:0"), day_starts) or 0 for rule in rule_numbers(jobnet)}
