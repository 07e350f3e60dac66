"""A process group that cannot outlive the pool process.

Its leader is a guard: a shell that blocks on a pipe from this process, and kills the group at end of file.
"""

import ctypes
import os
import pwd
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

_GUARD = "trap '' HUP INT QUIT TERM; echo; read _; kill -9 0"
_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """So that `Group.close` can wait until a job's grandchildren are gone too."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


class Group:
    def __init__(self, folder_lock: int, user: pwd.struct_passwd | None) -> None:
        self._user = user
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[folder_lock],
            process_group=0,
            env={},
        )
        assert self._guard.stdout
        with self._guard.stdout as ready:
            ready.read(1)
        self.output, self._output_end = os.pipe()
        os.set_blocking(self.output, False)
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        if user := self._user:
            options |= {
                "user": user.pw_uid,
                "group": user.pw_gid,
                "extra_groups": os.getgrouplist(user.pw_name, user.pw_gid),
            }
        try:
            self.process = subprocess.Popen(
                command, stdout=self._output_end, stderr=self._output_end, process_group=self._guard.pid, **options
            )
        finally:
            os.close(self._output_end)
        return self.process

    def signal(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, number)

    def kill(self) -> None:
        """Returns once no process of the group is left."""
        if self._guard.returncode is not None:
            return
        self.signal(signal.SIGKILL)
        if self.process:
            self.process.kill()
            self.process.wait()
        self._guard.communicate()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._guard.pid, 0)

    def close(self) -> None:
        self.kill()
        os.close(self.output)
