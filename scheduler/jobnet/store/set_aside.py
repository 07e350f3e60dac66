"""Records that made a pass fail. Each is taken out of the leader's way, and listed with its error for `status`."""

from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum, auto
from typing import NamedTuple

from sqlalchemy import Connection, Table, select

from jobnet.engine.messages import Command, Event, FilesSeen, Subject
from jobnet.engine.records import ENDED_JOB, IN_FLIGHT, Cursor, Phase, Run, RunState
from jobnet.store import bulk, dates, rows, tables
from jobnet.store.rows import Values
from jobnet.timing.instants import DAY, Instant

KEPT = 7 * DAY
ERROR_LENGTH = 500
_aside, _runs, _jobs = tables.set_aside.c, tables.runs.c, tables.jobs.c


class Kind(StrEnum):
    RUN = auto()
    TRIGGER = auto()
    COMMAND = auto()
    EVENT = auto()
    REPORT = auto()
    LISTING = auto()
    ROW = auto()
    """One that the scheduling does not depend on, such as a job's output. It is not written."""


class Culprit(NamedTuple):
    kind: Kind
    id: str
    tenant: str | None = None
    trigger_id: int | None = None
    """What made a run. It takes the blame for one that was never stored."""


class Entry(NamedTuple):
    kind: str
    id: str
    tenant: str | None
    error: str
    at: Instant


def culprit_of(subject: Subject) -> Culprit:
    match subject:
        case Run():
            return Culprit(Kind.RUN, subject.id, subject.tenant, subject.trigger_id)
        case Cursor():
            return Culprit(Kind.TRIGGER, str(subject.id), subject.tenant)
        case Command():
            return Culprit(Kind.COMMAND, str(subject.id), subject.tenant)
        case Event():
            return Culprit(Kind.EVENT, subject.id or rows.short_key(subject.topic), subject.tenant)
        case FilesSeen():
            return Culprit(Kind.LISTING, rows.short_key(f"{subject.node} {subject.glob}"))
    return Culprit(Kind.REPORT, subject.attempt)


def row_id(table: Table, row: Values) -> str:
    names = [column.name for column in table.primary_key if column.name in row] or ["run_id"]
    return rows.short_key(ascii((table.name, *map(row.get, names))))


def add(connection: Connection, culprit: Culprit, error: BaseException, now: Instant) -> None:
    kind, name = culprit.kind, culprit.id
    cause = repr(getattr(error, "orig", error))[:ERROR_LENGTH].encode(errors="replace").decode()
    if kind == Kind.RUN and not _end_run(connection, name, f"It is set aside: {cause}.", now) and culprit.trigger_id:
        kind, name = Kind.TRIGGER, str(culprit.trigger_id)
    if kind == Kind.TRIGGER:
        stopped = {"id": int(name), "error": f"the scheduler failed on it: {cause}", "next_at": None, "due_at": None}
        bulk.write(connection, (tables.triggers, "update", [stopped]))
    elif kind == Kind.COMMAND:
        done = {"id": int(name), "done_at": now, "error": f"The scheduler failed on it: {cause}"}
        bulk.write(connection, (tables.commands, "update", [done]))
    elif kind == Kind.EVENT:
        bulk.write(connection, (tables.events, "delete", [{"id": name}]))
    entry = Entry(kind, name, culprit.tenant, cause, now)
    bulk.write(connection, (tables.set_aside, "put", [entry._asdict()]))


def _end_run(connection: Connection, run_id: str, detail: str, now: Instant) -> bool:
    """Returns whether it is stored. One with jobs on a node is first cancelled, so it keeps its lock until they end."""
    run = connection.execute(select(tables.runs).where(_runs.id == run_id)).first()
    if run is None or run.ended_at is not None:
        return run is not None
    both = tables.jobs, tables.items
    queries = (select(each.c.name).where(each.c.run_id == run_id, each.c.phase.in_(IN_FLIGHT)) for each in both)
    flying = [name for query in queries for name in connection.execute(query).scalars()]
    values: Values = {"id": run_id, "reason": None, "detail": detail, "has_held": False}
    if not run.cancelled_twice and flying:
        values["cancelling"] = values["cancelled_twice"] = True
        idle = _jobs.run_id == run_id, _jobs.phase.not_in((*ENDED_JOB, *IN_FLIGHT, Phase.NESTED))
        connection.execute(tables.jobs.update().where(*idle).values(phase=Phase.CANCELLED))
    else:
        values |= {
            "state": RunState.ERROR,
            "ended_at": now,
            "hosted": False,
            "start_deadline": None,
            "suspended": False,
        }
        for table in both:
            _count_items_as_ended(connection, table, run_id, flying)
            jobs = table.update().where(table.c.run_id == run_id, table.c.phase.not_in(ENDED_JOB))
            connection.execute(jobs.where(table.c.phase.in_(IN_FLIGHT)).values(phase=Phase.UNKNOWN))
            connection.execute(jobs.values(phase=Phase.CANCELLED))
    bulk.write(connection, (tables.runs, "update", [values]))
    stored = dates.SqlDates(connection)
    if "ended_at" in values and (ended := stored.run(run_id)):
        ledger = dates.ledger(connection)
        ledger.set_aside(ended, now)
        bulk.write(connection, (tables.dates, "put", list(map(stored.row_of, ledger.take_changes()))))
    return True


def _count_items_as_ended(connection: Connection, table: Table, run_id: str, flying: list[str]) -> None:
    """In each `for_each` job that is under way and can be read, so that a rerun can go on from there."""
    query = select(table.c.name, table.c.phase, table.c.record).filter_by(run_id=run_id, phase=Phase.NESTED)
    holders = []
    for row in connection.execute(query).all():
        with suppress(ValueError, TypeError, LookupError):
            job = rows.job_of(*row)
            if expansion := job.expansion:
                for phase, count in [each for each in expansion.counts.items() if each[0] not in ENDED_JOB]:
                    expansion.count(Phase(phase), -count)
                    expansion.count(Phase.UNKNOWN if phase in IN_FLIGHT else Phase.CANCELLED, count)
                expansion.queued = 0
                expansion.unknown += sum(name.startswith(f"{job.name}/") for name in flying)
                holders.append(rows.job_row(run_id, job))
    bulk.write(connection, (table, "put", holders))


def entries(connection: Connection, tenant: str | None = None, limit: int | None = None) -> Iterator[Entry]:
    """Newest first."""
    query = select(tables.set_aside).order_by(_aside.at.desc()).limit(limit)
    return map(Entry._make, connection.execute(query.where(_aside.tenant == tenant) if tenant else query).all())


def forget_old(connection: Connection, now: Instant) -> None:
    connection.execute(tables.set_aside.delete().where(_aside.at < now - KEPT))
