"""A node's flags, as a worker, `node set` or a what-if file gives them, and the caps that follow from them."""

from collections.abc import Mapping
from typing import Any

from jobnet.definitions.names import check_name
from jobnet.engine.records import NodeSpec
from jobnet.errors import BadInput
from jobnet.timing.caps import JobCap
from jobnet.timing.instants import parse_zone

DEFAULT_JOBNETS = 5
HIGHEST_CAP = 100_000


def spec_of(name: str, flags: Mapping[str, Any]) -> NodeSpec:
    """The flags are `jobnets`, `jobs`, `timezone`, `groups`, `priority`, `tenants` and `pool`, each optional."""
    zone = parse_zone(flags.get("timezone") or "UTC")
    jobnets, jobs, pool, priority = (flags.get(key) for key in ("jobnets", "jobs", "pool", "priority"))
    if jobnets is not None and not 0 <= jobnets <= HIGHEST_CAP:
        raise BadInput(f"The jobnet cap must be from 0 to {HIGHEST_CAP}, not {jobnets}.")
    if priority is not None and not 1 <= priority <= 16:
        raise BadInput(f"A node's priority must be from 1 to 16, not {priority}.")
    if jobs is None:
        jobs = (pool or DEFAULT_JOBNETS) if jobnets is None else jobnets
    cap = JobCap.parse(str(jobs), zone)
    if cap.peak > HIGHEST_CAP:
        raise BadInput(f"The job cap must be from 0 to {HIGHEST_CAP}, not {cap.peak}.")
    return NodeSpec(
        check_name(name, "node"),
        cap.peak if jobnets is None else jobnets,
        cap,
        frozenset(check_name(group, "group") for group in flags.get("groups") or ()),
        priority or 16,
        frozenset(check_name(tenant, "tenant") for tenant in flags.get("tenants") or ()),
        pool,
    )
