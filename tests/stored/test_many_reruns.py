"""Which failed runs a rerun by filters takes, and the Overview's agreement with it."""

import pytest

from jobnet import BadInput
from jobnet.web.console.listing import Listing
from jobnet_worker.protocol.messages import Result

BILL = "{bill: {overlap: allow, params: {customer: ''}, jobs: {a: {run: 1s}}, %s}}"


def fail(rig, *customers, **options):
    rig.answer = lambda order: Result(order.attempt, "error", rig.now, rig.now, output_bytes=0)
    made = succeed(rig, *customers, **options)
    rig.answer = lambda order: None
    return made


def succeed(rig, *customers, **options):
    made = rig.client.submit_many("bill", [{"customer": each} for each in customers], **options)
    for _ in range(2 + len(customers) // 2):
        rig.jump_by(1)
        rig.play(made[0].scheduled_at.isoformat())
    return [run.id for run in made]


def left_out(rig, **filters):
    return {each.id: each.left_out for each in rig.client.rerun_many(dry_run=True, **{"jobnet": "bill"} | filters)}


def test_only_the_same_customers_later_success_makes_good(rig):
    rig.apply(BILL % "")
    succeed(rig, 2)
    one, two = fail(rig, 1, 2)
    succeed(rig, "1")
    succeed(rig, *range(10, 65))
    assert left_out(rig) == {one: "made_good", two: None}
    with rig.database.read() as connection:
        lines = Listing(rig.client.context, connection).group("error").lines
    assert [(each.id, each.settled and each.settled.sentence) for each in lines] == [
        (two, None),
        (one, "A later run with these parameters succeeded."),
    ]
    assert not rig.client.show(two).commands
    for _ in range(2):
        rig.client.rerun_many(since="1h")
    rig.play("08:10")
    assert [(rig.client.show(each).state, len(rig.client.show(each).commands)) for each in (one, two)] == [
        ("error", 0),
        ("finished", 1),
    ]


@pytest.mark.parametrize("keys", ["", "lock: '{customer}'", "lock: '{customer}', business_dates: once"])
def test_what_is_said_of_one_run_settles_no_other(rig, keys):
    rig.apply(BILL.replace("overlap: allow, ", "") % keys)
    waived, done, other = fail(rig, 1, 2, 3)
    rig.client.waive(waived)
    rig.client.done(done)
    rig.play("08:10")
    assert left_out(rig) == {waived: "waived", done: "done", other: None}


def test_what_is_said_of_a_date_settles_its_earlier_runs(rig):
    rig.apply(BILL % "")
    [waived], [done] = (fail(rig, day, business_date=f"2027-07-0{day}") for day in "12")
    rig.client.waive("bill", date="2027-07-01")
    rig.client.done("bill", date="2027-07-02")
    rig.play("08:10")
    rig.jump("08:20")
    later = [fail(rig, day, business_date=f"2027-07-0{day}")[0] for day in "12"]
    assert left_out(rig) == {waived: "waived", done: "done"} | dict.fromkeys(later)


def test_a_declined_run_is_left_out_and_a_cancelled_one_must_be_asked_for(rig):
    rig.apply("{bill: {overlap: allow, params: {n: ''}, jobs: {a: {run: 1m error, hold: true}}}}")
    declined, approved, cancelled = (rig.client.submit("bill", {"n": n}).id for n in range(3))
    rig.play("08:01")
    rig.client.release(declined, "a", "error")
    rig.client.release(approved, "a")
    rig.client.cancel(cancelled)
    rig.play("08:10")
    assert left_out(rig) == {declined: "declined", approved: None}
    assert left_out(rig, state="cancelled") == {cancelled: None}
    assert left_out(rig, until="1h") == {}
    for mistake in ({}, {"runs": [approved], "jobnet": "bill"}):
        with pytest.raises(BadInput, match="Name the runs"):
            rig.client.rerun_many(**mistake)


def test_a_child_is_left_to_its_parent_only_if_that_is_rerun(rig):
    rig.apply(BILL % "")
    top, middle, child, waived, orphan = fail(rig, *range(5))
    for run, parent in ((middle, top), (child, middle), (orphan, waived)):
        rig.sql(f"UPDATE jobnet_runs SET parent = '{parent}' WHERE id = '{run}'")
    rig.client.waive(waived)
    assert left_out(rig) == {top: None, middle: "parent", child: "parent", waived: "waived", orphan: "waived"}
    assert [each.left_out for each in rig.client.rerun_many([middle, top], dry_run=True)] == ["parent", None]
    rig.apply(BILL % "description: edited")
    assert all("has changed" in each.refusal for each in rig.client.rerun_many([middle, top]))


def test_a_child_is_made_good_only_under_its_own_lock_value(rig):
    rig.apply(BILL % "")
    parent, child, plain = fail(rig, 0, 1, 2)
    rig.sql(f"UPDATE jobnet_runs SET parent = '{parent}' WHERE id = '{child}'")
    rig.apply(BILL.replace("overlap: allow, ", "") % "lock: '{customer}'")
    succeed(rig, 1, 2)
    assert left_out(rig) == {parent: None, child: None, plain: "made_good"}
