"""A pool process's part: take a job slot, note the attempt, claim it, execute it, report."""

import fcntl
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import redis

from jobnet_worker.journal import Journal, clock, try_lock
from jobnet_worker.node import SharedState
from jobnet_worker.protocol.messages import Order, Result, encode
from jobnet_worker.protocol.worker_side import WorkerSide

log = logging.getLogger(__name__)

HAND_OVER_SECONDS = 0.5

Runner = Callable[[Order, int], Result]
"""Executes an order that began at the given time."""


class Execution:
    def __init__(self, journal: Journal, shared: SharedState, link: WorkerSide, runner: Runner) -> None:
        self._journal, self._shared, self._link, self._runner = journal, shared, link, runner
        self._slots: dict[int, int] = {}
        self._last_slot = 0

    def take(self, attempt: str, queueless: bool) -> Result | None:
        """None if the attempt is not this process's to start; if it is still wanted, the leader offers it again."""
        try:
            with self._slot(queueless), self._journal.begin(attempt) as note:
                order = None if note is None or self._shared.stopping else self._claim(attempt)
                if note is None or order is None:
                    return None
                started_at = clock()
                self._journal.write_start(note, started_at)
                result = self._runner(order, started_at)
                encoded = encode(result)
                try:
                    self._journal.write_result(note, encoded)
                except OSError as error:
                    self._complain(error)
                    self._hand_over(note, result)
        except OSError as error:
            result = Result(attempt, "error", clock(), detail=self._complain(error))
            encoded = encode(result)
        with suppress(redis.RedisError):
            self._link.report(encoded)
        return result

    def _complain(self, error: OSError) -> str:
        sentence = f"The worker cannot write to its state folder {self._journal.folder}: {error.strerror}."
        log.error(sentence)
        return sentence

    def _hand_over(self, note: int, result: Result) -> None:
        """With no room for the result. A note that is let go without one would say that the job was killed."""
        while True:
            with suppress(redis.RedisError):
                self._link.report(encode(result))
            # A note in use that the leader is done with is marked as stopped.
            if self._journal.is_stopped(result.attempt):
                return
            with suppress(OSError):
                # This nearly always fits into the disk block that the note already has.
                self._journal.write_result(note, encode(replace(result, output="", output_bytes=None)))
                return
            time.sleep(HAND_OVER_SECONDS)

    def _claim(self, attempt: str) -> Order | None:
        try:
            order = self._link.claim(attempt)
        except redis.RedisError as error:
            log.warning("Could not claim an order: %s", error)
            return None
        return None if order is None or self._shared.cut_off(order.lease) else order

    @contextmanager
    def _slot(self, queueless: bool) -> Iterator[None]:
        """The worker's own hold on its cap, whatever the leader sends. A slot is a file lock, so a kill frees it."""
        slot = None
        while not queueless and not self._shared.stopping and (slot := self._free_slot()) is None:
            time.sleep(0.01)
        try:
            yield
        finally:
            if slot is not None:
                fcntl.flock(slot, fcntl.LOCK_UN)

    def _free_slot(self) -> int | None:
        cap = self._shared.cap
        for step in range(cap):
            number = (self._last_slot + step) % cap
            if number not in self._slots:
                self._slots[number] = os.open(self._journal.folder / f"slot-{number}", os.O_RDWR | os.O_CREAT, 0o600)
            if try_lock(self._slots[number]):
                self._last_slot = number
                return self._slots[number]
            os.close(self._slots.pop(number))
        return None
