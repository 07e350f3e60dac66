"""The page of a person who has signed on: their grants, and a token for the command line."""

import logging
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import RedirectResponse

from jobnet.client.implementations.grants import grants_of
from jobnet.client.implementations.sign_ons import make_own_token
from jobnet.errors import Denied
from jobnet.web.access import client_of
from jobnet.web.console.rendering import address, render
from jobnet.web.console.signing_in import Form, Session, SignedIn

log = logging.getLogger(__name__)

PAGE = "/account"
router = APIRouter()


def _signed_on(session: SignedIn) -> Session:
    if not session.token.subject:
        raise Denied("This page is for people who have come in by single sign-on.")
    return session


SignedOn = Annotated[Session, Depends(_signed_on)]


def home_of(request: Request, session: Session) -> Response:
    """Leads a person to their tenant, or to the list of them if they do not have exactly one."""
    tenants = {each.tenant for each in grants_of(client_of(request).context, session.token.groups)}
    return RedirectResponse(address(tenants.pop()) if len(tenants) == 1 else PAGE, 303)


def _show(request: Request, session: Session, secret: str | None) -> Response:
    client = client_of(request)
    grants = grants_of(client.context, session.token.groups)
    return render("account.html", session=session, grants=grants, secret=secret, url=client.backend.settings.web_url)


@router.get(PAGE)
def account(request: Request, session: SignedOn) -> Response:
    return _show(request, session, None)


@router.post(PAGE)
def make_token(request: Request, session: SignedOn, _fields: Form) -> Response:
    secret = make_own_token(client_of(request).context, session.token)
    log.info("%s (subject %r) has made a token for the command line.", session.token.name, session.token.subject)
    return _show(request, session, secret)
