"""Known files and unpaired events are rows of their own."""

from jobnet_worker.protocol.keys import PROTOCOL
from jobnet_worker.protocol.messages import Beat, Listing, encode
from jobnet_worker.protocol.worker_side import WorkerSide
from tests.stored.test_projection import net

FILES = "{events: {any: [{file: /in/*}]}, exclude: '01:00-23:00'}"
PAIRED = "{events: {all: [{file: /in/*}, {signal: go}]}}"


def report(rig, node, names, at="08:01"):
    """Returns the changes of each step that it took."""
    rig.play(at)
    appeared = rig.instant("08:00")
    rig._node.report(encode(Listing(node, "/in/*", [(f"/in/{name}", "1-1", appeared) for name in names])))
    steps, step = [], rig.leader.engine.step
    rig.leader.engine.step = lambda *arguments: steps.append(step(*arguments)) or steps[-1]
    rig.play(at)
    del rig.leader.engine.step
    return steps


def count(rig, table):
    return rig.sql(f"SELECT count(*) FROM jobnet_{table}")[0][0]


def test_two_nodes_with_many_files_each_fire_once_for_each(rig):
    rig.apply(net(FILES))
    second = WorkerSide(rig._redis, "rig", "b", "other.1.random", rig._redis.exchange)
    second.beat(Beat("b", "other.1.random", 1, "up", {}, {}, PROTOCOL))
    for _ in range(2):
        for node in "ab":
            report(rig, node, [f"{node}{number}" for number in range(1100)], "08:00")
        assert count(rig, "runs") == 2200
        rig.take_over()


def test_a_file_is_forgotten_only_long_after_it_has_gone(rig, monkeypatch):
    monkeypatch.setattr("jobnet.engine.records.known_files.GONE_FILES_REMEMBERED", 2)
    rig.apply(net(PAIRED))
    for names in ("abcde", "e", "abcde", "e"):
        report(rig, "a", names)
    assert count(rig, "unpaired_events") == count(rig, "known_files") == 5
    report(rig, "a", "e", "2027-08-10 08:00")
    assert count(rig, "known_files") == 3
    rig.client.delete("net")
    assert count(rig, "unpaired_events") == count(rig, "known_files") == 0


def test_a_new_event_writes_one_row_and_pairs_with_the_oldest_after_a_takeover(rig):
    rig.apply(net(PAIRED))
    names = [f"{number:04}" for number in range(2000)]
    report(rig, "a", names)
    steps = report(rig, "a", [*names, "new"])
    assert [sum(len(getattr(each, kind)) for each in steps) for kind in ("known_files", "unpaired")] == [1, 1]
    rig.take_over()
    rig.client.signal("go")
    rig.play("08:02")
    assert [run.params["file"] for run in rig.client.runs("net")] == ["/in/0000"]
    assert count(rig, "unpaired_events") == 2000


def test_what_a_pause_leaves_of_a_listing_fires_after_it(rig):
    rig.apply(net(FILES))
    rig.play("08:01")
    rig.client.pause("net")
    report(rig, "a", "ab", "08:02")
    assert count(rig, "runs") == 0
    rig.client.resume("net")
    report(rig, "a", "ab", "08:03")
    assert count(rig, "runs") == 2
