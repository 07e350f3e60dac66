"""Whether business dates will succeed in time, what hangs on a run, and how many nodes that takes."""

import time
from collections.abc import Callable
from typing import Any

from jobnet import limits, store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.definitions import export
from jobnet.client.implementations.tags import selected
from jobnet.definitions.loading import validate
from jobnet.definitions.reader import read
from jobnet.engine.records import NodeFlags
from jobnet.errors import BadInput, NotFound
from jobnet.simulation.history import History
from jobnet.simulation.impact import impact_of
from jobnet.simulation.latest import MustComeBy
from jobnet.simulation.lookahead import DEADLINES_AT_ONCE, Coming, Lookahead, checked, records_of, require_whole
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.sizing import Sizing
from jobnet.simulation.what_if import TenantShare, WhatIf
from jobnet.timing.instants import DAY, parse_bound
from jobnet.views import Deadline, Impact, Size

FARTHEST_DAYS = 400


def deadlines(
    context: Context,
    jobnet: str | None,
    *,
    tag: str | None,
    since: When | None,
    until: When | None,
    progress: Callable[[float], None] | None,
) -> list[Deadline]:
    with context.database.snapshot() as connection:
        now, tenant = context.database.now(connection), context.tenant
        names = selected(context, connection, jobnet, tag, even_deleted=True)
        zone = context.zone_of(connection, names[0]) if names else context.usual_zone(connection)
        ends = None if until is None else parse_bound(str(until), zone, now, ahead=True)
        begins = min(now, ends or now) - DAY if since is None else parse_bound(str(since), zone, now)
        if ends is not None and ends <= begins:
            raise BadInput("The period must end after it begins.")
        if ends is not None and ends > now + FARTHEST_DAYS * DAY:
            raise BadInput(f"Deadlines are forecast at most {FARTHEST_DAYS} days ahead.")
        lookahead = Lookahead(connection, context.catalog, now)
        chosen = set(names or ())
        cursors = [each for each in store.deadlines.cursors(connection, [tenant]) if not names or each.jobnet in chosen]
        judged_until = min(now + 1, ends or now + 1)
        stored = store.deadlines.records(connection, tenant, jobnet, begins, judged_until, DEADLINES_AT_ONCE + 1, tag)
        each_date = {each[1:]: each for each in map(Coming.of, checked(stored))}
        each_date |= {each[1:]: each for each in lookahead.all_coming(cursors, ends) if each.due_at >= begins}
        if not (wanted := list(each_date.values())):
            return []
        with context.limits.forecasting(tenant):
            allowance = Allowance(tenant, limits.RUNS_AT_ONCE, context.limits.forecast_seconds)
            playback = lookahead.play(allowance, wanted, progress)
            require_whole(playback, allowance, wanted)
            latest = MustComeBy(playback, lambda some, prepare: lookahead.play(allowance, some, None, prepare))
            return latest.fill(playback.verdicts().listed(records_of(playback, wanted)))


def impact(context: Context, run_id: str, *, progress: Callable[[str], None] | None) -> Impact:
    with context.limits.forecasting(context.tenant), context.database.snapshot() as connection:
        lookahead = Lookahead(connection, context.catalog, context.database.now(connection))
        allowance = Allowance(context.tenant, limits.RUNS_AT_ONCE, context.limits.forecast_seconds)
        return impact_of(lookahead, allowance, context.run(connection, run_id), progress)


def size(
    context: Context,
    *,
    start: When,
    until: When,
    jobnets: int | None,
    jobs: str | int | None,
    timezone: str | None,
    what_if: dict[str, Any] | None,
    progress: Callable[[int | None, float], None] | None,
) -> Size:
    supposed, tenant, seconds = validate(WhatIf, what_if or {}), context.tenant, context.limits.forecast_seconds
    context.limits.check_what_if(len(supposed.jobs) + len(supposed.script))
    if any(each not in (None, tenant) for each in (*supposed.tenants, *(step.tenant for step in supposed.script))):
        raise BadInput(f"Only tenant {tenant} takes part, so the what-if can name no other.")
    began = time.thread_time()

    def check(nodes: int | None, part: float) -> None:
        if seconds is not None and time.thread_time() - began > seconds:
            raise BadInput(f"That takes more than {seconds:g} s; choose a shorter period, or give `size` the files.")
        if progress:
            progress(nodes, part)

    with context.limits.forecasting(tenant):
        document = export(context, None, version=None)
        if not document["jobnets"]:
            raise NotFound(f"Tenant {tenant} has no jobnets.")
        bundle = read([document], tenant=tenant, files=False)
        with context.database.snapshot() as connection:
            now, zone = context.database.now(connection), context.usual_zone(connection)
            for each in store.tenants.by_name(connection, tenant):
                supposed.tenants.setdefault(tenant, TenantShare(weight=each.weight, max_runs=each.max_runs))
            begins, ends = (parse_bound(str(each), zone, now, ahead=True) for each in (start, until))
            history = History(connection, context.catalog, now)
            return Sizing(bundle, supposed, zone, begins, ends, history, check).fewest(
                NodeFlags(jobnets, jobs, timezone)
            )
