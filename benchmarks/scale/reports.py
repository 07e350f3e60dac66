"""`jobnet report` for a month and for a year of many daily jobnets, each with a deadline."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from benchmarks import processes
from benchmarks.scale import part, sample, settle_database
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import Jobnet
from benchmarks.workloads import Figures
from jobnet import store
from jobnet.engine.dates.ledger import entry_of, record_of
from jobnet.engine.records import DeadlineRecord, Origin, Run, RunState
from jobnet.store import bulk, rows, tables
from jobnet.timing.instants import HOUR, MINUTE, Instant, to_instant
from tests.harness.cluster import JOBNET

JOBNETS = 1000
MONTH, YEAR = 31, 365
ROUNDS = 3
APPROVED = 10
"""One run in so many has an approval."""


def _night(dates: store.dates.SqlDates, versions: dict[str, int], at: Instant, day: str) -> Iterator[bulk.Write]:
    runs, records, deadlines, commands = [], [], [], []
    for number, (name, version) in enumerate(versions.items()):
        run = Run(f"{day}-{number}", "default", name, version, at, day, trigger="main", origin=Origin.FIRING)
        run.state, run.started_at, run.ended_at = RunState.FINISHED, at, at + MINUTE
        runs.append(rows.run_row(run, name))
        records.append(dates.row_of(record_of(("default", name, "", day), [entry_of(run, "any", at + MINUTE)])))
        deadlines.append(DeadlineRecord("default", name, day, at + HOUR, False, at + MINUTE, run.id)._asdict())
        if number % APPROVED == 0:
            about = "default", "release", run.id, at, "ops", None, {"job": "main", "action": "activate"}
            commands.append(store.commands.new(*about, done=True, business_date=day) | {"jobnet": name})
    yield from ((tables.runs, "insert", runs), (tables.dates, "insert", records))
    yield from ((tables.deadlines, "insert", deadlines), (tables.commands, "add", commands))


def _report(system: Jobnet, count: int, last: date, days: int) -> tuple[float, float, float]:
    """Returns the seconds, the seconds of CPU and the peak megabytes of one command."""
    command = JOBNET, "report", "--from", str(last - timedelta(days - 1)), "--until", str(last), "--format", "csv"
    began, before, finished, megabytes = time.perf_counter(), os.times(), 0, 0.0
    with subprocess.Popen(command, env=system.cluster.env, stdout=subprocess.PIPE) as process:
        assert process.stdout
        for number, line in enumerate(process.stdout):
            finished += b",finished," in line
            if number % 1000 == 0:
                with suppress(IndexError):  # It has ended.
                    megabytes = processes.peak_megabytes(process.pid)
    if process.returncode or (finished, number) != (count * days, count * days):
        raise RuntimeError(f"{count * days} rows should be finished, and {finished} of {number} are")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - began, cpu, megabytes


def measure(size: float) -> Figures:
    count, year = part(JOBNETS, size), max(MONTH, sample(YEAR, size))
    # No firing falls due while it is measured.
    fires = (datetime.now(UTC) - timedelta(hours=2)).replace(minute=0, second=0, microsecond=0)
    jobnet = {"triggers": {"main": {"cron": f"0 {fires.hour} * * *"}}, "jobs": {"main": {"run": "true"}}}
    with fresh_site() as site, Jobnet(site) as system:
        system.cluster.apply({f"net-{n}": jobnet | {"deadline": f"{fires.hour + 1:02}:00"} for n in range(count)})
        with system.client.backend.database.write() as connection:
            heads, dates = store.jobnets.all_versions(connection), store.dates.SqlDates(connection)
            versions = {name: version for (_, name), version in heads.items() if name.startswith("net-")}
            applied = to_instant(fires - timedelta(year + 1))
            connection.execute(tables.versions.update().values(applied_at=applied))
            connection.execute(tables.triggers.update().values(since=applied))
            for at in (fires - timedelta(back) for back in range(year, 0, -1)):
                bulk.write(connection, *_night(dates, versions, to_instant(at), at.date().isoformat()))
        settle_database(system)
        last = fires.date() - timedelta(1)
        months = [_report(system, count, last, MONTH) for _ in range(sample(ROUNDS, size))]
        month_s, cpu_s, month_mb = map(statistics.median, zip(*months, strict=True))
        year_s, _, year_mb = _report(system, count, last, year)
        figures = {"count": count, "month_s": month_s, "cpu_s": cpu_s, "month_megabytes": month_mb}
        return figures | {"year_s": year_s, "year_megabytes": year_mb}
