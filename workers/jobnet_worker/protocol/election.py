"""Which scheduler holds the lease, and which life Redis is in.

A scheduler keeps a WATCH on the life's key, and runs its scripts in transactions under it. A flush, a reload or a
resync fails the next transaction, and a restart or a failover ends the connection. A standby that has watched since
before one of the leader's writes knows that the life was whole until then, and can go on with it. Any other
scheduler begins a new one.

A leader also listens on a channel that is named after its lease. When its process dies, the kernel closes that
connection, and a standby takes the lease at once. A leader that is frozen or cut off keeps it until it runs out.
"""

import secrets
from typing import Any

import redis
from redis.exceptions import NoScriptError

from jobnet_worker.protocol.exchange import Command, Exchange
from jobnet_worker.protocol.keys import PROTOCOL, Keys

_ACQUIRE = """
local lease, life, mark = KEYS[1], KEYS[2], KEYS[3]
local token, ttl, dead, vouched_for, new_life = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]
local holder = redis.call('GET', lease)
if not holder or holder == dead then
  holder = token
  redis.call('SET', lease, token, 'PX', ttl)
  if redis.call('GET', life) ~= vouched_for then redis.call('SET', life, new_life) end
end
return {holder, redis.call('GET', life) or '', redis.call('GET', mark) or '0'}
"""

_RENEW = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('PEXPIRE', KEYS[1], ARGV[2])"

_RESIGN = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end"


class Deposed(Exception):
    """The lease is gone, or Redis has begun a new life."""

    def __init__(self, cause: str = "the lease is gone, or Redis has begun a new life") -> None:
        super().__init__(cause)


class Election:
    def __init__(self, client: Any, keys: Keys, exchange: Exchange) -> None:
        self._client, self._keys, self._exchange = client, keys, exchange
        self._acquire, self._renew, self._resign = map(client.register_script, (_ACQUIRE, _RENEW, _RESIGN))
        self.token = self.life = ""
        self.mark = 0
        self._watching = False
        self._watched_from: int | None = None
        """The first mark that was read under the present WATCH."""
        self._vouched_for = ""
        self._present = self._dead = ""
        """The tokens of the leader that was last seen listening, and of the one that has stopped."""
        self._presence: Any = None

    def exchange(self, *commands: Command) -> list[Any]:
        """Make a round trip on the connection that holds the WATCH."""
        try:
            return self._exchange(*commands)
        except BaseException:
            self._doubt(watching=False)
            raise

    def _doubt(self, watching: bool = True) -> None:
        self._watching, self._watched_from, self._vouched_for = watching, None, ""

    def run(self, script: Any, keys: tuple[str, ...], *arguments: str | int, first: tuple[Command, ...] = ()) -> Any:
        """Returns the script's answer, or None if Redis may have lost something since the last call."""
        call = "EVALSHA", script.sha, len(keys), *keys, *arguments
        *_, done, _ = self.exchange(*first, ("MULTI",), call, ("EXEC",), ("WATCH", self._keys.life))
        if done is None:
            self._doubt()
        elif isinstance(done[0], NoScriptError):
            self._client.script_load(script.script)
            return self.run(script, keys, *arguments)
        elif isinstance(done[0], redis.RedisError):
            raise done[0]
        return done and done[0]

    def acquire(self, seconds: float) -> bool:
        keys, token = self._keys, f"{PROTOCOL}:{secrets.token_hex(16)}"
        about = token, int(seconds * 1000), self._dead, self._vouched_for or "none", secrets.token_hex(8)
        was_watching = self._watching
        if (answer := self.run(self._acquire, (keys.lease, keys.life, keys.mark), *about)) is None:
            return self.acquire(seconds)
        holder, life, mark = answer[0].decode(), answer[1].decode(), int(answer[2])
        self._watching = True
        if mark < self.mark:
            self._doubt()
        self.mark = mark
        if holder == token:
            self.token, self.life, self._vouched_for = token, life, life
            return True
        if self._watched_from is not None and mark > self._watched_from:
            self._vouched_for = life
        elif self._watched_from is None and was_watching:
            self._watched_from = mark
        return self._has_just_died(holder) and self.acquire(seconds)

    def _has_just_died(self, holder: str) -> bool:
        """Only a leader that was seen listening counts, since a proxy may hide every listener."""
        if self.exchange(("PUBSUB", "NUMSUB", self._keys.presence(holder)))[0][1]:
            self._present = holder
        elif holder == self._present != self._dead:
            self._dead = holder
            return True
        return False

    def show_presence(self) -> None:
        """Call once the lease is acquired."""
        self._presence = self._client.pubsub()
        self._presence.subscribe(self._keys.presence(self.token))

    def renew(self, seconds: float) -> None:
        """Any thread may call this."""
        if not self._renew(keys=[self._keys.lease], args=[self.token, int(seconds * 1000)]):
            raise Deposed

    def resign(self) -> None:
        presence, self._presence = self._presence, None
        try:
            self._resign(keys=[self._keys.lease], args=[self.token])
        finally:
            if presence:
                presence.close()
