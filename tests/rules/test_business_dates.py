"""Each business date once and in order, and each success an event once."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play

NIGHTLY = "trigger: {business_day: '22:00'}"


def test_a_second_firing_of_a_date_is_done_unless_the_first_failed():
    text = "a: {business_dates: once, trigger: {cron: '0 9,10,11 * * *'}, ends: [error, finished]}"
    assert play(text).told() == ["09:00 error 09:00-09:01", "10:00 finished 10:00-10:01", "11:00 skipped done"]


def test_a_firing_for_a_date_that_is_active_or_unknown_is_done():
    active = play("a: {business_dates: once, trigger: ['09:00', '09:30'], takes: 1h}")
    unknown = play("a: {business_dates: once, trigger: ['09:00', '09:30'], ends: unknown}")
    assert active.told()[1] == unknown.told()[1] == "09:30 skipped done"
    assert "unknown job" in unknown.runs()[1].detail


@pytest.mark.parametrize(("paid_at", "second"), [("09:50", "skipped"), ("10:30", "error")])
def test_a_run_that_timed_out_in_an_outage_keeps_no_later_signal_from_its_date(paid_at, second):
    case = play(f"""
        a:
          business_dates: once
          trigger: {{events: {{any: {{signal: go}}}}}}
          jobs: {{gate: {{wait_for: {{signal: paid}}, timeout: 1h}}}}
        script:
          - {{at: '09:00', signal: go}}
          - {{at: '09:30', scheduler: down}}
          - {{at: '{paid_at}', signal: paid}}
          - {{at: '11:00', signal: go}}
          - {{at: '12:00', scheduler: up}}""")
    assert [(run.state, run.started_at is None) for run in case.runs()][1] == (second, second == "skipped")


def test_settling_an_unknown_job_as_failed_frees_its_date():
    case = play("""
        a: {business_dates: once, trigger: ['09:00', '10:00'], ends: [unknown, finished]}
        script: [{at: '09:30', mark: a/main, state: error}]""")
    assert case.told()[1] == "10:00 finished 10:00-10:01"


def test_a_submission_for_a_date_that_is_done_needs_again():
    case = play("""
        a: {business_dates: once}
        script:
          - {at: '09:00', submit: a}
          - {at: '09:00', submit: a}
          - {at: '10:00', submit: a}
          - {at: '11:00', submit: a, again: true}
          - {at: '12:00', submit: a, business_date: 2027-08-01}""")
    assert case.due() == ["09:00", "11:00", "12:00"]
    assert len(case.notes) == 2 and all("--again" in note for note in case.notes)


def test_a_run_that_succeeded_may_be_rerun_but_not_another_of_its_date():
    own = play("a: {business_dates: once, trigger: '09:00'}\nscript: [{at: '10:00', rerun: a, all: true}]")
    assert own.jobs() == {"main": "finished 10:00-10:01 x2"}
    script = "[{at: '09:00', submit: a}, {at: '10:00', submit: a, again: true}, {at: '11:00', rerun: a%s}]"
    text = "a: {business_dates: once, ends: [finished, error, finished]}\nscript: " + script
    assert [run.state for run in play(text % "").runs()] == ["finished", "error"]
    assert [run.state for run in play(text % ", again: true").runs()] == ["finished", "finished"]


def test_each_lock_value_has_its_own_dates():
    case = play("""
        a: {business_dates: in_order, lock: '{c}', params: {c: x}, ends: [error, finished]}
        script:
          - {at: '09:00', submit: a, business_date: 2027-08-01}
          - {at: '10:00', submit: a}
          - {at: '11:00', submit: a, params: {c: y}}""")
    assert case.told() == ["09:00 error 09:00-09:01", "10:00 waiting previous", "11:00 finished 11:00-11:01"]


def test_later_dates_wait_with_no_deadline_and_then_start_in_order():
    case = play(
        f"a: {{business_dates: in_order, {NIGHTLY}, ends: [error, finished]}}\n"
        "script: [{at: '08-05 09:00', waive: a}]",
        until="08-05 12:00",
    )
    assert case.starts() == ["22:00", "08-05 09:00", "08-05 09:01"]
    assert [run.waited_for for run in case.runs()] == [None, "previous", "previous"]


def test_a_date_that_was_due_in_a_pause_blocks_until_it_is_run():
    text = f"""
        a: {{business_dates: in_order, {NIGHTLY}}}
        script: [{{at: '08-03 09:00', pause: a}}, {{at: '08-04 09:00', resume: a}}%s]"""
    blocked = play(text % "", until="08-05 12:00").runs()[-1]
    assert (blocked.state, blocked.reason) == ("waiting", "previous") and "2027-08-03 has had no run" in blocked.detail
    run = play(text % ", {at: '08-05 08:00', submit: a, business_date: 2027-08-03}", until="08-05 12:00")
    assert run.starts() == ["22:00", "08-05 08:01", "08-05 08:00"]
    waived = play(text % ", {at: '08-05 08:00', waive: a, date: 2027-08-03}", until="08-05 12:00")
    assert waived.starts() == ["22:00", "08-05 08:00"]


def test_closed_days_and_days_before_the_definition_block_nothing():
    case = play(f"a: {{business_dates: in_order, {NIGHTLY}}}", start="08-06 23:00", until="08-10 23:00")
    assert case.starts() == ["08-09 22:00", "08-10 22:00"]


def test_after_an_outage_only_the_first_date_is_missed_and_the_rest_wait_for_it():
    case = play(
        f"a: {{business_dates: in_order, {NIGHTLY}}}\n"
        "script: [{at: '09:00', scheduler: down}, {at: '08-05 09:00', scheduler: up}]",
        until="08-05 12:00",
    )
    assert case.told() == [
        "22:00 missed scheduler_down",
        "08-03 22:00 waiting previous",
        "08-04 22:00 waiting previous",
    ]


def test_a_date_that_is_submitted_ahead_waits_for_those_that_are_yet_to_be_due():
    case = play(
        f"a: {{business_dates: in_order, {NIGHTLY}}}\nscript: [{{at: '09:00', submit: a, business_date: 2027-08-03}}]",
        until="08-03 23:00",
    )
    assert case.told() == ["09:00 finished 22:01-22:02", "22:00 finished 22:00-22:01", "08-03 22:00 skipped done"]


@pytest.mark.parametrize("keys", ["overlap: skip", "trigger: {cron: '0 9 * * *', coalesce: true}"])
def test_in_order_is_refused_with_what_would_drop_a_date(keys):
    with pytest.raises(BadInput, match="in_order runs every date in turn"):
        play(f"a: {{business_dates: in_order, {keys}}}")


@pytest.mark.parametrize(
    ("ends", "script", "followers"),
    [
        ("finished", "{at: '10:00', rerun: a, all: true}", ["09:01"]),
        ("finished", "{at: '10:00', rerun: a, all: true, cascade: true}", ["09:01", "10:01"]),
        ("finished", "{at: '10:00', mark: a/main, state: error}, {at: '11:00', mark: a/main}", ["09:01"]),
        ("[finished, error, finished]", "{at: '10:00', rerun: a, all: true}, {at: '11:00', rerun: a}", ["09:01"]),
        ("[error, finished]", "{at: '10:00', rerun: a}, {at: '11:00', rerun: a, all: true}", ["10:01"]),
        ("error", "{at: '10:00', mark: a/main}", ["10:00"]),
    ],
)
def test_a_success_fires_its_followers_once(ends, script, followers):
    case = play(f"""
        a: {{trigger: '09:00', ends: {ends}}}
        b: {{trigger: {{events: {{any: [{{jobnet: a}}]}}}}}}
        script: [{script}]""")
    assert case.due("b") == followers
