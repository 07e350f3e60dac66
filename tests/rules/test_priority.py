"""The order of queued jobs and of children, and a job's `delay`."""

import pytest

from tests.rules.cases import play
from tests.rules.test_children import script

WIDE = f"for_each: {list(range(150))}"
ONE_JOB_SLOT = "nodes: {n: {jobnets: 5, jobs: 1}}"


@pytest.mark.parametrize(("priority", "start"), [(100, "09:11"), (0, "09:12"), (-1, "11:30")])
def test_a_job_beside_a_fan_out_goes_by_priority_and_else_waits_for_one_item(priority, start):
    other = f"b: {{trigger: '09:10:30', priority: {priority}}}"
    case = play(f"a: {{trigger: '09:00', jobs: {{m: {{{WIDE}}}}}}}\n{other}\n{ONE_JOB_SLOT}")
    assert case.jobs("b")["main"].startswith(f"finished {start}")


@pytest.mark.parametrize(("priority", "start"), [(100, "10:00"), (0, "11:00")])
def test_so_it_does_at_a_rate(priority, start):
    other = f"b: {{trigger: '09:10', priority: {priority}, jobs: {{main: {{uses: crm}}}}}}"
    case = play(f"resources: {{crm: 1/h}}\na: {{trigger: '09:00', jobs: {{m: {{{WIDE}, uses: crm}}}}}}\n{other}")
    assert case.jobs("b")["main"].startswith(f"finished {start}")


def test_two_fan_outs_take_turns():
    jobs = "jobs: {m: {for_each: [1, 2, 3]}}"
    case = play(f"a: {{trigger: '09:00', {jobs}}}\nb: {{trigger: '09:00:30', {jobs}}}\n{ONE_JOB_SLOT}")
    assert [case.jobs("b")[f"m/{each}"][9:14] for each in range(3)] == ["09:02", "09:04", "09:05"]


@pytest.mark.parametrize("keys", ["lock: '{item}'", "overlap: allow"])
def test_a_run_waits_for_one_child_of_a_fan_out(keys):
    case = play(f"""
        a: {{trigger: '09:00', jobs: {{m: {{submit: one, {WIDE}}}}}}}
        one: {{params: {{item: ''}}, {keys}}}
        b: {{trigger: '09:10:30'}}
        nodes: {{n: {{jobnets: 1}}}}""")
    assert case.starts("b") == ["09:12"]


@pytest.mark.parametrize(
    ("job", "own", "priority"), [("priority: 1", 2, 1), ("priority: 0", 2, 0), ("", 2, 2), ("", 0, 3)]
)
def test_a_child_has_its_jobs_priority_or_its_own_or_its_parents(job, own, priority):
    case = play(f"a: {{trigger: '09:00', priority: 3, jobs: {{m: {{submit: b, {job}}}}}}}\nb: {{priority: {own}}}")
    assert case.run("b").priority == priority


def test_a_runs_own_priority_orders_it_within_its_jobnet():
    steps = script("09:00 submit: b", "09:01 submit: b", "09:02 submit: a")
    case = play(f"a: {{jobs: {{m: {{submit: b, priority: 1}}}}}}\nb: {{takes: 10m}}\n{steps}")
    assert case.starts("b") == ["09:00", "09:20", "09:10"]


def test_runs_that_gave_back_their_slot_return_by_priority():
    waits = "serial: true, jobs: {go: {wait_for: {signal: go}}, main: {}}"
    jobnets = f"a: {{trigger: '09:00', {waits}}}\nb: {{trigger: '09:01', priority: 1, {waits}}}"
    case = play(f"{jobnets}\nnodes: {{n: {{jobnets: 1}}}}\n{script('10:00 signal: go')}")
    assert [case.jobs(each)["main"][9:14] for each in "ab"] == ["10:01", "10:00"]


@pytest.mark.parametrize(("keys", "start"), [("", "10:10"), ("offset: 30m", "10:10"), ("offset: 2h", "11:00")])
def test_a_delay_counts_from_the_activation_and_takes_no_slot(keys, start):
    case = play(f"""
        a: {{trigger: '09:00', serial: true, jobs: {{x: {{takes: 10m}}, y: {{delay: 1h, {keys}}}}}}}
        b: {{trigger: '09:20'}}
        nodes: {{n: {{jobnets: 1}}}}""")
    assert (case.jobs("a")["y"][9:14], case.starts("b")) == (start, ["09:20"])


@pytest.mark.parametrize(("how", "start"), [("", "12:00"), (", from: x", "13:01")])
def test_a_rerun_waits_out_a_delay_only_after_the_jobs_before_it(how, start):
    jobs = "jobs: {x: {}, y: {after: x, delay: 1h, ends: [error, finished]}}"
    case = play(f"a: {{trigger: '09:00', {jobs}}}\n{script(f'12:00 rerun: a{how}')}")
    assert case.jobs("a")["y"][9:14] == start
