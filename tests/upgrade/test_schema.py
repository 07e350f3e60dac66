"""The migrations make the schema of `store/tables.py`, and a released one stays as it is."""

import hashlib
from pathlib import Path

import pytest
from sqlalchemy import inspect

from jobnet.store import schema, tables
from jobnet.store.database import Database

VERSIONS = Path(schema.__file__).with_name("migrations") / "versions"
RELEASED = {
    "0001_first_tables.py": "d6c6c5159f0756f8d01868731e9c3b0d4be11c4ec5204e5ca065ebb124d46212",
    "0002_second_release.py": "36ffcd6502466ade2f58a5cc24b6ba54b6a33bb30550e33f1a1486c425bd7f93",
}


@pytest.mark.parametrize("name", RELEASED)
def test_a_released_migration_never_changes(name):
    assert hashlib.sha256((VERSIONS / name).read_text().encode()).hexdigest() == RELEASED[name]


def test_every_revision_is_listed():
    assert tuple(sorted(path.name[:4] for path in VERSIONS.glob("0*.py"))) == schema.REVISIONS


def described(database):
    """As the database tells it. Alembic's own comparison overlooks checks, collations and an index's condition."""
    with database.read() as connection:
        found, inspector = set(), inspect(connection)
        for table in set(inspector.get_table_names()) - {schema.VERSION_TABLE}:
            for column in inspector.get_columns(table):
                kind = column["type"].compile(connection.dialect)
                found.add((table, "column", column["name"], kind, column["nullable"], column["default"]))
            found.add((table, "key", *inspector.get_pk_constraint(table)["constrained_columns"]))
            for each in inspector.get_check_constraints(table):
                found.add((table, "check", each["name"], each["sqltext"]))
            for each in inspector.get_unique_constraints(table) + inspector.get_foreign_keys(table):
                found.add((table, "constraint", str(each)))
        indexes = (
            "SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = current_schema()"
            if database.postgresql
            else "SELECT tbl_name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
        )
        found |= {tuple(row) for row in connection.exec_driver_sql(indexes) if row[0] != schema.VERSION_TABLE}
    return found


def test_the_migrations_make_the_tables(database_url, request, tmp_path):
    migrated = Database(database_url)
    other = request.getfixturevalue("postgres").new_database() if migrated.postgresql else f"sqlite:///{tmp_path}/b.db"
    declared = Database(other)
    schema.prepare(migrated)
    with declared.write() as connection:
        tables.metadata.create_all(connection)
    made, wanted = described(migrated), described(declared)
    migrated.close()
    declared.close()
    assert {"only in the migrations": made - wanted, "only in tables.py": wanted - made} == {
        "only in the migrations": set(),
        "only in tables.py": set(),
    }
    assert any("WHERE" in str(each) for each in made)
