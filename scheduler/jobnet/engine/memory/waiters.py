"""The `wait_for` jobs that are waiting, by what they await."""

from collections.abc import Mapping

from jobnet.definitions.compiled import Condition, Watch
from jobnet.engine.memory.active import Active

Waiter = tuple[Active, str]
"""A run, and its job's name."""


class Waiters:
    def __init__(self) -> None:
        self._by_topic: dict[tuple[str, str], dict[Waiter, None]] = {}
        self.by_watch: dict[Watch, dict[Waiter, Condition]] = {}
        self.revision = 0
        """Raised when those who await files change."""

    def of_topic(self, tenant: str, topic: str) -> Mapping[Waiter, None]:
        return self._by_topic.get((tenant, topic), {})

    def add(self, waiter: Waiter, condition: Condition) -> None:
        if condition.kind == "file":
            self.by_watch.setdefault(condition.watch, {})[waiter] = condition
            self.revision += 1
        else:
            self._by_topic.setdefault(_topic(waiter, condition), {})[waiter] = None

    def remove(self, waiter: Waiter, condition: Condition) -> None:
        if condition.kind == "file":
            self.revision += 1
            del self.by_watch[condition.watch][waiter]
            if not self.by_watch[condition.watch]:
                del self.by_watch[condition.watch]
        else:
            topic = _topic(waiter, condition)
            del self._by_topic[topic][waiter]
            if not self._by_topic[topic]:
                del self._by_topic[topic]


def _topic(waiter: Waiter, condition: Condition) -> tuple[str, str]:
    return waiter[0].run.tenant, f"{condition.kind}:{condition.subject}"
