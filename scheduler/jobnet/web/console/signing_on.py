"""Single sign-on: the way to the identity provider, and the way back.

A sign-on that is under way is kept in a cookie, so the server stores nothing for a visitor whom it does not know yet.
"""

import logging
import secrets
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from jobnet.client.implementations.grants import grants_of
from jobnet.client.implementations.sign_ons import Identity, add_sign_on
from jobnet.errors import Denied, NotFound, Unreachable
from jobnet.settings import Settings
from jobnet.web.access import client_of
from jobnet.web.console.signing_in import SESSION_LASTS, START, back_to_login, inside, open_session, set_cookie

if TYPE_CHECKING:
    from jobnet.web.provider import Provider

log = logging.getLogger(__name__)

RETURN = "/login/return"
COOKIE = "jobnet_sign_on"
COOKIE_SECONDS = 600
TARGET_BYTES = 3500
"""A browser drops a cookie of over 4,096 bytes."""
router = APIRouter()


def provider_for(settings: Settings) -> "Provider | None":
    if (sign_on := settings.sign_on()) is None:
        return None
    from jobnet.web.provider import Provider  # Authlib is slow to load.

    address = settings.web_url.rstrip("/") + RETURN
    log.info("People sign on at %s, which must let them return to %s.", sign_on.issuer, address)
    return Provider(sign_on, address)


def _provider(request: Request) -> "Provider":
    provider: Provider | None = request.app.state.provider
    if provider is None:
        raise NotFound("Single sign-on is not set up.")
    return provider


def _failed(error: Denied | Unreachable, target: str) -> Response:
    log.warning("A sign-on has failed. %s", error)
    return back_to_login("down" if isinstance(error, Unreachable) else "answer", target)


@router.get(START)
async def start(request: Request, next: str = "") -> Response:
    """A link leads here, and no form, since the policy `form-action 'self'` also holds for a form's redirects."""
    provider, secret = _provider(request), secrets.token_hex(32)
    if request.headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        # A new sign-on ends the former with its tokens, and another site must not be able to cause that.
        return back_to_login(None, next)
    try:
        response = RedirectResponse(await provider.begin(secret), 303)
    except (Denied, Unreachable) as error:
        return _failed(error, next)
    target = quote(inside(next), safe="")
    set_cookie(request, response, COOKIE, f"{secret}.{target if len(target) <= TARGET_BYTES else ''}", COOKIE_SECONDS)
    return response


@router.get(RETURN)
async def come_back(request: Request) -> Response:
    """Redirects either way, so that the provider's code leaves the address bar."""
    provider = _provider(request)
    secret, _, quoted = request.cookies.get(COOKIE, "").partition(".")
    target = unquote(quoted)
    if not provider.is_for(secret, request.query_params):
        return back_to_login("state", target)
    try:
        person = await provider.finish(secret, request.query_params)
    except (Denied, Unreachable) as error:
        response = _failed(error, target)
    else:
        response = await run_in_threadpool(_admit, request, person, target)
    response.delete_cookie(COOKIE, httponly=True)
    return response


def _admit(request: Request, person: Identity, target: str) -> Response:
    context = client_of(request).context
    if not grants_of(context, person.groups):
        log.warning(
            "%s (subject %r) has no grant for any of the groups %r.", person.name, person.subject, person.groups
        )
        return back_to_login("grant", target)
    response = RedirectResponse(inside(target), 303)
    with context.database.write() as connection:
        now = context.database.now(connection)
        open_session(request, response, connection, add_sign_on(connection, person, now, now + SESSION_LASTS), now)
    log.info("%s (subject %r) has signed on.", person.name, person.subject)
    return response
