"""What a forecast learns from: the latest runs' attempts, and when signals and files came."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from jobnet.engine.records import Cursor, JobnetKey
from jobnet.store import direct, tables
from jobnet.timing.instants import Instant

RUNS_FOR_A_MEDIAN = 21
ARRIVALS = 1000
_runs, _jobs, _commands = tables.runs.c, tables.jobs.c, tables.commands.c

_LATEST = (
    select(_runs.id, _runs.scheduled_at, _runs.business_date, _runs.started_at)
    .where(_runs.tenant == bindparam("tenant"), _runs.jobnet == bindparam("jobnet"), _runs.started_at.is_not(None))
    .order_by(_runs.scheduled_at.desc(), _runs.id.desc())
    .limit(RUNS_FOR_A_MEDIAN)
    .subquery()
)
_JOBS = select(_LATEST, _jobs.name, _jobs.record).join(tables.jobs, _jobs.run_id == _LATEST.c.id)


class PastRun(NamedTuple):
    id: str
    scheduled_at: Instant
    business_date: str
    started_at: Instant


class PastArrival(NamedTuple):
    at: Instant
    business_date: str | None
    """The one that it named."""


def jobs(connection: Connection, jobnet: JobnetKey) -> Iterator[tuple[PastRun, str, dict[str, Any]]]:
    """Each job of the latest started runs, with its record as it is stored."""
    for *run, name, text in direct.fetch(connection, _JOBS, tenant=jobnet[0], jobnet=jobnet[1]):
        with suppress(ValueError, LookupError, TypeError):
            record = json.loads(text)
            yield PastRun(*run), record.get("name", name), record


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
