"""Files that a process touches while it works, so that a probe needs no server and speaks for that process alone.

A scheduler's pulse follows its loop, whether it leads, stands by or waits out an outage: a restart helps only one that
hangs. Whether anybody leads is a question about the cluster, which `status` answers.
"""

import time
from contextlib import suppress
from pathlib import Path

from jobnet.settings import Settings

WORKER_SECONDS = 5
SCHEDULER_SECONDS = 30
"""Longer than a pass may take, and than any timeout on Redis or the database."""


def of_worker(settings: Settings, node: str) -> Path:
    return settings.node_folder(node) / "healthy"


def of_scheduler(settings: Settings) -> Path:
    return settings.home / f"scheduler-{settings.namespace}.healthy"


def age(path: Path) -> float:
    return time.time() - path.stat().st_mtime


class SchedulerLiveness:
    def __init__(self, settings: Settings) -> None:
        self._path, self._next_at = of_scheduler(settings), 0.0

    def beat(self) -> None:
        if (now := time.monotonic()) >= self._next_at:
            self._next_at = now + 1
            # A full or read-only disk fails the probe, and must not stop the scheduling.
            with suppress(OSError):
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                self._path.touch()
