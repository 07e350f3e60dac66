"""iCalendar, with events of several days and repeats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from dateutil.rrule import rrulestr
from icalendar import Calendar

from jobnet.definitions.calendar_files.closures import MAX_DATES, Closure, Fields, Unreadable

MAX_REPEATING_EVENTS = 250
LAST_YEAR = 2100
"""Where repeats stop. It is fixed so that a file reads the same on any day."""
_NOT_FIELDS = {"UID", "SEQUENCE", "RRULE", "RDATE", "EXDATE"}
_REGIONAL = re.compile(r"public holiday in\b(?! lieu):? *(.+)", re.IGNORECASE)


def icalendar_closures(text: str) -> Iterator[Closure]:
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.strip().upper() == "BEGIN:VEVENT"]
    # Spaces at the end of a line only mean something before a fold.
    trimmed = re.sub(r"(?<![ \t])[ \t]+\n(?![ \t])", "\n", text.strip())
    try:
        calendars = Calendar.from_ical(trimmed.encode(), multiple=True)
        events = [(event, calendar.get("X-WR-TIMEZONE")) for calendar in calendars for event in calendar.walk("VEVENT")]
    except Exception as error:  # The parser fails in many ways on a damaged file.
        raise Unreadable(f"this is not valid iCalendar: {str(error)[:200]}") from None
    if len(events) != len(lines) or not calendars:
        raise Unreadable("the file is cut short, or a BEGIN has no END", text.rstrip().count("\n") + 1)
    if sum("RRULE" in event for event, _ in events) > MAX_REPEATING_EVENTS:
        raise Unreadable(f"a calendar file may hold {MAX_REPEATING_EVENTS:,} repeating events at most")

    # An event with a RECURRENCE-ID stands in for one repeat of the event with its UID, so those are read first.
    replaced: defaultdict[str, set[date]] = defaultdict(set)
    for line, (event, zone_name) in sorted(
        zip(lines, events, strict=True), key=lambda entry: "RECURRENCE-ID" not in entry[1][0]
    ):
        name = str(event.get("SUMMARY", ""))
        try:
            _check_event(event)
            timed = [_moment(event, "DTSTART"), *event.get("RRULE", {}).get("UNTIL", ())]
            zone = ZoneInfo(str(zone_name)) if zone_name and any(isinstance(each, datetime) for each in timed) else None
            left_out = replaced[str(event.get("UID"))]
            if "RECURRENCE-ID" in event:
                left_out.add(_local(_moment(event, "RECURRENCE-ID"), zone).date())
                left_out = set()
            if str(event.get("STATUS", "")).strip().upper() != "CANCELLED":
                fields, observance = _fields(event), _is_observance(event)
                repeats = "RRULE" in event or "RECURRENCE-ID" in event
                for first, last in _event_spans(event, zone, left_out):
                    yield Closure(line, first, last, name, fields, repeats, observance)
        except (ValueError, TypeError, LookupError, OverflowError, OSError) as error:
            raise Unreadable(f"cannot read the event {name[:60]!r}: {str(error)[:200]}", line) from None


def _fields(event: Any) -> Fields:
    fields = {}
    for key in event.keys() - _NOT_FIELDS:
        texts = (each for value in _values(event, key) for each in getattr(value, "cats", [value]))
        if found := tuple(each.strip().partition("\n")[0] for each in texts if isinstance(each, str) and each.strip()):
            fields[key] = found
    # Google's holiday calendars name a holiday's regions in its description only.
    if regional := _REGIONAL.match(fields.get("DESCRIPTION", [""])[0]):
        fields["REGION"] = tuple(regional[1].split(", "))
    return dict(sorted(fields.items(), reverse=True))


def _is_observance(event: Any) -> bool:
    """Google marks one in its description. In any language, a second line tells how to hide it: "Google ... > ..."."""
    kind, *rest = str(event.get("DESCRIPTION", "")).strip().split("\n")
    generated = re.fullmatch(r"\d{8}_\w+@google\.com", str(event.get("UID")))
    return kind.strip().lower() == "observance" or bool(generated and rest and "Google" in rest[0] and ">" in rest[0])


def _check_event(event: Any) -> None:
    for key, cause in event.errors:
        if key in (None, "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
            raise ValueError(f"{key}: {cause}" if key else cause)
    if len(_values(event, "RRULE")) > 1:
        raise ValueError("it has more than one RRULE; make an event for each")
    if "EXRULE" in event or "RANGE" in getattr(event.get("RECURRENCE-ID"), "params", ()):
        raise ValueError("EXRULE and RANGE are not supported; list the exceptions with EXDATE")


def _moment(event: Any, key: str) -> date:
    value = getattr(event.get(key), "dt", None)
    if not isinstance(value, date):
        raise ValueError(f"it needs exactly one date as its {key}")
    return value


def _local(moment: date, zone: tzinfo | None) -> datetime:
    """The wall-clock time: as written, unless that is UTC and the calendar has a zone."""
    if not isinstance(moment, datetime):
        return datetime.combine(moment, time())
    return (moment.astimezone(zone) if zone and moment.tzname() == "UTC" else moment).replace(tzinfo=None)


def _values(event: Any, key: str) -> list[Any]:
    value = event.get(key, [])
    return value if isinstance(value, list) else [value]


def _event_spans(event: Any, zone: tzinfo | None, left_out: set[date]) -> Iterator[tuple[date, date]]:
    """The first and last date of each time that the event takes place."""
    written = _moment(event, "DTSTART")
    if isinstance(written, datetime) and written.tzinfo:
        if written.tzname() != "UTC":
            zone = written.tzinfo
        elif zone is None and written.time() != time():
            raise ValueError("its time is in UTC, so its local date is unknown; make it an all-day event")
    start = _local(written, zone)
    until_zone, zone = zone, zone if isinstance(written, datetime) else None
    length = (
        _local(_moment(event, "DTEND"), zone) - start if "DTEND" in event else event.decoded("DURATION", timedelta())
    )

    lengths = {start: length}
    if "RRULE" in event:
        lengths.update(dict.fromkeys(_repeats(dict(event["RRULE"]), start, until_zone), length))
    for extra in (item.dt for group in _values(event, "RDATE") for item in group.dts):
        begins, ends = extra if isinstance(extra, tuple) else (extra, length)
        lengths[_local(begins, zone)] = ends if isinstance(ends, timedelta) else ends - begins
    excepted = {_local(item.dt, zone).date() for group in _values(event, "EXDATE") for item in group.dts}
    for begins, lasts in lengths.items():
        if begins.date() not in excepted and begins.date() not in left_out:
            # The end is exclusive.
            yield begins.date(), (begins + lasts - timedelta.resolution if lasts else begins).date()


def _repeats(rule: dict[str, list[Any]], start: datetime, zone: tzinfo | None) -> Iterator[datetime]:
    if rule.get("FREQ") not in (["YEARLY"], ["MONTHLY"], ["WEEKLY"], ["DAILY"]):
        raise ValueError("its RRULE needs a FREQ of YEARLY, MONTHLY, WEEKLY or DAILY")
    if min(rule.get("INTERVAL", [1]) + rule.get("COUNT", [1])) < 1:
        raise ValueError("its RRULE's INTERVAL and COUNT must be 1 or more")
    last = datetime.combine(date(LAST_YEAR, 12, 31), time.max)
    if "UNTIL" in rule:
        until = rule["UNTIL"][0]
        last = min(last, _local(until, zone) if isinstance(until, datetime) else datetime.combine(until, time.max))
    kept = {key: values for key, values in rule.items() if key not in ("UNTIL", "BYHOUR", "BYMINUTE", "BYSECOND")}
    text = ";".join(f"{key}={','.join(map(str, values))}" for key, values in kept.items())
    repeat = None
    for repeat in islice(rrulestr(text, dtstart=start), MAX_DATES + 1):
        if repeat > last:
            return
        yield repeat
    if repeat is None:
        raise ValueError("its RRULE matches no date")
