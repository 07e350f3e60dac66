"""The `jobnet` command. Each command imports what it needs when it runs, so that all start quickly."""

import io
import os
import sys
from typing import Annotated

import typer

from jobnet.cli import (
    administration,
    capacity,
    deadlines,
    definitions,
    forecasts,
    import_intra_mart,
    imports,
    local_run,
    monitoring,
    operations,
    output,
    overrides,
    pauses,
    recovery,
    reports,
    runs,
    schedules,
    services,
    submissions,
    versions,
    web,
)
from jobnet.cli.printing import complain
from jobnet.errors import JobnetError
from jobnet_worker import linux

app = typer.Typer(
    name="jobnet",
    help="A job scheduler that loses no firing, runs no job twice, and tells you what will happen.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for part in (
    *(services, web, monitoring, definitions, versions, submissions, local_run, runs, output),
    *(operations, overrides, pauses, forecasts, deadlines, reports, capacity, administration, recovery),
):
    app.add_typer(part.app)
app.add_typer(schedules.app, name="schedule")
imports.app.add_typer(import_intra_mart.app)
app.add_typer(imports.app, name="import")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"jobnet {version('jobnet')}")
        raise typer.Exit


@app.callback()
def _before(
    tenant: Annotated[str | None, typer.Option(help="The tenant for any command.")] = None,
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    if tenant:
        os.environ["JOBNET_TENANT"] = tenant


def _open_closed_streams() -> None:
    """Python leaves None for one, and the next file that is opened would get its descriptor, and what is printed."""
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if getattr(sys, name) is None:
            os.dup2(os.open(os.devnull, os.O_RDWR), number)
            os.set_inheritable(number, True)
            setattr(sys, name, open(number, "w" if number else "r", errors="backslashreplace"))  # noqa: SIM115


def main() -> None:
    _open_closed_streams()
    # The environment holds the URLs of Redis and the database, and a worker's jobs may run as this user.
    linux.hide_from_own_user()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            app(prog_name="jobnet")
        finally:
            sys.stdout.flush()
    except JobnetError as error:  # First, since `StillRunning` is also an OSError.
        complain(str(error))
        sys.exit(error.exit_code)
    except OSError as error:
        # Python flushes again as it exits, and would report the same fault in its own words.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            complain(f"Cannot use {error.filename or 'its input or output'}: {error.strerror or error}.")
        sys.exit(1)
