"""What a firing does while the jobnet's lock is held."""

import pytest

from tests.rules.cases import play

POLICIES = ["wait", "skip", "hold_one", "allow", "replace"]


@pytest.mark.parametrize(
    ("overlap", "told"),
    [
        ("wait", ["finished 09:00-09:25", "missed overlap", "finished 09:25-09:26"]),
        ("skip", ["finished 09:00-09:25", "skipped overlap", "skipped overlap"]),
        ("hold_one", ["finished 09:00-09:25", "finished 09:25-09:26", "skipped overlap"]),
        ("allow", ["finished 09:00-09:25", "finished 09:10-09:11", "finished 09:20-09:21"]),
        ("replace", ["cancelled 09:00-09:10", "finished 09:10-09:11", "finished 09:20-09:21"]),
    ],
)
def test_each_policy(overlap, told):
    case = play(f"a: {{overlap: {overlap}, trigger: {{cron: '0,10,20 9 * * *'}}, takes: [25m, 1m]}}")
    assert [line[6:] for line in case.told()] == told


@pytest.mark.parametrize("overlap", POLICIES)
def test_a_run_that_ends_at_a_firing_is_not_in_its_way(overlap):
    case = play(f"a: {{overlap: {overlap}, trigger: ['09:00', '10:00'], takes: 1h}}")
    assert case.told() == ["09:00 finished 09:00-10:00", "10:00 finished 10:00-11:00"]


@pytest.mark.parametrize("overlap", ["wait", "skip", "hold_one", "replace"])
def test_submissions_wait_and_are_never_dropped(overlap):
    case = play(f"""
        a: {{overlap: {overlap}, trigger: "09:30", takes: 1h}}
        script: [{{at: "09:00", submit: a}}, {{at: "09:10", submit: a}}, {{at: "09:40", submit: a}}]""")
    assert case.starts() == ["09:00", "10:00", "11:00", "12:00"]
    assert {run.state for run in case.runs()} == {"finished"}


def test_a_submission_behind_a_lock_says_which_run_holds_it():
    text = "a: {trigger: '09:00', takes: 1h}\nscript: [{at: '09:10', submit: a}]"
    holder, waiting = play(text, until="09:30").runs()
    assert (waiting.state, waiting.reason, waiting.trigger) == ("waiting", "overlap", None)
    assert holder.id in waiting.detail
    started = play(text).runs()[1]
    assert (started.reason, started.detail, started.waited_for) == (None, None, "overlap")


def test_overlap_is_the_reason_when_lock_and_slot_are_both_lacking():
    case = play("a: {trigger: ['09:00', '09:10'], takes: 1h}\nnodes: {n: {jobnets: 1}}", until="09:30")
    assert case.told()[1] == "09:10 waiting overlap"


def test_runs_start_by_time_then_trigger_name_with_submissions_first():
    case = play("a: {triggers: {z: '09:00', b: '09:00', '0': '09:01'}}\nscript: [{at: '09:00', submit: a}]")
    assert [run.trigger for run in sorted(case.runs(), key=lambda run: run.started_at)] == [None, "b", "z", "0"]


@pytest.mark.parametrize(
    ("overlap", "states"),
    [
        ("wait", ["finished", "finished", "finished"]),
        ("skip", ["finished", "skipped", "skipped"]),
        ("hold_one", ["finished", "finished", "skipped"]),
        ("replace", ["skipped", "skipped", "finished"]),
    ],
)
def test_triggers_due_at_one_instant_are_separate_firings(overlap, states):
    case = play(f"a: {{overlap: {overlap}, triggers: {{t: '09:00', u: '09:00', v: '09:00'}}}}")
    assert [run.state for run in case.runs()] == states


def test_skip_waits_with_no_limit_behind_a_rerun_and_skips_what_comes_next():
    case = play("""
        a:
          overlap: skip
          trigger: {datetime: {hours: [9, 10, 11]}}
          takes: [1m, 3h, 1m]
          ends: [error, finished]
        script: [{at: "09:30", rerun: a}]""")
    assert case.told() == ["09:00 finished 09:00-12:30", "10:00 finished 12:30-12:31", "11:00 skipped overlap"]


def test_skip_waits_with_no_limit_behind_a_rerun_that_overtakes_it():
    case = play("""
        a:
          overlap: skip
          trigger: {at: ["09:00", "10:00"], start_within: 30m}
          takes: [1m, 1h]
          ends: [error, warning]
        busy: {trigger: "09:50", takes: 20m}
        nodes: {n: {jobnets: 1}}
        script: [{at: "10:05", rerun: a}]""")
    assert case.told("a") == ["09:00 warning 09:00-11:10", "10:00 warning 11:10-12:10"]


def test_skip_still_misses_for_lack_of_a_slot():
    assert play("a: {overlap: skip, trigger: {datetime: {hours: 9}}}\nnodes: {}").told() == ["09:00 missed no_slot"]


def test_hold_one_obeys_a_written_start_within():
    trigger = "{at: ['09:00', '09:10', '09:15', '09:55'], start_within: 10m}"
    case = play(f"a: {{overlap: hold_one, trigger: {trigger}, takes: 1h}}")
    assert case.told()[1:] == ["09:10 missed overlap", "09:15 skipped overlap", "09:55 finished 10:00-11:00"]


def test_hold_one_holds_one_also_when_it_is_a_slot_that_lacks():
    case = play("a: {overlap: hold_one, triggers: {t: ['09:00', '10:00'], u: '09:00'}}\nnodes: {}")
    assert case.told() == ["09:00 waiting no_slot", "09:00 skipped overlap", "10:00 skipped overlap"]


def test_hold_one_with_coalesce_keeps_the_newest():
    case = play("a: {overlap: hold_one, trigger: {at: ['09:00', '09:10', '09:20'], coalesce: true}, takes: 1h}")
    assert case.told()[1:] == ["09:10 skipped coalesced", "09:20 finished 10:00-11:00"]


def test_allow_stops_at_max_runs():
    case = play("""
        a: {overlap: allow, max_runs: 2, trigger: {at: ["09:00", "09:01", "09:02", "09:55"], start_within: 5m}}
        jobs: {a/main: {takes: 1h}}""")
    assert case.starts() == ["09:00", "09:01", None, "10:00"]
    assert case.runs()[2].reason == "overlap"


def test_replace_cancels_a_held_run_and_spares_a_rerun():
    held = play("a: {overlap: replace, trigger: ['09:00', '10:00'], jobs: {main: {hold: true}}}")
    assert held.told() == ["09:00 cancelled 09:00-10:00", "10:00 held 10:00-"]
    rerun = play("""
        a: {overlap: replace, trigger: ["09:00", "10:00"], takes: [1m, 1h], ends: [error, finished]}
        script: [{at: "09:30", rerun: a}]""")
    assert rerun.told() == ["09:00 finished 09:00-10:30", "10:00 finished 10:30-11:30"]


def test_replace_never_leaves_a_firing_waiting_behind_an_older_one():
    case = play("""
        a: {overlap: replace, trigger: {cron: "0,10 9 * * *"}, takes: 1h}
        nodes: {n: {}}
        script: [{at: "09:10", join: n}]""")
    assert case.starts() == [None, "09:10"]


def test_the_same_name_in_two_tenants_shares_no_lock():
    assert play("x/a: {trigger: '09:00'}\ny/a: {trigger: '09:00'}").starts() == ["09:00", "09:00"]


@pytest.mark.parametrize(
    ("coalesce", "told"),
    [
        ("false", ["09:00 missed no_slot", "09:10 finished 09:15-09:16"]),
        ("true", ["09:00 skipped coalesced", "09:10 finished 09:15-09:16"]),
    ],
)
def test_under_skip_a_firing_is_not_in_the_way_at_its_deadline(coalesce, told):
    case = play(f"""
        a: {{overlap: skip, trigger: {{cron: "0,10 9 * * *", coalesce: {coalesce}}}}}
        nodes: {{n: {{}}}}
        script: [{{at: "09:15", join: n}}]""")
    assert case.told() == told


def test_a_run_that_is_suspended_while_it_waits_takes_the_lock_in_its_turn():
    case = play("""
        a: {trigger: ["09:00", "10:00"]}
        nodes: {n: {}}
        script: [{at: "09:10", suspend: a}, {at: "09:20", join: n}]""")
    assert case.told() == ["09:00 held 09:20-", "10:00 waiting overlap"]
