"""A jobnet with a run-time schedule for each customer."""

import statistics
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from benchmarks import processes
from benchmarks.scale import part, sample, settle_database
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import JOB, Jobnet
from benchmarks.workloads import Figures
from jobnet import store
from jobnet.planning import cursor_edits
from jobnet.store import bulk, rows, tables

SCHEDULES = 100_000
FEW = 100
CALLS = 200
REPORT = {"lock": "{customer}", "params": {"customer": ""}, "jobs": {"main": JOB}}


def cron_of(number: int) -> str:
    """Daily, spread over the hours that the benchmark does not reach."""
    return f"{number % 60} {(datetime.now(UTC).hour + 2 + number % 21) % 24} * * *"


def load(system: Jobnet, first: int, last: int) -> None:
    """The rows that `schedule` would write, in one transaction."""
    context = system.client.context
    with context.database.write() as connection:
        head, made = context.head(connection, "report"), []
        for number in range(first, last):
            keys = rows.to_json({"cron": cron_of(number), "timezone": "UTC", "params": {"customer": number}})
            name, jobnet = f"customer-{number}", (context.tenant, "report")
            cursor = cursor_edits.scheduled(jobnet, head.version, head.definition, name, keys, None, 0, head.now)
            made.append(rows.trigger_row(cursor) | {"id": number + 1})
        for chunk in bulk.chunks(made, 5000):
            bulk.write(connection, (tables.triggers, "insert", chunk))
        context.hold_leader(connection, "report")
        assert store.schedules.counts(connection, context.tenant, ["report"])["report"] >= last
    settle_database(system)


def _seconds(call: Callable[[], object]) -> float:
    began = time.perf_counter()
    call()
    return time.perf_counter() - began


def _schedule_ms(system: Jobnet, size: float) -> float:
    """Half of the calls add a schedule, and half retime one."""
    times = []
    for number in range(sample(CALLS, size)):
        began = time.perf_counter()
        system.client.schedule("report", f"new-{number // 2}", cron=cron_of(number), params={"customer": number})
        times.append(time.perf_counter() - began)
        if number % 2:
            system.client.unschedule("report", f"new-{number // 2}")
        time.sleep(0.005)
    return 1000 * statistics.median(times)


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        client, count = system.client, part(SCHEDULES, size, 2 * FEW)
        system.cluster.apply({"report": REPORT})
        load(system, 0, FEW)
        few = _schedule_ms(system, size)
        load(system, FEW, count)
        many = _schedule_ms(system, size)
        commands: list[Callable[[], object]] = [
            client.list,
            lambda: client.next("report"),
            client.next,
            lambda: client.why("report"),
            lambda: client.why("report", trigger="customer-7"),
            lambda: system.cluster.apply({"report": REPORT | {"description": "Edited"}}),
            lambda: client.pause("report"),
            lambda: client.resume("report"),
        ]
        return {
            "count": count,
            "schedule_ms": many,
            "schedule_ratio": many / few,
            "command_ms": 1000 * max(map(_seconds, commands)),
            "forecast_s": _seconds(lambda: client.outlook("report", until=datetime.now(UTC) + timedelta(hours=3))),
            "megabytes": processes.peak_megabytes(system.leader.pid),
        }
