"""A wait for another jobnet ends when it should, and only then."""

import math
from datetime import datetime
from itertools import pairwise

from tests.year.draw_flows import FLOWS, JOB, SETTLES
from tests.year.judge.due import Trigger, at_wall, business_date
from tests.year.judge.history import named
from tests.year.record import LIVE, SUCCEEDED
from tests.year.story import DAY, seconds, written


def _waits(history):
    """Each wait for a jobnet that an answer showed: its run, its job, its event, and until when it lasted."""
    for views in history.record.views.values():
        latest = {view.jobs["gate"].started_at: view for view in views if "gate" in view.jobs}
        for began, run in latest.items():
            event = began and history.agreed(
                run, began, lambda each: each.get("jobs", {}).get("gate", {}).get("wait_for")
            )
            gate = run.jobs["gate"]
            is_waiting = gate.state == "pending" and run.state in LIVE and "Waits for" in (gate.detail or "")
            if event and "jobnet" in event and (gate.ended_at or is_waiting) and not history.acts("mark", run=run):
                yield run, gate, event, gate.ended_at or run.seen_at


def _may_be_due(history, jobnet, day, since, until):
    """The instants at which a jobnet may be due for a date, by the definitions of any time up to `until`."""
    for trigger in history.triggers:
        if trigger.jobnet == jobnet and trigger.since <= until:
            if trigger.is_fixed:
                times = trigger.times_on(day)
                yield from (
                    at for at in times if trigger.since <= at and (at <= trigger.until or since <= trigger.until)
                )
            elif trigger.covers(day) and not _is_used_up(history, trigger, day):
                yield at_wall(datetime.fromisoformat(day), trigger.keys) + 2 * DAY
    for move in history.moves:
        if move.is_overdue and (move.trigger.jobnet, move.day) == (jobnet, day) and move.trigger.since <= until:
            yield move.trigger.since


def _is_used_up(history, trigger, day):
    runs = (run for run in history.runs_of(trigger.jobnet) if run.trigger == trigger.name and run.origin == "firing")
    started = [run.started_at for run in runs if run.started_at and not run.rerun and run.scheduled_at >= trigger.since]
    return sum(business_date(trigger.keys, at) < day for at in started) >= trigger.keys.get("count", math.inf)


def _sure_ends(history, run, event, began, until):
    """Each cause for which a wait must end, and the instant from which it holds."""
    other, day = event["jobnet"], run.business_date
    runs, due = history.runs_of(other, day), list(_may_be_due(history, other, day, began, until))
    for success in history.successes[other]:
        definitions = history.definitions(
            other, history.made_at(success.run) if success.run else success.earliest, until
        )
        if success.until <= until or not all(definitions):
            continue
        if "within" in event:
            is_late = success.run and (success.run.rerun or success.run.origin == "backfill")
            age = min(success.run.scheduled_at, success.earliest) if is_late else success.earliest
            if age >= run.scheduled_at - seconds(event["within"]):
                yield "a recent success", success.latest
        elif success.date == day:
            fired = [each.scheduled_at for each in runs if each.origin == "firing"]
            is_irregular = any(each.jobnet == other and "every" in each.keys for each in history.triggers)
            needed = (
                run.scheduled_at
                if is_irregular
                else max((at for at in due + fired if at <= run.scheduled_at), default=0)
            )
            stands_at = (
                min(success.run.scheduled_at, success.run.moved_from or math.inf) if success.run else success.earliest
            )
            if stands_at >= needed or all("business_dates" in each for each in definitions):
                yield "a success" if success.run else "done", success.latest
    if not all(history.definitions(other, history.made_at(run), until)):
        return
    if event.get("if_due") and not _runs_by(history, other, day, began):
        counted = any(each.jobnet == other and "count" in each.keys for each in history.triggers)
        # A count that is used up only after the wait has begun may be noticed later.
        starts = [each.started_at or 0 for each in history.runs_of(other) if counted and each.business_date < day]
        if max(starts, default=0) < began and not any(_may_be_due(history, other, day, began, history.seen_by(began))):
            yield "a date that is not due", began
    if "within" not in event:
        for act in history.acts("waive", jobnet=other, date=day):
            if "params" not in act.arguments and not _runs_by(history, other, day, max(act.at, began)):
                yield "a waiver", act.at
        yield from _skips(history, other, day, began, until)


def _runs_by(history, jobnet, day, at):
    return [run for run in history.runs_of(jobnet, day) if history.made_at(run) <= history.seen_by(at)]


def _skips(history, jobnet, day, began, until):
    """When a date was given up by a skip of all its firings, or of those of the only jobnet that triggers this one."""
    overrides = history.acts("override", "done", jobnet=jobnet, date=day)
    triggers = [each for each in history.triggers if each.jobnet == jobnet and each.since <= until]
    if not triggers or any(each.until <= until or {"jitter", "count"} & each.keys.keys() for each in triggers):
        return
    if overrides and all(act.arguments.keys() == {"jobnet", "date", "skip"} for act in overrides):
        at = max([overrides[0].at, began, *(at for each in triggers for at in each.times_on(day))])
        reasons = {run.reason if not run.rerun else None for run in _runs_by(history, jobnet, day, at)}
        if reasons == {"operator"} and all(each.is_fixed for each in triggers):
            yield "a skip", at
    elif len(triggers) == 1 and not overrides and triggers[0].covers(day):
        match triggers[0].keys:
            case {"events": {"any": [{"jobnet": upstream}]}}:
                for _, at in _skips(history, upstream, day, began, until):
                    if not _runs_by(history, jobnet, day, at):
                        yield "a skip upstream", at


def end_when_they_should(history):
    for run, gate, event, until in _waits(history):
        for cause, at in _sure_ends(history, run, event, gate.started_at, until):
            due_at = history.seen_by(max(at, gate.started_at))
            if due_at < until:
                wait = f"{named(run)} waits for {event} from {written(gate.started_at)} until {written(until)}"
                yield f"waits: not ended by {cause}", f"{wait}, and should go on at {written(due_at)}."
                break


def end_only_then(history):
    for run, gate, event, until in _waits(history):
        other, day = event["jobnet"], run.business_date
        successes = [each for each in history.successes[other] if each.earliest <= until]
        wait = f"{named(run)} waits for {event}, and that ends {gate.state} at {written(until)}"
        if gate.state in SUCCEEDED:
            if "within" in event:
                is_met = any(each.latest >= run.scheduled_at - seconds(event["within"]) for each in successes)
            else:
                is_met = any(each.date == day for each in successes)
            is_due = any(
                (trigger.jobnet, date) == (other, day) and trigger.since < until for trigger, _, date in history.firings
            )
            has_run = any((each.started_at or math.inf) < until for each in history.runs_of(other, day))
            if not is_met and (not event.get("if_due") or is_due or has_run):
                yield "waits: ended with no success" + " on a due date" * ("if_due" in event), f"{wait}."
        elif gate.state == "error":
            timeout = history.agreed(
                run, until, lambda each: each.get("jobs", {}).get("gate", {}).get("timeout", "9999d")
            )
            is_early = timeout and until < gate.started_at + seconds(timeout)
            if is_early and not history.acts("waive", "override", date=day):
                yield "waits: failed for no cause", f"{wait}: {gate.detail}"


def _of_flows(history, name):
    """Each run of the jobnet of `draw_flows` that no command has touched, with that job, and until when it waited."""
    for run in history.runs_of(FLOWS):
        job = run.jobs.get(name)
        if job and job.started_at and not (run.rerun or run.state == "cancelled" or history.acts("mark", run=run)):
            until = job.ended_at or run.seen_at
            yield (
                run,
                job,
                until,
                f"{name} of {named(run)} is {job.state} from {written(job.started_at)} to {written(until)}",
            )


def _is_left_alone(history, day):
    """Whether nobody has repeated, marked or redefined the work of x for that date."""
    runs = history.runs_of("x", day)
    is_touched = any(run.rerun or history.reruns(run) or history.acts("mark", run=run) for run in runs)
    return not is_touched and all(
        each.get("x") == history.record.stored[0][1].get("x") for _, each, *_ in history.record.stored
    )


def for_one_job(history):
    """The job's success ends the wait, whatever becomes of its run, and nothing but that or the like does."""
    for run, wait, until, told in _of_flows(history, "gate-job"):
        day, others = run.business_date, history.runs_of("x", run.business_date)
        ended = [each for each in history.log if (each.jobnet, each.date) == ("x", day) and each.state in SUCCEEDED]
        if wait.state in SUCCEEDED:
            is_possible = any(each.job.split("/")[0] in (JOB, "spare") and each.end <= until for each in ended)
            is_possible |= any(each.date >= day and each.earliest <= until for each in history.successes["x"])
            if not (is_possible or history.acts("mark", "override", "release", "override_tagged")):
                yield "waits: ended before its job", f"{told}."
        due = [*_may_be_due(history, "x", day, wait.started_at, until), *(each.scheduled_at for each in others)]
        is_regular = not any(each.jobnet == "x" and "every" in each.keys for each in history.triggers)
        for attempt in (each for each in ended if each.job == JOB and is_regular and _is_left_alone(history, day)):
            is_latest = not any(attempt.scheduled_at < at <= run.scheduled_at for at in due)
            if is_latest and history.seen_by(max(attempt.end, wait.started_at)) < until:
                yield "waits: not ended by its job", f"{told}, though {JOB} succeeded at {written(attempt.end)}."


def _files(history, name):
    """When each of the files for that job was written. No story removes or rewrites one."""
    return [act.at for act in history.acts("file") if act.arguments["path"].startswith(f"/in/{name}-")]


def _is_watched(history):
    return not history.acts("worker_down", "scheduler_down", "node_drain")


def for_the_first_event(history):
    for run, wait, until, told in _of_flows(history, "gate-any"):
        day, began = run.business_date, wait.started_at
        signals = [act for act in history.acts("signal") if act.arguments["name"] == "go" and not act.run]
        possible = [act.at for act in signals if act.arguments.get("business_date") == day]
        possible += (
            act.at for act in signals if "business_date" not in act.arguments and history.seen_by(act.at) >= began
        )
        possible += (at for at in _files(history, "any") if at >= began)
        possible += (each.earliest for each in history.successes["x"] if each.date == day)
        if wait.state in SUCCEEDED and min(possible, default=math.inf) > until:
            yield "waits: ended by none of its events", f"{told}."
        sure = [act.at for act in signals if act.at > began and act.arguments.get("business_date", day) == day]
        sure += (at + SETTLES for at in _files(history, "any") if at > began and _is_watched(history))
        sure += (
            at
            for cause, at in _sure_ends(history, run, {"jobnet": "x"}, began, until)
            if cause in ("a success", "done")
        )
        if sure and history.seen_by(max(began, min(sure))) < until:
            yield "waits: not ended by its first event", f"{told}, though one came at {written(min(sure))}."
        if wait.state == "error" and until < began + DAY:
            yield "waits: failed while an event could come", f"{told}."


def for_new_files(history):
    for _, wait, until, told in _of_flows(history, "gate-new"):
        new = [at + SETTLES for at in _files(history, "new") if at >= wait.started_at]
        if wait.state in SUCCEEDED and min(new, default=math.inf) > until:
            yield "waits: ended by an old file", f"{told}."
        if new and min(new) < until and _is_watched(history):
            yield "waits: not ended by a new file", f"{told}, though one had settled at {written(min(new))}."


def only_on_its_days(history):
    for run in (each for each in history.runs_of(FLOWS) if each.state in (*SUCCEEDED, "error") and not each.rerun):
        answers, day, made_at = set(), run.business_date, history.made_at(run)
        for (at, jobnets, _, calendars), (until, *_) in pairwise([*history.record.stored, (math.inf,)]):
            if FLOWS in jobnets and at <= run.ended_at and until >= made_at:
                shared = {key: jobnets[FLOWS][key] for key in ("timezone", "day_starts") if key in jobnets[FLOWS]}
                rules = jobnets[FLOWS]["jobs"]["some-days"]["only_on"]
                rules = [
                    rule | ({"calendar": calendars[rule["calendar"]]} if "calendar" in rule else {}) for rule in rules
                ]
                answers.add(any(Trigger(FLOWS, "", shared | rule, at).times_on(day) for rule in rules))
        ran = {each.job for each in history.attempts[run.id]}
        if answers == {"some-days" not in ran} and run.jobs["some-days"].state != "error":
            yield "only_on: the wrong days", f"some-days of {named(run)} is {run.jobs['some-days'].state}."
        if answers == {False} and run.jobs["every-day"].state == "passed":
            yield "only_on: its follower is left out", f"every-day of {named(run)} is passed."


def nothing_is_left(history):
    """Once all is repaired and time has passed, each run from before has ended."""
    for act in history.acts("repair"):
        for run in history.runs.values():
            if run.state in LIVE and run.scheduled_at <= act.at:
                details = [run.detail, *(job.detail for job in run.jobs.values())]
                yield "stuck after the repair", f"{named(run)} is {run.state}: {' '.join(filter(None, details))}"
