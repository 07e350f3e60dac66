"""Who has paused what, when and why."""

from bisect import insort
from collections.abc import Iterable
from dataclasses import replace
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.operations.pauses import Pause
from jobnet.engine.records import Window
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import Instant, to_datetime
from jobnet.views import moment


def is_window(command: StoredCommand) -> bool:
    return not command.options.keys().isdisjoint(("from", "until", "catch_up"))


def of_window(window: Window, now: Instant, zone: ZoneInfo) -> Pause:
    return Pause(
        "trigger" if window.trigger else "jobnet" if window.jobnet else "tenant",
        window.trigger,
        window.holds(now, now),
        to_datetime(window.begins, zone),
        moment(window.ends, zone),
        window.catch_up,
        window.who,
        to_datetime(window.given_at, zone),
        window.comment,
    )


def of_tag(windows: Iterable[Window], now: Instant, zone: ZoneInfo) -> list[Pause]:
    """Returns one view for all the windows that one command gave to the jobnets of a tag."""
    views: dict[object, Pause] = {}
    for each in windows:
        if (given := (each.begins, each.ends, each.catch_up, each.who, each.given_at, each.comment)) not in views:
            views[given] = replace(of_window(each, now, zone), scope="tag")
        insort(views[given].jobnets, each.jobnet or "")
    return list(views.values())


def of_plain(scope: str, trigger: str | None, commands: Iterable[StoredCommand], zone: ZoneInfo) -> Pause:
    """The view of a plain pause. `commands` are the pauses and resumptions of just that scope, oldest first."""
    found = None
    for command in commands:
        if not is_window(command):
            found = None if command.action.endswith("resume") else found or command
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
