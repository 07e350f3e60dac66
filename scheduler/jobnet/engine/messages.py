"""What goes into one step of the engine, and what comes out."""

from dataclasses import dataclass, field
from typing import Any

from jobnet.engine.records import Attempt, Cursor, JobnetKey, JobRun, NodeSpec, NodeState, Run
from jobnet.timing.instants import Duration, Instant


@dataclass(slots=True)
class NodeChanged:
    spec: NodeSpec
    state: NodeState
    incarnation: str = ""


@dataclass(slots=True)
class Started:
    attempt: str
    at: Instant


@dataclass(slots=True)
class Ended:
    attempt: str
    state: str
    at: Instant
    started_at: Instant | None = None
    exit_code: int | None = None
    detail: str | None = None
    outputs: dict[str, str] = field(default_factory=dict)
    retry_in: Duration | None = None
    again: dict[str, Any] | None = None


@dataclass(slots=True)
class Withdrawn:
    """The attempt has not started and never will."""

    attempt: str


@dataclass(slots=True)
class FilesSeen:
    node: str
    glob: str
    files: list[tuple[str, str, Instant]]
    """Each settled file's path, its signature, and when it appeared."""


Report = Started | Ended | Withdrawn | FilesSeen


@dataclass(slots=True)
class Command:
    id: int
    tenant: str
    action: str
    subject: str
    """A run's id, or a signal's name."""
    at: Instant
    who: str = ""
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Event:
    tenant: str
    topic: str
    at: Instant
    params: dict[str, str] = field(default_factory=dict)
    business_date: str | None = None


@dataclass(slots=True)
class Inputs:
    nodes: list[NodeChanged] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    submissions: list[Run] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    more_commands: bool = False
    """The batch was cut short. New runs hold off, since one of the rest may cancel them."""


@dataclass(slots=True)
class Dispatch:
    run: Run
    job: JobRun
    attempt: Attempt


@dataclass(slots=True)
class Alert:
    run: Run
    what: str
    detail: str | None
    channels: tuple[str, ...]


@dataclass(slots=True)
class Changes:
    """First what to store in one transaction, then the effects that follow its commit."""

    runs: dict[str, Run] = field(default_factory=dict)
    jobs: dict[tuple[str, str], JobRun] = field(default_factory=dict)
    triggers: dict[int, Cursor] = field(default_factory=dict)
    commands: dict[int, str | None] = field(default_factory=dict)
    """Each command that was taken, with its refusal if any."""
    blockers: dict[JobnetKey, tuple[str, str] | None] = field(default_factory=dict)
    """The reason and detail that all of a jobnet's waiting runs share, so that none is rewritten."""
    spent: set[tuple[str, str, str]] = field(default_factory=set)
    alerts: list[Alert] = field(default_factory=list)
    started: list[Run] = field(default_factory=list)

    locks: dict[JobnetKey, str | None] = field(default_factory=dict)
    dispatches: list[Dispatch] = field(default_factory=list)
    stops: list[Attempt] = field(default_factory=list)
    closed: list[str] = field(default_factory=list)
    """Attempts that are over."""


class Poisoned(Exception):
    """A command raised halfway, so the engine's memory is no longer to be trusted."""

    def __init__(self, command: Command) -> None:
        super().__init__(f"{command.action} {command.subject}")
        self.command = command
