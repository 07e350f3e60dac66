"""What an edit of a jobnet does to its cursors."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from jobnet.definitions.compiled import Definition, Trigger
from jobnet.definitions.compiler import compile_schedule
from jobnet.engine.records import Cursor, Gap, JobnetKey
from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.cursors import JUST_PAST, Pause
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Instant, format_time
from jobnet.timing.periods import DAWN
from jobnet.timing.phrases import counted

Former = Callable[[], Definition | None]
"""Gives the definition before the edit. Few edits need it, so it is compiled only when asked for."""


def past_times(key: str, trigger: Trigger, now: Instant, former: Former = lambda: None) -> str | None:
    """A note on the new times of an `at` trigger that are too old to fire."""
    times = []
    with suppress(CalendarExhausted):
        for at, _ in trigger.schedule.between(DAWN, now - JUST_PAST) if trigger.kind == "at" else ():
            if not _had(former(), at):
                times.append(at)
    if not times:
        return None
    earlier = f" or at {counted(len(times) - 1, 'earlier time')}" if times[1:] else ""
    latest = format_time(times[-1], trigger.schedule.zone)
    return f"Trigger {key} will not fire at {latest}{earlier}: that is more than 60 s past."


def _had(former: Definition | None, at: Instant) -> bool:
    with suppress(CalendarExhausted):
        timed = (each for each in former.triggers.values() if each.kind == "at") if former else ()
        return any(next(each.schedule.between(at, at + 1), None) for each in timed)
    return False


class CursorEdit:
    """A trigger keeps its cursor unless its timing changes or it is broken. Then it gets a new one, its *heir*."""

    def __init__(
        self,
        jobnet: JobnetKey,
        definition: Definition,
        version: int,
        live: Mapping[str, Cursor],
        now: Instant,
        pauses: int,
        former: Former,
    ) -> None:
        """`live` are its cursors by key, and `pauses` those of the jobnet and its tenant."""
        triggers = definition.triggers
        self.kept = {
            key: cursor
            for key, cursor in live.items()
            if key in triggers and cursor.timing == triggers[key].timing and not cursor.error
        }
        self.retired = [cursor for key, cursor in live.items() if key not in self.kept]
        self.heirs: dict[int, Cursor] = {}
        """By the id of the retired one."""
        self.added: list[Cursor] = []
        renamed = {each.timing: each for each in self.retired if each.key not in triggers}
        paused = {key.rpartition("/")[2] for key, each in live.items() if each.pauses & Pause.TRIGGER.value}
        for key, trigger in triggers.items():
            if key in self.kept:
                continue
            old = live.get(key) or renamed.pop(trigger.timing, None)
            stays_paused = trigger.name in paused or (old and old.pauses & Pause.TRIGGER.value)
            cursor = cursors.new_cursor(
                jobnet, key, trigger, version, now, pauses | (Pause.TRIGGER.value if stays_paused else 0)
            )
            while cursor.next_at is not None and cursor.next_at < now and _had(former(), cursor.next_at):
                cursors.arm(cursor, trigger, cursor.next_at)
            self.added.append(cursor)
            if old:
                self.heirs[old.id] = cursor


def inherit_files(heir: Cursor, trigger: Trigger, old: Cursor, former: Trigger) -> None:
    """A file that came before the edit, and has yet to fire, still does. The leader must be held."""
    files, before = ({each for each in one.conditions if each.kind == "file"} for one in (trigger, former))
    if files and before:
        heir.files_since, heir.last_at = old.files_since or old.since, old.last_at
        if not files <= before and old.last_at is not None:
            # A file is known only under its own watch, so a new one takes up after the last file that fired.
            heir.files_since = max(heir.files_since, old.last_at + 1)


def scheduled(
    jobnet: JobnetKey,
    version: int,
    definition: Definition,
    name: str,
    keys: str,
    old: Cursor | None,
    pauses: int,
    now: Instant,
) -> Cursor:
    """The cursor of a run-time schedule with these keys. That is `old` itself unless its timing changes."""
    trigger = compile_schedule(name, keys, definition.own.day.starts)
    former = None
    with suppress(ValueError, LookupError):
        former = old.trigger_in(definition) if old else None
    if old and former and former.timing == trigger.timing and not old.error:
        old.schedule, old.lock = keys, definition.lock_of_trigger(trigger)
        return old
    cursor = cursors.new_cursor(jobnet, name, trigger, version, now, pauses | (old.pauses if old else 0))
    cursor.schedule, cursor.lock = keys, definition.lock_of_trigger(trigger)
    if old and old.last_at is not None and cursor.next_at is not None and cursor.next_at <= old.last_at:
        cursors.arm(cursor, trigger, old.last_at)
    if old and former:
        inherit_files(cursor, trigger, old, former)
    return cursor


def retire(cursor: Cursor, heir: tuple[Cursor, Trigger] | None, now: Instant) -> None:
    """It makes no later firing. An edit, unlike a removal, lets one that is waiting out its jitter be made."""
    if cursor.error:
        return
    if heir and heir[1].schedule.enabled and cursor.next_at is not None and cursor.due_at is not None:
        now += cursor.due_at - cursor.next_at
    cursors.pause(cursor, Pause.RETIRED, now)


def stop_retired(cursor: Cursor, now: Instant) -> None:
    """A pause or a deletion takes that last firing too."""
    cursor.gaps = tuple(Gap(min(gap.start, now), None) if gap.end is None else gap for gap in cursor.gaps)
