"""Instants and durations as whole microseconds, and their written forms."""

import re
from datetime import date, datetime, timedelta
from fractions import Fraction
from functools import cache, lru_cache
from typing import TypeAlias
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from jobnet.errors import BadInput
from jobnet.timing.clock_changes import DAY_SECONDS, EPOCH, date_of, day_of, first_reaching, wall_at
from jobnet.timing.hints import hint, quoted

Instant: TypeAlias = int
"""Microseconds since 1970-01-01 00:00 UTC."""
Duration: TypeAlias = int
"""Microseconds."""

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
UTC = ZoneInfo("UTC")

# Far enough inside datetime's range that sums of times and durations stay inside it too.
FIRST_YEAR, LAST_YEAR = 1900, 2999
LONGEST = 36_525 * DAY

_MICROSECOND = timedelta(microseconds=1)
_UNITS = {
    word: size
    for size, words in (
        (1, "us microsecond microseconds"),
        (1000, "ms millisecond milliseconds"),
        (SECOND, "s sec secs second seconds"),
        (MINUTE, "m min mins minute minutes"),
        (HOUR, "h hr hrs hour hours"),
        (DAY, "d day days"),
        (7 * DAY, "w wk wks week weeks"),
    )
    for word in words.split()
}
_TERM = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})\s*([a-z]+)[\s,]*")
_TIME = re.compile(
    r"(\d{4})[-/](\d\d?)[-/](\d\d?)"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?(Z|UTC|[+-]\d\d(?::?[0-5]\d)?)?)?",
    re.ASCII,
)
_FROM_NOW = re.compile(r"([-+]?)(0|[0-9.]+\s*(?![Tt][0-9])[A-Za-z].*)", re.DOTALL)
_COMPACT_TIME = re.compile(r"\A(\d{4})(\d\d)(\d\d)(?:T(\d\d)(\d\d)(\d\d)?)?(?!\d)", re.ASCII)


def to_instant(moment: datetime) -> Instant:
    if moment.utcoffset() is None:
        raise BadInput(f"the time {moment} has no zone: pass an aware datetime")
    _check_year(moment.year, str(moment))
    return (moment - EPOCH) // _MICROSECOND


def to_datetime(instant: Instant, zone: ZoneInfo = UTC) -> datetime:
    return (EPOCH + timedelta(microseconds=instant)).astimezone(zone)


def local_date(instant: Instant, zone: ZoneInfo) -> date:
    return date_of(wall_at(instant // SECOND, zone) // DAY_SECONDS)


def duration_terms(text: str) -> list[tuple[Fraction, Duration]]:
    """`1h30m` as each number with the size of its unit."""
    rest = text.strip().lower()
    terms: list[tuple[Fraction, Duration]] = []
    while len(terms) < len(_UNITS) and (match := _TERM.match(rest)):
        number, unit = match.groups()
        if unit not in _UNITS:
            advice = "; write it in days" if unit.startswith(("mo", "y", "q")) else hint(unit, _UNITS)
            raise BadInput(f"{quoted(text)} is not a duration: unknown unit {quoted(unit)}{advice}")
        terms.append((Fraction(number), _UNITS[unit]))
        rest = rest[match.end() :]
    if rest or not terms:
        raise BadInput(f"{quoted(text)} is not a duration: write numbers with units, such as 90s, 10m, 1h30m or 2d")
    return terms


@lru_cache(maxsize=4096)
def parse_duration(text: str) -> Duration:
    if text.strip() == "0":
        return 0
    duration = round(sum(number * size for number, size in duration_terms(text)))
    if duration > LONGEST:
        raise BadInput(f"{quoted(text)} is longer than 100 years")
    return duration


def format_duration(duration: Duration) -> str:
    if duration < 0:
        return "-" + format_duration(-duration)
    text = ""
    for unit, size in (("d", DAY), ("h", HOUR), ("m", MINUTE)):
        count, duration = divmod(duration, size)
        if count:
            text += f"{count}{unit}"
    if duration or not text:
        seconds, fraction = divmod(duration, SECOND)
        text += f"{seconds}.{fraction:06}".rstrip("0").rstrip(".") + "s"
    return text


def parse_date(text: str) -> date:
    match = _match_time(text)
    if not match or match[4]:
        raise BadInput(f"{quoted(text)} is not a date: write it like 2027-08-02")
    return _date_in(match, text)


def bare_date(text: str) -> date | None:
    """None if it has a time of day."""
    match = _match_time(text)
    return _date_in(match, text) if match and not match[4] else None


def parse_time(text: str, zone: ZoneInfo, *, end: bool = False) -> Instant:
    """A time without an offset is local to `zone`. A bare date is its first instant.

    With `end`, it is the first instant after the day, minute or second that the text names.
    """
    match = _match_time(text)
    if not match:
        raise BadInput(f"{quoted(text)} is not a time: write it like 2027-08-02 09:00, with an offset if you wish")
    midnight = day_of(_date_in(match, text)) * DAY_SECONDS
    if not match[4]:
        return first_reaching(midnight + (DAY_SECONDS if end else 0), zone) * SECOND
    hour, minute, second = (int(part or 0) for part in match.group(4, 5, 6))
    fraction = int((match[7] or "").ljust(6, "0")[:6])
    if minute > 59 or second > 59 or (hour, minute, second, fraction) > (24, 0, 0, 0):
        raise BadInput(f"{quoted(text)} is not a time: the day has no such time")
    wall = midnight + hour * 3600 + minute * 60 + second
    if end and hour < 24:
        fraction += 1 if match[7] else SECOND if match[6] else MINUTE
    if offset := match[8]:
        return (wall - _offset_seconds(offset, text)) * SECOND + fraction
    return first_reaching(wall, zone) * SECOND + fraction


def parse_bound(text: str, zone: ZoneInfo, now: Instant, *, ahead: bool = False, end: bool = False) -> Instant:
    """One end of a period: a time, or a duration before `now`. A command that looks `ahead` counts it forwards.

    With a sign, as in `+2h`, a duration goes that way in any command.
    """
    if _match_time(text):
        return parse_time(text, zone, end=end)
    if not (match := _FROM_NOW.fullmatch(text.strip())):
        raise BadInput(f"{quoted(text)} is not a time: write it like 2027-08-02 09:00, or as a duration such as 2h")
    forwards = match[1] == "+" if match[1] else ahead
    return now + parse_duration(match[2]) * (1 if forwards else -1)


def written_wall(text: str, zone: ZoneInfo) -> int:
    """The wall time that `text` names in `zone`, even if the clock skips it."""
    match = _match_time(text)
    if match and match[8]:
        return wall_at(parse_time(text, zone) // SECOND, zone)
    return parse_time(text, UTC) // SECOND


def format_time(instant: Instant, zone: ZoneInfo) -> str:
    return to_datetime(instant, zone).strftime("%Y-%m-%d %H:%M:%S %Z")


@lru_cache(maxsize=1024)
def parse_zone(text: str) -> ZoneInfo:
    key = text.strip()
    # "localtime" would mean something else on each machine of a cluster.
    if key != "localtime" and len(key) < 64 and key.count("/") < 3:
        try:
            return ZoneInfo(key)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            if known := _zone_names().get(key.lower().replace(" ", "_")):
                return ZoneInfo(known)
    cities = [name for lower, name in _zone_names().items() if lower.endswith("/" + key.lower().replace(" ", "_"))]
    advice = f" (did you mean {cities[0]}?)" if cities else hint(key, _zone_names().values())
    raise BadInput(f"unknown time zone {quoted(text)}{advice or '; write a name such as Europe/Paris or UTC'}")


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime"})}


def _match_time(text: str) -> re.Match[str] | None:
    def spelled_out(match: re.Match[str]) -> str:
        clock = f"T{match[4]}:{match[5]}:{match[6] or '00'}" if match[4] else ""
        return f"{match[1]}-{match[2]}-{match[3]}{clock}"

    return _TIME.fullmatch(_COMPACT_TIME.sub(spelled_out, " ".join(text.upper().split())))


def _date_in(match: re.Match[str], text: str) -> date:
    year, month, day = map(int, match.group(1, 2, 3))
    _check_year(year, text)
    try:
        return date(year, month, day)
    except ValueError:
        raise BadInput(f"{quoted(text)} is an impossible date") from None


def _check_year(year: int, text: str) -> None:
    if not FIRST_YEAR <= year <= LAST_YEAR:
        raise BadInput(f"{quoted(text)} is outside the years {FIRST_YEAR} to {LAST_YEAR}")


def _offset_seconds(offset: str, text: str) -> int:
    if offset in ("Z", "UTC"):
        return 0
    hours, minutes = int(offset[1:3]), int(offset[3:].lstrip(":") or 0)
    if hours > 23:
        raise BadInput(f"{quoted(text)} is not a time: no zone has that offset")
    return (hours * 3600 + minutes * 60) * (-1 if offset[0] == "-" else 1)
