"""Queued jobs, in a line for each kind of need. Each node's count of queued jobs follows them."""

from jobnet.engine.memory.active import Active, JobPlace, Needs
from jobnet.engine.memory.capacity import Capacity
from jobnet.engine.memory.lines import Line
from jobnet.engine.records import JobRun


class JobQueues:
    def __init__(self, capacity: Capacity) -> None:
        self._capacity = capacity
        self._lines: dict[Needs, Line[JobPlace]] = {}
        self.lengths: dict[Needs, int] = {}
        self.fresh: dict[Needs, None] = {}
        """The queues that have yet to be looked at in this step."""

    def put(self, active: Active, job: JobRun, needs: Needs | None) -> None:
        """It keeps its turn if it changes queue. With no `needs` it stands in none, as its run can start nothing."""
        former = active.queued.get(job.name)
        active.queued[job.name] = needs
        if needs == former:
            return
        self._count(former, -1)
        self._count(needs, +1)
        if needs:
            line = self._lines.get(needs) or self._lines.setdefault(needs, Line())
            line.add(active.place_of(job), active.fan_out_of(job))
            self.fresh[needs] = None

    def remove(self, active: Active, job: JobRun) -> None:
        self._count(active.queued.pop(job.name, None), -1)

    def _count(self, needs: Needs | None, step: int) -> None:
        if needs is None:
            return
        if length := self.lengths.get(needs, 0) + step:
            self.lengths[needs] = length
        else:
            del self.lengths[needs], self._lines[needs]
        if not needs.queueless:
            self._capacity.count_queued(needs.host or needs.agent or "", step)

    def first(self, needs: Needs) -> JobPlace | None:
        def stands(place: JobPlace) -> bool:
            return place.active.queued.get(place.name) == needs and place.active.jobs[place.name].at == place.at

        line = self._lines.get(needs)
        return line.first(stands) if line else None
