"""`schedule`, `unschedule`, `signal` and `cancel` on the caller's own connection."""

import asyncio
import secrets
from datetime import date

import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Session

from jobnet import AsyncClient, BadInput, Client, NotFound, Refused
from jobnet.client.implementations.schedules import carry_out_requests
from jobnet.service.schedule_requests import RequestedSchedules
from jobnet.store import direct
from jobnet.testing import isolated
from tests.harness.waiting import until
from tests.stored.test_callers_transactions import engine_of

NETS = """
report: {overlap: allow, params: {customer: ''}, jobs: {a: {run: 1s}}}
pay: {overlap: allow, jobs: {w: {wait_for: {signal: paid}}}}
"""
REPORT = {"jobnets": {"report": {"params": {"customer": ""}, "jobs": {"a": {"run": "true"}}}}}


@pytest.fixture
def caller(rig, database_url):
    rig.apply(NETS)
    with engine_of(database_url).connect() as connection:
        yield connection


def stored(rig):
    """Read with SQL, since a client would first carry out what is requested."""
    return [name for (name,) in rig.sql("SELECT key FROM jobnet_triggers WHERE version IS NULL ORDER BY key")]


def give_all(client, caller, waiting, doomed):
    client.schedule("report", "new", cron="0 9 * * *", params={"customer": date(2027, 1, 2)}, connection=caller)
    client.unschedule("report", "old", connection=caller)
    client.signal("paid", run=waiting, key="k", comment="100% %s", connection=caller)
    assert [each.done for each in client.cancel(doomed, connection=caller).commands] == [False]


def test_they_commit_or_roll_back_with_the_caller(rig, caller):
    client = rig.client
    client.schedule("report", "old", cron="0 9 * * *")
    waiting, doomed = client.submit("pay").id, client.submit("report", delay="1d").id
    rig.play("08:01")
    before = client.audit()
    give_all(client, caller, waiting, doomed)
    caller.rollback()
    assert (client.audit(), [each.name for each in client.schedules("report")]) == (before, ["old"])
    give_all(client, caller, waiting, doomed)
    caller.commit()
    assert [(each.name, each.params) for each in client.schedules("report")] == [("new", {"customer": "2027-01-02"})]
    rig.play("09:01")
    assert [client.show(each).state for each in (waiting, doomed)] == ["finished", "cancelled"]
    assert [run.trigger for run in client.runs(state="finished", jobnet="report")] == ["new"]


def test_a_session_has_its_schedules_stored_as_it_commits(rig, caller, database_url):
    with Session(engine_of(database_url)) as session:
        view = rig.client.schedule("report", "a", cron="0 9 * * *", connection=session)
        rig.client.submit("report", connection=session)
        assert stored(rig) == []
        session.commit()
    assert (stored(rig), rig.client.schedules("report")) == (["a"], [view])


def test_requests_keep_their_order_also_with_those_that_have_no_connection(rig, caller):
    client = rig.client
    for name in "abc":
        client.schedule("report", name, cron="0 9 * * *", connection=caller)
    client.unschedule("report", "a", connection=caller)
    client.unschedule("report", "b", connection=caller)
    client.schedule("report", "b", cron="0 10 * * *", connection=caller)
    for name in ("a", "never"):
        with pytest.raises(NotFound):
            client.unschedule("report", name, connection=caller)
    with pytest.raises(BadInput, match="no parameter"):
        client.schedule("report", "d", cron="0 9 * * *", params={"nope": 1}, connection=caller)
    caller.commit()
    client.unschedule("report", "c")
    assert [(each.name, each.next_at.hour) for each in client.schedules("report")] == [("b", 10)]


def test_the_schedulers_side_carries_them_out_and_none_stays_in_the_way(rig, caller):
    for name in "abc":
        rig.client.schedule("report", name, cron="0 9 * * *", connection=caller)
    caller.commit()
    rig.sql("UPDATE jobnet_schedule_requests SET keys = '[' WHERE name = 'b'")
    side = RequestedSchedules(rig.database, lambda tenant, most: carry_out_requests(rig.client.context, most))
    assert (side.take_turns(), side.take_turns(), stored(rig)) == (True, False, ["a", "c"])
    assert [bool(each.error) for each in rig.client.audit("report", limit=3)] == [False, True, False]


def test_a_run_that_is_submitted_and_cancelled_together_never_starts(rig, caller):
    rig.play("08:01")
    client = rig.client
    run = client.submit("report", connection=caller)
    assert client.cancel(run.id, key="c", connection=caller).id == run.id
    client.cancel(run.id, key="c", connection=caller)
    client.submit("report", key="k", connection=caller)
    client.cancel_by_key("report", key="k", connection=caller)
    caller.commit()
    rig.play("08:02")
    assert [(each.state, each.started_at) for each in client.runs()] == [("cancelled", None)] * 2
    assert len(client.show(run.id).commands) == 1
    with pytest.raises(Refused, match="already ended"):
        client.cancel(run.id, connection=caller)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
class TestWhileATransactionIsOpen:
    def test_the_leader_and_other_clients_go_on(self, rig, caller):
        """A lock would fail the pass by the leader's `lock_timeout`."""
        client = rig.client
        client.schedule("report", "old", cron="5 8 * * *")
        waiting, doomed = client.submit("pay").id, client.submit("report", delay="2m").id
        rig.play("08:01")
        give_all(client, caller, waiting, doomed)
        held = "SELECT DISTINCT mode FROM pg_locks WHERE locktype = 'relation' AND pid = pg_backend_pid()"
        assert set(caller.exec_driver_sql(held).scalars()) == {"AccessShareLock", "RowExclusiveLock"}
        client.schedule("report", "other", cron="6 8 * * *")
        client.cancel(waiting)
        rig.play("08:10")
        assert [run.state for run in client.runs("report")] == ["finished"] * 3
        assert client.prune("0s") > 0
        caller.commit()
        rig.play("08:11")
        assert all(each.done for each in client.audit())

    def test_a_rename_is_followed_and_a_refusal_is_recorded(self, rig, caller):
        for jobnet in ("report", "pay"):
            rig.client.schedule(jobnet, "s", cron="0 9 * * *", comment="Mine", connection=caller)
        for old, new in (("report", "second"), ("second", "third")):
            rig.apply(f"{{{new}: {{was: {old}, jobs: {{a: {{run: 1s}}}}}}}}")
        rig.client.delete("pay")
        caller.commit()
        assert [each.name for each in rig.client.schedules("third")] == ["s"]
        refused = rig.client.audit("pay")[0]
        assert (refused.comment, "no jobnet pay" in refused.error) == ("Mine", True)

    def test_a_commit_in_the_middle_of_a_pass_starts_no_cancelled_run(self, rig, caller, monkeypatch):
        rig.play("08:01")
        run = rig.client.submit("report", connection=caller)
        rig.client.cancel(run.id, connection=caller)
        together = direct.run

        def one_by_one(connection, *statements, **options):
            if statements[0].sql != "BEGIN" or len(statements) < 3:
                return together(connection, *statements, **options)
            first = together(connection, *statements[:2])
            caller.commit()
            return first + together(connection, *statements[2:])

        monkeypatch.setattr(direct, "run", one_by_one)
        rig.play("08:02")
        assert [(each.state, each.started_at) for each in rig.client.runs()] == [("cancelled", None)]

    def test_the_manuals_rights_are_enough(self, rig, caller):
        role = f"shop_{secrets.token_hex(4)}"
        caller.exec_driver_sql(
            f"CREATE ROLE {role};"
            f"GRANT SELECT, INSERT ON jobnet_runs, jobnet_commands, jobnet_schedule_requests TO {role};"
            f"GRANT USAGE ON jobnet_commands_id_seq, jobnet_schedule_requests_id_seq TO {role}; SET ROLE {role}"
        )
        rig.client.schedule("report", "old", cron="0 9 * * *", connection=caller)
        waiting, doomed = (rig.client.submit(name, connection=caller).id for name in ("pay", "report"))
        give_all(rig.client, caller, waiting, doomed)
        caller.commit()
        assert [each.name for each in rig.client.schedules("report")] == ["new"]


def test_an_async_session(postgres, tmp_path):
    url = postgres.new_database()

    async def use():
        async with AsyncClient(database_url=url, home=tmp_path) as client:
            await client.apply(REPORT)
            async with AsyncSession(engine_of(url, create_async_engine)) as session:
                for name, end in (("undone", session.rollback), ("kept", session.commit)):
                    await client.schedule("report", name, cron="0 9 * * *", connection=session)
                    await client.signal(name, connection=session)
                    await client.cancel((await client.submit("report", connection=session)).id, connection=session)
                    await end()
            return [each.name for each in await client.schedules("report")], await client.audit()

    names, audit = asyncio.run(use())
    assert (names, [each.action for each in audit]) == (["kept"], ["schedule set", "cancel", "signal", "apply"])


def test_a_real_scheduler_carries_out_what_a_bare_connection_has_committed(cluster):
    cluster.client.apply(REPORT)
    cluster.scheduler()
    with engine_of(cluster.settings["database_url"]).connect() as caller:
        cluster.client.schedule("report", "s", cron="0 9 * * *", connection=caller)
        caller.commit()
        until(lambda: caller.scalar(sa.text("SELECT count(*) FROM jobnet_triggers")), what="the schedule is stored")


def test_an_isolated_test_ignores_the_connection():
    with isolated(REPORT):
        client, connection = Client(), object()
        client.schedule("report", "s", cron="0 9 * * *", connection=connection)
        client.unschedule("report", "s", connection=connection)
        client.signal("paid", connection=connection)
        client.submit("report", key="k", priority=3)
        assert client.cancel_by_key("report", key="k", connection=connection).priority == 3
