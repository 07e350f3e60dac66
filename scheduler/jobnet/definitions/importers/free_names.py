"""Makes jobnet's names from another system's, which may be any text."""

import unicodedata
from collections import Counter
from collections.abc import Container, Sequence

from jobnet import limits
from jobnet.definitions.names import check_name
from jobnet.errors import BadInput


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


def distinct_names(wanted: Sequence[str]) -> list[str]:
    """Returns a different name for each text. The first to want a name that jobnet accepts gets it as it is."""
    kept: dict[str, int] = {}
    for index, text in enumerate(wanted):
        if _is_a_name(text):
            kept.setdefault(text, index)
    taken = set(kept)
    free, names = FreeNames(taken), []
    for index, text in enumerate(wanted):
        names.append(text if kept.get(text) == index else free.close_to(text))
        taken.add(names[-1])
    return names


def _is_a_name(text: str) -> bool:
    try:
        # A command would take a name that starts with a hyphen for an option.
        return check_name(text, "jobnet") == text and not text.startswith("-")
    except BadInput:
        return False


def _fits_a_name(char: str) -> bool:
    return char in "._" or char.isdecimal() or unicodedata.category(char)[0] in "LM"
