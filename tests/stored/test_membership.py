import pytest

from jobnet.service.membership import Membership
from jobnet.timing.instants import MINUTE
from jobnet_worker.protocol.keys import PROTOCOL
from jobnet_worker.protocol.messages import Beat


def told_after(*beats):
    """The incarnation that gets work after each heartbeat, given as incarnation, serial and age."""
    membership, told = Membership([], "life", 5 * MINUTE, 0), []
    for clock, (incarnation, serial, age) in enumerate(beats):
        membership.hear([(Beat("a", incarnation, serial, "up", {}, {}, PROTOCOL), age)], clock, 0)
        membership.changes(clock, 0)
        told.append(membership.members["a"].told.incarnation)
    return told


@pytest.mark.parametrize("restored", [("disk.1.x", 7, 11), ("disk.1.x", 7, 0.5), ("other.1.x", 7, 11)])
def test_a_heartbeat_that_a_restore_brings_back_gets_no_work(restored):
    assert told_after(("disk.2.y", 1, 0), restored, restored) == ["disk.2.y"] * 3


def test_a_worker_whose_disk_went_back_in_time_is_believed_once_its_heartbeats_advance():
    assert told_after(("disk.5.y", 1, 0), ("disk.2.x", 1, 0), ("disk.2.x", 2, 0)) == [
        "disk.5.y",
        "disk.5.y",
        "disk.2.x",
    ]


@pytest.mark.parametrize(
    ("states", "said"),
    [
        (["starting", "up", "gone"], ["INFO Node a takes work.", "INFO Node a has left."]),
        (["up", "stopping", "gone"], ["INFO Node a is stopping.", "INFO Node a has left."]),
        (["up", "stopping"], ["INFO Node a is stopping.", "WARNING Node a is down."]),
        (["up"], ["WARNING Node a is down."]),
    ],
)
def test_only_a_node_that_falls_silent_is_warned_of(caplog, states, said):
    caplog.set_level("INFO")
    membership = Membership([], "life", 5 * MINUTE, 0)
    for clock, state in enumerate(states):
        membership.hear([(Beat("a", "disk.1.x", clock, state, {}, {}, PROTOCOL), 0)], clock, 0)
        membership.changes(clock, 0)
    membership.changes(60, 0)
    assert [f"{each.levelname} {each.message}" for each in caplog.records] == said
