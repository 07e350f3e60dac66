"""What the workloads need of a system. Each module here is imported only by the interpreter that has its system."""

import os
import signal
import subprocess
import sys
from abc import ABC, abstractmethod
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from benchmarks import starts
from benchmarks.processes import ROOT

SLOTS = 8


@dataclass(frozen=True)
class Site:
    """An empty folder, database and Redis."""

    folder: str
    database_url: str
    redis_socket: str
    postgres_pid: int
    redis_pid: int


@dataclass(frozen=True)
class Herd:
    count: int
    at: int
    """Seconds since the epoch."""

    @property
    def moment(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)

    @property
    def tags(self) -> list[str]:
        return [f"herd-{number}" for number in range(self.count)]


class System(ABC):
    def __init__(self, site: Site, herd: Herd | None = None) -> None:
        self.site, self.herd = site, herd
        self.starts = starts.Starts(Path(site.folder))
        self.pids = {"postgresql": site.postgres_pid, "redis": site.redis_pid}
        self.variables = {starts.VARIABLE: str(self.starts.path), "PYTHONPATH": str(ROOT)}
        self.cleanup = ExitStack()

    def __enter__(self) -> Self:
        with self.cleanup:
            self.start()
            self.cleanup = self.cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    def spawn(self, part: str, *arguments: object) -> None:
        """Start `python -m` of the system's own module, which gets the arguments."""
        with open(Path(self.site.folder, f"{part}.log"), "ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", type(self).__module__, *map(str, arguments)],
                cwd=self.site.folder,
                env=os.environ | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.pids[part] = process.pid
        self.cleanup.callback(process.wait)
        self.cleanup.callback(os.killpg, process.pid, signal.SIGKILL)

    def pool_pid(self) -> int:
        """The process whose children are the slots."""
        return self.pids["worker"]

    @abstractmethod
    def start(self) -> None:
        """Start its processes, with the herd's schedules if there is one."""

    @abstractmethod
    def submit(self) -> None: ...

    @abstractmethod
    def submit_many(self, count: int) -> None:
        """By the quickest way that the system offers."""

    @abstractmethod
    def submit_chain(self) -> None: ...

    # Only jobnet and bare Celery take the workloads that need the rest.

    def submit_shells(self, count: int) -> None:
        raise NotImplementedError

    def submit_for_tenants(self, tenants: int, each: int) -> None:
        raise NotImplementedError

    def submit_holds(self, count: int, seconds: float) -> None:
        raise NotImplementedError

    def switch_to_tasks(self) -> None:
        """From now on, `submit` and `submit_many` run a Celery task."""
        raise NotImplementedError
