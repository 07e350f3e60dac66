"""A playback that starts from the stored state, and expects jobs and events to go as they usually did."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection
from zoneinfo import ZoneInfo

from jobnet import store
from jobnet.engine.messages import NodeChanged
from jobnet.engine.records import NodeFlags, NodeState, spec_of
from jobnet.simulation.expectations import Expectations
from jobnet.simulation.history import History
from jobnet.simulation.memory import MemoryFacts
from jobnet.simulation.playback import Playback
from jobnet.simulation.what_if import WhatIf
from jobnet.store.facts import SqlFacts
from jobnet.store.inbox import Inbox
from jobnet.timing.instants import Instant


def live_counts(connection: store.Connection) -> Counter[str]:
    """By tenant."""
    live: Counter[str] = Counter()
    for (tenant, _), count in store.runs.live_counts(connection).items():
        live[tenant] += count
    return live


def playback_from(
    history: History,
    what_if: WhatIf,
    tenant: str,
    zone: ZoneInfo,
    until: Instant,
    most: int,
    without: Collection[str],
    judged: Collection[str] | None = None,
) -> Playback:
    """Of all tenants but those `without`. Of the triggers that are due first, at most `most` take part.

    It judges the deadlines of the tenants in `judged`, or else of `tenant`.
    """
    connection, catalog, now = history.connection, history.catalog, history.now
    past = SqlFacts(connection, catalog)
    facts = MemoryFacts(past)
    facts.dates.add((), past.live_runs(without))
    inbox = Inbox(connection)
    submissions = [run for run in inbox.submissions(most) + inbox.delayed(most, until - 1) if run.tenant not in without]
    facts.dates.add((), submissions)
    cursors = store.cursors.that_may_fire(connection, until, most, without)
    for cursor, topics in cursors:
        facts.add_cursor(cursor, topics)
    own = [tenant] if judged is None else judged
    for deadline in store.deadlines.cursors(connection, own):
        facts.deadlines.add_cursor(deadline)
        facts.heads[deadline.jobnet_key] = deadline.version
    facts.run_keys = store.cursors.made_ahead(connection, until)
    if what_if.script:
        facts.heads = store.jobnets.all_versions(connection)

    nodes = {node.name: NodeChanged(node.spec, NodeState(node.shown_state)) for node in store.nodes.by_name(connection)}
    nodes |= {
        name: NodeChanged(spec_of(name, NodeFlags.of(node.model_dump())), NodeState.UP)
        for name, node in (what_if.nodes or {}).items()
    }
    expectations = Expectations(history, facts, what_if, tenant, now)
    expectations.triggers_wait(cursors, until, own)
    playback = Playback(facts, nodes.values(), what_if, tenant, zone, now, expectations)
    playback.script.inputs.submissions += submissions
    playback.script.inputs.commands += [each for each in inbox.commands(most)[0] if each.tenant not in without]
    if standstill := store.standstill.past(connection).standstill:
        playback.script.notes.append(f"{standstill.problem} This is how it would go after `--resume --nothing-ran`.")
    if not any(node.state == NodeState.UP for node in nodes.values()):
        playback.script.notes.append("No node is up, so nothing can start.")
    return playback
