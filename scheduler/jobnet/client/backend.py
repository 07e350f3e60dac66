"""The connections and caches that clients with the database share."""

import copy
import time
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from tempfile import TemporaryDirectory

import redis

from jobnet.client.heads import RecentHeads
from jobnet.engine.records import Ids
from jobnet.settings import Settings
from jobnet.store import cluster, schema
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet_worker.protocol.client_side import ClientSide
from jobnet_worker.protocol.leader_side import LeaderSide


class Backend:
    def __init__(self, settings: Settings, database: Database | None = None) -> None:
        self.settings, self._database = settings, database
        self.catalog = Catalog()
        self.heads = RecentHeads()
        self.ids = Ids()
        self._wake_again_at = 0.0

    @cached_property
    def _unprepared(self) -> Database:
        database = self._database or Database(self.settings.database())
        if self._database is None:
            # A pool refers to itself, so that of a dropped client would stay connected until a rare full collection.
            weakref.finalize(self, database.close)
        return database

    @cached_property
    def database(self) -> Database:
        schema.prepare(self._unprepared)
        return self._unprepared

    def upgrade_unless_led(self) -> None:
        """For a restored backup of an earlier release, on which no scheduler may start before it is recovered."""
        if not schema.is_empty(self._unprepared):
            with self._unprepared.read() as connection:
                is_led = cluster.is_led(self._unprepared, connection)
            schema.prepare(self._unprepared, upgrade=not is_led)

    @contextmanager
    def for_a_dry_run(self) -> Iterator["Backend"]:
        """Yields this backend, or one on a temporary database if using this one would create its tables."""
        if "database" in vars(self) or not schema.is_empty(self._unprepared):
            yield self
            return
        with (
            TemporaryDirectory(prefix="jobnet-") as folder,
            closing(Database(f"sqlite:///{folder}/jobnet.db", self._unprepared.clock)) as temporary,
        ):
            yield Backend(self.settings, temporary)

    def apart(self) -> "Backend":
        """Returns one on the same connections, whose cache of definitions is its own."""
        other = copy.copy(self)
        other.catalog = Catalog()
        return other

    @cached_property
    def redis(self) -> ClientSide:
        address = self.settings.redis()
        return ClientSide(address.connect(timeout=1), address.namespace)

    @cached_property
    def witnesses(self) -> LeaderSide:
        """For reading what Redis and the workers have seen of this database."""
        address = self.settings.redis()
        return LeaderSide(address.connect(timeout=1), address.namespace)

    def wake(self, what: str) -> None:
        """Wakes the leader. That is only ever a shortcut, since it looks by itself within a second."""
        if time.monotonic() >= self._wake_again_at:
            try:
                self.redis.wake(what)
            except redis.TimeoutError:
                self._wake_again_at = time.monotonic() + 5
            except redis.RedisError:
                return

    def close(self) -> None:
        if "_unprepared" in vars(self):
            self._unprepared.close()
