"""No lock, cap, resource, rate, approval or time limit is passed, by the jobs' own log."""

import math
from collections import defaultdict

from tests.year.judge.due import is_excluded
from tests.year.judge.history import is_locked, named
from tests.year.record import SUCCEEDED
from tests.year.story import seconds, written


def _beside(attempts):
    """Each attempt with those that are executing as it starts, itself included."""
    running = []
    for attempt in attempts:
        running = [each for each in running if each.end > attempt.start] + [attempt]
        yield attempt, running


def _told(attempt):
    return f"{attempt.jobnet}/{attempt.job} for {attempt.date} starts at {written(attempt.start)}"


def locks(history):
    for attempt, running in _beside(history.log):
        runs = {each.run: history.runs[each.run] for each in running if each.jobnet == attempt.jobnet}
        if len(runs) > 1:
            rules = history.definitions(attempt.jobnet, min(map(history.made_at, runs.values())), attempt.start)
            if any(is_locked(each) for each in rules):
                customer = runs[attempt.run].params["customer"]
                rivals = [run for run in runs.values() if run.params["customer"] == customer]
            else:
                rivals = runs
            if len(rivals) > 1 and all(each and each.get("overlap") != "allow" for each in rules):
                yield "limits: lock", f"{_told(attempt)} beside another run."
            if len(runs) > max(each.get("max_runs", math.inf) for each in rules):
                yield "limits: max_runs", f"{_told(attempt)} as one of {len(runs)} runs."
        holder = attempt.job.split("/")[0] + "/"
        items = [each for each in running if each.run == attempt.run and each.job.startswith(holder)]
        if attempt in items and len(items) > (history.job_key(attempt, "max_parallel") or math.inf):
            yield "limits: max_parallel", f"{_told(attempt)} as one of {len(items)} items."


def caps(history):
    """A node executes no more of the tenant's jobs than its highest cap, and only those that are meant for it."""
    for attempt, running in _beside(history.log):
        flags = history.record.nodes[attempt.node]
        cap = max(int(each.rpartition("=")[2]) for each in flags["jobs"].split(","))
        here = [each for each in running if each.node == attempt.node]
        if len(here) > cap and sum(_takes_a_slot(history, each) for each in here) > cap:
            yield "limits: job slots", f"{_told(attempt)} on {attempt.node}, which has {cap} slots."
        if history.job_key(attempt, "agent") not in (None, "*", attempt.node, *flags.get("groups", ())):
            yield "limits: agent", f"{_told(attempt)} on {attempt.node}."


def _takes_a_slot(history, attempt):
    name = attempt.job.split("/")[0]
    run = history.runs[attempt.run]
    return bool(history.agreed(run, attempt.start, lambda each: "queueless" not in each.get("jobs", {}).get(name, {})))


def resources(history):
    users = defaultdict(list)
    for attempt in history.log if history.record.resources else ():
        for name in history.job_key(attempt, "uses") or ():
            keys = history.record.resources[name]
            limit, per = (keys["limit"], keys["per"]) if isinstance(keys, dict) else (keys, None)
            if per and per not in attempt.params:
                yield "limits: no value", f"{_told(attempt)}, with no {per} for {name}."
            users[name, limit, attempt.params.get(per)].append(attempt)
    for (name, limit, value), attempts in users.items():
        limit, _, period = str(limit).partition("/")
        if period:
            pairs = zip(attempts, attempts[int(limit) :], strict=False)
            over = [late for early, late in pairs if late.start - early.start < seconds(period) - 1e-3]
        else:
            over = [attempt for attempt, running in _beside(attempts) if len(running) > int(limit)]
        kind = f"limits: {'rate' if period else 'resource'}" + " of a value" * (value is not None)
        yield from ((kind, f"{_told(each)}, over {name}.") for each in over)


def approvals(history):
    for attempt in history.log:
        if history.job_key(attempt, "hold"):
            releases = history.acts("release", run=history.runs[attempt.run])
            approved = (act for act in releases if act.at <= attempt.start and act.arguments["action"] == "activate")
            if not any(act.answer == attempt.job.split("/")[0] for act in approved):
                yield "limits: approval", f"{_told(attempt)}, and nobody released it."


def starts(history):
    """No job starts before its run's time and its `offset`, and no firing where its trigger forbids it."""
    for attempt in history.log:
        if attempt.start < attempt.scheduled_at + seconds(history.job_key(attempt, "offset") or "0s") - 1e-3:
            yield "limits: early", f"{_told(attempt)}, for a run of {written(attempt.scheduled_at)}."
    for trigger in history.triggers:
        for run in history.runs_of(trigger.jobnet) if "exclude" in trigger.keys else ():
            is_own = run.trigger == trigger.name and run.origin == "firing" and run.started_at and not run.rerun
            in_force = is_own and trigger.since < history.made_at(run) and run.started_at < trigger.until
            if in_force and is_excluded(trigger.keys, run.started_at) and not run.moved_from:
                yield "limits: exclude", f"{named(run)} starts at {written(run.started_at)}."


def delays(history):
    """A job's first start, or its child, comes no sooner than its `delay` after it can have been activated."""
    for run in history.runs.values():
        made = [(name, job.started_at) for name, job in run.every_job.items() if job.child and job.started_at]
        for name, at in made + [(each.job, each.start) for each in history.attempts[run.id]]:
            if delay := history.key_of(run, name, "delay", at):
                causes = [run.started_at]
                if not (run.rerun or history.acts("rerun", "mark", run=run)):
                    before = run.jobs.get(history.key_of(run, name, "after", at))
                    causes += [(before and before.ended_at) or 0]
                    causes += [act.at for act in history.acts("release", run=run) if act.answer == name][:1]
                if at < max(causes) + seconds(delay) - 1e-3:
                    yield "limits: delay", f"{name} of {named(run)} starts at {written(at)}."


def retries(history):
    """In a run that nobody has rerun, an attempt that follows a failure is a retry."""
    for run in (each for each in history.runs.values() if not each.rerun and not history.acts("rerun", run=each)):
        last = {}
        for attempt in history.attempts[run.id]:
            before, last[attempt.job] = last.get(attempt.job), attempt
            if before is None or before.state != "error":
                continue
            if (codes := history.job_key(attempt, "retry_on")) and before.exit_code not in codes:
                yield "limits: retry_on", f"{_told(attempt)}, after exit code {before.exit_code}."
            delays = [history.job_key(attempt, key) for key in ("retry_delay", "max_retry_delay")]
            if all(delays) and attempt.start - before.end < min(map(seconds, delays)) - 1e-3:
                yield "limits: retry delay", f"{_told(attempt)}, too soon after a failure."


def runs_agree_with_the_log(history):
    """A job is shown as a success only if its last attempt was one, or if someone marked it."""
    for run in history.runs.values():
        last = {attempt.job: attempt for attempt in history.attempts[run.id]}
        for name, job in run.jobs.items():
            executes = not name.startswith("gate") and not job.items and f"{name}/main" not in run.jobs
            executes &= not (job.child or history.may_submit(run, name))
            is_shown = executes and job.state in SUCCEEDED and not history.acts("mark", run=run)
            if is_shown and (name not in last or last[name].state not in SUCCEEDED):
                yield "runs: a success that the log lacks", f"{name} of {named(run)} is {job.state}."
