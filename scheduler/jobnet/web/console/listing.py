"""Lists of runs, as the console shows them."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from functools import partial

from jobnet import store
from jobnet.client.context import Context
from jobnet.engine.records import JobRun
from jobnet.engine.run_queues import NOT_LOOKED_AT
from jobnet.engine.states import FAILED, SUCCEEDED
from jobnet.timing.instants import DAY, UTC, to_datetime
from jobnet.views import moment

PAGE = 50
RUNS_LOOKED_AT = 1000
JOBNETS_IN_A_GROUP = 10
TAIL = 300


@dataclass
class Line:
    id: str
    jobnet: str
    state: str
    source: str
    scheduled_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    node: str | None
    late: str | None
    suspended: bool
    outdated: bool
    """Its jobnet has changed since it was made."""
    why: str
    job: str | None
    """The one that failed or is held."""
    job_state: str | None
    attempt: str | None
    """That job's last."""
    more: int = 0
    """Other runs of its jobnet in the same group."""
    recovered: bool = False


@dataclass
class Group:
    """The runs that are in one kind of trouble, each jobnet's latest standing for the rest."""

    count: int
    capped: bool
    lines: list[Line]
    left_out: int


class Listing:
    def __init__(self, context: Context, connection: store.Connection) -> None:
        self._context, self._connection = context, connection
        leader = store.cluster.leadership(context.database, connection)
        self.now, self.has_leader = leader.now, leader.alive
        self.newest = partial(store.listing.newest, connection, context.tenant)

    def page(
        self, jobnet: str | None = None, state: str | None = None, before: str | None = None, size: int = PAGE
    ) -> list[Line]:
        last = self._context.run(self._connection, before, jobs=False) if before else None
        return self.lines([run.id for run in self.newest(size, jobnet=jobnet, state=state, before=last)])

    def group(self, state: str) -> Group:
        """Runs that are live, or that ended in the last 24 hours."""
        looked_at = self.newest(RUNS_LOOKED_AT, state=state)
        found = [row for row in looked_at if row.ended_at is None or row.ended_at >= self.now - DAY]
        latest: dict[str, store.listing.Brief] = {}
        for row in found:
            # Each held run needs a decision of its own.
            latest.setdefault(row.id if state == "held" else row.jobnet, row)
        shown = list(latest.values())[:JOBNETS_IN_A_GROUP]
        lines = {line.id: line for line in self.lines([row.id for row in shown])}
        counts = Counter(row.jobnet for row in found)
        for row in shown:
            if row.id in lines and state != "held":
                lines[row.id].more = counts[row.jobnet] - 1
                lines[row.id].recovered = state in ("error", "missed") and any(
                    each.state in SUCCEEDED for each in self.newest(PAGE, jobnet=row.jobnet, since=row.scheduled_at + 1)
                )
        return Group(len(found), len(found) >= RUNS_LOOKED_AT, list(lines.values()), len(latest) - len(shown))

    def lines(self, ids: list[str]) -> list[Line]:
        found = store.listing.described(self._connection, ids)
        self._context.catalog.prefetch(self._connection, (each.run.version for each in found.values()))
        culprits: dict[str, JobRun] = {}
        for state, phases in (("error", FAILED), ("held", ("held",))):
            troubled = [run_id for run_id, each in found.items() if each.run.state == state]
            culprits |= store.listing.culprits(self._connection, troubled, phases)
        return [self._line(found[each], culprits.get(each)) for each in ids if each in found]

    def last_words(self, lines: list[Line]) -> dict[str, str]:
        """By run, the last line that its failed job printed."""
        attempts = {line.id: line.attempt for line in lines if line.attempt}
        tails = store.listing.output_tails(self._connection, attempts, TAIL)
        return {run: text.strip().rpartition("\n")[2] for run, text in tails.items()}

    def _line(self, described: store.listing.Described, job: JobRun | None) -> Line:
        run = described.run
        definition = self._context.definition(self._connection, run.version)
        zone = run.plan_in(definition).zone if definition else UTC
        waiting = run.state in ("new", "waiting")
        why = run.detail or (job.detail if job else None)
        if waiting and not why:
            why = described.blocked_by if self.has_leader else NOT_LOOKED_AT[1]
        return Line(
            run.id,
            run.jobnet,
            "waiting" if waiting else run.state,
            run.trigger or f"submitted by {run.who}",
            to_datetime(run.scheduled_at, zone),
            moment(run.started_at, zone),
            moment(run.ended_at, zone),
            run.node,
            run.late,
            run.suspended,
            described.current_version not in (None, run.version),
            why or "",
            job.name if job else None,
            job.state if job else None,
            job.attempts[-1].id if job and job.attempts else None,
        )
