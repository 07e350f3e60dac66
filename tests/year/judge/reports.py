"""The report of the whole story agrees with the jobs' own log, with what people did, and with `why`."""

import math
from collections import Counter, defaultdict

from tests.year.judge.history import named
from tests.year.record import SUCCEEDED, plain
from tests.year.story import HOUR, add_days, exactly, written

QUESTIONS = 2
"""How many rows without a run are put to `why`, which is slow."""
WORDS = {"paused": "pause", "operator": "skipped", "passed_over": "passed over", "too_far": "is dropped"}
"""By a row's reason, what `why` says of it."""
SHARED = ("state", "trigger", "origin", "parent", "scheduled_at", "moved_from", "started_at", "ended_at")
LISTED = {"release": "approvals", "mark": "approvals", "rerun": "reruns", "waive": "waivers", "done": "waivers"}


def agree(history):
    days = [run.business_date for run in history.runs.values()] + [day for _, _, day in history.firings]
    if not days:
        return
    report = plain(history.client.report(start=min(days), until=add_days(max(days), 1)))
    for check in (_runs, _log, _firings, _dropped, _reasons, _decisions, _deadlines):
        yield from check(history, report)


def _nominal(row):
    return row.jobnet, row.trigger, row.moved_from or row.scheduled_at, row.business_date


def _told(row):
    at = written(row.scheduled_at) if row.scheduled_at else "no time"
    return f"{row.jobnet}'s row of {at} for {row.business_date} is {row.state} ({row.reason}): {row.detail}"


def _runs(history, report):
    """A stored run has one row, which says what `runs` does. A pruned one has its outcome, or its date says so."""
    stored, by_run = history.record.surveys[-1], defaultdict(list)
    for row in report.rows:
        by_run[row.run].append(row)
    hidden = {(row.jobnet, row.business_date) for row in by_run.pop(None, ()) if row.state == "pruned"}
    for run in history.runs.values():
        rows = by_run.pop(run.id, [])
        if run.id in stored:
            keys = "jobnet", "business_date", *SHARED
            if len(rows) != run.count or any(getattr(rows[0], key) != getattr(run, key) for key in keys):
                yield "reports: not as the run is", f"{named(run)} is {run.state}, and has {list(map(_told, rows))}."
            elif rows[0].rerun != (run.rerun or any(each.done for each in rows[0].reruns)):
                yield "reports: a rerun is misstated", f"{named(run)} has `rerun` as {rows[0].rerun}."
        elif rows:
            if (rows[0].state, rows[0].reason == "succeeded") != ("pruned", run.state in SUCCEEDED):
                yield "reports: not as the run was", f"{named(run)} was {run.state}. {_told(rows[0])}"
        elif run.started_at and (run.jobnet, run.business_date) not in hidden:
            yield "reports: pruned in silence", f"{named(run)} has no row."
    for row, *_ in by_run.values():
        if row.state != "pruned":
            yield "reports: no such run", _told(row)
    if history.record.prunings and history.runs.keys() - stored.keys() and "pruned" not in " ".join(report.notes):
        yield "reports: pruned in silence", f"Its notes are {report.notes}."


def _log(history, report):
    """What a job did lies within the row of its run, and no firing whose jobs ran is said to have had none."""
    rows = {row.run: row for row in reversed(report.rows)}
    without = {_nominal(row): row for row in report.rows if row.trigger and not row.run and row.state != "pruned"}
    for attempt in history.log:
        row, run = rows.get(attempt.run), history.runs.get(attempt.run)
        if row and row.business_date != attempt.date:
            yield "reports: not as the log says", f"A job ran for {attempt.date}. {_told(row)}"
        if row and row.state in SUCCEEDED and not (row.started_at and attempt.start <= row.ended_at):
            yield "reports: not as the log says", f"A job started at {written(attempt.start)}. {_told(row)}"
        if run and _nominal(run) in without:
            yield "reports: ran, with no run", _told(without[_nominal(run)])


def _firings(history, report):
    """Each firing that was due has a row, and one without a run is there only once, and only if it was due."""
    rows = Counter(_nominal(row) for row in report.rows)
    moved = {(act.jobnet, act.date) for act in history.acts("override") if "move" in act.arguments}
    due = {(trigger.jobnet, trigger.name, at, day) for trigger, at, day in (*history.firings, *history.other_firings)}
    for trigger, at, day in history.firings:
        if not rows[trigger.jobnet, trigger.name, at, day] and (trigger.jobnet, day) not in moved:
            yield "reports: a firing is missing", f"{trigger.jobnet}'s {trigger.name} at {written(at)} has no row."
    for row in report.rows:
        if row.run or row.origin != "firing" or not row.scheduled_at or row.reason == "too_far":
            continue
        jobnet, name, at, day = _nominal(row)
        same = [each for each in history.triggers if (each.jobnet, each.name) == (jobnet, name)]
        if rows[_nominal(row)] > 1:
            yield "reports: a firing is doubled", _told(row)
        is_sure = all(each.is_fixed for each in same) and (jobnet, day) not in moved and at <= history.ends
        # A firing that a calendar has moved into the past during a pause was due too, though it never fires.
        later = (each for each in same if is_sure and row.reason == "paused" and at < each.since)
        if any(at in each.placed(day) and history.may_be_paused(each, at, each.since) for each in later):
            continue
        if is_sure and _nominal(row) not in due and not any(day in each.unsure or at == each.since for each in same):
            yield "reports: not due", _told(row)


def _dropped(history, report):
    """A firing that a limit on its move drops has a row that says so, and no other firing has."""
    rows = {_nominal(row): row for row in report.rows}
    said = {key for key, row in rows.items() if row.reason == "too_far"}
    dropped = {
        (each.jobnet, each.name, at, day)
        for each in history.triggers
        for day in {row.business_date for row in report.rows}
        for at in each.dropped(day)
        if each.since < at < each.until
    }
    for key in said - dropped:
        yield "reports: not dropped", _told(rows[key])
    for jobnet, name, at, _ in dropped - rows.keys():
        yield "reports: dropped in silence", f"{jobnet}'s {name} at {written(at)} has no row."


def _reasons(history, report):
    asked, is_pruned = Counter(), bool(history.acts("prune", "prune_audit") or history.record.prunings)
    for row in (each for each in report.rows if each.origin == "firing" and not each.run and each.scheduled_at):
        jobnet, name, at, day = _nominal(row)
        same = [each for each in history.triggers if (each.jobnet, each.name) == (jobnet, name)]
        is_possible = {
            "paused": any(history.may_be_paused(each, at, row.scheduled_at) for each in same)
            or any(at <= each.until <= row.scheduled_at + HOUR for each in same)
            or "calendar" in (row.detail or ""),
            "operator": bool(history.acts("override", jobnet=jobnet, date=day)),
            "passed_over": not all(each.is_fixed for each in same),
            "too_far": any(at in each.dropped(day) for each in same),
            "unknown": is_pruned,
            "scheduler_down": False,  # A story ends with a scheduler up.
            None: is_pruned if row.state == "pruned" else row.scheduled_at + HOUR > history.ends,
        }
        if not is_possible.get(row.reason, False):
            yield "reports: wrong reason", _told(row)
        is_plain = not row.moved_from and "calendar" not in (row.detail or "") and same and same[-1].until == math.inf
        if row.reason in WORDS and is_plain and not asked[row.reason] and asked.total() < QUESTIONS:
            asked[row.reason] += 1
            answer = " ".join(history.client.why(jobnet, exactly(at), trigger=name).sentences)
            if WORDS[row.reason] not in answer and not (row.reason == "paused" and "removed" in answer):
                yield "reports: not as why says", f"{_told(row)} But why says: {answer}"


def _decisions(history, report):
    """Each command to a run is in its row, unless the row says that the audit is pruned."""
    rows = {row.run: row for row in reversed(report.rows)}
    for act in history.acts(*LISTED):
        if act.run and (row := rows.get(act.run.id)) and "audit" not in row.pruned:
            said = {
                (each.action, each.at) for column in {LISTED[act.verb], "approvals"} for each in getattr(row, column)
            }
            is_listed = not said.isdisjoint({(act.verb, act.at), ("vote", act.at)})
            if not (is_listed or _repeats_a_waiver(act, row) or _was_refused(history, act)):
                yield "reports: a decision is missing", f"There was a {act.verb} at {written(act.at)}. {_told(row)}"


def _repeats_a_waiver(act, row):
    """Waiving a run again changes nothing, and is not stored, unless a rerun has ended the first waiver."""
    since = max((each.at for each in row.reruns if each.at <= act.at), default=-math.inf)
    return act.verb == "waive" and any(each.action == "waive" and since <= each.at < act.at for each in row.waivers)


def _was_refused(history, act):
    """A scheduler may refuse a command after the client has stored it."""
    records = plain(history.client.audit(act.run.id, limit=1000))
    return any((each.action, each.at) == (act.verb, act.at) and each.error for each in records)


def _deadlines(history, report):
    verdicts = {(row.jobnet, row.business_date): row.deadline for row in report.rows}
    for each in history.record.deadlines:
        told = verdicts.get((each.jobnet, each.business_date))
        if (
            each.state in ("met", "missed")
            and report.start <= each.business_date <= report.until
            and told != each.state
        ):
            yield "reports: another deadline", f"{each.jobnet}'s for {each.business_date} is {each.state}, not {told}."
