"""Commands as clients store and read them: both the leader's inbox and the record of who did what."""

import json
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, select

from jobnet.store import bulk, rows, tables
from jobnet.timing.instants import Instant

_commands = tables.commands.c


class StoredCommand(NamedTuple):
    id: int
    at: Instant
    who: str
    action: str
    subject: str
    comment: str | None
    options: dict[str, Any]
    done: bool
    error: str | None


def _fetch(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[StoredCommand]:
    return [
        StoredCommand(
            row.id,
            row.at,
            row.who,
            row.action,
            row.subject,
            row.comment,
            _options(row.options),
            row.done_at is not None,
            row.error,
        )
        for row in connection.execute(query)
    ]


def _options(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {}


def _of(tenant: str) -> Select[*tuple[Any, ...]]:
    return select(tables.commands).where(_commands.tenant == tenant)


def add(
    connection: Connection,
    tenant: str,
    action: str,
    subject: str,
    at: Instant,
    who: str,
    comment: str | None,
    options: Mapping[str, Any],
    *,
    done: bool = False,
    key: str | None = None,
    business_date: str | None = None,
) -> None:
    """Unless it is `done`, the leader carries it out. One whose key is taken is left out."""
    row = {"tenant": tenant, "action": action, "subject": subject, "at": at, "who": who, "comment": comment}
    rest = {"options": rows.to_json(options), "key": key, "business_date": business_date}
    bulk.write(connection, (tables.commands, "add", [row | rest | {"done_at": at if done else None}]))


def by_key(connection: Connection, tenant: str, action: str, subject: str, key: str) -> StoredCommand | None:
    query = _of(tenant).where(_commands.action == action, _commands.subject == subject, _commands.key == key)
    return next(iter(_fetch(connection, query)), None)


def any_pending(connection: Connection, tenant: str, subject: str) -> bool:
    return bool(
        _fetch(connection, _of(tenant).where(_commands.subject == subject, _commands.done_at.is_(None)).limit(1))
    )


def given_to(
    connection: Connection, tenant: str, subjects: Collection[str], actions: Collection[str]
) -> list[StoredCommand]:
    """Oldest first."""
    query = _of(tenant).where(_commands.subject.in_(subjects), _commands.action.in_(actions))
    return _fetch(connection, query.order_by(_commands.id))


def page(connection: Connection, tenant: str, subject: str | None, limit: int) -> list[StoredCommand]:
    """Newest first."""
    query = _of(tenant).where(_commands.subject == subject) if subject else _of(tenant)
    return _fetch(connection, query.order_by(_commands.id.desc()).limit(limit))
