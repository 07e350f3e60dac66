"""A submission on the caller's own connection, with the real SQLAlchemy and Django."""

import asyncio
import secrets
import shutil
import subprocess
import sys

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from jobnet import AsyncClient, BadInput, Client, Refused

INVOICE = {"jobnets": {"invoice": {"params": {"order": ""}, "jobs": {"a": {"run": "true"}}}}}


def engine_of(url, make=sa.create_engine):
    return make(url.replace("postgresql://", "postgresql+psycopg://"), poolclass=sa.NullPool)


@pytest.fixture
def client(database_url, tmp_path):
    with Client(database_url=database_url, home=tmp_path) as client:
        client.apply(INVOICE)
        yield client


def orders(client):
    return sorted(run.params["order"] for run in client.runs(limit=2000))


@pytest.mark.parametrize("kind", [Session, sa.Connection])
def test_it_commits_or_rolls_back_with_the_caller(client, database_url, kind):
    with kind(engine_of(database_url)) as caller:
        client.submit("invoice", {"order": 1}, connection=caller, comment="Rolled back")
        client.submit_many("invoice", [{"order": 1}] * 1200, connection=caller)
        caller.rollback()
        run = client.submit("invoice", {"order": "100% 'é'"}, key="k", connection=caller)
        assert client.submit("invoice", {"order": "100% 'é'"}, key="k", connection=caller).id == run.id
        with pytest.raises(Refused):
            client.submit("invoice", {"order": 3}, key="k", connection=caller)
        assert orders(client) == []
        caller.commit()
    assert orders(client) == ["100% 'é'"] and [each.action for each in client.audit()] == ["apply"]


def test_it_needs_a_right_to_the_table_of_runs_alone_and_outlasts_a_rename(postgres, tmp_path):
    url, role = postgres.new_database(), f"shop_{secrets.token_hex(4)}"
    with Client(database_url=url, home=tmp_path) as client, engine_of(url).connect() as caller:
        client.apply(INVOICE)
        caller.exec_driver_sql(f"CREATE ROLE {role}; GRANT SELECT, INSERT ON jobnet_runs TO {role}; SET ROLE {role}")
        caller.commit()
        run = client.submit("invoice", {"order": 1}, key="k", connection=caller)
        client.apply({"jobnets": {"bill": INVOICE["jobnets"]["invoice"] | {"was": "invoice"}}})
        again = client.submit("bill", {"order": 1}, key="k", connection=caller)
        caller.commit()
        assert [(each.id, each.jobnet) for each in (again, *client.runs("bill"))] == [(run.id, "bill")] * 2


def test_a_session_wakes_the_leader_once_it_has_committed(client, database_url, monkeypatch):
    seen = []
    monkeypatch.setattr(client.backend, "wake", lambda _: seen.append(orders(client)))
    with Session(engine_of(database_url)) as session:
        for order in "12":
            client.submit("invoice", {"order": order}, connection=session)
            session.commit()
        session.commit()
    assert seen == [["1"], ["1", "2"]]


def test_another_database_is_refused_and_its_transaction_goes_on(client, database_url, tmp_path, request):
    others = ["sqlite://"]
    if database_url.startswith("sqlite"):
        client.close()
        others.append(f"sqlite:///{shutil.copy(sa.make_url(database_url).database, tmp_path / 'copy.db')}")
    else:
        others += [request.getfixturevalue("postgres").new_database() for _ in range(2)]
        with Client(database_url=others[-1], home=tmp_path) as second:
            second.apply(INVOICE)
    for url in others:
        with engine_of(url).connect() as caller:
            with pytest.raises(BadInput, match="not to jobnet's own database"):
                client.submit("invoice", connection=caller)
            assert caller.scalar(sa.select(1)) == 1
    with pytest.raises(BadInput, match="it must be a SQLAlchemy Connection"):
        client.submit("invoice", connection=engine_of(database_url))


def test_an_async_session(postgres, tmp_path):
    url = postgres.new_database()

    async def use():
        async with AsyncClient(database_url=url, home=tmp_path) as client:
            await client.apply(INVOICE)
            async with AsyncSession(engine_of(url, create_async_engine)) as session:
                await client.submit("invoice", {"order": 1}, connection=session)
                await session.rollback()
                await client.submit("invoice", {"order": 2}, key="k", connection=session)
                await session.commit()
            return [run.params for run in await client.runs()]

    assert asyncio.run(use()) == [{"order": "2"}]


DJANGO = """
import sys
from contextlib import suppress

import django
import sqlalchemy
from django.conf import settings

url = sqlalchemy.make_url(sys.argv[1])
ours = {"ENGINE": "django.db.backends.sqlite3", "NAME": url.database}
if url.get_backend_name() != "sqlite":
    ours |= {"ENGINE": "django.db.backends.postgresql", "USER": url.username, "PASSWORD": url.password or ""}
    ours |= {"HOST": url.host or url.query["host"], "PORT": url.port or url.query.get("port", "")}
settings.configure(DATABASES={"default": ours, "shop": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}})
django.setup()

from django.db import connection, connections, transaction
from jobnet import BadInput, Client
from jobnet.django import submit_on_commit

client = Client()
with suppress(KeyError), transaction.atomic():
    client.submit("invoice", {"order": "rolled back"}, connection=connection)
    raise KeyError
with transaction.atomic():
    client.submit_many("invoice", [{"order": "100%"}, {"order": "%s"}], key="k", connection=connection, comment="c")
    assert client.runs() == []
client.submit("invoice", {"order": "autocommit"}, connection=connection)

with suppress(KeyError), transaction.atomic("shop"):
    submit_on_commit("invoice", {"order": "never"}, using="shop")
    raise KeyError
with transaction.atomic("shop"):
    params = {"order": "after"}
    submit_on_commit("invoice", params, using="shop", key="a")
    params["order"] = "changed since"
    assert len(client.runs()) == 3
    for mistake in (
        lambda: client.submit("invoice", connection=connections["shop"]),
        lambda: submit_on_commit("invoice", using="shop", kye="a"),
    ):
        with suppress(BadInput):
            mistake()
            sys.exit("It was not refused.")

run = client.runs()[0]
with suppress(KeyError), transaction.atomic():
    client.schedule("invoice", "rolled-back", cron="0 9 * * *", connection=connection)
    client.cancel(run.id, connection=connection)
    raise KeyError
with transaction.atomic():
    for name in ("kept", "removed"):
        client.schedule("invoice", name, cron="0 9 * * *", params={"order": "100%s"}, connection=connection)
    client.unschedule("invoice", "removed", connection=connection)
    client.signal("paid", key="k", connection=connection)
    client.cancel_by_key("invoice", key="a", connection=connection)
assert [each.action for each in client.audit(limit=5)][2:] == ["schedule set", "cancel", "signal"]
assert [each.name for each in client.schedules("invoice")] == ["kept"] and len(client.show(run.id).commands) == 1
"""


def test_django(client, database_url, tmp_path):
    environment = {"JOBNET_DATABASE_URL": database_url, "JOBNET_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", DJANGO, database_url], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert orders(client) == ["%s", "100%", "after", "autocommit"]


def test_submit_on_commit_takes_what_submit_does():
    from jobnet.django import SubmitOptions

    assert set(SubmitOptions.__annotations__) == set(Client.submit.arguments.model_fields) - {"jobnet", "params"}


@pytest.mark.parametrize("kind", [Session, sa.Connection])
def test_a_serialization_failure_is_the_drivers_own(postgres, tmp_path, kind):
    url = postgres.new_database()
    with Client(database_url=url, home=tmp_path) as client, kind(engine_of(url)) as caller:
        client.apply(INVOICE)
        caller.execute(sa.text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
        caller.execute(sa.text("SELECT 1"))
        first = client.submit("invoice", key="k")
        with pytest.raises(sa.exc.OperationalError) as failure:
            client.submit("invoice", key="k", connection=caller)
        assert failure.value.orig.sqlstate == "40001"
        caller.rollback()
        assert client.submit("invoice", key="k", connection=caller).id == first.id
