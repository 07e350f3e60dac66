"""The events that an `all` trigger holds until they complete a set."""

from collections import OrderedDict, deque
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from jobnet.definitions.params import Params
from jobnet.engine.records.people import Involved
from jobnet.timing.instants import Instant


class HeldEvent(NamedTuple):
    number: int
    """Its place in the order of arrival, unique within its trigger."""
    topic: str
    at: Instant
    business_date: str | None
    params: Params
    involved: Involved | None = None


class Unpaired:
    """Of one trigger. Adding or pairing an event costs the same however many are held."""

    def __init__(self, events: Iterable[HeldEvent] = ()) -> None:
        self.next_number = 0
        self._by_topic: dict[str, OrderedDict[int, HeldEvent]] = {}
        self._by_date: dict[str, dict[str | None, deque[HeldEvent]]] = {}
        for event in events:
            self.add(event)

    def add(self, event: HeldEvent) -> None:
        self.next_number = event.number + 1
        self._by_topic.setdefault(event.topic, OrderedDict())[event.number] = event
        self._by_date.setdefault(event.topic, {}).setdefault(event.business_date, deque()).append(event)

    def holds(self, topic: str) -> bool:
        return bool(self._by_topic.get(topic))

    def take_partners(self, topics: list[str], business_date: str | None) -> list[HeldEvent] | None:
        """The oldest event of each topic such that all the dated ones share a date."""
        if not all(self._by_topic.get(topic) for topic in topics):
            return None
        partners = self._of_date(topics, business_date) if business_date else self._of_any_date(topics)
        for event in partners or ():
            del self._by_topic[event.topic][event.number]
            dates = self._by_date[event.topic]
            dates[event.business_date].popleft()
            if not dates[event.business_date]:
                del dates[event.business_date]
        return partners

    def _of_date(self, topics: list[str], business_date: str | None) -> list[HeldEvent] | None:
        partners = []
        for topic in topics:
            fitting = [events[0] for day in (None, business_date) if (events := self._by_date[topic].get(day))]
            if not fitting:
                return None
            partners.append(min(fitting, key=attrgetter("number")))
        return partners

    def _of_any_date(self, topics: list[str]) -> list[HeldEvent] | None:
        oldest = [next(iter(self._by_topic[topic].values())) for topic in topics]
        if len({event.business_date for event in oldest} - {None}) <= 1:
            return oldest
        dated = [events[0] for topic in topics for day, events in self._by_date[topic].items() if day]
        sets = (self._of_date(topics, event.business_date) for event in sorted(dated, key=attrgetter("number")))
        return next(filter(None, sets), None)
