"""Queued jobs, first in, first out among those that need the same. Each node's count of queued jobs follows them."""

import heapq

from jobnet.engine.memory.active import Active, Needs
from jobnet.engine.memory.capacity import Capacity
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant

Entry = tuple[bool, Instant, int, int, str, Active]
"""Whether it gives way, when it was queued, its run's tick, its rank, its name and its run."""


class JobQueues:
    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity
        self._heaps: dict[Needs, list[Entry]] = {}
        """A job that has left its queue is taken out once it comes first."""
        self.lengths: dict[Needs, int] = {}
        self.fresh: dict[Needs, None] = {}
        """The queues that have yet to be looked at in this step."""

    def put(self, active: Active, job: JobRun, rank: int, needs: Needs | None) -> None:
        """It keeps its turn if it changes queue. With no `needs` it stands in none, as its run can start nothing."""
        former = active.queued.get(job.name)
        active.queued[job.name] = needs
        if needs == former:
            return
        self._count(former, -1)
        self._count(needs, +1)
        if needs:
            entry = active.run.gives_way, job.at, active.tick, rank, job.name, active
            heapq.heappush(self._heaps.setdefault(needs, []), entry)
            self.fresh[needs] = None

    def remove(self, active: Active, job: JobRun) -> None:
        self._count(active.queued.pop(job.name, None), -1)

    def _count(self, needs: Needs | None, step: int) -> None:
        if needs is None:
            return
        if length := self.lengths.get(needs, 0) + step:
            self.lengths[needs] = length
        else:
            del self.lengths[needs], self._heaps[needs]
        if not needs.queueless:
            self._capacity.count_queued(needs.host or needs.agent or "", step)

    def first(self, needs: Needs) -> Entry | None:
        entries = self._heaps.get(needs)
        while entries:
            _, at, _, _, name, active = entry = entries[0]
            if active.queued.get(name) == needs and active.jobs[name].at == at:
                return entry
            heapq.heappop(entries)
        return None
