"""A `for_each` job expands, and each of its items is in its run's graph from when it opens until it ends."""

from collections.abc import Mapping
from typing import Any

from jobnet.definitions.compiled import Job
from jobnet.definitions.params import as_list, check_items, plain, size_of, text_of
from jobnet.engine.graph.graph import list_name, names_in
from jobnet.engine.jobs import outputs, phases
from jobnet.engine.memory.active import Active, Progress
from jobnet.engine.memory.state import State
from jobnet.engine.records import ENDED_JOB, FAILED, Expansion, Item, JobRun, Phase
from jobnet.errors import BadInput
from jobnet.timing.hints import hint, quoted
from jobnet_worker import results

SHOWN_OF_A_FAILURE = 300


def expand(state: State, active: Active, job: JobRun, spec: Job) -> None:
    """Raises `BadInput` for a value that will not do."""
    elements, number = _elements(state, active, spec), job.earlier + len(job.attempts)
    job.expansion = Expansion(number, len(elements), revisits=number > 1)
    active.progress[job.name] = Progress(elements)
    kept = JobRun(list_name(job.name), Phase.FINISHED, item=Item(job.name, -1, number, elements))
    state.save_job(active.run, kept)


def _elements(state: State, active: Active, spec: Job) -> list[Any]:
    assert spec.fan_out
    source = spec.fan_out.source
    params = outputs.all_params(active, spec) if isinstance(source, str) else {}
    if isinstance(source, str) and (result := results.by_job(params).get(source)) is not None:
        if isinstance(result, str):
            raise BadInput(f"the result of job {source} {result}")
        params[source] = plain(result)[0]
    elements = as_list(params.get(source)) if isinstance(source, str) else source
    if state.suppose and (width := state.suppose(active.run, spec, elements)) is not None:
        return [*(elements or ())[:width], *range(len(elements or ()), width)]
    if not isinstance(source, str):
        return source
    if source not in params:
        raise BadInput(f"there is no parameter {source}{hint(source, results.without_results(params))}")
    if elements is None:
        raise BadInput(f"the parameter {source} must be a JSON list, but is {quoted(text_of(params[source]))}")
    return check_items(elements)


def add(active: Active, holder: Job, number: int, stored: Mapping[str, JobRun], element: Any = None) -> list[Job]:
    specs = active.add_item(holder, number, stored, element)
    phases.count(active, specs)
    if len(specs) > 1:
        outputs.rebuild(active, specs)
    return specs


def take_up(state: State, active: Active) -> None:
    """The items that are under way, of a run that another engine left, or whose rerun has had to wait."""
    opened = [job for job in active.jobs.values() if job.is_item and job.phase not in ENDED_JOB]
    for job in sorted(opened, key=lambda job: job.name.count("/")):
        assert job.item
        holder = active.plan.jobs[job.item.fan_out]
        add(active, holder, job.item.number, state.read_items(active.run, names_in(holder, job.item.number)))
    for job in active.jobs.values():
        if job.phase == Phase.NESTED and job.expansion:
            state.give_turn(active, job.name)


def remove(state: State, active: Active, job: JobRun) -> None:
    """One that has ended."""
    assert job.item
    holder = active.jobs[job.item.fan_out]
    assert holder.expansion
    holder.at = max(holder.at, job.at)
    inside = [active.jobs[name] for name in names_in(active.plan.jobs[holder.name], job.item.number)]
    if len(inside) > 1:
        job.outputs = results.without_results(
            {key: value for each in inside[1:] for key, value in each.outputs.items()}
        )
    if job.outputs:
        holder.expansion.largest = max(holder.expansion.largest, size_of(job.outputs))
    if holder.expansion.failure is None and job.at == holder.at:
        with_child = (each for each in inside if each.deciding_child)
        holder.expansion.child = max(with_child, key=lambda each: each.at, default=job).deciding_child
    if job.phase in FAILED and holder.expansion.failure is None:
        failed = [each for each in inside if each.phase in FAILED and not each.inherited]
        # One that only includes others has nothing to tell.
        causes = (each for each in failed if each.detail or not active.plan.jobs[each.name].children)
        cause = min(causes, key=lambda each: each.failed_at, default=job)
        told = f"Job {cause.name} ended {cause.phase}. {cause.summary or ''}"
        holder.expansion.failure = told.strip()[:SHOWN_OF_A_FAILURE]
        holder.expansion.failed_at, holder.expansion.failed_attempt = job.at, cause.failed_attempt
        holder.expansion.child = cause.deciding_child
    for each in inside:
        active.phases[each.phase] -= 1
        for known in (active.jobs, active.plan.jobs, active.handed, active.ended_before, active.ended_within):
            known.pop(each.name, None)
    state.give_turn(active, holder.name)
