"""Puts JP1's paths and macro variables into shell text, where each stays one word whatever it holds."""

import re
import shlex

from jobnet.definitions.importers.jp1.catalog import kind_of, within
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.units import Unit
from jobnet_worker.work import variable_of

MACRO = re.compile(r"\?(AJS2[A-Z0-9._]+)\?")
_FILE_NAME = re.compile(rf"{MACRO.pattern}\s*:\s*FLFNAME")
_CLOSED = r"[^(){}`'\"\\?#]*"
_TOKEN = re.compile(
    rf"{MACRO.pattern}|\$\({_CLOSED}\)|\$\{{{_CLOSED}\}}|`{_CLOSED}`|\$[({{\[']|<<|\(\(|\[\[|(?<![^\s;&|(])#|.",
    re.DOTALL,
)
_OTHER_RULES = ("$(", "${", "$[", "`")
"""What follows these has rules of its own for quotes, also inside double quotes."""
_OTHER_RULES_UNQUOTED = ("$'", "<<", "((", "[[")
_READS_AGAIN = re.compile(
    r"(?<![\w.-])(?:(?:eval|trap|let|su|[sr]sh)\s|(?:ba|da|t?c|k|z)?sh\s+(?:-\w+\s+){0,8}-\w*c)|\|\s*(?:[\w/]{0,40}/)?(?:ba|k)?sh\b"
)


class Macros:
    """The macro variables of one root jobnet, as parameters."""

    def __init__(self, root: Unit) -> None:
        watches = [each for each in within(root) if kind_of(each) == "flwj"]
        # With two watches, one's output `file` would replace the other's.
        passed = watches[0].params.get("jpoif", []) if len(watches) == 1 else []
        self._file = {found[1] for value in passed if (found := _FILE_NAME.fullmatch(value))}
        self.params: dict[str, str] = {}
        """Those that the user must give a value."""

    def passes(self, jpoif: str) -> bool:
        """Whether what a file watch passes on with this value reaches the jobs."""
        return bool((found := _FILE_NAME.fullmatch(jpoif)) and found[1] in self._file)

    def variable(self, reading: Reading, key: str, name: str) -> str:
        if name in self._file:
            return variable_of("file")
        self.params[name] = ""
        reading.lose(key, f"the value of ?{name}? is not in the file; set the parameter {name} of the root jobnet")
        return variable_of(name)


class Words:
    """Writes the words of one job's script, and remembers the variables that they need."""

    def __init__(self, reading: Reading, macros: Macros) -> None:
        self._reading, self._macros = reading, macros
        self._needed: dict[str, None] = {}

    def word(self, key: str, text: str) -> str:
        """Returns one word for a path or a value, in which only macro variables are replaced."""
        parts = MACRO.split(text)
        for index, part in enumerate(parts):
            if index % 2:
                parts[index] = f'"{self._value(key, part)}"'
            elif part:
                # Without quotes, a shell would take `a=b` for an assignment.
                parts[index] = f"'{part}'" if "=" in part and shlex.quote(part) == part else shlex.quote(part)
        return "".join(parts) or "''"

    def command(self, key: str, text: str, after: str = "") -> str:
        """Returns the text with a quoted variable for each macro variable, or raises NoEquivalent if that is unsafe.

        `after` is the text that the shell reads before it.
        """
        if not MACRO.search(text):
            return text
        text = after + text
        pieces, quote, is_escaped, is_plain = [], "", False, not _READS_AGAIN.search(text)
        for token in _TOKEN.finditer(text):
            piece = token[0]
            if token[1] and token.start() >= len(after):
                if is_escaped or not is_plain or text.endswith("$", 0, token.start()):
                    raise NoEquivalent(key, "a shell could take the value of its macro variable for commands")
                value = self._value(key, token[1])
                piece = {"": f'"{value}"', "'": f"'\"{value}\"'"}.get(quote, value)
            elif quote == "#":
                quote = "" if "\n" in piece else quote
            elif quote == "'":
                quote = "" if piece.endswith("'") else quote
            elif is_escaped:
                is_escaped, is_plain = False, is_plain and len(piece) == 1
            elif piece == "\\":
                is_escaped = True
            elif piece == '"' or (not quote and piece in ("'", "#")):
                quote = "" if quote else piece
            elif piece in (*_OTHER_RULES, *(() if quote else _OTHER_RULES_UNQUOTED)):
                is_plain = False
            pieces.append(piece)
        return "".join(pieces)[len(after) :]

    def guards(self, fail: str) -> list[str]:
        """Returns the lines that stop the job if a variable is empty, which would turn /data/?AJS2DIR? into /data/."""
        return [f'[ -n "${name}" ] || {{ echo "{name} is empty" >&2; {fail}; }}' for name in self._needed]

    def _value(self, key: str, name: str) -> str:
        variable = self._macros.variable(self._reading, key, name)
        self._needed[variable] = None
        return f"${{{variable}}}"
