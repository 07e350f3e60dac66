"""The checks of `only_on` and the rarer waits can fail: each test spoils the record of a story that passes."""

from copy import deepcopy

import pytest

from tests.year.cluster import sqlite_databases
from tests.year.draw_flows import FLOWS
from tests.year.judge import judge
from tests.year.player import play
from tests.year.story import instant, load
from tests.year.test_judge import change

STORY = load("""
top: {timezone: Europe/Paris}
nodes: {a: {jobnets: 5, jobs: '5'}}
steps:
- - '2027-03-26 08:07:11'
  - apply
  - jobnets:
      x:
        triggers: {t: {cron: 0 10 * * *}}
        jobs: {post: {run: 1h}, report: {run: 5h, after: post}}
      flows:
        triggers: {t: {cron: 0 10 * * *}}
        jobs:
          gate-job: {wait_for: {jobnet: x, job: post}}
          gate-any: {wait_for: {any: [{signal: go, match: []}, {jobnet: x}]}}
          gate-new: {wait_for: {file: /in/new-*.csv, existing: false}}
          some-days: {run: 1m, only_on: [{cron: 0 6 * * 1}]}
          every-day: {run: 1m, after: some-days}
- ['2027-03-26 09:00:00', file, {path: /in/new-1.csv}]
- ['2027-03-26 11:00:00', file, {path: /in/new-2.csv}]
- ['2027-03-26 11:00:00', signal, {name: go}]
- ['2027-03-26 18:00:00', repair, {}]
""")
EARLY, LATE = ({"ended_at": instant(f"2027-03-26 {time}:00")} for time in ("10:30", "12:00"))
FAULTS = {
    "waits: ended before its job": ("gate-job", EARLY),
    "waits: not ended by its job": ("gate-job", LATE),
    "waits: ended by none of its events": ("gate-any", EARLY),
    "waits: not ended by its first event": ("gate-any", LATE),
    "waits: failed while an event could come": ("gate-any", {"state": "error"}),
    "waits: ended by an old file": ("gate-new", EARLY),
    "waits: not ended by a new file": ("gate-new", LATE),
    "only_on: its follower is left out": ("every-day", {"state": "passed"}),
}


@pytest.fixture(scope="module")
def tenant():
    with sqlite_databases() as empty, play(STORY, empty()) as (tenant, _):
        assert judge(tenant.record, tenant.client) == []
        yield tenant


@pytest.mark.parametrize("kind", FAULTS)
def test_the_judge_finds_a_fault(tenant, kind):
    record, (job, values) = deepcopy(tenant.record), FAULTS[kind]
    change(record, FLOWS, job, **values)
    assert kind in dict(judge(record, tenant.client))


def test_the_judge_finds_a_job_that_is_left_out_of_one_of_its_dates(tenant):
    record = deepcopy(tenant.record)
    record.stored[0][1][FLOWS]["jobs"]["some-days"]["only_on"] = [{"cron": "0 6 * * 5"}]
    assert "only_on: the wrong days" in dict(judge(record, tenant.client))
