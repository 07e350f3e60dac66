"""Where two rules meet, through the client, the leader and SQL. The clock starts on 2 August 2027 at 08:00."""

import json

import pytest

from jobnet import Refused
from jobnet.cli import operations, schedules
from jobnet.engine.runs import windows
from jobnet.store import pruning, rows, set_aside
from tests.harness.stored_runs import miscounted, whole_runs


def put_aside(rig, run):
    with rig.database.write() as connection:
        set_aside.add(connection, set_aside.Culprit(set_aside.Kind.RUN, run.id), RuntimeError("a defect"), rig.now)


def test_a_date_on_which_a_paused_schedule_was_due_blocks_its_next(rig):
    rig.apply("net: {business_dates: in_order, lock: '{c}', params: {c: x}, jobs: {a: {run: 1m}}}")
    for name in ("paused", "other"):
        rig.client.schedule("net", name, cron="0 9 * * *", params={"c": name})
    rig.play("10:00")
    rig.client.pause("net", trigger="paused")
    rig.play("2027-08-03 10:00")
    rig.client.resume("net", trigger="paused")
    rig.play("2027-08-04 10:00")
    assert [(run.trigger, run.reason) for run in rig.client.runs("net") if run.ended_at is None] == [
        ("paused", "previous")
    ]
    rig.client.backfill("net", "2027-08-03 00:00", "2027-08-04 00:00", trigger="paused")
    rig.take_over()
    rig.play("2027-08-04 11:00")
    assert [run.state for run in rig.client.runs("net")] == ["finished"] * 6


def test_a_backfill_gives_way_at_a_rate(rig):
    old = "old: {triggers: {t: {cron: '0 7 * * *'}}, jobs: {a: {run: 1m, uses: crm, for_each: [1, 2, 3]}}}"
    rig.apply(f"{old}\nnew: {{jobs: {{a: {{run: 1m, uses: crm}}}}}}", {"resources": {"crm": "1/h"}})
    rig.client.backfill("old", "2027-08-02 00:00", "2027-08-02 08:00")
    rig.play("08:30")
    run = rig.client.submit("new")
    rig.play("12:00")
    assert f"{rig.client.show(run.id).jobs['a'].started_at:%H:%M}" == "09:00"
    assert f"{rig.client.runs('old')[0].ended_at:%H:%M}" == "11:01"


def test_a_run_that_is_set_aside_frees_its_date(rig):
    rig.apply("net: {business_dates: once, jobs: {a: {run: 1m, hold: true}}}")
    run = rig.client.submit("net")
    rig.play("08:10")
    put_aside(rig, run)
    rig.take_over()
    rig.client.submit("net")
    rig.play("08:20")
    assert [each.state for each in rig.client.runs("net")] == ["held", "error"]


@pytest.mark.parametrize("work", ["run: 10m, uses: crm", "include: part"])
def test_a_plain_rerun_goes_on_with_the_items_of_a_run_that_was_set_aside(rig, work):
    part = "part: {jobs: {inner: {run: 10m, uses: crm, for_each: [1]}}}"
    net = f"net: {{jobs: {{load: {{{work}, for_each: [a, b, c, d], max_parallel: 2}}}}}}"
    rig.apply(f"{part}\n{net}", {"resources": {"crm": "1/h"}})
    run = rig.client.submit("net")
    rig.play("08:30")
    put_aside(rig, run)
    rig.take_over()
    assert rig.client.show(run.id).jobs["load"].items == {"cancelled": 3, "finished": 1}
    rig.client.rerun(run.id)
    rig.play("12:00")
    with rig.database.read() as connection:
        (stored,) = whole_runs(connection, rows.RUNS)
    assert (stored.state, miscounted(stored)) == ("finished", [])
    assert sum(bool(each.node) for job in stored.jobs.values() for each in job.attempts) == 4


def test_items_that_were_on_a_node_when_their_run_was_set_aside_must_be_settled(rig):
    rig.apply("net: {jobs: {load: {run: 1h, for_each: [a, b], max_parallel: 1}}}")
    run = rig.client.submit("net")
    rig.play("08:30")
    put_aside(rig, run)
    put_aside(rig, run)
    rig.take_over()
    with pytest.raises(Refused, match="1 are unknown"):
        rig.client.rerun(run.id)
    rig.client.mark(run.id, "load/0", "finished")
    rig.play("08:31")
    rig.client.rerun(run.id)
    rig.play("12:00")
    assert rig.client.show(run.id).jobs["load"].items == {"finished": 2}


def test_a_wide_run_is_pruned_in_short_transactions_and_the_next_prune_ends_what_one_left(rig, monkeypatch):
    monkeypatch.setattr(pruning, "ROWS_AT_ONCE", 4)
    rig.apply(f"net: {{jobs: {{load: {{run: 1m error, for_each: {list(range(9))}}}}}}}")
    rig.client.submit("net")
    rig.play("12:00")
    left = []

    def note_and_fail_once(*_):
        left.append(rig.sql("SELECT count(*) FROM jobnet_items")[0][0])
        if len(left) == 2:
            raise RuntimeError("the process ends")

    monkeypatch.setattr(pruning, "_give_way", note_and_fail_once)
    with pytest.raises(RuntimeError):
        rig.client.prune("1h")
    assert rig.client.runs() == []
    rig.client.prune("1h")
    assert (left[:4], rig.sql("SELECT * FROM jobnet_pruned")) == ([10, 6, 2, 0], [])


def test_since_success_counts_for_each_lock_value_apart(rig):
    rig.apply("net: {lock: '{c}', params: {c: x}, jobs: {a: {run: 90m}}}")
    for name in "ab":
        rig.client.schedule("net", name, since_success="6h", exclude=[], params={"c": name})
    rig.play("12:00")
    rig.client.submit("net", params={"c": "b"})
    rig.play("12:30")
    assert [(each.name, each.next_at.hour) for each in rig.client.schedules("net")] == [("a", 14), ("b", 18)]
    forecast = [(run.trigger, run.scheduled_at.hour) for run in rig.client.forecast(until="2027-08-02 21:00")]
    rig.take_over()
    rig.play("20:59")
    made = [(run.trigger, run.scheduled_at.hour) for run in reversed(rig.client.runs("net"))]
    assert made == [("a", 8), ("b", 8), *forecast] and forecast == [(None, 12), ("a", 14), ("b", 18), ("a", 20)]
    assert "not due until 2027-08-02 18:00" in " ".join(
        rig.client.why("net", "2027-08-02 16:00", trigger="b").sentences
    )


def test_firings_that_await_a_window_are_not_looked_at_for_a_change_elsewhere(rig, monkeypatch):
    rig.apply("net: {overlap: allow, triggers: {t: {cron: '0 * * * *'}}, jobs: {a: {run: 1m}}}")
    rig.client.pause("net", catch_up=True)
    rig.play("11:30")
    looked_at, holding = [], windows.holding
    monkeypatch.setattr(windows, "holding", lambda *arguments: looked_at.append(1) or holding(*arguments))
    rig.apply("other: {jobs: {a: {run: 1m}}}")
    rig.play("11:40")
    assert not looked_at
    rig.client.resume("net")
    rig.play("11:50")
    assert [run.state for run in rig.client.runs("net")] == ["finished"] * 4


def test_waive_and_schedule_delete_answer_in_json(rig, monkeypatch, capsys):
    rig.apply("net: {business_dates: in_order, jobs: {a: {run: 1m}}}")
    rig.client.schedule("net", "daily", cron="0 9 * * *")
    for module in (operations, schedules):
        monkeypatch.setattr(module, "connect", lambda *_: rig.client)
    operations.waive("net", date="2027-08-02", json=True)
    assert json.loads(capsys.readouterr().out) == {"done": False}
    schedules.delete("net", "daily", json=True)
    assert json.loads(capsys.readouterr().out) == {"jobnet": "net", "name": "daily"}
