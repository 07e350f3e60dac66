"""Reading the jobs of runs. Those of items are read only by name, by the page, or while they are under way."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import starmap
from typing import Any

from sqlalchemy import ARRAY, Connection, Select, Table, Text, bindparam, case, func, null, select, true, tuple_

from jobnet.definitions.compiled import EACH
from jobnet.engine.messages import Poisoned
from jobnet.engine.records import ENDED_JOB, SHOWN_AS, URGENT_FIRST, JobRun, Jobs, Phase, Run
from jobnet.store import direct, rows, tables
from jobnet.store.bulk import chunks
from jobnet.store.runs import weight_of

LIST_BYTES_AT_ONCE = 4 * 2**20
_items, _attempts = tables.items.c, tables.attempts.c


def _of_runs(table: Table, outputs: bool = True) -> Select[*tuple[Any, ...]]:
    columns = table.c.run_id, table.c.name, table.c.phase, table.c.record, table.c.outputs if outputs else null()
    return select(*columns).where(table.c.run_id.in_(bindparam("ids", expanding=True)))


_JOBS = {outputs: _of_runs(tables.jobs, outputs) for outputs in (True, False)}
_OF_RUN = select(*(tables.jobs.c[each] for each in ("name", "phase", "record", "outputs"))).filter_by(
    run_id=bindparam("run")
)
ITEMS_IN_A_READ = 2000
_OPEN_ITEMS = (
    _of_runs(tables.items)
    .where(_items.phase.not_in(ENDED_JOB))
    .where(tuple_(_items.run_id, _items.name) > tuple_(bindparam("run"), bindparam("name")))
    .order_by(_items.run_id, _items.name)
    .limit(ITEMS_IN_A_READ)
)
_URGENCY = case({each.value: URGENT_FIRST.index(SHOWN_AS.get(each, each)) for each in Phase}, value=_items.phase)


@cache
def _named_items(dialect: str, outputs: bool) -> Select[*tuple[Any, ...]]:
    columns = _items.name, _items.phase, _items.record, _items.outputs if outputs else null().label("outputs")
    of_the_run = select(*columns).where(_items.run_id == bindparam("run"))
    if dialect != "postgresql":
        return of_the_run.where(_items.name.in_(bindparam("names", expanding=True)))
    # One lookup a name. Given a list, it would scan all the items of a run that its statistics do not know yet.
    names = func.unnest(bindparam("names", type_=ARRAY(Text))).table_valued("wanted").render_derived()
    found = of_the_run.where(_items.name == names.c.wanted).limit(1).lateral()
    return select(found).select_from(names.join(found, true()))


def with_jobs(connection: Connection, runs: list[Run], strict: bool = False, outputs: bool = True) -> list[Run]:
    started = {run.id: run for run in runs if run.started_at is not None or run.rerun or run.hosted}
    for run in started.values():
        run.jobs = Jobs()
    for chunk in chunks(started):
        _load(connection.execute(_JOBS[outputs], {"ids": chunk}), started, strict)
    return runs


def of_run(connection: Connection, run_id: str) -> Jobs:
    """Raises if a record is broken."""
    return Jobs((job.name, job) for job in starmap(rows.job_of, direct.fetch(connection, _OF_RUN, run=run_id)))


def with_open_items(connection: Connection, runs: list[Run]) -> list[Run]:
    """For runs that have their jobs."""
    busy = {
        run.id: run for run in runs if any(job.expansion and job.expansion.open for job in (run.jobs or {}).values())
    }
    for chunk in chunks(busy):
        after = {"run": "", "name": ""}
        while found := connection.execute(_OPEN_ITEMS, {"ids": chunk, **after}).all():
            _load(found, busy, strict=True)
            after = {"run": found[-1].run_id, "name": found[-1].name}
    return runs


def _load(found: Iterable[Sequence[Any]], runs: dict[str, Run], strict: bool) -> None:
    for run_id, name, phase, record, outputs in found:
        jobs = runs[run_id].jobs
        assert jobs is not None
        try:
            job = rows.job_of(name, phase, record, outputs)
        except (ValueError, TypeError, LookupError) as error:
            if strict:
                raise Poisoned(runs[run_id]) from error
            job = JobRun(name, Phase(phase), detail="Its stored record is broken.")
        jobs[job.name] = job


def items(connection: Connection, run_id: str, names: Sequence[str], outputs: bool = True) -> dict[str, JobRun]:
    query = _named_items(connection.dialect.name, outputs)
    found = (
        rows.job_of(*row)
        for chunk in chunks(map(rows.short_key, names))
        for row in connection.execute(query, {"run": run_id, "names": chunk})
    )
    return {job.name: job for job in found}


def lists(connection: Connection, run_id: str) -> Iterator[JobRun]:
    """Yields the records that keep the elements of `for_each` jobs. Each may be large, so few are read at once."""
    # A long name is stored by its start and a digest.
    named_so = _items.name.endswith(f"/{EACH}") | (func.length(_items.name) == rows.KEY_LENGTH)
    query = select(_items.name, weight_of(connection, _items.record)).where(_items.run_id == run_id, named_so)
    found = connection.execute(query.where(_items.number.is_(None)).order_by(_items.name)).all()
    for some in chunks(found, max(1, LIST_BYTES_AT_ONCE // max((size for _, size in found), default=1))):
        for names in chunks(name for name, _ in some):
            kept = items(connection, run_id, names, outputs=False)
            yield from (kept[name] for name in sorted(kept) if name.endswith(f"/{EACH}"))


def named(connection: Connection, run_id: str, name: str) -> JobRun | None:
    """One job of a run or of an item, without its outputs."""
    its = tables.jobs.c
    query = select(its.name, its.phase, its.record).where(its.run_id == run_id, its.name == rows.short_key(name))
    row = connection.execute(query).first()
    return rows.job_of(*row) if row else items(connection, run_id, [name], outputs=False).get(name)


def _rows_of(connection: Connection, run_id: str, jobs: Sequence[JobRun], whole: bool) -> Iterable[tuple[JobRun, Any]]:
    """Yields each of these jobs that has outputs, with its whole row or else only their length."""
    for table in (tables.jobs, tables.items):
        if by_key := {rows.short_key(job.name): job for job in jobs if bool(job.item) == (table is tables.items)}:
            its = table.c
            columns = (its.phase, its.record, its.outputs) if whole else (weight_of(connection, its.outputs),)
            query = select(its.name, *columns).where(its.run_id == run_id, its.name.in_(by_key))
            yield from ((by_key[row[0]], row) for row in connection.execute(query.where(its.outputs.is_not(None))))


def output_weights(connection: Connection, run_id: str, jobs: Sequence[JobRun]) -> dict[str, int]:
    """By name, the length of the stored outputs of those of these jobs that have any."""
    return {job.name: row[1] for job, row in _rows_of(connection, run_id, jobs, whole=False)}


def add_outputs(connection: Connection, run_id: str, jobs: Sequence[JobRun]) -> None:
    """Gives jobs that were read without their outputs these too. A broken row, or an earlier expansion's, has none."""
    for job, row in _rows_of(connection, run_id, jobs, whole=True):
        with suppress(ValueError, TypeError, LookupError):
            stored = rows.job_of(*row)
            if not job.item or (stored.item and stored.item.expansion == job.item.expansion):
                job.outputs = stored.outputs


def most_urgent(connection: Connection, run_id: str, holder: JobRun, limit: int) -> list[int]:
    """The numbers of a `for_each` job's opened items: the failed ones first, and otherwise in order."""
    assert holder.expansion
    # A long name is stored by its start. The range keeps the search to that stretch of the key.
    start = f"{holder.name}/"[: rows.KEY_LENGTH // 2]
    query = select(_items.number).where(
        _items.run_id == run_id,
        _items.name > start,
        _items.name < start + chr(0x10FFFF),
        _items.fan_out == rows.short_key(holder.name),
        _items.expansion == holder.expansion.number,
    )
    return list(connection.execute(query.order_by(_URGENCY, _items.number).limit(limit)).scalars())


def add_earlier_attempts(connection: Connection, run_id: str, jobs: Iterable[JobRun]) -> None:
    """For readers. The engine has no need of them."""
    for job in jobs:
        if job.earlier:
            its = _attempts.run_id == run_id, _attempts.job == rows.short_key(job.name), _attempts.number <= job.earlier
            found = connection.execute(select(_attempts.record).where(*its).order_by(_attempts.number)).scalars()
            job.attempts, job.earlier = (*map(rows.attempt_of, found), *job.attempts), 0
