"""A database that has gone back stands still, and nothing in doubt runs without a person's word."""

from contextlib import suppress

import pytest

from jobnet.errors import BadInput, OtherTenant, Refused
from jobnet.service.leader import Leader
from jobnet.service.lookout import Lookout, StandingStill
from jobnet.store import tables
from jobnet.store.leader_store import Superseded
from jobnet.timing.instants import MINUTE
from jobnet_worker.protocol.election import Deposed
from jobnet_worker.protocol.messages import Beat, Listing, encode
from jobnet_worker.witness import Witness

NETS = """
hourly: {triggers: {t: {cron: '0 * * * *'}}, jobs: {main: {run: 1m}}}
long: {jobs: {a: {run: 30m}, b: {run: 1m, after: a}, tidy: {run: 1m, after: b, always: true}}}
"""


@pytest.fixture
def rig(rig):
    rig.client.backend.witnesses, rig.started = rig._link, []
    rig.outputs_of = lambda order: rig.started.append((order.jobnet, order.job, order.scheduled_at[11:16])) or {}
    return rig


def dump(rig):
    with rig.database.read() as connection:
        return {table: connection.execute(table.select()).mappings().all() for table in tables.metadata.sorted_tables}


def restore(rig, rows):
    """In place, so that only a witness can tell."""
    with rig.database.write() as connection:
        for table, some in rows.items():
            connection.execute(table.delete())
            if some:
                connection.execute(table.insert(), [dict(each) for each in some])


def go_back(rig, rows):
    restore(rig, rows)
    with pytest.raises(Superseded):
        rig.one_pass()
    with pytest.raises(StandingStill, match="jobnet recover"):
        rig.take_over()
    rig._link.election.resign()
    rig._ends.clear()
    rig.started.clear()


def lose(rig, since, until):
    """Goes on from a backup of one time that is restored at another."""
    rig.play(since)
    backup = dump(rig)
    rig.play(until)
    go_back(rig, backup)


def in_doubt(rig):
    return [(run.jobnet, f"{run.scheduled_at:%H:%M}", run.state) for run in rig.client.runs(reason="in_doubt")][::-1]


def test_what_was_live_or_has_fallen_due_waits_for_a_person(rig):
    rig.apply(NETS)
    active, waiting = rig.client.submit_many("long", [{}, {}])
    due, later = (rig.client.submit("hourly", at=f"2027-08-02 {at}") for at in ("09:30", "15:30"))
    lose(rig, "08:10", "10:30")

    status, found = rig.client.status(), rig.client.recover()
    assert status.standing_still and not status.healthy and "jobnet recover" in status.problem
    assert "stands still" in rig.client.why("hourly", "2027-08-02 09:00").sentences[-1]
    assert (found.cause, f"{found.lost_until - found.last_pass_at}") == ("gone_back", "2:20:00")
    assert {run.id for run in found.runs} == {active.id, waiting.id, due.id}
    assert [(each.jobnet, each.firings) for each in found.triggers] == [("hourly", 2)]
    rig.jump("10:31")
    fresh = rig.client.submit("hourly")
    assert not rig.client.recover(resume=True).standing_still
    rig.play("11:30")
    assert rig.started == [("hourly", "main", "10:31"), ("hourly", "main", "11:00")]
    assert rig.client.show(active.id).jobs["a"].state == "unknown"
    assert in_doubt(rig) == [
        ("long", "08:00", "held"),
        ("long", "08:00", "waiting"),
        *(("hourly", at, "waiting") for at in ("09:00", "09:30", "10:00")),
    ]

    rig.take_over()
    rig.started.clear()
    assert len(rig.client.done_many("hourly", reason="in_doubt", until="2027-08-02 09:45")) == 2
    rig.client.cancel(active.id)
    rig.play("11:30")
    assert len(rig.client.continue_many(reason="in_doubt")) == 2
    rig.play("16:00")
    assert [each for each in rig.started if each[2] < "11"] == [
        ("long", "a", "08:00"),
        ("hourly", "main", "10:00"),
        ("long", "b", "08:00"),
        ("long", "tidy", "08:00"),
    ]
    states = [rig.client.show(run.id).state for run in (active, waiting, due, later, fresh)]
    assert states == ["cancelled", "finished", "skipped", "finished", "finished"] and rig.client.status().healthy


def test_dates_in_doubt_are_neither_repeated_nor_passed(rig):
    rig.apply("post: {business_dates: in_order, triggers: {t: {cron: '0 22,23 * * *'}}, jobs: {main: {run: 1m}}}")
    lose(rig, "21:00", "22:30")
    rig.client.recover(resume=True)
    rig.play("2027-08-03 22:30")
    assert rig.started == [] and in_doubt(rig) == [("post", "22:00", "waiting")]
    rig.client.done("post", date="2027-08-02")
    rig.play("2027-08-03 23:30")
    assert rig.started == [("post", "main", "22:00")] and in_doubt(rig) == []


def test_commands_signals_and_files_from_the_lost_time_start_nothing(rig):
    rig.apply("""
    failing: {jobs: {main: {run: 1m error}}}
    signalled: {triggers: {t: {events: {any: [{signal: go}]}}}, jobs: {main: {run: 1m}}}
    filed: {triggers: {t: {events: {any: [{file: /in/*}]}}}, jobs: {main: {run: 1m}}}
    waiter: {jobs: {wait: {wait_for: {signal: go}}}}
    after: {triggers: {t: {events: {any: [{jobnet: waiter}]}}}, jobs: {main: {run: 1m}}}
    """)
    failed, waiter = rig.client.submit("failing"), rig.client.submit("waiter")
    rig.play("08:10")
    rig.client.rerun(failed.id)
    rig.client.signal("go")
    backup, listing = dump(rig), encode(Listing("a", "/in/*", [("/in/x", "1-1", rig.now + MINUTE)]))
    rig.play("08:12")
    rig._node.report(listing)
    rig.play("08:20")
    assert len(rig.started) == 5
    go_back(rig, backup)
    rig.client.recover(resume=True)
    rig.play("08:30")
    rig._node.report(listing)
    rig.play("09:00")
    assert rig.started == [] and sorted(each[0] for each in in_doubt(rig)) == ["filed", "signalled", "waiter"]
    assert "Give it again" in rig.client.show(failed.id).commands[-1].error
    rig.client.done(waiter.id)
    rig.play("09:10")
    assert rig.started == [] and rig.client.show(waiter.id).state == "cancelled"


def test_a_repeating_trigger_goes_on_beside_its_run_in_doubt(rig):
    rig.apply("poll: {overlap: skip, triggers: {t: {every: 1h}}, jobs: {main: {run: 1m}}}")
    lose(rig, "08:10", "10:30")
    rig.client.recover(resume=True)
    rig.play("12:30")
    assert [each[2] for each in rig.started] == ["11:00", "12:00"] and in_doubt(rig) == [("poll", "09:00", "waiting")]


def test_a_count_is_not_used_again(rig):
    rig.apply("poll: {triggers: {t: {every: 1h, count: 3}}, jobs: {main: {run: 1m}}}")
    lose(rig, "08:10", "10:30")
    rig.client.recover(resume=True)
    rig.play("15:00")
    assert rig.started == [] and [each[1] for each in in_doubt(rig)] == ["09:00", "10:00"]


def test_the_second_try_of_a_date_that_may_have_been_rerun_is_in_doubt(rig):
    rig.apply("post: {business_dates: once, triggers: {t: {cron: '0 9,12 * * *'}}, jobs: {main: {run: 1m error}}}")
    rig.play("09:30")
    backup = dump(rig)
    rig.client.rerun(rig.client.runs("post")[0].id)
    rig.play("10:00")
    go_back(rig, backup)
    rig.client.recover(resume=True)
    rig.play("2027-08-03 09:30")
    assert rig.started == [("post", "main", "09:00")] and in_doubt(rig) == [("post", "12:00", "waiting")]


TRIES = "triggers: {t: {cron: '0 9,12,13,14 * * *'}}"
CHILDREN = """
prepare: {jobs: {work: {run: 30m, idempotent: true}}}
one: {lock: '{customer}', params: {customer: ''}, jobs: {charge: {run: 1m}}}
"""
BILL = "{submit: one, for_each: [1, 2], item: customer}"


@pytest.mark.parametrize(
    "jobs", ["{work: {run: 30m}, charge: {run: 1m}}", f"{{work: {{submit: prepare}}, bill: {BILL}}}"]
)
def test_what_follows_an_unknown_job_may_have_run_so_no_second_try_runs_it(rig, jobs):
    rig.apply(f"{CHILDREN}night: {{business_dates: once, {TRIES}, serial: true, jobs: {jobs}}}")
    lose(rig, "09:10", "10:00")
    rig.client.recover(resume=True)
    rig.play("10:10")
    [night] = rig.client.runs("night")
    rig.client.mark((rig.client.runs("prepare") or [night])[0].id, "work", "finished")
    rig.play("12:30")
    assert rig.started == [] and in_doubt(rig) == [("night", "09:00", "held")]
    rig.client.continue_many(reason="in_doubt")
    rig.play("15:00")
    assert rig.client.show(night.id).state == "finished" and {job for _, job, _ in rig.started} == {"charge"}


def test_answering_for_its_children_does_not_answer_for_a_parent(rig):
    rig.apply(f"{CHILDREN}night: {{serial: true, jobs: {{bill: {BILL}, total: {{run: 1m}}}}}}")
    rig.client.tenant_set(max_runs=1)
    parent = rig.client.submit("night")
    lose(rig, "08:00", "09:00")
    rig.client.recover(resume=True)
    rig.play("09:10")
    assert len(rig.client.cancel_many("one", reason="in_doubt")) == 1
    rig.play("09:20")
    assert in_doubt(rig) == [("night", "08:00", "held")]
    rig.client.done_many(reason="in_doubt")
    rig.play("09:30")
    assert rig.started == [] and rig.client.show(parent.id).state == "cancelled"


def test_a_mark_that_is_given_again_does_not_free_a_second_try(rig):
    jobs = "{work: {run: 1m error}, charge: {run: 1m}}"
    rig.apply(f"night: {{business_dates: once, {TRIES}, serial: true, jobs: {jobs}}}")
    lose(rig, "09:10", "10:00")
    rig.client.recover(resume=True)
    rig.play("10:10")
    rig.client.mark(rig.client.runs("night")[0].id, "work", "finished")
    rig.play("12:30")
    assert rig.started == [] and in_doubt(rig) == [("night", "12:00", "waiting")]


@pytest.mark.parametrize("through", ["one", "middle"])
def test_a_firing_that_counts_on_the_once_of_lost_children_is_in_doubt(rig, through):
    rig.apply(f"""
        one: {{business_dates: once, lock: '{{customer}}', params: {{customer: ''}}, jobs: {{charge: {{run: 1m}}}}}}
        middle: {{jobs: {{bill: {BILL}}}}}
        night: {{{TRIES}, jobs: {{bill: {BILL if through == "one" else "{submit: middle}"}}}}}
    """)
    lose(rig, "08:30", "10:00")
    rig.client.recover(resume=True)
    rig.play("10:10")
    rig.client.done_many(reason="in_doubt")
    rig.play("12:30")
    assert rig.started == [] and in_doubt(rig) == [("night", "12:00", "waiting")]
    rig.client.continue_many(reason="in_doubt")
    rig.play("2027-08-03 15:00")
    assert [at for _, _, at in rig.started] == ["12:30", "12:30", "09:00", "09:00"] and not in_doubt(rig)


def test_a_move_does_not_end_the_doubt(rig):
    rig.apply("post: {triggers: {t: {cron: '0 9 * * *'}}, jobs: {main: {run: 1m}}}")
    lose(rig, "08:10", "09:30")
    rig.client.recover(resume=True)
    rig.play("09:40")
    rig.client.override("post", "2027-08-02", move="11:00")
    rig.play("10:00")
    rig.client.continue_many(reason="in_doubt")
    rig.play("10:59")
    assert rig.started == []
    rig.play("12:00")
    assert rig.times("post", state="finished") == ["02 11:00"]


def test_a_change_of_calendar_that_is_applied_again_does_not_fire_again(rig):
    def declare(closed):
        trigger = {"cron": "0 9 3 8 *", "if_closed": "previous", "calendar": {"closed": [closed]}}
        jobnet = {"triggers": {"t": trigger}, "jobs": {"main": {"run": "1m"}}}
        rig.client.apply({"timezone": "UTC", "jobnets": {"post": jobnet}})

    declare("2027-12-24")
    rig.play("12:00")
    backup = dump(rig)
    declare("2027-08-03")
    rig.play("12:30")
    assert len(rig.started) == 1
    go_back(rig, backup)
    rig.client.recover(resume=True)
    rig.play("12:40")
    declare("2027-08-03")
    rig.play("2027-08-04 08:00")
    assert rig.started == [] and len(in_doubt(rig)) == 1


def test_nothing_ran_is_refused_when_something_did(rig):
    rig.apply(NETS)
    lose(rig, "08:10", "09:30")
    with pytest.raises(Refused, match="Something did happen"):
        rig.client.recover(resume=True, nothing_ran=True)
    assert rig.client.status().standing_still


def test_status_says_what_is_left_to_do_after_a_recovery(rig):
    rig.apply(NETS)
    lose(rig, "08:10", "10:30")
    rig.client.recover(resume=True)
    assert "no job from before" in rig.client.status().problem and "no job from before" in rig.client.recover().finding
    rig.play("10:40")
    assert rig.client.status().notes[0].startswith("2 runs are in doubt")


def test_after_a_planned_move_it_goes_on_as_after_an_outage(rig):
    rig.apply(NETS)
    run = rig.client.submit("long")
    rig.play("08:10")
    rig._link.election.resign()
    rig.sql("""UPDATE jobnet_cluster SET fingerprint = '{"place": "elsewhere"}'""")
    assert rig.client.status().standing_still and rig.client.recover().cause == "copy"
    with pytest.raises(StandingStill):
        rig.take_over()
    rig._link.election.resign()
    rig.jump("09:10")
    rig.client.recover(resume=True, nothing_ran=True)
    rig.play("09:30")
    assert rig.client.show(run.id).state == "finished" and in_doubt(rig) == []
    assert rig.times("hourly", state="finished") == ["02 08:00", "02 09:00"]


def test_a_copy_is_made_harmless(rig):
    rig.apply(NETS)
    rig.client.schedule("long", "customer", cron="0 9 * * *")
    runs = [*rig.client.submit_many("long", [{}, {}]), rig.client.submit("long", delay="5h")]
    rig.client.channel_set("ops", "json://localhost/hook")
    rig.client.token_create("admin")
    rig.play("08:10")
    with pytest.raises(Refused, match="A scheduler is leading"):
        rig.client.recover(as_copy=True)
    runs.append(rig.client.submit("hourly"))
    identity = rig.sql("SELECT database_id FROM jobnet_cluster")
    rig.jump("10:30")
    rig._ends.clear()
    rig.started.clear()
    rig.client.recover(as_copy=True)
    assert {rig.client.show(run.id).state for run in runs} == {"cancelled"}
    assert rig.client.channel_list() == [] == rig.client.token_list() and all(
        each.paused for each in rig.client.tenants()
    )
    assert rig.sql("SELECT database_id FROM jobnet_cluster") != identity
    rig.take_over()
    rig.play("12:10")
    assert rig.started == [] and len(rig.client.runs()) == 5
    rig.client.tenant_resume()
    rig.play("13:10")
    assert rig.started == [("hourly", "main", "13:00")]


def test_passes_that_changed_nothing_may_be_lost(rig):
    rig.apply(NETS)
    rig.play("08:10")
    backup = dump(rig)
    rig.play("08:10:30")
    restore(rig, backup)
    rig.take_over()
    rig.play("09:10")
    assert rig.client.status().healthy and len(rig.started) == 2


@pytest.mark.parametrize("is_late", [False, True])
def test_a_worker_is_witness_enough_however_late_it_is_heard(rig, is_late):
    rig.apply(NETS)
    rig.play("08:10")
    backup = dump(rig)
    rig.play("09:10")
    seen = rig._link.stamps()
    restore(rig, backup)
    rig._redis._server.flush()
    rig.jump("09:20")
    if is_late:
        rig.take_over()
        rig.play("09:21")
    rig._node.beat(Beat("b", "other.1.x", 1, "up", {}, {}, database="another's", stamp=seen.worked))
    rig._node.beat(Beat("c", "third.1.x", 1, "up", {}, {}, database=seen.database, stamp=seen.worked))
    with pytest.raises(StandingStill):
        rig.take_over()
    assert f"{rig.client.recover().last_pass_at:%H:%M}" == "06:10"  # In UTC.
    rig._link.election.resign()
    rig.client.recover(resume=True)
    rig.play("10:10")
    assert rig.client.status().healthy


def test_no_scheduler_leads_while_a_job_from_before_is_running(rig):
    def awaited(running):
        rig._beats += 1
        rig._node.beat(Beat("a", "folder.1.random", rig._beats, "up", {}, {}, running=running))
        with rig.database.read() as connection:
            return lookout.awaits(connection, lookout.check(connection))

    lookout = Lookout(rig.database, rig._link, 5 * MINUTE, lambda: rig._elapsed)
    rig.apply(NETS)
    lose(rig, "08:10", "09:00")
    rig.client.recover(resume=True)
    assert "orders from before" in awaited(0)
    rig.jump("09:01")
    assert "to end, on a" in awaited(1) and awaited(0) is None
    rig.take_over()
    assert awaited(1) is None


def test_a_node_that_is_not_heard_after_a_recovery_may_have_a_job_for_its_lease(rig):
    def awaited():
        with rig.database.read() as connection:
            return lookout.awaits(connection, lookout.check(connection))

    lookout = Lookout(rig.database, rig._link, 5 * MINUTE, lambda: rig._elapsed)
    rig.apply(NETS)
    lose(rig, "08:10", "09:00")
    rig.client.recover(resume=True)
    rig._redis._server.flush()
    for at in ("09:01", "09:05"):
        rig.jump(at)
        assert "a word from a" in awaited()
    rig.jump("09:07")
    awaited()
    rig.jump("09:08")
    assert awaited() is None


def test_the_lease_of_a_node_that_is_not_heard_runs_out_during_the_standstill(rig):
    lookout = Lookout(rig.database, rig._link, 5 * MINUTE, lambda: rig._elapsed)
    rig.apply(NETS)
    lose(rig, "08:10", "09:00")
    rig._redis._server.flush()
    with rig.database.read() as connection:
        with pytest.raises(StandingStill):
            lookout.check(connection)
        rig.jump("09:06")
        rig.client.recover(resume=True)
        assert lookout.awaits(connection, lookout.check(connection)) == "the nodes to be heard"


def test_a_backup_of_a_standstill_puts_what_was_submitted_during_that_in_doubt(rig):
    rig.apply(NETS)
    lose(rig, "08:10", "09:10")
    rig.jump("09:15")
    run = rig.client.submit("long")
    backup = dump(rig)
    rig.client.recover(resume=True)
    rig.take_over()
    rig.play("09:20")
    assert rig.started == [("long", "a", "09:15")]
    go_back(rig, backup)
    rig.client.recover(resume=True)
    rig.take_over()
    rig.play("09:30")
    assert rig.started == [] and rig.client.show(run.id).reason == "in_doubt"


def test_a_backup_of_a_standstill_stands_still_again_when_its_only_witness_is_heard_after_the_recovery(rig):
    rig.apply(NETS)
    lose(rig, "08:10", "09:10")
    rig.jump("09:15")
    run = rig.client.submit("long")
    backup = dump(rig)
    rig.client.recover(resume=True)
    rig.take_over()
    rig.play("09:20")
    seen = rig._link.stamps()
    go_back(rig, backup)
    rig._redis._server.flush()
    rig.jump("09:25")
    rig.client.recover(resume=True)
    rig._node.beat(Beat("b", "b.1.x", 1, "up", {}, {}, database=seen.database, stamp=seen.worked))
    with pytest.raises(StandingStill, match="has gone back"):
        rig.take_over()
    rig._link.election.resign()
    rig.client.recover(resume=True)
    rig.take_over()
    rig.play("09:30")
    assert rig.started == [] and rig.client.show(run.id).reason == "in_doubt"


def test_a_leader_that_was_frozen_through_the_loss_does_not_hide_it(rig):
    rig.apply(NETS)
    rig.play("08:10")
    backup, frozen = dump(rig), rig.leader
    rig.take_over()
    rig.play("09:10")
    restore(rig, backup)
    rig.jump("09:11")
    rig._link.election.resign()
    with suppress(Deposed):
        frozen.run_pass([], set())
    with pytest.raises(StandingStill):
        rig.take_over()


def test_a_node_that_has_seen_a_lost_pass_refutes_a_leader_that_has_not_heard_of_that(rig, tmp_path):
    rig.apply(NETS)
    rig.play("08:10")
    (tmp_path / "ahead").mkdir()
    backup, whole, ahead = dump(rig), Witness(tmp_path), Witness(tmp_path / "ahead")
    whole.see(rig._link.stamps().worked)
    rig.play("09:00")
    ahead.see(rig._link.stamps().worked)
    restore(rig, backup)
    rig._redis._server.flush()
    rig._ends.clear()
    rig.jump("09:00:01")
    orders = []
    rig.outputs_of = lambda order: orders.append(order) or {}
    rig.take_over()
    rig.play("09:00:02")
    [order] = orders
    assert ahead.refutes(order.gaps) and not whole.refutes(order.gaps)
    ahead.see_of("another's", 0)
    assert not ahead.refutes(order.gaps, rig._link.stamps().database)


def test_a_restore_in_the_midst_of_a_takeover_ends_the_term_before_it_offers_anything(rig, monkeypatch):
    rig.apply(NETS)
    rig.play("08:10")
    backup, hear = dump(rig), Leader._hear
    rig.play("09:10")
    monkeypatch.setattr(Leader, "_hear", lambda leader: restore(rig, backup) or hear(leader))
    with pytest.raises(Superseded):
        rig.take_over()


def test_recover_refuses_what_makes_no_sense(rig):
    rig.apply(NETS)
    rig.play("08:10")
    assert not rig.client.recover().standing_still
    with pytest.raises(Refused, match="A scheduler is leading"):
        rig.client.recover(resume=True)
    with pytest.raises(BadInput):
        rig.client.recover(nothing_ran=True)
    with pytest.raises(OtherTenant):
        rig.client.acting("default", confined=True).recover()
    rig.jump("08:20")
    with pytest.raises(Refused, match="another database is leading on this Redis"):
        rig.client.recover(resume=True)
