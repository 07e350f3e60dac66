"""What clients do in Redis. None of it is needed for correctness."""

from collections.abc import Callable, Sequence
from typing import Any

import redis

from jobnet_worker.protocol.exchange import Exchange, SharedConnection
from jobnet_worker.protocol.keys import Keys


class ClientSide:
    def __init__(self, client: redis.Redis, namespace: str, exchange: Exchange | None = None) -> None:
        self._client: Any = client
        self._keys = Keys(namespace)
        self._shared: Callable[..., list[Any]] = exchange or SharedConnection(client)

    def wake(self, what: str) -> None:
        """Have the leader look now, rather than within the second."""
        self._shared(("LPUSH", self._keys.wake, what), ("LTRIM", self._keys.wake, 0, 99))

    def output(self, attempt: str) -> tuple[str, int]:
        """A running attempt's output so far, and its size before anything was cut."""
        numbers, _, text = (self._client.get(self._keys.output(attempt)) or b"0 ").partition(b" ")
        return text.decode(), int(numbers.partition(b",")[0])

    def progress(self, attempts: Sequence[str]) -> list[list[float]]:
        """For each running attempt, what it has done and its total, or as much of that as it has told."""
        heads = self._shared(*(("GETRANGE", self._keys.output(each), 0, 99) for each in attempts))
        return [list(map(float, each.partition(b" ")[0].split(b",")[1:])) for each in heads]

    def ping(self) -> None:
        self._client.ping()
