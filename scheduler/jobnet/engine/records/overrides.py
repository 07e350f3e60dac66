"""What operators have changed about one business date, or one stretch of time, with no edit of a definition.

Clients store these. `overriding` is what the engine does with them, and `override_edits` how they are given.
"""

import heapq
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import count
from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet.engine.records.cursors import Gap
from jobnet.engine.records.people import Involved
from jobnet.engine.records.runs import JobnetKey
from jobnet.timing.instants import Instant, format_time


class Effect(StrEnum):
    SKIP = auto()
    MOVE = auto()
    HOLD = auto()
    BYPASS = auto()


class Identity(NamedTuple):
    """Of a firing on the clock."""

    at: Instant
    key: str
    """Its trigger's."""

    @property
    def trigger(self) -> str:
        return self.key.rpartition("/")[2]


@dataclass(slots=True, eq=False)
class Override:
    """One effect on the firings of a date, or on those of them that `trigger` and `at` select."""

    id: str
    """Later ones sort later."""
    tenant: str
    jobnet: str
    business_date: str
    effect: Effect
    trigger: str | None
    at: Instant | None
    who: str
    given_at: Instant
    comment: str | None = None
    job: str | None = None
    lock: str = ""
    """The lock value whose date a skip waives. With none it waives that of every value."""
    to: Instant | None = None
    firings: tuple[Identity, ...] = ()
    """The one firing that a move takes from its cursor is the last. Any before it are what it was before a retiming.

    A move has none if it delays the runs that events make.
    """
    due_at: Instant | None = None
    """When the engine has yet to act on it: to make a moved firing, or to waive a skipped date."""
    made: bool = False
    """The moved firing has its run."""
    cleared: bool = False
    """A move outlives `--clear` where it alone keeps its firing from being made twice, or not at all."""
    involved: Involved | None = None
    until: Instant | None = None
    """When its trigger or jobnet was removed. It has no say about later firings, which are those of a namesake."""

    @property
    def jobnet_key(self) -> JobnetKey:
        return self.tenant, self.jobnet

    def selects(self, trigger: str | None, at: Instant) -> bool:
        return self.trigger in (None, trigger) and self.at in (None, at) and (self.until is None or at < self.until)

    def takes(self, trigger: str | None, at: Instant) -> bool:
        return any(each.at == at and each.trigger == trigger for each in self.firings)

    @property
    def triggers(self) -> set[str | None]:
        """The triggers whose firings it may change. None stands for all."""
        return {self.trigger, *(each.trigger for each in self.firings)}


class DateOverrides:
    """The overrides of one date of a jobnet, oldest first. There may be one for each of many run-time schedules."""

    def __init__(self, overrides: Iterable[Override] = ()) -> None:
        self._by_trigger: dict[str | None, dict[str, Override]] = {}
        for each in overrides:
            self.add(each)

    def add(self, override: Override) -> None:
        for trigger in override.triggers:
            self._by_trigger.setdefault(trigger, {})[override.id] = override

    def discard(self, override: Override) -> None:
        for trigger in override.triggers:
            self._by_trigger.get(trigger, {}).pop(override.id, None)

    def of(self, trigger: str | None) -> list[Override]:
        """Returns the overrides that may have a say about that trigger's firings, or with None about a submission."""
        if not self._by_trigger:
            return []
        found = self._by_trigger.get(None, {}) | self._by_trigger.get(trigger, {})
        return [found[key] for key in sorted(found)]

    def __iter__(self) -> Iterator[Override]:
        found = {key: each for some in self._by_trigger.values() for key, each in some.items()}
        return map(found.__getitem__, sorted(found))


class DueOverrides:
    """Each tenant's overrides that have a `due_at`, in its order. One leaves when its `due_at` is taken away."""

    def __init__(self) -> None:
        self._heaps: dict[str, list[tuple[Instant, str, int, Override]]] = {}
        self._ties = count()

    def add(self, override: Override) -> None:
        if override.due_at is not None:
            entry = override.due_at, override.id, next(self._ties), override
            heapq.heappush(self._heaps.setdefault(override.tenant, []), entry)

    def first(self, tenant: str) -> Override | None:
        heap = self._heaps.get(tenant)
        while heap and heap[0][-1].due_at != heap[0][0]:
            heapq.heappop(heap)
        if not heap:
            self._heaps.pop(tenant, None)
        return heap[0][-1] if heap else None

    def firsts(self) -> list[Override]:
        """Returns each tenant's first."""
        return list(filter(None, map(self.first, list(self._heaps))))


def skip_of(overrides: Iterable[Override], trigger: str | None, at: Instant) -> Override | None:
    return next((each for each in overrides if each.effect == Effect.SKIP and each.selects(trigger, at)), None)


def move_of(overrides: Iterable[Override], trigger: str | None, at: Instant) -> Override | None:
    return next((each for each in overrides if each.takes(trigger, at)), None)


@dataclass(slots=True, eq=False)
class Window:
    """A maintenance window of a tenant, a jobnet or a trigger. Unlike a plain pause, it changes no cursor."""

    id: str
    tenant: str
    jobnet: str | None
    trigger: str | None
    begins: Instant
    ends: Instant | None
    catch_up: bool
    """Its firings are made, and wait for its end."""
    who: str
    given_at: Instant
    comment: str | None = None

    @property
    def gap(self) -> Gap:
        return Gap(self.begins, self.ends)

    def holds(self, first: Instant, last: Instant) -> bool:
        """Any instant from `first` to `last`."""
        return self.begins <= last and (self.ends is None or first < self.ends)

    def describe(self, zone: ZoneInfo) -> str:
        until = "it is resumed" if self.ends is None else format_time(self.ends, zone)
        paused = self.jobnet or f"tenant {self.tenant}"
        return f"{self.who} has paused {paused} until {until}{f' ({self.comment})' if self.comment else ''}."


def pausing(windows: Iterable[Window], trigger: str) -> list[Gap]:
    """The stretches in which they let that trigger make no firing."""
    return [each.gap for each in windows if not each.catch_up and each.trigger in (None, trigger)]
