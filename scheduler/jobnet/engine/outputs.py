"""Jobs' outputs, on their way to the jobs that follow."""

from collections.abc import Iterable

from jobnet.definitions.compiled import Job
from jobnet.engine.active import Active
from jobnet.engine.states import ENDED_JOB


def recall(active: Active, by_parent: dict[str | None, list[Job]], parent: str | None) -> None:
    for spec in by_parent[parent]:
        if spec.children:
            recall(active, by_parent, spec.name)
        if active.jobs[spec.name].phase in ENDED_JOB:
            hand_on(active, spec)


def _outputs_of(active: Active, names: Iterable[str]) -> dict[str, tuple[int, str]]:
    sources = [handed for name in names if (handed := active.handed.get(name))]
    if len(sources) == 1:
        return sources[0]
    merged: dict[str, tuple[int, str]] = {}
    for source in sources:
        for key, value in source.items():
            if key not in merged or value[0] >= merged[key][0]:
                merged[key] = value
    return merged


def _received(active: Active, spec: Job) -> dict[str, tuple[int, str]]:
    while not spec.after and spec.parent:
        spec = active.plan.jobs[spec.parent]
    return _outputs_of(active, spec.after)


def hand_on(active: Active, spec: Job) -> None:
    """A value that overwrites another counts one higher, so that at a join the later one wins."""
    handed = _outputs_of(active, spec.children) if spec.children else _received(active, spec)
    if own := active.jobs[spec.name].outputs:
        handed = handed | {key: (handed[key][0] + 1 if key in handed else 0, value) for key, value in own.items()}
    if handed:
        active.handed[spec.name] = handed


def params_of(active: Active, spec: Job) -> dict[str, str]:
    outputs = {key: value for key, (_, value) in _received(active, spec).items()}
    return {**spec.params, **active.run.params_in(active.definition), **outputs}
