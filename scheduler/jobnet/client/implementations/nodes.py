"""Nodes and their caps."""

from collections.abc import Iterable
from typing import Any

from jobnet import store
from jobnet.client.arguments import When
from jobnet.client.context import Context
from jobnet.client.operations.nodes import Node
from jobnet.definitions.names import hint
from jobnet.engine.records import NodeFlags, NodeSettings, spec_of, why_barred
from jobnet.errors import BadInput, NotFound
from jobnet.timing.instants import UTC, Instant, parse_time, to_datetime
from jobnet.timing.periods import DAWN, DUSK


def nodes(context: Context) -> list[Node]:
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
                node.problem,
            )
        )
    return found


def node_set(
    context: Context,
    name: str,
    *,
    jobnets: int | None,
    jobs: str | int | None,
    timezone: str | None,
    priority: int | None,
    groups: list[str] | None,
    reset: bool,
    comment: str | None,
) -> bool:
    given = {"jobnets": jobnets, "jobs": jobs, "timezone": timezone, "priority": priority, "groups": groups}
    given = {flag: value for flag, value in given.items() if value is not None}
    if not given and not reset:
        raise BadInput("Nothing is changed: give a cap, a zone, a priority or groups, or reset the node.")
    return _change(context, name, "node set", comment, given, reset=reset)


def node_drain(context: Context, name: str, *, comment: str | None) -> bool:
    return _change(context, name, "node drain", comment, {}, drained=True)


def node_resume(context: Context, name: str, *, comment: str | None) -> bool:
    return _change(context, name, "node resume", comment, {}, drained=False)


def node_reload(context: Context, name: str, *, unless_since: When | None, comment: str | None) -> bool:
    since = DUSK if unless_since is None else parse_time(str(unless_since), UTC)
    return _change(context, name, "node reload", comment, {}, reload_before=since)


def barred(context: Context, tenants: Iterable[str]) -> dict[str, str]:
    """For each of these tenants that a node leaves out to keep its secrets, a sentence that says so."""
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
    reload_before: Instant = DAWN,
) -> bool:
    """The node is reloaded if its last reload, whose time is its `generation`, came before `reload_before`."""
    with context.database.write() as connection:
        now = store.edits.hold_leader(context.database, connection, store.edits.Edit(store.edits.What.NODES))
        settings = store.nodes.settings(connection)
        known = {node.name: node.own_flags for node in store.nodes.by_name(connection)}
        if name not in known and name not in settings:
            raise NotFound(f"There is no node {name}{hint(name, known)}.")
        was = settings.get(name, NodeSettings())
        reload = (was.flags.generation or DAWN) < reload_before
        generation = max(now, (was.flags.generation or 0) + 1) if reload else was.flags.generation
        overrides = (NodeFlags() if reset else was.flags) | NodeFlags(**flags, generation=generation)
        spec_of(name, known.get(name, NodeFlags()) | overrides)
        new = NodeSettings(overrides, was.drained if drained is None else drained)
        if new == was:
            return False
        store.nodes.put_settings(connection, name, new)
        context.record(connection, action, name, comment, now, **flags, reset=reset)
    context.backend.wake("commands")
    return True
