"""The leader's use of Redis. Each write is one Lua call that checks its lease and the life that it took over in."""

import json
import logging
import secrets
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import redis

from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.keys import LIFE, QUEUELESS_TASK, TASK, queue_of
from jobnet_worker.protocol.messages import Beat, Directive, Order, Report, decode, decode_as, encode

log = logging.getLogger(__name__)

_ACQUIRE = (
    LIFE
    + """
local ns, token, ttl, random = ARGV[1], ARGV[2], ARGV[3], ARGV[4]
if not redis.call('SET', ns .. 'lease', token, 'NX', 'PX', ttl) then return false end
redis.call('SET', ns .. 'life', random, 'NX')
return life(ns)
"""
)

_LEADING = (
    LIFE
    + """
local ns = ARGV[1]
if redis.call('GET', ns .. 'lease') ~= ARGV[2] or life(ns) ~= ARGV[3] then return false end
"""
)

_RENEW = _LEADING + "return redis.call('PEXPIRE', ns .. 'lease', ARGV[4])"

_RESIGN = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"

_RESET = (
    _LEADING
    + """
for _, lock in ipairs(redis.call('SMEMBERS', ns .. 'locks')) do redis.call('DEL', lock) end
redis.call('DEL', ns .. 'locks', ns .. 'orders')
local live = cjson.decode(ARGV[4])
for _, attempt in ipairs(redis.call('SMEMBERS', ns .. 'taken')) do
  if not live[attempt] then redis.call('SREM', ns .. 'taken', attempt) end
end
return 1
"""
)

_WRITE = (
    _LEADING
    + """
local plan = cjson.decode(ARGV[4])
for _, attempt in ipairs(plan.closed) do
  redis.call('HDEL', ns .. 'orders', attempt)
  redis.call('SREM', ns .. 'taken', attempt)
  redis.call('DEL', ns .. 'output:' .. attempt)
end
for lock, run in pairs(plan.locks) do
  if run == '' then
    redis.call('DEL', lock)
    redis.call('SREM', ns .. 'locks', lock)
  else
    redis.call('SET', lock, run)
    redis.call('SADD', ns .. 'locks', lock)
  end
end
for control, directive in pairs(plan.directives) do
  redis.call('RPUSH', control, directive)
  redis.call('EXPIRE', control, 60)
end
for _, offer in ipairs(plan.offers) do
  redis.call('HSET', ns .. 'orders', offer[1], offer[2])
  redis.call('LPUSH', offer[3], offer[4])
end
for _, node in ipairs(plan.forgotten) do
  redis.call('HDEL', ns .. 'beats', node[1])
  redis.call('DEL', node[2])
end
local withdrawn = {}
for _, attempt in ipairs(plan.withdrawals) do
  redis.call('HDEL', ns .. 'orders', attempt)
  if redis.call('SISMEMBER', ns .. 'taken', attempt) == 0 then withdrawn[#withdrawn + 1] = attempt end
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
    locked: bool
    queueless: bool


@dataclass(slots=True)
class Effects:
    closed: list[str] = field(default_factory=list)
    locks: dict[tuple[str, str], str | None] = field(default_factory=dict)
    directives: dict[str, Directive] = field(default_factory=dict)
    """By incarnation."""
    offers: list[Offer] = field(default_factory=list)
    withdrawals: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.closed or self.locks or self.directives or self.offers or self.withdrawals or self.forgotten)


class LeaderSide(ClientSide):
    def __init__(self, client: redis.Redis, namespace: str) -> None:
        super().__init__(client, namespace)
        self._acquire, self._renew, self._resign, self._reset, self._write = (
            self._client.register_script(script) for script in (_ACQUIRE, _RENEW, _RESIGN, _RESET, _WRITE)
        )
        self._token = ""
        self.life = ""

    def belongs_to(self, database_id: str) -> bool:
        """Mark the namespace as this database's, unless it is another's."""
        pipe = self._client.pipeline().set(self._keys.database, database_id, nx=True).get(self._keys.database)
        return bool(pipe.execute()[1] == database_id.encode())

    def evicts_keys(self) -> bool:
        memory = self._client.info("memory")
        return bool(memory.get("maxmemory") and memory.get("maxmemory_policy") != "noeviction")

    def acquire(self, seconds: float) -> bool:
        token = secrets.token_hex(16)
        life = self._acquire(args=[self._keys.prefix, token, int(seconds * 1000), secrets.token_hex(8)])
        if life:
            self._token, self.life = token, life.decode()
        return bool(life)

    def _as_leader(self, script: Any, argument: str | int) -> Any:
        answer = script(args=[self._keys.prefix, self._token, self.life, argument])
        if answer is None:
            raise Deposed("the lease is gone, or Redis has begun a new life")
        return answer

    def renew(self, seconds: float) -> None:
        self._as_leader(self._renew, int(seconds * 1000))

    def resign(self) -> None:
        self._resign(keys=[self._keys.lease], args=[self._token])

    def reset(self, live_attempts: Iterable[str]) -> None:
        """Remove every lock and order, but keep the record of which live attempts were claimed."""
        self._as_leader(self._reset, json.dumps(dict.fromkeys(live_attempts, 1)))

    def write(self, effects: Effects) -> list[str]:
        """Returns those of the withdrawals that nobody claimed in this life."""
        keys = self._keys
        plan = {
            "closed": effects.closed,
            "locks": {keys.lock(*jobnet): run or "" for jobnet, run in effects.locks.items()},
            "directives": {keys.control(each): encode(directive) for each, directive in effects.directives.items()},
            "offers": [self._offer(offer) for offer in effects.offers],
            "withdrawals": effects.withdrawals,
            "forgotten": [(node, keys.queue(node)) for node in effects.forgotten],
        }
        return [attempt.decode() for attempt in self._as_leader(self._write, json.dumps(plan, ensure_ascii=False))]

    def _offer(self, offer: Offer) -> tuple[str, str, str, str]:
        order = offer.order
        lock = self._keys.lock(order.tenant, order.jobnet) if offer.locked else ""
        stored = f"{self.life} {offer.incarnation} {lock} {order.run}\n{encode(order)}"
        return order.attempt, stored, self._keys.queue(offer.node), _celery_message(offer)

    def receive(self, wait: float, limit: int) -> tuple[list[Report], set[str]]:
        """Up to `limit` reports, and what the leader was woken for. Waits only if there is neither."""
        keys = self._keys
        pipe = self._client.pipeline(transaction=False)
        if wait > 0:
            pipe.blpop([keys.reports, keys.wake], wait)
        *blocked, reports, wakes = pipe.lpop(keys.reports, limit).lpop(keys.wake, 1000).execute()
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


def _celery_message(offer: Offer) -> str:
    """Celery's protocol 2 in kombu's Redis envelope, written here so that the push shares the order's Lua call."""
    order = offer.order
    headers = {
        "lang": "py",
        "task": QUEUELESS_TASK if offer.queueless else TASK,
        "id": order.attempt,
        "shadow": f"{order.tenant}/{order.jobnet}/{order.job}",
        "argsrepr": f"(run {order.run})",
        "kwargsrepr": "{}",
    }
    properties = {
        "correlation_id": order.attempt,
        "delivery_info": {"exchange": "", "routing_key": queue_of(offer.node)},
        "body_encoding": "base64",
        "delivery_tag": secrets.token_hex(12),
    }
    return json.dumps(
        {
            "body": _NO_ARGUMENTS,
            "content-encoding": "utf-8",
            "content-type": "application/json",
            "headers": headers,
            "properties": properties,
        }
    )


_NO_ARGUMENTS = b64encode(b"[[], {}, {}]").decode()
