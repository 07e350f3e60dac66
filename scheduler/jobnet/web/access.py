"""Who may do what. Only the token decides, so a refusal says nothing of what another tenant has."""

from typing import get_args

from fastapi import HTTPException, Request

from jobnet.client import Client
from jobnet.client.administering import Token
from jobnet.client.routes import Needs, Role
from jobnet.definitions.names import check_name
from jobnet.errors import Denied

_ROLES = get_args(Role)


def client_of(request: Request) -> Client:
    client: Client = request.app.state.client
    return client


def bearer(request: Request) -> Token:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    try:
        if scheme.lower() != "bearer":
            raise Denied("This needs a token, in the header Authorization: Bearer TOKEN.")
        return client_of(request).authenticate(secret.strip())
    except Denied as refusal:
        raise HTTPException(401, str(refusal), {"WWW-Authenticate": "Bearer"}) from None


def allows(token: Token, needs: Needs) -> bool:
    if needs == "cluster":
        return token.role == "admin" and token.tenant is None
    return _ROLES.index(token.role) >= _ROLES.index(needs)


def holder_of(needs: Needs) -> str:
    return "an admin's token for all tenants" if needs == "cluster" else f"a token with at least the role {needs}"


def acting(request: Request, token: Token, tenant: str, needs: Needs) -> Client:
    if token.tenant not in (None, check_name(tenant, "tenant")):
        raise Denied(f"This token is for tenant {token.tenant} only.")
    if not allows(token, needs):
        raise Denied(f"This needs {holder_of(needs)}.")
    return client_of(request).acting(tenant, token.name, confined=token.tenant is not None)
