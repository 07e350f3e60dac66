"""What the answer to a move says: from when to when, and which deadlines that breaks."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.broken_deadlines import broken_deadlines
from jobnet.client.implementations.date_changes import DateChange
from jobnet.client.operations.overrides import BrokenDeadlines, MoveOutcome
from jobnet.engine.records import Effect
from jobnet.planning.override_edits import DateEdit, Shift
from jobnet.simulation.what_if import Step, WhatIf
from jobnet.timing.instants import DAY, SECOND, UTC, format_duration, format_time, to_datetime
from jobnet.views import moment


def forecast_move(context: Context, connection: store.Connection, change: DateChange) -> BrokenDeadlines | None:
    """Returns the deadlines that the change would break, or None if it moves nothing."""
    edit, request = change.edit, change.request
    if edit.shift is None:
        return None
    terms = {"move": to_datetime(edit.shift.to, UTC).isoformat(), "trigger": request.trigger, "firing": request.at}
    terms_of_jobs = {"hold": list(request.hold), "bypass": list(request.bypass)}
    which = {"at": to_datetime(edit.now, UTC).isoformat(), "override": edit.jobnet[1], "date": edit.day}
    what_if = WhatIf(script=[Step.model_validate(which | terms | terms_of_jobs)])
    last = max(edit.definition.day_on(edit.day).end_of(edit.day), edit.shift.to, edit.shift.former or 0)
    return broken_deadlines(context, connection, what_if, edit.now, last + DAY)


def outcome_of_move(edit: DateEdit, shift: Shift, deadlines: BrokenDeadlines | None) -> MoveOutcome:
    """Returns what a move comes to, with the sentences that the command line and the console show."""
    (_, former, to), zone = shift, edit.definition.day_on(edit.day).zone
    deadlines = deadlines or BrokenDeadlines("Whether it breaks a deadline is not known.", known=False)
    night, new = f"{edit.jobnet[1]} for {edit.day}", f"{to_datetime(to, zone):%a} {format_time(to, zone)} ({zone.key})"
    if former is None:
        told, seconds = f"This has the runs that events make of {night} wait until {new}.", None
    else:
        seconds = round((to - former) / SECOND)
        way = f"{format_duration(abs(seconds) * SECOND)} {'earlier' if seconds < 0 else 'later'}"
        told = f"This moves {night} {way}: from {to_datetime(former, zone):%a} {format_time(former, zone)} to {new}."
    if skip := next((each for each in edit.removed if each.effect == Effect.SKIP), None):
        told += f" It lifts the skip by {skip.who}."
    times = moment(former, zone), to_datetime(to, zone), seconds
    return MoveOutcome(*times, bool(skip), deadlines, f"{told} {deadlines.detail}")
