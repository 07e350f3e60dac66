"""Lists of runs, as the console shows them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.audit import record_of
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.implementations.settled import Failures
from jobnet.engine.records import NOT_LOOKED_AT, JobRun, Run
from jobnet.run_views import SUSPENDED, is_superseded
from jobnet.store.listing import Brief, Filter
from jobnet.timing.instants import DAY, UTC, to_datetime
from jobnet.views import Record, moment

PAGE = 50
RUNS_LOOKED_AT = 1000
LINES_IN_A_GROUP = 20
JOBS_IN_A_LINE = 5
TAIL = 300


@dataclass
class Culprit:
    """A job that is held, failed or unknown."""

    name: str
    state: str
    detail: str
    attempt: str | None
    """The one that ended it so."""

    @classmethod
    def of(cls, job: JobRun) -> Culprit:
        counts = job.items or {}
        state = "unknown" if "unknown" in counts else "error" if job.state == "running" else job.state
        attempt = job.attempts[-1].id if job.attempts and not is_superseded(job) else None
        return cls(job.name, state, job.summary or "", attempt)


@dataclass
class Line:
    id: str
    jobnet: str
    state: str
    source: str
    scheduled_at: datetime
    business_date: str
    params: dict[str, str]
    started_at: datetime | None
    ended_at: datetime | None
    node: str | None
    late: str | None
    waited_for: str | None
    suspended: bool
    outdated: bool
    """Its jobnet has changed since it was made."""
    each_date_once: bool
    why: str
    jobs: list[Culprit]
    pending: list[Record]
    """The commands that no scheduler has taken."""
    more: int = 0
    """Other runs like it in the same group."""
    settled: str = ""
    """Why it needs no rerun."""

    @property
    def has_unknown(self) -> bool:
        return any(job.state == "unknown" for job in self.jobs)


@dataclass
class Group:
    """The runs that are in one kind of trouble. Of those with one jobnet and parameters, the latest stands for all."""

    count: int
    capped: bool
    lines: list[Line]
    left_out: int


class Listing:
    def __init__(self, context: Context, connection: store.Connection) -> None:
        self.context, self.connection = context, connection
        leader = store.cluster.leadership(context.database, connection)
        self.now, self.has_leader = leader.now, leader.alive
        self.all = Filter(context.tenant)
        self.search = RunSearch(context, connection)

    def briefs(self, where: Filter, limit: int) -> list[Brief]:
        return store.listing.briefs(self.connection, where, limit)

    def group(self, state: str) -> Group:
        """Runs that are live, that ended in the last 24 hours, or that have an unknown job."""
        until = self.now + 1 if state == "waiting" else None
        looked_at = self.briefs(self.all._replace(states=[state], until=until), RUNS_LOOKED_AT)
        older = [run.id for run in looked_at if run.ended_at is not None and run.ended_at < self.now - DAY]
        failed = [run.id for run in looked_at if state == "error"]
        unsettled = store.listing.with_unknown_jobs(self.connection, failed) if failed else set()
        gone = set(older) - unsettled
        found = [run for run in looked_at if run.id not in gone]
        alike: dict[object, list[Brief]] = {}
        for run in found:
            # Each of these needs a decision of its own.
            apart = state == "held" or run.id in unsettled or (state == "error" and run.ended_at is None)
            same = run.jobnet if state in ("running", "waiting") else (run.jobnet, run.trigger, run.params)
            alike.setdefault(run.id if apart else same, []).append(run)
        turns, seen = {}, Counter[str]()
        for latest, *_ in alike.values():
            turns[latest.id] = latest.id not in unsettled, seen[latest.jobnet]
            seen[latest.jobnet] += 1
        # No jobnet's many runs crowd out another's one.
        shown = set(sorted(turns, key=turns.__getitem__)[:LINES_IN_A_GROUP])
        others = {runs[0].id: len(runs) - 1 for runs in alike.values() if runs[0].id in shown}
        lines = self.lines(list(others))
        for line in lines:
            line.more = others[line.id]
        if state in ("error", "missed"):
            self.note_settled(lines)
        lines.sort(key=lambda line: bool(line.settled))
        left_out = len(found) - len(others) - sum(others.values())
        return Group(len(found), len(found) >= RUNS_LOOKED_AT, lines, left_out)

    def note_settled(self, lines: list[Line]) -> None:
        failures, runs = (
            Failures(self.context, self.connection),
            {run.id: run for run in self.runs([each.id for each in lines])},
        )
        for line in lines:
            if line.id in runs and not line.has_unknown and (settled := failures.settled(runs[line.id])):
                line.settled = settled.sentence

    def runs(self, ids: list[str]) -> list[Run]:
        return [each.run for each in self._described(ids)]

    def lines(self, ids: list[str]) -> list[Line]:
        found = self._described(ids)
        culprits = store.listing.culprits(self.connection, [each.run for each in found], JOBS_IN_A_LINE + 1)
        pending = store.commands.pending_for(self.connection, self.context.tenant, ids) if ids else []
        return [self._line(each, culprits.get(each.run.id, []), pending) for each in found]

    def last_words(self, lines: list[Line]) -> dict[str, str]:
        """By attempt, the last line that a failed job printed."""
        attempts = {job.attempt: line.id for line in lines for job in line.jobs if job.attempt}
        tails = store.listing.output_tails(self.connection, attempts, TAIL)
        return {attempt: text.strip().rpartition("\n")[2] for attempt, text in tails.items()}

    def _described(self, ids: list[str]) -> list[store.listing.Described]:
        found = store.listing.described(self.connection, ids) if ids else {}
        self.context.catalog.prefetch(self.connection, (each.run.version for each in found.values()))
        return [found[each] for each in ids if each in found]

    def _line(
        self, described: store.listing.Described, jobs: list[JobRun], pending: list[store.commands.StoredCommand]
    ) -> Line:
        run = described.run
        definition = self.context.definition(self.connection, run.version)
        zone = run.plan_in(definition).zone if definition else UTC
        waiting = run.state in ("new", "waiting")
        why = SUSPENDED if run.suspended else run.detail
        if waiting and not why:
            why = described.blocked_by if self.has_leader else NOT_LOOKED_AT[1]
        return Line(
            run.id,
            run.jobnet,
            "waiting" if waiting else run.state,
            _source_of(run.origin, run.trigger, run.who),
            to_datetime(run.scheduled_at, zone),
            run.business_date,
            self.search.params_of(run),
            moment(run.started_at, zone),
            moment(run.ended_at, zone),
            run.node,
            run.late,
            run.waited_for,
            run.suspended,
            described.current_version not in (None, run.version),
            definition is not None and definition.business_dates != "any",
            why or "",
            [Culprit.of(job) for job in jobs],
            [record_of(each, zone) for each in pending if each.subject == run.id],
        )


def _source_of(origin: str, trigger: str | None, who: str | None) -> str:
    if origin == "backfill":
        return f"trigger {trigger}, backfilled by {who}"
    return f"trigger {trigger}" if trigger else f"submitted by {who}"
