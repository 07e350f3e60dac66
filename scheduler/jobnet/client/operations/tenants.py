"""Tenants' shares."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from jobnet.client.arguments import Words
from jobnet.client.operation import operation
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.rates import Limit


@dataclass
class TenantShare:
    name: str
    weight: float
    max_runs: int | None
    paused: bool
    resources: dict[str, Limit]
    pauses: list[Pause]
    """The tenant's own pauses that are in force or to come."""


@operation("GET", "tenants", "viewer")
def tenants() -> list[TenantShare]:
    """A tenant's token sees only its own."""


@operation("PATCH", "settings", "cluster")
def tenant_set(
    *,
    weight: Annotated[float, Field(ge=0.001, le=1_000_000)] | None = None,
    max_runs: Annotated[int, Field(ge=0, le=1_000_000_000)] | None = None,
    no_max_runs: bool = False,
    comment: Words | None = None,
) -> None:
    """Set this client's tenant's share of scarce slots, and the most runs that it may have hosted at once."""
