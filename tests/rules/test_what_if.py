"""The what-if file, and `simulate` as a command."""

import json

import pytest

from jobnet import simulate
from jobnet.errors import BadInput
from tests.harness.cluster import Cluster
from tests.rules.cases import play

ONE = {"jobnets": {"a": {"triggers": {"t": {"cron": "0 9 * * *"}}, "jobs": {"main": {"run": "touch executed"}}}}}


def test_by_default_a_job_finishes_in_a_minute_on_node_local():
    case = play("a: {trigger: '09:00'}")
    assert (case.told(), case.run().node) == (["09:00 finished 09:00-09:01"], "local")


def test_the_first_key_that_matches_applies_and_each_job_counts_its_own_attempts():
    case = play("""
        x/a: {trigger: ["09:00", "10:00", "11:00"]}
        y/a: {trigger: "09:00", jobs: {main: {}, other: {}}}
        jobs: {y/a/m*: {takes: 2m}, "a/*": {takes: [3m, 4m]}, x/a/main: {takes: 5m}, b/main: {takes: 6m}}""")
    assert [case.time(run.ended_at) for run in case.runs("x/a")] == ["09:03", "10:04", "11:04"]
    assert case.jobs("y/a") == {"main": "finished 09:00-09:02", "other": "finished 09:00-09:03"}
    assert case.notes == ["The what-if's b/main matches no job."]


def test_a_step_is_for_the_first_documents_tenant_unless_it_names_one():
    case = play("x/a: {}\ny/a: {}\nscript: [{at: '10:00', submit: a, tenant: y}, {at: '09:00', submit: a}]")
    assert (case.due("x/a"), case.due("y/a")) == (["09:00"], ["10:00"])


def test_peaks_count_runs_and_jobs():
    (peak,) = play("a: {trigger: '09:00', jobs: {x: {}, y: {}, z: {}}}\nnodes: {n: {jobnets: 4, jobs: 2}}").peaks
    assert (peak.jobnets, peak.jobnet_cap, peak.jobs, peak.job_cap) == (1, 4, 2, 2)


def step(**keys):
    return {"script": [{"at": "2027-08-02 10:00", **keys}]}


@pytest.mark.parametrize(
    ("what_if", "says"),
    [
        ({"node": {}}, "did you mean nodes"),
        ({"nodes": {"n": {"jobs": "08:00-18:00=2"}}}, "gap"),
        ({"jobs": {"a/main": {"takes": 5}}}, "not a duration"),
        ({"tenants": {"defualt": {"max_runs": 1}}}, "did you mean default"),
        (step(), "exactly one"),
        (step(submit="b"), "no jobnet b"),
        (step(submit="a/main"), "a/main"),
        (step(submit="a", params={"x": "1"}), "no parameter x"),
        (step(submit="a", action="pass"), "action"),
        (step(submit="a", at="2027-08-01 10:00"), "before the period"),
        (step(signal="go", tenant="defualt"), "did you mean default"),
        (step(release="a"), "JOBNET/JOB"),
        (step(release="a/mian"), "did you mean main"),
        (step(rerun="a", only="main", all=True), "only"),
        (step(join="n"), "no node n"),
    ],
)
def test_a_mistake_is_refused(what_if, says):
    with pytest.raises(BadInput, match=says):
        simulate(ONE, "2027-08-02", "2027-08-03", what_if)


def test_the_command_prints_a_summary_or_json_and_executes_nothing(tmp_path):
    (tmp_path / "jobs.json").write_text(json.dumps(ONE))
    (tmp_path / "slow.yaml").write_text("jobs: {a/main: {takes: [50h, 1h]}}")
    command = "simulate", "jobs.json", "--from", "2027-08-02", "--until", "2027-08-05", "--what-if", "slow.yaml"
    with Cluster(tmp_path) as cluster:
        text, runs = cluster.cli(*command).stdout, cluster.json(*command)
    assert [run["state"] for run in runs] == ["finished", "missed", "finished"]
    assert "2 finished, 1 missed" in text and "starts 2h late (overlap)" in text and runs[0]["id"] in text
    assert not (tmp_path / "executed").exists()
