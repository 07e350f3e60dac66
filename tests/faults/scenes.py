"""What these tests share."""

from pathlib import Path

from tests.harness.waiting import until

IMPORTABLE = {"PYTHONPATH": str(Path(__file__).parents[2])}
"""Lets a worker call `tests.faults.functions`."""


def single(overlap="wait", **job):
    return {"overlap": overlap, "jobs": {"main": job}}


def calling(function, params=None, **job):
    return single(call=f"tests.faults.functions:{function}", params=params or {}, **job)


def sleepers(pids):
    """A shell line with three processes: one in the background, and two that `timeout` puts in a group of their own."""
    return f"sleep 600 & echo $! >> {pids}; timeout 600 sh -c 'echo $PPID $$ >> {pids}; exec sleep 600'; true"


def noted_pids(cluster, name, count):
    path = cluster.folder / name

    def all_noted():
        pids = [int(each) for each in path.read_text().split()] if path.exists() else []
        return len(pids) >= count and pids

    return until(all_noted, what=f"{count} process ids are in {name}")


def starts(cluster):
    return [event["run"] for event in cluster.witness("start")]
