"""A job's own context variables and Sentry scope, and the report of its exception to Sentry.

Only the user's code loads Sentry. Its scopes, like the context of `decimal`, are changed in place, so a copy of the
context variables alone would not keep them apart.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, TypeVar

from jobnet_worker import JobWarning
from jobnet_worker.runners.process.calls import users_frames

R = TypeVar("R")


def in_its_own(job: Callable[..., R], *arguments: Any) -> R:
    """Returns `job(*arguments)`, which starts from the present context and leaves nothing in it."""
    return copy_context().run(_in_own_scope, job, arguments)


def _in_own_scope(job: Callable[..., R], arguments: tuple[Any, ...]) -> R:
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.getcontext().copy())
    if sentry := sys.modules.get("sentry_sdk"):
        with (getattr(sentry, "isolation_scope", None) or sentry.push_scope)():  # The latter is that of Sentry 1.
            return job(*arguments)
    try:
        return job(*arguments)
    finally:
        # The job itself has imported Sentry, so it had the scopes that later jobs start from.
        if (sentry := sys.modules.get("sentry_sdk")) and hasattr(sentry, "get_isolation_scope"):
            sentry.get_isolation_scope().clear()
            sentry.get_current_scope().clear()


def report(error: Exception, variables: dict[str, str], tenant: str) -> None:
    """For a `call` job. Sentry's own integration with Celery reports a task's.

    Sentry sends each frame's variables, and the runner's own hold the job's token.
    """
    if (sentry := sys.modules.get("sentry_sdk")) and not isinstance(error, JobWarning):
        jobnet, job, run = (variables[f"JOBNET_{name}"] for name in ("JOBNET", "JOB", "RUN"))
        tags = {"jobnet.tenant": tenant, "jobnet.jobnet": jobnet, "jobnet.job": job, "jobnet.run": run}
        sentry.capture_exception((type(error), error, users_frames(error)), tags=tags)
