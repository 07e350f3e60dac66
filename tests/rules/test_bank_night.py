"""The example in examples/bank-night does what its README says."""

from collections import Counter
from datetime import date
from pathlib import Path

import yaml

from jobnet.simulation import play

EXAMPLE = Path(__file__).parents[2] / "examples" / "bank-night"
THURSDAY, FRIDAY = date(2027, 7, 29), date(2027, 7, 30)


def nights(leave_out=None, *steps):
    what_if = yaml.load((EXAMPLE / "what-if.yaml").read_text(), yaml.BaseLoader)
    what_if["script"] = [step for step in what_if["script"] if leave_out not in step] + list(steps)
    outlook = play(EXAMPLE / "jobs.yaml", "2027-07-29 08:00", "2027-07-31 08:00", what_if)
    assert set(Counter((run.jobnet, run.business_date) for run in outlook.runs).values()) == {1}
    return [{run.jobnet: run for run in outlook.runs if run.business_date == day} for day in (THURSDAY, FRIDAY)]


def clock(moment):
    return f"{moment:%a %H:%M}"


def test_a_failed_night_is_repaired_before_the_bank_opens():
    thursday, friday = nights()
    assert {name: run.state for name, run in thursday.items() if run.state != "finished"} == {
        "fx-rates": "warning",
        "warehouse": "skipped",
    }
    assert [job.state for job in thursday["fx-rates"].jobs.values()] == ["error", "finished", "finished"]
    assert clock(thursday["card-settlement"].scheduled_at) == "Fri 00:40"
    posting = thursday["posting"].jobs
    assert [posting[name].attempts for name in ("snapshot", "post", "release-locks")] == [1, 2, 2]
    assert clock(posting["post"].started_at) == "Fri 02:00"
    assert thursday["interest"].jobs["accrue"].started_at == thursday["posting"].ended_at
    assert clock(thursday["payments-out"].jobs["send"].started_at) == "Fri 04:30"
    assert clock(thursday["open-for-business"].ended_at) == "Fri 06:20"

    assert (len(friday), {run.state for run in friday.values()}) == (20, {"finished"})
    assert friday.keys() - thursday.keys() == {"month-end", "statements"}
    assert friday["general-ledger"].jobs["summarise"].started_at == friday["month-end"].ended_at


def test_a_night_that_nobody_repairs_keeps_the_next_from_being_posted():
    thursday, friday = nights("rerun")
    assert (thursday["posting"].state, clock(thursday["posting"].jobs["post"].ended_at)) == ("error", "Fri 01:30")
    assert (friday["posting"].state, friday["posting"].reason) == ("waiting", "previous")
    assert "payments-out" not in thursday | friday


def test_a_rerun_of_the_closed_books_sends_no_payment_twice():
    thursday, _ = nights(None, {"at": "2027-07-30 09:00", "rerun": "general-ledger", "only": "balance"})
    assert thursday["general-ledger"].jobs["balance"].attempts == 2
    assert thursday["payments-out"].jobs["send"].attempts == 1
