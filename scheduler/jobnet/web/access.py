"""Who may do what. Only the token and its holder's grants decide, so a refusal says nothing of what a tenant has."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from fastapi import Request

from jobnet.client import Client
from jobnet.client.arguments import Needs, Role
from jobnet.client.credentials import Credentials
from jobnet.client.implementations.grants import grants_of
from jobnet.client.implementations.tokens import OfAJob, authenticate, authenticate_job
from jobnet.client.operations.tokens import Token
from jobnet.definitions.names import check_name
from jobnet.errors import Denied, NoValidToken, OtherTenant
from jobnet.job_tokens import ONLY_SOME, JobToken

_ROLES = get_args(Role)


class Right(NamedTuple):
    """What one token or one grant gives in a tenant."""

    role: Role
    tags: list[str] | None


class Rights:
    """All that the holder of a token may do in one tenant. It refuses a holder who may do nothing there."""

    def __init__(self, request: Request, token: Token, tenant: str) -> None:
        self._client, self._token, self._tenant = client_of(request), token, check_name(tenant, "tenant")
        if token.role is None:
            grants = grants_of(self._client.context, token.groups, self._tenant)
            self._rights = [Right(each.role, each.tags) for each in grants]
        elif token.tenant in (None, self._tenant):
            self._rights = [Right(token.role, token.tags)]
        else:
            raise OtherTenant.than(token.tenant)
        if not self._rights:
            raise Denied("None of your groups has a grant in this tenant.")

    @property
    def highest_role(self) -> Role:
        return max((each.role for each in self._rights), key=_ROLES.index)

    def _for(self, needs: Needs) -> Right | None:
        """Joins the rights that are strong enough. No role gets the reach of a weaker one, since those are left out."""
        if needs == "cluster":
            return Right("admin", None) if self._token.tenant is None and ("admin", None) in self._rights else None
        enough = [each for each in self._rights if _ROLES.index(each.role) >= _ROLES.index(needs)]
        if unlimited := [each.role for each in enough if each.tags is None]:
            return Right(max(unlimited, key=_ROLES.index), None)
        if not enough:
            return None
        tags = [tag for each in enough for tag in each.tags or ()]
        return Right(min((each.role for each in enough), key=_ROLES.index), tags)

    def allow(self, needs: Needs, tags: Iterable[str] | None = None) -> bool:
        """Says whether a change that needs this role is allowed. `tags` are those of its jobnet, if they are known."""
        if (right := self._for(needs)) is None:
            return False
        if right.tags is None:
            return True
        return needs != "admin" and (tags is None or not set(tags).isdisjoint(right.tags))

    def client(self, needs: Needs, by_jobs: bool = False) -> Client:
        """Returns the client that acts for the holder in one operation. That client enforces the holder's tags."""
        token = self._token
        if isinstance(token, OfAJob):
            if not by_jobs:
                raise Denied(ONLY_SOME)
            credentials = Credentials("viewer", acts_for=token.acts_for)
        elif right := self._for(needs):
            tags = None if right.tags is None else frozenset(right.tags)
            credentials = Credentials(right.role, frozenset(token.groups), token.subject, tags)
        else:
            raise self.refusal(needs)
        return self._client.acting(self._tenant, token.name, token.tenant is not None, credentials)

    def refusal(self, needs: Needs) -> Denied:
        if needs == "cluster":
            return Denied(f"This needs {holder_of(needs)}{', with no tags' * bool(self._token.tags)}.")
        what = "a grant" if self._token.subject else "a token"
        return Denied(f"This needs {what} with at least the role {needs}{', and no tags' * bool(self._for(needs))}.")


def client_of(request: Request) -> Client:
    client: Client = request.app.state.client
    return client


def bearer(request: Request) -> Token:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise NoValidToken("This needs a token, in the header Authorization: Bearer TOKEN.")
    context, secret = client_of(request).context, secret.strip()
    return authenticate_job(context, token) if (token := JobToken.read(secret)) else authenticate(context, secret)


def holder_of(needs: Needs) -> str:
    return "an admin's token for all tenants" if needs == "cluster" else f"a token with at least the role {needs}"


def acting(request: Request, token: Token, tenant: str, needs: Needs) -> Client:
    return Rights(request, token, tenant).client(needs)
