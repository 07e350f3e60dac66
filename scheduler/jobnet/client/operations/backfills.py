"""Runs for the firings of a past period."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from jobnet import limits, store
from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation
from jobnet.errors import BadInput, Refused
from jobnet.timing.instants import Instant, parse_time
from jobnet.views import Run

if TYPE_CHECKING:
    from jobnet.client.context import Context
    from jobnet.definitions.compiled import Trigger


@dataclass
class Backfill:
    runs: list[Run]
    covered: int
    """Firings of the period that were left alone, because their run has started or is waiting."""


@operation("POST", "jobnets/{jobnet}/backfill", "operator")
def backfill(
    context: Context,
    jobnet: Name,
    start: When,
    until: When,
    *,
    trigger: Name | None = None,
    dry_run: bool = False,
    comment: Words | None = None,
) -> Backfill:
    """Submit a run for each past firing from `start` to before `until` that has none started or waiting."""
    from jobnet.engine import records
    from jobnet.engine.states import Origin

    tenant, ids = context.tenant, context.backend.ids
    with context.database.read() as connection:
        head = context.head(connection, jobnet)
        zone = head.definition.own.zone
        begins, ends = parse_time(str(start), zone), parse_time(str(until), zone)
        if ends <= begins:
            raise BadInput("The period must end after it begins.")
        timed = [
            (key, each)
            for key, each in head.definition.triggers.items()
            if each.kind not in ("events", "since_success") and trigger in (None, each.name)
        ]
        if not timed:
            raise Refused(f"{jobnet} has no trigger{f' {trigger}' if trigger else ''} that fires at set times.")
        origins = {cursor.key: cursor.since for cursor in store.cursors.with_retired(connection, tenant, jobnet)}
        every = heapq.merge(*(_firings(each, origins.get(key, begins), begins, ends) for key, each in timed))
        firings = list(islice(every, limits.RUNS_AT_ONCE + 1))
    if len(firings) > limits.RUNS_AT_ONCE:
        raise BadInput(f"That period has more than {limits.RUNS_AT_ONCE:,} firings, the limit of one backfill.")
    with context.database.write() as connection:
        store.tenants.lock(connection, tenant)
        covered = store.runs.covered_firings(connection, tenant, jobnet, begins, ends)
        past = [firing for firing in firings if firing[0] < head.now]
        runs = [
            records.Run(
                ids.run(head.now),
                tenant,
                jobnet,
                head.version,
                at,
                day,
                trigger=name,
                origin=Origin.BACKFILL,
                who=context.who,
            )
            for at, name, day in past
            if (at, name) not in covered
        ]
        views = context.new_views(head, runs)
        if not dry_run:
            store.runs.add(connection, runs)
            period = {"start": str(start), "until": str(until)}
            context.record(connection, "backfill", jobnet, comment, head.now, **period, runs=len(runs))
    context.backend.wake("submissions")
    return Backfill(views, len(past) - len(runs))


def _firings(trigger: Trigger, origin: Instant, begins: Instant, ends: Instant) -> Iterator[tuple[Instant, str, str]]:
    schedule = trigger.schedule
    if trigger.kind == "every" and schedule.begins is None and origin > begins:
        # The grid starts at the apply, so it is carried back from there.
        first, second = schedule.next_after(origin - 1, origin), schedule.next_after(origin, origin)
        step = second.at - first.at if first and second and second.at > first.at else origin - begins
        origin -= -((begins - origin) // step) * step
    after = begins - 1
    while (firing := schedule.next_after(after, origin)) and firing.at < ends:
        yield firing.at, trigger.name, firing.business_date.isoformat()
        after = firing.at
