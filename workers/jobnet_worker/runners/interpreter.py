"""The Python process in which a pool process runs `call`, `task` and `http` jobs.

It lasts from job to job, so modules are imported once. Being a process apart, it can be killed on a timeout, can run
as another user, and never sees the worker's Redis URL.
"""

import json
import pwd
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

from jobnet_worker.node import NodeConfig
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.outcome import CannotRun, Outcome, exited
from jobnet_worker.runners.watch import Watch


class Interpreter:
    def __init__(
        self, config: NodeConfig, env: dict[str, str], folder_lock: int, user: pwd.struct_passwd | None
    ) -> None:
        self._config, self._env, self._folder_lock, self._user = config, env, folder_lock, user
        self._live: tuple[Group, subprocess.Popen[bytes], socket.socket] | None = None

    def _start(self) -> tuple[Group, subprocess.Popen[bytes], socket.socket]:
        group = Group(self._folder_lock, self._user)
        ours, theirs = socket.socketpair()
        command = [
            sys.executable,
            "-P",
            "-m",
            "jobnet_worker.runners.calls",
            str(theirs.fileno()),
            self._config.app or "",
        ]
        with theirs:
            try:
                process = group.start(
                    command,
                    stdin=subprocess.DEVNULL,
                    pass_fds=[theirs.fileno()],
                    cwd=self._config.workdir,
                    env=self._env,
                )
            except OSError:
                group.close()
                ours.close()
                raise
        self._live = group, process, ours
        return self._live

    def close(self) -> None:
        if self._live:
            self._live[0].close()
            self._live[2].close()
        self._live = None

    def check_app(self) -> None:
        _, _, line = self._start()
        try:
            line.sendall(b'{"work": {"check": true}}\n')
            with line.makefile("rb") as replies:
                reply, _ = json.loads(replies.readline() or '[{"detail": "its process died"}, false]')
        finally:
            self.close()
        if reply["detail"]:
            raise CannotRun(f"The Celery app {self._config.app} cannot be loaded: {reply['detail']}")

    def ask(self, request: dict[str, Any], watch: Watch) -> Outcome:
        if self._live and self._live[1].poll() is not None:
            self.close()
        group, process, line = self._live or self._start()
        unsent, reply = bytearray(json.dumps(request).encode() + b"\n"), bytearray()
        hung_up = False

        def answered() -> bool:
            nonlocal hung_up
            with suppress(BlockingIOError, ConnectionError):
                if unsent:
                    del unsent[: line.send(unsent, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)]
                    return False
                data = line.recv(2**18, socket.MSG_DONTWAIT)
                reply.extend(data)
                hung_up = not data
            return reply.endswith(b"\n") or hung_up or process.poll() is not None

        try:
            watch.until(group, answered, line.fileno())
            if reply.endswith(b"\n"):
                outcome, left_processes = json.loads(reply)
                if left_processes:
                    # They would run on without the job's lock, and write into the next job's output.
                    group.kill()
                watch.drain(group)
                if left_processes:
                    self.close()
                return Outcome(**outcome)
            watch.until(group, lambda: process.poll() is not None)
            group.kill()
            watch.drain(group)
        except BaseException:
            self.close()
            raise
        self.close()
        death = exited(process.returncode)
        death.detail = f"{death.detail} The function never returned."
        return death
