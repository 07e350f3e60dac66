"""Tokens and the console's sessions. Only the hash of each is stored.

A sign-on is stored as a token whose secret nobody is told, and its session acts as that token. The tokens that the
person then makes name the sign-on, and count as revoked once it is.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, func, select

from jobnet.store import bulk, tables
from jobnet.timing.instants import Instant

BY_GRANTS = "(by grants)"
"""A person's token has this for its tenant. No tenant can have that name, so the token alone opens nothing."""

_tokens, _sessions = tables.tokens.c, tables.sessions.c
_sign_ons = tables.tokens.alias("sign_ons")


class StoredToken(NamedTuple):
    id: str
    name: str
    tenant: str | None
    role: Literal["viewer", "operator", "admin"]
    created_at: Instant
    revoked_at: Instant | None = None
    expires_at: Instant | None = None
    member_of: Sequence[str] = ()
    tags: Sequence[str] | None = None
    subject: str | None = None
    sign_on: str | None = None
    """The id of the sign-on in which a person has made this token."""

    def is_valid(self, now: Instant) -> bool:
        return self.revoked_at is None and (self.expires_at is None or now < self.expires_at)


_REVOKED_AT = func.coalesce(_tokens.revoked_at, _sign_ons.c.revoked_at).label("revoked_at")
_TOKENS = select(*(_REVOKED_AT if name == "revoked_at" else _tokens[name] for name in StoredToken._fields)).select_from(
    tables.tokens.outerjoin(_sign_ons, _sign_ons.c.id == _tokens.sign_on)
)


def _token_of(row: Any) -> StoredToken:
    return StoredToken(*row)._replace(member_of=json.loads(row.member_of or "[]"), tags=json.loads(row.tags or "null"))


def _digest(secret: str) -> str:
    # The token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add(connection: Connection, token: StoredToken, secret: str) -> None:
    lists = {"member_of": json.dumps(token.member_of), "tags": None if token.tags is None else json.dumps(token.tags)}
    bulk.write(connection, (tables.tokens, "insert", [token._asdict() | lists | {"digest": _digest(secret)}]))


def by_secret(connection: Connection, secret: str) -> StoredToken | None:
    row = connection.execute(_TOKENS.where(_tokens.digest == _digest(secret))).first()
    return _token_of(row) if row else None


def oldest_first(connection: Connection, only_of: str | None) -> list[StoredToken]:
    query = _TOKENS.where(_tokens.tenant == only_of) if only_of else _TOKENS
    return list(map(_token_of, connection.execute(query.order_by(_tokens.created_at))))


def revoke(connection: Connection, token_id: str, only_of: str | None, now: Instant) -> bool:
    """Whether there is such a token."""
    update = tables.tokens.update().where(_tokens.id == token_id)
    update = update.values(revoked_at=func.coalesce(_tokens.revoked_at, now))
    return bool(connection.execute(update.where(_tokens.tenant == only_of) if only_of else update).rowcount)


def open_session(connection: Connection, token_id: str, secret: str, now: Instant, until: Instant) -> None:
    """Stores a session, and deletes the sessions, sign-ons and people's tokens that have run out."""
    connection.execute(tables.sessions.delete().where(_sessions.until <= now))
    connection.execute(tables.tokens.delete().where(_tokens.tenant == BY_GRANTS, _tokens.expires_at <= now))
    connection.execute(tables.sessions.insert().values(digest=_digest(secret), token_id=token_id, until=until))


def by_session(connection: Connection, secret: str, now: Instant) -> StoredToken | None:
    """Returns None once the session has ended, or its token is revoked or has expired."""
    session = select(_sessions.token_id).where(_sessions.digest == _digest(secret), _sessions.until > now)
    row = connection.execute(_TOKENS.where(_tokens.id.in_(session))).first()
    return token if row and (token := _token_of(row)).is_valid(now) else None


def end_session(connection: Connection, secret: str, now: Instant) -> None:
    """Ends a session. If it is that of a sign-on, the tokens that the person has made in it end too."""
    if token := by_session(connection, secret, now):
        revoke(connection, token.id, BY_GRANTS, now)
    connection.execute(tables.sessions.delete().where(_sessions.digest == _digest(secret)))
