"""A client that has just submitted to a jobnet stores the next run in one round trip, unless anything has changed."""

from types import SimpleNamespace

import pytest

from jobnet.errors import BadInput, NotFound, Refused
from jobnet.store import jobnets
from jobnet.timing.instants import MINUTE, SECOND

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
