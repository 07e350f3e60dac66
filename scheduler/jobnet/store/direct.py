"""The few statements of every pass, sent straight to the driver's cursor, which costs a fifth of SQLAlchemy's way.

Values are neither converted nor watched by SQLAlchemy, and a transaction must have been started by `Database.begin`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

from sqlalchemy import ClauseElement, Connection, Dialect, event, exc
from sqlalchemy.sql.compiler import SQLCompiler

from jobnet.engine.facts import FactsUnavailable

P = ParamSpec("P")
R = TypeVar("R")

QUERIES = "queries"
"""The key in a connection's `info` of the count of its statements."""


def count_all(connection: Connection) -> None:
    """Have the count take in SQLAlchemy's statements too."""
    event.listen(connection, "before_cursor_execute", lambda *_: _count(connection.info))


def _count(info: dict[str, Any]) -> None:
    info[QUERIES] = info.get(QUERIES, 0) + 1


def run(connection: Connection, sql: str, values: Sequence[Any] | Mapping[str, Any] = (), **options: Any) -> Any:
    """Returns the cursor, whose rows last until the next call. It fails as `Connection.execute` does."""
    failure = connection.dialect.loaded_dbapi.Error
    _count(connection.info)
    try:
        # A cursor that is kept also keeps its adapters.
        if (cursor := connection.info.get("cursor")) is None:
            cursor = connection.info["cursor"] = connection.connection.cursor()
        return cursor.execute(sql, values, **options)
    except failure as error:
        if connection.dialect.is_disconnect(error, connection.connection.dbapi_connection, None):
            connection.invalidate()
        raise exc.DBAPIError.instance(sql, None, error, failure, dialect=connection.dialect) from error


@lru_cache(maxsize=64)
def _compiled(statement: ClauseElement, dialect: Dialect) -> SQLCompiler:
    return cast(SQLCompiler, statement.compile(dialect=dialect))


def fetch(connection: Connection, statement: ClauseElement, **given: Any) -> list[tuple[Any, ...]]:
    """For a statement that is built once, has no list among its values, and goes by one key or a partial index."""
    compiled = _compiled(statement, connection.dialect)
    values = compiled.construct_params(given)
    ordered = [values[name] for name in compiled.positiontup or ()] if compiled.positional else values
    options = {"prepare": True} if connection.dialect.name == "postgresql" else {}
    return list(run(connection, compiled.string, ordered, **options).fetchall())


def query(method: Callable[P, R]) -> Callable[P, R]:
    """Has a failure of the database end the step, where any other error would set a record aside."""

    @wraps(method)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return method(*args, **kwargs)
        except exc.SQLAlchemyError as error:
            raise FactsUnavailable(str(getattr(error, "orig", error))) from error

    return guarded
