"""The spec of an item's job that differs from its template only in its place.

A run may have 100,000 such items open, and a copy of the template for each would be five times as large.
"""

from dataclasses import dataclass, fields
from operator import attrgetter
from typing import cast

from jobnet.definitions.compiled import Job


@dataclass(frozen=True, slots=True)
class _Placed:
    template: Job
    name: str
    rank: int
    parent: str


for _field in fields(Job):
    if not hasattr(_Placed, _field.name):
        setattr(_Placed, _field.name, property(attrgetter(f"template.{_field.name}")))


def placed(template: Job, name: str, rank: int, parent: str) -> Job:
    """It has every field of a `Job`, but is only for reading: `replace` does not take it."""
    return cast(Job, _Placed(template, name, rank, parent))
