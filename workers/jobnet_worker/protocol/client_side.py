"""What clients do in Redis. Neither is needed for correctness."""

from collections.abc import Callable
from typing import Any

import redis

from jobnet_worker.protocol.exchange import Exchange, SharedConnection
from jobnet_worker.protocol.keys import Keys


class ClientSide:
    def __init__(self, client: redis.Redis, namespace: str, exchange: Exchange | None = None) -> None:
        self._client: Any = client
        self._keys = Keys(namespace)
        self._shared: Callable[..., object] = exchange or SharedConnection(client)

    def wake(self, what: str) -> None:
        """Have the leader look now, rather than within the second."""
        self._shared(("LPUSH", self._keys.wake, what), ("LTRIM", self._keys.wake, 0, 99))

    def output(self, attempt: str) -> tuple[str, int]:
        """A running attempt's output so far, and its size before anything was cut."""
        total, _, text = (self._client.get(self._keys.output(attempt)) or b"0 ").partition(b" ")
        return text.decode(), int(total)

    def ping(self) -> None:
        self._client.ping()
