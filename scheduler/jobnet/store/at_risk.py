"""Which deadlines have had an `at_risk` alert that still stands. Only the watch writes this."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, exc, select

from jobnet.engine.messages import Alert
from jobnet.engine.records import JobnetKey
from jobnet.store import bulk, rows, tables
from jobnet.store.database import Database
from jobnet.store.deadlines import SqlDeadlines

_cursors, _warnings = tables.deadline_cursors.c, tables.deadline_warnings


class Standing(Enum):
    WARNED = False
    EASED = True
    """The deadline has been on track since, but only just."""


def _unjudged(
    connection: Connection, table: Table, tenants: Collection[str], *which: ColumnElement[bool]
) -> Iterator[Row[*tuple[Any, ...]]]:
    own = table.c
    ahead = (own.tenant == _cursors.tenant) & (own.jobnet == _cursors.jobnet)
    ahead &= own.business_date >= _cursors.business_date
    query = select(table).join(tables.deadline_cursors, ahead).where(*which)
    for some in bulk.chunks(tenants):
        yield from connection.execute(query.where(_cursors.tenant.in_(some)))


def met(connection: Connection, tenants: Collection[str]) -> set[tuple[JobnetKey, str]]:
    """Returns each jobnet and date that is not yet judged, and has had a success."""
    found = _unjudged(connection, tables.deadlines, tenants, tables.deadlines.c.succeeded_at.is_not(None))
    return {((row.tenant, row.jobnet), row.business_date) for row in found}


def standings(connection: Connection, tenants: Collection[str]) -> dict[tuple[JobnetKey, str], Standing]:
    """Returns the alerts that stand, by each jobnet and date that is not yet judged."""
    found = _unjudged(connection, _warnings, tenants)
    return {((row.tenant, row.jobnet), row.business_date): Standing(row.eased) for row in found}


def _change(connection: Connection, jobnet: JobnetKey, day: str, old: Standing | None, new: Standing | None) -> bool:
    """Returns False if the alert no longer stands as `old`."""
    about = {"tenant": jobnet[0], "jobnet": jobnet[1], "business_date": day}
    if old and not connection.execute(_warnings.delete().filter_by(**about, eased=old.value)).rowcount:
        return False
    if new:
        connection.execute(_warnings.insert().values(**about, eased=new.value))
    return True


def relax(database: Database, jobnet: JobnetKey, day: str, old: Standing, new: Standing | None) -> None:
    """Note that a deadline is back on track. With None, it is as if it had had no alert."""
    with suppress(exc.IntegrityError), database.write() as connection:
        _change(connection, jobnet, day, old, new)


def warn(database: Database, alert: Alert, day: str, old: Standing | None) -> None:
    """Raise the alert, unless the date has had one or been decided, or its jobnet renamed, since the forecast began."""
    jobnet, about = (alert.run.tenant, alert.run.jobnet), {"tenant": alert.run.tenant, "jobnet": alert.run.jobnet}
    with suppress(exc.IntegrityError), database.write() as connection:
        record = SqlDeadlines(connection).record(jobnet, day)
        has_deadline = connection.execute(select(tables.deadline_cursors).filter_by(**about)).first()
        is_open = has_deadline and not (record and record.is_decided)
        if is_open and _change(connection, jobnet, day, old, Standing.WARNED):
            row: rows.Values = {**about, "run_id": alert.run.id, "what": alert.what, "detail": alert.detail}
            row["at"] = database.now(connection)
            bulk.write(connection, (tables.alerts, "insert", [row | {"channel": each} for each in alert.channels]))
