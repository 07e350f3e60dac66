"""The promises of `once` and `in_order`."""

import math

from tests.year.judge.history import is_locked, named
from tests.year.record import SUCCEEDED, awaited_date
from tests.year.story import HOUR, written


def _runs_once(history, run, until):
    return history.agreed(run, until, lambda each: "business_dates" in each)


def _was_asked_for(history, run, until):
    """Whether someone asked for this run's work to be repeated, or said that it had not been done."""
    ways = {"all", "only", "from_job", "state"}
    repeats = (act for act in history.acts("rerun", "mark", run=run) if act.at <= until)
    return history.is_again(run) or any(ways & act.arguments.keys() for act in repeats)


def _share_a_date(history, run, other, until):
    """Two customers have the same dates only if neither run can have had a lock value."""
    since = min(history.made_at(run), history.made_at(other))
    if not all(history.definitions(run.jobnet, since, until)):
        return False
    first_has_lock = history.has_lock(run.jobnet, history.made_at(other), until if other.rerun else other.started_at)
    both_have_locks = first_has_lock and history.has_lock(run.jobnet, history.made_at(run), until)
    return run.params["customer"] == other.params["customer"] or not both_have_locks


def once(history):
    """A job that has succeeded for a date does not start again, nor does a run start for a date that is `done`."""
    succeeded = {}
    for attempt in history.log:
        run, key, now = history.runs[attempt.run], (attempt.jobnet, attempt.date, attempt.job), attempt.start
        if key in succeeded and _runs_once(history, run, now) and not _was_asked_for(history, run, now):
            for first in succeeded[key]:
                other = history.runs[first.run]
                if other is run:
                    # A rerun repeats all that follows a failed job, and `tidy` runs after a failure too.
                    since = (each for each in history.attempts[run.id] if first.end <= each.start <= now)
                    follows_one = attempt.job.startswith("tidy/") and any(
                        not each.job.startswith("tidy") for each in since
                    )
                    is_repeat = not ((attempt.job == "tidy" or follows_one) and history.reruns(run))
                else:
                    is_repeat = first.end <= history.attempts[run.id][0].start and _share_a_date(
                        history, run, other, now
                    )
                if is_repeat and not _was_asked_for(history, other, now):
                    was_once = _runs_once(history, other, first.start)
                    kind = f"once: repeated after a run that {'succeeded' if other.state in SUCCEEDED else 'failed'}"
                    where = f"{attempt.job} of {named(run)} starts at {written(now)}"
                    yield kind + " before the edit" * (not was_once), f"{where}, but succeeded at {written(first.end)}."
        if attempt.state in SUCCEEDED:
            succeeded.setdefault(key, []).append(attempt)
    for run in history.runs.values():
        if run.started_at and _runs_once(history, run, run.started_at) and not history.is_again(run):
            for done in history.successes[run.jobnet]:
                applies = not done.run and done.date == run.business_date and done.latest < run.started_at
                exists = applies and all(history.definitions(run.jobnet, done.earliest, run.started_at))
                if exists and done.customer in (None, run.params["customer"]) and not history.reruns(run):
                    yield "once: a date that is done runs", f"{named(run)} starts at {written(run.started_at)}."


def done_has_a_cause(history):
    """A run is skipped as `done` only for a date that another run has, or has done a part of."""
    for run in history.runs.values():
        if run.reason == "done" and not history.acts("done", jobnet=run.jobnet, date=run.business_date):
            locked = all(map(is_locked, history.definitions(run.jobnet, history.record.stored[0][0], history.ends)))
            others = [each for each in history.runs_of(run.jobnet, run.business_date) if each is not run]
            if not any(
                (each.ended_at or math.inf) >= run.scheduled_at
                or each.state in SUCCEEDED
                or history.acts("mark", run=each)
                or history.reruns(each)
                or any(child.parent == each.id for child in history.runs.values())
                or any(attempt.state in (*SUCCEEDED, "lost") for attempt in history.attempts[each.id])
                or any(job.state == "unknown" for job in each.jobs.values())
                for each in others
                if not locked or each.params["customer"] == run.params["customer"]
            ):
                yield "once: a free date is skipped", f"{named(run)} says: {run.detail}"


def second_try(history):
    """A firing on the clock reruns the run of its date in which `post` succeeded and `report` failed."""
    for trigger, at, day in history.firings:
        runs = sorted(history.runs_of(trigger.jobnet, day), key=history.made_at)
        if len(runs) != 2 or (runs[1].scheduled_at, runs[1].reason) != (at, "done") or history.seen_by(at) != at:
            continue
        first, attempts = runs[0], history.attempts[runs[0].id]
        before = [(each.job, each.state) for each in attempts if each.end < at]
        definition, *edits = history.definitions(first.jobnet, history.made_at(first), at + HOUR)
        is_plain = not edits and definition["jobs"].keys() == {"post", "report"} and "retries" not in str(definition)
        is_touched = any(act.date == day for act in history.record.acts) or history.record.prunings
        is_same = (first.params["customer"], history.outages) == (trigger.customer, []) and not history.acts("calendar")
        stays_failed = before == [("post", "finished"), ("report", "error")] and first.state == "error"
        if is_plain and is_same and not is_touched and stays_failed and not first.rerun:
            yield "once: no second try", f"{named(first)} stays failed at {written(at)}."


def in_order(history):
    """A run starts only once each earlier date that was due, or had a run, has succeeded or been given up."""
    for run in history.runs.values():
        now, customer = run.started_at, run.params["customer"]
        if not now or not history.agreed(run, now, lambda each: each.get("business_dates") == "in_order"):
            continue
        earlier = [
            (at, day, trigger.customer, "was due")
            for trigger, at, day in history.firings
            if trigger.jobnet == run.jobnet and at < now
        ]
        earlier += [
            (history.made_at(each), each.business_date, each.params["customer"], "has a run")
            for each in history.runs_of(run.jobnet)
            if each.started_at and each.started_at < now
        ]
        succeeded = {each.date for each in history.successes[run.jobnet] if each.earliest <= now}
        for since, day, whose, cause in earlier:
            if day >= run.business_date:
                continue
            rules = {
                (each.get("business_dates"), is_locked(each))
                for each in history.definitions(run.jobnet, min(since, history.made_at(run)), now)
            }
            counts = rules == {("in_order", False)} or (rules == {("in_order", True)} and whose == customer)
            is_passed = cause == "was due" and any(day < each for each in succeeded - {run.business_date})
            if counts and not is_passed and not _may_be_settled(history, run, day, now):
                yield (
                    f"in_order: a date that {cause} is passed",
                    f"{named(run)} starts at {written(now)}, before {day}.",
                )
                break


def _may_be_settled(history, run, day, now):
    for success in history.successes[run.jobnet]:
        if success.date == day and success.earliest <= now:
            locked = history.definitions(
                run.jobnet, history.made_at(success.run) if success.run else success.earliest, now
            )
            if success.customer in (None, run.params["customer"]) or not all(is_locked(each) for each in locked):
                return True
    acts = history.acts("waive", "override", jobnet=run.jobnet, date=day)
    return any(act.at <= now and (act.verb == "waive" or "skip" in act.arguments) for act in acts)


def blockers_have_a_cause(history):
    """A run waits only for an earlier date that has a run or may have been due, and that has had no success."""
    for run in (view for views in history.record.views.values() for view in views):
        if (day := awaited_date(run)) and history.seen_by(run.seen_at) == run.seen_at:
            triggers = [each for each in history.triggers if each.jobnet == run.jobnet]
            was_due = any(
                "every" in each.keys or any(min(at, run.seen_at) <= each.until for at in each.times_on(day))
                for each in triggers
            )
            is_settled = any(
                each.date == day and each.latest < run.seen_at < each.until
                for each in history.successes[run.jobnet]
                if each.customer in (None, run.params["customer"])
                and all(history.definitions(run.jobnet, history.record.stored[0][0], run.seen_at))
            )
            if is_settled or day >= run.business_date or not (was_due or history.runs_of(run.jobnet, day)):
                yield "in_order: waits for no cause", f"At {written(run.seen_at)}, {named(run)} says: {run.detail}"


def blockers_are_kept(history):
    """Pruning leaves a failed run of the date that a later one waits for."""
    for at, before, after in history.record.prunings:
        for run in after:
            day = awaited_date(run)
            if day and history.seen_by(at) == at and all(history.definitions(run.jobnet, history.made_at(run), at)):
                key = run.jobnet, day, run.params["customer"]
                was, stays = (
                    [each for each in runs if (each.jobnet, each.business_date, each.params["customer"]) == key]
                    for runs in (before, after)
                )
                ordered = (each for each in was if history.agreed(each, at, lambda each: each.get("business_dates")))
                if not stays and any(each.state == "error" for each in ordered):
                    yield "pruning: a run to rerun is gone", f"At {written(at)}, {named(run)} says: {run.detail}"


def unread_input_is_reported(history):
    """A run that a file or signal made, and that is skipped as `done`, sends the `missed` alert."""
    alerted = {history.runs[run].business_date for what, run in history.record.alerts if run in history.runs}
    for run in history.runs.values():
        if run.reason == "done" and "file" in run.params and run.business_date not in alerted:
            notifies = history.agreed(run, run.ended_at, lambda each: each.get("notify", {}).get("when"))
            if notifies and history.agreed(run, run.ended_at, lambda each: each.get("notify", {}).get("to")):
                yield "files: unread with no alert", f"{named(run)} is skipped, and {run.params['file']} is unread."
