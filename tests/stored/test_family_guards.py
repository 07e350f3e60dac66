"""What `apply`, `prune`, `impact` and `signal` make of children, shared resources and matched waits."""

import pytest
import yaml

from jobnet.errors import BadInput, Refused
from jobnet.store import pruning
from tests.stored.test_children import BILLING, Billing

LEAF = "leaf: {params: {n: 0}, jobs: {main: {run: 10m}}}"
PARENT = "top: {jobs: {each: {submit: leaf, for_each: [1, 2], item: n, max_parallel: 1}}}"
ORDERED = """
    all: {overlap: allow, jobs: {bill: {submit: one, for_each: [7, 8], item: customer}}}
    one: {business_dates: in_order, lock: "{customer}", expects: {customer: int}, jobs: {mail: {run: 1m}}}
"""


def test_an_edit_of_a_child_cannot_break_its_stored_parent(rig):
    rig.apply(f"{PARENT}\n{LEAF}")
    with pytest.raises(BadInput, match="break the stored jobnet top: no child would get its element"):
        rig.apply("leaf: {jobs: {main: {run: 1m}}}")


def test_a_circle_through_a_stored_parent_is_refused(rig):
    follows = "triggers: {t: {events: {any: [{jobnet: %s}]}}}"
    rig.apply(f"top: {{{follows % 'mid'}, jobs: {{s: {{submit: leaf}}}}}}\nmid: {{jobs: {{x: {{run: 1m}}}}}}\n{LEAF}")
    with pytest.raises(BadInput, match="start each other for ever"):
        rig.apply(f"mid: {{{follows % 'leaf'}, jobs: {{x: {{run: 1m}}}}}}")


def test_apply_tells_of_a_doubt(rig):
    jobnets = yaml.safe_load("part: {jobs: {x: {wait_for: {signal: paid, match: id}}}}")
    [change] = rig.client.apply({"jobnets": jobnets})
    assert "only if another jobnet includes it" in change.notes[0]


@pytest.mark.parametrize("limit", [{"limit": 1, "per": "client"}, 1])
def test_another_per_for_jobnets_outside_the_input_needs_shared(rig, limit):
    net = "%s: {params: {customer: a, client: a}, jobs: {x: {run: 1m, uses: acct}}}"
    rig.apply(net % "p", {"resources": {"acct": {"limit": 1, "per": "customer"}}})
    rig.apply(net % "z", {"resources": {"acct": {"limit": 2, "per": "customer"}}})
    with pytest.raises(Refused, match=r"acct would change from per customer .* input: p\. .*--shared"):
        rig.apply(net % "z", {"resources": {"acct": limit}})
    rig.apply(net % "z", {"resources": {"acct": limit}}, shared=True)
    rig.apply(f"{net % 'z'}\n{net % 'p'}", {"resources": {"acct": {"limit": 1, "per": "customer"}}})


@pytest.mark.parametrize("by_prune", [False, True])
def test_deleting_what_a_live_run_has_yet_to_submit_needs_force(rig, by_prune):
    def delete(**options):
        if by_prune:
            return rig.apply("top: {jobs: {x: {run: 1m}}}", prune=True, **options)
        return rig.client.delete("leaf", **options)

    rig.apply(f"{PARENT}\n{LEAF}")
    run = rig.client.submit("top")
    rig.play("08:05")
    rig.client.delete("top")
    with pytest.raises(Refused, match=f"(?s)yet to submit it, such as {run.id} of top.*--force"):
        delete()
    delete(force=True, dry_run=True)
    rig.play("08:15")
    delete()
    rig.play("08:30")
    assert rig.client.show(run.id).state == "finished"


def test_the_impact_of_a_child_says_to_rerun_its_parent(rig):
    billing = Billing(rig, failing=[8])
    rig.play("10:00")
    assert rig.client.impact(billing.child(8).id).detail.startswith(f"Rerun run {billing.parent.id} of all by ")
    assert rig.client.impact(billing.parent.id).detail.startswith("Rerun it by ")


def test_what_waits_for_an_in_order_child_waits_on_its_parent(rig):
    billing = Billing(rig, failing=[8], definitions=ORDERED)
    failed = rig.client.submit("all", business_date="2027-07-30")
    rig.play("08:10")
    later = rig.client.submit("all", business_date="2027-07-31")
    rig.play("08:20")
    assert {each.run_id for each in rig.client.impact(failed.id).runs} == {later.id, billing.child(8).id}


@pytest.mark.parametrize("is_nested", [False, True])
def test_a_failed_parent_stays_while_its_child_awaits_a_rerun(rig, is_nested):
    billing = Billing(rig, failing=[8], definitions=ORDERED + "    top: {jobs: {s: {submit: all}}}")
    run = rig.client.submit("top" if is_nested else "all")
    rig.play("12:00")
    assert (rig.client.prune("1h", dry_run=True), rig.client.prune("1h")) == (0, 0)
    rig.client.waive(billing.child(8).id)
    rig.play("14:00")
    assert rig.client.prune("1h") and run.id not in [each.id for each in rig.client.runs()]


@pytest.mark.parametrize("rows", [1, 900])
def test_the_success_that_made_a_failed_child_good_stays_with_it(rig, monkeypatch, rows):
    monkeypatch.setattr(pruning, "ROWS_AT_ONCE", rows)
    billing = Billing(rig, failing=[8], definitions=BILLING.replace("one: {lock", "one: {keep: 1h, lock"))
    rig.play("10:00")
    billing.failing, by_hand = set(), []
    for hour, customer in enumerate((7, 8, 8, 9), 11):
        by_hand.append(rig.client.submit("one", {"customer": customer}).id)
        rig.play(f"{hour}:00")
    rig.play("20:00")
    with rig.database.read() as connection:
        going = [run.id for run in pruning.old_runs(connection, pruning.past_their_keep(connection, rig.now))]
    assert going == [by_hand[0], by_hand[2]]
    assert (rig.client.prune("1h", dry_run=True), rig.client.prune("1h")) == (6, 6)


def test_a_signal_that_no_wait_of_its_run_can_take_is_refused(rig):
    wait = "wait_for: {signal: paid, match: customer}"
    rig.apply(
        f"first: {{expects: {{customer: int}}, jobs: {{paid: {{{wait}}}}}}}\n"
        f"later: {{expects: {{customer: int}}, jobs: {{charge: {{run: 10m}}, paid: {{{wait}, after: charge}}}}}}"
    )
    first, later = (rig.client.submit(name, {"customer": 1}) for name in ("first", "later"))
    with pytest.raises(Refused, match="awaits the signal paid only with customer=1"):
        rig.client.signal("paid", {"customer": 9}, run=first.id)
    rig.client.signal("paid", {"customer": 9}, run=later.id)  # The charge may yet output that customer.
    rig.play("08:20")
    with pytest.raises(Refused, match="only with customer=1"):
        rig.client.signal("paid", {"customer": 9}, run=later.id)
    rig.client.signal("paid", {"customer": "01"}, run=first.id)
    rig.client.signal("paid", run=later.id)
    rig.play("08:30")
    assert [rig.client.show(run.id).state for run in (first, later)] == ["finished", "finished"]
