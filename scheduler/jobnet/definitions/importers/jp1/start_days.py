"""Turns the start day (`sd`) and the cycle (`cy`) of one of JP1's schedule rules into the keys that choose days."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import Any, Literal, NamedTuple

from jobnet.definitions.importers.jp1.calendars import WEEKDAYS
from jobnet.definitions.trigger_keys import WEEKDAY_WORDS
from jobnet.errors import BadInput
from jobnet.timing.calendars import Calendar
from jobnet.timing.cycles import Cycle
from jobnet.timing.days import NthDays
from jobnet.timing.hints import quoted
from jobnet.timing.instants import FIRST_YEAR, LAST_YEAR

Counting = Literal["open", "closed", "all"] | int

_START = re.compile(
    r"(?:(?:(?P<year>\d{4})/)?(?P<month>\d\d?)/)?(?P<mark>[+*@]?)"
    rf"(?:(?P<day>\d\d?)|b(?:-(?P<back>\d\d?))?|(?P<weekday>{'|'.join(WEEKDAYS)})(?::(?P<nth>[1-5b]))?)",
    re.ASCII,
)
_COUNTING: dict[str, Counting] = {"": "all", "+": "all", "*": "open", "@": "closed"}
_CYCLE = re.compile(r"\(\s*([0-9]{1,2})\s*,\s*([dwmy])\s*\)")
_LONGEST_CYCLE = {"d": 31, "w": 5, "m": 12, "y": 9}
_PLAIN = Calendar()


class Start(NamedTuple):
    """A start day, as the nth of the days that count in a month."""

    month: int
    """Its index, as `Months` has it."""
    position: int
    counting: Counting = "all"
    in_business_month: bool = False
    is_monthly: bool = True
    """Whether it says which day of another month it means."""

    def calendar(self, own: Calendar) -> Calendar:
        return own if self.in_business_month else _PLAIN

    def day(self, own: Calendar) -> date:
        days = NthDays(self.calendar(own), (self.position,), self.counting).in_month(self.month)
        if not days:
            raise BadInput("its month has no such day")
        return days[self.position]


def start_of(text: str, registered: date) -> Start:
    if text == "en":
        return Start(registered.year * 12 + registered.month - 1, registered.day)
    unreadable = BadInput(f"{quoted(text)} is not a start day")
    if not (match := _START.fullmatch(text)):
        raise unreadable
    year, month, mark = int(match["year"] or registered.year), int(match["month"] or registered.month), match["mark"]
    counting = _COUNTING[mark]
    position = int(match["day"]) if match["day"] else -1 - int(match["back"] or 0)
    if match["weekday"] and counting == "all":
        counting = list(WEEKDAYS).index(match["weekday"])
        position = -1 if match["nth"] == "b" else int(match["nth"] or 1)
        if not (match["nth"] or match["month"]):
            day = registered + timedelta((counting - registered.weekday()) % 7)
            return Start(day.year * 12 + day.month - 1, day.day, is_monthly=False)
    elif match["weekday"]:
        raise unreadable
    if not (FIRST_YEAR < year < LAST_YEAR and 1 <= month <= 12 and 1 <= abs(position) <= (35 if mark else 31)):
        raise unreadable
    return Start(year * 12 + month - 1, position, counting, bool(mark))


def cycle_of(text: str, start: Start) -> tuple[int, str]:
    """Returns the length, in `d`, `w` or `m`."""
    if not (match := _CYCLE.fullmatch(text)) or not 1 <= int(match[1]) <= _LONGEST_CYCLE[match[2]]:
        raise BadInput(f"{quoted(text)} is not a cycle such as (1,d)")
    if match[2] == "w" and start.counting in ("open", "closed"):
        raise BadInput("a rule that counts open or closed days cannot repeat in weeks")
    if match[2] in "my" and not start.is_monthly:
        raise BadInput("a weekday alone does not say which day of the next month is meant")
    return (12 * int(match[1]), "m") if match[2] == "y" else (int(match[1]), match[2])


def day_keys(start: Start, cycle: tuple[int, str] | None, calendar: Calendar, matters_from: date) -> dict[str, Any]:
    """An expression has 0 for its minute and hour. No day before `matters_from` can make a firing."""
    if cycle is None:
        return {"at": start.day(calendar).isoformat()}
    length, unit = cycle
    if unit == "m":
        first = start.calendar(calendar).months.first_day(start.month)
        months = sorted((start.month + step) % 12 + 1 for step in range(0, 12, length)) if 12 % length == 0 else []
        keys, rhythm = (
            _monthly(start, months if length > 1 else [], calendar),
            Cycle(1 if months else length, "month", first),
        )
    elif start.counting in ("open", "closed"):
        return {"cron": "0 0 * * *", "cycle": str(Cycle(length, f"{start.counting} day", start.day(calendar)))}
    else:
        first = start.day(calendar)
        keys = {"cron": f"0 0 * * {WEEKDAY_WORDS[first.weekday()] if unit == 'w' else '*'}"}
        rhythm = Cycle(length, "week" if unit == "w" else "day", first)
    return keys if rhythm.length == 1 and first <= matters_from else keys | {"cycle": str(rhythm)}


def _monthly(start: Start, months: list[int], calendar: Calendar) -> dict[str, Any]:
    position, counting, field = start.position, start.counting, ",".join(map(str, months)) or "*"
    if counting in ("open", "closed") or not start.calendar(calendar).months.are_plain or abs(position) > 31:
        keys: dict[str, Any] = {"nth_business_day": position}
        if counting != "open":
            keys["counting"] = WEEKDAY_WORDS[counting] if isinstance(counting, int) else counting
        return keys | ({"months": months} if months else {})
    if isinstance(counting, int):
        return {"cron": f"0 0 * {field} {(counting + 1) % 7}{'L' if position < 0 else f'#{position}'}"}
    if position < -1:
        return {"quartz": f"0 0 0 L{position + 1} {field} ?"}
    return {"cron": f"0 0 {'L' if position < 0 else position} {field} *"}
