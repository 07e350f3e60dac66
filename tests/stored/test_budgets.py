"""Loads that are many times a step's size. No pass may cost more than is stated, and another tenant is not held up."""

import pytest

from jobnet.engine.memory.backlog import Budget
from jobnet.timing.instants import DAY, SECOND
from tests.harness import pass_costs

STEP = 20
MANY = 250


@pytest.fixture
def rig(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.step_size.STEP_SIZE", STEP)
    rig.flags = {"jobnets": 100, "jobs": "100"}
    rig.quiet = rig.client.acting("quiet")
    rig.quiet.apply({"jobnets": {"ping": {"overlap": "allow", "jobs": {"main": {"run": "0s"}}}}})
    return rig


def bound(rig, jobs=1, largest=0):
    rig.meter = pass_costs.Meter(rig._redis, pass_costs.most(STEP, jobs, largest))


def passes_until_the_quiet_tenant_starts(rig):
    run = rig.quiet.submit("ping")
    for passes in range(1, 100):
        rig.one_pass()
        if rig.quiet.show(run.id).started_at:
            return passes
        rig.jump_by(0.06)
    raise AssertionError("It never started.")


def move_many_schedules(rig):
    rig.apply("report: {overlap: allow, jobs: {main: {run: 1s}}}")
    for number in range(MANY):
        rig.client.schedule("report", f"s{number}", cron="0 12 * * *")
        [moved] = rig.client.override("report", date="2027-08-02", trigger=f"s{number}", move="09:00")
        assert moved.trigger == f"s{number}"
    rig.play("08:59")
    bound(rig)
    rig.jump("09:00")


def test_schedules_that_are_moved_to_one_instant(rig):
    move_many_schedules(rig)
    assert passes_until_the_quiet_tenant_starts(rig) <= 4
    rig.play("12:30")
    assert rig.times("report", state="finished") == ["02 09:00"] * MANY == rig.times("report")


def test_the_bounds_fail_without_the_budgets(rig, monkeypatch):
    move_many_schedules(rig)
    monkeypatch.setattr(Budget, "limit", lambda self, loop: 10**9)
    with pytest.raises(AssertionError, match="a pass took"):
        rig.play("09:01")


def test_blocked_lock_values_cost_another_tenants_edit_nothing(rig):
    rig.apply("post: {business_dates: in_order, lock: '{c}', params: {c: ''}, jobs: {main: {run: 1s error}}}")
    values = [{"c": str(number)} for number in range(MANY)]
    bound(rig)
    rig.client.submit_many("post", values, business_date="2027-08-01")
    rig.play("08:01")
    rig.client.submit_many("post", values)
    rig.play("08:02")
    assert len(rig.client.runs("post", state="waiting", limit=1000)) == MANY

    facts = rig.leader._store.facts
    rig.quiet.schedule("ping", "daily", cron="0 12 * * *")
    before = facts.queries
    rig.play("08:02")
    assert facts.queries - before < 20

    rig.client.schedule("post", "own", cron="0 12 * * *", params={"c": "0"})
    assert passes_until_the_quiet_tenant_starts(rig) == 1
    rig.take_over()
    rig.client.waive("post", date="2027-08-01")
    rig.play("08:05")
    assert not rig.client.runs("post", state="waiting")


@pytest.mark.parametrize("failover", [False, True])
def test_deadlines_stand_still_behind_a_backfill_in_turns(rig, failover):
    rig.flags = {"jobnets": 1, "jobs": "1"}
    rig.apply("old: {triggers: {t: {cron: '0 7 * * *'}}, jobs: {main: {run: 30m}}}")
    rig.client.backfill("old", "2027-08-01", "2027-08-02")
    rig.play("08:01")
    rig.apply("tick: {triggers: {t: {cron: '* * * * * *', start_within: 10m}}, jobs: {main: {run: 1s}}}")
    bound(rig)
    rig.jump("08:06")
    rig.client.pause("tick")
    rig.play("08:29")
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE start_deadline_left IS NOT NULL")[0][0] > MANY
    rig.jump("08:30")
    rig.one_pass()
    if failover:
        rig.take_over()
    rig.play("08:30")
    assert not rig.sql("SELECT 1 FROM jobnet_runs WHERE start_deadline_left IS NOT NULL")
    rig.play("08:50")
    assert {run.state for run in rig.client.runs("tick", limit=1000)} == {"finished"}


@pytest.mark.parametrize(("trigger", "jobnet"), [(", coalesce: true", ""), ("", "overlap: replace, ")])
def test_firings_that_an_edit_supersedes_end_in_turns(rig, trigger, jobnet):
    tick = "tick: {%striggers: {t: {cron: '* * * * * *', start_within: forever%s}}, jobs: {main: {run: 1h}}}"
    rig.apply(tick % ("", ""))
    rig.jump("08:20")
    rig.play("08:20")
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE state = 'waiting'")[0][0] > 1000
    rig.apply(tick % (jobnet, trigger))
    bound(rig)
    rig.play("08:21")
    assert len(rig.client.runs("tick", state="waiting")) <= 1
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE started_at IS NOT NULL AND state = 'skipped'") == [(0,)]
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE state = 'skipped'")[0][0] > 1000


def test_a_large_output_goes_to_redis_once_and_leaves_with_its_run(rig):
    numbers, got = list(range(100_000)), []
    followers = {f"f{number}": {"run": "1s", "after": "list"} for number in range(40)}
    rig.client.apply({"jobnets": {"wide": {"jobs": {"list": {"run": "1s"}, **followers}}}})
    rig.outputs_of = lambda order: {"numbers": numbers} if order.job == "list" else got.append(order.params) or {}
    run = rig.client.submit("wide")
    bound(rig, jobs=41, largest=600_000)
    rig.play("08:01")
    assert got == [{"numbers": numbers}] * 40 and rig.client.show(run.id).state == "finished"
    assert rig._redis.bytes < 5 * 600_000
    assert not {"rig:values", "rig:long-reports"} & rig._redis._server.data.keys()


def test_the_traffic_of_a_chain_grows_with_its_length_and_no_faster(rig):
    def traffic(length):
        jobs = {f"j{number}": {"run": "1s"} for number in range(length)}
        rig.client.apply({"jobnets": {"chain": {"serial": True, "jobs": jobs}}})
        before, run = rig._redis.bytes, rig.client.submit("chain")
        rig.play(f"08:{length // 10:02}")
        assert rig.client.show(run.id).state == "finished"
        assert last == {f"j{number}": f"j{number}".ljust(60_000) for number in range(length - 1)}
        return rig._redis.bytes - before

    def outputs_of(order):
        last.clear()
        last.update(order.params)
        return {order.job: order.job.ljust(60_000)}

    last, rig.outputs_of = {}, outputs_of
    bound(rig, jobs=60, largest=61_000)
    assert traffic(20) * 3.3 > traffic(60)


def test_a_new_leader_sends_large_values_again_a_few_at_a_time(rig):
    lists = {f"l{number}": {"run": "1s"} for number in range(30)}
    last = {"run": "1s", "after": list(lists), "hold": True}
    rig.client.apply({"jobnets": {"join": {"jobs": lists | {"last": last}}}})
    got = {}
    rig.outputs_of = lambda order: got.update(order.params) or {order.job: [order.job] * 20_000}
    run = rig.client.submit("join")
    bound(rig, jobs=31, largest=130_000)
    rig.play("08:01")
    rig.take_over()
    rig.client.release(run.id, "last")
    assert passes_until_the_quiet_tenant_starts(rig) == 1 and not got
    rig.play("08:02")
    assert got == {name: [name] * 20_000 for name in lists}


def test_large_parameters_are_taken_in_a_few_at_a_time(rig):
    rig.apply("fat: {overlap: allow, params: {text: ''}, jobs: {main: {run: 1s}}}")
    rig.client.submit_many("fat", [{"text": "x" * 60_000}] * 60)
    bound(rig, largest=61_000)
    rig.take_over()
    rig.one_pass()
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE state != 'new'") == [(1,)]
    assert passes_until_the_quiet_tenant_starts(rig) <= 2
    rig.play("08:01")
    assert len(rig.client.runs("fat", state="finished", limit=100)) == 60


def test_an_override_reaches_many_waiting_runs_in_turns(rig):
    rig.apply("work: {jobs: {first: {run: 1h}, second: {run: 1s, after: first}}}")
    runs = rig.client.submit_many("work", [{}] * 2 * MANY)
    rig.play("08:01")
    rig.meter = pass_costs.Meter(rig._redis, pass_costs.most(STEP, 2, 0))
    rig.client.override("work", date="2027-08-02", bypass=["second"])
    rig.one_pass()
    rig.take_over()
    rig.play("08:02")
    assert rig.sql("SELECT count(*) FROM jobnet_runs WHERE overrides IS NOT NULL") == [(len(runs),)]


def test_a_tenant_with_more_subscriptions_than_are_read_at_once_still_gets_its_events(rig, monkeypatch):
    monkeypatch.setattr("jobnet.store.subscriptions.READ_AT_ONCE", 3)
    rig.apply("on: {overlap: allow, jobs: {main: {run: 1s}}}")
    for number in range(5):
        rig.client.schedule("on", f"s{number}", events={"any": [{"signal": f"go{number}"}]})
    rig.play("08:01")
    for name in ("go4", "go5", "go0"):
        rig.client.signal(name)
    rig.play("08:02")
    rig.client.schedule("on", "s5", events={"any": [{"signal": "go5"}]})
    rig.client.signal("go5")
    rig.play("08:03")
    assert sorted(run.trigger for run in rig.client.runs("on")) == ["s0", "s4", "s5"]


@pytest.mark.parametrize("error", [-DAY, -30 * SECOND, DAY])
def test_a_workers_wrong_clock_changes_no_time(rig, error):
    rig.apply("flaky: {jobs: {main: {run: 10m error, retries: 1, retry_delay: 5m}}}")
    rig.clock_error, run = error, rig.client.submit("flaky")
    rig.play("09:00")
    history = rig.client.show(run.id).jobs["main"].history
    times = [f"{at:%H:%M:%S}" for each in history for at in (each.started_at, each.ended_at)]
    assert times == ["08:00:00", "08:10:00", "08:15:00", "08:25:00"]


def test_a_clock_that_is_set_back_just_before_a_job_ends_cuts_no_retry_short(rig):
    rig.apply("flaky: {jobs: {main: {run: 10m error, retries: 1, retry_delay: 5m}}}")
    run = rig.client.submit("flaky")
    rig.play("08:09")
    rig._beat, rig.clock_error = lambda: None, -DAY
    rig.jump("08:10")
    rig.one_pass()
    assert "08:15" in rig.client.show(run.id).jobs["main"].detail
