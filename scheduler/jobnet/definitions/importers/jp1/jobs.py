"""Turns one of JP1's jobs into the keys that say what it does, apart from its place in the flow."""

from typing import Any

from jobnet.definitions.importers.jp1.catalog import Catalog, kind_of
from jobnet.definitions.importers.jp1.commands import WINDOWS_JOB, command_job
from jobnet.definitions.importers.jp1.events import agent_of, event_of, minutes_of_timer, signal_of
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.shell import Macros
from jobnet.timing.hints import quoted

Keys = dict[str, Any]

NOTHING: Keys = {"run": "true", "queueless": True}
"""A job that only gives the flow its shape."""
_AGENT_KEYS = {"j": "ex", "qj": "qu", "fxj": "da"}


def work_of(reading: Reading, catalog: Catalog, macros: Macros, *, is_judged: bool) -> Keys:
    """Returns the keys of a job that runs a command or sends an event. Raises NoEquivalent for any other type."""
    kind = kind_of(reading.unit)
    if kind in _AGENT_KEYS:
        keys = command_job(reading, macros, is_judged=is_judged) | agent_of(reading, catalog, _AGENT_KEYS[kind])
    elif kind == "evsj":
        reading.skip(["ex", "pfm"])
        keys = {"run": ["jobnet", "signal", signal_of(reading, "evsid")], "api": True}
    else:
        raise NoEquivalent("ty", WINDOWS_JOB if kind == "pj" else f"the type {quoted(reading.kind)} has no equivalent")
    minutes = reading.number("etm", 1, 1440)
    return keys | ({"timeout": f"{minutes}m"} if minutes else {})


def first_event(readings: list[Reading], catalog: Catalog, macros: Macros) -> tuple[Keys, Reading | None]:
    """Returns the keys of a job that awaits the first of these event jobs.

    If the flow goes on when its time is up, the event job whose time that is comes with them.
    """
    events, limits = [], []
    for reading in readings:
        if kind_of(reading.unit) == "tmwj":
            limits.append((minutes_of_timer(reading), "nr", reading))
        elif (event := event_of(reading, catalog, macros, starts_run=False)) not in events:
            events.append(event)
        ending = reading.word("ets", "kl", "an", "nr", "wr")
        if minutes := reading.number("etm", 1, 1440):
            limits.append((minutes, ending, reading))
    keys: Keys = {"wait_for": {"any": events} if len(events) > 1 else events[0]} if events else {}
    if not limits:
        return keys, None
    minutes, ending, reading = min(limits, key=lambda limit: limit[0])
    if not events:
        if ending != "nr":
            raise NoEquivalent("etm", "a timer that ends by its time limit has no equivalent")
        return NOTHING | {"delay": f"{minutes}m"}, None
    if ending == "nr":
        key = "ets" if "ets" in reading.unit.params else "tmitv"
        reading.lose(key, "when its time is up the flow goes on, but the run ends as a warning", changes_runs=False)
    return keys | {"timeout": f"{minutes}m"}, reading if ending in ("nr", "wr") else None


def stand_in(reading: Reading, fault: NoEquivalent) -> Keys:
    """Names a job that cannot be carried, and returns one that fails in its place and tells what the job was."""
    reading.lose_whole(fault.key, f"{fault.why}, so the job fails until you replace it")
    written = (f"{key}={value}" for key, values in reading.unit.params.items() if key != "cm" for value in values)
    return {"run": "echo This job was not imported from JP1. >&2; exit 1", "description": "\n".join(written)}
