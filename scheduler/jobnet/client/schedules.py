"""Stored jobnets and their triggers: what there is, what comes next, and pausing."""

import builtins
import heapq
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import Annotated, Any

from pydantic import Field
from sqlalchemy import Connection, Select, select

from jobnet.client.history import History, Limit
from jobnet.client.routes import Name, Words, route
from jobnet.definitions.compiled import Definition
from jobnet.definitions.names import hint
from jobnet.definitions.params import texts_of
from jobnet.engine.records import Cursor
from jobnet.engine.submissions import declared_params
from jobnet.errors import BadInput, NotFound
from jobnet.store import pausing, rows, tables
from jobnet.store.applying import lock_tenant
from jobnet.store.bulk import chunks
from jobnet.timing.instants import UTC, Instant, to_datetime
from jobnet.views import moment

_jobnets, _triggers, _runs = tables.jobnets.c, tables.triggers.c, tables.runs.c


@dataclass
class TriggerSummary:
    name: str
    description: str
    next_at: datetime | None
    paused: bool
    error: str | None


@dataclass
class JobnetSummary:
    tenant: str
    name: str
    description: str
    version: int
    timezone: str
    overlap: str
    paused: bool
    params: dict[str, str]
    """Those that a submission may set."""
    jobs: list[str]
    triggers: list[TriggerSummary]
    next_at: datetime | None
    last_run: str | None
    last_state: str | None


@dataclass
class Upcoming:
    jobnet: str
    trigger: str
    at: datetime
    business_date: date


class Schedules(History):
    @route("GET", "jobnets", "viewer")
    def list(
        self, *, containing: Words | None = None, after: Name | None = None, limit: Limit = 1000
    ) -> builtins.list[JobnetSummary]:
        """By name. For the next page, pass the last name as `after`."""
        query = self._heads().order_by(_jobnets.name).limit(limit)
        if containing:
            query = query.where(_jobnets.name.icontains(containing, autoescape=True))
        with self._database.read() as connection:
            heads = connection.execute(query.where(_jobnets.name > after) if after else query).all()
            return [summary for chunk in chunks(heads) for summary in self._summaries(connection, chunk)]

    @route("GET", "jobnets/{jobnet}", "viewer")
    def jobnet(self, jobnet: Name) -> JobnetSummary:
        """One entry of `list`."""
        with self._database.read() as connection:
            head = connection.execute(self._heads().where(_jobnets.name == jobnet)).first()
            if head is None:
                raise self._no_jobnet(connection, jobnet)
            return self._summaries(connection, [head])[0]

    def _heads(self) -> Select[*tuple[Any, ...]]:
        def latest(column: Any) -> Any:
            query = select(column).where(_runs.tenant == _jobnets.tenant, _runs.jobnet == _jobnets.name)
            return query.order_by(_runs.scheduled_at.desc(), _runs.id.desc()).limit(1).scalar_subquery()

        query = select(tables.jobnets, latest(_runs.id).label("last_run"), latest(_runs.state).label("last_state"))
        return query.where(_jobnets.tenant == self.tenant, ~_jobnets.deleted)

    def _places(self) -> Select[*tuple[Any, ...]]:
        return rows.TRIGGERS.where(_triggers.tenant == self.tenant, _triggers.version.is_(None))

    def _summaries(self, connection: Connection, heads: builtins.list[Any]) -> builtins.list[JobnetSummary]:
        now, known = self._database.now(connection), defaultdict(builtins.list)
        mine = self._places().where(_triggers.jobnet.in_([head.name for head in heads])).order_by(_triggers.key)
        for cursor in map(rows.trigger_of, connection.execute(mine)):
            known[cursor.jobnet].append(cursor)
        self.backend.catalog.prefetch(connection, (head.version for head in heads))
        summaries = []
        for head in heads:
            definition = self._definition(connection, head.version)
            plan = definition.plan_at(now) if definition else None
            triggers = [_summarise(cursor, definition) for cursor in known[head.name]]
            summaries.append(
                JobnetSummary(
                    self.tenant,
                    head.name,
                    definition.description if definition else "Its stored definition is broken; apply it again.",
                    head.number,
                    (plan.zone if plan else UTC).key,
                    plan.overlap if plan else "wait",
                    head.paused,
                    texts_of(declared_params(definition, now)) if definition else {},
                    [*plan.jobs] if plan else [],
                    triggers,
                    min((each.next_at for each in triggers if each.next_at), key=datetime.timestamp, default=None),
                    head.last_run,
                    "waiting" if head.last_state == "new" else head.last_state,
                )
            )
        return summaries

    @route("GET", "next", "viewer")
    def next(
        self, jobnet: Name | None = None, *, count: Annotated[int, Field(ge=1, le=10_000)] = 10
    ) -> builtins.list[Upcoming]:
        """The next firings by the clock alone. `forecast` takes overlap and capacity into account too."""
        query = self._places().where(_triggers.due_at.is_not(None), _triggers.pauses == 0).order_by(_triggers.due_at)
        with self._database.read() as connection:
            now = self._head(connection, jobnet).now if jobnet else self._database.now(connection)
            found = connection.execute(
                query.where(_triggers.jobnet == jobnet) if jobnet else query.limit(count + 1000)
            ).all()
            known = [rows.trigger_of(row) for row in found]
            self.backend.catalog.prefetch(connection, (cursor.version for cursor in known))
            streams = [upcoming(cursor, self._definition(connection, cursor.version), now) for cursor in known]
        return [*islice(heapq.merge(*streams, key=lambda each: each.at.timestamp()), count)]

    @route("POST", "jobnets/{jobnet}/pause", "operator")
    def pause(self, jobnet: Name, *, trigger: Name | None = None, comment: Words | None = None) -> None:
        """Its triggers, or one of them, make no firings. Its waiting runs and submissions go on."""
        self._set_paused(True, jobnet, trigger, comment)

    @route("POST", "jobnets/{jobnet}/resume", "operator")
    def resume(self, jobnet: Name, *, trigger: Name | None = None, comment: Words | None = None) -> None:
        """Undo `pause`. Nothing fires for the past."""
        self._set_paused(False, jobnet, trigger, comment)

    def _set_paused(self, paused: bool, jobnet: str | None, trigger: str | None, comment: str | None) -> None:
        action, keys = "pause" if paused else "resume", None
        with self._database.write() as connection:
            if lock_tenant(connection, self.tenant) is None and jobnet is None:
                raise NotFound(f"There is no tenant {self.tenant}.")
            triggers = self._head(connection, jobnet).definition.triggers if jobnet else {}
            if trigger and not (keys := [key for key, each in triggers.items() if each.name == trigger]):
                raise NotFound(f"{jobnet} has no trigger {trigger}{hint(trigger, triggers)}.")
            now = self._database.hold_leader(connection)
            pausing.set_paused(connection, self.backend.catalog, now, paused, self.tenant, jobnet, keys)
            self._record(
                connection,
                action if jobnet else f"tenant {action}",
                jobnet or self.tenant,
                comment,
                now,
                trigger=trigger,
            )
        self.backend.wake("commands")


def _summarise(cursor: Cursor, definition: Definition | None) -> TriggerSummary:
    trigger = definition.triggers.get(cursor.key) if definition else None
    if trigger is None or cursor.error:
        described = trigger.schedule.describe() if trigger else ""
        return TriggerSummary(
            cursor.key, described, None, False, cursor.error or "it is not in the jobnet's definition"
        )
    next_at = None if cursor.pauses else moment(cursor.next_at, trigger.schedule.zone)
    return TriggerSummary(cursor.key, trigger.schedule.describe(), next_at, bool(cursor.pauses), None)


def upcoming(cursor: Cursor, definition: Definition | None, now: Instant) -> Iterator[Upcoming]:
    trigger = definition.triggers.get(cursor.key) if definition else None
    if trigger is None or cursor.error or cursor.next_at is None:
        return
    left = 1 if trigger.kind == "since_success" else None if trigger.count is None else trigger.count - cursor.count
    after = max(now, cursor.next_at) - 1
    with suppress(BadInput):
        while left != 0 and (firing := trigger.schedule.next_after(after, cursor.since)):
            yield Upcoming(
                cursor.jobnet, trigger.name, to_datetime(firing.at, trigger.schedule.zone), firing.business_date
            )
            after, left = firing.at, left and left - 1
