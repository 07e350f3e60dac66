"""The console's sessions and its forms.

The cookie holds a random value whose hash is stored, so every web server knows the session. Signing out ends it, and so
does its token's revocation or expiry.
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
from jobnet.timing.instants import HOUR, Instant
from jobnet.web.access import client_of
from jobnet.web.bounds import read_body
from jobnet.web.console.rendering import render

COOKIE = "jobnet_session"
SESSION_LASTS = 12 * HOUR
START = "/login/start"
REFUSALS = {
    "token": "The token is unknown, revoked or expired.",
    "personal": "That token is for the command line. Use single sign-on here.",
    "down": "The identity provider does not answer. Try again later, or sign in with a token.",
    "state": "That sign-on was not begun in this browser, or has taken too long. Try again.",
    "answer": "The sign-on has failed. The web server's log says why.",
    "grant": "The identity provider knows you, but none of your groups has a grant. Ask an admin for one.",
}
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


def back_to_login(refusal: str | None, target: str) -> Response:
    """Redirects to the form, which then shows the one of `REFUSALS` that is named."""
    query = {"refused": refusal} if refusal else {}
    return RedirectResponse(f"/login?{urlencode(query | {'next': inside(target)})}", 303)


@router.get("/login")
def login(request: Request, token: str | None = None, next: str = "", refused: str = "") -> Response:
    if token is not None:
        return _sign_in(request, token, next)
    # The provider returns to JOBNET_WEB_URL, so the sign-on must begin there too, where its cookie is set.
    start = f"{client_of(request).backend.settings.web_url.rstrip('/')}{START}?{urlencode({'next': inside(next)})}"
    sign_on = start if request.app.state.provider else None
    return render("login.html", next=inside(next), refusal=REFUSALS.get(refused), sign_on=sign_on)


@router.post("/login")
def login_by_form(request: Request, fields: Annotated[dict[str, str], Depends(_fields)]) -> Response:
    return _sign_in(request, fields.get("token", "").strip(), fields.get("next", ""))


def _sign_in(request: Request, secret: str, target: str) -> Response:
    """Redirects either way, so that the token leaves the address bar."""
    client = client_of(request)
    try:
        token = authenticate(client.context, secret)
    except Denied:
        return back_to_login("token", target)
    if token.subject:
        # A session on it could make further tokens, which would outlast its revocation.
        return back_to_login("personal", target)
    response, database = RedirectResponse(inside(target), 303), client.backend.database
    with database.write() as connection:
        now = database.now(connection)
        present = store.tokens.by_session(connection, request.cookies.get(COOKIE, ""), now)
        if not present or present.id != token.id:
            open_session(request, response, connection, token.id, now)
    return response


def open_session(
    request: Request, response: Response, connection: store.Connection, token_id: str, now: Instant
) -> None:
    """Gives the browser a new session, and ends the one that it had."""
    session = secrets.token_hex(32)
    store.tokens.end_session(connection, request.cookies.get(COOKIE, ""), now)
    store.tokens.open_session(connection, token_id, session, now, now + SESSION_LASTS)
    set_cookie(request, response, COOKIE, session)


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int | None = None) -> None:
    secure = request.url.scheme == "https" or client_of(request).backend.settings.web_url.startswith("https:")
    # Lax, so that it comes along from the link in an alert, and from the identity provider. No GET changes a run.
    response.set_cookie(name, value, seconds, httponly=True, samesite="lax", secure=secure)


@router.post("/logout")
def logout(request: Request, _fields: Form) -> Response:
    database = client_of(request).backend.database
    with database.write() as connection:
        store.tokens.end_session(connection, request.cookies[COOKIE], database.now(connection))
    response = RedirectResponse("/login", 303)
    response.delete_cookie(COOKIE, httponly=True)
    return response
