"""Child runs: what they get, how their jobs end, and what reaches them from their parent."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play

ONE = "one: {lock: '{c}', params: {c: ''}, takes: 10m}"
ALL = "all: {trigger: '09:00', jobs: {bill: {submit: one, for_each: [a, b, c], item: c}, total: {after: bill}}}"


def script(*steps):
    return "script: [" + ", ".join(f"{{at: '{step[:5]}', {step[6:]}}}" for step in steps) + "]"


def test_a_child_gets_the_date_and_the_parameters_that_it_declares():
    case = play(f"""
        all: {{params: {{c: x, other: y}}, jobs: {{bill: {{submit: one, params: {{mode: fast}}}}}}}}
        one: {{params: {{c: '', mode: slow, own: z}}}}
        {script("09:00 submit: all, business_date: 2027-07-01")}""")
    parent, child = case.run("all"), case.run("one")
    assert (child.params, str(child.business_date)) == ({"c": "x", "mode": "fast", "own": "z"}, "2027-07-01")
    assert (child.parent, parent.jobs["bill"].child) == (parent.id, child.id)


@pytest.mark.parametrize("ends", ["finished", "warning", "error"])
def test_the_job_ends_as_its_child_does(ends):
    case = play(f"all: {{trigger: '09:00', jobs: {{bill: {{submit: one}}}}}}\none: {{takes: 10m, ends: {ends}}}")
    assert (case.jobs("all"), case.run("all").state) == ({"bill": f"{ends} 09:00-09:10"}, ends)


def test_ten_parents_and_their_children_share_one_slot_and_a_quota_of_one():
    case = play(f"""
        all: {{overlap: allow, serial: true, jobs: {{list: {{}}, bill: {{submit: one}}, total: {{}}}}}}
        one: {{overlap: allow}}
        nodes: {{n: {{jobnets: 1}}}}
        tenants: {{default: {{max_runs: 1}}}}
        {script(*["09:00 submit: all"] * 10)}""")
    assert [run.state for run in case.runs()] == ["finished"] * 20


def test_max_parallel_bounds_the_children():
    case = play(f"{ALL.replace('item: c', 'item: c, max_parallel: 2')}\n{ONE}")
    assert case.starts("one") == ["09:00", "09:00", "09:10"]


def test_a_cancel_reaches_grandchildren_whose_clean_up_the_parent_waits_for():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{bill: {{submit: middle}}}}}}
        middle: {{jobs: {{each: {{submit: one, for_each: [a, a], item: c}}}}}}
        one:
          {{lock: '{{c}}', params: {{c: ''}}, serial: true, takes: 10m, jobs: {{work: {{}}, tidy: {{always: true}}}}}}
        {script("09:05 cancel: all")}""")
    assert case.told("one") == ["09:00 cancelled 09:00-09:15", "09:00 cancelled"]
    assert case.told("all") == case.told("middle") == ["09:00 cancelled 09:00-09:15"]


def test_a_second_cancel_stops_the_childs_clean_up_and_the_child_of_an_always_job():
    jobnets = """
        all: {trigger: '09:00', jobs: {bill: {submit: one}, last: {submit: other, always: true}}}
        one: {serial: true, takes: 10m, jobs: {work: {}, tidy: {always: true}}}
        other: {takes: 30m}
        """
    once, twice = (play(jobnets + script(*["09:05 cancel: all", "09:07 cancel: all"][:times])) for times in (1, 2))
    assert once.told("one") + once.told("other") == ["09:00 cancelled 09:00-09:15", "09:00 finished 09:00-09:30"]
    assert twice.told() == ["09:00 cancelled 09:00-09:07"] * 3


def test_no_child_of_thousands_starts_after_the_cancel():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{bill: {{submit: one, for_each: {list(range(3000))}, item: c}}}}}}
        {ONE}
        {script("09:10 cancel: all")}""")
    assert set(case.starts("one")) == {"09:00", None} and case.run("all").state == "cancelled"


def test_a_child_that_is_cancelled_alone_fails_its_job():
    case = play(f"all: {{trigger: '09:00', jobs: {{bill: {{submit: one}}}}}}\n{ONE}\n{script('09:05 cancel: one')}")
    assert case.told("all") == ["09:00 error 09:00-09:05"]


def test_a_cancel_reaches_a_child_that_was_rerun_alone():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{bill: {{submit: one}}, long: {{takes: 2h}}}}}}
        one: {{takes: 10m, ends: [error, finished]}}
        {script("09:20 rerun: one", "09:25 cancel: all")}""")
    assert case.told("one") == ["09:00 cancelled 09:00-09:25"]


def test_a_suspended_parent_holds_its_children_and_makes_no_more():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{first: {{submit: one}}, second: {{submit: other, delay: 7m}}}}}}
        one: {{serial: true, takes: 10m, jobs: {{x: {{}}, y: {{}}}}}}
        other: {{}}
        {script("09:05 suspend: all", "10:00 continue: all")}""")
    assert case.jobs("one") == {"x": "finished 09:00-09:10", "y": "finished 10:00-10:10"}
    assert case.starts("other") == ["10:00"]


def test_continuing_the_parent_leaves_a_child_that_was_suspended_on_its_own():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{first: {{submit: one}}}}}}
        one: {{serial: true, takes: 10m, jobs: {{x: {{}}, y: {{}}}}}}
        {script("09:01 suspend: one", "09:05 suspend: all", "10:00 continue: all")}""")
    assert case.run("one").suspended


FAILS = "one: {serial: true, jobs: {charge: {}, mail: {ends: [error, finished]}}}"
PARENT = "all: {trigger: '09:00', jobs: {bill: {submit: one}, total: {after: bill}}}"


@pytest.mark.parametrize("how", ["", ", all: true", ", from: bill", ", again: true"])
def test_a_rerun_reruns_what_failed_in_the_child(how):
    case = play(f"{PARENT}\n{FAILS}\n{script(f'10:00 rerun: all{how}')}")
    assert case.jobs("one") == {"charge": "finished 09:00-09:01", "mail": "finished 10:00-10:01 x2"}
    assert (case.run("one").state, case.run("all").state) == ("finished", "finished")


def test_a_rerun_goes_by_a_child_that_was_mended_alone():
    case = play(f"{PARENT}\n{FAILS}\n{script('10:00 rerun: one', '11:00 rerun: all')}")
    assert (case.run("one").jobs["mail"].attempts, case.jobs("all")["total"]) == (2, "finished 11:00-11:01")


@pytest.mark.parametrize(
    ("how", "children", "is_refused"),
    [("all: true", 1, False), ("only: bill", 1, True), ("only: bill, again: true", 2, False)],
)
@pytest.mark.parametrize("dates", ["any", "once"])
def test_a_second_child_needs_again(how, children, is_refused, dates):
    case = play(f"{PARENT}\none: {{business_dates: {dates}}}\n{script(f'10:00 rerun: all, {how}')}")
    assert [run.state for run in case.runs("one")] == ["finished"] * children
    assert ("--again" in " ".join(case.notes) or "second child" in " ".join(case.notes)) == is_refused


def test_again_is_not_remembered_by_a_later_rerun():
    steps = script("10:00 rerun: all, all: true, again: true", "11:00 rerun: all, all: true")
    assert len(play(f"{ALL}\n{ONE}\n{steps}").runs("one")) == 6


def test_a_job_that_has_a_live_child_is_neither_marked_nor_reset():
    case = play(f"""
        all: {{trigger: '09:00', jobs: {{list: {{}}, bill: {{submit: one, after: list}}}}}}
        {ONE}
        {script("09:05 mark: all/bill, state: finished", "09:06 rerun: all, from: list")}""")
    assert ["takes its state from run" in case.notes[0], "still running" in case.notes[1]] == [True, True]


def test_the_second_try_of_a_night_goes_into_the_child():
    case = play(f"all: {{business_dates: once, trigger: ['09:00', '10:00'], jobs: {{bill: {{submit: one}}}}}}\n{FAILS}")
    assert case.told("all") == ["09:00 finished 09:00-10:01", "10:00 skipped done"]
    assert case.run("one").jobs["charge"].attempts == 1


def test_the_second_try_leaves_a_child_whose_job_was_declined():
    case = play(f"""
        all: {{business_dates: once, trigger: ['09:00', '10:00'], jobs: {{bill: {{submit: one}}}}}}
        one: {{jobs: {{pay: {{hold: true}}}}}}
        {script("09:30 release: one/pay, action: error")}""")
    assert case.run("one").state == "error" and "needs an operator" in case.runs("all")[0].jobs["bill"].detail


@pytest.mark.parametrize(
    ("submitted", "keys", "job"),
    [
        ("08:00", "", "finished 09:00-09:00"),
        ("08:55", "", "finished 09:00-09:05"),
        ("08:55", "ends: error", "error 09:00-09:05"),
        ("08:00", "serial: true, jobs: {x: {}, y: {ends: error}}", "error 09:00-09:00"),
    ],
)
def test_the_job_goes_by_the_run_that_has_taken_the_date(submitted, keys, job):
    case = play(f"{PARENT}\none: {{business_dates: once, takes: 10m, {keys}}}\n{script(f'{submitted} submit: one')}")
    assert (case.jobs("all")["bill"], case.run("all").jobs["bill"].child) == (job, case.run("one").id)


def test_a_date_that_is_done_elsewhere_needs_no_child_or_ends_the_one_that_waits():
    jobnets = f"{PARENT}\none: {{business_dates: once, agent: absent}}\nnodes: {{n: {{}}}}\n"
    before, after = (play(jobnets + script(f"{at} done: one, date: 2027-08-02")) for at in ("08:00", "09:30"))
    assert (before.told("one"), before.told("all")) == ([], ["09:00 finished 09:00-09:01"])
    assert (after.told("one"), after.told("all")) == (["09:00 skipped done"], ["09:00 finished 09:00-09:31"])


def test_a_cancel_spares_the_run_that_has_taken_the_date():
    steps = script("08:55 submit: one", "09:01 cancel: all")
    case = play(f"{PARENT}\none: {{business_dates: once, takes: 10m}}\n{steps}")
    assert case.told() == ["08:55 finished 08:55-09:05", "09:00 cancelled 09:00-09:01"]


def test_a_child_whose_parameters_do_not_fit_is_an_error_of_the_job():
    case = play("all: {trigger: '09:00', params: {c: x}, jobs: {bill: {submit: one}}}\none: {expects: {c: int}}")
    assert "expects c to be a whole number" in case.run().jobs["bill"].detail


@pytest.mark.parametrize(
    ("jobnets", "message"),
    [
        ("a: {jobs: {x: {submit: a}}}", "wait for each other"),
        ("a: {jobs: {x: {submit: b}}}\nb: {jobs: {x: {wait_for: {jobnet: a}}}}", "wait for each other"),
        ("a: {jobs: {x: {include: b}}}\nb: {jobs: {x: {submit: a}}}", "wait for each other"),
        ("a: {jobs: {x: {submit: bb}}}\nb: {}", "there is no jobnet bb to submit"),
        ("a: {jobs: {x: {submit: b, for_each: [1]}}}\nb: {business_dates: once}", 'lock: "{item}"'),
        (
            "a: {jobs: {x: {submit: b, for_each: [1], item: c}}}\n"
            "b: {business_dates: in_order, params: {c: '', d: ''}, lock: '{d}'}",
            'lock: "{c}"',
        ),
        ("a: {jobs: {x: {include: m, for_each: [1]}}}\nm: {jobs: {y: {submit: b}}}\nb: {business_dates: once}", "once"),
        ("a: {jobs: {x: {submit: b, timeout: 1h}}}\nb: {}", "timeout does not go with submit"),
        ("a: {jobs: {x: {priority: 1}}}", "priority does not go with run"),
    ],
)
def test_what_cannot_work_is_refused(jobnets, message):
    with pytest.raises(BadInput) as refusal:
        play(jobnets)
    assert message in str(refusal.value)


@pytest.mark.parametrize("command", ["cancel", "suspend"])
@pytest.mark.parametrize("top", ["all", "top"])
def test_no_job_of_thousands_of_running_children_starts_after(command, top):
    """Jobs of three children are due at that very instant, and the command takes several steps to reach them all."""
    jobs = "{long: {takes: 1h}, go: {wait_for: {signal: go, match: c}}, charge: {after: go}}"
    signals = [f"09:10 signal: go, params: {{c: {each}}}" for each in (0, 750, 1499)]
    case = play(f"""
        top: {{jobs: {{all: {{submit: all}}}}}}
        all: {{jobs: {{bill: {{submit: one, for_each: {list(range(1500))}, item: c}}}}}}
        one: {{params: {{c: ''}}, overlap: allow, jobs: {jobs}}}
        nodes: {{a: {{jobnets: 800, jobs: 900}}, b: {{jobnets: 800, jobs: 900}}}}
        {script(f"09:00 submit: {top}", *signals, f"09:10 {command}: {top}")}""")
    assert case.runs("one")[-1].jobs["go"].state == "finished"
    assert not any(run.jobs["charge"].started_at for run in case.runs("one"))
