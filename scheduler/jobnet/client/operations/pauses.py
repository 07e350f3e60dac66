"""Pausing a trigger, a jobnet or a tenant: from now on, or for a maintenance window."""

from dataclasses import dataclass, field
from datetime import datetime

from jobnet.client.arguments import Name, When, Words
from jobnet.client.operation import operation


@dataclass
class Pause:
    """A pause that is in force, or a maintenance window that is in force or to come."""

    scope: str
    """`tenant`, `jobnet` or `trigger`; or `tag`, in the answer to a command that gave one."""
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
    jobnets: list[str] = field(default_factory=list)
    """With the scope `tag`, the jobnets that it is of."""
    repeated: bool = False
    """In the answer to `pause`: it had been given already, so nothing is changed."""
    another_holds: bool = False
    """In the answer to `resume`: another pause, such as the tenant's, is in force, so nothing fires yet."""


@operation("POST", "tags/{tag}/pause", "operator", changes="named")
def pause_tagged(
    tag: Name,
    *,
    start: When | None = None,
    until: When | None = None,
    catch_up: bool = False,
    comment: Words | None = None,
) -> Pause:
    """As `pause`, for every jobnet that has the tag, all or nothing. Times are in the zone of the first by name."""


@operation("POST", "tags/{tag}/resume", "operator", changes="named")
def resume_tagged(tag: Name, *, start: When | None = None, comment: Words | None = None) -> list[Pause]:
    """As `resume`, for every jobnet that has the tag, all or nothing."""


@operation("POST", "jobnets/{jobnet}/pause", "operator", changes="named", for_tag=pause_tagged)
def pause(
    jobnet: Name | None = None,
    *,
    tag: Name | None = None,
    trigger: Name | None = None,
    start: When | None = None,
    until: When | None = None,
    catch_up: bool = False,
    comment: Words | None = None,
) -> Pause:
    """Its triggers, or one of them, make no firings. Its waiting runs and submissions go on.

    `start` and `until` make it a maintenance window. With `catch_up`, firings wait for its end.
    A client that is given `tag` in place of `jobnet` calls `pause_tagged`.
    """


@operation("POST", "jobnets/{jobnet}/resume", "operator", changes="named", for_tag=resume_tagged)
def resume(
    jobnet: Name | None = None,
    *,
    tag: Name | None = None,
    trigger: Name | None = None,
    start: When | None = None,
    comment: Words | None = None,
) -> list[Pause]:
    """End its own pause and windows that are in force, and return them. Nothing fires for the past.

    With `start`, it ends or calls off only the window that begins then. No other call touches a coming window.
    A client that is given `tag` in place of `jobnet` calls `resume_tagged`.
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
