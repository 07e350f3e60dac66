"""Pausing a trigger, a jobnet, a tag's jobnets or a tenant: from now on, or for a maintenance window."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations import pause_views
from jobnet.client.implementations.pause_views import scope_of
from jobnet.client.implementations.tags import selected
from jobnet.client.operations.pauses import Pause
from jobnet.definitions.names import hint
from jobnet.engine.records import Window
from jobnet.errors import BadInput, NotFound
from jobnet.store.bulk import chunks
from jobnet.timing.instants import SECOND, Instant, format_time, parse_bound, parse_time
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
    trigger: str | None = None

    @property
    def subjects(self) -> set[str | None]:
        """The jobnets, or None for the whole tenant."""
        return set(self.jobnets) if self.jobnets else {None}

    def has(self, window: Window) -> bool:
        """Whether one of the windows that bear on its jobnets is of just this scope."""
        return bool(window.jobnet) == bool(self.jobnets) and window.trigger == self.trigger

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
    return _Scope(names, keys, definition.own.zone, trigger)


def _windows(context: Context, connection: store.Connection, scope: _Scope, now: Instant) -> list[Window]:
    """Returns the windows of the scope's jobnets, of their triggers and of the tenant which have yet to end."""
    found = (store.overrides.windows(connection, context.tenant, some or [], now) for some in scope.parts())
    return list({each.id: each for some in found for each in some}.values())


def _plain_pauses(context: Context, connection: store.Connection, scope: _Scope) -> dict[str | None, Pause]:
    """Returns those of just that scope by jobnet. It reads the audit, so call it before the leader is held."""
    tenant, trigger = context.tenant, scope.trigger
    found: dict[str | None, Pause] = {}
    for some in scope.parts():
        paused = store.pausing.plainly_paused(connection, tenant, some, scope.keys)
        if some is None:
            return {None: pause_views.of_tenant(context, connection, True, [], DUSK)[0]} if paused else {}
        said = store.pausing.plain_records(connection, tenant, paused, [trigger] if paused else [])
        for name in paused:
            found[name] = pause_views.of_plain(scope_of(name, trigger), trigger, said[name, trigger], scope.zone)
    return found


def _record(
    context: Context,
    connection: store.Connection,
    action: str,
    jobnets: Collection[str | None],
    comment: str | None,
    now: Instant,
    options: dict[str, Any],
) -> None:
    """Notes the command in the audit of each jobnet that it has changed. None stands for the tenant."""
    given = {name: value for name, value in options.items() if value is not None}
    action = f"tenant {action}" if None in jobnets else action
    command = context.command(action, "", now, comment, given, done=True)
    subjects = sorted(name or context.tenant for name in jobnets)
    store.commands.add(connection, *(command | {"subject": name} for name in subjects))


def _repeats(new: Window, old: Window) -> bool:
    """Whether a window is only the other one, asked for again.

    A time such as `2h` has moved on meanwhile. That counts as the same for the first tenth of the window's length,
    so a second press changes nothing, and a program that keeps renewing its pause leaves no gap.
    """
    now, since = new.given_at, new.given_at - old.given_at
    has_slipped = old.ends is not None and new.ends == old.ends + since and 10 * since <= old.ends - old.begins
    same_times = new.begins in (max(old.begins, now), old.begins + since) and (new.ends == old.ends or has_slipped)
    return same_times and new.catch_up == old.catch_up and new.comment in (None, old.comment)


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
        is_plain = start is None and until is None and not catch_up
        standing = _plain_pauses(context, connection, scope) if is_plain and since == DUSK else {}
        now = min(since, context.hold_leader(connection, asked.jobnet))
        begins, ends = (
            None if each is None else parse_bound(str(each), scope.zone, now, ahead=True) for each in (start, until)
        )
        if ends is not None and ends <= max(now, begins or now):
            raise BadInput(f"The window must end after {'now' if ends <= now else 'it begins'}.")
        when = max(now, begins or now), ends, catch_up
        window = Window(ids.run(now), tenant, asked.jobnet, trigger, *when, context.who, now, comment)

        def copies(jobnets: Iterable[str | None]) -> list[Window]:
            return [replace(window, id=ids.run(now), jobnet=name) for name in jobnets]

        options: dict[str, str | bool | None] = {"trigger": trigger, "tag": asked.tag}
        if is_plain:
            for some in scope.parts():
                store.pausing.set_paused(connection, context.catalog, now, True, tenant, some, scope.keys)
                # Schedules may be too many to rewrite while the leader waits, so a window with no end pauses them.
                if some and not trigger:
                    scheduled = store.pausing.with_schedules(connection, tenant, some)
                    store.overrides.put_windows(connection, copies(scheduled.difference(standing)))
                elif not (some or standing) and store.schedules.exist(connection, tenant):
                    store.overrides.put_windows(connection, [window])
        else:
            own = list(filter(scope.has, _windows(context, connection, scope, now)))
            standing = {
                each.jobnet: pause_views.of_window(each, now, scope.zone) for each in own if _repeats(window, each)
            }
            replaced = [each for each in own if each.begins == window.begins and each.jobnet not in standing]
            store.overrides.put_windows(connection, copies(scope.subjects - standing.keys()), replaced)
            options["from"] = format_time(window.begins, scope.zone)
            options |= {"until": format_time(ends, scope.zone) if ends else None, "catch_up": catch_up or None}
        changed = scope.subjects - standing.keys()
        _record(context, connection, "pause", changed, comment, now, options)
    context.backend.wake("commands")
    view = pause_views.of_window(window, now, scope.zone) if changed else next(iter(standing.values()))
    view.repeated = not changed
    return replace(view, scope="tag", jobnets=scope.jobnets or []) if asked.tag else view


def _resume(context: Context, asked: _Asked, start: When | None, comment: str | None) -> list[Pause]:
    tenant = context.tenant
    if asked.tag:
        with context.database.read() as connection:
            # Compiling them is the long part, which the leader need not wait for.
            context.catalog.prefetch(connection, store.jobnets.versions_with_tag(connection, tenant, asked.tag))
    with context.database.write() as connection:
        scope = _lock(context, connection, asked)
        plain = _plain_pauses(context, connection, scope) if start is None else {}
        now = context.hold_leader(connection, asked.jobnet)
        own = list(filter(scope.has, _windows(context, connection, scope, now)))
        options = {"trigger": asked.trigger, "tag": asked.tag}
        if start is None:
            windows = [each for each in own if each.begins <= now]
            for some in scope.parts():
                store.pausing.set_paused(connection, context.catalog, now, False, tenant, some, scope.keys)
        else:
            begins = parse_time(str(start), scope.zone)
            options["from"] = format_time(begins, scope.zone)
            # Times are shown to the second.
            if not (windows := [each for each in own if each.begins // SECOND == begins // SECOND]):
                subject = asked.trigger or asked.jobnet or asked.tag or tenant
                nearest = min((each.begins for each in own), key=lambda at: abs(at - begins), default=None)
                other = f"; the nearest begins at {format_time(nearest, scope.zone)}" if nearest else ""
                raise NotFound(f"No window of {subject} begins at {options['from']}{other}.")
        ended = [*plain.items()] + [
            (each.jobnet, pause_views.of_window(each, now, scope.zone))
            for each in windows
            if each.jobnet not in plain or each.ends or each.catch_up  # Any other stands for the plain pause.
        ]
        store.overrides.end_windows(connection, windows, now)
        _record(context, connection, "resume", {jobnet for jobnet, _ in ended}, comment, now, options)
        another_holds = bool(ended) and _is_paused(context, connection, scope, now)
    context.backend.wake("commands")
    views = pause_views.of_tag(ended) if asked.tag else [view for _, view in ended]
    return [replace(each, another_holds=another_holds) for each in views]


def _is_paused(context: Context, connection: store.Connection, scope: _Scope, now: Instant) -> bool:
    """Whether a pause of the scope, or of what it is part of, is in force."""
    windows = _windows(context, connection, scope, now)
    levels = [(None, None), *((some, keys) for some in scope.parts() for keys in (None, scope.keys))]
    return any(each.trigger in (None, scope.trigger) and each.begins <= now for each in windows) or any(
        store.pausing.plainly_paused(connection, context.tenant, *level) for level in levels
    )
