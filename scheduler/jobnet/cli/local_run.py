"""`jobnet run`: one run in this process, with no server."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated

import typer

from jobnet.cli.definitions import default_tenant, sources
from jobnet.cli.options import AnyJobnet, BusinessDate, Json, Params, Tenant, pairs
from jobnet.cli.printing import complain, print_json
from jobnet.cli.run_tables import print_run
from jobnet.cli.services import CeleryApp

app = typer.Typer()


@app.command()
def run(
    file: Annotated[str, typer.Argument(metavar="FILE", help="YAML, JSON or Python; - is standard input.")],
    jobnet: AnyJobnet = None,
    params: Params = None,
    business_date: BusinessDate = None,
    skip_waits: Annotated[
        bool, typer.Option("--skip-waits", help="Release held jobs, and take each wait_for as met.")
    ] = False,
    celery_app: CeleryApp = None,
    tenant: Tenant = None,
    json: Json = False,
) -> None:
    """Execute one run here and now, skipping delays. Stores nothing; exits 1 unless it succeeds."""
    from jobnet import testing

    with _output_to_stderr() if json else nullcontext():
        done = testing.run(
            sources([file]),
            jobnet,
            params=pairs(params),
            business_date=business_date,
            skip_waits=skip_waits,
            app=celery_app,
            tenant=default_tenant(tenant),
        )
    print_json(done) if json else print_run(done)
    if done.ended_at is None:
        complain("The run waits for something that cannot happen here. With --skip-waits it goes on.")
    if done.state not in ("finished", "warning"):
        raise typer.Exit(1)


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """That of shell jobs too."""
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)
