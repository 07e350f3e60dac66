"""Resources that hold for each value of a parameter."""

import pytest

from tests.rules.cases import play
from tests.rules.test_children import script

RESOURCES = "resources: {account: {limit: 1, per: c}, crm: {limit: 2/h, per: c}, all: 3/h}\n"


def jobnet(name, uses, keys=""):
    return f"{name}: {{overlap: allow, params: {{c: ''}}, jobs: {{main: {{uses: {uses}, takes: 10m}}}}, {keys}}}\n"


def starts(jobnets, *submitted):
    steps = (f"09:0{number} submit: {each[0]}, params: {{c: {each[1]}}}" for number, each in enumerate(submitted))
    case = play(RESOURCES + jobnets + script(*steps))
    return [case.time(run.jobs["main"].started_at) for run in case.runs()]


def test_a_limit_holds_for_each_value_across_jobnets():
    jobnets = jobnet("a", "account") + jobnet("b", "account")
    assert starts(jobnets, "ax", "bx", "ay", "ax") == ["09:00", "09:10", "09:02", "09:20"]


def test_a_rate_holds_for_each_value():
    assert starts(jobnet("a", "crm"), "ax", "ax", "ax", "ay") == ["09:00", "09:01", "10:00", "09:03"]


def test_a_job_takes_all_its_limits_at_once_and_keeps_none_while_it_waits():
    jobnets = jobnet("a", "[account, crm, all]") + jobnet("b", "account")
    assert starts(jobnets, "ax", "ax", "ax", "bx", "ay", "az") == ["09:00", "10:00", "10:10", "09:10", "09:04", "09:05"]


def test_one_values_queue_holds_no_slot():
    jobnets = jobnet("a", "account") + "nodes: {n: {jobnets: 2}}\n"
    assert starts(jobnets, "ax", "ax", "ax", "ax", "ay")[-1] == "09:04"


def test_one_values_items_hold_back_no_others():
    items = ["x"] * 700 + ["y"]
    case = play(RESOURCES + f"a: {{trigger: '09:00', jobs: {{m: {{uses: account, for_each: {items}, item: c}}}}}}")
    assert (case.jobs()["m/700"], case.jobs()["m/699"]) == ("finished 09:00-09:01", "finished 20:39-20:40")


@pytest.mark.parametrize("command", ["cancel", "suspend"])
def test_a_job_that_will_not_start_gives_up_its_turn(command):
    jobnets = jobnet("a", "account", "agent: n") + jobnet("b", "account").replace("takes", "agent: absent, takes")
    steps = "09:00 submit: b", "09:01 submit: a", f"09:30 {command}: b"
    case = play(RESOURCES + jobnets + "nodes: {n: {}}\n" + script(*steps))
    assert case.run("a").state == "finished"


def test_a_job_without_the_parameter_is_an_error():
    case = play(RESOURCES + "a: {jobs: {main: {uses: account}}}\nscript: [{at: '09:00', submit: a}]")
    assert case.run().jobs["main"].detail == "It uses account, which is per c, but has no parameter c."
