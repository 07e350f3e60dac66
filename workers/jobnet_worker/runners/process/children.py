"""The processes that a job starts."""

from __future__ import annotations

import ctypes
import os
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Have descendants whose parent dies become this process's children."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def any_left() -> bool:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:
        return False
    return True


def fork_without(number: int, handler: object) -> None:
    """Keep a signal's handler out of forks, which `multiprocessing` expects to die of TERM.

    The signal is blocked meanwhile, since Python forgets one that reaches a child before the child is set up.
    """

    def unblock() -> None:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])

    def in_child() -> None:
        if signal.getsignal(number) == handler:
            signal.signal(number, signal.SIG_DFL)
        unblock()

    os.register_at_fork(
        before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [number]),
        after_in_parent=unblock,
        after_in_child=in_child,
    )
