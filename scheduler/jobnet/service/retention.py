"""Pruning the runs of jobnets that have a `keep`, in a thread beside the leader."""

import logging
import threading
import time
from itertools import groupby

from jobnet.errors import Unreachable
from jobnet.store import pruning
from jobnet.store.database import Database

log = logging.getLogger(__name__)

RUNS_OF_A_JOBNET = 1000
"""In one round, so that one long history does not put off the others."""
SHORTEST_REST_SECONDS = 5
REST_FOR_A_SEARCH = 100
"""A search costs more with more jobnets. This holds it to a hundredth of the time."""


class Pruner:
    def __init__(self, database: Database) -> None:
        self._database, self._over = database, threading.Event()

    def __enter__(self) -> "Pruner":
        threading.Thread(target=self._run, name="retention", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()

    def _run(self) -> None:
        rest: float = SHORTEST_REST_SECONDS
        while not self._over.wait(rest):
            try:
                rest = self.prune()
            except Unreachable:
                continue  # The leader says so.
            except Exception:
                log.exception("Pruning by `keep` failed.")
                rest = 60

    def prune(self) -> float:
        """Returns the seconds to rest."""
        began = time.monotonic()
        with self._database.read() as connection:
            expiries = pruning.past_their_keep(connection, self._database.now(connection))
            searched, deleted = time.monotonic() - began, 0
            while expiries and not self._over.is_set():
                unfinished = []
                for tenant, group in groupby(expiries, key=lambda each: each.tenant):
                    own = list(group)
                    runs = pruning.old_runs(connection, own, RUNS_OF_A_JOBNET)
                    deleted += (count := pruning.delete_runs(self._database, tenant, runs))
                    if count >= RUNS_OF_A_JOBNET:
                        unfinished += own
                expiries = unfinished
        # A round that finds only runs which must be spared is all search.
        return max(SHORTEST_REST_SECONDS, (searched if deleted else time.monotonic() - began) * REST_FOR_A_SEARCH)
