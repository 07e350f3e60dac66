"""A `submit` job makes its child run, passes on a cancel or a suspension to it, and ends as it does.

A child is stored in the same commit as the job that goes by it, so no fault makes two. All the rest is worked out from
those two records by `tend`, which may be asked at any time, and is after a takeover.
"""

from collections import Counter
from contextlib import suppress
from functools import partial
from hashlib import blake2b

from jobnet.definitions.compiled import Definition, Job
from jobnet.definitions.names import check_params
from jobnet.definitions.params import are_equal, likeness, plain
from jobnet.engine import submissions
from jobnet.engine.dates import once
from jobnet.engine.graph.checks import require_version
from jobnet.engine.graph.graph import Graph
from jobnet.engine.graph.rerun import repeats_no_work
from jobnet.engine.jobs import fan_out, flow, holds, outputs
from jobnet.engine.jobs.phases import close_attempt, open_attempt, set_phase
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.children import Follower, must_cancel, must_suspend
from jobnet.engine.memory.state import State
from jobnet.engine.messages import Rerun
from jobnet.engine.records import SUCCEEDED, DateOutcome, JobRun, Jobs, Origin, Phase, Reason, Redo, Run, RunState
from jobnet.engine.runs import lifecycle, overriding, reruns, waiting
from jobnet.errors import BadInput, Refused
from jobnet.timing.periods import DUSK

SHOWN_OF_A_FAILURE = 300


def tend_some(state: State) -> None:
    if state.children.has_work:
        outer = state.subject
        state.children.just_ended.work_off(partial(tend, state))
        state.children.to_tend.work_off(partial(tend, state))
        state.subject = outer


def refuse_to_continue_alone(state: State, run: Run) -> None:
    if (owner := state.children.owner(run)) and owner[0].run.suspended and owner[1].suspends and not run.in_doubt:
        raise Refused(f"Run {run.id} is suspended with its parent. Continue its parent, run {run.parent}.")


def tend(state: State, follower: Follower) -> None:
    active, job = follower
    run = state.subject = active.run
    if state.active.awake(run.id) is not active or active.jobs.get(job.name) is not job:
        return
    if job.phase == Phase.QUEUED and not (run.suspended or run.stops(active.plan.jobs[job.name])):
        _begin(state, active, job)
    elif job.phase == Phase.NESTED and job.child:
        _look_at(state, active, job, job.child)
    state.freed = True


def _begin(state: State, active: Active, job: JobRun) -> None:
    redo = next((each.redo for each in (job, *active.holders(job)) if each.redo), Redo())
    is_repeat = bool(job.attempts) or any(each.expansion and each.expansion.number > 1 for each in active.holders(job))
    open_attempt(state, job)
    job.child = None
    set_phase(state, active, job, Phase.NESTED)
    try:
        new, definition = _new_child(state, active, job, redo)
        assert new.key
        stored = state.facts.child(new.jobnet_key, new.key.removesuffix(new.id)) if is_repeat else None
        former = stored and state.current(stored)
        if former and (former.ended_at is None or not (redo.anew or _has_cleared_up_before(active, job, former))):
            _go_back_to(state, active, job, former, new, redo)
        elif not _go_by_taker(state, active, job, new, definition):
            overriding.apply(state, new)
            waiting.join(state, new)
            state.save(new)
            _follow(state, active, job, new.id, is_own=True)
    except BadInput as error:
        _end(state, active, job, Phase.ERROR, error.sentence)


def _has_cleared_up_before(active: Active, job: JobRun, former: Run) -> bool:
    """An `always` job clears up after those that it follows. If they have run again since, so must its work."""
    specs = (active.plan.jobs[each.name] for each in (job, *active.holders(job)))
    ends = (active.jobs[name].at for spec in specs if spec.always for name in spec.after)
    return former.state in SUCCEEDED and any((former.ended_at or 0) < at for at in ends)


def _new_child(state: State, active: Active, job: JobRun, redo: Redo) -> tuple[Run, Definition]:
    """It is not stored yet. Raises `BadInput` if there can be none."""
    run, spec = active.run, active.plan.jobs[job.name]
    assert spec.submits
    jobnet = run.tenant, spec.submits
    current = next(state.timetable.versions(jobnet), None)
    if current is None or current.ends != DUSK:
        raise BadInput(f"There is no jobnet {spec.submits} to submit.")
    ancestor: Run | None = run
    while ancestor:
        if ancestor.jobnet == spec.submits:
            raise BadInput(f"Run {ancestor.id} of {spec.submits} waits for this job, so it cannot submit that jobnet.")
        ancestor = state.runs.get(ancestor.parent or "")
    definition, day = current.definition, run.business_date
    declared = submissions.declared_params(definition, state.now, day)
    params = check_params(
        {name: plain(each) for name, each in outputs.values_of(active, spec).items() if name in declared}
    )
    unchecked = state.may_lack_outputs(run, spec)
    child = submissions.new_submission(
        state.ids, jobnet, current.id, definition, state.now, params, day, None, unchecked
    )
    child.parent, child.who, child.traceparent, child.again = run.id, run.who, run.traceparent, redo.again
    child.involved = run.involved
    child.key = f"child:{_place(state, active, job, spec)}:{child.id}"
    child.origin = Origin.BACKFILL if run.gives_way else Origin.SUBMISSION
    inherited = None if child.plan_in(definition).priority else active.priority or None
    child.priority = inherited if spec.priority is None else spec.priority
    return child, definition


def _place(state: State, active: Active, job: JobRun, spec: Job) -> str:
    """What tells a job from all others. An item goes by its element, since a new list may have moved it."""
    parts = [active.run.id, spec.pattern]
    for holder in active.holders(job):
        assert job.item
        elements, progress = (
            fan_out.elements_of(state, active, active.plan.jobs[holder.name]),
            active.progress[holder.name],
        )
        if progress.repeats is None:
            seen, progress.repeats = Counter[str](), {}
            for number, text in enumerate(map(likeness, elements)):
                if seen[text]:
                    progress.repeats[number] = seen[text]
                seen[text] += 1
        parts += likeness(elements[job.item.number]), str(progress.repeats.get(job.item.number, 0))
        job = holder
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _go_back_to(state: State, active: Active, job: JobRun, former: Run, new: Run, redo: Redo) -> None:
    """The job is rerun, and has made a child before."""
    definition = state.facts.definition(new.version)
    job.child, job.worked = former.id, True
    if not former.settled and not are_equal(former.params_in(definition), new.params_in(definition)):
        again = f"To make a second child, rerun with --from {job.name} --again."
        raise Refused(f"Its child, run {former.id}, was made with other parameters. {again}")
    if former.ended_at is not None and former.state not in SUCCEEDED and not former.settled:
        if _go_by_taker(state, active, job, former, definition, redo.again):
            return
        _rerun(state, active.run, former, new.version, redo)
    kept = f"Its child, run {former.id}, had succeeded, so it is not repeated. --again makes a second."
    _follow(state, active, job, former.id, is_own=True, why=kept if former.state in SUCCEEDED else None)
    _look_at(state, active, job, former.id)


def _rerun(state: State, parent: Run, child: Run, newest: int, redo: Redo) -> None:
    require_version(child, newest, redo)
    if redo.unattended and _needs_an_operator(state, parent, child):
        raise Refused(f"Its child, run {child.id}, needs an operator.")
    version = newest if redo.version == "latest" else child.version
    asked = Rerun(version=version, again=redo.again, version_of_children=redo.version, unattended=redo.unattended)
    reruns.start(state, child, asked, f"its parent, run {parent.id}", parent.people)


def _needs_an_operator(state: State, parent: Run, child: Run) -> bool:
    """Also if somebody may have seen to its work in another way, where `once` is not there to tell."""
    if child.state != RunState.ERROR or not repeats_no_work(Graph.of(child, state.plan(child))):
        return True
    if state.facts.definition(child.version).business_dates != "any":
        return False
    if any(not each.origin for each in state.ledger.on(child.queue_key, child.business_date).entries):
        return True
    return state.ask_once(state.facts.has_run_beside, child.jobnet_key, child.lock, parent.id, parent.scheduled_at)


def _go_by_taker(
    state: State, active: Active, job: JobRun, child: Run, definition: Definition, again: bool = False
) -> bool:
    """Returns False, and does nothing, unless something other than that child has taken its date."""
    if again or not once.is_guarded(child, definition):
        return False
    if (taker := once.taker(state.ledger.on(child.queue_key, child.business_date), child.id)) is None:
        return False
    if taker.origin and (taker.source in state.runs or state.find_run(taker.source)):
        _follow(state, active, job, taker.source, is_own=False, why=once.why_taken(child, taker))
        _look_at(state, active, job, taker.source)
    else:
        ended = Phase.FINISHED if taker.outcome == DateOutcome.SUCCEEDED else Phase.ERROR
        if child.reason != Reason.DONE:
            job.child = None  # A former child that has failed says nothing of this end.
        _end(state, active, job, ended, once.why_taken(child, taker))
    return True


def _follow(state: State, active: Active, job: JobRun, run_id: str, is_own: bool, why: str | None = None) -> None:
    job.child, job.owns_child = run_id, is_own
    job.worked |= is_own
    for holder in active.holders(job) if is_own else ():
        holder.worked = True
    set_phase(state, active, job, Phase.NESTED, why)
    state.children.follow(active, job)


def _look_at(state: State, active: Active, job: JobRun, run_id: str) -> None:
    run, child = active.run, state.runs.get(run_id) or state.find_run(run_id)
    if child is None or child.ended_at is not None:
        state.children.unfollow(active, job)
        _end_as(state, active, job, child)
    elif not job.owns_child:
        if run.stops(active.plan.jobs[job.name]):
            state.children.unfollow(active, job)
            _end(state, active, job, Phase.CANCELLED, run.detail)
    elif must_cancel(active, job, child):
        lifecycle.cancel(state, child, f"Its parent, run {run.id}, was cancelled.")
        if child.ended_at is None and run.cancelled_twice and not child.cancelled_twice:
            lifecycle.cancel(state, child, child.detail or "")
    elif must_suspend(run, child) or (job.suspends > run.suspended and not (run.in_doubt or child.in_doubt)):
        job.suspends = run.suspended
        state.save_job(run, job)
        lifecycle.suspend(state, child, run.suspended)


def _end_as(state: State, active: Active, job: JobRun, child: Run | None) -> None:
    if child is None:
        # It had taken the date, and has been pruned since it ended.
        with suppress(BadInput):
            if _go_by_taker(state, active, job, *_new_child(state, active, job, Redo())):
                return None
        return _end(state, active, job, Phase.ERROR, f"Run {job.child} is no longer stored.")
    name, definition = f"Run {child.id} of {child.jobnet}", state.facts.definition(child.version)
    if active.plan.guards and (child.settled or child.steered):
        holds.note_by_hand(state, active.run, active, job)
    if child.state in SUCCEEDED:
        job.outputs = outputs.of_last_jobs(child.plan_in(definition), child.jobs or Jobs())
        detail = f"{name} ended warning." if child.state == RunState.WARNING else job.detail
        return _end(state, active, job, Phase(child.state), detail, child)
    if child.settled == "waived":
        return _end(state, active, job, Phase.PASSED, f"{name} is waived.")
    if child.settled == "done":
        return _end(state, active, job, Phase.FINISHED, f"{name} was done elsewhere.")
    if child.reason == Reason.DONE and _go_by_taker(state, active, job, child, definition):
        return None
    failed = child.jobs[child.failed_job] if child.jobs and child.failed_job else None
    why = f"Job {failed.name} ended {failed.phase}. {failed.summary or ''}" if failed else child.detail or ""
    # A child that is cancelled alone leaves its parent's work undone, which someone must hear of.
    is_cancelled = child.state == RunState.CANCELLED and job.owns_child and active.run.stops(active.plan.jobs[job.name])
    detail = f"{name} ended {child.state}. {why[:SHOWN_OF_A_FAILURE]}".strip()
    return _end(state, active, job, Phase.CANCELLED if is_cancelled else Phase.ERROR, detail, child)


def _end(state: State, active: Active, job: JobRun, ended: Phase, detail: str | None, child: Run | None = None) -> None:
    at = max(job.attempts[-1].sent_at, (child and child.ended_at) or state.now)
    job.suspends = False
    close_attempt(job, ended, at, detail)
    flow.end(state, active, job, ended, at, detail)
