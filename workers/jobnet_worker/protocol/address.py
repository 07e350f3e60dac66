"""One Redis URL, as redis-py and as Celery each want it."""

import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

SCHEMES = ("redis", "rediss", "unix", "sentinel")


@dataclass(frozen=True)
class Address:
    url: str
    """`redis://`, `rediss://`, `unix://PATH`, or `sentinel://HOST:PORT,HOST:PORT/MASTER[/DB]`."""
    namespace: str

    def __post_init__(self) -> None:
        try:
            if urlsplit(self.url).scheme not in SCHEMES:
                raise ValueError
            self.connect()
        except (ValueError, TypeError):
            # The cause would quote the URL, password and all.
            raise ValueError(
                "JOBNET_REDIS_URL must look like redis://:PASSWORD@HOST:6379/0, rediss://..., unix:///PATH or "
                "sentinel://HOST:26379,HOST:26379/MASTER, with special characters in the password percent-encoded."
            ) from None

    def __repr__(self) -> str:
        """Without credentials."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def connect(self, timeout: float = 3) -> redis.Redis:
        """A client that never retries by itself: every caller has its own way to recover."""
        options: dict[str, Any] = {
            "socket_timeout": timeout,
            "socket_connect_timeout": timeout,
            "retry": Retry(NoBackoff(), 0),
            "protocol": 2,
        }
        if not self.url.startswith("sentinel"):
            return redis.Redis.from_url(self.url, **options)
        hosts, master, db, sentinel_options = self._sentinel()
        parts = urlsplit(self.url)
        sentinels = redis.Sentinel(hosts, sentinel_kwargs=options | sentinel_options, **options)
        client: redis.Redis = sentinels.master_for(
            master,
            db=db,
            username=unquote(parts.username or "") or None,
            password=unquote(parts.password or "") or None,
        )
        return client

    def _sentinel(self) -> tuple[list[tuple[str, int]], str, int, dict[str, str]]:
        parts = urlsplit(self.url)
        places = [urlsplit(f"//{each}") for each in parts.netloc.rpartition("@")[2].split(",")]
        master, _, db = parts.path.strip("/").partition("/")
        if not master:
            raise ValueError
        password = dict(parse_qsl(parts.query)).get("sentinel_password")
        hosts = [(place.hostname or "", place.port or 26379) for place in places]
        return hosts, unquote(master), int(db or 0), {"password": password} if password else {}

    def celery_settings(self) -> dict[str, Any]:
        parts = urlsplit(self.url)
        query = dict(parse_qsl(parts.query))
        credentials = parts.netloc.rpartition("@")[0]
        login = f"{credentials}@" if credentials else ""
        transport: dict[str, Any] = {
            "global_keyprefix": f"{self.namespace}:",
            "ack_emulation": False,
            "priority_steps": [0],
            "socket_timeout": 5,
            "socket_connect_timeout": 5,
            "health_check_interval": 3,
        }
        settings: dict[str, Any] = {"broker_transport_options": transport}
        if parts.scheme == "sentinel":
            hosts, master, db, sentinel_options = self._sentinel()
            transport |= {"master_name": master, "sentinel_kwargs": {"socket_timeout": 2, **sentinel_options}}
            url = ";".join(f"sentinel://{login}{host}:{port}/{db}" for host, port in hosts)
        elif parts.scheme == "unix":
            login = login or (f":{quote(query['password'], safe='')}@" if "password" in query else "")
            url = f"redis+socket://{login}{parts.path}?virtual_host={query.get('db', 0)}"
        else:
            url = f"{parts.scheme}://{parts.netloc}/{parts.path.strip('/') or query.get('db', 0)}"
        if parts.scheme == "rediss":
            checks = {"none": ssl.CERT_NONE, "optional": ssl.CERT_OPTIONAL, "required": ssl.CERT_REQUIRED}
            tls: dict[str, Any] = {key: value for key, value in query.items() if key.startswith("ssl_")}
            tls["ssl_cert_reqs"] = checks[tls.get("ssl_cert_reqs", "required")]
            tls["ssl_check_hostname"] = tls.get("ssl_check_hostname", "true").lower() not in ("false", "no", "0")
            settings["broker_use_ssl"] = tls
        return settings | {"broker_url": url}
