"""Stored jobnets and their triggers: what there is, and what comes next."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from jobnet import store
from jobnet.client.arguments import Limit, Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.params import texts_of
from jobnet.errors import BadInput
from jobnet.timing.instants import UTC, Instant, to_datetime
from jobnet.views import moment

if TYPE_CHECKING:
    from jobnet.client.context import Context
    from jobnet.definitions.compiled import Definition
    from jobnet.engine.records import Cursor


JOBNETS_READ_AT_ONCE = 900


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


@operation("GET", "jobnets", "viewer", paged=("after", "name"))
def list_(
    context: Context, *, containing: Words | None = None, after: Name | None = None, limit: Limit = 1000
) -> list[JobnetSummary]:
    """By name. For the next page, pass the last name as `after`."""
    with context.database.read() as connection:
        heads = store.jobnets.page(connection, context.tenant, limit, containing=containing, after=after)
        return [
            summary
            for first in range(0, len(heads), JOBNETS_READ_AT_ONCE)
            for summary in _summaries(context, connection, heads[first : first + JOBNETS_READ_AT_ONCE])
        ]


@operation("GET", "jobnets/{jobnet}", "viewer")
def jobnet(context: Context, jobnet: Name) -> JobnetSummary:
    """One entry of `list`."""
    with context.database.read() as connection:
        if heads := store.jobnets.page(connection, context.tenant, 1, name=jobnet):
            return _summaries(context, connection, heads)[0]
        raise context.no_jobnet(connection, jobnet)


@operation("GET", "next", "viewer")
def next_(
    context: Context, jobnet: Name | None = None, *, count: Annotated[int, Field(ge=1, le=10_000)] = 10
) -> list[Upcoming]:
    """The next firings by the clock alone. `forecast` takes overlap and capacity into account too."""
    with context.database.read() as connection:
        now = context.head(connection, jobnet).now if jobnet else context.database.now(connection)
        known = store.cursors.soonest(connection, context.tenant, jobnet, None if jobnet else count + 1000)
        context.catalog.prefetch(connection, (cursor.version for cursor in known))
        streams = [upcoming(cursor, context.definition(connection, cursor.version), now) for cursor in known]
    return [*islice(heapq.merge(*streams, key=lambda each: each.at.timestamp()), count)]


def _summaries(
    context: Context, connection: store.Connection, heads: list[store.jobnets.Listed]
) -> list[JobnetSummary]:
    from jobnet.engine.submissions import declared_params

    now, known = context.database.now(connection), defaultdict(list)
    for cursor in store.cursors.live(connection, context.tenant, [head.name for head in heads]):
        known[cursor.jobnet].append(cursor)
    context.catalog.prefetch(connection, (head.version for head in heads))
    summaries = []
    for head in heads:
        definition = context.definition(connection, head.version)
        plan = definition.plan_at(now) if definition else None
        triggers = [_summarise(cursor, definition) for cursor in known[head.name]]
        summaries.append(
            JobnetSummary(
                context.tenant,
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
