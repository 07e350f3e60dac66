"""Makes jobnet's names from another system's, which may be any text."""

import unicodedata
from collections import Counter
from collections.abc import Container

from jobnet import limits


class FreeNames:
    def __init__(self, taken: Container[str]) -> None:
        """The caller adds to `taken` each name that it uses."""
        self._taken = taken
        self._uses: Counter[str] = Counter()

    def close_to(self, wanted: str) -> str:
        letters = unicodedata.normalize("NFKC", wanted)
        words = "-".join("".join(char if _fits_a_name(char) else " " for char in letters).split())
        name = stem = words[: limits.NAME_LENGTH - 8].strip("-._") or "job"
        while name in self._taken:
            self._uses[stem] += 1
            name = f"{stem}-{self._uses[stem] + 1}"
        return name


def _fits_a_name(char: str) -> bool:
    return char in "._" or char.isdecimal() or unicodedata.category(char)[0] in "LM"
