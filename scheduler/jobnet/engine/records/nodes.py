"""A node's flags, as a worker, `node set` or a what-if file gives them, the caps that follow, and tenants' shares."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from jobnet.definitions.compiled import ANY_NODE
from jobnet.definitions.names import check_name
from jobnet.definitions.rates import Limit, Resource
from jobnet.errors import BadInput
from jobnet.timing.caps import JobCap
from jobnet.timing.instants import Instant, parse_zone

DEFAULT_JOBNETS = 5
HIGHEST_CAP = 100_000


@dataclass(frozen=True, slots=True)
class NodeSpec:
    name: str
    jobnets: int
    jobs: JobCap
    groups: frozenset[str] = frozenset()
    priority: int = 16
    tenants: frozenset[str] = frozenset()
    pool: int | None = None
    """The most processes that `--autoscale` allows, which bounds the job cap."""
    trusted: frozenset[str] | None = None
    generation: int = 0

    def cap_at(self, instant: Instant) -> int:
        return min(self.jobs.at(instant), self.peak)

    @property
    def peak(self) -> int:
        return self.jobs.peak if self.pool is None else min(self.jobs.peak, self.pool)

    def serves(self, tenant: str, agent: str | None) -> bool:
        if self.trusted is not None and tenant not in self.trusted:
            return False
        return (not self.tenants or tenant in self.tenants) and (
            agent in (None, ANY_NODE, self.name) or agent in self.groups
        )


@dataclass(frozen=True, slots=True)
class Tenant:
    weight: float = 1
    max_runs: int | None = None
    resources: dict[str, Limit] = field(default_factory=dict)

    def resource(self, name: str) -> Resource:
        """One that is no longer declared lets one job run at a time."""
        return Resource.of(self.resources.get(name, 1))


@dataclass(frozen=True, slots=True)
class NodeFlags:
    """None where one is not given."""

    jobnets: int | None = None
    jobs: str | int | None = None
    timezone: str | None = None
    groups: list[str] | None = None
    priority: int | None = None
    tenants: list[str] | None = None
    pool: int | None = None
    """The most processes that `--autoscale` allows."""
    trusted: list[str] | None = None
    """The only tenants that a worker with secrets can keep apart."""
    generation: int | None = None
    """Raised by `node reload`."""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "NodeFlags":
        """A newer worker's other flags are ignored."""
        return cls(**{each.name: values.get(each.name) for each in fields(cls)})

    def given(self) -> dict[str, Any]:
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name)) is not None}

    def __or__(self, over: "NodeFlags") -> "NodeFlags":
        given = over.given()
        return replace(self, **given) if given else self


@dataclass(frozen=True, slots=True)
class NodeSettings:
    """What operators have laid over a node's own flags."""

    flags: NodeFlags = field(default_factory=NodeFlags)
    drained: bool = False


def spec_of(name: str, flags: NodeFlags) -> NodeSpec:
    zone = parse_zone(flags.timezone or "UTC")
    jobnets, jobs, pool, priority = flags.jobnets, flags.jobs, flags.pool, flags.priority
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
        frozenset(check_name(group, "group") for group in flags.groups or ()),
        priority or 16,
        frozenset(check_name(tenant, "tenant") for tenant in flags.tenants or ()),
        pool,
        None if flags.trusted is None else frozenset(flags.trusted),
        flags.generation or 0,
    )


def why_barred(specs: Iterable[NodeSpec], tenant: str) -> str | None:
    """The nodes that leave this tenant out to keep their secrets. One that trusts none yet will take the first."""
    barring = sorted(spec.name for spec in specs if spec.trusted and tenant not in spec.trusted)
    if not barring:
        return None
    which = f"Node {barring[0]}" + (f", like {len(barring) - 1} more," if barring[1:] else "")
    return (
        f"{which} gives tenant {tenant} no work, since it has secrets and runs another tenant as the same user. "
        f"Start a worker with --tenant {tenant}, --run-as {tenant}=USER or --trust-tenants."
    )
