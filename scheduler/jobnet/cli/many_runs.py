"""The filters by which `cancel`, `continue`, `done` and `rerun` pick runs."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jobnet.cli.printing import complain, print_json, say, table
from jobnet.errors import BadInput
from jobnet.timing.phrases import counted

if TYPE_CHECKING:
    from jobnet.client.operations.run_commands import Picked, Restarted

RUNS_LISTED = 50
AnyRun = Annotated[str | None, typer.Argument(metavar="[RUN]")]
OfJobnet = Annotated[str | None, typer.Option("--jobnet", metavar="NAME", help="Every live run of this jobnet.")]
LiveState = Annotated[Literal["waiting", "running", "held"] | None, typer.Option(case_sensitive=False)]
LiveReason = Annotated[
    Literal["in_doubt", "not_due", "paused", "excluded"] | None,
    typer.Option(case_sensitive=False, help="Only live runs that wait for this."),
]
Since = Annotated[str | None, typer.Option(metavar="TIME", help="Scheduled at or after this. 2h is two hours ago.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="Scheduled before this. 2h is two hours ago.")]


def refuse_filters(*given: object) -> None:
    if any(given):
        raise BadInput("Give a run or filters, not both. --dry-run goes with filters.")


def print_restarted(runs: "list[Restarted]", dry_run: bool, json: bool) -> None:
    left_out = [run for run in runs if run.left_out]
    if json:
        print_json(runs)
    elif left_out:
        rows = [(run.id, run.jobnet, run.scheduled_at, run.detail) for run in left_out[:RUNS_LISTED]]
        table(("left out", "jobnet", "scheduled", "why"), rows)
        say(f"Left out {counted(len(left_out), 'run')}.")
    _tell([run for run in runs if not run.left_out], "Would rerun" if dry_run else "Rerunning", dry_run, json)


def print_picked(runs: "list[Picked]", verb: str, dry_run: bool, json: bool) -> None:
    """`verb` says what was done to them, or would be."""
    if json:
        print_json(runs)
    _tell(runs, verb, dry_run, json)


def _tell(runs: "Sequence[Picked | Restarted]", verb: str, dry_run: bool, json: bool) -> None:
    if not dry_run and not all(each.done or each.refusal for each in runs):
        complain("No scheduler has taken all the commands yet. They are stored, and act when one does.")
    taken = [run for run in runs if not run.refusal]
    if not json:
        if taken:
            rows = [(run.id, run.jobnet, run.scheduled_at, run.was) for run in taken[:RUNS_LISTED]]
            table(("run", "jobnet", "scheduled", "was"), rows)
        say(f"{verb} {counted(len(taken), 'run')}.")
    if refused := [f"Run {run.id}: {run.refusal}" for run in runs if run.refusal]:
        complain("\n".join([f"Refused for {counted(len(refused), 'run')}.", *refused[:RUNS_LISTED]]))
