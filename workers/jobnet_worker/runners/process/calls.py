"""`call` jobs: a plain function, with the parameters as its arguments and the mapping that it returns as outputs."""

from __future__ import annotations

import json
import math
import sys
import traceback
from collections import deque
from collections.abc import Callable, Coroutine, Mapping, Set, ValuesView
from contextlib import suppress
from importlib import import_module, invalidate_caches
from operator import attrgetter
from types import GeneratorType, TracebackType
from typing import Any

from jobnet_worker import JobWarning
from jobnet_worker.runners.outcome import CannotRun, JobStopped, Outcome
from jobnet_worker.runners.process.arguments import arguments_for

_NOT_THE_USERS = ("jobnet_worker.", "jobnet.testing.", "importlib", "_frozen_")


def find(target: str) -> Callable[..., Any]:
    """The function `module:name`."""
    module, _, name = target.partition(":")
    if module not in sys.modules:
        invalidate_caches()  # It may have been deployed since the folder was last listed.
        import_module(module)
    function: Callable[..., Any] = attrgetter(name)(sys.modules[module])
    return function


def _await(coroutine: Coroutine[Any, Any, Any]) -> Any:
    import asyncio

    return asyncio.run(coroutine)


def call(
    function: Callable[..., Any],
    params: Mapping[str, Any],
    facts: Mapping[str, str],
    await_: Callable[[Coroutine[Any, Any, Any]], Any] = _await,
) -> dict[str, Any]:
    """Its outputs. `facts` are the run's `business_date` and `scheduled_at`, in ISO format."""
    returned = function(**arguments_for(function, params, facts))
    if returned is None:
        return {}
    return outputs_of(await_(returned) if isinstance(returned, Coroutine) else returned)


def outputs_of(returned: object) -> dict[str, Any]:
    if not isinstance(returned, Mapping):
        return {}
    outputs: dict[str, Any] = {}
    for name, value in returned.items():
        if value is None or isinstance(value, (bool, list, tuple, dict)) or _stands_for_a_list(value):
            try:
                outputs[str(name)] = json.loads(json.dumps(value, default=_as_json))
            except (TypeError, ValueError) as error:
                raise CannotRun(f"Its output {name} cannot be written as JSON: {error}.") from None
        elif type(value) is int or (type(value) is float and math.isfinite(value)):
            outputs[str(name)] = value
        else:
            outputs[str(name)] = str(value)
    return outputs


def _as_json(value: Any) -> object:
    return list(value) if _stands_for_a_list(value) else str(value)


def _stands_for_a_list(value: object) -> bool:
    """Not all that can be iterated does: so can a file, a network's address and a lazy translation."""
    query_sets = getattr(sys.modules.get("django.db.models.query"), "QuerySet", ())
    return isinstance(value, (Set, ValuesView, range, deque, GeneratorType, map, filter, query_sets))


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
        _say("".join(["It was stopped at:\n", *traceback.format_tb(_users_frames(stop))]).rstrip())
        return Outcome("error", int(stop.code or 0), "Its process was sent TERM.")
    except SystemExit as leaving:
        if not leaving.code:
            return Outcome("finished", 0)
        code = leaving.code if isinstance(leaving.code, int) else 1
        return Outcome("error", code, f"It exited with {leaving.code}.")
    except BaseException as error:
        _say("".join(traceback.format_exception(type(error), error, _users_frames(error))).rstrip())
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
    return Outcome("error", detail=f"{type(error).__name__}: {error}")


def _users_frames(error: BaseException) -> TracebackType | None:
    """Its traceback without the frames of the runner and of the import system."""
    kept, frames = [], error.__traceback__
    while frames:
        if not frames.tb_frame.f_globals.get("__name__", "").startswith(_NOT_THE_USERS):
            kept.append(frames)
        frames = frames.tb_next
    for each in reversed(kept):
        each.tb_next, frames = frames, each
    return frames
