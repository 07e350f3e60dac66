"""The console's sessions and its forms.

The cookie holds a random value whose hash is stored, so every web server knows the session. Signing out ends it, and so
does revoking its token.
"""

import hmac
import re
import secrets
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import parse_qsl, quote, urlencode

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from jobnet import store
from jobnet.client.implementations.tokens import authenticate, view_of
from jobnet.client.operations.tokens import Token
from jobnet.errors import BadInput, Denied
from jobnet.timing.instants import DAY
from jobnet.web.access import client_of
from jobnet.web.bounds import read_body
from jobnet.web.console.rendering import render

COOKIE = "jobnet_session"
SESSION_LASTS = 30 * DAY
router = APIRouter()


class SignedOut(Exception):
    pass


@dataclass
class Session:
    token: Token
    csrf: str


def _session(request: Request) -> Session:
    secret, database = request.cookies.get(COOKIE, ""), client_of(request).backend.database
    with database.read() as connection:
        token = store.tokens.by_session(connection, secret, database.now(connection))
    if token is None:
        raise SignedOut
    return Session(view_of(token), hmac.new(secret.encode(), b"console form", "sha256").hexdigest())


SignedIn = Annotated[Session, Depends(_session)]


async def _fields(request: Request) -> dict[str, str]:
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise Denied("This form was sent from another site.")
    try:
        return dict(parse_qsl((await read_body(request)).decode(), keep_blank_values=True, max_num_fields=5000))
    except ValueError:
        raise BadInput("The form cannot be read.") from None


async def _own_fields(request: Request, session: SignedIn) -> dict[str, str]:
    fields = await _fields(request)
    if not hmac.compare_digest(fields.pop("csrf", "").encode(), session.csrf.encode()):
        raise Denied(
            f"Nothing was done: this browser is now signed in as {session.token.name}, "
            "and this form is from another session. Load the page again."
        )
    return fields


Form = Annotated[dict[str, str], Depends(_own_fields)]


def inside(target: str) -> str:
    """A redirect never leaves the console."""
    return target if re.fullmatch(r"/t/[!-~]{1,4000}", target) else "/"


def ask_to_sign_in(request: Request, _error: Exception) -> Response:
    here = f"{quote(request.scope['path'])}?{urlencode(request.query_params.multi_items())}".removesuffix("?")
    wanted = request.method == "GET" and inside(here) != "/"
    return RedirectResponse(f"/login?{urlencode({'next': here})}" if wanted else "/login", 303)


@router.get("/login")
def login(request: Request, token: str | None = None, next: str = "", refused: bool = False) -> Response:
    if token is not None:
        return _sign_in(request, token, next)
    return render("login.html", next=inside(next), refused=refused)


@router.post("/login")
def login_by_form(request: Request, fields: Annotated[dict[str, str], Depends(_fields)]) -> Response:
    return _sign_in(request, fields.get("token", "").strip(), fields.get("next", ""))


def _sign_in(request: Request, secret: str, target: str) -> Response:
    """Redirects either way, so that the token leaves the address bar."""
    client = client_of(request)
    try:
        token = authenticate(client.context, secret)
    except Denied:
        return RedirectResponse(f"/login?{urlencode({'refused': 1, 'next': inside(target)})}", 303)
    response = RedirectResponse(inside(target), 303)
    database, former, session = client.backend.database, request.cookies.get(COOKIE, ""), secrets.token_hex(32)
    with database.write() as connection:
        now = database.now(connection)
        if (present := store.tokens.by_session(connection, former, now)) and present.id == token.id:
            return response
        store.tokens.end_session(connection, former)
        store.tokens.open_session(connection, token.id, session, now, now + SESSION_LASTS)
    secure = request.url.scheme == "https" or client.backend.settings.web_url.startswith("https:")
    # Lax, so that the link in an alert opens signed in. No GET changes a run.
    response.set_cookie(COOKIE, session, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/logout")
def logout(request: Request, _fields: Form) -> Response:
    with client_of(request).backend.database.read() as connection:
        store.tokens.end_session(connection, request.cookies[COOKIE])
    response = RedirectResponse("/login", 303)
    response.delete_cookie(COOKIE, httponly=True)
    return response
