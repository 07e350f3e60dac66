"""Tells each `distinct` trigger of the triggers that are written above it."""

from collections import defaultdict
from dataclasses import replace
from hashlib import blake2b

from jobnet.definitions.compiled import Trigger


def with_those_above(triggers: dict[str, Trigger]) -> dict[str, Trigger]:
    """Their timing becomes part of its own, so that an edit of one of them sets its cursor afresh."""
    if not any(each.schedule.is_distinct for each in triggers.values()):
        return triggers
    found, by_plan = dict(triggers), defaultdict[str, list[Trigger]](list)
    for key, trigger in triggers.items():
        above = by_plan[key.rpartition("/")[0]]
        if trigger.schedule.is_distinct and above:
            timing = blake2b(" ".join(each.timing for each in (*above, trigger)).encode(), digest_size=8).hexdigest()
            schedule = trigger.schedule.below({each.name: each.schedule for each in above})
            found[key] = replace(trigger, timing=timing, schedule=schedule)
        # The times of an `every` depend on its runs.
        if trigger.on_the_clock and trigger.kind != "every":
            above.append(trigger)
    return found
