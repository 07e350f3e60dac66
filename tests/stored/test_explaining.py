"""`why` and `forecast`."""

import pytest

JOBNETS = """
bank:
  triggers: {t: {business_day: "09:00", calendar: {holidays: FR, closed: [2027-08-04]}, ends: 2027-12-31}}
  jobs: {main: {run: 1m}}
slow: {triggers: {t: {datetime: {minutes: 0}}}, jobs: {main: {run: 90m}}}
pair: {triggers: {t: {events: {all: [{signal: a}, {signal: b}]}}}, jobs: {main: {run: 1m}}}
feed: {triggers: {t: {since_success: 6 hours, exclude: []}}, jobs: {main: {run: 1m}}}
twice: {triggers: {t: {every: 10m, count: 2}}, jobs: {main: {run: 1m}}}
hand: {jobs: {main: {run: 1m}}}
"""


def test_why_answers_for_any_moment(rig):
    rig.apply(JOBNETS)
    rig.client.signal("a")
    rig.play("10:30")
    rig.client.acting("default", who="ops").pause("bank", comment="audit")
    rig.jump("2027-08-03 12:00")
    rig.client.resume("bank")
    answers = {
        ("bank", "2027-08-01 09:00"): "was not applied until 2027-08-02 08:00",
        ("bank", "2027-08-02 09:00"): "started at 2027-08-02 09:00:00 CEST on a and ended finished",
        ("bank", "2027-08-02"): "ended finished",
        ("bank", "2027-08-02 10:00"): "its next time is 2027-08-03 09:00",
        ("bank", "2027-08-03 09:00"): "paused by ops at 2027-08-02 10:30:00 CEST (audit)",
        ("bank", "2027-08-04"): "closed",
        ("bank", "2027-08-05 09:00"): "is due at 2027-08-05 09:00",
        ("bank", "2027-08-07 09:00"): "Saturday",
        ("bank", "2027-11-11 09:00"): "Armistice",
        ("bank", "2028-01-03 09:00"): "outside its period",
        ("slow", "2027-08-02 09:00"): "was missed (overlap). Run ",
        ("slow", "2027-08-02 12:00"): "no scheduler has looked yet",
        ("pair", None): "waits for signal b.",
        ("feed", "2027-08-02 10:00"): "is not due until 2027-08-02 14:00",
        ("twice", "2027-08-02 08:20"): "has made its count of 2",
        ("hand", None): "only when it is submitted",
    }
    for question, answer in answers.items():
        assert answer in " ".join(rig.client.why(*question).sentences), question


def test_a_forecast_is_what_then_happens(rig):
    rig.flags = {"jobnets": 2}
    rig.apply(
        JOBNETS + "long: {triggers: {t: {cron: '10 */2 * * *'}}, serial: true, jobs: {a: {run: 20m}, b: {run: 45m}}}"
    )
    rig.play("12:20")
    rig.client.submit("hand")
    rig.client.signal("a")
    rig.client.signal("b")
    forecast = rig.client.forecast(until="2027-08-02 20:00")
    before = rig.client.runs(limit=1000)
    rig.play("19:59:59")

    def outcome(runs):
        return sorted(
            (run.jobnet, run.scheduled_at, run.state, run.reason, run.started_at, run.ended_at) for run in runs
        )

    over = {run.id for run in before if run.ended_at}
    assert outcome(forecast) == outcome(run for run in rig.client.runs(limit=1000) if run.id not in over)
    assert {"missed", "finished"} <= {run.state for run in forecast}
    assert {run.waited_for for run in forecast if run.jobnet == "hand"} == {"no_slot"}


def test_a_forecast_counts_other_tenants_work_and_does_not_show_it(rig):
    rig.flags = {"jobnets": 1}
    rig.apply("hog: {triggers: {t: {cron: '0 9 * * *'}}, jobs: {main: {run: 1m}}}", {"tenant": "other"})
    rig.apply("mine: {triggers: {t: {datetime: {hours: 9, minutes: 5}}}, jobs: {main: {run: 1m}}}")
    rig.play("08:01")
    what_if = {"jobs": {"other/hog/main": {"takes": "1h"}}}
    assert [(run.jobnet, run.reason) for run in rig.client.outlook(what_if=what_if).runs] == [("mine", "no_slot")]
    confined = rig.client.acting("default", confined=True)
    assert [run.state for run in confined.outlook(what_if=what_if).runs] == ["finished"]
    assert [run.state for run in rig.client.outlook(what_if=what_if | {"nodes": {"extra": {}}}).runs] == ["finished"]


@pytest.mark.parametrize("jobnet", ["twice", None])
def test_next_lists_firings_by_the_clock(rig, jobnet):
    rig.apply(JOBNETS)
    rig.client.pause("slow")
    rig.jump("08:00:01")
    coming = [(each.jobnet, each.at.strftime("%H:%M")) for each in rig.client.next(jobnet, count=3)]
    assert coming[0] == ("twice", "08:10") and len(coming) == (1 if jobnet else 3)
    assert "slow" not in dict(coming)


def test_why_tells_of_a_triggers_pause_that_ended_under_a_later_version(rig):
    net = "net: {triggers: {t: {cron: '0 9 * * *'}}, jobs: {main: {run: %s}}}"
    rig.apply(net % "1m")
    rig.client.pause("net", trigger="t")
    rig.play("2027-08-04 08:00")
    rig.apply(net % "2m")
    rig.play("2027-08-04 08:30")
    rig.client.resume("net", trigger="t")
    rig.play("2027-08-07 08:00")
    [said] = rig.client.why("net", "2027-08-02 09:00").sentences
    assert "it was paused" in said and "until 2027-08-04 08:30" in said
