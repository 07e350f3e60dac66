"""The definition file that an import writes, and its notes on what could not be carried."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from jobnet import limits
from jobnet.definitions.export import dump_yaml
from jobnet.definitions.reader import Text, read
from jobnet.errors import BadInput


class Draft:
    def __init__(self, heading: Sequence[str], timezone: str) -> None:
        self.timezone = timezone
        self.notes: list[str] = []
        self.names: set[str] = set()
        self._heading = heading
        self._blocks: list[str] = []
        self._uses: Counter[str] = Counter()

    def add(
        self, origin: str, name: str, jobnet: Mapping[str, Any], comments: Sequence[str] = (), notes: Sequence[str] = ()
    ) -> None:
        """Adds a jobnet under a free name close to `name`, or raises BadInput if `apply` would refuse it."""
        name = self._free_name(name)
        try:
            block = dump_yaml([{name: jobnet}])
            read([Text(dump_yaml([{"timezone": self.timezone}]) + "jobnets:\n" + _indented(block))])
        except UnicodeEncodeError:
            raise BadInput("it holds text that is not valid Unicode") from None
        except BadInput as error:
            raise BadInput(_cause(error)) from None
        self.names.add(name)
        self.notes += [f"{origin}: {note}" for note in notes]
        self._blocks.append(_commented([*comments, *(f"Note: {note}" for note in notes)]) + block)

    def leave_out(self, origin: str, cause: str, comments: Sequence[str] = ()) -> None:
        self.notes.append(f"{origin}: left out: {cause}")
        self.comment([*comments, f"Left out: {cause}"])

    def comment(self, comments: Sequence[str]) -> None:
        if comments:
            self._blocks.append(_commented(comments))

    def text(self) -> str:
        top = _commented(self._heading) + dump_yaml([{"timezone": self.timezone}])
        return top + "jobnets:\n" + _indented("\n".join(self._blocks))

    def _free_name(self, wanted: str) -> str:
        letters = unicodedata.normalize("NFKC", wanted)
        words = "-".join("".join(char if _fits_a_name(char) else " " for char in letters).split())
        name = stem = words[: limits.NAME_LENGTH - 8].strip("-._") or "job"
        while name in self.names:
            self._uses[stem] += 1
            name = f"{stem}-{self._uses[stem] + 1}"
        return name


def _fits_a_name(char: str) -> bool:
    return char in "._" or char.isdecimal() or unicodedata.category(char)[0] in "LM"


def _cause(error: BadInput) -> str:
    # The reader's line numbers are those of a text that the user never sees.
    return "; ".join(re.sub(r"^.*?:\d+: ", "", line) for line in str(error).splitlines())


def _indented(text: str) -> str:
    return textwrap.indent(text, "  ")


def _commented(comments: Sequence[str]) -> str:
    # YAML ends a comment at several characters besides the newline, and refuses control characters.
    lines = (re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]", " ", text) for text in comments)
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)
