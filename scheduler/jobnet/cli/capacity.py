"""Commands on nodes, tenants and the cluster."""

from typing import Annotated

import typer

from jobnet.cli import pauses
from jobnet.cli.options import Comment, Groups, Jobnets, Jobs, Json, Priority, Tenant, Timezone, connect
from jobnet.cli.printing import complain, print_json, say, table
from jobnet.definitions.rates import describe
from jobnet.errors import BadInput

app = typer.Typer()
node = typer.Typer(help="Change a node.", no_args_is_help=True)
tenants = typer.Typer(help="List or change tenants.", no_args_is_help=True)
app.add_typer(node, name="node")
app.add_typer(tenants, name="tenant")


@app.command()
def nodes(tenant: Tenant = None, json: Json = False) -> None:
    """List nodes with their caps and use."""
    client = connect(tenant)
    found = client.nodes()
    if json:
        print_json(found)
        return
    rows = [
        (
            each.name,
            each.state,
            f"{each.hosted} of {each.jobnets}",
            f"{each.running} of {each.job_cap}",
            each.queued or None,
            None if each.jobs.isdigit() else f"{each.jobs} {each.timezone}",
            ",".join(each.groups),
            each.priority,
            ",".join(each.tenants),
            ",".join(each.overridden),
        )
        for each in found
    ]
    if rows:
        table(
            ("node", "state", "runs", "jobs", "queued", "job cap", "groups", "priority", "tenants", "set by hand"), rows
        )
    else:
        say("No node has joined. Start one with `jobnet worker` or `jobnet up`.")
    for each in found:
        if each.problem:
            say(f"Node {each.name} takes no work. {each.problem}")
    if client.status().leader is None:
        complain("No scheduler is leading, so this may be out of date.")


@app.command()
def status(tenant: Tenant = None, json: Json = False) -> None:
    """Show the cluster's health. Exits 1 unless a leader is making progress."""
    client = connect(tenant)
    found = client.status()
    if json:
        print_json(found)
    elif found.healthy:
        say(f"Leader:  {found.leader}")
        say(f"Nodes:   {', '.join(f'{count} {state}' for state, count in found.nodes.items())}")
        runs = ", ".join(f"{count:,} {state}" for state, count in found.runs.items())
        say(f"Runs:    {runs} (tenant {client.tenant})")
        if found.unsent_alerts:
            say(f"Alerts:  {found.unsent_alerts:,} not yet delivered")
        for broken in found.broken_triggers:
            say(f"Broken:  {broken}")
        for record in found.set_aside:
            say(f"Set aside: {record}")
        for note in found.notes:
            say(f"Note:    {note}")
    if found.problem:
        complain(found.problem)
        raise typer.Exit(1)


@node.command("set")
def node_set(
    name: str,
    jobnets: Jobnets = None,
    jobs: Jobs = None,
    timezone: Timezone = None,
    priority: Priority = None,
    groups: Groups = None,
    reset: Annotated[bool, typer.Option("--reset", help="Go back to the worker's own flags.")] = False,
    comment: Comment = None,
) -> None:
    """Change a node's caps, at once and across restarts."""
    changed = connect(None).node_set(
        name,
        jobnets=jobnets,
        jobs=jobs,
        timezone=timezone,
        priority=priority,
        groups=groups,
        reset=reset,
        comment=comment,
    )
    say(f"Node {name} is changed." if changed else f"Nothing is changed: node {name} has those flags already.")


@node.command("drain")
def node_drain(name: str, comment: Comment = None) -> None:
    """Let a node finish the runs that it hosts, and give it no new work."""
    if not connect(None).node_drain(name, comment=comment):
        say(f"Nothing is changed: node {name} was drained already.")
        return
    say(f"Node {name} takes no new work until `jobnet node resume {name}`, even if it restarts.")


@node.command("resume")
def node_resume(name: str, comment: Comment = None) -> None:
    """Give a drained node work again."""
    changed = connect(None).node_resume(name, comment=comment)
    say(f"Node {name} takes work again." if changed else f"Nothing is changed: node {name} was not drained.")


@node.command("reload")
def node_reload(
    name: Annotated[str | None, typer.Argument()] = None,
    every: Annotated[bool, typer.Option("--all", help="Every node, as after a deployment.")] = False,
    comment: Comment = None,
) -> None:
    """Give a node's next Python jobs fresh processes, and so fresh code."""
    if every == (name is not None):
        raise BadInput("Name one node, or give --all.")
    client = connect(None)
    names = [each.name for each in client.nodes()] if name is None else [name]
    for each in names:
        client.node_reload(each, comment=comment)
        say(f"The next Python jobs on {each} get fresh processes. Running jobs go on.")
    if not names:
        say("There are no nodes.")


@tenants.command("list")
def tenant_list(tenant: Tenant = None, json: Json = False) -> None:
    """List tenants."""
    found = connect(tenant).tenants()
    if json:
        print_json(found)
    elif found:
        rows = [
            (
                each.name,
                f"{each.weight:g}",
                each.max_runs,
                "paused" if each.paused else None,
                ", ".join(f"{name}={describe(limit)}" for name, limit in each.resources.items()),
            )
            for each in found
        ]
        table(("tenant", "weight", "max runs", "state", "resources"), rows)
        for each in found:
            for pause in each.pauses:
                say(pauses.about(f"Tenant {each.name}", pause))
    else:
        say("There are no tenants yet; `jobnet apply` makes them.")


@tenants.command("set")
def tenant_set(
    name: str,
    weight: Annotated[float | None, typer.Option(help="Its share when slots are short. Default: 1.")] = None,
    max_runs: Annotated[int | None, typer.Option(help="The most runs that it may have hosted at once.")] = None,
    no_max_runs: Annotated[bool, typer.Option("--no-max-runs", help="Lift that limit.")] = False,
    comment: Comment = None,
) -> None:
    """Set a tenant's weight or quota."""
    connect(name).tenant_set(weight=weight, max_runs=max_runs, no_max_runs=no_max_runs, comment=comment)
    say(f"Tenant {name} is set.")


@tenants.command("pause")
def tenant_pause(
    name: str,
    start: pauses.From = None,
    until: pauses.Until = None,
    catch_up: pauses.CatchUp = False,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Stop all of a tenant's triggers from firing, now or in a maintenance window."""
    made = connect(name).tenant_pause(start=start, until=until, catch_up=catch_up, comment=comment)
    pauses.tell_paused(f"tenant {name}", made, json, " Its waiting runs and submissions go on.")


@tenants.command("resume")
def tenant_resume(name: str, start: pauses.CallOff = None, comment: Comment = None, json: Json = False) -> None:
    """Let a paused tenant's triggers fire again, from now on. With --from, call off a coming window."""
    pauses.tell_resumed(f"tenant {name}", connect(name).tenant_resume(start=start, comment=comment), json)
