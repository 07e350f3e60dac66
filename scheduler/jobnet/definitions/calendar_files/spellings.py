"""Dates as people spell them."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise

from dateutil.parser import parserinfo

from jobnet.definitions.calendar_files.closures import DAMAGED, Unreadable

_WORDS = parserinfo()
WEEKDAY = r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|[月火水木金土日]曜日?)"
_BESIDE_THE_DATE = re.compile(
    rf"""^'|^{WEEKDAY},?\ ?|,?\ ?{WEEKDAY}$|\ ?\(\w{{1,9}}\)$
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


def readings_of(text: str, date_format: str | None) -> dict[str, date] | None:
    """The date that each order of the fields gives. None if the text is not even shaped like a date."""
    if len(text) > 60:
        return None
    written = " ".join(unicodedata.normalize("NFKC", text).split())
    bare = _BESIDE_THE_DATE.sub("", written)
    if date_format:
        for spelling in (text, bare):
            with suppress(ValueError):
                found = datetime.strptime(spelling, date_format).date()
                return {_CERTAIN: found.replace(year=2000 + found.year % 100) if "%y" in date_format else found}
    orders = _orders(bare)
    if orders is None:
        return None
    readings = {}
    for order, (year, month, day) in orders.items():
        if order == _CERTAIN or not date_format:
            with suppress(ValueError):
                readings[order] = date(int(year) + 2000 * (len(year) == 2), int(month), int(day))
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


def strptime_format(date_format: str | None) -> str | None:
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
    raise Unreadable(f'date_format {date_format!r} must give the day, the month and the year, as "%d/%m/%Y" does')


def read_dates(cells: list[tuple[int, str]], date_format: str | None) -> list[date]:
    """Reads numbered cells in the one order that fits them all."""
    orders = ["dmy", "mdy", "ymd"]
    readings = []
    for line, text in cells:
        found = readings_of(text, date_format)
        if not found:
            raise not_a_date(line, text, date_format)
        if _CERTAIN not in found:
            orders = [order for order in orders if order in found]
            if not orders:
                raise Unreadable(f"{text!r} has day and month in another order than the dates above it", line)
        readings.append(found)
    dates = []
    for (line, text), found in zip(cells, readings, strict=True):
        meanings = {day: order for order, day in found.items() if order in (_CERTAIN, *orders)}
        if len(meanings) > 1:
            choices = (f'"{_format_of(text, order)}" for {day.day} {day:%B %Y}' for day, order in meanings.items())
            raise Unreadable(f"{text!r} is ambiguous; set date_format to {' or '.join(choices)}", line)
        dates.append(next(iter(meanings)))
    return _across_2000(dates, [text for _, text in cells])


def _across_2000(dates: list[date], texts: list[str]) -> list[date]:
    """Years of two digits are of this century, unless they run on from 99 to 00."""
    short = {day for day, text in zip(dates, texts, strict=True) if day.year > 1999 and str(day.year) not in text}
    years = sorted({day.year for day in short})
    if not years or (years[0], years[-1]) != (2000, 2099):
        return dates
    _, earliest = max(pairwise(years), key=lambda pair: pair[1] - pair[0])
    return [day.replace(year=day.year - 100) if day in short and day.year >= earliest else day for day in dates]


def _format_of(text: str, order: str) -> str:
    mark = re.search(r"(?<=\d)[-/.] ?", unicodedata.normalize("NFKC", text))
    codes = (mark[0] if mark else "/").join(f"%{field}" for field in order)
    return codes.replace("y", "Y") if re.search(r"\d{4}", text) else codes


def begins_like_a_date(text: str) -> bool:
    words = re.split(r"[\W_]+", _BESIDE_THE_DATE.sub("", text[:60]).strip(" '"))
    if re.match(r"\d+\)", text):  # The number of a note.
        return False
    return words[0][:1].isdigit() or (len(words) > 1 and words[1][:1].isdigit() and bool(_WORDS.month(words[0][:3])))


def not_a_date(line: int, text: str, date_format: str | None) -> Unreadable:
    if not text:
        return Unreadable("the date is missing; fill it in or remove the row", line)
    if DAMAGED in text:
        return Unreadable("the date is not in UTF-8; set `encoding`, such as cp932 or cp1252", line)
    if date_format:
        return Unreadable(f"{text[:60]!r} is not a date in the date_format {date_format!r}", line)
    return Unreadable(f"{text[:60]!r} is not a date; write it like 2027-12-31, or set date_format", line)
