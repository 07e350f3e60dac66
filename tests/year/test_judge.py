"""The judge, the twins and the shrinker can fail: each test spoils the record of a story that passes."""

from copy import deepcopy
from dataclasses import replace

import pytest

from tests.year.cluster import sqlite_databases
from tests.year.draw import draw
from tests.year.judge import judge
from tests.year.player import play
from tests.year.shrink import shrink
from tests.year.story import HOUR, dump, load
from tests.year.twins import differences

STORY = load("""
twin: failovers
top: {timezone: Europe/Paris, resources: {db: 1}}
nodes: {a: {jobnets: 5, jobs: '5'}}
steps:
- - '2027-03-26 08:07:11'
  - apply
  - jobnets:
      x:
        business_dates: in_order
        deadline: '23:00'
        triggers: {t: {cron: 0 22 * * *}}
        jobs: {post: {run: 10m, uses: [db]}}
      y:
        triggers: {t: {events: {any: [{file: /in/y-*.csv}]}}}
        jobs: {gate: {wait_for: {jobnet: x}}, post: {run: 10m, after: gate, hold: true}}
- ['2027-03-26 09:00:00', file, {path: /in/y-20270326-1.csv}]
- ['2027-03-29 09:00:00', repair, {}]
""")


def first(record, jobnet):
    return min((run for run in record.runs if run.jobnet == jobnet), key=lambda run: run.scheduled_at)


def change(record, jobnet, job=None, **values):
    for view in record.views[first(record, jobnet).id]:
        vars(view.jobs[job] if job else view).update(values)


def forget(record, jobnet):
    run = first(record, jobnet)
    record.log[:] = [each for each in record.log if each.run != run.id]
    del record.views[run.id]


def overlap(record):
    record.log[0].end = record.log[1].end


FAULTS = {
    "once: repeated after a run that succeeded": lambda record: record.log.append(replace(record.log[0])),
    "in_order: a date that was due is passed": lambda record: forget(record, "x"),
    "firings: lost": lambda record: forget(record, "x"),
    "firings: not due": lambda record: change(record, "x", business_date="2027-03-25"),
    "files: lost": lambda record: forget(record, "y"),
    "files: wrong date": lambda record: change(record, "y", business_date="2027-03-27"),
    "waits: not ended by a success": lambda record: change(record, "y", "gate", ended_at=record.log[0].end + HOUR),
    "waits: ended with no success": lambda record: change(record, "y", "gate", ended_at=record.log[0].start),
    "stuck after the repair": lambda record: change(record, "y", state="held"),
    "limits: lock": overlap,
    "limits: resource": overlap,
    "limits: approval": lambda record: vars(record).update(acts=[a for a in record.acts if a.verb != "release"]),
    "runs: a success that the log lacks": lambda record: vars(record.log[0]).update(state="error"),
    "deadlines: missed in spite of a success": lambda record: vars(record.deadlines[0]).update(state="missed"),
    "deadlines: met with no success": lambda record: change(record, "x", state="error"),
    "deadlines: a cause for each in trouble, and no other": lambda record: vars(record.deadlines[0]).update(
        state="missed", detail=None
    ),
    "deadlines: not listed": lambda record: record.deadlines.pop(),
}


FOR_CUSTOMERS = load("""
top: {timezone: Europe/Paris, resources: {api: {limit: 1/h, per: customer}}}
nodes: {a: {jobnets: 5, jobs: '5'}}
steps:
- - '2027-03-26 08:07:11'
  - apply
  - jobnets:
      x:
        overlap: allow
        jobs:
          gate: {wait_for: {signal: paid, match: customer}}
          post: {run: 10m, after: gate, uses: [api]}
      y: {jobs: {post: {submit: x, priority: 3}}}
- ['2027-03-26 09:00:00', submit, {jobnet: y, key: k}]
- ['2027-03-26 09:01:00', submit, {jobnet: x}]
- ['2027-03-26 09:02:00', suspend, {of: {jobnet: y}}]
- ['2027-03-26 09:03:00', signal, {name: paid, params: {customer: '0', serial: '1'}}]
- ['2027-03-26 09:04:00', continue_, {of: {jobnet: y}}]
- ['2027-03-26 09:05:00', search, {jobnet: x}]
- ['2027-03-26 09:06:00', signal, {of: {jobnet: x}, name: paid, params: {serial: '2'}}]
- ['2027-03-26 09:07:00', show_by_key, {jobnet: y, key: k}]
- ['2027-03-26 11:00:00', submit, {jobnet: x}]
- ['2027-03-26 11:01:00', cancel, {of: {jobnet: x}}]
- ['2027-03-26 11:02:00', waive, {of: {jobnet: x}}]
- ['2027-03-26 11:03:00', rerun_many, {state: cancelled, since: '2027-03-26 08:00:00+01:00'}]
- ['2027-03-26 12:00:00', repair, {}]
""")


def act(record, verb):
    return next(each for each in record.acts if each.verb == verb)


def change_job(record, jobnet, name, **values):
    for view in record.views[first(record, jobnet).id]:
        vars(view.every_job[name]).update(values)


def swap_waits(record):
    for view in record.views[first(record, "x").id]:
        view.every_job["gate"].outputs = {}
        view.every_job["gate"].ended_at = record.log[1].start
    for view in record.views[record.log[1].run]:
        view.every_job["gate"].outputs = {"serial": "1"}


def prune_child(record):
    record.prunings.append((record.ends, record.runs, [first(record, "y")]))


FAULTS_FOR_CUSTOMERS = {
    "children: of no job": lambda record: change_job(record, "y", "post", child=None),
    "children: another date": lambda record: change(record, "x", business_date="2027-03-25"),
    "children: another priority": lambda record: change(record, "x", priority=0),
    "children: a job outlasts its child": lambda record: change_job(record, "y", "post", state="running"),
    "children: outlive their parent": lambda record: change(record, "y", ended_at=record.log[0].start),
    "children: start in a suspension": lambda record: record.acts.remove(act(record, "continue_")),
    "children: stay suspended": lambda record: change(record, "x", suspended=True),
    "children: pruned before their parent": prune_child,
    "limits: rate of a value": lambda record: vars(record.log[1]).update(start=record.log[0].end),
    "limits: no value": lambda record: record.log[0].params.pop("customer"),
    "match: ended by another signal": lambda record: act(record, "signal").arguments["params"].update(customer="7"),
    "match: a younger wait goes first": swap_waits,
    "match: a signal to one run fires a trigger": lambda record: first(record, "y").params.update(serial="2"),
    "keys: another run": lambda record: vars(act(record, "show_by_key")).update(answer=first(record, "x").id),
    "filters: a search is wrong": lambda record: act(record, "search").answer.picked.pop(),
    "filters: other runs are rerun": lambda record: act(record, "rerun_many").answer.picked.clear(),
    "filters: a settled run is rerun": lambda record: (picked := act(record, "rerun_many").answer.picked).update(
        dict.fromkeys(picked)
    ),
}


@pytest.fixture(scope="module")
def customers():
    with sqlite_databases() as empty, play(FOR_CUSTOMERS, empty()) as (tenant, _):
        yield tenant


@pytest.fixture(scope="module")
def database():
    with sqlite_databases() as empty:
        yield empty


@pytest.mark.parametrize("kind", FAULTS)
def test_the_judge_finds_a_fault(database, kind):
    with play(STORY, database()) as (tenant, _):
        assert judge(tenant.record, tenant.client) == []
        FAULTS[kind](tenant.record)
        assert kind in dict(judge(tenant.record, tenant.client))


@pytest.mark.parametrize("kind", FAULTS_FOR_CUSTOMERS)
def test_the_judge_finds_a_fault_in_work_for_customers(customers, kind):
    record = deepcopy(customers.record)
    assert judge(record, customers.client) == []
    FAULTS_FOR_CUSTOMERS[kind](record)
    assert kind in dict(judge(record, customers.client))


def test_a_twin_finds_a_difference(database):
    def records_of(story):
        with play(story, database()) as tenants:
            return [tenant.record for tenant in tenants]

    records = records_of(STORY)
    assert list(differences(STORY, records, records_of)) == []
    change(records[0], "x", state="error")
    assert "twin: failovers" in dict(differences(STORY, records, records_of))


def test_a_story_is_read_as_it_was_printed():
    assert all(load(dump(story)) == story for story in map(draw, range(20)))


def test_shrinking_keeps_only_what_the_failure_needs():
    story = shrink(STORY, lambda story: "y-20270326" in str(story) and "in_order" in str(story))
    assert [verb for _, verb, _ in story["steps"]] == ["apply", "file"]
    assert story["steps"][0][2] == {"jobnets": {"x": {"business_dates": "in_order"}}}
