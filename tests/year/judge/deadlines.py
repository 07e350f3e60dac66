"""Deadlines are listed for the dates that need a success, and are met or missed as the runs went."""

from datetime import date, datetime, timedelta

from tests.year.judge.due import at_wall, is_open
from tests.year.story import DAY, add_days, written


def verdicts(history):
    for deadline in history.record.deadlines:
        due_at, day = deadline.due_at, deadline.business_date
        successes = [each for each in history.successes[deadline.jobnet] if each.date == day]
        told = f"{deadline.jobnet}'s deadline for {day}, due at {written(due_at)}, is {deadline.state}."
        if bool(deadline.detail) != (deadline.state in ("missed", "at_risk")):
            yield "deadlines: a cause for each in trouble, and no other", f"{told} Its detail is {deadline.detail!r}."
        if deadline.state == "met" and not any(each.earliest <= due_at for each in successes):
            yield "deadlines: met with no success", told
        in_time = [each for each in successes if (each.latest if each.run else each.earliest) < due_at < each.until]
        if (
            deadline.state == "missed"
            and in_time
            and all(history.definitions(deadline.jobnet, due_at - 9 * DAY, history.ends))
        ):
            yield "deadlines: missed in spite of a success", told


def are_listed(history):
    listed = {(each.jobnet, each.business_date): each.due_at for each in history.record.deadlines}
    needed = {(trigger.jobnet, day): at for trigger, at, day in history.firings}
    begins, jobnets, _, calendars = history.record.stored[0] if history.record.stored else (0, {}, {}, {})
    for jobnet, definition in jobnets.items():
        if isinstance(deadline := definition.get("deadline"), dict) and not history.acts("calendar"):
            calendar = calendars["bank"] if deadline["calendar"] == "bank" else deadline["calendar"]
            days = (add_days(written(begins)[:10], n) for n in range(2, int((history.ends - begins) / DAY)))
            needed |= {(jobnet, day): begins + 1 for day in days if is_open(calendar, date.fromisoformat(day))}
    for (jobnet, day), since in needed.items():
        first = history.definitions(jobnet, since, since)[0]
        deadline = first.get("deadline")
        if not deadline or (isinstance(deadline, dict) and since != begins + 1):
            continue
        hours, minutes = map(int, (deadline["at"] if isinstance(deadline, dict) else deadline).split(":"))
        due_at = at_wall(datetime.fromisoformat(day) + timedelta(hours=hours, minutes=minutes), first)
        # A date that an earlier deadline of its day has judged is not judged again.
        earliest = max(begins + 1, min(since, due_at, at_wall(datetime.fromisoformat(day), first)))
        stands = all(
            each == first
            for each in history.definitions(jobnet, earliest - 1, max(since, due_at))[
                : -1 if "plans" in first else None
            ]
        )
        excused = history.acts("waive", "override", jobnet=jobnet, date=day)
        is_known = any(
            each.jobnet == jobnet
            and each.since < due_at
            and any(each.since < at and min(at, due_at) <= each.until for at in each.times_on(day))
            for each in history.triggers
        )
        counts = stands and begins < due_at < history.ends and (is_known or isinstance(deadline, dict))
        if counts and not excused and listed.get((jobnet, day)) != due_at:
            yield "deadlines: not listed", f"{jobnet} needs a success for {day} by {written(due_at)}."
