"""Users' values as JSON, in rows and in messages.

msgspec codes jobnet's own records. It would write NaN as null, and it refuses a lone surrogate, both of which a job may
hand on. So the standard library writes what users give, and reads whatever msgspec refuses.
"""

import json
import secrets
from collections.abc import Mapping
from typing import Any

import msgspec

LARGE_BYTES = 1024

_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class Large:
    """A value of over 1 KiB, which is passed on as its JSON. Parsed, it could take twenty times the memory."""

    __slots__ = "__weakref__", "forms", "id", "json"

    def __init__(self, text: bytes) -> None:
        self.json, self.id = text, secrets.token_hex(12)
        self.forms: dict[type, Any] = {}
        """What text has become where a parameter of another type was declared."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Large) and self.json == other.json

    @property
    def value(self) -> Any:
        return loads(self.json)


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=Large.value.fget).encode  # type: ignore[attr-defined]


def loads(text: str | bytes | msgspec.Raw) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text if isinstance(text, str) else bytes(text))


def dumps(value: Any) -> bytes:
    """Returns compact UTF-8. A `Large` is parsed only if it lies deeper than a mapping's own values."""
    if isinstance(value, Large):
        return value.json
    if isinstance(value, dict) and Large in map(type, value.values()):
        return b"{%b}" % b",".join(b"%b:%b" % (dumps(name), dumps(each)) for name, each in value.items())
    return _encode(value).encode(errors="backslashreplace")


def verbatim(value: Any) -> Any:
    """Returns what to hand to msgspec in place of a user's value."""
    return msgspec.Raw(dumps(value)) if value else value


def of_json(text: bytes | msgspec.Raw) -> Any:
    """Returns the value, or a `Large` in its place."""
    return Large(bytes(text)) if len(text) > LARGE_BYTES else loads(text)


def load_packed(text: str | bytes | msgspec.Raw) -> dict[str, Any]:
    """Returns a mapping whose large values are not parsed."""
    try:
        members: Mapping[str, msgspec.Raw] = _members(text)
    except msgspec.DecodeError:
        return {name: of_json(dumps(each)) for name, each in dict(loads(text)).items()}
    return {name: of_json(raw) for name, raw in members.items()}
