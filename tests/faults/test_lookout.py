"""What a scheduler waits for after a promotion, on a virtual clock."""

import json

import pytest

from jobnet.service.lookout import YIELDING_SECONDS, Lookout, StandingStill, Undecided
from jobnet.timing.instants import MINUTE
from jobnet_worker.protocol.keys import SILENCE_SECONDS
from jobnet_worker.protocol.messages import Beat
from tests.stored.conftest import rig  # noqa: F401


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


class Promoted:
    """A rig whose database has a timeline that is new to it."""

    def __init__(self, made):
        self.rig, self.seconds = made, 0
        made.apply("work: {jobs: {main: {run: 1m}}}")
        made.play("08:10")
        [(stored,)] = made.sql("SELECT fingerprint FROM jobnet_cluster")
        made.sql(f"UPDATE jobnet_cluster SET fingerprint = '{json.dumps(json.loads(stored) | {'timeline': 0})}'")
        self._lookout = Lookout(made.database, made._link, 5 * MINUTE, lambda: self.seconds)

    def awaited(self):
        with self.rig.database.read() as connection:
            return self._lookout.awaits(connection, self._lookout.check(connection))


@pytest.fixture
def promoted(request):
    return Promoted(request.getfixturevalue("rig"))


@pytest.mark.parametrize("node", ["the same", "restarted", "silent"])
def test_with_an_empty_redis_only_nodes_that_were_up_all_along_can_vouch(promoted, node):
    [(name, incarnation)] = promoted.rig.sql("SELECT name, incarnation FROM jobnet_nodes")
    promoted.rig._redis._server.flush()
    with pytest.raises(Undecided):
        promoted.awaited()
    if node == "silent":
        promoted.seconds += SILENCE_SECONDS
    else:
        promoted.rig._node.beat(Beat(name, incarnation if node == "the same" else "other.1.x", 1, "up", {}, {}))
    if node == "the same":
        assert promoted.awaited() is None
    else:
        with pytest.raises(StandingStill, match="Redis cannot tell"):
            promoted.awaited()
    assert promoted.rig.client.status().standing_still == (node != "the same")


def test_a_replica_that_lacks_an_idle_pass_yields_for_a_while_and_then_leads(promoted):
    promoted.rig.sql("UPDATE jobnet_cluster SET stamp = stamp - 1")
    assert "has the last pass" in promoted.awaited()
    promoted.seconds += YIELDING_SECONDS
    assert promoted.awaited() is None
