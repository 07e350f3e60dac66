"""The ASGI application: the API, the console, and what every answer has in common."""

import logging
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from jobnet.client import Client
from jobnet.errors import BadInput, Busy, Denied, JobnetError, NotFound, NoValidToken, Unreachable
from jobnet.service import metrics
from jobnet.web import access, api, openapi
from jobnet.web.bounds import LIMITS
from jobnet.web.console import account, actions, pages, rendering, signing_in, signing_on

log = logging.getLogger(__name__)

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
}
_HEADERS_OF = {NoValidToken.code: {"WWW-Authenticate": "Bearer"}, Busy.code: {"Retry-After": "5"}}


def create_app(client: Client) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.client = client
    app.state.provider = signing_on.provider_for(client.backend.settings)
    client.limits = LIMITS
    for router in (api.router(), signing_in.router, signing_on.router, account.router, *pages.ROUTERS, actions.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=Path(rendering.__file__).with_name("static")))
    for kind in (JobnetError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _explain)
    app.add_exception_handler(signing_in.SignedOut, signing_in.ask_to_sign_in)

    @app.get("/healthz")
    async def healthz() -> Response:
        return PlainTextResponse("ok\n")

    @app.get("/openapi.json")
    def description() -> Response:
        return api.json_response(openapi.document())

    @app.get("/metrics")
    def figures(request: Request) -> Response:
        if access.bearer(request).tenant is not None:
            raise Denied("Metrics need a token for all tenants.")
        text = metrics.render(client.backend.database, client.backend.settings.metrics_jobnets)
        return Response(text, media_type=metrics.CONTENT_TYPE)

    return _with_headers(app)


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                cache = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(HEADERS | {"Cache-Control": cache})
            await send(message)

        await app(scope, receive, send_with_headers)

    return guarded


def _explain(request: Request, error: Exception) -> Response:
    refusal = _refusal(request, error)
    status, headers = refusal.status, _HEADERS_OF.get(refusal.code, {})
    if isinstance(error, HTTPException):
        status, headers = error.status_code, dict(error.headers or {})
    is_api = request.scope["path"].startswith("/api/")
    if "text/html" in request.headers.get("accept", "") and not is_api:
        denied = isinstance(refusal, Denied)
        return rendering.render("refused.html", status, detail=refusal.sentence, denied=denied, headers=headers)
    detail = str(refusal) if is_api else refusal.sentence
    return api.json_response({"detail": detail, "code": refusal.code}, status, headers)


def _refusal(request: Request, error: Exception) -> JobnetError:
    """What the caller may be told."""
    if isinstance(error, BadInput | Denied | Busy):
        return error
    if isinstance(error, HTTPException):
        if error.status_code == 404:
            return NotFound("There is nothing at this address.")
        return BadInput(f"This address does not take {request.method}." if error.status_code == 405 else error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return BadInput(f"{first['loc'][1]}: {first['msg'].removeprefix('Value error, ')}.")
    if isinstance(error, Unreachable):
        # Its sentence names the database, and the caller may have shown no token yet.
        log.warning("%s", error)
        return Unreachable("jobnet cannot use its database. The web server's log says why.")
    return JobnetError("jobnet failed. The web server's log says why.")
