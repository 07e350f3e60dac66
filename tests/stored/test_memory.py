"""What the leader keeps, and what it reads again, while many runs wait."""

import gc
from dataclasses import fields, replace
from sys import getsizeof

import pytest

from jobnet.engine.records import JobRun
from jobnet.store import jobs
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


def test_a_new_leader_writes_many_locks_a_few_at_a_time(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.leader.LOCKS_IN_A_WRITE", 2)
    rig.apply("a: {lock: '{tag}', params: {tag: ''}, jobs: {main: {run: 1s, delay: 1h}}}")
    rig.client.submit_many("a", [{"tag": number} for number in range(5)])
    rig.play("08:30")
    sizes, write = [], rig._link.write
    monkeypatch.setattr(rig._link, "write", lambda effects: sizes.append(len(effects.locks)) or write(effects))
    rig.take_over()
    assert sizes == [2, 2, 1]
    rig.play("09:30")
    assert [run.state for run in rig.client.runs("a")] == ["finished"] * 5


def test_an_open_item_shares_its_template_and_has_all_its_fields(rig):
    rig.apply("a: {jobs: {each: {run: 1h, retries: 2, for_each: [x, y], item: tag}}}")
    run = rig.client.submit("a")
    rig.play("08:01")
    specs = rig.leader.engine._state.active[run.id].plan.jobs
    [template], item = specs["each"].fan_out.jobs, specs["each/1"]
    copy = replace(template, name="each/1", rank=item.rank, parent="each")
    assert all(getattr(item, each.name) == getattr(copy, each.name) for each in fields(copy))
    assert getsizeof(item) < getsizeof(copy) / 4


PARENT = "all: {jobs: {each: {submit: one, for_each: %s, item: tag}}}\none: {%s}"
CHILD = "lock: '{tag}', params: {tag: ''}, jobs: {main: {run: 0s}}"


def test_a_child_that_ends_while_others_are_still_to_be_made_is_not_read_again(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.step_size.STEP_SIZE", 50)
    rig.apply(PARENT % (list(range(200)), CHILD))
    rig.play("08:01")
    dates, read = rig.leader._store.facts.dates, []
    monkeypatch.setattr(dates, "run", lambda run_id, run=dates.run: read.append(run_id) or run(run_id))
    parent = rig.client.submit("all")
    rig.play("08:02")
    assert (rig.client.show(parent.id).jobs["each"].items, read) == ({"finished": 200}, [])


def test_the_ends_that_a_step_has_no_budget_for_are_taken_later(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.step_size.STEP_SIZE", 20)
    rig.apply(PARENT % (list(range(100)), CHILD.replace("0s", "0s, hold: true")))
    parent = rig.client.submit("all")
    rig.play("08:01")
    just_ended = rig.leader.engine._state.children.just_ended
    monkeypatch.setattr(just_ended, "work_off", lambda handle: None)
    rig.meter = pass_costs.Meter(rig._redis, pass_costs.most(20, 1, 0))
    rig.client.cancel(parent.id)
    rig.play("08:02")
    assert rig.sql("SELECT state, count(*) FROM jobnet_runs GROUP BY state") == [("cancelled", 101)]


def test_items_are_read_by_name_without_a_scan_of_their_run(rig):
    if not rig.database.postgresql:
        pytest.skip("SQLite plans without statistics")
    rig.take_over()
    made = "SELECT 'r', 'each/' || n, 'finished', '{}' FROM generate_series(1, 10000) n"
    rig.sql("ALTER TABLE jobnet_items SET (autovacuum_enabled = false)")
    rig.sql(f"INSERT INTO jobnet_items (run_id, name, phase, record) {made}")
    with rig.database.write() as connection:
        found = jobs.items(connection, "r", [f"each/{number}" for number in range(500)])
        read = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE relname ~ '^jobnet_items'"
        assert len(found) == 499 and connection.exec_driver_sql(read).scalar() <= 500
