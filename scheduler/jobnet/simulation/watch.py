"""The watch that raises `at_risk` alerts.

All tenants are played together. One that makes that too slow is left out, and played apart in another thread.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import date
from functools import partial

from jobnet import limits, store
from jobnet.engine.dates import deadlines
from jobnet.engine.facts import FactsUnavailable
from jobnet.errors import BadInput, Unreachable
from jobnet.simulation.alarm import Alarm, Change, Wanted, changes_in
from jobnet.simulation.forecast import live_counts
from jobnet.simulation.lookahead import Lookahead
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.playback import Endless, Playback
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import MINUTE, Instant

log = logging.getLogger("jobnet.watch")

SHARED_SECONDS = 10
"""Of processor time, for the forecast that all tenants share."""
SHARED_RECORDS = 20_000
"""The most live runs, and the most triggers, that it starts with."""
APART_SECONDS = 120
APART_FOR = 30 * MINUTE
TENANTS_APART_AT_ONCE = 4


class _TooSlow(Exception):
    pass


class Watch:
    def __init__(self, database: Database) -> None:
        self._database, self._catalog, self._alarm = database, Catalog(), Alarm(database)
        self._apart_until: dict[str, Instant] = {}
        self._apart: dict[str, Future[None]] = {}
        self._pool = ThreadPoolExecutor(TENANTS_APART_AT_ONCE)

    def look(self) -> None:
        """At the tenants that share a forecast. It starts a look at each of the others that has none under way."""
        with self._database.snapshot() as connection:
            lookahead = Lookahead(connection, self._catalog, self._database.now(connection))
            self._apart_until = {name: at for name, at in self._apart_until.items() if at > lookahead.now}
            counts = store.deadlines.counts(connection)
            self._set_apart(counts, SHARED_RECORDS, lookahead.now)
            wanted = self._wanted(lookahead, counts.keys() - self._apart_until.keys())
            changes = self._play_together(lookahead, wanted) if wanted else []
        self._alarm.tell(changes, lookahead.now)
        for tenant in counts.keys() & self._apart_until.keys():
            if tenant not in self._apart or self._apart[tenant].done():
                self._apart[tenant] = self._pool.submit(logging_failure, partial(self._look_apart, tenant))

    def wait(self) -> None:
        """Until what `look` started is over."""
        for each in self._apart.values():
            each.result()

    def _wanted(self, lookahead: Lookahead, tenants: Collection[str]) -> Wanted:
        connection, found = lookahead.connection, {}
        cursors = store.deadlines.cursors(connection, tenants)
        met, standings = store.at_risk.met(connection, tenants), store.at_risk.standings(connection, tenants)
        for cursor, definition in lookahead.definitions(cursors):
            for each in lookahead.coming(cursor, definition):
                plan = deadlines.plan_on(definition, date.fromisoformat(each.business_date))
                standing = standings.get(key := (each.jobnet, each.business_date))
                is_open = each.due_at > lookahead.now and (standing or key not in met)
                if is_open and plan.notify_to and "at_risk" in plan.notify_when:
                    found[each] = standing
        return found

    def _set_apart(self, sizes: Counter[str], room: int, now: Instant) -> None:
        """The largest tenants, until the rest count no more than `room`."""
        left = sum(size for name, size in sizes.items() if name not in self._apart_until)
        for name, size in sizes.most_common():
            if left > room and name not in self._apart_until:
                self._apart_until[name], left = now + APART_FOR, left - size

    def _play_together(self, lookahead: Lookahead, wanted: Wanted) -> list[Change]:
        self._set_apart(live_counts(lookahead.connection), SHARED_RECORDS, lookahead.now)
        triggers = store.cursors.counts_that_may_fire(lookahead.connection, lookahead.horizon(wanted))
        self._set_apart(triggers, SHARED_RECORDS, lookahead.now)
        while wanted := {each: was for each, was in wanted.items() if each.jobnet[0] not in self._apart_until}:
            began = time.thread_time()

            def check(_: float, began: float = began) -> None:
                if time.thread_time() - began > SHARED_SECONDS:
                    raise _TooSlow

            playback = lookahead.start(wanted, SHARED_RECORDS, self._apart_until)
            try:
                playback.play(lookahead.horizon(wanted), check)
            except (_TooSlow, Endless):
                sizes = playback.work + Counter(each.jobnet[0] for each in wanted)
                self._set_apart(sizes, sizes.total() // 4, lookahead.now)
            else:
                return changes_in(playback, wanted, lookahead.now)
        return []

    def _look_apart(self, tenant: str) -> None:
        with self._database.snapshot() as connection:
            lookahead = Lookahead(connection, self._catalog, self._database.now(connection))
            if not (wanted := self._wanted(lookahead, [tenant])):
                return
            playbacks: list[Playback] = []
            try:
                lookahead.play(Allowance(tenant, limits.RUNS_AT_ONCE, APART_SECONDS), wanted, None, playbacks.append)
            except BadInput as error:
                log.warning("Tenant %s's deadlines are watched only as far as its forecast gets. %s", tenant, error)
            changes = changes_in(playbacks[-1], wanted, lookahead.now) if playbacks else []
        self._alarm.tell(changes, lookahead.now)


def logging_failure(look: Callable[[], None]) -> None:
    try:
        with suppress(Unreachable, FactsUnavailable):  # The leader says so.
            look()
    except Exception:
        log.exception("The watch for deadlines failed, and will look again.")
