"""A trigger's cursor: how it is set, paused, resumed and retired.

Pausing and retiring leave a *gap* in the record instead of moving the cursor, so firings that were due before the
command, and that no scheduler has looked at yet, still get their runs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntFlag
from hashlib import blake2b

from jobnet.definitions.compiled import Condition, Trigger
from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.records import Cursor, JobnetKey
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Duration, Instant


class Pause(IntFlag):
    TRIGGER = 1
    JOBNET = 2
    TENANT = 4
    RETIRED = 8


def jitter_of(cursor: Cursor, trigger: Trigger) -> Duration:
    if not trigger.jitter:
        return 0
    digest = blake2b(f"{cursor.tenant}/{cursor.jobnet}/{cursor.key}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) % (trigger.jitter // 1000 + 1) * 1000


def topic_of(condition: Condition) -> str:
    if condition.kind == "file":
        return f"file:{condition.agent or ''}:{condition.subject}"
    return f"{condition.kind}:{condition.subject}"


def topics_of(jobnet: str, trigger: Trigger) -> list[str]:
    if trigger.kind == "since_success":
        return [f"ended:{jobnet}"]
    return [topic_of(condition) for condition in trigger.conditions]


def new_cursor(jobnet: JobnetKey, key: str, trigger: Trigger, version: int, now: Instant, pauses: int) -> Cursor:
    cursor = Cursor(0, *jobnet, key, trigger.timing, version, since=now, pauses=pauses)
    if pauses:
        cursor.memo["gaps"] = [[now, None]]
    else:
        arm(cursor, trigger, now - 1)
    return cursor


def arm(cursor: Cursor, trigger: Trigger, after: Instant) -> None:
    """Move on to the first firing after `after`. A clock that steps back never brings one round again."""
    disarm(cursor)
    if trigger.count is not None and cursor.count >= trigger.count:
        return
    try:
        firing = trigger.schedule.next_after(
            after if cursor.last_at is None else max(after, cursor.last_at), cursor.since
        )
    except CalendarExhausted as error:
        cursor.error = str(error)
        return
    if firing:
        cursor.next_at = firing.at
        cursor.due_at = firing.at + jitter_of(cursor, trigger)
        cursor.business_date = firing.business_date.isoformat()


def disarm(cursor: Cursor) -> None:
    cursor.next_at = cursor.due_at = cursor.business_date = None


def pause(cursor: Cursor, cause: Pause, now: Instant) -> None:
    if not cursor.pauses:
        cursor.memo["gaps"] = [*cursor.memo.get("gaps", ()), [now, None]]
    cursor.pauses |= cause.value
    cursor.retired = bool(cursor.pauses & Pause.RETIRED)
    if cursor.due_at is not None and cursor.due_at >= now:
        disarm(cursor)


def resume(cursor: Cursor, trigger: Trigger, cause: Pause, now: Instant) -> None:
    if not cursor.pauses & cause:
        return
    cursor.pauses &= ~cause.value
    if cursor.pauses:
        return
    *earlier, (paused_at, _) = cursor.memo["gaps"]
    cursor.memo["gaps"] = [*earlier, [paused_at, now]]
    if cursor.due_at is None and not cursor.memo.get("awaitsrun"):
        cursor.error = None
        arm(cursor, trigger, now - 1)


def gap_at(cursor: Cursor, instant: Instant) -> tuple[Instant, Instant | None] | None:
    for start, end in cursor.memo.get("gaps", ()):
        if start <= instant and (end is None or instant < end):
            return start, end
    return None


def forget_gaps(cursor: Cursor, before: Instant) -> None:
    gaps = [gap for gap in cursor.memo.pop("gaps", ()) if gap[1] is None or gap[1] > before]
    if gaps:
        cursor.memo["gaps"] = gaps


@contextmanager
def set_aside_on_error(cursor: Cursor) -> Iterator[None]:
    """A trigger that raises keeps its error and stops, and the others go on."""
    try:
        yield
    except FactsUnavailable:
        raise
    except Exception as error:
        disarm(cursor)
        cursor.error = str(error) if isinstance(error, ValueError) else f"its stored record is broken: {error!r}"
