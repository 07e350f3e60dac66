"""A slot's loop: pop an attempt's id, enter it in the journal, claim its order, execute it, and report."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Protocol

import redis
from msgspec.structs import replace

from jobnet_worker.journal import Journal, clock
from jobnet_worker.large_values import LargeValues
from jobnet_worker.node import SharedState, SlotStatus
from jobnet_worker.protocol.messages import WITHDRAWN, Order, Result, encode
from jobnet_worker.protocol.worker_side import WorkerSide
from jobnet_worker.runners.outcome import NodeUnfit

log = logging.getLogger(__name__)

WAIT_SECONDS = 0.5
"""How long an idle slot blocks on Redis before it looks whether it should leave."""
RETRY_SECONDS = 0.2
HAND_OVER_SECONDS = 0.5


class Runner(Protocol):
    def run(self, order: Order, started_at: int) -> Result:
        """Raises NodeUnfit."""

    def tidy(self) -> None: ...

    def close(self) -> None: ...


class Slot:
    def __init__(
        self,
        journal: Journal,
        shared: SharedState,
        status: SlotStatus,
        link: WorkerSide,
        runner: Runner,
        announce: Callable[[Order, Result | None], None],
    ) -> None:
        """`announce` is told of each start and end while Flower watches."""
        self._journal, self._shared, self._status, self._link = journal, shared, status, link
        self._runner, self._announce = runner, announce
        self._unsent: str | None = None
        self._generation = 0
        self._blanks = journal.blanks()
        self._large = LargeValues(link.value)

    @property
    def leaving(self) -> bool:
        return self._shared.stopping or self._status.retired

    def serve(self) -> None:
        """Until it is retired or the node stops. The heartbeat and the leader make up for whatever Redis loses here."""
        while not self.leaving:
            self._status.tick()
            report, self._unsent = self._unsent, None
            try:
                attempt = self._link.next_attempt(self._status.queueless, WAIT_SECONDS, report, self._get_ready)
                if attempt and self._status.retired:
                    self._link.put_back(attempt, self._status.queueless)
                elif attempt:
                    self._unsent = self._take(attempt)
                else:
                    self._runner.tidy()
                    self._large.forget()
            except redis.RedisError as error:
                log.debug("A slot cannot reach Redis: %s", error)
                time.sleep(RETRY_SECONDS)
        if self._unsent:
            with suppress(redis.RedisError):
                self._link.report(self._unsent)
        self._blanks.close()
        self._runner.close()

    def _get_ready(self) -> None:
        with suppress(OSError):  # It is met again when an attempt comes.
            self._blanks.prepare()

    def _take(self, attempt: str) -> str | None:
        """Its encoded result, or None if it is not this slot's to start."""
        shared = self._shared
        try:
            with self._journal.begin(attempt, self._blanks) as entry:
                # These are read after the entry is made: a heartbeat that says `stopping` lists all that may start.
                closed = entry is None or shared.stopping or shared.unfit
                order = None if closed else self._link.claim(attempt, shared.mark)
                if entry is None or order is None or shared.cut_off(order.lease):
                    return None
                if self._journal.witness.refutes(order.gaps):
                    return None  # It is not given back, since it may have run here in the time that was lost.
                if time.monotonic() > order.lapses_at or (
                    (order.large or order.bulk) and not self._large.fill_in(order)
                ):
                    result = Result(attempt, WITHDRAWN, clock(), output_bytes=0)
                else:
                    result = self._execute(entry, order)
                encoded = encode(result)
                try:
                    self._journal.write_result(entry, encoded)
                except OSError as error:
                    self._stand_down(self._journal.cannot_write(error))
                    self._hand_over(entry, result)
                return encoded
        except OSError as error:
            self._stand_down(self._journal.cannot_write(error))
            return None
        finally:
            self._status.end()

    def _execute(self, entry: int, order: Order) -> Result:
        if order.generation > self._generation:
            self._generation = order.generation
            self._runner.close()
        self._journal.witness.see(order.stamp)
        started_at = clock()
        self._status.begin(order, started_at)
        self._journal.write_start(entry, started_at)
        if self._shared.watched:
            self._announce(order, None)
        try:
            result = self._runner.run(order, started_at)
        except NodeUnfit as unfit:
            self._stand_down(unfit)
            self._status.retire()  # What it lacks may be its own process's, such as descriptors.
            result = Result(order.attempt, WITHDRAWN, clock(), output_bytes=0)
        if self._shared.watched:
            self._announce(order, result)
        return result

    def _stand_down(self, cause: NodeUnfit) -> None:
        """The node claims nothing until its main process finds it fit. The leader recalls what it has not begun."""
        log.error("A slot cannot start jobs. %s", cause)
        self._shared.unfit = True

    def _hand_over(self, entry: int, result: Result) -> None:
        """With no room for the result. An entry that is let go without one would say that the job was killed."""
        while True:
            with suppress(redis.RedisError):
                self._link.report(encode(result))
            # An entry in use that the leader is done with is marked as stopped.
            if self._journal.is_stopped(result.attempt):
                return
            with suppress(OSError):
                # This nearly always fits into the disk block that the entry already has.
                self._journal.write_result(entry, encode(replace(result, output="", output_bytes=None)))
                return
            time.sleep(HAND_OVER_SECONDS)
