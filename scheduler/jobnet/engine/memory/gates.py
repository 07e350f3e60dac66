"""Rates, and resources that hold for each value of a parameter. A job waits for these at a gate, before the job queues.

Its run can therefore give back its slot, and a full gate is in no other's way. A job passes only when all its gates
have room, and takes a *token* of each. It gives that back when it ends, or for a rate one period after its own code
began. Nothing here looks at a gate unless something has happened to it, since there may be one for every customer.
"""

import heapq
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple

from jobnet.definitions.rates import Resource
from jobnet.engine.facts import Facts
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.lines import Line
from jobnet.engine.messages import RateUse
from jobnet.engine.records import JobRun
from jobnet.timing.instants import Instant

GateKey = tuple[str, str, str | None]
"""Tenant, resource, and the value if it is `per` one."""


class GatePlace(NamedTuple):
    """A job's place at a gate, in the order of a `JobPlace`. It only names its run, which may therefore rest."""

    gives_way: bool
    rank: int
    at: Instant
    turn: int
    run_tick: int
    job_rank: int
    name: str
    run: str
    gate: GateKey


class Gates:
    def __init__(self, facts: Facts, now: Instant) -> None:
        self._facts = facts
        self._taken: Counter[GateKey] = Counter()
        self._tokens: dict[JobRun, Sequence[GateKey]] = {}
        """Those of jobs that have passed, until each is given back or has a time to come back."""
        self._coming_back: list[tuple[Instant, int, GateKey]] = []
        """The tokens of rates."""
        self._unsent: dict[JobRun, Instant] = {}
        """The jobs that lose their tokens if they have not been sent by then."""
        self._lapsing: list[tuple[Instant, int, JobRun]] = []
        """Those by time, among some that have been sent since."""
        self._lines: dict[GateKey, Line[GatePlace]] = {}
        self.waiting: dict[tuple[str, str], GatePlace] = {}
        """By run and job."""
        self.stirred: dict[GateKey, None] = {}
        """The gates at which the first in line may be able to pass."""
        self._ties = count()
        for use in facts.rate_uses(now):
            self._taken[key := (use.tenant, use.resource, use.value)] += 1
            heapq.heappush(self._coming_back, (use.until, next(self._ties), key))

    def _resource(self, key: GateKey) -> Resource:
        return self._facts.tenant(key[0]).resource(key[1])

    def _is_full(self, key: GateKey) -> bool:
        return self._taken[key] >= self._resource(key).most

    def let_through(self, job: JobRun, keys: Sequence[GateKey], now: Instant, has_turn: bool) -> GateKey | None:
        """Gives the job its tokens, or returns the gate that it must wait at. Unless it `has_turn`, others go first."""
        self.give_back(job)
        self.collect(now)
        for key in keys:
            if self._is_full(key) or (not has_turn and self._first(key)):
                return key
        self.hold(job, keys)
        if periods := [period for key in keys if (period := self._resource(key).period)]:
            # A job that finds no slot must not keep a rate from others for good. It asks again when it is sent.
            self._unsent[job] = until = now + min(periods)
            heapq.heappush(self._lapsing, (until, next(self._ties), job))
        return None

    def hold(self, job: JobRun, keys: Sequence[GateKey]) -> None:
        """Count its tokens, whether or not there is room."""
        if keys:
            self._tokens[job] = keys
            self._taken.update(keys)

    def sent(self, job: JobRun) -> None:
        self._keep_from_lapsing(job)

    def _keep_from_lapsing(self, job: JobRun) -> None:
        """The heap is weeded once it is half stale, or it would hold each job that has run for a whole period."""
        if self._unsent.pop(job, None) is not None and len(self._lapsing) > 2 * len(self._unsent):
            self._lapsing = sorted(each for each in self._lapsing if self._unsent.get(each[2]) == each[0])

    def give_back(self, job: JobRun) -> None:
        self._keep_from_lapsing(job)
        self._free(self._tokens.pop(job, ()))

    def _free(self, keys: Iterable[GateKey]) -> None:
        for key in keys:
            if left := self._taken.pop(key) - 1:
                self._taken[key] = left
            if key in self._lines:
                self.stirred[key] = None

    def began(self, job: JobRun, at: Instant) -> list[RateUse]:
        """Its own code has begun, by then at the latest. Returns the uses of rates to store."""
        uses, kept = [], []
        for key in self._tokens.pop(job, ()):
            if period := self._resource(key).period:
                uses.append(RateUse(at + period, job.attempts[-1].id, key[1], key[0], key[2]))
                heapq.heappush(self._coming_back, (at + period, next(self._ties), key))
            else:
                kept.append(key)
        if kept:
            self._tokens[job] = kept
        return uses

    def collect(self, now: Instant) -> None:
        while self._coming_back and self._coming_back[0][0] <= now:
            self._free([heapq.heappop(self._coming_back)[2]])
        while self._lapsing and self._lapsing[0][0] <= now:
            at, _, job = heapq.heappop(self._lapsing)
            if self._unsent.get(job) == at:
                self.give_back(job)

    @property
    def next_at(self) -> Instant | None:
        """When a job that waits may next find a token."""
        if not self.waiting:
            return None
        return min((heap[0][0] for heap in (self._coming_back, self._lapsing) if heap), default=None)

    def wait(self, active: Active, job: JobRun, key: GateKey) -> None:
        place = self.waiting[active.run.id, job.name] = GatePlace(*active.place_of(job)[:-1], active.run.id, key)
        line = self._lines.get(key) or self._lines.setdefault(key, Line())
        line.add(place, active.fan_out_of(job))

    def _stands(self, place: GatePlace) -> bool:
        return self.waiting.get((place.run, place.name)) == place

    def _first(self, key: GateKey) -> GatePlace | None:
        if key not in self._lines:
            return None
        if (place := self._lines[key].first(self._stands)) is None:
            del self._lines[key]
        return place

    def next_to_ask(self, key: GateKey) -> GatePlace | None:
        """The first in line, if the gate has room or an edit has done away with it. It must then leave that gate."""
        resource = self._resource(key)
        is_gate = (key[2] is None) == (resource.per is None) and bool(resource.period or resource.per)
        if (place := self._first(key)) is None or (is_gate and self._is_full(key)):
            return None
        return place

    def stir_all(self, tenant: str) -> None:
        self.stirred.update(dict.fromkeys(key for key in self._lines if key[0] == tenant))
