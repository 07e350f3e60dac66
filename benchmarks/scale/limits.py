"""Each stated limit at its maximum, and the other loads that are known to be heavy, beside a quiet tenant.

The quiet tenant has a node of its own, so that it waits for the leader and the machine, and not for a slot.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from benchmarks import processes, workloads
from benchmarks.scale import part, schedules, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import Jobnet
from benchmarks.workloads import Figures
from jobnet import BadInput, limits, store
from jobnet.engine.records import Identity
from tests.harness.waiting import until

LEAST_SECONDS = 4
NOTHING = {"call": "os:getpid"}
SUBMITTER = """
import time, jobnet
client = jobnet.Client("tenant-0")
while client.submit("no-op"):
    time.sleep(0.1)
"""
HERE = "benchmarks.scale.limit_jobs"

Load = Callable[[], object]
"""It returns when the leader is through with it."""


def _run(system: Jobnet, jobnet: dict[str, Any], **others: Any) -> Load:
    def load() -> None:
        system.cluster.apply({"noise": jobnet, **others})
        run = system.client.submit("noise")
        wait_for_none(system, "jobnet = 'noise' AND ended_at IS NULL")
        if (ended := system.client.runs("noise", limit=1)[0]).state != "finished":
            raise RuntimeError(f"Run {run.id} ended {ended.state}: {ended.jobs[ended.failed_job or ''].detail}")

    return load


def file(system: Jobnet, size: float) -> Load:
    return _run(system, {"jobs": {"main": {"run": "wc -c", "stdin": "x" * part(limits.FILE_BYTES - 2**12, size)}}})


def defaults(system: Jobnet, size: float) -> Load:
    jobnets = {f"n{number}": {"jobs": {"main": NOTHING}} for number in range(part(8000, size))}
    return lambda: system.client.apply({"defaults": {"job": {"env": {"TEXT": "x" * 64_000}}}, "jobnets": jobnets})


def nesting(system: Jobnet, _: float) -> Load:
    """With the longest names, the longest duration and the last year."""
    name, levels = "n" * limits.NAME_LENGTH, limits.NESTING
    inner = {f"level{each}": {"jobs": {name: {"include": f"level{each + 1}"}}} for each in range(1, levels - 1)}
    inner[f"level{levels - 1}"] = {"jobs": {name: NOTHING | {"timeout": "36500d"}}}
    last = {name: {"at": "2999-12-31 00:00"}}
    return _run(system, {"triggers": last, "jobs": {name: {"include": "level1"}}}, **inner)


def mistakes(system: Jobnet, size: float) -> Load:
    def load() -> None:
        try:
            system.cluster.apply({f"n{number}": {"jobs": {"main": {"rnu": ""}}} for number in range(part(2000, size))})
        except BadInput:
            return
        raise RuntimeError("The mistakes were applied")

    return load


def jobs(system: Jobnet, size: float) -> Load:
    return _run(system, {"jobs": {f"j{number}": NOTHING for number in range(part(limits.JOBS_IN_JOBNET, size))}})


def params(system: Jobnet, size: float) -> Load:
    def load() -> None:
        system.client.submit_many("noise", [{"text": "x" * (limits.PARAMS_BYTES - 16)}] * part(2000, size))
        wait_for_none(system, "jobnet = 'noise' AND ended_at IS NULL")

    system.cluster.apply({"noise": {"overlap": "allow", "params": {"text": ""}, "jobs": {"main": NOTHING}}})
    return load


def outputs(system: Jobnet, size: float) -> Load:
    first = {"call": f"{HERE}:numbers", "params": {"size": str(part(limits.LIST_BYTES, size))}}
    followers = {f"j{number}": {"call": f"{HERE}:count", "after": "first"} for number in range(40)}
    return _run(system, {"jobs": {"first": first, **followers}})


def chain(system: Jobnet, size: float) -> Load:
    line = 'printf "$JOBNET_JOB=%60000s\\n" x >> "$JOBNET_OUTPUT"'
    return _run(system, {"serial": True, "jobs": {f"j{each}": {"run": line} for each in range(part(200, size, 2))}})


def items(system: Jobnet, size: float) -> Load:
    """Both the list and that of the items' outputs are at both their limits."""
    first = {"call": f"{HERE}:texts", "params": {"count": str(part(limits.ITEMS, size))}}
    each = {"call": f"{HERE}:echo", "after": "first", "for_each": "texts", "item": "text"}
    return _run(system, {"jobs": {"first": first, "each": each, "join": NOTHING | {"after": "each"}}})


def firings(system: Jobnet, size: float) -> Load:
    """They fall due in an outage, wait behind a backfill, and so have their deadlines stopped."""
    count, today = part(limits.RUNS_AT_ONCE, size), datetime.now(UTC).date()
    triggers = {"second": {"cron": "* * * * * *", "start_within": "30d"}, "daily": {"cron": "0 0 * * *"}}
    system.cluster.apply({"noise": {"triggers": triggers, "jobs": {"main": NOTHING | {"hold": True}}}})
    system.client.pause("noise")
    system.client.backfill("noise", str(today - timedelta(5)), str(today - timedelta(4)), trigger="daily")
    system.client.cancel_many("noise", since=str(today - timedelta(1)))
    wait_for_none(system, "state IN ('new', 'waiting')")

    def load() -> None:
        back = (int(time.time()) - count) * 10**6
        times = f"since = 0, next_at = {back}, due_at = {back}, last_at = NULL"
        _sql(system, f"UPDATE jobnet_triggers SET {times}, gaps = NULL, pauses = 0 WHERE key = 'second'")
        system.client.tenant_set(weight=1)
        stopped = "SELECT count(*) FROM jobnet_runs WHERE start_deadline_left IS NOT NULL"
        until(lambda: _sql(system, stopped) >= count, 600, "the firings wait", every=1)

    return load


def _sql(system: Jobnet, statement: str) -> Any:
    with system.client.backend.database.read() as connection:
        result = connection.exec_driver_sql(statement)
        return result.scalar() if result.returns_rows else None


def moves(system: Jobnet, size: float) -> Load:
    """The last few are moved by commands. The others' rows are copies of the first one's, which is quicker."""
    count, few, day = part(5000, size), part(20, size), datetime.now(UTC).date() + timedelta(2)
    system.cluster.apply({"report": schedules.REPORT | {"jobs": {"main": NOTHING}}})
    schedules.load(system, 0, count)

    def load() -> None:
        client, at = system.client, (datetime.now(UTC) + timedelta(seconds=2 + 5 * size)).isoformat(timespec="seconds")
        client.override("report", date=day, trigger="customer-0", move=at)
        with client.backend.database.write() as connection:
            [first], copies = store.overrides.between(connection, client.tenant, None), []
            for number in range(1, count - few):
                name, minute, hour = f"customer-{number}", *map(int, schedules.cron_of(number).split()[:2])
                firing = Identity(
                    int(datetime(*day.timetuple()[:3], hour, minute, tzinfo=UTC).timestamp()) * 10**6, name
                )
                copies.append(replace(first, id=f"{first.id}{number}", trigger=name, firings=(firing,)))
            client.context.hold_leader(connection, "report")
            store.overrides.put(connection, copies)
        for number in range(max(1, count - few), count):
            client.override("report", date=day, trigger=f"customer-{number}", move=at)
        made = "SELECT count(*) FROM jobnet_runs WHERE jobnet = 'report' AND state = 'finished'"
        until(lambda: _sql(system, made) == count, 300, "the moved firings have run", every=0.5)

    return load


def dates(system: Jobnet, size: float) -> Load:
    """One lock value has more schedules than are asked whether a date is due."""
    values, yesterday = [{"c": str(each)} for each in range(part(2200, size))], datetime.now(UTC).date() - timedelta(1)
    failing = {
        "business_dates": "in_order",
        "lock": "{c}",
        "params": {"c": ""},
        "jobs": {"main": {"call": "os:nothing"}},
    }
    system.cluster.apply({"noise": failing})
    system.client.submit_many("noise", values, business_date=yesterday)
    wait_for_none(system, "jobnet = 'noise' AND ended_at IS NULL")

    def load() -> None:
        system.client.submit_many("noise", values)
        for number in range(part(501, size)):
            system.client.schedule("noise", f"s{number}", cron="0 0 1 1 *", params={"c": "0"})
            system.client.acting("tenant-0").schedule("no-op", "yearly", cron=f"{number % 60} 0 1 1 *")

    return load


LOADS = file, defaults, nesting, mistakes, jobs, params, outputs, chain, items, firings, moves, dates


def waits_beside(prepare: Callable[[Jobnet, float], Load], size: float) -> tuple[list[float], float]:
    """Returns the quiet tenant's times from submission to start, and the leader's peak memory."""
    with fresh_site() as site, Jobnet(site) as system:
        cluster, quiet = system.cluster, system.client.acting("tenant-0")
        cluster.worker("quiet", "--jobs=2", "--tenant=tenant-0", "--priority=16")
        for run in quiet.submit_many("no-op", [{}] * 20):
            quiet.wait(run.id, 60)
        load, ends = prepare(system, size), time.monotonic() + LEAST_SECONDS * min(1, 10 * size)
        # A process of its own, since a large load keeps this one's interpreter busy.
        submitter = cluster.start("submitter", command=(sys.executable, "-c", SUBMITTER))
        until(lambda: len(quiet.runs(limit=21)) > 20, what="the quiet tenant submits")
        load()
        time.sleep(max(0, ends - time.monotonic()))
        submitter.terminate()
        submitter.wait()
        wait_for_none(system, "tenant = 'tenant-0' AND ended_at IS NULL")
        if "No longer leading" in (log := system.leader.log.read_text()) or "Traceback" in log:
            raise RuntimeError("The leader failed")
        runs = quiet.runs(limit=10_000)[:-20]
        waits = [(run.jobs["main"].started_at - run.scheduled_at).total_seconds() for run in runs]
        return waits, processes.peak_megabytes(system.leader.pid)


def beside(prepare: Callable[[Jobnet, float], Load], size: float) -> tuple[float, float]:
    """With the 99th percentile of those times."""
    waits, megabytes = waits_beside(prepare, size)
    return workloads.percentile(waits, 0.99), megabytes


def measure(size: float) -> Figures:
    found = {load.__name__: beside(load, size) for load in LOADS}
    return {f"{name}_s": wait for name, (wait, _) in found.items()} | {"megabytes": max(mb for _, mb in found.values())}
