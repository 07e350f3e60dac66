"""The orders that are yet to go to Redis. Tenants take turns, and a pass sends a bounded number of bytes.

A large value goes there once, before the first order that refers to it, and stays while its run has a slot.
"""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from weakref import ref

from jobnet.engine.core import Engine
from jobnet.engine.messages import Dispatch, Poisoned
from jobnet.engine.records import Phase, Run
from jobnet.service import orders
from jobnet.service.membership import Membership
from jobnet_worker.protocol.leader_side import Effects
from jobnet_worker.protocol.messages import encode
from jobnet_worker.values import Large, dumps

LONG_ORDER = 128 * 2**10
"""Past this its bulk is stored apart: Lua copies an order several times, and Redis serves nobody meanwhile."""


@dataclass(slots=True)
class _Sent:
    """The values that Redis has for one run. The engine lets go of an item's when that has ended."""

    run: Run
    values: dict[str, ref[Large]] = field(default_factory=dict)


class Outbox:
    def __init__(self, engine: Engine, membership: Membership, clock: Callable[[], float]) -> None:
        self._engine, self._membership, self._clock = engine, membership, clock
        self.by_tenant: dict[str, OrderedDict[str, Dispatch]] = {}
        self._sent: dict[str, _Sent] = {}
        self._bulks: dict[str, Large] = {}
        """By attempt."""

    def add(self, sent: Dispatch) -> None:
        self._membership.expect(sent.attempt.id, self._clock())
        if sent.run.tenant not in self.by_tenant:
            self.by_tenant[sent.run.tenant] = OrderedDict()
        self.by_tenant[sent.run.tenant][sent.attempt.id] = sent

    def send(self, effects: Effects, room: int, stamp: int) -> None:
        """Add offers and values until they fill that many bytes."""
        while self.by_tenant and room > 0:
            waiting = self.by_tenant.pop(tenant := next(iter(self.by_tenant)))
            sent = next(iter(waiting.values()))
            try:
                spent, is_done = self._offer(sent, effects, room, stamp) if self._is_wanted(sent) else (0, True)
            except Exception as error:
                raise Poisoned(sent.run) from error
            room -= spent
            if is_done:
                del waiting[sent.attempt.id]
            if waiting:
                self.by_tenant[tenant] = waiting

    def _is_wanted(self, sent: Dispatch) -> bool:
        """Of a run that is being cancelled, the worker is told to stop the job instead."""
        engine, attempt = self._engine, sent.attempt.id
        is_out = attempt in engine.attempts and sent.job.phase == Phase.SENT and not engine.is_withdrawn(attempt)
        return is_out and not (sent.stopped or self._membership.is_recalled(engine, attempt))

    def _offer(self, sent: Dispatch, effects: Effects, room: int, stamp: int) -> tuple[int, bool]:
        """Returns the bytes that it has added, and whether the order is among them."""
        (order, large), spent = orders.order_of(self._engine, sent), 0
        values = list(large.values())
        order.lapses_at = self._membership.lapses_at(sent, clock := self._clock())
        order.gaps = self._membership.gaps_for(sent.attempt.node)
        order.stamp, bulk = stamp, self._bulks.get(order.attempt)
        if bulk or len(encoded := encode(order)) > LONG_ORDER:
            bulk = self._bulks[order.attempt] = bulk or Large(dumps((order.work, order.params)))
            order.work, order.params, order.bulk = {}, {}, bulk.id
            encoded = encode(order)
            values.append(bulk)
        there = self._sent.setdefault(sent.run.id, _Sent(sent.run)).values if values else {}
        for value in values:
            if value.id not in there:
                if spent >= room:
                    return spent, False
                there[value.id], effects.values[value.id] = ref(value), value.json
                spent += len(value.json)
        self._membership.offered(order.attempt, clock)
        effects.offers.append(orders.offer_of(self._engine, sent, encoded))
        return spent + len(encoded), True

    def tidy(self, effects: Effects) -> None:
        """Have Redis drop the values that no order needs."""
        self._bulks = {attempt: bulk for attempt, bulk in self._bulks.items() if attempt in self._engine.attempts}
        for run_id, sent in list(self._sent.items()):
            for value_id in [key for key, value in sent.values.items() if not sent.run.hosted or value() is None]:
                del sent.values[value_id]
                effects.values[value_id] = None
            if not sent.values:
                del self._sent[run_id]
