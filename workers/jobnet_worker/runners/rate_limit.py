"""A Celery task's `rate_limit`, which holds for the whole node as it does for a Celery worker."""

import fcntl
import hashlib
import os
import time
from pathlib import Path


def take_turn(folder: Path, task: str, spacing: float) -> float:
    """Zero if the task may start, which is then noted for the node's other slots. Else the seconds left to wait."""
    path = folder / f"rate-{hashlib.sha256(task.encode()).hexdigest()[:16]}"
    with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        now = time.time()
        since = now - float(file.read() or 0)
        if 0 <= since < spacing:
            return spacing - since
        os.pwrite(file.fileno(), b"%020.6f" % now, 0)
        return 0
