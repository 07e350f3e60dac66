"""The worker's standing talk with the leader: what it holds, results not yet acknowledged, and directives."""

import logging
import os
import signal
from collections.abc import Callable
from contextlib import suppress

from jobnet_worker.journal import Entry, Journal, clock
from jobnet_worker.node import SharedState
from jobnet_worker.protocol.keys import PROTOCOL
from jobnet_worker.protocol.messages import WITHDRAWN, Beat, Directive, Result, encode
from jobnet_worker.protocol.worker_side import WorkerSide
from jobnet_worker.runners.outcome import NodeUnfit

log = logging.getLogger(__name__)

BEAT_SECONDS = 0.5
RESEND_SECONDS = 2
PROBE_SECONDS = 5
"""How often a node that seems fit tries its state folder."""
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
        self._loaded: dict[str, int] = {}
        self._look_at: dict[str, float] = {}
        self._ended: set[str] = set()
        self._told_to_stop: dict[str, float] = {}
        self._unwritten: dict[str, str] = {}
        """Results of attempts that never began, for which the journal had no room. The node is unfit meanwhile."""
        self._probe_at = 0.0
        self.probe_runners: Callable[[], None] = lambda: None
        """Raises NodeUnfit. It is asked only after a failure, since a node's jobs may need less than it tries."""
        self.problem: str | None = None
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
        return bool(self._look_at or self._unwritten)

    def beat(self, last: bool = False) -> None:
        now = self._now()
        # Read before the entries are listed: a slot makes its entry before it reads this.
        stopping = self._shared.stopping
        self._probe(now)
        results = [*self._survey(now, stopping), *self._unwritten.values()]
        working = "unfit" if self.problem else "up" if self.takes_work else "stalled"
        state = "gone" if last else "stopping" if stopping else working
        self._serial += 1
        held = {attempt: self._started.get(attempt) for attempt in (*self._look_at, *self._unwritten)}
        about = self._name, self._journal.incarnation, self._serial, state, self._flags, held, PROTOCOL, self.trusted
        running = len(self._look_at) - len(self._ended)
        beat = Beat(*about, self._now(), clock(), self.problem, running, *self._journal.witness.read())
        beat.loaded = self._loaded
        protocol = self._link.beat(beat, self._shared.mark)
        self._shared.heard_at(now)
        self.has_leader = protocol is not None
        if protocol is not None and protocol != self._leaders_protocol:
            self._meet_leader(protocol)
        if results and (self.has_leader or last):
            self._link.report(*results)

    def _probe(self, now: float) -> None:
        shared, before = self._shared, self.problem
        if now < self._probe_at and not shared.unfit:
            return
        self._probe_at = now + PROBE_SECONDS
        try:
            self._journal.probe()
            if shared.unfit:
                self.probe_runners()
        except NodeUnfit as cause:
            shared.unfit, self.problem = True, str(cause)
        else:
            if not self._unwritten:
                shared.unfit, self.problem = False, None
        if self.problem != before and self.problem:
            log.error("Node %s takes no work. %s", self._name, self.problem)
        elif self.problem != before:
            log.info("Node %s can start jobs again.", self._name)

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
        self._loaded = {attempt: at for attempt, at in self._loaded.items() if attempt in self._look_at}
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
            if entry.loaded_at:
                self._loaded[attempt] = entry.loaded_at
            busy |= entry.in_use
            if not entry.in_use:
                self._ended.add(attempt)
            if entry.in_use:
                self._kill_if_stuck(entry, now)
            elif entry.result and (look_at <= now or not self.has_leader):
                self._look_at[attempt] = now + RESEND_SECONDS
                results.append(entry.result)
        self._ended &= self._look_at.keys()
        self.busy = busy or not stopping
        return results

    def _kill_if_stuck(self, entry: Entry, now: float) -> None:
        if entry.pid and now - self._told_to_stop.get(entry.attempt, now) > OVERDUE_SECONDS:
            log.warning("Killing pool process %d, which did not stop its job.", entry.pid)
            del self._told_to_stop[entry.attempt]
            with suppress(ProcessLookupError):
                os.kill(entry.pid, signal.SIGKILL)

    def obey(self, directive: Directive) -> None:
        if self._journal.witness.refutes(directive.gaps, directive.database):
            return  # Its stamp would replace the one that shows the loss.
        self._shared.cap = directive.cap
        # A slot that finds one of these entries gone must also find the mark.
        self._shared.mark = max(self._shared.mark, directive.mark)
        if directive.database:
            self._journal.witness.see_of(directive.database, directive.stamp)
        for attempt in directive.drop:
            self._unwritten.pop(attempt, None)
            if self._journal.drop(attempt):
                self._look_at.pop(attempt, None)
            else:
                self.stop(attempt)
        recalled = (Result(attempt, WITHDRAWN, clock(), output_bytes=0) for attempt in directive.recall)
        if results := list(filter(None, (*map(self.stop, directive.stop), *map(self._forestall, recalled)))):
            self._link.report(*results)

    def stop(self, attempt: str) -> str | None:
        """Have the attempt stopped. If it has not begun, it never will, and its encoded result is returned."""
        self._told_to_stop.setdefault(attempt, self._now())
        result = self._forestall(Result(attempt, "cancelled", clock(), detail="It was cancelled before it started."))
        if result is None:
            self._journal.interrupt(attempt)
        return result

    def _forestall(self, result: Result) -> str | None:
        if result.attempt not in self._unwritten:
            try:
                return self._journal.forestall(result)
            except OSError as error:
                # The flag is set before the look for an entry, and a slot makes its entry before it reads the flag.
                self._shared.unfit, self.problem = True, self.problem or str(self._journal.cannot_write(error))
                if self._journal.has(result.attempt):
                    return None
        return self._unwritten.setdefault(result.attempt, encode(result))
