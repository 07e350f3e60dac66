"""Carrying over what is stored under the former name of a jobnet or a trigger, in the transaction of an `apply`.

Runs and date records stay as they are: see `filing`. Rows that the leader never writes are changed before it is held.
"""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, case, exists, func, select

from jobnet.definitions import renames
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.includes import Body
from jobnet.engine.records import Cursor, Identity, JobnetKey
from jobnet.engine.timetable.projection import run_key
from jobnet.errors import Refused
from jobnet.store import bulk, cursors, edits, filing, jobnets, overrides, rows, tables
from jobnet.store.database import Database
from jobnet.timing.instants import MINUTE, Instant

IDLE = 2 * MINUTE
"""A cursor that is due later than this is not written by the leader before the `apply` has ended."""
_jobnets, _versions, _triggers = tables.jobnets.c, tables.versions.c, tables.triggers.c
_commands, _names = tables.commands.c, tables.trigger_names.c
_MOVED_WHOLE = [
    table
    for table in tables.metadata.sorted_tables
    if {"tenant", "jobnet"} <= set(table.c.keys())
    and table not in (tables.runs, tables.dates, tables.commands, tables.triggers)
]
_ABOUT_A_JOBNET = (
    *("apply", "rollback", "delete", "rename", "submit", "backfill", "waive", "done", "override"),
    *("vote", "pause", "resume", "schedule set", "schedule delete"),
)
"""The commands whose subject may be a jobnet."""


class Renaming:
    """One tenant's. Until `finish`, the rest of the `apply` works with the jobnets' former names."""

    def __init__(self, connection: Connection, tenant: str, bodies: Mapping[str, Body], going: bool) -> None:
        """Refuses what cannot be renamed. `going` says that all the tenant's other jobnets are to be deleted."""
        self._connection, self._tenant = connection, tenant
        self._timings: dict[tuple[str, str], str] = {}
        """By jobnet and timing, the one that a trigger has once it awaits the new names."""
        asked = renames.of_jobnets(bodies)
        known = jobnets.former_names(connection, tenant)
        stored = self._stored([*asked, *asked.values()])
        self.jobnets = {old: new for old, new in asked.items() if old in stored}
        """Those that are renamed now."""
        self.former_names = {old: self.jobnets.get(new, new) for old, new in known.items() if old not in bodies} | asked
        """All by which the input may refer to a jobnet."""
        self.stored_as = {new: old for old, new in self.jobnets.items()}
        for old, new in self.jobnets.items():
            if new in stored:
                deleted = "".join(f" ({name} is deleted, and has its history)" for name in (old, new) if stored[name])
                raise Refused(
                    f"{new} was {old}, but both are stored{deleted}, and their histories cannot be joined.",
                    advice="Choose a name that is new, or take `was` out.",
                )
        for old, name in known.items():
            stays = not going and name not in bodies and name not in self.jobnets
            if stays and (old in bodies or old in asked):
                raise Refused(
                    f"The stored jobnet {name} was {old}, and still answers to that name.",
                    advice=f"Take `was` out of {name} first, or choose another name.",
                )
        self.triggers = dict(self._renamed_triggers(bodies))
        """By the jobnet's stored name."""

    def __bool__(self) -> bool:
        return bool(self.jobnets or self.triggers)

    def _stored(self, names: Collection[str]) -> dict[str, bool]:
        """Whether each that is stored is deleted."""
        query = select(_jobnets.name, _jobnets.deleted).where(_jobnets.tenant == self._tenant)
        found = (self._connection.execute(query.where(_jobnets.name.in_(some))) for some in bulk.chunks(names))
        return {name: deleted for some in found for name, deleted in some}

    def _renamed_triggers(self, bodies: Mapping[str, Body]) -> Iterator[tuple[str, dict[str, str]]]:
        asked = {self.stored_as.get(n, n): each for n, body in bodies.items() if (each := renames.of_triggers(body))}
        query = select(_jobnets.name, _versions.body).join(tables.versions, _jobnets.version == _versions.id)
        for some in bulk.chunks(asked):
            for name, text in self._connection.execute(
                query.where(_jobnets.tenant == self._tenant, _jobnets.name.in_(some))
            ):
                had = renames.trigger_names(_readable(text))
                if both := next((pair for pair in asked[name].items() if had.issuperset(pair)), None):
                    raise Refused(
                        f"Trigger {both[1]} of {name} was {both[0]}, but both are stored.",
                        advice="Choose a name that is new, or take `was` out.",
                    )
                if renamed := {old: new for old, new in asked[name].items() if old in had}:
                    yield name, renamed

    def begin(self) -> None:
        """Put the new names into the stored versions, so that the input differs from those only where it is edited."""
        mine = select(_versions.id, _versions.jobnet, _versions.body, _versions.fired).filter_by(tenant=self._tenant)
        for old, new in self.jobnets.items():
            self._move_commands(old, new, _commands.done_at.is_not(None))
            for row in self._connection.execute(
                mine.where(_versions.body.contains(rows.to_json(old), autoescape=True))
            ).all():
                before = _readable(row.body)
                if (after := renames.following_jobnets(before, self.jobnets)) != before:
                    self._rewrite(row.id, after, row.fired)
                    self._note_timings(row.jobnet, before, after)
        for jobnet, names in self.triggers.items():
            for row in self._connection.execute(mine.where(_versions.jobnet == jobnet)).all():
                self._rename_in_version(row.id, _readable(row.body), json.loads(row.fired or "{}"), names)

    def _rewrite(self, version: int, body: Body, fired: str | None) -> None:
        values = {"id": version, "body": rows.to_json(body), "fired": fired}
        bulk.write(self._connection, (tables.versions, "update", [values]))

    def _note_timings(self, jobnet: str, before: Body, after: Body) -> None:
        with suppress(ValueError, LookupError, TypeError):
            for old, new in zip(*(compile_body(each).triggers.values() for each in (before, after)), strict=True):
                if old.timing != new.timing:
                    self._timings[jobnet, old.timing] = new.timing

    def _rename_in_version(self, version: int, body: Body, fired: dict[str, Any], asked: Mapping[str, str]) -> None:
        had = renames.trigger_names(body)
        names = {old: new for old, new in asked.items() if old in had and new not in had}
        for old, new in names.items():
            body = renames.with_trigger(body, old, new)
            self._connection.execute(
                tables.trigger_names.update().filter_by(version=version, name=old).values(name=new)
            )
            bulk.write(
                self._connection, (tables.trigger_names, "add", [{"version": version, "stored": old, "name": new}])
            )
        if names:
            moved = {renames.key_with(key, names): each for key, each in fired.items()}
            self._rewrite(version, body, rows.to_json(moved) if moved else None)

    def foresee(self, cursor: Cursor) -> Cursor:
        """Changes a cursor that has been read as `carry_triggers` will change the stored one."""
        cursor.timing = self._timings.get((cursor.jobnet, cursor.timing), cursor.timing)
        if names := self.triggers.get(cursor.jobnet):
            cursor.key = renames.key_with(cursor.key, names)
        return cursor

    def move_idle_schedules(self, now: Instant, but: Collection[JobnetKey]) -> None:
        """Move those that the leader will not come to, before it is held. Nothing may look for them afterwards."""
        listens = exists().where(tables.subscriptions.c.trigger_id == _triggers.id)
        idle = _triggers.schedule.is_not(None), _triggers.version.is_(None), _triggers.due_at > now + IDLE, ~listens
        for old, new in self.jobnets.items():
            if (self._tenant, old) not in but:
                self._move_cursors(old, new, *idle)

    def _move_cursors(self, old: str, new: str, *conditions: Any) -> None:
        mine = tables.triggers.update().filter_by(tenant=self._tenant, jobnet=old).where(*conditions)
        names = func.coalesce(_triggers.jitter_from, f"{old}/" + _triggers.key)
        self._connection.execute(mine.values(jobnet=new, jitter_from=names))

    def carry_triggers(self, database: Database) -> None:
        """From here on the leader is held, if anything is renamed."""
        if not self:
            return
        connection, tenant = self._connection, self._tenant
        now = edits.hold_leader(database, connection, edits.Edit(edits.What.NAMES))
        # Two renames of one instant must differ here too.
        later = func.coalesce(tables.cluster.c.renamed_at, 0) + 1
        connection.execute(tables.cluster.update().values(renamed_at=case((later > now, later), else_=now)))
        for (jobnet, old), new in self._timings.items():
            connection.execute(
                tables.triggers.update().filter_by(tenant=tenant, jobnet=jobnet, timing=old).values(timing=new)
            )
        for jobnet, names in self.triggers.items():
            self._carry_cursors(jobnet, names)
            self._carry_overrides(jobnet, names)

    def _carry_cursors(self, jobnet: str, names: Mapping[str, str]) -> None:
        connection, runs = self._connection, tables.runs.c
        for cursor in cursors.with_retired(connection, self._tenant, jobnet):
            if (key := renames.key_with(cursor.key, names)) == cursor.key:
                continue
            # A firing that has its run before the cursor comes to it is known by that run's key.
            ahead = select(runs.id, runs.key).where(cursors.MADE_AHEAD, _triggers.id == cursor.id)
            old, new = (run_key(each, 0)[:-1] for each in (cursor.key, key))
            keys = [{"id": run_id, "key": new + text.removeprefix(old)} for run_id, text in connection.execute(ahead)]
            values = {"id": cursor.id, "key": key, "jitter_from": cursor.jitter_from or f"{jobnet}/{cursor.key}"}
            bulk.write(connection, (tables.runs, "update", keys), (tables.triggers, "update", [values]))

    def _carry_overrides(self, jobnet: str, names: Mapping[str, str]) -> None:
        connection, tenant = self._connection, self._tenant
        stored = [each for each in overrides.between(connection, tenant, [jobnet]) if each.triggers & names.keys()]
        for each in stored:
            each.trigger = names.get(each.trigger or "", each.trigger)
            each.firings = tuple(Identity(one.at, renames.key_with(one.key, names)) for one in each.firings)
        overrides.put(connection, stored)
        for old, new in names.items():
            connection.execute(
                tables.windows.update().filter_by(tenant=tenant, jobnet=jobnet, trigger=old).values(trigger=new)
            )
            # `why` finds a trigger's past pauses in the audit.
            said = _commands.tenant == tenant, _commands.subject == jobnet, _commands.action.in_(("pause", "resume"))
            spellings = (f'"trigger":{rows.to_json(name)}' for name in (old, new))
            connection.execute(
                tables.commands.update().where(*said).values(options=func.replace(_commands.options, *spellings))
            )

    def finish(self) -> None:
        """The last step of the `apply`."""
        connection, tenant = self._connection, self._tenant
        for old, new in self.jobnets.items():
            mine = tables.jobnets.update().filter_by(tenant=tenant, name=old)
            connection.execute(mine.values(name=new, filed_as=filing.FILED_AS))
            self._carry_events(old, new)
            for table in _MOVED_WHOLE:
                connection.execute(table.delete().filter_by(tenant=tenant, jobnet=new))
                connection.execute(table.update().filter_by(tenant=tenant, jobnet=old).values(jobnet=new))
            self._move_cursors(old, new)
            self._move_commands(old, new)

    def _carry_events(self, old: str, new: str) -> None:
        connection, topics = self._connection, tables.subscriptions.c
        before, after = f"jobnet:{old}", f"jobnet:{new}"
        listeners = select(topics.trigger_id).filter_by(tenant=self._tenant, topic=before)
        schedules = select(_triggers.id, _triggers.schedule).where(
            _triggers.id.in_(listeners), _triggers.schedule.is_not(None)
        )
        followed = [
            {"id": cursor_id, "schedule": rows.to_json(renames.trigger_following(json.loads(keys), self.jobnets))}
            for cursor_id, keys in connection.execute(schedules)
        ]
        bulk.write(connection, (tables.triggers, "update", followed))
        held = tables.unpaired_events
        connection.execute(
            held.update().where(held.c.trigger_id.in_(listeners), held.c.topic == before).values(topic=after)
        )
        for kind in ("jobnet", "ended"):
            awaiting = tables.subscriptions.update().filter_by(tenant=self._tenant, topic=f"{kind}:{old}")
            connection.execute(awaiting.values(topic=f"{kind}:{new}"))
        for event_id, text in connection.execute(select(tables.events)).all():
            if ((event := _readable(text)).get("tenant"), event.get("topic")) == (self._tenant, before):
                moved = {"id": event_id, "record": rows.to_json(event | {"topic": after})}
                bulk.write(connection, (tables.events, "update", [moved]))

    def _move_commands(self, old: str, new: str, *conditions: Any) -> None:
        mine = tables.commands.update().where(_commands.tenant == self._tenant, *conditions)
        self._connection.execute(mine.where(_commands.jobnet == old).values(jobnet=new))
        about_it = _commands.subject == old, _commands.action.in_(_ABOUT_A_JOBNET)
        self._connection.execute(mine.where(*about_it).values(subject=new))


def _readable(text: str) -> Body:
    """A stored record that is broken is left as it is."""
    with suppress(ValueError, TypeError):
        return dict(json.loads(text))
    return {}
