"""What clients do in Redis. Neither is needed for correctness."""

from typing import Any

import redis

from jobnet_worker.protocol.keys import Keys

_WAKE = "if redis.call('LPUSH', KEYS[1], ARGV[1]) > 100 then redis.call('LTRIM', KEYS[1], 0, 99) end"


class ClientSide:
    def __init__(self, client: redis.Redis, namespace: str) -> None:
        self._client: Any = client
        self._keys = Keys(namespace)
        self._wake = self._client.register_script(_WAKE)

    def wake(self, what: str) -> None:
        """Have the leader look now, rather than within the second."""
        self._wake(keys=[self._keys.wake], args=[what])

    def output(self, attempt: str) -> tuple[str, int]:
        """A running attempt's output so far, and its size before anything was cut."""
        total, _, text = (self._client.get(self._keys.output(attempt)) or b"0 ").partition(b" ")
        return text.decode(), int(total)

    def ping(self) -> None:
        self._client.ping()
