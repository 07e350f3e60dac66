"""Pausing and resuming, and the words for it that the tenant's commands share."""

from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import AnyJobnet, Comment, Json, Tag, Tenant, connect
from jobnet.cli.printing import clock, complain, print_json, say
from jobnet.limits import RUNS_AT_ONCE
from jobnet.timing.phrases import counted

if TYPE_CHECKING:
    from jobnet.client.operations.pauses import Pause

app = typer.Typer()

Trigger = Annotated[str | None, typer.Option(help="Only this trigger.")]
From = Annotated[str | None, typer.Option("--from", metavar="TIME", help="When the window begins. Default: now.")]
Until = Annotated[str | None, typer.Option(metavar="TIME", help="When it ends, or in how long. Default: at `resume`.")]
CatchUp = Annotated[bool, typer.Option("--catch-up", help="Firings in the window wait, and start when it ends.")]
CallOff = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Only the window that begins then.")]


def span(pause: "Pause") -> str:
    begins = f" from {clock(pause.begins)}" if pause.begins and not pause.in_force else ""
    return f"{begins}{f' until {clock(pause.until)}' if pause.until else ''}{', to catch up after' * pause.catch_up}"


def about(subject: str, pause: "Pause") -> str:
    by = f", by {pause.who} at {clock(pause.given_at)}" if pause.given_at else ""
    why = f" ({pause.comment})" if pause.comment else ""
    subject = f"Trigger {pause.trigger} of {subject}" if pause.trigger else subject
    return f"{subject} {'is' if pause.in_force else 'will be'} paused{span(pause)}{by}{why}."


def tell_resumed(subject: str, windows: "list[Pause]", json: bool) -> None:
    if json:
        print_json(windows)
        return
    if not windows or any(each.in_force for each in windows):
        say(f"Resumed {subject}.")
    for each in windows:
        if not each.in_force:
            say(f"Called off the window of {subject}{span(each)}.")


def _named(jobnet: str | None, trigger: str | None) -> str:
    return f"trigger {trigger} of {jobnet}" if trigger else str(jobnet)


@app.command()
def pause(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    trigger: Trigger = None,
    start: From = None,
    until: Until = None,
    catch_up: CatchUp = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Stop a jobnet's triggers from firing, now or in a maintenance window. Waiting runs and submissions go on."""
    made = connect(tenant).pause(
        jobnet, tag=tag, trigger=trigger, start=start, until=until, catch_up=catch_up, comment=comment
    )
    subject = f"{counted(len(made.jobnets), 'jobnet')} with the tag {tag}" if tag else _named(jobnet, trigger)
    print_json(made) if json else say(f"Paused {subject}{span(made)}.")


@app.command()
def resume(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    trigger: Trigger = None,
    start: CallOff = None,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Let a paused jobnet fire again, from now on. If it is not paused, call off its coming windows."""
    client = connect(tenant)
    windows = client.resume(jobnet, tag=tag, trigger=trigger, start=start, comment=comment)
    tell_resumed(f"the jobnets with the tag {tag}" if tag else _named(jobnet, trigger), windows, json)
    if jobnet:
        still = [each.name for each in client.jobnet(jobnet).triggers if each.paused and trigger in (None, each.name)]
    else:
        jobnets = client.list(tag=tag, limit=RUNS_AT_ONCE)
        still = [f"{one.name}/{each.name}" for one in jobnets for each in one.triggers if each.paused]
    if still:
        complain(f"Still paused, on their own or with their jobnet or tenant: {', '.join(still)}.")
