"""How a job's Python process tells its slot when the job's own code began: a record in the file of `progress_file`.

A message would wake the slot, which could take the processor just between the stamp and the job's first line. A stamp
that is late or missing only makes a rate's use last longer, whereas an early one would let calls through too soon.
"""

from __future__ import annotations

import os
import struct
import time
from contextlib import suppress

_RECORD = struct.Struct("<q32s")
"""The time, and the attempt. The clock is named, as on macOS Python 3.9's `monotonic` starts anew in each process."""
_OFFSET = 64
"""Past the record of progress."""

_wanted: tuple[int, str] | None = None


def want(descriptor: int, attempt: str) -> None:
    """Have the next `write` stamp this attempt."""
    global _wanted
    _wanted = descriptor, attempt


def write() -> None:
    """The job's own code begins now. It does nothing unless a stamp is wanted."""
    global _wanted
    if _wanted:
        (descriptor, attempt), _wanted = _wanted, None
        with suppress(OSError):  # A full disk must not fail the job.
            os.pwrite(descriptor, _RECORD.pack(time.clock_gettime_ns(time.CLOCK_MONOTONIC), attempt.encode()), _OFFSET)


def read(descriptor: int, attempt: str) -> int | None:
    """When this attempt was stamped, if it has been, in nanoseconds of CLOCK_MONOTONIC."""
    at, whose = _RECORD.unpack(os.pread(descriptor, _RECORD.size, _OFFSET).ljust(_RECORD.size, b"\0"))
    return at if whose.rstrip(b"\0") == attempt.encode() else None
