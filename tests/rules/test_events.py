"""Start conditions and `wait_for` jobs."""

import pytest

from tests.rules.cases import play


def test_any_fires_for_each_event_in_the_order_sent():
    case = play("""
        a: {trigger: {events: {any: [{signal: x}, {signal: y}]}}}
        script:
          - {at: "09:00", signal: y, params: {n: 1}}
          - {at: "09:00", signal: x, params: {n: 2}}
          - {at: "09:00", signal: x, params: {n: 3}}
          - {at: "10:00", signal: z}""")
    assert {run.params["n"]: case.time(run.started_at) for run in case.runs()} == {
        "1": "09:00",
        "2": "09:01",
        "3": "09:02",
    }


def test_all_fires_once_for_each_set_pairing_the_oldest_first():
    case = play("""
        a: {trigger: {events: {all: [{signal: x}, {signal: y}]}}}
        script:
          - {at: "09:00", signal: x, params: {x: first}}
          - {at: "09:10", signal: x, params: {x: second}}
          - {at: "09:20", signal: y}
          - {at: "09:30", signal: y}
          - {at: "09:40", signal: y}""")
    assert case.due() == ["09:20", "09:30"]
    assert [run.params["x"] for run in case.runs()] == ["first", "second"]


@pytest.mark.parametrize(
    ("keys", "due"),
    [("begins: 2027-08-02 10:00", ["10:00", "11:00"]), ("ends: 2027-08-02 10:00", ["09:00"]), ("count: 1", ["09:00"])],
)
def test_period_and_count_limit_the_firings(keys, due):
    case = play(f"""
        a: {{trigger: {{events: {{any: [{{signal: x}}]}}, {keys}}}}}
        script: [{{at: "09:00", signal: x}}, {{at: "10:00", signal: x}}, {{at: "11:00", signal: x}}]""")
    assert case.due() == due


def test_an_event_before_the_period_or_in_a_pause_is_no_part_of_a_set():
    case = play("""
        a: {trigger: {events: {all: [{signal: x}, {signal: y}]}, begins: 2027-08-02 09:30}}
        script:
          - {at: "09:00", signal: x}
          - {at: "10:00", signal: y}
          - {at: "10:30", pause: a}
          - {at: "11:00", signal: x}
          - {at: "11:30", resume: a}
          - {at: "12:00", signal: x}""")
    assert case.due() == ["12:00"]


def test_an_event_inside_exclude_makes_a_run_that_waits():
    text = "a: {trigger: {events: {any: [{signal: x}]}, exclude: ['08:00-10:00']}}\nscript: [{at: '09:00', signal: x}]"
    assert play(text, until="09:30").told() == ["09:00 waiting excluded"]
    assert play(text).told() == ["09:00 finished 10:00-10:01"]


def test_only_a_success_in_the_same_tenant_is_an_event():
    case = play("""
        a: {trigger: ["09:00", "10:00", "11:00"], ends: [finished, error, warning]}
        b: {trigger: {events: {any: [{jobnet: a}, {signal: go}]}}}
        other/a: {trigger: "12:00"}
        script: [{at: "13:00", signal: go, tenant: other}]""")
    assert case.starts("b") == ["09:01", "11:01"]


def test_a_success_hands_on_its_business_date_also_after_a_rerun():
    case = play(
        """
        a: {trigger: "09:00", ends: [error, finished]}
        b: {trigger: {events: {any: [{jobnet: a}]}}}
        script: [{at: "08-03 09:00", rerun: a}]""",
        until="08-04 00:00",
    )
    assert (case.due("b"), str(case.run("b").business_date)) == (["08-03 09:01"], "2027-08-02")


def test_all_pairs_dated_events_only_within_one_business_date():
    case = play("""
        a: {trigger: {events: {all: [{signal: x}, {signal: y}, {signal: undated}]}}}
        script:
          - {at: "09:00", signal: x, business_date: 2027-07-29}
          - {at: "09:10", signal: y, business_date: 2027-07-30}
          - {at: "09:20", signal: undated}
          - {at: "09:30", signal: x, business_date: 2027-07-30}
          - {at: "09:40", signal: y, business_date: 2027-07-29}
          - {at: "09:50", signal: undated}""")
    assert case.due() == ["09:30", "09:50"]
    assert [str(run.business_date) for run in case.runs()] == ["2027-07-30", "2027-07-29"]


def test_each_file_on_the_agent_fires_once_with_its_path():
    case = play("""
        a: {trigger: {events: {any: [{file: /in/*.csv, agent: m}]}}}
        nodes: {m: {}, n: {}}
        script:
          - {at: "09:00", file: /in/1.csv, agent: m}
          - {at: "09:10", file: /in/2.txt, agent: m}
          - {at: "09:20", file: /in/3.csv, agent: n}
          - {at: "09:30", file: /in/4.csv, agent: m}""")
    assert case.due() == ["09:00", "09:30"]
    assert [run.params["file"] for run in case.runs()] == ["/in/1.csv", "/in/4.csv"]


def test_a_star_in_a_glob_stays_within_one_folder():
    case = play("a: {trigger: {events: {any: [{file: /in/*.csv}]}}}\nscript: [{at: '09:00', file: /in/done/1.csv}]")
    assert case.due() == []


@pytest.mark.parametrize(
    ("awaits", "step", "ends"),
    [
        ("signal: go", "at: '10:00', signal: go", "10:00"),
        ("signal: go", "at: '08:00', signal: go", None),
        ("signal: go", "at: '08:00', signal: go, business_date: 2027-08-02", "09:00"),
        ("signal: go", "at: '10:00', signal: go, business_date: 2027-08-01", None),
        ("jobnet: b", "at: '08:00', submit: b", "09:00"),
        ("jobnet: b", "at: '08:59', submit: b", "09:00"),
        ("jobnet: b", "at: '10:00', submit: b", "10:01"),
        ("jobnet: b", "at: '10:00', submit: b, business_date: 2027-08-01", None),
        ("file: '/in/{business_date:%Y%m%d}.csv'", "at: '08:00', file: /in/20270802.csv", "09:00"),
        ("file: '/in/{business_date:%Y%m%d}.csv'", "at: '10:00', file: /in/20270802.csv", "10:00"),
        ("file: '/in/{business_date:%Y%m%d}.csv'", "at: '10:00', file: /in/20270801.csv", None),
    ],
)
def test_what_meets_a_wait_for(awaits, step, ends):
    case = play(f"a: {{trigger: '09:00', jobs: {{w: {{wait_for: {{{awaits}}}}}}}}}\nb: {{}}\nscript: [{{{step}}}]")
    run = case.run("a")
    assert case.time(run.ended_at) == ends
    assert (run.state, run.jobs["w"].state) == (("finished", "finished") if ends else ("running", "pending"))


def test_a_file_that_is_there_meets_each_later_run_too():
    case = play("""
        a: {trigger: ["09:00", "10:00"], jobs: {w: {wait_for: {file: /in/x}}}}
        script: [{at: "08:00", file: /in/x}]""")
    assert case.told() == ["09:00 finished 09:00-09:00", "10:00 finished 10:00-10:00"]


@pytest.mark.parametrize(
    ("keys", "sent", "told"),
    [
        ("", "10:00", "finished 09:00-10:00"),
        ("", "10:01", "error 09:00-10:00"),
        ("retries: 1", "10:30", "finished 10:00:10-10:30 x2"),
    ],
)
def test_a_wait_for_times_out(keys, sent, told):
    case = play(f"""
        a: {{trigger: "09:00", jobs: {{w: {{wait_for: {{signal: go}}, timeout: 1h, {keys}}}}}}}
        script: [{{at: "{sent}", signal: go}}]""")
    assert case.jobs() == {"w": told}
