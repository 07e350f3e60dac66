"""Checks the keys that choose a trigger's days and times against each other. None stands for a reported mistake."""

from jobnet.definitions.problems import Place
from jobnet.definitions.schedules import counted_days, expression_of
from jobnet.definitions.scope import Keys
from jobnet.errors import BadInput
from jobnet.timing.cycles import Cycle, InCycle
from jobnet.timing.daily import Times
from jobnet.timing.instants import bare_date


def check_days(kind: str, keys: Keys, written: Keys, place: Place) -> None:
    """Also takes from `keys` the defaults that the trigger has no use for."""

    def refuse(key: str, cause: str) -> None:
        if keys.pop(key, None) is not None and key in written:
            place.report(cause, key)

    has_calendar = "calendar" in keys or kind in ("business_day", "nth_business_day")
    for key in () if has_calendar else ("if_closed", "shift"):
        refuse(key, f"{key} needs a calendar")
    if keys.get("if_closed", "skip") in ("skip", "run"):
        refuse("if_closed_within", "if_closed_within needs if_closed: previous or next")
    if keys.get("shift", 0) == 0:
        refuse("shift_within", "shift_within needs a shift")
    if None in keys.values() or None in keys.get("datetime", {}).values():
        return
    cycle = Cycle.parse(keys["cycle"]) if "cycle" in keys else None
    if cycle and cycle.needs_calendar and not has_calendar:
        place.report(f"a cycle of {cycle.unit}s needs a calendar", "cycle")
    if len(counted := counted_days(keys)) > 1:
        place.report("it counts both open and closed days, so it would never fire", "cycle")
    elif "closed" in counted and keys.get("if_closed") == "skip":
        refuse("if_closed", "it counts closed days, so with if_closed: skip it would never fire")
    if kind == "at" and "time" in keys and not all(map(bare_date, keys[kind])):
        place.report("with time, at takes dates alone", "time")
    if kind not in ("cron", "quartz", "datetime"):
        return
    try:
        check_has_a_day(keys)
    except BadInput as error:
        place.report(error, kind)
        return
    if "time" in keys and kind == "datetime" and keys[kind].keys() & {"hours", "minutes"}:
        place.report("with time, datetime takes no hours or minutes", "time")
    elif "time" in keys and kind != "datetime" and expression_of(keys).times != Times((0,)):
        place.report(f"with time, {kind} gives only the days, so write 0 for its minute and hour", "time")


def check_has_a_day(keys: Keys) -> None:
    """Refuses a `cron`, `quartz` or `datetime` trigger that has no day under any calendar."""
    pattern, cycle = expression_of(keys).pattern, "cycle" in keys and Cycle.parse(keys["cycle"])
    if cycle and not cycle.needs_calendar and InCycle(pattern, cycle).first_from(cycle.first) is None:
        raise BadInput(f"none of its days is in a cycle of {cycle}, so it would never fire")
