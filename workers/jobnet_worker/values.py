"""Users' values as JSON, in rows, in messages, and on the way to a job's Python process.

msgspec writes NaN as null and refuses a lone surrogate, and a job may hand on either. So the standard library writes
again whatever has a null, and codes whatever msgspec refuses.
"""

import json
import secrets
from collections.abc import Mapping, Sequence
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


def _for_msgspec(value: Large) -> msgspec.Raw:
    return msgspec.Raw(value.json)


def _for_json(value: Large | msgspec.Struct) -> Any:
    return value.value if isinstance(value, Large) else msgspec.structs.asdict(value)


_quickly = msgspec.json.Encoder(enc_hook=_for_msgspec).encode
_exactly = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_for_json).encode


def loads(text: str | bytes | bytearray | msgspec.Raw) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return json.loads(text if isinstance(text, str) else bytes(text))


def dumps(value: Any) -> bytes:
    """Returns compact UTF-8."""
    return b"".join(pieces(value))


def pieces(value: Any) -> Sequence[bytes]:
    """Returns the parts of its JSON. A `Large` is not copied if it is the value itself, or one of a mapping's."""
    if isinstance(value, Large):
        return (value.json,)
    if isinstance(value, dict) and Large in map(type, value.values()):
        members = [piece for name, each in value.items() for piece in (b",", dumps(name), b":", *pieces(each))]
        return b"{", *members[1:], b"}"
    try:
        if b"null" not in (text := _quickly(value)):
            return (text,)
    except UnicodeEncodeError:
        pass
    return (_exactly(value).encode(errors="backslashreplace"),)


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
