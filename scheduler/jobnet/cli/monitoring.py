"""Commands that watch a cluster's processes."""

import os
import socket
from typing import Annotated, Literal

import typer

from jobnet.cli.logs import start_logging
from jobnet.cli.printing import say
from jobnet.cli.services import NodeName
from jobnet.errors import JobnetError

app = typer.Typer()


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def flower(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Default: 5555.")] = None,
) -> None:
    """Run Flower on loopback, read-only. Other flags are Flower's, such as --basic-auth=USER:PASSWORD.

    With --read-only=false, terminating a task cancels its job.
    """
    from jobnet.service.flower import serve
    from jobnet.settings import load_settings

    settings = load_settings()
    start_logging(settings)
    serve(settings.redis(), [*context.args, *([] if port is None else [f"--port={port}"])])


@app.command()
def health(
    part: Annotated[Literal["worker", "scheduler"], typer.Argument()] = "worker",
    node: NodeName = None,
) -> None:
    """Probe a process on this machine. Exits 1 unless the worker consumes or drains, or the scheduler's loop turns."""
    from jobnet.definitions.names import check_name
    from jobnet.service import liveness
    from jobnet.settings import load_settings

    settings = load_settings()
    if part == "worker":
        name = check_name(node or socket.gethostname(), "node")
        subject, path, limit = f"Node {name}", liveness.of_worker(settings, name), liveness.WORKER_SECONDS
    else:
        subject, path, limit = "The scheduler", liveness.of_scheduler(settings), liveness.SCHEDULER_SECONDS
    try:
        age, problem = liveness.age(path), path.read_text(encoding="utf-8").strip()
    except OSError as error:
        raise JobnetError(f"{subject} is not running here ({path}: {error.strerror}).") from None
    if not os.access(path, os.W_OK) and path.stat().st_uid == os.geteuid():
        raise JobnetError(f"{subject} cannot write to its state folder {path.parent}.")
    if age > limit:
        raise JobnetError(f"{subject} has not been working for {age:.0f} s.")
    if problem:
        raise JobnetError(f"{subject} takes no work. {problem}")
    say(f"{subject} is healthy.")
