"""A pass between the jobs of a run takes one round trip, and is as safe as any other."""

import pytest

from jobnet.service.leader import Leader
from jobnet.store.leader_store import Superseded
from jobnet_worker.protocol.messages import Result

CHAIN = "chain: {serial: true, jobs: {a: {run: 1h}, b: {run: 1h%s}, c: {run: 1h}}}"


def begin(rig, keys=""):
    rig.apply(CHAIN % keys)
    run = rig.client.submit("chain")
    rig.play("08:00")
    return run


def succeed(rig):
    """Returns the pass's changes and its count of round trips."""
    [attempt], facts = rig.leader.engine.attempts, rig.leader._store.facts
    before = facts.queries
    changes = rig.leader.run_pass([Result(attempt, "finished", rig.now, rig.now, output_bytes=0)], set())
    return changes, facts.queries - before


def states(rig, run):
    view = rig.client.show(run.id)
    return view.state, *(job.state for job in view.jobs.values())


def test_a_follower_is_sent_in_one_round_trip(rig):
    run = begin(rig)
    changes, trips = succeed(rig)
    assert [sent.job.name for sent in changes.dispatches] == ["b"]
    assert trips == (1 if rig.database.postgresql else 2)
    assert states(rig, run) == ("running", "finished", "queued", "pending")
    assert rig.leader.next_wake() is None


@pytest.mark.parametrize(("keys", "state"), [(", hold: true", "held"), (", when: {finished: pass}", "finished")])
def test_what_a_relay_leaves_is_done_by_the_next_pass(rig, keys, state):
    run = begin(rig, keys)
    succeed(rig)
    assert rig.leader.next_wake() == rig.now
    rig.play("08:00")
    assert states(rig, run)[0] == state


@pytest.mark.parametrize("deed", [lambda client, run: client.cancel(run.id), lambda client, _: client.pause("chain")])
def test_a_command_or_an_edit_with_no_wake_up_is_looked_at_next(rig, deed):
    deed(rig.client, begin(rig))
    succeed(rig)
    assert rig.leader.next_wake() == rig.now


def test_a_former_leader_relays_nothing(rig):
    run = begin(rig)
    with rig.database.read() as connection:
        Leader(rig._resources, connection)
    with pytest.raises(Superseded):
        succeed(rig)
    assert states(rig, run) == ("running", "running", "pending", "pending")
