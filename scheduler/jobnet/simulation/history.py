"""How long jobs took and when events came, as far as a forecast asks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from statistics import median_low
from typing import TYPE_CHECKING, NamedTuple

from jobnet import store
from jobnet.definitions import dated_globs
from jobnet.engine.graph.graph import Graph
from jobnet.engine.records import JOB_SUCCEEDED, Cursor, JobnetKey, JobRun, Waiting
from jobnet.engine.timetable.cursors import file_condition_of
from jobnet.errors import BadInput
from jobnet.simulation.script import finds
from jobnet.timing.instants import Duration, Instant

if TYPE_CHECKING:
    from jobnet.store.catalog import Catalog
    from jobnet.store.samples import PastArrival, PastRun

ITEMS_FOR_A_MEDIAN = 25
MOST_GROWTH_OF_A_DELAY = 5


def expected(samples: Sequence[Duration], elapsed: Duration | None = None) -> Duration:
    """The median. Once that has passed, the median of the longer ones, and beyond those as much too long again.

    The longer ones may be a single bad night, which says little of one that is only a bit late. So the delay is held to
    a multiple of what it is so far, or of the samples' usual distance from their median if that is more.
    """
    median = median_low(samples)
    if elapsed is None or elapsed <= median:
        return median
    longer = [each for each in samples if each > elapsed]
    if not longer:
        return elapsed + (elapsed - median)
    delay = max(elapsed - median, median_low(abs(each - median) for each in samples))
    return min(median_low(longer), median + MOST_GROWTH_OF_A_DELAY * delay)


class Span(NamedTuple):
    sent_at: Instant
    """Of its first attempt."""
    ended_at: Instant | None
    """Of its last, if that succeeded."""
    met_by: int | None = None
    """The position of the event that ended its wait, if it had several."""


@dataclass
class JobnetHistory:
    durations: dict[str, list[Duration]] = field(default_factory=lambda: defaultdict(list))
    """By pattern, of successful attempts."""
    widths: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """By pattern, the number of items."""
    spans: dict[PastRun, dict[str, Span]] = field(default_factory=lambda: defaultdict(dict))


class History:
    """It keeps what it has read, so several playbacks can share one."""

    def __init__(self, connection: store.Connection, catalog: Catalog, now: Instant) -> None:
        self.connection, self.catalog, self.now = connection, catalog, now
        self._jobnets: dict[JobnetKey, JobnetHistory] = {}
        self._likely: dict[str, dict[str, None]] = defaultdict(dict)
        self._arrivals: dict[tuple[str, str, str, str], list[PastArrival]] = {}

    def will_ask(self, jobnets: Iterable[JobnetKey]) -> None:
        """These are read several at a time, once one of them is needed."""
        for tenant, name in jobnets:
            if (tenant, name) not in self._jobnets:
                self._likely[tenant][name] = None

    def of(self, jobnet: JobnetKey) -> JobnetHistory:
        if jobnet not in self._jobnets:
            likely, names = self._likely[jobnet[0]], [jobnet[1]]
            if jobnet[1] in likely:
                del likely[jobnet[1]]
                names += (likely.popitem()[0] for _ in range(min(len(likely), store.samples.JOBNETS_AT_ONCE - 1)))
            self._read(jobnet[0], names)
        return self._jobnets[jobnet]

    def _read(self, tenant: str, jobnets: list[str]) -> None:
        histories, fanned_out = {name: JobnetHistory() for name in jobnets}, set()
        for run, name, record in store.samples.jobs(self.connection, tenant, jobnets):
            history, attempts, ended_at = histories[run.jobnet], record.get("attempts", ()), None
            if "expansion" in record:
                history.widths[name].append(record["expansion"]["width"])
                fanned_out.add(run)
            for attempt in attempts:
                ended_at = attempt["ended_at"] if attempt["state"] in JOB_SUCCEEDED else None
                if ended_at and attempt["started_at"]:
                    history.durations[name].append(ended_at - attempt["started_at"])
            if attempts:
                history.spans[run][name] = Span(
                    attempts[0]["sent_at"], ended_at, Waiting(*record.get("waiting", ())).met_by
                )
        for run in fanned_out:
            with suppress(BadInput):  # Its definition is broken.
                self._add_items(histories[run.jobnet], tenant, run.id)
        self._jobnets |= {(tenant, name): history for name, history in histories.items()}

    def _add_items(self, history: JobnetHistory, tenant: str, run_id: str) -> None:
        """Some from all over each list."""

        def spread(holder: JobRun, size: int) -> list[int]:
            assert holder.expansion
            return [holder.expansion.width * each // size for each in range(size)]

        connection, run = self.connection, store.runs.get(self.connection, tenant, run_id)
        assert run
        store.jobs.with_jobs(connection, [run], outputs=False)
        plan = run.plan_in(self.catalog.get(connection, run.version))
        graph = Graph.with_items(run, plan, spread, partial(store.jobs.items, connection, run_id), ITEMS_FOR_A_MEDIAN)
        for job in (each for each in graph.jobs.values() if each.item):
            pattern = graph.plan.jobs[job.name].pattern
            if job.expansion:
                history.widths[pattern].append(job.expansion.width)
            for attempt in job.attempts:
                if attempt.state in JOB_SUCCEEDED and attempt.ended_at and attempt.started_at:
                    history.durations[pattern].append(attempt.ended_at - attempt.started_at)

    def arrivals(self, cursor: Cursor, topic: str) -> list[PastArrival]:
        """Of a signal or file that the trigger awaits, the latest first."""
        if (key := (cursor.tenant, cursor.jobnet, cursor.key, topic)) not in self._arrivals:
            kind, _, name = topic.partition(":")
            if kind == "signal":
                self._arrivals[key] = store.samples.signals(self.connection, cursor.tenant, name)
            else:
                glob, files = file_condition_of(topic).subject, store.samples.files(self.connection, cursor)
                plain = dated_globs.for_any_date(glob)
                days = (
                    (at, plain != glob and dated_globs.date_in(glob, path)) for at, path in files if finds(plain, path)
                )
                self._arrivals[key] = [store.samples.PastArrival(at, str(day) if day else None) for at, day in days]
        return self._arrivals[key]
