"""Who has paused what, when and why."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.operations.pauses import Pause
from jobnet.engine.records import Cursor, Window
from jobnet.engine.timetable.cursors import Pause as Cause
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import Instant, to_datetime
from jobnet.views import moment


def is_window(command: StoredCommand) -> bool:
    return not command.options.keys().isdisjoint(("from", "until", "catch_up"))


def scope_of(jobnet: str | None, trigger: str | None) -> str:
    return "trigger" if trigger else "jobnet" if jobnet else "tenant"


def of_window(window: Window, now: Instant, zone: ZoneInfo) -> Pause:
    return Pause(
        scope_of(window.jobnet, window.trigger),
        window.trigger,
        window.holds(now, now),
        to_datetime(window.begins, zone),
        moment(window.ends, zone),
        window.catch_up,
        window.who,
        to_datetime(window.given_at, zone),
        window.comment,
    )


def of_tag(pauses: Iterable[tuple[str | None, Pause]]) -> list[Pause]:
    """Returns one view for all the pauses, each with its jobnet, that one command gave to the jobnets of a tag."""
    views: dict[object, Pause] = {}
    for jobnet, each in pauses:
        if (given := (each.begins, each.until, each.catch_up, each.who, each.given_at, each.comment)) not in views:
            views[given] = replace(each, scope="tag", jobnets=[])
        insort(views[given].jobnets, jobnet or "")
    return list(views.values())


def of_plain(scope: str, trigger: str | None, commands: Iterable[StoredCommand], zone: ZoneInfo) -> Pause:
    """The view of a plain pause. `commands` are the pauses and resumptions of just that scope, oldest first."""
    found = None
    for command in commands:
        if not is_window(command):
            found = None if command.action.endswith("resume") else command
    at = moment(found.at if found else None, zone)
    return Pause(
        scope, trigger, True, at, None, False, found.who if found else None, at, found.comment if found else None
    )


def of_scope(
    scope: str,
    trigger: str | None,
    is_paused: bool,
    commands: Iterable[StoredCommand],
    windows: Iterable[Window],
    now: Instant,
    zone: ZoneInfo,
) -> list[Pause]:
    """A scope's plain pause, if it has one, and its windows, but for the window that stands for that pause."""
    views = [of_window(each, now, zone) for each in windows]
    if not is_paused:
        return views
    others = [each for each in views if each.until or each.catch_up or not each.in_force]
    return [of_plain(scope, trigger, commands, zone), *others]


def of_tenant(
    context: Context, connection: store.Connection, is_paused: bool, windows: list[Window], now: Instant
) -> list[Pause]:
    if not is_paused and not windows:
        return []
    commands = store.commands.given_to(connection, context.tenant, [context.tenant], ("tenant pause", "tenant resume"))
    return of_scope("tenant", None, is_paused, commands, windows, now, context.usual_zone(connection))


def of_schedules(
    context: Context, connection: store.Connection, jobnet: str, cursors: list[Cursor], now: Instant
) -> dict[str, list[Pause]]:
    """Returns by name the pauses of some schedules of one jobnet: the tenant's, the jobnet's, and then their own."""
    tenant, windows = context.tenant, defaultdict(list)
    for window in store.overrides.windows(connection, tenant, [jobnet], now):
        windows[window.jobnet, window.trigger].append(window)
    plain: list[str | None] = [each.key for each in cursors if each.pauses & Cause.TRIGGER]
    plain += [None] * len(store.pausing.plainly_paused(connection, tenant, [jobnet], None))
    said, zone = store.pausing.plain_records(connection, tenant, [jobnet], plain), context.zone_of(connection, jobnet)

    def own(name: str | None) -> list[Pause]:
        about = name in plain, said[jobnet, name], windows[jobnet, name]
        return of_scope(scope_of(jobnet, name), name, *about, now, zone)

    is_paused = bool(store.pausing.plainly_paused(connection, tenant, None, None))
    shared = of_tenant(context, connection, is_paused, windows[None, None], now) + own(None)
    return {each.key: shared + own(each.key) for each in cursors}
