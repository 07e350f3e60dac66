"""A jobnet's `expects`: what its parameters must be, and the values that text then stands for."""

import re
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from jobnet.definitions.params import Params, like, text_of
from jobnet.timing.hints import listed, quoted
from jobnet_worker.values import Large

_WHOLE = re.compile(r"[-+]?[0-9]{1,4000}")
_NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?")
_CHOICES_SHOWN = 20


def _text(value: Any) -> Any:
    if type(value) in (str, int, float) or (isinstance(value, Large) and value.json.startswith(b'"')):
        return value if isinstance(value, Large) else text_of(value)
    raise ValueError


def _int(value: Any) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if _WHOLE.fullmatch(text := text_of(value).strip()):
        return int(text)
    raise ValueError


def _number(value: Any) -> int | float:
    if _WHOLE.fullmatch(text := text_of(value).strip()):
        return int(text)
    if _NUMBER.fullmatch(text) and Decimal(repr(number := float(text))) == Decimal(text):  # None is rounded.
        return number
    raise ValueError


def _date(value: Any) -> str:
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text := text_of(value).strip()):
        return date.fromisoformat(text).isoformat()
    raise ValueError


def _of_type(example: bool | list[Any] | dict[str, Any]) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        found = like(example, value)
        if type(found) is type(example) or (
            isinstance(found, Large) and found.json[:1] == text_of(example)[:1].encode()
        ):
            return found
        raise ValueError

    return convert


TYPES: dict[str, tuple[str, Callable[[Any], Any]]] = {
    "text": ("text", _text),
    "int": ("a whole number", _int),
    "number": ("a number of up to 15 digits", _number),
    "bool": ("true or false", _of_type(False)),
    "date": ("a date such as 2027-03-31", _date),
    "list": ("a JSON list", _of_type([])),
    "mapping": ("a JSON object", _of_type({})),
}
"""For each, its name in a sentence, and a function that gives the typed value or raises ValueError."""


class Expected(NamedTuple):
    kind: str | list[str | int]
    """One of `TYPES`, or the choices."""
    nullable: bool
    """Its default is null, so null fits."""

    def typed(self, value: Any) -> Any:
        """Raises ValueError if it does not fit."""
        if value is None and self.nullable:
            return None
        if isinstance(self.kind, str):
            return TYPES[self.kind][1](value)
        return self.kind[list(map(text_of, self.kind)).index(text_of(value))]

    def __str__(self) -> str:
        if isinstance(self.kind, str):
            return TYPES[self.kind][0]
        return listed([*map(text_of, self.kind[:_CHOICES_SHOWN]), *["..."] * (len(self.kind) > _CHOICES_SHOWN)], "or")


Expects = Mapping[str, Expected]


def expects_of(keys: Mapping[str, Any]) -> dict[str, Expected]:
    """From a jobnet's keys."""
    defaults, written = keys.get("params") or {}, keys.get("expects") or {}
    return {name: Expected(kind, defaults.get(name, "") is None) for name, kind in written.items() if kind}


def typed(expects: Expects, params: Params) -> Params:
    """Returns the parameters with each that fits in its one spelling, so that `007` and `7` share a lock."""
    found = dict(params)
    for name in expects.keys() & params.keys():
        with suppress(ValueError):
            found[name] = expects[name].typed(params[name])
    return found


def spelling(kind: str, value: Any) -> str:
    """Returns a value's text as one of `TYPES` spells it, or its own text if it does not fit that type."""
    with suppress(ValueError, RecursionError):
        return text_of(TYPES[kind][1](value))
    return text_of(value)


def misfit(expects: Expects, params: Params, may_lack: Container[str] = ()) -> str | None:
    """Says how the first parameter that does not fit fails to, in words that follow "It expects"."""
    for name, expected in expects.items():
        if name in params:
            try:
                expected.typed(params[name])
            except ValueError:
                return f"{name} to be {expected}, not {quoted(text_of(params[name]))}"
        elif name not in may_lack:
            return f"the parameter {name} ({expected}), which is not given"
    return None
