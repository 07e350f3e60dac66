"""What the worker's main process and its pool processes share."""

import mmap
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jobnet_worker.protocol.address import Address


@dataclass(frozen=True)
class NodeConfig:
    name: str
    address: Address
    folder: Path
    flags: dict[str, Any]
    """Caps, groups and tenants, which go to the leader as they are."""
    cap: int
    """The highest job cap of the day."""
    autoscale: tuple[int, int] | None = None
    shrink_after: float = 30
    app: str | None = None
    run_as: str | None = None
    """The user for tenants that have none in `users`."""
    secrets: Path | None = None
    users: dict[str, str] = field(default_factory=dict)
    """By tenant."""
    trust_tenants: bool = False
    forward_output: bool = False
    python: str | None = None
    max_jobs_per_process: int | None = None
    max_memory_per_process: int | None = None
    """In bytes."""
    workdir: str = field(default_factory=os.getcwd)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    def user_of(self, tenant: str) -> str | None:
        """None is the worker's own user."""
        return self.users.get(tenant, self.run_as)


class SharedState:
    """Three numbers in memory that survives a fork. Only the main process writes them."""

    def __init__(self, cap: int) -> None:
        self._numbers = memoryview(mmap.mmap(-1, 24)).cast("d")
        self.cap = cap

    @property
    def cap(self) -> int:
        return int(self._numbers[0])

    @cap.setter
    def cap(self, value: int) -> None:
        self._numbers[0] = value

    @property
    def stopping(self) -> bool:
        return bool(self._numbers[1])

    def stop(self) -> None:
        self._numbers[1] = 1

    def heard_at(self, monotonic: float) -> None:
        """Note when a heartbeat that reached Redis was sent, which is no later than the leader saw it."""
        self._numbers[2] = monotonic

    @property
    def silence(self) -> float:
        return time.monotonic() - self._numbers[2]

    def cut_off(self, lease: int) -> bool:
        """Whether jobs must stop now, to be dead before the leader frees their locks."""
        return self.silence > 0.8 * lease / 1e6
