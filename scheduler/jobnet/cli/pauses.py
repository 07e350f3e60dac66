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
CallOff = Annotated[str | None, typer.Option("--from", metavar="TIME", help="Call off the window that begins then.")]


def span(pause: "Pause") -> str:
    begins = f" from {clock(pause.begins)}" if pause.begins and not pause.in_force else ""
    return f"{begins}{f' until {clock(pause.until)}' if pause.until else ''}{', to catch up after' * pause.catch_up}"


def about(subject: str, pause: "Pause") -> str:
    by = f", by {pause.who} at {clock(pause.given_at)}" if pause.given_at else ""
    why = f" ({pause.comment})" if pause.comment else ""
    subject = f"Trigger {pause.trigger} of {subject}" if pause.trigger else subject
    return f"{subject} {'is' if pause.in_force else 'will be'} paused{span(pause)}{by}{why}."


def tell_paused(subject: str, made: "Pause", json: bool, more: str = "") -> None:
    if json:
        print_json(made)
    elif made.repeated:
        say(f"Nothing is changed: {subject} had that pause already{span(made)}.")
    else:
        say(f"Paused {subject}{span(made)}.{more}")


def tell_resumed(subject: str, ended: "list[Pause]", json: bool) -> None:
    if json:
        print_json(ended)
    elif not ended:
        say(f"Nothing is changed: no pause of {subject} is in force. `--from TIME` calls off a coming window.")
    elif not any(each.in_force for each in ended):
        for each in ended:
            say(f"Called off the window of {subject}{span(each)}.")
    elif any(each.another_holds for each in ended):
        say(f"Ended the pause of {subject}, but another is in force, so nothing fires yet.")
    else:
        say(f"Resumed {subject}.")


def owner(jobnet: str, tenant: str, pause: "Pause") -> str:
    """Returns the subject for `about`."""
    return f"Tenant {tenant}" if pause.scope == "tenant" else jobnet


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
    tell_paused(subject, made, json)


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
    """Let a paused jobnet fire again, from now on. With --from, call off a coming window."""
    client = connect(tenant)
    ended = client.resume(jobnet, tag=tag, trigger=trigger, start=start, comment=comment)
    tell_resumed(f"the jobnets with the tag {tag}" if tag else _named(jobnet, trigger), ended, json)
    if jobnet:
        for left in client.jobnet(jobnet).pauses:
            if trigger is None or left.trigger in (None, trigger):
                complain(about(owner(jobnet, client.tenant, left), left))
        return
    jobnets = client.list(tag=tag, limit=RUNS_AT_ONCE)
    if still := [f"{one.name}/{each.name}" for one in jobnets for each in one.triggers if each.paused]:
        complain(f"Still paused, on their own or with their jobnet or tenant: {', '.join(still)}.")
