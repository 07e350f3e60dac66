"""A worker's use of Redis."""

from collections.abc import Callable, Sequence
from hashlib import sha1
from typing import Any, NamedTuple

import redis

from jobnet_worker.protocol.exchange import BareConnection, Command, Exchange, run_script
from jobnet_worker.protocol.keys import LONG_REPORT, SILENCE_SECONDS, Keys
from jobnet_worker.protocol.messages import Beat, Directive, Order, decode_as, encode

CLAIM = """
local mark, orders, taken, holders = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local attempt, incarnation, seen = ARGV[1], ARGV[2], ARGV[3]
local stored = redis.call('HGET', orders, attempt)
if not stored then return false end
local _, head_ends, its_incarnation, run, lock = string.find(stored, '^(.-) (.-) (.-)\\n')
if tonumber(redis.call('GET', mark) or 0) < tonumber(seen) or its_incarnation ~= incarnation then return false end
if lock ~= '' and redis.call('HGET', holders, lock) ~= run then return false end
redis.call('HDEL', orders, attempt)
redis.call('SADD', taken, attempt)
return string.sub(stored, head_ends + 1)
"""

BEAT = """
local beats, wake, lease, mark, life, orders = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5], KEYS[6]
local node, folder, state, beat, silence, seen = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6]
if tonumber(redis.call('GET', mark) or 0) < tonumber(seen) then
  -- Redis has gone back. The next term begins above this worker's mark, even if the database's clock went back too.
  redis.call('DEL', orders, life)
  redis.call('SET', mark, seen)
end
local time = redis.call('TIME')
local was = redis.call('HGET', beats, node) or ''
local was_at, was_folder, was_state = string.match(was, '^(%d+)%S* (%S+) (%a+)')
local alive = was_at and was_state ~= 'gone' and time[1] - was_at < tonumber(silence)
if alive and was_folder ~= folder then return false end
local stamp = time[1] .. '.' .. string.sub('00000' .. time[2], -6)
redis.call('HSET', beats, node, stamp .. ' ' .. folder .. ' ' .. state .. '\\n' .. beat)
if was_state ~= state or was_folder ~= folder then
  redis.call('LPUSH', wake, 'nodes')
  redis.call('LTRIM', wake, 0, 99)
end
local token = redis.call('GET', lease)
return token and tonumber(string.match(token, '^(%d+):') or 1) or 0
"""


class NameTaken(Exception):
    """Another live worker has this node's name."""


class Backlog(NamedTuple):
    """Orders on one of the node's two queues that no slot was waiting for."""

    queueless: bool
    length: int


class WorkerSide:
    def __init__(
        self, client: redis.Redis, namespace: str, node: str, incarnation: str, exchange: Exchange | None = None
    ) -> None:
        self._client: Any = client
        self._exchange = exchange or BareConnection(client)
        keys = self._keys = Keys(namespace)
        self._queues = {queueless: keys.queue(node, queueless) for queueless in (False, True)}
        self._incarnation = incarnation
        self._claim, self._beat = (self._client.register_script(script) for script in (CLAIM, BEAT))
        self._claim_keys = keys.mark, keys.orders, keys.taken, keys.holders
        self._beat_keys = keys.beats, keys.wake, keys.lease, keys.mark, keys.life, keys.orders

    def next_attempt(
        self, queueless: bool, wait: float, report: str | None = None, meanwhile: Callable[[], None] | None = None
    ) -> str | None:
        """Pop an id. The report of the slot's last attempt shares the round trip."""
        pop = "BLPOP", self._queues[queueless], wait
        *_, popped = self._exchange(*self._reporting(report) if report else (), pop, meanwhile=meanwhile)
        return popped[1].decode() if popped else None

    def put_back(self, attempt: str, queueless: bool) -> int:
        """Returns the queue's length."""
        return int(self._client.lpush(self._queues[queueless], attempt))

    def claim(self, attempt: str, mark: int = 0) -> Order | None:
        """`mark` is the highest that this worker has seen."""
        order = run_script(self._exchange, self._claim, self._claim_keys, attempt, self._incarnation, mark)
        return decode_as(Order, order) if order else None

    def value(self, value_id: str) -> bytes | None:
        found: bytes | None = self._exchange(("HGET", self._keys.values, value_id))[0]
        return found

    def report(self, *encoded: str) -> None:
        pipe = self._client.pipeline(transaction=False)
        for command in (command for each in encoded for command in self._reporting(each)):
            pipe.execute_command(*command)
        pipe.execute()

    def _reporting(self, encoded: str) -> list[Command]:
        """A long report is named by its content, so that sending it again takes no more room."""
        keys = self._keys
        if len(encoded) <= LONG_REPORT:
            return [("RPUSH", keys.reports, encoded)]
        name = sha1(data := encoded.encode(), usedforsecurity=False).hexdigest()
        return [("HSET", keys.long_reports, name, data), ("RPUSH", keys.reports, f"@{len(data)} {name}")]

    def show_output(
        self, attempt: str, text: str, total_bytes: int, progress: tuple[float, float | None] | None = None
    ) -> None:
        """The text follows a word of numbers: its size, and as much of the job's progress as it has told."""
        numbers = ",".join(str(each) for each in (total_bytes, *(progress or ())) if each is not None)
        self._client.set(self._keys.output(attempt), f"{numbers} {text}", ex=7 * 86400)

    def beat(self, beat: Beat, mark: int = 0) -> int | None:
        """Returns the leader's protocol, if a scheduler leads."""
        folder = beat.incarnation.partition(".")[0]
        about = beat.node, folder, beat.state, encode(beat), SILENCE_SECONDS, mark
        answer = self._beat(keys=self._beat_keys, args=about)
        if answer is None:
            raise NameTaken(f"Another live worker is named {beat.node}. Give this one its own name with --node.")
        return int(answer) or None

    def listen(self, wait: float, queues: Sequence[bool] = ()) -> Directive | Backlog | None:
        """Wait for a directive, or for an order on one of these queues (named by `queueless`), which is left there."""
        watched = {self._queues[queueless]: queueless for queueless in queues}
        popped = self._client.blpop([self._keys.control(self._incarnation), *watched], wait)
        if not popped:
            return None
        queueless = watched.get(popped[0].decode())
        if queueless is None:
            return decode_as(Directive, popped[1])
        return Backlog(queueless, self.put_back(popped[1].decode(), queueless))
