"""`jobnet deadlines` for a night of many jobnets with three weeks of history, and firings beside the watch for them."""

import os
import statistics
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from random import Random
from typing import Any

from benchmarks.scale import part, sample, settle_database, start_ms
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import Jobnet
from benchmarks.workloads import Figures
from jobnet import store
from jobnet.engine.records import Attempt, DeadlineRecord, JobRun, Origin, Phase, Run, RunState
from jobnet.store import bulk, rows, tables
from jobnet.timing.instants import DAY, HOUR, SECOND, Instant, to_instant

JOBNETS = 1000
JOBS = [f"job-{number}" for number in range(5)]
NIGHTS = 21
ROUNDS = 3
STREAMS = 50
"""Each jobnet after these follows one before it."""


def _definitions(count: int, begins: datetime) -> dict[str, Any]:
    deadline = {"at": f"{begins.hour + 10}:{begins.minute:02}", "calendar": {"weekend": []}}
    return {
        f"net-{number}": {"serial": True, "jobs": {name: {"run": "true"} for name in JOBS}}
        | {"deadline": deadline, "notify": {"to": "ops"}}
        | {
            "triggers": {
                "main": {"cron": f"{begins.minute} {begins.hour} * * *"}
                if number < STREAMS
                else {"events": {"any": [{"jobnet": f"net-{number - STREAMS}"}]}}
            }
        }
        for number in range(count)
    }


def _night(versions: dict[str, int], begins: Instant, day: str, random: Random) -> Iterator[bulk.Write]:
    runs, jobs, records = [], [], []
    ends = [begins] * STREAMS
    for number in range(len(versions)):
        name, at = f"net-{number}", ends[number % STREAMS]
        run = Run(f"{day}-{number}", "default", name, versions[name], at, day, trigger="main", origin=Origin.FIRING)
        run.state, run.started_at = RunState.FINISHED, at
        for job in JOBS:
            attempt = Attempt(run.id + job, "node", at, at, at := at + random.randint(5, 25) * SECOND, Phase.FINISHED)
            jobs.append(rows.job_row(run.id, JobRun(job, Phase.FINISHED, attempts=(attempt,))))
        run.ended_at = ends[number % STREAMS] = at
        runs.append(rows.run_row(run, run.jobnet))
        records.append(DeadlineRecord("default", name, day, begins + 10 * HOUR, False, at, run.id)._asdict())
    yield from ((tables.runs, "insert", runs), (tables.jobs, "insert", jobs), (tables.deadlines, "insert", records))


def _children_cpu() -> float:
    return os.times().children_user + os.times().children_system


def measure(size: float) -> Figures:
    count, begins = part(JOBNETS, size), (datetime.now(UTC) + timedelta(hours=2)).replace(second=0, microsecond=0)
    with fresh_site() as site, Jobnet(site) as system:
        without = start_ms(system, size)
        system.cluster.apply(_definitions(count, begins))
        with system.client.backend.database.write() as connection:
            heads = store.jobnets.all_versions(connection)
            versions = {name: version for (_, name), version in heads.items() if name.startswith("net-")}
            for back in range(1, NIGHTS + 1):
                day = (begins - timedelta(back)).date().isoformat()
                bulk.write(connection, *_night(versions, to_instant(begins) - back * DAY, day, Random(back)))
        settle_database(system)
        beside = start_ms(system, size)
        times, cpu_times = [], []
        for _ in range(sample(ROUNDS, size)):
            began, cpu = time.perf_counter(), _children_cpu()
            states = [each["state"] for each in system.cluster.json("deadlines", "--until", "13h")]
            times.append(time.perf_counter() - began)
            cpu_times.append(_children_cpu() - cpu)
            if (states.count("met"), states.count("on_track")) != (count, count):
                raise RuntimeError(f"{count} should be met and as many on track, of {len(states)}")
        return {
            "count": count,
            "deadlines_s": statistics.median(times),
            "cpu_s": statistics.median(cpu_times),
            "start_ratio": beside / without,
        }
