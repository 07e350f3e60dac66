"""The watch that raises `at_risk` alerts.

All tenants are played together. One that makes that too slow is left out, and played apart in another thread.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import date, datetime
from functools import partial

from jobnet import limits, store
from jobnet.engine.dates import deadlines
from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.messages import Alert, AlertSubject
from jobnet.errors import BadInput, Unreachable
from jobnet.simulation.forecast import live_counts
from jobnet.simulation.lookahead import Coming, Lookahead, records_of
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.paths import Obstacle
from jobnet.simulation.playback import Endless, Playback
from jobnet.simulation.verdicts import Verdict
from jobnet.store.catalog import Catalog
from jobnet.store.database import Database
from jobnet.timing.instants import HOUR, MINUTE, Instant, to_instant

log = logging.getLogger("jobnet.watch")

SHARED_SECONDS = 10
"""Of processor time, for the forecast that all tenants share."""
SHARED_RECORDS = 20_000
"""The most live runs, and the most triggers, that it starts with."""
APART_SECONDS = 120
APART_FOR = 30 * MINUTE
TENANTS_APART_AT_ONCE = 4
LONGEST_PATIENCE = 5 * MINUTE
FIRST_EVENT_AWAITED_UNTIL = HOUR
"""Before the deadline."""
STEPS_IN_AN_ALERT = 8


class _TooSlow(Exception):
    pass


class Watch:
    def __init__(self, database: Database) -> None:
        self._database, self._catalog = database, Catalog()
        self._apart_until: dict[str, Instant] = {}
        self._apart: dict[str, Future[None]] = {}
        self._pool = ThreadPoolExecutor(TENANTS_APART_AT_ONCE)
        self._doubted: dict[Coming, tuple[Instant, Instant]] = {}
        """When each was first and last seen to lack a slot, or an event with no history."""

    def look(self) -> None:
        """At the tenants that share a forecast. It starts a look at each of the others that has none under way."""
        with self._database.snapshot() as connection:
            lookahead = Lookahead(connection, self._catalog, self._database.now(connection))
            self._apart_until = {name: at for name, at in self._apart_until.items() if at > lookahead.now}
            self._doubted = {each: times for each, times in self._doubted.copy().items() if each.due_at > lookahead.now}
            counts = store.deadlines.counts(connection)
            self._set_apart(counts, SHARED_RECORDS, lookahead.now)
            wanted = self._wanted(lookahead, counts.keys() - self._apart_until.keys())
            verdicts = self._play_together(lookahead, wanted) if wanted else []
        self._warn(verdicts, lookahead.now)
        for tenant in counts.keys() & self._apart_until.keys():
            if tenant not in self._apart or self._apart[tenant].done():
                self._apart[tenant] = self._pool.submit(logging_failure, partial(self._look_apart, tenant))

    def wait(self) -> None:
        """Until what `look` started is over."""
        for each in self._apart.values():
            each.result()

    def _wanted(self, lookahead: Lookahead, tenants: Collection[str]) -> list[Coming]:
        connection, found = lookahead.connection, []
        cursors = store.deadlines.cursors(connection, tenants)
        settled = store.at_risk.warned_or_met(connection, tenants)
        for cursor, definition in lookahead.definitions(cursors):
            for each in lookahead.coming(cursor, definition):
                plan = deadlines.plan_on(definition, date.fromisoformat(each.business_date))
                is_open = each.due_at > lookahead.now and (*each.jobnet, each.business_date) not in settled
                if is_open and plan.notify_to and "at_risk" in plan.notify_when:
                    found.append(each)
        return found

    def _set_apart(self, sizes: Counter[str], room: int, now: Instant) -> None:
        """The largest tenants, until the rest count no more than `room`."""
        left = sum(size for name, size in sizes.items() if name not in self._apart_until)
        for name, size in sizes.most_common():
            if left > room and name not in self._apart_until:
                self._apart_until[name], left = now + APART_FOR, left - size

    def _play_together(self, lookahead: Lookahead, wanted: list[Coming]) -> list[tuple[Verdict, tuple[str, ...]]]:
        self._set_apart(live_counts(lookahead.connection), SHARED_RECORDS, lookahead.now)
        triggers = store.cursors.counts_that_may_fire(lookahead.connection, lookahead.horizon(wanted))
        self._set_apart(triggers, SHARED_RECORDS, lookahead.now)
        while wanted := [each for each in wanted if each.jobnet[0] not in self._apart_until]:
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
                return _at_risk(playback, wanted)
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
            verdicts = _at_risk(playbacks[-1], wanted) if playbacks else []
        self._warn(verdicts, lookahead.now)

    def _warn(self, verdicts: list[tuple[Verdict, tuple[str, ...]]], now: Instant) -> None:
        for verdict, channels in verdicts:
            deadline = verdict.deadline
            subject = AlertSubject(deadline.tenant, deadline.jobnet, deadline.run_id or "")
            alert, day = Alert(subject, "at_risk", _detail(verdict), channels), deadline.business_date.isoformat()
            if self._is_sure(verdict, now):
                store.at_risk.warn(self._database, alert, day)

    def _is_sure(self, verdict: Verdict, now: Instant) -> bool:
        """There is only one alert, so it is not spent on a worker's restart, or on an event that has no history."""
        deadline, obstacle = verdict.deadline, verdict.path.obstacle
        due_at = to_instant(deadline.due_at)
        is_new = not verdict.guesses or any(each.never_seen for each in verdict.guesses)
        if obstacle == Obstacle.OTHER or (obstacle == Obstacle.NO_EVENT and not is_new):
            return True
        if obstacle == Obstacle.NO_EVENT and due_at - now > FIRST_EVENT_AWAITED_UNTIL:
            return False
        key = Coming(due_at, (deadline.tenant, deadline.jobnet), deadline.business_date.isoformat())
        since, seen_at = self._doubted.get(key, (now, now))
        since = now if now - seen_at > LONGEST_PATIENCE else since
        self._doubted[key] = since, now
        return now - since >= min(LONGEST_PATIENCE, (due_at - now) // 10)


def _at_risk(playback: Playback, wanted: list[Coming]) -> list[tuple[Verdict, tuple[str, ...]]]:
    """Each with its channels."""
    verdicts, found = playback.verdicts(), []
    for record in records_of(playback, wanted):
        if record.missed and (definition := playback.facts.current((record.tenant, record.jobnet))):
            plan = deadlines.plan_on(definition, date.fromisoformat(record.business_date))
            found.append((verdicts.on(record), plan.notify_to))
    return found


def _clock(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M:%S %Z")


def _detail(verdict: Verdict) -> str:
    deadline = verdict.deadline
    outlook = f"it is expected at {_clock(deadline.expected_at)}" if deadline.expected_at else "none is in sight"
    steps = ["..."] * (len(deadline.path) > STEPS_IN_AN_ALERT) + deadline.path[-STEPS_IN_AN_ALERT:]
    sentences = [
        f"{deadline.business_date} needs a success by {_clock(deadline.due_at)}, and {outlook}.",
        deadline.detail,
        f"Path: {' > '.join(steps)}." if steps else None,
        *deadline.guesses[:3],
    ]
    return " ".join(each for each in sentences if each)


def logging_failure(look: Callable[[], None]) -> None:
    try:
        with suppress(Unreachable, FactsUnavailable):  # The leader says so.
            look()
    except Exception:
        log.exception("The watch for deadlines failed, and will look again.")
