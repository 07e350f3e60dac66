"""Which job goes next within a run."""

import pytest

from tests.rules.cases import play


def flow(jobs, *steps, more="", **period):
    return play(f"a: {{trigger: '09:00', jobs: {{{jobs}}}}}\n{more}\nscript: [{', '.join(steps)}]", **period)


@pytest.mark.parametrize(
    ("ends", "when", "follower", "run"),
    [
        ("finished", "", "finished 09:01-09:02", "finished"),
        ("warning", "", "finished 09:01-09:02", "warning"),
        ("error", "", "error", "error"),
        ("unknown", "", "error", "error"),
        ("warning", "finished: pass", "passed", "warning"),
        ("warning", "finished: pass, warning: activate", "finished 09:01-09:02", "warning"),
        ("unknown", "error: activate", "finished 09:01-09:02", "error"),
        ("unknown", "error: activate, unknown: wait", "held", "held"),
        ("finished", "finished: error", "error", "error"),
        ("error", "error: pass", "passed", "error"),
    ],
)
def test_a_predecessors_state_picks_the_action(ends, when, follower, run):
    case = flow(f"x: {{ends: {ends}}}, y: {{after: x, when: {{{when}}}}}")
    assert (case.jobs()["y"], case.run().state) == (follower, run)


@pytest.mark.parametrize(
    ("one", "other", "state"),
    [("error", "wait", "error"), ("wait", "activate", "held"), ("activate", "pass", "finished")],
)
def test_the_strongest_action_wins(one, other, state):
    for first, second in ((one, other), (other, one)):
        case = flow(
            f"x: {{}}, y: {{ends: warning}}, z: {{after: [x, y], when: {{finished: {first}, warning: {second}}}}}"
        )
        assert case.run().jobs["z"].state == state


def test_a_join_after_a_passed_job_waits_for_the_other_and_runs_once():
    jobs = "x: {}, no: {after: x, when: {finished: pass}}, slow: {takes: 1h}, join: {after: [no, slow]}"
    assert flow(jobs, until="09:30").jobs()["join"] == "pending"
    assert flow(jobs).jobs()["join"] == "finished 10:00-10:01"


def test_a_join_waits_for_all_even_after_an_error():
    assert flow("x: {ends: error}, y: {takes: 1h}, z: {after: [x, y]}", until="09:30").jobs()["z"] == "pending"


def test_pass_spreads_until_a_job_activates_on_it():
    case = flow("x: {}, y: {after: x, when: {finished: pass}}, z: {after: y}, w: {after: z, when: {passed: activate}}")
    assert list(case.jobs().values())[1:] == ["passed", "passed", "finished 09:01-09:02"]


@pytest.mark.parametrize(
    ("action", "gate", "run"),
    [("activate", "finished 10:00-10:01", "finished"), ("error", "error", "error"), ("pass", "passed", "finished")],
)
@pytest.mark.parametrize("keys", ["hold: true", "when: {finished: wait}"])
def test_an_operator_picks_a_held_jobs_action(keys, action, gate, run):
    case = flow(f"x: {{}}, gate: {{after: x, {keys}}}", f"{{at: '10:00', release: a/gate, action: {action}}}")
    assert (case.jobs()["gate"], case.run().state) == (gate, run)


def test_a_run_is_held_only_once_nothing_else_moves():
    jobs = "gate: {hold: true}, x: {offset: 10m}"
    assert [flow(jobs, until=until).run().state for until in ("09:05", "09:10:30", "09:30")] == [
        "running",
        "running",
        "held",
    ]


def test_a_gate_after_an_error_is_not_held():
    assert flow("x: {ends: error}, gate: {after: x, hold: true}").jobs()["gate"] == "error"


def test_an_offset_counts_from_the_scheduled_time():
    case = flow(
        "x: {offset: 10m}, y: {offset: 1h}",
        "{at: '09:30', join: n}",
        more="nodes: {n: {}}",
    )
    assert case.jobs() == {"x": "finished 09:30-09:31", "y": "finished 10:00-10:01"}


def test_an_offset_holds_after_a_release_and_does_not_delay_an_error():
    case = flow("x: {hold: true, offset: 1h}", "{at: '09:10', release: a/x}")
    assert case.jobs() == {"x": "finished 10:00-10:01"}
    assert flow("x: {ends: error}, y: {after: x, offset: 1h}").told() == ["09:00 error 09:00-09:01"]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ("ends: error, retries: 1", "error 09:01:10-09:02:10 x2"),
        ("ends: error, retries: 3, retry_delay: 1m, backoff: 2", "error 09:10-09:11 x4"),
        ("ends: [error, finished], retries: 5, retry_delay: 0s", "finished 09:01-09:02 x2"),
        ("ends: warning, retries: 1", "warning 09:00-09:01"),
        ("ends: [unknown, finished], retries: 1", "unknown 09:00-09:01"),
        ("ends: [unknown, finished], retries: 1, idempotent: true", "finished 09:01:10-09:02:10 x2"),
        ("ends: unknown, idempotent: true", "unknown 09:00-09:01"),
        ("takes: 1h, timeout: 5m", "error 09:00-09:05"),
        ("takes: 5m, timeout: 5m", "finished 09:00-09:05"),
        ("takes: [1h, 4m], timeout: 5m, retries: 1, retry_delay: 1m", "finished 09:06-09:10 x2"),
    ],
)
def test_retries_and_timeouts(keys, told):
    assert flow(f"x: {{{keys}}}").jobs() == {"x": told}


def test_a_job_that_awaits_a_retry_is_pending_and_needs_no_second_approval():
    jobs = "x: {hold: true, ends: [error, finished], retries: 1, retry_delay: 1h}, y: {after: x}"
    release = "{at: '09:10', release: a/x}"
    assert flow(jobs, release, until="09:30").jobs() == {"x": "pending 09:10-09:11", "y": "pending"}
    assert flow(jobs, release).told() == ["09:00 finished 09:00-10:13"]


def test_time_in_the_queue_is_no_part_of_a_timeout():
    case = flow("x: {takes: 1h}, y: {timeout: 5m}", more="nodes: {n: {jobs: 1}}")
    assert case.jobs()["y"] == "finished 10:00-10:01"


def test_reschedule_false_belongs_to_the_first_run_that_starts():
    case = play("""
        a: {trigger: {datetime: {hours: [8, 9, 10]}}, jobs: {once: {reschedule: false}, tail: {after: once}, x: {}}}
        nodes: {n: {}}
        script: [{at: "08:30", join: n}]""")
    assert case.jobs(run=1)["once"] == "finished 09:00-09:01"
    assert case.jobs(run=2) == {"once": "passed", "tail": "passed", "x": "finished 10:00-10:01"}


INNER = "inner: {serial: true, jobs: {p: {}, q: {}, r: {}}}"
OUTER = "x: {}, sub: {include: inner, after: x}, y: {after: sub}"


def test_included_jobs_run_inside_the_run_without_their_own_lock():
    case = flow(OUTER, "{at: '09:00', submit: inner}", more=INNER)
    assert case.jobs("a") == {
        "x": "finished 09:00-09:01",
        "sub": "finished 09:01-09:04",
        "sub/p": "finished 09:01-09:02",
        "sub/q": "finished 09:02-09:03",
        "sub/r": "finished 09:03-09:04",
        "y": "finished 09:04-09:05",
    }
    assert case.told("inner") == ["09:00 finished 09:00-09:03"]


@pytest.mark.parametrize(
    ("job", "ends", "states"),
    [
        ("sub/q", "warning", "finished warning finished warning finished finished"),
        ("sub/q", "unknown", "finished error finished unknown error error"),
        ("x", "error", "error error error error error error"),
    ],
)
def test_an_include_takes_its_state_from_its_jobs(job, ends, states):
    run = flow(OUTER, more=f"{INNER}\njobs: {{a/{job}: {{ends: {ends}}}}}").run()
    assert [job.state for job in run.jobs.values()] == states.split()


@pytest.mark.parametrize(
    ("failing", "how", "attempts"),
    [
        ("sub/q", "", {"x": 1, "sub/p": 1, "sub/q": 2, "sub/r": 1, "y": 1}),
        ("x", "", {"x": 2, "sub/p": 1, "sub/q": 1, "sub/r": 1, "y": 1}),
        ("sub/q", "from: sub", {"x": 1, "sub/p": 2, "sub/q": 2, "sub/r": 1, "y": 1}),
        ("y", "from: sub/r", {"x": 1, "sub/p": 1, "sub/q": 1, "sub/r": 2, "y": 2}),
        ("y", "all: true", {"x": 2, "sub/p": 2, "sub/q": 2, "sub/r": 2, "y": 2}),
    ],
)
def test_a_rerun_reaches_into_and_out_of_an_include(failing, how, attempts):
    more = f"{INNER}\njobs: {{a/{failing}: {{ends: [error, finished]}}}}"
    run = flow(OUTER, f"{{at: '10:00', rerun: a, {how}}}", more=more).run()
    assert {name: run.jobs[name].attempts for name in attempts} == attempts
    assert {job.state for job in run.jobs.values()} == {"finished"}


def test_a_rerun_of_one_included_job_after_its_include_was_passed_runs_only_that():
    jobs = "x: {}, sub: {include: inner, after: x, when: {finished: pass}}"
    case = flow(jobs, "{at: '10:00', rerun: a, only: sub/q}", more=INNER)
    assert [case.jobs()[name] for name in ("sub/p", "sub/q", "sub/r")] == ["passed", "finished 10:00-10:01", "passed"]


def test_a_rerun_of_a_run_cancelled_before_its_include_keeps_the_order():
    case = flow(OUTER, "{at: '09:00:30', cancel: a}", "{at: '10:00', rerun: a}", more=INNER)
    assert [case.jobs()[name] for name in ("sub/p", "y")] == ["finished 10:01-10:02", "finished 10:04-10:05"]


def test_a_rerun_never_runs_an_included_job_before_the_include_is_let_in():
    more = f"{INNER}\njobs: {{a/sub/p: {{ends: [error, finished]}}}}"
    jobs = "x: {ends: [error, finished], takes: 10m}, sub: {include: inner, after: x, when: {error: activate}}"
    case = flow(jobs, "{at: '10:00', rerun: a}", more=more)
    assert case.jobs()["sub/p"] == "finished 10:10-10:11 x2"


CHAIN = "x: {}, y: {after: x, ends: [error, finished]}, z: {after: y}, side: {}"


@pytest.mark.parametrize(
    ("how", "attempts", "state"),
    [
        ("", [1, 2, 1, 1], "finished"),
        ("from: x", [2, 2, 1, 1], "finished"),
        ("from: z", [1, 1, 1, 1], "error"),
        ("only: y", [1, 2, 0, 1], "error"),
        ("all: true", [2, 2, 1, 2], "finished"),
    ],
)
def test_what_a_rerun_starts_again(how, attempts, state):
    first, run = flow(CHAIN).run(), flow(CHAIN, f"{{at: '08-03 09:00', rerun: a, {how}}}", until="08-04 00:00").run()
    assert ([job.attempts for job in run.jobs.values()], run.state) == (attempts, state)
    assert (run.id, run.business_date, run.started_at) == (first.id, first.business_date, first.started_at)


def test_a_rerun_has_fresh_retries_and_asks_for_approval_again():
    release = "{at: '%s', release: a/x}"
    steps = release % "09:10", "{at: '10:00', rerun: a}"
    assert flow("x: {hold: true, retries: 1, ends: error}", *steps).run().state == "held"
    assert flow("x: {hold: true, retries: 1, ends: error}", *steps, release % "11:00").run().jobs["x"].attempts == 4


def test_restart_false_keeps_its_state_as_do_jobs_reached_only_through_it():
    jobs = "x: {}, kept: {after: x, restart: false}, behind: {after: kept}, join: {after: [x, kept]}"
    run = flow(jobs, "{at: '10:00', rerun: a, from: x}").run()
    assert [job.attempts for job in run.jobs.values()] == [2, 1, 1, 2]


def test_a_rerun_waits_for_the_lock_and_goes_back_to_its_host():
    text = """
        a: {trigger: ["09:00", "10:00"], takes: [1m, 1m, 1h, 1m], ends: [finished, error, finished]}
        b: {trigger: "10:05", agent: n, takes: 55m}
        nodes: {m: {}, n: {jobnets: 1}}
        script: [{at: "10:10", rerun: a}]"""
    assert play(text, until="10:30").told("a")[1] == "10:00 waiting no_slot 10:00-"
    case = play(text)
    assert (case.jobs("a"), case.hosts()["a"]) == ({"main": "finished 11:00-12:00 x2"}, "n")


def test_a_rerun_within_a_held_run_lifts_the_hold():
    case = flow("x: {ends: [error, finished]}, y: {after: x, when: {error: wait}}", "{at: '10:00', rerun: a}")
    assert case.jobs() == {"x": "finished 10:00-10:01 x2", "y": "finished 10:01-10:02"}


@pytest.mark.parametrize(("marked", "attempts"), [("finished", [1, 1]), ("error", [2, 1])])
def test_an_unknown_job_is_rerun_only_once_it_is_marked(marked, attempts):
    steps = "{at: '10:00', rerun: a}", f"{{at: '11:00', mark: a/x, state: {marked}}}", "{at: '12:00', rerun: a}"
    case = flow("x: {ends: [unknown, finished]}, y: {after: x}", *steps)
    assert len(case.notes) == 1 and "10:00" in case.notes[0] and "then mark it" in case.notes[0]
    assert ([job.attempts for job in case.run().jobs.values()], case.run().state) == (attempts, "finished")


def test_an_idempotent_unknown_job_needs_no_mark():
    assert flow("x: {ends: [unknown, finished], idempotent: true}", "{at: '10:00', rerun: a}").run().state == "finished"


def test_cancel_stops_what_runs_and_cancels_what_has_not():
    case = flow(
        "done: {ends: error}, x: {takes: 1h}, y: {after: x, when: {error: activate}}, gate: {hold: true}",
        "{at: '09:30', cancel: a}",
    )
    assert list(case.jobs().values()) == ["error 09:00-09:01", "cancelled 09:00-09:30", "cancelled", "cancelled"]
    assert case.told() == ["09:00 cancelled 09:00-09:30"]


def test_suspend_lets_running_jobs_end_and_starts_no_more():
    jobs, suspend = "x: {takes: 10m}, y: {after: x}", "{at: '09:05', suspend: a}"
    case = flow(jobs, suspend)
    assert (case.run().state, case.jobs()["x"], case.run().jobs["y"].attempts) == ("held", "finished 09:00-09:10", 0)
    assert flow(jobs, suspend, "{at: '10:00', continue: a}").jobs()["y"] == "finished 10:00-10:01"


@pytest.mark.parametrize(
    ("step", "says"),
    [
        ("at: '08:00', rerun: a", "has started"),
        ("at: '09:30', release: a/x", "not held"),
        ("at: '09:30', mark: a/x", "running"),
        ("at: '09:30', continue: a", "not suspended"),
        ("at: '09:30', rerun: a, from: x", "running"),
        ("at: '11:00', rerun: a", "say which to rerun"),
        ("at: '11:00', cancel: a", "already ended"),
    ],
)
def test_a_refused_command_is_a_note_and_changes_nothing(step, says):
    case = flow("x: {takes: 1h}", f"{{{step}}}")
    assert len(case.notes) == 1 and says in case.notes[0]
    assert case.told() == ["09:00 finished 09:00-10:00"]


def test_a_job_after_a_cancelled_one_is_cancelled_also_in_a_partial_rerun():
    jobs = "x: {}, slow: {takes: 1h}, join: {after: [x, slow], when: {error: activate}}"
    case = flow(jobs, "{at: '09:30', cancel: a}", "{at: '10:00', rerun: a, from: x}")
    assert (case.jobs()["join"], case.told()) == ("cancelled", ["09:00 cancelled 09:00-10:01"])


def test_a_rerun_is_not_bound_by_its_triggers_start_within():
    case = play("""
        a: {trigger: {datetime: {hours: 9}}, ends: [error, finished]}
        b: {trigger: "09:30", takes: 1h}
        nodes: {n: {jobnets: 1}}
        script: [{at: "09:40", rerun: a}]""")
    assert case.told("a") == ["09:00 finished 09:00-10:31"]
