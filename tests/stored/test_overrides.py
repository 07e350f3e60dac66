"""Changing one night: overrides and maintenance windows, through the client, the leader and SQL."""

import pytest
import yaml

from jobnet.errors import BadInput, NotFound, Refused

TODAY, TOMORROW = "2027-08-02", "2027-08-03"


def post(time="22:00", name="night", more="", jobs="a: {run: 10m}, b: {run: 10m}, c: {run: 10m}"):
    return f"post: {{serial: true, {more} triggers: {{{name}: {{business_day: '{time}'}}}}, jobs: {{{jobs}}}}}\n"


def runs(rig, jobnet="post"):
    """Each run's date, scheduled time, and reason or else state."""
    return [
        (run.business_date.day, f"{run.scheduled_at:%d %H:%M}", run.reason or run.state)
        for run in reversed(rig.client.runs(jobnet))
    ]


def coming(rig, count=2, jobnet="post"):
    return [f"{each.at:%d %H:%M}" for each in rig.client.next(jobnet, count=count)]


def why(rig, at, jobnet="post"):
    return " ".join(rig.client.why(jobnet, at).sentences)


def test_every_answer_agrees_with_what_then_happens(rig):
    rig.apply(post())
    client = rig.client
    client.override("post", TODAY, skip=True, comment="strike")
    client.override("post", TOMORROW, move="25:00")
    client.override("post", "2027-08-04", move="18:00", bypass="b")
    client.override("post", "2027-08-05", hold=["b"])
    rig.play("09:00")
    assert coming(rig, 3) == coming(rig, 3, None) == ["04 01:00", "04 18:00", "05 22:00"]
    assert f"{client.jobnet('post').next_at:%d %H:%M}" == "04 01:00"
    assert "skipped by" in why(rig, TODAY)
    assert "(strike)" in why(rig, f"{TODAY} 22:00")
    assert "moved to 2027-08-04 01:00" in why(rig, f"{TOMORROW} 22:00")
    assert "moved to 2027-08-04 01:00" in why(rig, "2027-08-04 01:00")
    assert "job b is held" in why(rig, "2027-08-05")
    listed = [(each.skip, each.move and each.move.hour, each.hold, each.bypass) for each in client.overrides()]
    assert listed == [(True, None, [], []), (False, 1, [], []), (False, 18, [], ["b"]), (False, None, ["b"], [])]

    def outline(found):
        return sorted((run.scheduled_at, run.moved_from, run.state, run.jobs["b"].state) for run in found)

    forecast = client.forecast(until="2027-08-06 12:00")
    rig.play("2027-08-06 12:00")
    assert outline(client.runs("post")) == outline(forecast)
    assert runs(rig) == [
        (2, "02 22:00", "operator"),
        (3, "04 01:00", "finished"),
        (4, "04 18:00", "finished"),
        (5, "05 22:00", "held"),
    ]
    assert [run.jobs["b"].state for run in client.runs("post")[:2]] == ["held", "passed"]
    assert "moved from 2027-08-03 22:00" in why(rig, TOMORROW)
    backfill = client.backfill("post", TODAY, "2027-08-06")
    assert (backfill.runs, [each.reason for each in backfill.left_out]) == ([], ["operator", *["has_run"] * 3])
    assert [(each.who, each.comment, each.done) for each in client.audit("post") if each.options.get("skip")] == [
        (client.context.who, "strike", True)
    ]


@pytest.mark.parametrize(
    ("to", "cleared", "expected", "started"),
    [
        ("18:00", "17:00", "02 22:00", "02 22:00"),
        ("18:00", "19:00", "02 18:00", "02 18:00"),
        ("25:00", "21:00", "02 22:00", "02 22:00"),
        ("25:00", "23:00", "02 22:00", "02 23:00"),
        ("25:00", "2027-08-03 02:00", "03 01:00", "03 01:00"),
    ],
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_moved_firing_is_made_once_whenever_it_is_cleared(rig, to, cleared, expected, started):
    rig.apply(post())
    rig.client.override("post", TODAY, move=to)
    rig.play(cleared)
    assert rig.client.override("post", TODAY, clear=True) == rig.client.overrides() == []
    rig.take_over()
    rig.play("2027-08-03 12:00")
    assert runs(rig) == [(2, expected, "finished")]
    assert f"{rig.client.runs('post')[0].started_at:%d %H:%M}" == started


@pytest.mark.parametrize(
    ("to", "edited", "time", "name"),
    [
        ("25:00", "12:00", "23:00", "night"),
        ("25:00", "22:30", "23:00", "night"),
        ("25:00", "22:30", "21:00", "night"),
        ("25:00", "22:30", "22:00", "renamed"),
        ("18:00", "19:00", "23:00", "renamed"),
    ],
)
@pytest.mark.parametrize("outage", [False, True])
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_move_survives_a_retiming(rig, to, edited, time, name, outage):
    rig.apply(post().replace("'}}", "', start_within: forever}}"))
    rig.client.override("post", TODAY, move=to)
    (rig.jump if outage else rig.play)(edited)
    rig.apply(post(time, name))
    rig.play("2027-08-03 12:00")
    assert [each[:2] for each in runs(rig)] == [(2, "02 18:00" if to == "18:00" else "03 01:00")]


def test_an_override_reaches_a_firing_that_is_already_waiting(rig):
    rig.apply(
        "post: {triggers: {night: {cron: '0 20,21,22,23 * * *', start_within: forever}}, serial: true,"
        " jobs: {a: {run: 4h}, b: {run: 1m}}}"
    )
    rig.play("23:30")
    rig.client.override("post", TODAY, at="20:00", bypass="b")
    rig.client.override("post", TODAY, at="21:00", skip=True)
    rig.client.override("post", TODAY, at="22:00", move="36:00")
    rig.client.override("post", TODAY, at="23:00", move="40:00")
    rig.play("23:40")
    assert [each[2] for each in runs(rig)] == ["running", "operator", "not_due", "not_due"]
    rig.client.override("post", TODAY, at="40:00", clear=True)
    rig.take_over()
    rig.play("2027-08-03 19:00")
    assert [each[1:] for each in runs(rig)] == [
        ("02 20:00", "finished"),
        ("02 21:00", "operator"),
        ("02 23:00", "finished"),
        ("03 12:00", "finished"),
    ]
    assert rig.client.runs("post")[-1].jobs["b"].state == "passed"


def test_overrides_that_are_given_while_no_leader_is_up_act_when_one_comes(rig):
    rig.apply(post())
    rig.jump("2027-08-03 22:30")
    rig.client.override("post", TODAY, skip=True)
    rig.client.override("post", TOMORROW, move="23:00")
    assert rig.client.backfill("post", TODAY, "2027-08-04", dry_run=True).runs == []
    rig.play("2027-08-04 12:00")
    assert runs(rig) == [(2, "02 22:00", "operator"), (3, "03 23:00", "finished")]


def test_a_pause_takes_a_moved_firing_by_its_new_time(rig):
    rig.apply(post())
    rig.client.pause("post")
    rig.play("22:30")
    rig.client.override("post", TODAY, move="25:00")
    rig.client.override("post", TOMORROW, move="25:00")
    rig.client.resume("post")
    rig.play("2027-08-03 23:00")
    rig.client.pause("post")
    rig.play("2027-08-04 12:00")
    assert runs(rig) == [(2, "03 01:00", "finished")]
    assert "when it was paused" in why(rig, TOMORROW)


def test_a_skipped_date_in_a_pause_holds_up_nothing(rig):
    waiter = "report: {triggers: {t: {business_day: '21:00'}}, jobs: {w: {wait_for: {jobnet: post}}}}"
    rig.apply(post(more="business_dates: in_order,") + waiter)
    rig.client.pause("post")
    rig.client.override("post", TODAY, skip=True)
    rig.play("21:59")
    assert runs(rig, "report") == [(2, "02 21:00", "running")]
    rig.play("23:00")
    rig.client.resume("post")
    rig.play("2027-08-04 12:00")
    assert runs(rig) == [(3, "03 22:00", "finished")]
    assert runs(rig, "report") == [(2, "02 21:00", "error"), (3, "03 21:00", "finished")]


def test_a_firing_that_is_moved_earlier_meets_its_waiter(rig):
    rig.apply(post() + "report: {triggers: {t: {business_day: '23:00'}}, jobs: {w: {wait_for: {jobnet: post}}}}")
    rig.client.override("post", TODAY, move="18:00")
    rig.play("23:00")
    assert runs(rig, "report") == [(2, "02 23:00", "finished")]


def test_runs_that_events_make_are_delayed_or_skipped(rig):
    rig.apply("post: {triggers: {t: {events: {any: {signal: go}}}}, jobs: {a: {run: 1m}}}")
    rig.client.override("post", TODAY, move="20:00")
    rig.client.override("post", TOMORROW, skip=True)
    for day in (TODAY, TOMORROW):
        rig.play(f"{day} 10:00")
        rig.client.signal("go")
    rig.play(f"{TOMORROW} 11:00")
    assert runs(rig) == [(2, "02 20:00", "finished"), (3, "03 10:00", "operator")]


def test_one_live_run_is_overridden(rig):
    rig.apply(post())
    rig.play("22:05")
    run = rig.client.runs("post")[0].id
    [answer] = rig.client.override(run=run, bypass="b", hold="c")
    assert (answer.hold, answer.bypass) == (["c"], ["b"])
    rig.play("23:00")
    assert [job.state for job in rig.client.show(run).jobs.values()] == ["finished", "passed", "held"]


@pytest.mark.parametrize(
    ("given", "edit"),
    [
        ({"hold": "b"}, post(jobs="a: {run: 1m}")),
        ({"skip": True, "at": "22:00"}, post("23:00")),
        ({"move": "25:00", "trigger": "night"}, post(name="renamed")),
        ({"move": "25:00"}, post().replace("'}}", "', begins: 2027-08-03}}")),
    ],
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_an_edit_may_not_leave_a_coming_override_matching_nothing(rig, given, edit):
    rig.apply(post())
    rig.client.override("post", TODAY, **given)
    for dry_run in (True, False):
        with pytest.raises(Refused, match="jobnet override post --date 2027-08-02 --clear"):
            rig.apply(edit, dry_run=dry_run)
    assert rig.client.jobnet("post").version == 1
    rig.play("2027-08-03 12:00")
    assert rig.apply(edit) == {"post": "updated"}


def test_an_override_that_could_do_nothing_is_refused(rig):
    rig.apply(
        post(more="day_starts: '06:00',") + "twice: {triggers: {t: {cron: '0 9,10 * * *'}}, jobs: {a: {run: 1m}}}"
    )
    for error, words, jobnet, day, given in [
        (Refused, "no firing to come on the business date 2027-08-07", "post", "2027-08-07", {"skip": True}),
        (Refused, "several firings", "twice", TODAY, {"move": "12:00"}),
        (Refused, "is past", "post", TODAY, {"move": "07:00"}),
        (BadInput, "write 02:00 as 26:00", "post", TODAY, {"move": "02:00"}),
        (BadInput, "00:00 to 47:59", "post", TODAY, {"move": "48:00"}),
        (BadInput, "Say what to do", "post", TODAY, {}),
        (NotFound, "no job d", "post", TODAY, {"hold": "d"}),
        (NotFound, "no trigger nite", "post", TODAY, {"skip": True, "trigger": "nite"}),
        (NotFound, "no override", "post", TODAY, {"clear": True}),
    ]:
        with pytest.raises(error, match=words):
            rig.client.override(jobnet, day, **given)
    rig.play("22:15")
    with pytest.raises(Refused, match="already started"):
        rig.client.override("post", TODAY, hold="b")
    rig.play("23:00")
    with pytest.raises(Refused, match="already ended finished"):
        rig.client.override("post", TODAY, move="25:00")
    assert rig.client.overrides() == []


HOURLY = "post: {triggers: {t: {datetime: {minutes: 0}}}, jobs: {a: {run: 1m}}}"


@pytest.mark.parametrize("outage", [False, True])
def test_a_window_takes_its_firings_and_ends_by_itself(rig, outage):
    rig.apply(HOURLY)
    rig.client.tenant_pause(start=f"{TODAY} 09:30", until=f"{TODAY} 12:00", comment="upgrade")
    assert coming(rig, 3) == ["02 08:00", "02 09:00", "02 12:00"]
    [pause] = rig.client.jobnet("post").pauses
    assert (pause.scope, pause.in_force, pause.until.hour, pause.comment) == ("tenant", False, 12, "upgrade")
    (rig.jump if outage else rig.play)("11:00")
    assert rig.client.tenants()[0].paused
    rig.play("12:30")
    assert rig.times("post") == ["02 08:00", "02 09:00", "02 12:00"]
    assert "its tenant was paused by" in why(rig, f"{TODAY} 10:00")
    assert (rig.client.tenants()[0].paused, rig.client.jobnet("post").pauses) == (False, [])


@pytest.mark.parametrize("ending", ["by itself", "resumed", "outage"])
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_firings_catch_up_after_a_window(rig, ending):
    rig.apply(HOURLY)
    until = None if ending == "resumed" else f"{TODAY} 11:30"
    rig.client.pause("post", start=f"{TODAY} 09:30", until=until, catch_up=True)
    rig.play("10:30")
    assert runs(rig)[2:] == [(2, "02 10:00", "paused")]
    if ending == "outage":
        rig.jump("11:30")
    rig.take_over()
    rig.play("11:30")
    if ending == "resumed":
        rig.client.resume("post")
    rig.play("11:50")
    assert [f"{run.started_at:%H:%M}" for run in rig.client.runs("post")] == ["11:31", "11:30", "09:00", "08:00"]


def test_resume_ends_what_is_in_force_and_calls_off_only_the_window_that_it_names(rig):
    rig.apply(HOURLY)
    for hour in (12, 15):
        rig.client.pause("post", trigger="t", start=f"{TODAY} {hour}:00", until=f"{TODAY} {hour}:30")
    rig.client.pause("post", trigger="t", comment="now")
    rig.apply(HOURLY.replace("{t:", "{u:"))
    assert [each.trigger for each in rig.client.jobnet("post").pauses] == ["u"] * 3
    assert [len(rig.client.resume("post", trigger="u")) for _ in range(2)] == [1, 0]
    assert [each.begins.hour for each in rig.client.resume("post", trigger="u", start=f"{TODAY} 15:00")] == [15]
    assert "02 12:00" not in coming(rig, 8)
    assert [each.begins.hour for each in rig.client.resume("post", trigger="u", start=f"{TODAY} 12:00")] == [12]
    assert "02 12:00" in coming(rig, 8)
    with pytest.raises(BadInput, match="must end after"):
        rig.client.pause("post", until=f"{TODAY} 07:00")


def test_apply_tells_of_tonight_as_it_will_be(rig):
    def edit(time):
        document = {"timezone": "Europe/Paris", "jobnets": yaml.load(post(time), yaml.BaseLoader)}
        [change] = rig.client.apply(document)
        tonight = [(move.at.hour, move.already_fired) for move in change.tonight if move.business_date.day == 2]
        return tonight, f"{change.next_at:%d %H:%M}"

    edit("09:00")
    rig.jump("09:01")
    assert edit("10:00") == ([(9, True)], "02 10:00")
    rig.play("09:30")
    assert edit("07:00") == ([(10, False)], "03 07:00")
    assert edit("22:00") == ([(9, True)], "02 22:00")
    rig.client.override("post", TODAY, move="25:00")
    assert edit("08:00") == ([], "03 01:00")


def test_a_window_is_forgotten_with_the_audit_but_not_before_the_scheduler_is_past_it(rig):
    rig.apply(HOURLY)
    rig.client.pause("post", until=f"{TODAY} 09:30")
    rig.jump("11:30")
    rig.client.prune_audit("1h")
    rig.play("11:31")
    assert rig.times("post") == ["02 10:00", "02 11:00"]
    rig.client.prune_audit("1h")
    assert rig.sql("SELECT id FROM jobnet_windows") == []


def test_a_broken_override_stops_no_firing(rig):
    rig.apply(post())
    rig.client.override("post", TOMORROW, move="25:00")
    rig.sql("UPDATE jobnet_overrides SET record = '['")
    rig.play("23:00")
    assert runs(rig) == [(2, "02 22:00", "finished")]
