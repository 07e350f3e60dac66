"""What a job of each kind is to do, and what a slot and a job's Python process tell each other."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass
class Work:
    env: dict[str, str | dict[str, str]] = field(default_factory=dict)
    """A value is text, or names a secret."""
    env_file: str | None = None
    expand_env: bool = False
    cwd: str = ""


@dataclass
class Shell(Work):
    run: str | list[str] = ""
    shell: str = "/bin/sh"
    stdin: str = ""
    warn_codes: list[int] = field(default_factory=list)


@dataclass
class Call(Work):
    call: str = ""


@dataclass
class Task(Work):
    task: str = ""
    args: list[Any] = field(default_factory=list)
    kwargs: dict[str, Any] = field(default_factory=dict)
    send: bool | dict[str, Any] = False

    @property
    def runs_here(self) -> bool:
        return self.send is False


@dataclass
class Http(Work):
    url: str = ""
    method: str = "GET"
    headers: dict[str, Any] = field(default_factory=dict)
    body: str | None = None
    json: Any = None


_KINDS: dict[str, type[Work]] = {"call": Call, "run": Shell, "task": Task}


def work_of(keys: dict[str, Any]) -> Work:
    """From a job's keys as an order carries them. A key that this worker does not know is never passed over."""
    try:
        if "http" in keys:
            return Http(**keys["http"])
        return next(kind for key, kind in _KINDS.items() if key in keys)(**keys)
    except (StopIteration, TypeError):
        raise ValueError(f"this worker is too old for a job with {', '.join(keys)}") from None


@dataclass
class Setup:
    """What a Python process is started with."""

    app: str | None = None
    cwd: str | None = None
    max_jobs: int | None = None
    max_memory: int | None = None
    for_node: bool = False
    """It runs no jobs, and stands for the node towards the app."""


@dataclass
class Request:
    """One job for a Python process."""

    work: dict[str, Any]
    attempt: str
    params: dict[str, Any]
    variables: dict[str, str]
    again: dict[str, Any] | None
    followed: bool
    trace: dict[str, Any] = field(default_factory=dict)
    lost: list[Any] | None = None
    """The task's process was killed, and the app is only to be told: why, and its hard time limit if that was it."""

    @property
    def facts(self) -> dict[str, str]:
        return {name: self.variables[f"JOBNET_{name.upper()}"] for name in ("business_date", "scheduled_at")}


@dataclass
class TaskLimits:
    """A task's own limits, in seconds. The process sends them, and starts the task when the slot answers."""

    soft: float | None
    hard: float | None
    spacing: float | None
    """Between two starts on this node."""
