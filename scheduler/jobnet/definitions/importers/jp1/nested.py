"""Turns a nested jobnet's own schedule rules into the days and the time of the job that includes it."""

from jobnet.definitions.importers.jp1.catalog import lineage
from jobnet.definitions.importers.jp1.jobs import Keys
from jobnet.definitions.importers.jp1.reading import Reading, rule_values
from jobnet.definitions.importers.jp1.rules import Rules
from jobnet.definitions.importers.jp1.times import rule_numbers, start_minutes
from jobnet.definitions.importers.jp1.units import Unit

_NEVER = {"only_on": {"at": "1900-01-01"}, "description": "It has no day to run on, so it is always bypassed."}


def has_own_rules(jobnet: Unit) -> bool:
    return jobnet.value("de") == "n" or (jobnet.value("de") != "y" and "sd" in jobnet.params)


def own_schedule(reading: Reading, rules: Rules, root: Unit, day_starts: str | None) -> Keys:
    """Returns `only_on` and `offset`. `day_starts` is that of the root jobnet."""
    unit, links = reading.unit, reading.by_rule("ln")
    reading.word("de", "y", "n")
    if not (numbers := rule_numbers(unit)):
        return _NEVER
    if "de" not in unit.params or "sd" not in unit.params:
        reading.lose("de", "own rules need both de=n and sd; check whether it should follow its parent instead")
    if rules.day_starts != day_starts:
        reading.lose("jc", "its business day must start when that of its root jobnet does")
    parent = next(each for each in lineage(unit) if each is root or (each is not unit and has_own_rules(each)))
    days: dict[int, list[Keys]] = {number: [] for number in rule_numbers(parent)}
    for number in sorted(numbers):
        link = links.get(number, str(number))
        if link.isdecimal() and len(link) <= 3 and int(link) in days:
            days[int(link)] += rules.triggers.get(number, [])
        elif days:
            reading.lose("ln", f"rule {number} is linked to no rule of {parent.path}, and is left out")
    only_on = list({repr(each): each for some in (days or rules.triggers).values() for each in some}.values())
    if any(len({repr(each) for each in some}) < len(only_on) for some in days.values()):
        reading.lose("ln", f"its rules now apply whichever rule of {parent.path} has fired")
    if not only_on:
        reading.lose("sd", "its rules give no day, so it is always bypassed")
        return _NEVER
    return {"only_on": only_on} | _offset(reading, root, day_starts)


def _offset(reading: Reading, root: Unit, day_starts: str | None) -> Keys:
    own, roots = (set(start_minutes(each, day_starts).values()) for each in (reading.unit, root))
    # A run that is submitted, or made by a start condition, may be due at any time.
    is_timed = bool(roots) and all(value == "no" for value in rule_values(root, "wt").values())
    is_relative = any(time.startswith("+") for time in rule_values(reading.unit, "st").values())
    if max(own) and is_relative and roots != {0}:
        reading.lose("st", "its time is taken to count from the base time, and not from its root jobnet's start")
    if max(own) <= (min(roots) if is_timed else 0):
        return {}
    if len(own) > 1 or len(roots) > 1 or not is_timed:
        reading.lose("st", "offset takes one span after the run's scheduled time, for all rules")
        return {}
    return {"offset": f"{max(own) - min(roots)}m"}
