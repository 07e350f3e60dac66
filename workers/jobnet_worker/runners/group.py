"""A process group that cannot outlive the slot process.

Its leader is a guard: a shell that blocks on a pipe from this process, and kills the group at end of file.

Programs such as `timeout` move to a group of their own. On Linux they are found all the same, since the slot process
leads a session that holds nothing but its jobs. Only `setsid` gets away.
"""

import os
import pwd
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, ClassVar

from jobnet_worker.runners.process.children import adopt_orphans

_GUARD = """
trap '' HUP INT QUIT TERM; echo; read _
session=$1 spared=" $$ $2 "
[ "$session" ] && for file in /proc/[0-9]*/stat; do
  read -r stat < "$file" && set -- ${stat##*) } && [ "$4" = "$session" ] || continue
  case $spared in *" $3 "*) ;; *) kill -9 "-$3" ;; esac
done 2> /dev/null
kill -9 0
"""
"""It spares older guards, or two could kill each other before either is through."""


def as_user(user: pwd.struct_passwd | None) -> dict[str, Any]:
    """Options for `Popen`."""
    if user is None:
        return {}
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": os.getgrouplist(user.pw_name, user.pw_gid)}


class Group:
    _session: ClassVar[int | None] = None
    _alive: ClassVar[set["Group"]] = set()

    @classmethod
    def lead_session(cls) -> None:
        """For a slot process, before its first job."""
        if sys.platform == "linux" and cls._session is None:
            adopt_orphans()
            os.setsid()
            cls._session = os.getpid()

    def __init__(self, guard_holds: tuple[int, ...], user: pwd.struct_passwd | None) -> None:
        self._user = user
        older = " ".join(str(group._guard.pid) for group in self._alive)
        # The pipe comes first, since a guard must not be left behind if there are no descriptors for it.
        self.output, output_end = os.pipe()
        self._output_end = open(output_end, "wb", buffering=0)  # noqa: SIM115  `start` or `close` closes it
        try:
            self._guard: subprocess.Popen[bytes] = subprocess.Popen(
                ["/bin/sh", "-c", _GUARD, "jobnet-guard", str(self._session or ""), older],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                pass_fds=guard_holds,
                process_group=0,
                env={},
            )
        except BaseException:
            self._close_pipe()
            raise
        assert self._guard.stdout
        with self._guard.stdout as ready:
            ready.read(1)
        os.set_blocking(self.output, False)
        self.process: subprocess.Popen[bytes] | None = None
        self._alive.add(self)

    def start(self, command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        options |= as_user(self._user)
        with self._output_end as output:
            self.process = subprocess.Popen(
                command, stdout=output, stderr=output, process_group=self._guard.pid, **options
            )
        return self.process

    @property
    def exited(self) -> bool:
        """Whether the job's own process has."""
        return self.process is None or self.process.poll() is not None

    def terminate(self) -> None:
        """Send TERM to the group, and to those that split off from it."""
        groups = {self._guard.pid}
        for pid in map(int, filter(str.isdigit, os.listdir("/proc") if self._session else [])):
            with suppress(ProcessLookupError):
                if os.getsid(pid) == self._session:
                    groups.add(os.getpgid(pid))
        for group in groups - {os.getpgrp(), *(each._guard.pid for each in self._alive - {self})}:
            _signal(group, signal.SIGTERM)

    def kill(self) -> None:
        """Returns once no process of the job is left."""
        if self not in self._alive:
            return
        self._alive.remove(self)
        _signal(self._guard.pid, signal.SIGKILL)
        if self.process:
            self.process.kill()
            self.process.wait()
        self._guard.communicate()
        with suppress(ChildProcessError):
            while True:
                os.waitpid(-self._guard.pid, 0)
        while self._session and self._kill_strays():
            pass

    def _kill_strays(self) -> bool:
        """Those that are this process's children by now. Their own children are next."""
        others = {each.pid for group in self._alive for each in (group._guard, group.process) if each}
        killed = False
        for child in _children() - others:
            with suppress(PermissionError):
                if os.getsid(child) == self._session:
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
                    killed = True
                else:
                    os.waitpid(child, os.WNOHANG)
        return killed

    def close(self) -> None:
        self.kill()
        self._close_pipe()

    def _close_pipe(self) -> None:
        self._output_end.close()
        os.close(self.output)


def _signal(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _children() -> set[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children", "rb", buffering=0) as listing:
            return set(map(int, listing.read().split()))
    except FileNotFoundError:  # A kernel may be built without it.
        return set()
