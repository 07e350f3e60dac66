"""Going on after a standstill. It takes the leader's place in the database, and leaves Redis to the next scheduler.

The standstill is lifted last, so a recovery that is cut short can be given again.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from jobnet.engine.core import Engine
from jobnet.engine.messages import STEP_SIZE, NodeChanged
from jobnet.engine.records import Ids, NodeState, Recovery
from jobnet.store import nodes, standstill
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.store.leader_store import LeaderStore
from jobnet.store.standstill import Standstill
from jobnet.timing.periods import DUSK

STARTS_WORK = ["rerun", "continue", "mark"]
"""The commands that are not carried out if a lost pass may have done so."""


@contextmanager
def _engine(database: Database, ids: Ids) -> Iterator[tuple[LeaderStore, Engine]]:
    with database.read() as connection:
        store = LeaderStore(database, connection, Catalog(), None)
        gone = [NodeChanged(node.spec, NodeState.DOWN) for node in nodes.by_name(connection)]
        yield store, Engine(store.facts, ids, store.now, gone, store.facts.live_runs(), is_live=True)


def _go_on(database: Database, found: Standstill, in_doubt: bool, as_copy: bool = False) -> None:
    with database.write() as connection:
        past, now = standstill.past(connection), database.now(connection)
        stamp = max(past.stamp + 1, now, found.lost_until or 0)
        if in_doubt:
            why = "It was given before the database went back, and may have been carried out. Give it again."
            standstill.refuse_pending(connection, STARTS_WORK, found.found_at, now, why)
        if as_copy:
            standstill.forget_the_original(connection)
        how = Recovery(found.found_at, now, not as_copy) if in_doubt else past.recovery
        own = standstill.fingerprint(database, connection)
        # What clients stored after the finding is not in doubt, so a witness of later work must stop it again.
        answered = max(past.recovered_to, found.found_at, found.lost_until or 0) if in_doubt and not as_copy else stamp
        standstill.go_on(connection, own, stamp, answered, how, secrets.token_hex(16) if as_copy else past.database_id)


def resume(database: Database, ids: Ids, found: Standstill, nothing_ran: bool) -> None:
    if not nothing_ran:
        with _engine(database, ids) as (store, engine):
            changes = engine.recover(store.now)
            with store.turn():
                store.write(changes)
    _go_on(database, found, in_doubt=not nothing_ran)


def make_a_copy(database: Database, ids: Ids, found: Standstill, who: str) -> None:
    """The caller has paused every tenant."""
    with _engine(database, ids) as (store, engine):
        while True:
            unread = store.inbox.submissions(STEP_SIZE) + store.inbox.delayed(STEP_SIZE, DUSK)
            changes = engine.recover(store.now, f"Cancelled by {who}, since this database is a copy.", unread)
            with store.turn():
                store.write(changes)
            if not unread:
                break
    _go_on(database, found, in_doubt=True, as_copy=True)
