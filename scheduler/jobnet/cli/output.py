"""The command that prints jobs' output."""

import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jobnet.cli.options import Json, RunId, Tenant, connect
from jobnet.cli.printing import complain, print_json_list
from jobnet.cli.run_tables import Item, Items, how_many, items_left_out

if TYPE_CHECKING:
    from jobnet.client import Client
    from jobnet.client.operations.runs import Output
    from jobnet.views import Job, RunInFull

app = typer.Typer()

LIVE = "pending", "held", "queued", "running"


@app.command()
def logs(
    run_id: RunId,
    job: Annotated[str | None, typer.Argument(metavar="[JOB]")] = None,
    follow: Annotated[
        bool, typer.Option("-f", "--follow", help="Keep printing until the run, or the job, ends.")
    ] = False,
    items: Items = None,
    item: Item = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Print the output of a run's jobs."""
    client = connect(tenant, run_id)
    most: dict[str, Any] = how_many(items, json) | {"item": item}
    if json:
        if follow:
            client.wait(run_id)
        print_json_list(_outputs(client, run_id, job, most))
        return
    printer = _LogPrinter(job)
    for output in _outputs(client, run_id, job, most):
        printer.print(output)
    while True:
        run = client.show(run_id, **most)
        # An item that was asked for by name need not be among those that are shown.
        apart = job is not None and job not in run.jobs
        names: list[str | None] = (
            [job] if apart else [name for name, each in run.jobs.items() if printer.awaits(name, each)]
        )
        if item is not None:
            names = [job] if names else []
        for name in names if follow else ():
            for output in _outputs(client, run_id, name, most):
                printer.print(output)
        if not follow or run.ended_at or (job and _is_over(run, job)) or (item is not None and _have_ended(run, item)):
            break
        time.sleep(0.3)
    if item is not None:
        return
    for name, each in run.jobs.items():
        if each.items and printer.covers(name) and "/" not in name.removeprefix(job or ""):
            complain(f"{name}: {each.detail}")
    for note in items_left_out(run) if job is None or (job in run.jobs and run.jobs[job].items) else ():
        complain(note)


def _outputs(client: "Client", run_id: str, job: str | None, most: dict[str, Any]) -> Iterator["Output"]:
    """Yields each attempt's output once, and holds only a page of them at a time."""
    seen = set()
    for page in client.pages(type(client).logs, run_id=run_id, job=job, **most):
        for output in page:
            if (key := (output.job, output.attempt)) not in seen:
                seen.add(key)
                yield output


def _is_over(run: "RunInFull", job: str) -> bool:
    """An item that is not shown is over once the job that holds it is."""
    while job not in run.jobs:
        job = job.rpartition("/")[0]
    return run.jobs[job].state not in LIVE


def _have_ended(run: "RunInFull", element: str) -> bool:
    return all(job.state not in LIVE for job in run.jobs.values() if job.item == element)


class _LogPrinter:
    """Prints only what is new of each attempt."""

    def __init__(self, job: str | None) -> None:
        self._job, self._mid_line = job, False
        self._printed: dict[tuple[str, int], int] = {}
        self._current: tuple[str, int] | None = None
        self.ended: set[tuple[str, int]] = set()

    def covers(self, name: str) -> bool:
        return self._job is None or f"{name}/".startswith(f"{self._job}/")

    def awaits(self, name: str, job: "Job") -> bool:
        return self.covers(name) and job.node is not None and (name, job.attempts) not in self.ended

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
        if key != self._current and (output.job != self._job or output.attempt > 1):
            attempt = f", attempt {output.attempt}" if output.attempt > 1 else ""
            sys.stdout.write(f"{chr(10) * self._mid_line}==> {output.job}{attempt} <==\n")
        self._current, self._mid_line = key, not text.endswith(b"\n")
        sys.stdout.write(text.decode(errors="ignore"))
        sys.stdout.flush()
