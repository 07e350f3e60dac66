"""`expects`, wherever parameters come from."""

import pytest

from jobnet import BadInput, Refused

BILL = "bill: {lock: '{customer}', expects: %s, %s jobs: {main: {run: 10m}}}"
TYPES = (
    "{customer: int, region: [east, west, 3], day: date, rate: number, dry: bool, ids: list, by: mapping, note: text}"
)
FITTING = {
    "customer": "007",
    "region": "3",
    "day": "2027-03-31",
    "rate": "1.50",
    "dry": "no",
    "ids": "[1]",
    "by": "{}",
    "note": 1,
}


def orders(rig):
    seen = []
    rig.outputs_of = lambda order: seen.append(order.params) or {}
    return seen


def test_text_becomes_its_type_and_one_value_has_one_lock(rig):
    rig.apply(BILL % (TYPES, ""))
    seen, first = orders(rig), rig.client.submit("bill", FITTING, key="k")
    assert rig.client.submit("bill", FITTING | {"customer": 7}, key="k").id == first.id
    second = rig.client.submit("bill", FITTING | {"customer": 7.0})
    rig.play("08:05")
    assert (first.params["customer"], rig.client.show(second.id).reason) == ("7", "overlap")
    typed = {
        "customer": 7,
        "region": "3",
        "day": "2027-03-31",
        "rate": 1.5,
        "dry": False,
        "ids": [1],
        "by": {},
        "note": "1",
    }
    assert repr(sorted(seen[0].items())) == repr(sorted(typed.items()))


def test_a_submission_or_a_schedule_that_does_not_fit_is_refused(rig):
    rig.apply(BILL % (TYPES, ""))
    wrong = {
        "customer": ["1.5", True, "", None, "１", "1_000"],
        "region": ["north", "East"],
        "day": ["2027-02-30", "20270331", "2027-03-31 10:00"],
        "rate": ["nan", "1e999", False, "1.123456789012345678"],
        "dry": ["maybe", 1],
        "ids": ["{}", 3],
        "by": ["[]"],
        "note": [[1]],
    }
    for name, value in ((name, value) for name, values in wrong.items() for value in values):
        with pytest.raises(BadInput, match=f"bill expects {name} to be "):
            rig.client.submit_many("bill", [FITTING, FITTING | {name: value}])
        with pytest.raises(BadInput, match=f"bill expects {name} to be "):
            rig.client.schedule("bill", "s", cron="0 9 * * *", params=FITTING | {name: value})
    for request in (lambda: rig.client.submit("bill"), lambda: rig.client.schedule("bill", "s", cron="0 9 * * *")):
        with pytest.raises(BadInput, match=r"expects the parameter customer \(a whole number\), which is not given"):
            request()
    assert rig.client.runs() == [] == rig.client.schedules("bill")


def test_a_default_makes_it_optional_and_a_programs_schedule_keeps_its_numbers(rig):
    keys = {
        "params": {"customer": "01", "day": None, "size": 5, "other": 6, "shift": 2},
        "expects": {"customer": "int", "day": "date", "shift": [1, 2]},
    }
    rig.client.apply({"jobnets": {"bill": keys | {"jobs": {"main": {"run": "1m"}}}}})
    seen = orders(rig)
    rig.client.schedule("bill", "s", cron="* * * * *", params={"size": 2.5})
    rig.play("08:00")
    assert seen == [{"customer": 1, "day": None, "size": 2.5, "other": "6", "shift": 2}]
    assert rig.client.jobnet("bill").required == []


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("params: {customer: x},", "customer to be a whole number, not 'x'"),
        ("params: {customer: ''},", "needs no default"),
        ("triggers: {t: {cron: '0 9 * * *'}},", "customer .* is not given"),
        ("triggers: {t: {cron: '0 9 * * *', params: {customer: x}}},", "not 'x'"),
        ("triggers: {t: {events: {any: [{signal: go}, {file: x}]}}},", "is not given"),
        ("params: {customer: 1}, plans: {p: {begins: 2027-01-01, params: {customer: x}}},", "not 'x'"),
        ("params: {Customer: 1},", "would both be PARAM_CUSTOMER"),
    ],
)
def test_a_default_or_a_trigger_that_does_not_fit_is_refused(rig, keys, said):
    with pytest.raises(BadInput, match=said):
        rig.apply(BILL % ("{customer: int}", keys))


def test_a_signal_that_does_not_fit_leaves_a_run_that_says_so(rig):
    rig.apply(BILL % ("{customer: int}", "triggers: {t: {events: {any: {signal: go}}}},"))
    seen = orders(rig)
    for params in ({"customer": "x"}, {}, {"customer": "02"}):
        rig.client.signal("go", params)
        rig.jump_by(1)
    rig.play("08:30")
    assert seen == [{"customer": 2}]
    assert sorted((run.state, run.jobs["main"].detail) for run in rig.client.runs()) == [
        ("error", "Its jobnet expects customer to be a whole number, not 'x'."),
        ("error", "Its jobnet expects the parameter customer (a whole number), which is not given."),
        ("finished", None),
    ]


def test_it_holds_in_a_jobnet_that_is_included_and_for_each_item(rig):
    rig.apply(
        BILL % ("{customer: int}", "") + "\nall: {jobs: {each: {include: bill, for_each: ['01', x], item: customer}}}"
    )
    seen, run = orders(rig), rig.client.submit("all")
    rig.play("08:30")
    jobs = rig.client.show(run.id).jobs
    assert seen == [{"customer": 1}] and "not 'x'" in jobs["each/1/main"].detail


@pytest.mark.parametrize("expects", ["{customer: int}", "{customer: text, day: date}"])
def test_an_edit_that_schedules_or_delayed_runs_would_not_fit_needs_force(rig, expects):
    rig.apply(BILL % ("{customer: text}", ""))
    rig.client.schedule("bill", "s", cron="0 9 * * *", params={"customer": "x"})
    rig.client.submit("bill", {"customer": "y"}, delay="2h")
    with pytest.raises(Refused, match=r"(?s)1 run-time schedule of bill would end in error.*1 delayed run.*--force"):
        rig.apply(BILL % (expects, ""))
    seen = orders(rig)
    rig.apply(BILL % (expects, ""), force=True)
    rig.play("11:00")
    assert seen == [] and [run.state for run in rig.client.runs()] == ["error", "error"]


def test_an_edit_that_gives_a_lock_a_type_moves_its_schedules_to_the_one_spelling(rig):
    rig.apply(BILL % ("{customer: text}", ""))
    rig.client.schedule("bill", "s", cron="0 9 * * *", params={"customer": "07"})
    rig.apply(BILL % ("{customer: int}", ""))
    assert rig.sql("SELECT lock FROM jobnet_triggers") == [("customer=7",)]
