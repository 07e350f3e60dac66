"""What a slot and a job's Python process tell each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from jobnet_worker.work import WorkJson


@dataclass
class Setup:
    """What a Python process is started with."""

    app: str | None = None
    cwd: str | None = None
    max_jobs: int | None = None
    max_memory: int | None = None
    include: list[str] = field(default_factory=list)
    """Further modules with the app's tasks."""
    index: int = 0
    """Its slot's place in the pool."""
    progress_file: int | None = None
    """The descriptor for `jobnet_worker.progress`."""
    only_loads: bool = False
    """It runs no jobs, and shows that the app loads."""
    for_node: bool = False
    """It then stays, and stands for the node towards the app."""


@dataclass
class Request:
    """One job for a Python process."""

    work: WorkJson
    attempt: str
    params: dict[str, Any] = field(repr=False)
    variables: dict[str, str] = field(repr=False)
    """These two are kept out of the local variables that error trackers send."""
    again: dict[str, Any] | None = None
    followed: bool = True
    trace: dict[str, Any] = field(default_factory=dict)
    result_wanted: bool = False
    dates: Sequence[str] = ()
    """The parameters that are expected to be dates."""
    earlier: Sequence[str] = ()
    """The ids of the job's latest earlier attempts."""
    reports_load: bool | None = None
    """Whether the slot wants a `load_stamp`. None is not sent."""
    lost: list[Any] | None = None
    """The task's process was killed, and the app is only to be told: the arguments of `tell_of_loss`."""

    @property
    def facts(self) -> dict[str, str]:
        variables = self.variables
        return {"business_date": variables["JOBNET_BUSINESS_DATE"], "scheduled_at": variables["JOBNET_SCHEDULED_AT"]}


@dataclass
class TaskLimits:
    """A task's own limits, in seconds. The process sends them, and starts the task if the slot's answer says `go`."""

    soft: float | None = None
    hard: float | None = None
    spacing: float | None = None
    """Between two starts on this node."""
    has_lock: bool = False
    """The task has taken a lock of its own, which must be freed if its process is lost."""
