"""The rules for names and parameters, wherever they come from."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, time
from functools import partial
from os import PathLike
from typing import Any

from jobnet import limits
from jobnet.definitions.params import Params, text_of
from jobnet.errors import BadInput
from jobnet.timing.hints import hint, quoted
from jobnet_worker.plain import NotPlain, TooMany, plain
from jobnet_worker.work import variable_of

__all__ = ["check_distinct", "check_name", "check_params", "check_text", "hint"]

_ASCII_NAME = re.compile(rf"(?!\.\.?\Z)[A-Za-z0-9._-]{{1,{limits.NAME_LENGTH}}}")
_TOO_LARGE = f"the parameters are over the limit of {limits.PARAMS_BYTES // 2**10} KiB"
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def check_name(text: str, what: str) -> str:
    """The name in its composed form, so that the same letters are the same name on every system."""
    if not isinstance(text, str):
        raise BadInput(f"the {what} name must be text, not {type(text).__name__}")
    if _ASCII_NAME.fullmatch(text):
        return str(text)
    name = unicodedata.normalize("NFC", text[: 8 * limits.NAME_LENGTH])
    if not name:
        raise BadInput(f"the {what} name is empty")
    if len(name) > limits.NAME_LENGTH:
        raise BadInput(f"the {what} name {quoted(name)} is longer than {limits.NAME_LENGTH} characters")
    if name in (".", ".."):
        raise BadInput(f"the {what} name cannot be {quoted(name)}")
    for character in name:
        category = unicodedata.category(character)
        if category[0] not in "LM" and category not in ("Nd", "Nl") and character not in "._-":
            raise BadInput(
                f"the {what} name {quoted(name)} holds {character!r}; names take letters, digits, '.', '_' and '-'"
            )
    return str(name)


def check_text(text: str) -> str:
    """Refuse what neither a database nor a process's environment can hold."""
    if found := _UNSTORABLE.search(text):
        raise BadInput(f"{quoted(text)} holds a {'NUL character' if found[0] == chr(0) else 'lone surrogate'}")
    return text


def check_params(mapping: Mapping[Any, Any]) -> Params:
    if not isinstance(mapping, Mapping):
        raise BadInput(f"parameters must be a mapping of names to values, not {type(mapping).__name__}")
    pairs, size = [], 0
    for key, value in mapping.items():
        name = check_name(key, "parameter")
        value = _value(name, value)
        text = text_of(value)
        size += len(name.encode()) + len(text[: limits.PARAMS_BYTES].encode(errors="surrogatepass"))
        if size > limits.PARAMS_BYTES:
            raise BadInput(_TOO_LARGE)
        try:
            check_text(text)
        except BadInput as error:
            raise BadInput(f"the parameter {name}: {error}") from None
        pairs.append((name, value))
    check_distinct(name for name, _ in pairs)
    return dict(pairs)


def check_distinct(names: Iterable[str]) -> None:
    """Refuse two parameters that a shell job would get in one variable."""
    seen: dict[str, str] = {}
    for name in names:
        variable = variable_of(name)
        if variable in seen:
            raise BadInput(f"the parameters {seen[variable]} and {name} would both be {variable}")
        seen[variable] = name


def _value(name: str, value: object) -> Any:
    """What a program gave for a parameter, as it is stored. JSON has no `nan` or `inf`, so on its own one is text."""
    if type(value) is str:
        return value
    try:
        found = plain(value, partial(_as_text, name), limits.NESTING, limits.PARAMS_BYTES)
        if isinstance(found, float) and not math.isfinite(found):
            return str(found)
        if isinstance(found, list | dict):
            json.dumps(found, allow_nan=False)
    except TooMany:
        raise BadInput(_TOO_LARGE) from None
    except NotPlain as error:
        raise BadInput(f"the parameter {name} {error}") from None
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(f"the parameter {name} cannot be written as JSON: {error}") from None
    return found


def _as_text(name: str, value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PathLike | time) or type(value).__name__ in ("Decimal", "UUID"):
        return str(value)
    raise BadInput(f"the parameter {name} must be a JSON value, a date or a path, not {type(value).__name__}")
