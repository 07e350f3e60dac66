"""The ends of what failed jobs have printed, for lists to show and to search."""

from collections.abc import Collection, Iterator

from sqlalchemy import Connection, case, func, select

from jobnet.engine.records import JobRun, Phase
from jobnet.store import rows, tables
from jobnet.store.bulk import chunks

TAIL = 1000
"""So many characters at the end of an attempt's output are shown or searched."""
_outputs = tables.outputs.c
_LENGTH = func.length(_outputs.text)
_TAIL = func.substr(_outputs.text, case((_LENGTH > TAIL, _LENGTH - TAIL + 1), else_=1))


def tails(connection: Connection, attempts: dict[str, str]) -> dict[str, str]:
    """Returns the end of each attempt's output, by its id. `attempts` gives the run of each."""
    found: dict[str, str] = {}
    for some in chunks(attempts):
        wanted = _outputs.run_id.in_({attempts[each] for each in some}), _outputs.attempt.in_(some)
        found.update(connection.execute(select(_outputs.attempt, _TAIL).where(*wanted)).all())
    return found


def failed_jobs(connection: Connection, run_ids: Collection[str]) -> Iterator[tuple[str, JobRun]]:
    """Yields each job and item of these runs that is `error` or `unknown`, with its run's id."""
    for table in (tables.jobs, tables.items):
        its = table.c
        query = select(its.run_id, its.name, its.phase, its.record)
        query = query.where(its.run_id.in_(run_ids), its.phase.in_((Phase.ERROR, Phase.UNKNOWN)))
        yield from ((run_id, rows.job_of(*row)) for run_id, *row in connection.execute(query))
