"""The node's main process, as the Celery worker that it belongs to sees it."""

import json
import math
import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.environment import ACCESS

ANSWER_SECONDS = 1


class NodeProcess:
    """Make it in the main thread: the node is killed when the thread that started it ends."""

    def __init__(self, config: NodeConfig, fork: bool = False) -> None:
        """Only a process that has loaded nothing of the user's, and so has no threads or connections, may `fork`."""
        self.config = config
        self._line, their_line = socket.socketpair()
        self.events, their_events = socket.socketpair()
        with their_line, their_events:
            self._pid, reap = (_fork if fork else _spawn)(
                config, os.getpid(), their_line.fileno(), their_events.fileno()
            )
        self._asking, self._asked, self._unread = threading.Lock(), 0, b""
        self._code: int | None = None
        threading.Thread(target=self._await_end, args=[reap], name="jobnet-node", daemon=True).start()

    def _await_end(self, reap: Callable[[], int]) -> None:
        self._code = code if (code := reap()) >= 0 else 1

    def has_started(self) -> bool:
        """Waits for the node's checks. One that is refused says why itself, and ends."""
        return self.ask("status", seconds=None) is not None

    def ask(self, what: str, *arguments: Any, seconds: float | None = ANSWER_SECONDS) -> Any:
        """Returns the answer of that method of the node's `WorkerLine`, or None if the node gives none in time."""
        with self._asking, suppress(OSError):
            self._asked += 1
            self._line.settimeout(seconds)
            self._line.sendall(json.dumps([self._asked, what, arguments]).encode() + b"\n")
            while data := self._line.recv(2**16):
                *lines, self._unread = (self._unread + data).split(b"\n")
                for number, answer in map(json.loads, lines):
                    if number == self._asked:  # The others came too late.
                        return answer
        return None

    def drain(self) -> None:
        """Running jobs finish, and then the node ends. A signal handler may call this, `cancel` and `wait`."""
        self._signal(signal.SIGTERM)

    def cancel(self) -> None:
        self._signal(signal.SIGQUIT)

    def _signal(self, number: int) -> None:
        if self._code is None:
            with suppress(ProcessLookupError):
                os.kill(self._pid, number)

    def wait(self, until: float = math.inf) -> int:
        """Returns its exit code, which is 1 if it was killed, and 0 if it is still there at that monotonic time."""
        while self._code is None and time.monotonic() < until:
            time.sleep(0.1)
        return self._code or 0


def _fork(config: NodeConfig, parent: int, line: int, events: int) -> tuple[int, Callable[[], int]]:
    """It saves the imports, and keeps a tracer that the process was started with."""
    from jobnet_worker.main import main

    if (pid := os.fork()) == 0:
        code = 1
        try:
            code = main(config, parent, line, events)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    return pid, lambda: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _spawn(config: NodeConfig, parent: int, line: int, events: int) -> tuple[int, Callable[[], int]]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "jobnet_worker.main"],
        stdin=subprocess.PIPE,
        pass_fds=(line, events),
        env={name: value for name, value in config.environment.items() if name not in ACCESS},
    )
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin as stdin:
        pickle.dump((config, parent, line, events), stdin)
    return process.pid, process.wait
