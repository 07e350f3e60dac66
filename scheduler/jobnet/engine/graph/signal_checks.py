"""Whether a signal fits the run that it names. Clients ask this too, so that a refusal needs no scheduler."""

from jobnet.definitions import locks
from jobnet.definitions.compiled import Definition, Job
from jobnet.definitions.names import hint
from jobnet.definitions.params import Params
from jobnet.definitions.supplies import handed_to
from jobnet.engine.graph.matches import Match
from jobnet.engine.records import Phase, Run
from jobnet.errors import Refused
from jobnet.timing.hints import listed


def check_signal(run: Run, definition: Definition, name: str, params: Params) -> None:
    """Refuse a signal to one run that could end no wait of it."""
    if run.ended_at is not None:
        raise Refused(f"Run {run.id} has already ended {run.state}.")
    jobs = {job.name: job for job in run.plan_in(definition).every_job()}
    waits = [(job, each) for job in jobs.values() for each in job.awaits if each.kind == "signal"]
    awaited = {condition.subject for _, condition in waits}
    if name not in awaited:
        raise Refused(f"No job of run {run.id} awaits the signal {name}{hint(name, awaited)}.")
    wanted = set()
    for job, condition in waits:
        if condition.subject == name and not job.fan_out:
            known = {
                key: text for key, text in _known_values(run, definition, job, jobs).items() if key in condition.match
            }
            if Match.of(job, condition).agrees(params, known):
                return
            wanted.add(locks.value_of(tuple(known), known))
    raise Refused(
        f"Run {run.id} awaits the signal {name} only with {listed(sorted(wanted), 'or')}.",
        advice="Give those values, or leave them out.",
    )


def _known_values(run: Run, definition: Definition, spec: Job, jobs: dict[str, Job]) -> dict[str, str]:
    """Of what a wait's `match` names. Before the wait begins, an earlier job's outputs may still change any."""
    match = Match.of(spec)
    if run.jobs and (job := run.jobs.get(spec.name)) and job.phase == Phase.LISTENING:
        return match.named(job.match)
    if (handed := handed_to(spec, jobs)) is None:
        return {}
    given = match.texts_in(spec.params | run.params_in(definition))
    return {name: text for name, text in given.items() if name not in handed}
