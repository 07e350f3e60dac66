"""`prune`, `keep`, and the record that outlives them. The clock starts on 2 August 2027 at 08:00."""

import pytest

from jobnet import NotFound
from jobnet.service.retention import Pruner
from jobnet.store import commands, edits, pruning

HOURLY = "triggers: {t: {cron: '30 * * * *'}}, jobs: {a: {run: 1m}}"


def pruned_until(rig):
    return dict(rig.sql("SELECT name, pruned_until FROM jobnet_jobnets"))


def test_keep_prunes_by_itself_all_but_the_last_success(rig):
    rig.apply(f"short: {{keep: 2h, {HOURLY}}}\nlong: {{{HOURLY}}}")
    rig.play("12:45")
    Pruner(rig.database).prune()
    assert (rig.times("short"), len(rig.times("long"))) == (["02 11:30", "02 12:30"], 5)
    assert pruned_until(rig) == {"short": rig.instant("10:30") + 1, "long": None}
    assert rig.sql("SELECT count(*) FROM jobnet_jobs") == [(7,)]
    rig.jump("20:00")
    Pruner(rig.database).prune()
    assert rig.times("short") == ["02 12:30"]


def test_keep_may_be_a_default_and_taken_back(rig):
    rig.apply(f"net: {{{HOURLY}}}", {"defaults": {"jobnet": {"keep": "1h"}}})
    rig.play("12:45")
    with rig.database.read() as connection:
        assert [each.jobnet for each in pruning.past_their_keep(connection, rig.now)] == ["net"]
    rig.apply(f"net: {{{HOURLY}}}")
    Pruner(rig.database).prune()
    assert len(rig.times("net")) == 5


def test_the_last_success_of_a_deleted_jobnet_goes(rig):
    rig.apply(f"kept: {{keep: 1h, {HOURLY}}}\nother: {{{HOURLY}}}")
    rig.play("09:45")
    for name in ("kept", "other"):
        rig.client.delete(name)
    rig.jump("20:00")
    Pruner(rig.database).prune()
    assert (rig.times("kept"), rig.client.prune("1h", dry_run=True), rig.client.prune("1h")) == ([], 2, 2)
    assert rig.client.runs() == []


def test_a_long_history_goes_in_rounds_without_the_leader_s_lock(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.retention.RUNS_OF_A_JOBNET", 3)
    monkeypatch.setattr(pruning, "ROWS_AT_ONCE", 4)
    rig.apply(f"net: {{keep: 1m, {HOURLY}}}")
    rig.play("20:45")
    revision = rig.sql("SELECT revision FROM jobnet_cluster")
    Pruner(rig.database).prune()
    assert rig.times("net") == ["02 20:30"] and rig.sql("SELECT revision FROM jobnet_cluster") == revision


def test_a_run_that_is_about_to_be_rerun_is_spared(rig):
    rig.apply("net: {jobs: {a: {run: 1m}, b: {run: 1m error, after: a}}}")
    run = rig.client.submit("net")
    rig.play("12:00")
    rig.client.rerun(run.id)
    assert rig.client.prune("1h") == 0
    rig.play("12:30")
    assert {name: job.attempts for name, job in rig.client.show(run.id).jobs.items()} == {"a": 1, "b": 2}


def test_an_approval_outlives_its_run_until_the_audit_is_pruned(rig):
    rig.apply("pay: {jobs: {a: {run: 1m error, hold: true}}}")
    run = rig.client.submit("pay", business_date="2027-07-30")
    rig.play("08:10")
    rig.client.acting("default", "ada").release(run.id, "a", comment="Checked")
    rig.client.signal("go")
    live = rig.client.submit("pay")
    rig.play("08:20")
    rig.client.suspend(live.id)
    rig.play("12:00")
    assert rig.client.prune("1h") == 1
    with pytest.raises(NotFound):
        rig.client.show(run.id)
    (approval,) = rig.client.audit(run.id)
    assert (approval.who, approval.comment, approval.jobnet, str(approval.business_date)) == (
        "ada",
        "Checked",
        "pay",
        "2027-07-30",
    )
    assert approval in rig.client.audit("pay") and rig.client.audit("go")
    assert rig.client.prune_audit("1h", dry_run=True) == 3
    rig.client.prune("1h", audit=True)
    assert [each.action for each in rig.client.audit()] == ["prune audit", "prune", "prune", "suspend"]


def test_the_audit_has_a_period_and_pages(rig):
    for hour in range(9, 15):
        rig.jump(f"{hour}:00")
        rig.client.signal(f"at-{hour}")
    period = {"since": "2027-08-02 08:00", "until": "2027-08-02T14:00+02:00", "limit": 3}
    first = rig.client.audit(**period)
    both = first + rig.client.audit(**period, before=first[-1].id)
    assert [each.subject for each in both] == ["at-13", "at-12", "at-11", "at-10"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_it_goes_on_during_a_pass_and_passes_over_a_run_that_is_getting_a_command(rig):
    rig.apply("net: {jobs: {a: {run: 1m error}}}")
    spared, _ = rig.client.submit_many("net", [{}, {}])
    rig.play("12:00")
    with rig.database.write() as connection:
        edits.hold_leader(rig.database, connection)
        commands.add_for_runs(connection, commands.new("default", "rerun", "", rig.now, "ada", None, {}), [spared.id])
        assert rig.client.prune("1h") == 1
    assert [run.id for run in rig.client.runs()] == [spared.id]
