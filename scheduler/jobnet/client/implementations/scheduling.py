"""Checking and storing one run-time schedule, for `schedule` and for an `apply` that changes its calendar."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.heads import Head
from jobnet.client.implementations.carried_overrides import follow_dates, refuse_orphans
from jobnet.client.implementations.moved_firings import MovedFirings
from jobnet.client.implementations.projections import first_date
from jobnet.definitions.compiled import Definition
from jobnet.definitions.compiler import compile_schedule
from jobnet.definitions.expects_checks import misfit_of_trigger
from jobnet.definitions.named_calendars import Keys
from jobnet.definitions.names import check_params
from jobnet.definitions.reader import read
from jobnet.definitions.renames import trigger_following
from jobnet.engine.records import Cursor, Involved, Override
from jobnet.errors import BadInput
from jobnet.planning.override_edits import Version
from jobnet.planning.removals import end_overrides, trigger_of
from jobnet.timing.daily import format_clock
from jobnet.timing.instants import Instant


def checked_keys(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    definition: Definition,
    name: str,
    keys: Mapping[str, Any],
) -> Keys:
    """Checks a schedule's keys as a trigger of a stand-in for its jobnet, and returns them with their zone."""
    own, tenant = definition.own, context.tenant
    if "was" in keys:
        raise BadInput("A run-time schedule cannot be renamed, so it takes no `was`. Delete it, and set the new one.")
    params = check_params(keys.get("params") or {})
    former_names = store.jobnets.former_names(connection, tenant)
    stand_in = {
        "timezone": own.zone.key,
        "day_starts": format_clock(own.day.starts),
        "business_dates": definition.business_dates,
        "params": own.params,
        "triggers": {name: {**keys, "params": params} if params else keys},
        "jobs": {"job": {"run": "true"}},
    }
    bundle = read(
        [{"jobnets": {jobnet: stand_in}}],
        tenant=tenant,
        files=False,
        stored=lambda owner, other: store.jobnets.body(connection, owner, former_names.get(other, other)),
        stored_calendars=lambda owner: store.calendars.by_name(connection, owner),
    )
    checked: Keys = trigger_following(bundle.jobnets[tenant, jobnet]["triggers"][name], former_names)
    if checked.get("distinct"):
        raise BadInput("distinct is for a trigger of a definition, since a schedule has no triggers above it.")
    if "params" in checked:
        # A number in a definition is text, and one that a program gives is not.
        checked["params"] = definition.typed(dict(sorted(params.items())))
    if wrong := misfit_of_trigger(definition.expects, own.params, checked):
        raise BadInput(f"{jobnet} expects {wrong}.")
    return checked | {"timezone": checked.get("timezone", own.zone.key)}


def replace_schedule(
    context: Context,
    connection: store.Connection,
    jobnet: str,
    head: Head,
    name: str,
    keys: Keys,
    old: Cursor | None,
    now: Instant,
    involved: Involved | None = None,
) -> Cursor:
    """Stores a schedule and carries its overrides over. The caller holds the tenant's lock and the leader."""
    tenant, definition = context.tenant, head.definition
    pauses = store.schedules.pauses_of(connection, tenant, jobnet, now)
    about = (tenant, jobnet), head.version, definition, name
    cursor = store.schedules.put(connection, *about, keys, old, pauses, now, involved)
    if old and not old.error and cursor is not old:
        mine = _overrides_of(connection, cursor, now)
        refuse_orphans(follow_dates(mine, _alone(old, definition), _alone(cursor, definition), now))
        store.overrides.put(connection, mine)
    return cursor


def remove_schedule(connection: store.Connection, definition: Definition, cursors: list[Cursor], now: Instant) -> None:
    """Removes a schedule's cursors, and ends its windows and overrides. The caller holds the lock and the leader."""
    last = cursors[-1]
    windows = store.overrides.windows_of(connection, (last.tenant, last.jobnet), last.key, now)
    store.overrides.end_windows(connection, windows, now)
    if mine := _overrides_of(connection, last, now):
        version = Version(replace(definition, triggers={}), {}) if last.error else _alone(last, definition)
        store.overrides.put(connection, *end_overrides(mine, version, now))
    store.schedules.remove(connection, cursors, now)


def _alone(cursor: Cursor, definition: Definition) -> Version:
    """Returns the jobnet's definition as if this schedule were its only trigger."""
    triggers = {cursor.key: cursor.trigger_in(definition)}
    return Version(replace(definition, triggers=triggers), {cursor.key: cursor.since})


def _overrides_of(connection: store.Connection, cursor: Cursor, now: Instant) -> list[Override]:
    stored = store.overrides.naming(connection, (cursor.tenant, cursor.jobnet), cursor.key, first_date(now))
    return [each for each in stored if trigger_of(each) == cursor.key]


def with_fired(moved: MovedFirings, definition: Definition, old: Cursor | None, keys: Keys) -> Keys:
    """Returns a schedule's new keys with the firings that it is to leave out, having made them on other days."""
    keys = {key: value for key, value in keys.items() if key != "fired"}
    if old and not old.error:
        new = compile_schedule(old.key, json.dumps(keys), definition.own.day.starts)
        if fired := moved.of_trigger(old, old.trigger_in(definition), new):
            return keys | {"fired": fired}
    return keys


def follow_calendars(
    context: Context,
    connection: store.Connection,
    changed: Mapping[str, Keys],
    moved: MovedFirings,
    now: Instant,
    store_them: bool,
) -> None:
    """Retimes the schedules that follow changed calendars. To store, the caller holds the leader."""
    for cursor in store.schedules.following(connection, context.tenant, changed):
        keys = store.schedules.keys_of(cursor)
        keys["calendar"] = changed[keys["calendar"]["name"]]
        head = Head(cursor.version, context.catalog.get(connection, cursor.version), now, False, "")
        keys = with_fired(moved, head.definition, cursor, keys)
        if store_them:
            replace_schedule(context, connection, cursor.jobnet, head, cursor.key, keys, cursor, now)
