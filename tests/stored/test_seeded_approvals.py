"""Random flows around a payment, under random commands: it is never made unapproved, and can always be finished."""

import json
import os
from contextlib import suppress
from itertools import product
from random import Random

import pytest

from jobnet.errors import JobnetError
from tests.stored.desk import Desk

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
SEEDS = int(os.environ.get("APPROVAL_SEEDS", "12"))
HOLD = {"by": "treasury", "count": 2}


def flows(random):
    """A job named `paid` must have the approvals of each time that it succeeds, or follow one that has."""

    def work(**keys):
        return {"run": "1s", **keys} | random.choice([{}, {}, {}, {"delay": "5s"}, {"retries": 1, "retry_delay": "5s"}])

    inner = {"check": work(), "pay": work(after="check", hold=HOLD), "paid": work(after="pay")}
    ways = [work(hold=HOLD), work(hold=HOLD, for_each=[1, 2]), {"include": "inner"}, {"submit": "inner"}]
    ways += [{"include": "inner", "for_each": [1, 2]}, {"submit": "inner", "for_each": [1]}]
    ways += [{"include": "plain", "hold": HOLD}]
    jobs = {
        "first": random.choice([work(), work(hold=True), {"submit": "idle"}, {"wait_for": {"signal": "go"}}]),
        "second": work(after="first", **random.choice([{}, {}, {"restart": False}])),
        "gate": random.choice(ways) | {"after": "second"} | random.choice([{}, {}, {"restart": False}]),
        "next": work(after=["gate", *random.choice([[], ["first"]])], **random.choice([{}, {}, {"hold": True}])),
        "paid": work(after="next"),
        "tidy": work(after="next", always=True),
    }
    return {
        "outer": {"jobs": jobs},
        "inner": {"overlap": "allow", "params": {"item": 0}, "jobs": inner},
        "idle": {"overlap": "allow", "jobs": {"check": work()}},
        "plain": {"jobs": {"paid": work()}},
    }


def meddle(random, client, run):
    job = random.choice(list(run.jobs))
    how = random.choice([{}, {"all": True}, {"only": job}, {"only": job}, {"from_job": job}])
    random.choice(
        [
            *[lambda: client.rerun(run.id, **how, again=random.random() < 0.3)] * 4,
            *[lambda: client.mark(run.id, job, random.choice(["finished", "passed", "error", "warning"]))] * 3,
            *[lambda: client.release(run.id, job, random.choice(["activate", "pass", "bypass", "error"]))] * 4,
            lambda: client.override(run=run.id, **{random.choice(["hold", "bypass"]): job}),
            lambda: random.choice([client.cancel, client.waive, client.done])(run.id),
        ]
    )()


def approve_all(desk):
    """Two members approve whatever is held, until nothing is."""
    desk.oz.signal("go", business_date="2027-08-02")
    desk.go_on(60)
    while held := [(run.id, job) for run in desk.oz.runs(state="held") for job in desk.held(run.id)]:
        for (run, job), member in product(held, (desk.cy, desk.dee)):
            with suppress(JobnetError):
                member.release(run, job)
            desk.rig.play(desk.time_in(0))
        desk.go_on(60)


def paid(desk):
    return [job for job in desk.ran if job.endswith("paid")]


@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_lone_member_pays_nothing_and_two_can_always_finish(rig, seed):
    random = Random(seed)
    desk = Desk(rig, json.dumps(flows(random)))
    run = desk.oz.submit("outer").id
    for phase in ("before", "after"):
        so_far = paid(desk)
        for _ in range(20):
            desk.failing = {random.choice(["first", "second", "check", "nothing", "nothing"])}
            rig.play(desk.time_in(random.choice([1, 3, 20])))
            with suppress(JobnetError):
                family = [each.id for each in desk.oz.runs() if run in (each.id, each.parent)]
                meddle(random, random.choice([desk.ann, desk.oz]), desk.oz.show(random.choice(family)))
            if random.random() < 0.1:
                rig.take_over()
        desk.failing = set()
        desk.go_on()
        assert paid(desk) == so_far, f"It was paid {phase} the approval, on one member's word."
        assert phase == "after" or desk.oz.show(run).state not in ("finished", "warning")
        approve_all(desk)
        assert {each.state for each in desk.oz.runs()}.isdisjoint({"waiting", "running", "held"})
        if phase == "before":
            run = desk.oz.submit("outer").id
            approve_all(desk)
            assert desk.oz.show(run).state == "finished" and len(paid(desk)) > len(so_far)
    assert not rig.sql("SELECT * FROM jobnet_set_aside")
