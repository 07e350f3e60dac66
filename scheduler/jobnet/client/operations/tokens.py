"""Tokens for the API and the console."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.arguments import Key, Name, Role, Words
from jobnet.client.operation import operation


@dataclass
class Token:
    id: str
    name: str
    tenant: str | None
    """None for all tenants."""
    role: Role
    created_at: datetime
    revoked_at: datetime | None


@dataclass
class NewToken(Token):
    token: str
    """Shown this once; only its hash is stored."""


@operation("POST", "tokens", "admin")
def token_create(
    role: Role, *, all_tenants: bool = False, name: Key | None = None, comment: Words | None = None
) -> NewToken:
    """A token for this client's tenant, or for all. What it does is recorded under its `name`."""


@operation("GET", "tokens", "admin")
def token_list() -> list[Token]:
    """A tenant's admin sees that tenant's tokens only."""


@operation("DELETE", "tokens/{token_id}", "admin")
def token_revoke(token_id: Name, *, comment: Words | None = None) -> None:
    """It stops working at once, in the console too."""
