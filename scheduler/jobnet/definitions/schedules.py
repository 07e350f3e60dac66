"""Builds the schedule of a canonical trigger. Many triggers have the same timing, so they share what is built."""

import json
from collections.abc import Mapping
from datetime import date
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from jobnet.definitions.named_calendars import without_name
from jobnet.errors import BadInput
from jobnet.timing import since_success
from jobnet.timing.calendars import WEEKDAYS, Calendar, holidays_of
from jobnet.timing.cron import Expression, parse_cron, parse_quartz
from jobnet.timing.cycles import Cycle, InCycle
from jobnet.timing.daily import Times, parse_clock, parse_exclusion
from jobnet.timing.days import (
    ALL_MONTHS,
    ENDS,
    Dates,
    Days,
    IfClosed,
    MonthDay,
    Move,
    MovedDays,
    NthDays,
    OpenDays,
    Pattern,
    Weekday,
)
from jobnet.timing.hints import listed
from jobnet.timing.instants import DAY, Instant, parse_date, parse_duration, parse_time, parse_zone
from jobnet.timing.months import PLAIN_MONTHS, Months
from jobnet.timing.periods import BusinessDay, Period
from jobnet.timing.rules import AcrossMidnight, Once, OnEvents, Recurring, Repeat, Rule
from jobnet.timing.schedule import Schedule

_NOT_TIMING = frozenset(("params", "start_within", "coalesce", "catch_up", "description", "timezone", "was", "fired"))
_SAME_AS_ABSENT = {
    "enabled": True,
    "exclude": [],
    "jitter": "0s",
    "if_closed": "skip",
    "shift": 0,
    "counting": "open",
    "distinct": False,
}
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


def business_day_of(zone: str, day_starts: str | None) -> BusinessDay:
    return BusinessDay(parse_zone(zone), parse_clock(day_starts) if day_starts else 0)


def period_of(keys: Mapping[str, Any], day: BusinessDay, plan: str | None = None) -> Period:
    return Period.parse(keys.get("begins"), keys.get("ends"), day, plan)


def schedule_of(
    trigger: Mapping[str, Any],
    zone: str,
    day_starts: str | None = None,
    plan: Period | None = None,
    replaced_by: tuple[Period, ...] = (),
) -> tuple[Schedule, str]:
    """The schedule, and a digest of the keys that say when it fires."""
    timing = tuple(
        [
            (key, value if type(value) is str else _Frozen(without_name(value) if key == "calendar" else value))
            for key, value in trigger.items()
            if key not in _NOT_TIMING and value != _SAME_AS_ABSENT.get(key)
        ]
    )
    return _schedule(timing, trigger.get("timezone", zone), day_starts, plan, replaced_by)


@lru_cache(maxsize=32_768)
def _schedule(
    timing: tuple[tuple[str, Any], ...],
    zone_name: str,
    day_starts: str | None,
    plan: Period | None,
    replaced_by: tuple[Period, ...],
) -> tuple[Schedule, str]:
    keys: dict[str, Any] = {key: value if type(value) is str else value.value for key, value in timing}
    day = business_day_of(zone_name, day_starts)
    period = period_of(keys, day)
    calendar = None
    if "calendar" in keys or "business_day" in keys or "nth_business_day" in keys:
        calendar = calendar_of(keys.get("calendar", {}))
    rule = _rule(keys, day, calendar, period.begins)
    schedule = Schedule(
        rule,
        day,
        enabled=keys.get("enabled", True),
        period=period,
        exclusion=parse_exclusion(keys["exclude"], day.zone) if "exclude" in keys else None,
        calendar=calendar,
        plan=plan,
        replaced_by=replaced_by,
        is_distinct=keys.get("distinct", False),
    )
    # Another spelling of the same timing must not count as a change, which would reset the trigger's count.
    # Digests are stored, so what a definition gives here may never change.
    said = [f"zone={zone_name} begins={period.begins} ends={period.ends} plan={plan and plan[:2]}"]
    if day.starts:
        said.append(f"day_starts={day.starts}")
    for key, value in timing:
        if key in ("cron", "quartz"):
            said.append(f"{key}={value.lower()}")
        elif key == "at":
            said.append(f"at={sorted({parse_time(text, day.zone) for text in value.value})}")
        elif key not in ("begins", "ends"):
            said.append(f"{key}={value}")
    if plan is None:
        said += [f"replaced={each[:2]}" for each in replaced_by]
    if rule.outlasts_its_day:
        said += _instants_like_dates([period, *filter(None, [plan]), *replaced_by], day)
    said.sort()
    schedule.meaning = tuple(each for each in said if not each.startswith("calendar="))
    return schedule, blake2b("\n".join(said).encode(), digest_size=8).hexdigest()


def _instants_like_dates(periods: list[Period], day: BusinessDay) -> list[str]:
    """For a 25:00 firing, `ends: 2027-08-05` and `ends: 2027-08-06 00:00` are not two spellings of one timing."""
    edges = [
        edge for each in periods for edge, dated in ((each.begins, each.first), (each.ends, each.last)) if not dated
    ]
    return [f"instant={edge}" for edge in edges if edge is not None and edge == day.start_of(day.date_at(edge))]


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
        months=_months(keys),
    )


def _months(keys: Mapping[str, Any]) -> Months:
    weekday, _, starts = str(keys.get("month_starts", 1)).rpartition("#")
    return Months(int(starts), _WEEKDAY_NUMBERS.get(weekday), keys.get("month_named_for") == "end")


def _rule(keys: Mapping[str, Any], day: BusinessDay, calendar: Calendar | None, begins: Instant | None) -> Rule:
    if "every" in keys:
        return Repeat(parse_duration(keys["every"]), day, begins, keys.get("count"))
    if "since_success" in keys:
        time = parse_clock(keys["time"][0]) if "time" in keys else None
        return since_success.SinceSuccess(since_success.Period.parse(keys["since_success"]), day, time)
    if "events" in keys:
        return OnEvents(_describe_events(keys["events"], keys.get("count")))
    cycle = Cycle.parse(keys["cycle"]) if "cycle" in keys else None
    move = _move(keys, calendar) if calendar else None
    if "at" in keys and "time" not in keys:
        return Once(keys["at"], day, move)
    days, times, real_time = _days_and_times(keys, calendar)
    has_end = isinstance(days, Dates) or (isinstance(days, Pattern) and days.years)
    if cycle and not cycle.needs_calendar:
        days = InCycle(days, cycle, months=days.calendar.months if isinstance(days, NthDays) else PLAIN_MONTHS)

    def moved(days: Days) -> Days:
        if cycle and cycle.needs_calendar:
            days = InCycle(days, cycle, calendar)
        return MovedDays(days, move, ENDS if has_end else cycle.years if cycle else 1) if move else days

    if calendar and times.starts[0] < day.starts and keys.keys().isdisjoint(("time", "business_day")):
        return AcrossMidnight(days, times, moved, day, real_time=real_time)
    return Recurring(moved(days), times, day, real_time=real_time)


def counted_days(keys: Mapping[str, Any]) -> set[str]:
    """Returns `open` if the trigger's days are all open ones before any move, and `closed` if they are all closed."""
    kinds = {"open" if "business_day" in keys else keys.get("counting", "open") if "nth_business_day" in keys else ""}
    if keys.get("cycle"):
        kinds.add(Cycle.parse(keys["cycle"]).unit.removesuffix(" day"))
    return kinds & {"open", "closed"}


def _move(keys: Mapping[str, Any], calendar: Calendar) -> Move | None:
    counted, shift = counted_days(keys), keys.get("shift", 0)
    if_closed: IfClosed = "run" if "open" in counted else keys.get("if_closed", "run" if counted else "skip")
    if counted and if_closed == "run" and not shift:
        return None
    limits = (parse_duration(keys[key]) // DAY if key in keys else None for key in ("if_closed_within", "shift_within"))
    return Move(calendar, if_closed, shift, *limits)


def _days_and_times(keys: Mapping[str, Any], calendar: Calendar | None) -> tuple[Days, Times, bool]:
    """The last is whether the times follow real time through a clock change."""
    days: Days
    if calendar and "business_day" in keys:
        return OpenDays(calendar), _business_times(keys["business_day"]), False
    if calendar and "nth_business_day" in keys:
        counting, months = keys.get("counting", "open"), tuple(keys.get("months", ALL_MONTHS))
        days = NthDays(calendar, tuple(keys["nth_business_day"]), _WEEKDAY_NUMBERS.get(counting, counting), months)
    elif "at" in keys:
        days = Dates(tuple(sorted(set(map(parse_date, keys["at"])))))
    elif "time" in keys:
        days = expression_of(keys).pattern
    else:
        return expression_of(keys)
    return days, _business_times(keys["time"]), False


def expression_of(keys: Mapping[str, Any]) -> Expression:
    """Returns the expression of a `cron`, `quartz` or `datetime` trigger."""
    if "datetime" in keys:
        return _datetime_expression(keys["datetime"])
    return parse_cron(keys["cron"]) if "cron" in keys else parse_quartz(keys["quartz"])


def _datetime_expression(fields: Mapping[str, Any]) -> Expression:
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
