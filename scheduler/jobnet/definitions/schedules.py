"""Builds the schedule of a canonical trigger. Many triggers have the same timing, so they share what is built."""

import json
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from hashlib import blake2b
from typing import Any
from zoneinfo import ZoneInfo

from jobnet.errors import BadInput
from jobnet.timing.calendars import WEEKDAYS, Calendar, holidays_of
from jobnet.timing.cron import Expression, parse_cron, parse_quartz
from jobnet.timing.daily import Times, parse_clock, parse_exclusion
from jobnet.timing.days import ALL_MONTHS, MonthDay, Move, MovedDays, NthOpenDays, OpenDays, Pattern, Weekday
from jobnet.timing.hints import listed
from jobnet.timing.instants import Instant, parse_duration, parse_time, parse_zone
from jobnet.timing.rules import Once, OnEvents, Recurring, Repeat, Rule
from jobnet.timing.schedule import PlanPeriod, Schedule
from jobnet.timing.since_success import Period, SinceSuccess

_NOT_TIMING = frozenset(("params", "start_within", "coalesce", "description", "timezone"))
_SAME_AS_ABSENT = {"enabled": True, "exclude": [], "jitter": "0s", "if_closed": "skip", "shift": 0}
_WEEKDAY_NUMBERS = {name[:3].lower(): number for number, name in enumerate(WEEKDAYS)}


class _Frozen:
    """A JSON value as a cache key."""

    __slots__ = ("text", "value")

    def __init__(self, value: Any) -> None:
        self.value = value
        self.text = json.dumps(value, sort_keys=True)

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Frozen) and self.text == other.text

    def __repr__(self) -> str:
        return self.text


def period_of(keys: Mapping[str, Any], zone: ZoneInfo) -> tuple[Instant | None, Instant | None]:
    begins, ends = keys.get("begins"), keys.get("ends")
    return parse_time(begins, zone) if begins else None, parse_time(ends, zone, end=True) if ends else None


def schedule_of(
    trigger: Mapping[str, Any], zone: str, plan: PlanPeriod | None = None, replaced_by: tuple[PlanPeriod, ...] = ()
) -> tuple[Schedule, str]:
    """The schedule, and a digest of the keys that say when it fires."""
    timing = tuple(
        [
            (key, value if type(value) is str else _Frozen(value))
            for key, value in trigger.items()
            if key not in _NOT_TIMING and value != _SAME_AS_ABSENT.get(key)
        ]
    )
    return _schedule(timing, trigger.get("timezone", zone), plan, replaced_by)


@lru_cache(maxsize=32_768)
def _schedule(
    timing: tuple[tuple[str, Any], ...], zone_name: str, plan: PlanPeriod | None, replaced_by: tuple[PlanPeriod, ...]
) -> tuple[Schedule, str]:
    keys: dict[str, Any] = {key: value if type(value) is str else value.value for key, value in timing}
    zone = parse_zone(zone_name)
    begins, ends = period_of(keys, zone)
    calendar = None
    if "calendar" in keys or "business_day" in keys or "nth_business_day" in keys:
        calendar = calendar_of(keys.get("calendar", {}))
    schedule = Schedule(
        _rule(keys, zone, calendar, begins),
        zone,
        enabled=keys.get("enabled", True),
        begins=begins,
        ends=ends,
        exclusion=parse_exclusion(keys["exclude"], zone) if "exclude" in keys else None,
        calendar=calendar,
        plan=plan,
        replaced_by=replaced_by,
    )
    # Another spelling of the same timing must not count as a change, which would reset the trigger's count.
    said = [f"zone={zone_name} begins={begins} ends={ends} plan={plan and plan[1:]}"]
    for key, value in timing:
        if key in ("cron", "quartz"):
            said.append(f"{key}={value.lower()}")
        elif key == "at":
            said.append(f"at={sorted({parse_time(text, zone) for text in value.value})}")
        elif key not in ("begins", "ends"):
            said.append(f"{key}={value}")
    for each in replaced_by:
        said.append(f"replaced={each[1:]}")
    said.sort()
    return schedule, blake2b("\n".join(said).encode(), digest_size=8).hexdigest()


def calendar_of(keys: Mapping[str, Any]) -> Calendar:
    return _calendar(_Frozen(keys))


@lru_cache(maxsize=256)
def _calendar(frozen: _Frozen) -> Calendar:
    keys = frozen.value
    closed = dict.fromkeys(keys.get("closed", ()), "") | keys.get("dates", {})
    return Calendar(
        holidays=holidays_of(keys["holidays"], tuple(keys.get("categories", ()))) if "holidays" in keys else None,
        weekend=[_WEEKDAY_NUMBERS[day] for day in keys["weekend"]] if "weekend" in keys else None,
        closed={date.fromisoformat(day): name for day, name in closed.items()},
        opened=map(date.fromisoformat, keys.get("open", ())),
        years=(keys["years"][0], keys["years"][1]) if "years" in keys else None,
    )


def _rule(keys: Mapping[str, Any], zone: ZoneInfo, calendar: Calendar | None, begins: Instant | None) -> Rule:
    if "every" in keys:
        return Repeat(parse_duration(keys["every"]), zone, begins, keys.get("count"))
    if "since_success" in keys:
        time = parse_clock(keys["time"][0]) if "time" in keys else None
        return SinceSuccess(Period.parse(keys["since_success"]), zone, time)
    if "events" in keys:
        return OnEvents(_describe_events(keys["events"], keys.get("count")))
    if calendar and "business_day" in keys:
        return Recurring(OpenDays(calendar), _business_times(keys["business_day"]), zone)
    if calendar and "nth_business_day" in keys:
        return Recurring(NthOpenDays(calendar, tuple(keys["nth_business_day"])), _business_times(keys["time"]), zone)
    move = Move(calendar, keys.get("if_closed", "skip"), keys.get("shift", 0)) if calendar else None
    if "at" in keys:
        return Once(keys["at"], zone, move)
    if "datetime" in keys:
        pattern, times, real_time = datetime_expression(keys["datetime"])
    else:
        pattern, times, real_time = parse_cron(keys["cron"]) if "cron" in keys else parse_quartz(keys["quartz"])
    return Recurring(MovedDays(pattern, move) if move else pattern, times, zone, real_time=real_time)


def datetime_expression(fields: Mapping[str, Any]) -> Expression:
    pattern = Pattern(
        days=tuple(map(MonthDay, fields.get("days", ()))),
        weekdays=tuple(Weekday(_WEEKDAY_NUMBERS[day]) for day in fields.get("weekdays", ())),
        months=tuple(fields.get("months", ALL_MONTHS)),
        years=tuple(fields.get("years", ())),
    )
    if not pattern.is_possible():
        raise BadInput("datetime: it names an impossible date, so it would never fire")
    hours, minutes = fields.get("hours", range(24)), fields.get("minutes", [0])
    # Leaving the hours out is cron's *, which follows real time.
    return Expression(pattern, Times(tuple(h * 3600 + m * 60 for h in hours for m in minutes)), "hours" not in fields)


def _business_times(texts: list[str]) -> Times:
    return Times(tuple(sorted(parse_clock(text, hours=48) for text in texts)))


def _describe_events(events: Mapping[str, list[dict[str, str]]], count: int | None) -> str:
    ((mode, conditions),) = events.items()
    phrases = []
    for condition in conditions:
        if "signal" in condition:
            phrases.append(f"the signal {condition['signal']} arrives")
        elif "jobnet" in condition:
            phrases.append(f"{condition['jobnet']} succeeds")
        else:
            agent = f" on {condition['agent']}" if "agent" in condition else ""
            phrases.append(f"a file {condition['file']} appears{agent}")
    limit = "" if count is None else ", once" if count == 1 else f", {count} times"
    return f"when {listed(phrases, 'and' if mode == 'all' else 'or')}{limit}"
