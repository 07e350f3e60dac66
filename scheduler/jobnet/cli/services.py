"""The long-running commands."""

import os
import re
import shutil
import signal
import socket
from contextlib import suppress
from typing import Annotated

import typer

from jobnet.cli.logs import start_logging
from jobnet.cli.options import Groups, Jobnets, Jobs, Priority, Tenant, Timezone
from jobnet.errors import BadInput, JobnetError

app = typer.Typer()

Autoscale = Annotated[
    str | None, typer.Option(metavar="MAX,MIN", help="Grow and shrink the pool, within the node's caps.")
]
CeleryApp = Annotated[str | None, typer.Option("--app", "-A", help="Your Celery app, for `task:` jobs.")]
ForwardOutput = Annotated[bool, typer.Option("--forward-output", help="Copy jobs' output to the worker's log.")]
TrustTenants = Annotated[
    bool, typer.Option("--trust-tenants", help="Run several tenants as one user, although the worker has secrets.")
]
Python = Annotated[
    str | None, typer.Option(metavar="PATH", help="Run Python jobs in this interpreter, which needs no jobnet.")
]
NodeName = Annotated[str | None, typer.Option("--node", envvar="JOBNET_NODE_NAME", help="Default: the host's name.")]


@app.command()
def up(
    files: Annotated[list[str] | None, typer.Argument(metavar="[FILE...]", help="Definitions to apply first.")] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="For the console. Default: 8750, or any free one.")
    ] = None,
    jobnets: Jobnets = None,
    jobs: Jobs = None,
    timezone: Timezone = None,
    groups: Groups = None,
    autoscale: Autoscale = None,
    celery_app: CeleryApp = None,
    python: Python = None,
    forward_output: ForwardOutput = False,
    trust_tenants: TrustTenants = False,
    tenant: Tenant = None,
) -> None:
    """Run everything on this machine, with no server to install."""
    from jobnet.cli.up import run_everything
    from jobnet.definitions.python.modules import load_app_before
    from jobnet.engine.records import NodeFlags, spec_of

    spec_of("local", NodeFlags(jobnets, jobs, timezone, _split(groups)))
    _pool_bounds(autoscale)
    given = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone, "autoscale": autoscale, "app": celery_app}
    given["python"] = _interpreter(python)
    flags = [f"--{name}={value}" for name, value in given.items() if value is not None]
    flags += ["--forward-output"] if forward_output else []
    flags += ["--trust-tenants"] if trust_tenants else []
    load_app_before(files or [], None if python else celery_app)
    run_everything(files or [], port, [*flags, *(f"--group={group}" for group in groups or ())], tenant)


@app.command()
def scheduler(
    log_runs: Annotated[
        bool, typer.Option("--log-runs", help="Log every run's start and end, not only trouble.")
    ] = False,
) -> None:
    """Run a scheduler. One leads, and any others stand by."""
    from jobnet.service.scheduler import Scheduler
    from jobnet.settings import load_settings

    settings = load_settings()
    start_logging(settings, every_run=log_runs)
    service = Scheduler(settings)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: service.stop())
    service.run()


@app.command()
def worker(
    node: NodeName = None,
    jobnets: Jobnets = None,
    jobs: Jobs = None,
    timezone: Timezone = None,
    groups: Groups = None,
    priority: Priority = None,
    tenants: Annotated[
        list[str] | None, typer.Option("--tenant", help="Run only this tenant's work. May be repeated.")
    ] = None,
    autoscale: Autoscale = None,
    celery_app: CeleryApp = None,
    run_as: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[TENANT=]USER", help="Run jobs, or a tenant's, as this user. Needs root. May be repeated."
        ),
    ] = None,
    trust_tenants: TrustTenants = False,
    forward_output: ForwardOutput = False,
    python: Python = None,
    max_jobs_per_process: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Replace a Python process after this many jobs. Default: the app's."),
    ] = None,
    max_memory_per_process: Annotated[
        str | None,
        typer.Option(metavar="SIZE", help="Or once it is larger, such as 500MB. A bare number is KiB."),
    ] = None,
) -> None:
    """Run a worker. SIGTERM drains it; a second one cancels its jobs."""
    import redis

    from jobnet.engine.records import NodeFlags, spec_of
    from jobnet.settings import load_settings, redis_unreachable
    from jobnet.timing.instants import SECOND
    from jobnet_worker.journal import FolderInUse
    from jobnet_worker.main import Worker
    from jobnet_worker.node import NodeConfig
    from jobnet_worker.protocol.needs import Unsuitable
    from jobnet_worker.protocol.worker_side import NameTaken
    from jobnet_worker.runners.outcome import AppFailed, CannotRun
    from jobnet_worker.tenants import TenantsShareAUser

    settings, bounds = load_settings(), _pool_bounds(autoscale)
    flags = NodeFlags(jobnets, jobs, timezone, _split(groups), priority, _split(tenants), bounds[0] if bounds else None)
    spec = spec_of(node or socket.gethostname(), flags)
    users = _users(run_as or [])
    start_logging(settings)
    config = NodeConfig(
        spec.name,
        settings.redis(),
        settings.node_folder(spec.name),
        flags.given(),
        spec.peak,
        bounds,
        settings.shrink_after / SECOND,
        app=celery_app,
        run_as=users.pop("", None),
        secrets=settings.secrets_dir,
        users=users,
        tenants=tuple(spec.tenants),
        trust_tenants=trust_tenants,
        forward_output=forward_output,
        python=_interpreter(python),
        max_jobs_per_process=max_jobs_per_process,
        max_memory_per_process=_bytes(max_memory_per_process),
    )
    try:
        Worker(config).run()
    except redis.RedisError as error:
        raise redis_unreachable(config.address, error) from None
    except (FolderInUse, NameTaken, Unsuitable, AppFailed) as error:
        raise JobnetError(str(error)) from None
    except (CannotRun, TenantsShareAUser) as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise JobnetError(f"The worker cannot use {error.filename or config.folder}: {error.strerror}.") from None


def _split(names: list[str] | None) -> list[str]:
    return [name.strip() for each in names or () for name in each.split(",")]


def _pool_bounds(autoscale: str | None) -> tuple[int, int] | None:
    if autoscale is None:
        return None
    found = re.fullmatch(r"\s*([0-9]{1,5})\s*(?:,\s*([0-9]{1,5})\s*)?", autoscale)
    if not found or not int(found[1]) >= max(1, int(found[2] or 0)):
        raise BadInput(f"--autoscale takes the most processes and then the fewest, such as 10,2; not {autoscale!r}.")
    return int(found[1]), int(found[2] or 0)


def _users(given: list[str]) -> dict[str, str]:
    """By tenant; "" stands for all the others."""
    import pwd

    from jobnet.definitions.names import check_name

    users: dict[str, str] = {}
    for each in given:
        tenant, named, user = each.rpartition("=")
        if users.setdefault(check_name(tenant, "tenant") if named else "", user) != user:
            raise BadInput(f"--run-as names two users for {f'tenant {tenant}' if named else 'all tenants'}.")
        try:
            pwd.getpwnam(user)
        except KeyError:
            raise BadInput(f"There is no user {user} to run jobs as.") from None
    if users and os.geteuid() != 0:
        raise BadInput("--run-as needs the worker itself to run as root.")
    return users


def _interpreter(path: str | None) -> str | None:
    """Links are not resolved, since a virtual environment's python is one."""
    if path is None:
        return None
    found = shutil.which(os.path.expanduser(path))
    if found is None:
        raise BadInput(f"--python names no program that can be run: {path}.")
    return os.path.abspath(found)


def _bytes(size: str | None) -> int | None:
    from pydantic import ByteSize, TypeAdapter

    if size is None:
        return None
    with suppress(ValueError):
        if found := int(TypeAdapter(ByteSize).validate_python(f"{size}KiB" if size.isdigit() else size)):
            return found
    raise BadInput(f"--max-memory-per-process takes a size such as 500MB or 2GiB; not {size!r}.")
