"""JP1's units as their file has them, and what an import says of a parameter that it cannot carry."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(eq=False)
class Unit:
    name: str
    parent: Unit | None = None
    params: dict[str, list[str]] = field(default_factory=dict)
    """By key, each value in the order of the file. One that was quoted whole has lost its quotes and escapes."""
    children: list[Unit] = field(default_factory=list)
    mode: str = ""
    """The permission mode of its header."""
    resource_group: str = ""

    @property
    def path(self) -> str:
        return f"{self.parent.path if self.parent else ''}/{self.name}"

    def value(self, key: str) -> str | None:
        """Returns the last value of a parameter."""
        return self.params[key][-1] if key in self.params else None


class Loss(NamedTuple):
    """A parameter that has no equivalent."""

    unit: Unit
    key: str
    why: str
    changes_runs: bool
    """Whether its loss could change when or whether a job runs."""
