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
