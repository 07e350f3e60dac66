"""A client that has just submitted to a jobnet stores the next run in one round trip, unless anything has changed."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from jobnet.errors import BadInput, NotFound, Refused
from jobnet.store import jobnets
from jobnet.timing.instants import MINUTE, SECOND
from tests.harness.waiting import until

NET = "net: {%s, jobs: {main: {run: 1m}}}"


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


@pytest.fixture
def asked(rig, monkeypatch):
    """Grows with each question for a jobnet's version. The client's own clock stands still."""
    for module in ("heads", "implementations.submissions"):
        monkeypatch.setattr(f"jobnet.client.{module}.time", SimpleNamespace(monotonic=lambda: 0))
    rig.apply(NET % "params: {a: x}")
    rig.play("08:00")
    rig.client.submit("net")
    calls, head = [], jobnets.head
    monkeypatch.setattr(jobnets, "head", lambda *given: calls.append(given) or head(*given))
    return calls


def test_it_makes_the_same_run_without_asking(rig, asked):
    run = rig.client.submit("net", {"a": "y"})
    assert not asked and rig.client.runs("net")[0] == run
    rig.play("08:05")
    assert [(each.state, each.params) for each in rig.client.runs("net")] == [("finished", {"a": a}) for a in "yx"]


def test_the_present_definition_decides(rig, asked):
    rig.apply(NET % "params: {b: x}")
    with pytest.raises(BadInput):
        rig.client.submit("net", {"a": "y"})
    rig.apply(NET % "params: {c: x}")
    assert rig.client.submit("net", {"c": "y"}).params == {"c": "y"}
    rig.apply(NET % "business_dates: once")
    with pytest.raises(Refused, match="each business date once"):
        rig.client.submit("net")


def test_a_rename_and_a_deletion_are_noticed(rig, asked):
    rig.apply("new: {was: net, jobs: {main: {run: 1m}}}")
    assert rig.client.submit("net").jobnet == "new"
    rig.client.delete("new")
    with pytest.raises(NotFound):
        rig.client.submit("new")


@pytest.mark.parametrize("step", [-SECOND, MINUTE])
def test_the_databases_clock_gives_the_time(rig, asked, step):
    rig.now += step
    assert rig.client.submit("net").scheduled_at.timestamp() * SECOND == rig.now


def test_it_says_when_the_leader_has_gone(rig, asked):
    rig.leader.resign()
    assert "scheduler" in rig.client.submit("net").detail


def waiting_for_locks(rig, count):
    query = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'"
    until(lambda: rig.sql(query) == [(count,)], what=f"{count} wait for a lock")


@pytest.fixture
def finish_commit(rig, asked):
    """Until it is called, the commit of a new run is under way."""
    rig.play("08:05")
    rig.client.submit("net")
    rig.play("08:05")
    rig.sql(
        "CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS"
        " 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';"
        "CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON jobnet_runs INITIALLY DEFERRED FOR EACH ROW"
        " EXECUTE FUNCTION slow()"
    )
    with rig.database.write() as holder:
        holder.exec_driver_sql("SELECT pg_advisory_xact_lock(1)")
        yield holder.commit


def test_the_first_wake_has_the_leader_read_the_run_as_its_commit_ends(rig, finish_commit):
    with ThreadPoolExecutor() as threads:
        submitted = threads.submit(rig.client.submit, "net")
        waiting_for_locks(rig, 1)
        passed = threads.submit(rig.leader.run_pass, [], until(lambda: rig._link.receive(0, 1)[1], what="a wake"))
        waiting_for_locks(rig, 2)
        finish_commit()
    assert submitted.result().id in passed.result().runs
    assert rig._link.receive(0, 1)[1] == rig.leader.answered != set()


def test_a_leader_with_other_work_waits_for_no_commit_and_the_second_wake_brings_the_run(rig, finish_commit):
    with ThreadPoolExecutor() as threads:
        submitted = threads.submit(rig.client.submit, "net")
        waiting_for_locks(rig, 1)
        early = rig.leader.run_pass([], until(lambda: rig._link.receive(0, 1)[1], what="a wake") | {"commands"})
        finish_commit()
    late = rig.leader.run_pass([], rig._link.receive(0, 1)[1] - rig.leader.answered)
    assert not early.runs and submitted.result().id in late.runs


def test_a_leader_that_has_the_lock_first_holds_no_client_up(rig, asked, monkeypatch):
    run_id = rig.client.backend.ids.run(rig.now)
    monkeypatch.setattr(rig.client.backend.ids, "run", lambda *_: run_id)
    with rig.leader._store.turn(1, run_id):
        assert rig.client.submit("net").id == run_id and not asked
