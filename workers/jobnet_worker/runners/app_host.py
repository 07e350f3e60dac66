"""The process that stands for the node towards the user's Celery app, as a Celery worker's main process would.

It shows at the start that the app loads. Unless the node is part of a worker of that app, it then stays, and the app's
`worker_ready` and `worker_shutdown` receivers run in it, once.
"""

import json
import socket
import subprocess
import sys
from contextlib import suppress

from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.environment import Account
from jobnet_worker.runners.group import as_user
from jobnet_worker.runners.interpreter import LEAVING_SECONDS, launch
from jobnet_worker.runners.outcome import AppFailed, CannotRun
from jobnet_worker.runners.process.messages import Setup


class AppHost:
    def __init__(self, config: NodeConfig) -> None:
        self._config = config
        self._live: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(self) -> None:
        """Raises CannotRun if `--app` or `--python` is wrong, and AppFailed if the app's own code failed."""
        config = self._config
        if not config.app and not config.python:
            return
        python = config.python or sys.executable
        account = Account(config, config.run_as or next(iter(config.users.values()), None))
        options = {"cwd": config.workdir, "env": account.variables, "process_group": 0, **as_user(account.user)}
        setup = Setup(config.app, include=config.include, only_loads=True, for_node=config.stands_for_app)
        try:
            self._live = launch(python, setup, subprocess.Popen, **options)
        except OSError as error:
            raise CannotRun(f"{python} cannot be started: {error.strerror}.") from None
        with self._live[1].makefile("rb") as replies:
            reply = json.loads(replies.readline() or "null")
        if reply != {} or not (config.app and config.stands_for_app):
            self.close()
        if reply is None and config.app:
            raise AppFailed(f"The Celery app {config.app} cannot be loaded by {python}: its process died.")
        if reply is None:
            raise CannotRun(f"{python} cannot run jobs. It must be Python 3.9 or later.")
        if reply:
            raise (AppFailed if reply["may_pass"] else CannotRun)(reply["refused"])

    def close(self) -> None:
        if self._live:
            (process, line), self._live = self._live, None
            with line, suppress(OSError):
                line.shutdown(socket.SHUT_WR)  # Closing would not do, since the slots have it open too.
            with suppress(subprocess.TimeoutExpired):
                process.wait(LEAVING_SECONDS)
            process.kill()
            process.wait()
