"""The leader's use of Redis. Each write is one Lua call, which checks the lease and the last write's mark."""

import logging
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
import redis

from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.election import Deposed, Election
from jobnet_worker.protocol.exchange import BareConnection, Exchange
from jobnet_worker.protocol.messages import Beat, Directive, Report, decode, decode_as, encode

log = logging.getLogger(__name__)

BYTES_FOR_A_REPORT = 4096
"""A read of so many reports takes long ones up to this many bytes for each, and one more."""
_LONG = re.compile(rb"@(\d+) (\w+)")

_LEADING = """
local lease, mark, orders, values, taken, holders, beats, long_reports, stamps = unpack(KEYS, 1, 9)
if redis.call('GET', lease) ~= ARGV[1] or (redis.call('GET', mark) or '0') ~= ARGV[2] then return false end
redis.call('SET', mark, ARGV[3])
local plan = cjson.decode(ARGV[4])
"""

_RESET = (
    _LEADING
    + """
redis.call('UNLINK', holders, orders, values, long_reports)
for _, attempt in ipairs(redis.call('SMEMBERS', taken)) do
  if not plan[attempt] then redis.call('SREM', taken, attempt) end
end
return 1
"""
)

_WRITE = (
    _LEADING
    + """
if plan.stamps ~= '' then redis.call('SET', stamps, plan.stamps) end
for _, attempt in ipairs(plan.closed) do
  redis.call('HDEL', orders, attempt)
  redis.call('SREM', taken, attempt)
end
for _, attempt in ipairs(plan.recalled) do redis.call('HDEL', orders, attempt) end
for _, value in ipairs(plan.unneeded) do redis.call('HDEL', values, value) end
for _, key in ipairs(plan.deleted) do redis.call('DEL', KEYS[key]) end
for _, node in ipairs(plan.forgotten) do redis.call('HDEL', beats, node) end
for lock, run in pairs(plan.locks) do
  if run == '' then redis.call('HDEL', holders, lock) else redis.call('HSET', holders, lock, run) end
end
for number, key in ipairs(plan.directives) do
  redis.call('RPUSH', KEYS[key], ARGV[4 + number])
  redis.call('EXPIRE', KEYS[key], 60)
end
for number, offer in ipairs(plan.offers) do
  redis.call('HSET', orders, offer[1], ARGV[4 + #plan.directives + number])
  redis.call('RPUSH', KEYS[offer[2]], offer[1])
end
local withdrawn = {}
for _, attempt in ipairs(plan.withdrawals) do
  redis.call('HDEL', orders, attempt)
  if redis.call('SISMEMBER', taken, attempt) == 0 then withdrawn[#withdrawn + 1] = attempt end
end
return withdrawn
"""
)


@dataclass(slots=True)
class Offer:
    attempt: str
    run: str
    order: str
    """Encoded."""
    node: str
    incarnation: str
    lock: Any
    """The name of the lock that its run must hold."""
    queueless: bool


class Stamps(NamedTuple):
    """What Redis has seen of a database's passes."""

    database: str
    worked: int
    """The stamp of the last that changed anything."""
    passed: int
    """That of the last which wrote to Redis."""


@dataclass(slots=True)
class Effects:
    closed: list[str] = field(default_factory=list)
    locks: dict[Any, str | None] = field(default_factory=dict)
    """By each lock's name, which may be any text or tuple of texts: the run that now holds it."""
    directives: dict[str, Directive] = field(default_factory=dict)
    """By incarnation."""
    offers: list[Offer] = field(default_factory=list)
    values: dict[str, bytes | None] = field(default_factory=dict)
    """By id, the large values that orders now refer to, and None for each that they no longer do."""
    recalled: list[str] = field(default_factory=list)
    """Their orders are removed, so that no slot starts one before its node has given it back."""
    withdrawals: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)
    stamps: Stamps | None = None

    def __bool__(self) -> bool:
        return any(map(self.__getattribute__, self.__slots__))


class LeaderSide(ClientSide):
    def __init__(self, client: redis.Redis, namespace: str, exchange: Exchange | None = None) -> None:
        super().__init__(client, namespace, exchange)
        keys = self._keys
        self.election = Election(client, keys, exchange or BareConnection(client))
        self._reset, self._write = map(self._client.register_script, (_RESET, _WRITE))
        self._fixed_keys: tuple[str, ...] = keys.lease, keys.mark, keys.orders, keys.values, keys.taken, keys.holders
        self._fixed_keys += keys.beats, keys.long_reports, keys.stamps
        self.long_reports: dict[str, int] = {}
        """The name and size of each that is yet to be read, oldest first."""

    def belongs_to(self, database_id: str) -> bool:
        """Mark the namespace as this database's, unless it is another's."""
        pipe = self._client.pipeline().set(self._keys.database, database_id, nx=True).get(self._keys.database)
        return bool(pipe.execute()[1] == database_id.encode())

    def stamps(self) -> Stamps | None:
        if not (stored := self._client.get(self._keys.stamps)):
            return None
        database, worked, passed = stored.decode().split()
        return Stamps(database, int(worked), int(passed))

    def has_leader(self) -> bool:
        return bool(self._client.get(self._keys.lease))

    def _as_leader(self, script: Any, keys: tuple[str, ...], mark: int, plan: Any, *texts: str, **first: Any) -> Any:
        election = self.election
        answer = election.run(script, keys, election.token, election.mark, mark, _json(plan), *texts, **first)
        if answer is None:
            raise Deposed
        election.mark = mark
        return answer

    def reset(self, live_attempts: Iterable[str], now: int) -> None:
        """Remove every lock and order, but keep the record of which live attempts were claimed.

        A write takes over a microsecond, so marks that begin at the database's time are above any that Redis has lost.
        """
        self.long_reports.clear()
        self._as_leader(
            self._reset, self._fixed_keys, max(self.election.mark + 1, now), dict.fromkeys(live_attempts, 1)
        )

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
            "locks": {_json(lock): run or "" for lock, run in effects.locks.items()},
            "directives": [declare(keys.control(to)) for to in effects.directives],
            "offers": [(each.attempt, declare(keys.queue(each.node, each.queueless))) for each in effects.offers],
            "unneeded": [value_id for value_id, text in effects.values.items() if text is None],
            "recalled": effects.recalled,
            "withdrawals": effects.withdrawals,
            "stamps": " ".join(map(str, effects.stamps or ())),
        }
        mark = self.election.mark + 1
        for directive in effects.directives.values():
            directive.mark = mark
            if effects.stamps:
                directive.database, directive.stamp, _ = effects.stamps
        texts = *map(encode, effects.directives.values()), *map(_stored, effects.offers)
        # A value never changes, so it needs no check of the lease, and is spared the copies that Lua would make.
        values = tuple(("HSET", keys.values, value_id, text) for value_id, text in effects.values.items() if text)
        answer = self._as_leader(self._write, (*self._fixed_keys, *declared), mark, plan, *texts, first=values)
        return [attempt.decode() for attempt in answer]

    def receive(self, wait: float, limit: int) -> tuple[list[Report], set[str]]:
        """Up to `limit` reports, and what the leader was woken for. Waits only if there is neither."""
        keys = self._keys
        block = [("BLPOP", keys.reports, keys.wake, wait)] if wait > 0 and not self.long_reports else []
        pops = ("LPOP", keys.reports, limit), ("LPOP", keys.wake, 1000)
        *blocked, reports, wakes = self.election.exchange(*block, *pops)
        reports, wakes = reports or [], wakes or []
        if blocked and blocked[0]:
            key, value = blocked[0]
            (wakes if key.decode() == keys.wake else reports).insert(0, value)
        found = []
        for text in self._with_long_ones(reports, limit * BYTES_FOR_A_REPORT):
            try:
                report = decode(text)
                if isinstance(report, Report):
                    found.append(report)
            except ValueError as error:
                log.warning("Ignored a report: %s", error)
        return found, {wake.decode() for wake in wakes}

    def _with_long_ones(self, popped: list[bytes], room: int) -> list[bytes]:
        """Returns the short reports, and the oldest long ones until they fill that many bytes."""
        texts, waiting = [], self.long_reports
        for text in popped:
            if named := _LONG.fullmatch(text):
                waiting[named[2].decode()] = int(named[1])
            else:
                texts.append(text)
        names = []
        while waiting and room > 0:
            names.append(name := next(iter(waiting)))
            room -= waiting.pop(name)
        if names:
            key = self._keys.long_reports
            texts += filter(None, self.election.exchange(("HMGET", key, *names), ("HDEL", key, *names))[0])
        return texts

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


def _stored(offer: Offer) -> str:
    """A line of what the claim checks, and then the order."""
    return f"{offer.incarnation} {offer.run} {'' if offer.lock is None else _json(offer.lock)}\n{offer.order}"


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
