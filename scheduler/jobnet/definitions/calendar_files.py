"""Reads the closed dates of a calendar file: a table, iCalendar or gov.uk's JSON.

A holiday that is missed means jobs running on a closed day, so whatever is not understood is an error.
"""

import csv
import io
import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from dateutil.parser import parserinfo
from dateutil.rrule import rrulestr

from jobnet.errors import BadInput

MAX_BYTES = 4 * 2**20
MAX_DATES = 100_000
MAX_REPEATING_EVENTS = 250
LAST_YEAR = 2100
"""Where repeats stop. It is fixed so that a file reads the same on any day."""

_DAMAGED = "\N{REPLACEMENT CHARACTER}"


class _Unreadable(Exception):
    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class _Closure(NamedTuple):
    line: int | None
    first: date
    last: date
    name: str


def read_calendar_file(path: Path, *, division: str | None = None, date_format: str | None = None) -> dict[date, str]:
    """Each closed date, in order, with its name, which may be empty."""
    try:
        text = _read_text(path)
        if path.suffix.lower() == ".json" or re.match(r'\s*(\{|\[\s*["{\]])', text):
            return _closed_dates(_json_closures(text, division, date_format))
        if division is not None:
            raise _Unreadable("only a gov.uk JSON file has divisions; remove `division`")
        if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
            return _closed_dates(_icalendar_closures(text))
        return _closed_dates(_table_closures(text, date_format))
    except _Unreadable as error:
        raise BadInput(f"{path}:{error.line}: {error}" if error.line else f"{path}: {error}") from None


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _Unreadable(f"cannot read the calendar file: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise _Unreadable(f"a calendar file may be {MAX_BYTES // 2**20} MiB at most")
    # Dates are ASCII, so they survive in a file of another encoding, such as Japan's official list.
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise _Unreadable("this is not UTF-8 text; save it from a spreadsheet as CSV UTF-8")
    return re.sub(r"\r\r?\n|\r", "\n", text)


def _closed_dates(closures: Iterable[_Closure]) -> dict[date, str]:
    closed: dict[date, str] = {}
    total = 0
    for line, first, last, name in closures:
        days = (last - first).days + 1
        if days < 1:
            raise _Unreadable(f"the end, {last}, is before the start, {first}", line)
        total += days
        if total > MAX_DATES:
            raise _Unreadable(f"a calendar file may hold {MAX_DATES:,} dates at most", line)
        name = "" if _DAMAGED in name else " ".join(name[:200].split())
        for offset in range(days):
            day = first + timedelta(offset)
            closed[day] = closed.get(day) or name
    if not closed:
        raise _Unreadable("the file holds no dates")
    return dict(sorted(closed.items()))


# Dates as people spell them

_WORDS = parserinfo()
_WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|[月火水木金土日]曜日?)"
_BESIDE_THE_DATE = re.compile(
    rf"""^'|^{_WEEKDAY},?\ ?|,?\ ?{_WEEKDAY}$|\ ?\(\w{{1,9}}\)$
    |(?:T|,?\ )(?:0?0:00(?::00(?:\.0+)?)?\ ?(?:Z|UTC|[+-]\d\d:?\d\d)|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[AP]M)?)$""",
    re.IGNORECASE | re.VERBOSE,
)
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年] ?(\d\d?) ?[-/.月] ?(\d\d?)[.日]?|((?:19|20|21)\d\d)(\d\d)(\d\d)")
_NUMBERS = re.compile(r"(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4}|\d\d)\.?")
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4}|\d\d)"
_WITH_MONTH_NAME = [
    re.compile(r"[-/., ]+".join(parts), re.IGNORECASE)
    for parts in ((_DAY, "(?:of )?" + _MONTH, _YEAR), (_MONTH, _DAY, _YEAR), (_YEAR, _MONTH, _DAY))
]
_FORMAT_WORDS = {"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "DD": "%d", "D": "%d"}
_CERTAIN = ""
"""In place of an order of day, month and year, for a spelling that allows only one."""


def _readings(text: str, date_format: str | None) -> dict[str, date] | None:
    """The date that each order of the fields gives. None if the text is not even shaped like a date."""
    if len(text) > 60:
        return None
    written = " ".join(unicodedata.normalize("NFKC", text).split())
    bare = _BESIDE_THE_DATE.sub("", written)
    if date_format:
        for spelling in (text, bare):
            with suppress(ValueError):
                return {_CERTAIN: datetime.strptime(spelling, date_format).date()}
    orders = _orders(bare)
    if orders is None:
        return None
    readings = {}
    for order, (year, month, day) in orders.items():
        if order == _CERTAIN or not date_format:
            with suppress(ValueError):
                readings[order] = (
                    datetime.strptime(year, "%Y" if len(year) > 2 else "%y")
                    .date()
                    .replace(month=int(month), day=int(day))
                )
    return readings


def _orders(text: str) -> dict[str, tuple[str, str, str]] | None:
    if match := _YEAR_FIRST.fullmatch(text):
        year, month, day = filter(None, match.groups())
        return {_CERTAIN: (year, month, day)}
    if match := _NUMBERS.fullmatch(text):
        one, two, three = match.groups()
        return {"dmy": (three, two, one), "mdy": (three, one, two), "ymd": (one, two, three)}
    for pattern in _WITH_MONTH_NAME:
        if (match := pattern.fullmatch(text)) and (number := _WORDS.month(match["month"])):
            return {_CERTAIN: (match["year"], str(number), match["day"])}
    return None


def _strptime_format(date_format: str | None) -> str | None:
    """Takes `%d/%m/%Y`, or `DD/MM/YYYY` as a spreadsheet puts it."""
    if date_format is None:
        return None
    codes = date_format
    if "%" not in codes:
        codes = re.sub("Y+|M+|D+", lambda word: _FORMAT_WORDS.get(word[0], word[0]), codes.upper())
    sample = datetime(2027, 11, 23)
    with suppress(ValueError, re.error):
        if datetime.strptime(sample.strftime(codes), codes) == sample:
            return codes
    raise _Unreadable(f'date_format {date_format!r} must give the day, the month and the year, as "%d/%m/%Y" does')


def _dates(cells: list[tuple[int, str]], date_format: str | None) -> list[date]:
    """Reads numbered cells in the one order that fits them all."""
    orders = ["dmy", "mdy", "ymd"]
    readings = []
    for line, text in cells:
        found = _readings(text, date_format)
        if not found:
            raise _not_a_date(line, text, date_format)
        if _CERTAIN not in found:
            orders = [order for order in orders if order in found]
            if not orders:
                raise _Unreadable(f"{text!r} has day and month in another order than the dates above it", line)
        readings.append(found)
    dates = []
    for (line, text), found in zip(cells, readings, strict=True):
        meanings = {day: order for order, day in found.items() if order in (_CERTAIN, *orders)}
        if len(meanings) > 1:
            choices = (f'"{_format_of(text, order)}" for {day.day} {day:%B %Y}' for day, order in meanings.items())
            raise _Unreadable(f"{text!r} is ambiguous; set date_format to {' or '.join(choices)}", line)
        dates.append(next(iter(meanings)))
    return dates


def _format_of(text: str, order: str) -> str:
    mark = re.search(r"(?<=\d)[-/.] ?", unicodedata.normalize("NFKC", text))
    codes = (mark[0] if mark else "/").join(f"%{field}" for field in order)
    return codes.replace("y", "Y") if re.search(r"\d{4}", text) else codes


def _not_a_date(line: int, text: str, date_format: str | None) -> _Unreadable:
    if not text:
        return _Unreadable("the date is missing; fill it in or remove the row", line)
    if _DAMAGED in text:
        return _Unreadable("the date is not in UTF-8; save the file as CSV UTF-8", line)
    if date_format:
        return _Unreadable(f"{text[:60]!r} is not a date in the date_format {date_format!r}", line)
    return _Unreadable(f"{text[:60]!r} is not a date; write it like 2027-12-31, or set date_format", line)


# Tables

_DATE_HEADING = re.compile(r"(date|datum|fecha|data|\bday|日付|月日|日期)\W*(\(.*\))?$", re.IGNORECASE)
_NAME_HEADING = re.compile(r"name|title|summary|subject|holiday|名", re.IGNORECASE)
_START_HEADING = re.compile(r"start|begin|from|first|von|開始", re.IGNORECASE)
_END_HEADING = re.compile(r"\b(end|to\b|until|through|bis\b)|終了", re.IGNORECASE)
_SAMPLE_ROWS = 200


class _Row(NamedTuple):
    line: int
    cells: list[str]

    def at(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def _table_closures(text: str, date_format: str | None) -> Iterator[_Closure]:
    date_format = _strptime_format(date_format)
    samples = {mark: _sample(text, mark) for mark in ",;\t|"}
    delimiter = max(samples, key=lambda mark: _date_columns(samples[mark], date_format).total())
    rows = list(islice(_rows(text, delimiter), MAX_DATES + _SAMPLE_ROWS))
    columns = _date_columns(rows[:_SAMPLE_ROWS], date_format)
    if not columns:
        if suspect := next((row for row in rows if any(map(_attempts_a_date, row.cells))), None):
            raise _not_a_date(suspect.line, max(suspect.cells, key=_digits), date_format)
        return
    [(start, _)] = columns.most_common(1)
    header, rows = _split_header(rows, start, date_format)
    start, end = _start_and_end(header, rows, start, date_format)
    name = _name_column(header, rows[:_SAMPLE_ROWS], {start, end})
    cells = [(row.line, text) for row in rows for text in (row.at(start), row.at(end) or row.at(start))]
    dates = _dates(cells, date_format)
    for row, first, last in zip(rows, dates[::2], dates[1::2], strict=True):
        yield _Closure(row.line, first, last, row.at(name))


def _rows(text: str, delimiter: str) -> Iterator[_Row]:
    # Blanked, not removed, to keep the line numbers. "#N/A" and "####" are a spreadsheet's broken dates, not comments.
    text = re.sub(r"(?m)^# .*", "", text)
    # Strict, since a quote that is never closed would swallow the rows below it.
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield _Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Unreadable(f"this row is not valid CSV ({error}); check its quotes", line) from None


def _sample(text: str, delimiter: str) -> list[_Row]:
    rows: list[_Row] = []
    with suppress(_Unreadable):
        rows.extend(islice(_rows(text, delimiter), _SAMPLE_ROWS))
    return rows


def _date_columns(rows: list[_Row], date_format: str | None) -> Counter[int]:
    return Counter(
        column
        for row in rows
        for column, cell in enumerate(row.cells[:100])
        if _readings(cell, date_format) is not None
    )


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def _attempts_a_date(text: str) -> bool:
    """Whether it holds a number that a title such as "Holidays 2027/28" would not."""
    return text.isdigit() or bool(_digits(re.sub(r"(?<!\d)\d{4}([-/]\d\d$)?(?!\d)", "", text)))


def _split_header(rows: list[_Row], column: int, date_format: str | None) -> tuple[_Row, list[_Row]]:
    """The header, empty if there is none, and the rows of data, among them any that only may be data."""
    first = next(index for index, row in enumerate(rows) if _readings(row.at(column), date_format) is not None)
    header = _Row(0, [])
    headed = [index for index in range(first) if _DATE_HEADING.search(rows[index].at(column)[:60])]
    if headed:
        header, first = rows[headed[-1]], headed[-1] + 1
    else:
        for index, row in enumerate(rows[:first]):
            if header.cells or _attempts_a_date(row.at(column)):
                first = index
                break
            if sum(map(bool, row.cells)) > 1:
                header = row
    return header, [row for row in rows[first:] if row.cells != header.cells]


def _start_and_end(header: _Row, rows: list[_Row], likeliest: int, date_format: str | None) -> tuple[int, int | None]:
    starts = [column for column, heading in enumerate(header.cells) if _START_HEADING.match(heading)]
    ends = [column for column, heading in enumerate(header.cells) if _END_HEADING.search(heading)]
    start, end = (starts[0], ends[0]) if likeliest in starts + ends and starts and ends else (likeliest, None)
    for row in rows:
        if _readings(row.at(start), date_format) and (
            others := _date_columns([row], date_format).keys() - {start, end}
        ):
            raise _Unreadable(
                f"columns {start + 1} and {min(others) + 1} both hold dates; keep the one with the closed days, "
                "or head them Start and End",
                row.line,
            )
    return start, end


def _name_column(header: _Row, rows: list[_Row], taken: set[int | None]) -> int | None:
    names: defaultdict[int, set[str]] = defaultdict(set)
    for row in rows:
        for column, cell in enumerate(row.cells[:100]):
            if column not in taken and any(map(str.isalpha, cell)) and not re.fullmatch(_WEEKDAY, cell.lower()):
                names[column].add(cell)
    return max(names, key=lambda at: (bool(_NAME_HEADING.search(header.at(at))), len(names[at]), -at), default=None)


# gov.uk JSON


def _json_closures(text: str, division: str | None, date_format: str | None) -> Iterator[_Closure]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise _Unreadable(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise _Unreadable("this JSON is nested too deeply or holds an endless number") from None
    events = _division_events(document, division)
    for number, event in enumerate(events, 1):
        if not isinstance(event, dict) or not isinstance(event.get("date"), str):
            raise _Unreadable(f'event {number} has no "date" such as "2027-12-31"')
    try:
        dates = _dates([(index, event["date"]) for index, event in enumerate(events)], _strptime_format(date_format))
    except _Unreadable as error:
        # The JSON parser keeps no positions, so the line is looked up by the text at fault.
        if error.line is not None:
            position = text.find(json.dumps(events[error.line]["date"], ensure_ascii=False))
            error.line = text.count("\n", 0, position) + 1 if position >= 0 else None
        raise
    for event, day in zip(events, dates, strict=True):
        yield _Closure(None, day, day, str(event.get("title") or ""))


def _division_events(document: object, division: str | None) -> list[Any]:
    if isinstance(document, dict) and "events" in document:
        document = {str(document.get("division", "")): document}
    if not (
        isinstance(document, dict)
        and document
        and all(isinstance(part, dict) and isinstance(part.get("events"), list) for part in document.values())
    ):
        raise _Unreadable('a JSON calendar has the form of gov.uk\'s: {"events": [{"date": "2027-12-31"}]}')
    for name, part in document.items():
        if len(document) == 1 if division is None else name.lower() == "-".join(division.lower().split()):
            return list(part["events"])
    cause = "the file has several divisions" if division is None else f"the file has no division {division!r}"
    raise _Unreadable(f"{cause}; set `division` to one of: {', '.join(islice(document, 20))}")


# iCalendar


def _icalendar_closures(text: str) -> Iterator[_Closure]:
    # Imported here since it is slow to load, and every command loads this module.
    from icalendar import Calendar

    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.strip().upper() == "BEGIN:VEVENT"]
    # Spaces at the end of a line only mean something before a fold.
    trimmed = re.sub(r"(?<![ \t])[ \t]+\n(?![ \t])", "\n", text.strip())
    try:
        calendars = Calendar.from_ical(trimmed.encode(), multiple=True)
        events = [(event, calendar.get("X-WR-TIMEZONE")) for calendar in calendars for event in calendar.walk("VEVENT")]
    except Exception as error:  # The parser fails in many ways on a damaged file.
        raise _Unreadable(f"this is not valid iCalendar: {str(error)[:200]}") from None
    if len(events) != len(lines) or not calendars:
        raise _Unreadable("the file is cut short, or a BEGIN has no END", text.rstrip().count("\n") + 1)
    if sum("RRULE" in event for event, _ in events) > MAX_REPEATING_EVENTS:
        raise _Unreadable(f"a calendar file may hold {MAX_REPEATING_EVENTS:,} repeating events at most")

    # An event with a RECURRENCE-ID stands in for one repeat of the event with its UID, so those are read first.
    replaced: defaultdict[str, set[date]] = defaultdict(set)
    for line, (event, zone_name) in sorted(
        zip(lines, events, strict=True), key=lambda entry: "RECURRENCE-ID" not in entry[1][0]
    ):
        name = str(event.get("SUMMARY", ""))
        try:
            _check_event(event)
            zone = ZoneInfo(str(zone_name)) if zone_name and isinstance(_moment(event, "DTSTART"), datetime) else None
            left_out = replaced[str(event.get("UID"))]
            if "RECURRENCE-ID" in event:
                left_out.add(_local(_moment(event, "RECURRENCE-ID"), zone).date())
                left_out = set()
            if str(event.get("STATUS", "")).strip().upper() != "CANCELLED":
                for first, last in _event_spans(event, zone, left_out):
                    yield _Closure(line, first, last, name)
        except (ValueError, TypeError, LookupError, OverflowError, OSError) as error:
            raise _Unreadable(f"cannot read the event {name[:60]!r}: {str(error)[:200]}", line) from None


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
    length = (
        _local(_moment(event, "DTEND"), zone) - start if "DTEND" in event else event.decoded("DURATION", timedelta())
    )

    lengths = {start: length}
    if "RRULE" in event:
        lengths.update(dict.fromkeys(_repeats(dict(event["RRULE"]), start, zone), length))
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
    last = date(LAST_YEAR, 12, 31)
    if "UNTIL" in rule:
        last = min(last, _local(rule["UNTIL"][0], zone).date())
    kept = {key: values for key, values in rule.items() if key not in ("UNTIL", "BYHOUR", "BYMINUTE", "BYSECOND")}
    text = ";".join(f"{key}={','.join(map(str, values))}" for key, values in kept.items())
    repeat = None
    for repeat in islice(rrulestr(text, dtstart=start), MAX_DATES + 1):
        if repeat.date() > last:
            return
        yield repeat
    if repeat is None:
        raise ValueError("its RRULE matches no date")
