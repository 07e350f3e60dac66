"""The slot's side of the lines of JSON that it exchanges with a job's Python process.

msgspec is several times faster than `json`, but it writes NaN and the infinities as `null`, does not read them, and
refuses lone surrogates. Users' values may hold all of these, so `json` takes over wherever that could matter.
"""

import json
from typing import Any

import msgspec

_encode, _decode = msgspec.json.Encoder().encode, msgspec.json.Decoder().decode


def line_of(message: dict[str, Any]) -> bytes:
    try:
        if b"null" not in (data := _encode(message)):
            return data + b"\n"
    except UnicodeError:
        pass
    return json.dumps(message).encode() + b"\n"


def message_of(line: bytes | bytearray) -> Any:
    try:
        return _decode(line)
    except msgspec.DecodeError:
        return json.loads(line)
