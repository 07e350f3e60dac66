"""A million stored runs: what they cost new ones, and the API's and the console's lists."""

from benchmarks import processes, workloads
from benchmarks.scale import pages, part, settle_database, throughput, wait_for_none
from benchmarks.sites import fresh_site
from benchmarks.systems.with_jobnet import NO_OP, Jobnet
from benchmarks.workloads import Figures
from jobnet.store import tables
from jobnet.timing.instants import SECOND

RUNS = 1_000_000
JOBNETS = 100
APART = 30 * SECOND


def load(system: Jobnet, count: int, spread: bool = True, customer: str = "n") -> None:
    """Copies of a real run and its job, going back in time. With `spread`, half are of other jobnets than `no-op`.

    `customer` is SQL for that parameter of the `n`th run.
    """
    system.cluster.apply({f"net-{number}": NO_OP for number in range(JOBNETS)})
    model = system.cluster.run("no-op").id
    system.starts.exactly(1)
    at = f"model.scheduled_at - n * {APART}::bigint"
    run_id = f"lpad(to_hex(({at}) / 1000), 11, '0') || '000000000'"
    changed = {
        "id": run_id,
        "jobnet": "head.name",
        "version": "head.version",
        "state": "CASE WHEN mod(n, 997) = 0 THEN 'error' ELSE 'finished' END",
        "params": f"""'{{"customer":"' || {customer} || '"}}'""",
        "business_date": f"to_timestamp(({at}) / {SECOND})::date::text",
        **dict.fromkeys(("scheduled_at", "started_at", "ended_at"), at),
    }
    names = [column.name for column in tables.runs.c]
    copies = f"generate_series({count}::bigint, 1, -1) AS n JOIN jobnet_runs AS model ON model.id = '{model}'"
    jobnet = f"CASE WHEN mod(n, 2) = 0 THEN 'no-op' ELSE 'net-' || mod(n / 2, {JOBNETS}) END" if spread else "'no-op'"
    with system.client.backend.database.write() as connection:
        connection.exec_driver_sql(
            f"INSERT INTO jobnet_runs ({', '.join(names)}) "
            f"SELECT {', '.join(changed.get(name, f'model.{name}') for name in names)} "
            f"FROM {copies} JOIN jobnet_jobnets AS head ON (head.tenant, head.name) = (model.tenant, {jobnet}) "
            "ORDER BY n DESC"
        )
        connection.exec_driver_sql(
            f"INSERT INTO jobnet_jobs (run_id, name, phase, record) SELECT {run_id}, job.name, job.phase, job.record "
            f"FROM {copies} JOIN jobnet_jobs AS job ON job.run_id = model.id"
        )
    settle_database(system)


def measure(size: float) -> Figures:
    with fresh_site() as site, Jobnet(site) as system:
        workloads.warm_up(system)
        figures = {"count": (count := part(RUNS, size)), "empty_per_second": throughput(system, size)}
        load(system, count)
        figures["per_second"] = throughput(system, size)
        figures["throughput_ratio"] = figures["per_second"] / figures["empty_per_second"]
        wait_for_none(system, "state = 'running'")
        figures["megabytes"] = processes.peak_megabytes(system.leader.pid)
        return figures | pages.slowest(system, size)
