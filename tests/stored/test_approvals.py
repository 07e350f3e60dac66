"""Holds that a group must approve, and what reruns, marks and overrides can do to any hold."""

import pytest

from jobnet.client.credentials import Credentials
from jobnet.engine.graph.approvals import Approvals
from jobnet.errors import Denied, Refused
from tests.stored.desk import PAYMENTS, Desk

pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
BY = "hold: {by: treasury, count: 2}"
PLAIN = PAYMENTS.replace(BY, "hold: true")
AFTER = ["pay", "send", "tell"]


def test_it_takes_that_many_different_members(rig):
    desk = Desk(rig)
    run = desk.held_run()
    for same in (desk.ann, desk.ann, desk.person(" ANN ", "treasury"), desk.person("ann", "treasury", subject="1")):
        assert desk.give(same.release, run, "pay") == []
    job = desk.oz.show(run).jobs["pay"]
    assert job.detail == "It waits for approval by 2 members of treasury. So far: ann (approve)."
    assert [(each.who, each.choice) for each in job.votes] == [("ann", "approve")]
    assert desk.give(desk.person("ann", "treasury", subject="2").release, run, "pay") == AFTER


def test_one_person_is_one_approver_under_any_name(rig):
    desk = Desk(rig)
    run = desk.held_run()
    for name in ("Ann Old", "Ann New"):
        assert desk.give(desk.person(name, "treasury", subject="1").release, run, "pay") == []


def test_outsiders_and_commands_on_the_database_have_no_say(rig):
    desk = Desk(rig)
    run = desk.held_run()
    for action in ("activate", "error", "pass", "bypass"):
        with pytest.raises(Denied, match="you are not in treasury"):
            desk.person("sam", "sales").release(run, "pay", action)
        with pytest.raises(Denied, match="only if it comes from a token or a sign-in"):
            rig.client.release(run, "pay", action)


def test_the_scheduler_judges_each_vote_itself(rig, monkeypatch):
    desk = Desk(rig)
    run = desk.held_run()
    monkeypatch.setattr("jobnet.client.implementations.run_commands._check_early", lambda *_: None)
    for client in (rig.client, desk.oz):
        with pytest.raises(Refused, match="needs 2 members of treasury"):
            desk.give(client.release, run, "pay")


def test_both_may_vote_while_no_scheduler_is_up(rig):
    desk = Desk(rig)
    run = desk.held_run()
    desk.ann.release(run, "pay")
    desk.bob.release(run, "pay")
    assert desk.go_on() == AFTER


CAUSES = f"""
    first: {{jobs: {{only: {{run: 1m}}}}}}
    parent: {{jobs: {{child: {{submit: pay-out}}}}}}
    pay-out:
      overlap: allow
      triggers:
        clock: {{cron: 0 9 5 * *}}
        told: {{events: {{any: {{signal: go}}}}}}
        paired: {{events: {{all: [{{signal: one}}, {{signal: two}}]}}}}
        follows: {{events: {{any: {{jobnet: first}}}}}}
      jobs:
        prepare: {{run: 1m}}
        other: {{wait_for: {{signal: other}}}}
        pay: {{run: 1m, after: prepare, {BY}}}
"""


def _on_a_run(deed):
    def cause(desk, ann):
        deed(ann, desk.held_run())

    return cause


def _as_a_job(desk, ann):
    run = desk.rig.client.context.run
    with desk.rig.database.read() as connection:
        people = run(connection, ann.submit("parent", delay="30d").id).people
    desk.rig.client.acting("default", "a job", True, Credentials("viewer", acts_for=people)).submit("pay-out")


HANDS = {
    "submit": lambda desk, ann: ann.submit("pay-out"),
    "batch": lambda desk, ann: ann.submit_many("pay-out", [{}]),
    "on the database": lambda desk, ann: desk.rig.client.acting("default", "ann").submit("pay-out"),
    "backfill": lambda desk, ann: ann.backfill("pay-out", start="2027-07-05", until="2027-07-06"),
    "schedule": lambda desk, ann: [
        each.schedule("pay-out", "s", at=at) for each, at in ((ann, "2027-08-02 08:20"), (desk.oz, "2027-08-02 08:30"))
    ],
    "signal": lambda desk, ann: ann.signal("go"),
    "half of a pair": lambda desk, ann: (ann.signal("one"), desk.go_on(), desk.oz.signal("two")),
    "upstream": lambda desk, ann: ann.submit("first"),
    "done upstream": lambda desk, ann: ann.done("first", date="2027-08-02", cascade=True),
    "parent": lambda desk, ann: ann.submit("parent"),
    "a job of hers": _as_a_job,
    "early signal": lambda desk, ann: (ann.signal("other", business_date="2027-08-02"), desk.held_run()),
    "hold for a date": lambda desk, ann: (ann.override("pay-out", "2027-08-02", hold="other"), desk.held_run()),
    "signal to a wait": _on_a_run(lambda ann, run: ann.signal("other")),
    "signal to the run": _on_a_run(lambda ann, run: ann.signal("other", run=run)),
    "rerun": _on_a_run(lambda ann, run: ann.rerun(run, only="prepare")),
    "mark": _on_a_run(lambda ann, run: ann.mark(run, "other", "finished")),
    "override": _on_a_run(lambda ann, run: ann.override(run=run, bypass="other")),
}


@pytest.mark.parametrize("hand", HANDS)
def test_nobody_approves_what_they_had_a_hand_in(rig, hand):
    desk = Desk(rig, CAUSES)
    HANDS[hand](desk, desk.person("ann", "treasury", subject="1"))
    desk.go_on()
    [run] = [each.id for each in desk.oz.runs("pay-out")]
    with pytest.raises(Denied, match="had no hand in it"):
        desk.person("ann", "treasury", subject="1").release(run, "pay")
    assert desk.agree(run) == ["pay"]


def test_a_vote_is_void_once_the_member_has_had_a_hand_in_the_run(rig):
    desk = Desk(rig, CAUSES)
    run = desk.held_run()
    desk.give(desk.ann.release, run, "pay")
    desk.ann.signal("other")
    assert desk.give(desk.bob.release, run, "pay") == []


def test_one_member_declines_and_a_rerun_asks_again(rig):
    desk = Desk(rig)
    run = desk.held_run()
    desk.give(desk.ann.release, run, "pay")
    desk.give(desk.bob.release, run, "pay", "error")
    shown = desk.oz.show(run)
    assert (shown.state, shown.jobs["pay"].detail) == ("error", "Declined by bob.")
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run) == AFTER


@pytest.mark.parametrize("jobnets", [PAYMENTS, PLAIN], ids=["by", "plain"])
@pytest.mark.parametrize("how", ["was declined", "has not been approved"])
def test_nothing_starts_what_follows_a_declined_or_undecided_job(rig, jobnets, how):
    desk = Desk(rig, jobnets)
    desk.failing = set() if how == "was declined" else {"prepare"}
    run = desk.held_run()
    if how == "was declined":
        desk.give(desk.ann.release, run, "pay", "error")
    for keys in ({"only": "send"}, {"from_job": "send"}, {"only": "tell"}):
        with pytest.raises(Refused, match=f"follows pay, which {how}"):
            desk.bob.rerun(run, **keys)
    for job in AFTER:
        with pytest.raises(Refused, match=how):
            desk.bob.mark(run, job, "finished")
    assert desk.ran == ["prepare"]


def test_a_bypass_does_not_answer_for_a_declined_job_that_is_asked_again(rig):
    desk = Desk(rig, PLAIN.replace("tell: {run: 1m, after: send}", "tell: {wait_for: {signal: never}}"))
    run = desk.held_run()
    desk.give(desk.ann.release, run, "pay", "error")
    desk.oz.override("pay-out", "2027-08-02", bypass="pay")
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.held(run) == ["pay"]


def test_always_and_when_let_a_job_follow_a_declined_one(rig):
    more = """
        tidy: {run: 1m, after: send, always: true}
        warn: {run: 1m, after: pay, when: {error: activate}}
    """
    desk = Desk(rig, PAYMENTS + more)
    run = desk.held_run()
    assert sorted(desk.give(desk.ann.release, run, "pay", "error")) == ["tidy", "warn"]
    assert [desk.give(desk.oz.rerun, run, only=job) for job in ("tidy", "warn")] == [["tidy"], ["warn"]]


@pytest.mark.parametrize(
    ("deed", "started"),
    [
        (lambda each, run: each.release(run, "pay", "pass"), []),
        (lambda each, run: each.release(run, "pay", "bypass"), ["send", "tell"]),
        (lambda each, run: each.override(run=run, bypass="pay"), ["send", "tell"]),
        (lambda each, run: each.mark(run, "pay", "finished"), ["send", "tell"]),
    ],
    ids=["pass", "bypass", "override", "mark"],
)
def test_pass_bypass_and_mark_need_as_many_who_say_the_same(rig, deed, started):
    desk = Desk(rig)
    run = desk.held_run()
    desk.ann.release(run, "pay")
    deed(desk.bob, run)
    assert (desk.go_on(), desk.held(run)) == ([], ["pay"])
    deed(desk.cy, run)
    assert (desk.go_on(), desk.oz.show(run).state) == (started, "finished")
    assert "by bob and cy." in desk.oz.show(run).jobs["pay"].detail


def test_done_needs_as_many_who_say_the_same(rig):
    desk = Desk(
        rig, PAYMENTS + "    next: {triggers: {t: {events: {any: {jobnet: pay-out}}}}, jobs: {book: {run: 1m}}}"
    )
    run = desk.ann.submit("pay-out").id
    desk.give(desk.oz.cancel, run)
    for subject, keys in ((run, {}), ("pay-out", {"date": "2027-08-02"})):
        for client in (desk.oz, desk.ann, rig.client):
            with pytest.raises(Denied):
                client.done(subject, **keys)
    for client, cascade in ((desk.bob, True), (desk.bob, True), (desk.cy, False)):
        with pytest.raises(Refused, match="a further 1 member of treasury"):
            client.done(run, cascade=cascade)
    assert desk.go_on() == []
    desk.dee.done(run, cascade=True)
    assert desk.go_on() == ["book"]


def test_done_for_many_runs_counts_a_vote_for_each(rig):
    desk = Desk(rig)
    desk.oz.submit("pay-out", delay="5d")
    assert "you are not in treasury" in desk.oz.done_many("pay-out")[0].refusal
    assert "a further 1 member" in desk.ann.done_many("pay-out", dry_run=True)[0].refusal
    assert "a further 1 member" in desk.bob.done_many("pay-out")[0].refusal
    assert desk.ann.done_many("pay-out")[0].refusal is None
    desk.go_on()
    assert [run.reason for run in desk.oz.runs()] == ["done"]


def test_a_rerun_of_a_follower_that_failed_needs_no_new_approval(rig):
    desk = Desk(rig)
    desk.failing = {"send"}
    run = desk.held_run()
    assert desk.agree(run) == ["pay", "send"]
    assert desk.give(desk.oz.rerun, run) == ["send", "tell"]


@pytest.mark.parametrize("marked", [False, True])
def test_a_follower_that_succeeded_asks_again_and_the_held_job_is_not_repeated(rig, marked):
    desk = Desk(rig)
    run = desk.held_run()
    desk.agree(run)
    if marked:
        desk.give(desk.oz.mark, run, "send", "error")
    assert desk.give(desk.oz.rerun, run, **{} if marked else {"from_job": "send"}) == []
    assert desk.held(run) == ["send"]
    desk.give(desk.ann.release, run, "send", "error")
    with pytest.raises(Refused, match="follows send, which was declined"):
        desk.oz.rerun(run, only="tell")
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run, "send") == ["send", "tell"]
    assert desk.give(desk.oz.rerun, run, only="tell") == []


def test_a_rerun_before_the_hold_voids_votes_and_approvals(rig):
    desk = Desk(rig)
    desk.failing = {"send"}
    run = desk.held_run()
    desk.give(desk.ann.release, run, "pay")
    assert desk.give(desk.oz.rerun, run, only="prepare") == ["prepare"]
    assert desk.agree(run) == ["pay", "send"]
    assert desk.give(desk.oz.rerun, run, only="prepare") == ["prepare"]
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run, "send") == ["send", "tell"]


def test_a_rerun_before_an_approved_job_that_has_yet_to_start_holds_it_again(rig):
    jobs = f"a: {{run: 2h}}, b: {{run: 1m, after: a}}, pay: {{run: 1m, after: b, delay: 5h, {BY}}}"
    desk = Desk(rig, f"pay-out: {{jobs: {{{jobs}}}}}")
    run = desk.held_run()
    desk.go_on(2 * 3600)
    desk.agree(run)
    assert desk.give(desk.oz.rerun, run, only="a") == ["a"]
    with pytest.raises(Refused, match="Job a, which comes before pay, is being rerun"):
        desk.ann.release(run, "pay")
    assert (desk.go_on(9 * 3600), desk.held(run)) == ([], ["pay"])


def test_an_operator_cannot_have_it_passed_by_leaving_out_what_comes_before(rig):
    desk = Desk(rig, PAYMENTS.replace("prepare: {run: 1m}", "prepare: {run: 1m, hold: true}"))
    run = desk.held_run()
    desk.give(desk.oz.release, run, "prepare", "pass")
    assert desk.held(run) == ["pay"]
    assert (desk.agree(run, action="pass"), desk.oz.show(run).state) == ([], "finished")
    with pytest.raises(Refused, match="follows pay"):
        desk.oz.rerun(run, only="send")


def test_a_branch_that_is_not_taken_asks_nobody(rig):
    join = "        join: {run: 1m, after: [prepare, tell]}"
    desk = Desk(rig, PAYMENTS.replace(BY, f"{BY}, when: {{finished: pass}}") + join)
    desk.failing = {"prepare"}
    run = desk.held_run()
    assert desk.give(desk.oz.rerun, run) == ["prepare", "join"]


HOLDERS = {
    "include": "{include: pay-out}",
    "items": "{include: pay-out, for_each: [1]}",
    "child": "{submit: pay-out}",
}


@pytest.mark.parametrize("kind", HOLDERS)
def test_a_job_that_holds_it_is_no_way_round(rig, kind):
    jobs = f"start: {{run: 2h}}, all: {HOLDERS[kind][:-1]}, after: start}}, book: {{run: 1m, after: all}}"
    desk = Desk(rig, PAYMENTS + f"    outer: {{jobs: {{{jobs}}}}}")
    run = desk.held_run("outer")
    for which in ({"run": run}, {"jobnet": "outer", "date": "2027-08-02"}):
        with pytest.raises(Refused, match="can be bypassed only by them"):
            desk.oz.override(**which, bypass="all")
    desk.go_on(2 * 3600)
    [inner] = [each.id for each in desk.oz.runs(state="held")]
    desk.give(desk.ann.release, inner, *desk.held(inner), "error")
    with pytest.raises(Refused, match="follows all"):
        desk.oz.rerun(run, only="book")
    with pytest.raises((Refused, Denied)):
        desk.oz.mark(run, "all", "finished")
    with pytest.raises(Denied):
        desk.oz.done(run)
    if kind == "child":
        with pytest.raises(Denied, match="To waive a child run"):
            desk.oz.waive(inner)
    desk.give(desk.oz.rerun, run, again=True)
    assert desk.agree(inner, *desk.held(inner))[-1] == "book"
    assert desk.give(desk.oz.rerun, run, only="book") == []


def test_a_bypass_from_before_the_hold_had_a_group_is_not_obeyed(rig):
    desk = Desk(rig, PLAIN)
    desk.oz.override("pay-out", "2027-08-02", bypass="pay")
    rig.apply(PAYMENTS)
    assert desk.held(desk.held_run()) == ["pay"]


def test_a_version_from_before_the_hold_is_not_rerun(rig):
    desk = Desk(rig, PAYMENTS.replace(f", {BY}", ""))
    run = desk.held_run()
    rig.apply(PAYMENTS)
    with pytest.raises(Refused, match="now needs 2 members of treasury"):
        desk.oz.rerun(run, only="pay", same_version=True)
    assert desk.give(desk.oz.rerun, run, only="send", latest=True) == []


def test_a_rename_keeps_the_votes_and_who_is_involved(rig):
    desk = Desk(rig)
    run = desk.ann.submit("pay-out").id
    desk.go_on()
    desk.give(desk.bob.release, run, "pay")
    rig.apply(PAYMENTS.replace("pay-out:", "renamed:\n      was: pay-out"))
    rig.client.prune_audit("1s")
    with pytest.raises(Denied):
        desk.ann.release(run, "pay")
    assert desk.give(desk.cy.release, run, "pay") == AFTER


def test_a_forecast_supposes_that_the_group_agrees(rig):
    desk = Desk(rig)
    desk.held_run()
    what_if = {"script": [{"at": "2027-08-02 10:00", "release": "pay-out/pay"}]}
    assert [run.state for run in rig.client.outlook(what_if=what_if).runs] == ["finished"]
    what_if = {"script": [{"at": "2027-08-02 10:00", "override": "pay-out", "date": "2027-08-02", "bypass": "pay"}]}
    assert "can be bypassed only by them" in str(rig.client.outlook(what_if=what_if).notes)


def test_a_second_try_leaves_to_an_operator_what_follows_a_job_that_the_group_has_passed(rig):
    tries = "business_dates: once\n      triggers: {t: {cron: '30 8,20 * * *'}}\n      jobs:"
    desk = Desk(rig, PAYMENTS.replace("jobs:", tries))
    desk.failing = {"send"}
    desk.go_on()
    [run] = [each.id for each in desk.oz.runs()]
    desk.agree(run)
    desk.give(desk.oz.rerun, run, only="pay")
    desk.agree(run, action="pass")
    assert desk.go_on(12 * 3600) == []
    assert "needs an operator" in desk.oz.runs()[0].detail


@pytest.mark.parametrize("first", ["{wait_for: {signal: never}}", "{submit: fetch}"])
def test_a_wait_or_a_child_that_is_left_out_does_not_pass_it(rig, first):
    fetch = "    fetch: {jobs: {get: {run: 1m error}}}"
    desk = Desk(rig, PAYMENTS.replace("prepare: {run: 1m}", f"prepare: {first}") + fetch)
    run = desk.held_run()
    if "wait_for" in first:
        desk.give(desk.oz.mark, run, "prepare", "passed")
    else:
        desk.give(desk.oz.waive, desk.oz.runs("fetch")[0].id)
        desk.give(desk.oz.rerun, run)
    assert desk.held(run) == ["pay"]


@pytest.mark.parametrize(
    ("kind", "inside"), [("run: 1m, for_each: [1, 2, 3]", ["pay/0", "pay/1"]), ("include: two", ["pay/a", "pay/b"])]
)
def test_a_rerun_inside_a_held_job_asks_again_once_for_all(rig, kind, inside):
    two = "    two: {jobs: {a: {run: 1m}, b: {run: 1m}}}"
    desk = Desk(rig, PAYMENTS.replace("pay: {run: 1m,", f"pay: {{{kind},") + two)
    desk.failing = set(inside)
    run = desk.held_run()
    desk.agree(run)
    with pytest.raises(Denied):
        desk.oz.mark(run, inside[0], "finished")
    assert (desk.give(desk.oz.rerun, run), desk.held(run)) == ([], inside)
    desk.give(desk.ann.release, run, "pay", "error")
    assert desk.oz.show(run).state == "error"
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run) == [*inside, "send", "tell"]


def test_what_follows_an_approved_job_that_failed_needs_the_group_to_go_on(rig):
    desk = Desk(rig)
    desk.failing = {"pay"}
    run = desk.held_run()
    desk.agree(run)
    with pytest.raises(Refused, match="needs an approval and has not succeeded"):
        desk.oz.rerun(run, from_job="send")
    for member in (desk.ann, desk.bob):
        desk.give(member.mark, run, "pay", "finished")
    assert desk.give(desk.oz.rerun, run) == ["send", "tell"]


def test_a_decision_on_what_has_been_rerun_since_is_refused(rig):
    desk = Desk(rig)
    run = desk.held_run()
    seen = desk.bob.show(run).revision
    desk.give(desk.ann.release, run, "pay", revision=seen)
    desk.give(desk.oz.rerun, run, from_job="prepare")
    with pytest.raises(Refused, match="rerun since you looked"):
        desk.bob.release(run, "pay", revision=seen)
    seen = desk.bob.show(run).revision
    desk.give(desk.ann.release, run, "pay", revision=seen)
    assert desk.give(desk.bob.release, run, "pay", revision=seen) == AFTER
    [row] = desk.oz.report(start="2027-08-02", until="2027-08-02").rows
    assert row.rerun and [each.who for each in row.approvals] == ["ann", "ann", "bob"]


def test_what_comes_before_a_child_that_is_held_is_not_rerun_under_it(rig):
    desk = Desk(rig, PAYMENTS + "    outer: {jobs: {start: {run: 1m}, all: {submit: pay-out, after: start}}}")
    with pytest.raises(Refused, match="Job all is under way"):
        desk.oz.rerun(desk.held_run("outer"), only="start")


def test_an_approved_child_is_rerun_only_through_its_parent(rig):
    desk = Desk(
        rig, PAYMENTS.replace("pay: {run: 1m,", "pay: {submit: payer,") + "    payer: {jobs: {wire: {run: 1m}}}"
    )
    desk.failing = {"wire"}
    run = desk.held_run()
    desk.agree(run)
    with pytest.raises(Refused, match=f"Rerun run {run}"):
        desk.oz.rerun(desk.oz.runs("payer")[0].id)
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run) == ["wire", "send", "tell"]


@pytest.mark.parametrize(("action", "paid"), [("activate", 250), ("error", 0)])
def test_one_decision_is_enough_for_more_items_than_are_held_at_once(rig, action, paid):
    desk = Desk(rig, f"pay-out: {{jobs: {{pay: {{run: 0s error, for_each: {list(range(250))}, {BY}}}}}}}")
    run = desk.held_run()
    desk.agree(run)
    desk.give(desk.oz.rerun, run)
    assert desk.oz.show(run).jobs["pay"].items["held"] == 100
    started = desk.agree(run) if action == "activate" else desk.give(desk.ann.release, run, "pay", action)
    assert (len(started), desk.oz.show(run).state) == (paid, "error")


def test_a_long_flow_after_an_approval_is_walked_once(rig, monkeypatch):
    jobs = "".join(f", job-{number}: {{run: 0s}}" for number in range(60))
    desk, walks, before = (
        Desk(rig, f"pay-out: {{serial: true, jobs: {{pay: {{run: 0s, {BY}}}{jobs}}}}}"),
        [],
        Approvals.before,
    )
    run = desk.held_run()
    monkeypatch.setattr(Approvals, "before", lambda self, name: walks.append(name) or before(self, name))
    assert len(desk.agree(run)) == 61
    assert set(walks) == {"pay", "job-0"}


@pytest.mark.parametrize("kind", ["run: 1m error", "submit: payer"])
@pytest.mark.parametrize("action", ["activate", "error"])
def test_one_decision_reaches_the_items_that_wait_their_turn(rig, kind, action):
    payer = "    payer: {params: {item: 0}, jobs: {wire: {run: 1m error}}}"
    desk = Desk(
        rig, PAYMENTS.replace("pay: {run: 1m,", f"pay: {{{kind}, for_each: [1, 2, 3], max_parallel: 1,") + payer
    )
    run = desk.held_run()
    desk.agree(run)
    desk.give(desk.oz.rerun, run)
    started = desk.agree(run) if action == "activate" else desk.give(desk.ann.release, run, "pay", action)
    assert (len(started), desk.oz.show(run).state) == (3 * (action == "activate"), "error")


def test_a_new_version_that_asks_another_group_does_so_before_what_is_left(rig):
    desk = Desk(rig)
    desk.failing = {"send"}
    run = desk.held_run()
    desk.agree(run)
    rig.apply(PAYMENTS.replace(BY, "hold: {by: risk}"))
    assert desk.give(desk.oz.rerun, run, latest=True) == []
    assert desk.give(desk.person("rae", "risk").release, run, "send") == ["send", "tell"]


def test_a_hold_within_a_hold_asks_each_group_once(rig):
    desk = Desk(rig, PAYMENTS + "    outer: {jobs: {all: {include: pay-out, hold: {by: risk}}}}")
    desk.failing, risk = {"all/pay"}, desk.person("rae", "risk")
    run = desk.held_run("outer")
    desk.give(risk.release, run, "all")
    desk.agree(run, "all/pay")
    desk.give(desk.oz.rerun, run)
    assert desk.give(risk.release, run, "all") == []
    assert desk.agree(run, "all/pay") == ["all/pay", "all/send", "all/tell"]


def test_items_that_ask_in_place_of_the_held_job_are_approved_together(rig):
    desk = Desk(rig, PAYMENTS.replace("send: {run: 1m,", "send: {run: 1m, for_each: [1, 2],"))
    desk.failing = {"send/0", "send/1"}
    run = desk.held_run()
    desk.agree(run)
    desk.give(desk.oz.rerun, run, only="prepare")
    assert desk.give(desk.oz.rerun, run) == []
    assert desk.agree(run, "send") == ["send/0", "send/1", "tell"]


def test_a_child_that_has_only_failed_is_rerun_with_no_new_approval(rig):
    desk = Desk(
        rig, PAYMENTS.replace("send: {run: 1m,", "send: {submit: payer,") + "    payer: {jobs: {wire: {run: 1m}}}"
    )
    desk.failing = {"wire"}
    run = desk.held_run()
    desk.agree(run)
    assert desk.give(desk.oz.rerun, run) == ["wire", "tell"]
