"""A change of calendar moves an occurrence, and neither drops nor doubles it."""

from collections import defaultdict
from typing import NamedTuple

from tests.year.judge.due import business_date
from tests.year.story import add_days, exactly, written

NO, MAYBE, YES = 0, 1, 2
REACH = 12
"""The days around a change within which a drawn calendar moves a firing."""


class Move(NamedTuple):
    """A firing that the change at `trigger.since` has put at `at`. `sure` says how certain its fate is."""

    trigger: object
    at: float
    day: str
    sure: int

    @property
    def is_overdue(self):
        """It is then made at once. Otherwise it is left out, since its occurrences have run."""
        return self.at < self.trigger.since

    def __str__(self):
        firing = f"{self.trigger.jobnet}'s trigger {self.trigger.name} to {written(self.at)} for {self.day}"
        return f"The calendar of {written(self.trigger.since)} moves {firing}"


def follow(history):
    """Returns the moves, having told each trigger what it leaves out."""
    moves, last, ran = [], {}, defaultdict(dict)
    for new in history.triggers:
        key = new.jobnet, new.name, "only" in new.keys
        old, last[key] = last.get(key), new
        if old and old.until == new.since and old.keys | {"calendar": None} == new.keys | {"calendar": None}:
            moves += _moves(history, old, new, ran[key])
        elif old:
            # It is open how much of this another edit keeps.
            new.unsure, ran[key] = old.unsure | set(old.left_out.values()), {}
    return moves


def _moves(history, old, new, ran):
    """`ran` says of each occurrence whether it has a run, and lasts from one change to the next."""
    now, today = new.since, business_date(new.keys, new.since)
    days = [add_days(today, n) for n in range(-REACH, REACH + 1)]
    before, after = (
        {(at, day): meant for day in days for at, meant in each.placed(day).items()} for each in (old, new)
    )
    placed = set().union(*before.values())
    for (at, day), meant in before.items():
        has_run = max(_has_run(history, old, at, day, now), MAYBE * (day in old.unsure))
        there = after.get((at, day), set())
        # A past firing keeps its run if it keeps an occurrence, or gets one that was nowhere else.
        owners = meant if not (there & meant or there - placed) else meant & there if at > now else set()
        ran |= {each: max(ran.get(each, NO), has_run * (each in owners)) for each in meant}
    to_come = {each for (at, _), meant in before.items() if at > now for each in meant}
    for (at, day), meant in after.items():
        is_moved = before.get((at, day)) != meant
        if at > now:
            kept = YES if at in old.left_out else MAYBE * (day in old.unsure)
            sure = min(ran.get(each, NO) for each in meant) if is_moved else kept
            new.left_out |= {at: day} if sure == YES else {}
            new.unsure |= {day} if sure == MAYBE else set()
        else:
            is_owed = YES - min((ran[each] for each in meant & to_come), default=YES)
            sure = is_owed and min(is_owed, YES - _has_run(history, new, at, day, now), _may_fire(history, new, at))
            if is_moved and (len(meant) > 1 or _has_run(history, new, at, day, now)):
                # It is open whether one that joins others or a run in the past keeps a run that it had before.
                ran |= {each: min(ran.get(each, NO), MAYBE) for each in meant}
        if sure and is_moved:
            yield Move(new, at, day, sure)


def _has_run(history, trigger, at, day, now):
    runs = [run for run in history.runs_of(trigger.jobnet, day) if run.trigger]
    if any(act.at <= now for act in history.acts("override", "done", jobnet=trigger.jobnet, date=day)):
        return MAYBE
    runs = [run for run in runs if (history.made_at(run) if run.origin == "backfill" else run.scheduled_at) < now]
    if any((run.trigger, run.moved_from or run.scheduled_at) == (trigger.name, at) for run in runs):
        return YES
    # A run from before an edit may stand in.
    times = {
        time
        for each in history.triggers
        if each.jobnet == trigger.jobnet and each.since <= now <= each.until
        for time in each.placed(day)
    }
    return MAYBE * any((run.moved_from or run.scheduled_at) not in times - {at} for run in runs)


def _may_fire(history, trigger, at):
    now, seen_by = trigger.since, history.seen_by(trigger.since)
    if history.is_paused(trigger, now) or history.is_paused(trigger, at):
        return NO
    is_open = history.may_be_paused(trigger, at, at) or history.may_be_paused(trigger, now, seen_by)
    return MAYBE if is_open or trigger.until <= seen_by else YES


def _said(history, move):
    answers = (act.answer for act in history.acts("calendar") if act.at == move.trigger.since)
    notes = (
        note for changes in answers for each in changes if each.jobnet == move.trigger.jobnet for note in each.notes
    )
    return " ".join(note for note in notes if f"trigger {move.trigger.name})" in note)


def overdue_fire_at_once(history):
    for move in history.moves:
        trigger, now = move.trigger, move.trigger.since
        if not move.is_overdue or history.acts("override", jobnet=trigger.jobnet, date=move.day):
            continue
        runs = [
            run
            for run in history.runs_of(trigger.jobnet, move.day)
            if (run.trigger, run.moved_from, run.scheduled_at) == (trigger.name, move.at, now)
        ]
        if move.sure == YES and not runs:
            yield "calendars: an occurrence is dropped", f"{move}, which has no run."
        if runs and "at once" not in _said(history, move):
            yield "calendars: apply is silent", f"{move}, which fires at once."
        if any(run.state == "missed" and run.ended_at == now and run.reason != "excluded" for run in runs):
            yield "calendars: missed at once", f"{move}, whose run says: {runs[0].detail}"


def what_ran_is_left_out(history):
    for move in history.moves:
        trigger = move.trigger
        if move.is_overdue or move.sure != YES:
            continue
        runs = (run for run in history.runs_of(trigger.jobnet, move.day) if run.trigger == trigger.name)
        if move.at <= trigger.until and any(run.scheduled_at == move.at for run in runs):
            yield "calendars: an occurrence is doubled", f"{move}, which has had a run and gets another."
        elif trigger.until > history.ends:
            why = " ".join(history.client.why(trigger.jobnet, exactly(move.at), trigger=trigger.name).sentences)
            if "fired at" not in why:
                yield "calendars: no reason", f"{move}, which has had its run, and why says: {why}"
        earlier = (each for each in history.triggers if (each.jobnet, each.name) == (trigger.jobnet, trigger.name))
        is_news = not any(move.at in each.left_out for each in earlier if each.until == trigger.since)
        if is_news and "does not fire again" not in _said(history, move):
            yield "calendars: apply is silent", f"{move}, which has had its run."
