"""The few statements of every pass, sent straight to the driver, which costs a fraction of SQLAlchemy's way.

Values are neither converted nor watched by SQLAlchemy, and a transaction must have been started by `Database.begin`.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from sqlalchemy import ClauseElement, Connection, Dialect, event, exc
from sqlalchemy.sql.compiler import SQLCompiler

from jobnet.engine.facts import FactsUnavailable

P = ParamSpec("P")
R = TypeVar("R")

QUERIES, PIPELINE = "queries", "pipeline"
"""The keys in a connection's `info` of the count of its round trips, and of its `Pipeline`."""


class Statement(NamedTuple):
    sql: str
    values: Sequence[Any] = ()
    one_plan: bool = True
    """Whether a plan from when the tables were small suits it for good, so that any connection may keep that."""


def count_all(connection: Connection) -> None:
    """Have the count take in SQLAlchemy's statements too."""
    if not event.contains(connection, "before_cursor_execute", _count_one):
        event.listen(connection, "before_cursor_execute", _count_one)


def _count_one(connection: Connection, *_: object) -> None:
    _count(connection.info)


def _count(info: dict[str, Any]) -> None:
    info[QUERIES] = info.get(QUERIES, 0) + 1


def run(
    connection: Connection, *statements: Statement, meanwhile: Callable[[], None] | None = None
) -> list[list[tuple[Any, ...]]]:
    """Returns the rows of each. It fails as `Connection.execute` does.

    On PostgreSQL they share one round trip, during which `meanwhile` is called.
    """
    info, dialect = connection.info, connection.dialect
    _count(info)
    driver: Any = connection.connection.dbapi_connection
    try:
        if dialect.name != "postgresql":
            return [driver.execute(each.sql, each.values).fetchall() for each in statements]
        pipeline = info[PIPELINE]
        try:
            # Behind a pooler, the next transaction may get another server process.
            may, must = not info["pooled"], info.get("dedicated", False)
            found: list[list[tuple[Any, ...]]] = pipeline.run(
                [(sql, values, may and (one_plan or must)) for sql, values, one_plan in statements], meanwhile
            )
            return found
        finally:
            if pipeline.is_busy or driver.closed:
                connection.invalidate()
    except dialect.loaded_dbapi.Error as error:
        raise exc.DBAPIError.instance(None, None, error, dialect.loaded_dbapi.Error, dialect=dialect) from error


@lru_cache(maxsize=64)
def _compiled(query: ClauseElement, dialect: Dialect) -> SQLCompiler:
    if dialect.name == "postgresql":
        dialect = cast(Any, type(dialect))(paramstyle="numeric_dollar")
    return cast(SQLCompiler, query.compile(dialect=dialect))


def bound(connection: Connection, query: ClauseElement, **given: Any) -> Statement:
    """For a query that is built once, has no list among its values, and goes by one key or a partial index."""
    compiled = _compiled(query, connection.dialect)
    values = [
        given[name] if name in given else compiled.binds[name].effective_value for name in compiled.positiontup or ()
    ]
    return Statement(compiled.string, values)


def fetch(connection: Connection, query: ClauseElement, **given: Any) -> list[tuple[Any, ...]]:
    return run(connection, bound(connection, query, **given))[0]


def query(method: Callable[P, R]) -> Callable[P, R]:
    """Has a failure of the database end the step, where any other error would set a record aside."""

    @wraps(method)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return method(*args, **kwargs)
        except exc.SQLAlchemyError as error:
            raise FactsUnavailable(str(getattr(error, "orig", error))) from error

    return guarded
