"""No tenant gets another's forecast refused. The sizes are those of a real case, scaled down."""

from contextlib import ExitStack
from itertools import count

import pytest

from jobnet import BadInput
from jobnet.client.limits import Limits, Turns
from jobnet.errors import Busy
from jobnet.simulation import neighbours


def every_minute(jobnets):
    return "\n".join(
        f"n{n}: {{triggers: {{t: {{cron: '* * * * *'}}}}, jobs: {{a: {{run: 1s}}}}}}" for n in range(jobnets)
    )


@pytest.fixture
def rig(rig):
    rig.apply("report: {triggers: {t: {cron: '30 * * * *'}}, jobs: {a: {run: 1m}}}")
    rig.apply(every_minute(5), {"tenant": "noisy"})
    return rig


def outlook(rig, tenant="default", **options):
    what_if = {"nodes": {"a": {"jobnets": 9, "jobs": 9}}}
    return rig.client.acting(tenant).outlook(until="2h", what_if=what_if, **options)


def test_only_a_tenant_s_own_runs_count_against_its_limit(rig):
    quiet = outlook(rig, limit=100)
    assert (len(quiet.runs), quiet.cut_short, quiet.notes, quiet.peaks[0].jobnets) == (2, False, [], 6)
    assert outlook(rig, "noisy", limit=100).cut_short


def test_the_busiest_neighbour_is_left_out_and_a_quiet_one_stays(rig, monkeypatch):
    monkeypatch.setattr(neighbours, "LEAST_RUNS_OF_OTHERS", 0)
    rig.apply("small: {triggers: {t: {cron: '30 * * * *'}}, jobs: {a: {run: 1m}}}", {"tenant": "small"})
    quiet = outlook(rig, limit=100)
    assert (len(quiet.runs), quiet.cut_short, quiet.notes, quiet.peaks[0].jobnets) == (
        2,
        False,
        [neighbours.LEFT_OUT],
        2,
    )
    rig.client.acting("noisy").submit_many("n0", [{}] * 300)
    rig.client.submit("report")
    assert [run.state for run in outlook(rig, limit=100).runs] == ["finished"] * 3


def test_a_neighbour_does_not_use_up_the_time(rig, monkeypatch):
    monkeypatch.setattr(neighbours.time, "thread_time", count().__next__)
    rig.client.limits = Limits(forecast_seconds=8)
    assert outlook(rig).notes == [neighbours.LEFT_OUT]
    with pytest.raises(BadInput, match="takes more than 8 s"):
        outlook(rig, "noisy")


def test_a_tenant_s_long_forecasts_leave_a_turn_for_the_others():
    turns = Turns(usual=2, most=3, patience=0)
    with ExitStack() as running:
        for tenant, admitted in (("a", True), ("a", True), ("a", False), ("b", True), ("b", False), ("c", False)):
            with ExitStack() if admitted else pytest.raises(Busy):
                running.enter_context(turns.take(tenant))
    with turns.take("a"), turns.take("a"):
        pass
