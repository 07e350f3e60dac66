"""The deadlines of business dates: each jobnet's cursor, and what became of each date."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from jobnet.definitions.compiled import Definition
from jobnet.engine.dates import deadlines
from jobnet.engine.messages import Changes
from jobnet.engine.records import DeadlineCursor, DeadlineRecord, JobnetKey, Run
from jobnet.store import bulk, direct, rows, tables
from jobnet.store.fair_reads import FairQuery, FairReader
from jobnet.store.jobnets import has_tag
from jobnet.timing.instants import Instant

_cursors, _records, _runs = tables.deadline_cursors.c, tables.deadlines.c, tables.runs.c
_jobnets = tables.jobnets.c


_VERSION = select(_jobnets.version).where(_jobnets.tenant == _cursors.tenant, _jobnets.name == _cursors.jobnet)
_CURSORS = select(
    *(_cursors.look_at, _cursors.tenant, _cursors.jobnet, _cursors.business_date),
    _VERSION.correlate(tables.deadline_cursors).scalar_subquery(),
)
_DUE = FairQuery(_CURSORS, _cursors.tenant, _cursors.look_at <= bindparam("now"), _cursors.look_at)
_NEXT_LOOK = select(_cursors.look_at).order_by(_cursors.look_at).limit(1)
_RECORD = select(tables.deadlines).filter_by(
    **{name: bindparam(name) for name in ("tenant", "jobnet", "business_date")}
)


def _record_of(row: Iterable[Any]) -> DeadlineRecord:
    record = DeadlineRecord._make(row)
    return record._replace(missed=bool(record.missed))


class SqlDeadlines:
    def __init__(self, connection: Connection) -> None:
        self._connection, self._due = connection, FairReader(connection, _DUE)
        self._next_look: Instant | None = None

    def look_ahead(self) -> None:
        """Call after cursors were written."""
        self._next_look = self._connection.execute(_NEXT_LOOK).scalar()

    def next_look(self) -> Instant | None:
        return self._next_look

    @direct.query
    def due(self, now: Instant, limit: int) -> list[DeadlineCursor]:
        if self._next_look is None or self._next_look > now:
            return []
        return list(map(DeadlineCursor._make, self._due.read(limit, now=now)))

    @direct.query
    def record(self, jobnet: JobnetKey, day: str) -> DeadlineRecord | None:
        found = direct.fetch(self._connection, _RECORD, tenant=jobnet[0], jobnet=jobnet[1], business_date=day)
        return next(map(_record_of, found), None)


def _cursor_row(cursor: DeadlineCursor) -> rows.Values:
    return {name: value for name, value in cursor._asdict().items() if name != "version"}


def writes(changes: Changes) -> list[bulk.Write]:
    return [
        (tables.deadlines, "put", [each._asdict() for each in changes.deadlines.values()]),
        (tables.deadline_cursors, "put", [_cursor_row(each) for each in changes.deadline_cursors]),
    ]


def follow_edits(connection: Connection, edited: Mapping[JobnetKey, Definition | None], now: Instant) -> None:
    """With the leader held. None stands for a jobnet that has no deadline any more."""
    for keys in bulk.chunks(edited, 400):
        some = _cursors.tenant.in_({key[0] for key in keys}), _cursors.jobnet.in_({key[1] for key in keys})
        unjudged = {(row.tenant, row.jobnet): row.business_date for row in connection.execute(_CURSORS.where(*some))}
        kept = [
            _cursor_row(deadlines.cursor_for(key, definition, 0, now, unjudged.get(key)))
            for key in keys
            if (definition := edited[key])
        ]
        gone = [{"tenant": key[0], "jobnet": key[1]} for key in keys if not edited[key]]
        bulk.write(connection, (tables.deadline_cursors, "put", kept), (tables.deadline_cursors, "delete", gone))


def jobnets_of(connection: Connection, tenant: str) -> set[str]:
    """Those that have a deadline."""
    return set(connection.execute(select(_cursors.jobnet).where(_cursors.tenant == tenant)).scalars())


def any_is_set(connection: Connection) -> bool:
    return connection.execute(_NEXT_LOOK).first() is not None


def counts(connection: Connection) -> Counter[str]:
    """By tenant, its jobnets that have a deadline."""
    return Counter(dict(connection.execute(select(_cursors.tenant, func.count()).group_by(_cursors.tenant)).all()))


def cursors(connection: Connection, tenants: Iterable[str]) -> list[DeadlineCursor]:
    queries = (_CURSORS.where(_cursors.tenant.in_(some)) for some in bulk.chunks(tenants))
    return [DeadlineCursor._make(row) for query in queries for row in connection.execute(query)]


def records(
    connection: Connection,
    tenant: str,
    jobnet: str | None,
    since: Instant,
    until: Instant,
    limit: int,
    tag: str | None = None,
) -> list[DeadlineRecord]:
    query = select(tables.deadlines).where(_records.tenant == tenant, _records.due_at.between(since, until - 1))
    query = query.where(_records.jobnet == jobnet) if jobnet else query
    if tag:
        query = query.where(_records.jobnet.in_(select(_jobnets.name).where(_jobnets.tenant == tenant, has_tag(tag))))
    return list(map(_record_of, connection.execute(query.order_by(_records.due_at).limit(limit))))


def of_dates(
    connection: Connection, tenant: str, jobnets: list[str], days: Collection[str]
) -> tuple[list[DeadlineRecord], list[Run] | None]:
    """The records and runs of some jobnets at once. The runs are None if they are too many for that."""
    records, runs = (
        query.where(table.tenant == tenant, table.jobnet.in_(jobnets), table.business_date.in_(days))
        for query, table in ((select(tables.deadlines), _records), (rows.RUNS, _runs))
    )
    most = 2 * len(jobnets) * len(days)
    found = rows.runs(connection, runs.limit(most))
    return list(map(_record_of, connection.execute(records))), found if len(found) < most else None
