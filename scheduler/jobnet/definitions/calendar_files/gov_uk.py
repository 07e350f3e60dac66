"""gov.uk's JSON of bank holidays."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jobnet.definitions.calendar_files.closures import Closure, Unreadable
from jobnet.definitions.calendar_files.spellings import read_dates, strptime_format


def json_closures(text: str, division: str | None, date_format: str | None) -> Iterator[Closure]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise Unreadable("this JSON is nested too deeply or holds an endless number") from None
    events = _division_events(document, division)
    for number, event in enumerate(events, 1):
        if not isinstance(event, dict) or not isinstance(event.get("date"), str):
            raise Unreadable(f'event {number} has no "date" such as "2027-12-31"')
    try:
        dates = read_dates([(index, event["date"]) for index, event in enumerate(events)], strptime_format(date_format))
    except Unreadable as error:
        # The JSON parser keeps no positions, so the line is looked up by the text at fault.
        if error.line is not None:
            position = text.find(json.dumps(events[error.line]["date"], ensure_ascii=False))
            error.line = text.count("\n", 0, position) + 1 if position >= 0 else None
        raise
    for event, day in zip(events, dates, strict=True):
        yield Closure(None, day, day, str(event.get("title") or ""))


def _division_events(document: object, division: str | None) -> list[Any]:
    if isinstance(document, dict) and "events" in document:
        document = {str(document.get("division", "")): document}
    if not (
        isinstance(document, dict)
        and document
        and all(isinstance(part, dict) and isinstance(part.get("events"), list) for part in document.values())
    ):
        raise Unreadable('a JSON calendar has the form of gov.uk\'s: {"events": [{"date": "2027-12-31"}]}')
    for name, part in document.items():
        if len(document) == 1 if division is None else name.lower() == "-".join(division.lower().split()):
            return list(part["events"])
    cause = "the file has several divisions" if division is None else f"the file has no division {division!r}"
    raise Unreadable(f"{cause}; set `division` to one of: {', '.join(islice(document, 20))}")
