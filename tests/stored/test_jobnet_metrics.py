"""Each jobnet's last success, duration and outcomes."""

import pytest

from jobnet import BadInput
from jobnet.service import metrics
from jobnet.settings import load_settings
from jobnet.timing.instants import SECOND
from tests.deploy.watching import samples_in

JOB = "jobs: {main: {run: 1s}}"


def series(rig, name, patterns="*"):
    text = metrics.render(rig.database, patterns).decode()
    return {
        "/".join(each.labels[label] for label in ("tenant", "jobnet", "state") if label in each.labels): each.value
        for each in samples_in(text)
        if each.name == f"jobnet_{name}"
    }


def counted(rig):
    return {labels: count for labels, count in series(rig, "outcomes_total").items() if count}


def test_they_follow_the_runs_across_leaders_and_outlast_the_history(rig):
    rig.apply(f"""
        hourly: {{triggers: {{t: {{cron: '30 * * * *'}}}}, jobs: {{main: {{run: 10m}}}}}}
        broken: {{overlap: allow, jobs: {{main: {{run: 1m error}}}}}}
        idle: {{{JOB}}}
    """)
    runs = rig.client.submit_many("broken", [{}] * 3)
    rig.play("09:00")
    rig.take_over()
    rig.apply("hourly: {triggers: {t: {cron: '30 * * * *'}}, jobs: {main: {run: 5m warning}}}")
    rig.play("10:00")
    rig.client.mark(runs[0].id, "main", "finished")
    rig.play("11:40")
    assert rig.client.prune("1s")

    assert series(rig, "last_success_timestamp_seconds") == {
        "default/hourly": rig.instant("11:35") / SECOND,
        "default/broken": rig.instant("08:01") / SECOND,
        "default/idle": 0,
    }
    assert series(rig, "last_duration_seconds") == {"default/hourly": 300, "default/broken": 60}
    assert counted(rig) == {
        "default/hourly/finished": 1,
        "default/hourly/warning": 3,
        "default/broken/error": 3,
        "default/broken/finished": 1,
    }
    assert len(series(rig, "outcomes_total")) == 3 * 6

    rig.client.delete("hourly")
    assert set(series(rig, "last_duration_seconds")) == {"default/broken"}
    assert rig.sql("SELECT count(*) FROM jobnet_outcomes WHERE jobnet = 'hourly'") == [(0,)]


def test_their_number_is_bounded_and_no_tenant_crowds_out_another(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.jobnet_metrics.JOBNETS_SHOWN", 5)
    rig.apply("\n".join(f"n{number:02}: {{{JOB}}}" for number in range(30)))
    rig.apply(f"a_b: {{{JOB}}}\naxb: {{{JOB}}}", {"tenant": "small"})

    def shown(patterns):
        return list(series(rig, "last_success_timestamp_seconds", patterns)), series(rig, "jobnets_left_out", patterns)

    assert shown("*") == (["default/n00", "default/n01", "default/n02", "small/a_b", "small/axb"], {"": 27})
    assert shown("default/n*9, */a_b") == (["default/n09", "default/n19", "default/n29", "small/a_b"], {"": 0})
    assert shown("nobody/*") == ([], {"": 0})
    with pytest.raises(BadInput, match="JOBNET_METRICS_JOBNETS is wrong: it must look like TENANT/JOBNET"):
        load_settings(metrics_jobnets="backup")


def test_a_jobnets_first_ending_is_stored_with_its_run_and_the_next_at_the_routine_look(rig):
    rig.apply("a: {overlap: allow, jobs: {main: {wait_for: {signal: never}}}}")
    runs = rig.client.submit_many("a", [{}, {}])
    rig.play("08:01")
    for run in runs:
        rig.client.cancel(run.id)
        rig.leader.run_pass([], {"commands"})
        assert (rig.client.show(run.id).state, counted(rig)) == ("cancelled", {"default/a/cancelled": 1})
    rig.play("08:02")
    assert counted(rig) == {"default/a/cancelled": 2}
