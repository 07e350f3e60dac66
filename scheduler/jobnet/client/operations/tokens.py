"""Tokens for the API and the console."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.arguments import Key, Name, Role, Words
from jobnet.client.operation import operation
from jobnet.errors import NotFound, NoValidToken
from jobnet.timing.instants import to_datetime
from jobnet.views import moment

if TYPE_CHECKING:
    from jobnet.client.context import Context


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


def view_of(token: store.tokens.StoredToken) -> Token:
    return Token(
        token.id, token.name, token.tenant, token.role, to_datetime(token.created_at), moment(token.revoked_at)
    )


@operation("POST", "tokens", "admin")
def token_create(
    context: Context, role: Role, *, all_tenants: bool = False, name: Key | None = None, comment: Words | None = None
) -> NewToken:
    """A token for this client's tenant, or for all. What it does is recorded under its `name`."""
    tenant = None if all_tenants else context.tenant
    context.require_access(tenant)
    secret, number = f"jobnet_{secrets.token_hex(32)}", secrets.token_hex(6)
    with context.database.write() as connection:
        now = context.database.now(connection)
        token = store.tokens.StoredToken(number, name or f"token {number}", tenant, role, now)
        store.tokens.add(connection, token, secret)
        context.record(connection, "token create", number, comment, now, role=role, all_tenants=all_tenants)
    return NewToken(**vars(view_of(token)), token=secret)


@operation("GET", "tokens", "admin")
def token_list(context: Context) -> list[Token]:
    """A tenant's admin sees that tenant's tokens only."""
    with context.database.read() as connection:
        return [view_of(token) for token in store.tokens.oldest_first(connection, context.only_tenant)]


@operation("DELETE", "tokens/{token_id}", "admin")
def token_revoke(context: Context, token_id: Name, *, comment: Words | None = None) -> None:
    """It stops working at once, in the console too."""
    with context.database.write() as connection:
        now = context.database.now(connection)
        if not store.tokens.revoke(connection, token_id, context.only_tenant, now):
            raise NotFound("There is no token with that id; `jobnet token list` shows them.")
        context.record(connection, "token revoke", token_id, comment, now)


def authenticate(context: Context, secret: str) -> Token:
    with context.database.read() as connection:
        token = store.tokens.by_secret(connection, secret)
    if token is None or token.revoked_at is not None:
        raise NoValidToken("The token is unknown or revoked.")
    return view_of(token)
