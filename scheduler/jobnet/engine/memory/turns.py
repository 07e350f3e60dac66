"""Which queue is served next when slots are short: the tenant with the lowest share, then its own first in line.

Whatever gives way, as backfills do, comes after the other work of every tenant.
"""

import heapq
from collections.abc import Callable, Iterable
from itertools import count
from typing import Any, Generic, TypeVar

from jobnet.engine.memory.active import Needs
from jobnet.engine.memory.capacity import Hosts, Share

Q = TypeVar("Q", Hosts, Needs)
Head = tuple[bool, *tuple[Any, ...]]
"""What a queue's first in line is ordered by, beginning with whether it gives way."""


class Turns(Generic[Q]):
    """Shares and heads may change while it is in use: a turn that is out of date is simply taken again."""

    def __init__(self, share: Callable[[str], Share], head: Callable[[Q], Head | None]) -> None:
        self._share = share
        self._head: Callable[[Q], Head | None] = head
        self._queues: dict[str, list[tuple[Head, int, Q]]] = {}
        self._turns: dict[str, tuple[bool, Share]] = {}
        self._tenants: list[tuple[bool, Share]] = []
        self._ties = count()

    def add(self, queues: Iterable[Q]) -> None:
        for queue in queues:
            if head := self._head(queue):
                tenant = queue.tenant
                heapq.heappush(self._queues.setdefault(tenant, []), (head, next(self._ties), queue))
                if tenant not in self._turns or head[0] < self._turns[tenant][0]:
                    turn = self._turns[tenant] = head[0], self._share(tenant)
                    heapq.heappush(self._tenants, turn)

    def pop(self) -> Q | None:
        """The queue is out until it is added again."""
        while self._tenants:
            turn = self._tenants[0]
            tenant = turn[1][-1]
            if self._turns.get(tenant) != turn:
                heapq.heappop(self._tenants)
            elif (head := self._first(self._queues[tenant])) is None:
                del self._turns[tenant]
            elif len(self._tenants) == 1 or turn == (current := (head[0], self._share(tenant))):
                return heapq.heappop(self._queues[tenant])[-1]
            else:
                self._turns[tenant] = current
                heapq.heapreplace(self._tenants, current)
        return None

    def _first(self, queues: list[tuple[Head, int, Q]]) -> Head | None:
        while queues:
            was, tie, queue = queues[0]
            head = self._head(queue)
            if head == was:
                return head
            heapq.heappop(queues)
            if head:
                heapq.heappush(queues, (head, tie, queue))
        return None
