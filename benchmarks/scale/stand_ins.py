"""Many nodes in one process. Each beats, claims, reports and obeys as a worker does, and executes nothing.

They call the workers' own Lua scripts, but in pipelines, to leave as much of the machine as they can to the leader.
"""

import sys
import time
from dataclasses import dataclass, field

import redis

from benchmarks.starts import record
from benchmarks.systems import SLOTS
from jobnet_worker.heartbeat import BEAT_SECONDS
from jobnet_worker.journal import clock
from jobnet_worker.protocol.keys import PROTOCOL, SILENCE_SECONDS, Keys
from jobnet_worker.protocol.messages import Beat, Directive, Result, decode_as, encode
from jobnet_worker.protocol.worker_side import BEAT, CLAIM

NODES_AT_ONCE = 100


@dataclass
class StandIn:
    name: str
    folder: str
    beat_at: float = 0
    serial: int = 0
    held: dict[str, int | None] = field(default_factory=dict)

    @property
    def incarnation(self) -> str:
        return f"{self.folder}.1.{self.folder}"


class Crowd:
    def __init__(self, socket: str, namespace: str) -> None:
        client = redis.Redis(unix_socket_path=socket)
        self._pipe, self._keys = client.pipeline(transaction=False), Keys(namespace)
        self._beat, self._claim = client.script_load(BEAT), client.script_load(CLAIM)

    def talk(self, nodes: list[StandIn]) -> None:
        pipe, keys, now = self._pipe, self._keys, time.monotonic()
        due = [node for node in nodes if node.beat_at <= now]
        for node in due:
            node.serial, node.beat_at = node.serial + 1, now + BEAT_SECONDS
            beat = encode(
                Beat(
                    node.name, node.incarnation, node.serial, "up", {"jobs": str(SLOTS)}, node.held, PROTOCOL, None, now
                )
            )
            about = node.name, node.folder, "up", beat, SILENCE_SECONDS, 0
            pipe.evalsha(self._beat, 6, keys.beats, keys.wake, keys.lease, keys.mark, keys.life, keys.orders, *about)
            pipe.lpop(keys.control(node.incarnation), 10)
        for node, directives in zip(due, pipe.execute()[1::2], strict=True):
            for attempt in (each for text in directives or () for each in decode_as(Directive, text).drop):
                node.held.pop(attempt, None)

    def work(self, nodes: list[StandIn]) -> int:
        """Returns how many jobs they took."""
        pipe, keys = self._pipe, self._keys
        for node in nodes:
            pipe.lpop(keys.queue(node.name), SLOTS)
        fetched = zip(nodes, pipe.execute(), strict=True)
        offers = {each.decode(): node for node, messages in fetched for each in messages or ()}
        offers = {attempt: node for attempt, node in offers.items() if attempt not in node.held}
        for attempt, node in offers.items():
            pipe.evalsha(self._claim, 4, keys.mark, keys.orders, keys.taken, keys.holders, attempt, node.incarnation, 0)
        results = []
        for (attempt, node), order in zip(offers.items(), pipe.execute(), strict=True):
            if order:
                record()
                now = node.held[attempt] = clock()
                results.append(encode(Result(attempt, "finished", now, now, 0, output_bytes=0)))
        if results:
            pipe.rpush(keys.reports, *results).execute()
        return len(results)


def main(socket: str, namespace: str, count: int) -> None:
    crowd, nodes = Crowd(socket, namespace), [StandIn(f"node-{number}", f"{number:016x}") for number in range(count)]
    while True:
        taken = 0
        for first in range(0, count, NODES_AT_ONCE):
            some = nodes[first : first + NODES_AT_ONCE]
            crowd.talk(some)
            taken += crowd.work(some)
        if not taken:
            time.sleep(0.02)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
