"""Hands out a unit's parameters, and afterwards names each one that nobody asked for."""

import re
from collections.abc import Iterable

from jobnet.definitions.importers.jp1.units import Loss, Unit
from jobnet.timing.hints import listed, quoted

HIGHEST_NUMBER = 2**32 - 1

_LAYOUT = ("el", "sz")
_SAYS_NOTHING = {
    "ab": "exec",
    "cd": "no",
    "de": "y",
    "ega": "none",
    "etn": "n",
    "eu": "ent",
    "ha": "n",
    "mp": "n",
    "ms": "sch",
    "ncex": "n",
    "ncl": "n",
    "ncs": "n",
    "pr": "1",
    "rg": "1",
    "uem": "n",
    "wc": "no",
    "wt": "no",
}
"""With these values, a parameter asks for what jobnet does anyway."""
_OWN_USER = "a job's own OS user has no equivalent; it runs as its worker's user"
_CHANGES_NO_RUN = {
    "un": _OWN_USER,
    "eu": _OWN_USER,
    **dict.fromkeys(("pr", "ni"), "a process's priority has no equivalent"),
    **dict.fromkeys(("fd", "sy", "ey"), "only a whole run can be late"),
    **dict.fromkeys(("evsms", "evssv"), "a signal has no message or severity"),
    "rg": "runs are kept by age, with keep, and not by count",
    "req": "a job has no second name",
}


class NoEquivalent(Exception):
    """A job cannot be carried at all, because of one parameter."""

    def __init__(self, key: str, why: str) -> None:
        super().__init__(why)
        self.key, self.why = key, why


class Reading:
    """The parameters of one unit. What cannot be carried is added to `losses`."""

    def __init__(self, unit: Unit, losses: list[Loss]) -> None:
        self.unit, self.losses = unit, losses
        self._unread = dict.fromkeys(key for key in unit.params if key not in _LAYOUT)
        self.kind = self.text("ty")

    def all(self, key: str) -> list[str]:
        self._unread.pop(key, None)
        return self.unit.params.get(key, [])

    def text(self, key: str) -> str:
        """Returns a parameter that may have only one value, or empty text."""
        values = self.all(key)
        if len(values) > 1 and len(set(values)) > 1:
            self.lose(key, "it is given more than once, and the last is taken", changes_runs=key != "cm")
        return values[-1] if values else ""

    def word(self, key: str, default: str, *others: str) -> str:
        if (value := self.text(key) or default) in (default, *others):
            return value
        self.lose(key, f"expected {listed((default, *others), 'or')}, found {quoted(value)}")
        return default

    def number(self, key: str, lowest: int = 0, highest: int = HIGHEST_NUMBER) -> int | None:
        if re.fullmatch(r"[0-9]{1,10}", value := self.text(key)) and lowest <= int(value) <= highest:
            return int(value)
        if key in self.unit.params:
            self.lose(key, f"expected a number from {lowest} to {highest}, found {quoted(value)}")
        return None

    def by_rule(self, key: str) -> dict[int, str]:
        """Returns the values of a schedule rule's parameter by the rule's number."""
        found: dict[int, str] = {}
        for number, value in map(_numbered, self.all(key)):
            if found.setdefault(number, value) != value:
                self.lose(key, f"rule {number} has it more than once, and the first is taken")
        return found

    def skip(self, keys: Iterable[str]) -> None:
        """Takes parameters that are seen to elsewhere, or have no effect."""
        for key in keys:
            self._unread.pop(key, None)

    def lose(self, key: str, why: str, *, changes_runs: bool = True) -> None:
        self._unread.pop(key, None)
        self.losses.append(Loss(self.unit, key, why, changes_runs))

    def lose_whole(self, key: str, why: str) -> None:
        """Names the parameter that keeps the unit from being carried, and the others that go with it."""
        others = [each for each in self.unit.params if each not in (key, "ty", "cm", *_LAYOUT)]
        self.lose(key, why + (f" (it also has {listed(others)})" if others else ""))
        self._unread.clear()

    def finish(self) -> None:
        """Names all that is left of the unit."""
        unit, parent = self.unit, self.unit.parent
        for key in list(self._unread):
            if any(_numbered(value)[1] != _SAYS_NOTHING.get(key) for value in unit.params[key]):
                why = _CHANGES_NO_RUN.get(key, f"{quoted(unit.params[key][-1])} has no equivalent here")
                self.lose(key, why, changes_runs=key not in _CHANGES_NO_RUN)
        if re.fullmatch(r"[4-7][0-7]{3}", unit.mode):
            self.lose("unit", f"by its mode, jobs run as their owner; {_OWN_USER}", changes_runs=False)
        access = (unit.mode, unit.resource_group)
        if any(access) and not (parent and access == (parent.mode, parent.resource_group)):
            self.lose("unit", "its mode and resource group are not carried; use grants", changes_runs=False)
        drawn = {value.partition(",")[0].strip() for value in unit.params.get("el", ())}
        for name in sorted(drawn - {child.name for child in unit.children}):
            self.lose("el", f"the unit {quoted(name)} is not in the file", changes_runs=self.kind != "g")


def rule_values(unit: Unit, key: str) -> dict[int, str]:
    """Returns by rule number the values of a parameter that something else checks."""
    return dict(map(_numbered, unit.params.get(key, ())))


def _numbered(value: str) -> tuple[int, str]:
    found = re.match(r"([0-9]{1,3})\s*,\s*", value)
    return (int(found[1]), value[found.end() :]) if found else (1, value)
