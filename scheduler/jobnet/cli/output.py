"""The command that prints jobs' output."""

import sys
import time
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import (
    Json,
    RunId,
    Tenant,
    connect,
)
from jobnet.cli.printing import print_json

if TYPE_CHECKING:
    from jobnet.client.operations.runs import Output

app = typer.Typer()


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
