"""Reads the closed dates of a calendar file: a table, iCalendar or JSON.

A holiday that is missed means jobs running on a closed day, so whatever is not understood is an error.
"""

import codecs
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from jobnet.definitions.calendar_files.choosing import Where, chosen, closed_and_worked
from jobnet.definitions.calendar_files.closures import DAMAGED, MAX_DATES, Closure, Unreadable
from jobnet.definitions.calendar_files.json_files import json_closures
from jobnet.definitions.calendar_files.tables import table_closures
from jobnet.errors import BadInput

MAX_BYTES = 4 * 2**20


@dataclass(frozen=True, slots=True)
class CalendarFile:
    closed: dict[date, str]
    """Each closed date, in order, with its name, which may be empty."""
    opened: list[date]
    """The dates that it flags as working days."""
    years: tuple[int, int]
    """The first and the last that it is complete for."""
    names_lost: bool
    """Some names are in another encoding than the one that it was read in."""


def read_calendar_file(
    path: Path,
    *,
    division: str | None = None,
    date_format: str | None = None,
    encoding: str | None = None,
    where: Where = None,
    years: tuple[int, int] | None = None,
) -> CalendarFile:
    """`years` stands in for those that the file's dates suggest."""
    try:
        entries = chosen(list(_bounded(_entries(path, _read_text(path, encoding), division, date_format))), where)
        if not entries:
            raise Unreadable("the file holds no dates")
    except Unreadable as error:
        raise BadInput(f"{path}:{error.line}: {error}" if error.line else f"{path}: {error}") from None
    # A break that runs into January does not make that year known, and nor does a repeat beside single events.
    single = [entry for entry in entries if not entry.repeats] or entries
    years = years or (min(entry.first.year for entry in entries), max(entry.first.year for entry in single))
    closures, worked = closed_and_worked([each for each in entries if not each.repeats or each.first.year <= years[1]])
    closed = _named_dates(closures)
    opened = [day for day in _named_dates(worked) if day not in closed]
    return CalendarFile(closed, opened, years, any(DAMAGED in entry.name for entry in closures))


def _read_text(path: Path, encoding: str | None) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot read the calendar file: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Unreadable(f"a calendar file may be {MAX_BYTES // 2**20} MiB at most")
    try:
        if codecs.lookup(encoding or "utf-8").name.startswith("utf-8"):
            # iCalendar may fold a line inside a character, whose last bytes are moved back in front of the fold.
            data = re.sub(rb"(\r{0,2}\n[ \t])([\x80-\xbf]{1,3})", rb"\2\1", data)
        # Dates are ASCII, so they survive in a file whose encoding is not stated, such as Japan's official list.
        text = data.decode(encoding or "utf-8", errors="strict" if encoding else "replace")
    except LookupError:
        raise Unreadable(f"there is no encoding {encoding!r}; write one such as cp932, cp1252 or utf-16") from None
    except ValueError as error:
        raise Unreadable(f"the file is not in the encoding {encoding}: {error}") from None
    if "\0" in text:
        raise Unreadable(
            f"this is not {encoding or 'UTF-8'} text; set `encoding`, such as utf-16, or save a workbook as CSV UTF-8"
        )
    return re.sub(r"\r\r?\n|\r", "\n", text.removeprefix("\N{BYTE ORDER MARK}"))


def _entries(path: Path, text: str, division: str | None, date_format: str | None) -> Iterator[Closure]:
    if path.suffix.lower() == ".json" or re.match(r'\s*(\{|\[\s*["{\]])', text):
        return json_closures(text, division, date_format)
    if division is not None:
        raise Unreadable("only a gov.uk JSON file has divisions; remove `division`")
    if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
        # Imported here since it is slow to load.
        from jobnet.definitions.calendar_files.ical import icalendar_closures

        return icalendar_closures(text)
    return table_closures(text, date_format)


def _bounded(entries: Iterable[Closure]) -> Iterator[Closure]:
    total = 0
    for entry in entries:
        if entry.last < entry.first:
            raise Unreadable(f"the end, {entry.last}, is before the start, {entry.first}", entry.line)
        total += (entry.last - entry.first).days + 1
        if total > MAX_DATES:
            raise Unreadable(f"a calendar file may hold {MAX_DATES:,} dates at most", entry.line)
        yield entry


def _named_dates(entries: Iterable[Closure]) -> dict[date, str]:
    named: dict[date, str] = {}
    for entry in entries:
        name = "" if DAMAGED in entry.name else " ".join(entry.name[:200].replace("\0", "").split())
        for offset in range((entry.last - entry.first).days + 1):
            day = entry.first + timedelta(offset)
            named[day] = named.get(day) or name
    return dict(sorted(named.items()))
