"""Tokens and the console's sessions. Only the hash of each is stored."""

import hashlib
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from jobnet.store import bulk, tables
from jobnet.timing.instants import Instant

_tokens, _sessions = tables.tokens.c, tables.sessions.c


class StoredToken(NamedTuple):
    id: str
    name: str
    tenant: str | None
    role: Literal["viewer", "operator", "admin"]
    created_at: Instant
    revoked_at: Instant | None = None


_TOKENS = select(*(_tokens[name] for name in StoredToken._fields))


def _digest(secret: str) -> str:
    # The token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add(connection: Connection, token: StoredToken, secret: str) -> None:
    bulk.write(connection, (tables.tokens, "insert", [token._asdict() | {"digest": _digest(secret)}]))


def by_secret(connection: Connection, secret: str) -> StoredToken | None:
    row = connection.execute(_TOKENS.where(_tokens.digest == _digest(secret))).first()
    return StoredToken(*row) if row else None


def oldest_first(connection: Connection, only_of: str | None) -> list[StoredToken]:
    query = _TOKENS.where(_tokens.tenant == only_of) if only_of else _TOKENS
    return [StoredToken(*row) for row in connection.execute(query.order_by(_tokens.created_at))]


def revoke(connection: Connection, token_id: str, only_of: str | None, now: Instant) -> bool:
    """Whether there is such a token."""
    update = tables.tokens.update().where(_tokens.id == token_id)
    update = update.values(revoked_at=func.coalesce(_tokens.revoked_at, now))
    return bool(connection.execute(update.where(_tokens.tenant == only_of) if only_of else update).rowcount)


def open_session(connection: Connection, token_id: str, secret: str, now: Instant, until: Instant) -> None:
    connection.execute(tables.sessions.delete().where(_sessions.until <= now))
    connection.execute(tables.sessions.insert().values(digest=_digest(secret), token_id=token_id, until=until))


def by_session(connection: Connection, secret: str, now: Instant) -> StoredToken | None:
    """None once the session has ended or its token is revoked."""
    session = select(_sessions.token_id).where(_sessions.digest == _digest(secret), _sessions.until > now)
    row = connection.execute(_TOKENS.where(_tokens.id.in_(session), _tokens.revoked_at.is_(None))).first()
    return StoredToken(*row) if row else None


def end_session(connection: Connection, secret: str) -> None:
    connection.execute(tables.sessions.delete().where(_sessions.digest == _digest(secret)))
