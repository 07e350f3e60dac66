"""The `at_risk` alerts that stand, which only the watch raises and takes back."""

from collections.abc import Collection
from contextlib import suppress

from sqlalchemy import Connection, exc, select, true

from jobnet.engine.messages import Alert
from jobnet.store import bulk, rows, tables
from jobnet.store.database import Database
from jobnet.store.deadlines import SqlDeadlines

_cursors, _records = tables.deadline_cursors.c, tables.deadlines.c


def warned_or_met(connection: Connection, tenants: Collection[str]) -> set[tuple[str, str, str]]:
    """Each tenant, jobnet and date that is not yet judged, and has had its `at_risk` alert or a success."""
    found: set[tuple[str, str, str]] = set()
    for table, which in ((tables.deadline_warnings, true()), (tables.deadlines, _records.succeeded_at.is_not(None))):
        own = table.c
        ahead = (own.tenant == _cursors.tenant) & (own.jobnet == _cursors.jobnet)
        ahead &= own.business_date >= _cursors.business_date
        query = select(own.tenant, own.jobnet, own.business_date).join(tables.deadline_cursors, ahead).where(which)
        for some in bulk.chunks(tenants):
            found.update(map(tuple, connection.execute(query.where(_cursors.tenant.in_(some)))))
    return found


def warn(database: Database, alert: Alert, day: str) -> None:
    """Raise the alert, unless the date has had one, has succeeded or has been missed since the forecast began."""
    about = {"tenant": alert.run.tenant, "jobnet": alert.run.jobnet}
    with suppress(exc.IntegrityError), database.write() as connection:
        record = SqlDeadlines(connection).record((alert.run.tenant, alert.run.jobnet), day)
        if not (record and record.is_decided):
            connection.execute(tables.deadline_warnings.insert().values(**about, business_date=day))
            row: rows.Values = {**about, "run_id": alert.run.id, "what": alert.what, "detail": alert.detail}
            row["at"] = database.now(connection)
            bulk.write(connection, (tables.alerts, "insert", [row | {"channel": each} for each in alert.channels]))
