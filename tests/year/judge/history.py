"""The questions that several checks ask of a record."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from tests.year.judge.calendars import follow
from tests.year.judge.due import triggers_of
from tests.year.record import SUCCEEDED
from tests.year.story import instant, seconds, written


class Success(NamedTuple):
    """It came between `earliest` and `latest`, and surely stood until `until`. `run` is None for `done`."""

    date: str
    customer: str | None
    earliest: float
    latest: float
    until: float
    run: object


class History:
    def __init__(self, record, client):
        self.record, self.client, self.log, self.ends = record, client, record.log, record.ends
        self.runs = {run.id: run for run in record.runs}
        self.triggers = triggers_of(record.stored)
        self.attempts, self._made_at, self._again = defaultdict(list), {}, set()
        for attempt in self.log:
            self.attempts[attempt.run].append(attempt)
        for act in self.acts("submit", "submit_many", "backfill"):
            made = (
                act.answer.runs if act.verb == "backfill" else act.answer if act.verb == "submit_many" else [act.answer]
            )
            self._made_at |= {run.id: act.at for run in made}
            self._again |= {run.id for run in made if act.arguments.get("again")}
        ups = [act.at for act in self.acts("scheduler_up")]
        self.outages = [(act.at, min(at for at in ups if at >= act.at)) for act in self.acts("scheduler_down")]
        self.moves = follow(self)
        firings = [(each, at, day) for each in self.triggers if each.is_fixed for at, day in each.firings(self.ends)]
        self.firings = [(each, at, day) for each, at, day in firings if day not in each.unsure]
        self.other_firings = [(each, at, day) for each, at, day in firings if day in each.unsure]
        """Those that a change of calendar may have left out, or has put into the past."""
        self.other_firings += [move[:3] for move in self.moves if move.is_overdue]
        self.successes = defaultdict(list)
        for views in record.views.values():
            self.successes[views[0].jobnet] += self._successes_of(views)
        for act in self.acts("done"):
            customer = act.run.params["customer"] if act.run else act.arguments.get("params", {}).get("customer")
            at = instant(act.arguments["at"]) if "at" in act.arguments else act.at
            self.successes[act.jobnet].append(Success(act.date, customer, at, self.seen_by(act.at), math.inf, None))

    def _successes_of(self, views):
        run, found = views[-1], {}
        changes = self.reruns(run) + self.acts("mark", run=run)
        for view in views:
            if view.state in SUCCEEDED:
                marked = any(act.verb == "mark" and act.at <= view.seen_at for act in changes)
                latest = view.seen_at if marked else self.seen_by(view.ended_at)
                pending = (act.at for act in changes if self.seen_by(act.at) >= latest)
                found.setdefault(view.ended_at, (view.ended_at, latest, min(pending, default=math.inf)))
        # What is given to a run while no scheduler is up may make a success that no answer shows.
        unseen = [(act.at, math.inf, 0) for act in changes if act.verb == "mark" and self.seen_by(act.at) > act.at]
        return [Success(run.business_date, run.params["customer"], *each, run) for each in (*found.values(), *unseen)]

    def acts(self, *verbs, jobnet=None, date=None, run=None):
        return [
            act
            for act in self.record.acts
            if act.verb in verbs
            and jobnet in (None, act.jobnet)
            and date in (None, act.date)
            and (run is None or (act.run and act.run.id == run.id))
        ]

    def lineage(self, run):
        """The run, its parent, and so on."""
        return [run, *(self.lineage(self.runs[run.parent]) if run.parent in self.runs else ())]

    def reruns(self, run):
        """Its own, and those of its ancestors that may have reached it."""
        inherited = [act for each in self.lineage(run)[1:] for act in self.acts("rerun", run=each)]
        return self.acts("rerun", run=run) + (inherited if run.rerun else [])

    def runs_of(self, jobnet, date=None):
        return [run for run in self.runs.values() if run.jobnet == jobnet and date in (None, run.business_date)]

    def seen_by(self, at):
        """The instant by which a scheduler has seen what happened at `at`."""
        return max([at, *(up for down, up in self.outages if down <= at <= up)])

    def made_at(self, run):
        return self._made_at.get(run.id) or min(run.scheduled_at, run.moved_from or math.inf)

    def is_again(self, run):
        reruns = (act for each in self.lineage(run) for act in self.acts("rerun", run=each))
        return run.id in self._again or any(act.arguments.get("again") for act in reruns)

    def definitions(self, jobnet, since, until):
        """Each that was in force in that time, and each as its plan changes it. A deleted jobnet's is empty."""
        spans = pairwise([*self.record.stored, (math.inf,)])
        own = [old[1].get(jobnet, {}) for old, new in spans if old[0] <= until and new[0] >= since] or [{}]
        return own + [each | plan for each in own for plan in each.get("plans", {}).values()]

    def agreed(self, run, until, read):
        """What `read` finds in each definition that the run may have had by then, or None if they differ."""
        first, *others = map(read, self.definitions(run.jobnet, self.made_at(run), until))
        return first if all(each == first for each in others) else None

    def job_key(self, attempt, key):
        return self.key_of(self.runs[attempt.run], attempt.job, key, attempt.start)

    def key_of(self, run, job, key, until):
        """An item, and an included job, go by the job that holds them."""
        return self.agreed(run, until, lambda each: each.get("jobs", {}).get(job.split("/")[0], {}).get(key))

    def may_submit(self, run, job):
        definitions = self.definitions(run.jobnet, self.made_at(run), run.seen_at)
        jobs = (each.get("jobs", {}).get(job.split("/")[0], {}) for each in definitions)
        return any("submit" in each or each.get("include") == "nest" for each in jobs)

    def has_lock(self, jobnet, since, until):
        """Whether the jobnet had a `lock` at any moment of that time."""
        return any(is_locked(each) for each in self.definitions(jobnet, since, until))

    def may_be_paused(self, trigger, since, until):
        """Whether a pause or window of the trigger may have touched that time."""
        until += seconds(trigger.keys.get("jitter", "0s"))
        return any(begins <= until and ends >= since for _, begins, ends, _ in self._pauses(trigger))

    def is_paused(self, trigger, at):
        """Whether it is sure that a pause kept the trigger from firing."""
        pauses = [each for each in self._pauses(trigger) if each[1] <= at <= each[2]]
        catching_up = any(act.arguments.get("catch_up") for act, *_ in pauses)
        return not catching_up and any(begins < at < surely_until for _, begins, _, surely_until in pauses)

    def _pauses(self, trigger):
        """Each with its beginning, and the latest and the earliest that it may have ended."""
        for act in self.acts("pause", jobnet=trigger.jobnet) + self.acts("tenant_pause"):
            keys = act.arguments
            if keys.get("trigger", trigger.name) == trigger.name:
                begins = instant(keys["start"]) if "start" in keys else act.at
                ends = instant(keys["until"]) if "until" in keys else math.inf
                later = [each for each in self.record.acts if each.at >= act.at and each.jobnet == act.jobnet]
                sure = [each.at for each in later if _surely_ends(each, act, begins)]
                undoing = ("delete", *["edit", "rename_trigger", "rollback"] * ("trigger" in keys))
                possible = (each.at for each in later if each.verb in undoing or _may_resume(each, begins))
                yield act, begins, min([ends, *sure]), min([ends, *sure, *possible])
            elif "until" not in keys:
                yield from self._inherited_pauses(act, trigger)

    def _inherited_pauses(self, pause, trigger):
        """A paused trigger that only gets another name stays paused, even with no `was`."""
        name, acts = pause.arguments["trigger"], self.acts("resume", "rename_trigger", jobnet=trigger.jobnet)
        for act in (each for each in acts if each.at >= pause.at):
            if act.arguments.get("trigger") == name:
                return
            if (act.arguments.get("old"), act.arguments.get("new")) == (name, trigger.name):
                yield pause, act.at, math.inf, act.at


def _may_resume(act, begins):
    """A resume ends what is in force, or the one window that it names, and never another that is to come."""
    start = act.arguments.get("start")
    return act.verb in ("resume", "tenant_resume") and (
        int(instant(start)) == int(begins) if start else act.at >= begins
    )


def _surely_ends(act, pause, begins):
    """A pause also ends with its schedule or jobnet, whether or not it has begun."""
    trigger = pause.arguments.get("trigger")
    if act.verb in ("unschedule", "delete"):
        return act.at > pause.at and (act.verb == "delete" or act.arguments["name"] == trigger)
    return _may_resume(act, begins) and act.arguments.get("trigger") == trigger


def named(run):
    return f"{run.jobnet}'s run of {written(run.scheduled_at)} for {run.business_date}"


def is_locked(definition):
    """Whether each customer has a lock, and dates, of their own."""
    return definition.get("lock") == "{customer}"
