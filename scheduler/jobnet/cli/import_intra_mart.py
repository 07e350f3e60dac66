"""`jobnet import intra-mart`: prints a definition file for the jobnets of intra-mart's job scheduler."""

from pathlib import Path
from typing import Annotated

import typer

from jobnet.cli.imports import print_draft, read_files
from jobnet.errors import BadInput

app = typer.Typer()


@app.command("intra-mart")
def intra_mart(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="XML exports, merged in this order, or - for standard input."),
    ],
    command: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="A shell line that runs the job {id} to its end.")
    ] = None,
    url: Annotated[
        str | None, typer.Option(metavar="TEMPLATE", help="A URL that runs the job {id} to its end, by a POST.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of triggers that name none. Default: this machine's.")
    ] = None,
) -> None:
    """Convert intra-mart's jobnets, as in: jobnet import intra-mart export.xml --command './run {id}' > jobs.yaml"""
    from jobnet.definitions.importers.intra_mart.jobnets import import_intra_mart
    from jobnet.definitions.importers.intra_mart.templates import Command, Url
    from jobnet.definitions.importers.zones import machine_zone

    if (command is None) == (url is None):
        raise BadInput("intra-mart's jobs are code in its server; say how to run one with either --command or --url")
    template = Url(url or "") if command is None else Command(command)
    found = read_files(files)
    draft = import_intra_mart(found, timezone=machine_zone(timezone), template=template)
    print_draft(draft, found[0][0] if len(found) == 1 else "the input")
