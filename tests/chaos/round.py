"""One round: load and faults together, then calm, then the checks."""

import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random

from tests.chaos import checks, witness
from tests.chaos.faults import KINDS
from tests.chaos.load import NODES, Load
from tests.chaos.losses import Loss, stored_runs
from tests.chaos.stage import LEASE_SECONDS, Stage

STUCK_SECONDS = 4 * LEASE_SECONDS


@dataclass
class Fault:
    kind: str
    node: str | None
    began: float = 0
    ended: float = 0


@dataclass
class Findings:
    faults: list[Fault]
    runs: list
    sightings: list[witness.Sighting]
    losses: list[Loss]
    violations: dict[str, list[str]]
    """By invariant."""

    @property
    def broken(self):
        return {invariant: found for invariant, found in self.violations.items() if found}


def plan(random, count, kinds):
    """Every kind once before any comes again."""
    faults = []
    while len(faults) < count:
        for kind in random.sample(kinds, len(kinds)):
            faults.append(Fault(kind, random.choice(NODES) if "node" in KINDS[kind].occupies else None))
    return faults[:count]


def play(folder, faults, runs, seed, pace, kinds=tuple(KINDS), without=None, say=lambda line: None):
    """The seed fixes the faults, their lengths and the submissions, but not how real processes interleave."""
    random = Random(seed)
    planned = plan(random, faults, kinds)
    with (
        Stage(folder, without) as stage,
        Load(stage.cluster, Random(random.random()), runs, (faults + 1) * pace, LEASE_SECONDS) as load,
    ):
        stage.acknowledged = load.acknowledged
        _inject(stage, planned, random, pace, say)
        load.finish()
        say("The faults are over. Waiting for the last runs.")
        if _settles(stage):
            load.fill_every_node()
            _settles(stage)
        stored, losses = stored_runs(stage.cluster), stage.losses
        sightings = witness.read(folder / "witness.log", [each.recovered.line for each in losses if each.recovered])
        gone = [f"{name} exited; see {part.log}" for name, part in stage.parts.items() if part.poll() is not None]
        states = stage.cluster.node_states()
        gone += [f"Node {node} is {state}." for node, state in states.items() if state != "up"]
    violations = {
        "Every firing and submission has one run": checks.one_run_each(stored, load, losses),
        "No job starts twice": checks.at_most_once(stored, sightings, losses),
        "No job fails unless its node was harmed": checks.no_failure_without_cause(stored, planned, losses),
        "A database that has gone back stands still": checks.stands_still(stored, losses),
        "No lock, cap or limit is passed": [*checks.within_limits(sightings), *checks.keyed_work(stored, sightings)],
        "Everything ends, with no repair": [*gone, *checks.all_ended(stored, losses)],
    }
    return Findings(planned, stored, sightings, losses, {name: list(found) for name, found in violations.items()})


def _inject(stage, faults, random, pace, say):
    """One every `pace` seconds. One whose target is taken by another waits for it, and later ones go ahead."""
    targets = defaultdict(threading.Lock)

    def inject(number, fault, locks, random):
        for lock in locks:
            lock.acquire()
        try:
            say(f"Fault {number}: {fault.kind} {fault.node or ''}")
            fault.began = time.time()
            KINDS[fault.kind].inject(stage, fault.node, random)
            fault.ended = time.time()
        finally:
            for lock in locks:
                lock.release()

    with ThreadPoolExecutor(32) as threads:
        started = []
        for number, fault in enumerate(faults, 1):
            time.sleep(pace)
            names = sorted(fault.node if name == "node" else name for name in KINDS[fault.kind].occupies)
            locks = [targets[name] for name in names]
            started.append(threads.submit(inject, number, fault, locks, Random(random.random())))
            for each in started:
                if each.done():
                    each.result()
        for each in started:
            each.result()


def _settles(stage):
    """Until no run is left and every node is back, or nothing has changed for long."""
    last, changed_at = None, time.monotonic()
    while time.monotonic() - changed_at < STUCK_SECONDS:
        [(live, due)] = stage.ask(
            "SELECT (SELECT count(*) FROM jobnet_runs WHERE ended_at IS NULL), "
            "(SELECT count(*) FROM jobnet_triggers WHERE due_at < extract(epoch FROM now()) * 1e6)"
        )
        if not live and not due and Counter(stage.cluster.node_states().values()) == {"up": len(NODES)}:
            return True
        if live != last:
            last, changed_at = live, time.monotonic()
        time.sleep(0.5)
    return False


def was_sent_ahead(run):
    """Any other run starts before, or as, its first order is sent."""
    sent = [attempt.sent_at for job in (run.jobs or {}).values() for attempt in job.attempts]
    return bool(sent and run.started_at and min(sent) < run.started_at)
