"""The state of the cluster."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.operation import operation


@dataclass
class Status:
    healthy: bool
    problem: str | None
    leader: str | None
    leader_seen_at: datetime | None
    nodes: dict[str, int]
    runs: dict[str, int]
    """The tenant's live runs, by state."""
    broken_triggers: list[str]
    unsent_alerts: int
    set_aside: list[str]
    """The records that made a pass fail in the last seven days, newest first."""
    notes: list[str]
    """How many of the tenant's runs are in doubt, and why a node gives it no work."""
    standing_still: bool = False
    """The database has gone back or is a copy, and nothing starts until `recover`."""


@operation("GET", "status", "viewer")
def status() -> Status:
    """Healthy means that a leader is making progress and Redis answers."""
