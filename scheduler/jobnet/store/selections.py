"""What is stored about the triggers of one jobnet or of many, each kind in one query."""

from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, select, true

from jobnet.engine.records import Cursor, FormerSchedule, Version
from jobnet.store import filing, jobnets, rows, tables
from jobnet.timing.instants import Instant

_jobnets, _versions, _triggers = tables.jobnets.c, tables.versions.c, tables.triggers.c
_former = tables.former_schedules.c


class Selection(NamedTuple):
    """A tenant's jobnets, deleted ones included: all of them, or those with that name and that tag."""

    tenant: str
    jobnet: str | None = None
    tag: str | None = None

    def select(self, *columns: Any) -> Select[*tuple[Any, ...]]:
        query = select(*columns).where(
            _jobnets.tenant == self.tenant, jobnets.has_tag(self.tag) if self.tag else true()
        )
        return query.where(_jobnets.name == self.jobnet) if self.jobnet else query

    def holds(self, columns: Any, naming: str = "jobnet") -> ColumnElement[bool]:
        """The condition that a row, of a table that has present names, belongs to one of the jobnets."""
        return self._among(columns, naming, _jobnets.name)

    def holds_filed(self, columns: Any) -> ColumnElement[bool]:
        """The condition that a run, or the record of a date, belongs to one of the jobnets."""
        return self._among(columns, "jobnet", filing.FILED_AS)

    def _among(self, columns: Any, naming: str, name: Any) -> ColumnElement[bool]:
        found: ColumnElement[bool] = columns[naming].in_(self.select(name)) & (columns.tenant == self.tenant)
        return found


def versions(connection: Connection, selection: Selection) -> dict[str, list[Version]]:
    """Returns each jobnet's versions, oldest first."""
    query = select(_versions.jobnet, _versions.id, _versions.applied_at, _versions.deleted_at)
    found: dict[str, list[Version]] = {}
    for jobnet, *version in connection.execute(query.where(selection.holds(_versions)).order_by(_versions.number)):
        found.setdefault(jobnet, []).append(Version(*version))
    return found


def cursors(connection: Connection, selection: Selection, schedules: Collection[str] | None) -> list[Cursor]:
    """Returns the cursors of the triggers and of the named `schedules`, or with None of all, retired ones included."""
    query = rows.TRIGGERS.where(selection.holds(_triggers)).order_by(_triggers.since)
    if schedules is None:
        return rows.cursors(connection, query)
    named = query.where(_triggers.schedule.is_not(None), _triggers.key.in_(schedules))
    declared = rows.cursors(connection, query.where(_triggers.schedule.is_(None)))
    return declared + (rows.cursors(connection, named) if schedules else [])


def former_schedules(
    connection: Connection, selection: Selection, names: Collection[str] | None, since: Instant
) -> list[FormerSchedule]:
    """Returns those of these names, or with None of any, that were retimed or deleted after `since`."""
    if names is not None and not names:
        return []
    query = select(*(_former[name] for name in FormerSchedule._fields))
    query = query.where(selection.holds(_former), _former.until > since, _former.key.in_(names) if names else true())
    return list(map(FormerSchedule._make, connection.execute(query.order_by(_former.since))))
