"""Runs as they are stored, whole: for checks that must see every item and every attempt."""

from collections import Counter

from sqlalchemy import select

from jobnet.store import jobs, rows, tables


def whole_runs(connection, query):
    runs = jobs.with_jobs(connection, [rows.run_of(row) for row in connection.execute(query)])
    by_id, items = {run.id: run for run in runs}, tables.items.c
    for run_id, *row in connection.execute(select(items.run_id, items.name, items.phase, items.record, items.outputs)):
        if run_id in by_id:
            job = rows.job_of(*row)
            by_id[run_id].jobs[job.name] = job
    for run in runs:
        jobs.add_earlier_attempts(connection, run.id, (run.jobs or {}).values())
    return runs


def miscounted(run):
    """The `for_each` jobs whose counts are not those of their items' records."""
    every = (run.jobs or {}).values()
    return [
        holder.name
        for holder in every
        if holder.expansion
        and holder.expansion.counts
        != Counter(
            job.phase for job in every if job.is_item and job.item.fan_out == holder.name and holder.expansion.made(job)
        )
    ]
