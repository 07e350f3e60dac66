"""The failed runs that still need a person, however old they are.

Nothing stored says that a failure is settled, and a search for the success that made one good may read all the later
runs of its jobnet. So a process judges failures together when it first sees them, and remembers those that are settled
for good. At each later look it judges the open ones by what has been said of them and by the latest successes. That
misses a success such as the rerun of an old run, so the open ones also take turns to have a full search.
"""

import threading
import time
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from jobnet import store
from jobnet.client.backend import Backend
from jobnet.client.context import Context
from jobnet.client.implementations.settled import Failures
from jobnet.store.bulk import chunks
from jobnet.timing.instants import HOUR, Instant

SEARCHES_IN_VAIN = 25
SECONDS_IN_VAIN = 0.1
"""A look stops searching once so many failures have proved to be open, or those have taken this long."""
REST = 50
"""After one search that took longer than that, there is none for so many times the excess."""


@dataclass
class _Memory:
    """What a process knows of one tenant's failures. A run that fails again has a new end, and so is new."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    looked_at: Instant = 0
    ended_at: dict[str, Instant] = field(default_factory=dict)
    in_turn: dict[str, None] = field(default_factory=dict)
    """Those that are not settled for good. The first is the next to have a search."""
    rests_until: float = 0


_memories: WeakKeyDictionary[Backend, dict[str, _Memory]] = WeakKeyDictionary()


def open_failures(context: Context, connection: store.Connection, limit: int) -> list[str]:
    """Returns the ids of the newest. One that is made good may be among them until its turn, but none is left out."""
    memory = _memories.setdefault(context.backend, {}).setdefault(context.tenant, _Memory())
    with memory.lock:
        now, failed = context.database.now(connection), store.listing.failures(connection, context.tenant)
        new = [run_id for run_id, ended_at in failed.items() if memory.ended_at.get(run_id) != ended_at]
        # The new ones go first, and pruned ones are forgotten.
        memory.in_turn = dict.fromkeys([*new, *(each for each in memory.in_turn if each in failed)])
        quick = Failures(context, connection, searches=False)
        quick.find_successes(new)
        for ids in chunks(new):
            _still_open(connection, memory, quick, ids)
        since, memory.ended_at, memory.looked_at = (memory.looked_at or now) - HOUR, failed, now
        _search_in_turn(context, connection, memory)
        found: list[str] = []
        for ids in chunks([each for each in failed if each in memory.in_turn]):
            quick.find_successes(ids, since)
            found += _still_open(connection, memory, quick, ids)
            if len(found) >= limit:
                break
        return found[:limit]


def _search_in_turn(context: Context, connection: store.Connection, memory: _Memory) -> None:
    """A search that settles a failure is the last that it needs, and so does not count."""
    if time.monotonic() < memory.rests_until:
        return
    failures, searches, seconds = Failures(context, connection), 0, 0.0
    for run_id in list(memory.in_turn):
        began = time.monotonic()
        _still_open(connection, memory, failures, [run_id])
        if run_id in memory.in_turn:
            memory.in_turn[run_id] = memory.in_turn.pop(run_id)
            searches, seconds = searches + 1, seconds + (took := time.monotonic() - began)
            if searches >= SEARCHES_IN_VAIN or seconds >= SECONDS_IN_VAIN:
                memory.rests_until = time.monotonic() + REST * (took - SECONDS_IN_VAIN)
                return


def _still_open(connection: store.Connection, memory: _Memory, failures: Failures, ids: list[str]) -> list[str]:
    """Returns the ids of those that are open, and notes those that are settled for good."""
    runs, found = store.listing.in_order(connection, ids), []
    failures.read_ahead(runs)
    for run in runs:
        settled = failures.settled(run)
        # To decline one job says nothing of another that may or may not have done its work.
        if settled is None or (settled.reason == "declined" and failures.has_unknown_job(run)):
            found.append(run.id)
        elif settled.lasts:
            del memory.in_turn[run.id]
    return found
