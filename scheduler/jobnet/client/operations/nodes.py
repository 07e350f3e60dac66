"""Nodes and their caps."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation


@dataclass
class Node:
    name: str
    state: str
    """`up`, `draining` or `down`, as the leader last stored it."""
    since: datetime
    jobnets: int
    hosted: int
    jobs: str
    job_cap: int
    """The job cap at this time of day."""
    running: int
    queued: int
    timezone: str
    groups: list[str]
    priority: int
    tenants: list[str]
    overridden: list[str]
    """The flags that `node set` has replaced."""
    problem: str | None = None
    """Why it is `down` although its worker is there, such as a full disk."""


@operation("GET", "nodes", "viewer")
def nodes() -> list[Node]:
    """By name. A tenant's token sees those that may run its work."""


@operation("PATCH", "nodes/{name}", "cluster")
def node_set(
    name: Name,
    *,
    jobnets: int | None = None,
    jobs: Words | int | None = None,
    timezone: Words | None = None,
    priority: int | None = None,
    groups: list[Name] | None = None,
    reset: bool = False,
    comment: Words | None = None,
) -> bool:
    """Replace some of a node's flags, at once and across restarts. `reset` first goes back to the worker's own.

    Like the other commands to a node, it returns whether that has changed anything.
    """


@operation("POST", "nodes/{name}/drain", "cluster")
def node_drain(name: Name, *, comment: Words | None = None) -> bool:
    """The node finishes the runs that it hosts and takes no new work, across restarts, until `node_resume`."""


@operation("POST", "nodes/{name}/resume", "cluster")
def node_resume(name: Name, *, comment: Words | None = None) -> bool:
    """Undo `node_drain`."""


@operation("POST", "nodes/{name}/reload", "cluster")
def node_reload(name: Name, *, unless_since: When | None = None, comment: Words | None = None) -> bool:
    """Give the node's next Python jobs fresh processes, and so fresh code. Running jobs go on.

    With `unless_since`, it does nothing if the node has been reloaded since that time.
    """
