"""What the node's main process and its slots share."""

import mmap
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from jobnet_worker.protocol.address import Address
from jobnet_worker.protocol.messages import Order

NAME_LENGTH = 500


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
    tenants: tuple[str, ...] = ()
    """Those that it serves; none for all."""
    trust_tenants: bool = False
    forward_output: bool = False
    python: str | None = None
    max_jobs_per_process: int | None = None
    max_memory_per_process: int | None = None
    """In bytes."""
    include: list[str] = field(default_factory=list)
    """Further modules with the app's tasks."""
    api_url: str | None = None
    """For jobs with `api: true`."""
    stands_for_app: bool = True
    """Whether the node sends the app's `worker_ready` and `worker_shutdown`, since no worker of the app's does."""
    first_index: int = 0
    """That of its first slot. The lower ones are those of Celery's own pool."""
    log_format: str = "plain"
    log_level: str = "info"
    log_file: str | None = None
    workdir: str = field(default_factory=os.getcwd)
    environment: dict[str, str] = field(default_factory=lambda: dict(os.environ))

    def user_of(self, tenant: str) -> str | None:
        """None is the worker's own user."""
        return self.users.get(tenant, self.run_as)


class SharedState:
    """Numbers in memory that survives a fork. Only the main process writes them, but a slot may set `unfit`."""

    def __init__(self, cap: int) -> None:
        self._numbers = memoryview(mmap.mmap(-1, 48)).cast("d")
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

    @property
    def watched(self) -> bool:
        """Whether Flower has switched task events on."""
        return bool(self._numbers[3])

    @watched.setter
    def watched(self, value: bool) -> None:
        self._numbers[3] = value

    @property
    def mark(self) -> int:
        """The highest of the leader's marks that has let this worker drop an entry."""
        return int(self._numbers[4])

    @mark.setter
    def mark(self, value: int) -> None:
        self._numbers[4] = value

    @property
    def unfit(self) -> bool:
        """Whether the node cannot start jobs, and so claims none."""
        return bool(self._numbers[5])

    @unfit.setter
    def unfit(self, value: bool) -> None:
        self._numbers[5] = value

    def heard_at(self, monotonic: float) -> None:
        """Note when a heartbeat that reached Redis was sent, which is no later than the leader saw it."""
        self._numbers[2] = monotonic

    @property
    def silence(self) -> float:
        return time.monotonic() - self._numbers[2]

    def cut_off(self, lease: int) -> bool:
        """Whether jobs must stop now, to be dead before the leader frees their locks."""
        return self.silence > 0.8 * lease / 1e6


def task_name(order: Order) -> str:
    """An attempt's name in Celery's tools."""
    return f"{order.tenant}/{order.jobnet}/{order.job}"[:NAME_LENGTH]


class Running(NamedTuple):
    attempt: str
    run: str
    name: str
    started_at: int


class SlotStatus:
    """What one slot is doing, in memory that it shares with the main process."""

    _RETIRED, _TICKS, _ATTEMPTS, _STARTED_AT, _TEXT_BYTES = range(5)
    _TEXT = 64

    def __init__(self, queueless: bool, index: int = 0) -> None:
        self.queueless, self.index = queueless, index
        self._page = mmap.mmap(-1, 4096)
        self._numbers = memoryview(self._page).cast("q")

    @property
    def retired(self) -> bool:
        return bool(self._numbers[self._RETIRED])

    def retire(self) -> None:
        """Have it leave once it has no job."""
        self._numbers[self._RETIRED] = 1

    @property
    def ticks(self) -> int:
        return self._numbers[self._TICKS]

    def tick(self) -> None:
        self._numbers[self._TICKS] += 1

    @property
    def attempts(self) -> int:
        return self._numbers[self._ATTEMPTS]

    @property
    def busy(self) -> bool:
        return bool(self._numbers[self._STARTED_AT])

    def begin(self, order: Order, at: int) -> None:
        text = f"{order.attempt} {order.run} {task_name(order)}".encode()
        self._page[self._TEXT : self._TEXT + len(text)] = text
        self._numbers[self._TEXT_BYTES] = len(text)
        self._numbers[self._ATTEMPTS] += 1
        self._numbers[self._STARTED_AT] = at

    def end(self) -> None:
        self._numbers[self._STARTED_AT] = 0

    def running(self) -> Running | None:
        """None also if its job changed while this was read."""
        started_at = self._numbers[self._STARTED_AT]
        text = self._page[self._TEXT : self._TEXT + self._numbers[self._TEXT_BYTES]]
        if not started_at or started_at != self._numbers[self._STARTED_AT]:
            return None
        attempt, run, name = text.decode().split(" ", 2)
        return Running(attempt, run, name, started_at)
