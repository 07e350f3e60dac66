"""A submission's run, as it is before any scheduler has looked at it."""

from collections.abc import Collection, Iterable
from zoneinfo import ZoneInfo

from jobnet.definitions.compiled import Definition
from jobnet.definitions.expects import misfit
from jobnet.definitions.names import hint
from jobnet.definitions.params import Params
from jobnet.engine.records import Ids, JobnetKey, Reason, Run
from jobnet.errors import BadInput
from jobnet.timing.instants import Instant, format_time


def new_submission(
    ids: Ids,
    jobnet: JobnetKey,
    version: int,
    definition: Definition,
    now: Instant,
    params: Params,
    business_date: str | None,
    at: Instant | None = None,
    is_supposed: bool = False,
) -> Run:
    """With `at` it is delayed until then. Parameters that a simulation has supposed need not fit `expects`."""
    made, now = now, max(now, at or now)
    day = business_date or definition.business_date(now).isoformat()
    plan = definition.plan_at(now, day)
    if not plan.jobs:
        raise BadInput(f"{jobnet[1]} has no jobs now: none of its plans is in force.")
    if unknown := [name for name in params if name not in plan.params and name not in definition.expects]:
        require_declared(jobnet[1], unknown, declared_params(definition, now, day))
    if wrong := misfit(definition.expects, plan.params | params) if definition.expects and not is_supposed else None:
        raise BadInput(f"{jobnet[1]} expects {wrong}.")
    run = Run(ids.run(made), *jobnet, version, now, day, definition.typed(params) or None)
    run.lock = run.lock_in(definition)
    if now > made:
        delay(run, plan.zone)
    return run


def delay(run: Run, zone: ZoneInfo) -> None:
    """Has a new run stay in the store until its scheduled time."""
    run.reason, run.detail = Reason.NOT_DUE, f"It is delayed until {format_time(run.scheduled_at, zone)}."
    run.not_before = run.scheduled_at


def require_declared(jobnet: str, names: Iterable[str], declared: Collection[str]) -> None:
    for name in names:
        if name not in declared:
            advice = hint(name, declared) or f"; it has {', '.join(declared) or 'none'}"
            raise BadInput(f"{jobnet} declares no parameter {name}{advice}.")


def debounce(run: Run, value: str) -> None:
    """A scheduler must see it at once, delayed or not, to skip the run before it."""
    run.debounce, run.not_before = value, None


def declared_params(definition: Definition, now: Instant, business_date: str | None = None) -> Params:
    """The names that a submission may set, with their defaults."""
    plan = definition.plan_at(now, business_date)
    of_triggers = {name: "" for trigger in definition.triggers.values() for name in trigger.params}
    of_jobs = {name: value for job in plan.jobs.values() for name, value in job.params.items()}
    of_includes = {name: "" for job in plan.jobs.values() for name in job.expects}
    return of_includes | of_triggers | of_jobs | dict.fromkeys(definition.expects, "") | plan.params
