"""Jobs' outputs, on their way to the jobs that follow.

What a job hands on is a stack of layers, most of which it shares with its predecessors. A layer is merged into the one
below only once it is half as large, so a long chain copies each value a few times rather than once for each job.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

from jobnet import limits
from jobnet.definitions.compiled import Job, Plan
from jobnet.definitions.expects import typed
from jobnet.definitions.params import Params, plain, size_of
from jobnet.engine.memory.active import Active, Layers
from jobnet.engine.records import ENDED_JOB, JOB_SUCCEEDED, JobRun, Jobs
from jobnet_worker import results

FEW_ITEMS = 100
"""More items than this are not each sent a copy of a large value."""


def rebuild(active: Active, specs: Sequence[Job]) -> None:
    """Work out what ended jobs hand on. In `specs`, one that includes others comes before them, but ends later."""
    holding: list[Job] = []
    for spec in (*specs, None):
        while holding and (spec is None or spec.parent != holding[-1].name):
            done = holding.pop()
            if (job := active.jobs.get(done.name)) and job.phase in ENDED_JOB:
                hand_on(active, done)
        if spec:
            holding.append(spec)


def _stacked(layers: Layers, top: dict[str, tuple[int, Any]]) -> Layers:
    while layers and len(layers[-1]) <= 2 * len(top):
        layers, top = layers[:-1], layers[-1] | top
    return (*layers, top)


def _with(layers: Layers, values: Params) -> Layers:
    """A value that overwrites another counts one higher, so that at a join the later one wins."""
    top = {}
    for key, value in values.items():
        top[key] = next((layer[key][0] + 1 for layer in reversed(layers) if key in layer), 0), value
    return _stacked(layers, top) if top else layers


def _joined(stacks: Iterable[Layers | None]) -> Layers:
    sources = [each for each in stacks if each]
    if len(sources) < 2:
        return sources[0] if sources else ()
    levels = zip(*sources, strict=False)
    shared = tuple(level[0] for level in takewhile(lambda level: all(each is level[0] for each in level), levels))
    merged: dict[str, tuple[int, Any]] = {}
    for layer in {id(layer): layer for source in sources for layer in source[len(shared) :]}.values():
        for key, value in layer.items():
            if key not in merged or value[0] >= merged[key][0]:
                merged[key] = value
    return _stacked(shared, merged) if merged else shared


def _received(active: Active, spec: Job) -> Layers:
    if spec.waits_for or not spec.parent:
        return _joined(map(active.handed.get, spec.waits_for)) if active.handed else ()
    parent, item = active.plan.jobs[spec.parent], active.jobs[spec.name].item
    layers = _received(active, parent)
    return _with(layers, {parent.fan_out.item: item.element}) if parent.fan_out and item else layers


def hand_on(active: Active, spec: Job) -> None:
    last = [active.handed.get(name) for name in spec.children if not active.plan.jobs[name].followers]
    job = active.jobs[spec.name]
    # An item's outputs are those of the jobs that it includes.
    own = {} if spec.children else job.outputs
    if results.OWN in own:
        own = {results.key_of(spec.name): own[results.OWN]}
    handed = _with(_joined(last) or _received(active, spec), own)
    if handed:
        active.handed[spec.name] = handed


def all_params(active: Active, spec: Job) -> Params:
    params = {**spec.params, **active.run.params_in(active.definition)}
    for layer in _received(active, spec):
        params.update({key: value for key, (_, value) in layer.items()})
    return params


def values_of(active: Active, spec: Job) -> Params:
    """Its parameters, with each earlier job's result that is no mapping under that job's name."""
    params = all_params(active, spec)
    found = {job: plain(entry) for job, entry in results.by_job(params).items()}
    params = results.without_results(params) | {job: each[0] for job, each in found.items() if isinstance(each, list)}
    return typed(spec.expects, params) if spec.expects else params


def params_of(active: Active, spec: Job) -> Params:
    """What a worker gets. Without the list that an item came from, or the cost of all items would be its square."""
    params = all_params(active, spec)
    for holder in active.holders(active.jobs[spec.name]) if spec.parent else ():
        for key, value in _withheld(active, holder).items():
            if key in params and params[key] is value:
                del params[key]
                if results.is_result(key):
                    params[key] = "no item is given, since it is their list or is over 64 KiB"
    return typed(spec.expects, params) if spec.expects else params


def is_followed(active: Active, spec: Job) -> bool:
    """Whether any job gets what this one hands on, which may be one of its run's parent."""
    while not spec.followers and spec.parent:
        spec = active.plan.jobs[spec.parent]
    return bool(spec.followers or active.run.parent)


def of_last_jobs(plan: Plan, jobs: Jobs) -> Params:
    """The outputs of those jobs of a run that have succeeded, and that no job which has succeeded follows."""
    succeeded = {name for name, job in jobs.items() if job.phase in JOB_SUCCEEDED and name in plan.jobs}

    def is_last(spec: Job) -> bool:
        return succeeded.isdisjoint(spec.followers) and (not spec.parent or is_last(plan.jobs[spec.parent]))

    last = [name for name in plan.order if name in succeeded and jobs[name].outputs and is_last(plan.jobs[name])]
    if len(last) == 1:
        return jobs[last[0]].outputs
    return results.without_results({key: value for name in last for key, value in jobs[name].outputs.items()})


def _withheld(active: Active, holder: JobRun) -> Params:
    progress, spec = active.progress_of(holder.name), active.plan.jobs[holder.name]
    assert spec.fan_out and holder.expansion
    if progress.withheld is None:
        source, many = spec.fan_out.source, holder.expansion.width > FEW_ITEMS
        progress.withheld = {
            key: value
            for key, value in params_of(active, spec).items()
            if (isinstance(source, str) and key in (source, results.key_of(source)))
            or (many and size_of(value) > limits.PARAMS_BYTES)
        }
    return progress.withheld
