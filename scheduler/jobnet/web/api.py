"""The HTTP API: one endpoint for each operation."""

import json
from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from jobnet import limits
from jobnet.client import Client
from jobnet.client.limits import Rest
from jobnet.client.operation import Operation
from jobnet.client.table import OPERATIONS
from jobnet.errors import BadInput, Denied
from jobnet.views import json_bytes, json_pieces
from jobnet.web import access
from jobnet.web.bounds import BODY_BYTES, joined, read_body
from jobnet_worker import tracing

PREFIX = "/api/v1/tenants/{tenant}/"
TAKES_A_FILE = "apply_documents"
TRIAL_BYTES = 8 * 2**20
"""The largest body for a dry run of `apply` from one who may not apply."""


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json_bytes(value), status, headers, "application/json")


def router() -> APIRouter:
    api = APIRouter()
    for route in OPERATIONS.values():
        api.add_api_route(PREFIX + route.path, _endpoint(route), methods=[route.method], name=route.name)
    return api


def _endpoint(route: Operation[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    most = limits.FILE_BYTES if route.large else BODY_BYTES

    def admit(request: Request) -> tuple[Client, Denied | None]:
        """Returns the caller's client, and the refusal that awaits a caller who may ask only for a dry run."""
        rights = access.Rights(request, access.bearer(request), request.path_params["tenant"])
        if route.name == TAKES_A_FILE and not rights.allow(route.needs):
            return rights.client("viewer"), rights.refusal(route.needs)
        return rights.client(route.needs, route.by_jobs), None

    def answer(request: Request, client: Client, body: bytes, unless_dry: Denied | None) -> Response:
        arguments = route.check(_given(route, request, body))
        if unless_dry and not arguments["dry_run"]:
            raise unless_dry
        # A dry run is long work and locks its tenant, so a viewer's takes turns as the viewer's forecasts do.
        turn = client.limits.forecasting(client.tenant) if unless_dry else nullcontext()
        with turn, tracing.under(request.headers.get("traceparent")):
            result, rest = client.first_page(route, arguments)
        headers = {"Link": f'<{_address(rest, route)}>; rel="next"'} if rest else {}
        # A change is made by now, so its answer is never refused: its implementation has kept it within the bound.
        pieces = json_pieces(result)
        content = joined(pieces, client.limits, _how_to_ask_for_less(route)) if route.only_reads else b"".join(pieces)
        return Response(content, 200, headers, "application/json")

    async def endpoint(request: Request) -> Response:
        # Nobody's body is read before their token is.
        client, unless_dry = await run_in_threadpool(admit, request)
        body = await read_body(request, TRIAL_BYTES if unless_dry else most)
        return await run_in_threadpool(answer, request, client, body, unless_dry)

    return endpoint


def _address(rest: Rest, asked: Operation[..., Any]) -> str:
    """The address of the next page. It is relative to that of the request, so it holds behind any proxy."""
    route = OPERATIONS[rest.operation]
    path, query = route.address(rest.arguments)
    return f"{'' if route is asked else '../' * asked.path.count('/') + path}?{urlencode(query)}"


def _how_to_ask_for_less(route: Operation[..., Any]) -> str:
    names = [name for name in route.arguments.model_fields if name not in route.in_path]
    less = f"Ask for less with {', '.join(names)}, or use" if names else "Use"
    return f"{less} a client with the database."


def _given(route: Operation[..., Any], request: Request, body: bytes) -> dict[str, Any]:
    pairs = [(name, value) for name, value in request.path_params.items() if name != "tenant"]
    pairs += [*request.query_params.multi_items(), *_in_body(route, request, body)]
    if route.has_idempotency_key and (key := request.headers.get("idempotency-key")) is not None:
        pairs.append(("key", _text(key.encode("latin-1"), "Idempotency-Key")))
    given: dict[str, Any] = {}
    for name, value in pairs:
        if value is not None and given.setdefault(name, value) is not value and given[name] != value:
            raise BadInput(f"{name[:128]} is given twice, with different values.")
    named = [name for name in given if not route.has_body and name.startswith("params[") and name.endswith("]")]
    if named:
        given.setdefault("params", {name.removeprefix("params[")[:-1]: given.pop(name) for name in named})
    return given


def _in_body(route: Operation[..., Any], request: Request, body: bytes) -> Iterable[tuple[str, Any]]:
    if not body:
        return ()
    text = _text(body, "The request's body")
    if route.name == TAKES_A_FILE and "json" not in request.headers.get("content-type", "").lower():
        return [("documents", text)]
    try:
        arguments = json.loads(text)
    except RecursionError:
        raise BadInput("The request's body is nested too deeply.") from None
    except ValueError as error:
        raise BadInput(f"The request's body is not JSON: {str(error).partition(';')[0]}.") from None
    if not isinstance(arguments, dict):
        raise BadInput("The request's body must be a JSON object.")
    if route.name == TAKES_A_FILE and "jobnets" in arguments:
        return [("documents", text)]
    return arguments.items()


def _text(data: bytes, what: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(f"{what} is not UTF-8, at byte {error.start}.") from None
