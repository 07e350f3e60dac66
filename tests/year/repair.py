"""The end of a story. Jobs succeed from now on, and an operator does what the client's answers say is needed."""

import re

from tests.year.record import LIVE, awaited_date
from tests.year.story import DAY, HOUR, TENANT

PATIENCE = 3 * DAY
"""The operator gives up when no run from before the repair, or child of one, has ended for this long."""
APPROVERS = ("dee", "eve")
"""These members do nothing else, so they may approve any run."""


def repair(player):
    cluster, tenants, began = player.cluster, list(player.tenants.values()), player.cluster.now
    for tenant in tenants:
        tenant.record.before_repair = tenant.runs()
    player.repaired = True
    _restore_service(player)
    tried, left, progress_at, rest = set(), None, began, HOUR / 4
    while cluster.now - progress_at < PATIENCE:
        live = [(tenant, run) for tenant in tenants for run in _live_runs(tenant)]
        old = set()
        for _, run in sorted(live, key=lambda each: each[1].id):
            if run.scheduled_at <= began or run.parent in old or run.id in tried:
                old.add(run.id)
        if not old and left is not None:
            return
        tenants = [tenant for tenant in tenants if any(owner is tenant and run.id in old for owner, run in live)]
        helped = [_help(tenant, run, live, tried) for tenant, run in reversed(live)]
        if old != left or (cluster.now - progress_at > PATIENCE - DAY and _pause_what_overtakes(live, old, tried)):
            left, progress_at = old, cluster.now
        # An operator who has been at it for long looks less often.
        soon = min(HOUR / 4 + (cluster.now - began) // 4, 3 * HOUR)
        rest = soon if any(helped) or progress_at == cluster.now else 2 * rest
        cluster.play(cluster.now + rest)


def _pause_what_overtakes(live, old, tried):
    """Firings that come faster than they end keep a run of lower priority waiting for good."""
    outranked = {
        (tenant, run.jobnet)
        for tenant, run in live
        if run.id in old and run.state == "waiting" and run.priority is not None
    }
    for tenant, run in live:
        if (tenant, run.jobnet) in outranked and run.id not in old and run.trigger and run.started_at:
            tried.add(run.id)  # Its end is awaited too.
            return tenant.do("pause", jobnet=run.jobnet)
    return False


def _live_runs(tenant):
    found = {run.id: run for state in LIVE for run in tenant.runs(state=state)}
    return sorted(found.values(), key=lambda run: (run.scheduled_at, run.id), reverse=True)


def _restore_service(player):
    do = player.tenants[TENANT].do
    do("scheduler_up")
    for name, worker in player.cluster.workers.items():
        if not worker.up:
            do("worker_up", node=name)
    undo = {
        "pause": lambda keys: ("resume", {key: keys[key] for key in ("jobnet", "trigger") if key in keys}),
        "tenant_pause": lambda keys: ("tenant_resume", {}),
        "tenant_set": lambda keys: ("tenant_set", {"no_max_runs": True}),
        "node_drain": lambda keys: ("node_resume", keys),
    }
    for tenant in player.tenants.values():
        for act in [act for act in tenant.record.acts if act.verb in undo]:
            verb, keys = undo[act.verb](act.arguments)
            tenant.do(verb, **keys)
            if "start" in act.arguments:
                tenant.do(verb, **keys, start=act.arguments["start"])


def _help(tenant, run, live, tried):
    """Returns whether there was anything to do for this run."""

    def once(*what):
        new = (tenant, *what) not in tried
        tried.add((tenant, *what))
        return new

    def is_coming(jobnet, day, customer=None):
        return any(
            (owner, each.jobnet, each.business_date) == (tenant, jobnet, day)
            and customer in (None, each.params["customer"])
            for owner, each in live
        )

    this, day = {"id": run.id}, run.business_date
    if run.suspended:
        return tenant.do("continue_", this)
    if any(job.state == "held" or "held" in (job.items or ()) for job in run.jobs.values()):
        return any([tenant.do("release", this, action="activate", who=who) for who in APPROVERS])  # noqa: C419
    if earlier := awaited_date(run):
        customer = run.params["customer"]
        if is_coming(run.jobnet, earlier, customer if "lock" in tenant.jobnets.get(run.jobnet, ()) else None):
            return False
        if run.jobnet not in tenant.jobnets:
            return tenant.do("cancel", this)
        if once("rerun", run.jobnet, earlier, customer) and _rerun(tenant, run.jobnet, earlier, customer):
            return True
        return once("waive", run.jobnet, earlier, customer) and tenant.do("waive", jobnet=run.jobnet, date=earlier)
    if matched := [
        (name, found)
        for name, job in run.every_job.items()
        if job.state == "pending" and (found := re.match(r"Waits for signal (\S+) with (.*)\.", job.detail or ""))
    ]:
        sent = False
        for name, found in matched:
            params = dict(re.findall(r"(\w+)=(\w+)", found[2])) | {"serial": f"r{len(tried)}"}
            if once(run.id, name, run.every_job[name].attempts):
                sent |= tenant.do("signal", this, name=found[1], params=params)
        return sent
    gate = run.jobs.get("gate")
    match re.match(r"Waits for (a run of|file|signal) (\S+?)\.?(?: |$)", (gate and gate.detail) or ""):
        case None:
            return False
        case found if gate.state != "pending":
            return False
        case found if found[1] == "file":
            return once(found[2]) and tenant.do("file", path=found[2].replace("*", "late"))
        case found if found[1] == "signal":
            return once(run.id) and tenant.do("signal", name=found[2], business_date=day)
        case found if found[2] not in tenant.jobnets:
            return tenant.do("cancel", this)
        case found if is_coming(found[2], day):
            return False
        case found if once("submit", run.id):
            return tenant.do("submit", jobnet=found[2], business_date=day, again=True)
        case found:
            return once("waive", run.id) and tenant.do("waive", jobnet=found[2], date=day)


def _rerun(tenant, jobnet, day, customer):
    for run in tenant.runs(jobnet, state="error"):
        if (run.business_date, run.params["customer"]) == (day, customer):
            for name, job in run.jobs.items():
                if job.state == "unknown":
                    tenant.do("mark", {"id": run.id}, job=name, state="error")
            return tenant.do("rerun", {"id": run.id}, same_version=True)
    return False
