"""Work grows in line with the input. It is counted in calls, so that a busy machine changes nothing."""

import cProfile

import pytest

from jobnet import simulate
from jobnet.definitions.reader import read
from jobnet.engine.core import Engine
from jobnet.engine.messages import FilesSeen, Inputs, NodeChanged
from jobnet.engine.records import Ids, NodeFlags, NodeState, spec_of
from jobnet.simulation.memory import MemoryFacts

JOBS = {"main": {"run": "work"}}
ONCE = {"t": {"at": "2027-08-02 09:00"}}


def tenants_due_at_once(size):
    return [{"tenant": f"t{number}", "jobnets": {"a": {"triggers": ONCE, "jobs": JOBS}}} for number in range(size)]


def runs_for_absent_agents(size):
    return {"jobnets": {f"a{each}": {"agent": f"n{each}", "triggers": ONCE, "jobs": JOBS} for each in range(size)}}


def daily_runs(size):
    return {"jobnets": {"a": {"triggers": {"t": {"every": "1d", "count": size}}, "jobs": JOBS}}}


def waiters_that_time_out_beside_failures(size):
    def each_minute(jobs):
        return {"overlap": "allow", "triggers": {"t": {"every": "1m", "count": size}}, "jobs": jobs}

    waits = {"in": {"wait_for": {"jobnet": "x"}, "timeout": "8h"}}
    return {"jobnets": {"x": each_minute({"main": {"run": "work", "timeout": "1s"}}), "w": each_minute(waits)}}


def calls(definitions, until="2030-01-01"):
    with cProfile.Profile() as profile:
        simulate(definitions, "2027-08-02", until, {"nodes": {"n": {"jobnets": 400}}})
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    "definitions", [tenants_due_at_once, runs_for_absent_agents, daily_runs, waiters_that_time_out_beside_failures]
)
def test_four_times_the_input_is_about_four_times_the_work(definitions):
    calls(definitions(1))  # Imports and caches would otherwise count against the smaller input.
    assert calls(definitions(400)) < 5 * calls(definitions(100))


def test_an_idle_century_costs_nothing():
    calls(daily_runs(1))
    assert calls(daily_runs(10), until="2130-01-01") < 1.1 * calls(daily_runs(10))


def test_jobs_that_each_await_their_own_file_cost_in_line_with_their_number():
    def calls_for(size):
        jobs = {f"j{each}": {"wait_for": {"file": f"/in/{each}"}} for each in range(size)}
        facts = MemoryFacts()
        facts.apply(read([{"jobnets": {"a": {"triggers": ONCE, "jobs": jobs}}}]), 0)
        now = facts.next_due()
        engine = Engine(facts, Ids(), now, [NodeChanged(spec_of("n", NodeFlags()), NodeState.UP)], [])
        (run,) = engine.step(now, Inputs()).started
        with cProfile.Profile() as profile:
            for glob, _ in list(engine.watches("n")):
                engine.step(now, Inputs(reports=[FilesSeen("n", glob, [(glob, "", now)])]))
        assert run.state == "finished"
        return sum(entry.callcount for entry in profile.getstats())

    assert calls_for(1000) < 11 * calls_for(100)
