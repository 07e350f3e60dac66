"""Resources that are rates: at most so many jobs start in any stretch of that length.

A job takes a *token* when it is sent, and the token comes back one period after the job has really started. A job for
which no token is in sight waits at a gate in front of the job queues, so that its run can give back its slot.
"""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from jobnet.definitions.rates import Rate, rate_of
from jobnet.engine.facts import Facts
from jobnet.engine.memory.active import Active
from jobnet.engine.messages import RateUse
from jobnet.engine.records import JobRun, Phase
from jobnet.timing.instants import Instant


class _Gate:
    """First in, first out, but the jobs of backfills give way."""

    def __init__(self) -> None:
        self._lines: tuple[deque[tuple[Active, JobRun]], ...] = deque(), deque()

    def __bool__(self) -> bool:
        return any(self._lines)

    def add(self, active: Active, job: JobRun) -> None:
        self._lines[active.run.gives_way].append((active, job))

    def take(self) -> tuple[Active, JobRun]:
        return (self._lines[0] or self._lines[1]).popleft()


@dataclass(slots=True, eq=False)
class _Tokens:
    out_until: list[Instant] = field(default_factory=list)
    sent: set[str] = field(default_factory=set)
    """Attempts that have yet to start."""
    passed: dict[JobRun, Instant] = field(default_factory=dict)
    """Jobs that have come through the gate and are queued, each until it is no longer counted on to start."""
    gate: _Gate = field(default_factory=_Gate)

    def free(self, rate: Rate, now: Instant) -> int:
        while self.out_until and self.out_until[0] <= now:
            heapq.heappop(self.out_until)
        return rate.count - len(self.out_until) - len(self.sent)


class Rates:
    def __init__(self, facts: Facts, now: Instant) -> None:
        self._facts = facts
        self._tokens: dict[tuple[str, str], _Tokens] = {}
        for use in facts.rate_uses(now):
            heapq.heappush(self._tokens.setdefault((use.tenant, use.resource), _Tokens()).out_until, use.until)

    def _of(self, tenant: str, uses: tuple[str, ...]) -> Iterator[tuple[str, Rate, _Tokens]]:
        limits = self._facts.tenant(tenant).resources
        for name in uses:
            if isinstance(limit := limits.get(name), str):
                if (tenant, name) not in self._tokens:
                    self._tokens[tenant, name] = _Tokens()
                yield name, rate_of(limit), self._tokens[tenant, name]

    def allow(self, tenant: str, uses: tuple[str, ...], now: Instant) -> bool:
        return all(tokens.free(rate, now) > 0 for _, rate, tokens in self._of(tenant, uses))

    def let_through(self, active: Active, job: JobRun, now: Instant, its_turn: _Tokens | None = None) -> bool:
        """If not, the job waits at the gate."""
        its_rates = list(self._of(active.run.tenant, active.plan.jobs[job.name].uses))
        for _, rate, tokens in its_rates:
            if tokens.free(rate, now) <= len(tokens.passed) or (tokens.gate and its_turn is None):
                tokens.gate.add(active, job)
                return False
        for _, rate, tokens in its_rates:
            tokens.passed[job] = now + rate.period
        return True

    def released(self, now: Instant) -> Iterator[tuple[Active, JobRun]]:
        """The jobs that may now come through their gates, each gate in turn."""
        gates = deque(key for key, tokens in self._tokens.items() if tokens.gate or tokens.passed)
        for key in gates:
            tokens = self._tokens[key]
            tokens.passed = {job: at for job, at in tokens.passed.items() if at > now and job.phase == Phase.QUEUED}
        while gates:
            tenant, name = key = gates.popleft()
            tokens, limit = self._tokens[key], self._facts.tenant(tenant).resources.get(name)
            if tokens.gate and (not isinstance(limit, str) or tokens.free(rate_of(limit), now) > len(tokens.passed)):
                active, job = tokens.gate.take()
                gates.append(key)
                waits = job.phase == Phase.QUEUED and job.name not in active.queued and active.open
                # No token is kept for a suspended run's job. It finds one when it is sent.
                if waits and (active.run.suspended or self.let_through(active, job, now, tokens)):
                    yield active, job

    def sent(self, tenant: str, uses: tuple[str, ...], job: JobRun) -> None:
        for _, _, tokens in self._of(tenant, uses):
            tokens.passed.pop(job, None)
            tokens.sent.add(job.attempts[-1].id)

    def settle(self, tenant: str, uses: tuple[str, ...], attempt: str, started_at: Instant | None) -> list[RateUse]:
        """The attempt has started, or never will. Returns what to store."""
        used = []
        for name in uses:
            if (tokens := self._tokens.get((tenant, name))) and attempt in tokens.sent:
                tokens.sent.remove(attempt)
                limit = self._facts.tenant(tenant).resources.get(name)
                if started_at is not None and isinstance(limit, str):
                    used.append(RateUse(started_at + rate_of(limit).period, attempt, name, tenant))
                    heapq.heappush(tokens.out_until, used[-1].until)
        return used

    def next_at(self, now: Instant) -> Instant | None:
        """When a token may next be free."""
        times: list[Instant] = []
        for key, tokens in list(self._tokens.items()):
            while tokens.out_until and tokens.out_until[0] <= now:
                heapq.heappop(tokens.out_until)
            times += tokens.out_until[:1]
            if tokens.gate and tokens.passed:
                times.append(next(iter(tokens.passed.values())))
            if not (tokens.out_until or tokens.sent or tokens.passed or tokens.gate):
                del self._tokens[key]
        return min(times, default=None)
