"""The records of business dates, and the runs of one date."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache, partial
from typing import Any

import msgspec
from sqlalchemy import Connection, Select, Text, and_, bindparam, func, literal_column, select, text, true

from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.records import DateKey, DateOutcome, DateRecord, DateSearch, Entry, Origin, QueueKey, Run
from jobnet.store import direct, filing, rows, tables
from jobnet.store.direct import query
from jobnet.store.jobs import with_jobs
from jobnet.store.selections import Selection

FIRST_PAGE = 4
_dates, _runs = tables.dates.c, tables.runs.c
_OUTCOMES, _ORIGINS = ({each.value: each for each in kind} for kind in (DateOutcome, Origin))
_OF_JOBNET = filing.runs_of(bindparam("tenant"), bindparam("jobnet"))
_RUNS = (
    rows.RUNS.where(_OF_JOBNET, _runs.business_date == bindparam("day"))
    .order_by(_runs.scheduled_at.desc(), _runs.id.desc())
    .limit(bindparam("limit"))
)
_RUNS_OF_LOCK = _RUNS.where(_runs.lock == bindparam("lock"))


def _entry_of(fields: list[Any]) -> Entry:
    """One that a migration wrote lacks the last fields, which have defaults."""
    fields[2], fields[8] = _OUTCOMES[fields[2]], _ORIGINS.get(fields[8])
    return Entry(*fields)


def _record_of(jobnet: str, row: tuple[Any, ...]) -> DateRecord:
    """One whose entries are broken counts as unknown, so that it stops no other date and runs nothing twice."""
    stored = DateRecord._make(row)
    try:
        entries = tuple(map(_entry_of, msgspec.json.decode(row[4])))
    except (ValueError, TypeError, LookupError):
        entries = (
            Entry("(its record is broken)", stored.lock, DateOutcome.UNKNOWN, 0, 0, 0, 0, None, Origin.SUBMISSION),
        )
    return stored._replace(
        jobnet=jobnet, entries=entries, complete=bool(stored.complete), unsettled=bool(stored.unsettled)
    )


@cache
def _by_keys(postgresql: bool) -> Select[*tuple[Any, ...]]:
    """The keys come as one JSON list, so that one prepared statement serves any number of them."""
    keys = bindparam("keys", type_=Text)
    given = (
        func.json_array_elements(keys.op("::")(literal_column("json"))) if postgresql else func.json_each(keys)
    ).table_valued("value")
    part = "value ->> {}" if postgresql else "json_extract(value, '$[{}]')"
    same = (column == literal_column(part.format(number)) for number, column in enumerate(tables.dates.primary_key))
    return select(tables.dates).join_from(given, tables.dates, and_(*same))


@cache
def _search(unsettled: bool, succeeded: bool, newest_first: bool) -> Select[*tuple[Any, ...]]:
    found = select(tables.dates).filter_by(
        tenant=bindparam("tenant"), jobnet=bindparam("jobnet"), lock=bindparam("lock")
    )
    found = found.where(_dates.business_date > bindparam("after"), _dates.business_date < bindparam("before"))
    found = found.where(text("unsettled") if unsettled else true())
    found = found.where(_dates.success_at >= bindparam("success_since") if succeeded else true())
    return found.order_by(_dates.business_date.desc() if newest_first else _dates.business_date).limit(
        bindparam("limit")
    )


class SqlDates:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._fetch = query(partial(direct.fetch, connection))
        self.filing = filing.Filing(connection)

    def row_of(self, record: DateRecord) -> rows.Values:
        filed_as = self.filing.of(record.tenant, record.jobnet)
        return record._asdict() | {"jobnet": filed_as, "entries": rows.record_json(record.entries)}

    def records(self, keys: Collection[DateKey]) -> list[DateRecord]:
        by_keys = _by_keys(self._connection.dialect.name == "postgresql")
        asked = {(key[0], self.filing.of(*key[:2]), *key[2:]): key[1] for key in keys}
        return [_record_of(asked[row[:4]], row) for row in self._fetch(by_keys, keys=rows.record_json(list(asked)))]

    def search(self, key: QueueKey, search: DateSearch) -> Iterator[DateRecord]:
        statement, limit = _search(search.unsettled, search.success_since is not None, search.newest_first), FIRST_PAGE
        values = search._asdict() | {"tenant": key[0], "jobnet": self.filing.of(*key[:2]), "lock": key[2]}
        while True:
            yield from map(partial(_record_of, key[1]), found := self._fetch(statement, **values, limit=limit))
            if len(found) < limit:
                return
            values["before" if search.newest_first else "after"], limit = found[-1][3], 4 * limit

    def runs(self, key: QueueKey, day: str, limit: int) -> list[Run]:
        found = self._fetch(
            _RUNS_OF_LOCK if key[2] else _RUNS, tenant=key[0], jobnet=key[1], lock=key[2], day=day, limit=limit
        )
        return list(map(rows.run_of, found))

    @query
    def run(self, run_id: str) -> Run | None:
        found = rows.runs(self._connection, rows.RUNS.where(_runs.id == run_id))
        return next(iter(with_jobs(self._connection, found)), None)


def ledger(connection: Connection) -> Ledger:
    return Ledger(SqlDates(connection))


def on(connection: Connection, selection: Selection, day: str) -> list[DateRecord]:
    """Returns each selected jobnet's record of a business date, if it has one."""
    names = dict(connection.execute(selection.select(filing.FILED_AS, tables.jobnets.c.name)).all())
    found = select(tables.dates).where(selection.holds_filed(_dates), _dates.lock == "", _dates.business_date == day)
    return [_record_of(names[row.jobnet], tuple(row)) for row in connection.execute(found)]


def of_values(connection: Connection, whole: DateRecord) -> list[DateRecord]:
    """Returns the records that a jobnet's lock values have of the date of its own record."""
    mine = _dates.tenant == whole.tenant, _dates.jobnet == filing.filed(whole.tenant, whole.jobnet)
    found = select(tables.dates).where(*mine, _dates.lock > "", _dates.business_date == whole.business_date)
    return [_record_of(whole.jobnet, tuple(row)) for row in connection.execute(found)]


def unread(connection: Connection, runs: Sequence[Run]) -> list[Run]:
    """The runs that no scheduler has taken in, of the same dates and lock values as these runs of one jobnet."""
    if not runs:
        return []
    found = rows.RUNS.where(filing.runs_of(*runs[0].jobnet_key), text(tables.UNREAD))
    found = found.where(_runs.business_date.in_({run.business_date for run in runs}))
    return rows.runs(connection, found.where(_runs.lock == runs[0].lock) if runs[0].lock and not runs[1:] else found)
