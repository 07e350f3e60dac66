"""What one pass of the leader may cost, whatever the workload."""

from typing import NamedTuple

from jobnet.engine.messages import BYTES_IN_A_ROW


class Cost(NamedTuple):
    queries: int
    rows: int
    bytes: int
    """To and from Redis."""


def most(step_size, jobs, largest):
    """`jobs` is the most that one run has, and `largest` the bytes of the largest result or order."""
    return Cost(
        40 + 2 * step_size, 20 + 10 * step_size + 2 * jobs, 8 * step_size * BYTES_IN_A_ROW + 2 * largest + 2**14
    )


class Meter:
    """Takes the leader's passes, and fails on one that costs more than `bound`."""

    def __init__(self, redis, bound):
        self._redis, self._bound, self.worst = redis, bound, Cost(0, 0, 0)

    def take_pass(self, leader, link, wakes=frozenset(), only_if_needed=False):
        facts, before = leader._store.facts, self._redis.bytes
        reports, woken = link.receive(0, leader.reports_wanted)
        if only_if_needed and not (reports or woken or min(leader.idle_for()) <= 0):
            return False
        queries = facts.queries
        changes = leader.run_pass(reports, woken | wakes)
        stored = changes.runs, changes.jobs, changes.triggers, changes.overrides, changes.blockers, changes.dates
        cost = Cost(facts.queries - queries, sum(map(len, stored)), self._redis.bytes - before)
        self.worst = Cost(*map(max, self.worst, cost))
        assert not self._bound or all(map(int.__le__, cost, self._bound)), f"a pass took {cost}, over {self._bound}"
        return True
