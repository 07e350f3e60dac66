"""Pausing a trigger, a jobnet or a tenant."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.names import hint
from jobnet.errors import NotFound

if TYPE_CHECKING:
    from jobnet.client.context import Context


@operation("POST", "jobnets/{jobnet}/pause", "operator")
def pause(context: Context, jobnet: Name, *, trigger: Name | None = None, comment: Words | None = None) -> None:
    """Its triggers, or one of them, make no firings. Its waiting runs and submissions go on."""
    _set_paused(context, True, jobnet, trigger, comment)


@operation("POST", "jobnets/{jobnet}/resume", "operator")
def resume(context: Context, jobnet: Name, *, trigger: Name | None = None, comment: Words | None = None) -> None:
    """Undo `pause`. Nothing fires for the past."""
    _set_paused(context, False, jobnet, trigger, comment)


@operation("POST", "pause", "cluster")
def tenant_pause(context: Context, *, comment: Words | None = None) -> None:
    """As `pause`, for every jobnet of this client's tenant."""
    _set_paused(context, True, None, None, comment)


@operation("POST", "resume", "cluster")
def tenant_resume(context: Context, *, comment: Words | None = None) -> None:
    """Undo `tenant_pause`. Jobnets that were paused one by one stay so."""
    _set_paused(context, False, None, None, comment)


def _set_paused(context: Context, paused: bool, jobnet: str | None, trigger: str | None, comment: str | None) -> None:
    action, keys, tenant = "pause" if paused else "resume", None, context.tenant
    with context.database.write() as connection:
        if store.tenants.lock(connection, tenant) is None and jobnet is None:
            raise NotFound(f"There is no tenant {tenant}.")
        triggers = context.head(connection, jobnet).definition.triggers if jobnet else {}
        if trigger and not (keys := [key for key, each in triggers.items() if each.name == trigger]):
            raise NotFound(f"{jobnet} has no trigger {trigger}{hint(trigger, triggers)}.")
        now = context.database.hold_leader(connection)
        store.pausing.set_paused(connection, context.catalog, now, paused, tenant, jobnet, keys)
        recorded = action if jobnet else f"tenant {action}"
        context.record(connection, recorded, jobnet or tenant, comment, now, trigger=trigger)
    context.backend.wake("commands")
