"""The worker's standing talk with the leader: what it holds, results not yet acknowledged, and directives."""

import logging
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from jobnet_worker.journal import Journal, Note
from jobnet_worker.node import SharedState
from jobnet_worker.protocol.messages import Beat, Directive
from jobnet_worker.protocol.worker_side import WorkerSide

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
RESEND_SECONDS = 2
STALL_SECONDS = 10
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
        self._name, self._flags, self._journal, self._shared, self._link, self._now = (
            name,
            flags,
            journal,
            shared,
            link,
            now,
        )
        self._serial = 0
        self._started: dict[str, int | None] = {}
        self._look_at: dict[str, float] = {}
        self._told_to_stop: dict[str, float] = {}
        self._turned_at: float | None = None
        self._keeping_up_at = now()
        self.has_leader = False
        self.busy = False
        """Whether any job may still be running; exact once the worker is stopping."""
        self.watches: dict[str, str] = {}
        for attempt in journal.attempts():
            journal.inspect(attempt, NODE_RESTARTED)
            self._look_at[attempt] = 0

    def loop_turned(self) -> None:
        self._turned_at = self._now()

    def message_received(self) -> None:
        self._keeping_up_at = self._now()

    @property
    def consuming(self) -> bool:
        return self._turned_at is not None and self._now() - min(self._turned_at, self._keeping_up_at) < STALL_SECONDS

    @property
    def holds_anything(self) -> bool:
        return bool(self._look_at)

    def beat(self, last: bool = False) -> None:
        now = self._now()
        # Read before the notes are listed: a pool process writes its note before it reads this.
        stopping = self._shared.stopping
        results = self._survey(now, stopping)
        state: Literal["up", "stalled", "stopping", "gone"]
        state = "gone" if last else "stopping" if stopping else "up" if self.consuming else "stalled"
        self._serial += 1
        held = {attempt: self._started.get(attempt) for attempt in self._look_at}
        answer = self._link.beat(Beat(self._name, self._journal.incarnation, self._serial, state, self._flags, held))
        self._shared.heard_at(now)
        self.has_leader = answer.has_leader
        if not answer.backlog:
            self._keeping_up_at = now
        if results and (answer.has_leader or last):
            self._link.report(*results)

    def _survey(self, now: float, stopping: bool) -> list[str]:
        """List the notes, and return the results that are due to be sent again. Most are dropped before that."""
        self._look_at = {
            attempt: self._look_at.get(attempt, now + RESEND_SECONDS) for attempt in self._journal.attempts()
        }
        self._started = {attempt: at for attempt, at in self._started.items() if attempt in self._look_at}
        self._told_to_stop = {attempt: at for attempt, at in self._told_to_stop.items() if attempt in self._look_at}
        results, busy = [], False
        for attempt, look_at in list(self._look_at.items()):
            if look_at > now and not stopping:
                continue
            note = self._journal.inspect(attempt, PROCESS_DIED)
            if note is None:
                del self._look_at[attempt]
                continue
            self._started[attempt] = note.started_at
            busy |= note.in_use
            if note.in_use:
                self._kill_if_stuck(note, now)
            elif note.result and (look_at <= now or not self.has_leader):
                self._look_at[attempt] = now + RESEND_SECONDS
                results.append(note.result)
        self.busy = busy or not stopping
        return results

    def _kill_if_stuck(self, note: Note, now: float) -> None:
        if note.pid and now - self._told_to_stop.get(note.attempt, now) > OVERDUE_SECONDS:
            log.warning("Killing pool process %d, which did not stop its job.", note.pid)
            del self._told_to_stop[note.attempt]
            with suppress(ProcessLookupError):
                os.kill(note.pid, signal.SIGKILL)

    def obey(self, directive: Directive) -> None:
        self._shared.cap, self.watches = directive.cap, directive.watches
        for attempt in directive.drop:
            if self._journal.drop(attempt):
                self._look_at.pop(attempt, None)
            else:
                self.stop(attempt)
        for attempt in directive.stop:
            if result := self.stop(attempt):
                self._link.report(result)

    def stop(self, attempt: str) -> str | None:
        self._told_to_stop.setdefault(attempt, self._now())
        return self._journal.stop(attempt)
