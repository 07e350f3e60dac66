"""Compiled definitions by version. Only a rename changes a stored version, and empties the cache."""

import threading
from collections import OrderedDict
from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, select

from jobnet.definitions.compiled import Definition
from jobnet.definitions.compiler import compile_body
from jobnet.errors import BadInput
from jobnet.store import tables
from jobnet.store.bulk import chunks
from jobnet.timing.instants import Instant
from jobnet_worker.values import loads

CACHED_VERSIONS = 5000
CACHED_BYTES = 4 * 2**20
"""Of stored text; the compiled form is about ten times that."""

_BODIES = select(tables.versions.c.id, tables.versions.c.body, tables.versions.c.fired).where(
    tables.versions.c.id.in_(bindparam("ids", expanding=True))
)


class Catalog:
    def __init__(self) -> None:
        self._cached: OrderedDict[int, tuple[Definition | str, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()
        self._renamed_at: Instant | None = None

    def refresh(self, connection: Connection) -> None:
        self.note_renames(connection.execute(select(tables.cluster.c.renamed_at)).scalar())

    def note_renames(self, renamed_at: Instant | None) -> None:
        """Take the time of the cluster's last rename, which the caller has read."""
        with self._lock:
            if renamed_at != self._renamed_at:
                self._cached.clear()
                self._bytes = 0
            self._renamed_at = renamed_at

    def get(self, connection: Connection, version: int) -> Definition:
        with self._lock:
            if version not in self._cached:
                self._load(connection, [version])
            self._cached.move_to_end(version)
            found = self._cached[version][0]
        if isinstance(found, str):
            raise BadInput(found)
        return found

    def prefetch(self, connection: Connection, versions: Iterable[int]) -> None:
        with self._lock:
            for chunk in chunks({version for version in versions if version not in self._cached}):
                self._load(connection, chunk)

    def _load(self, connection: Connection, versions: list[int]) -> None:
        bodies = {version: texts for version, *texts in connection.execute(_BODIES, {"ids": versions})}
        for version in versions:
            body, fired = bodies.get(version, ("", None))
            try:
                found: Definition | str = compile_body(loads(body), loads(fired or "{}"))
            except Exception as error:
                found = f"its stored definition is {f'broken: {error!r}' if body else 'missing'}"
            self._cached[version] = found, len(body)
            self._bytes += len(body)
            while len(self._cached) > CACHED_VERSIONS or (self._bytes > CACHED_BYTES and len(self._cached) > 16):
                self._bytes -= self._cached.popitem(last=False)[1][1]
