"""The judge of reports can fail: each case spoils the report of a story that passes."""

from copy import deepcopy
from dataclasses import replace
from datetime import timedelta
from types import SimpleNamespace

from tests.year.cluster import sqlite_databases
from tests.year.judge import reports
from tests.year.judge.history import History
from tests.year.player import play
from tests.year.story import load

STORY = load("""
top: {timezone: Europe/Paris}
nodes: {a: {jobnets: 5, jobs: '5'}}
steps:
- - '2027-03-26 08:07:11'
  - apply
  - jobnets: {x: {deadline: '23:00', triggers: {t: {cron: 0 22 * * *}}, jobs: {post: {run: 10m, hold: true}}}}
- ['2027-03-26 22:10:00', release, {of: {jobnet: x}, action: activate}]
- ['2027-03-27 09:00:00', pause, {jobnet: x}]
- ['2027-03-28 09:00:00', resume, {jobnet: x}]
""")
FAULTS = {
    "not as the run is": lambda ran, paused: [replace(ran, state="error"), paused],
    "not as the log says": lambda ran, paused: [replace(ran, ended_at=ran.started_at), paused],
    "no such run": lambda ran, paused: [ran, replace(paused, run="0")],
    "ran, with no run": lambda ran, paused: [replace(ran, run=None, state="no_run"), paused],
    "a firing is missing": lambda ran, paused: [ran],
    "a firing is doubled": lambda ran, paused: [ran, paused, paused],
    "not due": lambda ran, paused: [ran, replace(paused, scheduled_at=paused.scheduled_at + timedelta(hours=1))],
    "wrong reason": lambda ran, paused: [ran, replace(paused, reason="unknown")],
    "not as why says": lambda ran, paused: [ran, replace(paused, reason="operator")],
    "a decision is missing": lambda ran, paused: [replace(ran, approvals=[]), paused],
    "another deadline": lambda ran, paused: [ran, replace(paused, deadline="met")],
}


def test_each_fault_in_a_report_is_found():
    with sqlite_databases() as database, play(deepcopy(STORY), database()) as (tenant, _):
        client = tenant.client
        whole = client.report(start="2027-03-26", until="2027-03-27")

        def kinds(rows):
            spoilt = SimpleNamespace(report=lambda **_: replace(whole, rows=rows), why=client.why, audit=client.audit)
            return {kind.removeprefix("reports: ") for kind, _ in reports.agree(History(tenant.record, spoilt))}

        assert not kinds(whole.rows)
        assert [kind for kind, spoil in FAULTS.items() if kind not in kinds(spoil(*whole.rows))] == []
