"""The back-test's made-up people must keep up with the example that it plays."""

from contextlib import ExitStack

from benchmarks.scale.back_test import FIRST
from benchmarks.scale.bank_nights import DAY, Bank


def test_every_run_of_the_first_night_finishes(tmp_path):
    with ExitStack() as stack:
        bank = Bank(tmp_path, FIRST, stack)
        bank.begin(FIRST)
        bank.play(DAY.end_of(FIRST))
    assert bank.night.runs["payments-out"].state == "finished"
    assert {run.state for run in bank.night.runs.values()} == {"finished"}
