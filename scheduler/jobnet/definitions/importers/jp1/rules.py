"""Turns the schedule rules of JP1's jobnets into triggers and the calendars that they name."""

from __future__ import annotations

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from jobnet.definitions.importers.jp1.units import Loss, Unit

KEYS = frozenset({"sd", "st", "cy", "sh", "shd", "cftd", "ed", "ejn", "jc", "op", "cl", "sdd", "md", "stt"})
"""The parameters that a `RuleReader` takes care of, on jobnets and on groups."""


class Rules(NamedTuple):
    """When one jobnet is scheduled, in jobnet's terms."""

    triggers: dict[int, list[dict[str, Any]]]
    """By rule number, the keys of each trigger that the rule becomes. Each names its calendar."""
    calendars: dict[str, dict[str, Any]]
    """By name, the calendars that the triggers name. One name has the same keys for every jobnet of an import."""
    day_starts: str | None
    """The jobnet's `day_starts`, or None where its business day starts at midnight."""
    losses: list[Loss]
    """What could not be carried. A group's loss is given again for each jobnet that depends on it."""


class RuleReader:
    """Reads the rules of the jobnets of one import. `name_of` gives a group's name in jobnet."""

    def __init__(self, roots: list[Unit], registered: date, name_of: Callable[[Unit], str]) -> None:
        self._roots, self._registered, self._name_of = roots, registered, name_of

    def of(self, jobnet: Unit) -> Rules:
        """Returns the rules that a root or nested jobnet has of its own, whatever its `de` says."""
        return Rules({}, {}, None, [Loss(jobnet, key, "is not read yet", True) for key in jobnet.params if key in KEYS])
