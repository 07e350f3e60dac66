"""Flattens the calendars, base days and base times of JP1's groups, each of which inherits from the one around it."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from jobnet.definitions.importers.jp1.units import Loss, Unit
from jobnet.definitions.named_calendars import PRIVATE
from jobnet.definitions.trigger_keys import WEEKDAY_WORDS
from jobnet.errors import BadInput
from jobnet.timing.daily import parse_clock
from jobnet.timing.hints import quoted
from jobnet.timing.instants import parse_date

GROUP_KEYS = ("op", "cl", "sdd", "md", "stt")
RULE_KEYS = ("sd", "st", "cy", "sh", "shd", "cftd")
JOBNET_KEYS = (*RULE_KEYS, "ed", "ejn", "jc")
WEEKDAYS = {word[:2]: word for word in WEEKDAY_WORDS}
"""Jobnet's word for each of JP1's."""
_BASE_DAY = re.compile(rf"(?:({'|'.join(WEEKDAYS)}):)?([0-9]{{1,2}})")


class GroupCalendar(NamedTuple):
    """What holds in a group. As it stands, it is what holds outside of any."""

    name: str = f"{PRIVATE}every-day"
    keys: dict[str, Any] = {"weekend": []}  # noqa: RUF012  It is never changed.
    base_time: int = 0
    """In seconds since midnight."""
    losses: tuple[Loss, ...] = ()
    month_losses: tuple[Loss, ...] = ()
    """Those that matter only to a rule that counts in the business month."""


def is_group(unit: Unit) -> bool:
    return unit.value("ty") in ("g", "mg")


class Calendars:
    def __init__(self, roots: list[Unit], name_of: Callable[[Unit], str]) -> None:
        self._name_of = name_of
        self._known: dict[Unit | None, GroupCalendar] = {None: GroupCalendar()}
        self._groups: dict[str, Unit] = {}
        units = list(roots)
        while units:
            if is_group(unit := units.pop()):
                self._groups[unit.path] = unit
                units += unit.children

    def of(self, unit: Unit | None) -> GroupCalendar:
        """Returns the calendar of a group, or the one that a jobnet goes by."""
        if unit not in self._known:
            assert unit
            around = self.of(unit.parent)
            self._known[unit] = self._of_group(unit, around) if is_group(unit) else self._of_jobnet(unit, around)
        return self._known[unit]

    def _of_jobnet(self, jobnet: Unit, found: GroupCalendar) -> GroupCalendar:
        losses = [Loss(jobnet, key, "only a group has a calendar", True) for key in GROUP_KEYS if key in jobnet.params]
        if (path := jobnet.value("jc")) is not None:
            if group := self._groups.get(path.strip().rstrip("/")):
                found = self.of(group)
            else:
                losses.append(Loss(jobnet, "jc", f"the group {quoted(path)} is not among the imported units", True))
        return found._replace(losses=(*found.losses, *losses))

    def _of_group(self, group: Unit, around: GroupCalendar) -> GroupCalendar:
        losses = {key: "only a jobnet has a schedule" for key in JOBNET_KEYS if key in group.params}
        base_time = around.base_time
        if (text := group.value("stt")) is not None:
            try:
                base_time = clock_of(text, 24)
            except BadInput as error:
                losses["stt"] = str(error)
        if not group.params.keys().isdisjoint(("op", "cl", "sdd", "md")):
            keys = _days(group, around.keys, losses)
            months, unsure = _months(group, around)
            around = around._replace(name=self._name_of(group), keys=keys | months, month_losses=unsure)
        own = (Loss(group, key, why, True) for key, why in losses.items())
        return around._replace(base_time=base_time, losses=(*around.losses, *own))


def clock_of(text: str, hours: int) -> int:
    """Returns the seconds since midnight of `hh:mm`."""
    if not (match := re.fullmatch("([0-9]{1,2}):([0-9]{1,2})", text.strip())):
        raise BadInput(f"{quoted(text)} is not a time such as 09:00")
    return parse_clock(f"{match[1]}:{match[2]:0>2}", hours=hours)


def _days(group: Unit, around: dict[str, Any], losses: dict[str, str]) -> dict[str, Any]:
    """The nearest group that mentions a day decides, so its weekdays also win over the dates of those around it."""
    is_open: dict[str, bool] = {}
    for key in ("op", "cl"):
        for text in group.params.get(key, ()):
            try:
                day = WEEKDAYS.get(text.strip()) or parse_date(text).isoformat()
            except BadInput:
                losses[key] = f"{quoted(text)} is neither a date such as 2027/01/31 nor a weekday"
                continue
            if is_open.setdefault(day, key == "op") != (key == "op"):
                losses[key] = f"{quoted(text)} is both open and closed"
    weekend = [day for day in WEEKDAY_WORDS if not is_open.get(day, day not in around["weekend"])]
    dates = {
        day: key == "open"
        for key in ("closed", "open")
        for day in around.get(key, ())
        if WEEKDAY_WORDS[date.fromisoformat(day).weekday()] not in is_open
    } | {day: value for day, value in is_open.items() if day not in WEEKDAY_WORDS}
    if len(weekend) == 7 and not any(dates.values()):
        losses["cl"], weekend = "it leaves no open day", []
    listed = {key: sorted(day for day in dates if dates[day] == (key == "open")) for key in ("closed", "open")}
    return {"weekend": weekend} | {key: days for key, days in listed.items() if days}


def _months(group: Unit, around: GroupCalendar) -> tuple[dict[str, Any], tuple[Loss, ...]]:
    starts, named_for = around.keys.get("month_starts", 1), around.keys.get("month_named_for", "start")
    losses = [each for each in around.month_losses if each.key not in group.params]
    if (text := group.value("sdd")) is not None:
        match = _BASE_DAY.fullmatch(text.strip())
        if not match or not 1 <= int(match[2]) <= (4 if match[1] else 31):
            losses.append(Loss(group, "sdd", f"{quoted(text)} is no day from 1 to 31, or mo:1 to su:4", True))
        else:
            starts = f"{WEEKDAYS[match[1]]}#{int(match[2])}" if match[1] else int(match[2])
            if int(match[2]) > 28:
                losses.append(Loss(group, "sdd", "a month without that day begins on its last; JP1's may not", True))
    if (text := group.value("md")) is not None:
        if text.strip() not in ("th", "ne"):
            losses.append(Loss(group, "md", f"{quoted(text)} is neither th nor ne", True))
        named_for = "end" if text.strip() == "ne" else "start"
    keys = {"month_starts": starts} if starts != 1 else {}
    return keys | ({"month_named_for": named_for} if named_for == "end" else {}), tuple(losses)
