"""What jobnet needs of a Redis, checked when a scheduler or worker starts."""

from typing import Any

import redis
from redis.exceptions import NoPermissionError

from jobnet_worker.protocol.address import Address
from jobnet_worker.protocol.keys import Keys

_PROBE = "return {redis.call('GET', KEYS[1]), redis.call('TIME')}"
_OLDEST = 6, 2


class Unsuitable(Exception):
    """This Redis answers, but jobnet cannot work on it."""


def check(address: Address) -> None:
    """Raises Unsuitable, or RedisError if it does not answer."""
    with address.connect() as client:
        try:
            lack = _lack(client, Keys(address.namespace))
        except (NoPermissionError, redis.ResponseError) as error:
            if isinstance(error, redis.ReadOnlyError) or str(error).startswith("BUSY"):
                raise
            lack = (
                f"refuses a command that jobnet needs ({error}). Its user needs INFO, TIME, Lua scripts, "
                f"transactions, all channels, and the keys {address.namespace}:*"
            )
    if lack:
        raise Unsuitable(f"Redis at {address} {lack}.")


def _lack(client: Any, keys: Keys) -> str | None:
    info = client.info()
    if info.get("cluster_enabled"):
        return "is a Redis Cluster, which is not supported. Use a single server, or Sentinel"
    version = str(info.get("redis_version", ""))
    if version and tuple(map(int, version.split(".")[:2])) < _OLDEST:
        return f"has version {version}, and jobnet needs 6.2 or later"
    if info.get("maxmemory") and info.get("maxmemory_policy") != "noeviction":
        return "may evict keys; set its maxmemory-policy to noeviction"
    with client.pipeline() as transaction:
        transaction.watch(keys.life)
        client.register_script(_PROBE)(keys=[keys.life])
    client.pubsub_numsub(keys.presence(""))
    return None
