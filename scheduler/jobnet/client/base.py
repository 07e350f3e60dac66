"""What every client command stands on: its tenant, who is acting, and the way to the database or the API."""

import copy
import getpass
import os
import time
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import redis
from sqlalchemy import Connection, bindparam, select

from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import check_name, hint
from jobnet.engine.ids import Ids
from jobnet.errors import Denied, NotFound
from jobnet.settings import Settings, load_settings
from jobnet.store import direct, rows, schema, tables
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import SECOND, Instant
from jobnet_worker.protocol.client_side import ClientSide

if TYPE_CHECKING:
    from jobnet.client.remote import Remote

LEADER_SILENCE = 5 * SECOND
NAMES_FOR_A_HINT = 2000
_cluster, _jobnets = tables.cluster.c, tables.jobnets.c


class Head(NamedTuple):
    """A jobnet as it stands, with two facts that come in the same query."""

    version: int
    definition: Definition
    now: Instant
    has_leader: bool


class Backend:
    """The connections and caches that clients share."""

    def __init__(self, settings: Settings, database: Database | None = None) -> None:
        self.settings, self._database = settings, database
        self.catalog = Catalog()
        self.ids = Ids()
        self._wake_again_at = 0.0

    @cached_property
    def database(self) -> Database:
        database = self._database or Database(self.settings.database())
        schema.prepare(database)
        return database

    @cached_property
    def redis(self) -> ClientSide:
        address = self.settings.redis()
        return ClientSide(address.connect(timeout=1), address.namespace)

    @cached_property
    def head_query(self) -> Any:
        now = self.database.now_column() if self.database.postgresql else bindparam("now")
        mine = (_jobnets.tenant == bindparam("tenant")) & (_jobnets.name == bindparam("name")) & ~_jobnets.deleted
        return select(_jobnets.version, now, _cluster.leader, _cluster.seen_at).join_from(
            tables.jobnets, tables.cluster, mine
        )

    def wake(self, what: str) -> None:
        """Only ever a shortcut: the leader looks by itself within a second."""
        if time.monotonic() >= self._wake_again_at:
            try:
                self.redis.wake(what)
            except redis.TimeoutError:
                self._wake_again_at = time.monotonic() + 5
            except redis.RedisError:
                return

    def close(self) -> None:
        if "database" in vars(self):
            self.database.close()


def is_leading(leader: str | None, seen_at: Instant | None, now: Instant) -> bool:
    return leader is not None and seen_at is not None and now - seen_at < LEADER_SILENCE


def _user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


class Base:
    def __init__(
        self,
        tenant: str | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        database_url: str | None = None,
        redis_url: str | None = None,
        home: str | os.PathLike[str] | None = None,
        namespace: str | None = None,
    ) -> None:
        """What is not given comes from the `JOBNET_*` variables. With a `url`, every command goes over HTTP."""
        settings = load_settings(
            tenant=tenant,
            url=url,
            token=token,
            database_url=database_url,
            redis_url=redis_url,
            home=home,
            namespace=namespace,
        )
        self.tenant = check_name(settings.tenant, "tenant")
        self.backend = Backend(settings)
        self.remote: Remote | None = None
        if url or (settings.url and not database_url and not home):
            from jobnet.client import remote

            self.remote = remote.Remote(settings.url or "", settings.token)
        self.who = _user()
        self.confined = False
        """Whether it may touch no tenant but its own."""

    def acting(self, tenant: str, who: str | None = None, confined: bool = False) -> Self:
        """A client for another tenant or person, on the same connections."""
        other = copy.copy(self)
        other.tenant, other.who, other.confined = check_name(tenant, "tenant"), who or self.who, confined
        return other

    def close(self) -> None:
        (self.remote or self.backend).close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _database(self) -> Database:
        return self.backend.database

    def _require_access(self, tenant: str | None) -> None:
        """None stands for all tenants."""
        if self.confined and tenant != self.tenant:
            raise Denied(f"This token is for tenant {self.tenant} only.")

    def _head(self, connection: Connection, jobnet: str) -> Head:
        values = {"tenant": self.tenant, "name": jobnet, "now": self._database.clock()}
        found = direct.fetch(connection, self.backend.head_query, **values)
        if not found:
            raise self._no_jobnet(connection, jobnet)
        version, now, leader, seen_at = found[0]
        return Head(version, self.backend.catalog.get(connection, version), now, is_leading(leader, seen_at, now))

    def _no_jobnet(self, connection: Connection, jobnet: str) -> NotFound:
        names = select(_jobnets.name).where(_jobnets.tenant == self.tenant, ~_jobnets.deleted).limit(NAMES_FOR_A_HINT)
        advice = hint(jobnet, connection.execute(names).scalars().all())
        if not advice and not self.confined:
            owner = select(_jobnets.tenant).where(_jobnets.name == jobnet, ~_jobnets.deleted).limit(1)
            advice = "".join(
                f"; tenant {each} has (use --tenant {each})" for each in connection.execute(owner).scalars()
            )
        return NotFound(f"Tenant {self.tenant} has no jobnet {jobnet}{advice}.")

    def _has_leader(self, connection: Connection) -> bool:
        leader, seen_at, now = connection.execute(
            select(_cluster.leader, _cluster.seen_at, self._database.now_column())
        ).one()
        return is_leading(leader, seen_at, now)

    def _record(
        self, connection: Connection, action: str, subject: str, comment: str | None, now: Instant, **options: Any
    ) -> None:
        """Note who did something that needs no scheduler."""
        row = {
            "tenant": self.tenant,
            "action": action,
            "subject": subject,
            "at": now,
            "who": self.who,
            "comment": comment,
        }
        given = {name: value for name, value in options.items() if value is not None}
        connection.execute(tables.commands.insert().values(**row, options=rows.to_json(given), done_at=now))
