"""Tenants' shares."""

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations import pause_views
from jobnet.client.operations.tenants import TenantShare


def tenants(context: Context) -> list[TenantShare]:
    with context.database.read() as connection:
        now, shares = context.database.now(connection), []
        windows = store.overrides.windows(connection, context.only_tenant, [], now)
        for each in store.tenants.by_name(connection, context.only_tenant):
            own = [window for window in windows if window.tenant == each.name]
            pauses = pause_views.of_tenant(context.of_tenant(each.name), connection, each.paused, own, now)
            paused = any(pause.in_force for pause in pauses)
            shares.append(TenantShare(each.name, each.weight, each.max_runs, paused, each.resources, pauses))
        return shares


def tenant_set(
    context: Context, *, weight: float | None, max_runs: int | None, no_max_runs: bool, comment: str | None
) -> None:
    with context.database.write() as connection:
        was = store.tenants.create_and_lock(connection, context.tenant)
        quota = None if no_max_runs else was.max_runs if max_runs is None else max_runs
        store.tenants.set_share(connection, context.tenant, weight or was.weight, quota)
        now = context.hold_leader(connection, None)
        given = {"weight": weight, "max_runs": max_runs, "no_max_runs": no_max_runs}
        context.record(connection, "tenant set", context.tenant, comment, now, **given)
    context.backend.wake("commands")
