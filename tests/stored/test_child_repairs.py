"""Repairing a parent neither repeats nor loses what was done for a customer."""

import pytest

from jobnet import BadInput
from jobnet.definitions.params import likeness
from tests.stored.test_children import BILLING, Billing

BY_HAND = BILLING.replace('      triggers: {night: {at: "2027-08-02 09:00"}}\n      deadline: "12:00"\n', "")


def failed(rig, definitions=BILLING, **options):
    """Customer 7's child has failed, and would now succeed."""
    billing = Billing(rig, definitions=definitions, **{"failing": [7]} | options)
    rig.play("10:00")
    billing.failing = set()
    return billing


def test_a_replacement_that_is_under_way_is_not_repeated(rig):
    billing = failed(rig)
    other = rig.client.submit("one", {"customer": "007"}, business_date="2027-08-03")
    for at in ("10:00", "10:05"):
        rig.play(at)
        with pytest.raises(BadInput, match=f"Run {other.id}, with its parameters and for 2027-08-03, is under way"):
            rig.client.rerun_plan(billing.parent.id)
    assert rig.client.rerun_plan(billing.parent.id, again=True) == ["bill", "total"]


@pytest.mark.parametrize(("way", "mailed"), [("nothing", 2), ("another", 2), ("submit", 1), ("done", 1)])
def test_a_second_try_leaves_a_child_that_somebody_has_seen_to(rig, way, mailed):
    twice = '{at: "2027-08-02 09:00"}, later: {at: "2027-08-02 11:00"}}\n      business_dates: once'
    billing = failed(rig, BILLING.replace('{at: "2027-08-02 09:00"}}', twice))
    child = billing.child(7)
    if way == "done":
        rig.client.done("one", date="2027-08-02", params={"customer": 7})
    elif way != "nothing":
        rig.client.submit("one", {"customer": 7 if way == "submit" else 9})
    rig.play("12:00")
    assert rig.client.show(child.id).jobs["mail"].attempts == mailed


@pytest.mark.parametrize(("old", "new"), [("bill: {", "bills: {"), ("submit: one", "submit: two")])
def test_a_version_that_would_not_find_the_children_is_refused(rig, old, new):
    billing = failed(rig)
    rig.apply(BILLING.replace(old, new) + "    two: {params: {customer: 0}, jobs: {charge: {run: 1m}}}\n")
    with pytest.raises(BadInput, match="would make children of its own"):
        rig.client.rerun(billing.parent.id, latest=True)
    assert rig.client.rerun_plan(billing.parent.id, latest=True, again=True)
    rig.client.rerun(billing.parent.id, same_version=True)
    rig.play("11:00")
    assert (billing.charged(), billing.parent.state) == ([7, 8], "finished")


@pytest.mark.parametrize(
    ("kind", "first", "second"),
    [("int", ["007", "8"], [7, 8.0]), ("mapping", [{"id": 1, "n": "a"}], [{"n": "a", "id": 1}])],
)
def test_an_element_that_is_written_otherwise_finds_its_child(rig, kind, first, second):
    definitions = BILLING.replace('lock: "{customer}", expects: {customer: int}', f"expects: {{customer: {kind}}}")
    billing = Billing(rig, first, definitions=definitions)
    billing.failing = []
    rig.play("10:00")
    billing.customers = second
    rig.client.rerun(billing.parent.id, all=True)
    rig.play("11:00")
    parent = billing.parent
    assert (len(billing.charged()), parent.state) == (len(first), "finished")
    assert "is not repeated" in parent.jobs["bill/0"].detail


def test_only_spellings_of_one_value_are_alike():
    assert [likeness(each) for each in ("007", 7.0, "0", "00", 70, "7.5", "07a", "")] == [
        *("7", "7", "0", "0", "70", "7.5", "07a", "")
    ]


@pytest.mark.parametrize("fan_out", ["", ", for_each: [1], item: customer"])
def test_an_always_job_clears_up_again_only_after_work_that_ran_again(rig, fan_out):
    rig.apply(f"""
        all: {{jobs: {{work: {{run: 1m}}, end: {{submit: tidy, after: work, always: true{fan_out}}}}}}}
        tidy: {{params: {{customer: 0}}, jobs: {{sweep: {{run: 1m}}}}}}
    """)
    run = rig.client.submit("all")
    rig.play("09:00")
    rig.client.rerun(run.id, from_job="end")
    rig.play("10:00")
    assert len(rig.client.runs("tidy")) == 1
    rig.client.rerun(run.id, from_job="work")
    rig.play("11:00")
    assert [each.state for each in rig.client.runs("tidy")] == ["finished"] * 2


def test_a_rerun_that_would_deadlock_with_a_later_date_names_the_way_out(rig):
    billing = Billing(rig, failing=[7], definitions=BY_HAND.replace("one: {", "one: {business_dates: in_order, "))
    first = rig.client.submit("all", business_date="2027-08-01")
    rig.play("09:00")
    billing.failing, child = set(), billing.child(7)
    second = rig.client.submit("all", business_date="2027-08-02")
    rig.play("10:00")
    with pytest.raises(BadInput, match=f"(?s)wait for run {second.id}.*such as run {child.id}"):
        rig.client.rerun(first.id)
    answers = {each.id: bool(each.refusal or each.left_out) for each in rig.client.rerun_many(state="error")}
    assert answers == {first.id: True, child.id: False}
    rig.play("10:01")
    rig.client.rerun(first.id)
    rig.play("11:00")
    assert ([rig.client.show(run.id).state for run in (first, second)], len(billing.charged())) == (["finished"] * 2, 4)


def test_a_declined_child_is_not_rerun_through_its_parent(rig):
    billing = failed(rig, BILLING.replace("charge: {run: 10m}", "charge: {run: 10m, hold: true}"), customers=[8])
    rig.client.release(billing.child(8).id, "charge", "error")
    rig.play("10:10")
    parent, child = rig.client.rerun_many(state="error")
    assert "was declined" in parent.refusal and child.left_out == "declined"


@pytest.mark.parametrize(("way", "reason"), [("waive", "waived"), ("done", "done"), ("mark", "done")])
def test_what_is_said_of_a_parent_holds_for_its_failed_child(rig, way, reason):
    billing = failed(rig)
    getattr(rig.client, way)(billing.parent.id, *(("bill/0", "finished") if way == "mark" else ()))
    rig.play("10:10")
    (child,) = rig.client.rerun_many(jobnet="one")
    assert child.left_out == reason and billing.parent.id in child.detail


def test_an_unknown_job_of_a_child_must_be_marked_first(rig):
    billing = failed(rig)
    child = billing.child(7)
    rig.sql(f"UPDATE jobnet_jobs SET phase = 'unknown' WHERE run_id = '{child.id}' AND name = 'mail'")
    with pytest.raises(BadInput, match=f"jobnet mark {child.id} mail"):
        rig.client.rerun(billing.parent.id)
