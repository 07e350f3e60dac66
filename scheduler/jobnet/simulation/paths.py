"""The chain of jobs and waits that decides a business date's success, read backwards from the runs that were played."""

from collections.abc import Collection, Iterator
from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from jobnet.definitions.compiled import Condition, Definition, Job, Plan
from jobnet.engine.dates import deadlines
from jobnet.engine.dates.ledger import Ledger
from jobnet.engine.graph.done_jobs import is_done, leading_to
from jobnet.engine.records import (
    ENDED_JOB,
    FAILED,
    JOB_SUCCEEDED,
    SUCCEEDED,
    JobnetKey,
    JobRun,
    Origin,
    Phase,
    Reason,
    Run,
    RunState,
)
from jobnet.simulation.expectations import rounded
from jobnet.simulation.losses import On, Spent
from jobnet.simulation.memory import MemoryFacts
from jobnet.timing.instants import SECOND, Instant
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
    spent: list[Spent]
    """What its steps took, last first."""
    detail: str | None
    """What keeps it from any success."""
    obstacle: Obstacle = Obstacle.OTHER


class _UpTo(NamedTuple):
    """The part of a run that leads to one of its jobs."""

    run: Run
    job: str


class _Part(NamedTuple):
    """One run's steps, or those of a date with no run, last first."""

    steps: list[Step]
    spent: list[Spent]
    before: Run | _UpTo | Date | None = None
    detail: str | None = None
    obstacle: Obstacle = Obstacle.OTHER


def _wait(what: str) -> list[Step]:
    return [Step(f"wait for {what}")]


def _is_marked(job: JobRun) -> bool:
    """Whether an operator has made a success of its failed attempt."""
    return job.phase in JOB_SUCCEEDED and bool(job.attempts) and job.attempts[-1].state in FAILED


def _ended_at(job: JobRun) -> Instant:
    return (job.attempts[-1].ended_at or DUSK) if job.attempts else 0


class _Link(NamedTuple):
    """A job on a run's chain."""

    job: JobRun
    spec: Job
    after: tuple[str, ...]
    ready: Instant
    """When those had ended."""
    marked_at: Instant | None


class Paths:
    def __init__(
        self,
        facts: MemoryFacts,
        begins: Instant,
        ends: Instant,
        stored: Collection[str] | None,
        short_of_resources: Collection[tuple[str, str]],
    ) -> None:
        """A forecast begins with the `stored` runs. From then on, some runs' jobs were seen to lack a resource."""
        self._facts, self._begins, self._stored, self._short = facts, begins, stored, short_of_resources
        self.ends = ends
        """How far it was played."""
        self._ledger = Ledger(facts.dates)
        self._parts: dict[object, _Part] = {}

    def stored_id(self, run: Run) -> str | None:
        return run.id if run.id in (self._stored or ()) or run.id not in self._facts.runs else None

    def _is_to_come(self, run: Run) -> bool:
        return self._stored is not None and self.stored_id(run) is None

    def _is_forecast(self, at: Instant) -> bool:
        return self._stored is not None and at > self._begins

    def run_of(self, jobnet: JobnetKey, day: str, ended_by: Instant | None = None) -> Run | None:
        """The success that came last by then, or without `ended_by` the first. Failing that, its latest run."""
        runs = self._ledger.runs(jobnet, day)
        if ended_by is not None:
            in_time = [run for run in runs if run.state in SUCCEEDED and (run.ended_at or 0) <= ended_by]
            return max(in_time, key=lambda run: run.ended_at or 0, default=None)
        return deadlines.deciding_run(runs)

    def to(self, jobnet: JobnetKey, day: str) -> Path:
        steps: list[Step] = []
        spent: list[Spent] = []
        detail, obstacle, seen = None, Obstacle.OTHER, set()
        last: Run | _UpTo | Date | None = self.run_of(jobnet, day) or (jobnet, day)
        while last and len(steps) < LONGEST_PATH and (key := last.id if isinstance(last, Run) else last) not in seen:
            seen.add(key)
            if key not in self._parts:
                self._parts[key] = self._of(last)
            part = self._parts[key]
            steps += part.steps
            spent += part.spent
            last = part.before
            if part.detail:
                detail, obstacle = part.detail, part.obstacle
        return Path(steps[LONGEST_PATH - 1 :: -1], spent, detail, obstacle)

    def _of(self, what: Run | _UpTo | Date) -> _Part:
        if isinstance(what, _UpTo):
            part = self._of_run(*what)
            return part._replace(detail=None) if self._has_done(*what) else part
        return self._of_run(what) if isinstance(what, Run) else self._of_date(*what)

    def _with_jobs(self, run: Run) -> Run:
        return (self._facts.dates.run(run.id) or run) if run.jobs is None or run.id in self._facts.runs else run

    def _has_done(self, run: Run, job: str) -> bool:
        jobs = self._with_jobs(run).jobs
        return jobs is not None and is_done(run.plan_in(self._facts.definition(run.version)), jobs, job)

    def _unmet(self, tenant: str, jobnet: str, day: str) -> Run | Date:
        return self.run_of((tenant, jobnet), day) or ((tenant, jobnet), day)

    def _of_date(self, jobnet: JobnetKey, day: str) -> _Part:
        definition = self._facts.current(jobnet)
        triggers = definition.triggers.values() if definition else ()
        cursors = [self._facts.cursor_of(jobnet, key) for key in definition.triggers] if definition else []
        if cursors and all(cursor and cursor.pauses for cursor in cursors):
            return _Part(_wait(f"a run of {jobnet[1]}"), [], None, f"{jobnet[1]} has no run for {day}, and is paused.")
        conditions = [condition for trigger in triggers for condition in trigger.conditions]
        for each in conditions:
            if each.kind == "jobnet" and not self.run_of((jobnet[0], each.subject), day, DUSK):
                return _Part(_wait(f"jobnet {each.subject}"), [], self._unmet(jobnet[0], each.subject, day))
        if event := next((each for each in conditions if each.kind != "jobnet"), None):
            what = f"{event.kind} {event.on(day).subject}"
            detail = f"{jobnet[1]} has no run for {day}, since it awaits the {what}."
            return _Part(_wait(what), [], None, detail, Obstacle.NO_EVENT)
        obstacle = Obstacle.OTHER if triggers else Obstacle.NO_EVENT
        return _Part(_wait(f"a run of {jobnet[1]}"), [], None, f"{jobnet[1]} has no run for {day}.", obstacle)

    def _of_run(self, run: Run, up_to: str | None = None) -> _Part:
        definition = self._facts.definition(run.version)
        if run.started_at is None or run.state == RunState.WAITING:
            return self._of_unstarted(run)
        run = self._with_jobs(run)
        plan, part, detail, obstacle = run.plan_in(definition), _Part([], []), None, Obstacle.OTHER
        names = leading_to(plan, up_to) if up_to and up_to in plan.jobs else plan.jobs
        jobs = {name: job for name, job in (run.jobs or {}).items() if name in names}
        has_succeeded = self._has_done(run, up_to) if up_to else run.state in SUCCEEDED
        ended_at = None if up_to else self._end_of(run)
        for job, spec, after, ready, marked_at in _chain(run, plan, jobs, has_succeeded, ended_at):
            if marked_at:
                self._add_wait(
                    part, "a mark", Spent(On.REPAIR, run, job.name, "it was marked", _ended_at(job), marked_at)
                )
            child = self._child_of(run, job)
            self._add_job(part, run, plan, job, is_work=not (spec.awaits or child))
            if not detail:
                detail, obstacle = self._in_the_way(run, job, spec) or (None, obstacle)
            if spec.awaits and job.attempts:
                events, began = _events(run, job, spec), job.attempts[-1].sent_at
                what = " or ".join(map(str, events))
                if all(each.kind == "jobnet" for each in events):
                    if job.phase != Phase.FINISHED or _ended_at(job) > began:
                        return part._replace(before=self._awaited(run, events[0], job), detail=detail)
                elif job.phase == Phase.FINISHED:
                    self._add_wait(part, what, Spent(On.EVENT, run, job.name, f"the {what}", began, _ended_at(job)))
                else:
                    part.steps.extend(_wait(what))
            if child:
                inner = self._of_run(child)
                part.steps.extend(inner.steps)
                part.spent.extend(inner.spent)
                if inner.detail and job.phase not in JOB_SUCCEEDED:
                    detail, obstacle = inner.detail, inner.obstacle
                if inner.before or child.parent != run.id:
                    return part._replace(before=inner.before, detail=detail, obstacle=obstacle)
                if job.expansion and job.attempts:
                    began = job.attempts[-1].sent_at
                    part.spent.append(Spent(On.ITEMS, run, job.name, "its other items", began, child.scheduled_at))
            self._add_waits(part, run, job, spec, ready, after)
        if run.state == RunState.CANCELLED or run.suspended:
            detail = f"The run of {run.jobnet} is {'suspended' if run.suspended else 'cancelled'}."
            obstacle = Obstacle.OTHER
        if run.waited_for:
            what = _awaited_by(run, run.waited_for)
            self._add_wait(part, what, Spent(On.START, run, None, what, run.scheduled_at, run.started_at or 0))
        return self._with_its_cause(run, definition, part._replace(detail=detail, obstacle=obstacle))

    def _end_of(self, run: Run) -> Instant | None:
        """A run that is marked after its end keeps that end, and only the ledger has the time of its success."""
        if run.state in SUCCEEDED and any(map(_is_marked, (run.jobs or {}).values())):
            success = self._ledger.on(run.queue_key, run.business_date).first_success
            return success.at if success and success.source == run.id else run.ended_at
        return run.ended_at

    def _in_the_way(self, run: Run, job: JobRun, spec: Job) -> tuple[str, Obstacle] | None:
        """How the job keeps its run from any success. One that is only slow does not."""
        name = f"{run.jobnet}/{job.name}"
        if job.phase in FAILED and run.state not in SUCCEEDED:
            is_foreseen = DUSK > _ended_at(job) > self._begins
            ended = f"would end {job.phase}" if is_foreseen and self._stored is not None else f"ended {job.phase}"
            obstacle = Obstacle.NO_EVENT if spec.awaits and is_foreseen else Obstacle.OTHER
            ended += f", waiting for the {' or the '.join(map(str, _events(run, job, spec)))}" if spec.awaits else ""
            detail = f"Forecast: {job.detail}" if job.detail and ended.startswith("would") else job.detail
            return f"{name} {ended}. {detail or ''}".strip(), obstacle
        if job.phase not in ENDED_JOB and (job.phase in _OBSTACLES or job.state != "running"):
            detail = f"{name} {'would be' if self._is_to_come(run) else 'is'} {job.state}. {job.detail or ''}"
            return detail.strip(), _OBSTACLES.get(job.phase, Obstacle.OTHER)
        return None

    def _add_job(self, part: _Part, run: Run, plan: Plan, job: JobRun, is_work: bool) -> None:
        began, ended = (job.attempts[-1].started_at, job.attempts[-1].ended_at) if job.attempts else (None, None)
        times = moment(began, plan.zone), moment(ended, plan.zone)
        is_forecast = self._is_forecast(ended or DUSK) and (ended is not None or job.phase not in ENDED_JOB)
        name = f"{run.jobnet}/{job.name}"
        part.steps.append(Step(name, run.jobnet, job.name, job.state, *times, self.stored_id(run), is_forecast))
        if is_work and began:
            part.spent.append(Spent(On.WORK, run, job.name, "", began, ended or self.ends, is_over=ended is not None))

    def _add_wait(self, part: _Part, what: str, spent: Spent, since: Instant | None = None) -> None:
        """The wait lasted from `since`, where more time was lost than that."""
        since = since or spent.begins
        if spent.lasted > SECOND:
            part.spent.append(spent)
        if spent.ends - since > SECOND:
            zone = spent.run.plan_in(self._facts.definition(spent.run.version)).zone
            step = Step(f"wait for {what} ({rounded(spent.ends - since)})", forecast=self._is_forecast(spent.ends))
            step.begins, step.ends = moment(since, zone), moment(spent.ends, zone)
            part.steps.append(step)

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
        if self._is_forecast(run.ended_at or 0) or self._is_to_come(run):
            state = f"would be {run.state}"
        detail = f"The run of {run.jobnet} for {run.business_date} {state}. {why or ''}".strip()
        steps = _wait(_awaited_by(run, reason) if reason in _AWAITED else f"a run of {run.jobnet}")
        return _Part(steps, [], None, detail, Obstacle.NO_SLOT if reason == Reason.NO_SLOT else Obstacle.OTHER)

    def _awaited(self, run: Run, awaited: Condition, job: JobRun) -> Run | _UpTo | Date | None:
        other, day = (run.tenant, awaited.subject), run.business_date
        if job.phase != Phase.FINISHED:
            unmet = self._unmet(*other, day)
            return _UpTo(unmet, awaited.job) if awaited.job and isinstance(unmet, Run) else unmet
        if awaited.job is None:
            return self.run_of(other, day, _ended_at(job))
        begun = (each for each in self._ledger.runs(other, day) if (each.started_at or DUSK) <= _ended_at(job))
        latest_first = sorted(begun, key=lambda each: each.started_at or 0, reverse=True)
        return next((_UpTo(each, awaited.job) for each in latest_first if self._has_done(each, awaited.job)), None)

    def _add_waits(self, part: _Part, run: Run, job: JobRun, spec: Job, ready: Instant, after: tuple[str, ...]) -> None:
        """Those between its predecessors' end and its last attempt."""
        sent_at = job.attempts[-1].sent_at if job.attempts else None
        lacked = spec.uses and ((run.id, job.name) in self._short or (sent_at or DUSK) < self._begins)
        room = f"resource {' and '.join(spec.uses)}" if lacked else "a slot"
        if job.phase in (Phase.HELD, Phase.QUEUED):
            part.steps.extend(_wait("approval" if job.phase == Phase.HELD else room))
        elif sent_at is None:
            return
        elif len(job.attempts) > 1 and (failed_at := job.attempts[-2].ended_at or 0) >= ready:
            what = "retry" if job.failures else "rerun"
            self._add_wait(part, f"a {what}", Spent(On.REPAIR, run, job.name, f"its {what}", ready, sent_at), failed_at)
        elif spec.hold or (run.overrides or {}).get(job.name) == "hold":
            self._add_wait(part, "approval", Spent(On.TURN, run, job.name, "approval", ready, sent_at, after))
        else:
            free_at = max(ready, run.scheduled_at + spec.offset) if spec.offset else ready
            what, free_at = (
                ("its delay", ready + spec.delay) if ready + spec.delay > free_at else ("its offset", free_at)
            )
            if sent_at > ready:
                self._add_wait(part, room, Spent(On.TURN, run, job.name, room, free_at, sent_at, after))
                self._add_wait(part, what, Spent(On.DELAY, run, job.name, what, ready, free_at))

    def _with_its_cause(self, run: Run, definition: Definition, part: _Part) -> _Part:
        trigger = run.trigger_in(definition)
        conditions = trigger.conditions if trigger else ()
        for each in conditions:
            if each.kind == "jobnet":
                cause = self.run_of((run.tenant, each.subject), run.business_date, run.scheduled_at)
                if cause and (len(conditions) == 1 or cause.ended_at == run.scheduled_at):
                    return part._replace(before=cause)
        awaited = (each.on(run.business_date) for each in conditions if each.kind != "jobnet")
        if events := " or ".join(f"{each.kind} {each.subject}" for each in awaited):
            part.steps.extend(_wait(events))
        if run.moved_from is not None and run.moved_from < run.scheduled_at:
            what = "the time that it was moved to"
            self._add_wait(part, what, Spent(On.MOVE, run, None, what, run.moved_from, run.scheduled_at))
        elif not run.parent:
            begins = run.plan_in(definition).day.start_of(date.fromisoformat(run.business_date))
            what = events or ("firing" if run.origin == Origin.FIRING else str(run.origin))
            part.spent.append(Spent(On.ORIGIN, run, None, what, begins, run.scheduled_at))
        return part


def _events(run: Run, job: JobRun, spec: Job) -> list[Condition]:
    """Returns those that may have ended the wait, or may yet. A forecast supposes a file or a signal by a mark."""
    events = [each.on(run.business_date) for each in job.events_in(spec)]
    return (job.phase == Phase.FINISHED and [each for each in events if each.kind != "jobnet"]) or events


def _awaited_by(run: Run, reason: Reason | None) -> str:
    return _AWAITED[reason].format(run.jobnet) if reason in _AWAITED else "its start"


def _chain(
    run: Run, plan: Plan, jobs: dict[str, JobRun], has_succeeded: bool, ended_at: Instant | None
) -> Iterator[_Link]:
    """Backwards from the job that decides the run."""

    def ended(name: str) -> tuple[Instant, int]:
        return _ended_at(jobs[name]), plan.jobs[name].rank

    plain = [name for name in jobs if not plan.jobs[name].children]
    failed = [name for name in plain if jobs[name].phase in FAILED and not jobs[name].inherited]
    failed = [name for name in failed if not any(_succeeded(jobs.get(each)) for each in plan.jobs[name].recovered_by)]
    going = [name for name in plain if jobs[name].phase not in (*ENDED_JOB, Phase.IDLE)]
    deciding = [] if has_succeeded else failed or going
    names = deciding or [name for name in plain if jobs[name].attempts]

    def last_of(names: list[str], went_on_at: Instant | None) -> tuple[str | None, Instant | None]:
        """The job that ended last. A mark has no time of its own, so it is given that at which the run went on."""
        last = max(names, key=ended, default=None)
        if last and went_on_at and went_on_at > _ended_at(jobs[last]) + SECOND:
            return next(((each, went_on_at) for each in names if _is_marked(jobs[each])), (last, None))
        return last, None

    name, marked_at = last_of(names, ended_at)
    while name:
        job, names = jobs[name], _predecessors(plan, jobs, name)
        before, its_mark = last_of(names, job.attempts[-1].sent_at if job.attempts else None)
        ready = its_mark or (_ended_at(jobs[before]) if before else run.started_at or 0)
        yield _Link(job, plan.jobs[name], tuple(names), ready, marked_at)
        name, marked_at = before, its_mark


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
    jobs = list(definition.every_job())
    conditions = [condition for trigger in definition.triggers.values() for condition in trigger.conditions]
    conditions += (each for job in jobs for each in job.awaits)
    return {each.subject for each in conditions if each.kind == "jobnet"} | {job.submits for job in jobs if job.submits}
