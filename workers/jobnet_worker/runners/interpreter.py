"""A Python process in which a slot runs `call`, `task` and `http` jobs.

It lasts from job to job, so modules are imported once. Being a process apart, it can be killed on a timeout, can run
as another user, and never sees the worker's Redis URL.
"""

import json
import math
import os
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from jobnet_worker import values
from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.environment import Account
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.outcome import WITHDRAWN, Outcome, exited
from jobnet_worker.runners.process.messages import Request, Setup, TaskLimits
from jobnet_worker.runners.watch import Watch

LEAVING_SECONDS = 5
"""For a process that is no longer wanted to send its shutdown signals, and for error trackers to flush."""
LOADING_SECONDS = 60
"""Of the time that the app takes to load, this much does not count towards a job's timeout."""
TURN_SECONDS = 0.1
"""A task whose rate limit has it wait longer than this gives its slot back."""
_SCRIPT = str(Path(__file__).resolve().with_name("process") / "start.py")
_NOW = int(socket.MSG_DONTWAIT)
_NOW_QUIETLY = int(socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)

TakeTurn = Callable[[float], float]
"""For a task with a rate limit: from the seconds between two starts, the seconds that are left to wait."""


class Lost(Exception):
    """The process died, or was killed at its task's hard time limit, before the job returned."""

    def __init__(self, outcome: Outcome, hard_limit: float | None = None) -> None:
        self.outcome, self.hard_limit = outcome, hard_limit
        self.has_lock = False
        """As in the task's `TaskLimits`."""


def launch(python: str, setup: Setup, start: Callable[..., Any], **options: Any) -> tuple[Any, socket.socket]:
    """Start the process with `start`, which takes what `Popen` does. Returns that one's result and the line to it."""
    ours, theirs = socket.socketpair()
    with theirs:
        command = [python, _SCRIPT, str(theirs.fileno()), json.dumps(vars(setup))]
        descriptors = [each for each in (theirs.fileno(), setup.progress_file) if each is not None]
        try:
            return start(command, stdin=subprocess.DEVNULL, pass_fds=descriptors, **options), ours
        except BaseException:
            ours.close()
            raise


class Interpreter:
    def __init__(
        self,
        python: str,
        setup: Setup,
        account: Account,
        variables: dict[str, str],
        config: NodeConfig,
        guard_holds: tuple[int, ...],
    ) -> None:
        with ExitStack() as held:
            self._progress_file = held.enter_context(tempfile.TemporaryFile(dir=config.folder)).fileno()
            self._group = held.enter_context(closing(Group(guard_holds, account.user)))
            setup = replace(setup, progress_file=self._progress_file)
            self._process, self._line = launch(
                python, setup, self._group.start, cwd=config.workdir, env=account.variables | variables
            )
            held.enter_context(self._line)
            self._held = held.pop_all()
        self._readable = self._line.fileno(), select.POLLIN
        self._closed, self._loading = False, bool(setup.app)
        self.used_at = time.monotonic()

    @property
    def alive(self) -> bool:
        return not self._closed and not self._group.exited

    def ask(self, request: Request, watch: Watch, take_turn: TakeTurn | None) -> Outcome:
        """Raises Lost or Interrupted, and then no process of the job is left."""
        watch.job_began, watch.progress_file = True, self._progress_file
        limits = None
        try:
            self._send({name: value for name, value in vars(request).items() if value is not None}, watch)
            if self._loading:
                # Were it to count, a job with a short timeout would kill each new process before that was ready.
                self._loading = False
                watch.time_out_from(time.monotonic() + LOADING_SECONDS)
            reply = self._receive(watch)
            if reply and "loaded" in reply:
                watch.time_out_from(time.monotonic())
                self._send({}, watch)
                reply = self._receive(watch)
            while reply and "limits" in reply:
                limits = TaskLimits(**reply["limits"])
                reply = self._hold_to(limits, watch, take_turn)
            assert reply
            if request.reports_load:
                watch.look_for_load()
            if reply["last"]:
                # What the job left would run on without its lock, and write into the next job's output.
                watch.end(self._group, LEAVING_SECONDS, lambda: self._group.exited)
                self._discard()
            else:
                watch.drain(self._group)
        except BaseException as error:
            if isinstance(error, Lost) and limits:
                error.has_lock = limits.has_lock
            if request.reports_load and not self._closed:
                watch.look_for_load()
            self._discard()
            raise
        finally:
            watch.progress_file = None
        self.used_at = time.monotonic()
        return Outcome(**reply["outcome"])

    def _hold_to(self, limits: TaskLimits, watch: Watch, take_turn: TakeTurn | None) -> dict[str, Any]:
        give_up_at = time.monotonic() + TURN_SECONDS
        while take_turn and limits.spacing and (wait := take_turn(limits.spacing)):
            if time.monotonic() + wait > give_up_at:
                self._send({"go": False}, watch)
                later = Outcome(WITHDRAWN, retry_in=int(wait * 1e6), spacing=int(limits.spacing * 1e6))
                return {**(self._receive(watch) or {}), "outcome": vars(later)}
            watch.wait(self._group, wait)
        self._send({"go": True}, watch)
        began = time.monotonic()
        hard_at = began + (limits.hard or math.inf)
        if limits.soft and began + limits.soft < hard_at:
            if reply := self._receive(watch, began + limits.soft):
                return reply
            self._process.send_signal(signal.SIGUSR1)
        if reply := self._receive(watch, hard_at):
            return reply
        self._group.kill()
        watch.drain(self._group)
        raise Lost(Outcome("error", detail=f"The task ran past its hard time limit of {limits.hard:g}s."), limits.hard)

    def _send(self, message: dict[str, Any], watch: Watch) -> None:
        unsent = memoryview(values.dumps(message) + b"\n")
        while True:
            try:
                unsent = unsent[self._line.send(unsent, _NOW_QUIETLY) :]
            except BlockingIOError:
                if self._group.exited:
                    return
            except ConnectionError:
                return
            if not unsent:
                return
            watch.look(self._group, (self._line.fileno(), select.POLLOUT))

    def _receive(self, watch: Watch, deadline: float = math.inf) -> dict[str, Any] | None:
        """None if nothing has come by the deadline. Raises Lost if the process has died."""
        reply, over = bytearray(), False
        while not over:
            watch.look(self._group, self._readable, deadline)
            try:
                data = self._line.recv(2**16, _NOW)
            except BlockingIOError:
                over = self._group.exited and not select.select([self._line], [], [], 0)[0]
            except ConnectionError:
                over = True
            else:
                reply += data
                if data.endswith(b"\n"):
                    message: dict[str, Any] = values.loads(reply)
                    return message
                over = not data
            if not over and not reply and time.monotonic() >= deadline:
                return None
        watch.until(self._group, lambda: self._group.exited)
        self._group.kill()
        watch.drain(self._group)
        death = exited(self._process.returncode)
        death.detail = f"{death.detail} The function never returned."
        raise Lost(death)

    def hang_up(self) -> None:
        """Have it leave. `close` waits for that."""
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_WR)

    def close(self, deadline: float) -> None:
        """What it still prints belongs to no job, and is dropped."""
        while self.alive and time.monotonic() < deadline:
            with suppress(BlockingIOError):
                if os.read(self._group.output, 2**16):
                    continue
            time.sleep(0.005)
        self._discard()

    def _discard(self) -> None:
        if not self._closed:
            self._closed = True
            self._held.close()
