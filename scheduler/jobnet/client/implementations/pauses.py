"""Pausing a trigger, a jobnet, a tag's jobnets or a tenant: from now on, or for a maintenance window."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations import pause_views
from jobnet.client.implementations.tags import selected
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.names import hint
from jobnet.engine.records import Window
from jobnet.errors import BadInput, NotFound
from jobnet.store.bulk import chunks
from jobnet.timing.instants import Instant, format_time, parse_bound, parse_time
from jobnet.timing.periods import DUSK


class _Asked(NamedTuple):
    """What a command names. With none of these, it is for the whole tenant."""

    jobnet: str | None = None
    tag: str | None = None
    trigger: str | None = None


class _Scope(NamedTuple):
    jobnets: list[str] | None
    keys: list[str] | None
    """The keys of the trigger's cursors."""
    zone: ZoneInfo

    def parts(self) -> Iterable[list[str] | None]:
        """Returns the jobnets in lists that fit a query, or a single None for the whole tenant."""
        return chunks(self.jobnets) if self.jobnets else [None]


def pause(
    context: Context,
    jobnet: str | None,
    *,
    tag: str | None,
    trigger: str | None,
    start: When | None,
    until: When | None,
    catch_up: bool,
    comment: str | None,
) -> Pause:
    return _pause(context, _of_one(jobnet, tag, trigger), start, until, catch_up, comment)


def resume(
    context: Context,
    jobnet: str | None,
    *,
    tag: str | None,
    trigger: str | None,
    start: When | None,
    comment: str | None,
) -> list[Pause]:
    return _resume(context, _of_one(jobnet, tag, trigger), start, comment)


def pause_tagged(
    context: Context, tag: str, *, start: When | None, until: When | None, catch_up: bool, comment: str | None
) -> Pause:
    return _pause(context, _Asked(tag=tag), start, until, catch_up, comment)


def resume_tagged(context: Context, tag: str, *, start: When | None, comment: str | None) -> list[Pause]:
    return _resume(context, _Asked(tag=tag), start, comment)


def tenant_pause(
    context: Context, *, start: When | None, until: When | None, catch_up: bool, comment: str | None
) -> Pause:
    return _pause(context, _Asked(), start, until, catch_up, comment)


def pause_tenant_since(context: Context, since: Instant, comment: str) -> None:
    """As `tenant_pause`, but it also takes the firings from then on that no scheduler has made."""
    _pause(context, _Asked(), None, None, False, comment, since)


def tenant_resume(context: Context, *, start: When | None, comment: str | None) -> list[Pause]:
    return _resume(context, _Asked(), start, comment)


def _of_one(jobnet: str | None, tag: str | None, trigger: str | None) -> _Asked:
    if jobnet is None:
        raise BadInput("Name a jobnet.")
    return _Asked(jobnet, tag, trigger)


def _lock(context: Context, connection: store.Connection, asked: _Asked) -> _Scope:
    tenant, (jobnet, tag, trigger) = context.tenant, asked
    if store.tenants.lock(connection, tenant) is None and not any(asked):
        raise NotFound(f"There is no tenant {tenant}.")
    if (names := selected(context, connection, jobnet, tag)) is None:
        return _Scope(None, None, context.usual_zone(connection))
    if jobnet is None:
        return _Scope(names, None, context.zone_of(connection, names[0]))
    definition, keys = context.head(connection, jobnet).definition, None
    if trigger:
        keys = [key for key, each in definition.triggers.items() if each.name == trigger]
        if not keys and store.cursors.named(connection, tenant, jobnet, trigger) is None:
            raise NotFound(f"{jobnet} has no trigger {trigger}{hint(trigger, definition.triggers)}.")
        keys = keys or [trigger]
    return _Scope(names, keys, definition.own.zone)


def _windows(
    context: Context, connection: store.Connection, scope: _Scope, trigger: str | None, now: Instant
) -> Iterator[Window]:
    """Yields the windows of just that scope which have yet to end."""
    for some in scope.parts():
        found = store.overrides.windows(connection, context.tenant, some or [], now)
        yield from (each for each in found if bool(each.jobnet) == bool(some) and each.trigger == trigger)


def _record(
    context: Context,
    connection: store.Connection,
    action: str,
    jobnets: list[str] | None,
    comment: str | None,
    now: Instant,
    options: dict[str, Any],
) -> None:
    """Notes the command in the audit of each jobnet, or with None in that of the tenant."""
    given = {name: value for name, value in options.items() if value is not None}
    command = context.command(action if jobnets else f"tenant {action}", "", now, comment, given, done=True)
    store.commands.add(connection, *(command | {"subject": name} for name in jobnets or [context.tenant]))


def _pause(
    context: Context,
    asked: _Asked,
    start: When | None,
    until: When | None,
    catch_up: bool,
    comment: str | None,
    since: Instant = DUSK,
) -> Pause:
    tenant, trigger, ids = context.tenant, asked.trigger, context.backend.ids
    with context.database.write() as connection:
        scope = _lock(context, connection, asked)
        now = min(since, context.hold_leader(connection, asked.jobnet))
        begins, ends = (
            None if each is None else parse_bound(str(each), scope.zone, now, ahead=True) for each in (start, until)
        )
        if ends is not None and ends <= max(now, begins or now):
            raise BadInput(f"The window must end after {'now' if ends <= now else 'it begins'}.")
        when = max(now, begins or now), ends, catch_up
        window = Window(ids.run(now), tenant, asked.jobnet, trigger, *when, context.who, now, comment)

        def copies(jobnets: Iterable[str] | None) -> list[Window]:
            return [window] if jobnets is None else [replace(window, id=ids.run(now), jobnet=name) for name in jobnets]

        options: dict[str, str | bool | None] = {"trigger": trigger, "tag": asked.tag}
        if begins is None and ends is None and not catch_up:
            for some in scope.parts():
                store.pausing.set_paused(connection, context.catalog, now, True, tenant, some, scope.keys)
                # Schedules may be too many to rewrite while the leader waits, so a window with no end pauses them.
                if some and not trigger:
                    store.overrides.put_windows(
                        connection, copies(store.pausing.with_schedules(connection, tenant, some))
                    )
                elif not some and store.schedules.exist(connection, tenant):
                    store.overrides.put_windows(connection, [window])
        else:
            same = [each for each in _windows(context, connection, scope, trigger, now) if each.begins == window.begins]
            store.overrides.put_windows(connection, copies(scope.jobnets), same)
            options["from"] = format_time(window.begins, scope.zone)
            options |= {"until": format_time(ends, scope.zone) if ends else None, "catch_up": catch_up or None}
        _record(context, connection, "pause", scope.jobnets, comment, now, options)
    context.backend.wake("commands")
    view = pause_views.of_window(window, now, scope.zone)
    return replace(view, scope="tag", jobnets=scope.jobnets or []) if asked.tag else view


def _resume(context: Context, asked: _Asked, start: When | None, comment: str | None) -> list[Pause]:
    tenant, trigger = context.tenant, asked.trigger
    if asked.tag:
        with context.database.read() as connection:
            # Compiling them is the long part, which the leader need not wait for.
            context.catalog.prefetch(connection, store.jobnets.versions_with_tag(connection, tenant, asked.tag))
    with context.database.write() as connection:
        scope = _lock(context, connection, asked)
        now = context.hold_leader(connection, asked.jobnet)
        windows, paused = list(_windows(context, connection, scope, trigger, now)), set[str]()
        options = {"trigger": trigger, "tag": asked.tag}
        if start is not None:
            begins = parse_time(str(start), scope.zone)
            options["from"] = format_time(begins, scope.zone)
            if not (windows := [each for each in windows if each.begins == begins]):
                subject = trigger or asked.jobnet or asked.tag or tenant
                raise NotFound(f"No window of {subject} begins at {options['from']}.")
        else:
            for some in scope.parts():
                paused |= store.pausing.plainly_paused(connection, tenant, some, scope.keys)
                store.pausing.set_paused(connection, context.catalog, now, False, tenant, some, scope.keys)
            if (begun := [each for each in windows if each.begins <= now]) or paused:
                windows = begun
        if asked.tag:
            views = pause_views.of_tag(windows, now, scope.zone)
        else:
            views = [pause_views.of_window(each, now, scope.zone) for each in windows]
        for window in windows:
            window.ends = now
        begun, unbegun = (
            [each for each in windows if each.begins < now],
            [each for each in windows if each.begins >= now],
        )
        store.overrides.put_windows(connection, begun, unbegun)
        changed = sorted(paused.union(each.jobnet for each in windows if each.jobnet)) if asked.tag else None
        _record(context, connection, "resume", changed or scope.jobnets, comment, now, options)
    context.backend.wake("commands")
    return views
