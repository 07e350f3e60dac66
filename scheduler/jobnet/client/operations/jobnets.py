"""Stored jobnets and their triggers: what there is, and what comes next."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from jobnet import store
from jobnet.client.arguments import Limit, Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.params import texts_of
from jobnet.timing.calendars import CalendarExhausted
from jobnet.timing.instants import UTC, to_datetime
from jobnet.views import moment

if TYPE_CHECKING:
    from jobnet.client.context import Context
    from jobnet.engine.records import Cursor
    from jobnet.engine.triggers.projection import Projection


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
    calendar_runs_out: date | None = None
    """On a trigger's last firing, if it is the last only because its calendar does not know this day."""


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
    from jobnet.client.projections import project

    with context.database.read() as connection:
        now = context.head(connection, jobnet).now if jobnet else context.database.now(connection)
        if jobnet:
            known = store.cursors.live(connection, context.tenant, [jobnet])
        else:
            known = store.cursors.soonest(connection, context.tenant, count + 1000)
        streams = map(_upcoming, project(context, connection, known, now))
    return [*islice(heapq.merge(*streams, key=lambda each: each.at.timestamp()), count)]


def _summaries(
    context: Context, connection: store.Connection, heads: list[store.jobnets.Listed]
) -> list[JobnetSummary]:
    from jobnet.client.projections import project
    from jobnet.engine.submissions import declared_params

    now, known = context.database.now(connection), defaultdict(list)
    cursors = store.cursors.live(connection, context.tenant, [head.name for head in heads])
    for cursor in cursors:
        known[cursor.jobnet].append(cursor)
    projections = {each.cursor.id: each for each in project(context, connection, cursors, now)}
    context.catalog.prefetch(connection, (head.version for head in heads))
    summaries = []
    for head in heads:
        definition = context.definition(connection, head.version)
        plan = definition.plan_at(now) if definition else None
        triggers = [_summarise(cursor, projections.get(cursor.id)) for cursor in known[head.name]]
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


def _summarise(cursor: Cursor, projection: Projection | None) -> TriggerSummary:
    if projection is None:
        return TriggerSummary(cursor.key, "", None, False, cursor.error or "it is not in the jobnet's definition")
    schedule, first, error = projection.trigger.schedule, None, cursor.error
    try:
        first = next(projection.ahead(), None)
    except CalendarExhausted as ran_out:
        error = str(ran_out)
    next_at = moment(first.at, schedule.zone) if first and not cursor.pauses else None
    return TriggerSummary(cursor.key, schedule.describe(), next_at, bool(cursor.pauses), error)


def _upcoming(projection: Projection) -> Iterator[Upcoming]:
    """It looks one firing ahead, to tell whether that is the last that the calendar knows."""
    trigger, last = projection.trigger, None
    try:
        for firing in projection.coming():
            if last:
                yield last
            at = to_datetime(firing.at, trigger.schedule.zone)
            last = Upcoming(projection.cursor.jobnet, trigger.name, at, firing.business_date)
    except CalendarExhausted as error:
        if last:
            last.calendar_runs_out = error.day
    if last:
        yield last
