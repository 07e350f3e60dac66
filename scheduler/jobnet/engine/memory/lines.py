"""The order of work that waits for the same thing: by priority, and then first in, first out.

Of the items of one `for_each` job only the next stands in line. When that has had its turn, the one after it joins at
the back, so a wide fan-out keeps other work waiting for one item at most.
"""

import heapq
from collections.abc import Callable
from itertools import count
from typing import Any, Generic, Protocol, Self, TypeVar

from jobnet.engine.memory.active import Progress
from jobnet.timing.instants import Instant

_turns = count(1)


class Place(Protocol):
    """A tuple that is ordered by these two, after whatever goes before time."""

    @property
    def at(self) -> Instant: ...

    @property
    def turn(self) -> int: ...

    def _replace(self, *, at: Instant = ..., turn: int = ...) -> Self: ...

    def __lt__(self, other: Any, /) -> bool: ...


P = TypeVar("P", bound=Place)


def note_served(fan_out: Progress | None, now: Instant) -> None:
    """Call as one of its items leaves a line for what it waited for."""
    if fan_out:
        fan_out.served = now, next(_turns)


class _Items(Generic[P]):
    __slots__ = ("fan_out", "heap", "standing")

    def __init__(self, fan_out: Progress) -> None:
        self.fan_out = fan_out
        self.heap: list[P] = []
        self.standing: tuple[P, int, _Items[P] | None] | None = None
        """Its entry in the line."""


class Line(Generic[P]):
    """A place that is given up stays until it comes first, where `first` finds that it no longer `stands`."""

    __slots__ = ("_heap", "_items")

    def __init__(self) -> None:
        self._heap: list[tuple[P, int, _Items[P] | None]] = []
        self._items: dict[Progress, _Items[P]] = {}

    def is_longer_than(self, count: int) -> bool:
        """Places that are given up may count too."""
        return len(self._heap) + sum(len(each.heap) - 1 for each in self._items.values()) > count

    def add(self, place: P, fan_out: Progress | None) -> None:
        if fan_out is None:
            heapq.heappush(self._heap, (place, 0, None))
            return
        items = self._items.get(fan_out) or self._items.setdefault(fan_out, _Items(fan_out))
        heapq.heappush(items.heap, place)
        if items.heap[0] is place:
            self._stand(items)

    def _stand(self, items: _Items[P]) -> None:
        place, (at, turn) = items.heap[0], items.fan_out.served
        items.standing = place._replace(at=at, turn=turn) if at >= place.at else place, next(_turns), items
        heapq.heappush(self._heap, items.standing)

    def first(self, stands: Callable[[P], bool]) -> P | None:
        heap = self._heap
        while heap:
            place, _, items = entry = heap[0]
            is_current = items is None or items.standing is entry
            if is_current and stands(items.heap[0] if items else place):
                return place
            heapq.heappop(heap)
            if items and is_current:
                while items.heap and not stands(items.heap[0]):
                    heapq.heappop(items.heap)
                if items.heap:
                    self._stand(items)
                else:
                    del self._items[items.fan_out]
        return None
