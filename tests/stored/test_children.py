"""Children, matched signals and limits for each value, where stored state or jobs' outputs bear on them."""

import pytest

from jobnet import BadInput, testing

BILLING = """
    all:
      triggers: {night: {at: "2027-08-02 09:00"}}
      deadline: "12:00"
      serial: true
      jobs: {list: {run: 1m}, bill: {submit: one, for_each: customers, item: customer}, total: {run: 1m}}
    one: {lock: "{customer}", expects: {customer: int}, serial: true, jobs: {charge: {run: 10m}, mail: {run: 1m}}}
"""


class Billing:
    """Its jobs' outputs, and a log of what they were given."""

    def __init__(self, rig, customers=(7, 8), failing=(), definitions=BILLING):
        self.rig, self.customers, self.failing, self.log, self.totals = rig, list(customers), set(failing), {}, []
        rig.apply(definitions)
        rig.outputs_of, rig.answer = self._outputs_of, self._answer

    def _answer(self, order):
        self.log[order.attempt] = order.job, order.params.get("customer")  # This node has no journal.
        if order.job == "mail" and order.params["customer"] in self.failing:
            order.work = {"run": "1m error"}

    def _outputs_of(self, order):
        if order.job == "total":
            self.totals.append(order.params["bill"])
        sent = {"sent": order.params.get("customer")}
        return {"list": {"customers": self.customers}, "charge": {"receipt": 1}, "mail": sent}.get(order.job, {})

    @property
    def parent(self):
        return self.rig.client.show(self.rig.client.runs("all")[0].id)

    def child(self, customer):
        return next(run for run in self.rig.client.runs("one") if run.params["customer"] == str(customer))

    def charged(self):
        return [customer for job, customer in self.log.values() if job == "charge"]


def test_the_parent_gets_the_outputs_of_each_childs_last_job_across_takeovers(rig):
    billing = Billing(rig, [7, 8, 7])
    for minute in range(30):
        rig.play(f"09:{minute:02}")
        rig.take_over()
    assert (billing.charged(), billing.totals) == ([7, 8, 7], [[{"sent": 7}, {"sent": 8}, {"sent": 7}]])


def test_a_takeover_at_each_pass_makes_each_child_once(rig):
    billing = Billing(rig, range(5))
    rig.play("08:59")
    for minute in ("09:00", "09:01", "09:11", "09:12", "09:13", "09:14"):
        rig.jump(minute)
        for _ in range(4):
            rig.one_pass()
            rig.take_over()
    rig.play("10:00")
    assert (sorted(billing.charged()), billing.parent.state) == (list(range(5)), "finished")


def test_in_a_new_list_each_element_finds_its_child(rig):
    billing = Billing(rig, [7, 8, 7], failing=[8])
    rig.play("10:00")
    billing.customers, billing.failing = [9, 8, 7, 7], set()
    rig.client.rerun(billing.parent.id, from_job="list")
    rig.play("11:00")
    assert (billing.charged(), billing.parent.state) == ([7, 8, 7, 9], "finished")
    assert billing.totals == [[{"sent": each} for each in (9, 8, 7, 7)]]


def test_a_child_with_other_parameters_is_not_taken_for_the_job(rig):
    billing = Billing(rig, definitions=BILLING.replace(", for_each: customers, item: customer", ""))
    values = iter((7, 8, 8))
    rig.outputs_of = lambda order: {"customer": next(values)} if order.job == "list" else {}
    rig.play("10:00")
    rig.client.rerun(billing.parent.id, all=True)
    rig.play("11:00")
    assert "other parameters" in billing.parent.jobs["bill"].detail
    rig.client.rerun(billing.parent.id, all=True, again=True)
    rig.play("12:00")
    assert billing.charged() == [7, 8]


@pytest.mark.parametrize("choice", ["latest", "same_version"])
def test_a_version_must_be_chosen_for_a_child_whose_jobnet_has_changed(rig, choice):
    billing = Billing(rig, failing=[8])
    rig.play("10:00")
    billing.failing = set()
    rig.apply(BILLING.replace("mail: {run: 1m}", "mail: {run: 20m}"))
    for ask in (rig.client.rerun, rig.client.rerun_plan):
        with pytest.raises(BadInput, match=r"one has changed since its child.*--latest"):
            ask(billing.parent.id)
    rig.client.rerun(billing.parent.id, **{choice: True})
    rig.play("11:00")
    assert (billing.parent.state, billing.parent.ended_at.minute > 20) == ("finished", choice == "latest")


@pytest.mark.parametrize(("command", "state"), [("waive", "passed"), ("done", "finished")])
def test_a_rerun_leaves_a_child_that_an_operator_has_settled(rig, command, state):
    billing = Billing(rig, failing=[7, 8], definitions=BILLING.replace('lock: "{customer}"', "overlap: allow"))
    rig.play("10:00")
    billing.failing = set()
    getattr(rig.client, command)(billing.child(7).id)
    rig.play("10:01")
    rig.client.rerun(billing.parent.id)
    rig.play("11:00")
    assert (billing.child(7).state, billing.child(8).state, billing.parent.state) == ("error", "finished", "finished")
    assert billing.parent.jobs["bill/0"].state == state


@pytest.mark.parametrize("way", ["submit", "date"])
@pytest.mark.parametrize("above", ["", "    top: {jobs: {all: {submit: all}}}\n"], ids=["child", "grandchild"])
def test_a_rerun_does_not_repeat_a_child_whose_work_was_done_another_way(rig, way, above):
    definitions = (
        BILLING.replace('      triggers: {night: {at: "2027-08-02 09:00"}}\n      deadline: "12:00"\n', "") + above
    )
    billing = Billing(rig, failing=[7, 8], definitions=definitions)
    top = rig.client.submit("top" if above else "all")
    rig.play("10:00")
    billing.failing, child = set(), billing.child(7)
    if way == "submit":
        rig.client.submit("one", {"customer": 7})
    else:
        rig.client.done("one", date=child.business_date, params={"customer": 7})
    rig.play("11:00")
    with pytest.raises(BadInput, match=f"would rerun its child, run {child.id} of one"):
        rig.client.rerun(top.id)
    assert child.id in rig.client.rerun_many([top.id])[0].refusal
    rig.client.done(child.id)
    rig.play("11:01")
    rig.client.rerun(top.id)
    rig.play("12:00")
    assert [rig.client.show(run.id).state for run in (child, billing.child(8), top)] == [
        "error",
        "finished",
        "finished",
    ]


def test_a_child_that_was_made_good_is_repeated_if_that_is_asked_for(rig):
    billing = Billing(rig, failing=[7])
    rig.play("10:00")
    billing.failing, child = set(), billing.child(7)
    rig.client.submit("one", {"customer": 7})
    rig.play("11:00")
    rig.apply(BILLING.replace("submit: one", "submit: single").replace("one: {", "single: {was: one, "))
    with pytest.raises(BadInput, match="of single for 2027-08-02"):
        rig.client.rerun(billing.parent.id, same_version=True)
    rig.client.rerun(billing.parent.id, only="list", same_version=True)
    rig.play("11:30")
    rig.client.rerun(billing.parent.id, again=True, same_version=True)
    rig.play("12:00")
    assert (rig.client.show(child.id).state, billing.parent.state) == ("finished", "finished")


def test_a_rename_keeps_the_children_with_their_parent(rig):
    billing = Billing(rig, failing=[8])
    rig.play("09:05")
    rig.apply("each: {was: one," + BILLING.split("one: {")[1])
    rig.take_over()
    rig.play("10:00")
    billing.failing = set()
    rig.client.rerun(billing.parent.id, same_version=True)
    rig.play("11:00")
    assert (billing.charged(), billing.parent.state, len(rig.client.runs("each"))) == ([7, 8], "finished", 2)


def test_an_edit_cannot_break_a_stored_parent(rig):
    rig.apply(BILLING)
    with pytest.raises(BadInput, match="break the stored jobnet all: there is no jobnet one to submit"):
        rig.client.delete("one")
    with pytest.raises(BadInput, match="break the stored jobnet all: one is `once`"):
        rig.apply("one: {business_dates: once, jobs: {charge: {run: 1m}}}")
    with pytest.raises(BadInput, match="wait for each other"):
        rig.apply("one: {jobs: {back: {submit: all}}}")


def test_an_edit_makes_no_circle_with_a_run_of_the_former_version(rig):
    rig.apply("a: {jobs: {x: {submit: b, delay: 1h}}}\nb: {jobs: {y: {run: 1m}}}")
    run = rig.client.submit("a")
    rig.play("08:30")
    rig.apply("a: {jobs: {x: {run: 1m}}}\nb: {jobs: {y: {submit: a}}}")
    rig.play("10:00")
    assert "cannot submit that jobnet" in rig.client.show(run.id).jobs["x"].detail


def test_children_are_pruned_only_after_their_parent(rig):
    billing = Billing(
        rig,
        [6, 7, 8],
        failing=[8],
        definitions=BILLING.replace("total: {run: 1m}", "total: {run: 1m, always: true, hold: true}"),
    )
    rig.play("2027-08-20 00:00")
    assert (rig.client.prune("1d", dry_run=True), rig.client.prune("1d")) == (0, 0)
    rig.client.release(billing.parent.id, "total")
    rig.play("2027-08-30 00:00")
    assert (rig.client.prune("1d", dry_run=True), rig.client.prune("1d")) == (3, 3)
    assert [run.state for run in rig.client.runs()] == ["finished"]


def test_why_and_the_deadline_name_the_childs_job(rig):
    billing = Billing(rig, failing=[8])
    rig.play("10:00")
    told = " ".join(rig.client.why("all", "2027-08-02").sentences)
    assert "2 child runs: 1 error, 1 finished" in told and f"one (customer=8): Run {billing.child(8).id}" in told
    [deadline] = rig.client.deadlines()
    assert deadline.detail.startswith("one/mail ended error")
    assert deadline.path == ["all/list", "one/charge", "one/mail", "all/bill"]


def test_a_forecast_has_the_children_to_come_and_those_under_way(rig):
    Billing(rig)
    rig.play("09:05")
    runs = rig.client.forecast("all")
    assert sorted((run.jobnet, run.state) for run in runs) == [("all", "finished"), *[("one", "finished")] * 2]
    assert rig.client.deadlines()[0].path[-3:] == ["one/mail", "all/bill", "all/total"]


@pytest.mark.parametrize("asked", ["child", "parent"])
def test_the_impact_of_a_failed_child_is_its_parents_deadline(rig, asked):
    billing = Billing(rig, failing=[8])
    rig.play("10:00")
    impact = rig.client.impact((billing.child(8) if asked == "child" else billing.parent).id)
    assert impact.latest_rerun_at.strftime("%H:%M") == "11:58"
    assert [each.run_id for each in impact.runs] == ([billing.parent.id] if asked == "child" else [])


def test_a_run_that_only_waits_is_read_again_when_it_is_needed(rig):
    rig.apply("a: {serial: true, jobs: {x: {run: 1m}, y: {run: 1m, delay: 1h}, z: {run: 1m, hold: true}}}")
    given = []
    rig.outputs_of = lambda order: given.append(order.params) or {order.job: 1}
    run = rig.client.submit("a")
    for at in ("08:30", "09:30"):
        rig.play(at)
        assert rig.leader.engine._state.runs[run.id].jobs is None
    rig.client.release(run.id, "z")
    rig.play("10:00")
    assert given == [{}, {"x": 1}, {"x": 1, "y": 1}]


def test_a_local_run_plays_its_children():
    one = {"expects": {"n": "int"}, "jobs": {"double": {"run": 'echo "m=$((2 * PARAM_N))" >> "$JOBNET_OUTPUT"'}}}
    one["jobs"]["paid"] = {"wait_for": {"signal": "paid", "match": "n"}}
    jobs = {"each": {"submit": "one", "for_each": [1, 2], "item": "n"}}
    run = testing.run({"jobnets": {"all": {"jobs": jobs}, "one": one}}, skip_waits=True)
    assert run.jobs["each"].outputs == {"each": '[{"m": "2"}, {"m": "4"}]'}


ORDER = """
    order:
      overlap: allow
      serial: true
      jobs: {bill: {run: 10m}, paid: {wait_for: {signal: paid, match: [id, shop]}}, ship: {run: 1m}}
"""


def orders(rig, *ids, definitions=ORDER):
    rig.apply(definitions)
    given = {rig.client.submit("order").id: each for each in ids}
    rig.outputs_of = lambda order: {"id": given[order.run], "shop": "s"} if order.job == "bill" else {}
    return lambda: [rig.client.show(run).state for run in given]


@pytest.mark.parametrize("at", ["08:05", "08:30"])
def test_a_signal_matches_outputs_as_text_once_across_takeovers(rig, at):
    states = orders(rig, 1, 2, 2)
    rig.play(at)
    rig.take_over()
    for other in range(3, 9):
        rig.client.signal("paid", {"id": other, "shop": "s"})
    rig.client.signal("paid", {"id": "2", "shop": "s"})
    rig.play("08:31")
    rig.take_over()
    rig.play("09:00")
    assert states() == ["running", "finished", "running"]


@pytest.mark.parametrize("at", ["08:05", "08:30"])
def test_a_signal_to_one_run_reaches_no_other_and_fires_no_trigger(rig, at):
    states = orders(
        rig,
        1,
        1,
        definitions=ORDER + "    other: {triggers: {t: {events: {any: [{signal: paid}]}}}, jobs: {a: {run: 1m}}}\n",
    )
    rig.play(at)
    rig.client.signal("paid", run=rig.client.runs("order")[0].id)
    rig.play("08:31")
    rig.take_over()
    rig.play("09:00")
    assert (states(), rig.client.runs("other")) == (["running", "finished"], [])


def test_a_signal_stays_used_through_a_rename_and_kept_through_pruning(rig):
    states = orders(rig, 1, 1, 2, definitions=ORDER.replace("bill: {run: 10m}", "bill: {run: 10m, hold: true}"))
    third, second, first = (run.id for run in rig.client.runs())
    rig.play("08:01")
    for each in (1, 2):
        rig.client.signal("paid", {"id": each, "shop": "s"})
    rig.client.release(first, "bill")
    rig.play("2027-08-20 00:00")
    rig.apply(ORDER.replace("order:", "sale:\n      was: order"))
    rig.client.prune("1d", audit=True)
    rig.take_over()
    for each in (second, third):
        rig.client.release(each, "bill")
    rig.play("2027-08-20 01:00")
    assert states() == ["finished", "running", "finished"]
    rig.client.cancel(second)
    rig.play("2027-08-30 00:00")
    rig.client.prune("1d", audit=True)
    assert rig.sql("SELECT * FROM jobnet_signal_keys") + rig.sql("SELECT * FROM jobnet_signal_uses") == []


def test_a_signal_that_comes_long_before_its_date_outlasts_pruning(rig):
    rig.apply("a: {params: {id: '1'}, jobs: {paid: {wait_for: {signal: paid, match: id}}}}")
    for day in ("2027-08-03", "2027-08-31"):
        rig.client.signal("paid", {"id": 1}, business_date=day)
    rig.play("09:00")
    rig.play("2027-08-20 00:00")
    rig.client.prune("1d", audit=True)
    runs = [rig.client.submit("a", business_date=day) for day in ("2027-08-31", "2027-08-03")]
    rig.play("2027-08-20 01:00")
    assert [rig.client.show(run.id).state for run in runs] == ["finished", "running"]


def test_a_stored_jobnet_that_does_not_say_which_goes_on(rig):
    rig.apply("a: {params: {id: ''}, jobs: {paid: {wait_for: {signal: paid, match: []}}}}")
    rig.sql("""UPDATE jobnet_versions SET body = replace(body, ',"match":[]', '')""")
    run = rig.client.submit("a")
    rig.play("09:00")
    rig.apply("b: {jobs: {main: {run: 1m}}}")
    rig.client.signal("paid")
    rig.play("09:01")
    assert rig.client.show(run.id).state == "finished"


USES = "a: {overlap: allow, params: {c: '', d: ''}, jobs: {main: {run: 10m, uses: crm}}}"


def starts(rig):
    return [run.jobs["main"].started_at.strftime("%H:%M") for run in reversed(rig.client.runs())]


@pytest.mark.parametrize(("limit", "second"), [(1, "08:10"), ("1/h", "09:10")])
def test_a_limit_for_each_value_holds_across_takeovers(rig, limit, second):
    rig.apply(USES, {"resources": {"crm": {"limit": limit, "per": "c"}}})
    rig.client.submit_many("a", [{"c": 1}, {"c": "1"}, {"c": 2}])
    for at in ("08:05", "08:30", "10:00"):
        rig.play(at)
        rig.take_over()
    assert starts(rig)[::2] == ["08:00", "08:00"] and second[:3] == starts(rig)[1][:3] and starts(rig)[1] != "08:00"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (1, {"limit": 1, "per": "c"}, ["08:00", "08:10", "08:05"]),
        ({"limit": 1, "per": "d"}, {"limit": 1, "per": "c"}, ["08:00", "08:10", "08:05"]),
        ({"limit": 1, "per": "d"}, 2, ["08:00", "08:05", "08:10"]),
        ({"limit": 1, "per": "d"}, {"limit": 3, "per": "d"}, ["08:00", "08:05", "08:05"]),
    ],
)
def test_an_edit_of_a_resource_reaches_the_jobs_that_run_and_wait(rig, before, after, expected):
    rig.apply(USES, {"resources": {"crm": before}})
    rig.client.submit_many("a", [{"c": 1}, {"c": 1}, {"c": 2}])
    rig.play("08:05")
    rig.apply(USES, {"resources": {"crm": after}})
    rig.play("09:00")
    assert starts(rig) == expected
