"""Building blocks that each check a piece of a tree, give its canonical form, and know their own JSON Schema.

One table therefore serves both the reader and editors. A piece with a mistake is reported and reads as None, which
later checks pass over, so one mistake gives one message.
"""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from jobnet.definitions.names import check_name
from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.syntax import Plain, Reported, is_null, kind_of, scalar_text
from jobnet.errors import BadInput
from jobnet.timing.hints import hint, listed, nearest, quoted

Schema = dict[str, Any]

ANY_SCALAR: Schema = {"type": ["string", "number", "boolean"]}
_INTEGER = re.compile(r"([-+]?[0-9]{1,18})(?:\.0+)?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, slots=True)
class Validator:
    read: Callable[[Any, Place, KeyPath], Any]
    """Takes a node, its document, and its path in there."""
    schema: Schema


def report(document: Place, path: KeyPath, cause: object) -> None:
    """Report a mistake in a value, under the name of its key."""
    key = next((key for key in reversed(path) if isinstance(key, str)), None)
    document.report(cause if key is None else f"{key[:130]}: {cause}", *path)


def scalar(convert: Callable[[str], Any], schema: Schema) -> Validator:
    def read(node: Any, document: Place, path: KeyPath) -> Any:
        if type(node) is Reported:
            return None
        try:
            return convert(node if type(node) is str else scalar_text(node))
        except BadInput as error:
            report(document, path, error)
            return None

    return Validator(read, schema)


def checked(shape: Validator, check: Callable[[Any], Any]) -> Validator:
    """`shape`, then `check` on its result, which may change or refuse it."""

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        value = shape.read(node, document, path)
        try:
            return None if value is None else check(value)
        except BadInput as error:
            report(document, path, error)
            return None

    return Validator(read, shape.schema)


def integer(low: int, high: int) -> Validator:
    def convert(text: str) -> int:
        match = _INTEGER.fullmatch(text.strip())
        if not match or not low <= int(match[1]) <= high:
            raise BadInput(f"expected a whole number from {low} to {high}, found {quoted(text)}")
        return int(match[1])

    return scalar(
        convert, {"type": ["integer", "string"], "minimum": low, "maximum": high, "pattern": r"^\s*[-+]?\d+\s*$"}
    )


def number(low: float, high: float) -> Validator:
    def convert(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise BadInput(f"expected a number from {low} to {high}, found {quoted(text)}")
        return value

    return scalar(convert, {"type": ["number", "string"], "minimum": low, "maximum": high, "pattern": r"^[\d.]+$"})


def any_case(words: Collection[str]) -> Schema:
    """The `enum` is what editors offer; the pattern accepts other letter cases."""
    spelled = (re.sub("[a-z]", lambda letter: f"[{letter[0]}{letter[0].upper()}]", word) for word in words)
    return {"anyOf": [{"enum": list(words)}, {"type": "string", "pattern": f"^({'|'.join(spelled)})$"}]}


def word(*words: str) -> Validator:
    def convert(text: str) -> str:
        folded = text.strip().lower()
        if folded not in words:
            raise BadInput(f"expected {listed(words, 'or')}, found {quoted(text)}{hint(folded, words)}")
        return folded

    return scalar(convert, any_case(words))


def _boolean(text: str) -> bool:
    if (value := _BOOLEANS.get(text.strip().lower())) is None:
        raise BadInput(f"expected true or false, found {quoted(text)}{hint(text, ('true', 'false'))}")
    return value


def _filled(text: str) -> str:
    if not text.strip():
        raise BadInput("it is empty")
    return text


BOOLEAN = scalar(_boolean, {"anyOf": [{"type": "boolean"}, *any_case(_BOOLEANS)["anyOf"][1:]]})
FILLED = scalar(_filled, {**ANY_SCALAR, "minLength": 1})
_TEXT = scalar(str, ANY_SCALAR)
TEXT = Validator(
    lambda node, document, path: "" if node is None else _TEXT.read(node, document, path),
    {"type": ["string", "number", "boolean", "null"]},
)
_NAME_SCHEMA: Schema = {"minLength": 1, "maxLength": 128, "pattern": r"^[^\x00-,/:-@\[-^`{-\x7f]+$"}


def name(what: str) -> Validator:
    return scalar(lambda text: check_name(text.strip(), what), {**ANY_SCALAR, **_NAME_SCHEMA})


def many(item: Validator, *, empty: bool = True, unique: bool = True) -> Validator:
    """A list, or one item that stands for a list of itself."""

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        if not isinstance(node, list):
            values = [item.read(node, document, path)]
        elif node or empty:
            values = [item.read(each, document, (*path, index)) for index, each in enumerate(node)]
        else:
            return report(document, path, "the list is empty")
        if values and not (values := [value for value in values if value is not None]):
            return None
        return list(dict.fromkeys(values)) if unique else values

    return Validator(
        read, {"anyOf": [item.schema, {"type": "array", "items": item.schema, "minItems": int(not empty)}]}
    )


def either(single: Validator, container: type, other: Validator) -> Validator:
    """`other` for a node of the `container` type, else `single`."""

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        return (other if isinstance(node, container) else single).read(node, document, path)

    return Validator(read, {"anyOf": [single.schema, other.schema]})


def record(fields: Mapping[str, Validator], *, required: Collection[str] = (), extras: str | None = None) -> Validator:
    """A mapping with known keys, put in the order of `fields`. Keys that match `extras` are the user's own."""
    readers = {key: shape.read for key, shape in fields.items()}
    rank = {key: index for index, key in enumerate(fields)}.__getitem__

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        if type(node) is not dict:
            keys = ", ".join(list(fields)[:3])
            return report(document, path, f"expected a mapping with keys such as {keys}, found {kind_of(node)}")
        result: dict[str, Any] = {}
        for key, value in node.items():
            if key not in readers:
                if extras and re.match(extras, key):
                    continue
                document.report(f"unknown key {quoted(key)}{hint(key, fields)}", *path, key)
                # The key that was meant is not also reported as missing.
                if (meant := nearest(key, fields)) and meant not in node:
                    result[meant] = None
            elif type(value) is str or not is_null(value):
                result[key] = readers[key](value, document, (*path, key))
        for key in required:
            if key not in result:
                return report(document, path, f"the key {key} is missing")
        return result if len(result) < 2 else {key: result[key] for key in sorted(result, key=rank)}

    schema: Schema = {
        "type": "object",
        "properties": {
            key: shape.schema if key in required else {"anyOf": [shape.schema, {"type": "null"}]}
            for key, shape in fields.items()
        },
        "additionalProperties": False,
    }
    if required:
        schema["required"] = list(required)
    if extras:
        schema["patternProperties"] = {extras: {}}
    return Validator(read, schema)


def keyed(convert: Callable[[str], str], value: Validator, key_schema: Schema | None = None) -> Validator:
    """A mapping whose keys the user chooses."""
    read_value = value.read

    def read(node: Any, document: Place, path: KeyPath) -> Any:
        if type(node) is not dict:
            return report(document, path, f"expected a mapping of names to values, found {kind_of(node)}")
        result = {}
        for written, item in node.items():
            try:
                key = convert(written)
            except BadInput as error:
                document.report(error, *path, written)
                key = written
            if key in result:
                document.report(f"the key {quoted(key)} is repeated", *path, written)
            result[key] = read_value(item, document, (*path, written))
        return result

    return Validator(read, {"type": "object", "propertyNames": key_schema or {}, "additionalProperties": value.schema})


def named(what: str, value: Validator) -> Validator:
    return keyed(lambda text: check_name(text, what), value, _NAME_SCHEMA)


def _typed(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _typed(value) for key, value in node.items()}
    if isinstance(node, list):
        return [_typed(item) for item in node]
    return node.value() if isinstance(node, Plain) else node


JSON = Validator(lambda node, document, path: _typed(node), {})
"""Any value, with unquoted numbers, booleans and nulls as such."""
