"""What the cluster is given to do."""

import threading
import time
from datetime import UTC, datetime, timedelta

from jobnet.errors import Unreachable
from tests.chaos.witness import shell

NODES = ("a", "b", "c", "d")
BURST_NODE, BURST_TENANT, BURST, BURST_EVERY = "d", "bursts", 60, 200
"""That node serves only that tenant's short jobs, so that they are sent ahead to it."""
JOBNET_CAP, JOB_CAP, LEDGER_LIMIT, PAIR_LIMIT = 4, 5, 2, 2
RATE = 4
LONG = ("long-1", "long-2", "long-3")
LOCKED = ("locked", "chain", "tick-locked", *LONG)
TICKING = ("tick", "tick-locked")
SHARES = {"quick": 40, "called": 36, "locked": 5, "chain": 2, "fan": 5, "each": 2, "ledger": 6, "pair": 6, "keyed": 6}
_CALL = "tests.chaos.witness:call"


def _jobnets(begins, lease):
    def free(**job):
        return {"overlap": "allow", "jobs": {"main": job}}

    each_second = {"second": {"cron": "* * * * * *", "begins": begins, "start_within": "forever"}}
    branch = {"run": shell(1), "after": "first"}
    # Of each, one run is always active and another waits. It outlasts a lease, so a lock that is freed too early shows.
    long = {
        "triggers": {"again": {"every": "1s"}},
        "serial": True,
        "jobs": {"main": {"run": shell(lease * 20)}, "after": {"run": shell()}},
    }
    # These end only if all run at once, which shows that the node has lost none of its slots.
    meet = f"echo >> $JOBNET_JOBNET; until [ $(wc -l < $JOBNET_JOBNET) = {JOB_CAP} ]; do sleep 0.1; done"
    all_slots = {f"slot-{number}": {"run": shell(first=meet)} for number in range(JOB_CAP)}
    return {
        **{f"fill-{node}": {"agent": node, "jobs": all_slots} for node in NODES},
        "quick": free(run=shell()),
        "called": free(call=_CALL),
        "ledger": free(run=shell(1), uses="ledger"),
        "pair": free(call=_CALL, params={"tenths": 1}) | {"max_runs": PAIR_LIMIT},
        "keyed": {"lock": "{c}", "params": {"c": "x"}, "jobs": {"main": {"run": shell(1), "uses": "api"}}},
        "locked": {"jobs": {"main": {"run": shell()}}},
        "chain": {
            "serial": True,
            "jobs": {"one": {"run": shell(1)}, "two": {"call": _CALL}, "three": {"run": shell()}},
        },
        "fan": {
            "overlap": "allow",
            "jobs": {"first": {"call": _CALL}, "left": branch, "right": branch}
            | {"last": {"run": shell(), "after": ["left", "right"]}},
        },
        "each": {
            "overlap": "allow",
            "jobs": {
                "items": {"call": _CALL, "for_each": [0, 1, 0, 0], "item": "tenths", "max_parallel": 3},
                "fallback": {"run": shell(), "recovers": "items"},
                "tidy": {"run": shell(), "after": "items", "always": True},
            },
        },
        **dict.fromkeys(LONG, long),
        "tick": free(call=_CALL) | {"triggers": each_second},
        "tick-locked": {"jobs": {"main": {"run": shell()}}, "triggers": each_second},
    }


class Load:
    """Submits at a steady rate from a thread, and remembers what was acknowledged."""

    def __init__(self, cluster, random, runs, seconds, lease):
        self._cluster, self._random, self._runs, self._seconds, self._lease = cluster, random, runs, seconds, lease
        self.acknowledged = []
        self.in_doubt = 0
        """Submissions without a key that failed. Each may have been stored, or not."""
        self.ids_by_key = {}
        self.failure = None
        self._abandoned = threading.Event()
        self._thread = threading.Thread(target=self._submit_all, daemon=True)

    def __enter__(self):
        self.begins = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=3)
        self._cluster.apply(_jobnets(self.begins, self._lease), resources={"ledger": LEDGER_LIMIT, "api": f"{RATE}/s"})
        jobnets = _jobnets(self.begins, self._lease)
        burst = jobnets["called"] | {"params": {"tenths": "0"}}
        self._cluster.apply({"burst": burst, f"fill-{BURST_NODE}": jobnets[f"fill-{BURST_NODE}"]}, tenant=BURST_TENANT)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._abandoned.set()
        self._thread.join()

    def finish(self):
        self._thread.join()
        if self.failure:
            raise self.failure
        self.ends = datetime.now(UTC)
        for jobnet in (*TICKING, *LONG):
            self._cluster.client.pause(jobnet)
        self._cluster.open("calm")

    def fill_every_node(self):
        for node in NODES:
            client = self._cluster.client.acting(BURST_TENANT if node == BURST_NODE else "default")
            self.acknowledged.append(client.submit(f"fill-{node}").id)

    def _submit_all(self):
        began, bursts = time.monotonic(), 0
        try:
            while (done := len(self.acknowledged)) < self._runs:
                if self._abandoned.wait(began + self._seconds * done / self._runs - time.monotonic()):
                    return
                jobnet = self._random.choices(list(SHARES), list(SHARES.values()))[0]
                if done >= bursts * BURST_EVERY:
                    bursts += 1
                    self._submit_burst()
                elif self._random.random() < 0.25:
                    self._submit_twice(jobnet, key=str(done))
                else:
                    self._submit(jobnet)
        except Exception as failure:
            self.failure = failure

    def _submit(self, jobnet):
        try:
            self.acknowledged.append(self._cluster.client.submit(jobnet, **self._options(jobnet)).id)
        except Unreachable:
            self.in_doubt += 1
            time.sleep(0.1)

    def _options(self, jobnet):
        choose = self._random.choice
        if jobnet != "keyed":
            return {}
        return {"params": {"c": choose("xyz")}, "delay": choose([None, "1s"]), "debounce": choose([None, None, "a"])}

    def _submit_burst(self):
        """A few longer jobs among them have the rest recalled."""
        params = [
            {"tenths": "4" if BURST // 2 <= number < BURST // 2 + JOB_CAP - 1 else "0"} for number in range(BURST)
        ]
        try:
            self.acknowledged += [
                run.id for run in self._cluster.client.acting(BURST_TENANT).submit_many("burst", params)
            ]
        except Unreachable:
            self.in_doubt += BURST

    def _submit_twice(self, jobnet, key):
        ids = []
        while len(ids) < 2:
            try:
                ids.append(self._cluster.client.submit(jobnet, key=key).id)
            except Unreachable:
                if self._abandoned.wait(0.1):
                    return
        self.ids_by_key[key] = set(ids)
        self.acknowledged.append(ids[0])
