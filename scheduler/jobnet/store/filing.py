"""The names under which history is stored, so that a rename need not rewrite it.

Runs and date records keep the name that their jobnet was first *filed* under, and a run keeps its trigger's name as it
was. Only the store sees those: every query of these two tables goes through here.

PostgreSQL plans such a query without knowing the name. Migration 0005 has it expect a small share of the runs.
"""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from jobnet.store import direct, tables

_runs, _jobnets = tables.runs.c, tables.jobnets.c
_files, _names = tables.jobnets.alias("filing"), tables.trigger_names.alias("trigger_names")
_RENAMED = select(_jobnets.tenant, _jobnets.name, _jobnets.filed_as).where(_jobnets.filed_as.is_not(None))


def filed(tenant: Any, jobnet: Any) -> ColumnElement[str]:
    """The name that a jobnet's history is stored under."""
    found = select(_files.c.filed_as).where(_files.c.tenant == tenant, _files.c.name == jobnet)
    return func.coalesce(found.correlate_except(_files).scalar_subquery(), jobnet)


def present_name(connection: Connection, tenant: str, filed_as: str) -> str:
    query = select(_jobnets.name).where(_jobnets.tenant == tenant, _jobnets.filed_as == filed_as)
    return connection.execute(query).scalar() or filed_as


def runs_of(tenant: Any, jobnet: Any) -> ColumnElement[bool]:
    found: ColumnElement[bool] = (_runs.tenant == tenant) & (_runs.jobnet == filed(tenant, jobnet))
    return found


def made_by(*triggers: str) -> ColumnElement[bool]:
    former = select(_names.c.stored).where(_names.c.name.in_(triggers))
    return (_runs.trigger.in_(triggers) | _runs.trigger.in_(former)) & TRIGGER.in_(triggers)


_renamed = select(_files.c.name).where(_files.c.tenant == _runs.tenant, _files.c.filed_as == _runs.jobnet)
_trigger = select(_names.c.name).where(_names.c.version == _runs.version, _names.c.stored == _runs.trigger)
JOBNET = func.coalesce(_renamed.correlate_except(_files).scalar_subquery(), _runs.jobnet)
TRIGGER = func.coalesce(_trigger.correlate_except(_names).scalar_subquery(), _runs.trigger)
"""These two are a run's present names."""
FILED_AS = func.coalesce(_jobnets.filed_as, _jobnets.name)
"""That of a jobnet's row."""


def columns(names: Iterable[str]) -> list[Any]:
    """These columns of a run, with its present names."""
    present = {"jobnet": JOBNET, "trigger": TRIGGER}
    return [present[name].label(name) if name in present else _runs[name] for name in names]


class Filing:
    """`filed` for values in Python. It reads once, when it is first asked."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._filed: dict[tuple[str, str], str] | None = None

    def forget(self) -> None:
        self._filed = None

    def of(self, tenant: str, jobnet: str) -> str:
        if self._filed is None:
            found = direct.query(direct.fetch)(self._connection, _RENAMED)
            self._filed = {(owner, name): filed_as for owner, name, filed_as in found}
        return self._filed.get((tenant, jobnet), jobnet) if self._filed else jobnet
