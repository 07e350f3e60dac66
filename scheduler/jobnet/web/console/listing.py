"""Lists of runs, as the console shows them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.approvals import barred_choices
from jobnet.client.implementations.audit import record_of
from jobnet.client.implementations.error_search import last_lines
from jobnet.client.implementations.many_reruns import UNDONE
from jobnet.client.implementations.open_failures import open_failures
from jobnet.client.implementations.run_search import RunSearch
from jobnet.client.implementations.settled import Failures, Settled
from jobnet.client.implementations.tag_limits import out_of_bounds
from jobnet.engine.records import NOT_LOOKED_AT, JobRun, Run
from jobnet.run_views import SUSPENDED
from jobnet.store.listing import Brief, Filter
from jobnet.timing.instants import DAY, UTC, to_datetime
from jobnet.views import Record, moment

PAGE = 50
RUNS_LOOKED_AT = 1000
LINES_IN_A_GROUP = 20
JOBS_IN_A_LINE = 5
TAGS_OFFERED = 500


@dataclass
class Culprit:
    """A job that is held, failed or unknown."""

    name: str
    state: str
    detail: str
    last_line: str | None

    @classmethod
    def of(cls, job: JobRun, last_line: str | None) -> Culprit:
        counts = job.items or {}
        state = "unknown" if "unknown" in counts else "error" if job.state == "running" else job.state
        return cls(job.name, state, job.summary or "", last_line)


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
    """Its jobnet has changed since it was made, so that a rerun must choose a version."""
    each_date_once: bool
    why: str
    jobs: list[Culprit]
    pending: list[Record]
    """The commands that no scheduler has taken."""
    revision: int
    more: int = 0
    """Other runs like it in the same group."""
    settled: Settled | None = None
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

    def tags(self) -> list[str]:
        """Returns the tags that a filter offers."""
        return store.jobnets.tags_in_use(self.connection, self.context.tenant)[:TAGS_OFFERED]

    def out_of_bounds(self, jobnets: Collection[str]) -> dict[str, str]:
        """Returns those of the jobnets that the visitor's tags do not cover, each with a sentence that says so."""
        return out_of_bounds(self.context, self.connection, jobnets)

    def briefs(self, where: Filter, limit: int) -> list[Brief]:
        return store.listing.briefs(self.connection, where, limit)

    def group(self, state: str) -> Group:
        """Runs that are live or ended in the last 24 hours, and failures of any age that are still open."""
        until = self.now + 1 if state == "waiting" else None
        looked_at = self.briefs(self.all._replace(states=[state], until=until), RUNS_LOOKED_AT)
        found = [run for run in looked_at if run.ended_at is None or run.ended_at >= self.now - DAY]
        settled, unknown = set[str](), set[str]()
        if state == "error":
            still_open = self.open_failures(RUNS_LOOKED_AT)
            settled = {run.id for run in found if run.ended_at is not None}.difference(still_open)
            others = self.briefs(self.all._replace(ids=still_open), RUNS_LOOKED_AT) if still_open else []
            others += self.briefs(self.all._replace(states=["failing"]), RUNS_LOOKED_AT)
            found = sorted({run.id: run for run in found + others}.values(), key=lambda run: run.position, reverse=True)
            unknown = store.listing.with_unknown_jobs(self.connection, [run.id for run in found]) if found else unknown
        alike: dict[object, list[Brief]] = {}
        for run in found:
            # Each of these needs a decision of its own.
            apart = state == "held" or run.id in unknown or (state == "error" and run.ended_at is None)
            same = run.jobnet if state in ("running", "waiting") else (run.jobnet, run.trigger, run.params)
            alike.setdefault(run.id if apart else (same, run.id in settled), []).append(run)
        turns, seen = {}, Counter[tuple[str, bool]]()
        for latest, *_ in alike.values():
            is_settled = latest.id in settled
            turns[latest.id] = is_settled, latest.id not in unknown, seen[latest.jobnet, is_settled]
            seen[latest.jobnet, is_settled] += 1
        # No settled run crowds out an open one, and no jobnet's many runs crowd out another's one.
        shown = set(sorted(turns, key=turns.__getitem__)[:LINES_IN_A_GROUP])
        more = {runs[0].id: len(runs) - 1 for runs in alike.values() if runs[0].id in shown}
        lines = self.lines(list(more))
        for line in lines:
            line.more = more[line.id]
        if state in ("error", "missed"):
            self.note_settled([line for line in lines if state == "missed" or line.id in settled])
        lines.sort(key=lambda line: bool(line.settled))
        left_out = len(found) - len(more) - sum(more.values())
        return Group(len(found), len(found) >= RUNS_LOOKED_AT, lines, left_out)

    def open_failures(self, limit: int) -> list[str]:
        """Returns the ids of the newest runs that ended in `error` and still need a person."""
        return open_failures(self.context, self.connection, limit)

    def note_settled(self, lines: list[Line], searches: bool = True) -> None:
        """Without `searches` it finds only what people have decided, which is quick, and no later success."""
        undone = {line.id: line for line in lines if line.state in UNDONE and not line.has_unknown}
        failures, runs = Failures(self.context, self.connection, searches=searches), self.runs(list(undone))
        failures.read_ahead(runs)
        for run in runs:
            undone[run.id].settled = failures.settled(run)

    def runs(self, ids: list[str]) -> list[Run]:
        return [each.run for each in self._described(ids)]

    def lines(self, ids: list[str]) -> list[Line]:
        found = self._described(ids)
        culprits = store.listing.culprits(self.connection, [each.run for each in found], JOBS_IN_A_LINE + 1)
        pending = store.commands.pending_for(self.connection, self.context.tenant, ids) if ids else []
        jobs, by_run = [(run_id, job) for run_id, some in culprits.items() for job in some], defaultdict(list)
        for (run_id, job), said in zip(jobs, last_lines(self.connection, jobs), strict=True):
            by_run[run_id].append(Culprit.of(job, said))
        return [self._line(each, by_run[each.run.id], pending) for each in found]

    def barred(self, run_id: str, held: Collection[str]) -> dict[str, dict[str, str]]:
        """Returns, for each of a run's held jobs, the decisions that the visitor cannot give, with the reason."""
        run = self.context.run(self.connection, run_id) if held else None
        return {job: barred_choices(self.context, self.connection, run, job) for job in held if run}

    def _described(self, ids: list[str]) -> list[store.listing.Described]:
        found = store.listing.described(self.connection, ids) if ids else {}
        self.context.catalog.prefetch(self.connection, (each.run.version for each in found.values()))
        return [found[each] for each in ids if each in found]

    def _line(
        self, described: store.listing.Described, jobs: list[Culprit], pending: list[store.commands.StoredCommand]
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
            _source_of(run),
            to_datetime(run.scheduled_at, zone),
            run.business_date,
            self.search.params_of(run),
            moment(run.started_at, zone),
            moment(run.ended_at, zone),
            run.node,
            run.late,
            run.waited_for,
            run.suspended,
            described.current_version not in (None, run.version) and not run.is_early(self.now),
            definition is not None and definition.business_dates != "any",
            why or "",
            jobs,
            [record_of(each, zone) for each in pending if each.subject == run.id],
            run.steered or 0,
        )


def _source_of(run: Run) -> str:
    if run.parent:
        return "submitted by its parent"
    if run.origin == "backfill":
        return f"trigger {run.trigger}, backfilled by {run.who}"
    return f"trigger {run.trigger}" if run.trigger else f"submitted by {run.who}"
