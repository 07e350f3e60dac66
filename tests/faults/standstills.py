"""What the tests of a database that goes back, or only seems to, share."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from jobnet import Unreachable
from tests.faults.scenes import single, starts
from tests.harness.cluster import gate, witnessed
from tests.harness.waiting import until

STANDS_STILL = "jobnet stands still"
JOBNETS = {
    "work": single("allow", run=witnessed()),
    "locked": single(run=witnessed(gate("$PARAM_GATE"))) | {"params": {"gate": "open"}},
    "broken": single(run="false") | {"notify": {"to": ["ops"], "when": ["error"]}},
}
"""A run of `broken` leaves an alert that waits until its channel is given a URL."""
TICK = single("allow", run=witnessed("echo $JOBNET_SCHEDULED_AT >> firings")) | {
    "triggers": {"second": {"cron": "* * * * * *"}}
}


def firings(cluster):
    path = cluster.folder / "firings"
    return path.read_text().split() if path.exists() else []


def goes_on(cluster):
    """Until a further firing of `TICK` and a further job have run."""
    fired, started = len(firings(cluster)), len(starts(cluster))
    until(lambda: len(firings(cluster)) > fired and len(starts(cluster)) > started + 1, what="more jobs have run")


def twice(cluster):
    """The runs and firings that started more than once. A firing that is made again has another run."""
    return [each for each, count in Counter(starts(cluster) + firings(cluster)).items() if count > 1]


def terms(*schedulers):
    return sum(each.log.read_text().count("Leading, as") for each in schedulers)


def in_doubt(cluster):
    return {run.id for run in cluster.client.runs(reason="in_doubt", limit=1000)}


def submit_unheard(cluster, hook):
    """Give a scheduler that did not stand still a run to start and an alert to send. Returns the run."""
    assert cluster.client.status().unsent_alerts
    cluster.client.channel_set("ops", hook.url)
    run = cluster.client.submit("work")
    status = cluster.cli("status", code=1)
    assert "jobnet recover" in status.stdout + status.stderr
    return run


@contextmanager
def load(cluster):
    """Yields the list of the submissions that are acknowledged."""
    over, runs = threading.Event(), []

    def submit():
        while not over.wait(0.1):
            with suppress(Unreachable):
                runs.append(cluster.client.submit("work"))

    with ThreadPoolExecutor() as threads:
        submitting = threads.submit(submit)
        try:
            yield runs
        finally:
            over.set()
    submitting.result()


def on_either(url, primary, replica):
    """The URL with both hosts, of which a connection takes the one that can write."""
    return url.replace(str(primary.folder), f"{primary.folder},{replica.folder}")
