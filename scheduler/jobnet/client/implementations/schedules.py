"""Run-time schedules: triggers that programs add to a stored jobnet, and that `apply` leaves alone."""

import json
from contextlib import suppress
from dataclasses import replace
from itertools import repeat
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.heads import Head
from jobnet.client.implementations import pause_views
from jobnet.client.implementations.jobnets import summarise
from jobnet.client.implementations.moved_firings import MovedFirings
from jobnet.client.implementations.projections import project
from jobnet.client.implementations.scheduling import checked_keys, remove_schedule, replace_schedule, with_fired
from jobnet.client.operations.schedules import Schedule
from jobnet.definitions.named_calendars import Keys, map_calendars
from jobnet.engine.records import Cursor
from jobnet.engine.records.people import in_full
from jobnet.engine.submissions import declared_params, require_declared
from jobnet.errors import JobnetError, NotFound, Refused, Unreachable
from jobnet.planning.cursor_edits import scheduled
from jobnet.store.schedule_requests import Request
from jobnet.store.submissions import Destination


def schedule_set(
    context: Context, jobnet: str, name: str, keys: dict[str, Any], *, comment: str | None, connection: object
) -> Schedule:
    if connection is not None:
        return _set_with_caller(context, jobnet, name, keys, comment, connection)
    with context.database.write() as own:
        store.tenants.lock(own, context.tenant)
        view = _set(context, own, jobnet, name, keys, comment)
    context.backend.wake("commands")
    return view


def unschedule(context: Context, jobnet: str, name: str, *, comment: str | None, connection: object) -> None:
    if connection is not None:
        _remove_with_caller(context, jobnet, name, comment, connection)
        return
    with context.database.write() as own:
        store.tenants.lock(own, context.tenant)
        _remove(context, own, jobnet, name, comment)
    context.backend.wake("commands")


def _checked(
    context: Context, connection: store.Connection, jobnet: str, head: Head, name: str, keys: dict[str, Any]
) -> Keys:
    if any(name in (each.name, each.was) for each in head.definition.triggers.values()):
        raise Refused(f"The definition of {jobnet} has a trigger {name}. Give the schedule another name.")
    checked = checked_keys(context, connection, jobnet, head.definition, name, keys)
    require_declared(jobnet, checked.get("params", ()), declared_params(head.definition, head.now))
    return checked


def _firing_view(context: Context, connection: store.Connection, cursor: Cursor, now: int) -> Schedule:
    if cursor.error:
        raise Refused(f"Schedule {cursor.key} would not fire: {cursor.error}")
    return _views(context, connection, [cursor], now)[0]


def _set(
    context: Context, connection: store.Connection, jobnet: str, name: str, keys: dict[str, Any], comment: str | None
) -> Schedule:
    """The transaction holds the tenant's lock, as it does for `_remove`."""
    head = context.head(connection, jobnet)
    checked = _checked(context, connection, jobnet, head, name, keys)
    now = context.hold_leader(connection, jobnet)
    old = store.cursors.named(connection, context.tenant, jobnet, name)
    moved = MovedFirings(context, connection, now)
    checked = with_fired(moved, head.definition, old, checked)
    cursor = replace_schedule(
        context, connection, jobnet, head, name, checked, old, now, in_full(context.involved, context.who)
    )
    moved.store(now)
    view = _firing_view(context, connection, cursor, now)
    context.record(connection, "schedule set", jobnet, comment, now, trigger=name, keys=view.keys)
    return view


def _require_undeclared(jobnet: str, head: Head, name: str) -> None:
    if any(each.name == name for each in head.definition.triggers.values()):
        raise Refused(f"Trigger {name} is in the definition of {jobnet}, so only `apply` removes it.")


def _existing(
    context: Context, connection: store.Connection, jobnet: str, name: str, removed: bool = False
) -> list[Cursor]:
    cursors = store.schedules.named(connection, context.tenant, jobnet, [name])
    if removed or all(each.retired for each in cursors):
        raise NotFound(f"{jobnet} has no schedule {name}.")
    return cursors


def _remove(context: Context, connection: store.Connection, jobnet: str, name: str, comment: str | None) -> None:
    head = context.head(connection, jobnet)
    _require_undeclared(jobnet, head, name)
    now = context.hold_leader(connection, jobnet)
    remove_schedule(connection, head.definition, _existing(context, connection, jobnet, name), now)
    context.record(connection, "schedule delete", jobnet, comment, now, trigger=name)


def _set_with_caller(
    context: Context, jobnet: str, name: str, keys: dict[str, Any], comment: str | None, callers: object
) -> Schedule:
    """Returns the schedule as it would be if it were set now."""
    with context.database.read() as connection:
        destination, head = context.destination(connection, callers), context.head(connection, jobnet)
        checked, key = _checked(context, connection, jobnet, head, name, keys), (context.tenant, jobnet)
        old, pauses = store.cursors.named(connection, *key, name), store.schedules.pauses_of(connection, *key, head.now)
        cursor = scheduled(key, head.version, head.definition, name, json.dumps(checked), old, pauses, head.now)
        view = _firing_view(context, connection, cursor, head.now)
        plain = keys | {"params": checked["params"]} if "params" in checked else keys
        _request(context, destination, (context.tenant, head.filed_as, name), plain, comment)
    return view


def _remove_with_caller(context: Context, jobnet: str, name: str, comment: str | None, callers: object) -> None:
    with context.database.read() as connection:
        destination, head = context.destination(connection, callers), context.head(connection, jobnet)
        _require_undeclared(jobnet, head, name)
        schedule = context.tenant, head.filed_as, name
        if not (is_set := store.schedule_requests.last_sets(destination, schedule)):
            _existing(context, connection, jobnet, name, removed=is_set is False)
        _request(context, destination, schedule, None, comment)


def _request(
    context: Context, destination: Destination, schedule: tuple[str, str, str], keys: Keys | None, comment: str | None
) -> None:
    def at_once() -> None:
        # The caller's commit has succeeded, and must not seem to have failed. A scheduler tries again.
        with suppress(JobnetError):
            carry_out_requests(context)

    store.schedule_requests.add(destination, schedule, keys, context.who, comment)
    destination.after_commit(f"schedules of {context.tenant}", at_once)


def carry_out_requests(context: Context, most: int | None = None) -> None:
    """Sets and removes the schedules that the tenant's callers have committed with their own work, oldest first."""
    for _ in repeat(None) if most is None else range(most):
        with context.database.read() as connection:
            request = store.schedule_requests.first(connection, context.tenant)
        if request is None:
            return
        theirs = replace(context, who=request.who, credentials=None)
        try:
            _carry_out(theirs, request)
        except Unreachable:
            raise
        except Exception as error:
            # Whatever is wrong with it, it must not stay in the way of those that follow.
            _carry_out(theirs, request, error.sentence if isinstance(error, JobnetError) else ascii(error))
        context.backend.wake("commands")


def _carry_out(context: Context, request: Request, refusal: str | None = None) -> None:
    """With a `refusal`, it only records that."""
    with context.database.write() as connection:
        store.tenants.lock(connection, context.tenant)
        if store.schedule_requests.first(connection, context.tenant) != request:
            return  # Another process has been quicker, or an earlier one has been committed meanwhile.
        store.schedule_requests.remove(connection, request)
        jobnet = store.filing.present_name(connection, context.tenant, request.filed_as)
        if refusal:
            action, now = "schedule set" if request.keys else "schedule delete", context.database.now(connection)
            about = context.tenant, action, jobnet, now, request.who, request.comment, {"trigger": request.name}
            store.commands.add(connection, store.commands.new(*about, done=True) | {"error": refusal})
        elif request.keys:
            _set(context, connection, jobnet, request.name, json.loads(request.keys), request.comment)
        else:
            _remove(context, connection, jobnet, request.name, request.comment)


def schedules(
    context: Context, jobnet: str, *, name: str | None, containing: str | None, after: str | None, limit: int
) -> list[Schedule]:
    with context.database.read() as connection:
        now = context.head(connection, jobnet).now

        def read(last: Cursor | None, count: int) -> list[Cursor]:
            begins = last.key if last else after
            return store.schedules.page(connection, context.tenant, jobnet, count, begins, name, containing)

        def views(some: list[Cursor]) -> list[Schedule]:
            pauses = pause_views.of_schedules(context, connection, jobnet, some, now)
            return [replace(each, pauses=pauses[each.name]) for each in _views(context, connection, some, now)]

        return context.page.fill(view for some in context.page.steps(read, limit) for view in views(some))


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
