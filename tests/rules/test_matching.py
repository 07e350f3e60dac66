"""Signals that find their run by `match`."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play
from tests.rules.test_children import script


def order(match="id", name="order", keys=""):
    paid = f"paid: {{wait_for: {{signal: paid, match: {match}}}, {keys}}}"
    jobs = f"serial: true, jobs: {{bill: {{takes: 10m}}, {paid}}}"
    return f"{name}: {{overlap: allow, params: {{id: '', shop: s}}, {jobs}}}\n"


def ends(jobnets, *steps):
    case = play(jobnets + script(*steps))
    return [case.time(run.ended_at) for run in case.runs()]


def submit(at, value=1, name="order"):
    return f"{at} submit: {name}, params: {{id: {value}}}"


def paid(at, params="id: 1", keys=""):
    return f"{at} signal: paid, params: {{{params}}}, {keys}"


def test_a_signal_ends_only_the_wait_with_its_values():
    assert ends(order(), submit("09:00"), submit("09:01", 2), paid("10:00", "id: 2")) == [None, "10:00"]


@pytest.mark.parametrize(("at", "end"), [("08:59", None), ("09:05", "09:10"), ("09:20", "09:20")])
def test_it_counts_from_when_the_run_was_made(at, end):
    assert ends(order(), submit("09:00"), paid(at)) == [end]


@pytest.mark.parametrize(("at", "first"), [("09:05", "09:10"), ("09:20", "09:20")])
def test_it_ends_one_wait_in_each_jobnet_the_oldest(at, first):
    steps = submit("09:00"), submit("09:00", name="other"), submit("09:01"), paid(at), paid("11:00")
    assert ends(order() + order(name="other"), *steps) == [first, first, "11:00"]


def test_one_that_has_ended_a_wait_is_still_there_for_another_jobnet():
    steps = submit("09:00"), submit("09:15", name="other"), submit("09:16"), paid("09:20")
    assert ends(order() + order(name="other"), *steps) == ["09:20", "09:25", None]


@pytest.mark.parametrize("hour", ["09:0", "10:0"])
def test_all_the_names_must_match(hour):
    signals = paid(f"{hour}1"), paid(f"{hour}2", "id: 1, shop: t"), paid(f"{hour}3", "id: 2, shop: s")
    assert ends(order("[id, shop]"), submit("09:00"), *signals) == [None]
    assert ends(order("[id, shop]"), submit("09:00"), *signals, paid(f"{hour}4", "id: 1, shop: s, x: y")) != [None]


@pytest.mark.parametrize(("day", "end"), [("2027-08-02", "09:10"), ("2027-08-01", None)])
def test_a_dated_signal_may_come_before_the_run_of_its_date(day, end):
    assert ends(order(), paid("08:00", keys=f"business_date: {day}"), submit("09:00")) == [end]


def test_a_wait_that_timed_out_takes_the_late_signal_in_its_rerun():
    assert ends(order(keys="timeout: 1h"), submit("09:00"), paid("11:00"), "12:00 rerun: order") == ["12:00"]


def test_a_signal_in_an_outage_counts_for_the_firing_that_was_due_before_it():
    jobnet = order().replace("overlap: allow", "trigger: {at: '09:00', params: {id: 1}}")
    assert ends(jobnet, "08:00 scheduler: down", paid("09:30"), "10:00 scheduler: up") == ["10:10"]


def test_the_signal_that_made_a_run_does_not_end_its_wait():
    jobnet = order().replace("overlap: allow", "trigger: {events: {any: {signal: paid}}}")
    assert ends(jobnet, paid("09:00")) == [None]


def test_an_empty_match_takes_any_signal_for_all():
    assert ends(order("[]"), submit("09:00"), submit("09:00", 2), paid("10:00", "id: 3")) == ["10:00", "10:00"]


def test_items_match_by_their_element():
    jobs = "jobs: {paid: {wait_for: {signal: paid, match: id}, for_each: [1, 2], item: id}}"
    case = play(f"a: {{trigger: '09:00', {jobs}}}\n" + script(paid("10:00", "id: 2")))
    assert [case.run().jobs[f"paid/{each}"].state for each in (0, 1)] == ["pending", "finished"]


def test_another_tenants_signal_ends_nothing():
    assert ends(order() + "acme/x: {}\n", submit("09:00"), paid("09:05", keys="tenant: acme")) == [None]


def test_a_job_without_the_parameter_is_an_error():
    case = play("a: {jobs: {paid: {wait_for: {signal: paid, match: id}}}}\nscript: [{at: '09:00', submit: a}]")
    assert case.run().jobs["paid"].detail == "Its signal must match id, but it has no such parameter."


@pytest.mark.parametrize(
    ("jobnets", "message"),
    [
        ("a: {params: {id: ''}, jobs: {x: {wait_for: {signal: s}}}}", "match: id"),
        ("a: {expects: {id: int}, jobs: {x: {include: b}}}\nb: {jobs: {y: {wait_for: {signal: s}}}}", "it includes"),
        ("a: {trigger: {events: {any: {signal: s, match: id}}}}", "only a wait_for job takes match"),
        ("a: {jobs: {x: {wait_for: {file: f, match: id}}}}", "only a wait for a signal takes match"),
    ],
)
def test_what_is_unclear_is_refused(jobnets, message):
    with pytest.raises(BadInput, match=message):
        play(jobnets)


def expecting(kind, name="order"):
    return order(name=name).replace("params: {id: '', shop: s}", f"expects: {{id: {kind}}}")


@pytest.mark.parametrize(("at", "end"), [("09:05", "09:10"), ("09:20", "09:20")])
@pytest.mark.parametrize(
    ("kind", "submitted", "signalled", "other"),
    [
        ("int", "'007'", "'007'", "'0070'"),
        ("int", "7", "' +7'", "seven"),
        ("number", "'10.50'", "'10.50'", "'10.05'"),
        ("bool", "true", "'Yes'", "'No'"),
        ("list", "'[1,2]'", "'[1,  2]'", "'[2, 1]'"),
        ("text", "'7'", "7", "'007'"),
    ],
)
def test_a_signal_is_read_as_the_jobnet_expects(kind, submitted, signalled, other, at, end):
    steps = submit("09:00", submitted), paid(at, f"id: {other}")
    assert ends(expecting(kind), *steps) == [None]
    assert ends(expecting(kind), *steps, paid(at, f"id: {signalled}")) == [end]


@pytest.mark.parametrize(("at", "end"), [("09:05", "09:10"), ("09:20", "09:20")])
def test_each_jobnet_reads_one_signal_in_its_own_way(at, end):
    steps = submit("09:00", 7), submit("09:00", 7, "other"), submit("09:00", "'007'", "other"), paid(at, "id: '007'")
    assert ends(expecting("int") + order(name="other"), *steps) == [end, None, end]


@pytest.mark.parametrize("value", ["[NaN]", r'["\ud800"]', "[" * 900 + "]" * 900, "1e999", "9" * 5000])
def test_text_that_only_looks_like_another_type_still_matches_itself(value):
    assert ends(order(), submit("09:00", f"'{value}'"), paid("09:05", f"id: '{value}'")) == ["09:10"]
