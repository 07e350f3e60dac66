"""Storing definitions, in one transaction.

The long part only adds rows, which the leader cannot see and so never waits for. It is held up only at the end, while
the triggers that were retimed or removed are retired.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import count
from random import Random
from typing import Any, Literal
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from jobnet.definitions import children
from jobnet.definitions.circles import circles
from jobnet.definitions.compiled import Definition, Trigger
from jobnet.definitions.compiler import compile_body
from jobnet.definitions.export import refresh_includes
from jobnet.definitions.named_calendars import named_in
from jobnet.definitions.rates import Limit
from jobnet.definitions.supplies import Supplies
from jobnet.engine.records import Cursor, JobnetKey
from jobnet.engine.timetable import cursors
from jobnet.engine.timetable.cursors import Pause
from jobnet.engine.timetable.projection import Projection
from jobnet.errors import BadInput
from jobnet.planning import cursor_edits
from jobnet.store import (
    bulk,
    calendars,
    deadlines,
    edits,
    jobnets,
    pausing,
    rows,
    schedules,
    tables,
    tenants,
    trigger_events,
)
from jobnet.store.database import Database
from jobnet.store.renaming import Renaming
from jobnet.timing.instants import Instant, parse_duration
from jobnet.timing.schedule import Fired

Body = dict[str, Any]
Lookup = Callable[[str], Body | None]
Stored = tuple[dict[str, Any], dict[str, dict[str, Cursor]]]
"""By jobnet: its row, and its live triggers by key."""
FollowCalendars = Callable[[Definition, Definition, Mapping[str, Cursor]], dict[str, Fired]]
"""From a jobnet's definition before and after an edit, and its cursors: by trigger key, the firings to leave out."""
_jobnets, _triggers = tables.jobnets.c, tables.triggers.c

ROWS_WORTH_ANALYZING = 1000


@dataclass(slots=True)
class Applied:
    tenant: str
    name: str
    change: Literal["created", "updated", "unchanged", "deleted", "renamed"]
    number: int
    next_at: Instant | None = None
    zone: ZoneInfo | None = None
    broken: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    looks: tuple[Projection, ...] = ()
    """Of its `since_success` triggers, which `next_at` leaves out."""


@dataclass(slots=True)
class Edit:
    """One jobnet that is created, updated or deleted."""

    tenant: str
    name: str
    before: str | None
    """The text of its former body."""
    fired_before: str | None
    after: Body | None
    definition: Definition | None
    retired: list[Cursor]
    added: list[Cursor]

    @property
    def former(self) -> Definition | None:
        return _compiled(self.before, self.fired_before)


@lru_cache(maxsize=1)
def _compiled(body: str | None, fired: str | None) -> Definition | None:
    """A stored body that is broken can be applied over."""
    try:
        return compile_body(json.loads(body), json.loads(fired or "{}")) if body else None
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _fired(bodies: dict[str, Body], stored: Stored, follow: FollowCalendars) -> Iterator[tuple[str, dict[str, Fired]]]:
    """Yields what each jobnet is to leave out, for those whose calendars may have changed."""
    heads, known = stored
    for name, head in heads.items():
        text = rows.to_json(bodies[name])
        may_differ = not head.deleted and text != head.body and any('"calendar"' in each for each in (text, head.body))
        if may_differ and (former := _compiled(head.body, head.fired)):
            yield name, follow(former, compile_body(bodies[name]), known[name])


def _locking(definition: Definition | None) -> object:
    """All that decides the lock value of a run-time schedule."""
    return definition and (
        definition.lock,
        definition.lock_of(definition.own.params),
        [definition.expects.get(each) for each in definition.lock],
    )


def _refuse_to_break(others: dict[str, Body], bodies: dict[str, Body], former: Lookup, current: Lookup) -> None:
    """`others` are the stored jobnets that include or submit, outside the input. Their old faults are not its own."""
    if not others:
        return
    before, after = Supplies(others, former, {}), Supplies(others, current, {})
    for name, children_of_it in after.parents.items():
        if not children_of_it.isdisjoint(bodies) and (faults := list(after.faults(name, others[name]))):
            known = set(before.faults(name, others[name]))
            if cause := next((each[1] for each in faults if each not in known), None):
                raise BadInput(f"That would break the stored jobnet {name}: {cause}")
    parents = [*after.parents, *(name for name, body in bodies.items() if children.submitted_by(body))]
    for cycle, cause in circles(parents, current):
        if not bodies.keys().isdisjoint(cycle):
            raise BadInput(f"With the stored jobnets, {cause}")


class Applying:
    def __init__(
        self, database: Database, connection: Connection, who: str, comment: str | None, random: Random
    ) -> None:
        self._database, self._connection, self._who = database, connection, who
        self._comment = comment
        self._on_edit: Callable[[Edit], None] = lambda _: None
        self._renaming: Renaming | None = None
        self._filed: set[str] = set()
        """The names that the tenant's renamed jobnets are filed under."""
        self._ids = count(random.getrandbits(62))
        self.now = database.now(connection)
        self.results: list[Applied] = []
        self._tenants: set[str] = set()
        self._rows_added = 0
        self._had_deadlines: set[str] = set()
        self._deadlines: dict[JobnetKey, Definition | None] = {}
        self._awaited: dict[int, Trigger] = {}
        """For each old trigger that one on events replaces: what it was."""
        self.relocked: dict[JobnetKey, Definition] = {}
        """The jobnets whose run-time schedules may now have other lock values."""
        self._retiring: dict[int, tuple[int, tuple[Cursor, Trigger] | None]] = {}
        """For each old trigger: the version that it last had, and what replaces it."""

    def store(
        self,
        tenant: str,
        bodies: dict[str, Body],
        resources: dict[str, Limit],
        *,
        prune: bool = False,
        delete: Iterable[str] = (),
        progress: Callable[[int], None] | None = None,
        on_edit: Callable[[Edit], None] = lambda _: None,
        renaming: Renaming | None = None,
        follow_calendars: FollowCalendars | None = None,
    ) -> None:
        """`bodies` are by the names under which they are stored until `renaming` is finished."""
        connection, self._on_edit, self._renaming = self._connection, on_edit, renaming
        filed = select(_jobnets.filed_as).where(_jobnets.tenant == tenant, _jobnets.filed_as.is_not(None))
        self._filed = set(connection.execute(filed).scalars())
        settings = tenants.create_and_lock(connection, tenant)
        limits = resources if prune else settings.resources | resources
        self._tenants.add(tenant)
        bulk.write(connection, (tables.tenants, "update", [{"name": tenant, "resources": rows.to_json(limits)}]))
        self._had_deadlines = deadlines.jobnets_of(connection, tenant)
        present = select(_jobnets.name).where(_jobnets.tenant == tenant, ~_jobnets.deleted)
        going = (
            {*delete, *(name for name in connection.execute(present).scalars() if name not in bodies)}
            if prune
            else set(delete)
        )

        @cache
        def former(name: str) -> Body | None:
            return jobnets.body(connection, tenant, name)

        def current(name: str) -> Body | None:
            name = renaming.stored_as.get(name, name) if renaming else name
            return None if name in going else bodies.get(name) or former(name)

        changed_includers, others = {}, {}
        for name in connection.execute(present.where(_jobnets.includes)).scalars().all():
            if name not in bodies and (body := current(name)):
                try:
                    if (fresh := refresh_includes(body, current)) != body:
                        changed_includers[name] = fresh
                    others[name] = fresh
                    for _, cause, _ in children.faults(fresh, current):
                        raise BadInput(cause)
                except BadInput as error:
                    raise BadInput(f"That would break the stored jobnet {name}: {error}") from None
        _refuse_to_break(others, bodies, former, lambda name: others.get(name) or current(name))
        pauses = Pause.TENANT.value if settings.paused else 0
        self._store_all(tenant, bodies | changed_includers, pauses, progress, follow_calendars)
        for names in bulk.chunks(sorted(going)):
            self._delete_some(tenant, names)
        uses = {name: {each["name"] for each in named_in(body)} for name, body in bodies.items()}
        calendars.set_uses(connection, tenant, uses | {name: set() for name in going})

    def _store_all(
        self,
        tenant: str,
        bodies: dict[str, Body],
        pauses: int,
        progress: Callable[[int], None] | None,
        follow_calendars: FollowCalendars | None,
    ) -> None:
        """The database writes one chunk while the next is worked out, which needs no connection."""
        writes: list[bulk.Write] = []
        with ThreadPoolExecutor(1) as writer:
            for chunk in map(dict, bulk.chunks(bodies.items())):
                stored = self._stored(tenant, list(chunk))
                fired = dict(_fired(chunk, stored, follow_calendars)) if follow_calendars else {}
                writing = writer.submit(bulk.write, self._connection, *writes) if writes else None
                writes, updated = self._work_out(tenant, chunk, stored, fired, pauses)
                if writing:
                    writing.result()
                self._forget_spent(tenant, updated)
                if progress:
                    progress(len(self.results))
        bulk.write(self._connection, *writes)

    def _stored(self, tenant: str, names: list[str]) -> Stored:
        texts = (
            select(tables.versions.c[name])
            .where(tables.versions.c.id == _jobnets.version)
            .scalar_subquery()
            .label(name)
            for name in ("body", "fired")
        )
        query = select(tables.jobnets, *texts).where(_jobnets.tenant == tenant, _jobnets.name.in_(names))
        heads = {row.name: row for row in self._connection.execute(query)}
        known: dict[str, dict[str, Cursor]] = defaultdict(dict)
        if heads:
            live = rows.TRIGGERS.where(
                _triggers.tenant == tenant, _triggers.jobnet.in_(list(heads)), _triggers.version.is_(None)
            )
            for cursor in map(rows.trigger_of, self._connection.execute(live.where(_triggers.schedule.is_(None)))):
                if self._renaming:
                    self._renaming.foresee(cursor)
                if twin := known[cursor.jobnet].get(cursor.key):
                    self._retiring[twin.id] = twin.version, None
                known[cursor.jobnet][cursor.key] = cursor
        return heads, known

    def _work_out(
        self, tenant: str, bodies: dict[str, Body], stored: Stored, fired: dict[str, dict[str, Fired]], pauses: int
    ) -> tuple[list[bulk.Write], dict[str, Definition]]:
        """What to write, and the new definitions of jobnets that existed."""
        heads, known = stored
        versions, changed, added, topics = [], [], [], []
        updated: dict[str, Definition] = {}
        for name, body in bodies.items():
            text, head, old = rows.to_json(body), heads.get(name), known[name]
            exists = head is not None and not head.deleted
            paused = bool(exists and head and head.paused)
            left_out = fired[name] if name in fired else json.loads(head.fired) if head and head.fired else {}
            definition = compile_body(body, left_out)
            if head and exists and head.body == text:
                result, version = Applied(tenant, name, "unchanged", head.number), head.version
            else:
                result = Applied(tenant, name, "updated" if exists else "created", head.number + 1 if head else 1)
                version = next(self._ids)
                versions.append(
                    {"id": version, "tenant": tenant, "jobnet": name, "number": result.number, "body": text}
                    | {"applied_at": self.now, "who": self._who, "comment": self._comment}
                    | {"fired": rows.to_json(left_out) if left_out else None}
                )
                changed.append(
                    {"tenant": tenant, "name": name, "version": version, "number": result.number}
                    | {"includes": "included" in body or bool(children.submitted_by(body))}
                    | {"paused": paused, "deleted": False, "tags": jobnets.tags_column(body.get("tags", ()))}
                    | {"keep": parse_duration(body["keep"]) if "keep" in body else None, "was": body.get("was")}
                    | {"filed_as": head.filed_as if head else f"{name}#{version}" if name in self._filed else None}
                )
                if head and exists:
                    updated[name] = definition
                    if _locking(definition) != _locking(_compiled(head.body, head.fired)):
                        self.relocked[tenant, name] = definition
                if definition.has_deadline or name in self._had_deadlines:
                    self._deadlines[tenant, name] = definition if definition.has_deadline else None
            before: tuple[str | None, str | None] = (head.body, head.fired) if head and exists else (None, None)
            former, all_pauses = partial(_compiled, *before), pauses | (Pause.JOBNET.value if paused else 0)
            edit = cursor_edits.CursorEdit((tenant, name), definition, version, old, self.now, all_pauses, former)
            for cursor in edit.added:
                trigger, cursor.id = definition.triggers[cursor.key], next(self._ids)
                if cursor.error:
                    result.broken += (f"Trigger {cursor.key} will not fire: {cursor.error}",)
                if trigger.kind == "at" and (note := cursor_edits.past_times(cursor.key, trigger, self.now, former)):
                    result.notes += (note,)
                added.append(rows.new_trigger_row(cursor))
                for topic in cursors.topics_of(name, trigger):
                    topics.append(rows.subscription_row(cursor, topic))
            for cursor in edit.retired:
                heir = edit.heirs.get(cursor.id)
                self._retiring[cursor.id] = cursor.version, (heir, definition.triggers[heir.key]) if heir else None
                if (
                    heir
                    and definition.triggers[heir.key].conditions
                    and (was := former())
                    and cursor.key in was.triggers
                ):
                    self._awaited[cursor.id] = was.triggers[cursor.key]
            due = []
            for cursor in (*edit.kept.values(), *edit.added):
                if (trigger := definition.triggers[cursor.key]).kind == "since_success":
                    result.looks += (Projection(trigger, cursor, self.now, lock=definition.lock_of_trigger(trigger)),)
                elif cursor.due_at is not None:
                    due.append(cursor.due_at)
            result.next_at, result.zone = min(due, default=None), definition.own.zone
            self.results.append(result)
            if result.change != "unchanged":
                self._on_edit(Edit(tenant, name, *before, body, definition, edit.retired, edit.added))
        self._rows_added += len(versions) + len(added)
        return [
            (tables.versions, "insert", versions),
            (tables.jobnets, "put", changed),
            (tables.triggers, "insert", added),
            (tables.subscriptions, "insert", topics),
        ], updated

    def _forget_spent(self, tenant: str, definitions: dict[str, Definition]) -> None:
        """A `reschedule: false` job that is taken out counts as new if it is added again."""
        if not definitions:
            return
        query = select(tables.spent).where(
            tables.spent.c.tenant == tenant, tables.spent.c.jobnet.in_(list(definitions))
        )
        stale = []
        for mark in self._connection.execute(query):
            once = {rows.short_key(job.name) for job in definitions[mark.jobnet].every_job() if not job.reschedule}
            if mark.job not in once:
                stale.append(mark._asdict())
        bulk.write(self._connection, (tables.spent, "delete", stale))

    def _delete_some(self, tenant: str, names: list[str]) -> None:
        heads, known = self._stored(tenant, names)
        self._retiring |= {each.id: (each.version, None) for old in known.values() for each in old.values()}
        bulk.write(
            self._connection,
            (
                tables.jobnets,
                "update",
                [{"tenant": tenant, "name": name, "deleted": True, "was": None} for name in heads],
            ),
            (tables.versions, "update", [{"id": head.version, "deleted_at": self.now} for head in heads.values()]),
        )
        self._connection.execute(
            tables.spent.delete().where(tables.spent.c.tenant == tenant, tables.spent.c.jobnet.in_(names))
        )
        self._deadlines |= {(tenant, name): None for name in heads if name in self._had_deadlines}
        for name, head in heads.items():
            self.results.append(Applied(tenant, name, "deleted", head.number))
            self._on_edit(Edit(tenant, name, head.body, head.fired, None, None, list(known[name].values()), []))

    def finish(self) -> Instant:
        """Returns the time from which the leader is held."""
        connection = self._connection
        if self._database.postgresql and self._rows_added >= ROWS_WORTH_ANALYZING:
            # Until autovacuum came by, every plan would be one for the tables as they were, and scan them whole.
            connection.exec_driver_sql("ANALYZE jobnet_jobnets, jobnet_versions, jobnet_triggers, jobnet_subscriptions")
        for ids in bulk.chunks(self._retiring):
            connection.execute(tables.subscriptions.delete().where(tables.subscriptions.c.trigger_id.in_(ids)))
        held_at = edits.hold_leader(self._database, connection, *map(edits.of_jobnet, self._tenants))
        # Only now, since a pass that waited for these rows would deadlock with the line above.
        for names in bulk.chunks((each.tenant, each.name) for each in self.results if each.change == "deleted"):
            for tenant in {tenant for tenant, _ in names}:
                own = [name for owner, name in names if owner == tenant]
                for table in (tables.outcomes, tables.failing):
                    connection.execute(table.delete().where(table.c.tenant == tenant, table.c.jobnet.in_(own)))
                schedules.remove_all(connection, tenant, own, self.now)
                pausing.stop_retired(connection, self.now, _triggers.tenant == tenant, _triggers.jobnet.in_(own))
        for jobnet, definition in self.relocked.items():
            schedules.follow_lock(connection, jobnet, definition)
        deadlines.follow_edits(connection, self._deadlines, self.now)
        for ids in bulk.chunks(self._retiring):
            kept, gone = [], []
            for cursor in map(rows.trigger_of, connection.execute(rows.TRIGGERS.where(_triggers.id.in_(ids))).all()):
                cursor.version, successor = self._retiring[cursor.id]
                cursor_edits.retire(cursor, successor, self.now)
                if successor and cursor.id in self._awaited:
                    cursor_edits.inherit_files(*successor, cursor, self._awaited[cursor.id])
                    trigger_events.hand_over(connection, cursor.id, successor[0])
                    bulk.write(connection, (tables.triggers, "update", [rows.trigger_row(successor[0])]))
                if cursor.error or cursor.due_at is None:
                    gone.append({"id": cursor.id})
                else:
                    kept.append(rows.trigger_row(cursor))
                if successor and cursor.last_at is not None and cursor.last_at >= self.now:
                    # The old one fired while this was being stored, or the clock has stepped back.
                    heir, trigger = successor
                    heir.last_at = cursor.last_at
                    if heir.due_at is not None:
                        cursors.arm(heir, trigger, cursor.last_at)
                    kept.append(rows.trigger_row(heir))
            bulk.write(connection, (tables.triggers, "update", kept), (tables.triggers, "delete", gone))
            trigger_events.forget(connection, ids)
        return held_at
