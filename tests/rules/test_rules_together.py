"""Where two rules meet: dates, overrides, waits, delays and rates."""

import pytest

from tests.rules.cases import play

BUSY = "b: {takes: %s, trigger: '08:00'}, nodes: {n: {jobnets: 1}}"
OVERRIDE = "{at: '%s', override: a, date: 2027-08-02, %s}"
WAITER = "w: {trigger: '%s', jobs: {m: {wait_for: {jobnet: a}}}}"


@pytest.mark.parametrize(
    ("busy_for", "told"),
    [
        ("150m", ["09:00 missed no_slot", "10:00 finished 10:30-10:31"]),
        ("2h", ["09:00 finished 10:00-10:01", "10:00 skipped done"]),
    ],
)
def test_a_firing_that_is_missed_at_this_instant_does_not_take_its_date(busy_for, told):
    assert (
        play(f"{{a: {{business_dates: once, trigger: {{cron: '0 9,10 * * *'}}}}, {BUSY % busy_for}}}").told("a") == told
    )


@pytest.mark.parametrize("undone", ["cancel: a", "submit: a, delay: 3h, debounce: k"])
def test_a_delayed_run_that_never_fell_due_blocks_no_later_date(undone):
    delayed = "{at: '22:00', submit: a, delay: 1h, debounce: k}"
    script = f"[{delayed}, {{at: '22:30', {undone}}}, {{at: '08-04 09:00', submit: a}}]"
    played = play(f"{{a: {{business_dates: in_order}}, script: {script}}}", until="08-05 00:00")
    assert played.told()[-1] == "08-04 09:00 finished 08-04 09:00-08-04 09:01"


@pytest.mark.parametrize(("skipped", "told"), [("09:00", "finished 12:00-13:01"), ("11:00", "error 12:00-12:00")])
def test_a_waiter_fails_for_a_skip_only_if_no_later_firing_went_ahead(skipped, told):
    a = "a: {ends: [error, finished], trigger: {cron: '0 9,11 * * *'}}"
    skip = OVERRIDE % ("08:00", f"skip: true, firing: '{skipped}'")
    played = play(f"{{{a}, {WAITER % '12:00'}, script: [{skip}, {{at: '13:00', rerun: a}}]}}")
    assert played.told("w") == [f"12:00 {told}"]


def test_a_waiter_does_not_await_firings_that_are_all_skipped():
    played = play(
        f"{{a: {{trigger: {{cron: '0 * * * *'}}}}, {WAITER % '10:05'}, script: [{OVERRIDE % ('00:00', 'skip: true')}]}}"
    )
    assert played.told("w") == ["10:05 error 10:05-10:05"]


def test_a_waiter_awaits_a_repeat_that_its_jitter_holds_back():
    played = play(f"{{a: {{trigger: {{every: 1h, jitter: 20m}}}}, {WAITER % '09:00'}}}", until="10:00")
    assert played.run("w").ended_at == played.runs("a")[-1].ended_at > played.run("w").started_at


@pytest.mark.parametrize(("given", "started"), [("07:00", "09:00"), ("10:00", "10:00")])
def test_a_run_whose_first_job_an_override_holds_needs_no_slot(given, started):
    played = play(f"{{a: {{trigger: '09:00'}}, {BUSY % '5h'}, script: [{OVERRIDE % (given, 'hold: main')}]}}")
    assert played.told("a") == [f"09:00 held {started}-"]


def test_a_repeat_goes_on_while_its_waiting_firing_is_moved():
    move = OVERRIDE % ("10:00", "move: '20:00', firing: '09:00'")
    played = play(f"{{a: {{trigger: {{every: 9h, count: 3}}}}, {BUSY % '5h'}, script: [{move}]}}", until="08-04 00:00")
    assert played.starts("a") == ["00:00", "18:00", "20:00"]


def test_the_items_of_a_suspended_run_leave_their_rate_to_others():
    played = play("""
        resources: {crm: 1/h}
        a: {trigger: '09:00', jobs: {load: {for_each: [1, 2, 3], uses: crm}}}
        b: {trigger: '09:40', jobs: {main: {uses: crm}}}
        script: [{at: '09:30', suspend: a}, {at: '10:30', continue: a}]
    """)
    assert played.jobs("b") == {"main": "finished 10:00-10:01"}
    assert [played.jobs("a")[f"load/{n}"][9:14] for n in range(3)] == ["09:00", "11:00", "12:00"]


def test_since_success_with_a_lock_looks_again_after_a_long_run_that_failed():
    a = "{lock: '{c}', params: {c: x}, takes: 3h, ends: [error, finished], trigger: {since_success: 12h, exclude: []}}"
    assert play(f"a: {a}").due() == ["00:00", "03:00", "15:00"]
