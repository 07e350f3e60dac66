"""Turns the schedule rules of JP1's jobnets into triggers and the calendars that they name."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import partial
from typing import Any, NamedTuple, TypeVar

from jobnet.definitions.day_checks import check_has_a_day
from jobnet.definitions.importers.jp1.calendars import (
    GROUP_KEYS,
    JOBNET_KEYS,
    RULE_KEYS,
    Calendars,
    GroupCalendar,
    clock_of,
    is_group,
)
from jobnet.definitions.importers.jp1.start_days import Start, cycle_of, day_keys, start_of
from jobnet.definitions.importers.jp1.units import Loss, Unit
from jobnet.definitions.schedules import calendar_of
from jobnet.errors import BadInput
from jobnet.timing.calendars import Calendar
from jobnet.timing.clock_changes import DAY_SECONDS
from jobnet.timing.daily import format_clock
from jobnet.timing.hints import quoted
from jobnet.timing.instants import parse_date

T = TypeVar("T")

_NUMBERED = re.compile(r"\s*(?:([0-9]{1,9})\s*,)?(.*)", re.DOTALL)
_LAST_RULE = 144
_IF_CLOSED = {"be": "previous", "af": "next", "ca": "skip", "no": "run"}
_FURTHEST_MOVE = timedelta(days=62)

KEYS = frozenset((*JOBNET_KEYS, *GROUP_KEYS))
"""The parameters that a `RuleReader` takes care of, on jobnets and on groups."""


class Rules(NamedTuple):
    """When one jobnet is scheduled, in jobnet's terms."""

    triggers: dict[int, list[dict[str, Any]]]
    """By rule number, the keys of each trigger that the rule becomes. Each names its calendar.

    A root's are to be written in this order, since `distinct` makes one run of rules that meet.
    """
    calendars: dict[str, dict[str, Any]]
    """By name, the calendars that the triggers name. One name has the same keys for every jobnet of an import."""
    day_starts: str | None
    """The jobnet's `day_starts`, or None where its business day starts at midnight."""
    losses: list[Loss]
    """What could not be carried. A group's loss is given again for each jobnet that depends on it."""
    on_registration: dict[int, list[dict[str, Any]]]
    """The rules that name the day of registration alone. They make no run, but may open a watch."""


class RuleReader:
    """Reads the rules of the jobnets of one import. `name_of` gives a group's name in jobnet."""

    def __init__(self, roots: list[Unit], registered: date, name_of: Callable[[Unit], str]) -> None:
        self._registered, self._calendars = registered, Calendars(roots, name_of)
        self._built: dict[str, Calendar] = {}

    def of(self, jobnet: Unit) -> Rules:
        """Returns the rules that a root or nested jobnet has of its own, whatever its `de` says."""
        group, is_root = self._calendars.of(jobnet), jobnet.parent is None or is_group(jobnet.parent)
        if group.name not in self._built:
            self._built[group.name] = calendar_of(group.keys)
        reading = _Reading(jobnet, group, self._built[group.name], self._registered)
        rules = reading.rules(is_root)
        triggers = {number: reading.triggers(values) for number, values in rules.items()}
        once = {
            number: [trigger | {"calendar": group.keys} for trigger in triggers[number]]
            for number, values in rules.items()
            if values["sd"] == "en" and "cy" not in values
        }
        triggers |= {number: [] for number in once}
        every = [trigger for each in triggers.values() for trigger in each]
        for trigger in every[1:] if is_root else ():
            trigger["distinct"] = True
        day_starts = format_clock(group.base_time) if group.base_time else None
        return Rules(triggers, {group.name: group.keys} if every else {}, day_starts, list(reading.losses), once)


class _Reading:
    """Reads one jobnet. A parameter that cannot be read is left out, and so is a rule whose days cannot be told."""

    def __init__(self, jobnet: Unit, group: GroupCalendar, calendar: Calendar, registered: date) -> None:
        self._jobnet, self._group, self._calendar, self._registered = jobnet, group, calendar, registered
        self.losses = dict.fromkeys(group.losses)
        self._ends = self._read("ed", jobnet.value("ed"), parse_date)
        if "ejn" in jobnet.params:
            self._lose("ejn", "no trigger leaves out the days on which another jobnet is scheduled")

    def _lose(self, key: str, why: str) -> None:
        self.losses[Loss(self._jobnet, key, why, True)] = None

    def _read(self, key: str, text: str | None, parse: Callable[[str], T]) -> T | None:
        try:
            return None if text is None else parse(text)
        except BadInput as error:
            self._lose(key, str(error))
            return None

    def rules(self, is_root: bool) -> dict[int, dict[str, str]]:
        """Returns the values of each rule, in the order of their numbers."""
        rules: dict[int, dict[str, str]] = {1: {"sd": "en"}} if is_root and "sd" not in self._jobnet.params else {}
        for key in RULE_KEYS:
            for text in self._jobnet.params.get(key, ()):
                match = _NUMBERED.fullmatch(text)
                assert match
                number, value = int(match[1] or 1), match[2].strip()
                if (key, number, value) == ("sd", 0, "ud"):
                    return {}
                if not 1 <= number <= _LAST_RULE:
                    self._lose(key, f"{quoted(text)} has no rule number from 1 to {_LAST_RULE}")
                elif key != "sd" and number not in rules:
                    self._lose(key, f"rule {number} has no start day (sd)")
                elif rules.setdefault(number, {}).setdefault(key, value) != value:
                    self._lose(key, f"rule {number} has two values")
        return dict(sorted(rules.items()))

    def triggers(self, values: dict[str, str]) -> list[dict[str, Any]]:
        start = self._read("sd", values["sd"], partial(start_of, registered=self._registered))
        if start is None:
            return []
        if start.in_business_month:
            self._doubt_months()
        cycle = self._read("cy", values.get("cy"), partial(cycle_of, start=start))
        time = self._read("st", values.get("st"), self._time) or self._group.base_time
        moves = self._moves(values, start)
        may_move_later = moves.get("if_closed") == "next" or moves.get("shift", 0) > 0
        try:
            days = day_keys(start, cycle, self._calendar, self._registered - _FURTHEST_MOVE * may_move_later)
            if days.keys() & {"cron", "quartz"}:
                check_has_a_day(days)
        except BadInput:
            self._lose("sd", f"{quoted(values['sd'])} names a day that its month does not have")
            return []
        if self._ends and self._ends < self._registered:
            return []
        period = {"begins": str(self._registered)} | ({"ends": str(self._ends)} if self._ends else {})
        return [_at_time(days, time) | {"calendar": self._group.name} | moves | period]

    def _doubt_months(self) -> None:
        self.losses |= dict.fromkeys(self._group.month_losses)
        if self._calendar.months.are_plain and self._calendar.months.named_for_end:
            self._lose("sd", "it is not known which month JP1 means under md=ne with a base day of 1")

    def _time(self, text: str) -> int:
        """Returns the seconds since the business date's midnight."""
        time, base = clock_of(text.removeprefix("+"), 48), self._group.base_time
        time += base if text.startswith("+") else DAY_SECONDS * (time < base)
        if time >= 2 * DAY_SECONDS:
            raise BadInput(f"{quoted(text)} from the base time is later than 47:59")
        return time

    def _moves(self, values: dict[str, str], start: Start) -> dict[str, Any]:
        if_closed = self._read("sh", values.get("sh"), _if_closed) or "skip"
        limit = self._read("shd", values.get("shd"), _days) or 2
        if start.counting == "closed" and if_closed == "skip":
            self._lose("sh", "the rule names closed days and also cancels runs on them, so it may never have run")
            if_closed = "run"
        keys: dict[str, Any] = {}
        if start.counting != "open" and if_closed != "skip":
            keys = {"if_closed": if_closed} | ({} if if_closed == "run" else {"if_closed_within": f"{limit}d"})
        return keys | (self._read("cftd", values.get("cftd"), _shift) or {})


def _if_closed(text: str) -> str:
    if text not in _IF_CLOSED:
        raise BadInput(f"{quoted(text)} is none of be, af, ca and no")
    return _IF_CLOSED[text]


def _days(text: str) -> int:
    if not re.fullmatch("[0-9]{1,2}", text) or not 1 <= int(text) <= 31:
        raise BadInput(f"{quoted(text)} is not a number of days from 1 to 31")
    return int(text)


def _shift(text: str) -> dict[str, Any]:
    way, count, limit, *rest = (part.strip() for part in f"{text},,".split(","))
    if way in ("db", "da"):
        raise BadInput("a firing shifts only by open days, not by calendar days")
    if way not in ("no", "be", "af") or any(rest):
        raise BadInput(f"{quoted(text)} is not a shift such as af,1,10")
    if way == "no":
        return {}
    return {"shift": _days(count or "1") * (1 if way == "af" else -1), "shift_within": f"{_days(limit or '10')}d"}


def _at_time(days: dict[str, Any], time: int) -> dict[str, Any]:
    """A time before midnight goes into the kind's own text, where people look for it."""
    (kind, text), (hour, minute) = next(iter(days.items())), divmod(time // 60, 60)
    if time >= DAY_SECONDS or kind == "nth_business_day":
        return {kind: text, "time": format_clock(time)} | days
    if kind == "at":
        return {kind: f"{text} {format_clock(time)}"}
    *second, _, _, day, month, weekday = text.split()
    return days | {kind: " ".join([*second, str(minute), str(hour), day, month, weekday])}
