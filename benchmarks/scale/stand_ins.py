"""Many nodes in one process. Each beats, claims, reports and obeys as a worker does, and executes nothing."""

import json
import sys
import time
from collections import deque
from dataclasses import dataclass, field

import redis

from benchmarks.starts import record
from benchmarks.systems import SLOTS
from jobnet_worker.heartbeat import BEAT_SECONDS
from jobnet_worker.notes import clock
from jobnet_worker.protocol.keys import Keys
from jobnet_worker.protocol.messages import Beat, Result, encode
from jobnet_worker.protocol.worker_side import WorkerSide

QUEUES_AT_ONCE = 50


@dataclass
class StandIn:
    name: str
    incarnation: str
    link: WorkerSide
    beat_at: float
    serial: int = 0
    held: dict[str, int | None] = field(default_factory=dict)

    def beat(self) -> None:
        if directive := self.link.directive(0):
            for attempt in directive.drop:
                self.held.pop(attempt, None)
        self.serial += 1
        self.link.beat(Beat(self.name, self.incarnation, self.serial, "up", {"jobs": str(SLOTS)}, self.held))
        self.beat_at += BEAT_SECONDS

    def take(self, message: bytes) -> str | None:
        """The encoded result, unless the claim is refused."""
        attempt = json.loads(message)["headers"]["id"]
        if attempt in self.held or not self.link.claim(attempt):
            return None
        record()
        now = self.held[attempt] = clock()
        return encode(Result(attempt, "finished", now, now, 0, output_bytes=0))


def main(socket: str, namespace: str, count: int) -> None:
    client, keys, began = redis.Redis(unix_socket_path=socket), Keys(namespace), time.monotonic()
    nodes = []
    for number in range(count):
        incarnation = f"{number:016x}.1.{number:016x}"
        link = WorkerSide(client, namespace, incarnation)
        nodes.append(StandIn(f"node-{number}", incarnation, link, began + BEAT_SECONDS * number / count))
    beating = deque(nodes)
    while True:
        idle = True
        for first in range(0, count, QUEUES_AT_ONCE):
            now = time.monotonic()
            while beating[0].beat_at <= now:
                beating[0].beat()
                beating.rotate(-1)
            some, pipe = nodes[first : first + QUEUES_AT_ONCE], client.pipeline(transaction=False)
            for node in some:
                pipe.rpop(keys.queue(node.name), SLOTS)
            results = [node.take(each) for node, got in zip(some, pipe.execute(), strict=True) for each in got or ()]
            if any(results):
                some[0].link.report(*filter(None, results))
                idle = False
        if idle:
            time.sleep(0.02)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
