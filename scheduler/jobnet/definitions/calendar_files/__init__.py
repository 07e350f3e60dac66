"""Reads the closed dates of a calendar file: a table, iCalendar or gov.uk's JSON.

A holiday that is missed means jobs running on a closed day, so whatever is not understood is an error.
"""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

from jobnet.definitions.calendar_files.closures import DAMAGED, MAX_DATES, Closure, Unreadable
from jobnet.definitions.calendar_files.gov_uk import json_closures
from jobnet.definitions.calendar_files.tables import table_closures
from jobnet.errors import BadInput

MAX_BYTES = 4 * 2**20


def read_calendar_file(path: Path, *, division: str | None = None, date_format: str | None = None) -> dict[date, str]:
    """Each closed date, in order, with its name, which may be empty."""
    try:
        text = _read_text(path)
        if path.suffix.lower() == ".json" or re.match(r'\s*(\{|\[\s*["{\]])', text):
            return _closed_dates(json_closures(text, division, date_format))
        if division is not None:
            raise Unreadable("only a gov.uk JSON file has divisions; remove `division`")
        if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
            # Imported here since it is slow to load.
            from jobnet.definitions.calendar_files.ical import icalendar_closures

            return _closed_dates(icalendar_closures(text))
        return _closed_dates(table_closures(text, date_format))
    except Unreadable as error:
        raise BadInput(f"{path}:{error.line}: {error}" if error.line else f"{path}: {error}") from None


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"cannot read the calendar file: {error.strerror}") from None
    if len(data) > MAX_BYTES:
        raise Unreadable(f"a calendar file may be {MAX_BYTES // 2**20} MiB at most")
    # Dates are ASCII, so they survive in a file of another encoding, such as Japan's official list.
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise Unreadable("this is not UTF-8 text; save it from a spreadsheet as CSV UTF-8")
    return re.sub(r"\r\r?\n|\r", "\n", text)


def _closed_dates(closures: Iterable[Closure]) -> dict[date, str]:
    closed: dict[date, str] = {}
    total = 0
    for line, first, last, name in closures:
        days = (last - first).days + 1
        if days < 1:
            raise Unreadable(f"the end, {last}, is before the start, {first}", line)
        total += days
        if total > MAX_DATES:
            raise Unreadable(f"a calendar file may hold {MAX_DATES:,} dates at most", line)
        name = "" if DAMAGED in name else " ".join(name[:200].split())
        for offset in range(days):
            day = first + timedelta(offset)
            closed[day] = closed.get(day) or name
    if not closed:
        raise Unreadable("the file holds no dates")
    return dict(sorted(closed.items()))
