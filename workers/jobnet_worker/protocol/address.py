"""One Redis URL, as redis-py and as Celery each want it."""

import re
import ssl
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url, to_bool
from redis.retry import Retry

SCHEMES = ("redis", "rediss", "unix", "sentinel")
_CERTIFICATE_CHECKS = {"none": ssl.CERT_NONE, "optional": ssl.CERT_OPTIONAL, "required": ssl.CERT_REQUIRED}


@dataclass(frozen=True)
class Address:
    url: str
    """`redis://`, `rediss://`, `unix://PATH`, or `sentinel://HOST:PORT,HOST:PORT/MASTER[/DB]`."""
    namespace: str

    def __post_init__(self) -> None:
        try:
            self._check()
        except (ValueError, TypeError, KeyError, redis.RedisError):
            # The cause would quote the URL, password and all.
            raise ValueError(
                "JOBNET_REDIS_URL must look like redis://:PASSWORD@HOST:6379/0, rediss://..., unix:///PATH or "
                "sentinel://HOST:26379,HOST:26379/MASTER, with special characters in the password percent-encoded "
                "and only options that fit its scheme."
            ) from None

    def _check(self) -> None:
        parts = urlsplit(self.url)
        # After a bare "/", "?" or "#" the rest of a password would pass for a path, which messages show.
        if parts.scheme not in SCHEMES or parts.fragment or any("@" in key for key, _ in parse_qsl(parts.query, True)):
            raise ValueError
        if parts.scheme in ("redis", "rediss"):
            int(parts.path.strip("/") or 0)
        elif parts.scheme == "sentinel" and "@" in parts.path:
            raise ValueError
        # This opens nothing, and refuses unknown options.
        self.connect().connection_pool.make_connection()
        self.celery_settings()

    def __repr__(self) -> str:
        """Without credentials."""
        parts = urlsplit(self.url)
        host = "" if parts.scheme == "unix" else parts.netloc.rpartition("@")[2]
        return f"{parts.scheme}://{host}{parts.path}"

    def failure(self, error: Exception) -> str:
        """A sentence on why it cannot be used."""
        cause = re.sub(r"^Error (-?\d+ )?(while )?connecting to \S+ ", "", str(error)).partition(". ")[0].rstrip(".")
        # Sentinel's errors describe the whole client, settings included.
        return f"Cannot use Redis at {self}: {cause.partition(' : ')[0]}."

    def connect(self, timeout: float = 3) -> redis.Redis:
        """A client that never retries by itself: every caller has its own way to recover."""
        options: dict[str, Any] = {
            "socket_timeout": timeout,
            "socket_connect_timeout": timeout,
            "retry": Retry(NoBackoff(), 0),
            "protocol": 2,
        }
        parts = urlsplit(self.url)
        if parts.scheme != "sentinel":
            return redis.Redis.from_url(self.url, **options)
        hosts, master, db, sentinel_options = self._sentinel()
        if tls := self._tls():
            options |= {"ssl": True, **tls}
        sentinels = redis.Sentinel(hosts, sentinel_kwargs=options | sentinel_options, **options)
        client: redis.Redis = sentinels.master_for(
            master,
            db=db,
            username=unquote(parts.username or "") or None,
            password=unquote(parts.password or "") or None,
        )
        return client

    def _sentinel(self) -> tuple[list[tuple[str, int]], str, int, dict[str, Any]]:
        parts = urlsplit(self.url)
        query, tls = dict(parse_qsl(parts.query)), self._tls()
        places = [urlsplit(f"//{each}") for each in parts.netloc.rpartition("@")[2].split(",")]
        master, _, db = parts.path.strip("/").partition("/")
        if not master or query.keys() - {"sentinel_password", "ssl", *tls}:
            raise ValueError
        options: dict[str, Any] = {"ssl": True, **tls} if tls else {}
        if "sentinel_password" in query:
            options["password"] = query["sentinel_password"]
        hosts = [(place.hostname or "", place.port or 26379) for place in places]
        return hosts, unquote(master), int(db or 0), options

    def _tls(self) -> dict[str, Any]:
        """Empty without TLS. Unless the URL says otherwise, both the certificate and its name are checked."""
        parts = urlsplit(self.url)
        query = dict(parse_qsl(parts.query))
        if parts.scheme != "rediss" and not to_bool(query.get("ssl")):  # type: ignore[no-untyped-call]
            return {}
        return {key: value for key, value in query.items() if key.startswith("ssl_")} | {
            "ssl_cert_reqs": _CERTIFICATE_CHECKS[query.get("ssl_cert_reqs", "required")],
            "ssl_check_hostname": to_bool(query.get("ssl_check_hostname", "true")),  # type: ignore[no-untyped-call]
        }

    def celery_settings(self) -> dict[str, Any]:
        parts = urlsplit(self.url)
        transport: dict[str, Any] = {
            "global_keyprefix": f"{self.namespace}:",
            "ack_emulation": False,
            "priority_steps": [0],
            "socket_timeout": 5,
            "socket_connect_timeout": 5,
            "health_check_interval": 3,
        }
        if parts.scheme == "sentinel":
            hosts, master, db, sentinel_options = self._sentinel()
            transport |= {"master_name": master, "sentinel_kwargs": {"socket_timeout": 2, **sentinel_options}}
            login = _login(unquote(parts.username or ""), unquote(parts.password or ""))
            url = ";".join(f"sentinel://{login}{_place(host, port)}/{db}" for host, port in hosts)
        else:
            # As redis-py reads it, so that both reach the same database as the same user.
            read = parse_url(self.url)  # type: ignore[no-untyped-call]
            login, db = _login(read.get("username", ""), read.get("password", "")), read.get("db", 0)
            if parts.scheme == "unix":
                url = f"redis+socket://{login}{quote(read['path'])}?virtual_host={db}"
            else:
                url = f"{parts.scheme}://{login}{_place(read.get('host', 'localhost'), read.get('port', 6379))}/{db}"
        return {"broker_url": url, "broker_transport_options": transport, "broker_use_ssl": self._tls() or False}


def _login(user: str, password: str) -> str:
    return f"{quote(user, safe='')}:{quote(password, safe='')}@" if user or password else ""


def _place(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
