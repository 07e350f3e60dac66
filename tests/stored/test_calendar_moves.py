"""A change of calendar moves an occurrence, and neither drops nor doubles it."""

import pytest

MONTH_END = {"nth_business_day": -1, "time": "22:00"}
THE_31ST = {"cron": "0 22 31 3 *", "if_closed": "previous"}
AT = {"at": "2027-03-31 22:00", "if_closed": "previous"}
SHIFTED = {"cron": "0 22 1 4 *", "shift": -1}


def declare(rig, *closed, trigger=MONTH_END, deadline=None, **options):
    """Returns what `apply` says. With no trigger, the jobnet has only its run-time schedules."""
    triggers = {"triggers": {"end": trigger | {"calendar": "bank"}}} if trigger else {}
    jobnet = {"business_dates": "in_order", **triggers, "jobs": {"main": {"run": "10m"}}}
    jobnet |= {"deadline": deadline} if deadline else {}
    document = {"timezone": "Europe/Paris", "calendars": {"bank": {"closed": [f"2027-{day}" for day in closed]}}}
    changes = rig.client.apply(document | {"jobnets": {"close": jobnet}}, **options)
    assert not any(each.tonight for each in changes if "at once" in str(each.notes))
    return " ".join(note for each in changes for note in each.notes)


def made(rig):
    return [
        (f"{run.business_date:%m-%d}", run.started_at and f"{run.started_at:%m-%d %H:%M}", run.state)
        for run in reversed(rig.client.runs("close"))
    ]


@pytest.fixture
def rig(rig):
    rig.jump("2027-03-20 08:00")
    return rig


@pytest.mark.parametrize("trigger", [MONTH_END, THE_31ST, AT, SHIFTED, MONTH_END | {"start_within": "1m"}])
def test_an_occurrence_that_moves_into_the_past_fires_at_once(rig, trigger):
    declare(rig, trigger=trigger)
    rig.play("2027-03-30 22:30")
    said = "so it fires at once for 2027-03-30"
    assert said in declare(rig, "03-31", trigger=trigger, dry_run=True)
    assert said in declare(rig, "03-31", trigger=trigger)
    assert declare(rig, "03-31", trigger=trigger) == ""
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-30", "03-30 22:30", "finished")]
    assert rig.client.backfill("close", "2027-03-25", "2027-04-02", dry_run=True).runs == []


@pytest.mark.parametrize("pruned", [False, True])
def test_an_occurrence_that_has_a_run_does_not_fire_on_its_new_day(rig, pruned):
    declare(rig, "04-29", "04-30")
    rig.play("2027-04-29 08:00")
    if pruned:
        rig.client.submit("close", business_date="2027-04-27")
        rig.play("2027-04-29 09:00")
        rig.client.prune("1m")
    assert "It has a run, so it does not fire again" in declare(rig, "04-29")
    assert rig.client.next("close")[0].at.strftime("%m-%d") == "05-31"
    assert "fired at 2027-04-28 22:00" in str(rig.client.why("close", "2027-04-30"))
    rig.play("2027-06-01 08:00")
    # May is not kept waiting for 30 April.
    assert made(rig)[-1] == ("05-31", "05-31 22:00", "finished") and "04-30" not in dict(each[:2] for each in made(rig))
    assert rig.client.backfill("close", "2027-04-29", "2027-05-02", dry_run=True).runs == []


def test_it_stays_fired_through_later_edits(rig):
    declare(rig, "03-29", "03-30", "03-31")
    rig.play("2027-03-27 08:00")
    declare(rig)
    declare(rig, "03-31")
    declare(rig, "03-31", trigger=MONTH_END | {"time": "23:00"})
    declare(rig, trigger=MONTH_END | {"time": "23:00"})
    rig.take_over()
    rig.play("2027-05-01 08:00")
    assert made(rig) == [("03-26", "03-26 22:00", "finished"), ("04-30", "04-30 23:00", "finished")]


def test_a_day_that_is_closed_and_opened_again_fires_once(rig):
    declare(rig)
    rig.play("2027-03-30 22:30")
    declare(rig, "03-31")
    rig.play("2027-03-31 09:00")
    assert "does not fire again" in declare(rig)
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-30", "03-30 22:30", "finished")]


def test_it_stays_fired_through_a_calendar_that_gives_it_no_day(rig):
    declare(rig, "03-31", trigger=SHIFTED)
    rig.play("2027-03-31 09:00")
    declare(rig, "04-01", trigger=SHIFTED)
    assert "does not fire again" in declare(rig, trigger=SHIFTED)
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-30", "03-30 22:00", "finished")]


def test_it_stays_fired_after_it_has_shared_a_day_with_one_that_is_to_come(rig):
    two = {"cron": "0 22 30,31 3 *", "if_closed": "previous"}
    declare(rig, "03-30", trigger=two)
    rig.play("2027-03-30 09:00")
    declare(rig, "03-31", trigger=two)
    assert "does not fire again" in declare(rig, trigger=two)
    rig.play("2027-04-02 08:00")
    assert [each[0] for each in made(rig)] == ["03-29", "03-31"]


def test_a_day_that_a_fired_occurrence_has_left_again_is_free(rig):
    declare(rig, "03-29", "03-30", "03-31")
    rig.play("2027-03-27 08:00")
    for closed in ([], ["03-31"], []):
        assert "does not fire again" in declare(rig, *closed)
    declare(rig, trigger={"cron": "0 22 30 3 *"})
    rig.play("2027-04-02 08:00")
    assert [each[0] for each in made(rig)] == ["03-26", "03-30"]


def test_in_an_outage_the_firing_that_is_overdue_counts_as_made(rig):
    declare(rig, "03-31")
    rig.jump("2027-03-31 09:00")
    assert "does not fire again" in declare(rig)
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-30", "03-31 09:00", "finished")]


def test_an_occurrence_with_no_run_fires_on_its_new_day(rig):
    declare(rig, "03-31")
    rig.client.pause("close")
    rig.play("2027-03-31 09:00")
    rig.client.resume("close")
    rig.client.waive("close", date="2027-03-30")
    assert declare(rig) == ""
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-31", "03-31 22:00", "finished")]


def test_a_paused_trigger_makes_no_run_and_apply_says_so(rig):
    declare(rig)
    rig.client.pause("close")
    rig.play("2027-03-30 22:30")
    assert "paused, so it makes no run" in declare(rig, "03-31")
    rig.client.resume("close")
    rig.play("2027-04-02 08:00")
    assert made(rig) == []


@pytest.mark.parametrize("is_a_schedule", [False, True])
@pytest.mark.parametrize("resumed_first", [False, True])
def test_a_date_that_moves_into_a_pause_is_due_and_has_a_reason(rig, is_a_schedule, resumed_first):
    trigger, deadline = (None, None) if is_a_schedule else (MONTH_END, "23:30")
    declare(rig, trigger=trigger, deadline=deadline)
    if is_a_schedule:
        rig.client.schedule("close", "end", calendar="bank", **MONTH_END)
    rig.client.pause("close")
    rig.play("2027-03-30 22:30")
    if resumed_first:
        rig.client.resume("close")
    declare(rig, "03-31", trigger=trigger, deadline=deadline)
    declare(rig, "03-31", "12-24", trigger=trigger, deadline=deadline)
    rig.client.resume("close")
    rig.play("2027-05-01 08:00")
    why = str(rig.client.why("close", "2027-03-30"))
    assert "a change of the calendar" in why and "paused" in why
    deadlines = rig.client.deadlines("close", since="2027-03-25 00:00", until="2027-04-02 00:00")
    assert [(each.business_date.day, each.state) for each in deadlines] == [(30, "missed")] * bool(deadline)
    [april] = rig.client.runs("close")
    assert "2027-03-30 has had no run" in april.detail
    rig.client.backfill("close", "2027-03-25", "2027-04-02")
    rig.play("2027-05-01 09:00")
    assert sorted(each[::2] for each in made(rig)) == [("03-30", "finished"), ("04-30", "finished")]


@pytest.mark.parametrize("trigger", [{"if_closed": "previous"}, {"shift": -1}])
def test_a_day_that_is_opened_again_gets_its_own_run_of_a_daily_trigger(rig, trigger):
    trigger = {"cron": "0 22 * * *", **trigger}
    rig.jump("2027-03-29 08:00")
    declare(rig, trigger=trigger)
    rig.play("2027-03-30 12:00")
    declare(rig, "03-31", trigger=trigger)
    rig.play("2027-03-31 09:00")
    assert declare(rig, trigger=trigger) == ""
    rig.play("2027-04-02 08:00")
    assert [each[0] for each in made(rig)] == ["03-29", "03-30", "03-31", "04-01"]


def test_apply_says_that_tonights_firing_moves_to_a_later_date(rig):
    trigger = {"cron": "0 22 31 3 *", "if_closed": "next"}
    declare(rig, trigger=trigger)
    rig.play("2027-03-31 09:00")
    [change] = rig.client.apply({"calendars": {"bank": {"closed": ["2027-03-31"]}}, "jobnets": {}})
    assert [f"{each.at:%m-%d} {each.moved_to:%m-%d %H:%M}" for each in change.tonight] == ["03-31 04-01 22:00"]


def test_a_time_that_has_a_run_gets_no_second(rig):
    daily = {"cron": "0 22 30,31 3 *", "if_closed": "previous"}
    declare(rig, trigger=daily)
    rig.play("2027-03-30 22:30")
    assert "has a run, so it makes no other" in declare(rig, "03-31", trigger=daily)
    rig.play("2027-04-02 08:00")
    assert made(rig) == [("03-30", "03-30 22:00", "finished")]


def test_each_time_of_a_day_is_an_occurrence_of_its_own(rig):
    def twice(*closed):
        trigger = {"nth_business_day": -1, "time": ["09:00", "17:00"], "calendar": {"closed": [*closed]}}
        jobnet = {"triggers": {"end": trigger}, "jobs": {"main": {"run": "10m"}}}
        rig.client.apply({"timezone": "Europe/Paris", "jobnets": {"close": jobnet}})

    twice("2027-03-31")
    rig.play("2027-03-30 12:00")
    twice("2027-12-31")
    rig.play("2027-04-02 08:00")
    assert rig.times("close") == ["30 09:00", "31 17:00"]


def test_run_time_schedules_follow_too(rig):
    declare(rig, trigger=None)
    rig.client.schedule("close", "customer", calendar="bank", **MONTH_END)
    rig.play("2027-03-30 22:30")
    calendar = {"calendars": {"bank": {"closed": ["2027-03-31"]}}, "jobnets": {}}
    [change] = rig.client.apply(calendar)
    assert change.jobnet == "close" and "(trigger customer)" in change.notes[0]
    rig.play("2027-03-31 09:00")
    assert "does not fire again" in declare(rig, trigger=None)
    assert "fired" not in rig.client.schedule("close", "customer", calendar="bank", **MONTH_END).keys
    rig.play("2027-05-01 08:00")
    assert made(rig) == [("03-30", "03-30 22:30", "finished"), ("04-30", "04-30 22:00", "finished")]


def test_a_firing_that_is_made_while_the_edit_is_stored_is_not_made_again(rig):
    declare(rig, "03-31")
    rig.play("2027-03-30 21:59")
    said = declare(rig, progress=lambda doing, *_: doing == "Storing" and rig.jump("2027-03-30 22:00:30"))
    assert "does not fire again" in said
    rig.play("2027-04-02 08:00")
    assert [each[0] for each in made(rig)] == ["03-30"]


@pytest.mark.parametrize("is_pruned", [False, True])
def test_a_firing_that_was_skipped_as_done_does_not_fire_again(rig, is_pruned):
    rig.jump("2027-03-30 08:00")
    declare(rig, "03-31")
    rig.client.submit("close")
    rig.play("2027-03-31 08:00")
    assert [state for *_, state in made(rig)] == ["finished", "skipped"]
    if is_pruned:
        assert rig.client.prune("1h") == 1
    assert "does not fire again" in declare(rig)
    rig.play("2027-04-01 08:00")
    assert {day for day, *_ in made(rig)} == {"03-30"}
