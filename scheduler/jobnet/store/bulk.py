"""Many rows in few statements. On PostgreSQL, any number of tables are written in one round trip."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Literal, TypeVar

import msgspec
from sqlalchemy import Connection, Table

from jobnet.store import direct, tables
from jobnet.store.rows import RUN_DEFAULTS, Row, columns_of, values_of

T = TypeVar("T")
Mode = Literal["insert", "add", "put", "tally", "update", "delete"]
"""`add` leaves a row that exists, `put` overwrites it, and `tally` merges each column by the rule in its `info`.

All but `insert` go by primary key.
"""
Write = tuple[Table, Mode, Sequence[Row]]

_COMMIT = direct.Statement("COMMIT")


def chunks(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def write(
    connection: Connection, *writes: Write, commit: bool = False, meanwhile: Callable[[], None] | None = None
) -> None:
    """All rows of one write have the same columns, and no row is in two writes.

    With `commit`, `meanwhile` is called while the server works, or else afterwards.
    """
    if connection.dialect.name != "postgresql":
        for table, mode, rows in writes:
            if rows:
                connection.exec_driver_sql(_for_sqlite(table, mode, columns_of(rows[0])), list(map(values_of, rows)))
        if commit:
            connection.commit()
        if meanwhile:
            meanwhile()
    elif statements := for_postgresql(writes) + [_COMMIT] * commit:
        direct.run(connection, *statements, meanwhile=meanwhile)


def insert_if(
    connection: Connection, table: Table, row: Row, query: direct.Statement, meanwhile: Callable[[], None]
) -> bool:
    """For PostgreSQL: inserts the row if the query finds any, in one statement. Returns whether it did."""
    insert = _for_postgresql(((table, "insert", columns_of(row)),), len(query.values) + 1)
    sql = f"{insert} WHERE EXISTS ({query.sql}) RETURNING 1"
    statement = direct.Statement(sql, [*query.values, msgspec.json.encode([row])])
    return bool(direct.run(connection, statement, meanwhile=meanwhile)[0])


def for_postgresql(writes: Iterable[Write]) -> list[direct.Statement]:
    """Returns the one statement that makes them all, unless they have no rows."""
    if not (given := [each for each in writes if each[2]]):
        return []
    shapes = tuple((table, mode, columns_of(rows[0])) for table, mode, rows in given)
    one_plan = all(mode not in ("update", "delete") for _, mode, _ in shapes)
    return [direct.Statement(_for_postgresql(shapes), [msgspec.json.encode(rows) for _, _, rows in given], one_plan)]


def _parts(table: Table, mode: Mode, columns: tuple[str, ...]) -> tuple[str, list[str], list[str], str]:
    keys = [column.name for column in table.primary_key]
    others = [name for name in columns if name not in keys]
    conflict = ""
    if mode == "add":
        conflict = "ON CONFLICT DO NOTHING"
    elif mode in ("put", "tally"):
        rules = {name: table.c[name].info.get(mode, "{new}") for name in others}
        changes = ", ".join(
            f'"{name}" = ' + rule.format(old=f'{table.name}."{name}"', new=f'excluded."{name}"')
            for name, rule in rules.items()
        )
        conflict = f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {changes}"
    return ", ".join(f'"{name}"' for name in columns), keys, others, conflict


@cache
def _for_sqlite(table: Table, mode: Mode, columns: tuple[str, ...]) -> str:
    listed, keys, others, conflict = _parts(table, mode, columns)
    matching = " AND ".join(f'"{name}" = :{name}' for name in keys)
    if mode == "delete":
        return f"DELETE FROM {table.name} WHERE {matching}"
    if mode == "update":
        changes = ", ".join(f'"{name}" = :{name}' for name in others)
        return f"UPDATE {table.name} SET {changes} WHERE {matching}"
    return f"INSERT INTO {table.name} ({listed}) VALUES ({', '.join(f':{name}' for name in columns)}) {conflict}"


@cache
def _for_postgresql(shapes: tuple[tuple[Table, Mode, tuple[str, ...]], ...], first_value: int = 1) -> str:
    statements = []
    for number, (table, mode, columns) in enumerate(shapes, first_value):
        listed, keys, others, conflict = _parts(table, mode, columns)
        given = f"json_populate_recordset(NULL::{table.name}, ${number}::json) AS given"
        matching = " AND ".join(f'{table.name}."{name}" = given."{name}"' for name in keys)
        if mode == "delete" and len(keys) == 1:
            # With no join, even a plan from when the table was small goes by the key.
            statements.append(
                f'DELETE FROM {table.name} WHERE "{keys[0]}" = ANY(ARRAY(SELECT "{keys[0]}" FROM {given}))'
            )
        elif mode == "delete":
            statements.append(f"DELETE FROM {table.name} USING {given} WHERE {matching}")
        elif mode == "update":
            changes = ", ".join(f'"{name}" = given."{name}"' for name in others)
            statements.append(f"UPDATE {table.name} SET {changes} FROM {given} WHERE {matching}")
        else:
            defaults = RUN_DEFAULTS if table is tables.runs else {}
            read = (f"coalesce({name}, '{defaults[name]}')" if name in defaults else f'"{name}"' for name in columns)
            statements.append(f"INSERT INTO {table.name} ({listed}) SELECT {', '.join(read)} FROM {given} {conflict}")
    *first, last = statements
    steps = ", ".join(f"step{number} AS ({statement})" for number, statement in enumerate(first))
    return f"WITH {steps} {last}" if first else last
