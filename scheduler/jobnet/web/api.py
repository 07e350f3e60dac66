"""The HTTP API: one endpoint for each operation."""

import json
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from jobnet import limits
from jobnet.client import Client
from jobnet.client.operation import Operation
from jobnet.client.table import OPERATIONS
from jobnet.errors import BadInput
from jobnet.views import to_json
from jobnet.web import access
from jobnet.web.bounds import BODY_BYTES, read_body
from jobnet_worker import tracing

PREFIX = "/api/v1/tenants/{tenant}/"
TAKES_A_FILE = "apply_documents"


def json_response(value: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    # A lone surrogate, quoted in a refusal, becomes its JSON escape.
    return Response(to_json(value).encode(errors="backslashreplace"), status, headers, "application/json")


def router() -> APIRouter:
    api = APIRouter()
    for route in OPERATIONS.values():
        api.add_api_route(PREFIX + route.path, _endpoint(route), methods=[route.method], name=route.name)
    return api


def _endpoint(route: Operation[..., Any]) -> Callable[[Request], Awaitable[Response]]:
    most = limits.FILE_BYTES if route.large else BODY_BYTES

    def admit(request: Request) -> Client:
        return access.acting(request, access.bearer(request), request.path_params["tenant"], route.needs)

    def answer(request: Request, client: Client, body: bytes) -> Response:
        arguments = route.check(_given(route, request, body))
        with tracing.under(request.headers.get("traceparent")):
            result = client.carry_out(route, arguments)
        headers = {}
        if route.paged and len(result) == arguments["limit"]:
            argument, field = route.paged
            following = request.url.include_query_params(**{argument: getattr(result[-1], field)})
            headers["Link"] = f'<?{following.query}>; rel="next"'
        return json_response(result, headers=headers)

    async def endpoint(request: Request) -> Response:
        # Nobody's body is read before their token is.
        client = await run_in_threadpool(admit, request)
        return await run_in_threadpool(answer, request, client, await read_body(request, most))

    return endpoint


def _given(route: Operation[..., Any], request: Request, body: bytes) -> dict[str, Any]:
    pairs = [(name, value) for name, value in request.path_params.items() if name != "tenant"]
    pairs += [*request.query_params.multi_items(), *_in_body(route, request, body)]
    if "key" in route.arguments.model_fields and (key := request.headers.get("idempotency-key")) is not None:
        pairs.append(("key", _text(key.encode("latin-1"), "Idempotency-Key")))
    given: dict[str, Any] = {}
    for name, value in pairs:
        if value is not None and given.setdefault(name, value) is not value and given[name] != value:
            raise BadInput(f"{name[:128]} is given twice, with different values.")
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
