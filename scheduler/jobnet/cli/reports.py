"""The command that gives evidence that each due job has run."""

import sys
from collections.abc import Iterator
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.options import AnyJobnet, Json, Tenant, connect
from jobnet.cli.printing import complain, say, table
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.client.operations.reports import Row

app = typer.Typer()

HEADINGS = (
    *("date", "jobnet", "from", "lock", "state", "reason", "run", "version"),
    *("scheduled", "started", "ended", "deadline", "remarks"),
)


class Format(StrEnum):
    TABLE = auto()
    CSV = auto()
    JSON = auto()
    HTML = auto()


@app.command()
def report(
    start: Annotated[str, typer.Option("--from", metavar="DATE", help="The first business date.")],
    until: Annotated[str, typer.Option("--until", metavar="DATE", help="The last business date.")],
    jobnet: AnyJobnet = None,
    tag: Annotated[str | None, typer.Option(metavar="NAME", help="Only the jobnets that have this tag.")] = None,
    form: Annotated[Format | None, typer.Option("--format", help="Default: table.")] = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """List each firing that was due and each other run, by business date, with what became of it."""
    from jobnet import report_formats

    if json and form not in (None, Format.JSON):
        raise BadInput("Give either --json or --format.")
    client, form = connect(tenant), Format.JSON if json else form or Format.TABLE
    head, rows = report_formats.split(
        client.pages(type(client).report, jobnet=jobnet, start=start, until=until, tag=tag)
    )
    if form == Format.TABLE:
        _print_tables(rows)
    else:
        sys.stdout.buffer.writelines(report_formats.FILES[form][0](head, rows))
    for note in head.notes:
        (say if form == Format.TABLE else complain)(note)


def _print_tables(rows: Iterator["Row"]) -> None:
    """A table's widths depend on all its rows, so a long report is several tables."""
    from jobnet.report_formats import clock, pieces, remarks_on, source_of

    def cells(row: "Row") -> tuple[object, ...]:
        what = row.business_date, row.jobnet, source_of(row), row.lock, row.state, row.reason, row.run, row.version
        times = (each and clock(each, row) for each in (row.scheduled_at, row.started_at, row.ended_at))
        return *what, *times, row.deadline, " ".join(remarks_on(row))

    is_empty = True
    for some in pieces(rows):
        print(end="" if is_empty else "\n")
        table(HEADINGS, map(cells, some))
        is_empty = False
    if is_empty:
        say("Nothing was due in that period, and nothing ran.")
