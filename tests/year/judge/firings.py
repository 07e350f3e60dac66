"""Each occurrence that was due, and each event that came, has one run or a reason."""

import math
from collections import Counter
from fnmatch import fnmatchcase

from tests.year.judge.due import business_date
from tests.year.judge.history import named
from tests.year.story import DAY, HOUR, exactly, written

QUESTIONS = 2
"""How many firings without a run are put to `why`, which is slow."""
DATED = "{business_date:%Y%m%d}"


def _fired(history, trigger):
    return [run for run in history.runs_of(trigger.jobnet) if run.trigger == trigger.name and run.origin == "firing"]


def on_the_clock(history):
    made = Counter(
        (run.jobnet, run.trigger, run.moved_from or run.scheduled_at, run.business_date)
        for run in history.runs.values()
        if run.origin == "firing"
    )
    backfilled = {(run.jobnet, run.trigger, run.moved_from or run.scheduled_at) for run in history.runs.values()}
    asked = 0
    for trigger, at, day in history.firings:
        count = made.pop((trigger.jobnet, trigger.name, at, day), 0)
        firing = f"{trigger.jobnet}'s trigger {trigger.name} at {written(at)} for {day}"
        is_moved = any("move" in act.arguments for act in history.acts("override", jobnet=trigger.jobnet, date=day))
        if count > 1:
            yield "firings: doubled", f"{firing} has {count} runs."
        if is_moved or (not count and (trigger.jobnet, trigger.name, at) in backfilled):
            continue
        if count and history.is_paused(trigger, at) and not history.acts("override", jobnet=trigger.jobnet, date=day):
            yield "firings: made in a pause", f"{firing} has a run."
        if count or ("jitter" in trigger.keys and at + HOUR > min(trigger.until, history.ends)):
            continue
        if not history.may_be_paused(trigger, at, at):
            yield "firings: lost", f"{firing} has no run."
        elif asked < QUESTIONS and trigger.until == math.inf and not history.acts("prune", "prune_audit"):
            asked += 1
            answer = " ".join(history.client.why(trigger.jobnet, exactly(at), trigger=trigger.name).sentences)
            if "pause" not in answer and "skipped" not in answer:
                yield "firings: no reason", f"{firing} has no run, and why says: {answer}"
    for trigger, at, day in history.other_firings:
        if (count := made.pop((trigger.jobnet, trigger.name, at, day), 0)) > 1:
            yield "firings: doubled", f"{trigger.jobnet}'s trigger {trigger.name} at {written(at)} has {count} runs."
    for jobnet, name, at, day in made:
        same = [each for each in history.triggers if (each.jobnet, each.name) == (jobnet, name)]
        if all(each.is_fixed for each in same) and not history.acts("override", jobnet=jobnet, date=day):
            yield "firings: not due", f"{jobnet}'s trigger {name} made a run at {written(at)} for {day}."


def as_next_said(history):
    """A firing that `next` lists is made, unless someone changes something first."""
    harmless = ("next", "why", "forecast", "deadlines", "impact", "show", "submit", "signal", "file", "failover")
    harmless += ("rename", "forget", "runs", "recover")
    for act in history.acts("next"):
        until = min(
            [history.ends, *(each.at for each in history.record.acts if each.at > act.at and each.verb not in harmless)]
        )
        for firing in act.answer:
            same = [each for each in history.triggers if (each.jobnet, each.name) == (firing.jobnet, firing.trigger)]
            made = {(run.scheduled_at, run.business_date) for run in history.runs_of(firing.jobnet)}
            is_sure = firing.at + HOUR < until and all(each.is_fixed for each in same)
            if is_sure and (firing.at, firing.business_date) not in made:
                yield "firings: not as next said", f"{firing.jobnet} has no run at {written(firing.at)}."


def counts(history):
    for trigger in history.triggers:
        runs = (run for run in _fired(history, trigger) if trigger.since <= history.made_at(run) < trigger.until)
        count = sum(1 for run in runs if run.started_at and not run.rerun) if "count" in trigger.keys else 0
        if count > trigger.keys.get("count", 0):
            yield "firings: over the count", f"{trigger.jobnet}'s trigger {trigger.name} started {count} runs."


def _listening(history, kind):
    """Each trigger that makes a run for every event of that kind, and the event."""
    for trigger in history.triggers:
        if trigger.keys.keys().isdisjoint({"count", "begins", "ends", "enabled", "replaced", "only"}):
            yield from ((trigger, event) for event in trigger.keys.get("events", {}).get("any", ()) if kind in event)


def files(history):
    """A file has one run, for the date on which it was written or that its name gives, however late it is seen."""
    came = {act.arguments["path"]: act.at for act in reversed(history.acts("file"))}
    gone = {act.arguments["path"] for act in history.acts("remove")}
    repaired = min((act.at for act in history.acts("repair")), default=0)
    for trigger, event in _listening(history, "file"):
        for path, at in came.items():
            if not (trigger.since < at < trigger.until and fnmatchcase(path, event["file"].replace(DATED, "*"))):
                continue
            digits = path.split("-")[1]
            day = (
                f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"
                if DATED in event["file"]
                else business_date(trigger.keys, at)
            )
            runs = [run for run in _fired(history, trigger) if run.params.get("file") == path]
            file = f"{path}, written at {written(at)},"
            if len(runs) > 1:
                yield "files: doubled", f"{file} has {len(runs)} runs."
            if trigger.until == math.inf and runs and runs[0].business_date != day:
                yield "files: wrong date", f"{file} has a run for {runs[0].business_date}, not {day}."
            is_sure = trigger.until == math.inf and path not in gone and at < repaired
            if is_sure and not runs and not _is_blind(history, trigger):
                paused = " in a pause" * history.may_be_paused(trigger, at, at)
                yield f"files: lost{paused}", f"{file} has no run."


def _is_blind(history, trigger):
    """Whether the story may end before a scheduler and a worker have had time to see a file for the trigger."""
    return history.may_be_paused(trigger, history.ends - 60, history.ends + DAY)


def signals(history):
    for trigger, _ in _listening(history, "signal"):
        for act in (each for each in history.acts("signal") if each.arguments["name"] == "go" and not each.run):
            seen_by = history.seen_by(act.at)
            if trigger.since < act.at <= seen_by < trigger.until and not history.may_be_paused(
                trigger, act.at, seen_by
            ):
                day = act.arguments.get("business_date") or business_date(trigger.keys, act.at)
                if not any(run.business_date == day for run in _fired(history, trigger)):
                    yield "signals: lost", f"{trigger.jobnet} has no run for the signal of {written(act.at)}."


def followers(history):
    """A trigger on a jobnet fires for each run of it that succeeds, and not without a success."""
    for trigger, event in _listening(history, "jobnet"):
        heard = {
            each.run.id: each
            for each in history.successes[event["jobnet"]]
            if each.run and trigger.since < history.made_at(each.run) and each.latest < trigger.until
            if not history.may_be_paused(trigger, history.made_at(each.run), each.latest)
        }
        made = Counter(run.business_date for run in _fired(history, trigger))
        for day in Counter(each.date for each in heard.values()) - made:
            if not history.acts("done", jobnet=event["jobnet"], date=day):
                yield (
                    "followers: lost",
                    f"{event['jobnet']} succeeded for {day} more often than {trigger.jobnet} fired.",
                )
    for run in history.runs.values():
        same = [each for each in history.triggers if (each.jobnet, each.name) == (run.jobnet, run.trigger)]
        events = [event for each in same for event in next(iter(each.keys.get("events", {"": [{}]}).values()))]
        if events and all("jobnet" in event for event in events):
            causes = [each for event in events for each in history.successes[event["jobnet"]]]
            cascades = any(act.arguments.get("cascade") for act in history.acts("done", date=run.business_date))
            if not cascades and not any(each.run and each.date == run.business_date for each in causes):
                yield "followers: no cause", f"{named(run)} follows no success."
