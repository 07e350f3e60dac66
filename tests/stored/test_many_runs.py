"""Commands to many runs, and what the console reads that outlasts a day or a leader."""

from jobnet import store
from jobnet.cli.many_runs import print_picked
from jobnet.web.console.listing import Listing


def test_a_refused_rerun_does_not_stop_the_others(rig):
    rig.apply("{bad: {jobs: {a: {run: 1m error}}}, good: {jobs: {a: {run: 1m}}}}")
    good, bad = (rig.client.submit(name).id for name in ("good", "bad"))
    rig.play("08:05")
    rig.jump("08:10")
    answers = rig.client.rerun_many([good, bad, bad], key="k")
    assert [(each.id, bool(each.refusal)) for each in answers] == [(good, True), (bad, False)]
    assert "--" not in answers[0].refusal
    rig.play("08:15")
    assert [each.done for each in rig.client.rerun_many([bad], key="k")] == [True]
    assert rig.client.show(bad).jobs["a"].attempts == 2


def test_cancelling_held_runs_takes_those_that_go_on_beside_a_held_job(rig):
    rig.apply("{net: {jobs: {a: {run: 1h}, b: {run: 1m, hold: true}}}, other: {jobs: {a: {run: 1h}}}}")
    run, _ = (rig.client.submit(name).id for name in ("net", "other"))
    rig.play("08:05")
    assert [each.id for each in rig.client.cancel_many(state="held", dry_run=True)] == [run]


def test_a_new_leader_keeps_the_recorded_peak(rig):
    rig.apply("{net: {jobs: {a: {run: 1m}, b: {run: 1m}, c: {run: 3m}}}}")
    rig.client.submit("net")
    rig.play("08:02")
    rig.take_over()
    rig.play("08:04")
    with rig.database.read() as connection:
        assert [each.jobs for each in store.nodes.usage(connection, ["a"], 0)["a"]] == [3]


def test_old_failures_stay_on_the_overview_and_another_date_settles_nothing(rig):
    rig.apply("{lost: {jobs: {a: {run: 1m unknown}}}, bad: {jobs: {a: {run: 1m error}}}}")
    rig.apply("{daily: {business_dates: once, jobs: {a: {run: 1m error}}}}")
    for name in ("lost", "bad"):
        rig.client.submit(name)
    rig.play("2027-08-04 08:00")
    rig.client.submit("daily", business_date="2027-08-03")
    rig.play("2027-08-04 08:05")
    rig.apply("{daily: {business_dates: once, jobs: {a: {run: 1m}}}}")
    rig.client.submit("daily")
    rig.play("2027-08-04 08:10")
    with rig.database.read() as connection:
        lines = Listing(rig.client.context, connection).group("error").lines
    assert [(line.jobnet, bool(line.settled)) for line in lines] == [("daily", False), ("bad", False), ("lost", False)]


def test_the_answer_says_for_which_runs_the_scheduler_refused_the_command(rig, monkeypatch, capsys):
    rig.apply("net: {jobs: {main: {run: 10m}}}")
    _, cancelled, other = rig.client.submit_many("net", [{}, {}, {}])
    for run in (cancelled, other):
        rig.client.suspend(run.id)
    rig.play("08:01")
    rig.client.cancel(cancelled.id)
    monkeypatch.setattr(rig.client.backend, "wake", lambda _: rig.one_pass())
    answers = rig.client.continue_many("net")
    assert {each.id: bool(each.refusal) for each in answers} == {cancelled.id: True, other.id: False}
    print_picked(answers, "Continued", dry_run=False, json=False)
    printed = capsys.readouterr()
    assert "Continued 1 run." in printed.out and f"Run {cancelled.id}: " in printed.err
