"""Commands on tokens, grants, channels and old history."""

import sys
from typing import Annotated

import typer

from jobnet.cli import grants
from jobnet.cli.grants import OnlyTags, Role, limited_to
from jobnet.cli.options import Comment, DryRun, Json, Tenant, connect
from jobnet.cli.printing import clock, complain, print_json, say, table
from jobnet.errors import BadInput

app = typer.Typer()
token = typer.Typer(help="Tokens for the API and the console.", no_args_is_help=True)
channel = typer.Typer(help="Where alerts go.", no_args_is_help=True)
app.add_typer(token, name="token")
app.add_typer(grants.app, name="grant")
app.add_typer(channel, name="channel")


@token.command("create")
def token_create(
    role: Role,
    tenant: Tenant = None,
    all_tenants: Annotated[bool, typer.Option("--all-tenants", help="For every tenant.")] = False,
    name: Annotated[str | None, typer.Option(help="Whose it is; recorded with what it does.")] = None,
    group: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A group that a hold's `by` can name. May be repeated.")
    ] = None,
    tag: OnlyTags = None,
    expires: Annotated[
        str | None, typer.Option(metavar="WHEN", help="A duration such as 90d, or a time in UTC.")
    ] = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Make a token, and print it this once."""
    if tenant and all_tenants:
        raise BadInput("Give --tenant or --all-tenants, not both.")
    made = connect(tenant).token_create(
        role, all_tenants=all_tenants, name=name, group=group or None, tag=tag or None, expires=expires, comment=comment
    )
    if json:
        print_json(made)
    else:
        terms = limited_to(made.tags) + (f", until {clock(made.expires_at)}" if made.expires_at else "")
        complain(f"Token {made.id}: {role} of {made.tenant or 'all tenants'}{terms}. It is not shown again.")
        print(made.token)


@token.command("list")
def token_list(tenant: Tenant = None, json: Json = False) -> None:
    """List tokens, and the people who have signed on."""
    found = [each for each in connect(tenant).token_list() if tenant in (None, each.tenant)]
    if json:
        print_json(found)
    elif found:
        rows = [
            (
                *(each.id, each.name, each.subject, each.sign_on, each.tenant or "(all)", each.role),
                *(", ".join(each.groups), ", ".join(each.tags or ())),
                *(each.created_at, each.expires_at, each.revoked_at),
            )
            for each in found
        ]
        holder = "id", "name", "subject", "sign-on", "tenant", "role", "groups", "tags"
        table((*holder, "created", "expires", "revoked"), rows)
    else:
        say("There are no tokens.")


@token.command("revoke")
def token_revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID")], tenant: Tenant = None, comment: Comment = None
) -> None:
    """Make a token useless, at once."""
    connect(tenant).token_revoke(token_id, comment=comment)
    say(f"Revoked token {token_id}.")


@channel.command("set")
def channel_set(
    name: str,
    url: Annotated[str, typer.Argument(help="An Apprise URL; - reads it from standard input.")],
    tenant: Tenant = None,
    comment: Comment = None,
) -> None:
    """Bind a name that a tenant's jobnets `notify` to a URL."""
    client = connect(tenant)
    client.channel_set(name, sys.stdin.readline().strip() if url == "-" else url, comment=comment)
    say(f"Channel {name} of tenant {client.tenant} is set.")


@channel.command("list")
def channel_list(tenant: Tenant = None, json: Json = False) -> None:
    """List a tenant's channels, without their URLs."""
    found = connect(tenant).channel_list()
    if json:
        print_json(found)
    elif found:
        table(("channel", "service"), [(each.name, each.service) for each in found])
    else:
        say("There are no channels.")


@channel.command("delete")
def channel_delete(name: str, tenant: Tenant = None, comment: Comment = None) -> None:
    """Unbind a channel, and drop the alerts that wait for it."""
    connect(tenant).channel_delete(name, comment=comment)
    say(f"Deleted channel {name}.")


@app.command()
def prune(
    older_than: Annotated[str, typer.Option(metavar="DURATION", help="Such as 90d.")],
    audit: Annotated[bool, typer.Option("--audit", help="Also the record of who did what, and signals.")] = False,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Delete a tenant's runs that ended long ago. The latest success of each jobnet that exists stays."""
    client = connect(tenant)
    counts = {"runs": client.prune(older_than, dry_run=dry_run, comment=comment)}
    if audit:
        counts["records"] = client.prune_audit(older_than, dry_run=dry_run, comment=comment)
    told = " and ".join(f"{count:,} {kind}" for kind, count in counts.items())
    print_json(counts) if json else say(f"{'Would delete' if dry_run else 'Deleted'} {told} of tenant {client.tenant}.")
