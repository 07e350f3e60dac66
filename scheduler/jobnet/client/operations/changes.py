"""What an `apply` answers."""

from dataclasses import dataclass, field
from datetime import date, datetime

from jobnet.definitions.differences import Difference


@dataclass
class Firing:
    trigger: str
    at: datetime
    business_date: date


@dataclass
class Move(Firing):
    moved_to: datetime | None
    """None if the edit drops it."""
    already_fired: bool
    """It was made before the edit, so its business date fires a second time."""


@dataclass
class Change:
    tenant: str
    jobnet: str
    change: str
    """`created`, `updated`, `renamed`, `unchanged` or `deleted`."""
    version: int
    next_at: datetime | None
    broken: list[str]
    """Its triggers that cannot fire, such as one whose calendar has run out of years."""
    notes: list[str] = field(default_factory=list)
    """Sentences on what a person should know, such as a firing that a calendar has moved, or what `force` loses."""
    tonight: list[Move] = field(default_factory=list)
    """The firings of today's business date, or of the next 24 hours, that the edit drops or moves."""
    keys: list[Difference] = field(default_factory=list)
    """The keys that the edit changes. Only a dry run fills this field and those below it."""
    appearing: list[Firing] = field(default_factory=list)
    """The firings of the next seven days that the edit adds, as `going` has those that it takes away."""
    going: list[Firing] = field(default_factory=list)
    more_firings: bool = False
    """Whether `appearing` and `going` were cut short."""
