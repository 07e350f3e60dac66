"""How many slots the cluster could use, for autoscalers. Runs kept by a lock, a quota or a resource do not count."""

from collections import Counter, defaultdict

from jobnet.definitions.compiled import ANY_NODE
from jobnet.engine.jobs import dispatch
from jobnet.engine.memory.active import Active
from jobnet.engine.memory.state import State
from jobnet.engine.runs import waiting


def by_agent(state: State) -> dict[str, tuple[int, int]]:
    """For each agent ("" is any node): the slots in use, and those that more nodes would fill at once."""
    used: Counter[str] = Counter(each.plan.agent or "" for each in state.active.values() if each.host)
    lacking: Counter[str] = Counter()
    for sent in state.attempts.values():
        if sent.spec.agent and not sent.spec.queueless:
            used[sent.spec.agent] += 1
    by_tenant: dict[str, Counter[str]] = defaultdict(Counter)
    for jobnet, runs_of in state.run_queues.by_jobnet.items():
        room = None
        for queue in runs_of.queues.values():
            if queue.ready and not (queue.ready[0].pinned or queue.ready[0].slotless):
                terms = waiting.terms_of(state, queue)
                if room is None:
                    room = waiting.room(runs_of, queue.waiting[0], terms)
                count = int(min(1 if terms.locked else len(queue.waiting), room))
                by_tenant[jobnet[0]][terms.agent or ""] += count
                room -= count
    for hosts, runs in state.run_queues.returning.items():
        former = state.capacity.nodes.get(hosts.node or "")
        if not hosts.pinned or former is None or former.lost:
            by_tenant[hosts.tenant][hosts.agent or ""] += len(runs)
    for tenant, counts in by_tenant.items():
        quota = state.facts.tenant(tenant).max_runs
        left = counts.total() if quota is None else max(0, quota - state.capacity.hosted[tenant])
        for agent, count in counts.items():
            lacking[agent] += min(count, left)
            left -= min(count, left)
    for needs, length in state.job_queues.lengths.items():
        if needs.host is None and needs.agent and dispatch.has_resources(state, needs):
            lacking[needs.agent] += length
    for active in state.active.values():
        for name in active.progress:
            lacking.update(_unopened(active, name))
    for counts in (used, lacking):
        counts[""] += counts.pop(ANY_NODE, 0)
    return {agent: (used[agent], lacking[agent]) for agent in sorted({"", *used, *lacking})}


def _unopened(active: Active, name: str) -> dict[str, int]:
    """The items that are not queued only because enough are."""
    spec, expansion = active.plan.jobs[name], active.expansion(name)
    if not (spec.agent and spec.fan_out and expansion and expansion.queued and active.host):
        return {}
    if spec.uses or spec.queueless or active.run.suspended or active.run.stops(spec):
        return {}
    return {
        spec.agent: max(0, min(expansion.unopened, (spec.fan_out.max_parallel or expansion.width) - expansion.open))
    }
