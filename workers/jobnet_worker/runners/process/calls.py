"""`call` jobs: a plain function, with the parameters as its arguments and the mapping that it returns as outputs."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Coroutine, Mapping, Set
from importlib import import_module, invalidate_caches
from operator import attrgetter
from types import TracebackType
from typing import Any

from jobnet_worker.runners.outcome import CannotRun, Outcome
from jobnet_worker.runners.process.arguments import arguments_for


def find(target: str) -> Callable[..., Any]:
    """The function `module:name`."""
    module, _, name = target.partition(":")
    if module not in sys.modules:
        invalidate_caches()  # It may have been deployed since the folder was last listed.
        import_module(module)
    function: Callable[..., Any] = attrgetter(name)(sys.modules[module])
    return function


def call(function: Callable[..., Any], params: Mapping[str, Any], facts: Mapping[str, str]) -> dict[str, Any]:
    """Its outputs. `facts` are the run's `business_date` and `scheduled_at`, in ISO format."""
    returned = function(**arguments_for(function, params, facts))
    if isinstance(returned, Coroutine):
        import asyncio

        returned = asyncio.run(returned)
    return outputs_of(returned)


def outputs_of(returned: object) -> dict[str, Any]:
    if not isinstance(returned, Mapping):
        return {}
    outputs: dict[str, Any] = {}
    for name, value in returned.items():
        if value is None or isinstance(value, (bool, list, tuple, Set, dict)):
            try:
                outputs[str(name)] = json.loads(json.dumps(value, default=_as_json))
            except (TypeError, ValueError) as error:
                raise CannotRun(f"Its output {name} cannot be written as JSON: {error}.") from None
        else:
            outputs[str(name)] = str(value)
    return outputs


def _as_json(value: object) -> object:
    return list(value) if isinstance(value, Set) else str(value)


def failed(error: BaseException) -> Outcome:
    return Outcome("error", detail=f"{type(error).__name__}: {error}")


def users_frames(error: BaseException) -> TracebackType | None:
    """Its traceback without the frames of the runner and of the import system."""
    kept, frames = [], error.__traceback__
    while frames:
        if not frames.tb_frame.f_globals.get("__name__", "").startswith(("jobnet_worker.", "importlib", "_frozen_")):
            kept.append(frames)
        frames = frames.tb_next
    for each in reversed(kept):
        each.tb_next, frames = frames, each
    return frames
