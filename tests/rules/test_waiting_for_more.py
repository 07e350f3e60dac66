"""Waits for the first of several events, for one job of a jobnet, and for a file that is new."""

import pytest

from jobnet import BadInput
from tests.rules.cases import play


def waiter(event, keys="", at="10:00"):
    return f"w: {{trigger: '{at}', jobs: {{input: {{wait_for: {event}, {keys}}}}}}}\n"


def script(*steps):
    return f"\nscript: [{', '.join(f'{{{each}}}' for each in steps)}]"


ANY = "{any: [{signal: go}, {file: /in/*.csv}, {jobnet: x}]}"


@pytest.mark.parametrize(
    ("steps", "ended", "detail"),
    [
        (["at: '11:00', signal: go", "at: '11:30', file: /in/a.csv"], "11:00", "The signal go came first."),
        (["at: '11:00', file: /in/a.csv", "at: '11:30', signal: go"], "11:00", "The file /in/*.csv came first."),
        (["at: '13:00', signal: go"], "12:01", "The jobnet x came first."),
        (["at: '10:30', waive: x, date: 2027-08-02", "at: '11:00', signal: go"], "11:00", "The signal go came first."),
    ],
)
def test_the_first_event_ends_the_wait(steps, ended, detail):
    case = play(waiter(ANY) + "x: {trigger: '12:00'}" + script(*steps))
    assert case.told("w") == [f"10:00 finished 10:00-{ended}"]
    assert case.run("w").jobs["input"].detail == detail


def test_it_fails_once_all_its_jobnets_are_given_up_and_so_does_a_wait_for_it():
    others = "x: {trigger: '09:00', ends: error}\ny: {trigger: '09:00', ends: error}\n"
    last = "z: {trigger: '10:00', jobs: {input: {wait_for: {jobnet: w}}}}"
    steps = script("at: '11:00', waive: x", "at: '12:00', waive: y")
    case = play(waiter("{any: [{jobnet: x}, {jobnet: y}]}") + others + last + steps)
    assert case.told("w") == case.told("z") == ["10:00 error 10:00-12:00"]


def test_the_other_signals_are_not_used_up():
    jobs = """
      first: {wait_for: {any: [{signal: paid, match: id}, {signal: void, match: [id, shop]}]}}
      second: {wait_for: {signal: void, match: id}, after: first}
    """
    steps = "at: '09:10', signal: void, params: {id: 7, shop: a}", "at: '09:20', signal: paid, params: {id: 7}"
    jobnet = f"w:\n  trigger: '09:00'\n  params: {{id: 7, shop: a}}\n  jobs:{jobs}"
    late = jobnet.replace("first: {", "first: {delay: 1h, ")
    assert play(late + script(*steps)).told() == ["09:00 finished 09:00-10:00"]
    assert play(jobnet + script(*steps)).jobs() == {"first": "finished 09:00-09:10", "second": "pending 09:10-"}


ONE_JOB = "{jobnet: x, job: a}"
FRIDAY = "only_on: {datetime: {weekdays: fri}}"


@pytest.mark.parametrize(
    ("jobs", "steps", "told"),
    [
        ("a: {takes: 2h}, b: {after: a, takes: 5h}", [], "finished 10:00-11:00"),
        ("a: {ends: warning}, b: {takes: 5h}", [], "finished 10:00-10:00"),
        ("a: {}, b: {after: a, ends: error}", [], "finished 10:00-10:00"),
        ("a: {}, b: {after: a, ends: error}", ["at: '09:30', waive: x"], "finished 10:00-10:00"),
        (f"o: {{takes: 2h}}, a: {{after: o, {FRIDAY}}}, b: {{takes: 5h}}", [], "finished 10:00-11:00"),
        ("a: {ends: error}, r: {recovers: a, takes: 119m}, b: {takes: 5h}", [], "finished 10:00-11:00"),
        ("a: {ends: error}, b: {}", [], "running 10:00-"),
        ("a: {ends: [error, finished]}, b: {after: a, takes: 5h}", ["at: '11:00', rerun: x"], "finished 10:00-11:01"),
        ("a: {takes: 40m}, b: {after: a}", ["at: '09:50', rerun: x, only: a"], "finished 10:00-10:30"),
        ("a: {ends: error}, b: {ends: error}", ["at: '11:00', mark: x/a, state: finished"], "finished 10:00-11:00"),
        ("a: {}, b: {ends: error}", ["at: '09:30', mark: x/a, state: error"], "running 10:00-"),
        ("a: {ends: error}", ["at: '11:00', done: x, date: 2027-08-02"], "finished 10:00-11:00"),
        ("a: {ends: error}", ["at: '11:00', waive: x"], "error 10:00-11:00"),
        ("o: {takes: 2h}, a: {after: o, when: {finished: pass}}", [], "error 10:00-11:00"),
        (
            "o: {}, a: {after: o, when: {finished: pass}}",
            ["at: '09:30', mark: x/a, state: finished"],
            "finished 10:00-10:00",
        ),
    ],
)
def test_a_wait_for_one_job(jobs, steps, told):
    case = play(waiter(ONE_JOB) + f"x: {{trigger: '09:00', jobs: {{{jobs}}}}}" + script(*steps))
    assert case.told("w") == [f"10:00 {told}"]


@pytest.mark.parametrize(("keys", "ended"), [("", "11:01"), (FRIDAY, "11:00")])
def test_a_job_inside_an_include(keys, ended):
    x = f"x: {{trigger: '09:00', jobs: {{o: {{takes: 2h}}, i: {{include: p, after: o, {keys}}}, b: {{takes: 5h}}}}}}"
    case = play(waiter("{jobnet: x, job: i/a}") + "p: {jobs: {a: {}, b: {after: a}}}\n" + x)
    assert case.told("w") == [f"10:00 finished 10:00-{ended}"]


def test_an_earlier_firings_job_is_too_old_and_if_due_holds():
    hourly = "x: {trigger: {cron: '0 9,10 * * *'}, jobs: {a: {takes: 10m}, b: {after: a, takes: 10m}}}"
    assert play(waiter(ONE_JOB) + hourly).told("w") == ["10:00 finished 10:00-10:10"]
    tomorrow = "x: {trigger: '08-03 09:00', jobs: {a: {}}}"
    assert play(waiter("{jobnet: x, job: a, if_due: true}") + tomorrow).told("w") == ["10:00 finished 10:00-10:00"]


def test_a_busy_date_remembers_the_one_run_that_did_the_job():
    ends = ["error"] * 20 + ["finished"] + ["error"] * 40
    x = f"x: {{business_dates: any, jobs: {{a: {{ends: {ends}}}, b: {{ends: error}}, c: {{}}}}}}"
    steps = (f"at: '0{n // 10}:{n % 10 * 5:02}', submit: x" for n in range(60))
    assert play(waiter(ONE_JOB) + x + script(*steps)).told("w") == ["10:00 finished 10:00-10:00"]


def mutual(of_y, of_x="a"):
    jobs = "jobs: {{a: {{}}, wait: {{wait_for: {}, after: a}}, b: {{after: wait}}}}"
    x, y = jobs.format(of_y), jobs.format(f"{{jobnet: x, job: {of_x}}}")
    return f"x: {{trigger: '09:00', {x}}}\ny: {{trigger: '10:00', {y}}}\n"


def test_two_jobnets_may_await_each_others_jobs():
    assert play(mutual("{jobnet: y, job: b}")).told() == ["09:00 finished 09:00-10:03", "10:00 finished 10:00-10:02"]
    assert play(mutual("{jobnet: y}")).told("x") == ["09:00 finished 09:00-10:03"]
    case = play(mutual("{any: [{jobnet: y}, {signal: s}]}", "b") + script("at: '11:00', signal: s"))
    assert [run.state for run in case.runs()] == ["finished", "finished"]


@pytest.mark.parametrize("of_y", ["{jobnet: y, job: b}", "{jobnet: y}", "{any: [{jobnet: y}, {jobnet: y, job: wait}]}"])
def test_jobs_that_could_never_end_are_refused(of_y):
    with pytest.raises(BadInput, match=r"these jobs wait for each other, so none could end: .*x/b.*"):
        play(mutual(of_y, "b"))


NEW = "{file: /in/*.csv, existing: false}"


@pytest.mark.parametrize(
    ("keys", "steps", "told"),
    [
        ("", [], "running 10:00-"),
        ("", ["at: '11:00', file: /in/b.csv"], "finished 10:00-11:00"),
        ("", ["at: '11:00', file: /in/a.csv"], "finished 10:00-11:00"),
        (
            "",
            ["at: '10:30', scheduler: down", "at: '10:45', file: /in/b.csv", "at: '11:00', scheduler: up"],
            "finished 10:00-11:00",
        ),
        ("timeout: 30m, retries: 1, retry_delay: 30m", ["at: '10:45', file: /in/b.csv"], "finished 10:00-11:00"),
        ("timeout: 30m", ["at: '10:45', file: /in/b.csv", "at: '11:00', rerun: w"], "finished 10:00-11:00"),
        ("", ["at: '10:45', file: /in/b.csv", "at: '11:00', rerun: w, all: true"], "running 10:00-"),
    ],
)
def test_a_file_that_was_there_does_not_count(keys, steps, told):
    assert play(waiter(NEW, keys) + script("at: '09:00', file: /in/a.csv", *steps)).told() == [f"10:00 {told}"]


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ("{jobnet: x, job: mian}", r"x has no job mian to wait for \(did you mean main"),
        ("{any: [{signal: s}, {jobnet: x, job: main/0}]}", "x has no job main/0"),
        ("{jobnet: w, job: input}", "these jobs wait for each other"),
        ("{jobnet: x, job: main, within: 1h}", "does not go with within"),
        ("{signal: s, job: main}", "only a wait for a jobnet takes job"),
        ("{signal: s, existing: false}", "only a file event takes existing"),
        ("{any: []}", "the list is empty"),
        ("{any: [{signal: s}, {signal: s}]}", "listed twice"),
        ("{any: [{any: {signal: s}}]}", "unknown key"),
        ("{any: {signal: s}, if_due: true}", "any stands alone"),
        ("{all: [{signal: s}]}", "give each a job of its own"),
        ("[{signal: s}]", "write any"),
    ],
)
def test_mistakes(event, cause):
    with pytest.raises(BadInput, match=cause):
        play(waiter(event) + "x: {}")


def test_a_trigger_follows_no_single_job():
    with pytest.raises(BadInput, match="only a wait_for job takes job"):
        play("x: {}\nw: {trigger: {events: {any: {jobnet: x, job: main}}}}")
