"""Finding and signalling the processes that a test started."""

import os
from contextlib import suppress
from pathlib import Path


def children(pid):
    """Of a node's main process, these are its pool processes."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    return []


def command(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/cmdline").read_bytes()
    return b""


def _status(pid):
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    return "X"


def is_alive(pid):
    return _status(pid) not in "ZX"


def is_frozen(pid):
    return _status(pid) == "T"


def send(number, *pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
