"""A jobnet's triggers as they were in some stretch of time, rebuilt from its versions and the record of pauses."""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import filterfalse, zip_longest
from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.pause_views import is_window
from jobnet.client.implementations.projections import project
from jobnet.definitions.compiled import Trigger
from jobnet.engine.records import Cursor, Gap, Version, Window
from jobnet.engine.timetable.cursors import Pause
from jobnet.engine.timetable.projection import Projection
from jobnet.store import selections
from jobnet.store.commands import StoredCommand
from jobnet.store.selections import Selection
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN, DUSK

VERSIONS_READ = 200
OF_TENANT = ("tenant pause", "tenant resume")


class InForce(NamedTuple):
    """A version, from its apply to the next or to the jobnet's deletion."""

    version: int
    begins: Instant
    ends: Instant
    deleted: bool
    deletion: StoredCommand | None
    """The record of that deletion, unless it is pruned."""


@dataclass
class FormerTrigger:
    """One timing of a trigger, which may still be in force."""

    projection: Projection
    first: int
    """The index of its first version in the stretch."""
    until: Instant
    pauses: dict[Gap, StoredCommand | None] = field(default_factory=dict)


@dataclass
class _Stored:
    """What the history of one jobnet is rebuilt from."""

    versions: list[Version]
    commands: list[StoredCommand]
    windows: list[Window]
    cursors: list[Projection] = field(default_factory=list)
    schedules: dict[int, FormerTrigger] = field(default_factory=dict)
    """By the id of its cursor, each timing that a run-time schedule has had."""


def histories(
    context: Context,
    connection: store.Connection,
    selection: Selection,
    now: Instant,
    schedules: Collection[str] | None,
    since: Instant = DAWN,
) -> dict[str, "TriggerHistory"]:
    """Returns each selected jobnet's history from `since` on, with the named run-time `schedules` or with None all."""
    tenant, only = context.tenant, [selection.jobnet] if selection.jobnet else None
    of_tenant = store.commands.given_to(connection, tenant, [tenant], OF_TENANT)
    stored = {
        jobnet: _Stored(versions, [*of_tenant], [])
        for jobnet, versions in selections.versions(connection, selection).items()
    }
    told = store.commands.to_jobnets(connection, selection, ("delete", "pause", "resume"))
    # A schedule that is deleted takes its own pause with it.
    if paused := {(row.subject, row.options["trigger"]) for row in told if "trigger" in row.options}:
        deleted = store.commands.to_jobnets(connection, selection, ["schedule delete"])
        told += [row for row in deleted if (row.subject, row.options.get("trigger")) in paused]
    for row in told:
        stored[row.subject].commands.append(row)
    for window in store.overrides.windows(connection, tenant, only, since):
        for jobnet in stored.keys() & {window.jobnet} if window.jobnet else stored:
            stored[jobnet].windows.append(window)
    cursors = selections.cursors(connection, selection, schedules)
    for each in project(context, connection, cursors, now, overridden=False):
        if each.cursor.schedule:
            stored[each.cursor.jobnet].schedules[each.cursor.id] = FormerTrigger(each, 0, DUSK)
        else:
            stored[each.cursor.jobnet].cursors.append(each)
    for former in selections.former_schedules(connection, selection, schedules, since):
        own = stored[former.jobnet]
        if retired := own.schedules.get(former.id):
            retired.until = former.until
            continue
        gone = Cursor(
            0, tenant, former.jobnet, former.key, "", own.versions[-1].id, former.since, schedule=former.schedule
        )
        for each in project(context, connection, [gone], now, overridden=False):
            each.lock = former.lock
            own.schedules[former.id] = FormerTrigger(each, 0, former.until)
    return {jobnet: TriggerHistory(context, connection, jobnet, now, each) for jobnet, each in stored.items()}


class TriggerHistory:
    def __init__(
        self, context: Context, connection: store.Connection, jobnet: str, now: Instant, stored: _Stored
    ) -> None:
        self._context, self._connection, self._now, self._stored = context, connection, now, stored
        self.tenant, self.jobnet = context.tenant, jobnet
        # Each of a great many schedules may have its own pauses, so they are kept by trigger. None stands for all.
        self._commands: dict[str | None, list[StoredCommand]] = {}
        self._windows: dict[str | None, list[Window]] = {}
        for row in filterfalse(is_window, stored.commands):
            self._commands.setdefault(row.options.get("trigger"), []).append(row)
        for window in stored.windows:
            self._windows.setdefault(window.trigger, []).append(window)
        self.has_broken_version = False
        """Whether `triggers_between` has had to leave out the triggers of a version that does not compile."""
        deletions = [row for row in stored.commands if row.action == "delete"]
        self.versions = []
        for version, following in zip_longest(stored.versions, stored.versions[1:]):
            ends = version.deleted_at or (following.applied_at if following else DUSK)
            deletion = next((row for row in deletions if row.at == version.deleted_at), None)
            self.versions.append(InForce(version.id, version.applied_at, ends, bool(version.deleted_at), deletion))

    def version_at(self, at: Instant) -> int:
        """Returns the id of the last version that was applied by then, or else of the first."""
        return self.versions[max(0, bisect_right(self.versions, at, key=lambda each: each.begins) - 1)].version

    def triggers_between(self, begins: Instant, ends: Instant, versions: int = VERSIONS_READ) -> list[FormerTrigger]:
        """Returns the triggers of the period's last so many `versions`. Their projections have no overrides yet."""
        found: list[FormerTrigger] = []
        latest: dict[tuple[str, str], FormerTrigger] = {}
        indexes = [index for index, each in enumerate(self.versions) if each.begins < ends and each.ends > begins]
        for index in indexes[-versions:]:
            version = self.versions[index]
            for key, trigger in self._triggers(index).items():
                former = latest.get((key, trigger.timing))
                if former is None or former.until != version.begins:
                    former = latest[key, trigger.timing] = FormerTrigger(self._project(index, key, trigger), index, 0)
                    found.append(former)
                former.until = version.ends
        found += [each for each in self._stored.schedules.values() if each.until > begins]
        for former in found:
            self._complete(former)
        return found

    def _triggers(self, index: int) -> dict[str, Trigger]:
        definition = self._context.definition(self._connection, self.versions[index].version)
        self.has_broken_version |= definition is None
        return definition.triggers if definition else {}

    def _project(self, index: int, key: str, trigger: Trigger) -> Projection:
        version = self.versions[index]
        for stored in reversed(self._stored.cursors):
            cursor = stored.cursor
            if cursor.key == key and stored.trigger.timing == trigger.timing and cursor.since < version.ends:
                return stored
        # Its cursor is gone. Only the grid of an `every` and a count depend on when exactly it was made.
        floor = max(0, index - VERSIONS_READ) if trigger.kind == "every" or trigger.count else index
        while index > floor and not self.versions[index - 1].deleted:
            if (earlier := self._triggers(index - 1).get(key)) is None or earlier.timing != trigger.timing:
                break
            index -= 1
        since = self.versions[index].begins
        cursor = Cursor(0, self.tenant, self.jobnet, key, trigger.timing, version.version, since)
        lock = self._context.catalog.get(self._connection, version.version).lock_of_trigger(trigger)
        return Projection(trigger, cursor, self._now, lock=lock)

    def _complete(self, former: FormerTrigger) -> None:
        projection = former.projection
        cursor, trigger = projection.cursor, projection.trigger
        if not cursor.id:
            cursor.gaps = (Gap(former.until, None),)
            if trigger.count:
                cursor.count, cursor.last_at = store.firings.started_by(
                    self._connection, cursor.tenant, cursor.jobnet, trigger.name, cursor.since, former.until
                )
        projection.windows = [*self._windows.get(None, ()), *self._windows.get(trigger.name, ())]
        former.pauses = self._pauses(self._names(former), cursor)
        for each in projection.windows:
            if not each.catch_up:
                action = "pause" if each.jobnet else "tenant pause"
                given = StoredCommand(0, each.given_at, each.who, action, "", each.comment, {}, True, None, None, None)
                former.pauses[each.gap] = given
        projection.past_gaps = [*former.pauses]

    def _names(self, former: FormerTrigger) -> list[tuple[str, Instant, Instant]]:
        """A trigger's name and its former ones, each from when and until when. A pause follows a renaming."""
        name, ends = former.projection.trigger.name, DUSK
        if not any(self._commands):
            return []
        names = []
        for index in range(former.first, max(0, former.first - VERSIONS_READ), -1):
            before, after = self._triggers(index - 1), self._triggers(index)
            if any(each.name == name for each in before.values()):
                continue
            names.append((name, self.versions[index].begins, ends))
            timings = {each.timing for each in after.values() if each.name == name}
            renamed = [each.name for key, each in before.items() if key not in after and each.timing in timings]
            if not renamed:
                return names
            name, ends = renamed[-1], self.versions[index].begins
        return [*names, (name, DAWN, ends)]

    def _pauses(self, names: list[tuple[str, Instant, Instant]], cursor: Cursor) -> dict[Gap, StoredCommand | None]:
        pauses: dict[Gap, StoredCommand | None] = {}
        unended: dict[Pause, list[StoredCommand]] = {Pause.TENANT: [], Pause.JOBNET: [], Pause.TRIGGER: []}
        own = (row for name, begins, ends in names for row in self._commands.get(name, ()) if begins <= row.at <= ends)
        for row in sorted((*self._commands.get(None, ()), *own), key=lambda row: row.id):
            scope = (
                Pause.TENANT if row.action in OF_TENANT else Pause.TRIGGER if "trigger" in row.options else Pause.JOBNET
            )
            if row.action in ("pause", "tenant pause"):
                unended[scope].append(row)
                continue
            for ended in (Pause.JOBNET, Pause.TRIGGER) if row.action == "delete" else (scope,):
                pauses |= {Gap(each.at, row.at): each for each in unended[ended][:1]}
                unended[ended].clear()
        for scope, rows in unended.items():
            if cursor.id and not cursor.pauses & scope:
                # Release 0.1.0 lifted a pause with an edit.
                continue
            pauses |= {Gap(each.at, None): each for each in rows[:1]}
        if cursor.pauses and not cursor.retired and all(gap.end for gap in pauses):
            # Its record has been pruned.
            pauses |= {gap: None for gap in cursor.gaps if gap.end is None}
        return dict(sorted(pauses.items(), key=lambda each: each[0].start))
