"""What a large run costs: in calls, in rows for each step, in bytes stored and in memory held."""

import cProfile
import gc
import tracemalloc
from collections import Counter
from itertools import count

from jobnet.definitions.reader import read
from jobnet.engine.core import Engine
from jobnet.engine.messages import Cancel, Command, Ended, Inputs, NodeChanged, Rerun, Signal
from jobnet.engine.records import Ids, NodeFlags, NodeState, spec_of
from jobnet.engine.submissions import new_submission
from jobnet.simulation.memory import MemoryFacts
from jobnet.store import rows
from jobnet.timing.instants import UTC, parse_time

NOW = parse_time("2027-08-02 09:00", UTC)
KEY = "default", "a"


class Driver:
    """The engine alone, with jobs that end at once."""

    def __init__(self, jobs, ending=lambda name: ("finished", {}), size=1000):
        self.facts, self._ids, self._ending, self._size = MemoryFacts(), Ids(), ending, size
        self.facts.apply(read([{"jobnets": {"a": {"overlap": "allow", "jobs": jobs}}}]), NOW)
        node = NodeChanged(spec_of("n", NodeFlags.of({"jobs": "8"})), NodeState.UP)
        self.engine, self._numbers = Engine(self.facts, self._ids, NOW, [node], []), count()
        self.on_step, self._now = lambda changes: None, NOW

    def submit(self, runs=1):
        version = self.facts.heads[KEY]
        made = [
            new_submission(self._ids, KEY, version, self.facts.definition(version), NOW, {}, None) for _ in range(runs)
        ]
        self.play(Inputs(submissions=made))
        return made[0]

    def command(self, subject, action):
        self._now += 1
        self.play(Inputs(commands=[Command(next(self._numbers), "default", subject, self._now, "a test", action)]))

    def play(self, inputs):
        while inputs:
            changes = self.engine.step(self._now, inputs, self._size)
            self.facts.commit(changes)
            self.on_step(changes)
            ends = [(sent, self._ending(sent.job.name)) for sent in changes.dispatches]
            reports = [Ended(sent.attempt.id, end[0], NOW, NOW, outputs=end[1]) for sent, end in ends if end]
            inputs = Inputs(reports=reports) if reports or self.engine.next_wake() == self._now else None


def test_ten_times_the_retries_store_ten_times_the_bytes():
    def stored(retries):
        driver, sizes = (
            Driver({"x": {"run": "w", "retries": retries, "retry_delay": "0s"}}, lambda _: ("error", {})),
            [],
        )

        def note(changes):
            sizes.extend(len(rows.job_row("", job)["record"]) for job in changes.jobs.values())
            sizes.extend(len(rows.attempt_row(*key, each)["record"]) for key, each in changes.attempts.items())

        driver.on_step = note
        assert driver.submit().state == "error"
        return sum(sizes)

    assert stored(500) < 11 * stored(50)


def test_outputs_along_a_chain_of_joins_are_not_copied_for_each_job():
    def cost(length):
        jobs = {"join0": {"run": "w"}}
        for at in range(length):
            jobs |= {f"{side}{at}": {"run": "w", "after": f"join{at}"} for side in "lr"}
            jobs[f"join{at + 1}"] = {"run": "w", "after": [f"l{at}", f"r{at}"]}
        jobs["last"] = {"run": "w", "after": f"join{length}"}
        driver = Driver(jobs, lambda name: name != "last" and ("finished", {name: "1", "latest": name}))
        tracemalloc.start()
        with cProfile.Profile() as profile:
            driver.submit()
        held = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        params = driver.engine.work_of(*driver.engine.attempts.values())[1]
        assert len(params) == len(jobs) and params["latest"] == f"join{length}"
        return sum(entry.callcount for entry in profile.getstats()), held

    cost(1)
    (few_calls, few_bytes), (calls, held) = cost(30), cost(300)
    assert calls < 12 * few_calls and held < 13 * few_bytes


def test_no_step_writes_or_reads_all_items():
    width, size, failing, started = 3000, 50, {"x/7", "x/2990"}, Counter()

    def ending(name):
        started[name] += 1
        return "error" if name in failing and started[name] == 1 else "finished", {}

    jobs = {
        "x": {"run": "w", "for_each": list(range(width))},
        "y": {"wait_for": {"signal": "s"}, "after": "x", "for_each": list(range(width))},
    }
    driver, work, reads = Driver(jobs, ending, size), [], []
    items = driver.facts.items
    driver.facts.items = lambda run_id, names: reads.append(len(names)) or items(run_id, names)

    def note(changes):
        work.append(len(changes.jobs) + sum(reads))
        reads.clear()

    driver.on_step = note
    run = driver.submit()
    assert run.state == "error" and len(run.jobs) == 2
    driver.command(run.id, Rerun())
    assert {name for name, times in started.items() if times > 1} == failing and len(started) == width
    assert run.jobs["y"].items == {"pending": width}
    driver.command(run.id, Cancel())
    assert (run.state, run.jobs["y"].items) == ("cancelled", {"cancelled": width})
    driver.command(run.id, Rerun())
    driver.command("s", Signal({}))
    assert (run.state, run.jobs["y"].items) == ("finished", {"finished": width})
    assert max(work) < 800


def test_a_run_of_fifty_jobs_is_small_before_and_after_its_signal():
    jobs = {"wait": {"wait_for": {"signal": "s"}}} | {f"j{at}": {"run": "w", "after": "wait"} for at in range(49)}
    driver, runs = Driver(jobs, lambda name: None), 100
    tracemalloc.start()
    driver.submit(runs)
    before = tracemalloc.get_traced_memory()[0]
    driver.command("s", Signal({}))
    gc.collect()  # It empties Python's lists of freed tuples, which would count or not by what has run before.
    after = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(driver.engine.attempts) == 8
    assert before / runs < 6_000 and after / runs < 20_000
