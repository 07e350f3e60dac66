"""Settings of the calling process that only Linux has. Elsewhere these do nothing."""

import ctypes
import signal
import sys

_PR_SET_PDEATHSIG = 1
_PR_SET_DUMPABLE = 4


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, value, 0, 0, 0)


def signal_on_parents_death(number: signal.Signals) -> None:
    _prctl(_PR_SET_PDEATHSIG, number)


def hide_from_own_user() -> None:
    """Only root may then read this process's environment and memory, or its forks'. Jobs run as the same user."""
    _prctl(_PR_SET_DUMPABLE, 0)
