"""The values of parameters and outputs.

Each is a JSON value. Text is always only text, so "null" is never None. People and shells see every value as text.
A large output stays as its JSON, in a `Large`, until something needs what is in it.
"""

import json
import re
from collections.abc import Mapping
from typing import Any

from jobnet import limits
from jobnet.errors import BadInput
from jobnet_worker import work
from jobnet_worker.values import Large, dumps, of_json, pieces

Params = dict[str, Any]

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


_NUMBER = re.compile(r"\+?(?:0(?=[0-9]))*+([0-9]+)(?:\.0+)?")


def plain(value: Any) -> Any:
    return value.value if isinstance(value, Large) else value


def text_of(value: Any) -> str:
    return work.text_of(plain(value))


def texts_of(params: Mapping[str, Any]) -> dict[str, str]:
    return {name: text_of(value) for name, value in params.items()}


def are_equal(some: Mapping[str, Any], others: Mapping[str, Any]) -> bool:
    """As text, but for the order of a mapping's keys."""
    return some.keys() == others.keys() and all(_sorted(some[name]) == _sorted(others[name]) for name in some)


def likeness(value: Any) -> str:
    """The same for values that may be one, differently written: `007`, `7` and `7.0`."""
    text = _sorted(value)
    number = _NUMBER.fullmatch(text)
    return number[1] if number else text


def _sorted(value: Any) -> str:
    value = plain(value)
    found = _parsed(value) if isinstance(value, str) and value.startswith(("{", "[")) else value
    return json.dumps(found, sort_keys=True) if isinstance(found, dict | list) else text_of(value)


def as_list(value: Any) -> list[Any] | None:
    """A list, also one that a shell job or a command line gave as JSON text. None for anything else."""
    value = plain(value)
    found = _parsed(value) if isinstance(value, str) else value
    return found if isinstance(found, list) else None


def like(declared: Any, value: Any) -> Any:
    """Command lines and forms give only text. It becomes a boolean, list or mapping where the definition has one."""
    if not isinstance(declared, bool | list | dict):
        return value
    if isinstance(value, Large) and value.json.startswith(b'"'):
        if type(declared) not in value.forms:
            value.forms[type(declared)] = of_json(dumps(like(declared, value.value)))
        return value.forms[type(declared)]
    if not isinstance(value, str):
        return value
    found = _BOOLEANS.get(value.strip().lower()) if isinstance(declared, bool) else _parsed(value)
    return found if type(found) is type(declared) else value


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def size_of(value: Any) -> int:
    """In bytes, as compact JSON."""
    return sum(map(len, pieces(value)))


def check_items(elements: list[Any]) -> list[Any]:
    if len(elements) > limits.ITEMS:
        raise BadInput(f"the list has {len(elements):,} elements, over the limit of {limits.ITEMS:,}")
    try:
        size = len(json.dumps(elements, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"the list cannot be written as JSON: {error}") from None
    if size > limits.LIST_BYTES:
        raise BadInput(f"the list is over the limit of {limits.LIST_BYTES // 2**20} MiB")
    return elements
