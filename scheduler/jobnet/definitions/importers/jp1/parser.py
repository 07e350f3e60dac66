"""Reads the text that `ajsprint -a` writes into units."""

import re
from collections.abc import Sequence

from jobnet import limits
from jobnet.definitions.importers.jp1.units import Unit
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted

MOST_UNITS = 100_000
MOST_PARAMETERS = 1_000_000
LONGEST_NAME = 255
LONGEST_VALUE = 10_000

_STRING = r'"(?:[^"#]++|#["#]?+)*+"'
_BLANKS = re.compile(r"(?:[\s\ufeff\x1a]++|/\*.*?\*/)*+", re.DOTALL)
_KEY = re.compile(r"([A-Za-z][A-Za-z0-9_]{0,30})[^\S\n]*=[^\S\n]*")
# Outside quotes, a line may end only where a list goes on. Otherwise a lost semicolon would hide the next parameter.
_VALUE = re.compile(rf'(?:,\s*+|[^";,\n]++|{_STRING}(?=\s*+[;:,)]))*+\s*+')
_QUOTED = re.compile(_STRING)
_NOT_TEXT = re.compile(r"[\x00\x1b\ud800-\udfff]")


def read_units(files: Sequence[tuple[str, bytes]], encoding: str | None) -> list[Unit]:
    """Returns the outermost units of the files, which are given with their names."""
    parser = _Parser()
    for source, data in files:
        parser.parse(source, _decoded(source, data, encoding))
    return parser.tops


def _decoded(source: str, data: bytes, encoding: str | None) -> str:
    cause = f"this is not {encoding or 'UTF-8'} text; name its encoding with --encoding, such as cp932 or euc_jp"
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{source}:{line}: {cause}") from None
    except (LookupError, ValueError):
        raise BadInput(f"--encoding takes a name such as cp932 or euc_jp, not {quoted(encoding or '')}") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if found := _NOT_TEXT.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise BadInput(f"{source}:{line}: {cause}")
    return text


class _Parser:
    def __init__(self) -> None:
        self.tops: list[Unit] = []
        self._names: set[tuple[Unit | None, str]] = set()
        self._parameters = 0
        self._source = self._text = ""

    def parse(self, source: str, text: str) -> None:
        self._source, self._text = source, text
        opened: list[tuple[Unit, int]] = []
        at = self._past_blanks(0)
        while at < len(text):
            if opened and text[at] == "}":
                opened.pop()
                at = self._past_blanks(at + 1)
                continue
            key, value, end = self._statement(at, "a parameter, a unit or }" if opened else "unit=NAME;")
            if key == "unit":
                if len(opened) == limits.NESTING:
                    raise self._mistake(at, f"units are nested deeper than the limit of {limits.NESTING} levels")
                opened.append((self._unit(at, value, opened[-1][0] if opened else None), at))
                if not text.startswith("{", end):
                    raise self._mistake(end, f"expected {{ after the unit's header, found {self._found(end)}")
                end = self._past_blanks(end + 1)
            elif not opened:
                raise self._mistake(at, f"expected unit=NAME;, found {self._found(at)}")
            elif self._parameters == MOST_PARAMETERS:
                raise self._mistake(at, f"the input is over the limit of {MOST_PARAMETERS:,} parameters")
            else:
                self._parameters += 1
                opened[-1][0].params.setdefault(key, []).append(value)
            at = end
        if opened:
            unit, start = opened[-1]
            where = f"the unit {quoted(unit.name)} of line {self._line(start)}"
            raise self._mistake(len(text.rstrip()), f"the file is cut off: {where} has no }}")

    def _statement(self, at: int, expected: str) -> tuple[str, str, int]:
        """Returns the key, the value, and where whatever follows them starts."""
        text = self._text
        if not (key := _KEY.match(text, at)):
            raise self._mistake(at, f"expected {expected}, found {self._found(at)}")
        end = self._end_of(_VALUE, key.end(), key.end() + LONGEST_VALUE + 1)
        if not text.startswith(";", end):
            raise self._mistake(at, f"the value of {key[1]} {self._fault(key.end(), end)}")
        value = text[key.end() : end].strip()
        if _QUOTED.fullmatch(value):
            value = re.sub(r'#(["#])', r"\1", value[1:-1])
        return key[1], value, self._past_blanks(end + 1)

    def _fault(self, start: int, end: int) -> str:
        """Says why the value that starts there was not read up to a semicolon."""
        if self._text.startswith('"', end):
            if not (string := _QUOTED.match(self._text, end)):
                return "has a quote that is never closed; is the file cut off?"
            if (end := string.end()) - start < LONGEST_VALUE and end < len(self._text):
                return 'does not end with ; after its closing quote; inside quotes, a quote is written #"'
        if end - start >= LONGEST_VALUE:
            return f"is over the limit of {LONGEST_VALUE:,} characters"
        return "does not end with ;" + ("; is the file cut off?" if end == len(self._text) else "")

    def _unit(self, at: int, header: str, parent: Unit | None) -> Unit:
        name, mode, _, resource_group, *more = (each.strip() for each in f"{header},,,".split(","))
        if not 0 < len(name) <= LONGEST_NAME or any(more) or re.search(r'["\n]', header):
            raise self._mistake(at, f"expected unit=NAME,MODE,OWNER,GROUP;, found {self._found(at)}")
        unit = Unit(name, parent, mode=mode, resource_group=resource_group)
        if (parent, name) in self._names:
            raise self._mistake(at, f"the unit {unit.path} is defined twice")
        if len(self._names) == MOST_UNITS:
            raise self._mistake(at, f"the input is over the limit of {MOST_UNITS:,} units")
        self._names.add((parent, name))
        (parent.children if parent else self.tops).append(unit)
        return unit

    def _past_blanks(self, at: int) -> int:
        at = self._end_of(_BLANKS, at, len(self._text))
        if self._text.startswith("/*", at):
            raise self._mistake(at, "the comment is never closed; is the file cut off?")
        return at

    def _end_of(self, pattern: re.Pattern[str], start: int, limit: int) -> int:
        found = pattern.match(self._text, start, limit)
        return found.end() if found else start

    def _found(self, at: int) -> str:
        return quoted(self._text[at : at + 100].partition("\n")[0]) if at < len(self._text) else "the end of the file"

    def _line(self, at: int) -> int:
        return self._text.count("\n", 0, at) + 1

    def _mistake(self, at: int, cause: str) -> BadInput:
        return BadInput(f"{self._source}:{self._line(at)}: {cause}")
