"""Storing submissions, and reading runs. A run comes without its jobs, which `jobs.with_jobs` adds."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from sqlalchemy import ColumnExpressionArgument, Connection, Function, Select, func, null, or_, select, text

from jobnet.definitions.params import Params
from jobnet.engine.records import LIVE, QueueKey, Reason, Run
from jobnet.store import bulk, filing, rows, tables
from jobnet.timing.instants import Instant

ROWS_IN_AN_INSERT = 5000
_runs = tables.runs.c
ALSO_LISTED: dict[str, ColumnExpressionArgument[bool]] = {
    "waiting": _runs.state == "new",
    "held": text(tables.HAS_HELD),
}
"""Beside the runs that are in that state."""
UNINDEXED_TENANT = _runs.tenant + ""
"""For a query by many ids, for which SQLite would rather walk all the tenant's runs in an index."""
_NEWEST_FIRST = _runs.scheduled_at.desc(), _runs.id.desc()


def _of(tenant: str, jobnet: str | None) -> Select[*tuple[Any, ...]]:
    return rows.RUNS.where(filing.runs_of(tenant, jobnet) if jobnet else _runs.tenant == tenant)


def add(connection: Connection, runs: Iterable[Run], filed_as: str) -> None:
    """They are of one jobnet. One whose key is taken is left out."""
    for chunk in bulk.chunks(runs, ROWS_IN_AN_INSERT):
        mode: bulk.Mode = "add" if any(run.key for run in chunk) else "insert"
        bulk.write(connection, (tables.runs, mode, [rows.run_row(run, filed_as) for run in chunk]))


def get(connection: Connection, tenant: str, run_id: str) -> Run | None:
    return next(iter(rows.runs(connection, _of(tenant, None).where(_runs.id == run_id))), None)


def tenant_of(connection: Connection, run_id: str) -> str | None:
    return connection.execute(select(_runs.tenant).where(_runs.id == run_id)).scalar()


def jobnets_of(connection: Connection, tenant: str, run_ids: Iterable[str]) -> set[str]:
    """Returns the present names of the jobnets of these runs."""
    query = select(filing.JOBNET).where(UNINDEXED_TENANT.in_([tenant]))
    return {name for ids in bulk.chunks(run_ids) for name in connection.scalars(query.where(_runs.id.in_(ids)))}


def page(
    connection: Connection,
    tenant: str,
    jobnet: str,
    limit: int,
    *,
    since: Instant | None = None,
    until: Instant | None = None,
    trigger: str | None = None,
) -> list[Run]:
    """Newest first, by scheduled time. `until` is exclusive."""
    query = _of(tenant, jobnet)
    if since is not None:
        query = query.where(_runs.scheduled_at >= since)
    if until is not None:
        query = query.where(_runs.scheduled_at < until)
    if trigger:
        query = query.where(filing.made_by(trigger))
    return rows.runs(connection, query.order_by(*_NEWEST_FIRST).limit(limit))


def last_success(connection: Connection, tenant: str, jobnet: str, lock: str | None, ended_by: Instant) -> Run | None:
    return latest_success(connection, tenant, jobnet, lock, _runs.ended_at <= ended_by)


def latest_success(
    connection: Connection, tenant: str, jobnet: str, lock: str | None, condition: ColumnExpressionArgument[bool]
) -> Run | None:
    query = _of(tenant, jobnet).where(text("state IN ('finished', 'warning')"), condition)
    query = query.where(_runs.lock == lock) if lock else query
    return next(iter(rows.runs(connection, query.order_by(*_NEWEST_FIRST).limit(1))), None)


def live_counts(connection: Connection, tenant: str | None = None) -> Counter[tuple[str, str]]:
    """By tenant and state. A submission that no pass has taken counts as waiting."""
    query = select(_runs.tenant, _runs.state, func.count()).where(_runs.state.in_(("new", *LIVE)))
    if tenant:
        query = query.where(_runs.tenant == tenant)
    counts: Counter[tuple[str, str]] = Counter()
    for owner, state, count in connection.execute(query.group_by(_runs.tenant, _runs.state)):
        counts[owner, "waiting" if state == "new" else state] += count
    return counts


def count_in_doubt(connection: Connection, tenant: str) -> int:
    chosen = _runs.state.in_(LIVE), _runs.tenant == tenant, _runs.reason == Reason.IN_DOUBT.value
    return connection.execute(select(func.count()).where(*chosen)).scalar_one()


def blockers(connection: Connection, keys: Iterable[QueueKey]) -> dict[QueueKey, tuple[str, str]]:
    """By queue, the reason and detail that its waiting runs share. All are of one tenant."""
    stored, found = tables.blockers.c, {}
    for some in bulk.chunks(keys, 300):
        tenants, jobnets, locks = ({key[part] for key in some} for part in range(3))
        query = select(tables.blockers).where(stored.tenant.in_(tenants), stored.jobnet.in_(jobnets))
        for tenant, jobnet, lock, reason, detail in connection.execute(query.where(stored.lock.in_(locks))):
            found[tenant, jobnet, lock] = reason, detail
    return found


def delayed(
    connection: Connection, tenant: str, jobnet: str, setting: str | None = None
) -> Iterator[tuple[str, Params]]:
    """Yields the id and parameters of each run that is not yet due. With `setting`, of some that may set that."""
    query = select(_runs.id, _runs.params).where(filing.runs_of(tenant, jobnet), _runs.state == "new")
    query = query.where(_runs.reason == Reason.NOT_DUE.value)
    if setting:
        query = query.where(_runs.params.contains(f"{rows.to_json(setting)}:", autoescape=True))
    return ((run_id, json.loads(params) if params else {}) for run_id, params in connection.execute(query))


def jobnets_with_delayed(connection: Connection, tenant: str) -> set[str]:
    some = select(_runs.tenant, _runs.jobnet).where(_runs.state == "new", _runs.tenant == tenant).distinct().subquery()
    named = select(tables.jobnets.c.name).join(some, some.c.tenant == tables.jobnets.c.tenant)
    return set(connection.execute(named.where(some.c.jobnet == filing.FILED_AS)).scalars())


def live_versions(connection: Connection, tenant: str) -> list[tuple[str, int]]:
    """Each jobnet and version that has runs which are waiting, unread or active."""
    is_due = _runs.state.in_(LIVE) | ((_runs.state == "new") & _runs.reason.is_(None))
    used = select(_runs.version).where(_runs.state.in_(("new", *LIVE)), _runs.tenant == tenant, is_due)
    versions = tables.versions.c
    found = connection.execute(
        select(versions.jobnet, versions.id).where(versions.id.in_(used)).order_by(versions.number)
    )
    return [(jobnet, version) for jobnet, version in found]


def live_of_version(connection: Connection, tenant: str, version: int, limit: int) -> list[Run]:
    """The newest, which have the most left to do. Delayed ones are left out."""
    query = _of(tenant, None).where(_runs.state.in_(("new", *LIVE)), _runs.version == version)
    query = query.where((_runs.state != "new") | _runs.reason.is_(None))
    return rows.runs(connection, query.order_by(*_NEWEST_FIRST).limit(limit))


def weight_of(connection: Connection, column: ColumnExpressionArgument[Any]) -> Function[int]:
    """The length of a stored text. PostgreSQL, and SQLite from 3.43, know its bytes without reading it."""
    knows_bytes = connection.dialect.name == "postgresql" or sqlite3.sqlite_version_info >= (3, 43)
    return func.octet_length(column) if knows_bytes else func.length(column)


def output_weights(connection: Connection, run_id: str, attempts: list[str]) -> dict[str, int]:
    """By attempt, the length of its stored text."""
    stored = tables.outputs.c
    query = select(stored.attempt, weight_of(connection, stored.text))
    return dict(connection.execute(query.where(stored.run_id == run_id, stored.attempt.in_(attempts))).all())


def outputs(connection: Connection, run_id: str, attempts: Iterable[str]) -> dict[str, tuple[str, int]]:
    """By attempt, its text and its size before anything was cut."""
    stored, found = tables.outputs.c, {}
    query = select(stored.attempt, stored.text, stored.size).where(stored.run_id == run_id)
    for ids in bulk.chunks(attempts):
        for attempt, output, size in connection.execute(query.where(stored.attempt.in_(ids))):
            found[attempt] = output, size
    return found


def live(
    connection: Connection,
    tenant: str,
    jobnet: str | None,
    state: str | None,
    reason: str | None,
    since: Instant | None,
    until: Instant | None,
    among: list[str] | None = None,
) -> list[Run]:
    """Newest first and without parameters. `until` is exclusive."""
    states = ("new", *LIVE) if state is None else ("new", state) if state == "waiting" else (state,)
    chosen = or_(_runs.state.in_(states), *[ALSO_LISTED["held"]] * (state == "held"))
    query = _of(tenant, jobnet).where(chosen)
    if reason:
        query = query.where(_runs.reason == reason)
    if since is not None:
        query = query.where(_runs.scheduled_at >= since)
    if until is not None:
        query = query.where(_runs.scheduled_at < until)
    if among is not None:
        query = query.where(_runs.id.in_(among))
    light = (null() if each.name in ("params", "schedule") else each for each in query.selected_columns)
    return rows.runs(connection, query.with_only_columns(*light).order_by(*_NEWEST_FIRST))
