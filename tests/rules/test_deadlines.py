"""Deadlines, their paths and `size`, on the virtual clock. 2 August 2027 is a Monday."""

from random import Random

import pytest
import yaml

from jobnet.cli.forecasts import simulate
from jobnet.errors import BadInput
from jobnet.simulation import play, size

NIGHT = """
load:
  triggers: {nightly: {cron: "0 22 * * 1-5"}}
  jobs: {fetch: {run: x}, post: {run: x, after: fetch}, archive: {run: x, after: fetch}}
opening:
  deadline: {at: "31:00", calendar: {}}
  triggers: {loaded: {events: {any: [{jobnet: load}]}}}
  jobs: {open: {run: x}}
"""
TAKES = {"load/post": {"takes": "2h"}, "*": {"takes": "30m"}}


def document(jobnets, **top):
    return {"timezone": "Europe/Paris", **top, "jobnets": yaml.load(jobnets, yaml.BaseLoader)}


def deadlines(jobnets, until="2027-08-03 12:00", start="2027-08-02 08:00", top=None, **what_if):
    return play(document(jobnets, **(top or {})), start, until, what_if).deadlines


def brief(found):
    return [
        (str(each.business_date)[5:], each.state, each.expected_at and each.expected_at.strftime("%d %H:%M"))
        for each in found
    ]


def nightly(deadline='"31:00"', cron="0 22 * * *", more=""):
    return f'a: {{deadline: {deadline}, triggers: {{t: {{cron: "{cron}"}}}}, jobs: {{x: {{run: x}}}}, {more}}}'


def test_the_path_crosses_jobnets_and_leaves_out_what_does_not_decide():
    (found,) = deadlines(NIGHT, jobs=TAKES)
    assert brief([found]) == [("08-02", "met", "03 01:00")]
    assert found.due_at.isoformat() == "2027-08-03T07:00:00+02:00"
    assert found.path == ["load/fetch", "load/post", "opening/open"]


@pytest.mark.parametrize(("rerun", "state", "at"), [("04:30", "met", "03 07:00"), ("04:31", "missed", "03 07:01")])
def test_a_rerun_counts_until_the_very_instant(rerun, state, at):
    jobs = TAKES | {"load/post": {"takes": "2h", "ends": ["error", "finished"]}}
    found = deadlines(NIGHT, jobs=jobs, script=[{"at": f"2027-08-03 {rerun}", "rerun": "load"}])
    assert brief(found) == [("08-02", state, at)]
    assert [step.partition(" (")[0] for step in found[0].path] == [
        *("load/fetch", "wait for a rerun", "load/post", "opening/open")
    ]


def test_a_date_with_no_run_is_missed_and_its_path_leads_to_the_failure():
    (found,) = deadlines(NIGHT, jobs={"load/post": {"ends": "error"}})
    assert (found.state, found.expected_at) == ("missed", None)
    assert found.path == ["load/fetch", "load/post", "wait for jobnet load"]
    assert found.detail.startswith("load/post ended error")


def test_a_calendar_asks_for_open_days_alone():
    assert [day for day, *_ in brief(deadlines(NIGHT, "2027-08-10 12:00", "2027-08-05 08:00"))] == [
        *("08-05", "08-06", "08-09")
    ]


def test_without_a_calendar_it_is_each_date_with_a_firing_or_a_run():
    script = [{"at": "2027-08-04 23:00", "submit": "a"}]
    found = deadlines(
        nightly(cron="0 22 * * 1"), "2027-08-08", jobs={"*": {"ends": ["finished", "error"]}}, script=script
    )
    assert brief(found) == [("08-02", "met", "02 22:01"), ("08-04", "missed", None)]


def test_a_firing_from_before_the_apply_asks_for_nothing():
    assert deadlines(nightly(), start="2027-08-02 23:00") == []


def test_a_pause_excuses_nothing_and_a_waive_does():
    pause, waive = (
        {"at": "2027-08-02 09:00", "pause": "a"},
        {"at": "2027-08-03 06:00", "waive": "a", "date": "2027-08-02"},
    )
    assert brief(deadlines(nightly(), script=[pause])) == [("08-02", "missed", None)]
    assert deadlines(nightly(), script=[pause, waive]) == []


@pytest.mark.parametrize(
    ("ends", "marked", "at", "state"),
    [
        ("error", "finished", "06:00", "met"),
        ("error", "finished", "08:00", "missed"),
        ("finished", "error", "06:00", "missed"),
        ("finished", "error", "08:00", "met"),
    ],
)
def test_a_mark_counts_from_when_it_is_given(ends, marked, at, state):
    script = [{"at": f"2027-08-03 {at}", "mark": "a/x", "state": marked}]
    assert [each.state for each in deadlines(nightly(), jobs={"*": {"ends": ends}}, script=script)] == [state]


def test_a_success_during_an_outage_is_in_time_and_each_date_of_the_outage_is_judged():
    script = [{"at": "2027-08-02 22:30", "scheduler": "down"}, {"at": "2027-08-05 09:00", "scheduler": "up"}]
    found = deadlines(nightly(), "2027-08-05 12:00", jobs={"*": {"takes": "1h"}}, script=script)
    assert [each.state for each in found] == ["met", "missed", "missed"]


def test_a_plan_has_its_own_deadline():
    plans = 'plans: {late: {begins: 2027-08-03, ends: 2027-08-03, deadline: "34:00"}}'
    found = deadlines(nightly(more=plans), "2027-08-05 12:00", jobs={"*": {"takes": "10h"}})
    assert [(each.due_at.hour, each.state) for each in found] == [(7, "missed"), (10, "met"), (7, "missed")]


def test_it_keeps_to_the_wall_clock_when_the_clocks_change():
    (found,) = deadlines(nightly(), "2027-10-31 12:00", "2027-10-30 08:00")
    assert found.due_at.isoformat() == "2027-10-31T07:00:00+01:00"


RIVALS = """
first: {priority: 1, triggers: {t: {cron: "0 22 * * *"}}, jobs: {x: {run: x, uses: %s}}}
second: {deadline: "31:00", triggers: {t: {cron: "0 22 * * *"}}, jobs: {x: {run: x, uses: %s}}}
"""


@pytest.mark.parametrize(
    ("uses", "node", "wait"),
    [
        ("[db]", {}, "resource db"),
        ("[]", {"jobnets": 1}, "a slot"),
        ("[]", {"jobnets": 2, "jobs": 1}, "a slot"),
        ("[wide]", {"jobnets": 2, "jobs": 1}, "a slot"),
    ],
)
def test_the_path_names_a_wait_for_room(uses, node, wait):
    top = {"resources": {"db": 1, "wide": 9}}
    (found,) = deadlines(RIVALS % (uses, uses), top=top, nodes={"n": node}, jobs={"*": {"takes": "1h"}})
    assert found.path == [f"wait for {wait} (1h)", "second/x"]


def test_the_path_names_a_wait_for_the_lock():
    script = [{"at": "2027-08-02 21:30", "submit": "a", "business_date": "2027-08-01"}]
    (found,) = deadlines(nightly(), jobs={"*": {"takes": "1h"}}, script=script)
    assert found.path == ["wait for the lock of a (30m)", "a/x"]


def test_the_path_goes_through_waits_includes_and_gates():
    jobnets = """
    up: {triggers: {t: {cron: "0 22 * * *"}}, jobs: {file: {wait_for: {file: /in/x}}, read: {run: x, after: file}}}
    inner: {jobs: {one: {run: x}, two: {run: x, after: one, hold: true}}}
    down:
      deadline: "31:00"
      triggers: {t: {cron: "0 21 * * *"}}
      jobs: {up: {wait_for: {jobnet: up}}, both: {include: inner, after: up}, last: {run: x, after: both}}
    """
    script = [{"at": "2027-08-02 23:00", "file": "/in/x"}, {"at": "2027-08-03 00:02", "release": "down/both/two"}]
    assert deadlines(jobnets, script=script)[0].path == [
        *("wait for file /in/x (1h)", "up/file", "up/read", "down/up", "down/both/one"),
        *("wait for approval (1h)", "down/both/two", "down/last"),
    ]


@pytest.mark.parametrize(
    ("jobnets", "top", "words"),
    [
        ('a: {deadline: "31:00", jobs: {x: {run: x}}}', {}, "no trigger on the clock"),
        (NIGHT.replace(", calendar: {}", ""), {}, "no trigger on the clock"),
        (NIGHT.replace("{}", "bnak"), {"calendars": {"bank": {}}}, "no calendar bnak"),
        (nightly('"07:00"'), {"day_starts": "08:00"}, "write 07:00 as 31:00"),
        (nightly('"48:00"'), {}, "47:59"),
        (nightly("{calendar: {}}"), {}, "at is missing"),
    ],
)
def test_a_deadline_that_could_not_be_judged_is_refused(jobnets, top, words):
    with pytest.raises(BadInput, match=words):
        deadlines(jobnets, top=top)


def random_night(random):
    jobnets, jobs = {}, {}
    for number in range(random.randint(4, 10)):
        own = {f"j{each}": {"run": "x"} for each in range(random.randint(1, 3))}
        if number and random.random() < 0.3:
            own = {name: job | {"after": "wait"} for name, job in own.items()}
            own["wait"] = {"wait_for": {"jobnet": f"n{random.randrange(number)}"}}
        trigger = {"cron": f"{random.choice((0, 20))} {random.randint(20, 21)} * * *"}
        trigger["start_within"] = random.choice(("5m", "1h", "forever"))
        jobnets[f"n{number}"] = {"triggers": {"t": trigger}, "jobs": own, "deadline": f"{random.randint(25, 28)}:00"}
        jobs[f"n{number}/*"] = {"takes": f"{random.randint(10, 60)}m"}
    return {"timezone": "Europe/Paris", "jobnets": jobnets}, jobs


def test_size_misses_nothing_and_one_node_fewer_misses_something():
    period, answers = ("2027-08-02 08:00", "2027-08-03 08:00"), set()
    for seed in range(40):
        random = Random(seed)
        (night, jobs), caps = random_night(random), {"jobnets": random.randint(1, 2), "jobs": random.randint(1, 2)}

        def misses(count, night=night, jobs=jobs, caps=caps):
            played = play(night, *period, {"jobs": jobs, "nodes": {f"m{each}": caps for each in range(count)}})
            return sum(each.state == "missed" for each in (*played.runs, *played.deadlines))

        answer = size(night, *period, {"jobs": jobs}, **caps)
        answers.add(answer.nodes)
        if answer.nodes is None:
            assert misses(40) > 0, seed
        else:
            assert misses(answer.nodes) == 0, seed
            assert misses(answer.nodes - 1) > 0, seed
            assert answer.nodes == 1 or len(answer.with_one_fewer) == misses(answer.nodes - 1), seed
    assert len(answers) >= 4


def test_size_names_what_no_number_of_nodes_would_mend():
    jobs = {"load/post": {"takes": "10h"}}
    answer = size(document(NIGHT), "2027-08-02 08:00", "2027-08-03 12:00", {"jobs": jobs})
    assert (answer.nodes, answer.nodes_for_the_rest) == (None, 1)
    assert [(each.jobnet, each.what) for each in answer.unavoidable] == [("opening", "deadline")]


def summary(tmp_path, capsys, jobnets, what_if):
    for name, content in (("jobs", document(jobnets)), ("what-if", what_if)):
        (tmp_path / f"{name}.yaml").write_text(yaml.dump(content))
    simulate([str(tmp_path / "jobs.yaml")], "2027-08-02 08:00", "2027-08-03 12:00", str(tmp_path / "what-if.yaml"))
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("jobnets", "words"),
    [
        (NIGHT, "opening, due 2027-08-03 07:00:00 CEST: missed, 2h3m late"),
        (
            NIGHT.replace('deadline: {at: "31:00", calendar: {}}', "").replace("load:", "load:\n  late: {end: 9h}"),
            "late end",
        ),
    ],
)
def test_the_summary_does_not_reassure_after_a_late_rerun(tmp_path, capsys, jobnets, words):
    what_if = {"jobs": {"load/fetch": {"ends": ["error", "finished"]}}}
    said = summary(tmp_path, capsys, jobnets, what_if | {"script": [{"at": "2027-08-03 09:00", "rerun": "load"}]})
    assert words in said
    assert "Nothing is late" not in said


def test_the_summary_names_a_run_that_waits_for_a_failed_one(tmp_path, capsys):
    waiter = 'waiter: {triggers: {t: {cron: "0 23 * * *"}}, jobs: {x: {wait_for: {jobnet: load}}}}'
    said = summary(tmp_path, capsys, NIGHT + waiter, {"jobs": {"load/fetch": {"ends": "error"}}})
    assert "It waits for load, whose run has ended with no success." in said
