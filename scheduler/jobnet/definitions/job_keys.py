"""The keys of jobs, and the values that each takes."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from jobnet import limits
from jobnet.definitions import event_keys, exit_codes, validators
from jobnet.definitions.compiled import ANY_NODE
from jobnet.definitions.names import check_name
from jobnet.definitions.only_on import ONLY_ON
from jobnet.definitions.params import check_items
from jobnet.definitions.problems import KeyPath, Place
from jobnet.definitions.trigger_keys import CONDITION, DURATION, PARAMS, POSITIVE_DURATION
from jobnet.definitions.validators import (
    BOOLEAN,
    FILLED,
    JSON,
    TEXT,
    checked,
    either,
    integer,
    keyed,
    many,
    record,
    scalar,
)
from jobnet.errors import BadInput
from jobnet.timing.hints import quoted

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")


def _command(words: list[str]) -> list[str]:
    if not words[0].strip():
        raise BadInput("the first item must name a program")
    return words


def _call(text: str) -> str:
    module, colon, function = (part.strip() for part in text.partition(":"))
    if (
        not colon
        or not function
        or not all(re.fullmatch(r"[\w-]+", part) for part in f"{module}.{function}".split("."))
    ):
        guess = ":".join(module.rsplit(".", 1))
        advice = f" (did you mean {guess}?)" if not colon and re.fullmatch(r"[\w.]{1,200}:\w{1,200}", guess) else ""
        raise BadInput(f"expected module:function, found {quoted(text)}{advice}")
    return f"{module}:{function}"


def _url(text: str) -> str:
    try:
        parts = urlsplit(text.strip())
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text.strip()
    except ValueError:
        pass
    raise BadInput(f"expected a URL that starts with http:// or https:// and names a host, found {quoted(text)}")


def _method(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{3,20}", text.strip()):
        raise BadInput(f"expected a method such as GET or POST, found {quoted(text)}")
    return text.strip().upper()


def _variable(name: str) -> str:
    if not name or "=" in name:
        raise BadInput(f"{quoted(name)} cannot name an environment variable")
    return name


def _header(name: str) -> str:
    if not _HEADER_NAME.fullmatch(name):
        raise BadInput(f"{quoted(name)} cannot name a header")
    return name


def _one_line(text: str) -> str:
    if "\n" in text.strip() or "\r" in text.strip():
        raise BadInput("a header's value must be one line")
    return text.strip()


def _shell(text: str) -> str:
    if text.lower() in ("true", "false", "yes", "no"):
        raise BadInput("expected a program such as /bin/bash; for no shell, write run as a list")
    return text


def _args(value: Any) -> list[Any]:
    if isinstance(value, dict):
        raise BadInput("expected a list, found a mapping (did you mean kwargs?)")
    return value if isinstance(value, list) else [value]


def _kwargs(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise BadInput("expected a mapping of names to values (did you mean args?)")
    return value


_SECRET = record({"secret": validators.name("secret")}, required=["secret"])
_ACTION = validators.word("activate", "error", "pass", "wait")
_STATES = record(dict.fromkeys(("finished", "warning", "error", "unknown", "passed"), _ACTION), extras=r"\s*-?[0-9]")
_BY_CODE = keyed(lambda text: str(exit_codes.canonical(text)), _ACTION)
_FAILING_CODE = scalar(
    lambda text: exit_codes.canonical(text, lowest=1),
    {"type": ["integer", "string"], "minimum": 1, "maximum": exit_codes.HIGHEST, "pattern": exit_codes.PATTERN},
)
_FAILING_CODES = checked(
    many(_FAILING_CODE), lambda codes: sorted(codes, key=lambda each: exit_codes.codes_of(each)[0])
)
_AGENT = scalar(
    lambda text: ANY_NODE if text.strip() == ANY_NODE else check_name(text.strip(), "agent"),
    {"anyOf": [{"const": ANY_NODE}, validators.name("agent").schema]},
)


def _when(node: Any, document: Place, path: KeyPath) -> Any:
    states = _STATES.read(node, document, path)
    if states is None:
        return None
    codes = _BY_CODE.read({key: each for key, each in node.items() if re.match(r"\s*-?[0-9]", key)}, document, path)
    # A code that is no code has been reported.
    with suppress(BadInput):
        ranges = [exit_codes.codes_of(key) for key in codes]
        if clash := exit_codes.first_clash(ranges):
            validators.report(document, path, f"the ranges {clash} overlap")
    return codes | states


REQUEST_KEYS = {
    "method": scalar(_method, {"type": "string"}),
    "headers": keyed(_header, either(checked(TEXT, _one_line), dict, _SECRET)),
    "body": TEXT,
    "json": JSON,
}
_URL = scalar(_url, {"type": "string", "pattern": r"^\s*[Hh][Tt][Tt][Pp][Ss]?://"})

_APPROVERS = record({"by": checked(FILLED, str.strip), "count": integer(1, limits.APPROVERS)}, required=["by"])
PRIORITY = integer(-limits.PRIORITY, limits.PRIORITY)
JOB_KINDS = {
    "run": either(FILLED, list, checked(many(TEXT, empty=False, unique=False), _command)),
    "call": scalar(_call, {"type": "string", "pattern": ".:."}),
    "task": checked(FILLED, str.strip),
    "http": either(_URL, dict, record({"url": _URL, **REQUEST_KEYS}, required=["url"])),
    "include": validators.name("jobnet"),
    "submit": validators.name("jobnet"),
    "wait_for": event_keys.wait(CONDITION),
}
JOB_KEYS = {
    **JOB_KINDS,
    **REQUEST_KEYS,
    "args": checked(JSON, _args),
    "kwargs": checked(validators.Validator(JSON.read, {"type": "object"}), _kwargs),
    "send": either(BOOLEAN, dict, record({"queue": checked(FILLED, str.strip), "wait": BOOLEAN})),
    "env": keyed(_variable, either(TEXT, dict, _SECRET)),
    "env_file": FILLED,
    "expand_env": BOOLEAN,
    "cwd": FILLED,
    "stdin": TEXT,
    "shell": checked(FILLED, _shell),
    "warn_codes": _FAILING_CODES,
    "after": many(validators.name("job")),
    "when": validators.Validator(_when, _STATES.schema | {"patternProperties": {exit_codes.PATTERN: _ACTION.schema}}),
    "only_on": ONLY_ON,
    "always": BOOLEAN,
    "recovers": validators.name("job"),
    "for_each": either(
        validators.name("parameter"), list, checked(validators.Validator(JSON.read, {"type": "array"}), check_items)
    ),
    "item": validators.name("parameter"),
    "max_parallel": integer(1, limits.ITEMS),
    "offset": DURATION,
    "delay": DURATION,
    "hold": either(BOOLEAN, dict, _APPROVERS),
    "restart": BOOLEAN,
    "reschedule": BOOLEAN,
    "timeout": POSITIVE_DURATION,
    "idle_timeout": POSITIVE_DURATION,
    "grace": DURATION,
    "api": BOOLEAN,
    "retries": integer(0, 10**6),
    "retry_delay": DURATION,
    "backoff": validators.number(1, 1000),
    "max_retry_delay": DURATION,
    "retry_on": _FAILING_CODES,
    "idempotent": BOOLEAN,
    "agent": _AGENT,
    "uses": many(validators.name("resource")),
    "queueless": BOOLEAN,
    "priority": PRIORITY,
    "params": PARAMS,
    "description": TEXT,
}
JOB = record(JOB_KEYS)

_EXECUTED = ("run", "call", "task", "http")
JOB_KEY_FITS = {
    **dict.fromkeys(REQUEST_KEYS, ("http",)),
    **dict.fromkeys(("args", "kwargs", "send"), ("task",)),
    **dict.fromkeys(("env", "env_file", "expand_env", "cwd", "grace", "api"), ("run", "call", "task")),
    **dict.fromkeys(("stdin", "shell", "warn_codes", "retry_on"), ("run",)),
    **dict.fromkeys(
        ("timeout", "retries", "retry_delay", "backoff", "max_retry_delay", "idempotent", "queueless"),
        (*_EXECUTED, "wait_for"),
    ),
    **dict.fromkeys(("uses", "idle_timeout"), _EXECUTED),
    "agent": (*_EXECUTED, "include", "wait_for"),
    "priority": ("submit",),
}
"""The keys that only some kinds take."""
