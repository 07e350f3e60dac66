"""What becomes of firings, runs and events while no scheduler looks."""

from collections import Counter

import pytest

from tests.rules.cases import play


def outage(down, up, *steps):
    return f"\nscript: [{{at: '{down}', scheduler: down}}, {{at: '{up}', scheduler: up}}, {', '.join(steps)}]"


@pytest.mark.parametrize(
    ("within", "missed", "starts"), [("next", 143, ["08-03 08:01:30", "08-03 08:05"]), ("60s", 144, ["08-03 08:05"])]
)
def test_a_night_without_a_scheduler(within, missed, starts):
    text = f"a: {{trigger: {{cron: '*/5 * * * *', start_within: {within}}}}}" + outage("20:01:30", "08-03 08:01:30")
    case = play(text, "20:01", "08-03 08:09")
    assert Counter(run.reason for run in case.runs() if run.state == "missed") == {"scheduler_down": missed}
    assert case.starts()[missed:] == starts


@pytest.mark.parametrize(("missed", "rows"), [(1000, 1000), (1001, 1001), (1002, 1001), (30_000, 1001)])
def test_one_row_stands_for_the_misses_past_a_thousand(missed, rows):
    hours, seconds = divmod(missed, 3600)
    up = f"{hours:02}:{seconds // 60:02}:{seconds % 60:02}"
    text = "a: {overlap: allow, trigger: {cron: '* * * * * *', start_within: 500ms}}" + outage("00:00", up)
    runs = play(text, until=f"{up}.5").runs()
    assert [run.state for run in runs] == ["missed"] * rows + ["running"]
    assert sum(run.count for run in runs[:-1]) == missed


def test_each_outage_has_its_own_thousand():
    second = "{at: '08-03 00:00', scheduler: down}", "{at: '08-03 20:00:30', scheduler: up}"
    runs = play("a: {trigger: {cron: '* * * * *'}}" + outage("00:00", "20:00:30", *second), until="08-03 20:01").runs()
    assert [run.count for run in runs if run.count > 1] == [200, 200]


@pytest.mark.parametrize(
    ("overlap", "states"),
    [
        ("wait", ["finished"] * 3),
        ("allow", ["finished"] * 3),
        ("skip", ["finished", "skipped", "skipped"]),
        ("hold_one", ["finished", "skipped", "skipped"]),
        ("replace", ["skipped", "skipped", "finished"]),
    ],
)
def test_firings_with_no_deadline_meet_the_policy_afterwards(overlap, states):
    case = play(f"a: {{overlap: {overlap}, trigger: ['09:00', '10:00', '11:00']}}" + outage("08:00", "12:00"))
    assert [run.state for run in case.runs()] == states
    assert min(filter(None, case.starts())) == "12:00"


@pytest.mark.parametrize(
    ("trigger", "told"),
    [
        ("cron: 0 * * * *", ["09:00 missed scheduler_down", "10:00 finished 10:30-10:31"]),
        ("datetime: {minutes: 0}", ["09:00 missed scheduler_down", "10:00 missed scheduler_down"]),
        ("every: 1h", ["09:00 finished 10:30-10:31"]),
        ("since_success: 1 day", ["09:00 finished 10:30-10:31"]),
        ("at: ['09:00', '10:00'], coalesce: true", ["09:00 skipped coalesced", "10:00 finished 10:30-10:31"]),
        ("at: '09:00', start_within: 90m", ["09:00 finished 10:30-10:31"]),
        ("at: '09:00', exclude: ['10:00-10:45']", ["09:00 finished 10:45-10:46"]),
        ("events: {any: [{signal: go}]}", ["09:15 finished 10:30-10:31"]),
        ("events: {any: [{signal: go}]}, start_within: 1h", ["09:15 missed scheduler_down"]),
    ],
)
def test_each_kind_of_trigger_across_an_outage(trigger, told):
    text = f"a: {{trigger: {{{trigger}}}}}" + outage("09:00", "10:30", "{at: '09:15', signal: go}")
    assert play(text, "09:00", "11:00").told() == told


def test_jobs_end_and_nothing_starts():
    case = play(
        "a: {trigger: '09:00', serial: true, jobs: {x: {takes: 10m}, y: {}}}\nb: {trigger: '09:00', takes: 20m}"
        + outage("09:05", "10:00", "{at: '09:30', submit: b}")
    )
    assert case.jobs("a") == {"x": "finished 09:00-09:10", "y": "finished 10:00-10:01"}
    assert case.told("b") == ["09:00 finished 09:00-09:20", "09:30 finished 10:00-10:20"]


def test_a_submission_waits_for_a_scheduler():
    text = "a: {}" + outage("08:00", "12:00", "{at: '09:00', submit: a}")
    assert play(text, until="10:00").told() == ["09:00 waiting scheduler_down"]


def test_a_deadline_that_passes_in_an_outage_is_the_outages_doing():
    text = "a: {trigger: {at: ['09:00', '09:10'], start_within: 30m}, takes: 2h}" + outage("09:20", "10:00")
    assert play(text).told()[1] == "09:10 missed scheduler_down"


def test_a_pause_within_an_outage_drops_only_the_firings_of_the_pause():
    steps = "{at: '09:30', pause: a}", "{at: '11:30', resume: a}"
    case = play("a: {trigger: {cron: 0 9-12 * * *, start_within: forever}}" + outage("08:00", "13:00", *steps))
    assert case.due() == ["09:00", "12:00"]


@pytest.mark.parametrize(("sent", "state"), [("09:30", "finished"), ("10:30", "error")])
def test_an_awaited_signal_counts_by_when_it_was_sent(sent, state):
    text = "a: {trigger: '09:00', jobs: {w: {wait_for: {signal: go}, timeout: 1h}}}"
    assert play(text + outage("09:10", "11:00", f"{{at: '{sent}', signal: go}}")).run().state == state


def test_a_run_never_ends_before_its_last_job():
    text = "a: {trigger: '09:00', serial: true, jobs: {x: {takes: 20m}, w: {wait_for: {signal: go}}}}"
    run = play(text + outage("09:10", "11:00", "{at: '10:00', signal: go}")).run()
    assert run.state == "finished" and run.ended_at == run.jobs["w"].ended_at


def test_events_of_an_outage_count_in_the_order_of_their_arrival():
    text = "a: {trigger: '09:00', takes: 1h}\nb: {trigger: {events: {any: [{jobnet: a}, {signal: go}]}, count: 1}}"
    assert play(text + outage("09:10", "11:00", "{at: '09:30', signal: go}")).due("b") == ["09:30"]
