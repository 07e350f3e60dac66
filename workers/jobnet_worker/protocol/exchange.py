"""Round trips on one bare connection. For a short job, redis-py's pool and pipelines cost more than Redis itself."""

import os
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import hiredis
import redis
from redis.exceptions import NoScriptError

Command = tuple[str | bytes | int | float, ...]
_LONG = 2**20
_pack: Any = hiredis.pack_command


class Exchange(Protocol):
    def __call__(self, *commands: Command, meanwhile: Callable[[], None] | None = None) -> list[Any]:
        """Send them together, call `meanwhile`, and return their replies. Raises RedisError."""


class BareConnection:
    """For one thread."""

    def __init__(self, client: redis.Redis) -> None:
        self._pool: Any = client.connection_pool
        self._connection: Any = None

    def __call__(self, *commands: Command, meanwhile: Callable[[], None] | None = None) -> list[Any]:
        connection = self._connection = self._connection or self._pool.get_connection()
        try:
            packed = list(map(_pack, commands))
            # Short ones go in one write, and a long one is not copied for that.
            connection.send_packed_command(packed if len(packed[0]) > _LONG else [b"".join(packed)], check_health=False)
            if meanwhile:
                meanwhile()
            return [connection.read_response() for _ in commands]
        except BaseException:
            # Replies may be left unread. With Sentinel, the pool also finds the new master.
            self._connection = None
            connection.disconnect()
            self._pool.release(connection)
            raise


class SharedConnection:
    """For any thread or forked process, and for commands that may be sent twice: an idle connection may have ended."""

    def __init__(self, client: redis.Redis) -> None:
        self._client, self._pid = client, os.getpid()
        self._idle: list[BareConnection] = []

    def __call__(self, *commands: Command) -> list[Any]:
        if self._pid != os.getpid():
            self._pid, self._idle = os.getpid(), []
        try:
            replies = (connection := self._idle.pop())(*commands)
        except (IndexError, redis.ConnectionError):
            replies = (connection := BareConnection(self._client))(*commands)
        self._idle.append(connection)
        return replies


def run_script(exchange: Exchange, script: Any, keys: Sequence[str], *arguments: str | int) -> Any:
    try:
        return exchange(("EVALSHA", script.sha, len(keys), *keys, *arguments))[0]
    except NoScriptError:
        return script(keys=keys, args=arguments)  # This loads it.
