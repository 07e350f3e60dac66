"""JSON: a list of dates or entries, a mapping from dates, and gov.uk's divisions."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from jobnet.definitions.calendar_files.choosing import NAME_FIELD
from jobnet.definitions.calendar_files.closures import Closure, Unreadable
from jobnet.definitions.calendar_files.spellings import read_dates, readings_of, strptime_format

_FIRST_KEYS = ("date", "startdate", "start", "from", "datum", "fecha", "day")
_LAST_KEYS = ("enddate", "end", "to", "until")


def json_closures(text: str, division: str | None, date_format: str | None) -> Iterator[Closure]:
    try:
        document = json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        raise Unreadable(f"this is not valid JSON: {error.msg}", error.lineno) from None
    except (RecursionError, ValueError):
        raise Unreadable("this JSON is nested too deeply or holds an endless number") from None
    date_format = strptime_format(date_format)
    events = [each if isinstance(each, dict) else {"date": each} for each in _events(document, division, date_format)]
    keys = [_date_keys(number, event) for number, event in enumerate(events, 1)]
    written = [str(event[key]) for event, pair in zip(events, keys, strict=True) for key in pair]
    try:
        dates = read_dates(list(enumerate(written)), date_format)
    except Unreadable as error:
        # The JSON parser keeps no positions, so the line is looked up by the text at fault.
        if error.line is not None:
            position = text.find(json.dumps(written[error.line], ensure_ascii=False))
            error.line = text.count("\n", 0, position) + 1 if position >= 0 else None
        raise
    for event, pair, first, last in zip(events, keys, dates[::2], dates[1::2], strict=True):
        fields = {key.strip(): _texts(value) for key, value in event.items() if key not in pair}
        names = (value for key, value in event.items() if NAME_FIELD.search(key) and isinstance(value, str))
        yield Closure(None, first, last, next(names, ""), fields)


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        # Two holidays may share a date in a mapping; anything else that is repeated would be lost.
        if found.setdefault(key, value) != value and readings_of(key, None) is None:
            raise Unreadable(f"the key {key[:60]!r} is repeated")
    return found


def _events(document: object, division: str | None, date_format: str | None) -> list[Any]:
    if isinstance(document, dict) and isinstance(document.get("events"), list):
        document = {str(document.get("division", "")): document}
    if isinstance(document, dict) and document and all(map(_is_division, document.values())):
        for name, part in document.items():
            if len(document) == 1 if division is None else name.lower() == "-".join(division.lower().split()):
                return list(part["events"])
        cause = "the file has several divisions" if division is None else f"the file has no division {division!r}"
        raise Unreadable(f"{cause}; set `division` to one of: {', '.join(islice(document, 20))}")
    if division is not None:
        raise Unreadable("only a gov.uk JSON file has divisions; remove `division`")
    if (events := _listed(document, date_format, depth=3)) is None:
        raise Unreadable(
            'a JSON calendar is one list, such as [{"date": "2027-12-31"}], or a mapping such as {"2027-12-31": "Eve"}'
        )
    return events


def _is_division(part: object) -> bool:
    return isinstance(part, dict) and isinstance(part.get("events"), list)


def _listed(node: object, date_format: str | None, depth: int) -> list[Any] | None:
    """The entries of a list or a mapping from dates, which may be under years or in an envelope."""
    if isinstance(node, list):
        return node
    if not isinstance(node, dict) or not node or not depth:
        return None
    if any(readings_of(key, date_format) is not None for key in node):
        return [_keyed(key, value) for key, value in node.items()]
    parts = {key: _listed(value, date_format, depth - 1) for key, value in node.items()}
    if all(re.fullmatch(r"\d{4}", key) and part is not None for key, part in parts.items()):
        return [event for part in parts.values() for event in part or ()]
    dated = {key: part for key, part in parts.items() if part and any(_is_dated(each, date_format) for each in part)}
    if len(dated) > 1:
        raise Unreadable(f"it has several lists of dates ({', '.join(islice(dated, 20))}); keep the closed days alone")
    return next(iter(dated.values()), None)


def _is_dated(entry: object, date_format: str | None) -> bool:
    values = entry.values() if isinstance(entry, dict) else [entry]
    return any(isinstance(value, str | int) and readings_of(str(value), date_format) is not None for value in values)


def _keyed(day: str, value: object) -> dict[str, Any]:
    if isinstance(value, dict):
        return value | {"date": day}
    return (
        {"date": day, "holiday": value} if isinstance(value, int) else {"date": day, "name": ", ".join(_texts(value))}
    )


def _date_keys(number: int, event: dict[str, Any]) -> tuple[str, str]:
    """The keys of its first and last day."""
    keys = {re.sub(r"[\W_]", "", key.lower()): key for key, value in event.items() if isinstance(value, str | int)}
    first = next((keys[key] for key in _FIRST_KEYS if key in keys), None)
    if first is None:
        raise Unreadable(f'event {number} has no "date" such as "2027-12-31"')
    for folded, key in keys.items():
        if folded.startswith("observed") and event[key] != event[first] and readings_of(str(event[key]), None):
            raise Unreadable(f"event {number} has two dates, {first} and {key}; keep the one that is closed")
    return first, next((keys[key] for key in _LAST_KEYS if key in keys and event[keys[key]]), first)


def _texts(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    texts = (
        each.strip() if isinstance(each, str) else json.dumps(each) for each in items if isinstance(each, str | int)
    )
    return tuple(filter(None, texts))
