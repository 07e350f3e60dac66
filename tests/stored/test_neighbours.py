"""No tenant's input, and no broken record, stops the others."""

from contextlib import suppress

import pytest

from jobnet.engine.inputs import event_triggers
from jobnet.engine.jobs import flow
from jobnet.engine.messages import Ended, Poisoned
from jobnet.engine.runs import lifecycle
from jobnet.service import leader, orders, step_size
from jobnet.store.leader_store import LeaderStore, Unwritable
from jobnet_worker.protocol.messages import Listing

SIZE = 20
QUICK = {"jobs": {"main": {"run": "0s"}}}


@pytest.fixture
def passes(rig, monkeypatch):
    """With a small budget. For each pass: the rows that it stored, and the tenants whose runs it started."""
    monkeypatch.setattr(step_size, "STEP_SIZE", SIZE)
    seen, write = [], LeaderStore.write

    def noting(self, changes, *others, **options):
        seen.append((len(changes.runs) + len(changes.jobs), {run.tenant for run in changes.started}))
        write(self, changes, *others, **options)

    monkeypatch.setattr(LeaderStore, "write", noting)
    rig.client.acting("quiet").apply({"jobnets": {"ping": QUICK}})
    return seen


def few_passes(rig, count):
    """Time moves on, so that nobody holds off for the noisy tenant."""
    for _ in range(count):
        rig.jump_by(0.06)
        rig.one_pass()


def quiet_tenant_gets_on(rig):
    quiet = rig.client.acting("quiet")
    run = quiet.submit("ping")
    few_passes(rig, 10)
    return quiet.show(run.id).state == "finished"


def waiting_for_one_signal(rig, runs):
    followers = ", ".join(f"j{number}: {{run: 0s, after: go}}" for number in range(4))
    rig.apply(f"a: {{overlap: allow, jobs: {{go: {{wait_for: {{signal: go}}}}, {followers}}}}}")
    rig.client.submit_many("a", [{}] * runs)
    rig.play("08:01")
    rig.jump("08:02")
    rig.client.signal("go")


def test_a_signal_to_many_runs_takes_many_small_passes_while_others_go_on(rig, passes):
    waiting_for_one_signal(rig, 100)
    assert quiet_tenant_gets_on(rig)
    assert rig.client.status().runs["running"] > 50
    rig.play("08:03")
    assert len(rig.client.runs("a", state="finished", limit=1000)) == 100
    assert max(rows for rows, _ in passes) < 5 * SIZE


def test_a_signal_that_is_half_delivered_reaches_the_rest_after_a_takeover_and_nobody_twice(rig, passes):
    rig.apply("""
        a:
          overlap: allow
          serial: true
          jobs: {first: {wait_for: {signal: go}, timeout: 2m}, second: {wait_for: {signal: go}}}
        b: {triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {main: {run: 0s}}}""")
    rig.client.submit_many("a", [{}] * 40)
    rig.play("08:01")
    rig.client.signal("go")
    few_passes(rig, 2)
    assert rig.sql("SELECT count(*) FROM jobnet_events") == [(1,)]
    rig.jump("09:00")
    rig.take_over()
    rig.play("09:01")
    states = {tuple(job.state for job in run.jobs.values()) for run in rig.client.runs("a")}
    assert states == {("finished", "pending")} and len(rig.client.runs("b")) == 1
    assert rig.sql("SELECT count(*) FROM jobnet_events") == [(0,)]


def test_a_signal_to_many_triggers_fires_each_once_across_a_takeover(rig, passes, monkeypatch):
    monkeypatch.setattr("jobnet.engine.inputs.events.TRIGGERS_IN_A_TURN", 7)
    each = "{triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {main: {run: 0s}}}"
    rig.apply("\n".join(f"n{number}: {each}" for number in range(100)))
    rig.play("08:01")
    rig.client.signal("go")
    few_passes(rig, 1)
    assert 0 < len(rig.client.runs(limit=1000)) < 100
    rig.take_over()
    rig.play("08:02")
    assert sorted(run.jobnet for run in rig.client.runs(limit=1000)) == sorted(f"n{number}" for number in range(100))


def test_a_jobnet_that_doubles_itself_stops_nobody_and_can_be_paused(rig, passes, monkeypatch):
    monkeypatch.setattr("jobnet.limits.RUNS_AT_ONCE", 60)
    own = "{events: {any: [{jobnet: a}]}}"
    rig.apply(f"a: {{triggers: {{x: {own}, y: {own}}}, jobs: {{main: {{wait_for: {{signal: go}}}}}}}}")
    rig.client.signal("go", business_date="2027-08-02")
    rig.client.submit("a")
    rig.take_over()
    few_passes(rig, 60)
    assert quiet_tenant_gets_on(rig)
    assert rig.client.status().runs["waiting"] <= 60 and "the limit" in rig.client.runs("a", state="skipped")[0].detail
    rig.client.pause("a")
    rig.play("08:05")
    assert rig.client.status().runs["waiting"] == 0 and max(rows for rows, _ in passes) < 5 * SIZE


@pytest.mark.parametrize("flood", ["submissions", "commands", "triggers", "delays", "jobs"])
def test_a_flood_of_one_tenant_hides_nothing_of_another(rig, passes, monkeypatch, flood):
    monkeypatch.setattr(leader, "COMMANDS_IN_A_PASS", 5)
    quiet, triggers = rig.client.acting("quiet"), {"t": {"at": "2027-08-02T06:01:00Z"}}
    wide = {"jobs": {f"j{number}": {"run": "0s"} for number in range(400)}}
    rig.client.apply({"jobnets": {"a": {"overlap": "allow", **QUICK}, "wide": wide}})
    rig.play("08:00")
    if flood == "commands":
        for _ in range(100):
            rig.client.signal("noise")
        quiet.apply({"jobnets": {"ping": {"triggers": {"t": {"events": {"any": [{"signal": "go"}]}}}, **QUICK}}})
        quiet.signal("go")
    elif flood == "triggers":
        rig.client.apply({"jobnets": {f"n{number}": {"triggers": triggers, **QUICK} for number in range(400)}})
        quiet.apply({"jobnets": {"ping": {"triggers": triggers, **QUICK}}})
    else:
        delay = {"delay": "1m"} if flood == "delays" else {}
        rig.client.submit("wide") if flood == "jobs" else rig.client.submit_many("a", [{}] * 400, **delay)
        few_passes(rig, 1)
        quiet.submit("ping", **delay)
    rig.jump("08:01:01")
    few_passes(rig, 8)
    assert [run.state for run in quiet.runs()] == ["finished"]


def test_names_and_globs_that_are_longer_than_an_index_row(rig):
    names = ["".join(chr(0x4E00 + (level * 131 + each * 37) % 20000) for each in range(128)) for level in range(9)]
    jobnets = {f"n{level}": {"jobs": {names[level]: {"include": f"n{level + 1}"}}} for level in range(8)}
    glob = "/in/" + "".join(chr(0x4E00 + each * each % 20011) for each in range(3500))
    jobnets["n8"] = {"jobs": {names[8]: {"run": "1m", "reschedule": False}}}
    jobnets["files"] = {"triggers": {"t": {"events": {"any": [{"file": glob}]}}}, **QUICK}
    rig.client.apply({"jobnets": jobnets})
    runs = rig.client.submit_many("n0", [{}, {}])
    rig.play("08:00:30")
    rig.take_over()
    rig.play("08:05")
    assert [rig.client.show(run.id).jobs["/".join(names)].state for run in runs] == ["finished", "passed"]
    assert [watch[0] for watch in rig.leader.engine.watches("a")] == [glob]


def test_a_retry_in_thousands_of_years_waits_ten(rig, monkeypatch):
    def far_off(report, skew, real=orders.input_of):
        if isinstance(found := real(report, skew), Ended):
            found.retry_in = 2**38 * 10**6
        return found

    monkeypatch.setattr(orders, "input_of", far_off)
    rig.apply("a: {jobs: {main: {run: 1s error}}}")
    run = rig.client.submit("a")
    rig.play("08:01")
    assert "2037" in rig.client.show(run.id).jobs["main"].detail


def carry_on(rig, until):
    """As the scheduler does. Returns how many terms ended in a failure."""
    for failures in range(6):
        with suppress(Poisoned, Unwritable):
            rig.take_over()
            rig.play(until)
            return failures
    raise AssertionError("it keeps failing")


def raising(monkeypatch, owner, name, when):
    real = getattr(owner, name)

    def broken(*arguments, **options):
        if when(*arguments):
            raise RuntimeError("a defect")
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, broken)


@pytest.fixture
def two(rig):
    body = "{triggers: {t: {at: '2027-08-02 08:10'}, e: {events: {any: [{signal: %s}]}}}, jobs: {main: {run: 5m}}}"
    rig.apply(f"bad: {body % 'bad'}\ngood: {body % 'good'}")


def others_went_on(rig, kind):
    status = rig.client.status()
    assert [each.split()[0] for each in status.set_aside][:1] == [kind], status.set_aside
    assert not rig.client.acting("other", confined=True).status().set_aside
    return status.healthy and {run.state for run in rig.client.runs("good")} == {"finished"}


def test_a_run_that_raises_is_set_aside(rig, two, monkeypatch):
    raising(monkeypatch, lifecycle, "start", lambda state, run, node: run.trigger is None)
    run = rig.client.submit("bad")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "run")
    assert [each.state for each in rig.client.runs("bad")] == ["finished", "error"]
    assert "a defect" in rig.client.show(run.id).detail


def test_a_firing_whose_run_raises_stops_its_trigger(rig, two, monkeypatch):
    raising(monkeypatch, lifecycle, "start", lambda state, run, node: run.jobnet == "bad")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "trigger")
    assert "a defect" in rig.client.status().broken_triggers[0]


def test_a_result_that_raises_leaves_its_job_unknown(rig, two, monkeypatch):
    raising(
        monkeypatch,
        flow,
        "attempt_ended",
        lambda _, active, job, ended, *__: (active.run.jobnet, ended) == ("bad", "finished"),
    )
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "report")
    assert rig.client.runs("bad")[0].jobs["main"].state == "unknown"


def test_a_run_on_which_every_result_raises_keeps_its_lock_until_its_job_is_over(rig, two, monkeypatch):
    raising(monkeypatch, flow, "attempt_ended", lambda _, active, *__: active.run.jobnet == "bad")
    assert carry_on(rig, "09:00") == 3
    assert "set aside" in rig.client.runs("bad")[0].detail and rig.client.runs("good")[0].state == "finished"


def test_a_command_that_raises_is_set_aside(rig, two, monkeypatch):
    raising(monkeypatch, lifecycle, "cancel", lambda *_: True)
    run = rig.client.submit("bad")
    rig.client.cancel(run.id)
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "command")
    assert "a defect" in rig.client.show(run.id).commands[0].error


def test_an_event_that_raises_on_one_trigger_stops_that_trigger(rig, two, monkeypatch):
    raising(monkeypatch, event_triggers, "offer", lambda state, cursor, event: cursor.jobnet == "bad")
    rig.client.signal("bad")
    rig.client.signal("good")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "trigger") and len(rig.client.runs("good")) == 2


def test_a_stored_event_that_cannot_be_read_is_set_aside(rig, two):
    rig.sql("INSERT INTO jobnet_events VALUES ('e', 'oops')")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "event")


def test_a_job_whose_record_cannot_be_read_sets_its_run_aside(rig, two):
    rig.apply("gate: {jobs: {main: {run: 1m, hold: true}}}")
    run = rig.client.submit("gate")
    rig.play("08:01")
    rig.sql("UPDATE jobnet_jobs SET record = 'oops'")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, "run") and rig.client.show(run.id).state == "error"


def test_a_listing_that_raises_is_ignored_for_a_while(rig, two, monkeypatch):
    broken = Listing("a", "*", [None, None])
    receive = rig._link.receive
    monkeypatch.setattr(rig._link, "receive", lambda *given: ([broken, *(found := receive(*given))[0]], found[1]))
    assert carry_on(rig, "08:05") == 1
    assert rig.client.status().set_aside[0].startswith("listing")


@pytest.mark.parametrize(("table", "kind"), [("jobnet_jobs", "run"), ("jobnet_blockers", "row")])
def test_a_row_that_the_database_refuses_is_no_outage(rig, two, table, kind):
    run = rig.client.submit_many("bad", [{}, {}])[0]
    which = f"run_id = '{run.id}'" if kind == "run" else "jobnet = 'bad'"
    if rig.database.postgresql:
        rig.sql(f"ALTER TABLE {table} ADD CHECK (NOT ({which}))")
    else:
        rig.sql(f"CREATE TRIGGER no BEFORE INSERT ON {table} WHEN NEW.{which} BEGIN SELECT RAISE(ABORT, 'no'); END")
    assert carry_on(rig, "09:00") == 1 and others_went_on(rig, kind)


def test_a_pass_that_failed_is_tried_again_smaller(rig, two, monkeypatch):
    sizes, step = [], leader.Engine.step

    def too_large(self, now, inputs, size):
        sizes.append(size)
        if size > 300:
            raise TimeoutError
        return step(self, now, inputs, size)

    monkeypatch.setattr(leader.Engine, "step", too_large)
    for _ in range(3):
        with suppress(TimeoutError):
            rig.take_over()
            rig.one_pass()
    assert sizes == [1000, 500, 250]
