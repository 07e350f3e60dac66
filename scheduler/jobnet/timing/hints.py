"""Wording that every refusal shares: the offending text, and the nearest valid word."""

from bisect import bisect_left
from collections.abc import Iterable
from difflib import get_close_matches

_COMPARED = 700


def hint(word: str, choices: Iterable[str]) -> str:
    """` (did you mean X?)`, or nothing if no choice is near."""
    return f" (did you mean {meant}?)" if (meant := nearest(word, choices)) else ""


def nearest(word: str, choices: Iterable[str]) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    folded = word[:200].casefold()
    candidates = sorted(by_folded)
    if len(candidates) > _COMPARED:
        # difflib is slow, and a typo usually sorts close to the word that was meant.
        start = max(0, bisect_left(candidates, folded) - _COMPARED // 2)
        candidates = candidates[start : start + _COMPARED]
    return next((by_folded[each] for each in get_close_matches(folded, candidates, n=1)), None)


def quoted(text: str) -> str:
    """The text on one short, printable line."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last
