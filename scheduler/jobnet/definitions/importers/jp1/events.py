"""Turns what JP1's event jobs await, and the wait conditions of any unit, into jobnet's events."""

import re
from typing import Any

from jobnet.definitions.importers.jp1.catalog import JOBNETS, Catalog, kind_of, lineage, root_of
from jobnet.definitions.importers.jp1.commands import WINDOWS, WINDOWS_JOB, path_of
from jobnet.definitions.importers.jp1.reading import NoEquivalent, Reading
from jobnet.definitions.importers.jp1.shell import MACRO, Macros
from jobnet.timing.hints import quoted

Event = dict[str, Any]


def signal_of(reading: Reading, key: str) -> str:
    """Returns the name of the signal that stands for the event id under this key."""
    found = re.fullmatch(r"([0-9A-Fa-f]{1,8})(?::([0-9A-Fa-f]{1,8}))?", reading.text(key))
    if not found:
        raise NoEquivalent(key, "only an event with an id can become a signal")
    extension = int(found[2] or "0", 16)
    return f"jp1-{int(found[1], 16):08X}" + (f"-{extension:08X}" if extension else "")


def agent_of(reading: Reading, catalog: Catalog, key: str = "ex") -> dict[str, str]:
    """Returns the key `agent` if the unit names one."""
    if MACRO.search(name := reading.text(key)):
        reading.lose(key, "an agent cannot depend on a macro variable")
    elif name:
        if catalog.agents[name] != name:
            reading.lose(key, f"the agent {quoted(name)} is now called {catalog.agents[name]}", changes_runs=False)
        return {"agent": catalog.agents[name]}
    return {}


def minutes_of_timer(reading: Reading) -> int:
    reading.skip(["ex"])
    return reading.number("tmitv", 1, 1440) or 10


def event_of(reading: Reading, catalog: Catalog, macros: Macros, *, starts_run: bool) -> Event:
    """Returns what a file watch or an event receiver awaits, for a trigger or for a job."""
    if kind_of(reading.unit) == "evwj":
        # A signal reaches its tenant, wherever it was sent.
        reading.skip(["ex"])
        return {"signal": signal_of(reading, "evwid"), **({} if starts_run else {"match": []})}
    path, changes = path_of(reading, "flwf"), set((reading.text("flwc") or "c").split(":"))
    if re.match(WINDOWS, path):
        raise NoEquivalent("flwf", WINDOWS_JOB)
    if not path.strip() or MACRO.search(path):
        raise NoEquivalent("flwf", "a watch needs a path with no macro variable")
    if not changes & set("csm"):
        raise NoEquivalent("flwc", "only a file that arrives or changes can be awaited")
    if "c" not in changes or changes - set("csm"):
        reading.lose("flwc", "a file counts whenever it is created or changed, and never when it is deleted")
    reading.number("flwi", 1, 600)
    if not all(map(macros.passes, reading.all("jpoif"))):
        reading.lose("jpoif", "only the file's name is passed on, and only if the root jobnet has one file watch")
    # In JP1 only `*` is a wildcard, and it stays within a folder.
    event: Event = {"file": re.sub(r"[?\[{]", r"[\g<0>]", re.sub(r"\*+", "*", path))} | agent_of(reading, catalog)
    if inherited := next(filter(None, (each.value("ex") for each in lineage(reading.unit))), None):
        event.setdefault("agent", catalog.agents[inherited])
    if (existing := reading.word("flco", "n", "y") == "y") == starts_run:
        event["existing"] = existing
    return event


def waits_of(reading: Reading, catalog: Catalog) -> list[Event]:
    """Returns the `wait_for` of each job that must end before the unit may start."""
    is_any, if_due = reading.word("mm", "and", "or") == "or", reading.word("nmg", "n", "y") == "y"
    found = [event for name in dict.fromkeys(reading.all("eun")) if (event := _wait(reading, catalog, name, if_due))]
    return [{"any": found}] if is_any and len(found) > 1 else found


def _wait(reading: Reading, catalog: Catalog, name: str, if_due: bool) -> Event | None:
    parent = reading.unit.parent
    unit = catalog.by_path.get(name if name.startswith("/") else f"{parent.path if parent else ''}/{name}")
    root = unit and root_of(unit)
    trail = [each for each in lineage(unit) if each in catalog.job_names] if unit else []
    if not unit or not root or kind_of(root) not in JOBNETS or (unit is not root and unit not in trail):
        reading.lose("eun", f"the input has no job or jobnet {quoted(name)}; export from the outermost group")
        return None
    if root is root_of(reading.unit) or kind_of(unit) == "rc":
        reading.lose("eun", f"{quoted(name)} is not a job that another root jobnet runs")
        return None
    event: Event = {"jobnet": catalog.names[root]}
    if catalog.may_be_passed.intersection(trail):
        reading.lose("eun", f"{quoted(name)} is on a branch, and the wait fails in a run that does not take it")
    if trail:
        event["job"] = "/".join(catalog.job_names[each] for each in reversed(trail))
    if if_due and root in catalog.may_watch:
        reading.lose("nmg", f"{root.path} has a start condition, so nothing says on which days it is due")
    elif if_due:
        event["if_due"] = True
    return event
