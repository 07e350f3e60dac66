"""The node's slot processes. There are never more than its job cap, apart from those for queueless jobs."""

import gc
import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from typing import NoReturn

from jobnet_worker import linux
from jobnet_worker.node import NodeConfig, SharedState, SlotStatus
from jobnet_worker.protocol.worker_side import Backlog

log = logging.getLogger(__name__)

STUCK_LOOKS = 40
"""An idle slot that has not moved in this many of the pool's looks is frozen, and may sit on an order."""
LEAVING_SECONDS = 15


@dataclass
class Process:
    pid: int
    status: SlotStatus
    ticks: int = -1
    looks_without_a_tick: int = 0


class Pool:
    def __init__(self, config: NodeConfig, shared: SharedState, serve: Callable[[SlotStatus, int], None]) -> None:
        """`serve` is what a new process runs. Only the main thread may change the pool, since slots die with it."""
        self._config, self._shared, self._serve = config, shared, serve
        self.processes: list[Process] = []
        """Replaced and never changed in place, for other threads to read."""
        self._needed_at = dict.fromkeys((False, True), time.monotonic())
        self._attempts_of_former_slots = 0
        self._lifelines: dict[int, int] = {}
        """For each slot's pid, a pipe whose other end is held by the slot and the guards of its jobs."""

    @property
    def most(self) -> int:
        return max(1, self._shared.cap)

    @property
    def fewest(self) -> int:
        return max(1, min(self._config.autoscale[1], self.most)) if self._config.autoscale else self.most

    @property
    def attempts(self) -> int:
        """How many were started since the worker's own start."""
        return self._attempts_of_former_slots + sum(each.status.attempts for each in self.processes)

    def has_processes(self, pid: int) -> bool:
        """Whether this slot, or a job of it, may be alive. A dead slot's guards take a moment to kill its jobs."""
        try:
            return pid in self._lifelines and bool(os.read(self._lifelines[pid], 1))
        except BlockingIOError:
            return True

    def _serving(self, queueless: bool) -> list[SlotStatus]:
        """The idle ones first."""
        found = (each.status for each in self.processes if each.status.queueless == queueless)
        return sorted((status for status in found if not status.retired), key=lambda status: status.busy)

    def _room(self) -> int:
        """A retired slot counts until it is gone, since orders that are sent ahead start wherever a process is free."""
        return self.most - sum(not each.status.queueless for each in self.processes)

    def can_grow_for(self) -> list[bool]:
        """The queues, named by `queueless`, for which a backlog would start more slots."""
        return [] if self._shared.stopping else [True, False] if self._room() > 0 else [True]

    def grow(self, backlog: Backlog) -> None:
        lacking = backlog.length - sum(not status.busy for status in self._serving(backlog.queueless))
        if lacking > 0:
            self._needed_at[backlog.queueless] = time.monotonic()
        for _ in range(lacking if backlog.queueless else min(lacking, self._room())):
            self._start(backlog.queueless)

    def maintain(self) -> None:
        """Replace dead and frozen slots, and follow the cap and the load."""
        self._reap()
        for process in self.processes:
            self._kill_if_frozen(process)
        if not self._shared.stopping:
            self._shrink(queueless=True, fewest=0)
            self._shrink(queueless=False, fewest=self.fewest)
            self.follow_cap()

    def follow_cap(self) -> None:
        """Under a lowered cap, no slot goes on taking work beside more jobs than the cap leaves room for."""
        leaving = (each.status for each in self.processes if each.status.retired and not each.status.queueless)
        serving, lasting = self._serving(False), sum(status.busy for status in leaving)
        while serving and len(serving) + lasting > self.most:
            status = serving.pop(0)
            status.retire()
            lasting += status.busy
        for _ in range(0 if self._shared.stopping else min(self.fewest - len(serving), self._room())):
            self._start(queueless=False)

    def _shrink(self, queueless: bool, fewest: int) -> None:
        """A slot that gets a job just as it is retired runs that job first."""
        serving, now = self._serving(queueless), time.monotonic()
        spare = len(serving) - max(fewest, sum(status.busy for status in serving))
        if spare > 0 and now - self._needed_at[queueless] < self._config.shrink_after:
            return
        self._needed_at[queueless] = now
        for status in serving[: max(spare, 0)]:
            status.retire()

    def _reap(self) -> None:
        for former in self._lifelines.keys() - {each.pid for each in self.processes}:
            if not self.has_processes(former):
                os.close(self._lifelines.pop(former))
        for process in self.processes:
            pid, ending = os.waitpid(process.pid, os.WNOHANG)
            if pid:
                self._attempts_of_former_slots += process.status.attempts
                self.processes = [each for each in self.processes if each is not process]
                if code := os.waitstatus_to_exitcode(ending):
                    log.warning("Pool process %d ended with %s.", pid, f"signal {-code}" if code < 0 else code)

    def _kill_if_frozen(self, process: Process) -> None:
        """Looks are counted, and not seconds, so that a node which was frozen whole kills none."""
        status = process.status
        moved = status.busy or status.ticks != process.ticks
        process.ticks, process.looks_without_a_tick = status.ticks, 0 if moved else process.looks_without_a_tick + 1
        if process.looks_without_a_tick == STUCK_LOOKS:
            log.warning("Killing pool process %d, which takes no work.", process.pid)
            os.kill(process.pid, signal.SIGKILL)

    def _start(self, queueless: bool) -> None:
        taken = {each.status.index for each in self.processes}
        index = next(each for each in count(self._config.first_index) if each not in taken)
        status, parent = SlotStatus(queueless, index), os.getpid()
        # Slots then share these objects' pages, and no collection walks them.
        gc.freeze()
        try:
            with ExitStack() as always, ExitStack() as on_failure:
                ours, theirs = os.pipe()
                always.callback(os.close, theirs)
                on_failure.callback(os.close, ours)
                if (pid := _fork()) == 0:
                    self._live(status, parent, theirs)
                on_failure.pop_all()
        except OSError as error:
            log.error("Cannot start a pool process: %s.", error.strerror)
            return
        os.set_blocking(ours, False)
        self._lifelines[pid] = ours
        self.processes = [*self.processes, Process(pid, status)]

    def _live(self, status: SlotStatus, parent: int, lifeline: int) -> NoReturn:
        code = 1
        try:
            linux.signal_on_parents_death(signal.SIGKILL)
            for others in self._lifelines.values():
                os.close(others)
            # A signal to the whole process group is for the node. Unlike SIG_IGN, a handler is not inherited by jobs.
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
                signal.signal(number, lambda *_: None)
            if os.getppid() == parent:
                self._serve(status, lifeline)
            code = 0
        except BaseException:
            log.exception("A pool process failed.")
        finally:
            os._exit(code)

    def close(self) -> None:
        """Once the node is stopping. Slots get a while to let their interpreters shut down."""
        deadline = time.monotonic() + LEAVING_SECONDS
        while self.processes and time.monotonic() < deadline:
            time.sleep(0.01)
            self._reap()
        for process in self.processes:
            os.kill(process.pid, signal.SIGKILL)
            os.waitpid(process.pid, 0)
        self.processes = []


def _fork() -> int:
    """While no other thread is writing to the log, whose stream would stay locked in the child."""
    handlers, parent = list(logging.getLogger().handlers), os.getpid()
    for handler in handlers:
        handler.acquire()
    try:
        return os.fork()
    finally:
        # In the child, logging has made the locks anew.
        for handler in handlers if os.getpid() == parent else ():
            handler.release()
