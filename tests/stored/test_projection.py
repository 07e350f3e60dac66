"""`next`, `list`, `why`, the month view and `forecast` say what the engine does."""

from datetime import date

from jobnet.timing.instants import MINUTE, to_instant
from jobnet.web.console.month import Month
from tests.stored.conftest import ZONE


def net(trigger, takes="1m", more=""):
    return f"net: {{triggers: {{t: {trigger}}}, jobs: {{main: {{run: {takes}}}}}, {more}}}"


def why(rig, at):
    return " ".join(rig.client.why("net", at if at is None or "-" in at else f"2027-08-02 {at}").sentences)


def coming(rig, jobnet="net", count=10):
    return [each.at.strftime("%d %H:%M") for each in rig.client.next(jobnet, count=count)]


def month(rig, first=date(2027, 8, 1)):
    drawn = Month(first, ZONE, rig.now)
    with rig.database.read() as connection:
        drawn.fill(rig.client, connection, "net")
    return {day.date: day for week in drawn.weeks for day in week if day}


def test_since_success_is_next_due_when_it_will_fire(rig):
    rig.apply(net("{since_success: 6 hours, exclude: []}", "10m"))
    for moment in ("08:05", "08:30", "09:30"):
        rig.play(moment)
        assert coming(rig) == coming(rig, None) == ["02 14:00"]
        assert rig.client.jobnet("net").next_at.strftime("%H:%M") == "14:00"
    assert rig.client.apply(rig.client.export())[0].next_at.strftime("%H:%M") == "14:00"
    assert "is not due until 2027-08-02 14:00" in why(rig, "10:30")
    assert "is due at 2027-08-02 14:00" in why(rig, "2027-08-02")
    assert "fires next at 2027-08-02 14:00" in why(rig, "2027-08-03")
    rig.play("14:00")
    assert rig.times("net") == ["02 08:00", "02 14:00"]


def test_a_count_is_used_up_in_the_future_too(rig):
    rig.apply(net("{every: 2d, count: 3, begins: 2027-08-05}"))
    assert coming(rig) == ["05 00:00", "07 00:00", "09 00:00"]
    assert [day.day for day, drawn in month(rig).items() if drawn.firings] == [5, 7, 9]
    for moment in ("09:00", "2027-08-06 09:00", "2027-08-20 09:00"):
        rig.play(moment)
        assert "count of 3, which is used up" in why(rig, "2027-08-11")
        assert "used up" not in why(rig, "2027-08-09")
    assert len(rig.client.backfill("net", "2027-08-01", "2027-08-20", again=True, dry_run=True).runs) == 3


def test_a_large_count_is_not_walked(rig):
    rig.apply(net("{every: 1s, count: 43200000, exclude: '20:00-08:00'}"))
    assert "is due at" in why(rig, "2030-04-27 19:59:59")
    assert "used up" in why(rig, "2030-04-28 08:00")


def test_a_pause_inside_the_jitter_window_is_named(rig):
    rig.apply(net("{cron: '0 9 * * *', jitter: 20h}"))
    rig.play("09:00:01")
    assert rig.times("net") == [] and coming(rig)[0] == "02 09:00"
    rig.client.acting("default", who="ops").pause("net")
    rig.play("09:00:02")
    rig.client.resume("net")
    rig.play("2027-08-03 08:00")
    assert rig.times("net") == []
    assert "makes no firing at 2027-08-02 09:00:00 CEST: it was paused by ops" in why(rig, "09:00")


def test_a_date_is_a_business_date(rig):
    rig.apply(net("{business_day: '25:00', calendar: {holidays: FR}}"))
    rig.jump("2027-11-10 12:00")
    rig.play("2027-11-12 12:00")
    assert "2027-11-11 is a closed day (Armistice Day)" in why(rig, "2027-11-11")
    assert "Run " not in why(rig, "2027-11-11")
    assert "at 2027-11-11 01:00:00 CET, started" in why(rig, "2027-11-10")
    days = month(rig, date(2027, 11, 1))
    assert (days[date(2027, 11, 10)].runs, days[date(2027, 11, 11)].runs) == ({"finished": 1}, {})
    friday = days[date(2027, 11, 12)]
    assert [friday.clock(at) for at in friday.firings] == ["25:00"]


def test_a_day_on_which_it_ran_and_was_paused_tells_both(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.play("10:00")
    rig.client.acting("default", who="ops").pause("net", comment="audit")
    answer = why(rig, "2027-08-02")
    assert "ended finished" in answer and "paused by ops at 2027-08-02 10:00:00 CEST (audit)" in answer


def test_why_follows_an_edit_in_the_middle_of_the_day(rig):
    rig.apply(net("{cron: '0 22 * * *'}"))
    rig.play("21:30")
    rig.apply(net("{cron: '0 21 * * *'}"))
    rig.play("23:00")
    assert "was not applied until 2027-08-02 21:30" in why(rig, "2027-08-02")
    assert "pruned" not in why(rig, "2027-08-02") + why(rig, "22:00")


def test_a_node_that_is_drained_with_no_leader_up_gets_no_forecast_run(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.play("08:01")
    rig.jump("08:30")
    rig.client.node_drain("a")
    assert [(run.node, run.reason) for run in rig.client.forecast(until="2h")] == [(None, "no_slot")]


def test_next_says_that_a_calendar_runs_out(rig):
    rig.apply(net("{nth_business_day: 1, time: '09:00', calendar: {closed: [2027-01-01], years: 2027}}"))
    assert [each.calendar_runs_out for each in rig.client.next("net")] == [None] * 4 + [date(2028, 1, 1)]
    assert rig.client.next("net", count=5)[-1].calendar_runs_out
    assert "run out of known years" in why(rig, "2028-01-03")


def test_day_starts_dates_submissions_and_events_and_picks_their_plan(rig):
    plans = "plans: {monday: {begins: 2027-08-02, ends: 2027-08-02, jobs: {special: {run: 1m}}}}"
    rig.apply(net("{events: {any: [{signal: go}]}, ends: 2027-08-02}", more=plans), {"day_starts": "08:00"})
    for moment in ("2027-08-03 07:59", "2027-08-03 08:00"):
        rig.play(moment)
        rig.client.submit("net")
        rig.client.signal("go")
    rig.client.signal("go", business_date="2027-08-02")
    rig.client.submit("net", business_date="2027-08-02")
    rig.play("2027-08-03 09:00")
    found = sorted((run.business_date.day, run.plan, *run.jobs, run.state) for run in rig.client.runs("net"))
    assert found == [(2, "monday", "special", "finished")] * 4 + [(3, None, "main", "finished")]


def test_a_late_success_counts_from_its_start_and_a_backfill_from_its_time(rig):
    rig.apply(
        "net: {triggers: {t: {since_success: 6 hours, exclude: []}, c: {at: 2027-08-02 07:00}}, jobs: {a: {run: 1m}}}"
    )
    rig.client.backfill("net", "2027-08-02", "2027-08-03")
    rig.jump("10:30")
    rig.play("13:30")
    assert rig.times("net") == ["02 07:00", "02 13:00"]
    rig.jump("19:59")
    rig.play("20:30")
    assert coming(rig) == ["03 01:00"]
    rig.jump("2027-08-03 02:00")
    rig.play("2027-08-03 02:30")
    assert to_instant(rig.client.next("net")[0].at) == rig.now + 330 * MINUTE


def test_a_pause_is_told_also_once_its_record_is_pruned(rig):
    rig.apply(net("{cron: '0 9 * * *'}"))
    rig.client.pause("net")
    rig.jump("2027-08-05 12:00")
    rig.client.prune("1d", audit=True)
    (sentence,) = rig.client.why("net").sentences
    assert "it was paused at 2027-08-02 08:00" in sentence
