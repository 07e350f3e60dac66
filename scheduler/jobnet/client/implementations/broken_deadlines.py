"""Which deadlines a step would break, from one forecast without it and one with it."""

from collections.abc import Collection

from jobnet import limits, store
from jobnet.client.context import Context
from jobnet.client.operations.overrides import BrokenDeadlines
from jobnet.engine.records import Run
from jobnet.errors import BadInput, Busy, Refused
from jobnet.simulation.forecast import live_counts, playback_from
from jobnet.simulation.history import History
from jobnet.simulation.lookahead import Coming, Lookahead, records_of, require_whole
from jobnet.simulation.neighbours import Allowance
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.timing.instants import DAY, UTC, Instant
from jobnet.timing.phrases import counted
from jobnet.views import Deadline

FARTHEST_DAYS = 35
SECONDS_FOR_A_FORECAST = 4
"""The step itself waits meanwhile, so this holds even for a client that has no limits."""
DEADLINES_LISTED = 100
DEADLINES_NAMED = 3
GUESSES_LISTED = 20
_NONE_BROKEN = "It breaks no deadline."
_ByDate = dict[tuple[str, str], Deadline]
"""Deadlines by jobnet and business date, the first due first."""


def broken_deadlines(
    context: Context, connection: store.Connection, step: WhatIf | Run, now: Instant, until: Instant
) -> BrokenDeadlines:
    """Returns the tenant's deadlines before `until` that are met as things stand, and not after a step.

    The step is a what-if, or a run to rerun now.
    All of them take part, since a run may be kept from a slot as well as wait for a jobnet. The connection is a
    snapshot that was taken at `now`. Where no forecast can be had, the answer says so and nothing is raised.
    """
    if not (cursors := store.deadlines.cursors(connection, [context.tenant])):
        return BrokenDeadlines(_NONE_BROKEN)
    if until > now + FARTHEST_DAYS * DAY:
        return BrokenDeadlines("It is too far ahead to forecast whether it breaks a deadline.", known=False)
    lookahead = Lookahead(connection, context.catalog, now)
    try:
        wanted = [each for each in lookahead.all_coming(cursors, until) if each.due_at > now]
        with context.limits.forecasting(context.tenant):
            before, after = (_play(context, lookahead, each, wanted) for each in (WhatIf(), step))
    except (Refused, Busy) as error:
        return BrokenDeadlines(f"Whether it breaks a deadline is not known. {error.sentence}", known=False)
    except BadInput:
        return BrokenDeadlines("Too much comes first to forecast whether it breaks a deadline.", known=False)
    if isinstance(step, Run):
        return _compared(before, after, {(step.jobnet, step.business_date)})
    return _compared(before, after, {(each.what[1], str(each.day)) for each in step.script})


def _compared(before: _ByDate, after: _ByDate, own: Collection[tuple[str, str]]) -> BrokenDeadlines:
    """Tells of the deadlines that differ, and of those of the dates that the step names as its `own`.

    A date that needs no success as things stand, such as one that is skipped, is not among those `before`.
    """
    changed = {
        key: each
        for key, each in after.items()
        if key in own or key not in before or before[key].expected_at != each.expected_at
    }
    broken, already = list[Deadline](), list[Deadline]()
    for key, each in changed.items():
        if each.state == "at_risk":
            (already if key in before and before[key].state == "at_risk" else broken).append(each)
    guesses = list(dict.fromkeys(guess for each in broken or changed.values() for guess in each.guesses))
    told = f"It breaks {counted(len(broken), 'deadline')}: {_named(broken)}." if broken else _NONE_BROKEN
    if already:
        told = f"{told if broken else 'It breaks no further deadline.'} At risk with or without it: {_named(already)}."
    if guesses:
        told += f" That rests on {'a guess' if len(guesses) == 1 else 'guesses, such as'}: {guesses[0]}"
    return BrokenDeadlines(told, broken[:DEADLINES_LISTED], guesses[:GUESSES_LISTED])


def _play(context: Context, lookahead: Lookahead, step: WhatIf | Run, wanted: Collection[Coming]) -> _ByDate:
    if not wanted:
        return {}
    tenant, connection, until = context.tenant, lookahead.connection, lookahead.horizon(wanted)
    allowance = Allowance(tenant, limits.RUNS_AT_ONCE, SECONDS_FOR_A_FORECAST)
    history = History(connection, context.catalog, lookahead.now)
    history.will_ask(each.jobnet for each in wanted)

    def start(without: Collection[str]) -> Playback:
        what_if, most = WhatIf() if isinstance(step, Run) else step, allowance.runs + allowance.runs_of_others
        playback = playback_from(history, what_if, tenant, UTC, until, most, without)
        if isinstance(step, Run) and playback.expectations:
            playback.expectations.rerun(lookahead.now, step)
        return playback

    playback, _ = allowance.play(start, live_counts(connection), until)
    require_whole(playback, allowance, wanted)
    if refusal := next((note for note in playback.script.notes if " is refused: " in note), None):
        raise Refused(refusal)
    found = playback.verdicts().listed(records_of(playback, wanted))
    return {(each.jobnet, each.business_date.isoformat()): each for each in found}


def _named(deadlines: list[Deadline]) -> str:
    named = [
        f"{each.jobnet} is due by {each.due_at:%a %Y-%m-%d %H:%M %Z}, and would "
        + (f"succeed at {each.expected_at:%a %H:%M}" if each.expected_at else "have no success in sight")
        for each in deadlines[:DEADLINES_NAMED]
    ]
    return "; ".join(named + [f"and {len(deadlines) - len(named):,} more"] * (len(deadlines) > len(named)))
