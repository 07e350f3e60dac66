"""A worker's use of Redis."""

from typing import Any, NamedTuple

import redis

from jobnet_worker.protocol.keys import LIFE, SILENCE_SECONDS, Keys
from jobnet_worker.protocol.messages import Beat, Directive, Order, decode_as, encode

_CLAIM = (
    LIFE
    + """
local ns, attempt, incarnation = ARGV[1], ARGV[2], ARGV[3]
local order = redis.call('HGET', ns .. 'orders', attempt)
if not order then return false end
local head_ends = string.find(order, '\\n', 1, true)
local its_life, its_incarnation, lock, run = string.match(string.sub(order, 1, head_ends - 1), '(.-) (.-) (.-) (.*)')
if its_life ~= life(ns) or its_incarnation ~= incarnation then return false end
if lock ~= '' and redis.call('GET', lock) ~= run then return false end
redis.call('HDEL', ns .. 'orders', attempt)
redis.call('SADD', ns .. 'taken', attempt)
return string.sub(order, head_ends + 1)
"""
)

_BEAT = """
local ns, node, folder, state, beat, silence, queue = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5], ARGV[6], ARGV[7]
local time = redis.call('TIME')
local was = redis.call('HGET', ns .. 'beats', node) or ''
local was_at, was_folder, was_state = string.match(was, '^(%d+)%S* (%S+) (%a+)')
local alive = was_at and was_state ~= 'gone' and time[1] - was_at < tonumber(silence)
if alive and was_folder ~= folder then return false end
local stamp = time[1] .. '.' .. string.sub('00000' .. time[2], -6)
redis.call('HSET', ns .. 'beats', node, stamp .. ' ' .. folder .. ' ' .. state .. '\\n' .. beat)
if was_state ~= state or was_folder ~= folder then
  redis.call('LPUSH', ns .. 'wake', 'nodes')
  redis.call('LTRIM', ns .. 'wake', 0, 99)
end
return {redis.call('EXISTS', ns .. 'lease'), redis.call('LLEN', queue)}
"""


class NameTaken(Exception):
    """Another live worker has this node's name."""


class Answer(NamedTuple):
    has_leader: bool
    backlog: int
    """Messages on the node's queue that it has not fetched."""


class WorkerSide:
    def __init__(self, client: redis.Redis, namespace: str, incarnation: str) -> None:
        self._client: Any = client
        self._keys = Keys(namespace)
        self._incarnation = incarnation
        self._claim, self._beat = (self._client.register_script(script) for script in (_CLAIM, _BEAT))

    def claim(self, attempt: str) -> Order | None:
        order = self._claim(args=[self._keys.prefix, attempt, self._incarnation])
        return decode_as(Order, order) if order else None

    def report(self, *encoded: str) -> None:
        self._client.rpush(self._keys.reports, *encoded)

    def show_output(self, attempt: str, text: str, total_bytes: int) -> None:
        self._client.set(self._keys.output(attempt), f"{total_bytes} {text}", ex=7 * 86400)

    def beat(self, beat: Beat) -> Answer:
        folder = beat.incarnation.partition(".")[0]
        queue = self._keys.queue(beat.node)
        answer = self._beat(
            args=[self._keys.prefix, beat.node, folder, beat.state, encode(beat), SILENCE_SECONDS, queue]
        )
        if answer is None:
            raise NameTaken(f"Another live worker is named {beat.node}. Give this one its own name with --node.")
        return Answer(bool(answer[0]), answer[1])

    def directive(self, wait: float) -> Directive | None:
        key = self._keys.control(self._incarnation)
        text = (self._client.blpop([key], wait) or [None, None])[1] if wait > 0 else self._client.lpop(key)
        return decode_as(Directive, text) if text else None
