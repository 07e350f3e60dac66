"""The cluster gets a steady load, and jobs that run until they are let go. All write the chaos run's witness log."""

import itertools
import shutil
import threading

from tests.chaos import witness
from tests.harness.waiting import until

RUNS_A_SECOND, MOST_RUNS = 4, 3000
RETRIED = {"idempotent": True, "retries": 2, "retry_delay": "1s"}
STEADY = {
    "shell": {"overlap": "allow", "jobs": {"main": {"run": witness.shell(5)}}},
    "python": {"overlap": "allow", "jobs": {"main": {"call": "witness:call", "params": {"tenths": 3}}}},
    "idempotent": {"overlap": "allow", "jobs": {"main": {"run": witness.shell(10), **RETRIED}}},
    "calling": {
        "overlap": "allow",
        "jobs": {"main": {"run": witness.shell(first="jobnet nodes || exit"), "api": True}},
    },
    "locked": {"serial": True, "jobs": {"one": {"run": witness.shell(1)}, "two": {"run": witness.shell(1)}}},
}
LOCKED_AT_ONCE = 2
"""They are submitted together, so that they would overlap without their lock."""


class Load:
    def __init__(self, client, work):
        self._client, self._work = client, work
        self.log = work / "witness.log"
        self.jobnets = {}
        self.submitted = []
        self._enough = threading.Event()
        self._thread = threading.Thread(target=self._submit_steadily, daemon=True)
        self._failure = None
        shutil.copy(witness.__file__, work)
        self._apply(STEADY)

    def _apply(self, jobnets):
        self._client.apply({"jobnets": jobnets})
        self.jobnets |= jobnets

    def submit(self, jobnet):
        run_id = self._client.submit(jobnet).id
        self.submitted.append(run_id)
        return run_id

    def start(self):
        self._thread.start()

    def _submit_steadily(self):
        turns = [name for name in STEADY if name not in ("locked", "calling")] * 2 + ["locked", "calling"]
        try:
            for jobnet in itertools.islice(itertools.cycle(turns), MOST_RUNS):
                if self._enough.wait(1 / RUNS_A_SECOND):
                    return
                for _ in range(LOCKED_AT_ONCE if jobnet == "locked" else 1):
                    self.submit(jobnet)
        except Exception as failure:
            self._failure = failure

    def stop(self):
        self._enough.set()
        self._thread.join()
        if self._failure:
            raise self._failure

    def hold(self, jobnet, gate, job=None, **keys):
        """Defines a jobnet whose job runs until the gate is opened, and returns the id of a run of it."""
        line = witness.shell(first=f"until [ -e {gate}.open ]; do sleep 0.5; note alive; done")
        self._apply({jobnet: {"jobs": {"main": {"run": line, **(job or {})}}, **keys}})
        return self.submit(jobnet)

    def open(self, gate):
        (self._work / f"{gate}.open").touch()

    def sightings(self):
        return witness.read(self.log)

    def node_of(self, run_id):
        """Waits until the run's job has begun."""

        def nodes():
            return [each.node for each in self.sightings() if each.run == run_id]

        return until(nodes, what=f"run {run_id} begins", every=0.3)[0]
