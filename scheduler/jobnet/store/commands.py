"""Commands as clients store and read them: both the leader's inbox and the record of who did what."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, func, select

from jobnet.store import bulk, filing, rows, tables
from jobnet.store.selections import Selection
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
    jobnet: str | None
    business_date: str | None
    involved: str | None = None


def command_of(row: Sequence[Any]) -> StoredCommand:
    number, at, who, action, subject, comment, options, done_at, *rest = row
    return StoredCommand(number, at, who, action, subject, comment, _options(options), done_at is not None, *rest)


def _fetch(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[StoredCommand]:
    return list(map(command_of, connection.execute(query)))


def _options(text: str) -> dict[str, Any]:
    try:
        return dict(json.loads(text))
    except (ValueError, TypeError):
        return {}


def _of(tenant: str) -> Select[*tuple[Any, ...]]:
    columns = (_commands["done_at" if name == "done" else name] for name in StoredCommand._fields)
    return select(*columns).where(_commands.tenant == tenant)


def new(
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
    involved: str | None = None,
    groups: Sequence[str] | None = None,
) -> rows.Values:
    """Unless it is `done`, the leader carries it out."""
    head = {"tenant": tenant, "action": action, "subject": subject, "at": at, "who": who, "comment": comment}
    rest = {"options": rows.to_json(options), "key": key, "business_date": business_date}
    people = {"involved": involved, "member_of": None if groups is None else rows.to_json(groups)}
    return head | rest | people | {"done_at": at if done else None}


def add(connection: Connection, *commands: rows.Values) -> None:
    """Stores them in this order, in one statement. One whose key is taken is left out."""
    bulk.write(connection, (tables.commands, "add", list(commands)))


def add_for_runs(
    connection: Connection, command: rows.Values, run_ids: Collection[str], oldest_first: bool = False
) -> None:
    """The same command to each of these runs that is still stored. Its transaction's locks keep out `pruning`."""
    runs = tables.runs.c
    found = (
        select(runs.id, filing.JOBNET, runs.business_date)
        .where(runs.id.in_(run_ids))
        .order_by(runs.id if oldest_first else runs.id.desc())
    )
    values = [
        command | {"subject": run_id, "jobnet": jobnet, "business_date": day}
        for run_id, jobnet, day in connection.execute(found.with_for_update(read=True, key_share=True, of=tables.runs))
    ]
    bulk.write(connection, (tables.commands, "add", values))


def with_key(tenant: str, action: str, subject: str, key: str) -> Select[*tuple[Any, ...]]:
    return _of(tenant).where(_commands.action == action, _commands.subject == subject, _commands.key == key)


def by_key(connection: Connection, tenant: str, action: str, subject: str, key: str) -> StoredCommand | None:
    return next(iter(_fetch(connection, with_key(tenant, action, subject, key))), None)


def pending_for(connection: Connection, tenant: str, subjects: Collection[str]) -> list[StoredCommand]:
    """Those that no scheduler has taken, oldest first."""
    query = _of(tenant).where(_commands.subject.in_(subjects), _commands.done_at.is_(None))
    return _fetch(connection, query.order_by(_commands.id))


def given_since(
    connection: Connection, tenant: str, subject: str, actions: Collection[str], since: Instant
) -> list[StoredCommand]:
    """Returns those that were given after that time and not refused, oldest first."""
    return given_to(connection, tenant, [subject], actions, _commands.at > since, _commands.error.is_(None))


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(_commands.id))) or 0


def has_given(connection: Connection, who: str, after: int) -> bool:
    """Whether any command after the one with that id is theirs."""
    return (
        connection.scalar(select(_commands.id).where(_commands.id > after, _commands.who == who).limit(1)) is not None
    )


def given_to(
    connection: Connection, tenant: str, subjects: Collection[str], actions: Collection[str], *only: ColumnElement[bool]
) -> list[StoredCommand]:
    """Oldest first."""
    query = _of(tenant).where(_commands.subject.in_(subjects), _commands.action.in_(actions), *only)
    return _fetch(connection, query.order_by(_commands.id))


def to_jobnets(connection: Connection, selection: Selection, actions: Collection[str]) -> list[StoredCommand]:
    """Returns those whose subject is one of the selected jobnets, oldest first."""
    return _fetch(connection, _to_jobnets(selection, actions))


def to_dates(
    connection: Connection, selection: Selection, actions: Collection[str], first: str, last: str
) -> list[StoredCommand]:
    """Returns those to these business dates of the selected jobnets that no scheduler has refused, oldest first."""
    query = _to_jobnets(selection, actions).where(_commands.business_date >= first, _commands.business_date <= last)
    return _fetch(connection, query.where(_commands.error.is_(None)))


def _to_jobnets(selection: Selection, actions: Collection[str]) -> Select[*tuple[Any, ...]]:
    query = _of(selection.tenant).where(selection.holds(_commands, "subject"), _commands.action.in_(actions))
    # With an index in the order of ids, SQLite would rather read all the tenant's commands than sort a few.
    return query.order_by(_commands.id + 0)


def to_runs(
    connection: Connection, tenant: str, run_ids: Collection[str], actions: Collection[str]
) -> list[StoredCommand]:
    """Returns those to these runs that no scheduler has refused, each run's oldest first."""
    query = _of(tenant).where(_commands.action.in_(actions), _commands.error.is_(None))
    query = query.order_by(_commands.subject, _commands.id)
    return [
        each for some in bulk.chunks(run_ids) for each in _fetch(connection, query.where(_commands.subject.in_(some)))
    ]


def to_runs_of(connection: Connection, tenant: str, jobnet: str, actions: Collection[str]) -> list[StoredCommand]:
    """Those to any run of the jobnet that no scheduler has refused, oldest first."""
    query = _of(tenant).where(_commands.jobnet == jobnet, _commands.action.in_(actions), _commands.error.is_(None))
    return _fetch(connection, query.order_by(_commands.id))


def some_given_to(
    connection: Connection, tenant: str, subject: str, actions: Collection[str], limit: int, after: int | None
) -> list[StoredCommand]:
    """So many of those that follow the command `after`, or with None the latest ones. The oldest comes first."""
    query = _of(tenant).where(_commands.subject == subject, _commands.action.in_(actions)).limit(limit)
    if after is None:
        return _fetch(connection, query.order_by(_commands.id.desc()))[::-1]
    return _fetch(connection, query.where(_commands.id > after).order_by(_commands.id))


def pending(connection: Connection, tenant: str, action: str) -> set[str]:
    """The subjects of those that no scheduler has taken."""
    mine = _commands.tenant == tenant, _commands.done_at.is_(None), _commands.action == action
    return set(connection.execute(select(_commands.subject).where(*mine)).scalars())


def refusals(
    connection: Connection, tenant: str, action: str, subjects: Collection[str], since: Instant
) -> dict[str, str]:
    """By subject, why a scheduler refused those that were given from then on."""
    mine = _commands.tenant == tenant, _commands.action == action, _commands.at >= since, _commands.error.is_not(None)
    query = select(_commands.subject, _commands.error).where(*mine)
    return {
        subject: error
        for some in bulk.chunks(subjects)
        for subject, error in connection.execute(query.where(_commands.subject.in_(some)))
    }


def page(
    connection: Connection,
    tenant: str,
    subject: str | None,
    limit: int,
    before: int | None = None,
    since: Instant | None = None,
    until: Instant | None = None,
) -> list[StoredCommand]:
    """Newest first. A jobnet's include those to its runs. `until` is exclusive."""
    query = _of(tenant).order_by(_commands.id.desc()).limit(limit)
    if before is not None:
        query = query.where(_commands.id < before)
    if since is not None:
        query = query.where(_commands.at >= since)
    if until is not None:
        query = query.where(_commands.at < until)
    queries = (
        [query.where(column == subject) for column in (_commands.subject, _commands.jobnet)] if subject else [query]
    )
    found = {command.id: command for each in queries for command in _fetch(connection, each)}
    return [found[number] for number in sorted(found, reverse=True)[:limit]]
