"""How `jobnet_worker.progress` reaches the slot: one record in a file that both have open.

Each call writes over the last, so the job never waits for the slot, and the slot always reads the latest.
"""

from __future__ import annotations

import math
import os
import struct
import time
from contextlib import suppress
from typing import NamedTuple

_RECORD = struct.Struct("<32sqdd")
"""The attempt, a stamp, and the two numbers."""


class Progress(NamedTuple):
    done: float
    total: float | None
    stamp: int
    """It differs from call to call, so that a job which repeats its numbers still shows that it is alive."""


def write(descriptor: int, attempt: str, done: float, total: float | None) -> None:
    if not math.isfinite(done) or not math.isfinite(total or 0):
        raise ValueError("progress takes finite numbers")
    record = _RECORD.pack(attempt.encode(), time.monotonic_ns(), done, math.nan if total is None else total)
    with suppress(OSError):  # A full disk must not fail the job.
        os.pwrite(descriptor, record, 0)


def read(descriptor: int, attempt: str) -> Progress | None:
    whose, stamp, done, total = _RECORD.unpack(os.pread(descriptor, _RECORD.size, 0).ljust(_RECORD.size, b"\0"))
    return (
        Progress(done, None if math.isnan(total) else total, stamp) if whose.rstrip(b"\0") == attempt.encode() else None
    )
