"""The fire times of one trigger, without a jobnet around it."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from jobnet.definitions.loading import load_documents
from jobnet.definitions.normalize import normalize_trigger
from jobnet.definitions.problems import Problems
from jobnet.definitions.schedules import schedule_of
from jobnet.definitions.scope import Scope
from jobnet.definitions.trigger_keys import TRIGGER
from jobnet.errors import BadInput
from jobnet.timing.instants import to_datetime, to_instant


def next_fire_times(trigger: Mapping[str, Any], after: datetime, count: int = 1) -> list[datetime]:
    """The first `count` fire times later than `after`, in the trigger's zone; fewer if it ends. Reads no clock.

    The grid of an `every` without `begins` starts at `after`, and its `count` limits the times that are returned.
    `since_success` gives the times at which it is looked at. `jitter` delays the start of a run, not these times.
    """
    if not isinstance(trigger, Mapping):
        raise BadInput('the trigger must be a mapping, such as {"cron": "0 2 * * *"}')
    if not isinstance(after, datetime):
        raise BadInput(f"after must be an aware datetime, not {type(after).__name__}")
    if count < 0:
        raise BadInput("count cannot be negative")
    origin = instant = to_instant(after)
    keys = _normalized(trigger)
    schedule, _ = schedule_of(keys, "UTC")
    times: list[datetime] = []
    while len(times) < min(count, keys.get("count", count)) and (firing := schedule.next_after(instant, origin)):
        instant = firing.at
        times.append(to_datetime(instant, schedule.zone))
    return times


def _normalized(trigger: Mapping[str, Any]) -> dict[str, Any]:
    problems = Problems()
    keys: dict[str, Any] = {}
    for document in load_documents({"trigger": trigger}, problems):
        written = TRIGGER.read(document.tree["trigger"], document.place, ("trigger",))
        keys = normalize_trigger(written, "UTC", Scope(Path()), document.place.at("trigger"))
    problems.raise_any()
    return keys
