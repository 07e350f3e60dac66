"""The keys of triggers, calendars and events, and the values that each takes."""

import re
from collections.abc import Callable
from datetime import date
from functools import lru_cache
from typing import Any

from jobnet.definitions import event_keys, validators
from jobnet.definitions.names import check_params
from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.validators import (
    BOOLEAN,
    FILLED,
    JSON,
    TEXT,
    Validator,
    checked,
    integer,
    many,
    record,
    scalar,
    word,
)
from jobnet.errors import BadInput
from jobnet.timing.calendars import WEEKDAYS
from jobnet.timing.cron import parse_cron, parse_quartz
from jobnet.timing.cycles import Cycle
from jobnet.timing.daily import format_clock, parse_clock, parse_exclusion, parse_range
from jobnet.timing.hints import hint, quoted
from jobnet.timing.instants import (
    DAY,
    FIRST_YEAR,
    LAST_YEAR,
    UTC,
    format_duration,
    parse_date,
    parse_duration,
    parse_time,
    parse_zone,
)
from jobnet.timing.phrases import MONTHS
from jobnet.timing.since_success import Period

WEEKDAY_WORDS = tuple(day[:3].lower() for day in WEEKDAYS)
_STRING = {"type": "string"}
_DURATION = {"anyOf": [{"type": "string", "pattern": r"^\s*(0|([\d.]+\s*[A-Za-z]+[\s,]*)+)$"}, {"const": 0}]}
# Editors that follow YAML 1.1 see an unquoted 22:00 as the number 1320.
_CLOCK = {"type": ["string", "integer"], "pattern": r"^\s*\d\d?:\d\d(:\d\d)?\s*$"}
_TIME = {"type": ["string", "integer"], "pattern": r"^\s*\d{4}"}


@lru_cache(maxsize=4096)
def _duration(text: str) -> str:
    return format_duration(parse_duration(text))


def _positive_duration(text: str) -> str:
    if parse_duration(text) < 1000:
        raise BadInput("it must be at least 1ms")
    return _duration(text)


def _start_within(text: str) -> str:
    folded = text.strip().lower()
    if folded in ("next", "forever"):
        return folded
    if folded[:1].isalpha():
        raise BadInput(f"expected a duration, next or forever, found {quoted(text)}{hint(folded, ('next', 'forever'))}")
    return _duration(text)


def _time(text: str) -> str:
    parse_time(text, UTC)
    return " ".join(text.split())


def _expression(parse: Callable[[str], object]) -> Validator:
    def convert(text: str) -> str:
        spaced = " ".join(text.split())
        parse(spaced)
        return text if spaced == text else spaced

    return scalar(convert, {"type": "string", "pattern": r"^\s*(@\w+|(\S+\s+){4,6}\S+)\s*$"})


def _by_name(text: str, names: tuple[str, ...], what: str) -> int:
    folded = text.strip().lower()
    for index, name in enumerate(names):
        if len(folded) >= 3 and name.lower().startswith(folded):
            return index
    short = [name[:3].lower() for name in names]
    raise BadInput(f"expected a {what} from {short[0]} to {short[-1]}, found {quoted(text)}{hint(folded[:3], short)}")


def _month(text: str) -> int:
    if not re.fullmatch(r"\s*[0-9]{1,9}\s*", text):
        return _by_name(text, MONTHS, "month") + 1
    if not 1 <= int(text) <= 12:
        raise BadInput(f"months count from 1 to 12, found {int(text)}")
    return int(text)


def _month_starts(text: str) -> int | str:
    weekday, mark, number = text.strip().rpartition("#")
    if not re.fullmatch("[0-9]{1,2}", number) or not 1 <= int(number) <= (4 if mark else 31):
        raise BadInput(f"expected a day from 1 to 31, or a weekday such as mon#1 to mon#4, found {quoted(text)}")
    return f"{WEEKDAY_WORDS[_by_name(weekday, WEEKDAYS, 'weekday')]}#{int(number)}" if mark else int(number)


def _whole_days(text: str) -> str:
    if (duration := parse_duration(text)) % DAY or not duration:
        raise BadInput(f"expected whole days, such as 2d, found {quoted(text)}")
    return _duration(text)


def _exclusion(ranges: list[str]) -> list[str]:
    if len(ranges) > 1440:
        raise BadInput("there are more ranges than minutes in a day")
    parse_exclusion(ranges, UTC)
    return ranges


def _param(node: Any, document: Place, path: KeyPath) -> Any:
    """A number keeps its spelling, and a name with nothing after it is empty text."""
    value = JSON.read(node, document, path)
    return value if node != "" and (value is None or isinstance(value, bool | list | dict)) else str(node)


def _position(position: int) -> int:
    if position == 0:
        raise BadInput("open days count from 1, or back from -1 for the last")
    return position


def _years(years: list[int]) -> list[int]:
    return [min(years), max(years)]


def _sorted(item: Validator, *, empty: bool = False) -> Validator:
    return checked(many(item, empty=empty), sorted)


def _day_starts(text: str) -> str:
    if (second := parse_clock(text)) % 60:
        raise BadInput("a business day starts on a whole minute, such as 08:00")
    return format_clock(second)


def _iso_date(text: str) -> str:
    return date.isoformat(parse_date(text))


DURATION = scalar(_duration, _DURATION)
POSITIVE_DURATION = scalar(_positive_duration, _DURATION)
TIME = scalar(_time, _TIME)
DAY_STARTS = scalar(_day_starts, _CLOCK)
ZONE = scalar(lambda text: parse_zone(text).key, _STRING)
PARAMS = checked(
    validators.keyed(str, Validator(_param, {})), lambda params: check_params(dict(sorted(params.items())))
)
CONDITION = event_keys.event(DURATION)

_WEEKDAY = scalar(
    lambda text: WEEKDAY_WORDS[_by_name(text, WEEKDAYS, "weekday")],
    {
        "anyOf": [
            {"enum": list(WEEKDAY_WORDS)},
            *validators.any_case([f"{day}\\D*" for day in WEEKDAY_WORDS])["anyOf"][1:],
        ]
    },
)
_WEEKDAYS = checked(many(_WEEKDAY), lambda days: sorted(days, key=WEEKDAY_WORDS.index))
_DATES = _sorted(scalar(_iso_date, _TIME), empty=True)
_YEAR = integer(FIRST_YEAR, LAST_YEAR)
_MONTHS = _sorted(scalar(_month, {"type": ["integer", "string"], "minimum": 1, "maximum": 12}))
BUSINESS_TIME = scalar(lambda text: format_clock(parse_clock(text, hours=48)), _CLOCK)
_BUSINESS_TIMES = _sorted(BUSINESS_TIME)
_RANGE = scalar(
    lambda text: "-".join(map(format_clock, parse_range(text))), {**_STRING, "pattern": r"\d:\d\d.+\d:\d\d"}
)

CALENDAR = record(
    {
        "holidays": scalar(lambda text: text.strip().upper(), validators.ANY_SCALAR),
        "categories": _sorted(scalar(lambda text: text.strip().lower(), _STRING), empty=True),
        "weekend": _WEEKDAYS,
        "closed": _DATES,
        "open": _DATES,
        "file": FILLED,
        "division": FILLED,
        "date_format": FILLED,
        "encoding": FILLED,
        "where": validators.either(word("all"), dict, validators.keyed(str, many(TEXT, empty=False))),
        "dates": checked(validators.keyed(_iso_date, TEXT), lambda dates: dict(sorted(dates.items()))),
        "years": checked(many(integer(1, 9999), empty=False), _years),
        "month_starts": scalar(_month_starts, {"type": ["integer", "string"], "minimum": 1, "maximum": 31}),
        "month_named_for": word("start", "end"),
    }
)

TRIGGER_KINDS = {
    "cron": _expression(parse_cron),
    "quartz": _expression(parse_quartz),
    "nth_business_day": _sorted(checked(integer(-35, 35), _position)),
    "datetime": record(
        {
            "years": _sorted(_YEAR),
            "months": _MONTHS,
            "days": _sorted(integer(1, 31)),
            "weekdays": checked(many(_WEEKDAY, empty=False), lambda days: sorted(days, key=WEEKDAY_WORDS.index)),
            "hours": _sorted(integer(0, 23)),
            "minutes": _sorted(integer(0, 59)),
        }
    ),
    "business_day": _BUSINESS_TIMES,
    "at": many(TIME, empty=False),
    "every": POSITIVE_DURATION,
    "since_success": scalar(lambda text: str(Period.parse(text)), _DURATION),
    "events": event_keys.events(CONDITION),
}
TRIGGER_KEYS = {
    **TRIGGER_KINDS,
    "time": _BUSINESS_TIMES,
    "counting": word("open", "closed", "all", *WEEKDAY_WORDS),
    "months": _MONTHS,
    "cycle": scalar(lambda text: str(Cycle.parse(text)), {**_STRING, "pattern": r"^\s*\d+\s.+\s\d{4}"}),
    "count": integer(1, 10**9),
    "calendar": validators.either(validators.name("calendar"), dict, CALENDAR),
    "if_closed": word("skip", "previous", "next", "run"),
    "if_closed_within": scalar(_whole_days, _DURATION),
    "shift": integer(-366, 366),
    "shift_within": scalar(_whole_days, _DURATION),
    "distinct": BOOLEAN,
    "timezone": ZONE,
    "enabled": BOOLEAN,
    "begins": TIME,
    "ends": TIME,
    "exclude": checked(many(_RANGE), _exclusion),
    "jitter": DURATION,
    "start_within": scalar(_start_within, {"anyOf": [_DURATION, validators.any_case(("next", "forever"))]}),
    "coalesce": BOOLEAN,
    "catch_up": BOOLEAN,
    "params": PARAMS,
    "description": TEXT,
    "was": validators.name("trigger"),
}
TRIGGER = record(TRIGGER_KEYS)

_EXPRESSIONS = ("cron", "quartz", "datetime")
_MOVABLE = (*_EXPRESSIONS, "at", "nth_business_day")
TRIGGER_KEY_FITS = {
    "time": (*_MOVABLE, "since_success"),
    "count": ("every", "events"),
    "cycle": (*_EXPRESSIONS, "nth_business_day", "business_day"),
    **dict.fromkeys(("counting", "months"), ("nth_business_day",)),
    **dict.fromkeys(("calendar", "catch_up", "distinct"), (*_MOVABLE, "business_day")),
    **dict.fromkeys(("if_closed", "if_closed_within", "shift", "shift_within"), _MOVABLE),
}
"""The keys that only some kinds take."""
TRIGGER_DEFAULT_FITS = {
    "time": ("nth_business_day", "since_success"),
    **dict.fromkeys(("if_closed", "shift"), (*_EXPRESSIONS, "at")),
}
"""The keys that `defaults` gives to fewer kinds than take them, since the others say that by themselves."""
