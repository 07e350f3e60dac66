"""What becomes of overrides when their schedule, trigger or jobnet is removed."""

from collections.abc import Iterable
from datetime import date
from functools import cache

from jobnet.engine.records import Override
from jobnet.planning.override_edits import Version
from jobnet.timing.instants import Instant


def trigger_of(override: Override) -> str | None:
    """Returns the name of the one trigger whose firings it changes, if there is just one."""
    return override.firings[-1].trigger if override.firings else override.trigger


def end_overrides(overrides: Iterable[Override], last: Version, now: Instant) -> tuple[list[Override], list[Override]]:
    """Returns those to keep and those to delete. `last` is what is removed, as it was.

    One that bears on a time before now is kept, both to explain it and since a scheduler may have yet to come to it.
    """
    firings_on, today = cache(last.firings), last.definition.business_date(now)

    def has_begun(override: Override) -> bool:
        day = date.fromisoformat(override.business_date)
        firings = override.firings or [each for each in firings_on(day) if override.selects(each.trigger, each.at)]
        return override.made or (any(each.at < now for each in firings) if firings else day <= today)

    kept: list[Override] = []
    gone: list[Override] = []
    for each in (each for each in overrides if each.until is None):
        (kept if has_begun(each) else gone).append(each)
        each.until = now
        if each.firings or (each.due_at or now) > now:
            each.due_at = None
    return kept, gone
