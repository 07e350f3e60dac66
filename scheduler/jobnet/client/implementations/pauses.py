"""Pausing a trigger, a jobnet or a tenant: from now on, or for a maintenance window."""

from typing import NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations import pause_views
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.names import hint
from jobnet.engine.records import Window
from jobnet.errors import BadInput, NotFound
from jobnet.timing.instants import Instant, format_time, parse_bound, parse_time
from jobnet.timing.periods import DUSK


class _Scope(NamedTuple):
    jobnet: str | None
    trigger: str | None
    keys: list[str] | None
    """The keys of the trigger's cursors."""
    zone: ZoneInfo


def pause(
    context: Context,
    jobnet: str,
    *,
    trigger: str | None,
    start: When | None,
    until: When | None,
    catch_up: bool,
    comment: str | None,
) -> Pause:
    return _pause(context, jobnet, trigger, start, until, catch_up, comment)


def resume(
    context: Context, jobnet: str, *, trigger: str | None, start: When | None, comment: str | None
) -> list[Pause]:
    return _resume(context, jobnet, trigger, start, comment)


def tenant_pause(
    context: Context, *, start: When | None, until: When | None, catch_up: bool, comment: str | None
) -> Pause:
    return _pause(context, None, None, start, until, catch_up, comment)


def pause_tenant_since(context: Context, since: Instant, comment: str) -> None:
    """As `tenant_pause`, but it also takes the firings from then on that no scheduler has made."""
    _pause(context, None, None, None, None, False, comment, since)


def tenant_resume(context: Context, *, start: When | None, comment: str | None) -> list[Pause]:
    return _resume(context, None, None, start, comment)


def _lock(context: Context, connection: store.Connection, jobnet: str | None, trigger: str | None) -> _Scope:
    tenant = context.tenant
    if store.tenants.lock(connection, tenant) is None and jobnet is None:
        raise NotFound(f"There is no tenant {tenant}.")
    if jobnet is None:
        return _Scope(None, None, None, context.usual_zone(connection))
    definition, keys = context.head(connection, jobnet).definition, None
    if trigger:
        keys = [key for key, each in definition.triggers.items() if each.name == trigger]
        if not keys and store.cursors.named(connection, tenant, jobnet, trigger) is None:
            raise NotFound(f"{jobnet} has no trigger {trigger}{hint(trigger, definition.triggers)}.")
        keys = keys or [trigger]
    return _Scope(jobnet, trigger, keys, definition.own.zone)


def _pause(
    context: Context,
    jobnet: str | None,
    trigger: str | None,
    start: When | None,
    until: When | None,
    catch_up: bool,
    comment: str | None,
    since: Instant = DUSK,
) -> Pause:
    tenant = context.tenant
    with context.database.write() as connection:
        scope = _lock(context, connection, jobnet, trigger)
        now = min(since, context.hold_leader(connection, jobnet))
        begins, ends = (
            None if each is None else parse_bound(str(each), scope.zone, now, ahead=True) for each in (start, until)
        )
        if ends is not None and ends <= max(now, begins or now):
            raise BadInput(f"The window must end after {'now' if ends <= now else 'it begins'}.")
        when = max(now, begins or now), ends, catch_up
        window = Window(context.backend.ids.run(now), tenant, jobnet, trigger, *when, context.who, now, comment)
        options: dict[str, str | bool | None] = {"trigger": trigger}
        if begins is None and ends is None and not catch_up:
            store.pausing.set_paused(connection, context.catalog, now, True, tenant, jobnet, scope.keys)
            if not trigger and store.schedules.exist(connection, tenant, jobnet):
                # They may be too many to rewrite while the leader waits, so a window with no end pauses them.
                store.overrides.put_windows(connection, [window])
        else:
            same = [
                each
                for each in store.overrides.windows(connection, tenant, [jobnet] if jobnet else [], now)
                if (each.jobnet, each.trigger, each.begins) == (jobnet, trigger, window.begins)
            ]
            store.overrides.put_windows(connection, [window], same)
            options["from"] = format_time(window.begins, scope.zone)
            options |= {"until": format_time(ends, scope.zone) if ends else None, "catch_up": catch_up or None}
        context.record(connection, "pause" if jobnet else "tenant pause", jobnet or tenant, comment, now, **options)
    context.backend.wake("commands")
    return pause_views.of_window(window, now, scope.zone)


def _resume(
    context: Context, jobnet: str | None, trigger: str | None, start: When | None, comment: str | None
) -> list[Pause]:
    tenant = context.tenant
    with context.database.write() as connection:
        scope = _lock(context, connection, jobnet, trigger)
        now = context.hold_leader(connection, jobnet)
        stored = store.overrides.windows(connection, tenant, [jobnet] if jobnet else [], now)
        windows = [each for each in stored if (each.jobnet, each.trigger) == (jobnet, trigger)]
        options = {"trigger": trigger}
        if start is not None:
            begins = parse_time(str(start), scope.zone)
            options["from"] = format_time(begins, scope.zone)
            if not (windows := [each for each in windows if each.begins == begins]):
                raise NotFound(f"No window of {trigger or jobnet or tenant} begins at {options['from']}.")
        else:
            was_paused = store.pausing.is_paused(connection, tenant, jobnet, scope.keys)
            store.pausing.set_paused(connection, context.catalog, now, False, tenant, jobnet, scope.keys)
            if (begun := [each for each in windows if each.begins <= now]) or was_paused:
                windows = begun
        views = [pause_views.of_window(each, now, scope.zone) for each in windows]
        for window in windows:
            window.ends = now
        unbegun = [each for each in windows if each.begins >= now]
        store.overrides.put_windows(connection, [each for each in windows if each not in unbegun], unbegun)
        context.record(connection, "resume" if jobnet else "tenant resume", jobnet or tenant, comment, now, **options)
    context.backend.wake("commands")
    return views
