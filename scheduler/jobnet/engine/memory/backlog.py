"""What bounds a step: each of its loops has a budget, tenants take turns within it, and the rest waits for the next.

Work is counted in rows to store, with queries and the bytes of users' values as so many rows, and one more for each
item that is looked at. An item is never cut in two, and the limits on a definition bound what one can cost.
"""

import heapq
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from jobnet.engine.messages import STEP_SIZE
from jobnet.timing.instants import Instant

T = TypeVar("T")

TIMERS_SORTED_IN_A_STEP = 50_000


class Budget:
    def __init__(self, rows: Callable[[], int]) -> None:
        self.rows = rows
        self.size = STEP_SIZE
        self.spent: dict[object, int] = defaultdict(int)
        """By loop, in this step."""

    def limit(self, loop: object) -> int:
        """The count of rows at which this loop stops for the step."""
        return self.rows() + self.size - self.spent[loop]

    def stop(self, loop: object, limit: int) -> None:
        self.spent[loop] = self.size - (limit - self.rows())


class Backlog(Generic[T]):
    """Each tenant's items in order. The tenant that was served last is the last to be served again."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.by_tenant: dict[str, deque[T]] = {}

    def of(self, tenant: str) -> deque[T]:
        """For adding an item."""
        if tenant not in self.by_tenant:
            self.by_tenant[tenant] = deque()
        return self.by_tenant[tenant]

    def work_off(
        self,
        handle: Callable[[T], bool | None],
        ready: Callable[[T], bool] | None = None,
        tenants: Iterable[str] | None = None,
    ) -> None:
        """`handle` returns True for an item that needs another turn. A tenant's items wait behind one not `ready`."""
        if not self.by_tenant:
            return
        budget, turns = self._budget, deque(self.by_tenant if tenants is None else tenants)
        limit = budget.limit(self)
        while turns and budget.rows() < limit:
            tenant = turns.popleft()
            items = self.by_tenant.get(tenant)
            if not items or (ready and not ready(items[0])):
                continue
            item = items.popleft()
            if handle(item):
                items.appendleft(item)
            limit -= 1
            del self.by_tenant[tenant]
            if items:
                self.by_tenant[tenant] = items
                turns.append(tenant)
        budget.stop(self, limit)


Timer = tuple[Instant, str, str, str]
"""When, a run's id, a job's name or what to check, and the tenant. One that no longer applies is ignored."""


class Timers:
    def __init__(self, budget: Budget) -> None:
        self._heap: list[Timer] = []
        self.due: Backlog[Timer] = Backlog(budget)

    def set(self, at: Instant, tenant: str, run_id: str, subject: str) -> None:
        heapq.heappush(self._heap, (at, run_id, subject, tenant))

    def collect(self, before: Instant) -> None:
        """Move those that are due into their tenants' backlogs."""
        heap, left = self._heap, TIMERS_SORTED_IN_A_STEP
        while heap and heap[0][0] < before and left:
            timer, left = heapq.heappop(heap), left - 1
            self.due.of(timer[-1]).append(timer)

    @property
    def next_at(self) -> Instant | None:
        return self._heap[0][0] if self._heap else None
