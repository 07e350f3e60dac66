"""An attempt's output: readable text with secrets masked, of which the head and tail are kept."""

import codecs
import json
import re
from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

KEPT_BYTES = 2**20
_HALF = KEPT_BYTES // 2 - 64
MASK = "***"
_LONGEST_LINE = 2**17


class Capture:
    def __init__(self, forward: Callable[[str], None] | None = None) -> None:
        """`forward` gets the masked output too, in whole lines."""
        self._forward = forward
        self._unforwarded = ""
        self._undecoded = b""
        self._secrets: re.Pattern[str] | None = None
        self._values: list[str] = []
        self._unsure = ""
        self._head = bytearray()
        self._tail = bytearray()
        self.total = 0

    def hide(self, secrets: Iterable[str]) -> None:
        self._values = sorted({form for each in secrets if each for form in _spellings(each)}, key=len, reverse=True)
        self._secrets = re.compile("|".join(map(re.escape, self._values))) if self._values else None

    def clean(self, text: str) -> str:
        """Text that any database takes, with no secret in it."""
        text = text.replace("\0", "\ufffd").encode(errors="replace").decode()
        return self._secrets.sub(MASK, text) if self._secrets else text

    def clean_value(self, value: Any, as_json: str | None = None) -> Any:
        """Like `clean`, for a JSON value at any depth. A caller that has it as JSON already can save writing that."""
        if isinstance(value, str):
            return self.clean(value)
        text = as_json or json.dumps(value, ensure_ascii=False)
        if text == self.clean(text) and "\\u0000" not in text:
            return value
        if isinstance(value, dict):
            return {self.clean(key): self.clean_value(each) for key, each in value.items()}
        return [self.clean_value(each) for each in value] if isinstance(value, list) else self.clean(text)

    def add(self, data: bytes, last: bool = False) -> None:
        data = self._undecoded + data
        text, used = codecs.utf_8_decode(data, "replace", last)
        text, self._undecoded = self._unsure + text, data[used:]
        sure = len(text) if last or not self._secrets else self._sure_length(text, self._secrets)
        self._unsure = text[sure:]
        text = self.clean(text[:sure])
        if self._forward:
            self._forward_lines(self._forward, self._unforwarded + text, last)
        data = text.encode()
        self.total += len(data)
        room = _HALF - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        del self._tail[:-_HALF]

    def end(self) -> None:
        """Take in what was held back in case more would follow."""
        if self._undecoded or self._unsure or self._unforwarded:
            self.add(b"", last=True)

    def _forward_lines(self, forward: Callable[[str], None], text: str, last: bool) -> None:
        whole = len(text) if last or len(text) > _LONGEST_LINE else text.rfind("\n") + 1
        self._unforwarded = text[whole:]
        if whole:
            forward(text[:whole])

    def _sure_length(self, text: str, secrets: re.Pattern[str]) -> int:
        """Hold back an ending that the next chunk may turn into a secret."""
        first = max(0, len(text) - len(self._values[0]) + 1)
        cut = next(
            (at for at in range(first, len(text)) if any(v.startswith(text[at:]) for v in self._values)), len(text)
        )
        return next((found.start() for found in secrets.finditer(text) if found.start() < cut < found.end()), cut)

    def text(self) -> str:
        if not self.total:
            return ""
        cut = self.total - len(self._head) - len(self._tail)
        gap = f"\n[... {cut} bytes of output were cut here ...]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="ignore")


def _spellings(secret: str) -> set[str]:
    """As it is, and as tracebacks, JSON and URLs quote it."""
    quoted = repr(secret), repr(secret.encode())[1:], json.dumps(secret), json.dumps(secret, ensure_ascii=False)
    return {secret, quote(secret, safe=""), *(each[1:-1] for each in quoted)}
