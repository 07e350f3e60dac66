"""`call` jobs: a plain function, and how the end of any Python job becomes its outcome."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Coroutine
from contextlib import suppress
from importlib import import_module, invalidate_caches
from operator import attrgetter
from types import TracebackType
from typing import Any

from jobnet_worker import JobError, JobWarning
from jobnet_worker.runners import load_stamp
from jobnet_worker.runners.outcome import CannotRun, JobStopped, Outcome
from jobnet_worker.runners.process.arguments import arguments_for
from jobnet_worker.runners.process.messages import Request
from jobnet_worker.runners.process.returns import outputs_of, require_it_ran

_NOT_THE_USERS = ("jobnet_worker.", "jobnet.testing.", "importlib", "_frozen_")


def find(target: str) -> Callable[..., Any]:
    """The function `module:name`."""
    module, _, name = target.partition(":")
    if module not in sys.modules:
        invalidate_caches()  # It may have been deployed since the folder was last listed.
        import_module(module)
    function: Callable[..., Any] = attrgetter(name)(sys.modules[module])
    return function


def call(function: Callable[..., Any], request: Request, await_: Callable[[Coroutine[Any, Any, Any]], Any]) -> Outcome:
    arguments = arguments_for(function, request)
    if request.reports_load:
        load_stamp.write()
    returned = function(**arguments)
    if returned is None:
        return Outcome("finished", 0)
    if isinstance(returned, Coroutine):
        returned = await_(returned)
    require_it_ran(returned)
    return Outcome("finished", 0, outputs=outputs_of(returned, request.result_wanted))


def outcome_of(job: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """Also where it raises or exits, which is then told in its output."""
    try:
        return job(*arguments)
    except JobWarning as warning:
        _say(f"Warning: {warning}")
        return Outcome("warning", detail=str(warning) or None)
    except CannotRun as refusal:
        _say(str(refusal))
        return Outcome("error", detail=str(refusal))
    except JobStopped as stop:
        _say("".join(["It was stopped at:\n", *traceback.format_tb(users_frames(stop))]).rstrip())
        return Outcome("error", int(stop.code or 0), "Its process was sent TERM.")
    except SystemExit as leaving:
        if not leaving.code:
            return Outcome("finished", 0)
        code = leaving.code if isinstance(leaving.code, int) else 1
        return Outcome("error", code, f"It exited with {leaving.code}.")
    except BaseException as error:
        _say("".join(traceback.format_exception(type(error), error, users_frames(error))).rstrip())
        return failed(error)


def _say(text: str) -> None:
    """Into the job's output, whatever it did to `sys.stderr`."""
    flush_output()
    with suppress(OSError), open(2, "w", encoding="utf-8", errors="backslashreplace", closefd=False) as output:
        print(text, file=output)


def flush_output() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        try:  # noqa: SIM105  `suppress` costs more than the flush
            stream.flush()  # type: ignore[union-attr]
        except Exception:  # The job closed or replaced it.
            pass


def failed(error: BaseException) -> Outcome:
    outcome = Outcome("error", detail=f"{type(error).__name__}: {error}")
    if isinstance(error, JobError):
        outcome.may_retry, outcome.retry_after = bool(error.retry), error.retry_in
    return outcome


def users_frames(error: BaseException) -> TracebackType | None:
    """Its traceback without the frames of the runner and of the import system."""
    kept, frames = [], error.__traceback__
    while frames:
        if not frames.tb_frame.f_globals.get("__name__", "").startswith(_NOT_THE_USERS):
            kept.append(frames)
        frames = frames.tb_next
    for each in reversed(kept):
        each.tb_next, frames = frames, each
    return frames
