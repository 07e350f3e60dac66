"""The worker's standing talk with the leader: what it holds, results not yet acknowledged, and directives."""

import logging
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from jobnet_worker.journal import Entry, Journal, clock
from jobnet_worker.node import SharedState
from jobnet_worker.protocol.keys import PROTOCOL
from jobnet_worker.protocol.messages import WITHDRAWN, Beat, Directive, Result
from jobnet_worker.protocol.worker_side import WorkerSide

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
RESEND_SECONDS = 2
OVERDUE_SECONDS = 15
"""A pool process that has not stopped its job this long after being told to is stuck, and is killed."""

NODE_RESTARTED = "unknown", "Its worker died while it ran."
PROCESS_DIED = "error", "The pool process that ran it was killed."


class Heartbeat:
    def __init__(
        self,
        name: str,
        flags: dict[str, object],
        journal: Journal,
        shared: SharedState,
        link: WorkerSide,
        now: Callable[[], float],
    ) -> None:
        self._name, self._flags, self._now = name, flags, now
        self._journal, self._shared, self._link = journal, shared, link
        self._serial = 0
        self._started: dict[str, int | None] = {}
        self._look_at: dict[str, float] = {}
        self._told_to_stop: dict[str, float] = {}
        self._leaders_protocol = PROTOCOL
        self.ready = False
        """Whether the node has all that it needs to take work."""
        self.trusted: list[str] | None = None
        self.has_processes: Callable[[int], bool] = lambda pid: False
        """Whether the jobs of that slot may be alive."""
        self.has_leader = False
        self.busy = True
        """Whether any job may still be running; exact once the worker is stopping."""
        for attempt in journal.attempts():
            journal.inspect(attempt, NODE_RESTARTED, self.has_processes)
            self._look_at[attempt] = 0

    @property
    def takes_work(self) -> bool:
        return self.ready and self._leaders_protocol == PROTOCOL

    @property
    def holds_anything(self) -> bool:
        return bool(self._look_at)

    def beat(self, last: bool = False) -> None:
        now = self._now()
        # Read before the entries are listed: a slot makes its entry before it reads this.
        stopping = self._shared.stopping
        results = self._survey(now, stopping)
        state: Literal["up", "stalled", "stopping", "gone"]
        state = "gone" if last else "stopping" if stopping else "up" if self.takes_work else "stalled"
        self._serial += 1
        held = {attempt: self._started.get(attempt) for attempt in self._look_at}
        beat = Beat(
            self._name, self._journal.incarnation, self._serial, state, self._flags, held, PROTOCOL, self.trusted
        )
        protocol = self._link.beat(beat)
        self._shared.heard_at(now)
        self.has_leader = protocol is not None
        if protocol is not None and protocol != self._leaders_protocol:
            self._meet_leader(protocol)
        if results and (self.has_leader or last):
            self._link.report(*results)

    def _meet_leader(self, protocol: int) -> None:
        self._leaders_protocol = protocol
        if protocol == PROTOCOL:
            log.info("The scheduler now speaks this worker's protocol.")
        else:
            older = "the schedulers" if protocol < PROTOCOL else "this worker"
            sentence = "The scheduler speaks protocol %d and this worker %d, so it takes no work. Upgrade %s."
            log.error(sentence, protocol, PROTOCOL, older)

    def _survey(self, now: float, stopping: bool) -> list[str]:
        """List the entries, and return the results that are due to be sent again. Most are dropped before that."""
        self._look_at = {
            attempt: self._look_at.get(attempt, now + RESEND_SECONDS) for attempt in self._journal.attempts()
        }
        self._started = {attempt: at for attempt, at in self._started.items() if attempt in self._look_at}
        self._told_to_stop = {attempt: at for attempt, at in self._told_to_stop.items() if attempt in self._look_at}
        results, busy = [], False
        for attempt, look_at in list(self._look_at.items()):
            if look_at > now and not stopping:
                continue
            entry = self._journal.inspect(attempt, PROCESS_DIED, self.has_processes)
            if entry is None:
                del self._look_at[attempt]
                continue
            self._started[attempt] = entry.started_at
            busy |= entry.in_use
            if entry.in_use:
                self._kill_if_stuck(entry, now)
            elif entry.result and (look_at <= now or not self.has_leader):
                self._look_at[attempt] = now + RESEND_SECONDS
                results.append(entry.result)
        self.busy = busy or not stopping
        return results

    def _kill_if_stuck(self, entry: Entry, now: float) -> None:
        if entry.pid and now - self._told_to_stop.get(entry.attempt, now) > OVERDUE_SECONDS:
            log.warning("Killing pool process %d, which did not stop its job.", entry.pid)
            del self._told_to_stop[entry.attempt]
            with suppress(ProcessLookupError):
                os.kill(entry.pid, signal.SIGKILL)

    def obey(self, directive: Directive) -> None:
        self._shared.cap = directive.cap
        for attempt in directive.drop:
            if self._journal.drop(attempt):
                self._look_at.pop(attempt, None)
            else:
                self.stop(attempt)
        for attempt in directive.stop:
            if result := self.stop(attempt):
                self._link.report(result)
        for attempt in directive.recall:
            if result := self._journal.forestall(Result(attempt, WITHDRAWN, clock(), output_bytes=0)):
                self._link.report(result)

    def stop(self, attempt: str) -> str | None:
        self._told_to_stop.setdefault(attempt, self._now())
        return self._journal.stop(attempt)
