"""Which of a file's entries count: those that `where` chooses, each as a closed day or as a working one."""

import json
import re
import unicodedata
from collections import defaultdict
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
_EVERYWHERE = {"all", "national", "nationwide"}
_NO_DAY_OFF = re.compile(r"observance|optional|half", re.IGNORECASE)
_WORKING_KIND = re.compile(r"((make|transfer)\w*[ _-]?(up[ _-]?)?)?work(ing)?[ _-]?day", re.IGNORECASE)
_OFF_FLAG = re.compile(r"(is)?(offday|dayoff|off|closed|holiday|nonworking(day)?)|是否放假")
_WORK_FLAG = re.compile(r"(is)?(work(ing)?(day)?|open|businessday)")
TRUTH = {
    **dict.fromkeys(("true", "yes", "y", "1", "2", "是"), True),
    **dict.fromkeys(("false", "no", "n", "0", "否"), False),
}
_MOST_SUNDAYS_WORKED = 20


def chosen(entries: Sequence[Closure], where: Where) -> list[Closure]:
    if where == "all":
        return list(entries)
    if where is None:
        entries = [entry for entry in entries if not entry.observance]
        _refuse_mixed(entries)
        return entries
    kept = entries
    for written, wanted in where.items():
        field = _field_named(written, entries)
        kept = _matching(kept, field, _known_values(wanted, field, entries))
    if "description" not in map(_folded, where):
        kept = [entry for entry in kept if not entry.observance]
    if not kept:
        raise Unreadable("no entry has all the values that `where` asks for")
    return list(kept)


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


def _spellings(value: str) -> set[str]:
    """A cell may list several regions."""
    return {_folded(part) for part in (value, *re.split(r"[,;|]", value))}


def _known_values(wanted: Sequence[str], field: str, entries: Sequence[Closure]) -> set[str]:
    """A misspelt value would open all its holidays."""
    values = _values(entries, field)
    known = {""}.union(*map(_spellings, values))
    for value in wanted:
        if _folded(value) not in known:
            raise Unreadable(f"no entry has the {field} {value!r}; the file has: {_shown(values)}")
    return set(map(_folded, wanted))


def _matching(entries: Sequence[Closure], field: str, wanted: set[str]) -> list[Closure]:
    if REGION_FIELD.fullmatch(field):
        wanted = wanted | _EVERYWHERE | {""}
    return [each for each in entries if any(_spellings(value) & wanted for value in each.fields.get(field) or [""])]


def _refuse_mixed(entries: Sequence[Closure]) -> None:
    """Closing every region's days would stop jobs on days that are worked."""
    entries = [entry for entry in entries if _flag(entry) is not False]
    by_date: defaultdict[date, list[Closure]] = defaultdict(list)
    for entry in entries:
        by_date[entry.first].append(entry)
    shared = [group for group in by_date.values() if len(group) > 1]
    for field in _fields(entries)[:100]:
        values = _values(entries, field)
        if len(values) > 1 and _divides(field, values, entries, shared):
            key, value = (
                text if text.isalnum() else json.dumps(text, ensure_ascii=False) for text in (field, values[0])
            )
            raise Unreadable(
                f"its entries differ by {field if not field.isdigit() else f'column {field}'} ({_shown(values)}); "
                f"choose with `where: {{{key}: {value}}}`, or close them all with `where: all`"
            )


def _divides(field: str, values: list[str], entries: Sequence[Closure], shared: list[list[Closure]]) -> bool:
    dates: defaultdict[str, set[date]] = defaultdict(set)
    for entry in entries:
        for value in entry.fields.get(field, ()):
            dates[value].add(entry.first)
    if all(days == dates[values[0]] for days in dates.values()):
        return False
    if REGION_FIELD.fullmatch(field):
        return True
    kinds = KIND_FIELD.fullmatch(field)
    if kinds and any(map(_NO_DAY_OFF.search, values)):
        return True
    if not kinds and (NAME_FIELD.search(field) or len(values) == sum(bool(each.fields.get(field)) for each in entries)):
        return False
    # Two holidays may fall on one date. Then their notes differ too, but there are as many notes as names.
    few = kinds or len(values) < len({entry.name for entry in entries})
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
        elif KIND_FIELD.fullmatch(field) and _WORKING_KIND.fullmatch(values[0]):
            return False
    return None


def closed_and_worked(entries: Sequence[Closure]) -> tuple[list[Closure], list[Closure]]:
    closed: list[Closure] = []
    worked: list[Closure] = []
    for entry in entries:
        (worked if _flag(entry) is False else closed).append(entry)
    # A list of every day that calls each Sunday "no holiday" leaves the weekend to the calendar.
    sundays = [entry.first.year for entry in worked if entry.first.weekday() == 6]
    return closed, [] if len(sundays) > _MOST_SUNDAYS_WORKED * len(set(sundays)) else worked
