"""The state of the cluster."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from jobnet import store
from jobnet.client.operation import operation
from jobnet.client.operations.nodes import barred, nodes
from jobnet.settings import redis_unreachable
from jobnet.views import moment

if TYPE_CHECKING:
    from jobnet.client.context import Context


@dataclass
class Status:
    healthy: bool
    problem: str | None
    leader: str | None
    leader_seen_at: datetime | None
    nodes: dict[str, int]
    runs: dict[str, int]
    """The tenant's live runs, by state."""
    broken_triggers: list[str]
    unsent_alerts: int
    set_aside: list[str]
    """The records that made a pass fail in the last seven days, newest first."""
    notes: list[str]
    """Why a node gives the tenant no work."""


@operation("GET", "status", "viewer")
def status(context: Context) -> Status:
    """Healthy means that a leader is making progress and Redis answers."""
    with context.database.read() as connection:
        leader = store.cluster.leadership(context.database, connection)
        live = store.runs.live_counts(connection, context.tenant)
        broken = store.cursors.broken(connection, context.only_tenant, 100)
        aside = list(store.set_aside.entries(connection, context.only_tenant, 100))
        tenants = [each.name for each in store.tenants.by_name(connection, context.only_tenant)]
        alerts = store.cluster.unsent_alerts(connection, context.only_tenant)
    problem = _redis_problem(context)
    if not problem and leader.failure:
        # The error may quote another tenant's data.
        problem = f"The leader's passes keep failing{'' if context.confined else f': {leader.failure}'}."
    if not problem and not leader.alive:
        problem = "No scheduler is leading. Start one with `jobnet up` or `jobnet scheduler`."
    states = [node.state for node in nodes(context)]
    return Status(
        problem is None,
        problem,
        leader.name if leader.alive else None,
        moment(leader.seen_at),
        {state: states.count(state) for state in ("up", "draining", "down")},
        {state: live[context.tenant, state] for state in ("waiting", "running", "held")},
        [f"{each.tenant}/{each.jobnet}/{each.key}: {each.error}" for each in broken],
        alerts,
        [f"{each.kind} {each.id}{f' of {each.tenant}' if each.tenant else ''}: {each.error}" for each in aside],
        list(barred(context, tenants).values()),
    )


def _redis_problem(context: Context) -> str | None:
    from redis import RedisError

    settings = context.backend.settings
    if settings.redis_url:
        try:
            context.backend.redis.ping()
        except RedisError as error:
            return str(redis_unreachable(settings.redis(), error))
    return None
