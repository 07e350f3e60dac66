"""The queries of a command that reaches many jobnets at once: by a tag, or by a signal."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, select

from jobnet.engine.records import LIVE
from jobnet.store import bulk, filing, pausing, rows, tables

_jobnets, _runs, _triggers, _versions = tables.jobnets.c, tables.runs.c, tables.triggers.c, tables.versions.c


class DateState(NamedTuple):
    """All that an override of one jobnet's date depends on, in a form that is good only for comparing."""

    version: int
    has_schedules: bool
    rows: set[tuple[Any, ...]]


def date_states(connection: Connection, tenant: str, jobnets: Iterable[str], day: str) -> dict[str, DateState]:
    """Returns the state of a business date for each of these jobnets that is not deleted."""
    states: dict[str, DateState] = {}
    for some in bulk.chunks(jobnets):
        scheduled = pausing.with_schedules(connection, tenant, some)
        heads = select(_jobnets.name, _jobnets.version, filing.FILED_AS).where(_jobnets.tenant == tenant)
        found = connection.execute(heads.where(_jobnets.name.in_(some), ~_jobnets.deleted)).all()
        by_name = {name: DateState(version, name in scheduled, set()) for name, version, _ in found}
        by_file = {filed_as: by_name[name] for name, _, filed_as in found}
        overrides, dates = tables.overrides.c, tables.dates.c
        parts: list[tuple[Any, dict[str, DateState], Select[*tuple[Any, ...]]]] = [
            (_triggers, by_name, select(tables.triggers).where(_triggers.schedule.is_(None))),
            (overrides, by_name, select(tables.overrides).where(overrides.business_date == day)),
            (dates, by_file, select(dates.entries).where(dates.lock == "", dates.business_date == day)),
            (
                _runs,
                by_file,
                select(_runs.id, _runs.state).where(_runs.business_date == day, _runs.state.in_(("new", *LIVE))),
            ),
        ]
        for table, owners, query in parts:
            theirs = query.add_columns(table.jobnet.label("owner")).where(
                table.tenant == tenant, table.jobnet.in_(owners)
            )
            for row in connection.execute(theirs):
                owners[row[-1]].rows.add(tuple(row))
        states |= by_name
    return states


def triggered_by(connection: Connection, tenant: str, signal: str) -> set[str]:
    """Returns the jobnets with a trigger or a run-time schedule that awaits a signal."""
    topics = tables.subscriptions.c
    listeners = select(topics.trigger_id).filter_by(tenant=tenant, topic=rows.short_key(f"signal:{signal}"))
    return set(connection.scalars(select(_triggers.jobnet).where(_triggers.id.in_(listeners)).distinct()))


def versions_naming(connection: Connection, tenant: str, signal: str) -> dict[int, str]:
    """Returns the versions that may have a job which awaits a signal, each with its jobnet.

    They are current ones, and those of runs that are live or may be rerun.
    """
    names_it = _versions.body.contains(f'"signal":{rows.to_json(signal)}', autoescape=True)
    current = select(_jobnets.version).where(_jobnets.tenant == tenant, ~_jobnets.deleted)
    used = select(_runs.version).where(_runs.state.in_(("new", *LIVE, "error")), _runs.tenant == tenant)
    query = select(_versions.id, _versions.jobnet).where(_versions.tenant == tenant, names_it)
    return dict(connection.execute(query.where(_versions.id.in_(current) | _versions.id.in_(used))).all())
