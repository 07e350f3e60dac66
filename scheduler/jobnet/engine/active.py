"""What the engine derives for a run from its start to its end."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from jobnet.definitions.compiled import Definition, Plan
from jobnet.engine.capacity import Hosts, Node
from jobnet.engine.records import JobRun, Run
from jobnet.engine.states import Phase
from jobnet.timing.instants import Instant


class Needs(NamedTuple):
    """What a queued job needs. Jobs that need the same queue together, so a blocked one delays no other kind."""

    tenant: str
    host: str | None
    """None for a job that names an agent."""
    agent: str | None
    movable: bool
    uses: tuple[str, ...]
    queueless: bool
    home: str | None = None
    """The run's host, if that is one of the agent's nodes: it takes the job even while it drains."""


@dataclass(slots=True, eq=False)
class Active:
    run: Run
    jobs: dict[str, JobRun]
    definition: Definition
    plan: Plan
    tick: int
    last_at: Instant
    host: Node | None = None
    """Set while it holds a slot."""
    pinned: bool = False
    """It has files on its node, and so goes on there."""
    returning: Hosts | None = None
    open: int = 0
    phases: Counter[Phase] = field(default_factory=Counter)
    awaited: dict[str, int] = field(default_factory=dict)
    """For each job, how many of its predecessors have yet to end."""
    unfinished: Counter[str] = field(default_factory=Counter)
    """For each `include` job, how many of its children have yet to end."""
    queued: dict[str, Needs | None] = field(default_factory=dict)
    handed: dict[str, dict[str, tuple[int, str]]] = field(default_factory=dict)
    """The outputs that each ended job hands on, with the order in which they were set."""


def is_single(plan: Plan) -> bool:
    """Whether a run is one job in a slot of its host, so that its two slots are taken and freed together."""
    if len(plan.jobs) != 1:
        return False
    [job] = plan.jobs.values()
    return job.kind in ("run", "call", "task", "http") and not (job.agent or job.queueless or job.fan_out)
