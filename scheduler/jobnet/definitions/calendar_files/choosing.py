"""Which of a file's entries count: those that `where` chooses, each as a closed day or as a working one."""

import json
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from itertools import islice
from typing import Literal, TypeAlias

from jobnet.definitions.calendar_files.closures import Closure, Unreadable

Where: TypeAlias = Mapping[str, Sequence[str]] | Literal["all"] | None

NAME_FIELD = re.compile(r"name|title|summary|subject|holiday|名", re.IGNORECASE)
REGION_FIELD = re.compile(
    r"(regions?|states?|provinces?|count(r?y|r?ies)|(sub)?divisions?|(bundes)?land|[ck]antons?|jurisdictions?"
    r"|locations?|sites?|offices?|地域|地区)[ _-]?(codes?|names?)?",
    re.IGNORECASE,
)
KIND_FIELD = re.compile(r"(holiday|day)?[ _-]?(types?|kinds?|categor(y|ies))", re.IGNORECASE)
_EVERYWHERE = {"", "all", "national", "nationwide"}
_WORKING_DAY = re.compile(
    r"(?<!non.)\b((make|transfer)\w*[ _-]?(up[ _-]?)?)?(work(ing)?|business)[ _-]?day\b"
    r"|(?<!non.)\bworking (satur|sun)day\b|(?<!非)(振替|臨時|特別|[土日]曜|休日)?(出勤日?|営業日|稼働日)"
    r"|(?<!不)(?<!停止)(调休|補行)?[上补補]班|\b班\b",
    re.IGNORECASE,
)
_NAME_PARTS = re.compile(r"[()（）\[\]【】:：]| - |(?<=[^\0-\x7f]) ")
_OFF_FLAG = re.compile(
    r"(is)?(offday|dayoff|off|closed|holiday|nonworking(day)?)|是否放假|(休日|休業日?|祝日)(フラグ)?"
)
_WORK_FLAG = re.compile(r"(is)?(work(ing)?(day)?|open|businessday)|(営業|稼働|出勤)日?(フラグ)?")
_JAPANESE_KIND = re.compile(r".{0,3}(区分|種別|種類)")
_STATUS_FIELD = re.compile(r"status|状態|ステータス", re.IGNORECASE)
_CANCELLED = re.compile(r"cancell?ed|中止|取消", re.IGNORECASE)
TRUTH = {
    **dict.fromkeys(("true", "yes", "y", "1", "2", "是", "○", "〇", "◯"), True),
    **dict.fromkeys(("false", "no", "n", "0", "否", "×", "✕"), False),
}
_MOST_SUNDAYS_WORKED = 20
_LONGEST_BREAK = 27
"""A file with a row for each of more days than this, and none left out, also lists ordinary days."""


def chosen(entries: Sequence[Closure], where: Where) -> list[Closure]:
    if where == "all":
        return list(entries)
    if "description" not in map(_folded, where or ()):
        kept = [entry for entry in entries if not entry.observance]
    else:
        kept = list(entries)
    kept = [entry for entry in kept if not _is_cancelled(entry)]
    if where is None:
        kept = _without_ordinary_days(kept)
        _refuse_mixed(kept)
    for written, wanted in (where or {}).items():
        field = _field_named(written, entries)
        values = _known_values(wanted, field, entries)
        if REGION_FIELD.fullmatch(field):
            if len(values) == 1:
                _refuse_common_values(entries, field, wanted[0])
            values |= _EVERYWHERE
        if not (kept := [entry for entry in kept if _spellings(entry.fields.get(field, ())) & values]):
            raise Unreadable("no entry has all the values that `where` asks for")
    for entry in kept:
        if _WORKING_DAY.search(entry.name[:200]) and _flag(entry) is None:
            advice = "name it `Working day` if it is, and else rename it or write `where: all`"
            raise Unreadable(f"{entry.name[:60]!r} on {entry.first} may be a working day; {advice}", entry.line)
    return kept


def _is_cancelled(entry: Closure) -> bool:
    statuses = (values for field, values in entry.fields.items() if _STATUS_FIELD.fullmatch(field))
    return any(_CANCELLED.fullmatch(value) for values in statuses for value in values)


def _without_ordinary_days(entries: list[Closure]) -> list[Closure]:
    """In a list of every day that flags none as worked, the holidays are those with a name."""
    days = {entry.first for entry in entries}
    is_every_day = len(days) > _LONGEST_BREAK and (max(days) - min(days)).days < len(days)
    if not is_every_day or any(entry.repeats or _flag(entry) is False for entry in entries):
        return entries
    if 0 < len(named := [entry for entry in entries if entry.name]) < len(entries):
        return named
    raise Unreadable(
        f"it lists every day from {min(days)} to {max(days)}; choose the closed ones with `where`, "
        "as in `where: {Type: Holiday}`, or close them all with `where: all`"
    )


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def _fields(entries: Sequence[Closure]) -> list[str]:
    return list(dict.fromkeys(field for entry in entries for field in entry.fields))


def _values(entries: Sequence[Closure], field: str) -> list[str]:
    return list(dict.fromkeys(value for entry in entries for value in entry.fields.get(field, ())))


def _shown(texts: Iterable[str]) -> str:
    first = [text[:40] for text in islice(texts, 21)]
    return ", ".join(first[:20]) + ", ..." * (len(first) > 20)


def _field_named(written: str, entries: Sequence[Closure]) -> str:
    fields = _fields(entries)
    for field in fields:
        if _folded(field) == _folded(written):
            return field
    raise Unreadable(f"`where` names {written!r}, but the file has only: {_shown(fields) or 'dates'}")


def _spellings(values: Sequence[str]) -> set[str]:
    """Returns each value, and each part of a value that is a list. No value at all is spelt as the empty text."""
    return {_folded(part) for value in values or [""] for part in (value, *re.split(r"[,;|]", value))}


def _as_yaml(text: str) -> str:
    return text if text.isalnum() else json.dumps(text, ensure_ascii=False)


def _known_values(wanted: Sequence[str], field: str, entries: Sequence[Closure]) -> set[str]:
    """A misspelt value would open all its holidays."""
    values = _values(entries, field)
    known = _spellings(["", *values])
    for value in wanted:
        if _folded(value) not in known:
            raise Unreadable(f"no entry has the {field} {value!r}; the file has: {_shown(values)}")
    return set(map(_folded, wanted))


def _refuse_common_values(entries: Sequence[Closure], field: str, wanted: str) -> None:
    """Refuses to choose one region if another value, such as NAT, may stand for all of them.

    A value is surely a region if one of its holidays is listed under another value too.
    """
    listed: defaultdict[tuple[date, str], set[str]] = defaultdict(set)
    for entry in entries:
        listed[entry.first, _folded(entry.name)] |= _spellings(entry.fields.get(field, ()))
    if any(values & _EVERYWHERE for values in listed.values()):
        return
    regions = {_folded(wanted)}.union(*(values for values in listed.values() if len(values) > 1))
    counts = Counter(value for entry in entries for value in entry.fields.get(field, ()))
    if others := [value for value, _ in counts.most_common() if _folded(value) not in regions]:
        key, own, other = map(_as_yaml, (field, wanted, others[0]))
        raise Unreadable(
            f"these values of {field} may be common to all regions: {_shown(others)}. List those that are, "
            f'as in `where: {{{key}: [{own}, {other}]}}`, or write `[{own}, ""]` if none is'
        )


def _refuse_mixed(entries: Sequence[Closure]) -> None:
    """Closing every region's days would stop jobs on days that are worked."""
    entries = [entry for entry in entries if _flag(entry) is not False]
    by_date: defaultdict[date, list[Closure]] = defaultdict(list)
    for entry in entries:
        by_date[entry.first].append(entry)
    shared = [group for group in by_date.values() if len(group) > 1]
    values = {field: _values(entries, field) for field in _fields(entries)[:100]}
    for field in sorted(values, key=lambda field: (not REGION_FIELD.fullmatch(field), len(values[field]))):
        if _divides(field, values[field], entries, shared):
            heading = f"column {field}" if field.isdigit() else field
            raise Unreadable(
                f"its entries differ by {heading} ({_shown(values[field])}); choose with "
                f"`where: {{{_as_yaml(field)}: {_as_yaml(values[field][0])}}}`, or close them all with `where: all`"
            )


def _divides(field: str, values: list[str], entries: Sequence[Closure], shared: list[list[Closure]]) -> bool:
    dates: defaultdict[str, set[date]] = defaultdict(set)
    for entry in entries:
        for value in entry.fields.get(field, ()):
            dates[value].add(entry.first)
    every_date = len({entry.first for entry in entries})
    partial = [value for value in values if len(dates[value]) < every_date]
    if REGION_FIELD.fullmatch(field):
        return any(_folded(value) not in _EVERYWHERE for value in partial)
    if KIND_FIELD.fullmatch(field) or not partial:
        return bool(partial)
    if NAME_FIELD.search(field) or len(values) == sum(bool(each.fields.get(field)) for each in entries):
        return False
    # Two holidays may fall on one date. Then their notes differ too, but there are as many notes as names.
    few = len(values) < len({entry.name for entry in entries})
    differing = [group for group in shared if len({each.fields.get(field) or None for each in group} - {None}) > 1]
    often = len(differing) > max(1, len(entries) // 6)
    return often or any(few or len({each.name for each in group}) < len(group) for group in differing)


def _flag(entry: Closure) -> bool | None:
    """Whether it says that the day is off, if it says."""
    for field, values in entry.fields.items():
        if len(values) != 1:
            continue
        if (truth := TRUTH.get(values[0].lower())) is not None:
            key = re.sub(r"[\W_]", "", field.lower())
            if _OFF_FLAG.fullmatch(key):
                return truth
            if _WORK_FLAG.fullmatch(key):
                return not truth
        elif (KIND_FIELD.fullmatch(field) or _JAPANESE_KIND.fullmatch(field)) and _WORKING_DAY.fullmatch(values[0]):
            return False
    named = any(_WORKING_DAY.fullmatch(part.strip()) for part in _NAME_PARTS.split(entry.name[:200]))
    return False if named else None


def closed_and_worked(entries: Sequence[Closure]) -> tuple[list[Closure], list[Closure]]:
    closed: list[Closure] = []
    worked: list[Closure] = []
    for entry in entries:
        (worked if _flag(entry) is False else closed).append(entry)
    # A list of every day that calls each Sunday "no holiday" leaves the weekend to the calendar.
    sundays = [entry.first.year for entry in worked if entry.first.weekday() == 6]
    return closed, [] if len(sundays) > _MOST_SUNDAYS_WORKED * len(set(sundays)) else worked
