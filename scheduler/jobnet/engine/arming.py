"""A trigger's place in time: how it is set, paused, resumed and retired.

Pausing and retiring leave a *gap* in the record instead of moving its place, so firings that were due before the
command, and that no scheduler has looked at yet, still get their runs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntFlag
from hashlib import blake2b

from jobnet.definitions.compiled import Condition, Trigger
from jobnet.engine.facts import FactsUnavailable
from jobnet.engine.records import JobnetKey, TriggerState
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import Duration, Instant


class Pause(IntFlag):
    TRIGGER = 1
    JOBNET = 2
    TENANT = 4
    RETIRED = 8


def jitter_of(place: TriggerState, trigger: Trigger) -> Duration:
    if not trigger.jitter:
        return 0
    digest = blake2b(f"{place.tenant}/{place.jobnet}/{place.key}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) % (trigger.jitter // 1000 + 1) * 1000


def topic_of(condition: Condition) -> str:
    if condition.kind == "file":
        return f"file:{condition.agent or ''}:{condition.subject}"
    return f"{condition.kind}:{condition.subject}"


def topics_of(jobnet: str, trigger: Trigger) -> list[str]:
    if trigger.kind == "since_success":
        return [f"ended:{jobnet}"]
    return [topic_of(condition) for condition in trigger.conditions]


def new_place(jobnet: JobnetKey, key: str, trigger: Trigger, version: int, now: Instant, pauses: int) -> TriggerState:
    place = TriggerState(0, *jobnet, key, trigger.timing, version, since=now, pauses=pauses)
    if pauses:
        place.memo["gaps"] = [[now, None]]
    else:
        arm(place, trigger, now - 1)
    return place


def arm(place: TriggerState, trigger: Trigger, after: Instant) -> None:
    """Move on to the first firing after `after`. A clock that steps back never brings one round again."""
    disarm(place)
    if trigger.count is not None and place.count >= trigger.count:
        return
    try:
        firing = trigger.schedule.next_after(after if place.last_at is None else max(after, place.last_at), place.since)
    except CalendarExhausted as error:
        place.error = str(error)
        return
    if firing:
        place.next_at = firing.at
        place.due_at = firing.at + jitter_of(place, trigger)
        place.business_date = firing.business_date.isoformat()


def disarm(place: TriggerState) -> None:
    place.next_at = place.due_at = place.business_date = None


def pause(place: TriggerState, cause: Pause, now: Instant) -> None:
    if not place.pauses:
        place.memo["gaps"] = [*place.memo.get("gaps", ()), [now, None]]
    place.pauses |= cause.value
    place.retired = bool(place.pauses & Pause.RETIRED)
    if place.due_at is not None and place.due_at >= now:
        disarm(place)


def resume(place: TriggerState, trigger: Trigger, cause: Pause, now: Instant) -> None:
    if not place.pauses & cause:
        return
    place.pauses &= ~cause.value
    if place.pauses:
        return
    *earlier, (paused_at, _) = place.memo["gaps"]
    place.memo["gaps"] = [*earlier, [paused_at, now]]
    if place.due_at is None and not place.memo.get("awaits_run"):
        place.error = None
        arm(place, trigger, now - 1)


def gap_at(place: TriggerState, instant: Instant) -> tuple[Instant, Instant | None] | None:
    for start, end in place.memo.get("gaps", ()):
        if start <= instant and (end is None or instant < end):
            return start, end
    return None


def forget_gaps(place: TriggerState, before: Instant) -> None:
    gaps = [gap for gap in place.memo.pop("gaps", ()) if gap[1] is None or gap[1] > before]
    if gaps:
        place.memo["gaps"] = gaps


@contextmanager
def set_aside_on_error(place: TriggerState) -> Iterator[None]:
    """A trigger that raises keeps its error and stops, and the others go on."""
    try:
        yield
    except FactsUnavailable:
        raise
    except Exception as error:
        disarm(place)
        place.error = str(error) if isinstance(error, ValueError) else f"its stored record is broken: {error!r}"
