"""A playback that starts from the stored state, with each job taking its median past duration."""

import json
from collections import defaultdict
from functools import cache
from statistics import median_low
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, select

from jobnet.engine.messages import NodeChanged
from jobnet.engine.nodes import spec_of
from jobnet.engine.records import SUCCEEDED, JobnetKey, Run
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.store import inbox, rows, tables
from jobnet.store.catalog import Catalog
from jobnet.store.facts import SqlFacts, with_jobs
from jobnet.timing.instants import Duration, Instant

RUNS_FOR_A_MEDIAN = 21


def playback_from(
    connection: Connection,
    catalog: Catalog,
    what_if: WhatIf,
    tenant: str,
    zone: ZoneInfo,
    now: Instant,
    until: Instant,
    most: int,
) -> Playback:
    """All tenants take part, since they share the nodes. At most the `most` triggers that are due first do."""
    past = SqlFacts(connection, catalog)
    facts = MemoryFacts(past)
    facts.runs = {run.id: run for run in past.live_runs()}
    submissions = inbox.submissions(connection, most)
    facts.runs |= {run.id: run for run in submissions}
    _load_triggers(connection, facts, until, most)
    if what_if.script:
        present = select(tables.jobnets).where(~tables.jobnets.c.deleted)
        facts.heads = {(row.tenant, row.name): row.version for row in connection.execute(present)}

    settings = inbox.node_settings(connection)
    nodes = {}
    for row in connection.execute(select(tables.nodes)):
        spec = spec_of(row.name, json.loads(row.flags) | settings.get(row.name, ({}, False))[0])
        nodes[row.name] = NodeChanged(spec, "up" if row.state == "silent" else row.state)
    nodes |= {name: NodeChanged(spec_of(name, node.model_dump()), "up") for name, node in (what_if.nodes or {}).items()}

    @cache
    def medians(jobnet: JobnetKey) -> dict[str, Duration]:
        runs = tables.runs.c
        latest = rows.RUNS.where(runs.tenant == jobnet[0], runs.jobnet == jobnet[1], runs.started_at.is_not(None))
        found = connection.execute(latest.order_by(runs.scheduled_at.desc()).limit(RUNS_FOR_A_MEDIAN))
        durations = defaultdict(list)
        for run in with_jobs(connection, [rows.run_of(row) for row in found]):
            for job in (run.jobs or {}).values():
                for attempt in job.attempts:
                    if attempt.state in SUCCEEDED and attempt.ended_at and attempt.started_at:
                        durations[job.name].append(attempt.ended_at - attempt.started_at)
        return {name: median_low(each) for name, each in durations.items()}

    def usual(run: Run, job: str) -> Duration | None:
        return medians(run.jobnet_key).get(job)

    playback = Playback(facts, nodes.values(), what_if, tenant, zone, now, usual)
    playback.script.inputs.submissions += submissions
    playback.script.inputs.commands += inbox.commands(connection, most)[0]
    if not any(node.state == "up" for node in nodes.values()):
        playback.script.notes.append("No node is up, so nothing can start.")
    return playback


def _load_triggers(connection: Connection, facts: MemoryFacts, until: Instant, most: int) -> None:
    triggers = tables.triggers.c
    topics = defaultdict(list)
    for trigger_id, topic, _ in connection.execute(select(tables.subscriptions)):
        topics[trigger_id].append(topic)
    due = rows.TRIGGERS.where(triggers.due_at < until).order_by(triggers.due_at).limit(most)
    listening = rows.TRIGGERS.where(triggers.id.in_(select(tables.subscriptions.c.trigger_id)))
    known = {row[0]: row for query in (due, listening) for row in connection.execute(query)}
    for cursor in map(rows.trigger_of, known.values()):
        facts.add_cursor(cursor, topics[cursor.id])
