"""Values that msgspec cannot code by itself reach rows, messages and followers as they were given."""

import json

import pytest

from jobnet_worker import values
from jobnet_worker.protocol.messages import Result, decode, encode

ODD = [10**400, -(2**64), float("nan"), float("-inf"), 1e-320, -0.0, None, "\u2028null\x7f\U0001f600", {"": [[]]}]


def spelled(value):
    return json.dumps(json.loads(values.dumps(value)))


@pytest.mark.parametrize("padding", [0, values.LARGE_BYTES])
@pytest.mark.parametrize("odd", [*ODD, "\ud800"], ids=lambda each: ascii(each)[:12])
def test_a_result_keeps_them_also_as_the_released_worker_spells_it(odd, padding):
    outputs = {"list": [odd, " " * padding], "other": 1}
    released = json.dumps([1, "Result", {"attempt": "a", "state": "error", "at": 1, "outputs": outputs, "new": 1}])
    for text in (released, encode(Result("a", "error", 1, outputs=outputs))):
        found = decode(text).outputs
        assert spelled(found) == json.dumps(outputs) and isinstance(found["list"], values.Large) == bool(padding)


@pytest.mark.parametrize("copies", [1, 50])
def test_a_follower_gets_them_after_a_failover(rig, copies):
    rig.apply("flow: {jobs: {first: {run: 1s}, second: {run: 1s, after: first, offset: 5m}}}")
    got, outputs = {}, {"list": ODD * copies}
    rig.outputs_of = lambda order: got.update(order.params) or outputs
    run = rig.client.submit("flow")
    rig.play("08:01")
    rig.take_over()
    rig.play("08:06")
    assert json.dumps(got) == json.dumps(outputs)
    assert rig.client.show(run.id).jobs["first"].outputs == {"list": json.dumps(ODD * copies, ensure_ascii=False)}


def test_large_text_becomes_the_list_that_a_parameter_is_declared_as(rig):
    jobs = {"first": {"run": "1s"}, "second": {"run": "1s", "after": "first"}}
    rig.client.apply({"jobnets": {"flow": {"params": {"ids": []}, "jobs": jobs}}})
    got, ids = {}, list(range(2000))
    rig.outputs_of = lambda order: got.update(order.params) or {"ids": json.dumps(ids), "text": json.dumps(ids)}
    rig.client.submit("flow")
    rig.play("08:01")
    assert got == {"ids": ids, "text": json.dumps(ids)}


def test_a_long_order_goes_by_reference_and_arrives_whole(rig):
    rig.client.apply(
        {"jobnets": {"long": {"params": {"a": "1"}, "jobs": {"main": {"run": "1s", "stdin": "x" * 2**18}}}}}
    )
    got = []
    rig.outputs_of = lambda order: got.append((bool(order.bulk), order.work["stdin"], order.params)) or {}
    rig.client.submit("long")
    rig.play("08:01")
    assert got == [(True, "x" * 2**18, {"a": "1"})] and "rig:values" not in rig._redis._server.data
