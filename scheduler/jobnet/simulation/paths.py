"""The chain of jobs and waits that decides a business date's success, read backwards from the runs that were played."""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from typing import NamedTuple

from jobnet.definitions.compiled import Condition, Definition, Job, Plan
from jobnet.engine.dates import deadlines
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.records import (
    ENDED_JOB,
    FAILED,
    JOB_SUCCEEDED,
    SUCCEEDED,
    JobnetKey,
    JobRun,
    Phase,
    Reason,
    Run,
    RunState,
)
from jobnet.simulation.expectations import rounded
from jobnet.simulation.memory import MemoryFacts
from jobnet.timing.instants import SECOND, Duration, Instant
from jobnet.timing.periods import DUSK
from jobnet.views import Step, moment

LONGEST_PATH = 200
"""A longer one keeps its end."""
_AWAITED = {
    Reason.OVERLAP: "the lock of {}",
    Reason.NO_SLOT: "a slot",
    Reason.PREVIOUS: "an earlier date of {}",
    Reason.SCHEDULER_DOWN: "a scheduler",
    Reason.EXCLUDED: "the end of an exclusion",
}

Date = tuple[JobnetKey, str]


class Obstacle(Enum):
    NO_SLOT = auto()
    NO_EVENT = auto()
    """A file, signal, release or submission does not come."""
    OTHER = auto()


_OBSTACLES = {Phase.QUEUED: Obstacle.NO_SLOT, Phase.HELD: Obstacle.NO_EVENT, Phase.LISTENING: Obstacle.NO_EVENT}


class Path(NamedTuple):
    steps: list[Step]
    detail: str | None
    """What keeps it from any success."""
    obstacle: Obstacle = Obstacle.OTHER


class _Part(NamedTuple):
    """One run's steps, or those of a date with no run, last first."""

    steps: list[Step]
    before: Run | Date | None = None
    detail: str | None = None
    obstacle: Obstacle = Obstacle.OTHER


def _wait(what: str, lasted: Duration | None = None) -> list[Step]:
    if lasted is None:
        return [Step(f"wait for {what}")]
    return [Step(f"wait for {what} ({rounded(lasted)})")] if lasted > SECOND else []


def _ended_at(job: JobRun) -> Instant:
    return (job.attempts[-1].ended_at or DUSK) if job.attempts else 0


class Paths:
    def __init__(
        self,
        facts: MemoryFacts,
        begins: Instant,
        stored: Collection[str] | None,
        short_of_resources: Collection[tuple[str, str]],
    ) -> None:
        """A forecast begins with the `stored` runs. From then on, some runs' jobs were seen to lack a resource."""
        self._facts, self._begins, self._stored, self._short = facts, begins, stored, short_of_resources
        self._ledger = Ledger(facts.dates)
        self._parts: dict[str | Date, _Part] = {}

    def stored_id(self, run: Run) -> str | None:
        return run.id if run.id in (self._stored or ()) or run.id not in self._facts.runs else None

    def run_of(self, jobnet: JobnetKey, day: str, ended_by: Instant | None = None) -> Run | None:
        """The success that came last by then, or without `ended_by` the first. Failing that, its latest run."""
        runs = self._ledger.runs(jobnet, day)
        if ended_by is not None:
            in_time = [run for run in runs if run.state in SUCCEEDED and (run.ended_at or 0) <= ended_by]
            return max(in_time, key=lambda run: run.ended_at or 0, default=None)
        return deadlines.deciding_run(runs)

    def to(self, jobnet: JobnetKey, day: str) -> Path:
        steps: list[Step] = []
        detail, obstacle, seen = None, Obstacle.OTHER, set()
        last: Run | Date | None = self.run_of(jobnet, day) or (jobnet, day)
        while last and len(steps) < LONGEST_PATH and (key := last.id if isinstance(last, Run) else last) not in seen:
            seen.add(key)
            if key not in self._parts:
                self._parts[key] = self._of_run(last) if isinstance(last, Run) else self._of_date(*last)
            part = self._parts[key]
            steps += part.steps
            last = part.before
            if part.detail:
                detail, obstacle = part.detail, part.obstacle
        return Path(steps[LONGEST_PATH - 1 :: -1], detail, obstacle)

    def _unmet(self, tenant: str, jobnet: str, day: str) -> Run | Date:
        return self.run_of((tenant, jobnet), day) or ((tenant, jobnet), day)

    def _of_date(self, jobnet: JobnetKey, day: str) -> _Part:
        definition = self._facts.current(jobnet)
        triggers = definition.triggers.values() if definition else ()
        cursors = [self._facts.cursor_of(jobnet, key) for key in definition.triggers] if definition else []
        if cursors and all(cursor and cursor.pauses for cursor in cursors):
            return _Part(_wait(f"a run of {jobnet[1]}"), None, f"{jobnet[1]} has no run for {day}, and is paused.")
        conditions = [condition for trigger in triggers for condition in trigger.conditions]
        for each in conditions:
            if each.kind == "jobnet" and not self.run_of((jobnet[0], each.subject), day, DUSK):
                detail = f"{jobnet[1]} has no run for {day}."
                return _Part(_wait(f"jobnet {each.subject}"), self._unmet(jobnet[0], each.subject, day), detail)
        if event := next((each for each in conditions if each.kind != "jobnet"), None):
            what = f"{event.kind} {event.subject}"
            detail = f"{jobnet[1]} has no run for {day}, since it awaits the {what}."
            return _Part(_wait(what), None, detail, Obstacle.NO_EVENT)
        obstacle = Obstacle.OTHER if triggers else Obstacle.NO_EVENT
        return _Part(_wait(f"a run of {jobnet[1]}"), None, f"{jobnet[1]} has no run for {day}.", obstacle)

    def _of_run(self, run: Run) -> _Part:
        definition = self._facts.definition(run.version)
        if run.started_at is None or run.state == RunState.WAITING:
            return self._of_unstarted(run)
        if run.jobs is None or run.id in self._facts.runs:
            run = self._facts.dates.run(run.id) or run
        plan, steps, detail, obstacle = run.plan_in(definition), [], None, Obstacle.OTHER
        jobs = {name: job for name, job in (run.jobs or {}).items() if name in plan.jobs}
        for job, spec, ready in _chain(run, plan, jobs):
            name = f"{run.jobnet}/{job.name}"
            last = job.attempts[-1] if job.attempts else None
            times = (moment(at, plan.zone) for at in ((last.started_at, last.ended_at) if last else (None, None)))
            steps.append(Step(name, run.jobnet, job.name, job.state, next(times), next(times), self.stored_id(run)))
            if job.phase in FAILED and not detail and run.state not in SUCCEEDED:
                is_foreseen = DUSK > _ended_at(job) > self._begins
                ended = f"would end {job.phase}" if is_foreseen and self._stored is not None else f"ended {job.phase}"
                detail = f"{name} {ended}. {job.detail or ''}".strip()
                obstacle = Obstacle.NO_EVENT if spec.awaits and is_foreseen else Obstacle.OTHER
            elif job.phase not in ENDED_JOB and not detail:
                is_to_come = self._stored is not None and self.stored_id(run) is None
                detail = f"{name} {'would be' if is_to_come else 'is'} {job.state}. {job.detail or ''}".strip()
                obstacle = _OBSTACLES.get(job.phase, Obstacle.OTHER)
            if spec.awaits and job.attempts:
                lasted = None if job.phase != Phase.FINISHED else _ended_at(job) - job.attempts[-1].sent_at
                awaited = spec.awaits.on(run.business_date)
                if awaited.kind != "jobnet":
                    steps += _wait(f"{awaited.kind} {awaited.subject}", lasted)
                elif lasted is None or lasted > 0:
                    return _Part(steps, self._awaited(run, awaited, job), detail)
            if child := self._child_of(run, job):
                inner = self._of_run(child)
                steps += inner.steps
                if inner.detail and job.phase not in JOB_SUCCEEDED:
                    detail, obstacle = inner.detail, inner.obstacle
                if inner.before or child.parent != run.id:
                    return _Part(steps, inner.before, detail, obstacle)
            steps += self._waits_of(run, job, spec, ready)
        if run.state == RunState.CANCELLED or run.suspended:
            detail = f"The run of {run.jobnet} is {'suspended' if run.suspended else 'cancelled'}."
            obstacle = Obstacle.OTHER
        if run.waited_for:
            steps += _wait(_awaited_by(run, run.waited_for), (run.started_at or 0) - run.scheduled_at)
        return self._with_its_cause(run, definition, _Part(steps, None, detail, obstacle))

    def _child_of(self, run: Run, job: JobRun) -> Run | None:
        """The run that decides a job. While its items go on and none has failed, it is that of the last to begin."""
        run_id, expansion = job.deciding_child, job.expansion
        if expansion and expansion.open and not expansion.failed:
            items = (each for name, each in (run.jobs or {}).items() if name.startswith(f"{job.name}/"))
            run_id = max((each.child for each in items if each.child and each.phase == Phase.NESTED), default=None)
        return self._facts.dates.run(run_id) if run_id else None

    def _of_unstarted(self, run: Run) -> _Part:
        blocker = self._facts.blockers.get(run.queue_key) if run.ended_at is None else None
        reason, why = blocker if blocker and not run.reason else (run.reason, run.detail)
        state = f"was {run.state}" if run.ended_at else "is waiting"
        detail = f"The run of {run.jobnet} for {run.business_date} {state}. {why or ''}".strip()
        steps = _wait(_awaited_by(run, reason) if reason in _AWAITED else f"a run of {run.jobnet}")
        return _Part(steps, None, detail, Obstacle.NO_SLOT if reason == Reason.NO_SLOT else Obstacle.OTHER)

    def _awaited(self, run: Run, awaited: Condition, job: JobRun) -> Run | Date | None:
        if job.phase == Phase.FINISHED:
            return self.run_of((run.tenant, awaited.subject), run.business_date, _ended_at(job))
        return self._unmet(run.tenant, awaited.subject, run.business_date)

    def _waits_of(self, run: Run, job: JobRun, spec: Job, ready: Instant) -> list[Step]:
        """Between its predecessors' end and its last attempt."""
        sent_at = job.attempts[-1].sent_at if job.attempts else None
        lacked = spec.uses and ((run.id, job.name) in self._short or (sent_at or DUSK) < self._begins)
        room = f"resource {' and '.join(spec.uses)}" if lacked else "a slot"
        if job.phase in (Phase.HELD, Phase.QUEUED):
            return _wait("approval" if job.phase == Phase.HELD else room)
        if sent_at is None:
            return []
        if len(job.attempts) > 1 and (failed_at := job.attempts[-2].ended_at or 0) >= ready:
            return _wait("a retry" if job.failures else "a rerun", sent_at - failed_at)
        if spec.hold:
            return _wait("approval", sent_at - ready)
        free_at = max(ready, run.scheduled_at + spec.offset) if spec.offset else ready
        what, free_at = ("delay", ready + spec.delay) if ready + spec.delay > free_at else ("offset", free_at)
        return _wait(room, sent_at - free_at) + _wait(f"its {what}", free_at - ready)

    def _with_its_cause(self, run: Run, definition: Definition, part: _Part) -> _Part:
        trigger = run.trigger_in(definition)
        conditions = trigger.conditions if trigger else ()
        for each in conditions:
            if each.kind == "jobnet":
                cause = self.run_of((run.tenant, each.subject), run.business_date, run.scheduled_at)
                if cause and (len(conditions) == 1 or cause.ended_at == run.scheduled_at):
                    return part._replace(before=cause)
        events = " or ".join(f"{each.kind} {each.subject}" for each in conditions if each.kind != "jobnet")
        return part._replace(steps=part.steps + _wait(events)) if events else part


def _awaited_by(run: Run, reason: Reason | None) -> str:
    return _AWAITED[reason].format(run.jobnet) if reason in _AWAITED else "its start"


def _chain(run: Run, plan: Plan, jobs: dict[str, JobRun]) -> Iterator[tuple[JobRun, Job, Instant]]:
    """Backwards from the job that decides the run, each with when its predecessors had ended."""

    def ended(name: str) -> tuple[Instant, int]:
        return _ended_at(jobs[name]), plan.jobs[name].rank

    plain = [name for name in jobs if not plan.jobs[name].children]
    failed = [name for name in plain if jobs[name].phase in FAILED and not jobs[name].inherited]
    failed = [name for name in failed if not any(_succeeded(jobs.get(each)) for each in plan.jobs[name].recovered_by)]
    going = [name for name in plain if jobs[name].phase not in (*ENDED_JOB, Phase.IDLE)]
    deciding = (failed or going) if run.state not in SUCCEEDED else []
    names = deciding or [name for name in plain if jobs[name].attempts]
    while names:
        name = max(names, key=ended)
        names = _predecessors(plan, jobs, name)
        ready = max((_ended_at(jobs[each]) for each in names), default=run.started_at or 0)
        yield jobs[name], plan.jobs[name], ready


def _succeeded(job: JobRun | None) -> bool:
    return job is not None and job.phase in JOB_SUCCEEDED


def _predecessors(plan: Plan, jobs: dict[str, JobRun], name: str) -> list[str]:
    """The nearest that ran, looking through includes and through jobs that were passed."""

    def before(name: str | None) -> tuple[str, ...]:
        while name and not plan.jobs[name].waits_for:
            name = plan.jobs[name].parent
        return plan.jobs[name].waits_for if name else ()

    found, seen, todo = [], set(), list(before(name))
    while todo:
        if (each := todo.pop()) in seen:
            continue
        seen.add(each)
        if each not in jobs or not jobs[each].attempts:
            todo += before(each)
        elif children := plan.jobs[each].children:
            todo += children
        else:
            found.append(each)
    return found


def awaited_jobnets(definition: Definition) -> set[str]:
    """Those whose successes its triggers or jobs await, its children's among them."""
    jobs = [job for plan in (definition.own, *definition.plans) for job in plan.every_job()]
    conditions = [condition for trigger in definition.triggers.values() for condition in trigger.conditions]
    conditions += (job.awaits for job in jobs if job.awaits)
    return {each.subject for each in conditions if each.kind == "jobnet"} | {job.submits for job in jobs if job.submits}
