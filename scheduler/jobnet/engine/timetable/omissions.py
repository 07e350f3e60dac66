"""Why one of a trigger's times has no run. `timing.reasons` tells why a time is not one of them at all."""

from dataclasses import dataclass

from jobnet.engine.records import Gap, Override
from jobnet.timing.instants import Instant


@dataclass(frozen=True, slots=True)
class NotApplied:
    since: Instant


@dataclass(frozen=True, slots=True)
class Paused:
    gap: Gap


@dataclass(frozen=True, slots=True)
class SetAside:
    error: str


@dataclass(frozen=True, slots=True)
class CountUsed:
    count: int


@dataclass(frozen=True, slots=True)
class PassedOver:
    """An earlier run had yet to start (`every`) or to end (`since_success`)."""


@dataclass(frozen=True, slots=True)
class RecentSuccess:
    counted_from: Instant
    due: Instant


@dataclass(frozen=True, slots=True)
class AfterAnotherRun:
    """A `since_success` trigger fires before this time, and the rest depends on how that run ends."""

    at: Instant


@dataclass(frozen=True, slots=True)
class Pruned:
    pass


@dataclass(frozen=True, slots=True)
class Overridden:
    """An operator has skipped it, or moved it to another time."""

    override: Override


Omission = (
    Overridden | NotApplied | Paused | SetAside | CountUsed | PassedOver | RecentSuccess | AfterAnotherRun | Pruned
)
