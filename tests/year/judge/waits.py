"""A wait for another jobnet ends when it should, and only then."""

import math
from datetime import datetime

from tests.year.judge.due import at_wall, business_date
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


def nothing_is_left(history):
    """Once all is repaired and time has passed, each run from before has ended."""
    for act in history.acts("repair"):
        for run in history.runs.values():
            if run.state in LIVE and run.scheduled_at <= act.at:
                details = [run.detail, *(job.detail for job in run.jobs.values())]
                yield "stuck after the repair", f"{named(run)} is {run.state}: {' '.join(filter(None, details))}"
