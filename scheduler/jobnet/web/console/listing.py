"""Lists of runs. Each reads a bounded stretch of one index, and at most one job of a run."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, select, tuple_

from jobnet.client import Client
from jobnet.client.base import is_leading
from jobnet.engine.records import FAILED, SUCCEEDED
from jobnet.engine.run_queues import NOT_LOOKED_AT
from jobnet.errors import BadInput, NotFound
from jobnet.store import rows, tables
from jobnet.timing.instants import DAY, UTC, Instant, to_datetime
from jobnet.views import moment

PAGE = 50
RUNS_LOOKED_AT = 1000
JOBNETS_IN_A_GROUP = 10
TAIL = 300
_runs, _jobs, _heads = tables.runs.c, tables.jobs.c, tables.jobnets.c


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
    def __init__(self, client: Client, connection: Connection) -> None:
        self._catalog, self._tenant, self._connection = client.backend.catalog, client.tenant, connection
        cluster = tables.cluster.c
        state = select(cluster.leader, cluster.seen_at, client.backend.database.now_column())
        leader, seen_at, now = connection.execute(state).one()
        self.now: Instant = now
        self.has_leader = is_leading(leader, seen_at, now)

    def newest(self, columns: list[Any], limit: int, *conditions: ColumnElement[bool]) -> list[Any]:
        query = select(*columns).where(_runs.tenant == self._tenant, *conditions)
        return list(self._connection.execute(query.order_by(_runs.scheduled_at.desc(), _runs.id.desc()).limit(limit)))

    def page(
        self, jobnet: str | None = None, state: str | None = None, before: str | None = None, size: int = PAGE
    ) -> list[Line]:
        conditions = [_runs.jobnet == jobnet] if jobnet else []
        if before:
            last = self.newest([_runs.scheduled_at], 1, _runs.id == before)
            if not last:
                raise NotFound(f"Tenant {self._tenant} has no run {before}.")
            conditions.append(tuple_(_runs.scheduled_at, _runs.id) < (last[0].scheduled_at, before))
        found = [
            tuple(row)
            for kind in _of_kind(state)
            for row in self.newest([_runs.scheduled_at, _runs.id], size, *conditions, *kind)
        ]
        return self.lines([run_id for _, run_id in sorted(found, reverse=True)[:size]])

    def group(self, state: str) -> Group:
        """Runs that are live, or that ended in the last 24 hours."""
        columns = [_runs.id, _runs.jobnet, _runs.scheduled_at, _runs.ended_at]
        looked_at = [row for kind in _of_kind(state) for row in self.newest(columns, RUNS_LOOKED_AT, *kind)]
        found = [row for row in looked_at if row.ended_at is None or row.ended_at >= self.now - DAY]
        latest: dict[str, Any] = {}
        for row in found:
            # Each held run needs a decision of its own.
            latest.setdefault(row.id if state == "held" else row.jobnet, row)
        shown = list(latest.values())[:JOBNETS_IN_A_GROUP]
        lines = {line.id: line for line in self.lines([row.id for row in shown])}
        counts = Counter(row.jobnet for row in found)
        for row in shown:
            if row.id in lines and state != "held":
                later = _runs.jobnet == row.jobnet, _runs.scheduled_at > row.scheduled_at
                lines[row.id].more = counts[row.jobnet] - 1
                lines[row.id].recovered = state in ("error", "missed") and any(
                    each.state in SUCCEEDED for each in self.newest([_runs.state], PAGE, *later)
                )
        return Group(len(found), len(found) >= RUNS_LOOKED_AT, list(lines.values()), len(latest) - len(shown))

    def lines(self, ids: list[str]) -> list[Line]:
        blockers = tables.blockers.c
        current = select(_heads.version).where(
            _heads.tenant == _runs.tenant, _heads.name == _runs.jobnet, ~_heads.deleted
        )
        blocker = select(blockers.detail).where(blockers.tenant == _runs.tenant, blockers.jobnet == _runs.jobnet)
        query = select(tables.runs, current.scalar_subquery().label("current"), blocker.scalar_subquery().label("by"))
        found = {row.id: row for row in self._connection.execute(query.where(_runs.id.in_(ids)))}
        self._catalog.prefetch(self._connection, (row.version for row in found.values()))
        culprits = self._culprits([row.id for row in found.values() if row.state == "error"], FAILED)
        culprits |= self._culprits([row.id for row in found.values() if row.state == "held"], ("held",))
        return [self._line(found[each], culprits.get(each)) for each in ids if each in found]

    def last_words(self, lines: list[Line]) -> dict[str, str]:
        """By run, the last line that its failed job printed."""
        outputs = tables.outputs.c
        length = func.length(outputs.text)
        tail = func.substr(outputs.text, case((length > TAIL, length - TAIL), else_=1))
        query = select(outputs.run_id, tail).where(
            outputs.run_id.in_([line.id for line in lines]), outputs.attempt.in_([line.attempt for line in lines])
        )
        return {run: text.strip().rpartition("\n")[2] for run, text in self._connection.execute(query)}

    def _culprits(self, ids: list[str], phases: tuple[str, ...]) -> dict[str, Any]:
        if not ids:
            return {}
        own = _jobs.run_id.in_(ids), _jobs.phase.in_(phases), ~_jobs.record.contains('"inherited":true')
        # The longest name first, since a job that includes others only takes their state.
        rank = func.row_number().over(partition_by=_jobs.run_id, order_by=(func.length(_jobs.name).desc(), _jobs.name))
        ranked = select(tables.jobs, rank.label("rank")).where(*own).subquery()
        found = self._connection.execute(select(ranked).where(ranked.c.rank == 1))
        return {row.run_id: rows.job_of(row.name, row.phase, row.record) for row in found}

    def _line(self, row: Any, job: Any) -> Line:
        try:
            zone = self._catalog.get(self._connection, row.version).plan_at(row.scheduled_at).zone
        except BadInput:
            zone = UTC
        waiting = row.state in ("new", "waiting")
        why = row.detail or (job.detail if job else None)
        if waiting and not why:
            why = row.by if self.has_leader else NOT_LOOKED_AT[1]
        return Line(
            row.id,
            row.jobnet,
            "waiting" if waiting else row.state,
            row.trigger or f"submitted by {row.who}",
            to_datetime(row.scheduled_at, zone),
            moment(row.started_at, zone),
            moment(row.ended_at, zone),
            row.node,
            row.late,
            row.suspended,
            row.current not in (None, row.version),
            why or "",
            job.name if job else None,
            job.state if job else None,
            job.attempts[-1].id if job and job.attempts else None,
        )


def _of_kind(state: str | None) -> list[list[ColumnElement[bool]]]:
    """The conditions of each query that it takes. One query for two states would sort all their runs."""
    if state == "late":
        return [[_runs.late.is_not(None)]]
    if state == "waiting":
        return [[_runs.state == "new"], [_runs.state == "waiting"]]
    return [[_runs.state == state]] if state else [[]]


def tenants_in_trouble(connection: Connection, now: Instant, after: str) -> list[Any]:
    """A page of tenants, with how many of their runs are held, or were due in the last day and failed or missed."""
    name = tables.tenants.c.name

    def count(state: str, since: Instant) -> Any:
        mine = _runs.state == state, _runs.tenant == name, _runs.scheduled_at >= since
        return select(func.count()).where(*mine).scalar_subquery().label(state)

    query = select(name, count("error", now - DAY), count("missed", now - DAY), count("held", 0))
    return list(connection.execute(query.where(name > after).order_by(name).limit(PAGE)))
