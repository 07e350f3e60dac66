"""The `wait_for` jobs that are waiting, by what they await."""

from collections import Counter
from collections.abc import Mapping

from jobnet.definitions.compiled import Condition, Watch
from jobnet.engine.memory.active import Active
from jobnet.engine.records import JobnetKey
from jobnet.engine.timetable.cursors import topic_of

Waiter = tuple[Active, str, int]
"""A run, its job's name, and the position of one of that job's events."""


class Waiters:
    def __init__(self) -> None:
        self._by_topic: dict[str, dict[str, dict[Waiter, None]]] = {}
        self.if_due: Counter[tuple[str, str]] = Counter()
        """By tenant and topic, how many of the jobs have `if_due`."""
        self.of_jobs: dict[JobnetKey, Counter[str]] = {}
        """For each jobnet, how many await each of its jobs."""
        self.by_watch: dict[Watch, dict[Waiter, Condition]] = {}
        self.revision = 0
        """Raised when those who await files change."""

    def of_tenant(self, tenant: str) -> Mapping[str, Mapping[Waiter, None]]:
        """The jobs that await a signal or a jobnet, by topic."""
        return self._by_topic.get(tenant, {})

    def add(self, waiter: Waiter, condition: Condition) -> None:
        if condition.kind == "file":
            self.by_watch.setdefault(condition.watch, {})[waiter] = condition
            self.revision += 1
            return
        tenant, topic = key = waiter[0].run.tenant, topic_of(condition)
        self._by_topic.setdefault(tenant, {}).setdefault(topic, {})[waiter] = None
        if condition.if_due:
            self.if_due[key] += 1
        if condition.job:
            self.of_jobs.setdefault((tenant, condition.subject), Counter())[condition.job] += 1

    def remove(self, waiter: Waiter, condition: Condition) -> None:
        if condition.kind == "file":
            self.revision += 1
            del self.by_watch[condition.watch][waiter]
            if not self.by_watch[condition.watch]:
                del self.by_watch[condition.watch]
            return
        tenant, topic = key = waiter[0].run.tenant, topic_of(condition)
        del self._by_topic[tenant][topic][waiter]
        if not self._by_topic[tenant][topic]:
            del self._by_topic[tenant][topic]
        if condition.if_due and (left := self.if_due.pop(key) - 1):
            self.if_due[key] = left
        if condition.job:
            jobs = self.of_jobs[tenant, condition.subject]
            if left := jobs.pop(condition.job) - 1:
                jobs[condition.job] = left
            elif not jobs:
                del self.of_jobs[tenant, condition.subject]
