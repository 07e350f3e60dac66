import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from jobnet.engine.messages import Poisoned
from tests.chaos.mutations import MUTATIONS
from tests.seeded.judge import EXCUSED
from tests.seeded.world import stage
from tests.year.mutations import MUTATIONS as RULES

KINDS_OF_FAULT = 22


def test_the_invariants_hold():
    faults, attempts, ahead, counts = Counter(), 0, Counter(), Counter()
    with stage() as played:
        for seed in range(100):
            try:
                world = played.play(seed)
            except AssertionError as error:
                raise AssertionError(f"Replay it with `python -m tests.seeded {seed}`: {error}") from error
            faults += world.faults
            counts += world.judge.counts
            attempts += len(world.judge.attempts)
            ahead.update(each in world.judge.attempts for each in world.judge.sent_ahead)
    assert len(faults) == KINDS_OF_FAULT and attempts > 500
    assert ahead[True] > 20 and ahead[False] > 5, "Few orders were sent ahead and started, or recalled."
    assert counts["tasks put off"] > 0
    assert min(counts[each] for each in ("children", "children cancelled", "signals matched")) > 20
    assert counts["recoveries"] > 5 + counts[EXCUSED], "Few losses were noticed."


@pytest.mark.parametrize("seed", [2982, 4422, 7700, 8483, 9178, 9258])
def test_a_backlog_of_reports_neither_repeats_a_withdrawn_job_nor_starves_results(seed):
    with stage() as played:
        world = played.play(seed)
        assert world.step_size == 4 and not world.runs(live=True)


def test_a_seed_replays_exactly_in_another_process():
    def replay(hash_seed):
        command, env = [sys.executable, "-m", "tests.seeded", "15"], os.environ | {"PYTHONHASHSEED": hash_seed}
        lines = subprocess.check_output(command, env=env, cwd=Path(__file__).parents[2], text=True).splitlines()
        return [line.partition(", jobs=")[0] for line in lines]

    first = replay("1")
    assert first == replay("2")
    assert any("'fault'" in line for line in first) and any("'start'" in line for line in first)
    assert any("'recovered'" in line for line in first)


@pytest.mark.parametrize("safeguard", MUTATIONS)
def test_taking_out_a_safeguard_is_caught(monkeypatch, safeguard):
    MUTATIONS[safeguard](monkeypatch.setattr)
    with stage() as played, pytest.raises((AssertionError, Poisoned)):
        first = {"recall-check": 543}.get(safeguard, 0)  # Few seeds need that one.
        for seed in range(first, first + 400):
            played.play(seed)


@pytest.mark.parametrize(
    ("rule", "seed", "complaint"),
    [
        ("former-children", 16, "two children"),
        ("cancelled-children", 4, "outlives a cancel"),
        ("shared-values", 23, "a customer's"),
        ("used-signals", 0, "two waits"),
        ("early-signals", 0, "a signal is lost"),
    ],
)
def test_taking_out_a_rule_for_customers_is_caught(monkeypatch, rule, seed, complaint):
    RULES[rule](monkeypatch.setattr)
    with stage() as played, pytest.raises(AssertionError, match=complaint):
        for each in range(seed, seed + 100):
            played.play(each)
