"""Commands on deadlines: deadlines, impact and size."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jobnet.cli.definitions import default_tenant, sources
from jobnet.cli.options import AnyJobnet, Jobnets, Jobs, Json, RunId, Tag, Tenant, Timezone, connect
from jobnet.cli.printing import clock, complain, print_json, progress, say, table, took

if TYPE_CHECKING:
    from jobnet.views import Deadline, Miss, Size

app = typer.Typer()

WhatIf = Annotated[str | None, typer.Option("--what-if", metavar="FILE", help="Nodes, how jobs go, and a script.")]
PATHS_SHOWN = 10
GUESSES_SHOWN = 10
ROWS_SHOWN = 20


@app.command()
def deadlines(
    jobnet: AnyJobnet = None,
    tag: Tag = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="A time, or a duration before now. Default: 24h.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="TIME", help="A time, or a duration from now. Default: 24h.")
    ] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List the deadlines that were met or missed, and say whether the coming ones will be."""
    client = connect(tenant)
    with progress("Forecasting") as show:
        found = client.deadlines(
            jobnet,
            tag=tag,
            since=since,
            until=until,
            progress=None if client.remote else lambda part: show(f"Forecasting: {part:.0%}"),
        )
    print_json(found) if json else print_deadlines(found)


@app.command()
def impact(run_id: RunId, tenant: Tenant = None, json: Json = False) -> None:
    """Say what waits on a run, and by when it must be rerun or get what it awaits."""
    client = connect(tenant, run_id)
    with progress("Forecasting") as show:
        answer = client.impact(run_id, progress=None if client.remote else show)
    if json:
        print_json(answer)
        return
    say(f"Run {answer.run_id} of {answer.jobnet} for {answer.business_date} is {answer.state}. {answer.detail}")
    for awaited in answer.must_come_by:
        say(f"  {awaited.text}")
    if answer.runs:
        print()
        rows = [(each.jobnet, each.business_date, each.state.replace("_", " "), each.run_id) for each in answer.runs]
        table(("waits on it", "business date", "state", "run"), rows)
    if answer.deadlines:
        print()
        after = {(each.jobnet, each.business_date): _outcome(each) for each in answer.after_rerun}
        table(
            ("deadline of", "due", "as things stand", "if rerun now"),
            [
                (each.jobnet, each.due_at, _outcome(each), after.get((each.jobnet, each.business_date)))
                for each in answer.deadlines
            ],
        )
    if answer.guesses:
        print()
        print_guesses(answer.guesses)


@app.command()
def size(
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="Inclusive.")],
    until: Annotated[str, typer.Option("--until", metavar="TIME", help="Exclusive.")],
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="Default: the stored jobnets, with their history.")
    ] = None,
    jobnets: Jobnets = None,
    jobs: Jobs = None,
    timezone: Timezone = None,
    what_if: WhatIf = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Find the fewest nodes of given caps that miss no firing and no deadline. Exit 1 if no number does."""
    from jobnet import simulation
    from jobnet.definitions.loading import plain_document, validate
    from jobnet.simulation import what_if as supposing

    caps: dict[str, Any] = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone}
    with progress("Playing") as show:

        def tell(nodes: int | None, part: float) -> None:
            show(f"Playing with {_nodes(nodes) if nodes else 'no caps'}: {part:.0%}")

        if files:
            answer = simulation.size(
                sources(files), start, until, what_if, tenant=default_tenant(tenant), progress=tell, **caps
            )
        else:
            validate(supposing.WhatIf, what_if or {})  # Here, a mistake is named with its line.
            client, supposed = connect(tenant), plain_document(what_if) if what_if else None
            answer = client.size(
                start=start, until=until, what_if=supposed, progress=None if client.remote else tell, **caps
            )
    print_json(answer) if json else _print_size(answer)
    for note in answer.notes:
        complain(note)
    if answer.nodes is None:
        raise typer.Exit(1)


def _nodes(count: int) -> str:
    return f"{count:,} node{'s' * (count != 1)}"


def _name(each: "Deadline | Miss") -> str:
    return each.jobnet if each.tenant == "default" else f"{each.tenant}/{each.jobnet}"


def _print_size(answer: "Size") -> None:
    enough = f"{_nodes(answer.nodes_for_the_rest)} with --jobnets {answer.jobnets} --jobs {answer.jobs}"
    if answer.unavoidable:
        say("No number of nodes is enough. However many there are, these are missed:")
        _print_misses(answer.unavoidable)
        say(f"\nNothing else is missed on {enough}.")
    else:
        say(f"No firing and no deadline is missed on {enough}.")
    if answer.with_one_fewer:
        say(f"\nOn {_nodes(answer.nodes_for_the_rest - 1)}, these are{' too' * bool(answer.unavoidable)}:")
        _print_misses(answer.with_one_fewer)


def _print_misses(misses: "list[Miss]") -> None:
    table(("jobnet", "misses its", "at"), [(_name(each), each.what, each.at) for each in misses[:ROWS_SHOWN]])
    if len(misses) > ROWS_SHOWN:
        say("... and more; --json has the first thousand.")


def _margin(deadline: "Deadline") -> str:
    at, due = deadline.expected_at, deadline.due_at
    if at is None:
        return "no success in sight"
    margin = f"{took(at, due)} to spare" if at.timestamp() <= due.timestamp() else f"{took(due, at)} late"
    return _marked(margin, deadline)


def _marked(text: str, deadline: "Deadline") -> str:
    return f"{text} (forecast)" if deadline.forecast else text


def _success(deadline: "Deadline") -> str | None:
    return _marked(clock(deadline.expected_at), deadline) if deadline.expected_at else None


def _path(deadline: "Deadline") -> str:
    first = next((step for step in deadline.steps if step.forecast), None)
    return " > ".join(f"(forecast from here) {step.text}" if step is first else step.text for step in deadline.steps)


def _outcome(deadline: "Deadline") -> str:
    return f"{deadline.state}, {_margin(deadline)}"


def print_deadlines(found: "list[Deadline]", with_guesses: bool = True) -> None:
    if not found:
        say("No deadline is due in that period.")
        return
    rows = [(_name(each), each.business_date, each.due_at, each.state, _success(each), _margin(each)) for each in found]
    table(("jobnet", "business date", "due", "state", "success", "margin"), rows)
    troubled = [each for each in found if each.state in ("at_risk", "missed")]
    shown = troubled or [each for each in found if each.state == "on_track" and len(found) <= PATHS_SHOWN]
    shown = shown + [each for each in found if each.must_come_by and each.state == "on_track" and each not in shown]
    for each in sorted(shown, key=lambda each: ("at_risk", "missed", "on_track").index(each.state))[:PATHS_SHOWN]:
        say(f"\n{_name(each)}, due {clock(each.due_at)}: {_outcome(each)}. {each.detail or ''}".rstrip())
        if each.path:
            say(f"  {_path(each)}")
        for awaited in each.must_come_by:
            say(f"  {awaited.text}")
    if len(shown) > PATHS_SHOWN:
        say(f"\n... and {len(shown) - PATHS_SHOWN:,} more; name a jobnet, or see --json.")
    if with_guesses and (guesses := list(dict.fromkeys(guess for each in found for guess in each.guesses))):
        print()
        print_guesses(guesses)


def print_guesses(guesses: list[str], everything: bool = False, write: Callable[[str], None] = say) -> None:
    shown = guesses if everything else guesses[:GUESSES_SHOWN]
    for line in ["It had to guess:"] * bool(shown) + [f"  {each}" for each in shown]:
        write(line)
    if len(shown) < len(guesses):
        write(f"  ... and {len(guesses) - len(shown):,} more; `jobnet forecast --all` lists them.")
