"""What the console's buttons do. Each is a client command, and needs the role that it needs in the API."""

from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import URL

from jobnet.client.table import OPERATIONS
from jobnet.errors import NotFound
from jobnet.web import access
from jobnet.web.console.rendering import address
from jobnet.web.console.signing_in import Form, SignedIn, inside

router = APIRouter()

DONE = {
    "submit": "Submitted.",
    "pause": "Paused. Waiting runs and submissions go on.",
    "resume": "Resumed. Nothing fires for the past.",
    "cancel": "Asked to cancel. The run ends once its processes are gone.",
    "suspend": "Asked to suspend. Running jobs end, and no more start.",
    "continue_": "Asked to continue.",
    "rerun": "Asked to rerun.",
    "release": "Your decision is recorded.",
    "mark": "The outcome is recorded.",
    "node_set": "The node's caps are changed.",
    "node_drain": "The node takes no new work.",
    "node_resume": "The node takes work again.",
}


@router.post("/t/{tenant}/do/{command}")
def act(request: Request, session: SignedIn, fields: Form, tenant: str, command: str) -> Response:
    if command not in DONE:
        raise NotFound("The console has no such command.")
    route = OPERATIONS[command]
    client = access.acting(request, session.token, tenant, route.needs)
    back = inside(fields.pop("back", ""))
    result = route(client.context, **route.check(_arguments(fields)))
    target = address(client.tenant, "runs", result.id) if command == "submit" else back
    return RedirectResponse(URL(target).include_query_params(done=command), 303)


def _arguments(fields: dict[str, str]) -> dict[str, Any]:
    """Blank fields are left out, as are those that still equal their `was.NAME`.

    `param.NAME` is a parameter, and the value of a `choose.*` field is `ARGUMENT=VALUE`.
    """
    arguments: dict[str, Any] = {}
    for name, value in fields.items():
        if name.startswith("was.") or value == fields.get(f"was.{name}"):
            continue
        if name.startswith("param."):
            arguments.setdefault("params", {})[name.removeprefix("param.")] = value.replace("\r\n", "\n")
        elif name.startswith("choose.") and value:
            argument, _, chosen = value.partition("=")
            if argument != "params":
                arguments[argument] = chosen
        elif value and name != "params":
            arguments[name] = value
    return arguments
