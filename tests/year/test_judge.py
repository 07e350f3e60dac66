"""The judge, the twins and the shrinker can fail: each test spoils the record of a story that passes."""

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
    "deadlines: not listed": lambda record: record.deadlines.pop(),
}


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
