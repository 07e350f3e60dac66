"""A playback that starts from the stored state, with each job taking its median past duration."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cache, partial
from statistics import median_low
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.engine.graph import Graph
from jobnet.engine.messages import NodeChanged
from jobnet.engine.nodes import NodeFlags, spec_of
from jobnet.engine.records import JobnetKey, JobRun, Jobs, Run
from jobnet.engine.states import JOB_SUCCEEDED, NodeState
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.store.catalog import Catalog
from jobnet.store.facts import SqlFacts
from jobnet.store.inbox import Inbox
from jobnet.timing.instants import Duration, Instant

RUNS_FOR_A_MEDIAN = 21
ITEMS_FOR_A_MEDIAN = 25


def playback_from(
    connection: store.Connection,
    catalog: Catalog,
    what_if: WhatIf,
    tenant: str,
    zone: ZoneInfo,
    now: Instant,
    until: Instant,
    most: int,
    without: Collection[str] = (),
) -> Playback:
    """Of all tenants but those `without`. Of the triggers that are due first, at most `most` take part."""
    past = SqlFacts(connection, catalog)
    facts = MemoryFacts(past)
    facts.runs = {run.id: run for run in past.live_runs(without)}
    inbox = Inbox(connection)
    submissions = [run for run in inbox.submissions(most) + inbox.delayed(most, until - 1) if run.tenant not in without]
    facts.runs |= {run.id: run for run in submissions}
    for cursor, topics in store.cursors.that_may_fire(connection, until, most, without):
        facts.add_cursor(cursor, topics)
    facts.run_keys = store.cursors.made_ahead(connection, until)
    if what_if.script:
        facts.heads = store.jobnets.all_versions(connection)

    nodes = {node.name: NodeChanged(node.spec, NodeState(node.shown_state)) for node in store.nodes.by_name(connection)}
    nodes |= {
        name: NodeChanged(spec_of(name, NodeFlags.of(node.model_dump())), NodeState.UP)
        for name, node in (what_if.nodes or {}).items()
    }

    @cache
    def medians(jobnet: JobnetKey) -> tuple[dict[str, Duration], dict[str, int]]:
        """By a job's pattern, its duration and its number of items."""
        latest = store.runs.page(connection, *jobnet, RUNS_FOR_A_MEDIAN, started=True)
        durations, widths = defaultdict(list), defaultdict(list)
        for run in store.jobs.with_jobs(connection, latest, outputs=False):
            for pattern, job in _sample(past, run):
                if job.expansion:
                    widths[pattern].append(job.expansion.width)
                    continue
                for attempt in job.attempts:
                    if attempt.state in JOB_SUCCEEDED and attempt.ended_at and attempt.started_at:
                        durations[pattern].append(attempt.ended_at - attempt.started_at)
        return _medians(durations), _medians(widths)

    def usual(run: Run, job: str) -> Duration | None:
        return medians(run.jobnet_key)[0].get(job)

    def usual_width(run: Run, job: str) -> int | None:
        return medians(run.jobnet_key)[1].get(job)

    playback = Playback(facts, nodes.values(), what_if, tenant, zone, now, usual, usual_width)
    playback.script.inputs.submissions += submissions
    playback.script.inputs.commands += [each for each in inbox.commands(most)[0] if each.tenant not in without]
    if not any(node.state == NodeState.UP for node in nodes.values()):
        playback.script.notes.append("No node is up, so nothing can start.")
    return playback


def _medians(values: dict[str, list[int]]) -> dict[str, int]:
    return {name: median_low(each) for name, each in values.items()}


def _sample(past: SqlFacts, run: Run) -> list[tuple[str, JobRun]]:
    """Its jobs by their patterns, with some items from all over each list."""
    jobs = run.jobs or Jobs()
    if not any(job.expansion for job in jobs.values()):
        return list(jobs.items())

    def spread(holder: JobRun, size: int) -> list[int]:
        assert holder.expansion
        return [holder.expansion.width * each // size for each in range(size)]

    plan = run.plan_in(past.definition(run.version))
    graph = Graph.with_items(run, plan, spread, partial(past.items, run.id), ITEMS_FOR_A_MEDIAN)
    return [(graph.plan.jobs[name].pattern, job) for name, job in graph.jobs.items()]
