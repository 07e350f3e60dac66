"""Who may do what. Only the token decides, so a refusal says nothing of what another tenant has."""

from typing import get_args

from fastapi import Request

from jobnet.client import Client
from jobnet.client.arguments import Needs, Role
from jobnet.client.credentials import Credentials
from jobnet.client.implementations.tokens import OfAJob, authenticate, authenticate_job
from jobnet.client.operations.tokens import Token
from jobnet.definitions.names import check_name
from jobnet.errors import Denied, NoValidToken, OtherTenant
from jobnet.job_tokens import ONLY_SOME, JobToken

_ROLES = get_args(Role)


def client_of(request: Request) -> Client:
    client: Client = request.app.state.client
    return client


def bearer(request: Request) -> Token:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise NoValidToken("This needs a token, in the header Authorization: Bearer TOKEN.")
    context, secret = client_of(request).context, secret.strip()
    return authenticate_job(context, token) if (token := JobToken.read(secret)) else authenticate(context, secret)


def allows(token: Token, needs: Needs) -> bool:
    if needs == "cluster":
        return token.role == "admin" and token.tenant is None
    return _ROLES.index(token.role) >= _ROLES.index(needs)


def holder_of(needs: Needs) -> str:
    return "an admin's token for all tenants" if needs == "cluster" else f"a token with at least the role {needs}"


def acting(request: Request, token: Token, tenant: str, needs: Needs, by_jobs: bool = False) -> Client:
    if token.tenant not in (None, check_name(tenant, "tenant")):
        raise OtherTenant.than(token.tenant)
    if isinstance(token, OfAJob):
        if not by_jobs:
            raise Denied(ONLY_SOME)
    elif not allows(token, needs):
        raise Denied(f"This needs {holder_of(needs)}.")
    credentials = Credentials(token.role, acts_for=token.acts_for if isinstance(token, OfAJob) else None)
    return client_of(request).acting(tenant, token.name, token.tenant is not None, credentials)
