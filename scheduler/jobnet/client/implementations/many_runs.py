"""One command to all the live runs that some filters pick."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.implementations.approvals import Agreement
from jobnet.client.implementations.tag_limits import out_of_bounds
from jobnet.client.operations.run_commands import Picked
from jobnet.engine.records import Run
from jobnet.errors import BadInput
from jobnet.store.bulk import chunks
from jobnet.timing.instants import UTC, to_datetime

_FITS: dict[str, Callable[[Run], bool]] = {
    "cancel": lambda run: run.in_doubt or not run.cancelling,
    "continue": lambda run: run.in_doubt or run.suspended,
    "done": lambda run: run.in_doubt or run.is_unplaced,
}


class Choice(NamedTuple):
    jobnet: str | None
    state: str | None
    reason: str | None
    since: When | None
    until: When | None
    among: list[str] | None


def give_to_many(
    context: Context, action: str, choice: Choice, dry_run: bool, comment: str | None, patience: float
) -> list[Picked]:
    """It waits for a scheduler's answers for `patience` seconds."""
    if not any(choice):
        raise BadInput("Name a run, or choose runs with --jobnet, --state, --reason, --since or --until.")
    tenant, database = context.tenant, context.database
    with database.read() as connection:
        zone = context.zone_of(connection, choice.jobnet) if choice.jobnet else UTC
        begins, ends = context.past_period(connection, zone, choice.since, choice.until)

        def pick(on: store.Connection, among: list[str] | None) -> list[Run]:
            found = store.runs.live(on, tenant, choice.jobnet, choice.state, choice.reason, begins, ends, among)
            return list(filter(_FITS[action], found))

        def view(run: Run, done: bool = False, refusal: str | None = None) -> Picked:
            was = "waiting" if run.state == "new" else run.state
            return Picked(run.id, run.jobnet, to_datetime(run.scheduled_at, zone), was, done, refusal)

        asked = store.commands.pending(connection, tenant, action)
        picked = [run for run in pick(connection, choice.among) if run.id not in asked]
        advice = "Nothing is changed. Choose fewer runs, with --since or --until."
        denied = out_of_bounds(context, connection, {run.jobnet for run in picked})
        answers = context.limits.whole((view(run, refusal=denied.get(run.jobnet)) for run in picked), advice)
        if action == "done":
            permitted = (run for run in picked if run.jobnet not in denied)
            outvoted = Agreement(context, connection, action, {}, comment).refusals(permitted, dry_run)
            answers = [replace(each, refusal=each.refusal or outvoted.get(each.id)) for each in answers]
        if dry_run:
            return answers
        picked = [run for run, answer in zip(picked, answers, strict=True) if not answer.refusal]
        # Newest first, so that no cancellation frees the way for a run that is yet to get its own.
        ids, picked = [run.id for run in (picked[::-1] if action == "continue" else picked)], []
        began = database.now(connection)
        for some_ids in chunks(ids):
            with database.write() as writing:
                # With the leader held, one that has started meanwhile is no longer `waiting`.
                now, some = store.edits.hold_leader(database, writing), pick(writing, some_ids)
                command = context.command(action, "", now, comment, {})
                store.commands.add_for_runs(writing, command, [run.id for run in some], action == "continue")
            picked += some
            context.backend.wake("commands")
        mine, deadline = {run.id for run in picked}, time.monotonic() + patience * context.has_leader(connection)
        while (asked := mine & store.commands.pending(connection, tenant, action)) and time.monotonic() < deadline:
            time.sleep(0.05)
        refusals = store.commands.refusals(connection, tenant, action, mine, began)
        beyond_the_tags = [each for each in answers if each.refusal]
        return [view(run, run.id not in asked, refusals.get(run.id)) for run in picked] + beyond_the_tags
