"""The examples that the manual gives in words hold."""

from datetime import datetime

import pytest

from jobnet import next_fire_times, simulate, testing
from tests.docs.test_examples import definition


def play(trigger, takes, script=(), start="08:00", until="2027-08-02 12:00", **keys):
    """Each run's scheduled time, and when it started or else what became of it."""
    jobnets = {"a": {"triggers": {"t": trigger}, "jobs": {"main": {"run": "work"}}, **keys}}
    steps = [{"at": f"2027-08-02 {at}", **step} for at, step in script]
    runs = simulate({"jobnets": jobnets}, f"2027-08-02 {start}", until, {"jobs": {"a/main": takes}, "script": steps})
    return [
        (f"{run.scheduled_at:%H:%M}", f"{run.started_at:%H:%M}" if run.started_at else str(run.state))
        for run in runs
        if run.trigger
    ]


@pytest.mark.parametrize(("within", "outcome"), [("1h", "10:45"), ("30m", "missed")])
def test_exclude_does_not_extend_the_deadline(within, outcome):
    trigger = {"cron": "55 9 * * *", "exclude": "10:00-10:45", "start_within": within}
    assert play(trigger, {"takes": "15m"}, [("09:50", {"submit": "a"})]) == [("09:55", outcome)]


def test_coalesce():
    trigger = {"cron": "0,10,20 9 * * *", "coalesce": True, "start_within": "forever"}
    assert play(trigger, {"takes": "25m"}) == [("09:00", "09:00"), ("09:10", "skipped"), ("09:20", "09:25")]


def test_every_returns_to_its_grid():
    runs = play({"every": "10m"}, {"takes": ["25m", "1m"]}, start="09:00", until="2027-08-02 09:35")
    assert runs == [("09:00", "09:00"), ("09:10", "09:25"), ("09:30", "09:30")]


def test_all_pairs_the_oldest_first():
    signals = [("09:00", {"signal": "a"}), ("09:10", {"signal": "a"}), ("09:20", {"signal": "b"})]
    trigger = {"events": {"all": [{"signal": "a"}, {"signal": "b"}]}}
    runs = play(trigger, {"takes": "1m"}, [*signals, ("09:30", {"signal": "b"}), ("09:40", {"signal": "b"})])
    assert runs == [("09:20", "09:20"), ("09:30", "09:30")]


def test_since_success_with_a_time():
    trigger = {"since_success": "2 days", "time": "06:30"}
    jobnets = {"a": {"triggers": {"t": trigger}, "jobs": {"main": {"run": "work"}}}}
    runs = simulate({"jobnets": jobnets}, "2027-08-02 15:00", "2027-08-05")
    assert [f"{run.scheduled_at:%a %H:%M}" for run in runs] == ["Mon 15:00", "Wed 06:30"]


def sets(value):
    return f'echo file={value} >> "$JOBNET_OUTPUT"'


@pytest.mark.parametrize(
    ("count", "after", "got"),
    [
        ("true", ["clean", "count"], "clean.csv"),
        ("true", ["count", "clean"], "clean.csv"),
        (sets("counted.csv"), ["clean", "count"], "counted.csv"),
        (sets("counted.csv"), ["count", "clean"], "clean.csv"),
    ],
)
def test_an_output_at_a_join(count, after, got):
    jobs = {
        "fetch": {"run": sets("raw.csv")},
        "clean": {"run": sets("clean.csv"), "after": "fetch"},
        "count": {"run": count, "after": "fetch"},
        "load": {"run": sets("$PARAM_FILE"), "after": after},
    }
    assert testing.run({"jobnets": {"a": {"jobs": jobs}}}).jobs["load"].outputs == {"file": got}


@pytest.mark.parametrize(("ends", "state"), [("finished", "finished"), ("error", "error")])
def test_the_strongest_action_wins_at_a_join(ends, state):
    jobs = {
        "first": {"run": "work"},
        "passed": {"run": "work", "after": "first", "when": {"finished": "pass"}},
        "other": {"run": "work"},
        "join": {"run": "work", "after": ["passed", "other"]},
    }
    what_if = {"jobs": {"a/other": {"ends": ends}}, "script": [{"at": "2027-08-02", "submit": "a"}]}
    (run,) = simulate({"jobnets": {"a": {"jobs": jobs}}}, "2027-08-02", "2027-08-03", what_if)
    assert run.jobs["join"].state == state


def test_tenants_share_slots_by_weight():
    jobnets = {"a": {"overlap": "allow", "jobs": {"main": {"run": "work"}}}}
    what_if = {
        "nodes": {"n": {"jobnets": 6}},
        "tenants": {"big": {"weight": 2}},
        "script": [{"at": "2027-08-02", "submit": "a", "tenant": name} for name in ("big", "small") * 6],
    }
    definitions = [{"tenant": name, "jobnets": jobnets} for name in ("big", "small")]
    runs = simulate(definitions, "2027-08-02", "2027-08-03", what_if)
    assert sorted(run.tenant for run in runs if run.started_at == run.scheduled_at) == ["big"] * 4 + ["small"] * 2


@pytest.mark.parametrize(
    ("cron", "after", "times"),
    [
        ("30 2 * * *", "2027-03-28", ["03:00+02:00", "02:30+02:00"]),
        ("30 2 * * *", "2027-10-31", ["02:30+02:00", "02:30+01:00"]),
        ("30 * * * *", "2027-03-28", ["01:30+01:00", "03:30+02:00"]),
        ("30 * * * *", "2027-10-31", ["02:30+02:00", "02:30+01:00"]),
    ],
)
def test_clock_changes(cron, after, times):
    found = next_fire_times({"cron": cron, "timezone": "Europe/Paris"}, datetime.fromisoformat(f"{after}T00:00Z"), 2)
    assert [each.isoformat(timespec="minutes")[11:] for each in found] == times
    assert (found[0].date() == found[1].date()) == (cron == "30 * * * *")


@pytest.mark.parametrize(("code", "state"), [("12", "finished"), ("13", "held"), ("0", "passed"), ("1", "passed")])
def test_the_branch_on_an_exit_code(code, state):
    what_if = {"jobs": {"intake/check": {"ends": code}}, "script": [{"at": "2027-08-02", "submit": "intake"}]}
    (run,) = simulate(definition("flows.md", "intake:"), "2027-08-02", "2027-08-03", what_if)
    assert run.jobs["repair"].state == state


def test_a_rerun_stops_at_a_job_that_does_not_restart():
    jobs = {"build": {"run": "work"}, "mail": {"run": "work", "restart": False}, "log": {"run": "work"}}
    script = [{"at": "2027-08-02", "submit": "a"}, {"at": "2027-08-02 09:00", "rerun": "a", "from": "build"}]
    (run,) = simulate(
        {"jobnets": {"a": {"serial": True, "jobs": jobs}}}, "2027-08-02", "2027-08-03", {"script": script}
    )
    assert [run.jobs[name].attempts for name in jobs] == [2, 1, 1]
