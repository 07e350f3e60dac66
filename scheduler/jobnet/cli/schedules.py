"""The commands for run-time schedules."""

from typing import Annotated, Any

import typer

from jobnet.cli.options import Comment, Jobnet, Json, Params, Tenant, connect, pairs
from jobnet.cli.pauses import about, owner
from jobnet.cli.printing import clock, print_json, say, table
from jobnet.errors import BadInput

app = typer.Typer(help="Add triggers to a stored jobnet, with no edit of its definition.", no_args_is_help=True)

PAGE = 5000
Name = Annotated[str, typer.Argument(metavar="NAME")]
Text = Annotated[str | None, typer.Option()]
Texts = Annotated[list[str] | None, typer.Option(help="May be repeated.")]
Flag = Annotated[bool | None, typer.Option()]


@app.command("set")
def set_(
    jobnet: Jobnet,
    name: Name,
    cron: Text = None,
    quartz: Text = None,
    every: Text = None,
    at: Texts = None,
    business_day: Texts = None,
    nth_business_day: Texts = None,
    since_success: Text = None,
    time: Texts = None,
    counting: Text = None,
    months: Texts = None,
    cycle: Text = None,
    count: Text = None,
    timezone: Text = None,
    calendar: Text = None,
    if_closed: Text = None,
    if_closed_within: Text = None,
    shift: Text = None,
    shift_within: Text = None,
    begins: Text = None,
    ends: Text = None,
    exclude: Texts = None,
    jitter: Text = None,
    start_within: Text = None,
    coalesce: Flag = None,
    catch_up: Flag = None,
    keys: Annotated[
        str | None,
        typer.Option(metavar="YAML", help="Any of a trigger's keys, such as '{events: {any: {signal: go}}}'."),
    ] = None,
    param: Params = None,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Add or replace a schedule. Each option is the trigger key of that name."""
    kinds = {"cron": cron, "quartz": quartz, "every": every, "at": at, "since_success": since_success}
    days = {"business_day": business_day, "nth_business_day": nth_business_day, "time": time, "calendar": calendar}
    days |= {"counting": counting, "months": months, "cycle": cycle}
    bounds = {"count": count, "begins": begins, "ends": ends, "exclude": exclude, "start_within": start_within}
    rest = {"timezone": timezone, "if_closed": if_closed, "shift": shift, "jitter": jitter}
    rest |= {"if_closed_within": if_closed_within, "shift_within": shift_within}
    flags = {"coalesce": coalesce, "catch_up": catch_up, "params": pairs(param) or None}
    given = {key: value for key, value in {**kinds, **days, **bounds, **rest, **flags}.items() if value is not None}
    written = _mapping(keys) if keys else {}
    if twice := given.keys() & written.keys():
        raise BadInput(f"{min(twice)} is given both as an option and in --keys.")
    made = connect(tenant).schedule_set(jobnet, name, written | given, comment=comment)
    coming = f" Next: {clock(made.next_at)}." if made.next_at else " It is paused." if made.paused else ""
    print_json(made) if json else say(f"Schedule {name} of {jobnet} fires {made.description}.{coming}")


def _mapping(text: str) -> dict[str, Any]:
    import yaml

    try:
        found = yaml.load(text, yaml.BaseLoader)  # It builds only text, lists and mappings.
    except yaml.YAMLError as error:
        raise BadInput(f"--keys is not YAML: {error}") from None
    if not isinstance(found, dict):
        raise BadInput("--keys takes a mapping, such as '{every: 10m}'.")
    return found


@app.command()
def delete(jobnet: Jobnet, name: Name, tenant: Tenant = None, comment: Comment = None, json: Json = False) -> None:
    """Remove a schedule. The runs that it has made go on."""
    connect(tenant).unschedule(jobnet, name, comment=comment)
    if json:
        print_json({"jobnet": jobnet, "name": name})
    else:
        say(f"Deleted schedule {name} of {jobnet}.")


@app.command("list")
def list_(
    jobnet: Jobnet,
    containing: Annotated[str | None, typer.Option(metavar="TEXT", help="Only those with this in their names.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List a jobnet's schedules, with their next firings and their pauses."""
    client = connect(tenant)
    found = page = client.schedules(jobnet, containing=containing, limit=PAGE)
    while len(page) == PAGE:
        page = client.schedules(jobnet, containing=containing, limit=PAGE, after=page[-1].name)
        found = found + page
    if json:
        print_json(found)
    elif not found:
        say(f"{jobnet} has no run-time schedules{f' with {containing} in their names' if containing else ''}.")
    else:
        rows = [
            (
                each.name,
                "broken" if each.error else "paused" if each.paused else each.next_at,
                each.error or each.description,
                ", ".join(f"{name}={value}" for name, value in each.params.items()),
            )
            for each in found
        ]
        table(("schedule", "next firing", "fires", "params"), rows)
        shared = (pause for pause in found[0].pauses if not pause.trigger)
        for pause in (*shared, *(pause for each in found for pause in each.pauses if pause.trigger)):
            say(about(owner(jobnet, client.tenant, pause), pause))
