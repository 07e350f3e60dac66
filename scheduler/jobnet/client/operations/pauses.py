"""Pausing a trigger, a jobnet or a tenant: from now on, or for a maintenance window."""

from dataclasses import dataclass
from datetime import datetime

from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation


@dataclass
class Pause:
    """A pause that is in force, or a maintenance window that is in force or to come."""

    scope: str
    """`tenant`, `jobnet` or `trigger`."""
    trigger: str | None
    in_force: bool
    begins: datetime | None
    """This, `who` and `given_at` are None only for a plain pause whose record has been pruned."""
    until: datetime | None
    """None if it lasts until `resume`."""
    catch_up: bool
    who: str | None
    given_at: datetime | None
    comment: str | None


@operation("POST", "jobnets/{jobnet}/pause", "operator")
def pause(
    jobnet: Name,
    *,
    trigger: Name | None = None,
    start: When | None = None,
    until: When | None = None,
    catch_up: bool = False,
    comment: Words | None = None,
) -> Pause:
    """Its triggers, or one of them, make no firings. Its waiting runs and submissions go on.

    `start` and `until` make it a maintenance window. With `catch_up`, firings wait for its end.
    """


@operation("POST", "jobnets/{jobnet}/resume", "operator")
def resume(
    jobnet: Name,
    *,
    trigger: Name | None = None,
    start: When | None = None,
    comment: Words | None = None,
) -> list[Pause]:
    """Undo `pause`. Nothing fires for the past. Returns the windows that it ends or calls off.

    It calls off the coming window that begins at `start`, or else all coming ones if nothing is paused now.
    """


@operation("POST", "pause", "cluster")
def tenant_pause(
    *,
    start: When | None = None,
    until: When | None = None,
    catch_up: bool = False,
    comment: Words | None = None,
) -> Pause:
    """As `pause`, for every jobnet of this client's tenant."""


@operation("POST", "resume", "cluster")
def tenant_resume(*, start: When | None = None, comment: Words | None = None) -> list[Pause]:
    """Undo `tenant_pause`. Jobnets that were paused one by one stay so."""
