"""From a URL to the connections of SQLite or PostgreSQL, and what jobnet needs of each."""

import os
import re
import select
import sqlite3
import time
from itertools import zip_longest
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from jobnet.errors import BadInput, JobnetError
from jobnet.store import direct

OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

_URL = re.compile(r"(?P<head>[\w+]+://(?:[^:/]*(?::[^@]*)?@)?)(?P<hosts>[^/?@]*)(?P<tail>[/?].*)?")
_MALFORMED = (
    "JOBNET_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///PATH, "
    "with special characters in the password percent-encoded."
)
# Drivers are left in autocommit, so that a read costs one round trip and `Database.begin` alone starts transactions.
_OPTIONS: dict[str, Any] = {"isolation_level": "AUTOCOMMIT", "hide_parameters": True, "max_overflow": 40}
_POSTGRESQL_DEFAULTS = {
    "connect_timeout": "5",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "10000",
    "client_encoding": "utf8",
    "application_name": "jobnet",
}


def open_engine(url: str) -> tuple[Engine, str]:
    """The engine, which has not connected yet, and its place in words that hold no password."""
    # SQLAlchemy knows neither libpq's list of hosts nor a socket folder in a host's place.
    parts = _URL.fullmatch(url)
    try:
        parsed = parts and make_url(parts["head"] + (parts["tail"] or ""))
    except (exc.ArgumentError, ValueError):
        parsed = None
    if parts and parsed and parsed.get_backend_name() in ("postgresql", "postgres"):
        return _postgresql(parsed, parts["hosts"])
    if parts and parsed and parsed.get_backend_name() == "sqlite" and not parts["hosts"]:
        return _sqlite(parsed)
    raise BadInput(_MALFORMED)


def _postgresql(url: URL, hosts: str) -> tuple[Engine, str]:
    import psycopg

    from jobnet.store.pipeline import Pipeline

    try:
        address = psycopg.conninfo.conninfo_to_dict(f"postgresql://{hosts}")
    except psycopg.ProgrammingError:
        raise BadInput(_MALFORMED) from None
    given = address | {name: ",".join(values) for name, values in url.normalized_query.items()}
    names, ports = (str(given.get(key, "")).split(",") for key in ("host", "port"))
    if not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise BadInput(_MALFORMED)
    if len(names) > 1:
        given.setdefault("target_session_attrs", "read-write")
    places = (f"{name}:{port or 5432}" for name, port in zip_longest(names, ports, fillvalue=ports[0]))
    where = f"{','.join(places)}/{url.database}"
    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query={}),
        connect_args=_POSTGRESQL_DEFAULTS | given,
        **_OPTIONS,
    )

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: Any, record: Any, arguments: list[str], options: dict[str, Any]) -> Any:
        connection = psycopg.connect(*arguments, **options, autocommit=True)
        if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
            connection.close()
            raise JobnetError(
                f"The database at {where} has the encoding {encoding}, which cannot hold all that jobs print. "
                "Use one made with `createdb --encoding UTF8 --template template0`."
            )
        # A pooler greets its client with a process id of its own making, since no one server process is the client's.
        pooled = connection.execute("SELECT pg_backend_pid()").fetchone() != (connection.info.backend_pid,)
        record.info["pooled"], record.info[direct.PIPELINE] = pooled, Pipeline(connection)
        # A plan from when the tables were small can take minutes after a large `apply`.
        connection.prepare_threshold = None
        return connection

    event.listen(engine, "checkout", _refuse_if_ended)
    return engine, where


def _refuse_if_ended(connection: Any, _record: Any, _proxy: Any) -> None:
    """An idle connection has something to read only once the server or a keepalive has ended it, so none is pinged."""
    if not connection.closed:
        poll = select.poll()
        poll.register(connection.fileno(), select.POLLIN)
        if not poll.poll(0):
            return
    raise exc.DisconnectionError


def _sqlite(url: URL) -> tuple[Engine, str]:
    if url.database is None or url.database in ("", ":memory:"):
        raise BadInput("JOBNET_DATABASE_URL must name a file: several processes share the database.")
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise JobnetError(
            "This Python has SQLite {}.{}, and jobnet needs {}.{} or later. Use a Python with a newer one, "
            "or PostgreSQL through JOBNET_DATABASE_URL.".format(*sqlite3.sqlite_version_info[:2], *OLDEST_SQLITE)
        )
    engine = create_engine(url, connect_args={"timeout": 60}, **_OPTIONS)
    event.listen(engine, "do_connect", _make_private_file)
    event.listen(engine, "connect", _use_wal)
    return engine, url.database


def _make_private_file(_dialect: Any, _record: Any, arguments: list[str], _options: Any) -> None:
    """SQLite would make it readable by everyone. Opening one that exists would drop this process's locks on it."""
    try:
        os.close(os.open(arguments[0], os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except OSError:
        return


def _use_wal(connection: Any, _record: Any) -> None:
    # Changing the mode ignores the busy timeout, so processes that start together must try again.
    for tries_left in range(200, -1, -1):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY" or not tries_left:
                raise
            time.sleep(0.05)
        else:
            return
