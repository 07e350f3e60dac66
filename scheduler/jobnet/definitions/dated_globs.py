"""Globs that hold `{business_date:FORMAT}`. A wait fills in its run's date, and a trigger reads it from a path."""

import fnmatch
import re
from contextlib import suppress
from datetime import date, datetime
from functools import lru_cache

FIELD = re.compile(r"\{business_date(?::([^{}]+))?\}")
_CODE = re.compile(r"%-?.")
_SPELLINGS = {
    **dict.fromkeys("YG", r"\d{4}"),
    **dict.fromkeys("mdyUWVCg", r"\d\d"),
    **dict.fromkeys("uw", r"\d"),
    **dict.fromkeys("ab", "[A-Z][a-z]{2}"),
    **dict.fromkeys("AB", "[A-Z][a-z]*(?:day|ary|ch|il|ay|ne|ly|st|ber)"),
    "j": r"\d{3}",
    "e": r"[ \d]\d",
}
_HOLE = "\0"
"""Stands for a date code while a glob is translated. No glob holds it."""


def filled(glob: str, day: date) -> str:
    return FIELD.sub(lambda field: format(day, field[1] or ""), glob)


def _with_holes(glob: str) -> tuple[str, list[str]]:
    codes = []

    def hole(code: re.Match[str]) -> str:
        if code[0] == "%%":
            return "%"
        codes.append(code[0])
        return _HOLE

    return FIELD.sub(lambda field: _CODE.sub(hole, (field[1] or "%F").replace("%F", "%Y-%m-%d")), glob), codes


@lru_cache(maxsize=4096)
def for_any_date(glob: str) -> str:
    """A plain glob that matches all that this one does on any date."""
    text, codes = _with_holes(glob)
    # A `*` beside another would cross folders.
    return re.sub(f"(?:{_HOLE}|(?<={_HOLE})\\*)+", "?*", text).replace("*?*", "?*") if codes else glob


@lru_cache(maxsize=4096)
def _patterns(glob: str) -> list[tuple[int, re.Pattern[str], list[str]]]:
    """For each part that has date codes: the fewest parts that follow it, its pattern, and those codes."""
    text, codes = _with_holes(glob)
    parts, unused, found = [each for each in text.split("/") if each], iter(codes), []
    for number, part in enumerate(parts):
        if own := [next(unused) for _ in range(part.count(_HOLE))]:
            first, *rest = fnmatch.translate(part).split(_HOLE)
            groups = (r"\d{1,4}" if "-" in code and code[-1] not in "aAbB" else _SPELLINGS[code[-1]] for code in own)
            pattern = first + "".join(f"({group}){after}" for group, after in zip(groups, rest, strict=True))
            found.append((sum(each != "**" for each in parts[number + 1 :]), re.compile(pattern), own))
    return found


def date_in(glob: str, path: str) -> date | None:
    """The date that a path spells, where a worker has found it for `for_any_date`. None if it spells none."""
    names, spelled = path.split("/")[::-1], list[tuple[str, str]]()
    for followed_by, pattern, codes in _patterns(glob):
        places = names[followed_by:] if "**" in glob.split("/") else names[followed_by : followed_by + 1]
        if (match := next(filter(None, map(pattern.match, places)), None)) is None:
            return None
        spelled += zip(codes, match.groups(), strict=True)
    read = {"%d" if code[-1] == "e" else f"%{code[-1]}": text.strip() for code, text in spelled}
    with suppress(ValueError):
        day = datetime.strptime("/".join(read.values()), "/".join(read)).date()
        if day.year >= 1900 and all(format(day, code) == text for code, text in spelled):
            return day if day.year < 3000 else None
    return None


def tells_the_date(glob: str) -> bool:
    """Whether its codes together spell a whole date, in a way that can be read back."""
    codes = "_".join(_with_holes(glob)[1])
    samples = date(2027, 1, 1), date(2028, 11, 23)
    return all(date_in(f"{{business_date:{codes}}}", format(day, codes)) == day for day in samples) if codes else False
