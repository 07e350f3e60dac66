"""How far a trigger has got."""

from dataclasses import dataclass
from typing import NamedTuple

from jobnet.definitions.compiled import Definition, Trigger
from jobnet.definitions.compiler import compile_schedule
from jobnet.engine.records.people import Involved
from jobnet.timing.instants import Instant


class Gap(NamedTuple):
    """A stretch of time in which a trigger makes no firing."""

    start: Instant
    end: Instant | None


@dataclass(slots=True, eq=False)
class Cursor:
    """How far a trigger has got. Retiming retires the record and makes a new one."""

    id: int
    tenant: str
    jobnet: str
    key: str
    timing: str
    version: int
    since: Instant
    next_at: Instant | None = None
    due_at: Instant | None = None
    """`next_at` plus jitter; None while paused, over, broken, or waiting for a run or an event."""
    last_at: Instant | None = None
    """The time of its last firing on the clock, or when its latest file was written."""
    count: int = 0
    pauses: int = 0
    retired: bool = False
    error: str | None = None
    gaps: tuple[Gap, ...] = ()
    """The pauses that it has yet to get past."""
    awaits_run: bool = False
    """An `every` trigger's last run has yet to start."""
    misses: int = 0
    """How many firings in a row were missed, up to those that are kept apart."""
    tally: str | None = None
    """The run that stands for the rest of them."""
    schedule: str | None = None
    """For a run-time schedule, which is in no definition: its keys, as JSON."""
    lock: str | None = None
    """The lock value of a run-time schedule's runs, by which it is found."""
    files_since: Instant | None = None
    """In place of `since`, from when files count. A trigger that is retimed goes on with those that it awaited."""
    jitter_from: str | None = None
    """The names that it had before a rename, which go on deciding its jitter."""
    involved: Involved | None = None
    """Those who have set this run-time schedule."""

    def trigger_in(self, definition: Definition) -> Trigger:
        if self.schedule:
            return compile_schedule(self.key, self.schedule, definition.own.day.starts)
        return definition.triggers[self.key]


class FormerSchedule(NamedTuple):
    """A run-time schedule as it was until it was retimed or deleted."""

    id: int
    tenant: str
    jobnet: str
    key: str
    lock: str | None
    schedule: str
    since: Instant
    until: Instant
