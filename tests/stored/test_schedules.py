"""Run-time schedules, through the client, the leader and SQL."""

from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest

from jobnet.errors import BadInput, NotFound, Refused

REPORT = "report: {params: {customer: ''}, lock: '{customer}', jobs: {a: {run: 1m}}%s}"
TODAY = "2027-08-02"


def fired(rig):
    return [(run.trigger, f"{run.scheduled_at:%d %H:%M}") for run in reversed(rig.client.runs("report"))]


def test_a_schedule_fires_with_its_own_keys_until_it_is_removed(rig):
    rig.apply(REPORT % "")
    client = rig.client
    made = client.schedule("report", "c42", cron="0 12 * * *", timezone=ZoneInfo("UTC"), params={"customer": 42})
    assert (made.next_at.isoformat(), made.keys["timezone"]) == ("2027-08-02T12:00:00+00:00", "UTC")
    client.schedule("report", "twice", every=timedelta(hours=5), count=2)
    client.schedule("report", "asked", events={"any": {"signal": "go"}})
    assert [each.name for each in client.schedules("report")] == ["asked", "c42", "twice"]
    assert [each.name for each in client.schedules("report", after="asked", limit=1)] == ["c42"]
    assert [each.trigger for each in client.next("report", count=3)] == ["twice", "twice", "c42"]
    assert "is due at 2027-08-02 12:00" in " ".join(client.why("report", f"{TODAY} 14:00", trigger="c42").sentences)
    rig.play("08:00")
    forecast = [run.trigger for run in client.forecast(until=f"{TODAY} 15:00")]
    rig.play("15:00")
    assert [each[0] for each in fired(rig)] == forecast == ["twice", "twice", "c42"]
    client.signal("go")
    client.unschedule("report", "c42")
    rig.play("2027-08-04 00:00")
    assert fired(rig)[2:] == [("c42", "02 14:00"), ("asked", "02 15:00")]
    assert client.runs("report")[1].params == {"customer": "42"}
    with pytest.raises(NotFound, match="no schedule c42"):
        client.unschedule("report", "c42")


def test_replacing_a_schedule_is_like_editing_a_trigger(rig):
    rig.apply(REPORT % "")
    rig.client.schedule("report", "s", cron="0 9 * * *", params={"customer": "a"})
    rig.play("09:00")
    rig.client.schedule("report", "s", cron="0 9 * * *", params={"customer": "b"})
    rig.client.schedule("report", "s", cron="0 9,10 * * *", params={"customer": "b"})
    rig.jump("10:30")
    rig.client.schedule("report", "s", cron="0 11,12 * * *", params={"customer": "c"})
    rig.client.override("report", TODAY, trigger="s", at="11:00", move="11:30")
    rig.play("11:45")
    rig.client.pause("report", trigger="s")
    assert rig.client.schedule("report", "s", cron="0 13 * * *").paused
    rig.play("14:00")
    found = [(f"{run.scheduled_at:%H:%M}", run.params["customer"]) for run in reversed(rig.client.runs("report"))]
    assert found == [("09:00", "a"), ("10:00", "b"), ("11:30", "c")]


def test_apply_and_plans_leave_schedules_alone_while_the_jobnet_exists(rig):
    rig.apply(REPORT % ", triggers: {own: {cron: '0 0 1 1 *'}}")
    rig.client.schedule("report", "s", cron="0 9 * * *")
    with pytest.raises(Refused, match="has a trigger own"):
        rig.client.schedule("report", "own", cron="0 9 * * *")
    with pytest.raises(Refused, match="only `apply` removes it"):
        rig.client.unschedule("report", "own")
    plan = ", plans: {quiet: {begins: 2027-08-01, ends: 2027-08-09, triggers: {%s: {cron: '0 0 1 1 *'}}}}"
    with pytest.raises(Refused, match="has a run-time schedule s"):
        rig.apply(REPORT % (plan % "s"))
    rig.apply(REPORT % (plan % "other"), prune=True)
    assert "0 9" not in str(rig.client.definition("report"))
    rig.play("10:00")
    assert fired(rig) == [("s", "02 09:00")]
    rig.apply("other: {jobs: {a: {run: 1m}}}", prune=True, force=True)
    rig.apply(REPORT % "")
    rig.play("2027-08-04 00:00")
    assert (len(fired(rig)), rig.client.schedules("report")) == (1, [])


@pytest.mark.parametrize("whole_tenant", [False, True])
@pytest.mark.parametrize("set_first", [False, True])
def test_a_pause_holds_schedules_that_are_set_before_it_or_during_it(rig, whole_tenant, set_first):
    rig.apply(REPORT % "")
    client = rig.client
    if set_first:
        client.schedule("report", "early", cron="0 9,11 * * *")
    client.tenant_pause(comment="x") if whole_tenant else client.pause("report", comment="x")
    client.schedule("report", "late", cron="0 9,11 * * *")
    assert all(each.paused and not each.next_at for each in client.schedules("report"))
    assert [each.comment for each in client.jobnet("report").pauses] == ["x"]
    rig.play("10:00")
    client.tenant_resume() if whole_tenant else client.resume("report")
    rig.play("12:00")
    assert sorted(fired(rig)) == [("early", "02 11:00")] * set_first + [("late", "02 11:00")]


def test_a_schedule_follows_its_calendar_and_can_be_backfilled(rig):
    rig.apply(REPORT % "", {"calendars": {"bank": {"closed": ["2027-08-04"]}}})
    for name in ("a", "b"):
        rig.client.schedule("report", name, business_day="09:00", calendar="bank", params={"customer": name})
    assert rig.client.schedules("report")[0].keys["calendar"] == "bank"
    rig.client.apply({"calendars": {"bank": {"closed": ["2027-08-03"]}}})
    rig.client.pause("report", trigger="b")
    rig.play("2027-08-04 12:00")
    assert fired(rig) == [("a", "02 09:00"), ("a", "04 09:00")]
    backfill = rig.client.backfill("report", TODAY, "2027-08-05", trigger="b")
    assert [(run.business_date.day, run.params["customer"]) for run in backfill.runs] == [(2, "b"), (4, "b")]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"cron": "0 25 * * *"}, "25"),
        ({"corn": "0 2 * * *"}, "cron"),
        ({}, "trigger"),
        ({"cron": "0 2 * * *", "calendar": "none"}, "calendar"),
        ({"cron": "0 2 * * *", "calendar": {"file": "holidays.csv"}}, "file"),
    ],
)
@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_wrong_keys_are_refused(rig, keys, words):
    rig.apply(REPORT % "")
    with pytest.raises(BadInput, match=words):
        rig.client.schedule("report", "s", **keys)
    assert rig.client.schedules("report") == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_many_schedules_are_not_all_read(rig, monkeypatch):
    from jobnet.store import rows

    rig.apply(REPORT % "")
    for number in range(40):
        rig.client.schedule("report", f"c{number}", cron=f"{number} 9 * * *")
    rig.play("08:30")
    read, trigger_of = [], rows.trigger_of
    monkeypatch.setattr(rows, "trigger_of", lambda row: read.append(row) or trigger_of(row))
    rig.client.schedule("report", "c1", cron="1 10 * * *")
    rig.apply(REPORT % ", description: edited")
    rig.client.pause("report")
    rig.client.resume("report")
    rig.play("08:31")
    assert len(read) == 1
    summary = rig.client.jobnet("report")
    assert (summary.schedules, len(summary.triggers), summary.next_at.hour) == (40, 10, 9)
    assert "name one as the trigger" in rig.client.why("report").sentences[0]


def test_a_schedule_sets_only_the_parameters_that_a_submission_may(rig):
    rig.apply(REPORT % "")
    with pytest.raises(BadInput, match=r"declares no parameter custmer \(did you mean customer"):
        rig.client.schedule("report", "s", cron="@daily", params={"custmer": 42})
    assert rig.client.schedules("report") == []


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_more_firings_than_one_step_takes_all_wait_for_a_slot(rig):
    rig.flags = {"jobnets": 2}
    rig.apply("{report: {lock: '{c}', params: {c: ''}, jobs: {a: {run: 1m}}}}")
    for number in range(260):
        rig.client.schedule("report", f"s{number}", cron="0 9 * * *", params={"c": number})
    rig.play("09:05")
    runs = rig.client.runs(limit=300)
    assert {run.reason for run in runs if not run.started_at} == {"no_slot"}
    assert {run.waited_for for run in runs if run.started_at and run.started_at > run.scheduled_at} == {"no_slot"}
