"""Commands that start runs and read their history."""

import sys
import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jobnet.cli.definitions import mention_other_tenants
from jobnet.cli.options import (
    AnyJobnet,
    BusinessDate,
    Comment,
    DryRun,
    Jobnet,
    Json,
    Key,
    Params,
    RunId,
    Tenant,
    Wait,
    connect,
    pairs,
)
from jobnet.cli.printing import complain, print_json, say, table
from jobnet.cli.run_tables import print_records, print_run, print_runs

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.client.history import Output

app = typer.Typer()

State = Literal["waiting", "running", "held", "cancelled", "error", "warning", "finished", "skipped", "missed"]
Timeout = Annotated[
    str | None, typer.Option("--timeout", metavar="DURATION", help="With --wait: exit 1 after this long.")
]


def wait_and_print(client: "Client", run_id: str, json: bool, timeout: str | None = None) -> None:
    from jobnet.timing.instants import SECOND, parse_duration

    run = client.wait(run_id, timeout=parse_duration(timeout) / SECOND if timeout else None)
    print_json(run) if json else print_run(run)
    if run.state not in ("finished", "warning"):
        raise typer.Exit(1)


@app.command()
def submit(
    jobnet: Jobnet,
    params: Params = None,
    key: Key = None,
    business_date: BusinessDate = None,
    wait: Wait = False,
    timeout: Timeout = None,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Run a jobnet once, as soon as it can. This is stored even while no scheduler is up."""
    from jobnet.timing.instants import parse_duration

    parse_duration(timeout or "0s")
    client = connect(tenant)
    run = client.submit(jobnet, pairs(params), key=key, business_date=business_date, comment=comment)
    if run.reason == "scheduler_down" and run.state == "waiting":
        complain("No scheduler is up. The run is stored, and starts when one is.")
    if wait:
        wait_and_print(client, run.id, json, timeout)
    elif json:
        print_json(run)
    else:
        say(f"Run {run.id} of {run.jobnet} is {'submitted' if run.state == 'waiting' else run.state}.")


@app.command()
def signal(
    name: str,
    params: Params = None,
    business_date: BusinessDate = None,
    key: Key = None,
    tenant: Tenant = None,
    comment: Comment = None,
) -> None:
    """Send an event to the triggers and jobs that await it."""
    connect(tenant).signal(name, pairs(params), business_date=business_date, key=key, comment=comment)
    say(f"Signal {name} is stored.")


@app.command()
def backfill(
    jobnet: Jobnet,
    start: Annotated[str, typer.Option("--from", metavar="TIME", help="Inclusive, in the jobnet's zone.")],
    until: Annotated[str, typer.Option("--until", metavar="TIME", help="Exclusive.")],
    trigger: Annotated[str | None, typer.Option(help="Only this trigger's firings.")] = None,
    dry_run: DryRun = False,
    tenant: Tenant = None,
    comment: Comment = None,
    json: Json = False,
) -> None:
    """Submit a run for each past firing of a period that has not had one."""
    done = connect(tenant).backfill(jobnet, start, until, trigger=trigger, dry_run=dry_run, comment=comment)
    if json:
        print_json(done.runs)
        return
    if done.runs:
        rows = [
            (None if dry_run else run.id, run.trigger, run.scheduled_at, run.business_date) for run in done.runs[:200]
        ]
        table(("run", "trigger", "scheduled", "business date"), rows)
    left = f"; {done.covered:,} firings already have one" if done.covered else ""
    say(f"{'Would submit' if dry_run else 'Submitted'} {len(done.runs):,} runs{left}.")


@app.command()
def runs(
    jobnet: AnyJobnet = None,
    state: Annotated[State | None, typer.Option(case_sensitive=False)] = None,
    limit: Annotated[int | None, typer.Option(help="Default: 50, or 1,000 with --json.")] = None,
    before: Annotated[str | None, typer.Option(metavar="RUN", help="The page that follows this run.")] = None,
    since: Annotated[str | None, typer.Option(metavar="TIME")] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME")] = None,
    late: Annotated[bool, typer.Option("--late", help="Only those that passed a `late` deadline.")] = False,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List runs, newest first."""
    client = connect(tenant)
    most = (1000 if json else 50) if limit is None else limit
    found = client.runs(jobnet, state=state, limit=most, before=before, since=since, until=until, late=late)
    if json:
        print_json(found)
    elif found:
        print_runs(found)
    else:
        say(f"Tenant {client.tenant} has no such runs.")
        mention_other_tenants(client)
    if limit is None and len(found) == most:
        complain(f"These are the newest {most}. For more, use --limit N or --before {found[-1].id}.")


@app.command()
def show(run_id: RunId, tenant: Tenant = None, json: Json = False) -> None:
    """Show a run, with its flow as a tree."""
    run = connect(tenant, run_id).show(run_id)
    print_json(run) if json else print_run(run)


@app.command()
def logs(
    run_id: RunId,
    job: Annotated[str | None, typer.Argument(metavar="[JOB]")] = None,
    follow: Annotated[
        bool, typer.Option("-f", "--follow", help="Keep printing until the run, or the job, ends.")
    ] = False,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Print the output of a run's jobs."""
    client = connect(tenant, run_id)
    if json:
        if follow:
            client.wait(run_id)
        print_json(client.logs(run_id, job))
        return
    printer = _LogPrinter(headed=job is None)
    for output in client.logs(run_id, job):
        printer.print(output)
    while follow:
        run = client.show(run_id)
        for name, each in run.jobs.items():
            if job in (None, name) and each.node and (name, each.attempts) not in printer.ended:
                for output in client.logs(run_id, name):
                    printer.print(output)
        if run.ended_at or (job and run.jobs[job].state not in ("pending", "held", "queued", "running")):
            return
        time.sleep(0.3)


class _LogPrinter:
    """Prints only what is new of each attempt."""

    def __init__(self, headed: bool) -> None:
        self._headed, self._mid_line = headed, False
        self._printed: dict[tuple[str, int], int] = {}
        self._current: tuple[str, int] | None = None
        self.ended: set[tuple[str, int]] = set()

    def print(self, output: "Output") -> None:
        key = output.job, output.attempt
        if output.state != "running":
            self.ended.add(key)
        seen = self._printed.get(key, 0)
        if output.size <= seen:
            return
        self._printed[key] = output.size
        text, new = output.text.encode(), output.size - seen
        if len(text) == output.size or new < len(text) // 2 - 100:
            text = text[-new:]
        elif seen:
            text = text[text.rfind(b"\n[... ", 0, len(text) // 2 + 100) :]
        if key != self._current and (self._headed or output.attempt > 1):
            attempt = f", attempt {output.attempt}" if output.attempt > 1 else ""
            sys.stdout.write(f"{chr(10) * self._mid_line}==> {output.job}{attempt} <==\n")
        self._current, self._mid_line = key, not text.endswith(b"\n")
        sys.stdout.write(text.decode(errors="ignore"))
        sys.stdout.flush()


@app.command()
def audit(
    subject: Annotated[str | None, typer.Argument(help="A jobnet, run, node or signal.")] = None,
    limit: int = 50,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List who did what, newest first."""
    records = connect(tenant, subject).audit(subject, limit=limit)
    if json:
        print_json(records)
    elif not records:
        say("Nothing is recorded.")
    else:
        print_records(records)
