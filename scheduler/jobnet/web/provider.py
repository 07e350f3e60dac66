"""The OpenID Connect provider, through Authlib: the code flow with PKCE.

Authlib checks the ID token's signature, algorithm, issuer, audience, expiry and nonce. Nothing of the provider is kept
between two requests, so a new key works at once, and one that is withdrawn stops at once. Every call is awaited under a
time limit, so a provider that hangs holds none of the threads that answer requests.
"""

import asyncio
import hmac
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import StarletteIntegration, StarletteOAuth2App
from joserfc.errors import JoseError
from pydantic import TypeAdapter, ValidationError

from jobnet.client.arguments import Key
from jobnet.client.implementations.sign_ons import Identity
from jobnet.errors import Denied, Unreachable
from jobnet.settings import SignOnSettings

SECONDS = 10
CALLS_AT_ONCE = 20
CLOCK_SKEW_SECONDS = 60
NAME_CLAIMS = ("name", "preferred_username", "email")
NAME_LENGTH = 256
_KEY = TypeAdapter[str](Key)


def _derived(secret: str, purpose: str) -> str:
    return hmac.new(secret.encode(), purpose.encode(), "sha256").hexdigest()


class Provider:
    """Both steps of a sign-on take the same `secret`, which only the person's browser keeps.

    The state, the nonce and the PKCE verifier are derived from it, so any web server can take the second step.
    """

    def __init__(self, settings: SignOnSettings, return_address: str) -> None:
        self._settings, self._return_address = settings, return_address
        self._tls = httpx2.create_ssl_context()
        # Anybody can begin a sign-on, and must not be able to use up the server's sockets that way.
        self._turns = asyncio.Semaphore(CALLS_AT_ONCE)

    @asynccontextmanager
    async def _asking(self) -> AsyncIterator[StarletteOAuth2App]:
        """Yields Authlib's client. Whatever goes wrong becomes `Unreachable` or `Denied`, with a line for the log."""
        settings = self._settings
        try:
            async with asyncio.timeout(SECONDS), self._turns:
                yield StarletteOAuth2App(
                    StarletteIntegration("jobnet"),
                    client_id=settings.client_id,
                    client_secret=settings.client_secret,
                    issuer=settings.issuer,
                    server_metadata_url=f"{settings.issuer.rstrip('/')}/.well-known/openid-configuration",
                    client_kwargs={"code_challenge_method": "S256", "verify": self._tls, "timeout": None},
                )
        except (httpx2.HTTPError, TimeoutError) as error:
            raise Unreachable(f"{settings.issuer} does not answer: {self._cause(error)}") from None
        # Authlib raises the built-in ones for an answer that is not what the standard says.
        except (AuthlibBaseError, JoseError, AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise Denied(f"The answer of {settings.issuer} is refused: {self._cause(error)}") from None

    def _cause(self, error: Exception) -> str:
        """Returns an error as one line. A provider may quote in it what it was sent."""
        text = (str(error) or type(error).__name__).replace(self._settings.client_secret, "***")
        return " ".join(text.split())[:500]

    async def begin(self, secret: str) -> str:
        """Returns the address at which the person signs on."""
        async with self._asking() as client:
            offered = (await client.load_server_metadata()).get("scopes_supported") or ()
            # Some providers tell groups only under a scope, and others refuse a scope that they do not have.
            optional = [each for each in dict.fromkeys(("groups", self._settings.groups_claim)) if each in offered]
            request = await client.create_authorization_url(
                self._return_address,
                scope=" ".join(("openid", "profile", *optional)),
                **{purpose: _derived(secret, purpose) for purpose in ("state", "nonce", "code_verifier")},
            )
        return str(request["url"])

    def is_for(self, secret: str, answer: Mapping[str, str]) -> bool:
        """Says whether the query that a browser has come back with belongs to the sign-on that it began."""
        state = answer.get("state", "")
        return bool(secret) and hmac.compare_digest(state.encode(), _derived(secret, "state").encode())

    async def finish(self, secret: str, answer: Mapping[str, str]) -> Identity:
        """Returns who has signed on, given the query that the browser has come back with."""
        groups_claim = self._settings.groups_claim
        async with self._asking() as client:
            if "code" not in answer:
                raise ValueError(f"{answer.get('error', 'it has no code')} {answer.get('error_description', '')}")
            token = await client.fetch_access_token(
                self._return_address, code=answer["code"], code_verifier=_derived(secret, "code_verifier")
            )
            claims = await client.parse_id_token(token, _derived(secret, "nonce"), leeway=CLOCK_SKEW_SECONDS)
            if claims is None:
                raise ValueError("it has no ID token")
            says_enough = groups_claim in claims and not claims.keys().isdisjoint(NAME_CLAIMS)
            if not says_enough and "userinfo_endpoint" in client.server_metadata:
                # Given the ID token's claims, Authlib checks that the further ones are of the same subject.
                further = await client.userinfo(token={**token, "userinfo": claims})
                return _identity(further | claims, groups_claim)
            return _identity(claims, groups_claim)


def _identity(claims: Mapping[str, Any], groups_claim: str) -> Identity:
    subject = _KEY.validate_python(claims["sub"])
    names = (_on_one_line(claims.get(each)) for each in (*NAME_CLAIMS, "sub"))
    given, groups = claims.get(groups_claim), set()
    for each in given if isinstance(given, list) else [given]:
        # What is no valid name of a group can have no grant either.
        with suppress(ValidationError):
            groups.add(_KEY.validate_python(each))
    return Identity(subject, next(filter(None, names), subject), sorted(groups))


def _on_one_line(claim: object) -> str:
    """Returns a name without the characters that would break a line or turn it round, or "" if the claim is no text."""
    text = claim if isinstance(claim, str) else ""
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())[:NAME_LENGTH]
