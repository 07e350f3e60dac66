"""What will happen, from the live state."""

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from jobnet import limits
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.definitions.loading import validate
from jobnet.errors import BadInput
from jobnet.simulation.forecast import live_counts, playback_from
from jobnet.simulation.history import History
from jobnet.simulation.latest import MustComeBy
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.timing.instants import format_time, parse_bound, to_instant
from jobnet.views import Outlook, Run


def forecast(context: Context, jobnet: str | None, *, start: When | None, until: When) -> list[Run]:
    played = outlook(context, jobnet, start=start, until=until, what_if=None, limit=limits.RUNS_AT_ONCE, progress=None)
    if played.cut_short:
        raise BadInput(f"That period has more than {limits.RUNS_AT_ONCE:,} runs; forecast a shorter one.")
    return played.runs


def outlook(
    context: Context,
    jobnet: str | None,
    *,
    start: When | None,
    until: When,
    what_if: dict[str, Any] | None,
    limit: int,
    progress: Callable[[float], None] | None,
) -> Outlook:
    supposed = validate(WhatIf, what_if or {})
    context.limits.check_what_if(len(supposed.nodes or ()) + len(supposed.jobs) + len(supposed.script))
    for tenant in (*supposed.tenants, *(step.tenant or context.tenant for step in supposed.script)):
        context.require_access(tenant)
    if context.confined:
        supposed.confine_to(context.tenant)
    with context.limits.forecasting(context.tenant), context.database.snapshot() as connection:
        allowance = Allowance(context.tenant, limit, context.limits.forecast_seconds)
        now = context.database.now(connection)
        zone = context.zone_of(connection, jobnet) if jobnet else context.usual_zone(connection)
        begins, ends = (parse_bound(str(each), zone, now, ahead=True) for each in (start or "0s", until))
        if ends <= max(begins, now):
            raise BadInput("A forecast must end in the future, and after it begins.")
        history, most = History(connection, context.catalog, now), limit + allowance.runs_of_others
        live = live_counts(connection)

        def begin(prepare: Callable[[Playback], None], without: Collection[str]) -> Playback:
            prepare(playback := playback_from(history, supposed, context.tenant, zone, ends, most, without))
            return playback

        playback, reached = allowance.play(partial(begin, lambda _: None), live, ends, progress)
        played = playback.outlook(reached, context.tenant, jobnet)
        latest = MustComeBy(playback, lambda _, prepare: allowance.play(partial(begin, prepare), live, ends)[0])
        latest.fill(played.deadlines)
    if start:
        played.runs = [run for run in played.runs if to_instant(run.scheduled_at) >= begins]
        played.deadlines = [each for each in played.deadlines if to_instant(each.due_at) >= begins]
    if reached < ends:
        played.cut_short = True
        played.notes.append(f"The forecast stops at {format_time(reached, zone)}, after {limit:,} runs.")
    return played
