"""What the console's buttons do. Each is a client command, and needs the role that it needs in the API."""

import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import URL

from jobnet import store
from jobnet.client import Client
from jobnet.client.operations.run_commands import Restarted
from jobnet.client.table import OPERATIONS
from jobnet.errors import BadInput, NotFound, Refused
from jobnet.web import access
from jobnet.web.api import json_response
from jobnet.web.console.moves import question_before_move
from jobnet.web.console.outcomes import DONE, RESUMING, outcome_of
from jobnet.web.console.question import Question, as_one
from jobnet.web.console.rendering import address, render
from jobnet.web.console.repeats import question_before_submit
from jobnet.web.console.reruns import question_before_rerun
from jobnet.web.console.signing_in import Form, Session, SignedIn, inside
from jobnet.web.console.stale_forms import (
    question_about_jobnet,
    question_about_pauses,
    question_about_run,
    without_repeats,
)
from jobnet.web.console.visit import FORECAST_SECONDS

router = APIRouter()

CAPS = {"jobnets", "jobs"}
REFUSALS_LISTED = 5
_OF_THE_FORM = ("back", "confirmed", "shown_at", "shown_revision")
_QUESTIONS: dict[str, Callable[[Client, dict[str, Any]], Question | None]] = {
    "submit": question_before_submit,
    "rerun": question_before_rerun,
    "override": question_before_move,
}
"""By command, what finds out whether a person must be shown something first."""


@router.post("/t/{tenant}/do/{command}")
def act(request: Request, session: SignedIn, fields: Form, tenant: str, command: str) -> Response:
    client, arguments, question = _read(request, session, fields, tenant, command)
    if question and (question.new_key or fields.get("confirmed") != question.answer):
        return _ask(request, session, client.tenant, fields, question)
    with client.backend.database.read() as connection:
        before = store.commands.last_id(connection)
    result, _ = client.first_page(OPERATIONS[command], arguments)
    with client.backend.database.read() as connection:
        is_recorded = store.commands.has_given(connection, client.context.who, before)
    if command == "rerun_many":
        _require_all(result)
    target = address(client.tenant, "runs", result.id) if command == "submit" else inside(fields.get("back", ""))
    return RedirectResponse(URL(target).include_query_params(done=outcome_of(command, result, is_recorded)), 303)


@router.post("/t/{tenant}/preview/{command}")
def preview(request: Request, session: SignedIn, fields: Form, tenant: str, command: str) -> Response:
    """Gives the question that the form would be asked, for it to show before the press. It changes nothing."""
    question = _read(request, session, fields, tenant, command)[2]
    return json_response({"detail": question.sentence, "confirmed": question.answer} if question else {})


def _read(
    request: Request, session: Session, fields: dict[str, str], tenant: str, command: str
) -> tuple[Client, dict[str, Any], Question | None]:
    if command not in DONE:
        raise NotFound("The console has no such command.")
    route = OPERATIONS[command]
    client = access.acting(request, session.token, tenant, route.needs)
    client.limits = replace(client.limits, forecast_seconds=FORECAST_SECONDS)
    given = _arguments({name: value for name, value in fields.items() if name not in _OF_THE_FORM})
    if command == "node_set" and given.keys() & CAPS:
        # A cap that was never set follows the other.
        given |= {name: fields[name] for name in CAPS & fields.keys()}
    if command.endswith("_many") and "among" not in given:
        raise BadInput("No run is ticked.")
    arguments = route.check(given)
    shown_at, revision = (_number(fields, name) for name in ("shown_at", "shown_revision"))
    questions = []
    if shown_at is not None:
        arguments = without_repeats(client.context, command, arguments, shown_at)
        questions.append(question_about_jobnet(client, command, arguments, shown_at))
        questions.append(question_about_pauses(client, arguments, shown_at) if command in RESUMING else None)
    if revision is not None and "run_id" in arguments and arguments.get("revision") is None:
        questions.append(question_about_run(client, arguments["run_id"], revision))
    if command in _QUESTIONS:
        questions.append(_QUESTIONS[command](client, arguments))
    return client, arguments, as_one(list(filter(None, questions)))


def _number(fields: dict[str, str], name: str) -> int | None:
    if name in fields and not re.fullmatch(r"[0-9]{1,18}", fields[name]):
        raise BadInput("The form cannot be read.")
    return int(fields[name]) if name in fields else None


def _arguments(fields: dict[str, str]) -> dict[str, Any]:
    """Blank fields are left out, as are those that still equal their `was.NAME`.

    `param.NAME` is a parameter, each `ticked.NAME.N` is an entry of a list, and the value of a `choose.*` field
    is `ARGUMENT=VALUE`.
    """
    fields = {name: value.replace("\r\n", "\n") for name, value in fields.items()}
    arguments: dict[str, Any] = {}
    for name, value in fields.items():
        if name.startswith("was.") or value == fields.get(f"was.{name}"):
            continue
        if name.startswith("param."):
            arguments.setdefault("params", {})[name.removeprefix("param.")] = value
            continue
        if name.startswith("ticked."):
            arguments.setdefault(name.split(".")[1], []).append(value)
            continue
        name, _, chosen = value.partition("=") if name.startswith("choose.") else (name, "", value)
        if chosen and name != "params":
            arguments[name] = chosen
    return arguments


def _ask(request: Request, session: Session, tenant: str, fields: dict[str, str], question: Question) -> Response:
    """The same form, sent again with the fields of the answer, goes on."""
    answer = {"confirmed": question.answer} | ({"key": secrets.token_hex(12)} if question.new_key else {})
    link = address(tenant, "runs", question.run) if question.run else None
    asked: dict[str, Any] = {"detail": question.sentence, "button": question.button, "link": link}
    if "text/html" in request.headers.get("accept", ""):
        return render("question.html", 409, session=session, fields=fields | answer, **asked)
    return json_response(asked | {"fields": answer}, 409)


def _require_all(answers: list[Restarted]) -> None:
    """A run may have been settled since its page was made."""
    reasons = {each.id: each.refusal or (each.left_out != "parent" and each.detail) for each in answers}
    if refused := [f"Run {run_id}: {reason}" for run_id, reason in reasons.items() if reason]:
        count = len(answers) - len(refused)
        told = f"{count} of {len(answers)} runs are rerun, and {len(refused)} not." if count else "Nothing is changed."
        raise Refused("\n".join((told, *refused[:REFUSALS_LISTED])))
