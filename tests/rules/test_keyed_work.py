"""Locks by parameter, rates, delays and debouncing."""

import pytest

from jobnet import BadInput, simulate
from tests.rules.cases import play
from tests.rules.test_costs import calls


def submits(*steps):
    return "script: [" + ", ".join(f"{{at: '{at}', submit: a, params: {{c: {value}}}}}" for at, value in steps) + "]"


def test_one_values_backlog_does_not_delay_another():
    script = submits(("09:00", "x"), ("09:01", "x"), ("09:02", "x"), ("09:03", "y"))
    case = play(f"a: {{lock: '{{c}}', params: {{c: x}}, takes: 10m}}\n{script}")
    assert case.starts() == ["09:00", "09:10", "09:20", "09:03"]


def test_max_runs_bounds_all_values_together_and_they_start_in_order():
    script = submits(*((f"09:0{number}", value) for number, value in enumerate("vvwxyz")))
    case = play(f"a: {{lock: '{{c}}', params: {{c: x}}, max_runs: 2, takes: 10m}}\n{script}")
    assert case.starts() == ["09:00", "09:10", "09:02", "09:12", "09:20", "09:22"]


def test_values_that_are_offered_together_do_not_pass_max_runs():
    script = submits(*(("09:00", value) for value in "vwxyz"))
    case = play(f"a: {{lock: '{{c}}', params: {{c: x}}, max_runs: 2}}\n{script}")
    assert case.starts() == ["09:00", "09:00", "09:01", "09:01", "09:02"]


def test_a_value_whose_turn_is_lost_passes_it_on():
    case = play(f"""
        a:
          {{lock: '{{c}}', params: {{c: x}}, max_runs: 1, takes: 10m,
           trigger: {{at: '09:01', exclude: ['09:20-12:00'], start_within: 9h}}}}
        b: {{takes: 1h, priority: 9, trigger: {{at: '09:03', start_within: 1h}}}}
        nodes: {{n: {{jobnets: 1}}}}
        {submits(("09:00", "y"), ("09:02", "z"))}""")
    assert case.starts("a") == ["09:00", "12:00", "10:10"]


def test_a_value_has_the_place_of_the_run_that_is_now_its_first():
    script = submits(("09:00", "w"), ("09:03", "y"), ("09:04", "x"))
    trigger = "trigger: {at: '09:01', exclude: ['09:05-12:00'], start_within: 9h}"
    case = play(f"a: {{lock: '{{c}}', params: {{c: x}}, max_runs: 1, takes: 10m, {trigger}}}\n{script}")
    assert case.starts() == ["09:00", "12:00", "09:10", "09:20"]


def test_the_overlap_policy_holds_for_each_value():
    case = play("""
        a:
          lock: '{c}'
          overlap: skip
          params: {c: x}
          takes: 1h
          triggers: {x: {at: ['09:00', '09:10']}, y: {at: '09:05', params: {c: y}}}""")
    assert case.told() == ["09:00 finished 09:00-10:00", "09:05 finished 09:05-10:05", "09:10 skipped overlap"]


def test_values_that_read_alike_are_not_one_lock():
    case = play("""
        a: {lock: '{c} {d}', params: {c: x, d: x}}
        script:
          - {at: '09:00', submit: a, params: {c: '1 d=2', d: '3'}}
          - {at: '09:00', submit: a, params: {c: '1', d: '2 d=3'}}""")
    assert case.starts() == ["09:00", "09:00"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: {lock: '{custmer}', params: {customer: x}}", "did you mean customer"),
        ("a: {lock: customer, params: {customer: x}}", "in braces"),
        ("resources: {crm: 0/m}\na: {}", "from 1 to"),
        ("resources: {crm: 5/0s}\na: {}", "not zero"),
        ("resources: {crm: 5/fortnight}\na: {}", "a rate such as"),
    ],
)
def test_mistakes_are_refused(text, cause):
    with pytest.raises(BadInput, match=cause):
        play(text)


def test_a_rate_holds_in_any_stretch_of_its_length():
    steps = ", ".join(
        f"{{at: '{at}', submit: a}}" for at in ("09:00:00", "09:00:40", "09:00:50", "09:01:10", "09:01:20")
    )
    case = play(
        f"resources: {{crm: 2/m}}\na: {{overlap: allow, takes: 1h, jobs: {{j: {{uses: crm}}}}}}\nscript: [{steps}]"
    )
    assert [case.time(run.jobs["j"].started_at) for run in case.runs()] == [
        "09:00",
        "09:00:40",
        "09:01",
        "09:01:40",
        "09:02",
    ]


def test_retries_count_against_a_rate():
    case = play(
        "resources: {crm: 1/h}\na: {trigger: '09:00', jobs: {j: {uses: crm, retries: 2, ends: [error, finished]}}}"
    )
    assert case.jobs() == {"j": "finished 10:00-10:01 x2"}


def test_runs_that_wait_for_a_rate_hold_no_slot_and_cancelled_ones_cost_no_token():
    case = play("""
        resources: {crm: 1/h}
        a: {overlap: allow, trigger: {cron: '0-3 9 * * *'}, jobs: {j: {uses: crm}}}
        b: {trigger: '09:10'}
        nodes: {n: {jobnets: 1}}
        script: [{at: '09:02:30', cancel: a}]""")
    assert case.starts("b") == ["09:10"]
    assert [case.time(run.jobs["j"].started_at) for run in case.runs("a")] == ["09:00", "10:00", None, "11:00"]


def test_a_delayed_run_waits_as_not_due_and_can_be_cancelled():
    text = "a: {}\nscript: [{at: '09:00', submit: a, due: '2027-08-03 01:00'}%s]"
    assert play(text % "").told() == ["08-03 01:00 waiting not_due"]
    late = play(text % "", until="08-04 00:00").run()
    assert (str(late.business_date), late.state, late.waited_for) == ("2027-08-03", "finished", None)
    assert play(text % ", {at: '10:00', cancel: a}", until="08-04 00:00").told() == ["08-03 01:00 cancelled"]


def test_a_time_that_is_past_runs_now():
    assert play("a: {}\nscript: [{at: '09:00', submit: a, due: '2027-08-01 01:00'}]").due() == ["09:00"]


def test_debounce_skips_the_earlier_run_of_its_value_that_has_not_started():
    case = play("""
        a: {takes: 1h}
        script:
          - {at: '09:00', submit: a, delay: 10m, debounce: x}
          - {at: '09:05', submit: a, delay: 10m, debounce: x}
          - {at: '09:06', submit: a, delay: 10m, debounce: y}
          - {at: '09:20', submit: a, debounce: x}
          - {at: '09:21', submit: a, debounce: x}
          - {at: '09:21', submit: a, debounce: x}""")
    assert case.told() == [
        "09:10 skipped coalesced",
        "09:15 finished 09:15-10:15",
        "09:16 finished 10:15-11:15",
        "09:20 skipped coalesced",
        "09:21 skipped coalesced",
        "09:21 finished 11:15-12:15",
    ]


def test_a_run_that_falls_due_in_an_outage_is_still_debounced():
    case = play("""
        a: {}
        script:
          - {at: '09:00', submit: a, delay: 10m, debounce: x}
          - {at: '09:01', scheduler: down}
          - {at: '09:05', submit: a, delay: 10m, debounce: x}
          - {at: '10:00', scheduler: up}""")
    assert case.told() == ["09:10 skipped coalesced", "09:15 finished 10:00-10:01"]


def test_many_lock_values_behind_max_runs_cost_in_line_with_their_number():
    def jobnet(size):
        triggers = {f"t{each}": {"at": "2027-08-02 09:00", "params": {"c": each}} for each in range(size)}
        return {"jobnets": {"a": {"lock": "{c}", "max_runs": 2, "triggers": triggers, "jobs": {"j": {"run": "work"}}}}}

    assert all(run.state == "finished" for run in simulate(jobnet(50), "2027-08-02", "2027-08-03"))
    assert calls(jobnet(400)) < 5 * calls(jobnet(100))
