"""A defect in every pass, with no record to blame."""

import sys

from tests.harness.waiting import until

FLAWED = """
import os
from jobnet.cli import main
from jobnet.service.stats import Stats

count = Stats.count


def flawed(self, changes, *others, **options):
    if changes.runs and os.path.exists("flaw"):
        raise RuntimeError("a defect")
    return count(self, changes, *others, **options)


Stats.count = flawed
main()
"""


def test_status_fails_while_passes_keep_failing(cluster):
    cluster.scheduler(command=(sys.executable, "-c", FLAWED))
    cluster.apply("a: {jobs: {main: {run: 'true', hold: true}}}")
    cluster.open("flaw")
    run = cluster.client.submit("a")
    until(lambda: "keep failing" in (cluster.client.status().problem or ""), what="status says so")
    assert "a defect" in cluster.cli("status", code=1).stderr
    (cluster.folder / "flaw").unlink()
    cluster.reaches(run, "held")
    until(lambda: cluster.client.status().healthy, what="status passes again")
