"""What a forecast learns from: the latest runs' attempts, and when signals and files came."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from sqlalchemy import CompoundSelect, Connection, bindparam, literal_column, select, union_all

from jobnet.engine.records import Cursor
from jobnet.store import direct, filing, tables
from jobnet.timing.instants import Instant

RUNS_FOR_A_MEDIAN = 21
JOBNETS_AT_ONCE = 25
ARRIVALS = 1000
_runs, _jobs, _commands = tables.runs.c, tables.jobs.c, tables.commands.c


@cache
def _jobs_query(jobnets: int) -> CompoundSelect[*tuple[Any, ...]]:
    parts = []
    for number in range(jobnets):
        latest = (
            select(filing.JOBNET.label("jobnet"), _runs.id, _runs.scheduled_at, _runs.business_date, _runs.started_at)
            .where(filing.runs_of(bindparam("tenant"), bindparam(f"jobnet{number}")))
            .where(_runs.started_at.is_not(None))
            .order_by(_runs.scheduled_at.desc(), _runs.id.desc())
            # With a bound limit, the plan that PostgreSQL keeps would expect many runs.
            .limit(literal_column(str(RUNS_FOR_A_MEDIAN)))
            .subquery()
        )
        parts.append(select(latest, _jobs.name, _jobs.record).join(tables.jobs, _jobs.run_id == latest.c.id))
    return union_all(*parts)


class PastRun(NamedTuple):
    jobnet: str
    id: str
    scheduled_at: Instant
    business_date: str
    started_at: Instant


class PastArrival(NamedTuple):
    at: Instant
    business_date: str | None
    """The one that it named."""


def jobs(connection: Connection, tenant: str, jobnets: list[str]) -> Iterator[tuple[PastRun, str, dict[str, Any]]]:
    """Each job of the latest started runs of up to `JOBNETS_AT_ONCE`, with its record as it is stored."""
    size = 1 if len(jobnets) == 1 else JOBNETS_AT_ONCE
    names = {f"jobnet{number}": name for number, name in zip_longest(range(size), jobnets, fillvalue="")}
    run = None
    for row in direct.fetch(connection, _jobs_query(size), tenant=tenant, **names):
        run = run if run and run.id == row[1] else PastRun._make(row[:5])
        try:
            record = json.loads(row[6])
            name = record.get("name", row[5])
        except (ValueError, AttributeError):
            continue
        yield run, name, record


def signals(connection: Connection, tenant: str, name: str) -> list[PastArrival]:
    """The latest."""
    query = select(_commands.at, _commands.business_date).filter_by(tenant=tenant, subject=name, action="signal")
    return list(map(PastArrival._make, connection.execute(query.order_by(_commands.id.desc()).limit(ARRIVALS))))


def files(connection: Connection, cursor: Cursor) -> list[tuple[Instant, str]]:
    """The time and path of the latest that made a run of that trigger."""
    query = select(_runs.scheduled_at, _runs.params).filter_by(tenant=cursor.tenant, jobnet=cursor.jobnet)
    query = query.where(_runs.trigger == cursor.key.rpartition("/")[2], _runs.params.is_not(None))
    found = []
    for at, text in connection.execute(query.order_by(_runs.scheduled_at.desc()).limit(ARRIVALS)):
        with suppress(ValueError, LookupError, TypeError):
            found.append((at, str(json.loads(text)["file"])))
    return found
