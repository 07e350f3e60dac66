"""`jobnet recover`."""

from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import Comment, Json, connect
from jobnet.cli.printing import clock, print_json, say, table

if TYPE_CHECKING:
    from jobnet.client.operations.recovery import Recovery

app = typer.Typer()

LISTED = 20
WAYS_ON = """To go on, choose one:
  jobnet recover --resume                 after a restore or a failover
  jobnet recover --resume --nothing-ran   after a planned move, if nothing has run since that pass
  jobnet recover --as-copy                for a staging copy"""


@app.command()
def recover(
    resume: Annotated[bool, typer.Option("--resume", help="Go on. Work in doubt waits for your word.")] = False,
    nothing_ran: Annotated[
        bool, typer.Option("--nothing-ran", help="With --resume, after a planned move: go on as after an outage.")
    ] = False,
    as_copy: Annotated[
        bool, typer.Option("--as-copy", help="For staging: pause all, cancel live runs, remove channels and access.")
    ] = False,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Say what is in doubt after the database has gone back or been copied, and go on."""
    found = connect(None).recover(resume=resume, nothing_ran=nothing_ran, as_copy=as_copy, comment=comment)
    if json:
        print_json(found)
    elif as_copy:
        say(f"This database is now its own. {found.live_runs:,} live runs and all delayed ones are cancelled.")
        say("Every tenant is paused, and channels, tokens and grants are removed.")
        say("Give it a Redis or a namespace of its own.")
    elif nothing_ran:
        say("A scheduler now goes on as after an outage.")
    elif resume:
        say(f"A scheduler goes on once no job from before is running.{_running(found)}")
        say("Once `jobnet status` succeeds, `jobnet runs --reason in_doubt` lists what waits for you in a tenant,")
        say("and `jobnet runs --state error` has the runs that ended with an `unknown` job.")
    else:
        _print_finding(found)


def _running(found: "Recovery") -> str:
    nodes = ", ".join(f"{count:,} on {node}" for node, count in list(found.running_jobs.items())[:LISTED])
    return f" Still running: {nodes}." if nodes else ""


def _print_finding(found: "Recovery") -> None:
    if not found.standing_still:
        say(f"{found.finding}{_running(found)}")
        return
    say(found.finding)
    if found.last_pass_at and found.lost_until:
        lost = str(found.lost_until - found.last_pass_at).partition(".")[0]
        say(f"Lost: {lost}, from its last pass at {clock(found.last_pass_at)} to {clock(found.lost_until)}.")
    elif found.last_pass_at:
        say(f"Its last pass was at {clock(found.last_pass_at)}. Nothing tells how much has happened since.")
    for note in found.notes:
        say(note)
    print()
    say(f"In doubt: {found.live_runs:,} runs, and the firings of {found.due_triggers:,} triggers.{_running(found)}")
    if found.runs:
        runs = [(each.tenant, each.jobnet, each.id, each.state, each.scheduled_at) for each in found.runs[:LISTED]]
        table(("tenant", "jobnet", "run", "state", "scheduled"), runs)
    if found.triggers:
        due = [(each.tenant, each.jobnet, each.trigger, each.since, each.firings) for each in found.triggers[:LISTED]]
        table(("tenant", "jobnet", "trigger", "due since", "firings"), due)
    print()
    print(WAYS_ON)
