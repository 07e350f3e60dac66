"""`jobnet import`: prints a definition file for the schedules of another system."""

import shlex
from collections.abc import Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jobnet import limits
from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.definitions.importers.draft import Draft

_MAX_LINES = 20_000

app = typer.Typer(help="Print a definition file for existing schedules. Applies nothing.", no_args_is_help=True)


@app.command("crontab")
def crontab(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The crontab, or - for standard input.")],
    system: Annotated[
        bool, typer.Option("--system", help="A user precedes each command. Implied for /etc/crontab and cron.d.")
    ] = False,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of cron's machine. Default: this machine's.")
    ] = None,
    cron: Annotated[
        Literal["debian", "cronie"] | None,
        typer.Option(help="The cron that ran the file. cronie honours CRON_TZ and RANDOM_DELAY; Debian's does not."),
    ] = None,
) -> None:
    """Convert a crontab, as in: crontab -l | jobnet import crontab - > jobs.yaml"""
    from jobnet.definitions.importers.crontab import import_crontab, installed_cron
    from jobnet.definitions.importers.zones import machine_zone

    piped = str(file) == "-"
    ((source, data),) = read_files([file])
    if data.count(b"\n") > _MAX_LINES:
        raise BadInput(f"{source} is over the limit of {_MAX_LINES:,} lines")
    if b"\0" in data:
        raise BadInput(f"{source} is not UTF-8 text")
    place = file.absolute()
    installed = not piped and not timezone and (place.is_relative_to("/etc") or place.is_relative_to("/var/spool/cron"))
    draft = import_crontab(
        data.decode("utf-8-sig", errors="replace"),
        source=source,
        system=system or place == Path("/etc/crontab") or (not piped and place.parent.name == "cron.d"),
        timezone=machine_zone(timezone),
        cron=cron or (installed_cron() if installed else None),
    )
    print_draft(draft, source)


@app.command("celery-beat")
def celery_beat(
    name: Annotated[str, typer.Argument(metavar="APP", help="The Celery app, as for celery -A.")],
    database_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Also read django-celery-beat's tables from this database.")
    ] = None,
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of beat's machine, if the app runs on local time.")
    ] = None,
    send: Annotated[
        bool, typer.Option("--send", help="Send every task to the app's own workers, as beat does.")
    ] = False,
    schedules: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Make one jobnet of entries that differ only in their arguments and times, "
            "and write to FILE a Python script that sets a run-time schedule for each.",
        ),
    ] = None,
) -> None:
    """Convert a Celery app's periodic tasks, as in: jobnet import celery-beat proj > jobs.yaml"""
    from jobnet.definitions.importers.beat_entries import load_app
    from jobnet.definitions.importers.celery_beat import import_celery_beat
    from jobnet.definitions.importers.schedule_script import write_script

    if str(schedules) == "-":
        raise BadInput("--schedules takes a file's name, since the definition file goes to standard output")
    now, grouped = datetime.now(UTC), schedules is not None
    draft = import_celery_beat(
        load_app(name), now=now, database_url=database_url, timezone=timezone, send=send, grouped=grouped
    )
    if schedules and draft.names:
        write_script(schedules, draft.schedules)
        count = sum(map(len, draft.schedules.values()))
        draft.notes.append(
            f"{count:,} schedules are in {schedules}; apply the definition file, "
            f"and then set them with: python {shlex.quote(str(schedules.absolute()))}"
            if count
            else f"no entries could be grouped, so {schedules} sets no schedule"
        )
    print_draft(draft, name)


@app.command("jp1")
def jp1(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="What ajsprint -a wrote, or - for standard input.")
    ],
    timezone: Annotated[
        str | None, typer.Option(metavar="ZONE", help="The zone of JP1's scheduler service. Default: this machine's.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp932. Default: UTF-8.")
    ] = None,
    registered: Annotated[
        str | None, typer.Option(metavar="DATE", help="The day from which schedule rules count. Default: today.")
    ] = None,
) -> None:
    """Convert JP1/AJS3 units, as in: jobnet import jp1 units.txt --encoding cp932 > jobs.yaml"""
    from jobnet.definitions.importers.jp1.importer import import_jp1
    from jobnet.definitions.importers.zones import machine_zone
    from jobnet.timing.instants import parse_date, parse_zone

    zone = machine_zone(timezone)
    day = datetime.now(parse_zone(zone)).date() if registered is None else parse_date(registered)
    found = read_files(files)
    draft = import_jp1(found, timezone=zone, registered=day, encoding=encoding)
    print_draft(draft, found[0][0] if len(found) == 1 else "the input")


def read_files(files: Sequence[Path]) -> list[tuple[str, bytes]]:
    """Returns the name and the bytes of each file, where - is standard input. The limit is for all of them together."""
    found, room = [], limits.FILE_BYTES
    for file in files:
        piped = str(file) == "-"
        source = "standard input" if piped else str(file)
        try:
            with nullcontext(typer.get_binary_stream("stdin")) if piped else file.open("rb") as stream:
                data = stream.read(room + 1)
        except OSError as error:
            raise BadInput(f"cannot read {source}: {error.strerror}") from None
        if (room := room - len(data)) < 0:
            line = data.count(b"\n") + 1
            raise BadInput(f"{source}:{line}: the input is over the limit of {limits.FILE_BYTES // 2**20} MiB")
        found.append((source, data))
    return found


def print_draft(draft: "Draft", source: str) -> None:
    """Prints the notes and the file. Exits with 1 if the draft has losses, and with 2 if it has no jobnet."""
    from jobnet.definitions.importers.draft import one_line

    for note in dict.fromkeys(draft.notes):
        typer.echo(one_line(note), err=True)
    if not draft.names:
        raise BadInput(f"{source} holds no schedule that can be imported")
    # As bytes, since a definition file is UTF-8 whatever the terminal's locale.
    typer.echo(draft.text().encode(), nl=False)
    if draft.has_losses:
        raise typer.Exit(1)
