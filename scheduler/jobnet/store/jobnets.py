"""Reading stored jobnets and their versions. `applying` writes them."""

import json
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, bindparam, func, select

from jobnet.engine.records import Run
from jobnet.store import bulk, direct, early_wakes, filing, rows, tables
from jobnet.store.cluster import Leadership
from jobnet.store.database import Database
from jobnet.timing.instants import SECOND, Instant

Body = dict[str, Any]
_jobnets, _versions, _runs, _cluster = tables.jobnets.c, tables.versions.c, tables.runs.c, tables.cluster.c


class Listed(NamedTuple):
    name: str
    version: int
    number: int
    paused: bool
    tags: str | None
    """As the column holds them."""
    last_run: str | None
    last_state: str | None


class StoredVersion(NamedTuple):
    id: int
    number: int
    applied_at: Instant
    who: str
    comment: str | None


GUESS_LAG = SECOND // 20


class StoredHead(NamedTuple):
    version: int
    filed_as: str
    renamed_at: Instant | None
    """The cluster's."""
    leadership: Leadership


def _present(tenant: str, *columns: Any) -> Select[*tuple[Any, ...]]:
    return select(*columns).where(_jobnets.tenant == tenant, ~_jobnets.deleted)


@lru_cache(maxsize=8)
def _head_query(database: Database) -> Any:
    now = database.now_column() if database.postgresql else bindparam("now")
    mine = (_jobnets.tenant == bindparam("tenant")) & (_jobnets.name == bindparam("name")) & ~_jobnets.deleted
    columns = _jobnets.version, filing.FILED_AS, _cluster.renamed_at, _cluster.leader, _cluster.seen_at, now
    return select(*columns).join_from(tables.jobnets, tables.cluster, mine)


def head(database: Database, connection: Connection, tenant: str, name: str) -> StoredHead | None:
    """Its version, with all else that a submission needs, in one round trip."""
    found = direct.fetch(connection, _head_query(database), tenant=tenant, name=name, now=database.clock())
    return StoredHead._make((*found[0][:3], Leadership(*found[0][3:]))) if found else None


@lru_cache(maxsize=8)
def _unchanged_query(database: Database) -> Any:
    lag = database.now_column() - bindparam("at", type_=BigInteger)
    mine = (_jobnets.tenant == bindparam("tenant")) & (_jobnets.name == bindparam("name")) & ~_jobnets.deleted
    same = _jobnets.version == bindparam("version"), _cluster.leader.is_not(None), lag.between(0, GUESS_LAG)
    return select(_jobnets.version).join_from(tables.jobnets, tables.cluster, mine).where(*same, early_wakes.TAKE_LOCK)


def add_run_if_unchanged(
    database: Database, connection: Connection, run: Run, filed_as: str, now: Instant, meanwhile: Callable[[], None]
) -> bool:
    """For PostgreSQL. The run's version must be the jobnet's, a scheduler must lead, and `now` must be just past."""
    given = {"tenant": run.tenant, "name": run.jobnet, "version": run.version, "at": now, "run": run.id}
    query = direct.bound(connection, _unchanged_query(database), **given)
    return bulk.insert_if(connection, tables.runs, rows.run_row(run, filed_as), query, meanwhile)


_NOW_CALLED = select(
    select(_jobnets.name).filter_by(tenant=bindparam("tenant"), was=bindparam("name")).limit(1).scalar_subquery(),
    _cluster.renamed_at,
)


def present_name(connection: Connection, tenant: str, name: str) -> tuple[str, Instant | None]:
    """Returns the name of the jobnet that `was` that, or else that itself, with the time of the last rename of any."""
    [(renamed, renamed_at)] = direct.fetch(connection, _NOW_CALLED, tenant=tenant, name=name)
    return renamed or name, renamed_at


def former_names(connection: Connection, tenant: str) -> dict[str, str]:
    """By each `was`, its jobnet."""
    query = select(_jobnets.was, _jobnets.name).where(_jobnets.tenant == tenant, _jobnets.was.is_not(None))
    return dict(connection.execute(query).all())


def version_of(connection: Connection, tenant: str, name: str, *, even_deleted: bool = False) -> int | None:
    query = select(_jobnets.version).where(_jobnets.tenant == tenant, _jobnets.name == name)
    return connection.execute(query if even_deleted else query.where(~_jobnets.deleted)).scalar()


def all_versions(connection: Connection) -> dict[tuple[str, str], int]:
    """The current version of every jobnet, by tenant and name."""
    query = select(_jobnets.tenant, _jobnets.name, _jobnets.version).where(~_jobnets.deleted)
    return {(tenant, name): version for tenant, name, version in connection.execute(query)}


def names(connection: Connection, tenant: str, limit: int) -> list[str]:
    return list(connection.execute(_present(tenant, _jobnets.name).order_by(_jobnets.name).limit(limit)).scalars())


def names_containing(
    connection: Connection, tenant: str, part: str, *, tag: str | None = None, even_deleted: bool = False
) -> list[str]:
    """In order, whatever their case or width. Neither database folds the case of every script, so this does."""
    query = select(_jobnets.name).where(_jobnets.tenant == tenant).order_by(_jobnets.name)
    query = query.where(has_tag(tag)) if tag else query
    found, wanted = connection.execute(query if even_deleted else query.where(~_jobnets.deleted)), folded(part)
    return [name for name in found.scalars() if wanted in folded(name)]


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def tags_column(tags: Iterable[str]) -> str | None:
    """Returns a jobnet's tags as the column `tags` holds them."""
    return f" {joined} " if (joined := " ".join(tags)) else None


def has_tag(tag: str) -> ColumnElement[bool]:
    """The condition that a jobnet has this tag. LIKE will not do, since on SQLite it ignores case."""
    return func.replace(_jobnets.tags, f" {tag} ", "") != _jobnets.tags


def with_tag(connection: Connection, tenant: str, tag: str, *, even_deleted: bool = False) -> list[str]:
    """Returns the names of the jobnets that have a tag, in order. A deleted jobnet has the tags that it last had."""
    query = select(_jobnets.name).where(_jobnets.tenant == tenant, has_tag(tag)).order_by(_jobnets.name)
    return list(connection.execute(query if even_deleted else query.where(~_jobnets.deleted)).scalars())


def tags_in_use(connection: Connection, tenant: str) -> list[str]:
    """Returns every tag that a jobnet of the tenant has, in order."""
    columns = connection.execute(_present(tenant, _jobnets.tags).where(_jobnets.tags.is_not(None)).distinct())
    return sorted({tag for column in columns.scalars() for tag in column.split()})


def tags_of(connection: Connection, tenant: str, jobnets: Iterable[str]) -> dict[str, list[str]]:
    """Returns the tags of each of these jobnets that is stored, even as deleted."""
    query = select(_jobnets.name, _jobnets.tags).where(_jobnets.tenant == tenant)
    found = (row for some in bulk.chunks(jobnets) for row in connection.execute(query.where(_jobnets.name.in_(some))))
    return {name: (column or "").split() for name, column in found}


def versions_with_tag(connection: Connection, tenant: str, tag: str) -> list[int]:
    return list(connection.scalars(_present(tenant, _jobnets.version).where(has_tag(tag))))


def a_tenant_with(connection: Connection, name: str) -> str | None:
    return connection.execute(select(_jobnets.tenant).where(_jobnets.name == name, ~_jobnets.deleted).limit(1)).scalar()


def bodies(connection: Connection, tenant: str, only: Iterable[str] | None = None) -> dict[str, Body]:
    query = _present(tenant, _jobnets.name, _versions.body).join(tables.versions, _jobnets.version == _versions.id)
    if only is not None:
        query = query.where(_jobnets.name.in_(only))
    return {name: json.loads(text) for name, text in connection.execute(query.order_by(_jobnets.name))}


def awaiting_jobs(connection: Connection, tenant: str) -> dict[str, Body]:
    """Returns the bodies that may have a wait for one job of a jobnet."""
    query = _present(tenant, _jobnets.name, _versions.body).join(tables.versions, _jobnets.version == _versions.id)
    found = connection.execute(query.where(_versions.body.contains('"job":"')).order_by(_jobnets.name))
    return {name: json.loads(text) for name, text in found}


def body(connection: Connection, tenant: str, name: str) -> Body | None:
    return bodies(connection, tenant, [name]).get(name)


def former_body(connection: Connection, tenant: str, name: str, number: int) -> Body | None:
    mine = _versions.tenant == tenant, _versions.jobnet == name, _versions.number == number
    text = connection.execute(select(_versions.body).where(*mine)).scalar()
    return None if text is None else dict(json.loads(text))


def page(
    connection: Connection,
    tenant: str,
    limit: int,
    now: Instant,
    *,
    name: str | None = None,
    containing: str | None = None,
    tag: str | None = None,
    after: str | None = None,
) -> list[Listed]:
    def latest(column: Any) -> Any:
        query = select(column).where(_runs.tenant == _jobnets.tenant, _runs.jobnet == filing.FILED_AS)
        query = query.where(_runs.scheduled_at <= now)  # A delayed run is not the last one.
        return query.order_by(_runs.scheduled_at.desc(), _runs.id.desc()).limit(1).scalar_subquery()

    own = _jobnets.name, _jobnets.version, _jobnets.number, _jobnets.paused, _jobnets.tags
    query = _present(tenant, *own, latest(_runs.id), latest(_runs.state))
    if name:
        query = query.where(_jobnets.name == name)
    if tag:
        query = query.where(has_tag(tag))
    if containing:
        matching = [each for each in names_containing(connection, tenant, containing, tag=tag) if each > (after or "")]
        query = query.where(
            _jobnets.name.in_(bindparam("some", matching[:limit], expanding=True, literal_execute=True))
        )
    if after:
        query = query.where(_jobnets.name > after)
    return [Listed(*row) for row in connection.execute(query.order_by(_jobnets.name).limit(limit))]


def versions(connection: Connection, tenant: str, name: str) -> list[StoredVersion]:
    """Oldest first."""
    query = select(_versions.id, _versions.number, _versions.applied_at, _versions.who, _versions.comment)
    query = query.where(_versions.tenant == tenant, _versions.jobnet == name).order_by(_versions.number)
    return [StoredVersion(*row) for row in connection.execute(query)]
