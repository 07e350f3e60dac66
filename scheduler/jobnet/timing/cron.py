"""One parser for Debian cron and Quartz expressions."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from jobnet.errors import BadInput
from jobnet.timing.calendars import WEEKDAYS
from jobnet.timing.daily import Times
from jobnet.timing.days import MonthDay, Pattern, Weekday
from jobnet.timing.hints import hint, quoted
from jobnet.timing.instants import LAST_YEAR
from jobnet.timing.phrases import MONTHS

_NICKNAMES = {
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
    "@monthly": "0 0 1 * *",
    "@weekly": "0 0 * * 0",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@hourly": "0 * * * *",
}
_NUMBER = re.compile(r"[0-9]{1,4}")
_LAST_DAY = re.compile(r"l(?:-([0-9]{1,2}))?(w?)")


class Expression(NamedTuple):
    pattern: Pattern
    times: Times
    real_time: bool
    """Whether it follows real time through a clock change, rather than firing each of its times once."""


@dataclass(frozen=True, slots=True, eq=False)
class _Field:
    name: str
    low: int
    high: int
    names: tuple[str, ...] = ()

    def number(self, text: str) -> int:
        if _NUMBER.fullmatch(text):
            if not self.low <= int(text) <= self.high:
                raise BadInput(f"the {self.name} {int(text)} is outside {self.low} to {self.high}")
            return int(text)
        for index, name in enumerate(self.names):
            if len(text) >= 3 and name.lower().startswith(text):
                return self.low + index
        if not text:
            raise BadInput(f"a number is missing in the {self.name} field")
        raise BadInput(f"{quoted(text)} is no {self.name}{hint(text[:3], (name[:3].lower() for name in self.names))}")


_SECOND = _Field("second", 0, 59)
_MINUTE = _Field("minute", 0, 59)
_HOUR = _Field("hour", 0, 23)
_DAY = _Field("day of the month", 1, 31)
_MONTH = _Field("month", 1, 12, MONTHS)
_YEAR = _Field("year", 1970, LAST_YEAR)
_CRON_WEEKDAY = _Field("weekday", 0, 7, (WEEKDAYS[6], *WEEKDAYS[:6]))
_QUARTZ_WEEKDAY = replace(_CRON_WEEKDAY, low=1)


@lru_cache(maxsize=65_536)
def parse_cron(text: str) -> Expression:
    try:
        return _cron(text.lower().split())
    except BadInput as error:
        raise BadInput(f"{quoted(text)} is not a cron expression: {error}") from None


@lru_cache(maxsize=16_384)
def parse_quartz(text: str) -> Expression:
    try:
        return _quartz(text.lower().split())
    except BadInput as error:
        raise BadInput(f"{quoted(text)} is not a Quartz expression: {error}") from None


def _cron(fields: list[str]) -> Expression:
    if fields and fields[0].startswith("@"):
        nickname = " ".join(fields)
        if nickname == "@reboot":
            raise BadInput("a cluster has no reboot; submit the jobnet from a start-up script")
        if nickname not in _NICKNAMES:
            raise BadInput(f"unknown nickname{hint(nickname, _NICKNAMES)}")
        fields = _NICKNAMES[nickname].split()
    if "?" in fields:
        advice = "write * instead" if len(fields) == 5 else "write it under quartz:, where 1 is Sunday"
        raise BadInput(f"? is Quartz syntax; {advice}")
    if len(fields) not in (5, 6):
        raise BadInput(f"it needs 5 fields (minute hour day month weekday) or 6 with seconds first, not {len(fields)}")
    second, minute, hour, day, month, weekday = fields if len(fields) == 6 else ["0", *fields]
    pattern = _pattern(day, month, weekday, "*", quartz=False)
    return Expression(pattern, _times(second, minute, hour, quartz=False), "*" in (minute[0], hour[0]))


def _quartz(fields: list[str]) -> Expression:
    if len(fields) not in (6, 7):
        raise BadInput(f"it needs 6 fields (second minute hour day month weekday) or 7 with a year, not {len(fields)}")
    second, minute, hour, day, month, weekday, year = [*fields, "*"][:7]
    if (day == "?") == (weekday == "?"):
        raise BadInput("exactly one of the day of the month and the weekday must be ?")
    pattern = _pattern("*" if day == "?" else day, month, "*" if weekday == "?" else weekday, year, quartz=True)
    return Expression(pattern, _times(second, minute, hour, quartz=True), "*" in (minute[0], hour[0]))


@lru_cache(maxsize=4096)
def _times(second: str, minute: str, hour: str, *, quartz: bool) -> Times:
    seconds, minutes = _values(second, _SECOND, quartz), _values(minute, _MINUTE, quartz)
    return Times(tuple(h * 3600 + m * 60 for h in _values(hour, _HOUR, quartz) for m in minutes), seconds)


@lru_cache(maxsize=4096)
def _pattern(day: str, month: str, weekday: str, year: str, *, quartz: bool) -> Pattern:
    pattern = Pattern(
        days=() if day == "*" else _days(day, quartz),
        weekdays=() if weekday == "*" else _weekdays(weekday, quartz),
        months=_values(month, _MONTH, quartz),
        years=() if year == "*" else _values(year, _YEAR, quartz),
        either=not day.startswith("*") and not weekday.startswith("*"),
    )
    if not pattern.is_possible():
        raise BadInput("it names an impossible date, so it would never fire")
    return pattern


def _days(text: str, quartz: bool) -> tuple[MonthDay, ...]:
    days: set[MonthDay] = set()
    for item in set(text.split(",")):
        last = _LAST_DAY.fullmatch(item)
        if not quartz and (last[1] if last else item.endswith("w")):
            raise BadInput(f"{quoted(item.upper())} is Quartz syntax; write the expression under quartz:")
        if last:
            if int(last[1] or 0) > 30:
                raise BadInput("no day lies more than 30 days before the last")
            days.add(MonthDay(-int(last[1] or 0), bool(last[2])))
        elif item.endswith("w"):
            days.add(MonthDay(_DAY.number(item[:-1]), nearest_weekday=True))
        else:
            days.update(map(MonthDay, _values(item, _DAY, quartz)))
    return tuple(sorted(days))


def _weekdays(text: str, quartz: bool) -> tuple[Weekday, ...]:
    field = _QUARTZ_WEEKDAY if quartz else _CRON_WEEKDAY
    found: set[tuple[int, int]] = set()
    for item in set(text.split(",")):
        if quartz and item.endswith("l") and "," in text:
            raise BadInput("L cannot be part of a list of weekdays")
        if quartz and item == "l":
            found.add((7, 0))
        elif item.endswith("l"):
            found.add((field.number(item[:-1]), -1))
        elif "#" in item:
            weekday, _, nth = item.partition("#")
            if nth not in ("1", "2", "3", "4", "5"):
                raise BadInput("# must be followed by a number from 1 to 5")
            found.add((field.number(weekday), int(nth)))
        else:
            found.update((number, 0) for number in _values(item, field, quartz))
    return tuple(sorted({Weekday((number - field.low - 1) % 7, nth) for number, nth in found}))


@lru_cache(maxsize=4096)
def _values(text: str, field: _Field, quartz: bool) -> tuple[int, ...]:
    return tuple(sorted({value for item in set(text.split(",")) for value in _item(item, field, quartz)}))


def _item(item: str, field: _Field, quartz: bool) -> list[int]:
    span, slash, step = item.partition("/")
    if slash and not (_NUMBER.fullmatch(step) and int(step) > 0):
        raise BadInput(f"the step in {quoted(item)} must be a number from 1")
    if slash and quartz and int(step) > field.high:
        raise BadInput(f"the step in {quoted(item)} is over {field.high}")
    if span == "*" or (quartz and slash and not span):
        first, last = field.low, field.high
    else:
        start, dash, end = span.partition("-")
        first = field.number(start)
        last = field.number(end) if dash else field.high if slash else first
    if field is _CRON_WEEKDAY and last == 0 < first:
        last = 7
    if first <= last:
        values = list(range(first, last + 1))
    elif quartz and field is not _YEAR:
        values = [*range(first, field.high + 1), *range(field.low, last + 1)]
    else:
        raise BadInput(f"the range {quoted(span)} runs backwards")
    return values[:: int(step or 1)]
