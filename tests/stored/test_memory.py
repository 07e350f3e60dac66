"""What the leader keeps, and what it reads again, while many runs wait."""

import gc

import pytest

from jobnet.engine.records import JobRun
from tests.harness import pass_costs

SYNC = "sync: {overlap: allow, params: {tag: '', n: ''}, serial: true, jobs: {%smain: {run: 1s, uses: crm}}}"
HOURLY = {"resources": {"crm": {"limit": "1/h", "per": "tag"}}}


def rests(rig, run):
    return run.id in rig.leader.engine._state.active.resting


@pytest.mark.parametrize("failover", [False, True])
def test_runs_rest_at_a_gate_and_pass_it_in_order_with_their_outputs(rig, failover):
    rig.apply(SYNC % "first: {run: 1s}, ", HOURLY)
    passed, runs = {}, []

    def outputs_of(order):
        if order.job == "main":
            passed[order.attempt] = order.params["kept"]
        return {"kept": order.params["n"]}

    rig.outputs_of = outputs_of
    for number in range(4):
        runs.append(rig.client.submit("sync", {"tag": "a", "n": str(number)}))
        rig.play(f"08:0{number + 1}")
    if failover:
        rig.take_over()
    rig.play("08:10")
    assert [rests(rig, run) for run in runs] == [False, True, True, True]
    rig.client.cancel(runs[1].id)
    rig.client.suspend(runs[3].id)
    rig.play("12:00")
    assert list(passed.values()) == ["0", "2"]
    rig.client.continue_(runs[3].id)
    rig.play("12:01")
    assert [rig.client.show(run.id).state for run in runs] == ["finished", "cancelled", "finished", "finished"]


def test_gates_that_open_together_wake_their_runs_in_turns(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.step_size.STEP_SIZE", step := 100)
    rig.flags = {"jobnets": 300, "jobs": "300"}
    rig.apply(SYNC % "", HOURLY)
    rig.client.submit_many("sync", [{"tag": number} for number in range(300)] * 2)
    rig.play("08:30")
    rig.meter = pass_costs.Meter(rig._redis, pass_costs.most(step, 1, 0))
    rig.play("09:30")
    assert rig.sql("SELECT state, count(*) FROM jobnet_runs GROUP BY state") == [("finished", 600)]
    assert rig.meter.worst.queries < step // 2


def test_a_rate_keeps_no_job_that_has_used_it(rig):
    rig.apply((SYNC % "").replace("main", "rated"), HOURLY)
    rig.client.submit_many("sync", [{"tag": number} for number in range(20)])
    rig.play("08:30")
    gc.collect()
    assert not [each for each in gc.get_objects() if type(each) is JobRun and each.name == "rated"]
