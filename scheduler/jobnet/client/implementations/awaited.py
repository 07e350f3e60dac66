"""For `why`: what has become of the jobnets that a run or a trigger waits for."""

from collections.abc import Iterable, Iterator
from itertools import chain

from jobnet import store
from jobnet.client.context import Context
from jobnet.definitions.compiled import Definition
from jobnet.engine.dates import deadlines
from jobnet.engine.records import Phase, Run, RunState

MOST_SENTENCES = 10


def by_runs(context: Context, connection: store.Connection, runs: Iterable[Run]) -> list[str]:
    """Sentences on the trouble of the jobnets that these runs wait for."""
    runs = store.jobs.with_jobs(connection, list(runs), outputs=False)
    each = (_troubles(context, connection, _by_jobs(context, connection, run), run.business_date) for run in runs)
    return list(dict.fromkeys(chain.from_iterable(each)))


def for_want_of_a_run(
    context: Context, connection: store.Connection, jobnet: str, definition: Definition, day: str
) -> list[str]:
    followed = _by_triggers(definition)
    if not followed or store.dates.ledger(connection).has_run((context.tenant, jobnet), day):
        return []
    return list(_troubles(context, connection, followed, day, by_triggers=True))


def _by_jobs(context: Context, connection: store.Connection, run: Run) -> list[str]:
    """The jobnets that a run's jobs wait for, or waited for in vain."""
    definition = context.definition(connection, run.version)
    specs = run.plan_in(definition).jobs if definition else {}
    jobs = (job for job in (run.jobs or {}).values() if job.phase in (Phase.LISTENING, Phase.ERROR))
    conditions = (each for job in jobs if job.name in specs and not job.inherited for each in specs[job.name].awaits)
    return [each.subject for each in conditions if each.kind == "jobnet"]


def _by_triggers(definition: Definition | None) -> list[str]:
    triggers = definition.triggers.values() if definition else ()
    return [each.subject for trigger in triggers for each in trigger.conditions if each.kind == "jobnet"]


def _troubles(
    context: Context, connection: store.Connection, jobnets: list[str], day: str, by_triggers: bool = False
) -> Iterator[str]:
    """A sentence for each jobnet, among these and those that they wait for, that will not succeed that day unaided."""
    ledger, todo, told = store.dates.ledger(connection), list(dict.fromkeys(jobnets)), 0
    followed = set(jobnets if by_triggers else ())
    for name in todo:
        success = ledger.on((context.tenant, name), day).first_success
        if success and not (success.origin or success.started) and name in followed:
            yield f"{name} was done elsewhere for {day}, which fires no trigger unless `done` says --cascade."
        if success or told == MOST_SENTENCES:
            continue
        if (run := deadlines.deciding_run(ledger.runs((context.tenant, name), day))) is None:
            version = store.jobnets.version_of(connection, context.tenant, name)
            further = _by_triggers(None if version is None else context.definition(connection, version))
            followed.update(further)
        else:
            further = _by_jobs(context, connection, store.jobs.with_jobs(connection, [run], outputs=False)[0])
            if trouble := _trouble(run):
                told += 1
                which = "which it waits for" if name in jobnets else "which comes before that"
                yield f"{name}, {which}, {trouble[0]} for {day}: run {run.id} {trouble[1]}."
        todo += (each for each in dict.fromkeys(further) if each not in todo)


def _trouble(run: Run) -> tuple[str, str] | None:
    if run.failed_job or run.state == RunState.ERROR:
        job = f" in job {run.failed_job}" if run.failed_job else ""
        return "has failed", f"{'ended error' if run.ended_at else 'has an error'}{job}, and needs a rerun"
    if run.ended_at is not None:
        return "has no success", f"was {run.state}"
    return ("waits for an operator", "is held") if run.state == RunState.HELD else None
