"""How a job ended, as its runner sees it."""

import signal
from dataclasses import dataclass, field
from typing import Any

OUTPUTS_BYTES = 64 * 2**10


class CannotRun(Exception):
    """The job, or the user's Celery app, cannot be started."""


class AppFailed(CannotRun):
    """The user's Celery app raised while it was loaded, for a reason that may pass."""


@dataclass
class Outcome:
    state: str
    exit_code: int | None = None
    detail: str | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    retry_in: int | None = None
    again: dict[str, Any] | None = None


def exited(code: int) -> Outcome:
    """For a process that ended badly. A signal counts as it does in a shell: 128 plus its number."""
    if code < 0:
        return Outcome("error", 128 - code, f"Its process was killed by signal {-code} ({signal.strsignal(-code)}).")
    return Outcome("error", code, f"Its process exited with code {code}.")
