"""A job that its task's `rate_limit` sends back waits its turn with no slot."""

from datetime import timedelta
from itertools import pairwise

from jobnet.timing.instants import MINUTE
from jobnet_worker.protocol.messages import WITHDRAWN, Result


def limit_to_one_a_minute(rig):
    """Returns the list of orders that the node sends back."""
    sent_back, last_start = [], [0]

    def answer(order):
        if (wait := last_start[0] + MINUTE - rig.now) > 0 and order.jobnet == "limited":
            sent_back.append(order)
            return Result(order.attempt, WITHDRAWN, rig.now, rig.now, output_bytes=0, retry_in=wait, spacing=MINUTE)
        last_start[0] = rig.now if order.jobnet == "limited" else last_start[0]
        return None

    rig.answer = answer
    rig.flags = {"jobnets": 1}
    rig.apply(
        f"limited: {{jobs: {{main: {{run: 1s, for_each: {[*range(30)]}}}}}}}\nother: {{jobs: {{main: {{run: 2s}}}}}}"
    )
    return sent_back


def test_each_comes_back_once_and_others_run_meanwhile(rig):
    sent_back, run = limit_to_one_a_minute(rig), rig.client.submit("limited")
    rig.play("08:02:30")
    other = rig.client.submit("other")
    assert "rate_limit gives it a turn at" in rig.client.show(run.id, items=30).jobs["main/29"].detail
    rig.play("08:02:40")
    assert rig.client.show(other.id).state == "finished"
    rig.play("09:00")
    items = [job for name, job in rig.client.show(run.id, items=30).jobs.items() if "/" in name]
    assert {(job.state, job.attempts) for job in items} == {("finished", 1)} and len(sent_back) == 29
    assert {b - a for a, b in pairwise(sorted(job.started_at for job in items))} == {timedelta(minutes=1)}


def test_the_turns_of_a_cancelled_run_are_free_and_a_takeover_loses_none(rig):
    limit_to_one_a_minute(rig)
    first = rig.client.submit("limited")
    rig.play("08:00:10")
    rig.client.cancel(first.id)
    second = rig.client.submit("limited")
    rig.play("08:10")
    rig.take_over()
    rig.play("08:30:30")
    assert [rig.client.show(run.id).state for run in (first, second)] == ["cancelled", "finished"]
