"""The leader's use of Redis. Each write is one Lua call that checks its lease and the life that it took over in."""

import json
import logging
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import redis

from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.exchange import BareConnection, Exchange, run_script
from jobnet_worker.protocol.keys import LIFE, MILLISECONDS, PROTOCOL
from jobnet_worker.protocol.messages import Beat, Directive, Order, Report, decode, decode_as, encode

log = logging.getLogger(__name__)

_ACQUIRE = (
    LIFE
    + """
local lease, life_key, token, ttl, random = KEYS[1], KEYS[2], ARGV[1], ARGV[2], ARGV[3]
if not redis.call('SET', lease, token, 'NX', 'PX', ttl) then return false end
redis.call('SET', life_key, random, 'NX')
return life(life_key)
"""
)

_LEADING = (
    LIFE
    + """
local lease, life_key, orders, taken, holders, beats = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
if redis.call('GET', lease) ~= ARGV[1] or life(life_key) ~= ARGV[2] then return false end
"""
)

_RENEW = _LEADING + "return redis.call('PEXPIRE', lease, ARGV[3])"

_RESIGN = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"

_RESET = (
    _LEADING
    + """
redis.call('DEL', holders, orders)
local live = cjson.decode(ARGV[3])
for _, attempt in ipairs(redis.call('SMEMBERS', taken)) do
  if not live[attempt] then redis.call('SREM', taken, attempt) end
end
return 1
"""
)

_WRITE = (
    MILLISECONDS
    + _LEADING
    + """
local plan = cjson.decode(ARGV[3])
for _, attempt in ipairs(plan.closed) do
  redis.call('HDEL', orders, attempt)
  redis.call('SREM', taken, attempt)
end
for _, key in ipairs(plan.deleted) do redis.call('DEL', KEYS[key]) end
for _, node in ipairs(plan.forgotten) do redis.call('HDEL', beats, node) end
for lock, run in pairs(plan.locks) do
  if run == '' then redis.call('HDEL', holders, lock) else redis.call('HSET', holders, lock, run) end
end
for _, directive in ipairs(plan.directives) do
  redis.call('RPUSH', KEYS[directive[1]], directive[2])
  redis.call('EXPIRE', KEYS[directive[1]], 60)
end
local now
for _, offer in ipairs(plan.offers) do
  local attempt, stored, queue, lasts = offer[1], offer[2], offer[3], offer[4]
  if lasts > 0 then now = now or milliseconds() end
  redis.call('HSET', orders, attempt, (lasts > 0 and string.format('%.0f', now + lasts) or '') .. ' ' .. stored)
  redis.call('RPUSH', KEYS[queue], attempt)
end
local withdrawn = {}
for _, attempt in ipairs(plan.withdrawals) do
  redis.call('HDEL', orders, attempt)
  if redis.call('SISMEMBER', taken, attempt) == 0 then withdrawn[#withdrawn + 1] = attempt end
end
return withdrawn
"""
)


class Deposed(Exception):
    """The lease is gone, or Redis has begun a new life."""


@dataclass(slots=True)
class Offer:
    order: Order
    node: str
    incarnation: str
    lock: Any
    """The name of the lock that its run must hold."""
    queueless: bool
    lasts: int = 0
    """Milliseconds after which it can no longer be claimed; 0 for no limit."""


@dataclass(slots=True)
class Effects:
    closed: list[str] = field(default_factory=list)
    locks: dict[Any, str | None] = field(default_factory=dict)
    """By each lock's name, which may be any text or tuple of texts: the run that now holds it."""
    directives: dict[str, Directive] = field(default_factory=dict)
    """By incarnation."""
    offers: list[Offer] = field(default_factory=list)
    withdrawals: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.closed or self.locks or self.directives or self.offers or self.withdrawals or self.forgotten)


class LeaderSide(ClientSide):
    def __init__(self, client: redis.Redis, namespace: str, exchange: Exchange | None = None) -> None:
        super().__init__(client, namespace)
        self._exchange = exchange or BareConnection(client)
        """For `write` and `receive`, which every pass calls."""
        self._acquire, self._renew, self._resign, self._reset, self._write = (
            self._client.register_script(script) for script in (_ACQUIRE, _RENEW, _RESIGN, _RESET, _WRITE)
        )
        self._token = ""
        self.life = ""
        keys = self._keys
        self._fixed_keys = keys.lease, keys.life, keys.orders, keys.taken, keys.holders, keys.beats

    def belongs_to(self, database_id: str) -> bool:
        """Mark the namespace as this database's, unless it is another's."""
        pipe = self._client.pipeline().set(self._keys.database, database_id, nx=True).get(self._keys.database)
        return bool(pipe.execute()[1] == database_id.encode())

    def acquire(self, seconds: float) -> bool:
        token = f"{PROTOCOL}:{secrets.token_hex(16)}"
        life = self._acquire(keys=self._fixed_keys, args=[token, int(seconds * 1000), secrets.token_hex(8)])
        if life:
            self._token, self.life = token, life.decode()
        return bool(life)

    def _as_leader(self, script: Any, argument: str | int) -> Any:
        return _unless_deposed(script(keys=self._fixed_keys, args=[self._token, self.life, argument]))

    def renew(self, seconds: float) -> None:
        self._as_leader(self._renew, int(seconds * 1000))

    def resign(self) -> None:
        self._resign(keys=[self._keys.lease], args=[self._token])

    def reset(self, live_attempts: Iterable[str]) -> None:
        """Remove every lock and order, but keep the record of which live attempts were claimed."""
        self._as_leader(self._reset, json.dumps(dict.fromkeys(live_attempts, 1)))

    def write(self, effects: Effects) -> list[str]:
        """Returns those of the withdrawals that nobody claimed in this life."""
        keys, declared = self._keys, dict[str, int]()

        def declare(key: str) -> int:
            """Its index in `KEYS`."""
            return declared.setdefault(key, len(self._fixed_keys) + len(declared) + 1)

        queues = [keys.queue(node, queueless) for node in effects.forgotten for queueless in (False, True)]
        plan = {
            "closed": effects.closed,
            "deleted": [declare(key) for key in (*map(keys.output, effects.closed), *queues)],
            "forgotten": effects.forgotten,
            "locks": {_one_line(lock): run or "" for lock, run in effects.locks.items()},
            "directives": [(declare(keys.control(to)), encode(each)) for to, each in effects.directives.items()],
            "offers": [
                (each.order.attempt, self._stored(each), declare(keys.queue(each.node, each.queueless)), each.lasts)
                for each in effects.offers
            ],
            "withdrawals": effects.withdrawals,
        }
        all_keys = *self._fixed_keys, *declared
        answer = run_script(self._exchange, self._write, all_keys, self._token, self.life, json.dumps(plan))
        return [attempt.decode() for attempt in _unless_deposed(answer)]

    def _stored(self, offer: Offer) -> str:
        """A line of what the claim checks, and then the order."""
        lock = "" if offer.lock is None else _one_line(offer.lock)
        return f"{self.life} {offer.incarnation} {offer.order.run} {lock}\n{encode(offer.order)}"

    def receive(self, wait: float, limit: int) -> tuple[list[Report], set[str]]:
        """Up to `limit` reports, and what the leader was woken for. Waits only if there is neither."""
        keys = self._keys
        block = [("BLPOP", keys.reports, keys.wake, wait)] if wait > 0 else []
        *blocked, reports, wakes = self._exchange(*block, ("LPOP", keys.reports, limit), ("LPOP", keys.wake, 1000))
        reports, wakes = reports or [], wakes or []
        if blocked and blocked[0]:
            key, value = blocked[0]
            (wakes if key.decode() == keys.wake else reports).insert(0, value)
        found = []
        for text in reports:
            try:
                report = decode(text)
                if isinstance(report, Report):
                    found.append(report)
            except ValueError as error:
                log.warning("Ignored a report: %s", error)
        return found, {wake.decode() for wake in wakes}

    def beats(self) -> list[tuple[Beat, float]]:
        """Each node's last heartbeat, and its age in seconds by Redis's clock."""
        (seconds, micros), stored = self._client.pipeline(transaction=False).time().hvals(self._keys.beats).execute()
        found = []
        for value in stored:
            head, _, text = value.partition(b"\n")
            try:
                found.append((decode_as(Beat, text), seconds + micros / 1e6 - float(head.split()[0])))
            except ValueError as error:
                log.warning("Ignored a heartbeat: %s", error)
        return found


def _unless_deposed(answer: Any) -> Any:
    if answer is None:
        raise Deposed("the lease is gone, or Redis has begun a new life")
    return answer


def _one_line(lock: Any) -> str:
    return json.dumps(lock)
