"""Operators' commands. Each refuses before it changes anything."""

from jobnet.definitions.compiled import Plan
from jobnet.engine import dispatch, flow, lifecycle, run_queues
from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.messages import Command, Event, Poisoned
from jobnet.engine.records import ENDED_JOB, IN_FLIGHT, JobRun, Run
from jobnet.engine.rerun import plan_rerun, require_job
from jobnet.engine.state import State
from jobnet.errors import BadInput, NotFound, Refused


def obey(state: State, command: Command) -> None:
    try:
        _carry_out(state, command)
        lifecycle.settle(state)
    except BadInput as refusal:
        state.changes.commands[command.id] = str(refusal)
    except FactsUnavailable:
        raise
    except Exception as error:
        raise Poisoned(command) from error
    else:
        state.changes.commands[command.id] = None


def check(run: Run, plan: Plan, action: str, job_name: str | None = None) -> None:
    """Refuse a command that does not fit the run. The client calls this too, so that a refusal needs no scheduler."""
    if action in ("cancel", "suspend", "continue") and run.ended_at is not None:
        raise Refused(f"Run {run.id} has already ended {run.state}.")
    if action == "continue" and not run.suspended:
        raise Refused(f"Run {run.id} is not suspended.")
    if job_name is None:
        return
    require_job(run, plan, job_name)
    job = (run.jobs or {}).get(job_name) or JobRun(job_name)
    if action == "release" and job.phase != "held":
        raise Refused(f"Job {job_name} is {job.state}, not held.")
    if action == "mark" and (job.phase in (*IN_FLIGHT, "idle") or run.state == "waiting"):
        raise Refused(f"Job {job_name} is {job.state}; mark settles a job that has ended or is waiting for something.")
    if action == "mark" and plan.jobs[job_name].children:
        raise Refused(f"Job {job_name} takes its state from the jobs that it includes; mark one of those.")


def _carry_out(state: State, command: Command) -> None:
    options = command.options
    if command.action == "signal":
        event = Event(
            command.tenant, f"signal:{command.subject}", command.at, options["params"], options["business_date"]
        )
        state.announce(event)
        state.signals.append(event)
        return
    run = state.find_run(command.subject)
    if run is None or run.tenant != command.tenant:
        raise NotFound(f"There is no run {command.subject}.")
    check(run, state.plan(run), command.action, options.get("job"))
    if run.state == "new":
        run_queues.join(state, run)
        state.save(run)
    if command.action == "cancel":
        lifecycle.cancel(state, run, f"Cancelled by {command.who}.")
    elif command.action in ("suspend", "continue"):
        _suspend(state, run, command.action == "suspend")
    elif command.action == "release":
        active = state.active[run.id]
        verb = "Declined" if options["action"] == "error" else "Passed"
        flow.release(state, active, active.jobs[options["job"]], options["action"], f"{verb} by {command.who}.")
    elif command.action == "mark":
        _mark(state, run, options["job"], options["state"], f"Marked {options['state']} by {command.who}.")
    elif command.action == "rerun":
        _rerun(state, run, command)
    else:
        raise Refused(f"This scheduler knows no command {command.action}.")


def _suspend(state: State, run: Run, suspended: bool) -> None:
    run.suspended = suspended
    state.save(run)
    if active := state.active.get(run.id):
        dispatch.relane(state, active)
        state.unsettled[run.id] = active


def _mark(state: State, run: Run, name: str, marked: str, detail: str) -> None:
    assert run.jobs
    job, active, plan = run.jobs[name], state.active.get(run.id), state.plan(run)
    job.inherited = False
    if active and job.phase not in ENDED_JOB:
        flow.interrupt(state, active, job, marked, detail)
        flow.end(state, active, job, marked, state.now, detail)
        return
    job.phase, job.detail = marked, detail
    state.changes.jobs[run.id, name] = job
    while (parent := plan.jobs[name].parent) and run.jobs[parent].phase in ENDED_JOB:
        name = parent
        run.jobs[name].phase = flow.outcome(run.jobs[child].phase for child in plan.jobs[name].children)
        state.changes.jobs[run.id, name] = run.jobs[name]
    if active:
        flow.recount(active)
    elif not run.cancelling:
        ended = flow.outcome(run.jobs[each].phase for each in plan.jobs if each in run.jobs)
        if ended != run.state and run.state != "cancelled":
            lifecycle.close(state, run, ended, run.ended_at or state.now, marked=True)


def _rerun(state: State, run: Run, command: Command) -> None:
    options, active = command.options, state.active.get(run.id)
    version = options.get("version") or run.version
    if active and version != run.version:
        raise Refused(f"Run {run.id} is still active, so it keeps its version. Cancel it first, or use --same-version.")
    plan = state.facts.definition(version).plan_at(run.scheduled_at)
    rerun = plan_rerun(run, plan, options.get("from"), options.get("only"), options.get("all", False))
    for name in rerun.reset:
        job = rerun.jobs[name]
        if active:
            flow.interrupt(state, active, job, "cancelled", f"Rerun by {command.who}.")
        job.phase, job.detail, job.outputs, job.again = "idle", None, {}, None
        job.failures, job.inherited, job.forced = 0, False, name in rerun.forced
        job.spent = job.spent and name not in (options.get("from"), options.get("only"))
        state.changes.jobs[run.id, name] = job
    for name in sorted(rerun.reopened):
        job = rerun.jobs[name]
        if job.phase != "nested":
            job.phase, job.detail, job.inherited = "nested", None, False
            flow.open_attempt(state, job)
            state.changes.jobs[run.id, name] = job
    state.save(run)
    if active:
        flow.recount(active)
        flow.advance(state, active)
        return
    run.version, run.jobs, run.rerun, run.cancelling, run.ended_at = version, rerun.jobs, True, False, None
    if run in state.successes:
        state.successes.remove(run)
    run_queues.join(state, run)
