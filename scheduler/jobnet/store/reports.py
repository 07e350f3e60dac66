"""What a report reads. The queries of a business date serve all the selected jobnets at once."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import Connection, func, null, select

from jobnet.engine.records import DeadlineRecord, Run
from jobnet.planning.backfill import PrunedHistory
from jobnet.store import bulk, filing, rows, tables
from jobnet.store.selections import Selection
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN

RUNS_AT_ONCE = 500
_runs, _jobnets, _versions = tables.runs.c, tables.jobnets.c, tables.versions.c
_deadlines, _unjudged, _names = tables.deadlines.c, tables.deadline_cursors.c, tables.trigger_names.c
_NOMINAL = func.coalesce(_runs.moved_from, _runs.scheduled_at)
_LIGHT = select(*(null() if each.name in ("params", "schedule") else each for each in rows.RUNS.selected_columns))


class Reported(NamedTuple):
    """A jobnet as it is now."""

    name: str
    version: int
    unjudged: str | None
    """The first business date whose deadline is not yet judged, if the jobnet has a deadline."""
    pruned: PrunedHistory


def jobnets(connection: Connection, selection: Selection) -> list[Reported]:
    """Returns the selected jobnets in order of name."""
    its_own = _unjudged.tenant == _jobnets.tenant, _unjudged.jobnet == _jobnets.name
    unjudged = select(_unjudged.business_date).where(*its_own).scalar_subquery()
    pruned = (func.coalesce(each, DAWN) for each in (_jobnets.pruned_until, _jobnets.unrecorded_until))
    query = selection.select(_jobnets.name, _jobnets.version, unjudged, *pruned)
    found = connection.execute(query.order_by(_jobnets.name))
    return [Reported._make((*row[:3], PrunedHistory(*row[3:]))) for row in found]


def version_numbers(connection: Connection, selection: Selection) -> dict[int, int]:
    """Returns, by the id of each version, the number that `history` shows."""
    return dict(connection.execute(select(_versions.id, _versions.number).where(selection.holds(_versions))).all())


def renamed_triggers(connection: Connection, selection: Selection) -> dict[tuple[str, str], str]:
    """Returns, by jobnet and former name, the present name of each trigger that has been renamed."""
    query = select(_versions.jobnet, _names.stored, _names.name).where(selection.holds(_versions))
    found = connection.execute(query.where(_names.version == _versions.id).order_by(_versions.number))
    return {(jobnet, former): name for jobnet, former, name in found}


def runs_on(connection: Connection, selection: Selection, day: str, first_jobnet: str) -> Iterator[list[Run]]:
    """Yields a date's runs in batches, by jobnet, nominal time, trigger and id. It needs a transaction.

    The runs have no parameters, which may be large.
    """
    query = _LIGHT.where(selection.holds_filed(_runs), _runs.business_date == day, first_jobnet <= filing.JOBNET)
    query = query.order_by(filing.JOBNET, _NOMINAL, func.coalesce(filing.TRIGGER, ""), _runs.id)
    with connection.execute(query.execution_options(yield_per=RUNS_AT_ONCE)) as found:
        for some in found.partitions(RUNS_AT_ONCE):
            yield list(map(rows.run_of, some))


def stored_runs(connection: Connection, run_ids: Collection[str]) -> set[str]:
    """Returns those of these runs that are not pruned."""
    queries = (select(_runs.id).where(_runs.id.in_(some)) for some in bulk.chunks(run_ids))
    return {run_id for query in queries for run_id in connection.execute(query).scalars()}


def tallies(connection: Connection, tenant: str, jobnet: str) -> list[Run]:
    """Returns the jobnet's runs that stand for several missed firings, newest first, even if they were rerun."""
    query = _LIGHT.where(filing.runs_of(tenant, jobnet), _runs.stands_for > 1)
    return rows.runs(connection, query.order_by(_runs.scheduled_at.desc()))


def has_run_at(connection: Connection, tenant: str, jobnet: str, trigger: str, at: Instant) -> bool:
    """Whether a trigger has a run at that time, of whatever business date."""
    query = select(_runs.id).where(filing.runs_of(tenant, jobnet), _runs.scheduled_at == at, filing.made_by(trigger))
    return connection.execute(query.limit(1)).first() is not None


def deadlines_on(connection: Connection, selection: Selection, day: str) -> dict[str, DeadlineRecord]:
    """Returns the stored verdicts on a date's deadlines, by jobnet."""
    query = select(tables.deadlines).where(selection.holds(_deadlines), _deadlines.business_date == day)
    return {row.jobnet: DeadlineRecord._make(row) for row in connection.execute(query)}
