"""Commands on the future and the past: next, simulate, forecast and why."""

from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.deadlines import WhatIf, print_deadlines, print_guesses
from jobnet.cli.definitions import Files, default_tenant, sources
from jobnet.cli.options import AnyJobnet, Jobnet, Json, Tenant, connect
from jobnet.cli.printing import clock, complain, print_json, progress, say, table, took
from jobnet.cli.run_tables import business_dates, note_on

if TYPE_CHECKING:
    from jobnet.client.operations.jobnets import Upcoming
    from jobnet.views import Outlook, Run

app = typer.Typer()

Everything = Annotated[bool, typer.Option("--all", help="Print the whole timeline, however long.")]
TIMELINE_ROWS = 100
TROUBLE_ROWS = 30


@app.command("next")
def next_(
    jobnet: AnyJobnet = None,
    count: Annotated[int, typer.Option("-n", "--count")] = 10,
    skipped: Annotated[bool, typer.Option("--skipped", help="With --json: list skipped firings too.")] = False,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List the next firings, by the clock alone."""
    client = connect(tenant)
    coming = client.next(jobnet, count=count, skipped=skipped or not json)
    if json:
        print_json(coming)
    elif coming:
        rows = [(f"{f.at:%a}", f.at, f.jobnet, f.trigger, f.business_date, f.moved_from, _marks(f)) for f in coming]
        table(("day", "time", "jobnet", "trigger", "business date", "moved from", "changes"), rows)
    else:
        say("No firing is due by the clock." + (f" `jobnet why {jobnet}` tells why." if jobnet else ""))
    for each in coming:
        if each.calendar_runs_out:
            complain(
                f"Trigger {each.trigger} of {each.jobnet} stops there: its calendar has run out of known years"
                f" at {each.calendar_runs_out}."
            )
    for trigger in client.jobnet(jobnet).triggers if jobnet else ():
        if trigger.error:
            complain(f"Trigger {trigger.name} makes no firing: {trigger.error}")


def _marks(firing: "Upcoming") -> str:
    jobs = [f"hold {job}" for job in firing.hold] + [f"bypass {job}" for job in firing.bypass]
    return ", ".join(
        ["skipped"] * firing.skipped + jobs + ["waived"] * firing.waived + ["done elsewhere"] * firing.done
    )


@app.command()
def simulate(
    files: Files,
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="Inclusive, in the first document's zone.")],
    until: Annotated[str, typer.Option("--until", metavar="TIME", help="Exclusive. Or a duration after --from.")],
    what_if: WhatIf = None,
    everything: Everything = False,
    deadlines: Annotated[bool, typer.Option("--deadlines", help="List the deadlines instead of the runs.")] = False,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Play definitions on a virtual clock. Needs no server, and executes nothing."""
    from jobnet.simulation import play

    with progress("Simulating") as show:
        outlook = play(
            sources(files),
            start,
            until,
            what_if,
            tenant=default_tenant(tenant),
            progress=lambda part: show(f"Simulating: {part:.0%}"),
        )
    if not deadlines:
        _print_outlook(outlook, json, everything)
        return
    print_json(outlook.deadlines) if json else print_deadlines(outlook.deadlines)
    for note in outlook.notes:
        complain(note)


@app.command()
def forecast(
    jobnet: AnyJobnet = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="TIME", help="Leave out runs scheduled before this.")
    ] = None,
    until: Annotated[str, typer.Option("--until", metavar="TIME", help="A time, or a duration from now.")] = "24h",
    what_if: WhatIf = None,
    everything: Everything = False,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Play the live state forward, with jobs and events going as they usually did."""
    from jobnet.definitions.loading import plain_document, validate
    from jobnet.simulation import what_if as supposing

    client = connect(tenant)
    validate(supposing.WhatIf, what_if or {})  # Here, a mistake is named with its line.
    with progress("Forecasting") as show:
        outlook = client.outlook(
            jobnet,
            start=start,
            until=until,
            what_if=plain_document(what_if) if what_if else None,
            progress=None if client.remote else lambda part: show(f"Forecasting: {part:.0%}"),
        )
    _print_outlook(outlook, json, everything)


@app.command()
def why(
    jobnet: Jobnet,
    at: Annotated[
        str | None, typer.Option(metavar="TIME", help="A minute or a day, in the jobnet's zone. Default: now.")
    ] = None,
    trigger: Annotated[str | None, typer.Option(metavar="NAME", help="Only this trigger or schedule.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Say why a jobnet ran, waited or did not run."""
    answer = connect(tenant).why(jobnet, at, trigger=trigger)
    print_json(answer) if json else say("\n".join(answer.sentences))


def _print_outlook(outlook: "Outlook", json: bool, everything: bool) -> None:
    if json:
        print_json(outlook.runs)
        print_guesses(outlook.guesses, everything, complain)
    else:
        _print_timeline(outlook.runs, everything)
        _print_summary(outlook, everything)
    for note in outlook.notes:
        complain(note)


def _delay(run: "Run") -> float:
    return run.started_at.timestamp() - run.scheduled_at.timestamp() if run.started_at else 0


def _name(run: "Run") -> str:
    return run.jobnet if run.tenant == "default" else f"{run.tenant}/{run.jobnet}"


def _note(run: "Run") -> str:
    waited = f"starts {took(run.scheduled_at, run.started_at)} late" if _delay(run) >= 1 else ""
    return "; ".join(
        filter(None, (waited and f"{waited}{f' ({run.waited_for})' if run.waited_for else ''}", note_on(run)))
    )


def _print_timeline(runs: "list[Run]", everything: bool) -> None:
    shown = runs if everything else runs[:TIMELINE_ROWS]
    if shown:
        rows = [
            (
                run.scheduled_at.strftime("%a"),
                run.scheduled_at,
                day,
                _name(run),
                run.trigger,
                run.state,
                took(run.started_at, run.ended_at),
                run.node,
                _note(run),
            )
            for run, day in zip(shown, business_dates(shown), strict=True)
        ]
        outcome = ("forecast state", "forecast to take") if shown[0].forecast else ("state", "takes")
        table(("day", "scheduled", "business date", "jobnet", "trigger", *outcome, "node", "note"), rows)
        if len(shown) < len(runs):
            say(f"... and {len(runs) - len(shown):,} more; --all prints them.")
        print()


def _print_summary(outlook: "Outlook", everything: bool) -> None:
    states: Counter[str] = Counter()
    trouble: dict[tuple[str, str, str | None], list[Run]] = {}
    late_reruns = set(outlook.late_reruns)
    for run in outlook.runs:
        if run.id in late_reruns:
            run = replace(run, late="end")
        states[run.state] += run.count
        if awaited := outlook.stuck.get(run.id):
            run = replace(run, detail=f"It waits for {awaited}, whose run has ended with no success.")
            trouble.setdefault((_name(run), "stuck", None), []).append(run)
        elif run.reason or run.state in ("held", "error", "cancelled"):
            trouble.setdefault((_name(run), run.state, run.reason), []).append(run)
        elif run.late or _delay(run) >= 1:
            trouble.setdefault((_name(run), "late", run.waited_for), []).append(run)
    counts = ", ".join(f"{count:,} {state}" for state, count in states.most_common())
    lead = "Forecast from" if any(run.forecast for run in outlook.runs) else "From"
    say(f"{lead} {clock(outlook.begins)} until {clock(outlook.until)}: {counts or 'no runs'}.")
    if trouble:
        print()
        worst = sorted(trouble.items(), key=lambda each: -len(each[1]))
        rows = [
            (*key[:2], sum(run.count for run in runs), runs[0].scheduled_at, _note(runs[0]))
            for key, runs in worst[:TROUBLE_ROWS]
        ]
        table(("jobnet", "will be", "runs", "first", "why"), rows)
        if len(worst) > TROUBLE_ROWS:
            say(f"... and {len(worst) - TROUBLE_ROWS:,} more kinds; --json has every run.")
    if told := [each for each in outlook.deadlines if each.state in ("missed", "at_risk") or each.must_come_by]:
        print()
        print_deadlines(told, with_guesses=False)
    elif outlook.guesses and not trouble:
        say("Whether anything is late depends on what it had to guess.")
    elif outlook.runs and not trouble:
        say("Nothing is late or missed.")
    if outlook.guesses:
        print()
        print_guesses(outlook.guesses, everything)
    if outlook.peaks:
        print()
        peaks = [
            (each.node, f"{each.jobnets} of {each.jobnet_cap}", f"{each.jobs} of {each.job_cap}")
            for each in outlook.peaks
        ]
        table(("node", "most runs at once", "most jobs at once"), peaks)
        say("That is what was used. To learn what is needed, ask `jobnet size`.")
