"""The state of the cluster."""

from redis import RedisError

from jobnet import store
from jobnet.client.context import Context
from jobnet.client.implementations.nodes import barred, nodes
from jobnet.client.operations.status import Status
from jobnet.settings import redis_unreachable
from jobnet.timing.phrases import counted
from jobnet.views import moment


def status(context: Context) -> Status:
    with context.database.read() as connection:
        leader = store.cluster.leadership(context.database, connection)
        still = store.standstill.found(context.database, connection)
        awaited = store.standstill.awaited(connection)
        in_doubt = store.runs.count_in_doubt(connection, context.tenant)
        live = store.runs.live_counts(connection, context.tenant)
        broken = store.cursors.broken(connection, context.only_tenant, 100)
        aside = list(store.set_aside.entries(connection, context.only_tenant, 100))
        tenants = [each.name for each in store.tenants.by_name(connection, context.only_tenant)]
        alerts = store.cluster.unsent_alerts(connection, context.only_tenant)
    problem = still.problem if still else _redis_problem(context)
    if not problem and leader.failure:
        # The error may quote another tenant's data.
        problem = f"The leader's passes keep failing{'' if context.confined else f': {leader.failure}'}."
    if not problem and not leader.alive:
        problem = awaited or "No scheduler is leading. Start one with `jobnet up` or `jobnet scheduler`."
    found = nodes(context)
    states = [node.state for node in found]
    unfit = [f"Node {node.name} takes no work. {node.problem}" for node in found if node.problem]
    asking = "in doubt, for `done`, `cancel` or `continue`: see `jobnet runs --reason in_doubt`."
    doubt = [f"{counted(in_doubt, 'run')} {'is' if in_doubt == 1 else 'are'} {asking}"] if in_doubt else []
    return Status(
        problem is None,
        problem,
        leader.name if leader.alive and not still else None,
        moment(leader.seen_at),
        {state: states.count(state) for state in ("up", "draining", "down")},
        {state: live[context.tenant, state] for state in ("waiting", "running", "held")},
        [f"{each.tenant}/{each.jobnet}/{each.key}: {each.error}" for each in broken],
        alerts,
        [f"{each.kind} {each.id}{f' of {each.tenant}' if each.tenant else ''}: {each.error}" for each in aside],
        [*doubt, *barred(context, tenants).values(), *unfit[:100]],
        still is not None,
    )


def _redis_problem(context: Context) -> str | None:
    settings = context.backend.settings
    if settings.redis_url:
        try:
            context.backend.redis.ping()
        except RedisError as error:
            return str(redis_unreachable(settings.redis(), error))
    return None
