"""A trigger's cursor: how it is set, paused, resumed and retired.

Pausing and retiring leave a *gap* in the record instead of moving the cursor, so firings that were due before the
command, and that no scheduler has looked at yet, still get their runs.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntFlag
from hashlib import blake2b

from jobnet.definitions.compiled import DEFAULT_SETTLE, Condition, Trigger
from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.records import Cursor, Gap, JobnetKey
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import MINUTE, Duration, Instant

JUST_PAST = MINUTE
"""A new `at` time that is no older than this still fires."""


class Pause(IntFlag):
    TRIGGER = 1
    JOBNET = 2
    TENANT = 4
    RETIRED = 8


def jitter_of(cursor: Cursor, trigger: Trigger) -> Duration:
    if not trigger.jitter:
        return 0
    names = cursor.jitter_from or f"{cursor.jobnet}/{cursor.key}"
    digest = blake2b(f"{cursor.tenant}/{names}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) % (trigger.jitter // 1000 + 1) * 1000


def topic_of(condition: Condition) -> str:
    if condition.kind == "file":
        settle = "" if condition.settle == DEFAULT_SETTLE else f"/{condition.settle}"
        return f"file:{condition.agent or ''}{settle}:{condition.subject}"
    return f"{condition.kind}:{condition.subject}"


def file_condition_of(topic: str) -> Condition:
    _, where, glob = topic.split(":", 2)
    agent, _, settle = where.partition("/")
    return Condition("file", glob, agent or None, settle=int(settle or DEFAULT_SETTLE))


def topics_of(jobnet: str, trigger: Trigger) -> list[str]:
    if trigger.kind == "since_success":
        return [f"ended:{jobnet}"]
    return [topic_of(condition) for condition in trigger.conditions]


def new_cursor(jobnet: JobnetKey, key: str, trigger: Trigger, version: int, now: Instant, pauses: int) -> Cursor:
    cursor = Cursor(0, *jobnet, key, trigger.timing, version, since=now, pauses=pauses)
    if pauses:
        cursor.gaps = (Gap(now, None),)
    else:
        arm(cursor, trigger, now - 1 - (JUST_PAST if trigger.kind == "at" else 0))
    return cursor


def arm(cursor: Cursor, trigger: Trigger, after: Instant) -> None:
    """Move on to its first time after `after`. A clock that steps back never brings one round again."""
    disarm(cursor)
    if trigger.count is not None and cursor.count >= trigger.count:
        return
    try:
        found = trigger.schedule.next_after(
            after if cursor.last_at is None else max(after, cursor.last_at), cursor.since
        )
    except CalendarExhausted as error:
        cursor.error = str(error)
        return
    if found:
        cursor.next_at, cursor.due_at = found.at, found.at + jitter_of(cursor, trigger)


def disarm(cursor: Cursor) -> None:
    cursor.next_at = cursor.due_at = None


def pause(cursor: Cursor, cause: Pause, now: Instant) -> None:
    if not cursor.pauses:
        cursor.gaps = (*cursor.gaps, Gap(now, None))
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
    cursor.gaps = tuple(Gap(gap.start, now) if gap.end is None else gap for gap in cursor.gaps)
    if cursor.due_at is None and not cursor.awaits_run:
        cursor.error = None
        arm(cursor, trigger, now - 1)


def gap_over(gaps: Iterable[Gap], first: Instant, last: Instant) -> Gap | None:
    """One that holds any instant from `first` to `last`."""
    for gap in gaps:
        if gap.start <= last and (gap.end is None or first < gap.end):
            return gap
    return None


def forget_gaps(cursor: Cursor, before: Instant) -> None:
    if cursor.gaps:
        cursor.gaps = tuple(gap for gap in cursor.gaps if gap.end is None or gap.end > before)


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
