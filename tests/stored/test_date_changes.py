"""Each change to a date by itself: what a move comes to, who is credited, repeats, and the marks in `next`."""

import pytest

from jobnet.client.implementations import broken_deadlines
from jobnet.errors import BadInput, Denied, NotFound, Refused
from tests.stored.desk import Desk
from tests.stored.test_overrides import TODAY, TOMORROW, coming, post, runs

on_sqlite = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
NIGHT = """
    post: {deadline: "28:00", triggers: {night: {business_day: "25:00"}}, jobs: {a: {run: 10m}}}
    shop: {deadline: {at: "27:00", calendar: {weekend: []}},
           triggers: {t: {events: {any: {jobnet: post}}}}, jobs: {a: {run: 10m}}}
    lost: {deadline: {at: "26:00", calendar: {weekend: []}}, jobs: {a: {run: 10m}}}
"""


def credits(rig):
    return [(each.effect, each.job, each.who, each.comment) for one in rig.client.overrides() for each in one.changes]


def stored(rig):
    return rig.client.overrides(), rig.client.audit()


def test_a_move_tells_its_times_and_the_deadlines_that_it_breaks(rig):
    rig.apply(NIGHT)
    rig.play("2027-08-03 08:00")
    before = stored(rig)

    def outcome(to, **options):
        [answer] = rig.client.override("post", TOMORROW, move=to, **options)
        return answer.outcome

    foretold = {to: outcome(to, dry_run=True) for to in ("23:00", "26:45", "28:00")}
    assert stored(rig) == before
    assert [[each.jobnet for each in one.deadlines.broken] for one in foretold.values()] == [
        [],
        ["shop"],
        ["shop", "post"],
    ]
    assert foretold["23:00"].seconds == -7200
    assert foretold["23:00"].detail.startswith("This moves post for 2027-08-03 2h earlier: ")
    assert foretold["26:45"].detail == (
        "This moves post for 2027-08-03 1h45m later: from Wed 2027-08-04 01:00:00 CEST to Wed 2027-08-04 02:45:00 CEST "
        "(Europe/Paris). It breaks 1 deadline: shop is due by Wed 2027-08-04 03:00 CEST, and would succeed "
        "at Wed 03:05."
    )
    assert outcome("26:45") == foretold["26:45"]
    again = outcome("28:00", dry_run=True)
    assert (f"{again.former:%H:%M}", [each.jobnet for each in again.deadlines.broken]) == ("02:45", ["post"])
    assert "At risk with or without it: shop " in again.detail and "lost" not in again.detail
    rig.play("2027-08-04 08:00")
    states = {each.jobnet: each.state for each in rig.client.deadlines() if str(each.business_date) == TOMORROW}
    assert states == {"post": "met", "shop": "missed", "lost": "missed"}


@on_sqlite
def test_a_move_says_what_its_forecast_guesses_and_is_made_even_without_one(rig, monkeypatch):
    rig.apply(NIGHT)
    rig.play("09:00")
    rig.client.override("post", TODAY, skip=True)
    [guessed] = rig.client.override("post", TODAY, move="29:00", dry_run=True)
    assert [each.jobnet for each in guessed.outcome.deadlines.broken] == ["post"]
    assert guessed.outcome.lifts_skip and "It lifts the skip by" in guessed.outcome.detail
    assert guessed.outcome.deadlines.guesses[0] in guessed.outcome.detail
    assert [each.id for each in guessed.changes] == [None]
    [far] = rig.client.override("post", "2028-08-02", move="29:00")
    monkeypatch.setattr(broken_deadlines.limits, "RUNS_AT_ONCE", 1)
    [crowded] = rig.client.override("post", TOMORROW, move="29:00")
    assert [each.outcome.deadlines.known for each in (guessed, far, crowded)] == [True, False, False]
    assert "breaks no" not in far.outcome.detail + crowded.outcome.detail
    assert coming(rig, 1) == ["04 05:00"]


@on_sqlite
def test_a_move_names_a_deadline_that_a_hold_has_put_at_risk_already(rig):
    rig.apply(NIGHT)
    rig.play("09:00")
    rig.client.override("post", TODAY, hold="a")
    [moved] = rig.client.override("post", TODAY, move="29:00", dry_run=True)
    assert moved.outcome.deadlines.detail.startswith("It breaks no further deadline. At risk with or without it: ")
    assert "post is due by" in moved.outcome.detail


@on_sqlite
def test_a_move_of_a_schedule_or_of_a_waiting_run_is_forecast_too(rig):
    rig.apply("post: {deadline: {at: '23:00', calendar: {weekend: []}}, jobs: {a: {run: 10m}}}")
    rig.client.schedule("post", "s", cron="0 22 * * *")
    rig.client.pause("post", until="2027-08-02 22:30", catch_up=True)
    for now in ("09:00", "22:10"):
        rig.play(now)
        [moved] = rig.client.override("post", TODAY, trigger="s", move="23:30", dry_run=True)
        assert [str(each.business_date) for each in moved.outcome.deadlines.broken] == [TODAY]


@on_sqlite
@pytest.mark.parametrize(("own", "bare", "late"), [("25:00", "03:00", "27:00"), ("22:00", "06:00", "30:00")])
def test_a_time_that_may_mean_the_next_morning_is_refused_with_both_spellings(rig, own, bare, late):
    rig.apply(post(own))
    with pytest.raises(BadInput, match=f'Write {late} for 2027-08-04 {bare}:00 CEST, or "2027-08-03 {bare}" for'):
        rig.client.override("post", TOMORROW, move=bare)
    assert rig.client.overrides() == []
    for written, meant in (("09:01", "03 09:01"), (late, f"04 {bare}"), (f"{TOMORROW} {bare}", f"03 {bare}")):
        [moved] = rig.client.override("post", TOMORROW, move=written)
        assert f"{moved.move:%d %H:%M}" == meant


@on_sqlite
def test_a_dry_run_of_any_change_stores_nothing(rig):
    rig.apply(post(more="tags: night,"))
    rig.client.override("post", TOMORROW, hold="b")
    before = stored(rig)
    assert rig.client.override(tag="night", date=TODAY, skip=True, dry_run=True)[0].skip
    assert rig.client.override("post", TOMORROW, clear=True, dry_run=True) == []
    assert rig.client.override("post", TOMORROW, bypass="b", dry_run=True)[0].bypass == ["b"]
    assert stored(rig) == before
    with pytest.raises(BadInput, match="--run goes only with"):
        rig.client.override(run=rig.client.submit("post").id, hold="b", dry_run=True)


def test_each_change_has_its_own_author_and_is_cleared_alone(rig):
    desk = Desk(rig, post())
    desk.ann.override("post", TODAY, move="23:00", comment="Late file")
    desk.bob.override("post", TODAY, bypass="b")
    [date] = desk.cy.override("post", TODAY, hold="c")
    assert credits(rig) == [("move", None, "ann", "Late file"), ("bypass", "b", "bob", None), ("hold", "c", "cy", None)]
    assert (date.who, date.comment) == ("cy", None)
    hold = date.changes[2].id
    for client, day in ((desk.oz, TOMORROW), (rig.client.acting("other"), TODAY)):
        with pytest.raises(NotFound):
            client.override("post", day, clear=True, change=hold)
    with pytest.raises(BadInput, match="only with --clear"):
        desk.oz.override("post", TODAY, skip=True, change=hold)
    with pytest.raises(BadInput, match="is empty"):
        desk.oz.override("post", TODAY, clear=True, change=[])
    rig.play("23:05")
    desk.oz.override("post", TODAY, clear=True, change=hold)
    assert [each[2] for each in credits(rig)] == ["ann", "bob"]
    rig.play("23:59")
    assert (runs(rig), desk.ran) == ([(2, "02 23:00", "finished")], ["a", "c"])


@on_sqlite
def test_clearing_a_hold_approves_nothing(rig):
    desk = Desk(rig)
    [date] = desk.oz.override("pay-out", TODAY, hold=["pay", "send"])
    run = desk.oz.submit("pay-out").id
    rig.play("08:30")
    desk.ann.override("pay-out", TODAY, clear=True, change=date.changes[0].id)
    assert (desk.go_on(), desk.held(run)) == ([], ["pay"])
    with pytest.raises(Denied, match="hand in"):
        desk.give(desk.ann.release, run, "pay")
    assert (desk.agree(run), desk.held(run)) == (["pay"], ["send"])


@on_sqlite
def test_clearing_one_triggers_change_leaves_the_hold_of_another_run(rig):
    rig.apply(post())
    [date] = rig.client.override("post", TODAY, trigger="night", bypass="b")
    run = rig.client.submit("post").id
    rig.play("08:01")
    rig.client.override(run=run, hold="b")
    rig.play("08:02")
    rig.client.override("post", TODAY, clear=True, change=date.changes[0].id)
    rig.play("09:00")
    assert rig.client.show(run).jobs["b"].state == "held"


@on_sqlite
@pytest.mark.parametrize("change", [{"skip": True}, {"move": "25:00"}, {"hold": "b"}, {"bypass": "b"}])
def test_a_repeat_changes_nothing(rig, change):
    desk = Desk(rig, post())
    [first] = desk.ann.override("post", TODAY, **change, comment="First", key="form")
    rig.play("09:00")
    before = stored(rig)
    assert desk.bob.override("post", TODAY, **change, comment="Second") == [first]
    assert stored(rig) == before
    desk.bob.override("post", TODAY, clear=True, change=first.changes[0].id)
    assert desk.ann.override("post", TODAY, **change, key="form") == rig.client.overrides() == []
    with pytest.raises(Refused, match="key has been used"):
        desk.ann.override("post", TOMORROW, **change, key="form")
    desk.cy.override("post", TODAY, **change)
    with pytest.raises(NotFound, match="cleared or replaced"):
        desk.bob.override("post", TODAY, clear=True, change=first.changes[0].id)
    assert [each[2] for each in credits(rig)] == ["cy"]


@on_sqlite
def test_a_repeated_waiver_or_hold_of_a_run_credits_nobody_else(rig):
    desk = Desk(rig, post(jobs="a: {run: 10m error}, b: {run: 1m}"))
    run = desk.oz.submit("post").id
    rig.play("08:01")

    def said_thrice(say):
        say(desk.ann)
        say(desk.bob)
        rig.play(desk.time_in(1))
        say(desk.cy)

    said_thrice(lambda person: person.override(run=run, hold="b"))
    rig.play("09:00")
    said_thrice(lambda person: person.waive(run))
    said_thrice(lambda person: person.waive("post", date="2027-08-01"))
    given = [(each.action, each.who) for each in rig.client.audit() if each.action not in ("apply", "submit")]
    assert given == [("waive", "ann"), ("waive", "ann"), ("override_job", "ann")]


def test_next_marks_each_firing_with_what_was_said_of_it(rig):
    rig.apply(post())
    client = rig.client
    client.waive("post", date=TODAY)
    client.override("post", TOMORROW, skip=True)
    client.override("post", "2027-08-04", hold=["a", "b"])
    client.override("post", "2027-08-04", at="22:00", bypass="b", move="25:00")
    client.done("post", date="2027-08-05")
    client.override("post", "2027-08-09", skip=True)
    rig.play("09:00")
    found = client.next("post", count=4, skipped=True)
    assert [
        (each.business_date.day, each.skipped, each.hold, each.bypass, each.waived, each.done) for each in found
    ] == [
        (2, False, [], [], True, False),
        (3, True, [], [], False, False),
        (4, False, ["a"], ["b"], False, False),
        (5, False, [], [], False, True),
        (6, False, [], [], False, False),
    ]
    assert client.next(count=4, skipped=True) == found
    assert client.next(count=4) == [each for each in found if not each.skipped]


@on_sqlite
def test_marks_keep_to_their_trigger_and_lock_value_and_a_skip_is_listed_once(rig):
    rig.apply("bill: {lock: '{customer}', params: {customer: none}, jobs: {a: {run: 1m}}}")
    client = rig.client
    for name in "xy":
        client.schedule("bill", name, cron="0 22,23 * * *", params={"customer": name})
    client.override("bill", TODAY, trigger="x", at="23:00", hold="a")
    client.waive("bill", date=TODAY, params={"customer": "y"})
    client.override("bill", TOMORROW, skip=True)
    rig.play("09:00")
    found = client.next("bill", count=5, skipped=True)
    assert {(each.trigger, each.at.hour, *each.hold, each.waived) for each in found[:4]} == {
        ("x", 22, False),
        ("y", 22, True),
        ("x", 23, "a", False),
        ("y", 23, True),
    }
    assert [(f"{each.at:%d %H}", each.skipped) for each in found[4:]] == [("03 22", True), ("04 22", False)]
