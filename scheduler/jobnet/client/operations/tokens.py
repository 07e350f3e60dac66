"""Tokens for the API and the console."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from jobnet.client.arguments import Key, Name, Role, When, Words
from jobnet.client.credentials import Groups, Tags
from jobnet.client.operation import operation


@dataclass
class Token:
    id: str
    name: str
    tenant: str | None
    """None for all tenants, and `(by grants)` for a person who has signed on."""
    role: Role | None
    """None for a person who has signed on, whose grants decide."""
    created_at: datetime
    revoked_at: datetime | None
    expires_at: datetime | None = None
    groups: list[str] = field(default_factory=list)
    tags: list[str] | None = None
    """Unless it is None, the token can change only the jobnets that have one of these, and no definition."""
    subject: str | None = None
    """The identity provider's, for a sign-on and for the tokens that are made in it."""
    sign_on: str | None = None
    """For a token that a person has made in the console, the id of the sign-on that it ends with."""


@dataclass(kw_only=True)
class NewToken(Token):
    token: str
    """Shown this once; only its hash is stored."""


@operation("POST", "tokens", "admin")
def token_create(
    role: Role,
    *,
    all_tenants: bool = False,
    name: Key | None = None,
    group: Groups | None = None,
    tag: Tags | None = None,
    expires: When | timedelta | None = None,
    comment: Words | None = None,
) -> NewToken:
    """A token for this client's tenant, or for all. What it does is recorded under its `name`.

    `group` makes its holder a member for approvals, and `tag` limits what it may change. Each is one or a list.
    `expires` is a duration from now, or a time, which is in UTC unless it has an offset.
    """


@operation("GET", "tokens", "admin")
def token_list() -> list[Token]:
    """A tenant's admin sees that tenant's tokens only. An admin of all tenants also sees who has signed on."""


@operation("DELETE", "tokens/{token_id}", "admin")
def token_revoke(token_id: Name, *, comment: Words | None = None) -> None:
    """It stops working at once, in the console too. A sign-on takes the tokens that were made in it along."""
