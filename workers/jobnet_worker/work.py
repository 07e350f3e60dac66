"""What a job of each kind is to do: the records that the scheduler compiles and a worker executes.

The engine imports this module, and so does a job's own Python, which may be 3.9. It therefore imports only the standard
library. Make a record with `work_of`, which keeps the JSON that it was made from, so that no order has to build that.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, ClassVar

WorkJson = dict[str, Any]
"""A job's work as an order carries it: the key that names its kind, and the options that its definition gives."""


@dataclass(frozen=True)
class Work:
    kind: ClassVar[str]
    """The key by which a definition chooses this kind of job."""

    as_json: WorkJson = field(repr=False, compare=False)
    env: dict[str, str | dict[str, str]] = field(default_factory=dict)
    """A value is text, or names a secret."""
    env_file: str | None = None
    expand_env: bool = False
    cwd: str = ""

    @property
    def target(self) -> str:
        """The command, function, task or request as text, which is equal for jobs that run the same thing."""
        return str(self.as_json[self.kind])


@dataclass(frozen=True)
class Shell(Work):
    kind = "run"

    run: str | list[str] = ""
    shell: str = "/bin/sh"
    stdin: str = ""
    warn_codes: Sequence[int] = ()


@dataclass(frozen=True)
class Call(Work):
    kind = "call"

    call: str = ""


@dataclass(frozen=True)
class Task(Work):
    kind = "task"

    task: str = ""
    args: Sequence[Any] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    send: bool | dict[str, Any] = False

    @property
    def runs_here(self) -> bool:
        return self.send is False


@dataclass(frozen=True)
class Http(Work):
    kind = "http"

    url: str = ""
    method: str = "GET"
    headers: dict[str, Any] = field(default_factory=dict)
    body: str | None = None
    json: Any = None

    def changed(self, **keys: Any) -> Http:
        """Returns the request with these keys replaced. `dataclasses.replace` would leave its JSON as it was."""
        request = self.as_json["http"] | keys
        return Http({"http": request}, **request)


KINDS: dict[str, type[Work]] = {each.kind: each for each in (Shell, Call, Task, Http)}


def work_of(keys: WorkJson) -> Work:
    """Raises ValueError for a kind or option that this release does not know, since the job must not run without it."""
    if len(keys) == 1 and "call" in keys:
        return _plain_call(keys["call"])
    try:
        kind = next(kind for key, kind in KINDS.items() if key in keys)
        return kind(keys, **(keys["http"] if kind is Http else keys))
    except (StopIteration, TypeError):
        raise ValueError(f"this worker is too old for a job with {', '.join(keys)}") from None


@lru_cache(maxsize=1024)
def _plain_call(target: str) -> Call:
    """Most Python jobs have no options, and a frozen record is slow to make."""
    return Call({"call": target}, call=target)


def variable_of(name: str) -> str:
    """The variable in which a job gets the parameter of this name."""
    return "PARAM_" + name.upper().replace("-", "_").replace(".", "_")


def text_of(value: Any) -> str:
    """A parameter's value as text, which is JSON unless the value is text or a number."""
    if isinstance(value, str):
        return value
    return repr(value) if type(value) in (int, float) else json.dumps(value, ensure_ascii=False)
