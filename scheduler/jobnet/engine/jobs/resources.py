"""A queued job's way through the gates of the resources that it uses."""

from jobnet.definitions import locks
from jobnet.definitions.compiled import Job
from jobnet.engine.jobs import outputs
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.gates import GateKey
from jobnet.engine.memory.state import State
from jobnet.engine.records import JobRun


def why_unusable(state: State, active: Active, spec: Job) -> str | None:
    """A sentence on a parameter that one of its resources is `per`, and that the job does not have."""
    tenant = state.facts.tenant(active.run.tenant)
    for name in () if state.may_lack_outputs(active.run, spec) else spec.uses:
        if (per := tenant.resource(name).per) and outputs.values_of(active, spec).get(per) is None:
            return f"It uses {name}, which is per {per}, but has no parameter {per}."
    return None


def keys_of(state: State, active: Active, spec: Job, rates: bool = True) -> list[GateKey]:
    run, keys = active.run, list[GateKey]()
    tenant, values = state.facts.tenant(run.tenant), None
    for name in spec.uses:
        resource = tenant.resource(name)
        if resource.period and not rates:
            continue
        if resource.per:
            values = outputs.values_of(active, spec) if values is None else values
            is_unknown = resource.per not in values and state.may_lack_outputs(run, spec)
            value = f"{run.id}/{spec.name}" if is_unknown else locks.value_of((resource.per,), values)
            keys.append((run.tenant, name, value))
        elif resource.period:
            keys.append((run.tenant, name, None))
    return keys


def let_through(state: State, active: Active, job: JobRun, has_turn: bool) -> bool:
    """If not, the job waits at a gate."""
    key = state.gates.let_through(job, keys_of(state, active, active.plan.jobs[job.name]), state.now, has_turn)
    if key:
        state.gates.wait(active, job, key)
        _set_apart(state, active, job, key, +1)
    return key is None


def leave(state: State, active: Active, job: JobRun) -> None:
    """The job no longer waits at its gate, and gives back any tokens."""
    state.gates.give_back(job)
    if place := state.gates.waiting.pop((active.run.id, job.name), None):
        state.gates.stirred[place.gate] = None
        _set_apart(state, active, job, place.gate, -1)


def _set_apart(state: State, active: Active, job: JobRun, key: GateKey, step: int) -> None:
    for holder in active.holders(job) if key[2] else ():
        active.progress_of(holder.name).set_apart += step
        if step > 0:
            state.give_turn(active, holder.name)


def follow_edit(state: State, tenant: str) -> None:
    """The tenant's resources have changed, so its jobs that are on a node are counted anew."""
    for sent in state.attempts.values():
        if sent.run.tenant == tenant and sent.spec.uses:
            state.gates.give_back(sent.job)
            state.gates.hold(sent.job, keys_of(state, state.active[sent.run.id], sent.spec, not sent.attempt.loaded))
    state.gates.stir_all(tenant)
