"""Round trips on one bare connection. For a short job, redis-py's pool and pipelines cost a slot more than Redis."""

from typing import Any, Protocol

import redis


class Exchange(Protocol):
    def __call__(self, *commands: tuple[str | int | float, ...]) -> Any:
        """Send them together, and return the reply to the last. Raises RedisError."""


class BareConnection:
    def __init__(self, client: redis.Redis) -> None:
        self._pool: Any = client.connection_pool
        self._connection: Any = None

    def __call__(self, *commands: tuple[str | int | float, ...]) -> Any:
        connection = self._connection = self._connection or self._pool.get_connection()
        try:
            connection.send_packed_command(connection.pack_commands(commands), check_health=False)
            return [connection.read_response() for _ in commands][-1]
        except BaseException:
            # Replies may be left unread. With Sentinel, the pool also finds the new master.
            self._connection = None
            connection.disconnect()
            self._pool.release(connection)
            raise
