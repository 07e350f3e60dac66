"""`jobnet web`."""

from typing import Annotated

import typer

from jobnet.cli.logs import start_logging

app = typer.Typer()


@app.command()
def web(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8750,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    descriptor: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Serve the HTTP API and the console."""
    from jobnet.settings import load_settings
    from jobnet.web.server import serve

    settings = load_settings()
    start_logging(settings)
    serve(settings, host, port, descriptor)
