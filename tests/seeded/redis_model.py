"""As much of Redis as the protocol uses, on a virtual clock. It runs the real Lua."""

import copy
import json
from functools import cache

import redis
from lupa.lua51 import LuaRuntime

_lua = LuaRuntime()
_lua.globals().cjson = _lua.table(decode=lambda text: _lua.table_from(json.loads(text), recursive=True))
_lua.globals().redis = _lua.table()


@cache
def _compiled(source):
    return _lua.eval(f"function(KEYS, ARGV) {source}\nend")


def _to_lua(reply):
    return False if reply is None else _lua.table_from(reply) if isinstance(reply, list) else reply


def _to_client(reply):
    if reply is None or reply is False:
        return None
    if isinstance(reply, str):
        return reply.encode()
    return (
        reply
        if isinstance(reply, int | float | bytes)
        else [_to_client(each) for each in (reply if isinstance(reply, list) else reply.values())]
    )


class RedisModel:
    def __init__(self, clock, deliver):
        """`deliver(key, value, push)` decides whether, when and how often a message reaches its list."""
        self._clock, self._deliver = clock, deliver
        self.data, self._expires, self.starts = {}, {}, 1
        self.reloaded = lambda: None
        self.watches, self.listeners = {}, {}
        """The key that each connection watches, or None once that is touched; and who listens on each channel."""

    def snapshot(self):
        return {key: copy.copy(value) for key, value in self.data.items()}, dict(self._expires)

    def restart(self, snapshot=({}, {})):
        self.reload(snapshot)
        self.watches, self.listeners, self.starts = {}, {}, self.starts + 1

    def reload(self, snapshot):
        """In the same process, whose connections stay. A WATCH notices only if its key was there, or comes."""
        for key in (*self.data, *snapshot[0]):
            self._touch(key)
        self.data, self._expires = copy.deepcopy(snapshot)
        self.reloaded()

    def flush(self):
        self.reload(({}, {}))

    def _touch(self, key):
        self.watches |= {connection: None for connection, watched in self.watches.items() if watched == key}

    def eval(self, source, keys, args):
        def call(command, *words):
            assert command == "TIME" or words[0] in keys, f"{words[0]} is not declared"
            return _to_lua(self.call(command, *words))

        _lua.globals().redis.call = call
        return _compiled(source)(_lua.table(*keys), _lua.table(*map(str, args)))

    def call(self, command, key=None, *rest):
        if command == "blpop":
            return self.blpop(key, *rest)
        if self._expires.get(key, float("inf")) <= self._clock():
            self._del(key)
        reply = getattr(self, f"_{command.lower()}")(key, *rest)
        if self.data.get(key) in ([], {}):
            self._del(key)
        return reply

    def _pubsub(self, _, channel):
        return [channel, int(channel in self.listeners)]

    def _time(self, _):
        return [str(part) for part in divmod(int(self._clock() * 1e6), 10**6)]

    def _get(self, key):
        return self.data.get(key)

    def _set(self, key, value, *options):
        if "NX" in options and key in self.data:
            return None
        self._del(key)
        self._touch(key)
        self.data[key] = value
        if "PX" in options:
            self._pexpire(key, options[-1])
        return "OK"

    def _del(self, *keys):
        for key in keys:
            if self.data.pop(key, None) is not None:
                self._touch(key)
            self._expires.pop(key, None)
        return 1

    _unlink = _del

    def _exists(self, key):
        return int(key in self.data)

    def _pexpire(self, key, milliseconds):
        if key in self.data:
            self._expires[key] = self._clock() + int(milliseconds) / 1000
        return int(key in self.data)

    def _expire(self, key, seconds):
        return self._pexpire(key, int(seconds) * 1000)

    def _hset(self, key, field, value=None):
        self.data.setdefault(key, {})[field] = value
        return 1

    def _hget(self, key, field):
        return self.data.get(key, {}).get(field)

    def _hmget(self, key, *fields):
        return [self._hget(key, field) for field in fields]

    def _hdel(self, key, *fields):
        for field in fields:
            self.data.get(key, {}).pop(field, None)
        return 1

    def _hvals(self, key):
        return list(self.data.get(key, {}).values())

    _sadd, _srem = _hset, _hdel

    def _smembers(self, key):
        return list(self.data.get(key, ()))

    def _sismember(self, key, member):
        return int(member in self.data.get(key, ()))

    def _rpush(self, key, *values):
        for value in values:
            self._deliver(key, value, lambda value=value: self.data.setdefault(key, []).append(value))
        return self._llen(key)

    def _lpush(self, key, value):
        self._deliver(key, value, lambda: self.data.setdefault(key, []).insert(0, value))
        return self._llen(key)

    def _lpop(self, key, count=None):
        items = self.data.get(key)
        if not items:
            return None
        return items.pop(0) if count is None else [items.pop(0) for _ in items[:count]]

    def blpop(self, keys, _):
        """It does not wait."""
        return next(([key, value] for key in keys if (value := self.call("lpop", key)) is not None), None)

    def _llen(self, key):
        return len(self.data.get(key, ()))

    def _ltrim(self, key, first, last):
        del self.data.get(key, [])[int(last) + 1 :]
        return "OK"


class Connection:
    """What the protocol's classes take for a redis-py client. `hazard` is called before and after each round trip."""

    def __init__(self, server, hazard, block=lambda: None):
        """`block` is called where a slot would have waited."""
        self._server, self._hazard, self._block = server, hazard, block
        self._start = None
        self.bytes = 0
        """Sent and received by `exchange`."""

    def _trip(self, work):
        self._hazard()
        reply = work()
        self._hazard()
        return _to_client(reply)

    def pubsub(self):
        return _Listener(self._server, self)

    def die(self):
        """Its process has, so the kernel closes its connections."""
        self._server.listeners = {channel: who for channel, who in self._server.listeners.items() if who is not self}

    def register_script(self, source):
        def script(keys=(), args=()):
            return self._trip(lambda: self._server.eval(source, keys, args))

        script.sha = source
        return script

    def exchange(self, *commands, meanwhile=None):
        def answer(command, *words):
            if command == "EVALSHA":
                source, count, *rest = words
                return self._server.eval(source, rest[:count], rest[count:])
            return self._server.blpop(words[:-1], 0) if command == "BLPOP" else self._server.call(command, *words)

        def answer_all():
            server, replies, queued = self._server, [], None
            if self._start not in (None, server.starts):
                raise redis.ConnectionError
            for command, *words in commands:
                if command == "WATCH":
                    server.watches[self], self._start, reply = words[0], server.starts, "OK"
                elif command == "MULTI":
                    queued, reply = [], "OK"
                elif command == "EXEC":
                    is_whole = server.watches.pop(self, True)
                    queued, reply = None, [answer(*each) for each in queued] if is_whole else None
                else:
                    reply = answer(command, *words) if queued is None else queued.append((command, *words))
                replies.append(reply)
            return replies

        try:
            replies = self._trip(answer_all)
        except BaseException:
            self._server.watches.pop(self, None)
            self._start = None
            raise
        if meanwhile:
            meanwhile()
        self.bytes += _size(commands) + _size(replies)
        if replies[-1] is None and commands[-1][0] == "BLPOP":
            self._block()
        return replies

    def pipeline(self, transaction=True):
        return _Pipeline(self)

    def __getattr__(self, command):
        return lambda *words: self._trip(lambda: self._server.call(command, *words))


def _size(value):
    if isinstance(value, list | tuple):
        return sum(map(_size, value))
    return len(value) if isinstance(value, str | bytes) else 0


class _Listener:
    def __init__(self, server, connection):
        self._server, self._connection, self.close = server, connection, connection.die

    def subscribe(self, channel):
        self._connection._trip(lambda: self._server.listeners.__setitem__(channel, self._connection))


class _Pipeline:
    def __init__(self, connection):
        self._connection, self._commands = connection, []

    def __getattr__(self, command):
        return lambda *words: self._commands.append((command, *words)) or self

    def execute_command(self, *words):
        self._commands.append(words)

    def execute(self):
        connection = self._connection
        replies = connection._trip(lambda: [connection._server.call(*words) for words in self._commands])
        # redis-py turns the reply to TIME into numbers.
        return [
            tuple(map(int, reply)) if words == ("time",) else reply
            for words, reply in zip(self._commands, replies, strict=True)
        ]
