"""These steps do to the workers what operators and accidents do, and note what the judge is to expect."""

import os
import signal
import time

from tests.containers.commands import Failed, say
from tests.containers.health import check_health
from tests.containers.judge import SLOTS, WORKERS, Expected, Kill
from tests.containers.load import RETRIED
from tests.containers.stack import NODE_LEASE
from tests.harness.waiting import until

LINGER = 15
"""A stopped worker's job goes on for these seconds, since a container without a grace period is killed after 10."""
NOTICED_WITHIN = 20


class Steps:
    def __init__(self, stack, client, load):
        self._stack, self._client, self._load = stack, client, load
        self.expected = Expected()

    def play(self):
        self._await_workers(WORKERS)
        self._fill_every_slot()
        self._load.start()
        self._stop_one()
        self._crash_one()
        self._remove_one()
        self._scale_up(5)
        self._scale_down(2)
        self._load.stop()

    def _workers(self):
        return {each.node: each for each in self._stack.containers("worker")}

    def _await_workers(self, count):
        workers = self._workers()
        if len(workers) != count:
            raise Failed(f"{len(workers)} workers are running, and not {count}.")

        def are_up():
            return {node.name for node in self._client.nodes() if node.state == "up"} >= set(workers)

        until(are_up, what="every worker is a node that is up", every=0.3)
        self.expected.workers |= set(workers)

    def _await_end(self, *run_ids):
        for run_id in run_ids:
            self._client.wait(run_id, NODE_LEASE + 2 * NOTICED_WITHIN)

    def _pin(self, node, gate, outcome):
        """Returns the id of a run whose job has begun on the node."""
        run_id = self._load.hold(f"{gate}-{node}", gate, agent=node)
        self._load.node_of(run_id)
        self.expected.attempts[run_id] = [outcome]
        return run_id

    def _fill_every_slot(self):
        slots = WORKERS * SLOTS
        runs = [self._load.hold("fill", "fill", overlap="allow")]
        runs += [self._load.submit("fill") for _ in range(slots + 2)]
        until(lambda: len(self._load.sightings()) >= slots, what=f"{slots} runs have begun", every=0.3)
        check_health(self._stack)
        self._load.open("fill")
        self._await_end(*runs)
        say(f"{WORKERS} workers were filled with {len(runs)} runs.")

    def _drain(self, gate, nodes, *command):
        """The command stops some of the nodes. Each is first given a job, which must finish."""
        runs = [self._pin(node, gate, "finished") for node in nodes]
        stopping = self._stack.in_background(*command)

        def one_drains():
            return any(node.name in nodes and node.state != "up" for node in self._client.nodes())

        until(lambda: stopping.done() or one_drains(), what="a worker drains", every=0.3)
        time.sleep(LINGER)
        self._load.open(gate)
        stopping.result()
        self._await_end(*runs)

    def _stop_one(self):
        node, worker = next(iter(self._workers().items()))
        # Compose can stop only all of a service's containers.
        self._drain("stop", [node], self._stack.podman, "stop", worker.name)
        if code := self._stack.state(worker)["ExitCode"]:
            raise Failed(f"The stopped worker exited with {code}.")
        say(f"Stopped {worker.name}, which exited with 0.")
        self._stack.up(WORKERS)
        self._await_workers(WORKERS)

    def _kill(self, gate, kill, within):
        """The victim runs a plain job, and an idempotent one for whose lock another run waits."""
        holder = self._load.hold(gate, gate, RETRIED)
        node = self._load.node_of(holder)
        waiter, plain = self._load.submit(gate), self._pin(node, gate, "unknown")
        self.expected.attempts |= {holder: ["unknown", "finished"], waiter: ["finished"]}
        worker = self._workers()[node]
        self._stack.save_logs()
        began = time.time()
        kill(worker)
        self.expected.kills.append(Kill(node, began, began + within))
        self._await_end(plain)
        seconds = time.time() - began
        # A job that had outlived its container would now write its end, which the judge would see.
        self._load.open(gate)
        self._await_end(holder, waiter)
        return worker, seconds

    def _crash_one(self):
        # As the kernel does when memory runs out. After `podman kill`, the restart policy would not apply.
        worker, seconds = self._kill("crash", lambda each: os.kill(each.pid, signal.SIGKILL), NOTICED_WITHIN)
        self._await_workers(WORKERS)
        say(f"Killed {worker.name}. Its restart policy brought it back, and its job was settled in {seconds:.1f} s.")

    def _remove_one(self):
        def remove(worker):
            self._stack.podman("kill", worker.name)
            self._stack.podman("rm", worker.name)

        worker, seconds = self._kill("remove", remove, NODE_LEASE + NOTICED_WITHIN)
        say(f"Killed {worker.name} for good. Its job was settled in {seconds:.1f} s, with a lease of {NODE_LEASE} s.")

    def _scale_up(self, count):
        old, began = set(self._workers()), time.monotonic()
        self._stack.up(count)
        self._await_workers(count)
        new = set(self._workers()) - old
        until(lambda: new <= {each.node for each in self._load.sightings()}, what="new workers take work", every=0.3)
        say(f"Scaled from {len(old)} to {count} workers. All had taken work after {time.monotonic() - began:.1f} s.")
        check_health(self._stack)

    def _scale_down(self, count):
        old = list(self._workers())
        self._stack.save_logs()
        self._drain("shrink", old, self._stack.compose, "up", "--detach", f"--scale=worker={count}")
        self._await_workers(count)
        say(f"Scaled from {len(old)} to {count} workers.")
        check_health(self._stack)
