"""What the engine derives for a run from its start to its end."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from jobnet.definitions.compiled import Definition, Plan
from jobnet.definitions.params import Params
from jobnet.engine.graph.graph import Graph
from jobnet.engine.memory.capacity import Hosts, Node
from jobnet.engine.records import JobRun, Phase, Run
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


_NO_PHASES = dict.fromkeys(Phase, 0)

Layers = tuple[dict[str, tuple[int, Any]], ...]
"""Outputs, each with how often it has been overwritten. A later layer hides an earlier one."""


@dataclass(slots=True, eq=False)
class Joined:
    """What a `for_each` job's items have returned, as far as that has been read."""

    pieces: list[bytes] = field(default_factory=list)
    """Each item's outputs or result as JSON, or nothing if it had neither."""
    size: int = 0
    has_results: bool = False
    """Whether an item returned something that is no mapping."""
    unkept: str | None = None
    """Why the list cannot be made, if an item's result was not kept."""


@dataclass(slots=True, eq=False)
class Progress:
    """What a `for_each` job that is under way keeps at hand."""

    elements: list[Any] | None = None
    withheld: Params | None = None
    """The parameters that its items do not get."""
    stride: int = 1
    """How many items to read at once. It grows while a rerun finds none that failed."""
    served: tuple[Instant, int] = (0, 0)
    """The time and turn at which an item last left a line, and the next one joined it."""
    set_apart: int = 0
    """How many of its queued jobs wait only for their own value of a resource, and so hold back no other item."""
    repeats: dict[int, int] | None = None
    """For each item whose element is in the list more than once, how often it has come before."""
    joined: Joined = field(default_factory=Joined)


@dataclass(slots=True, eq=False)
class Active(Graph):
    run: Run
    definition: Definition
    tick: int
    last_at: Instant
    host: Node | None = None
    """Set while it holds a slot."""
    pinned: bool = False
    """It has files on its node, and so goes on there."""
    returning: Hosts | None = None
    open: int = 0
    following: int = 0
    """How many of its `submit` jobs go by a run."""
    phases: dict[Phase, int] = field(default_factory=_NO_PHASES.copy)
    ended_before: dict[str, int] = field(default_factory=dict)
    """For a job that waits for several, how many of them have ended."""
    ended_within: dict[str, int] = field(default_factory=dict)
    """For an `include` job, how many of its children have ended."""
    queued: dict[str, Needs | None] = field(default_factory=dict)
    handed: dict[str, Layers] = field(default_factory=dict)
    """The outputs that each ended job hands on."""
    newly_held: list[str] = field(default_factory=list)
    owe_nothing: dict[str, int | None] | None = None
    """The jobs that were found to hand on no need of an approval, each with the run's `steered` at the time."""
    blame_is_stale: bool = False
    progress: dict[str, Progress] = field(default_factory=dict)
    turns: dict[str, None] = field(default_factory=dict)
    """The `for_each` jobs that may have items to open or to join."""
    to_stop: list[str] = field(default_factory=list)
    """The jobs of items that a cancel has yet to reach."""
    has_backlog: bool = False
    """It is in line for those two."""

    @property
    def priority(self) -> int:
        return self.run.priority_in(self.plan)

    def fan_out_of(self, job: JobRun) -> Progress | None:
        """That of the outermost `for_each` job that it lies within."""
        return self.progress_of(list(self.holders(job))[-1].name) if job.item else None

    def place_of(self, job: JobRun) -> "JobPlace":
        rank = self.plan.jobs[job.name].rank
        return JobPlace(self.run.gives_way, -self.priority, job.at, 0, self.tick, rank, job.name, self)

    def progress_of(self, name: str) -> Progress:
        if name not in self.progress:
            self.progress[name] = Progress()
        return self.progress[name]


class JobPlace(NamedTuple):
    """A queued job's place in a line."""

    gives_way: bool
    rank: int
    at: Instant
    turn: int
    run_tick: int
    job_rank: int
    name: str
    active: Active


def is_single(plan: Plan) -> bool:
    """Whether a run is one job in a slot of its host, so that its two slots are taken and freed together."""
    if len(plan.jobs) != 1:
        return False
    [job] = plan.jobs.values()
    return job.kind in ("run", "call", "task", "http") and not (job.agent or job.queueless or job.fan_out)
