"""Tenants' shares."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from jobnet import store
from jobnet.client import pause_views
from jobnet.client.arguments import Words
from jobnet.client.operation import operation
from jobnet.client.pause_views import Pause

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class TenantShare:
    name: str
    weight: float
    max_runs: int | None
    paused: bool
    resources: dict[str, int | str]
    pauses: list[Pause]
    """Its own that are in force or to come."""


@operation("GET", "tenants", "viewer")
def tenants(context: Context) -> list[TenantShare]:
    """A tenant's token sees only its own."""
    with context.database.read() as connection:
        now, shares = context.database.now(connection), []
        windows = store.overrides.windows(connection, context.only_tenant, [], now)
        for each in store.tenants.by_name(connection, context.only_tenant):
            own = [window for window in windows if window.tenant == each.name]
            pauses = pause_views.of_tenant(context.of_tenant(each.name), connection, each.paused, own, now)
            paused = any(pause.in_force for pause in pauses)
            shares.append(TenantShare(each.name, each.weight, each.max_runs, paused, each.resources, pauses))
        return shares


@operation("PATCH", "settings", "cluster")
def tenant_set(
    context: Context,
    *,
    weight: Annotated[float, Field(ge=0.001, le=1_000_000)] | None = None,
    max_runs: Annotated[int, Field(ge=0, le=1_000_000_000)] | None = None,
    no_max_runs: bool = False,
    comment: Words | None = None,
) -> None:
    """Set this client's tenant's share of scarce slots, and the most runs that it may have hosted at once."""
    with context.database.write() as connection:
        was = store.tenants.create_and_lock(connection, context.tenant)
        quota = None if no_max_runs else was.max_runs if max_runs is None else max_runs
        store.tenants.set_share(connection, context.tenant, weight or was.weight, quota)
        now = context.database.hold_leader(connection)
        given = {"weight": weight, "max_runs": max_runs, "no_max_runs": no_max_runs}
        context.record(connection, "tenant set", context.tenant, comment, now, **given)
    context.backend.wake("commands")
