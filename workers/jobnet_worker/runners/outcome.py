"""How a job ended, as its runner sees it."""

from __future__ import annotations

import json
import signal
from dataclasses import dataclass, field
from typing import Any

WITHDRAWN = "withdrawn"
"""The state of an attempt that never started, and never will."""
OUTPUTS_BYTES = 64 * 2**10
LISTS_BYTES = 16 * 2**20
OVER_LIMIT = "Its outputs are over the limit of 64 KiB, and 16 MiB more for lists."


class CannotRun(Exception):
    """The job, or the user's Celery app, cannot be started."""


class AppFailed(CannotRun):
    """The user's Celery app raised while it was loaded, for a reason that may pass."""


class NodeUnfit(Exception):
    """The node can start no job at present, and nothing of this one has run. The text is a sentence that says why."""


class JobStopped(SystemExit):
    """Raised in a Python job on a timeout or a cancellation. Neither `except Exception` nor asyncio swallows it."""


@dataclass
class Outcome:
    state: str
    exit_code: int | None = None
    detail: str | None = None
    outputs: dict[str, Any] = field(default_factory=dict)
    retry_in: int | None = None
    """With `again`, when a task is to come back, whatever the job's `retries`. If it is `WITHDRAWN`, its turn."""
    again: dict[str, Any] | None = None
    may_retry: bool = True
    retry_after: str | None = None
    """The delay that the job asked for, in place of its `retry_delay`."""
    spacing: int | None = None
    """If it is `WITHDRAWN` for a task's rate limit, the time between two starts."""


def exited(code: int) -> Outcome:
    """For a process that ended badly. A signal counts as it does in a shell: 128 plus its number."""
    if code < 0:
        return Outcome("error", 128 - code, f"Its process was killed by signal {-code} ({signal.strsignal(-code)}).")
    return Outcome("error", code, f"Its process exited with code {code}.")


def compact_text(value: Any) -> str:
    """An output as the text whose size counts towards the limits."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def size_of(name: str, value: Any) -> int:
    return len(f"{name}={compact_text(value)}".encode(errors="replace"))


def within_limits(outputs: dict[str, Any]) -> bool:
    lists = others = 0
    for name, value in outputs.items():
        # A shell job can only write a list as text.
        if isinstance(value, list) or (isinstance(value, str) and value.strip()[:1] + value.strip()[-1:] == "[]"):
            lists += size_of(name, value)
        else:
            others += size_of(name, value)
    return others <= OUTPUTS_BYTES and lists + others <= LISTS_BYTES + OUTPUTS_BYTES
