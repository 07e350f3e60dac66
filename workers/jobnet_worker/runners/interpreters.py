"""A slot's Python processes. Each serves one tenant with one `env` and folder, so a slot keeps several."""

import sys
import time
from collections.abc import Hashable

from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.environment import Environment
from jobnet_worker.runners.interpreter import LEAVING_SECONDS, Interpreter
from jobnet_worker.runners.process.messages import Setup

MOST = 16
IDLE_SECONDS = 300
"""Of all but the one that was used last."""


class Interpreters:
    def __init__(self, config: NodeConfig, guard_holds: tuple[int, ...], index: int) -> None:
        self._config, self._guard_holds, self._index = config, guard_holds, index
        self._kept: dict[Hashable, Interpreter] = {}
        """The one that was used longest ago is first."""

    def get(self, environment: Environment, users_code: bool) -> Interpreter:
        """`http` jobs run none of the user's code, so they need neither the app nor `--python`."""
        key = users_code, environment.cwd, frozenset(environment.of_process.items())
        interpreter = self._kept.pop(key, None)
        if interpreter is None or not interpreter.alive:
            if interpreter:
                interpreter.close(0)
            config = self._config
            app, python = (config.app, config.python) if users_code else (None, None)
            most = config.max_jobs_per_process, config.max_memory_per_process
            interpreter = Interpreter(
                python or sys.executable,
                Setup(app, environment.cwd, *most, config.include, self._index),
                environment.account,
                environment.of_process,
                config,
                self._guard_holds,
            )
        self._kept[key] = interpreter
        return interpreter

    def tidy(self) -> None:
        """End those that there are too many of, or that have long been idle."""
        while len(self._kept) > 1:
            key, oldest = next(iter(self._kept.items()))
            if len(self._kept) <= MOST and time.monotonic() - oldest.used_at < IDLE_SECONDS:
                break
            _end([self._kept.pop(key)])

    def close(self) -> None:
        _end(list(self._kept.values()))
        self._kept.clear()


def _end(interpreters: list[Interpreter]) -> None:
    for each in interpreters:
        each.hang_up()
    deadline = time.monotonic() + LEAVING_SECONDS
    for each in interpreters:
        each.close(deadline)
