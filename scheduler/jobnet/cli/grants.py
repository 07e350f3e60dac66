"""`jobnet grant`: what the groups of those who sign on may do."""

from typing import Annotated, Literal

import typer

from jobnet.cli.options import Comment, Json, Tenant, connect
from jobnet.cli.printing import print_json, say, table

app = typer.Typer(help="What the groups of those who sign on may do.", no_args_is_help=True)

Group = Annotated[str, typer.Argument(metavar="GROUP", help="As the identity provider writes it.")]
Role = Annotated[Literal["viewer", "operator", "admin"], typer.Option(case_sensitive=False)]
OnlyTags = Annotated[
    list[str] | None,
    typer.Option("--tag", metavar="TAG", help="Change only jobnets with this tag, and no definition. May be repeated."),
]


def limited_to(tags: list[str] | None) -> str:
    return f", for jobnets tagged {' or '.join(tags)}" if tags else ""


@app.command("set")
def grant_set(
    group: Group, role: Role, tag: OnlyTags = None, tenant: Tenant = None, comment: Comment = None, json: Json = False
) -> None:
    """Say what a group's members may do in a tenant."""
    grant = connect(tenant).grant_set(group, role, tag=tag or None, comment=comment)
    if json:
        print_json(grant)
    else:
        say(f"Group {grant.group}: {grant.role} of {grant.tenant}{limited_to(grant.tags)}.")


@app.command("list")
def grant_list(tenant: Tenant = None, json: Json = False) -> None:
    """List a tenant's grants."""
    found = connect(tenant).grant_list()
    if json:
        print_json(found)
    elif found:
        table(("group", "role", "tags"), [(each.group, each.role, ", ".join(each.tags or ())) for each in found])
    else:
        say("There are no grants.")


@app.command("delete")
def grant_delete(group: Group, tenant: Tenant = None, comment: Comment = None) -> None:
    """Take a group's grant away, at once."""
    connect(tenant).grant_delete(group, comment=comment)
    say(f"Deleted the grant of group {group}.")
