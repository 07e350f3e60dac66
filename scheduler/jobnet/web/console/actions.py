"""What the console's buttons do. Each is a client command, and needs the role that it needs in the API."""

import secrets
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import URL

from jobnet.client.operations.run_commands import Restarted
from jobnet.client.table import OPERATIONS
from jobnet.errors import NotFound, Refused
from jobnet.web import access
from jobnet.web.api import json_response
from jobnet.web.console.outcomes import DONE, outcome_of
from jobnet.web.console.rendering import address, render
from jobnet.web.console.repeats import Repeat, repeat_of
from jobnet.web.console.signing_in import Form, Session, SignedIn, inside

router = APIRouter()

CAPS = {"jobnets", "jobs"}
REFUSALS_LISTED = 5


@router.post("/t/{tenant}/do/{command}")
def act(request: Request, session: SignedIn, fields: Form, tenant: str, command: str) -> Response:
    if command not in DONE:
        raise NotFound("The console has no such command.")
    route = OPERATIONS[command]
    client = access.acting(request, session.token, tenant, route.needs)
    back, confirmed = inside(fields.pop("back", "")), fields.pop("confirmed", "")
    given = _arguments(fields)
    if command == "node_set" and given.keys() & CAPS:
        # A cap that was never set follows the other.
        given |= {name: fields[name] for name in CAPS & fields.keys()}
    arguments = route.check(given)
    if command == "submit" and (repeat := repeat_of(client.context, arguments, bool(confirmed))):
        return _ask(request, session, client.tenant, fields, repeat)
    result, _ = client.first_page(route, arguments)
    if command == "rerun_many":
        _require_all(result)
    target = address(client.tenant, "runs", result.id) if command == "submit" else back
    return RedirectResponse(URL(target).include_query_params(done=outcome_of(command, result)), 303)


def _arguments(fields: dict[str, str]) -> dict[str, Any]:
    """Blank fields are left out, as are those that still equal their `was.NAME`.

    `param.NAME` is a parameter, `list.NAME` holds words, and the value of a `choose.*` field is `ARGUMENT=VALUE`.
    """
    fields = {name: value.replace("\r\n", "\n") for name, value in fields.items()}
    arguments: dict[str, Any] = {}
    for name, value in fields.items():
        if name.startswith("was.") or value == fields.get(f"was.{name}"):
            continue
        if name.startswith("param."):
            arguments.setdefault("params", {})[name.removeprefix("param.")] = value
            continue
        name, _, chosen = value.partition("=") if name.startswith("choose.") else (name, "", value)
        if chosen and (argument := name.removeprefix("list.")) != "params":
            arguments[argument] = chosen if argument == name else chosen.split()
    return arguments


def _ask(request: Request, session: Session, tenant: str, fields: dict[str, str], repeat: Repeat) -> Response:
    """The same form, sent again with these fields, makes another run."""
    answer, link = {"key": secrets.token_hex(12), "confirmed": repeat.run}, address(tenant, "runs", repeat.run)
    if "text/html" in request.headers.get("accept", ""):
        return render("repeat.html", 409, session=session, detail=repeat.sentence, link=link, fields=fields | answer)
    return json_response({"detail": repeat.sentence, "link": link, "fields": answer}, 409)


def _require_all(answers: list[Restarted]) -> None:
    if refused := [f"Run {each.id}: {each.refusal}" for each in answers if each.refusal]:
        told = f"{len(answers) - len(refused)} of {len(answers)} runs are rerun, and {len(refused)} refused."
        raise Refused("\n".join((told, *refused[:REFUSALS_LISTED])))
