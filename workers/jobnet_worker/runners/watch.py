"""Watching one running attempt: its output and progress, its timeouts, a cancellation, and the worker being cut off."""

import math
import os
import select
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import redis

from jobnet_worker.journal import clock, clock_at
from jobnet_worker.protocol.messages import Order
from jobnet_worker.runners import load_stamp, progress_file
from jobnet_worker.runners.capture import Capture
from jobnet_worker.runners.group import Group
from jobnet_worker.runners.kill_timer import KillTimer
from jobnet_worker.slot_link import SlotLink

FIRST_TICK_SECONDS = 0.05
LONGEST_TICK_SECONDS = 0.25
LOADING_TICK_SECONDS = 0.05
"""Until a job's load is reported, since a rate's use cannot end before that."""
REACH = 50_000
"""The microseconds that a job's code is given to reach the service that it calls. A rate counts from their end."""
SHOW_SECONDS = 0.5
_SILENT_SECONDS = 1.5
"""After this long without a heartbeat, a job's watch does not wait for Redis."""
LINGER_SECONDS = 0.3
_CHUNK = 2**16

Wake = tuple[int, int]
"""A descriptor, and the event of `select.poll` to wait for."""


class Interrupted(Exception):
    """The attempt's processes were stopped, and are gone."""

    def __init__(self, state: str, detail: str) -> None:
        super().__init__(detail)
        self.state = state


class Watch:
    def __init__(self, order: Order, started_at: int, slot: SlotLink, kill_timer: KillTimer, forward: bool) -> None:
        self._order, self._started_at, self._slot = order, started_at, slot
        self.capture = Capture(partial(slot.forward, order) if forward else None)
        self.job_began = False
        """Set by the runner from the moment that any of the job's own code may have run."""
        self.loaded_at: int | None = None
        """When the job's own code began, if the order asks for that."""
        self._owes_load = order.reports_load
        self._began = time.monotonic()
        self._tick_at = self._show_at = self._began + FIRST_TICK_SECONDS
        self._shown: tuple[int, tuple[float, float | None] | None] | None = None
        self.progress_file: int | None = None
        self._progress: progress_file.Progress | None = None
        self._active_at = self._began
        """When it last printed anything, or told of its progress."""
        self._output_open = True
        self._kill_timer = kill_timer
        self._put_off_kill()

    def _put_off_kill(self) -> None:
        """Of the lease, TERM is due at 80% and KILL at 90%. This is for when neither could be sent."""
        self._kill_timer.set(0.95 * self._order.lease / 1e6 - self._slot.silence)

    def follow_another_group(self) -> None:
        self._output_open = True

    def note_load(self) -> None:
        if self._order.reports_load:
            self.loaded_at = clock()

    def load_by(self, ended_at: int) -> int | None:
        """The time to give in its result."""
        return self.loaded_at and min(ended_at, self.loaded_at + REACH)

    def look_for_load(self) -> None:
        """In the file of a Python process."""
        if self.progress_file is not None and self.loaded_at is None:
            stamp = load_stamp.read(self.progress_file, self._order.attempt)
            self.loaded_at = stamp and clock_at(stamp)

    def time_out_from(self, monotonic: float) -> None:
        self._began = monotonic

    def wait(self, group: Group, seconds: float) -> None:
        """Let time pass that does not count towards the timeout."""
        self._began += seconds
        over_at = time.monotonic() + seconds
        self.until(group, lambda: time.monotonic() >= over_at, wake_at=over_at)

    def until(self, group: Group, done: Callable[[], bool], wake_at: float = math.inf) -> None:
        """Collect output until `done`, which is asked after each piece of output, at `wake_at`, and at each tick."""
        pause = 0.0002
        while not done():
            if self._output_open:
                self.look(group, None, wake_at)
            else:
                # The process is nearly always exiting, so look again soon.
                pause = min(pause * 2, LONGEST_TICK_SECONDS)
                self.look(group, None, min(wake_at, time.monotonic() + pause))

    def look(self, group: Group, wake_on: Wake | None, wake_at: float = math.inf) -> None:
        """Make the checks that are due. Then wait for output, `wake_on`, `wake_at` or a tick, whichever is first."""
        now = time.monotonic()
        if now >= self._tick_at:
            self._tick_at = now + self._next_tick(now)
            self._check(group, now)
            self._show(now)
            if self._owes_load:
                self._report_load(now)
        self._collect(group, max(0, min(self._tick_at, wake_at) - now), wake_on)

    def _report_load(self, now: float) -> None:
        self.look_for_load()
        if self.loaded_at is None or (at := self.loaded_at + REACH) > clock():
            self._tick_at = min(self._tick_at, now + LOADING_TICK_SECONDS)
        else:
            self._owes_load = False
            self._slot.report_load(self._order.attempt, at, self._slot.silence <= _SILENT_SECONDS)

    def _next_tick(self, now: float) -> float:
        """Seldom, since many idle slots that wake often slow the busy ones; but on time for a timeout or the lease."""
        order = self._order
        left = LONGEST_TICK_SECONDS if order.timeout is None else self._began + order.timeout / 1e6 - now
        return max(0.001, min(LONGEST_TICK_SECONDS, left, order.lease / 1e6 / 40))

    def _collect(self, group: Group, wait: float, wake_on: Wake | None) -> None:
        poll = select.poll()
        if self._output_open:
            poll.register(group.output, select.POLLIN)
        if wake_on:
            poll.register(*wake_on)
        for descriptor, _ in poll.poll(wait * 1000):
            if descriptor == group.output:
                self._read(group)

    def _read(self, group: Group) -> bool:
        try:
            data = os.read(group.output, _CHUNK)
        except BlockingIOError:
            return False
        self._output_open, self._active_at = bool(data), time.monotonic()
        self.capture.add(data)
        return bool(data)

    def linger(self, group: Group) -> None:
        """Give a process that the job left behind, such as a `tee` on its output, a moment to finish."""
        deadline = time.monotonic() + LINGER_SECONDS
        while self._output_open and (wait := deadline - time.monotonic()) > 0:
            self._collect(group, wait, None)

    def drain(self, group: Group) -> None:
        """Take what is in the pipe, without waiting for a background process that may keep it open or full."""
        for _ in range(32):
            if not self._read(group):
                break

    def _check(self, group: Group, now: float) -> None:
        order = self._order
        self._put_off_kill()
        if self.progress_file is not None:
            before, self._progress = self._progress, progress_file.read(self.progress_file, order.attempt)
            self._active_at = self._active_at if self._progress == before else now
        if self._slot.cut_off(order.lease):
            cause = Interrupted("unknown", "Its worker was cut off from Redis, and stopped it.")
        elif self._slot.is_stopped(order.attempt):
            cause = Interrupted("cancelled", "It was cancelled.")
        elif order.timeout is not None and now - self._began >= order.timeout / 1e6:
            cause = Interrupted("error", f"It ran past its timeout of {order.timeout / 1e6:g}s.")
        elif order.idle_timeout is not None and now - max(self._began, self._active_at) >= order.idle_timeout / 1e6:
            cause = Interrupted(
                "error", f"It gave no output or progress for its idle_timeout of {order.idle_timeout / 1e6:g}s."
            )
        else:
            return
        self.end(group, order.grace / 1e6, lambda: not self._output_open and group.exited)
        raise cause

    def end(self, group: Group, seconds: float, done: Callable[[], bool]) -> None:
        """TERM, and KILL once it is `done`, after these seconds, or when the node's lease leaves no more time."""
        group.terminate()
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline and self._slot.silence < 0.9 * self._order.lease / 1e6:
            self._collect(group, 0.01, None)
            self._put_off_kill()
        group.kill()
        self.drain(group)

    def _show(self, now: float) -> None:
        """A job that ends within a tick is reported once, with its result."""
        progress = self._progress[:2] if self._progress else None
        if now < self._show_at or self._slot.silence > _SILENT_SECONDS or self._shown == (self.capture.total, progress):
            return
        self._show_at = now + SHOW_SECONDS
        with suppress(redis.RedisError):
            if self._shown is None:
                self._slot.report_start(self._order.attempt, self._started_at)
            if self.capture.total or progress:
                self._slot.show_output(self._order.attempt, self.capture.text(), self.capture.total, progress)
            self._shown = self.capture.total, progress
