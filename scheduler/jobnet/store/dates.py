"""What is stored about jobnets' business dates."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from sqlalchemy import ColumnElement, Result, Select, exists, func, select, text

from jobnet.engine.records import (
    EVERY_LOCK,
    LIVE,
    SUCCEEDED,
    DateOutcome,
    DateRecord,
    JobnetKey,
    Origin,
    QueueKey,
    Reason,
    Run,
    RunState,
)
from jobnet.store import rows, tables
from jobnet.timing.instants import Instant

A_FEW = 50
_dates, _runs, _versions = tables.dates.c, tables.runs.c, tables.versions.c


def _of(table: Any, jobnet: JobnetKey | QueueKey) -> ColumnElement[bool]:
    mine: ColumnElement[bool] = (table.tenant == jobnet[0]) & (table.jobnet == jobnet[1])
    return mine


class SqlDates:
    def __init__(self, execute: Callable[[Select[*tuple[Any, ...]]], Result[*tuple[Any, ...]]]) -> None:
        self._execute = execute

    def _first(self, query: Select[*tuple[Any, ...]]) -> Any:
        return self._execute(query.limit(1)).scalar()

    def records(self, key: QueueKey, day: str) -> list[DateRecord]:
        query = select(tables.dates).where(_of(_dates, key), _dates.lock.in_((key[2], EVERY_LOCK)))
        found = map(DateRecord._make, self._execute(query.where(_dates.business_date == day)))
        return [each._replace(outcome=DateOutcome(each.outcome)) for each in found]

    def unsettled(self, key: QueueKey, before: str) -> list[str]:
        other = tables.dates.alias("other").c
        settled = exists().where(
            _of(other, key),
            other.lock.in_((key[2], EVERY_LOCK)),
            other.business_date == _dates.business_date,
            other.outcome.in_((DateOutcome.SUCCEEDED, DateOutcome.WAIVED)),
        )
        query = select(_dates.business_date).distinct().where(_of(_dates, key), _dates.lock == key[2])
        query = query.where(text(tables.UNSETTLED), _dates.business_date < before, ~settled)
        return list(self._execute(query.order_by(_dates.business_date).limit(A_FEW)).scalars())

    def last_succeeded(self, key: QueueKey, before: str) -> str | None:
        query = select(_dates.business_date).where(_of(_dates, key), _dates.lock == key[2], _dates.ordered)
        query = query.where(_dates.business_date < before, _dates.outcome == DateOutcome.SUCCEEDED)
        found: str | None = self._first(query.order_by(_dates.business_date.desc()))
        return found

    def is_waived(self, jobnet: JobnetKey, day: str) -> bool:
        query = select(_dates.outcome).where(_of(_dates, jobnet), text("outcome = 'waived'"))
        return self._first(query.where(_dates.business_date == day)) is not None

    def takers(self, key: QueueKey, day: str) -> list[Run]:
        query = rows.RUNS.where(_of(_runs, key), _runs.business_date == day)
        # With many lock values this would read all the date's runs. Their records tell of all but the unread ones.
        if key[2]:
            query = query.where(_runs.lock == key[2], text(tables.UNREAD))
        else:
            query = query.where(_runs.lock.is_(None), _runs.state.in_((RunState.NEW, *LIVE, *SUCCEEDED)))
        return [rows.run_of(row) for row in self._execute(query.limit(A_FEW))]

    def versions(self, jobnet: JobnetKey) -> Iterator[tuple[Instant, int]]:
        query = select(_versions.number, _versions.applied_at, _versions.id).where(_of(_versions, jobnet))
        page = query = query.order_by(_versions.number.desc()).limit(4)
        while found := self._execute(page).all():
            yield from ((applied_at, version) for _, applied_at, version in found)
            page = query.where(_versions.number < found[-1][0])

    def origins(self, jobnet: JobnetKey) -> Mapping[str, Instant]:
        triggers = tables.triggers.c
        return dict(
            self._execute(
                select(triggers.timing, triggers.since).where(_of(triggers, jobnet), triggers.schedule.is_(None))
            ).all()
        )

    def _successes(self, jobnet: JobnetKey, *columns: Any) -> Select[*tuple[Any, ...]]:
        return select(*columns).where(_of(_runs, jobnet), _runs.state.in_(SUCCEEDED))

    def success_on(self, jobnet: JobnetKey, day: str) -> Instant | None:
        query = self._successes(jobnet, *rows.RUNS.selected_columns).where(_runs.business_date == day)
        latest = self._execute(query.order_by(_runs.scheduled_at.desc()).limit(A_FEW))
        return max((rows.run_of(row).stands_at for row in latest), default=None)

    def has_later_success(self, jobnet: JobnetKey, day: str) -> bool:
        query = self._successes(jobnet, _runs.id).where(_runs.business_date > day)
        return self._first(query.order_by(_runs.business_date)) is not None

    def has_success_since(self, jobnet: JobnetKey, at: Instant) -> bool:
        query = self._successes(jobnet, *rows.RUNS.selected_columns).order_by(_runs.scheduled_at.desc())
        return any(rows.run_of(row).counts_from >= at for row in self._execute(query.limit(A_FEW)).all())

    def latest_firing(self, jobnet: JobnetKey, day: str, until: Instant) -> Instant | None:
        query = select(_runs.scheduled_at).where(_of(_runs, jobnet), _runs.business_date == day)
        query = query.where(_runs.scheduled_at <= until, _runs.origin == Origin.FIRING)
        query = query.where(func.coalesce(_runs.reason, "") != Reason.DONE)
        found: Instant | None = self._first(query.order_by(_runs.scheduled_at.desc()))
        return found

    def has_run(self, jobnet: JobnetKey, day: str) -> bool:
        return self._first(select(_runs.id).where(_of(_runs, jobnet), _runs.business_date == day)) is not None
