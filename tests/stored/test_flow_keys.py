"""`only_on`, `any`, `job` and `existing`, with the real leader, its store and its clients."""

import pytest

from jobnet.errors import BadInput, Refused
from jobnet.timing.instants import SECOND
from jobnet_worker.protocol.messages import Listing, encode
from tests.stored.desk import Desk
from tests.stored.test_map import on_one_database, said

pytestmark = on_one_database
FRIDAY = "only_on: {datetime: {weekdays: fri}}"
GUARD = "hold: {by: treasury, count: 2}"


@pytest.mark.parametrize(
    "pay",
    [
        f"run: 1m, {GUARD}, {FRIDAY}",
        f"include: guarded, {FRIDAY}",
        f"submit: guarded, {FRIDAY}",
        f"include: guarded, for_each: [1], {FRIDAY}",
        "include: weekly",
        "include: weekly, for_each: [1]",
        "submit: weekly",
    ],
)
def test_the_next_job_asks_for_a_groups_approval_that_is_left_out(rig, pay):
    jobs = f"pay: {{{pay}}}, also: {{run: 1m, after: pay, {FRIDAY}}}"
    jobs += ", send: {run: 1m, after: also}, tell: {run: 1m, after: send}"
    inner = f"guarded: {{jobs: {{a: {{run: 1m, {GUARD}}}}}}}\nweekly: {{jobs: {{a: {{run: 1m, {GUARD}, {FRIDAY}}}}}}}"
    desk = Desk(rig, f"{inner}\npay-out: {{jobs: {{{jobs}}}}}")
    run = desk.held_run()
    assert (desk.held(run), desk.ran) == (["send"], [])
    assert "whose approval only_on has left out" in desk.oz.show(run).jobs["send"].detail
    assert desk.agree(run, "send") == ["send", "tell"]


def test_a_job_that_is_left_out_leads_round_no_approval_before_it_or_of_its_own(rig):
    jobs = f"pay: {{run: 1m, {GUARD}}}, weekly: {{run: 1m, after: pay, {FRIDAY}}}, send: {{run: 1m, after: weekly}}"
    desk = Desk(rig, f"pay-out: {{jobs: {{{jobs}, last: {{run: 1m, {GUARD}, {FRIDAY}}}}}}}")
    run = desk.held_run()
    assert desk.held(run) == ["pay"]
    assert desk.give(desk.ann.release, run, "pay", "error") == []
    for job in ("weekly", "send"):
        with pytest.raises(Refused, match="follows pay, which was declined"):
            desk.give(desk.oz.rerun, run, only=job)
    assert desk.give(desk.oz.rerun, run, only="last") == []
    assert desk.agree(run, "last") == ["last"]


def test_no_operator_alone_gets_past_an_include_that_is_left_out(rig):
    jobs = f"o: {{run: 1m error}}, pay: {{include: p, after: o, when: {{error: wait}}, {FRIDAY}}}"
    jobs += ", send: {run: 1m, after: pay}"
    desk = Desk(rig, f"p: {{jobs: {{a: {{run: 1m, {GUARD}}}, b: {{run: 1m}}}}}}\npay-out: {{jobs: {{{jobs}}}}}")
    run = desk.held_run()
    assert desk.give(desk.oz.release, run, "pay", "activate") == []
    assert desk.give(desk.oz.rerun, run, from_job="pay/b") == ["pay/b"]
    assert desk.held(run) == ["send"]


def test_no_job_is_sent_ahead_on_a_date_that_leaves_it_out(rig):
    rig.flags = {"jobs": "1"}
    desk = Desk(rig, f"w: {{overlap: allow, jobs: {{a: {{run: 1ms, {FRIDAY}}}}}}}")
    for day in ["2027-08-06"] * 8 + ["2027-08-05", "2027-08-06"] * 4:
        rig.client.submit("w", business_date=day)
    assert len(desk.go_on(10)) == 12


def test_its_calendar_is_followed_and_exported_by_name(rig):
    def calendar(*closed):
        return {"calendars": {"bank": {"closed": list(closed)}}}

    jobnets = "p: {jobs: {a: {run: 1m, only_on: {calendar: bank}}}}\nw: {jobs: {i: {include: p}}}"
    rig.apply(jobnets, calendar("2027-08-01"))
    with pytest.raises(Refused, match="jobnets outside this input: p"):
        rig.apply("other: {jobs: {a: {run: 1m}}}", calendar("2027-08-03"))
    rig.client.apply(calendar("2027-08-02"))
    run = rig.client.submit("w").id
    rig.play("09:00")
    assert rig.client.show(run).jobs["i/a"].state == "passed"
    exported = rig.client.export()
    assert exported["jobnets"]["p"]["jobs"]["a"]["only_on"][0]["calendar"] == "bank"
    assert {each.change for each in rig.client.apply(exported)} == {"unchanged"}


X = "x: {jobs: {a: {run: 10m}, b: {run: 1h error, after: a}, c: {run: 1m, after: b}}}\n"


def waiter(event, name="w", more=""):
    return f"{name}: {{{more} jobs: {{wait: {{wait_for: {event}}}, use: {{run: 5m, after: wait}}}}}}\n"


def waits(rig, *names):
    return [rig.client.runs(name)[0].jobs["wait"].state for name in names]


def test_pruning_changes_nothing_for_a_wait_that_is_written_later(rig):
    rig.apply(X + "y: {jobs: {a: {run: 1m}, b: {run: 1m, after: a, when: {finished: pass}}}}")
    rig.client.submit("x"), rig.client.submit("y")
    rig.play("09:00")
    rig.client.submit("y", business_date="2027-08-01")  # A jobnet's last success is kept.
    rig.play("12:00")
    rig.client.prune(older_than="1h")
    assert [run.business_date.day for run in rig.client.runs()] == [1]
    names = [f"{jobnet}-{job}" for jobnet in "xy" for job in "ab"]
    rig.apply("".join(waiter(f"{{jobnet: {name[0]}, job: {name[2]}}}", name) for name in names))
    for name in names:
        rig.client.submit(name)
    rig.take_over()
    rig.play("13:00")
    assert waits(rig, *names) == ["finished", "pending", "finished", "error"]


def test_a_wait_for_a_job_outlasts_a_takeover_and_a_rename(rig):
    rig.apply(X + waiter("{jobnet: x, job: a}") + waiter("{any: [{signal: s}, {jobnet: x, job: a}]}", "v"))
    for name in "xwv":
        rig.client.submit(name)
    rig.play("08:02")
    rig.take_over()
    rig.play("08:04")
    rig.apply(X.replace("x: {", "new: {was: x, "))
    rig.play("08:30")
    assert [f"{rig.client.runs(name)[0].ended_at:%H:%M}" for name in "wv"] == ["08:15", "08:15"]


def test_a_job_of_a_resting_run_counts(rig):
    rig.apply("x: {jobs: {a: {run: 1m}, b: {run: 1m, after: a, hold: true}}}\n" + waiter("{jobnet: x, job: a}"))
    rig.client.submit("x")
    rig.play("09:00")
    rig.client.submit("w")
    rig.play("09:01")
    assert waits(rig, "w") == ["finished"]


def test_an_edit_that_takes_an_awaited_job_away_is_refused(rig):
    rig.apply(X + "p: {jobs: {a: {run: 1m}}}\ny: {jobs: {i: {include: p}}}\n" + waiter("{jobnet: y, job: i/a}"))
    with pytest.raises(Refused, match="y no longer has the job i/a, so w would wait for its whole run"):
        rig.apply("p: {jobs: {b: {run: 1m}}}")
    rig.apply("p: {jobs: {b: {run: 1m}}}\n" + waiter("{jobnet: y, job: i/b}"))
    with pytest.raises(BadInput, match="x has no job d"):
        rig.apply(waiter("{jobnet: x, job: d}"))


def test_the_first_event_gives_its_outputs_and_a_run_with_an_unmatched_one_does_not_rest(rig):
    rig.apply(
        waiter("{any: [{signal: paid, match: id}, {signal: stop, match: []}]}", more="params: {id: 0}, overlap: allow,")
    )
    runs = [rig.client.submit("w", params={"id": each}).id for each in "123"]
    rig.play("08:10")
    rig.take_over()
    rig.client.signal("paid", params={"id": "2", "by": "card"})
    rig.client.signal("stop", run=runs[2], params={"by": "hand"})
    rig.client.signal("stop", params={"by": "night"})
    rig.play("08:20")
    assert [rig.client.show(run).jobs["wait"].outputs["by"] for run in runs] == ["night", "card", "hand"]


def test_a_wait_that_was_stored_with_only_its_match_goes_on(rig):
    rig.apply(waiter("{signal: paid, match: id}", more="params: {id: 7},"))
    rig.client.submit("w")
    rig.play("08:10")
    rig.sql("""UPDATE jobnet_jobs SET record = replace(record, '"waiting":[["7"],null,0,""]', '"match":["7"]')""")
    assert '"match":["7"]' in rig.sql("SELECT record FROM jobnet_jobs WHERE name = 'wait'")[0][0]
    rig.take_over()
    for value, state in (("8", "pending"), ("7", "finished")):
        rig.client.signal("paid", params={"id": value})
        rig.one_pass()
        assert waits(rig, "w") == [state]


def listed(rig, *files):
    """Each file is its name, its signature, and the time of its last change."""
    files = [(f"/in/{name}", signature, rig.instant(at)) for name, signature, at in files]
    rig._node.report(encode(Listing("a", "/in/*", files, 10 * SECOND)))
    rig.one_pass()
    rig.jump_by(60)
    rig.one_pass()


def test_an_old_file_does_not_count_after_a_takeover_or_a_chmod(rig):
    rig.apply(waiter("{file: /in/*, existing: false}"))
    run = rig.client.submit("w").id
    rig.play("08:10")
    listed(rig, ("old", "1-1", "07:00"))
    rig.take_over()
    listed(rig, ("old", "1-1", "07:00"), ("unseen", "1-1", "07:30"))
    listed(rig, ("old", "1-1", "08:11"))
    assert waits(rig, "w") == ["pending"]
    listed(rig, ("old", "1-1", "08:11"), ("new", "1-1", "08:12"))
    assert rig.client.show(run).jobs["wait"].outputs == {"file": "/in/new"}


def test_a_trigger_with_existing_takes_each_old_file_once_and_for_today(rig):
    jobnet = "w: {triggers: {t: {events: {any: {file: /in/*, existing: true%s}}}}, jobs: {a: {run: 1s}}}"
    rig.apply(jobnet % "" + "\nv: {triggers: {t: {events: {any: {file: /in/*}}}}, jobs: {a: {run: 1s}}}")
    rig.play("08:10")
    old = ("a", "1-1", "2027-07-20 07:00"), ("b", "1-1", "2027-07-20 07:00")
    listed(rig, *old)
    rig.take_over()
    listed(rig, *old)
    rig.apply(jobnet % ", agent: a")
    rig.play("08:20")
    listed(rig, *old)
    found = sorted((run.jobnet, str(run.business_date), run.params["file"]) for run in rig.client.runs())
    assert found == [("w", "2027-08-02", "/in/a"), ("w", "2027-08-02", "/in/b")]


@pytest.mark.parametrize(
    ("first", "then", "day"),
    [
        ("begins: 2027-08-03", None, "08-03"),
        ("begins: 2027-08-03 07:00", None, "08-03"),
        ("enabled: false", "", "08-02"),
    ],
)
def test_files_wait_for_a_trigger_with_existing_that_is_not_yet_active(rig, first, then, day):
    jobnet = "w: {triggers: {t: {events: {any: {file: /in/*, existing: true}}, %s}}, jobs: {a: {run: 1s}}}"
    rig.apply(jobnet % first)
    rig.play("08:10")
    files = ("a", "1-1", "2027-07-20 07:00"), ("b", "1-1", "2027-08-02 08:05")
    listed(rig, *files)
    rig.play("2027-08-03 08:00")
    assert not rig.client.runs()
    if then is not None:
        rig.apply(jobnet % then)
        rig.one_pass()
    listed(rig, *files)
    listed(rig, *files)
    found = sorted((str(run.business_date), run.params["file"]) for run in rig.client.runs())
    assert found == [(f"2027-{day}", "/in/a"), (f"2027-{day}", "/in/b")]


def books(*closed):
    month = {"run": "1m", "only_on": {"nth_business_day": -1, "calendar": "bank"}}
    jobnet = {"triggers": {"t": {"cron": "0 22 * * *"}}, "jobs": {"month": month}}
    bank = {"closed": [f"2027-{day}" for day in closed]}
    return {"timezone": "Europe/Paris", "calendars": {"bank": bank}, "jobnets": {"books": jobnet}}


@pytest.mark.parametrize(
    ("before", "after", "fate"),
    [([], ["08-31"], "from 2027-08-31 to 2027-08-30, .* on neither"), (["08-31"], [], "to 2027-08-31, .* on both")],
)
def test_a_change_of_calendar_that_would_drop_or_double_a_job_is_refused(rig, before, after, fate):
    rig.jump_by(27 * 86400)
    rig.client.apply(books(*before))
    rig.play("2027-08-30 21:00")
    rig.client.apply(books(*after), dry_run=True)
    rig.play("2027-08-30 22:30")
    with pytest.raises(Refused, match=f"In books, the date of the job month moves .*{fate}"):
        rig.client.apply(books(*after))
    assert "the job month moves" in rig.client.apply(books(*after), force=True)[0].notes[0]
    rig.play("2027-09-01 08:00")
    rig.client.apply(books(*before))


NIGHTLY = "triggers: {t: {cron: '0 22 * * *'}},"
BRANCHES = (
    f"x: {{{NIGHTLY} jobs: {{a: {{run: 30m}}, b: {{run: 1m error}}, c: {{run: 1m, after: b}}, d: {{run: 2h}}}}}}\n"
)
DUE = f"{NIGHTLY} deadline: '23:30',"


def test_the_map_the_paths_and_impact_go_by_the_awaited_job(rig):
    others = waiter("{jobnet: x, job: c}", "v", DUE) + waiter("{any: [{jobnet: x}, {signal: s}]}", "u", DUE)
    rig.apply(BRANCHES + waiter("{jobnet: x, job: a}", more=DUE) + others)
    rig.play("22:00:30")
    rig.play("22:05")
    assert said(rig) == {"x": "error in job b", "w": "awaits x/a", "v": "blocked by x", "u": "awaits signal s"}
    impact = rig.client.impact(rig.client.runs("x")[0].id)
    assert {each.jobnet for each in impact.runs} == {"u", "v"}
    deadlines = {each.jobnet: each for each in impact.deadlines}
    assert {name: each.state for name, each in deadlines.items()} == {"w": "on_track", "v": "at_risk", "u": "at_risk"}
    assert deadlines["w"].path == ["x/a", "w/wait", "w/use"]
    assert deadlines["v"].path == ["x/b", "v/wait"]
    assert (
        deadlines["u"]
        .must_come_by[0]
        .text.startswith("The signal s, or else the jobnet x, must come by 2027-08-02 23:29")
    )


def test_a_forecast_expects_no_signal_for_a_wait_that_a_jobnet_has_always_ended(rig):
    x = f"x: {{{NIGHTLY} jobs: {{a: {{run: 10m}}}}}}\n"
    rig.apply(x + waiter("{any: [{signal: s}, {jobnet: x}]}", more=DUE))
    rig.play("2027-08-03 21:00")

    def tonight():
        (found,) = (each for each in rig.client.deadlines() if each.business_date.day == 3)
        return found.state, found.path, found.must_come_by

    assert tonight() == ("on_track", ["x/a", "w/wait", "w/use"], [])
    rig.client.pause("x")
    assert tonight()[:2] == ("at_risk", ["wait for signal s or jobnet x", "w/wait"])
