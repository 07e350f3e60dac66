"""Loads the database that a release wrote. A module chooses the release by overriding the fixture `release`."""

import sqlite3
from contextlib import closing

import psycopg
import pytest

from jobnet.store import schema
from jobnet.store.database import Database
from jobnet_worker.protocol.messages import decode
from tests.stored.conftest import rig  # noqa: F401
from tests.upgrade.recordings import FIRST_RELEASE, lines_of


@pytest.fixture
def release():
    return FIRST_RELEASE


@pytest.fixture
def released(database_url, release):
    """The database, not yet migrated."""
    if database_url.startswith("sqlite"):
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript((release / "sqlite.sql").read_text())
    else:
        with psycopg.connect(database_url) as connection:
            connection.execute((release / "postgresql.sql").read_text())
    with closing(Database(database_url)) as database:
        yield database


@pytest.fixture
def upgraded(released, release, request):
    """A rig on the migrated database, at the time when the release left it. Its node still runs the recorded jobs."""
    schema.prepare(released, upgrade=True)
    made = request.getfixturevalue("rig")
    made.flags = {"jobnets": 40, "jobs": "20"}
    made.jump("12:00")
    made._ends += map(decode, lines_of(release, released, "running.jsonl"))
    return made
