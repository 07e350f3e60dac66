"""Run-time schedules: triggers that programs add to a stored jobnet, and that `apply` leaves alone."""

from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.jobnets import summarise
from jobnet.client.implementations.moved_firings import MovedFirings
from jobnet.client.implementations.projections import project
from jobnet.client.implementations.scheduling import checked_keys, replace_schedule, with_fired
from jobnet.client.operations.schedules import Schedule
from jobnet.definitions.named_calendars import map_calendars
from jobnet.engine.records import Cursor
from jobnet.engine.submissions import declared_params, require_declared
from jobnet.errors import NotFound, Refused


def schedule_set(context: Context, jobnet: str, name: str, keys: dict[str, Any], *, comment: str | None) -> Schedule:
    tenant = context.tenant
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        head = context.head(connection, jobnet)
        if any(name in (each.name, each.was) for each in head.definition.triggers.values()):
            raise Refused(f"The definition of {jobnet} has a trigger {name}. Give the schedule another name.")
        checked = checked_keys(context, connection, jobnet, head.definition, name, keys)
        require_declared(jobnet, checked.get("params", ()), declared_params(head.definition, head.now))
        now = context.hold_leader(connection, jobnet)
        old = store.cursors.named(connection, tenant, jobnet, name)
        moved = MovedFirings(context, connection, now)
        checked = with_fired(moved, head.definition, old, checked)
        cursor = replace_schedule(context, connection, jobnet, head, name, checked, old, now)
        moved.store(now)
        if cursor.error:
            raise Refused(f"Schedule {name} would not fire: {cursor.error}")
        [view] = _views(context, connection, [cursor], now)
        context.record(connection, "schedule set", jobnet, comment, now, trigger=name, keys=view.keys)
    context.backend.wake("commands")
    return view


def unschedule(context: Context, jobnet: str, name: str, *, comment: str | None) -> None:
    tenant = context.tenant
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        if any(each.name == name for each in context.head(connection, jobnet).definition.triggers.values()):
            raise Refused(f"Trigger {name} is in the definition of {jobnet}, so only `apply` removes it.")
        now = context.hold_leader(connection, jobnet)
        cursors = store.schedules.named(connection, tenant, jobnet, [name])
        if all(each.retired for each in cursors):
            raise NotFound(f"{jobnet} has no schedule {name}.")
        store.schedules.remove(connection, cursors, now)
        context.record(connection, "schedule delete", jobnet, comment, now, trigger=name)
    context.backend.wake("commands")


def schedules(context: Context, jobnet: str, *, after: str | None, limit: int) -> list[Schedule]:
    with context.database.read() as connection:
        now = context.head(connection, jobnet).now

        def read(last: Cursor | None, count: int) -> list[Cursor]:
            return store.schedules.page(connection, context.tenant, jobnet, count, last.key if last else after)

        steps = context.page.steps(read, limit)
        return context.page.fill(view for some in steps for view in _views(context, connection, some, now))


def _views(context: Context, connection: store.Connection, cursors: list[Cursor], now: int) -> list[Schedule]:
    projections = {each.cursor.id: each for each in project(context, connection, cursors, now)}
    views = []
    for cursor in cursors:
        about, stored = summarise(cursor, projections.get(cursor.id)), store.schedules.keys_of(cursor)
        keys = map_calendars({"triggers": {"": stored}}, lambda each: each.get("name", each))["triggers"][""]
        keys.pop("fired", None)
        params = keys.get("params", {})
        views.append(
            Schedule(
                cursor.jobnet, cursor.key, about.description, about.next_at, about.paused, about.error, params, keys
            )
        )
    return views
