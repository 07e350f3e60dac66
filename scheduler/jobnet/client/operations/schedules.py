"""Run-time schedules: triggers that programs add to a stored jobnet, and that `apply` leaves alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from os import PathLike
from typing import TYPE_CHECKING, Any, Unpack

from jobnet import store
from jobnet.client.arguments import Limit, Name, Words
from jobnet.client.operation import on_client, operation
from jobnet.definitions.named_calendars import map_calendars
from jobnet.definitions.python.keys import Trigger
from jobnet.errors import NotFound, Refused

if TYPE_CHECKING:
    from jobnet.client.clients import Client
    from jobnet.client.context import Context
    from jobnet.engine.records import Cursor


@dataclass
class Schedule:
    jobnet: str
    name: str
    description: str
    next_at: datetime | None
    paused: bool
    error: str | None
    params: dict[str, Any]
    keys: dict[str, Any]
    """As `schedule` takes them."""


@on_client
def schedule(
    client: Client, jobnet: str, name: str, *, comment: str | None = None, **keys: Unpack[Trigger]
) -> Schedule:
    """Add or replace a trigger of that name on a stored jobnet, such as with `cron="0 7 * * *"` and `params`."""
    given = {key: value if key == "params" else _plain(value) for key, value in keys.items() if value is not None}
    found: Schedule = schedule_set.perform(client, jobnet, name, given, comment=comment)
    return found


def _plain(value: Any) -> Any:
    """As JSON can carry it."""
    if isinstance(value, Mapping):
        return {_plain(key): _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}s"
    return str(value) if isinstance(value, date | time | tzinfo | PathLike) else value


@operation("PUT", "jobnets/{jobnet}/schedules/{name}", "operator")
def schedule_set(
    context: Context, jobnet: Name, name: Name, keys: dict[str, Any], *, comment: Words | None = None
) -> Schedule:
    """As `schedule`, with the trigger's keys as one mapping."""
    from jobnet.client.scheduling import checked_keys, replace_schedule
    from jobnet.engine.runs.submissions import declared_params, require_declared

    tenant = context.tenant
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        head = context.head(connection, jobnet)
        if any(each.name == name for each in head.definition.triggers.values()):
            raise Refused(f"The definition of {jobnet} has a trigger {name}. Give the schedule another name.")
        checked = checked_keys(context, connection, jobnet, head.definition, name, keys)
        require_declared(jobnet, checked.get("params", ()), declared_params(head.definition, head.now))
        now = context.database.hold_leader(connection)
        old = store.cursors.named(connection, tenant, jobnet, name)
        cursor = replace_schedule(context, connection, jobnet, head, name, checked, old, now)
        if cursor.error:
            raise Refused(f"Schedule {name} would not fire: {cursor.error}")
        [view] = _views(context, connection, [cursor], now)
        context.record(connection, "schedule set", jobnet, comment, now, trigger=name, keys=view.keys)
    context.backend.wake("commands")
    return view


@operation("DELETE", "jobnets/{jobnet}/schedules/{name}", "operator")
def unschedule(context: Context, jobnet: Name, name: Name, *, comment: Words | None = None) -> None:
    """Remove a run-time schedule. The runs that it has made go on."""
    tenant = context.tenant
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        if any(each.name == name for each in context.head(connection, jobnet).definition.triggers.values()):
            raise Refused(f"Trigger {name} is in the definition of {jobnet}, so only `apply` removes it.")
        now = context.database.hold_leader(connection)
        cursors = store.schedules.named(connection, tenant, jobnet, [name])
        if all(each.retired for each in cursors):
            raise NotFound(f"{jobnet} has no schedule {name}.")
        store.schedules.remove(connection, cursors, now)
        context.record(connection, "schedule delete", jobnet, comment, now, trigger=name)
    context.backend.wake("commands")


@operation("GET", "jobnets/{jobnet}/schedules", "viewer", paged=("after", "name"))
def schedules(context: Context, jobnet: Name, *, after: Name | None = None, limit: Limit = 1000) -> list[Schedule]:
    """By name. For the next page, pass the last name as `after`."""
    with context.database.read() as connection:
        now = context.head(connection, jobnet).now
        return _views(context, connection, store.schedules.page(connection, context.tenant, jobnet, limit, after), now)


def _views(context: Context, connection: store.Connection, cursors: list[Cursor], now: int) -> list[Schedule]:
    from jobnet.client.operations.jobnets import summarise
    from jobnet.client.projections import project

    projections = {each.cursor.id: each for each in project(context, connection, cursors, now)}
    views = []
    for cursor in cursors:
        about, stored = summarise(cursor, projections.get(cursor.id)), store.schedules.keys_of(cursor)
        keys = map_calendars({"triggers": {"": stored}}, lambda each: each.get("name", each))["triggers"][""]
        params = keys.get("params", {})
        views.append(
            Schedule(
                cursor.jobnet, cursor.key, about.description, about.next_at, about.paused, about.error, params, keys
            )
        )
    return views
