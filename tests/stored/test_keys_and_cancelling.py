"""A key that comes again, and cancelling many runs. The clock starts on 2 August 2027 at 08:00."""

from functools import partial

import pytest

from jobnet import BadInput, Refused
from jobnet.store.bulk import chunks

NET = "net: {params: {n: '1', m: ''}, jobs: {a: {run: 10m, hold: true}}}"


def test_a_key_is_refused_with_other_parameters(rig):
    rig.apply(NET)
    run = rig.client.submit("net", key="k", comment="Once")
    assert rig.client.submit("net", {"n": 1}, key="k", comment="Once").id == run.id
    with pytest.raises(Refused, match=f"run {run.id}, which has another value for n"):
        rig.client.submit("net", {"n": 2}, key="k")
    with pytest.raises(Refused, match="business date is 2027-08-02"):
        rig.client.submit("net", key="k", business_date="2027-08-01")
    rig.jump("2027-08-03 08:00")
    assert rig.client.submit("net", key="k").id == run.id
    assert [each.action for each in rig.client.audit()] == ["submit", "apply"]


def test_a_refused_batch_stores_nothing(rig):
    rig.apply(NET)
    rig.client.submit_many("net", [{"n": 1}], key="k")
    with pytest.raises(Refused):
        rig.client.submit_many("net", [{"n": 2}, {"n": 3}], key="k")
    assert len(rig.client.runs()) == 1


def test_so_are_the_keys_of_signals_and_commands(rig):
    rig.apply(NET)
    for _ in range(2):
        rig.client.signal("go", {"n": 1}, key="k")
    with pytest.raises(Refused):
        rig.client.signal("go", {"n": 2}, key="k")
    run = rig.client.submit("net")
    rig.play("08:01")
    for _ in range(2):
        rig.client.release(run.id, "a", key="k")
    with pytest.raises(Refused, match="another release"):
        rig.client.release(run.id, "a", "error", key="k")


def test_cancel_takes_filters(rig, monkeypatch):
    monkeypatch.setattr("jobnet.client.implementations.many_runs.chunks", partial(chunks, size=2))
    rig.apply("net: {jobs: {a: {run: 5h}}}\nother: {jobs: {a: {run: 5h}}}")
    rig.client.submit("other")
    for minute in range(6):
        rig.play(f"08:0{minute}")
        rig.client.submit("net")
    with pytest.raises(BadInput, match="choose runs"):
        rig.client.cancel_many()
    assert len(rig.client.cancel_many("net", dry_run=True)) == 6
    assert rig.client.acting("birch").cancel_many(state="running") == []
    first = rig.client.cancel_many("net", since="2027-08-02 08:02", until="2027-08-02 08:03")
    assert [each.scheduled_at.minute for each in first] == [2]
    rest = rig.client.cancel_many(state="waiting", comment="Wrong month")
    assert [(each.was, each.done) for each in rest] == [("waiting", False)] * 4
    rig.play("08:10")
    assert [(run.state, run.started_at) for run in rig.client.runs("net")[:5]] == [("cancelled", None)] * 5
    assert [run.jobnet for run in rig.client.runs(state="running")] == ["net", "other"]
    assert rig.client.show(rest[0].id).commands[0].comment == "Wrong month"
