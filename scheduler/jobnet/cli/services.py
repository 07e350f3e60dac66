"""The long-running commands."""

import signal
from functools import cache
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.cli.logs import start_logging
from jobnet.cli.options import Groups, Jobnets, Jobs, Priority, Tenant, Timezone

if TYPE_CHECKING:
    from jobnet.client.backend import Backend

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
    from jobnet.service.node_options import NodeOptions

    checked = NodeOptions("local", jobnets, jobs, timezone, groups, autoscale=autoscale, python=python).config()
    given = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone, "autoscale": autoscale, "app": celery_app}
    given["python"] = checked.python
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

    @cache
    def backend() -> "Backend":
        from jobnet.client.backend import Backend

        return Backend(settings)

    def carry_out_requests(tenant: str, most: int) -> None:
        """A client's code is loaded only once there is a request."""
        from jobnet.client.context import Context
        from jobnet.client.implementations import schedules
        from jobnet.client.limits import Limits

        schedules.carry_out_requests(Context(backend(), tenant, "scheduler", True, Limits()), most)

    service = Scheduler(settings, carry_out_requests)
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
    api_url: Annotated[
        str | None, typer.Option(metavar="URL", help="For jobs with `api: true`. Default: JOBNET_URL.")
    ] = None,
) -> None:
    """Run a worker. SIGTERM drains it; a second one cancels its jobs."""
    from jobnet.service.node_options import NodeOptions
    from jobnet.settings import load_settings
    from jobnet_worker.celery_node.node_process import NodeProcess

    caps = node, jobnets, jobs, timezone, groups, priority, tenants, autoscale
    of_jobs = celery_app, run_as, trust_tenants, forward_output, python, max_jobs_per_process, max_memory_per_process
    config = NodeOptions(*caps, *of_jobs, api_url).config()
    start_logging(load_settings())
    # The node is forked before Celery is loaded, and its slots are the smaller for it.
    process = NodeProcess(config, fork=True)
    from jobnet_worker.celery_node.own_worker import serve

    raise typer.Exit(serve(process))
