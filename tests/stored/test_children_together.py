"""Children, where two commands or a command and an edit meet."""

import pytest

CHILD = "one: {lock: '{item}', params: {item: ''}, serial: true, jobs: {first: {run: 10m}, second: {run: 10m}}}"


def start(rig, jobs, others=CHILD):
    rig.apply(f"all: {{jobs: {jobs}}}\n{others}")
    return rig.client.submit("all").id


def states(rig, jobnet):
    return [run.state for run in reversed(rig.client.runs(jobnet))]


@pytest.mark.parametrize("keys", ["for_each: [a]", "delay: 7m"])
def test_a_cancel_ends_the_suspension_of_what_it_spares(rig, keys):
    parent = start(rig, f"{{tidy: {{submit: one, always: true, after: work, {keys}}}, work: {{run: 1m}}}}")
    rig.play("08:05")
    rig.client.suspend(parent)
    rig.play("09:00")
    rig.client.cancel(parent)
    rig.play("10:00")
    assert (states(rig, "all"), states(rig, "one")) == (["cancelled"], ["finished"])


@pytest.mark.parametrize("suspended_first", [False, True])
def test_a_child_goes_on_only_with_its_suspended_parent(rig, suspended_first):
    parent = start(rig, "{bill: {submit: one}}")
    rig.play("08:05")
    child = rig.client.runs("one")[0].id
    for run in [child] * suspended_first + [parent]:
        rig.client.suspend(run)
        rig.play("08:05")
    rig.client.continue_(child)
    rig.play("09:00")
    shown = rig.client.show(child)
    assert shown.suspended and shown.jobs["second"].state == "queued"
    assert suspended_first or f"Continue its parent, run {parent}" in shown.commands[-1].error
    rig.client.continue_(parent)
    rig.play("10:00")
    assert states(rig, "all") == ["finished"]


def test_a_job_that_no_longer_submits_forgets_its_child(rig):
    parent = start(rig, "{bill: {submit: one}}", "one: {jobs: {first: {run: 1m error}}}")
    rig.play("08:05")
    rig.apply("all: {jobs: {bill: {include: part}}}\npart: {jobs: {a: {run: 1m}, b: {run: 1m, hold: true}}}")
    rig.client.rerun(parent, latest=True)
    rig.play("08:10")
    assert rig.client.show(parent).jobs["bill"].child is None
    rig.client.rerun(parent, all=True)
    rig.play("08:20")
    assert states(rig, "all") == ["held"]


def test_a_job_that_goes_by_a_date_done_elsewhere_names_no_failed_child(rig):
    parent = start(rig, "{bill: {submit: one}}", "one: {business_dates: once, jobs: {first: {run: 1m error}}}")
    rig.play("08:05")
    rig.client.done("one", date="2027-08-02")
    rig.client.rerun(parent)
    rig.play("08:10")
    job = rig.client.show(parent).jobs["bill"]
    assert (job.state, job.child) == ("finished", None)


def test_the_always_job_of_a_cancelled_child_waits_with_its_suspended_parent(rig):
    child = "one: {jobs: {first: {run: 1m, hold: true}, tidy: {run: 1m, after: first, always: true}}}"
    parent = start(rig, "{bill: {submit: one}}", child)
    rig.play("08:05")
    rig.client.suspend(parent)
    rig.play("08:10")
    rig.client.cancel(rig.client.runs("one")[0].id)
    rig.play("09:00")
    assert states(rig, "one") == ["held"]
    rig.client.continue_(parent)
    rig.play("10:00")
    assert (states(rig, "one"), rig.client.runs("one")[0].jobs["tidy"].state) == (["cancelled"], "finished")
