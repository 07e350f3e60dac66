"""What the leader does with stored state: broken rows, clocks, takeovers."""

import pytest

from jobnet import BadInput, Unreachable, limits, simulate
from jobnet.store import direct
from jobnet.store.database import Database
from jobnet.store.leader_store import Superseded

JOB = "jobs: {main: {run: 1s}}"


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE jobnet_triggers SET gaps = '{oops' WHERE jobnet = 'bad'",
        "UPDATE jobnet_triggers SET gaps = '[[null, 1]]' WHERE jobnet = 'bad'",
        "UPDATE jobnet_triggers SET key = 'other' WHERE jobnet = 'bad'",
        "UPDATE jobnet_triggers SET next_at = NULL WHERE jobnet = 'bad'",
        "UPDATE jobnet_versions SET body = replace(body, '* * * *', '12 31 4 *') WHERE jobnet = 'bad'",
        "UPDATE jobnet_versions SET body = 'oops' WHERE jobnet = 'bad'",
    ],
)
def test_a_corrupt_trigger_is_reported_while_the_healthy_one_fires_and_apply_mends_it(rig, damage):
    hourly = f"{{triggers: {{t: {{cron: '30 * * * *'}}}}, {JOB}}}"
    with pytest.raises(BadInput):
        rig.apply(f"good: {hourly}\nbad: {{triggers: {{t: {{cron: '0 12 31 4 *'}}}}, {JOB}}}")
    rig.apply(f"good: {hourly}\nbad: {hourly}")
    rig.sql(damage)
    rig.play("10:00")
    assert rig.times("good", state="finished") == ["02 08:30", "02 09:30"]
    [broken] = rig.client.status().broken_triggers
    assert broken.startswith("default/bad/") and rig.client.jobnet("bad").triggers[0].error

    rig.apply(f"bad: {hourly}")
    rig.play("11:00")
    assert rig.times("bad") == ["02 10:30"] and not rig.client.status().broken_triggers


def test_a_submission_whose_definition_is_corrupt_does_not_stop_the_rest(rig):
    rig.apply(f"good: {{{JOB}}}\nbad: {{jobs: {{main: {{run: 1h}}}}}}")
    active, waiting = rig.client.submit_many("bad", [{}, {}])
    rig.play("08:01")
    unread, good = rig.client.submit("bad"), rig.client.submit("good")
    rig.sql("UPDATE jobnet_versions SET body = 'oops' WHERE jobnet = 'bad'")
    rig.take_over()
    rig.play("08:02")
    assert rig.client.show(good.id).state == "finished"
    for run in (active, waiting, unread):
        assert (rig.client.show(run.id).state, rig.client.show(run.id).detail[:35]) == (
            "error",
            "It is set aside: its stored definit",
        )


def test_a_command_that_cannot_be_read_is_set_aside_and_the_rest_go_on(rig):
    rig.apply("a: {jobs: {main: {run: 1s, hold: true}}}")
    run = rig.client.submit("a")
    rig.play("08:01")
    for damaged in ("oops", '{"action": "activate"}'):
        rig.client.release(run.id, "main")
        rig.sql(f"UPDATE jobnet_commands SET options = '{damaged}' WHERE id = (SELECT max(id) FROM jobnet_commands)")
    rig.client.release(run.id, "main")
    rig.play("08:02")
    shown = rig.client.show(run.id)
    assert shown.state == "finished"
    assert [(each.done, bool(each.error)) for each in shown.commands] == [(True, True), (True, True), (True, False)]


def test_a_clock_that_steps_back_repeats_nothing(rig):
    rig.jump("14:59")
    rig.apply(f"a: {{triggers: {{t: {{cron: '* * * * *'}}}}, {JOB}}}")
    rig.play("15:00:30")
    rig.jump("14:58:30")
    rig.client.pause("a")
    rig.client.resume("a")
    rig.play("15:01:30")
    assert rig.times("a", state="finished") == rig.times("a") == ["02 14:59", "02 15:00", "02 15:01"]


def test_a_former_leader_can_write_nothing(rig):
    rig.apply(f"a: {{{JOB}}}")
    rig.play("08:01")
    former = rig.leader
    rig.take_over()
    run = rig.client.submit("a")
    with pytest.raises(Superseded):
        former.run_pass([], {"submissions"})
    assert rig.client.show(run.id).started_at is None


def test_past_a_thousand_misses_one_run_stands_for_the_rest(rig):
    rig.apply(f"a: {{triggers: {{t: {{cron: '* * * * * *', start_within: 1s}}}}, {JOB}}}")
    rig.jump("20:00")
    rig.play("20:00")
    runs = rig.client.runs("a", limit=2000)
    assert (len(runs), sum(run.count for run in runs)) == (1003, 12 * 3600 + 1)
    assert "stands for 42199 firings" in " ".join(rig.client.why("a", "2027-08-02 15:00").sentences)


def test_sql_and_memory_give_the_engine_the_same_facts_across_takeovers(rig):
    """Each kind of fact is needed here, and the leader is replaced every half hour."""
    jobnets = """
        feed:
          triggers: {t: {since_success: 2 hours, exclude: []}}
          jobs: {main: {run: 10m}, once: {run: 10m, reschedule: false}}
        poll: {triggers: {t: {every: 25m, count: 4}}, jobs: {main: {run: 40m, uses: [db]}}}
        pair:
          triggers: {t: {events: {all: [{jobnet: feed}, {jobnet: poll}]}}}
          serial: true
          jobs:
            wait: {wait_for: {jobnet: feed}}
            dated: {wait_for: {signal: s}}
            main: {run: 10m, uses: [db], offset: 35m}
        fails:
          triggers: {t: {cron: "5 * * * *", exclude: ["09:10-09:50"]}}
          jobs: {main: {run: 10m error, retries: 2, retry_delay: 25m}}
    """
    rig.apply(jobnets, {"resources": {"db": 1}})
    rig.client.signal("s", business_date="2027-08-02")
    for minutes in range(8 * 60 + 29, 14 * 60, 30):
        rig.play(f"{minutes // 60}:{minutes % 60}")
        rig.take_over()
    what_if = {
        "jobs": {"poll/*": {"takes": "40m"}, "fails/*": {"takes": "10m", "ends": "error"}, "*": {"takes": "10m"}},
        "script": [{"at": "2027-08-02T08:00+02:00", "signal": "s", "business_date": "2027-08-02"}],
    }
    expected = simulate(rig.client.export(), "2027-08-02T08:00+02:00", "2027-08-02T13:59:01+02:00", what_if)

    def outcome(runs):
        return sorted(
            (
                run.jobnet,
                run.scheduled_at,
                run.state,
                run.reason,
                run.started_at,
                run.ended_at,
                [(job.state, job.attempts, job.started_at) for job in run.jobs.values()],
            )
            for run in runs
        )

    assert outcome(rig.client.runs()) == outcome(expected)
    assert {run.jobnet for run in expected if run.state == "finished"} == {"feed", "poll", "pair"}


def test_a_batch_is_one_transaction_and_its_key_makes_it_repeatable(rig):
    rig.apply(f"a: {{params: {{n: ''}}, {JOB}}}")
    for bad in ([{"n": "1"}, {"other": "2"}], [{"n": "x" * limits.PARAMS_BYTES}], [{}] * (limits.RUNS_AT_ONCE + 1)):
        with pytest.raises(BadInput):
            rig.client.submit_many("a", bad)
    assert rig.client.runs() == []
    first = rig.client.submit_many("a", [{"n": number} for number in range(3)], key="k")
    assert rig.client.submit_many("a", [{"n": number} for number in range(3)], key="k") == first
    rig.play("08:01")
    assert [run.params["n"] for run in sorted(rig.client.runs(), key=lambda run: run.started_at)] == ["0", "1", "2"]


def test_a_backfill_past_the_limit_is_refused(rig):
    rig.apply(f"a: {{triggers: {{t: {{cron: '* * * * * *'}}}}, {JOB}}}")
    with pytest.raises(BadInput, match="100,000"):
        rig.client.backfill("a", "2000-01-01", "2027-01-01")
    assert rig.client.runs() == []


def test_more_waiting_jobnets_than_one_step_takes_all_get_their_reasons(rig, monkeypatch):
    monkeypatch.setattr("jobnet.service.step_size.STEP_SIZE", 3)
    rig.flags = {"jobnets": 0}
    rig.apply("\n".join(f"n{number}: {{triggers: {{t: {{datetime: {{minutes: 0}}}}}}, {JOB}}}" for number in range(20)))
    rig.play("08:00:10")
    rig.client.node_set("a", jobnets=1, jobs=0)
    rig.take_over()
    rig.play("08:00:20")
    assert [run.detail for run in rig.client.runs(state="waiting")] == ["Every node is full: a (1 of 1)."] * 19
    rig.play("08:02")
    assert [run.reason for run in rig.client.runs(state="missed")] == ["no_slot"] * 19
    assert rig.sql("SELECT count(*) FROM jobnet_blockers") == [(0,)]


def test_a_connection_that_the_server_ends_is_given_up_quietly(postgres, caplog):
    database = Database(postgres.new_database())
    with pytest.raises(Unreachable), database.read() as connection:
        direct.run(connection, direct.Statement("SELECT pg_terminate_backend(pg_backend_pid())"))
    with database.read() as connection:
        assert direct.run(connection, direct.Statement("SELECT 1")) == [[(1,)]]
    database.close()
    assert not caplog.records


def test_a_submission_stamped_after_the_pass_read_its_clock_still_needs_a_slot(rig):
    rig.flags = {"jobnets": 0}
    rig.apply("work: {jobs: {main: {run: 1m}}}")
    rig.jump("08:00:01")
    run = rig.client.submit("work")
    rig.jump("08:00:00")
    rig.play("08:01")
    assert rig.client.show(run.id).reason == "no_slot"
