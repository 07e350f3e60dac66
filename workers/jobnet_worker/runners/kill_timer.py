"""A kernel timer that kills this slot process, and so its job, unless it is put off in time.

A process that is stopped, or stuck in a system call, cannot end its job when the node's lease runs out. Only SIGKILL
acts on it then, and only a POSIX timer can send that.
"""

import ctypes
import os
import signal
import sys
import time

_SIGEV_SIGNAL = 0


class _Event(ctypes.Structure):
    _fields_ = (
        ("value", ctypes.c_void_p),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("rest", ctypes.c_int * 13),
    )


class KillTimer:
    """Make it in the process that it is to kill: timers do not survive a fork. It does nothing outside Linux."""

    def __init__(self) -> None:
        self._timer = ctypes.c_void_p()
        self._setting = (ctypes.c_long * 4)()
        """Seconds and nanoseconds between repeats, which stay zero, and then until it fires."""
        if sys.platform == "linux":
            self._library = ctypes.CDLL(None, use_errno=True)
            event = _Event(None, signal.SIGKILL, _SIGEV_SIGNAL)
            if self._library.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(self._timer)):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))

    def set(self, seconds: float) -> None:
        self._set(max(int(seconds * 1e9), 1))

    def cancel(self) -> None:
        self._set(0)

    def close(self) -> None:
        if sys.platform == "linux":
            self._library.timer_delete(self._timer)

    def _set(self, nanoseconds: int) -> None:
        if sys.platform == "linux":
            self._setting[2], self._setting[3] = divmod(nanoseconds, 10**9)
            self._library.timer_settime(self._timer, 0, self._setting, None)
