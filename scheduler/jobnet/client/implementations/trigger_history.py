"""A jobnet's triggers as they were in some stretch of time, rebuilt from its versions and the record of pauses."""

from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.pause_views import is_window
from jobnet.client.implementations.projections import add_overrides, project
from jobnet.definitions.compiled import Trigger
from jobnet.engine.records import Cursor, Gap
from jobnet.engine.timetable.cursors import Pause
from jobnet.engine.timetable.projection import Projection
from jobnet.store.commands import StoredCommand
from jobnet.timing.instants import Instant
from jobnet.timing.periods import DAWN, DUSK

VERSIONS_READ = 200
OF_TENANT = ("tenant pause", "tenant resume")


class InForce(NamedTuple):
    """A version, from its apply to the next or to the jobnet's deletion."""

    version: int
    begins: Instant
    ends: Instant
    deleted: StoredCommand | None


@dataclass
class FormerTrigger:
    """One timing of a trigger, which may still be in force."""

    projection: Projection
    first: int
    """The index of its first version in the stretch."""
    until: Instant
    pauses: dict[Gap, StoredCommand | None] = field(default_factory=dict)


class TriggerHistory:
    def __init__(
        self, context: Context, connection: store.Connection, jobnet: str, now: Instant, schedules: Collection[str] = ()
    ) -> None:
        """The history covers only those run-time schedules that `schedules` names, and as they are now."""
        self._context, self._connection, self._jobnet, self._now = context, connection, jobnet, now
        tenant = context.tenant
        told = store.commands.given_to(connection, tenant, [jobnet, tenant], ("delete", "pause", "resume", *OF_TENANT))
        told = [row for row in told if not is_window(row)]
        self._commands = [row for row in told if row.subject == (tenant if row.action in OF_TENANT else jobnet)]
        self._stored = project(
            context, connection, store.cursors.with_retired(connection, tenant, jobnet), now, overridden=False
        )
        named = store.schedules.named(connection, tenant, jobnet, schedules)
        self._schedules = project(
            context, connection, [each for each in named if not each.retired], now, overridden=False
        )
        exists = store.jobnets.version_of(connection, tenant, jobnet) is not None
        versions = store.jobnets.versions(connection, tenant, jobnet)
        deletions = [row for row in self._commands if row.action == "delete"]
        self.versions = []
        for version, following in zip_longest(versions, versions[1:]):
            ends = following.applied_at if following else DUSK
            deleted = next((row for row in reversed(deletions) if version.applied_at <= row.at <= ends), None)
            if deleted and (deleted.at == version.applied_at if following else exists):
                deleted = None
            self.versions.append(InForce(version.id, version.applied_at, deleted.at if deleted else ends, deleted))

    def triggers_between(self, begins: Instant, ends: Instant) -> list[FormerTrigger]:
        found: list[FormerTrigger] = []
        latest: dict[tuple[str, str], FormerTrigger] = {}
        indexes = [index for index, each in enumerate(self.versions) if each.begins < ends and each.ends > begins]
        for index in indexes[-VERSIONS_READ:]:
            version = self.versions[index]
            for key, trigger in self._triggers(index).items():
                former = latest.get((key, trigger.timing))
                if former is None or former.until != version.begins:
                    former = latest[key, trigger.timing] = FormerTrigger(self._project(index, key, trigger), index, 0)
                    found.append(former)
                former.until = version.ends
        found += [FormerTrigger(each, 0, DUSK) for each in self._schedules]
        add_overrides(self._context, self._connection, [each.projection for each in found], None)
        for former in found:
            self._complete(former)
        return found

    def _triggers(self, index: int) -> dict[str, Trigger]:
        return self._context.catalog.get(self._connection, self.versions[index].version).triggers

    def _project(self, index: int, key: str, trigger: Trigger) -> Projection:
        version = self.versions[index]
        for stored in reversed(self._stored):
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
        cursor = Cursor(0, self._context.tenant, self._jobnet, key, trigger.timing, version.version, since)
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
        former.pauses = self._pauses(self._names(former), cursor)
        for each in projection.windows:
            if not each.catch_up and each.trigger in (None, trigger.name):
                action = "pause" if each.jobnet else "tenant pause"
                given = StoredCommand(0, each.given_at, each.who, action, "", each.comment, {}, True, None, None, None)
                former.pauses[each.gap] = given
        projection.past_gaps = [*former.pauses]

    def _names(self, former: FormerTrigger) -> list[tuple[str, Instant, Instant]]:
        """A trigger's name and its former ones, each from when and until when. A pause follows a renaming."""
        name, ends = former.projection.trigger.name, DUSK
        if not any("trigger" in row.options for row in self._commands):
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
        for row in self._commands:
            named = row.options.get("trigger")
            if named and not any(named == name and begins <= row.at <= ends for name, begins, ends in names):
                continue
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
