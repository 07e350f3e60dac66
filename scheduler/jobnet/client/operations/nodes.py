"""Nodes and their caps."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

from jobnet import store
from jobnet.client.arguments import Name, Words
from jobnet.client.operation import operation
from jobnet.definitions.names import hint
from jobnet.errors import BadInput, NotFound
from jobnet.timing.instants import to_datetime

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class Node:
    name: str
    state: str
    """`up`, `draining` or `down`, as the leader last stored it."""
    since: datetime
    jobnets: int
    hosted: int
    jobs: str
    job_cap: int
    """At this time of day."""
    running: int
    queued: int
    timezone: str
    groups: list[str]
    priority: int
    tenants: list[str]
    overridden: list[str]
    """The flags that `node set` has replaced."""


@operation("GET", "nodes", "viewer")
def nodes(context: Context) -> list[Node]:
    """By name. A tenant's token sees those that may run its work."""
    with context.database.read() as connection:
        now, stored = context.database.now(connection), store.nodes.by_name(connection)
    found = []
    for node in stored:
        flags, spec = node.flags, node.spec
        if context.confined and not spec.serves(context.tenant, None):
            continue
        found.append(
            Node(
                node.name,
                node.shown_state,
                to_datetime(node.since),
                spec.jobnets,
                node.hosted,
                str(spec.jobs.peak if flags.jobs is None else flags.jobs),
                spec.cap_at(now),
                node.running,
                node.queued,
                flags.timezone or "UTC",
                sorted(spec.groups),
                spec.priority,
                sorted(spec.tenants & {context.tenant} if context.confined else spec.tenants),
                sorted(node.settings.flags.given().keys() - {"generation"}),
            )
        )
    return found


@operation("PATCH", "nodes/{name}", "cluster")
def node_set(
    context: Context,
    name: Name,
    *,
    jobnets: int | None = None,
    jobs: Words | int | None = None,
    timezone: Words | None = None,
    priority: int | None = None,
    groups: list[Name] | None = None,
    reset: bool = False,
    comment: Words | None = None,
) -> None:
    """Replace some of a node's flags, at once and across restarts. `reset` first goes back to the worker's own."""
    given = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone, "priority": priority, "groups": groups}
    given = {flag: value for flag, value in given.items() if value is not None}
    if not given and not reset:
        raise BadInput("Nothing is changed: give a cap, a zone, a priority or groups, or reset the node.")
    _change(context, name, "node set", comment, given, reset=reset)


@operation("POST", "nodes/{name}/drain", "cluster")
def node_drain(context: Context, name: Name, *, comment: Words | None = None) -> None:
    """The node finishes the runs that it hosts and takes no new work, across restarts, until `node_resume`."""
    _change(context, name, "node drain", comment, {}, drained=True)


@operation("POST", "nodes/{name}/resume", "cluster")
def node_resume(context: Context, name: Name, *, comment: Words | None = None) -> None:
    """Undo `node_drain`."""
    _change(context, name, "node resume", comment, {}, drained=False)


@operation("POST", "nodes/{name}/reload", "cluster")
def node_reload(context: Context, name: Name, *, comment: Words | None = None) -> None:
    """Give the node's next Python jobs fresh processes, and so fresh code. Running jobs go on."""
    _change(context, name, "node reload", comment, {}, reload=True)


def barred(context: Context, tenants: Iterable[str]) -> dict[str, str]:
    """For each of these tenants that a node leaves out to keep its secrets, a sentence that says so."""
    from jobnet.engine.placement.nodes import why_barred

    with context.database.read() as connection:
        specs = [node.spec for node in store.nodes.by_name(connection) if node.flags.trusted and node.state != "down"]
    return {tenant: sentence for tenant in tenants if (sentence := why_barred(specs, tenant))}


def _change(
    context: Context,
    name: str,
    action: str,
    comment: str | None,
    flags: dict[str, Any],
    reset: bool = False,
    drained: bool | None = None,
    reload: bool = False,
) -> None:
    from jobnet.engine.placement.nodes import NodeFlags, NodeSettings, spec_of

    with context.database.write() as connection:
        now, settings = context.database.hold_leader(connection), store.nodes.settings(connection)
        known = {node.name: node.own_flags for node in store.nodes.by_name(connection)}
        if name not in known and name not in settings:
            raise NotFound(f"There is no node {name}{hint(name, known)}.")
        was = settings.get(name, NodeSettings())
        generation = max(now, (was.flags.generation or 0) + 1) if reload else was.flags.generation
        overrides = (NodeFlags() if reset else was.flags) | NodeFlags(**flags, generation=generation)
        spec_of(name, known.get(name, NodeFlags()) | overrides)
        store.nodes.put_settings(connection, name, NodeSettings(overrides, was.drained if drained is None else drained))
        context.record(connection, action, name, comment, now, **flags, reset=reset)
    context.backend.wake("commands")
