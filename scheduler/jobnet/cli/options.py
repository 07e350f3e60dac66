"""Options that many commands share."""

import gc
import os
from typing import TYPE_CHECKING, Annotated

import typer

from jobnet.errors import BadInput

if TYPE_CHECKING:
    from jobnet.client import Client

Tenant = Annotated[str | None, typer.Option("--tenant", help="Default: JOBNET_TENANT, else 'default'.", metavar="NAME")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Comment = Annotated[str | None, typer.Option("--comment", help="Recorded with who did it and when.")]
Force = Annotated[bool, typer.Option("--force", help="Go on, though schedules, delayed runs or dates are lost.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")]
Jobnet = Annotated[str, typer.Argument(metavar="JOBNET")]
AnyJobnet = Annotated[str | None, typer.Argument(metavar="[JOBNET]")]
Tag = Annotated[str | None, typer.Option("--tag", metavar="TAG", help="The jobnets that have this tag.")]
RunId = Annotated[str, typer.Argument(metavar="RUN")]
Params = Annotated[list[str] | None, typer.Option("-p", "--param", metavar="NAME=VALUE", help="May be repeated.")]
BusinessDate = Annotated[str | None, typer.Option("--business-date", metavar="DATE")]
Key = Annotated[str | None, typer.Option("--key", help="With the same key, doing it again changes nothing.")]
OfKey = Annotated[str | None, typer.Option("--key", help="With --jobnet: the run that was submitted with this key.")]
OfDebounce = Annotated[
    str | None, typer.Option("--debounce", metavar="VALUE", help="With --jobnet: the run that waits with this value.")
]
Wait = Annotated[bool, typer.Option("--wait", help="Wait for the run to end; exit 1 unless it succeeds.")]

Jobnets = Annotated[int | None, typer.Option("--jobnets", help="Runs that the node hosts at once. Default: 5.")]
Jobs = Annotated[
    str | None,
    typer.Option("--jobs", metavar="SPEC", help="Jobs that it executes at once: 4, or 08:00-18:00=2,18:00-08:00=10."),
]
Timezone = Annotated[str | None, typer.Option("--timezone", help="The zone of --jobs. Default: UTC.")]
Priority = Annotated[int | None, typer.Option("--priority", help="1 to 16; the highest is chosen first. Default: 16.")]
Groups = Annotated[list[str] | None, typer.Option("--group", help="A name that `agent:` can give. May be repeated.")]


def connect(tenant: str | None, run_id: str | None = None) -> "Client":
    """A run's id is enough to find its tenant, unless one is named."""
    from jobnet.client import Client
    from jobnet.client.implementations.runs import tenant_of

    client = Client(tenant)
    # A search of the libraries for garbage, at the exit, is a fifth of a command's time. No user's code has run yet.
    gc.freeze()
    if run_id and not client.remote and not tenant and not os.environ.get("JOBNET_TENANT"):
        return client.acting(tenant_of(client.context, run_id) or client.tenant)
    return client


def pairs(params: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for each in params or ():
        name, equals, value = each.partition("=")
        if not equals:
            raise BadInput(f"A parameter is written NAME=VALUE, not {each!r}.")
        if name in found:
            raise BadInput(f"The parameter {name} is given twice.")
        found[name] = value
    return found
